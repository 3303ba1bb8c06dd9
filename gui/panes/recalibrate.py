"""The choice of how to recalibrate a model's probabilities."""

from engine.analysis.analysis import Analysis
from engine.analysis.recalibration import why_not
from engine.base.translation import _
from engine.metrics.calibrators import METHODS, Method
from engine.sections.calibration.probabilities import default_method
from engine.sections.calibration.recalibration import (
    describe_probabilities_at_thresholds,
    describe_recalibration,
    method_title,
)

from ..state.store import Store
from ..widgets.basics import Choice, down
from ..widgets.form_pane import FormPane
from ..widgets.paragraph import Paragraph


class RecalibratePane(FormPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Recalibrate"))
        self.method = Choice(_("Method of recalibration"), self.choose)
        self.header.addStretch()
        self.header.addWidget(self.method)
        self.account = Paragraph("muted", 12)
        self.fill(down(self.account, None, spacing=0))

    def mark(self, analysis: Analysis) -> None:
        recalibration = analysis.recalibration
        method = recalibration.method if recalibration else None
        offered = [option for option in METHODS if option == method or _suits(option, analysis)]
        self.method.offer(
            [(_("No recalibration"), None), *((method_title(option), option) for option in offered)]
        )
        if not self.store.is_editing:  # a method that was refused does not stay on show
            self.method.select(method)
        if recalibration:
            at_thresholds = describe_probabilities_at_thresholds(analysis)
            self.account.say(*describe_recalibration(analysis), *at_thresholds)
        else:
            self.account.say(
                _("It mends the probabilities, and leaves the ranking and thresholds alone.")
            )

    def choose(self, method: Method | None) -> None:
        self.store.edit(lambda settings: settings.with_recalibration(method))


def _suits(method: Method, analysis: Analysis) -> bool:
    """Whether to offer a method. For two classes, temperature is Platt without an intercept."""
    if method == "temperature":
        return method == default_method(analysis)
    return why_not(method, analysis.sample, analysis.settings) is None
