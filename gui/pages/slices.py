"""Slices: who does it fail?"""

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import N_
from engine.charts.curves import ROC

from ..panes.class_matrix import ClassMatrixPane
from ..panes.class_tables import ConfusedPairsPane
from ..panes.curves import CurvePane
from ..panes.found_slices import FoundSlicesPane
from ..panes.gains import GainsPane
from ..panes.histogram import HistogramPane
from ..panes.rows import RowsPane
from ..panes.slices import SlicePlotPane, SlicesPane
from ..state.store import Store
from ..widgets.arrangements import above, beside, one_of, otherwise
from .answer import needs
from .context import Context


class ScoresBesideSlices(HistogramPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.has_threshold


class RocBesideSlices(CurvePane):
    """The ROC curve, unless the comparison of two models or picked rows need its room."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, ROC)

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.has_threshold and _has_room_to_spare(self.store, analysis)


class MatrixBesideSlices(ClassMatrixPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.is_multiclass


class PairsBesideSlices(ConfusedPairsPane):
    """The most confused pairs, which fill spare room so that the matrix's cells stay square."""

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.is_multiclass and _has_room_to_spare(self.store, analysis)


def _has_room_to_spare(store: Store, analysis: Analysis) -> bool:
    return analysis.model_count == 1 and store.state.selection is None


def _picked_rows(store: Store) -> QWidget:
    return RowsPane(store, needs_selection=True)


def build(context: Context) -> QWidget:
    return one_of(
        (lambda analysis: bool(analysis.dataset.columns.spare), beside(
        (66, above((0, FoundSlicesPane), (50, SlicesPane), (50, SlicePlotPane))),
        (34, above(
            (38, ScoresBesideSlices), (60, MatrixBesideSlices), (50, RocBesideSlices),
            (40, PairsBesideSlices), (55, GainsPane), (40, _picked_rows),
        )),
    )),
        (otherwise, needs(
            N_("Slices need a column to group the rows by, such as a site, an age or a date."),
            (N_("Open…"), context.documents.browse),
        )),
    )(context.store)  # fmt: skip
