"""Picking the metrics that the tables show, and the limit of the partial AUC."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import _
from engine.metrics.registry import LISTED
from engine.sections.names import full_name

from ..state import preferences
from ..state.store import Store
from ..widgets.basics import Field, across, button, label, tip
from .base import FormDialog


class MetricsDialog(FormDialog):
    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent, _("Metrics to show"), _("Show these"))
        self.store = store
        self.ticks = {metric.key: QCheckBox(full_name(metric.key)) for metric in LISTED}
        grid, height = QGridLayout(), (len(LISTED) + 1) // 2
        grid.setHorizontalSpacing(24)
        for index, metric in enumerate(LISTED):
            self.ticks[metric.key].setToolTip(tip(_(metric.answers)))
            grid.addWidget(self.ticks[metric.key], index % height, index // height)
        self._tick(store.state.shown_metrics)
        self.usual = button(_("The usual ones"), lambda: self._tick(store.state.usual_metrics))
        self.partial_fpr = Field(_("FPR limit of the partial AUC, in percent"), 70, _("none"))
        if (limit := store.wanted.partial_fpr) is not None:
            self.partial_fpr.setText(display.as_percentage(limit))
        self.fill(
            grid,
            across(self.usual, None),
            across(_("Partial AUC up to an FPR of"), self.partial_fpr, "%", None),
            label(_("The partial AUC is shown on the Decide page and in exports."), "muted"),
            self.fault,
        )

    def accept(self) -> None:
        keys = tuple(key for key, tick in self.ticks.items() if tick.isChecked())
        typed = self.partial_fpr.text().strip()
        with self.validating():
            if not keys:
                raise Problem(_("Pick at least one metric."))
            limit = display.read_number(typed, "share", is_percentage=True) if typed else None
            if limit != self.store.wanted.partial_fpr:
                self.store.edit(lambda settings: replace(settings, partial_fpr=limit))
            picked = () if set(keys) == set(self.store.state.usual_metrics) else keys
            preferences.keep_metrics(picked)
            self.store.update(metrics=picked)
            super().accept()

    def _tick(self, keys: tuple[str, ...]) -> None:
        for key, tick in self.ticks.items():
            tick.setChecked(key in keys)
