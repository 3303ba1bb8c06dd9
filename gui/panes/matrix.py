"""The 2x2 confusion matrix, which two thresholds give a third column."""

from functools import partial

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGridLayout

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import N_, _
from engine.decisions.bands import BAND_CELLS, ZONES, band_cell_of, zone_name
from engine.metrics.counts import CELLS
from engine.metrics.registry import MATRIX_METRICS
from engine.sections.rows.selections import InCell

from .. import theme
from ..state.store import Store
from ..widgets.cell_button import CellButton
from ..widgets.fields import normalisation_choice
from ..widgets.pane import Pane
from ..widgets.text import CENTRE, RIGHT, Caption

_SIDES = {"flagged": True, "cleared": False}
"""The zones that the two-by-two matrix has columns for, and whether each predicts positive."""
_MEANINGS = {
    "review_positives": N_("positive"),
    "review_negatives": N_("negative"),
    "cleared_positives": CELLS["fn"].meaning,
    "cleared_negatives": CELLS["tn"].meaning,
}


class MatrixPane(Pane):
    def __init__(self, store: Store, heading_pixels: int = 11) -> None:
        super().__init__(store, _("Confusion matrix"))
        self.normalisation = normalisation_choice(self.refresh)
        self.header.addStretch()
        self.header.addWidget(self.normalisation)
        self._buttons = {key: self._button(key) for key in CELLS | BAND_CELLS}
        self.cells = {key: self._buttons[key] for key in CELLS}
        """Those on show."""
        self._pixels = heading_pixels
        small = partial(Caption, "", pixels=heading_pixels)
        self.predicted = [small("text", CENTRE) for _zone in ZONES]
        self.column_totals = [small("muted", CENTRE) for _zone in ZONES]
        self.true = [small("text", RIGHT) for _side in range(2)]
        self.row_totals = [small("muted", RIGHT) for _side in range(2)]
        self.total = small("muted", RIGHT)
        self.grid = QGridLayout()
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(0)
        self.grid.setHorizontalSpacing(3)
        for index in range(len(ZONES)):
            self.grid.addWidget(self.predicted[index], 0, index + 1)
            self.grid.addWidget(self.column_totals[index], 9, index + 1)
        for index in (0, 1):
            self.grid.addWidget(self.true[index], 4 * index + 2, 0)
            self.grid.addWidget(self.row_totals[index], 4 * index + 3, 0)
            for padding in (1, 4):
                self.grid.setRowStretch(4 * index + padding, 1)
        self.grid.addWidget(self.total, 9, 0)
        self.fill(self.grid)

    def _button(self, key: str) -> CellButton:
        pressed = partial(self.store.toggle_selection, InCell(key))
        if key in CELLS:
            name, meaning = _(CELLS[key].name), _(CELLS[key].meaning)
            button = CellButton(key.upper(), key, pressed, meaning)
            button.setToolTip(_("Show the {cell} ({meaning})", cell=name, meaning=meaning))
        else:
            cell = BAND_CELLS[key]
            meaning = _(_MEANINGS[key]).partition(" · ")[0]
            button = CellButton(zone_name(cell.zone), cell.ink, pressed, meaning)
            if cell.zone == "review":  # the two share an ink
                button.name += " +" if cell.is_positive else " −"
                button.tint = 0.32 if cell.is_positive else 0.1
            button.setToolTip(
                _("Show these rows, which are part of {cell}", cell=cell.part_of.upper())
            )
        button.setParent(self.body)
        button.hide()
        return button

    @property
    def _sides(self) -> tuple[bool, bool]:
        """Whether the first and the second row is the positive one."""
        return (False, True) if self.store.state.is_sklearn_layout else (True, False)

    def _columns(self, analysis: Analysis) -> list[str]:
        zones = [zone for zone in ZONES if analysis.band or zone in _SIDES]
        return zones if self.store.state.is_sklearn_layout else zones[::-1]

    def inputs(self, analysis: Analysis) -> object:
        return self._columns(analysis)

    def draw(self, analysis: Analysis) -> None:
        measure = QFontMetrics(theme.font(self._pixels)).horizontalAdvance
        names = dict(zip((True, False), analysis.evaluation.class_names, strict=True))
        headings = (_("Actual {name}", name=name) for name in names.values())
        widest = max(map(measure, (*headings, display.count(analysis.counts.total))))
        self.grid.setColumnMinimumWidth(
            0, min(max(66, widest + 2), theme.scaled(9 * self._pixels - 3))
        )
        for caption, is_positive in zip(self.true, self._sides, strict=True):
            caption.set_text(_("Actual {name}", name=names[is_positive]))
        columns, self.cells = self._columns(analysis), {}
        for index, zone in enumerate(columns):
            heading = (
                zone_name(zone)
                if analysis.band
                else _("Predicted {name}", name=names[_SIDES[zone]])
            )
            self.predicted[index].set_text(heading)
            for row, is_positive in enumerate(self._sides):
                key = band_cell_of(is_positive, zone)
                key = key if analysis.band else BAND_CELLS[key].part_of
                self.cells[key] = self._buttons[key]
                self.grid.addWidget(self.cells[key], 4 * row + 1, index + 1, 4, 1)
        for key, button in self._buttons.items():
            button.setVisible(key in self.cells)
        for index in range(len(ZONES)):
            is_used = index < len(columns)
            self.grid.setColumnStretch(index + 1, int(is_used))
            self.predicted[index].setVisible(is_used)
            self.column_totals[index].setVisible(is_used)

    def mark(self, analysis: Analysis) -> None:
        counts, band = analysis.counts, analysis.band
        by, state = self.normalisation.value, self.store.state
        metric = MATRIX_METRICS.get(state.pointed_metric or "")
        for key, cell in self.cells.items():
            whole = BAND_CELLS[key].part_of if band else key
            role = metric.role_of(whole) if metric else None
            if by == "counts":
                value = display.count(band.count(key) if band else getattr(counts, key))
            else:
                value = display.percent((band or counts).share(key, by))
            is_numerator = metric is not None and whole in metric.top
            cell.show_value(value, state.selection == InCell(key), role, is_numerator)
        for caption, is_positive in zip(self.row_totals, self._sides, strict=True):
            caption.set_text(display.count(counts.positives if is_positive else counts.negatives))
        for caption, zone in zip(self.column_totals, self._columns(analysis), strict=False):
            total = (
                band.zone(zone).total if band else counts.sum("tp fp" if _SIDES[zone] else "fn tn")
            )
            caption.set_text(display.count(total))
        self.total.set_text(display.count(counts.total))
