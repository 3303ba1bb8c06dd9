"""95% intervals for all classes at once: accuracy, each class, the averages, kappa and MCC."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Weights, are_sampling_weights, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.counts import Counts
from ..metrics.multiclass import Confusion
from ..metrics.registry import AVERAGED_RATES, MATRIX_METRICS
from ..metrics.survey import ClusterMoments, Survey, in_cells
from .averages import FEWEST_IN_A_TERM, MOST_UNKNOWN, average_interval, f1_of
from .calibration import gamma_interval
from .class_cells import FN, FP, TP, ClassCells
from .distributions import Z
from .paired import Difference, PairedOutcomes, rate_difference
from .rates import Interval, Rate, effective_size, is_enough

FEWEST_FOR_AGREEMENT = 20
"""Independent cases outside the largest class, for an interval of kappa or MCC."""
FEWEST_OF_ONE_WEIGHT = 200
"""Rows, for a file's sampling weights to be believed when they are all the same."""
UNSEEN_ROWS = 2
"""How many heavy rows an end allows for: as many as the cases that Wilson's adds to each side."""

_BOTTOMS = {key: in_cells(MATRIX_METRICS[key].bottom)[:3] for key in AVERAGED_RATES}
"""The denominator of each rate. For F1 it gives Jaccard's index J, and F1 = 2J / (1 + J)."""


@dataclass(frozen=True, eq=False)
class ClassIntervals:
    """The intervals of many classes. `None` is one that is withheld, or of an undefined metric."""

    overall: Mapping[str, Interval | None]
    """The intervals of `Confusion.metrics`, by key."""
    of_each_class: Mapping[str, Sequence[Interval | None]]
    """Each class's intervals, by metric and then by the class's index."""
    may_lack_heavy_rows: bool = False
    """Whether that is why all are withheld."""


class _Term(NamedTuple):
    """What one class's metric adds to the uncertainty of an average."""

    influence: Floats
    below: float
    above: float
    """The squares of how far its own interval reaches, beyond those of a normal interval."""
    bias: float
    with_support: float
    """Its covariance with the weight that is truly of the class."""


def class_intervals(
    confusion: Confusion,
    cells: ClassCells,
    progress: Progress = silent,
    file_weights: Weights | None = None,
) -> ClassIntervals:
    """Return every interval of many classes.

    `file_weights` are those of every row, since a slice may well be of a single stratum.
    """
    if may_lack_heavy_rows(file_weights):
        return ClassIntervals(
            dict.fromkeys(key for key in confusion.metrics() if not key.endswith("roc_auc")),
            dict.fromkeys(_BOTTOMS, (None,) * cells.class_count),
            may_lack_heavy_rows=True,
        )
    accuracy = _rate(cells, cells.right_and_wrong, np.array([1.0, 0.0]), np.ones(2))
    overall = {"accuracy": accuracy.interval() if accuracy else None}
    for key in ("kappa", "mcc"):
        overall[key] = _agreement(key, confusion, cells, accuracy) if accuracy else None
    if (distances := confusion.squared_distances) is not None:
        overall["quadratic_kappa"] = (
            _quadratic_kappa(distances, confusion, cells, accuracy)
            if overall["kappa"] and accuracy
            else None
        )
    by_class = {}
    for done, key in enumerate(_BOTTOMS):
        progress(_("Working out intervals"), done / len(_BOTTOMS))
        per_class = [_of_one_class(key, cells, index) for index in range(cells.class_count)]
        by_class[key], terms = zip(*per_class, strict=True)
        for kind in ("macro", "weighted"):
            overall[f"{kind}_{key}"] = (
                _average(key, kind, confusion, cells, terms, accuracy) if accuracy else None
            )
        overall[f"micro_{key}"] = _micro_average(key, overall["accuracy"])
    overall["weighted_recall"] = overall["accuracy"]  # which it equals
    return ClassIntervals(overall, by_class)


def accuracy_difference(counts: PairedOutcomes, codes: Ints, survey: Survey | None) -> Difference:
    """Return the paired difference in accuracy.

    `codes` are each row's index in `counts`, and `survey` is of those rows if they are one.
    """
    if survey is None:
        return rate_difference(counts)
    spread = survey.moments(codes, len(counts))
    if not are_sampling_weights(survey.weights):
        return rate_difference(counts, spread)
    if spread.rows[1:3].min() < FEWEST_IN_A_TERM:
        # Too few to show what such rows weigh: count only as many cases as the heaviest would make.
        spread = replace(spread, rows=spread.totals)
    difference = rate_difference(counts, spread)
    # Where one model's wins are the heavy rows, a sample that is short of them looks too sure.
    squares, whole = np.bincount(codes, survey.shares**2, len(counts)), spread.totals.sum()
    for index in (1, 2):
        excess = ratio(squares[index], spread.totals[index]) - ratio(squares.sum(), whole)
        if excess > 0:
            padded = spread.totals + UNSEEN_ROWS * excess * np.eye(len(counts))[index]
            other = rate_difference(PairedOutcomes(*padded.tolist()), spread)
            difference = difference.widened_to(other.interval, other.p)
    return difference


def may_lack_heavy_rows(weights: Weights | None) -> bool:
    """Whether a small file's sampling weights are all the same.

    Weights are given because some rows were drawn more thinly. Where none of those came up,
    nothing tells what they weigh, so no interval can allow for them.
    """
    if weights is None or not are_sampling_weights(weights):
        return False
    return len(weights) < FEWEST_OF_ONE_WEIGHT and len(np.unique(weights)) == 1


def _micro_average(key: str, accuracy: Interval | None) -> Interval | None:
    """Return the interval of a micro average, from the accuracy's.

    Pooled, every miss is another class's false alarm, so the accuracy settles the whole matrix.
    """
    if accuracy is None:
        return None
    low, high = (getattr(Counts(end, 1 - end, 1 - end, 0), key) for end in accuracy)
    return low, high


def _rate(cells: ClassCells, spread: ClusterMoments, top: Floats, bottom: Floats) -> Rate | None:
    whole = float(bottom @ spread.totals)
    if not whole:
        return None
    if not cells.is_survey:
        return Rate(float(top @ spread.totals) / whole, whole)
    rate = Rate.from_moments(spread, top, bottom)
    return rate if rate.is_known else None


def _of_one_class(key: str, cells: ClassCells, index: int) -> tuple[Interval | None, _Term | None]:
    """Return a class's own interval, and its term in an average."""
    spread, bottom = cells.moments_by_class[index], _BOTTOMS[key]
    rate = _rate(cells, spread, TP, bottom)
    if rate is None:
        return None, None
    if cells.is_survey and min(rate.value, 1 - rate.value) < 1e-12:
        # It has no hit or no mistake to show what those weigh, so the other classes must.
        odds = cells.weight_of_a_hit ** (1 if rate.value < 0.5 else -1)
        rate = replace(rate, size=rate.size / max(odds, 1))
    has_cases = is_enough(min(rate.size, rate.clusters), FEWEST_IN_A_TERM)
    if cells.heaviest is not None:
        hit, *misses = (cells.unseen[index] * bottom).tolist()
        low, high = _with_unseen_rows(rate, float(bottom @ spread.totals), hit, max(misses))
    else:
        low, high = rate.modified_interval()
    term = _term(key, rate, low, high, spread) if has_cases else None
    if key == "f1":
        return (f1_of(low), f1_of(high)), term
    return (low, high) if cells.is_survey else rate.interval(), term


def _with_unseen_rows(rate: Rate, whole: float, hit: float, miss: float) -> Interval:
    """Return a rate's interval, widened for unseen rows that are heavier than the usual."""
    low, high = rate.modified_interval()
    hits, misses = (UNSEEN_ROWS * max(weight / whole - 1 / rate.size, 0) for weight in (hit, miss))
    return low / (1 + misses), (high + hits) / (1 + hits)


def _term(key: str, rate: Rate, low: float, high: float, spread: ClusterMoments) -> _Term:
    bottom, value = _BOTTOMS[key], rate.value
    whole, draws = float(bottom @ spread.totals), min(rate.clusters, float(bottom @ spread.rows))
    correction = draws / (draws - 1)
    influence = (TP - value * bottom) / whole
    # A ratio is biased where its heavier clusters fare differently, which no average cancels.
    bias = -correction * float(influence @ spread.products @ bottom) / whole
    influence = influence * math.sqrt(correction)
    variance = spread.variance(influence)
    if key == "f1":
        slope = 2 / (1 + value) ** 2
        bias = slope * (bias - variance / (1 + value))
        influence, variance = slope * influence, slope**2 * variance
        value, low, high = f1_of(value), f1_of(low), f1_of(high)
    below, above = (max((end - value) ** 2 - Z**2 * variance, 0) for end in (low, high))
    with_support = math.sqrt(correction) * float(influence @ spread.products @ (TP + FN))
    return _Term(influence, below, above, bias, with_support)


def _average(
    key: str,
    kind: str,
    confusion: Confusion,
    cells: ClassCells,
    terms: Sequence[_Term | None],
    accuracy: Rate,
) -> Interval | None:
    """Return an average's interval by the delta method.

    It is widened by whatever each class's own interval adds to a normal one.
    """
    values, shares = confusion.terms(key, kind)
    unknown = shares * np.array([term is None for term in terms])
    if unknown.sum() > MOST_UNKNOWN + 1e-9:
        return None
    value, nothing = confusion.average(key, kind), _Term(np.zeros(3), 0, 0, 0, 0)
    columns = zip(*(term or nothing for term in terms), strict=True)
    influence, below, above, biases, with_support = map(np.array, columns)
    influence, bias = influence * shares[:, None], float(shares @ biases)
    if kind == "weighted":  # the shares vary too, and a lucky class gains in both
        bias += with_support.sum() / cells.weights.sum()
        influence += np.outer(values - value, TP + FN) / cells.weights.sum()
    normal = accuracy.critical**2 * cells.variance(influence)
    below, above = normal + shares**2 @ below, normal + shares**2 @ above
    return average_interval(value, below, above, bias, values, unknown)


def _agreement(
    key: str, confusion: Confusion, cells: ClassCells, accuracy: Rate
) -> Interval | None:
    """Kappa and MCC are (accuracy − chance) / scale, so they borrow the accuracy's interval.

    Its size is cut wherever the delta method finds that they vary more than that allows for.
    """
    value, (true, predicted) = getattr(confusion, key), confusion.margins
    if math.isnan(value) or not is_enough(accuracy.size * (1 - true.max()), FEWEST_FOR_AGREEMENT):
        return None
    on_chance = np.outer(predicted, TP + FN) + np.outer(true, TP + FP)
    if key == "kappa":
        scale, on_scale = 1 - confusion.chance, -on_chance
    else:
        true_spread, predicted_spread = (
            float(shares @ (1 - shares)) for shares in (true, predicted)
        )
        scale = math.sqrt(true_spread * predicted_spread)
        on_scale = -scale * (
            np.outer(true / true_spread, TP + FN) + np.outer(predicted / predicted_spread, TP + FP)
        )
    variance = cells.variance((TP - on_chance - value * on_scale) / cells.weights.sum())
    draws, share = min(accuracy.clusters, cells.unit_count), accuracy.value
    size = min(effective_size(share * (1 - share), variance, draws), accuracy.size)
    ends = replace(accuracy, size=size).modified_interval()
    low, high = (value + (end - share) / scale for end in ends)
    return max(low, -1.0), min(high, 1.0)


def _quadratic_kappa(
    distances: Floats, confusion: Confusion, cells: ClassCells, accuracy: Rate
) -> Interval:
    """One minus this kappa is a mean squared error over that of chance, and so is skewed.

    Its interval allows for one more case that is as far out as the classes go.
    """
    true, predicted = confusion.margins
    of_true, of_predicted = distances @ predicted, true @ distances
    chance, whole = float(true @ of_true), cells.weights.sum()
    errors = distances[cells.true, cells.predicted]
    loss = float(errors @ cells.weights / whole / chance)
    influence = errors - loss * (of_true[cells.true] + of_predicted[cells.predicted])
    variance = cells.variance_of(influence / whole / chance)
    worst = float(distances.max()) / chance / accuracy.size
    low, high = gamma_interval(loss, variance, worst, accuracy.critical)
    return max(1 - high, -1.0), 1 - low
