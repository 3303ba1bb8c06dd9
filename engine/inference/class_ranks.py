"""95% intervals for how the scores of many classes rank: the ROC AUCs and top-k accuracy."""

import math
from collections.abc import Mapping

import numpy as np

from ..base.arrays import Floats, Ints, Mask, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.cases import Cases
from ..metrics.conditions import AS_IN_FILE
from ..metrics.multiclass import Confusion, top_k_credits
from ..metrics.ranking import Ranking
from ..metrics.survey import Survey
from .areas import conservative_sizes, roc_auc_interval
from .averages import MOST_UNKNOWN, average_interval
from .rates import Interval, Rate, effective_size


def top_k_intervals(confusion: Confusion, rows: Survey) -> dict[str, Interval | None]:
    """Return the interval of each top-k accuracy, which is a mean of the rows' credits."""
    size = _independent_cases(rows)
    return {
        f"top_{k}_accuracy": _interval(value, top_k_credits(confusion.places, k), size, rows)
        for k, value in confusion.top_k.items()
    }


def area_intervals(
    confusion: Confusion,
    truth: Ints,
    by_class: Mapping[int, Floats],
    rows: Survey,
    progress: Progress = silent,
) -> tuple[dict[str, Interval | None], list[Interval | None]]:
    """Return the intervals of the macro and weighted ROC AUC, and of each class's.

    A row that is a low positive for its class is a high negative for another. So its influences
    are added over the classes before they are squared.
    """
    kinds, areas = ("macro", "weighted"), confusion.areas["roc_auc"]
    shares = np.array([confusion.terms("roc_auc", kind)[1] for kind in kinds])
    influences, sizes = np.zeros((2, len(truth))), np.full(len(areas), np.inf)
    of_each_class: list[Interval | None] = [None] * len(areas)
    for index in np.flatnonzero(~np.isnan(areas)).tolist():
        progress(_("Working out intervals"), index / len(areas))
        is_true, scores = truth == index, by_class[index]
        ranking = Ranking.of(is_true, scores, rows.weights, clusters=rows.clusters)
        of_each_class[index] = roc_auc_interval(ranking)
        if of_each_class[index]:
            sizes[index] = min(conservative_sizes(ranking))
            influences += shares[:, index, None] * _area_influence(ranking, is_true, scores)
    overall: dict[str, Interval | None] = {}
    for kind, of_classes, influence in zip(kinds, shares, influences, strict=True):
        key, unknown = f"{kind}_roc_auc", of_classes * np.isinf(sizes)
        overall[key], value = None, confusion.average("roc_auc", kind)
        if not unknown.sum() <= MOST_UNKNOWN + 1e-9:
            continue
        if kind == "weighted":  # the shares vary too
            influence += np.nan_to_num(areas - value)[truth]
        size = min(1 / (of_classes**2 / sizes).sum(), _independent_cases(rows))
        if ends := _interval(value, influence, size, rows):
            below, above = ((end - value) ** 2 for end in ends)
            overall[key] = average_interval(value, below, above, 0, np.nan_to_num(areas), unknown)
    return overall, of_each_class


def _area_influence(ranking: Ranking, is_true: Mask, scores: Floats) -> Floats:
    """Return each row's influence on one class's ROC AUC, per unit of its share."""
    positive, negative = (
        math.sqrt(size / (size - 1)) * (ranking.total / side.total)
        for size, side in zip(ranking.class_sizes, ranking.sides, strict=True)
    )
    influence = np.full(len(scores), (1 - ranking.roc_auc) * negative)
    near = np.flatnonzero(scores >= ranking.positives.scores[0])  # every positive beats the rest
    residuals = ranking.placements(is_true[near], scores[near]) - ranking.roc_auc
    influence[near] = residuals * np.where(is_true[near], positive, negative)
    return influence


def _independent_cases(rows: Survey) -> float:
    if rows.clusters is None and (rows.weights is None or rows.is_counted):
        return float(rows.cases.sum())
    return rows.moments(np.zeros(len(rows.cuts), np.int64), 1).conservative_size(np.ones(1))


def _interval(value: float, influence: Floats, size: float, rows: Survey) -> Interval | None:
    """Return Wilson's interval for a mean of `size` terms from 0 to 1, at its effective size."""
    variance = Cases.of_rows(rows, AS_IN_FILE).variance_of_mean(influence)[0] * ratio(
        size, size - 1
    )
    rate = Rate(value, effective_size(value * (1 - value), variance, size), size)
    return rate.modified_interval() if rate.is_known else None
