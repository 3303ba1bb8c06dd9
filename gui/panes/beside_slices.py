"""The plots beside the slices. Each stays away unless it shows what is being judged."""

from engine.analysis.analysis import Analysis
from engine.charts.curves import ROC
from engine.dataset.dataset import Task

from ..store import Store
from .class_matrix import ClassMatrixPane
from .curves import CurvePane
from .histogram import HistogramPane


def _has_one_score(analysis: Analysis) -> bool:
    return analysis.settings.task is Task.BINARY and not analysis.ranking.is_hard


def has_plot(analysis: Analysis) -> bool:
    return analysis.is_multiclass or _has_one_score(analysis)


class ScoresBesideSlices(HistogramPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return _has_one_score(analysis)


class RocBesideSlices(CurvePane):
    """It leaves its room to the comparison of two models, and to any rows that are picked."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, ROC)

    def is_wanted(self, analysis: Analysis) -> bool:
        is_free = len(analysis.settings.policies) == 1 and self.store.state.selection is None
        return _has_one_score(analysis) and is_free


class MatrixBesideSlices(ClassMatrixPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.is_multiclass
