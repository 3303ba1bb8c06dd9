"""95% intervals for the metrics of one confusion matrix."""

import math
from functools import lru_cache

import numpy as np

from ..base.arrays import Floats
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import Counts
from ..metrics.registry import MATRIX_METRICS, IntervalMethod
from ..metrics.survey import CELL_ORDER, ClusterMoments, SurveyCounts, in_cells
from .distributions import Z
from .rates import Interval, Rate, mover_interval, with_odds

_DRAWS = 2000
_POSITIVES, _NEGATIVES, _ALL = "tp fn", "fp tn", "tp fn fp tn"
_PRIORS = 0.25, 0.75
"""The part of one imagined case that is added to each class's hits, for the low and the high end.

Jeffreys' half on either side covers too little with ten cases in a class.
"""


def interval(key: str, counts: Counts, conditions: Conditions = AS_IN_FILE) -> Interval | None:
    """The 95% confidence interval of a metric at a threshold that was fixed beforehand.

    A rate gets Wilson's interval. Likelihood ratios, the odds ratio and predictive values at an
    assumed prevalence combine those of two rates by MOVER. Any other metric gets a seeded Bayesian
    bootstrap. Clusters and sampling weights are allowed for through an effective sample size.

    Parameters
    ----------
    key : str
        A metric of `Counts`, such as `"recall"`, `"precision"`, `"f1"` or `"lr_positive"`.
    counts : Counts
        One observed matrix, from `Ranking.at` with a single threshold.
    conditions : Conditions, optional
        The prevalence to assume, if not the data's own.

    Returns
    -------
    (float, float) or None
        The low and the high end. `None` if the metric is undefined, if it needs both classes and
        one has no rows, or if fewer than three clusters carry the weight.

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
    metric, value = MATRIX_METRICS[key], conditions.figure(key, counts)
    if math.isnan(value):
        return None
    if metric.is_rate and not conditions.rescales(key):
        rate = Rate.of(counts, metric.top, metric.bottom)
        return rate.interval() if rate.is_known else None
    if not (counts.positives and counts.negatives):
        return None
    recall, specificity = _class_rates(counts)
    if not (recall.is_known and specificity.is_known):
        return None
    if metric.method is IntervalMethod.RATIO:
        return _ratio(counts, metric.top, metric.bottom)
    if metric.method is IntervalMethod.ODDS_RATIO:
        return _odds_ratio(counts)
    if metric.bottom in ("tp fp", "fn tn") and conditions.prevalence is not None:
        return _predictive_value(counts, metric.top, metric.bottom, conditions.prevalence)
    return _from_draws(key, value, counts, conditions)


def interval_in_slice(key: str, counts: Counts, conditions: Conditions) -> Interval | None:
    """Return `interval`, widened because a slice's own prevalence is only an estimate."""
    bounds, assumed = interval(key, counts, conditions), conditions.prevalence
    if bounds is None or assumed is None or not conditions.rescales(key):
        return bounds
    seen, value = Rate.of(counts, _POSITIVES, _ALL), conditions.figure(key, counts)
    factor = assumed / (1 - assumed) * counts.negatives / counts.positives
    ends = np.array(seen.modified_interval())
    shares = with_odds(ends, factor).clip(1e-12, 1 - 1e-12).tolist()
    moved = [value, *(Conditions(prevalence=share).figure(key, counts) for share in shares)]
    below, above = [value - bounds[0], value - min(moved)], [bounds[1] - value, max(moved) - value]
    (low, high), (least, most) = mover_interval(value, below, above), MATRIX_METRICS[key].range
    return max(low, least), min(high, most)


def _class_rates(counts: Counts) -> tuple[Rate, Rate]:
    return Rate.of(counts, "tp", _POSITIVES), Rate.of(counts, "tn", _NEGATIVES)


def _correlation(counts: Counts, positive_cell: str, negative_cell: str) -> float:
    """Return the correlation of a rate of each class, which mixed clusters bring about."""
    if not isinstance(counts, SurveyCounts) or counts.survey.clusters is None:
        return 0.0
    first = in_cells(positive_cell) - Rate.of(counts, positive_cell, _POSITIVES).value * in_cells(
        _POSITIVES
    )
    other = in_cells(negative_cell) - Rate.of(counts, negative_cell, _NEGATIVES).value * in_cells(
        _NEGATIVES
    )
    if not (_varies(counts.moments, first) and _varies(counts.moments, other)):
        return 0.0
    products = counts.moments.products
    scale = math.sqrt(first @ products @ first) * math.sqrt(other @ products @ other)
    return float(first @ products @ other) / scale


def _varies(spread: ClusterMoments, influence: Floats) -> bool:
    """Return whether a metric differs between clusters by more than rounding."""
    return spread.variance(influence) > 1e-10 * spread.variance(abs(influence))


def _ratio(counts: Counts, positive_cell: str, negative_cell: str) -> Interval:
    """Return the interval of a rate of the positives over one of the negatives."""
    top = Rate.of(counts, positive_cell, _POSITIVES)
    bottom = Rate.of(counts, negative_cell, _NEGATIVES)
    # Rates that move together would narrow it, which few clusters cannot be trusted to show.
    correlation = min(_correlation(counts, positive_cell, negative_cell), 0)
    return ratio_interval(
        top.value, top.modified_interval(), bottom.value, bottom.modified_interval(), correlation
    )


def ratio_interval(
    top: float, top_bounds: Interval, bottom: float, bottom_bounds: Interval, correlation: float = 0
) -> Interval:
    """Return Donner and Zou's MOVER interval of a ratio, from its two terms' own intervals."""
    low = _ratio_end(top, top_bounds[0], bottom, bottom_bounds[1], correlation)
    inverse = _ratio_end(bottom, bottom_bounds[0], top, top_bounds[1], correlation)
    return low, 1 / inverse if inverse else math.inf


def _ratio_end(top: float, top_low: float, bottom: float, bottom_high: float, r: float) -> float:
    """The lowest R at which the interval of `top - R * bottom` still reaches zero."""
    below, above = top - top_low, bottom_high - bottom
    square, linear, constant = (
        bottom**2 - above**2,
        top * bottom - r * below * above,
        top**2 - below**2,
    )
    root = math.sqrt(max(linear**2 - square * constant, 0))
    return constant / (linear + root) if constant > 0 else 0.0


def _odds_ratio(counts: Counts) -> Interval:
    """Return the odds ratio's interval by MOVER on the two logits.

    With an empty cell it is the product of the rates' own ends.
    """
    rates = _class_rates(counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.array([[rate.value, *rate.modified_interval()] for rate in rates])
        values, lows, highs = (np.log(shares) - np.log1p(-shares)).T
        if not np.isfinite(values).all():
            return float(np.exp(lows.sum())), float(np.exp(highs.sum()))
    correlation = max(_correlation(counts, "tp", "tn"), 0)
    low, high = mover_interval(values.sum(), list(values - lows), list(highs - values), correlation)
    return math.exp(low), math.exp(high)


def _predictive_value(counts: Counts, top: str, bottom: str, prevalence: float) -> Interval:
    """Return the interval of PPV or NPV: the prior odds times a likelihood ratio's interval."""
    positive_cell, negative_cell = bottom.split()
    before = prevalence / (1 - prevalence)
    low, high = (1 - 1 / (1 + before * end) for end in _ratio(counts, positive_cell, negative_cell))
    return (low, high) if top == positive_cell else (1 - high, 1 - low)


def _from_draws(key: str, value: float, counts: Counts, conditions: Conditions) -> Interval:
    rates = *_class_rates(counts), Rate.of(counts, _POSITIVES, _ALL)
    drawn = np.sort(conditions.figure(key, _plausible_matrices(*rates)), axis=1)
    tail = _DRAWS // 40
    low, high = min(drawn[:, tail].min(), value), max(drawn[:, -1 - tail].max(), value)
    if isinstance(counts, SurveyCounts):
        stretch = max(rate.critical for rate in rates) / Z * _dependence(key, counts, conditions)
        low, high = value - stretch * (value - low), value + stretch * (high - value)
    least, most = MATRIX_METRICS[key].range
    return max(float(low), least), min(float(high), most)


@lru_cache(maxsize=32)
def _plausible_matrices(recall: Rate, specificity: Rate, prevalence: Rate) -> Counts:
    """A seeded Bayesian bootstrap of the three rates, with a row of draws for each prior."""
    random = np.random.default_rng(0)

    def draw(rate: Rate, priors: tuple[float, ...]) -> Floats:
        added = np.array(priors)[:, None]
        misses = rate.size - rate.successes
        return random.beta(rate.successes + added, misses + 1 - added, (len(priors), _DRAWS))

    recalls, cleared = draw(recall, _PRIORS), draw(specificity, _PRIORS)
    share = draw(prevalence, (0.5,))
    return Counts(
        share * recalls, (1 - share) * (1 - cleared), share * (1 - recalls), (1 - share) * cleared
    )


def _dependence(key: str, counts: SurveyCounts, conditions: Conditions) -> float:
    """How much wider the interval must be because the three rates were drawn as if unrelated."""
    spread, totals = counts.moments, counts.moments.totals
    step = 1e-7 * totals.sum()
    nudged = Counts(**dict(zip(CELL_ORDER, totals[:, None] + step * np.eye(4, 5), strict=True)))
    values = conditions.figure(key, nudged)
    influence = (values[:-1] - values[-1]) / step
    between = np.zeros(len(CELL_ORDER))
    apart = 0.0
    for cells in map(in_cells, (_POSITIVES, _NEGATIVES)):
        mean = (influence * cells) @ totals / (cells @ totals)
        apart += spread.variance((influence - mean) * cells)
        between += mean * cells
    apart += spread.variance(between)
    together = spread.variance(influence)
    return (
        math.sqrt(together / apart) if together > apart > 0 and _varies(spread, influence) else 1.0
    )
