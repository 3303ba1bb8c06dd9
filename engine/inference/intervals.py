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
    """Wilson's score interval for a rate, exact at 0 and at 1."""
    centre = hits + Z**2 / 2
    reach = Z * (hits * ((tries - hits) / tries) + Z**2 / 4) ** 0.5
    low, high = (centre - reach) / (tries + Z**2), (centre + reach) / (tries + Z**2)
    return np.where(hits > 0, low, 0.0), np.where(hits == tries, 1.0, high)


def interval(key: str, counts: Counts, conditions: Conditions = AS_IN_FILE) -> Interval | None:
    """The 95% confidence interval of a metric at one threshold.

    A rate gets Wilson's interval. Precision, FDR and NPV at an assumed prevalence get one that is
    normal on the logit scale, and any other figure a seeded Bayesian bootstrap of the four cells.
    Rows are taken as independent, and the threshold as fixed beforehand.

    Parameters
    ----------
    key : str
        A metric of `Counts`, such as `"recall"`, `"precision"`, `"f1"` or `"mcc"`.
    counts : Counts
        One observed matrix, from `Ranking.at` with a single threshold.
    conditions : Conditions, optional
        The prevalence to assume, if not the data's own.

    Returns
    -------
    (float, float) or None
        The low and the high end. `None` if the metric is undefined, if the weights are
        fractions, or if it needs the bootstrap and a class has no rows.

    Raises
    ------
    KeyError
        If there is no such metric.

    Examples
    --------
    >>> from limen.engine import evaluate, interval
    >>> counts = evaluate([0, 0, 1, 0, 1, 1], [0.1, 0.3, 0.35, 0.6, 0.8, 0.9]).at(0.5)
    >>> [round(end, 3) for end in interval("recall", counts)]
    [0.208, 0.939]
    """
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
    tail = _DRAWS // 40  # 2.5% of the draws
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
    """DeLong's 95% confidence interval for the ROC AUC.

    Parameters
    ----------
    ranking : Ranking
        From `evaluate`. Its rows are taken as independent.

    Returns
    -------
    (float, float) or None
        The low and the high end, clipped to [0, 1]. `None` for hard predictions or fractional
        weights, and where it would mislead: a class of under 8 rows, or a variance of zero, as
        when the classes never overlap.

    Examples
    --------
    >>> from limen.engine import evaluate, roc_auc_interval
    >>> ranking = evaluate([0, 0, 1, 1] * 10, [0.1, 0.6, 0.4, 0.9] * 10)
    >>> [round(end, 2) for end in roc_auc_interval(ranking)]
    [0.59, 0.91]
    """
    smaller = min(side.total for side in ranking.sides)
    if smaller < FEWEST_FOR_DELONG or not ranking.roc_auc_variance > 0:
        return None
    reach = Z * math.sqrt(ranking.roc_auc_variance)
    return max(0.0, ranking.roc_auc - reach), min(1.0, ranking.roc_auc + reach)
