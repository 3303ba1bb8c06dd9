"""95% confidence intervals for ROC AUC and average precision, and each row's influence on them."""

import math
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Mask
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.ranking import Ranking, remembered
from ..metrics.survey import Survey
from .distributions import student_t
from .folds import curve_over_folds
from .rates import FEWEST_CLUSTERS, Interval, Rate, effective_size, is_enough, wilson

FEWEST_FOR_DELONG = 8
"""The fewest cases in the smaller class for DeLong's interval and paired test."""
FEWEST_FOR_AVERAGE_PRECISION = 20
_UNSEEN_NEGATIVES = 2


def conservative_sizes(ranking: Ranking) -> tuple[float, float]:
    """Return each class's effective sample size, as if all rows were as heavy as the heaviest."""
    if ranking.survey is None:
        return ranking.class_sizes
    positives, negatives = map(ranking.survey.class_moments.conservative_size, np.eye(2))
    return positives, negatives


@remembered
def roc_auc_interval(ranking: Ranking) -> Interval | None:
    """The 95% confidence interval of the ROC AUC.

    It puts DeLong's variance into Wilson's interval, through an effective sample size. So it holds
    in small samples and near 1, where DeLong's own does not, and meets that one in large samples.
    Clusters, sampling weights and folds are allowed for.

    Parameters
    ----------
    ranking : Ranking
        From `evaluate`.

    Returns
    -------
    (float, float) or None
        The low and the high end. `None` for hard predictions, or a class of under three cases.

    Examples
    --------
    >>> from limen.engine import evaluate, roc_auc_interval
    >>> ranking = evaluate([0, 0, 1, 1] * 10, [0.1, 0.6, 0.4, 0.9] * 10)
    >>> [round(end, 2) for end in roc_auc_interval(ranking)]
    [0.56, 0.88]
    """
    bounds = _pooled_auc_interval(ranking)
    return curve_over_folds(bounds, ranking.roc_auc, ranking, attrgetter("roc_auc"))


def _pooled_auc_interval(ranking: Ranking) -> Interval | None:
    sizes, auc = ranking.class_sizes, ranking.roc_auc
    if math.isnan(ranking.roc_auc_variance) or not is_enough(min(sizes), FEWEST_CLUSTERS):
        return None
    # Each class's part of one over the effective size, with half a case added as for a rate.
    parts = [
        (size * variance + 0.25 / size) / (size * auc * (1 - auc) + 0.5)
        for size, variance in zip(
            conservative_sizes(ranking), ranking.roc_auc_variances, strict=True
        )
    ]
    degrees_of_freedom = sum(parts) ** 2 / sum(
        part**2 / (size - 1) for part, size in zip(parts, sizes, strict=True)
    )
    low, high = wilson(auc / sum(parts), 1 / sum(parts), student_t(degrees_of_freedom))
    return float(low), float(high)


def area_interval(area: float, variance: float, ranking: Ranking) -> Interval:
    """Return Wilson's interval for a mean over the positives, given its variance."""
    size = effective_size(area * (1 - area), variance, conservative_sizes(ranking)[0])
    return Rate(area, size, ranking.class_sizes[0]).interval()


def average_precision_bounds(ranking: Ranking, variance: float, conditions: Conditions) -> Interval:
    """Return the interval of average precision, allowing for false alarms that were not seen.

    The variance knows of no negative above those seen, which matters where one outweighs a
    positive: at a low assumed prevalence, or where negatives were sampled more thinly. The low end
    then allows for such negatives at the very top, by the weight they have in excess.
    """
    area = ranking.average_precision_in(conditions)
    low, high = area_interval(area, variance, ranking)
    positives, negatives = conservative_sizes(ranking)
    prevalence = conditions.prevalence or ranking.positives.total / ranking.total
    excess = max(1 / negatives - prevalence / (1 - prevalence) / positives, 0)
    _cuts, missed, cleared, _up_to = ranking.steps
    counts = ranking.counts(missed[:-1], cleared)
    counts = replace(counts, fp=counts.fp + _UNSEEN_NEGATIVES * excess * ranking.negatives.total)
    with_unseen = np.diff(missed) @ conditions.figure("precision", counts) / missed[-1]
    return max(area - math.hypot(area - low, area - with_unseen), 0), high


@dataclass(frozen=True, eq=False)
class AreaInfluence:
    """How far ROC AUC and average precision move for each unit of weight that a row gains.

    It changes only at a positive's score, so it is a table by the steps of recall.
    """

    cuts: Floats
    table: Floats
    """Shape (2, 3 × steps): for a negative above a step, one tied with it, and a positive."""

    @staticmethod
    def of(ranking: Ranking, conditions: Conditions = AS_IN_FILE) -> "AreaInfluence | None":
        if ranking.why_no_curve:
            return None
        cuts, positives_below, below, up_to = ranking.steps
        p, n = ranking.positives.total, ranking.negatives.total
        auc, area = ranking.roc_auc, ranking.average_precision_in(conditions)
        here, above = np.diff(positives_below) / p, 1 - positives_below[1:] / p
        hits, assumed = p - positives_below[:-1], conditions.prevalence
        negative_weight = (1 - assumed) / assumed * (p / n) if assumed else 1
        flagged = np.maximum(hits + negative_weight * (n - below), np.finfo(float).tiny)
        precision = hits / flagged
        table = np.zeros((2, len(cuts) + 1, 3))
        table[0, 0, 0] = (1 - auc) / n  # under every positive
        table[0, 1:, 0], table[0, 1:, 1] = (above - auc) / n, (above + here / 2 - auc) / n
        table[0, 1:, 2] = ((below + up_to) / (2 * n) - auc) / p
        # A row is among those flagged at every step up to its own.
        table[1, 1:, :2] = -negative_weight * (here * precision / flagged).cumsum()[:, None]
        table[1, 1:, 2] = (precision - area) / p + (here * (1 - precision) / flagged).cumsum()
        if assumed:  # a class's total is then fixed, so a row gains at the cost of the others
            table[1] += here @ (precision * (1 - precision)) * np.array([1 / n, 1 / n, -1 / p])
        return AreaInfluence(cuts, table.reshape(2, -1))

    def on(self, is_positive: Mask, cuts: Floats, order: Ints | None = None) -> Floats:
        """Shape (2, rows). `order` sorts the cuts, which makes the search several times faster."""
        steps, order = np.empty(len(cuts), np.intp), cuts.argsort() if order is None else order
        steps[order] = self.cuts.searchsorted(cuts[order], "right")
        is_tied = self.cuts[steps - 1] == cuts
        return self.table.take(3 * steps + np.where(is_positive, 2, is_tied), axis=1)


class LinearisedArea(NamedTuple):
    """An area with what is needed to compare it with any other model's on the same rows."""

    value: float
    interval: Interval | None = None
    """`None` if there are too few cases for a test."""
    influence: Floats = np.zeros(0)
    """Each row's or cluster's influence, scaled so that the sum of squares is the variance."""
    degrees_of_freedom: float = math.inf


def linearised_areas(
    ranking: Ranking, rows: Survey, conditions: Conditions = AS_IN_FILE
) -> tuple[LinearisedArea, LinearisedArea]:
    """Return ROC AUC and average precision. ROC AUC's variance is DeLong's, or Obuchowski's."""
    auc, area = ranking.roc_auc, ranking.average_precision_in(conditions)
    table, cases = AreaInfluence.of(ranking, conditions), min(ranking.class_sizes)
    if table is None or not is_enough(cases, FEWEST_FOR_DELONG):
        return LinearisedArea(auc), LinearisedArea(area)
    influence = table.on(rows.is_positive, rows.cuts)
    weights = 1 if rows.weights is None else rows.weights
    if ranking.survey:
        units, count = rows.units
        influence = np.array([np.bincount(units, line * weights, count) for line in influence])
        influence *= math.sqrt(count / (count - 1))
    else:
        p, n = ranking.class_sizes
        influence *= np.sqrt(weights * np.where(rows.is_positive, p / (p - 1), n / (n - 1)))
    bounds = None
    if is_enough(cases, FEWEST_FOR_AVERAGE_PRECISION):
        bounds = average_precision_bounds(ranking, float(influence[1] @ influence[1]), conditions)
    freedom = cases - 1 if ranking.survey else math.inf
    return (
        LinearisedArea(auc, _pooled_auc_interval(ranking), influence[0], freedom),
        LinearisedArea(area, bounds, influence[1], cases - 1),
    )


def standardised_partial_auc(partial_auc: float, max_fpr: float) -> float:
    """Return McClish's standardised partial AUC: 0.5 for a coin toss and 1 for a perfect model."""
    chance = max_fpr**2 / 2
    return (1 + (partial_auc - chance) / (max_fpr - chance)) / 2
