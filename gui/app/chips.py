"""The chips that show the filters, split and assumptions in force, each with a way to undo it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pace
from engine.analysis.settings import Settings
from engine.base import display
from engine.base.translation import _, ngettext
from engine.dataset.dataset import SpanningClusters
from engine.dataset.dates import needs_date_order
from engine.dataset.subset import Filter
from engine.metrics.conditions import AS_IN_FILE
from engine.sections.threshold.sentences import describe_rule

from .. import theme
from ..dialogs.answers import ANSWERS
from ..dialogs.filter import FilterDialog
from ..dialogs.tables import LeftOutDialog
from ..state.slicing import column_of
from ..state.store import Store
from ..widgets.basics import Caption, across, flat_button, tip, without_mnemonic
from ..widgets.flow import Flow

_REMOVE = "  ✕"
_ROOM_FOR_RULE = 500
"""Kept even with no rule, since a drag ends a rule and must not move the page."""


class Chips(QWidget):
    """The chips: beside the tabs while they fit there, and otherwise below, in `overflow`."""

    def __init__(
        self, store: Store, ask_for_columns: Callable[[], None], answer: Callable[..., None]
    ) -> None:
        """`answer` reads the file again, with the choices that it is given by name."""
        super().__init__()
        self.store = store
        self.rule = Caption("", "muted", pixels=12)
        self._flow = Flow()
        self.reverse = self._chip(self._reverse)
        self.left_out = self._chip(self._list_left_out)
        self.conditions = self._chip(
            lambda: store.edit(lambda settings: settings.with_conditions(AS_IN_FILE))
        )
        self.cluster, self.spanning = self._chip(ask_for_columns), self._chip(ask_for_columns)
        self.split = self._chip_with_menu()
        self.ships = self._chip_with_menu()
        self.date_order = self._chip_with_menu()
        for order, text in ANSWERS["date_order"][1].items():
            self.date_order.menu().addAction(_(text), partial(answer, date_order=order))
        self._is_asking = False
        self.filters: dict[Filter, QToolButton] = {}
        self.add_filter = flat_button(
            _("Filter…"), self._ask_for_filter, _("Judge only some of the rows")
        )
        self.add_filter.hide()
        self._beside, self._below = across(self._flow), across()
        self.setLayout(across(" ", (self.rule, 1), self._beside, self.add_filter))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.overflow = QWidget()
        self.overflow.setLayout(self._below)
        self.overflow.hide()
        self._shown: object = None
        store.changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _chip(self, pressed: Callable[[], object]) -> QToolButton:
        chip = flat_button("", pressed)
        chip.setObjectName("chip")
        chip.setParent(self._flow)
        chip.hide()
        return chip

    def _chip_with_menu(self) -> QToolButton:
        chip = self._chip(lambda: None)
        chip.setMenu(QMenu(chip))
        chip.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return chip

    def _arrange(self) -> None:
        chips = (
            self.reverse,
            self.left_out,
            self.conditions,
            self.cluster,
            self.spanning,
            self.split,
        )
        self._flow.arrange([self.date_order, self.ships, *chips, *self.filters.values()])
        needed = self._flow.width_of_one_line
        fits = not needed or needed + theme.scaled(_ROOM_FOR_RULE) <= self.width()
        home = self._beside if fits else self._below
        if home.indexOf(self._flow) < 0:
            home.addWidget(self._flow)
            self._flow.show()
        self._flow.setMinimumWidth(needed if fits else 0)
        self.overflow.setVisible(not fits)

    def _refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        policy = analysis.settings.policy
        self.rule.set_text(describe_rule(analysis) if policy and policy.rule else "")
        target, positive = analysis.settings.view.target, analysis.decision.positive
        if self._shown != (inputs := (analysis.evaluation, analysis.conditions, target, positive)):
            self._shown = inputs
            self.add_filter.show()
            self._show_warnings(analysis)
            self._show_design(analysis)
            self._show_what_ships(analysis)
            self._show_filters(analysis.subset.filters)
            self._arrange()
        if self._is_asking != self._needs_date_order(analysis):
            self._is_asking = not self._is_asking
            _show(self.date_order, _("Day or month first?") if self._is_asking else "", "  ▾")
            self._arrange()

    def _list_left_out(self) -> None:
        LeftOutDialog(self, self.store.analysis.dataset).open()

    def _ask_for_filter(self) -> None:
        FilterDialog(self, self.store).open()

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
        if skipped := dataset.skipped_rows:
            count = display.count(skipped)
            text = ngettext("{count} row left out", "{count} rows left out", skipped, count=count)
        else:
            text = _("Some scores are missing") if dataset.omissions else ""
        _show(self.left_out, text, "…")
        _show(self.conditions, conditions and _("Assuming {them}", them=conditions), _REMOVE)

    def _show_design(self, analysis: Analysis) -> None:
        dataset, chosen = analysis.dataset, analysis.subset.split
        cluster = dataset.sampling.cluster_column
        _show(self.cluster, _("Clustered by {column}", column=cluster) if cluster else "")
        _show(self.spanning, _describe_spanning(dataset.spanning) if dataset.spanning else "")
        if dataset.split is None:
            self.split.hide()
            return
        _show(self.split, _("Split: {name}", name=chosen) if chosen else _("Splits pooled"), "  ▾")
        menu = self.split.menu()
        menu.clear()
        for name in (*dataset.split.names, None):
            text = _("All, pooled") if name is None else without_mnemonic(name)
            action = menu.addAction(text, partial(self.store.choose_split, name))
            action.setCheckable(True)
            action.setChecked(name == chosen)

    def _show_what_ships(self, analysis: Analysis) -> None:
        """Offer all of many classes, or one against the rest, once one is open or ships."""
        positive = analysis.decision.positive
        offered = analysis.decision.alternatives(analysis.settings.view.target)
        if not offered:
            self.ships.hide()
            return
        _show(self.ships, _("Ships: {what}", what=_describe_shipped(positive)), "  ▾")
        self.ships.setToolTip(tip(_("What is saved, applied to new rows and copied as code")))
        menu = self.ships.menu()
        menu.clear()
        for target in offered:
            ship = partial(self.store.edit, partial(Settings.with_positive, positive=target))
            action = menu.addAction(without_mnemonic(_describe_shipped(target)), ship)
            action.setCheckable(True)
            action.setChecked(target == positive)

    def _show_filters(self, filters: tuple[Filter, ...]) -> None:
        for gone in [condition for condition in self.filters if condition not in filters]:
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


def _describe_shipped(positive: str | None) -> str:
    if positive is None:
        return _("all classes")
    return _("“{name}” against the rest", name=display.shorten(positive, 24))


def _show(chip: QToolButton, text: str, ending: str = "") -> None:
    chip.setVisible(bool(text))
    chip.setText(without_mnemonic(display.shorten(text, 76)) + ending)
    chip.setToolTip(tip(text))


def _describe_spanning(spanning: SpanningClusters) -> str:
    return _(
        "{column}: {count} of {total} also in another split",
        column=spanning.column,
        count=display.count(spanning.count),
        total=display.count(spanning.total),
    )
