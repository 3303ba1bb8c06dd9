"""The metrics of a whole curve with their 95% intervals, all by formula.

In a survey each of them touches every row, so the ranking remembers it.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np

from ..base.arrays import Amount, Floats
from ..base.cores import both
from ..metrics.conditions import Conditions
from ..metrics.ranking import Ranking, remembered
from ..metrics.registry import AREAS, OF_ROC
from ..metrics.sorted_scores import SortedScores
from .areas import (
    AreaInfluence,
    area_interval,
    average_precision_bounds,
    conservative_sizes,
    roc_auc_interval,
    standardised_partial_auc,
)
from .folds import curve_over_folds
from .intervals import class_rates, dependence, has_class_rates, interval, plausible, spanning
from .rates import FEWEST_CLUSTERS, Interval, is_enough
from .resampling import group_cuts

Estimated = tuple[float, Interval | None]

FEW_ROWS = 20_000
"""A pass over this many fits within a frame."""
FEWEST_IN_PARTIAL_AUC = 5
"""The fewest independent negatives within the FPR of a partial AUC, for it to have an interval."""
_BEST_OF_ALL_CUTS = 1.358 / 0.98
"""Kolmogorov's critical value over the one that holds at a single cut."""


@dataclass(frozen=True)
class CurveEstimates:
    """The metrics of a ranking that no threshold changes, by their keys in the registry."""

    ranking: Ranking
    conditions: Conditions
    at_fpr: float | None = None
    partial_fpr: float | None = None

    @property
    def requested(self) -> tuple[str, ...]:
        """The metrics whose FPR was given."""
        areas = ("partial_auc", "partial_auc_standardised") if self.partial_fpr else ()
        return areas if self.at_fpr is None else ("recall_at_fpr", *areas)

    @property
    def keys(self) -> tuple[str, ...]:
        return *AREAS, *OF_ROC, *self.requested

    def __getitem__(self, key: str) -> Estimated:
        ranking, max_fpr = self.ranking, self.partial_fpr or 1
        if ranking.why_no_curve:
            return math.nan, None
        match key:
            case "roc_auc":
                return ranking.roc_auc, roc_auc_interval(ranking)
            case "gini":
                return _mapped(self["roc_auc"], lambda auc: 2 * auc - 1)
            case "average_precision":
                bounds = average_precision_interval(ranking, self.conditions.prevalence)
                return ranking.average_precision_in(self.conditions), bounds
            case "recall_at_fpr":
                return recall_at_fpr(ranking, self.at_fpr or 0)
            case "partial_auc":
                return partial_auc(ranking, max_fpr)
            case "partial_auc_standardised":
                return _mapped(self["partial_auc"], lambda a: standardised_partial_auc(a, max_fpr))
        return {"ks": ks_statistic, "eer": equal_error_rate}[key](ranking)

    def prepare(self) -> None:
        """Compute them all now, if any could keep a drawing waiting."""
        _prepare(self.ranking, self.conditions.prevalence, self.at_fpr, self.partial_fpr)


@remembered  # since every frame of a drag asks, and would start a thread
def _prepare(ranking: Ranking, prevalence: float | None, *fprs: float | None) -> None:
    if (rows := sum(len(side.scores) for side in ranking.sides)) > FEW_ROWS:
        curves = CurveEstimates(ranking, Conditions(prevalence=prevalence), *fprs)
        others = [key for key in curves.keys if key not in ("roc_auc", "gini")]
        ranking.steps, ranking.class_sizes  # noqa: B018  both threads need them
        both(lambda: curves["roc_auc"], lambda: [curves[key] for key in others], rows)


def _mapped(estimated: Estimated, rising: Callable[[float], float]) -> Estimated:
    value, bounds = estimated
    return rising(value), bounds and (rising(bounds[0]), rising(bounds[1]))


@remembered
def average_precision_interval(ranking: Ranking, prevalence: float | None) -> Interval | None:
    pooled, conditions = _pooled(ranking), Conditions(prevalence=prevalence)
    areas = AreaInfluence.of(pooled, conditions)
    if areas is None or not is_enough(min(ranking.class_sizes), FEWEST_CLUSTERS):
        return None
    low, high = average_precision_bounds(pooled, _variance(pooled, areas.table[1]), conditions)
    area_of = partial(Ranking.average_precision_in, conditions=conditions)
    shift = (area := area_of(ranking)) - area_of(pooled)
    return curve_over_folds((max(low + shift, 0), min(high + shift, 1)), area, ranking, area_of)


@remembered
def partial_auc(ranking: Ranking, max_fpr: float) -> Estimated:
    """Return the partial AUC. Its variance is that of placements cut off at `max_fpr`."""
    area, pooled = ranking.partial_roc_auc(max_fpr), _pooled(ranking)
    has_negatives = is_enough(max_fpr * conservative_sizes(ranking)[1], FEWEST_IN_PARTIAL_AUC)
    if not (has_negatives and is_enough(min(ranking.class_sizes), FEWEST_CLUSTERS)):
        return area, None
    _cuts, missed, below, up_to = pooled.steps
    p, n = ranking.positives.total, ranking.negatives.total
    start, width, here = 1 - up_to / n, (up_to - below) / n, np.diff(missed) / p
    inside = np.clip((max_fpr - start) / np.maximum(width, 1e-300), 0, 1)  # of each step's tie
    table = np.zeros((len(here) + 1, 3))
    table[1:, 0] = -(here * inside).cumsum() / n  # it delays every positive under it
    table[1:, 1] = table[1:, 0] + here * inside * (1 - inside / 2) / n
    table[1:, 2] = inside * (max_fpr - start - inside * width / 2) / p
    for slots in (np.s_[:, :2], np.s_[:, 2]):
        table[slots] -= np.average(table[slots], weights=_weights(pooled)[slots])
    variance = _variance(pooled, table.ravel() / max_fpr)
    bounds = area_interval(share := min(area / max_fpr, 1), variance, ranking)
    ends = curve_over_folds(bounds, share, ranking, lambda f: f.partial_roc_auc(max_fpr) / max_fpr)
    return area, ends and (ends[0] * max_fpr, ends[1] * max_fpr)


def _pooled(ranking: Ranking) -> Ranking:
    """Return the ranking with neighbouring scores tied, so that a variance is quick at any size."""
    if ranking.why_no_curve:
        return ranking
    cuts = np.unique(group_cuts(ranking))

    def pool(side: SortedScores) -> SortedScores:
        running = np.append(side.below(cuts), side.total)
        is_used = np.diff(running) > 0
        return SortedScores(cuts[is_used], np.append(0, running[1:][is_used]))

    return replace(ranking, positives=pool(ranking.positives), negatives=pool(ranking.negatives))


def _weights(ranking: Ranking) -> Floats:
    """Return the weight of the rows in each slot of an `AreaInfluence`'s table."""
    _cuts, missed, below, up_to = ranking.steps
    between = np.append(below, ranking.negatives.total) - np.append(0, up_to)
    return np.column_stack((between, np.append(0, up_to - below), np.diff(missed, prepend=0)))


def _variance(ranking: Ranking, influence: Floats) -> float:
    """Return a metric's variance, from its line of an `AreaInfluence`'s table."""
    if (rows := ranking.survey) is None:
        p, n = ranking.class_sizes
        squares = _weights(ranking) * influence.reshape(-1, 3) ** 2
        return float(squares.sum(0) @ (n / (n - 1), n / (n - 1), p / (p - 1)))
    [by_row] = AreaInfluence(ranking.steps.cuts, influence[None]).on(rows.is_positive, rows.cuts)
    units, count = rows.units
    by_unit = np.bincount(units, by_row if rows.weights is None else by_row * rows.weights)
    return float(by_unit @ by_unit) * count / (count - 1)


@remembered
def recall_at_fpr(ranking: Ranking, fpr: float) -> Estimated:
    """Return the best recall at an FPR of at most `fpr`.

    The cut is an order statistic of the negatives. So to recall's own margins MOVER adds how far
    recall moves between the cuts that could as well have had that FPR.
    """
    negatives = ranking.negatives

    def cut_at(share: float) -> float:
        cleared = (1 - share - 1e-13) * negatives.total  # so that 0.29 of 100 is 29
        return float(np.nextafter(negatives.nth(cleared), np.inf)) if cleared > 0 else -math.inf

    def margin(at_cut: float, share: float) -> float:
        """Return recall's own margin, with how far recall moves by the cut for that FPR."""
        other = cut_at(share) if share >= 0 else math.inf
        cuts, missed, below, up_to = ranking.steps
        start, end = sorted(cuts.searchsorted([cut_at(fpr), other]))
        passed = np.diff(missed[start : end + 1]) / missed[-1]
        tie = passed[up_to[start:end] > below[start:end]].max(initial=0)  # which moves all at once
        return math.hypot(at_cut, passed.sum() - tie) + float(tie)

    counts = ranking.at(ranking.sign * cut_at(fpr))
    if not has_class_rates(counts):
        return counts.recall, None
    recall, specificity = class_rates(counts)
    # The binomial's 2.5% and 97.5% points, by Cornish and Fisher's expansion.
    size, z = specificity.size, specificity.critical
    centre = size * fpr + (z**2 - 1) * (1 - 2 * fpr) / 6
    reach = z * math.sqrt(size * fpr * (1 - fpr))
    fewest = min(round(centre - reach) - 1, size * fpr) / size
    most = max(round(centre + reach), size * fpr) / size
    value, (low, high) = counts.recall, recall.modified_interval()
    bounds = max(value - margin(value - low, fewest), 0), min(value + margin(high - value, most), 1)
    return value, curve_over_folds(bounds, value, ranking, lambda fold: recall_at_fpr(fold, fpr)[0])


@remembered
def ks_statistic(ranking: Ranking) -> Estimated:
    """Return the widest gap between recall and FPR, with the interval of Youden's J at its cut.

    The widest of many gaps is partly luck, so the low end reaches further.
    """
    p, n = ranking.positives.total, ranking.negatives.total
    widest = []
    for cuts, missed, below, up_to in ranking.steps.batches():
        shares = missed / p
        ahead, behind = below / n - shares[:-1], shares[1:] - up_to / n
        widest.append((ahead.max(), 1, cuts[ahead.argmax()]))
        widest.append((behind.max(), -1, np.nextafter(cuts[behind.argmax()], np.inf)))
    value, direction, cut = map(float, max(widest))
    if (bounds := interval("youden", ranking.at(ranking.sign * cut))) is None:
        return value, None
    low, high = sorted(direction * end for end in bounds)
    bounds = max(value - _BEST_OF_ALL_CUTS * (value - low), 0), high
    return value, curve_over_folds(bounds, value, ranking, lambda fold: ks_statistic(fold)[0])


@remembered
def equal_error_rate(ranking: Ranking) -> Estimated:
    """Return the FPR at which the ROC curve, drawn in straight lines, has that miss rate too.

    Its interval is where that falls once the curve is moved by the two rates' plausible errors.
    """
    cuts, missed, below, up_to = ranking.steps
    p, n = ranking.positives.total, ranking.negatives.total

    def step_with(gap: float) -> int:
        steps = range(len(cuts) - 1)
        return bisect_left(steps, gap, key=lambda step: missed[step + 1] / p + up_to[step] / n - 1)

    def fpr_where(gaps: Amount) -> Amount:
        """Return the FPR where the miss rate exceeds it by each gap."""
        near = np.arange(max(step_with(np.min(gaps)) - 1, 0), step_with(np.max(gaps)) + 1)
        fprs = np.r_[1, 1 - np.column_stack((below[near], up_to[near])).ravel() / n, 0]
        misses = np.r_[0, missed[near[:, None] + (0, 1)].ravel() / p, 1]
        return np.interp(gaps, misses - fprs, fprs)

    value, counts = float(fpr_where(0)), ranking.at(ranking.sign * cuts[step_with(0)])
    if not has_class_rates(counts):
        return value, None
    misses, alarms = plausible([replace(rate, value=value) for rate in class_rates(counts)])
    moved = fpr_where(alarms - misses) + alarms - value
    bounds = spanning(value, moved, dependence(attrgetter("youden"), counts), (0, 1))
    return value, curve_over_folds(bounds, value, ranking, lambda fold: equal_error_rate(fold)[0])
