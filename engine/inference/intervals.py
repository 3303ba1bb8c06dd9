"""95% intervals for the metrics of one confusion matrix."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.arrays import Amount, Floats
from ..metrics.calibration import net_benefit
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import Counts
from ..metrics.registry import MATRIX_METRICS, METRICS, IntervalMethod
from ..metrics.strata import StratifiedCounts
from ..metrics.survey import CELL_ORDER, ClusterMoments, SurveyCounts, in_cells
from .averages import f1_of
from .rates import Interval, Rate, complement, mover_interval, with_odds

_POSITIVES, _NEGATIVES, _ALL = "tp fn", "fp tn", "tp fn fp tn"
_AROUND, _UP = np.meshgrid(np.linspace(0, 2 * np.pi, 49), np.linspace(0, np.pi, 25))
_SPHERE = np.reshape(
    [np.sin(_UP) * np.cos(_AROUND), np.sin(_UP) * np.sin(_AROUND), np.cos(_UP)], (3, -1)
)
"""Points on the unit sphere, close enough to find a margin to within half a percent."""


def interval(key: str, counts: Counts, conditions: Conditions = AS_IN_FILE) -> Interval | None:
    """The 95% confidence interval of a metric at a threshold that was fixed beforehand.

    A rate gets Wilson's interval, and F1 that of Jaccard's index, of which it is a function. Any
    other metric combines the intervals of recall, specificity and prevalence by MOVER. Clusters and
    sampling weights are allowed for through an effective sample size.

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
    if key == "cost":
        return _cost_interval(counts, conditions)
    key = "f1" if key == "f_beta" and conditions.beta == 1 else key
    metric = MATRIX_METRICS[key]
    if math.isnan(conditions.figure(key, counts)):
        return None
    if (metric.is_rate or key == "f1") and not conditions.rescales(key):
        rate = Rate.of(counts, metric.top, metric.bottom)
        if not rate.is_known:
            return None
        if metric.is_rate:
            return rate.interval()
        low, high = map(f1_of, rate.modified_interval())
        return low, high
    if not has_class_rates(counts):
        return None
    if metric.method is IntervalMethod.RATIO:
        return _ratio(counts, metric.top, metric.bottom)
    if metric.method is IntervalMethod.ODDS_RATIO:
        return _odds_ratio(counts)
    if metric.bottom in ("tp fp", "fn tn") and conditions.prevalence is not None:
        return _predictive_value(counts, metric.top, metric.bottom, conditions.prevalence)
    return mover(partial(conditions.figure, key), counts, metric.range)


def _cost_interval(counts: Counts, conditions: Conditions) -> Interval | None:
    """Return the interval of a case's average cost, where the two costs are numbers."""
    if conditions.cost_fp == conditions.cost_fn:
        errors = complement(interval("accuracy", counts, conditions))
        cost = float(conditions.cost_fp)
        return errors and (cost * errors[0], cost * errors[1])
    return mover(partial(conditions.figure, "cost"), counts, (0, math.inf))


def net_benefit_interval(counts: Counts, risk: float, conditions: Conditions) -> Interval | None:
    return mover(partial(net_benefit, risk=risk, conditions=conditions), counts, (-math.inf, 1))


def widened_for_slice(
    bounds: Interval | None,
    key: str,
    value_in: Callable[[Conditions], float],
    counts: Counts,
    conditions: Conditions,
) -> Interval | None:
    """Widen a slice's interval, because the prevalence that it assumes is only an estimate."""
    if bounds is None or (assumed := conditions.prevalence) is None or not conditions.rescales(key):
        return bounds
    seen, value = Rate.of(counts, _POSITIVES, _ALL), value_in(conditions)
    factor = assumed / (1 - assumed) * counts.negatives / counts.positives
    ends = np.array(seen.modified_interval())
    shares = with_odds(ends, factor).clip(1e-12, 1 - 1e-12).tolist()
    moved = [value, *(value_in(replace(conditions, prevalence=share)) for share in shares)]
    below, above = [value - bounds[0], value - min(moved)], [bounds[1] - value, max(moved) - value]
    (low, high), (least, most) = mover_interval(value, below, above), METRICS[key].range
    return max(low, least), min(high, most)


def class_rates(counts: Counts) -> tuple[Rate, Rate]:
    return Rate.of(counts, "tp", _POSITIVES), Rate.of(counts, "tn", _NEGATIVES)


def has_class_rates(counts: Counts) -> bool:
    """Return whether both recall and specificity have an interval."""
    has_both = counts.positives and counts.negatives
    return bool(has_both) and all(rate.is_known for rate in class_rates(counts))


def _correlation(counts: Counts, positive_cell: str, negative_cell: str) -> float:
    """Return the correlation of a rate of each class, which clusters or strata bring about."""
    if not isinstance(counts, SurveyCounts):
        return 0.0
    if counts.survey.clusters is None and not isinstance(counts, StratifiedCounts):
        return 0.0
    first, other = (
        in_cells(cell) - Rate.of(counts, cell, whole).value * in_cells(whole)
        for cell, whole in ((positive_cell, _POSITIVES), (negative_cell, _NEGATIVES))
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
    square, constant = bottom**2 - above**2, top**2 - below**2
    linear = top * bottom - r * below * above
    root = math.sqrt(max(linear**2 - square * constant, 0))
    return constant / (linear + root) if constant > 0 else 0.0


def _odds_ratio(counts: Counts) -> Interval:
    """Return the odds ratio's interval by MOVER on the two logits.

    With an empty cell it is the product of the rates' own ends.
    """
    rates = class_rates(counts)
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


def mover(metric: Callable[[Counts], Amount], counts: Counts, limits: Interval) -> Interval | None:
    """Return the MOVER interval of any function of a matrix's shares, within its limits."""
    if not has_class_rates(counts):
        return None
    recall, cleared, share = plausible((*class_rates(counts), Rate.of(counts, _POSITIVES, _ALL)))
    matrices = Counts(
        share * recall, (1 - share) * (1 - cleared), share * (1 - recall), (1 - share) * cleared
    )
    return spanning(metric(counts), metric(matrices), dependence(metric, counts), limits)


def plausible(rates: Sequence[Rate]) -> list[Floats]:
    """Return values of up to three rates, on the ellipsoid whose axes are their own intervals.

    A function's extremes there are its MOVER interval: for a sum, the margins add in squares.
    """
    return [
        np.interp(axis, (-1, 0, 1), (low, rate.value, high))
        for rate, axis in zip(rates, _SPHERE, strict=False)
        for low, high in [rate.modified_interval()]
    ]


def spanning(value: float, values: Floats, stretch: float, limits: Interval) -> Interval:
    """Return the range of a value and its plausible values, with both margins stretched."""
    low = value - stretch * np.fmax.reduce(value - values, initial=0)
    high = value + stretch * np.fmax.reduce(values - value, initial=0)
    return max(float(low), limits[0]), min(float(high), limits[1])


def dependence(metric: Callable[[Counts], Amount], counts: Counts) -> float:
    """Return how much wider an interval must be, because a survey's three rates move together."""
    if not isinstance(counts, SurveyCounts):
        return 1.0
    spread, totals = counts.moments, counts.moments.totals
    step = 1e-7 * totals.sum()
    nudged = Counts(**dict(zip(CELL_ORDER, totals[:, None] + step * np.eye(4, 5), strict=True)))
    values = metric(nudged)
    influence = (values[:-1] - values[-1]) / step
    between = np.zeros(len(CELL_ORDER))
    apart = 0.0
    for cells in map(in_cells, (_POSITIVES, _NEGATIVES)):
        mean = (influence * cells) @ totals / (cells @ totals)
        apart += spread.variance((influence - mean) * cells)
        between += mean * cells
    apart += spread.variance(between)
    together = spread.variance(influence)
    is_wider = together > apart > 0 and _varies(spread, influence)
    return math.sqrt(together / apart) if is_wider else 1.0
