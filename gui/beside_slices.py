"""The plots beside the slices. Each stays away unless it shows what is being judged."""

from engine.analysis.analysis import Analysis
from engine.charts.curves import ROC

from .panes.class_matrix import ClassMatrixPane
from .panes.curves import CurvePane
from .panes.histogram import HistogramPane
from .slicing import has_one_score
from .store import Store


class ScoresBesideSlices(HistogramPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return has_one_score(analysis)


class RocBesideSlices(CurvePane):
    """It leaves its room to the comparison of two models, and to any rows that are picked."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, ROC)

    def is_wanted(self, analysis: Analysis) -> bool:
        is_free = len(analysis.settings.policies) == 1 and self.store.state.selection is None
        return has_one_score(analysis) and is_free


class MatrixBesideSlices(ClassMatrixPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.is_multiclass
