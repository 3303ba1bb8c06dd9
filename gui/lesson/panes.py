"""The lesson's pared-down panes, and how a step lays them out."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGridLayout

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import N_, _
from engine.charts.palette import line_ink
from engine.metrics.registry import MATRIX_METRICS
from engine.sections.rows.pictures import find_pictures
from engine.sections.rows.selections import list_rows
from engine.sections.table import Cell, ResultTable, number_cell
from engine.sections.threshold.formulas import FORMULAS, work_out

from ..panes.class_matrix import ClassMatrixPane
from ..panes.histogram import HistogramPane
from ..panes.rows import RowsPane
from ..state.store import Store
from ..state.thresholds import set_threshold
from ..widgets.layouts import down
from ..widgets.pane import Pane
from ..widgets.row_gallery import RowGallery
from ..widgets.table_view import ResultTableView
from ..widgets.text import CENTRE, RIGHT, Caption
from .formulas import Board

_DIGITS, _CUTS = 12, (4, 7, 9)
"""How many digits are lined up, and how many lie to the left of each worked threshold."""


class _WholeGallery(RowGallery):
    """A gallery that shows all its rows at once, however narrow it is."""

    @property
    def _pitch(self) -> int:
        return max(1, self.viewport().width() // max(1, len(self.listing or ())))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Bring the line to the pointer, as a press in a plot does."""
        self._gesture = object()
        self.mouseMoveEvent(event)


class LineUpPane(Pane):
    """Twelve digits with the threshold among them, and what three thresholds would give."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Digits in order of score"))
        self.gallery = _WholeGallery(lambda _path: None)
        self.gallery.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.gallery.dragged.connect(lambda to, gesture: set_threshold(store, to, None, gesture))
        self.cuts = QGridLayout()
        self.cuts.setSpacing(0)
        for column in range(_DIGITS):
            self.cuts.setColumnStretch(column, 1)
        self.fill(down((self.gallery, 1), self.cuts, spacing=0))

    def draw(self, analysis: Analysis) -> None:
        self.gallery.pictures = find_pictures(analysis.dataset.columns, self.store.study.folder)
        listing = list_rows(analysis, None, None)
        for row, metric in enumerate(map(MATRIX_METRICS.__getitem__, ("precision", "recall")), 1):
            self.cuts.addWidget(Caption(metric.title, "muted", RIGHT, 17), row, 0, 1, 3)
            for gap in _CUTS:
                counts = analysis.ranking.at(listing.threshold_at(gap))
                fraction = f"{counts.sum(metric.top)}/{counts.sum(metric.bottom)}"
                self.cuts.addWidget(Caption(fraction, "text", CENTRE, 20, True), row, gap - 1, 1, 2)
        for gap in _CUTS:
            self.cuts.addWidget(Caption("↑", "muted", CENTRE, 17), 0, gap - 1, 1, 2)

    def mark(self, analysis: Analysis) -> None:
        self.gallery.show_listing(list_rows(analysis, None, None))


class FormulasPane(Pane):
    """Formulas in the live counts. A click on one lights up its cells in the matrix."""

    def __init__(self, store: Store, keys: Sequence[str] = FORMULAS, adds_up: bool = False) -> None:
        super().__init__(store, _("The formulas"))
        self.board, self._adds_up = Board(keys), adds_up
        for key, button in self.board.buttons.items():
            button.setCheckable(True)
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            button.clicked.connect(lambda _is_on, key=key: store.update(pointed_metric=key))
        self.fill(down(self.board))

    def mark(self, analysis: Analysis) -> None:
        keys = self.board.buttons
        self.board.show_formulas([work_out(key, analysis.counts, self._adds_up) for key in keys])


class AreasPane(Pane):
    """A table of each model's PR-AUC and ROC AUC."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Models"))
        self.table = ResultTableView(_("Models"))
        self.table.ink_of = line_ink
        self.table.picked.connect(self._pick)
        self.was_clicked = False
        self.fill(down(self.table))

    def _pick(self, model: int) -> None:
        self.was_clicked = True
        self.store.show_model(model)

    def draw(self, analysis: Analysis) -> None:
        rows = [
            [
                Cell(model.name),
                number_cell(model.average_precision, display.decimal),
                number_cell(model.ranking.roc_auc, display.decimal),
            ]
            for model in analysis.each_model()
        ]
        headers = _("Model"), _("PR-AUC"), _("ROC AUC")
        self.table.current_key = analysis.model
        self.table.show_table(ResultTable(_("Models"), headers, rows, range(len(rows))))


def selected_rows(store: Store) -> RowsPane:
    """Return a Rows pane without the tools that no step explains."""
    pane = RowsPane(store, prompt=N_("Click a cell of the matrix to see its rows."))
    pane.label_errors.hide()
    pane.search.hide()
    return pane


def scores(store: Store) -> HistogramPane:
    """Return a histogram without the tools that no step explains."""
    pane = HistogramPane(store)
    pane.log.hide()
    pane.spacing.hide()
    return pane


def class_matrix(store: Store) -> ClassMatrixPane:
    """Return a confusion matrix without the tools that no step explains."""
    pane = ClassMatrixPane(store)
    pane.errors_only.hide()
    pane.grouped.hide()
    pane.search.hide()
    return pane
