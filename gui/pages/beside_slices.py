"""The plots beside the slices. Each stays away unless it shows what is being judged."""

from engine.analysis.analysis import Analysis
from engine.charts.curves import ROC

from ..panes.class_matrix import ClassMatrixPane
from ..panes.class_tables import ConfusedPairsPane
from ..panes.curves import CurvePane
from ..panes.histogram import HistogramPane
from ..state.store import Store


class ScoresBesideSlices(HistogramPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return _has_one_score(analysis)


class RocBesideSlices(CurvePane):
    """The ROC curve, unless the comparison of two models or picked rows need its room."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, ROC)

    def is_wanted(self, analysis: Analysis) -> bool:
        return _has_one_score(analysis) and _has_room_to_spare(self.store, analysis)


class MatrixBesideSlices(ClassMatrixPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.is_multiclass


class PairsBesideSlices(ConfusedPairsPane):
    """The most confused pairs, which fill spare room so that the matrix's cells stay square."""

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.is_multiclass and _has_room_to_spare(self.store, analysis)


def _has_room_to_spare(store: Store, analysis: Analysis) -> bool:
    return analysis.model_count == 1 and store.state.selection is None


def _has_one_score(analysis: Analysis) -> bool:
    return not (analysis.is_aggregate or analysis.is_hard)
