"""Proportions with their effective sample sizes, and Wilson's interval, on which most rest."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats
from ..metrics.counts import Counts
from ..metrics.strata import StratifiedCounts
from ..metrics.survey import ClusterMoments, SurveyCounts, in_cells
from .distributions import Z, student_t
from .strata import stratified_bounds

Interval = tuple[float, float]

FEWEST_CLUSTERS = 3
"""The fewest clusters, by Kish's effective sample size, from which to estimate a variance."""
_EXACT_LOWER_BOUNDS = (0.0, 0.0513, 0.3554, 0.8177)
"""The one-sided 95% Poisson bounds on the expected count, when 0, 1, 2 or 3 were seen."""


def complement(bounds: Interval | None) -> Interval | None:
    """Return the interval of one minus the proportion."""
    return bounds and (1 - bounds[1], 1 - bounds[0])


def is_enough(size: float, fewest: float) -> bool:
    """Whether an effective sample size reaches `fewest`, allowing for its rounding."""
    return size >= fewest - 1e-9


def wilson(successes: Amount, trials: Amount, critical: Amount = Z) -> tuple[Amount, Amount]:
    """Return Wilson's score interval for a proportion, or for an array of them."""
    centre, denominator = successes + critical**2 / 2, trials + critical**2
    half_width = critical * (successes * ((trials - successes) / trials) + critical**2 / 4) ** 0.5
    low, high = (centre - half_width) / denominator, (centre + half_width) / denominator
    if isinstance(low, float):  # `np.where` would take most of the time
        return low if successes > 0 else 0.0, high if successes < trials else 1.0
    return np.where(successes > 0, low, 0.0), np.where(successes < trials, high, 1.0)


def with_odds(shares: Amount, factor: float) -> Amount:
    """Return the proportions whose odds are `factor` times the odds of these."""
    return factor * shares / (factor * shares + 1 - shares)


@dataclass(frozen=True)
class Rate:
    """A proportion, with the size of the sample behind it."""

    value: float
    size: float
    """The effective sample size: how many independent cases the sample is worth."""
    clusters: float = math.inf
    """Kish's effective number of clusters; infinite for independent, unweighted rows."""
    bounds: Interval | None = None
    """Its interval, where no one size can give both ends."""

    @staticmethod
    def of(counts: Counts, top: str, bottom: str) -> "Rate":
        """Return the cells `top` as a proportion of the cells `bottom`, which must not be empty."""
        if isinstance(counts, StratifiedCounts):
            if (top, len(bottom.split())) == ("tp fp", 4) and counts.counted is not None:
                return Rate(counts.flagged_share, round(counts.total))
            value = counts.sum(top) / counts.sum(bottom)
            return Rate.between(value, *stratified_bounds(counts, in_cells(top), in_cells(bottom)))
        if isinstance(counts, SurveyCounts):
            return Rate.from_moments(counts.moments, in_cells(top), in_cells(bottom))
        return Rate(counts.sum(top) / counts.sum(bottom), counts.sum(bottom))

    @staticmethod
    def between(value: float, low: float, high: float) -> "Rate":
        """Return a rate with that interval, sized so that Wilson's would reach both its ends."""
        sizes = [Z**2 * end * (1 - end) / (end - value) ** 2 for end in (low, high) if end != value]
        size = min(filter(None, sizes), default=0.0)
        return Rate(value, size, bounds=(min(low, value), max(high, value)))

    @staticmethod
    def from_moments(moments: ClusterMoments, top: Floats, bottom: Floats) -> "Rate":
        """Return the ratio estimate of two sets of cells, sized by its linearised variance."""
        denominator = float(bottom @ moments.totals)
        value = min(float(top @ moments.totals) / denominator, 1.0)
        clusters = moments.kish_size(bottom)
        variance = moments.variance((top - value * bottom) / denominator)
        size = effective_size(value * (1 - value), variance, moments.conservative_size(bottom))
        return Rate(value, min(size, float(bottom @ moments.rows)), clusters)

    @property
    def is_known(self) -> bool:
        """Whether there are enough clusters for an interval."""
        return is_enough(self.clusters, FEWEST_CLUSTERS) and self.size > 0

    @property
    def critical(self) -> float:
        return student_t(self.clusters - 1)

    @property
    def successes(self) -> float:
        return self.value * self.size

    def interval(self) -> Interval:
        """Return Wilson's interval, unmodified for independent rows so as to match other tools."""
        if self.bounds or self.clusters < math.inf:
            return self.modified_interval()
        low, high = wilson(self.successes, self.size)
        return float(low), float(high)

    def modified_interval(self) -> Interval:
        """Return the modified Wilson interval, with a Poisson bound where a cell holds 1 to 3."""
        low, high = self.bounds or map(float, wilson(self.successes, self.size, self.critical))
        low = min(low, self._poisson_bound(self.successes))
        return low, max(high, 1 - self._poisson_bound(self.size - self.successes))

    def _poisson_bound(self, count: float) -> float:
        if count > len(_EXACT_LOWER_BOUNDS) - 0.5:
            return 1.0
        return float(np.interp(count, range(4), _EXACT_LOWER_BOUNDS)) / self.size


def effective_size(unit_variance: float, variance: float, clusters: float) -> float:
    """Return the effective sample size: the independent cases that would give this variance.

    Half a case is added above and below, so that it tends to the number of clusters as the
    evidence on the variance runs out.
    """
    return clusters * (clusters * unit_variance + 0.5) / (clusters**2 * variance + 0.5)


def mover_interval(
    value: float, below: list[float], above: list[float], correlation: float = 0
) -> Interval:
    """Return the MOVER interval of a sum of two terms, from each one's margins below and above."""

    def margin(first: float, second: float) -> float:
        if math.inf in (first, second):
            return math.inf
        return math.sqrt(max(first**2 + second**2 + 2 * correlation * first * second, 0))

    return value - margin(*below), value + margin(*above)
