"""Whether two samples differ, from summaries that hold none of their rows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights
from ..base.translation import _
from .distributions import Z, student_t, two_sided_p
from .rates import Interval, Rate, effective_size

_PSI_BINS = 10


class Share(NamedTuple):
    value: float
    size: float
    """The effective sample size: how many independent cases it rests on."""

    @property
    def is_sound(self) -> bool:
        return 0 <= self.value <= 1 and 0 <= self.size < math.inf

    @property
    def interval(self) -> Interval | None:
        return Rate(*self).interval() if self.size else None

    def p_against(self, other: "Share") -> float:
        """Return the p-value of the G-test with Yates's correction, which holds for rare cells."""
        sizes = np.array([[self.size], [other.size]])
        counts = sizes * [[self.value, 1 - self.value], [other.value, 1 - other.value]]
        if not (sizes.all() and counts.sum(0).all()):
            return 1.0
        expected = sizes * counts.sum(0) / sizes.sum()
        counts -= np.clip(counts - expected, -0.5, 0.5)
        deviance = 2 * np.sum(counts * np.log(np.maximum(counts, 1e-300) / expected))
        return two_sided_p(math.sqrt(max(deviance, 0)))


class Design(NamedTuple):
    """Each row's weight, which is a count if it is an integer, and its cluster if it has one."""

    weights: Weights
    clusters: Ints | None = None

    def shares(self, groups: Ints, count: int, is_hit: Mask | None = None) -> list[Share]:
        """Return each group's share of the rows; or with `is_hit`, the share of hits within it."""
        is_counted = self.weights.dtype.kind == "i" and self.clusters is None
        weights = self.weights / (1 if is_counted else self.weights.max())
        tops = weights if is_hit is None else weights * is_hit
        bottoms = units = weights
        if self.clusters is not None:  # from here on, a row is one cluster's part of one group
            cells, inverse = np.unique(self.clusters * np.int64(count) + groups, False, True)
            groups, units = cells % count, np.bincount(self.clusters, weights)
            tops = np.bincount(inverse, tops)
            bottoms = units[cells // count] if is_hit is None else np.bincount(inverse, weights)

        def sums(values: Floats) -> Floats:
            return np.bincount(groups, values, count).astype(float)

        totals = np.full(count, units.sum()) if is_hit is None else sums(bottoms)
        values = np.minimum(sums(tops) / np.maximum(totals, 1e-300), 1)
        if is_counted:
            return list(map(Share, values.tolist(), totals.tolist()))
        squares = np.full(count, units @ units) if is_hit is None else sums(bottoms**2)
        spreads = sums(tops**2) - 2 * values * sums(tops * bottoms) + values**2 * squares
        return list(map(_sized, values.tolist(), totals, squares, spreads.clip(0)))


def _sized(value: float, total: float, squares: float, spread: float) -> Share:
    """Return a share sized by its linearised variance, less for Student's t (Korn and Graubard)."""
    if not squares or (clusters := total**2 / squares) < 2:
        return Share(value, 0)
    size = effective_size(value * (1 - value), spread / total**2, clusters)
    return Share(value, round(float(size * (Z / student_t(clusters - 1)) ** 4), 1))


@dataclass(frozen=True)
class Distribution:
    """Scores as the share of them below each of some cuts. The end cuts enclose the finite ones."""

    cuts: tuple[float, ...]
    below: tuple[float, ...]
    size: float
    """The effective sample size."""

    def __post_init__(self) -> None:
        is_ordered = all(list(values) == sorted(values) for values in (self.cuts, self.below))
        is_whole = len(self.cuts) == len(self.below) > 1 and all(map(math.isfinite, self.cuts))
        if not (
            is_ordered and is_whole and 0 <= self.below[0] <= self.below[-1] <= 1 and self.size >= 0
        ):
            raise ValueError(_("a range of scores is impossible"))

    @staticmethod
    def of(scores: Floats, design: Design, cuts: Floats) -> "Distribution":
        bins = cuts.searchsorted(scores, "right")
        weights = np.bincount(bins, design.weights, len(cuts) + 1).cumsum()
        below = weights[:-1] / weights[-1]
        thirds = below.searchsorted([1 / 3, 2 / 3]).searchsorted(bins)
        shares = design.shares(thirds, 3)
        size = min((size for value, size in shares if 0 < value < 1), default=shares[0].size)
        return Distribution(tuple(cuts.tolist()), tuple(below.round(6).tolist()), size)

    def at(self, cuts: Floats | tuple[float, ...]) -> Floats:
        """Return the share below each of any cuts, which is exact at its own."""
        return np.interp(cuts, self.cuts, self.below)

    def ks(self, later: "Distribution") -> float:
        """Return the Kolmogorov-Smirnov distance at these cuts."""
        return float(np.abs(later.at(self.cuts) - self.below).max())

    def psi(self, later: "Distribution") -> float:
        """Return the population stability index over these tenths, each with half a case added."""
        tenths = np.arange(1, _PSI_BINS) / _PSI_BINS
        nearest = np.abs(np.subtract.outer(self.below, tenths)).argmin(0)
        cuts = np.unique(np.take(self.cuts, nearest))
        spare = 0.5 / max(min(self.size, later.size), 1)
        old, new = (np.diff([0, *part.at(cuts), 1]) + spare for part in (self, later))
        return float((new - old) @ np.log(new / old) / old.sum())


def ks_p(distance: float, size: float, other_size: float) -> float:
    """Return the first term of Kolmogorov's series, which errs on the safe side, as ties do."""
    pooled = size * other_size / max(size + other_size, 1)
    return min(2 * math.exp(-2 * pooled * distance**2), 1)


def cuts_between(scores: Floats, bins: int) -> Floats:
    """Return cuts around the quantiles, and on none, lest rounding move a tied score past one."""
    finite = np.sort(scores[np.isfinite(scores)]).astype(float).clip(-1e300, 1e300)
    if not len(finite):
        return np.zeros(0)
    values = np.unique(finite[np.linspace(0, len(finite) - 1, bins + 1).astype(int)])
    room = (np.ptp(values) or max(abs(values[0]), 1)) / 1e4
    cuts = values[0] - room, *(values[1:] + values[:-1]) / 2, values[-1] + room
    return np.array(cuts)
