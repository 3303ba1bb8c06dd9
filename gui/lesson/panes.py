"""The lesson's pared-down panes, and how a step lays them out."""

from PySide6.QtCore import Qt

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import N_, _
from engine.charts.palette import line_ink
from engine.sections.rows.pictures import find_pictures
from engine.sections.rows.selections import list_rows
from engine.sections.table import Cell, ResultTable, number_cell

from ..panes.class_matrix import ClassMatrixPane
from ..panes.rows import RowsPane
from ..state.store import Store
from ..widgets.basics import down
from ..widgets.pane import Pane
from ..widgets.row_gallery import RowGallery
from ..widgets.table_view import ResultTableView


class _WholeGallery(RowGallery):
    """A gallery that shows all its rows at once, however narrow it is."""

    @property
    def _pitch(self) -> int:
        return max(1, self.viewport().width() // max(1, len(self.listing or ())))


class LineUpPane(Pane):
    """A handful of digits, with the threshold among them."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Digits in order of score"))
        self.gallery = _WholeGallery(lambda _path: None)
        self.gallery.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.gallery.dragged.connect(lambda to, gesture: store.set_threshold(to, None, gesture))
        self.fill(down(self.gallery))

    def draw(self, analysis: Analysis) -> None:
        self.gallery.pictures = find_pictures(analysis.dataset.columns, self.store.study.folder)

    def mark(self, analysis: Analysis) -> None:
        self.gallery.show_listing(list_rows(analysis, None, None))


class AreasPane(Pane):
    """A table of each model's PR-AUC and ROC AUC."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Models"))
        self.table = ResultTableView(_("Models"))
        self.table.ink_of = line_ink
        self.table.picked.connect(store.show_model)
        self.fill(down(self.table))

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


def class_matrix(store: Store) -> ClassMatrixPane:
    """Return a confusion matrix without grouping or search, which ten classes do not need."""
    pane = ClassMatrixPane(store)
    pane.grouped.hide()
    pane.search.hide()
    return pane
