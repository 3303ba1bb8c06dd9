"""95% confidence intervals for ROC AUC and average precision."""

import math

import numpy as np

from ..metrics.ranking import Ranking
from .distributions import Z, student_t
from .rates import FEWEST_CLUSTERS, Interval, Rate, effective_size, is_enough, wilson

FEWEST_FOR_DELONG = 8
"""The fewest cases in the smaller class for DeLong's interval and paired test."""


def conservative_sizes(ranking: Ranking) -> tuple[float, float]:
    """Return each class's effective sample size, as if all rows were as heavy as the heaviest."""
    if ranking.survey is None:
        return ranking.class_sizes
    positives, negatives = map(ranking.survey.class_moments.conservative_size, np.eye(2))
    return positives, negatives


def roc_auc_interval(ranking: Ranking) -> Interval | None:
    """The 95% confidence interval of the ROC AUC.

    It puts DeLong's variance into Wilson's interval, through an effective sample size. So it holds
    in small samples and near 1, where DeLong's own does not, and meets that one in large samples.
    Clusters and sampling weights are allowed for.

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


def delong_interval(ranking: Ranking) -> Interval | None:
    """Return DeLong's interval, as other tools do. It is too narrow in small samples and near 1."""
    if min(ranking.class_sizes) < FEWEST_FOR_DELONG or not ranking.roc_auc_variance > 0:
        return None
    half_width = Z * math.sqrt(ranking.roc_auc_variance)
    return max(0.0, ranking.roc_auc - half_width), min(1.0, ranking.roc_auc + half_width)


def area_interval(area: float, variance: float, ranking: Ranking) -> Interval:
    """Return Wilson's interval for a mean over the positives, given its bootstrap variance."""
    size = effective_size(area * (1 - area), variance, conservative_sizes(ranking)[0])
    return Rate(area, size, ranking.class_sizes[0]).interval()


def standardised_partial_auc(partial_auc: float, max_fpr: float) -> float:
    """Return McClish's standardised partial AUC: 0.5 for a coin toss and 1 for a perfect model."""
    chance = max_fpr**2 / 2
    return (1 + (partial_auc - chance) / (max_fpr - chance)) / 2
