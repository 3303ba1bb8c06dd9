"""The chips that show the rule, filters, split and assumptions in force, each with a way to it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import accumulate

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pace
from engine.analysis.settings import Settings
from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import _
from engine.dataset.dataset import SpanningClusters
from engine.dataset.dates import needs_date_order
from engine.dataset.subset import Filter
from engine.metrics.conditions import Conditions
from engine.sections.corrections import CorrectionsSection
from engine.sections.dataset.options import ANSWERS
from engine.sections.threshold.sentences import describe_tuning
from engine.sections.unlabelled.section import describe_assumption, name_assumption

from .. import theme
from ..dialogs.filter import FilterDialog
from ..state.slicing import column_of
from ..state.store import Store
from ..widgets.controls import flat_button
from ..widgets.layouts import across
from ..widgets.text import tip, without_mnemonic

_REMOVE = "  ✕"
_ROOM_FOR_MORE = 64


class Chips(QWidget):
    """One line beside the tabs. The chips that do not fit there go into the menu of the last."""

    def __init__(self, store: Store, answer: Callable[..., None]) -> None:
        """`answer` reads the file again, with the choices that it is given by name."""
        super().__init__()
        self.store = store
        self._line = across(None)
        self.setLayout(self._line)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._chips: list[QToolButton] = []
        self.more = self._chip_with_menu()
        self._chips.clear()
        self.add_filter = flat_button(
            _("Filter…"), lambda: FilterDialog(self, store).open(), _("Judge only some of the rows")
        )
        self._line.addWidget(self.add_filter)
        self.add_filter.hide()
        show_data = partial(store.update, page="data")
        self.estimated, self.reverse = self._chip(show_data), self._chip(self._reverse)
        self.corrected = self._chip(show_data)
        self.left_out, self.spanning = self._chip(show_data), self._chip(show_data)
        self.rule = self._chip(partial(store.update, page="decide", shows_calibration=False))
        self.conditions = self._chip(
            lambda: store.edit(
                lambda old: old.with_conditions(Conditions(beta=old.conditions.beta))
            )
        )
        self.split, self.date_order = self._chip_with_menu(), self._chip_with_menu()
        for order, text in ANSWERS["date_order"][1].items():
            self.date_order.menu().addAction(_(text), partial(answer, date_order=order))
        self._is_asking = False
        self.filters: dict[Filter, QToolButton] = {}
        self._shown: object = None
        store.changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _chip(self, pressed: Callable[[], object]) -> QToolButton:
        chip = flat_button("", pressed)
        chip.setObjectName("chip")
        self._line.insertWidget(1 + len(self._chips), chip)
        self._chips.append(chip)
        chip.hide()
        return chip

    def _chip_with_menu(self) -> QToolButton:
        chip = self._chip(lambda: None)
        chip.setMenu(QMenu(chip))
        chip.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return chip

    def _arrange(self) -> None:
        chips = [chip for chip in self._chips if chip.text()]
        widths = [chip.sizeHint().width() + self._line.spacing() for chip in chips]
        room = self.width() - self.add_filter.sizeHint().width()
        if sum(widths) > room:
            room -= theme.scaled(_ROOM_FOR_MORE)
        fitting = sum(width <= room for width in accumulate(widths))
        for chip in self._chips:
            chip.setVisible(chip in chips[:fitting])
        menu = self.more.menu()
        menu.clear()
        for chip in chips[fitting:]:
            menu.addAction(chip.text(), chip.click).setMenu(chip.menu())
        _show(self.more, f"+{len(chips) - fitting}", "  ▾")
        self.more.setVisible(fitting < len(chips))

    def _refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        rule, target = describe_tuning(analysis), analysis.settings.view.target
        if self._shown != (inputs := (analysis.evaluation, analysis.conditions, target, rule)):
            self._shown = inputs
            self.add_filter.show()
            _show(self.rule, rule)
            self._show_warnings(analysis)
            self._show_design(analysis)
            self._show_filters(analysis.subset.filters)
            self._arrange()
        if analysis.dataset.corrections or self.corrected.text():
            with suppress(Problem):  # the last text stays while the next is worked out
                _show(self.corrected, self.store.section(CorrectionsSection).in_brief())
            self._arrange()
        if self._is_asking != self._needs_date_order(analysis):
            self._is_asking = not self._is_asking
            _show(self.date_order, _("Day or month first?") if self._is_asking else "", "  ▾")
            self._arrange()

    def _needs_date_order(self, analysis: Analysis) -> bool:
        """Whether ambiguous dates are being sliced by. Nothing else depends on their order."""
        columns = analysis.dataset.columns
        if self.store.state.page != "slices" or not columns.spare:
            return False
        inputs = columns, column_of(self.store)
        return self.store.results.get(
            "date order", inputs, lambda _step: needs_date_order(*inputs), Pace.INSTANT
        )

    def _show_warnings(self, analysis: Analysis) -> None:
        backwards = analysis.reversed_models() if analysis.settings.view.target else []
        low = display.shorten(display.listing(model.name for model in backwards), 30)
        text = _("AUC of {models} is well under 0.5: reverse the direction", models=low)
        _show(self.reverse, low and text)
        dataset, conditions = analysis.dataset, analysis.conditions.describe()
        has_gaps = any(not omission.is_of_labels for omission in dataset.omissions)
        gaps = _("Some scores are missing") if has_gaps else ""
        _show(self.left_out, dataset.describe_skipped() or gaps)
        _show(self.estimated, name_assumption(analysis))
        self.estimated.setToolTip(tip(describe_assumption(analysis)))
        _show(self.conditions, conditions and _("Assuming {them}", them=conditions), _REMOVE)

    def _show_design(self, analysis: Analysis) -> None:
        dataset, chosen = analysis.dataset, analysis.subset.split
        _show(self.spanning, _describe_spanning(dataset.spanning) if dataset.spanning else "")
        if dataset.split is None:
            _show(self.split, "")
            return
        _show(self.split, _("Split: {name}", name=chosen) if chosen else _("Splits pooled"), "  ▾")
        menu = self.split.menu()
        menu.clear()
        for name in (*dataset.split.names, None):
            text = _("All, pooled") if name is None else without_mnemonic(name)
            action = menu.addAction(text, partial(self.store.choose_split, name))
            action.setCheckable(True)
            action.setChecked(name == chosen)

    def _show_filters(self, filters: tuple[Filter, ...]) -> None:
        for gone in [condition for condition in self.filters if condition not in filters]:
            self._chips.remove(self.filters[gone])
            self._line.removeWidget(self.filters[gone])
            self.filters[gone].hide()
            self.filters.pop(gone).deleteLater()
        for new in (condition for condition in filters if condition not in self.filters):
            self.filters[new] = self._chip(partial(self.store.widen, new))
            _show(self.filters[new], new.describe(), _REMOVE)

    def _reverse(self) -> None:
        backwards = self.store.analysis.reversed_models()

        def turned(settings: Settings) -> Settings:
            for analysis in backwards:
                settings = settings.with_direction(analysis.ranking.sign > 0, analysis.model)
            return settings

        self.store.edit(turned)


def _show(chip: QToolButton, text: str, ending: str = "") -> None:
    chip.setText(text and without_mnemonic(display.shorten(text, 64)) + ending)
    chip.setToolTip(tip(text))


def _describe_spanning(spanning: SpanningClusters) -> str:
    return _(
        "{column}: {count} of {total} also in another split",
        column=spanning.column,
        count=display.count(spanning.count),
        total=display.count(spanning.total),
    )
