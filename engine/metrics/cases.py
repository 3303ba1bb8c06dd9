"""Probabilities with their outcomes, few enough to fit a line to whatever the number of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints, Mask, ratio
from .calibration import class_factors, edges_after, totals_between
from .calibrators import margins
from .conditions import Conditions
from .ranking import Ranking
from .scales import ScoreScale
from .sorted_scores import SortedScores
from .survey import Survey

_MAX_UNGROUPED = 20_000
_LOGIT_STEP = 0.002
"""The width of a group. The error in a slope goes with its square, and is about a millionth."""


@dataclass(frozen=True, eq=False)
class Cases:
    """Weighted probabilities and outcomes, with an element for each row or group of like rows."""

    is_positive: Mask
    probabilities: Floats
    shares: Floats
    """The share of all cases, at any assumed prevalence. They sum to 1."""
    counts: Floats
    """The number of cases, whatever they weigh; at least one."""
    has_fixed_prevalence: bool
    clusters: Ints | None = None

    @staticmethod
    def grouped(ranking: Ranking, conditions: Conditions) -> "Cases":
        """Group nearly equal rows. For a survey this gives the estimates, but no variance."""
        (high, positives), (low, negatives) = map(_groups, ranking.sides)
        is_positive = np.arange(len(high) + len(low)) < len(high)
        weights = np.concatenate((positives, negatives))
        shares = weights * np.where(is_positive, *class_factors(ranking, conditions))
        is_fixed = conditions.prevalence is not None
        return Cases(is_positive, np.append(high, low), shares, np.maximum(weights, 1), is_fixed)

    @staticmethod
    def of_rows(rows: Survey, conditions: Conditions) -> "Cases":
        """Keep each row apart with its cluster, as a survey's variance needs."""
        is_positive, prevalence = rows.is_positive, conditions.prevalence
        if prevalence is None:
            shares = rows.shares / rows.shares.sum()
        else:
            negatives, positives = np.bincount(is_positive, rows.shares, 2)
            factors = ratio(prevalence, positives), ratio(1 - prevalence, negatives)
            shares = rows.shares * np.where(is_positive, *factors)
        clusters = None if rows.clusters is None else rows.units[0]
        counts = np.maximum(rows.cases, 1)
        return Cases(is_positive, rows.cuts, shares, counts, prevalence is not None, clusters)

    @cached_property
    def logits(self) -> Floats:
        return margins(self.probabilities, ScoreScale.PROBABILITY)

    @cached_property
    def is_certain(self) -> Mask:
        """Whether the probability is exactly 0 or 1, and so has no logit."""
        return np.asarray((self.probabilities <= 0) | (self.probabilities >= 1))

    @cached_property
    def chances(self) -> Floats:
        """The probability that was given to the true class."""
        return np.where(self.is_positive, self.probabilities, 1 - self.probabilities)

    def mean(self, values: Floats | Mask) -> float:
        return float(np.einsum("i,i", self.shares, values))

    def variance_of_mean(self, values: Floats) -> tuple[float, float]:
        """Return the variance of their mean, and the largest influence of a case or cluster."""
        if self.has_fixed_prevalence:
            sums = np.bincount(self.is_positive, self.shares * values, 2)
            negative_mean, positive_mean = sums / np.bincount(self.is_positive, self.shares, 2)
            residuals = values - np.where(self.is_positive, positive_mean, negative_mean)
        else:
            residuals = values - self.mean(values)
        influence = self.shares * residuals
        if self.clusters is None:
            unit_influence = influence / self.counts
        else:
            unit_influence = influence = np.bincount(self.clusters, influence)
        return float(np.einsum("i,i", influence, unit_influence)), float(unit_influence.max())


def _groups(side: SortedScores) -> tuple[Floats, Floats]:
    """Return each group's mean probability and weight. Exactly 0 and 1 are groups of their own."""
    if len(side.scores) <= _MAX_UNGROUPED:
        return side.scores, np.diff(side.weight_before(np.arange(len(side.scores) + 1))) * 1.0
    lowest, highest = margins(side.scores[[0, -1]], ScoreScale.PROBABILITY)
    grid = ScoreScale.LOGIT.to_probability(np.arange(lowest, highest, _LOGIT_STEP))
    edges = np.unique(edges_after(side, np.concatenate(([0], grid, [np.nextafter(1, 0)]))))
    weights, sums = totals_between(side, edges)
    # Rounding must not take a mean out of its group, nor a weight too small to count undo it.
    means = np.fmin(
        np.fmax(ratio(sums, weights), side.scores[edges[:-1]]), side.scores[edges[1:] - 1]
    )
    return means, weights * 1.0
