"""How many cases an interval of some width takes, or the test of a gap between two models."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..metrics.survey import Survey, in_cells
from .distributions import Z
from .rates import Interval, Rate

Z_WITH_POWER = Z + 0.8416212335729143
"""The standard errors in a gap that a two-sided test at 5% finds four times in five."""


class SampleSize(NamedTuple):
    """A number of cases, and the range that it could be in."""

    cases: float
    low: float
    high: float


def cases_for_rate(rate: float, half_width: float) -> int:
    """Return the fewest cases whose Wilson interval at that rate has at most that half-width."""
    square = half_width**2
    lead = rate * (1 - rate) - 2 * square
    return math.ceil(Z**2 * (lead + math.sqrt(lead**2 + square * (1 - 4 * square))) / (2 * square))


def size_for_rate(rate: float, bounds: Interval, half_width: float, share: float) -> SampleSize:
    """Return the cases needed for a rate within `bounds` that is counted on a `share` of them."""
    easiest, hardest = max(bounds, key=lambda end: abs(end - 0.5)), float(np.clip(0.5, *bounds))
    return SampleSize(*(cases_for_rate(p, half_width) / share for p in (rate, easiest, hardest)))


def size_from_rate(rate: Rate, counted: float, cases: float, half_width: float) -> SampleSize:
    """Return the cases needed, from a pilot of `cases` in which `counted` are in the denominator.

    The range allows for its luck in the rate, in that share, and in the effect of its design.
    """
    size, low, high = size_for_rate(rate.value, rate.interval(), half_width, rate.size / cases)
    of_share = Z * math.sqrt(max(1 / counted - 1 / cases, 0))
    below, above = (
        math.hypot(math.log(end / size), of_share, math.log(of_design))
        for end, of_design in zip((low, high), _variance_range(rate.clusters - 1), strict=True)
    )
    return SampleSize(size, size / math.exp(below), size * math.exp(above))


def size_from_influence(influence: Floats, rows: Survey, standard_error: float) -> SampleSize:
    """Return the cases needed for that standard error, from each sampling unit's influence.

    A variance that rests on a few units has few degrees of freedom, and so a wide range, as near an
    AUC of 1. They are half of Satterthwaite's, since a pilot tends to lack the extreme units.
    """
    copies = np.maximum(rows.cases, 1) if rows.is_counted and rows.clusters is None else 1
    squares = influence**2
    units = np.broadcast_to(copies, len(squares)).sum()
    unevenness = (squares**2 / copies).sum() / squares.sum() ** 2 - 1 / units
    low, high = _variance_range(1 / max(unevenness, 2 / (units - 1)))
    size = float(rows.cases.sum() * squares.sum()) / standard_error**2
    return SampleSize(size, size * low, size * high)


def _variance_range(freedom: float) -> Interval:
    """Return the 95% range of a true variance over its estimate (Wilson and Hilferty)."""
    spread = 2 / (9 * max(freedom, 2))
    return (1 - spread + Z * spread**0.5) ** -3, (1 - spread - Z * spread**0.5) ** -3


def rate_influence(rows: Survey, cut: float, top: str, bottom: str) -> Floats:
    """Return each sampling unit's influence on a rate. The sum of squares is its variance."""
    cells = 2 * (rows.cuts < cut) + ~rows.is_positive
    above, below = in_cells(top)[cells], in_cells(bottom)[cells]
    weights = rows.cases if rows.is_counted else rows.shares
    total = weights @ below or math.nan
    influence = (above - weights @ above / total * below) / total
    if rows.clusters is None:
        return np.asarray(influence * (np.sqrt(weights) if rows.is_counted else weights))
    return np.bincount(rows.units[0], influence * weights).astype(float)


def auc_unit_variance(auc: float, prevalence: float) -> float:
    """Return n times the variance of a ROC AUC that is only guessed (Hanley and McNeil 1982)."""
    of_positives, of_negatives = 2 * auc**2 / (1 + auc) - auc**2, auc / (2 - auc) - auc**2
    return of_positives / prevalence + of_negatives / (1 - prevalence)
