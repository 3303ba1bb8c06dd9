"""Mending a model's probabilities, or making them from its raw scores."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from engine.analysis.analysis import Analysis
from engine.analysis.recalibration import in_force, why_not
from engine.base.translation import _
from engine.metrics.calibrators import METHODS, Method
from engine.metrics.scales import ScoreScale
from engine.reports.recalibration import (
    describe_probabilities_at_thresholds,
    describe_recalibration,
    method_title,
)

from ..store import Store
from ..widgets.basics import CENTRE, LEFT, Choice, across, button, down, label
from ..widgets.pane import Pane


class RecalibratePane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Recalibrate"))
        self.method = Choice(_("Method of recalibration"), self.choose)
        self.make = button(_("Make probabilities"), self.make_probabilities)
        self.account = label("", "muted", wraps=True)
        self._controls = across(self.make, self.method)
        self._lines = down(self._controls, self.account)
        self.fill(self._lines)
        self._show_as_offer(False)

    def is_wanted(self, analysis: Analysis) -> bool:
        return not analysis.sample.model.is_hard

    def mark(self, analysis: Analysis) -> None:
        found, is_raw = in_force(analysis), _is_raw(analysis)
        method = found.method if found else None
        offered = [one for one in METHODS if one == method or _suits(one, analysis)]
        self.method.offer(
            [(_("No recalibration"), None), *((method_title(one), one) for one in offered)]
        )
        if not self.store.is_editing:  # a method that was refused does not stay on show
            self.method.select(method)
        is_offer = is_raw and not found
        if self.make.isHidden() == is_offer:
            self._show_as_offer(is_offer)
        if found:
            at_thresholds = describe_probabilities_at_thresholds(analysis)
            text = " ".join((*describe_recalibration(analysis), *at_thresholds))
        elif is_raw:
            text = _("These scores rank the rows, but are not probabilities.")
        else:
            text = _("It mends the probabilities, and leaves the ranking and thresholds alone.")
        self.account.setText(text)
        self._make_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """A splitter does not ask how tall wrapped text is."""
        needed = self.account.fontMetrics().boundingRect(
            self.body.rect(), Qt.TextFlag.TextWordWrap, self.account.text()
        )
        self.account.setFixedHeight(needed.height())

    def _show_as_offer(self, is_offer: bool) -> None:
        """With no probabilities to show, the pane has the page to itself, and speaks from its
        middle."""
        self.make.setVisible(is_offer)
        self._lines.setAlignment(
            Qt.AlignmentFlag.AlignVCenter if is_offer else Qt.AlignmentFlag.AlignTop
        )
        self._controls.setAlignment(CENTRE if is_offer else LEFT)
        self.account.setAlignment(CENTRE if is_offer else LEFT)

    def choose(self, method: Method | None) -> None:
        self.store.edit(lambda settings: settings.with_recalibration(method))

    def make_probabilities(self) -> None:
        self.choose("temperature" if self.store.analysis.is_multiclass else "platt")


def _is_raw(analysis: Analysis) -> bool:
    return analysis.sample.model.scale is ScoreScale.RAW or analysis.sample.lower_is_positive


def _suits(method: Method, analysis: Analysis) -> bool:
    """With two classes, temperature is only Platt scaling without its intercept."""
    if method == "temperature":
        return analysis.is_multiclass
    return why_not(method, analysis.sample, analysis.settings) is None
