"""Picking the metrics that the tables show, and the numbers that some of them need."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QWidget

from engine.analysis.settings import Settings
from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import _
from engine.metrics.registry import PICKABLE
from engine.sections.names import full_name

from ..state import preferences
from ..state.store import Store
from ..widgets.controls import Field, button
from ..widgets.layouts import across
from ..widgets.text import label, tip
from .base import FormDialog


class MetricsDialog(FormDialog):
    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent, _("Metrics to show"), _("Show these"))
        self.store = store
        self.ticks = {metric.key: QCheckBox(full_name(metric.key)) for metric in PICKABLE}
        grid, height = QGridLayout(), (len(PICKABLE) + 1) // 2
        grid.setHorizontalSpacing(24)
        for index, metric in enumerate(PICKABLE):
            self.ticks[metric.key].setToolTip(tip(_(metric.answers)))
            grid.addWidget(self.ticks[metric.key], index % height, index // height)
        self._tick(store.state.shown_metrics)
        self.usual = button(_("The usual ones"), lambda: self._tick(store.state.usual_metrics))
        self.beta = Field(_("Beta of F-beta"), 70, _("none"))
        self.at_fpr = Field(_("FPR at which to give recall, in percent"), 70, _("none"))
        self.partial_fpr = Field(_("FPR limit of the partial AUC, in percent"), 70, _("none"))
        wanted, numbers = store.wanted, QFormLayout()
        for text, field, value, unit in (
            (_("F-beta, with a beta of"), self.beta, wanted.conditions.beta, ""),
            (_("Recall at an FPR of"), self.at_fpr, wanted.at_fpr, "%"),
            (_("Partial AUC up to an FPR of"), self.partial_fpr, wanted.partial_fpr, "%"),
        ):
            if value is not None:
                field.setText(display.as_percentage(value) if unit else display.in_full(value))
            numbers.addRow(label(text), across(field, unit, None))
        hint = label(_("These need a number, and are saved with the analysis."), "muted")
        self.fill(grid, across(self.usual, None), hint, numbers, self.fault)

    def accept(self) -> None:
        keys = tuple(key for key, tick in self.ticks.items() if tick.isChecked())
        with self.validating():
            if not keys:
                raise Problem(_("Pick at least one metric."))
            if self._with_numbers(self.store.wanted) != self.store.wanted:
                self.store.edit(self._with_numbers)
            picked = () if set(keys) == set(self.store.state.usual_metrics) else keys
            preferences.keep_metrics(picked)
            self.store.update(metrics=picked)
            super().accept()

    def _with_numbers(self, settings: Settings) -> Settings:
        def read(field: Field, kind: str) -> float | None:
            typed = field.text().strip()
            return (
                display.read_number(typed, kind, is_percentage=kind == "share") if typed else None
            )

        conditions = replace(settings.conditions, beta=read(self.beta, "number"))
        at_fpr, partial_fpr = read(self.at_fpr, "share"), read(self.partial_fpr, "share")
        return replace(settings.with_conditions(conditions), at_fpr=at_fpr, partial_fpr=partial_fpr)

    def _tick(self, keys: tuple[str, ...]) -> None:
        for key, tick in self.ticks.items():
            tick.setChecked(key in keys)
