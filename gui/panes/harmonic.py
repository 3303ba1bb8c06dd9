"""F1 beside the ordinary mean, to show that it leans towards the lower of precision and recall."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import _
from engine.charts.curves import METRIC_INKS
from engine.sections.threshold.harmonic import HarmonicMean

from .. import theme
from ..state.store import Store
from ..widgets.basics import RIGHT, Caption, down, label
from ..widgets.pane import Pane


class _Bar(QWidget):
    def __init__(self, ink: str) -> None:
        super().__init__()
        self.ink, self.share = ink, 0.0
        self.setMinimumSize(40, 14)

    def show_share(self, share: float) -> None:
        self.share = 0 if math.isnan(share) else share
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        track = QRectF(0, self.height() / 2 - 6, self.width(), 12)
        with QPainter(self) as painter:
            painter.fillRect(track, theme.color("grid"))
            track.setWidth(self.share * self.width())
            painter.fillRect(track, theme.color(self.ink))


class HarmonicPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("F1, the harmonic mean"))
        names = {
            "precision": _("Precision"),
            "recall": _("Recall"),
            "ordinary_mean": _("Ordinary mean"),
            "f1": _("F1"),
        }
        self.bars = {key: _Bar(METRIC_INKS.get(key, "faint")) for key in names}
        self.values = {key: Caption("", "text", RIGHT, is_bold=True) for key in names}
        grid = QGridLayout()
        for row, (key, name) in enumerate(names.items()):
            grid.addWidget(label(name), row, 0)
            grid.addWidget(self.values[key], row, 1)
            grid.addWidget(self.bars[key], row, 2)
        grid.setColumnMinimumWidth(1, theme.scaled(60))
        grid.setColumnStretch(2, 1)
        self.symbols, self.working = Caption("", "muted"), Caption("", is_bold=True)
        moral = label(
            _("F1 leans towards the lower of the two, so it is high only when both are."),
            wraps=True,
        )
        self.fill(down(None, self.symbols, self.working, grid, moral, None))

    def mark(self, analysis: Analysis) -> None:
        mean = HarmonicMean.of(analysis)
        for key, bar in self.bars.items():
            bar.show_share(getattr(mean, key))
            self.values[key].set_text(display.percent(getattr(mean, key)))
        self.symbols.set_text(f"{_('F1')} = {mean.in_symbols()}")
        if mean.is_defined:
            self.working.set_text(f"{display.percent(mean.f1)} = {mean.in_numbers()}")
        else:
            self.working.set_text(_("With no true positives, this formula is 0 / 0."))
