"""95% intervals for how the scores of many classes rank: the ROC AUCs and top-k accuracy."""

import math
from collections.abc import Mapping

import numpy as np

from ..base.arrays import Floats, Ints, ratio
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.cases import Cases
from ..metrics.conditions import AS_IN_FILE
from ..metrics.multiclass import Confusion, scores_of, top_k_credits
from ..metrics.ranking import Ranking
from ..metrics.sorted_scores import SortedScores
from ..metrics.survey import Survey
from .areas import AreaInfluence, conservative_sizes, roc_auc_interval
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
        if of_each_class[index] and (table := AreaInfluence.of(ranking)):
            sizes[index] = min(conservative_sizes(ranking))
            p, n = (ranking.total * math.sqrt(size / (size - 1)) for size in ranking.class_sizes)
            by_row = table.on(is_true, scores)[0] * np.where(is_true, p, n)
            influences += shares[:, index, None] * by_row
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


def micro_area_interval(
    area: float, truth: Ints, by_class: Mapping[int, Floats], rows: Survey
) -> Interval | None:
    """Return the interval of the pooled AUC, in which a row is one positive and K - 1 negatives."""
    cuts, has_score = scores_of(truth, by_class), np.isin(truth, list(by_class))
    hits = SortedScores.of(has_score, cuts, rows.weights, 1)
    influence, pairs = np.zeros(len(truth)), 0.0
    for index, scores in by_class.items():
        others = SortedScores.of(is_other := truth != index, scores, rows.weights, 1)
        if hits.total and others.total:
            placements = Ranking(hits, others).placements
            influence += has_score * others.total * (placements(has_score, cuts) - area)
            influence += is_other * hits.total * (placements(~is_other, scores) - area)
            pairs += float(hits.total) * others.total
    influence *= ratio(len(truth) if rows.weights is None else rows.weights.sum(), pairs)
    return _interval(area, influence, _independent_cases(rows), rows) if pairs else None


def _independent_cases(rows: Survey) -> float:
    if rows.clusters is None and (rows.weights is None or rows.is_counted):
        return float(rows.cases.sum())
    return rows.moments(np.zeros(len(rows.cuts), np.int64), 1).conservative_size(np.ones(1))


def _interval(value: float, influence: Floats, size: float, rows: Survey) -> Interval | None:
    """Return Wilson's interval for a mean of `size` terms from 0 to 1, at its effective size."""
    variance = Cases.of_rows(rows, AS_IN_FILE).variance_of_mean(influence)[0]
    variance *= ratio(size, size - 1)
    rate = Rate(value, effective_size(value * (1 - value), variance, size), size)
    return rate.modified_interval() if rate.is_known else None
