"""95% intervals that are quick enough to move with a drag."""

import math
from dataclasses import astuple
from functools import lru_cache

import numpy as np

from ..base.arrays import Amount
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import METRICS, Counts
from ..metrics.ranking import Ranking
from .distributions import Z

Interval = tuple[float, float]

FEWEST_FOR_DELONG = 8
"""Rows in the smaller class. With fewer, the interval covers the truth too rarely to show."""
_DRAWS = 2000


def wilson(hits: Amount, tries: Amount) -> tuple[Amount, Amount]:
    centre = hits + Z**2 / 2
    reach = Z * (hits * ((tries - hits) / tries) + Z**2 / 4) ** 0.5
    low, high = (centre - reach) / (tries + Z**2), (centre + reach) / (tries + Z**2)
    return low * (hits > 0), np.where(hits == tries, 1.0, high)


def interval(key: str, counts: Counts, conditions: Conditions = AS_IN_FILE) -> Interval | None:
    """For a metric of one observed matrix; `None` if it is undefined or weights are fractions."""
    metric, value = METRICS[key], conditions.figure(key, counts)
    if math.isnan(value) or not isinstance(counts.total, int):
        return None
    if metric.is_rate and not conditions.rescales(key):
        low, high = wilson(counts.sum(metric.top), counts.sum(metric.bottom))
        return float(low), float(high)
    # The logit interval takes an empty cell as certain, and so covers too little.
    if metric.bottom in ("tp fp", "fn tn") and all(astuple(counts)):
        return _predictive_value(value, counts, *metric.bottom.split())
    if not counts.positives or not counts.negatives:
        return None
    drawn = np.sort(conditions.figure(key, _plausible_matrices(counts)))
    tail = _DRAWS // 40
    return min(float(drawn[tail]), value), max(float(drawn[-1 - tail]), value)


def _predictive_value(value: float, counts: Counts, positive: str, negative: str) -> Interval:
    """At an assumed prevalence the odds are a ratio of two rates, so work on the logit scale."""
    variance = (
        1 / counts.sum(positive) - 1 / counts.positives
        + 1 / counts.sum(negative) - 1 / counts.negatives
    )  # fmt: skip
    return logit_interval(value, math.sqrt(max(variance, 0)))


def logit_interval(share: float, error: float) -> Interval:
    """`error` is the standard error of the share's logit."""
    factor = math.exp(min(Z * error, 700))
    return share / (share + (1 - share) * factor), share / (share + (1 - share) / factor)


@lru_cache(maxsize=8)
def _plausible_matrices(counts: Counts) -> Counts:
    """A seeded Bayesian bootstrap of the matrix, in which the class sizes vary too.

    Half a row is added to each cell: plain resampling would take an empty cell as certain.
    """
    shares = np.random.default_rng(0).dirichlet(np.add(astuple(counts), 0.5), _DRAWS)
    return Counts(*shares.T)


def roc_auc_interval(ranking: Ranking) -> Interval | None:
    """DeLong's."""
    smaller = min(side.total for side in ranking.sides)
    if smaller < FEWEST_FOR_DELONG or not ranking.roc_auc_variance > 0:
        return None
    reach = Z * math.sqrt(ranking.roc_auc_variance)
    return max(0.0, ranking.roc_auc - reach), min(1.0, ranking.roc_auc + reach)
