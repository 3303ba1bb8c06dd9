"""A share with the size of the sample behind it. Most intervals are made from these."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats
from ..metrics.counts import Counts
from ..metrics.survey import ClusterMoments, SurveyCounts, in_cells
from .distributions import Z, student_t

Interval = tuple[float, float]

FEWEST_CLUSTERS = 3
"""By Kish's count. With fewer, how much they vary cannot be told, and there is no interval."""
_EXACT_LOWER_BOUNDS = (0.0, 0.0513, 0.3554, 0.8177)
"""One-sided, on the expected count, when 0, 1, 2 or 3 were seen."""


def complement(bounds: Interval | None) -> Interval | None:
    """The interval of one minus the share."""
    return bounds and (1 - bounds[1], 1 - bounds[0])


def is_enough(size: float, fewest: float) -> bool:
    """Kish's count of equal clusters is their number, but rounding may leave it just short."""
    return size >= fewest - 1e-9


def wilson(hits: Amount, tries: Amount, critical: Amount = Z) -> tuple[Amount, Amount]:
    centre = hits + critical**2 / 2
    reach = critical * (hits * ((tries - hits) / tries) + critical**2 / 4) ** 0.5
    low, high = (centre - reach) / (tries + critical**2), (centre + reach) / (tries + critical**2)
    if isinstance(low, float):  # `np.where` would take most of the time
        return low if hits > 0 else 0.0, high if hits < tries else 1.0
    return np.where(hits > 0, low, 0.0), np.where(hits < tries, high, 1.0)


def with_odds(shares: Amount, factor: float) -> Amount:
    """The shares whose odds are so many times those of these."""
    return factor * shares / (factor * shares + 1 - shares)


@dataclass(frozen=True)
class Rate:
    value: float
    size: float
    """How many independent cases the sample is worth."""
    clusters: float = math.inf
    """Kish's count of them; infinite where the rows are independent and alike."""

    @staticmethod
    def of(counts: Counts, top: str, bottom: str) -> "Rate":
        """The cells `top` out of the cells `bottom`, which must hold something."""
        if isinstance(counts, SurveyCounts):
            return Rate.in_survey(counts.spread, in_cells(top), in_cells(bottom))
        return Rate(counts.sum(top) / counts.sum(bottom), counts.sum(bottom))

    @staticmethod
    def in_survey(spread: ClusterMoments, top: Floats, bottom: Floats) -> "Rate":
        whole = float(bottom @ spread.totals)
        value = min(float(top @ spread.totals) / whole, 1.0)
        clusters = spread.kish(bottom)
        variance = spread.variance((top - value * bottom) / whole)
        size = effective_size(value * (1 - value), variance, spread.cautious_count(bottom))
        return Rate(value, min(size, float(bottom @ spread.rows)), clusters)

    @property
    def is_known(self) -> bool:
        """Whether there are clusters enough to say how sure it is."""
        return is_enough(self.clusters, FEWEST_CLUSTERS) and self.size > 0

    @property
    def critical(self) -> float:
        return student_t(self.clusters - 1)

    @property
    def hits(self) -> float:
        return self.value * self.size

    def interval(self) -> Interval:
        """Wilson's. Independent rows get it plain, since people check it against other tools."""
        if self.clusters < math.inf:
            return self.careful_interval()
        low, high = wilson(self.hits, self.size)
        return float(low), float(high)

    def careful_interval(self) -> Interval:
        """Wilson's near end is too near where a cell holds one to three cases, so that is exact."""
        low, high = map(float, wilson(self.hits, self.size, self.critical))
        misses = self.size - self.hits
        return min(low, self._exact_end(self.hits)), max(high, 1 - self._exact_end(misses))

    def _exact_end(self, seen: float) -> float:
        if seen > len(_EXACT_LOWER_BOUNDS) - 0.5:
            return 1.0
        return float(np.interp(seen, range(4), _EXACT_LOWER_BOUNDS)) / self.size


def effective_size(unit_variance: float, variance: float, clusters: float) -> float:
    """How many independent cases would give this variance, if one alone has `unit_variance`.

    Half a case is added above and below, so that it tends to the number of clusters as the
    evidence on the variance runs out.
    """
    return clusters * (clusters * unit_variance + 0.5) / (clusters**2 * variance + 0.5)


def combined(
    value: float, below: list[float], above: list[float], correlation: float = 0
) -> Interval:
    """MOVER: the interval of a sum of two terms, from how far each could lie below and above."""

    def reach(one: float, other: float) -> float:
        if math.inf in (one, other):
            return math.inf
        return math.sqrt(max(one**2 + other**2 + 2 * correlation * one * other, 0))

    return value - reach(*below), value + reach(*above)
