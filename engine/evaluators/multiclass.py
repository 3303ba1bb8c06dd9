"""All classes at once: how sure a model's figures are, and which of two is more accurate."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.evaluation import Evaluation
from ..base.arrays import Ints, pick
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Dataset
from ..inference.class_cells import ClassCells
from ..inference.class_intervals import ClassIntervals, accuracy_difference, class_intervals
from ..inference.distributions import holm
from ..inference.folds import OverFolds
from ..inference.paired import Difference, WhoIsRight, who_is_right_codes
from ..metrics.hits import survey_of_rows
from .comparison import shared_rows

_QUICK_CLASSES = 30


@dataclass(frozen=True)
class AccuracyComparison:
    """Two models on the rows that both of them cover, each predicting its top class."""

    rows: int
    counts: WhoIsRight
    accuracy: Difference
    is_over_folds: bool
    mcnemar_p: float
    """Void in a survey."""

    def mirrored(self) -> "AccuracyComparison":
        counts = self.counts._replace(only_a=self.counts.only_b, only_b=self.counts.only_a)
        return replace(self, counts=counts, accuracy=self.accuracy.mirrored())


def intervals_of_classes(analysis: Analysis, progress: Progress = silent) -> ClassIntervals:
    sample, sampling, confusion = analysis.sample, analysis.sample.sampling, analysis.confusion
    if sampling.is_survey:
        truth = pick(analysis.dataset.truth, sample.rows)
        survey = survey_of_rows(len(sample), sampling.weights, sampling.shared_clusters)
        cells = ClassCells.of_survey(len(confusion.classes), truth, confusion.predicted, survey)
    else:
        cells = ClassCells.of_counts(confusion.matrix)
    return class_intervals(confusion, cells, progress, analysis.dataset.sampling.weights)


def are_quick(analysis: Analysis) -> bool:
    """Whether `intervals_of_classes` fits within a frame."""
    is_few = len(analysis.dataset.classes) <= _QUICK_CLASSES
    return is_few and not analysis.sample.sampling.is_survey


def compare_accuracies(
    evaluation: Evaluation, progress: Progress = silent
) -> dict[tuple[int, int], AccuracyComparison]:
    """For every ordered pair of models, with Holm's correction across the pairs."""
    pairs = list(combinations(range(len(evaluation.samples)), 2))
    found: list[AccuracyComparison] = []
    for a, b in pairs:
        progress(_("Comparing models"), len(found) / len(pairs))
        found.append(_compare(evaluation, a, b))
    adjusted = holm(np.array([one.accuracy.p for one in found])).tolist()
    comparisons = {}
    for (a, b), one, p in zip(pairs, found, adjusted, strict=True):
        comparisons[a, b] = replace(one, accuracy=replace(one.accuracy, adjusted_p=p))
        comparisons[b, a] = comparisons[a, b].mirrored()
    return comparisons


def _compare(evaluation: Evaluation, a: int, b: int) -> AccuracyComparison:
    dataset, rows = evaluation.dataset, shared_rows(evaluation, a, b)
    truth = pick(dataset.truth, rows)
    codes = who_is_right_codes(*(evaluation.winners(model, rows) == truth for model in (a, b)))
    return compare_hits(dataset, rows, codes)


def compare_hits(dataset: Dataset, rows: Ints | None, codes: Ints) -> AccuracyComparison:
    """From who is right on each of those rows, allowing for weights, clusters and folds."""
    sampling = dataset.sampling.on_rows(rows)
    weights = sampling.weights
    counts = WhoIsRight.of(codes, weights)
    if not sum(counts):
        return AccuracyComparison(len(codes), counts, Difference(np.nan), False, np.nan)
    survey = None
    if sampling.is_survey:
        survey = survey_of_rows(len(codes), weights, sampling.shared_clusters)
    difference = accuracy_difference(counts, codes, survey)
    places = dataset.folds.on_rows(rows).divide(None)[:-1] if dataset.folds else []
    folds = (WhoIsRight.of(codes[own], None if weights is None else weights[own]) for own in places)
    over = OverFolds.of(fold.net_share for fold in folds)
    if over.interval:  # each fold's model had its own luck in training
        difference = difference.no_surer_than(over.interval, over.p)
    mcnemar_p = np.nan if survey else counts.mcnemar_p
    return AccuracyComparison(len(codes), counts, difference, bool(over.interval), mcnemar_p)
