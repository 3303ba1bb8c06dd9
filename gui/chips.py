"""Whatever makes the numbers other than those of the whole file as it is, with a way back."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.settings import Settings
from engine.base import display
from engine.base.translation import _, ngettext
from engine.dataset.subset import Filter
from engine.metrics.conditions import AS_IN_FILE
from engine.reports.sentences import describe_rule

from .dialogs.filter import FilterDialog
from .dialogs.sheets import LeftOutDialog
from .store import Store
from .widgets.basics import Caption, across, quiet_button, tip, without_mnemonic

_REMOVE = "  ✕"


class Chips(QWidget):
    def __init__(self, store: Store, ask_for_columns: Callable[[], None]) -> None:
        super().__init__()
        self.store = store
        self.rule = Caption("", "muted", pixels=12)
        self.reverse = _chip(self._reverse)
        self.left_out = _chip(lambda: LeftOutDialog(self, store.analysis.dataset).open())
        self.conditions = _chip(lambda: store.edit(lambda now: now.with_conditions(AS_IN_FILE)))
        self.cluster = _chip(ask_for_columns)
        self.split = _chip(lambda: None)
        self.split.setMenu(QMenu(self.split))
        self.split.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.filters: dict[Filter, QToolButton] = {}
        self._filter_row = across()
        self.add_filter = quiet_button(
            _("Filter…"), lambda: FilterDialog(self, store).open(), _("Judge only some of the rows")
        )
        self.add_filter.hide()
        chips = self.reverse, self.left_out, self.conditions, self.cluster, self.split
        self.setLayout(across(" ", (self.rule, 1), *chips, self._filter_row, self.add_filter))
        self._shown: object = None
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        self.rule.set_text(describe_rule(analysis) if analysis.settings.policy.rule else "")
        self.rule.setToolTip(tip(self.rule.text))
        if self._shown != (analysis.evaluation, analysis.conditions):
            self._shown = analysis.evaluation, analysis.conditions
            self.add_filter.show()
            self._show_warnings(analysis)
            self._show_design(analysis)
            self._show_filters(analysis.settings.subset.filters)

    def _show_warnings(self, analysis: Analysis) -> None:
        low = display.shorten(display.listing(one.name for one in analysis.reversed_models()), 30)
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
        dataset, chosen = analysis.dataset, analysis.settings.subset.split
        cluster = dataset.sampling.cluster_column
        _show(self.cluster, _("Clustered by {column}", column=cluster) if cluster else "")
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

    def _show_filters(self, filters: tuple[Filter, ...]) -> None:
        for gone in [one for one in self.filters if one not in filters]:
            self.filters[gone].hide()
            self.filters.pop(gone).deleteLater()
        for new in (one for one in filters if one not in self.filters):
            self.filters[new] = _chip(partial(self.store.widen, new))
            self._filter_row.addWidget(self.filters[new])
            _show(self.filters[new], new.describe(), _REMOVE)

    def _reverse(self) -> None:
        backwards = self.store.analysis.reversed_models()

        def turned(settings: Settings) -> Settings:
            for one in backwards:
                settings = settings.with_direction(one.ranking.sign > 0, one.model)
            return settings

        self.store.edit(turned)


def _chip(pressed: Callable[[], object]) -> QToolButton:
    chip = quiet_button("", pressed)
    chip.setObjectName("chip")
    chip.setMinimumWidth(40)
    chip.hide()
    return chip


def _show(chip: QToolButton, text: str, ending: str = "") -> None:
    chip.setVisible(bool(text))
    chip.setText(without_mnemonic(display.shorten(text, 76)) + ending)
    chip.setToolTip(tip(text))
