"""The 2x2 confusion matrix."""

from functools import partial

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QGridLayout

from engine.analysis.analysis import Analysis
from engine.analysis.rows import InCell
from engine.base import display
from engine.base.translation import _
from engine.metrics.counts import CELLS, METRICS, cell_of

from .. import theme
from ..store import Store
from ..widgets.basics import CENTRE, NORMALISATIONS, RIGHT, Caption, Choice, tip, translated
from ..widgets.cell_button import CellButton
from ..widgets.pane import Pane


class MatrixPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Confusion matrix"))
        self.normalisation = Choice(
            _("Show the matrix as"), lambda _by: self.refresh(), translated(NORMALISATIONS)
        )
        self.header.addStretch()
        self.header.addWidget(self.normalisation)
        self.cells = {
            key: CellButton(
                key.upper(), key, partial(store.toggle_selection, InCell(key)), _(cell.meaning)
            )
            for key, cell in CELLS.items()
        }
        for key, cell in self.cells.items():
            name, meaning = _(CELLS[key].name), _(CELLS[key].meaning)
            cell.setToolTip(_("Show the {cell} ({meaning})", cell=name, meaning=meaning))
        small = partial(Caption, "", pixels=11)
        self.predicted = [small("text", CENTRE) for _side in range(2)]
        self.column_totals = [small("muted", CENTRE) for _side in range(2)]
        self.true = [small("text", RIGHT) for _side in range(2)]
        self.row_totals = [small("muted", RIGHT) for _side in range(2)]
        self.total = small("muted", RIGHT)
        self.grid = QGridLayout()
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(0)
        self.grid.setHorizontalSpacing(3)
        for at in (0, 1):
            self.grid.addWidget(self.predicted[at], 0, at + 1)
            self.grid.addWidget(self.true[at], 4 * at + 2, 0)
            self.grid.addWidget(self.row_totals[at], 4 * at + 3, 0)
            self.grid.addWidget(self.column_totals[at], 9, at + 1)
            self.grid.setColumnStretch(at + 1, 1)
            for padding in (1, 4):
                self.grid.setRowStretch(4 * at + padding, 1)
        self.grid.addWidget(self.total, 9, 0)
        self.fill(self.grid)

    @property
    def _sides(self) -> tuple[bool, bool]:
        """Whether the first and the second row, or column, is the positive one."""
        return (False, True) if self.store.state.is_sklearn_layout else (True, False)

    def inputs(self, analysis: Analysis) -> object:
        return self._sides

    def draw(self, analysis: Analysis) -> None:
        measure = QFontMetrics(theme.font(11)).horizontalAdvance
        positive, negative = analysis.evaluation.class_names
        widest = max(measure(_("Actual {name}", name=name)) for name in (positive, negative))
        self.grid.setColumnMinimumWidth(0, min(max(66, widest + 2), theme.scaled(96)))
        for row, is_positive in enumerate(self._sides):
            name = positive if is_positive else negative
            for caption, text in (
                (self.true[row], _("Actual {name}", name=name)),
                (self.predicted[row], _("Predicted {name}", name=name)),
            ):
                caption.set_text(text)
                caption.setToolTip(tip(text))
            for column, is_flagged in enumerate(self._sides):
                self.grid.addWidget(
                    self.cells[cell_of(is_positive, is_flagged)], 4 * row + 1, column + 1, 4, 1
                )

    def mark(self, analysis: Analysis) -> None:
        counts, by, state = analysis.counts, self.normalisation.value, self.store.state
        metric = METRICS.get(state.pointed_metric or "")
        for key, cell in self.cells.items():
            role = metric.role_of(key) if metric else None
            figure = (
                display.count(getattr(counts, key))
                if by == "counts"
                else display.percent(counts.share(key, by))
            )
            is_numerator = metric is not None and key in metric.top
            cell.show_figure(figure, state.selection == InCell(key), role, is_numerator)
        for at, side in enumerate(self._sides):
            self.row_totals[at].set_text(
                display.count(counts.positives if side else counts.negatives)
            )
            self.column_totals[at].set_text(display.count(counts.sum("tp fp" if side else "fn tn")))
        self.total.set_text(display.count(counts.total))
