"""Cuts whose bounds hold on new data with a stated confidence.

Each bound gives a set of cuts that are all safe at once, so an aim may pick any of them. Several
bounds share the risk equally (Bonferroni), so that they hold together.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from ..base import display
from ..base.arrays import Floats, Mask
from ..base.errors import Problem
from ..base.translation import _, ngettext
from ..inference.distributions import binomial_cdf, holm
from ..inference.rates import Rate
from ..metrics.conditions import Conditions
from ..metrics.counts import METRICS, Counts
from ..metrics.ranking import Ranking
from ..metrics.sorted_scores import SortedScores
from ..metrics.thresholds import cut_reaching
from .objectives import Bound
from .search import Options, candidates

_GRID = 20
_ERRORS = {
    "precision": "fp",
    "npv": "fn",
    "recall": "fn",
    "specificity": "fp",
    "fpr": "fp",
}
"""The cells that count against each bound."""
_PREDICTIVE = "precision", "npv"
"""These do not move one way with the cut, so they are tested on a grid."""


def guaranteed_options(
    ranking: Ranking,
    bounds: Sequence[Bound],
    confidence: float,
    conditions: Conditions,
    is_aimed: bool,
) -> Options:
    for bound in bounds:
        if not 0 < bound.value < 1:
            raise Problem(_("A guarantee needs a bound strictly between 0% and 100%."))
        if conditions.rescales(bound.key):
            text = _(
                "{figure} can be guaranteed only at the file's own prevalence.",
                figure=_(METRICS[bound.key].name),
            )
            raise Problem(text)
    risk = (1 - confidence) / len(bounds)
    limits = {one: _boldest_cut(ranking, one, risk) for one in bounds if one.key not in _PREDICTIVE}
    if grids := [_grid(ranking, one, risk) for one in bounds if one not in limits]:
        cuts = np.concatenate(grids)
    else:
        cuts = np.array(list(limits.values()))
        if is_aimed or len(bounds) > 1:
            cuts = np.append(cuts, candidates(ranking)[0])
    cuts = np.unique(cuts)[::-1]
    counts = ranking.at(ranking.sign * cuts)

    def is_safe(bound: Bound) -> Mask:
        if bound not in limits:
            return _passing(ranking, cuts, counts, bound, risk)
        return cuts <= limits[bound] if bound.key == "recall" else cuts >= limits[bound]

    return Options(cuts, counts, {bound: is_safe(bound) for bound in bounds})


def _error_rate(bound: Bound) -> float:
    return 1 - bound.value if bound.is_lower else bound.value


def _boldest_cut(ranking: Ranking, bound: Bound, risk: float) -> float:
    if ranking.survey:
        return _survey_cut(ranking, bound, risk)
    if bound.key == "recall":
        return _recall_cut(ranking.positives, bound.value, risk)
    if bound.key == "flagged_share":
        return _share_cut(ranking, bound.value, risk)
    return _fpr_cut(ranking.negatives, _error_rate(bound), risk)


def _recall_cut(positives: SortedScores, bound: float, risk: float) -> float:
    rank = _rank(positives.total, 1 - bound, risk)
    if not rank:
        needed = _rows_needed(1 - bound, risk)
        raise Problem(
            ngettext(
                "That guarantee needs {needed} positive and you have {rows}.",
                "That guarantee needs {needed} positives and you have {rows}.",
                needed,
                needed=display.count(needed),
                rows=display.count(positives.total),
            )
        )
    return float(positives.nth(rank))


def _fpr_cut(negatives: SortedScores, bound: float, risk: float) -> float:
    rank = _rank(negatives.total, bound, risk)
    if not rank:
        needed = _rows_needed(bound, risk)
        raise Problem(
            ngettext(
                "That guarantee needs {needed} negative and you have {rows}.",
                "That guarantee needs {needed} negatives and you have {rows}.",
                needed,
                needed=display.count(needed),
                rows=display.count(negatives.total),
            )
        )
    score = negatives.nth(negatives.total + 1 - rank)
    if score == math.inf:
        raise Problem(_("Too many negatives score infinity for any threshold to exclude them."))
    return math.nextafter(score, math.inf)


def _share_cut(ranking: Ranking, bound: float, risk: float) -> float:
    rank = _rank(ranking.total, bound, risk)
    if not rank:
        raise _too_few_rows(_rows_needed(bound, risk), ranking.total)
    score = cut_reaching(ranking, ranking.total + 1 - rank)
    if score == math.inf:
        raise Problem(_("Too many rows score infinity for any threshold to exclude them."))
    return math.nextafter(score, math.inf)


def _too_few_rows(needed: int, rows: int) -> Problem:
    text = ngettext(
        "That guarantee needs {needed} row and you have {rows}.",
        "That guarantee needs {needed} rows and you have {rows}.",
        needed,
        needed=display.count(needed),
        rows=display.count(rows),
    )
    return Problem(text)


def _survey_cut(ranking: Ranking, bound: Bound, risk: float) -> float:
    """The boldest cut that passes a one-sided exact test at the survey's effective size."""
    if bound.key == "flagged_share":
        raise Problem(
            _("The share flagged cannot be guaranteed with clusters or sampling weights.")
        )
    positives, negatives = ranking.class_sizes
    if bound.key == "recall":
        cases, cuts = positives, np.unique(ranking.positives.scores)
    else:
        cases, cuts = negatives, np.nextafter(np.unique(ranking.negatives.scores)[::-1], np.inf)

    def p_value(cut: float) -> float:
        return _survey_p(ranking.at(ranking.sign * cut), bound)

    passing = bisect_right(cuts, risk, key=p_value)
    if not passing:
        raise Problem(
            _(
                "That guarantee needs {needed} independent cases of the class. With their clusters "
                "and weights, yours are worth {cases}.",
                needed=display.count(_rows_needed(_error_rate(bound), risk)),
                cases=display.count(math.floor(cases)),
            )
        )
    return float(cuts[passing - 1])


def _survey_p(counts: Counts, bound: Bound) -> float:
    """The size is held to Kish's count: a heavy cluster that happens to be right proves little."""
    cells, error_rate = METRICS[bound.key].bottom, _error_rate(bound)
    if not counts.sum(cells):
        return 1.0
    rate = Rate.of(counts, _ERRORS[bound.key], cells)
    size = min(rate.size, rate.clusters)
    return float(binomial_cdf(rate.value * size, size, error_rate)) if rate.is_known else 1.0


def _rank(rows: int, error_rate: float, risk: float) -> int:
    """The largest k with BinomCDF(k - 1; rows, error_rate) <= risk; 0 if there is none."""
    return bisect_right(
        range(rows), risk, key=lambda errors: binomial_cdf(errors, rows, error_rate)
    )


def _rows_needed(error_rate: float, risk: float) -> int:
    """The fewest rows for which `_rank` is not 0."""
    return math.ceil(math.log(risk) / math.log1p(-error_rate))


def _grid(ranking: Ranking, bound: Bound, risk: float) -> Floats:
    """Cuts laid out without the labels, by how many rows they flag, or for NPV leave alone."""
    fewest = math.ceil(math.log(risk / _GRID) / math.log(bound.value))
    rows = ranking if ranking.survey is None else _unweighted(ranking)
    if rows.total < fewest:
        raise _too_few_rows(fewest, rows.total)
    if bound.key == "npv":  # evenly, since a useful cut clears many rows, where it flags few
        sizes = np.linspace(fewest, rows.total, _GRID).round()
        return np.nextafter([cut_reaching(rows, size) for size in sizes], np.inf)
    sizes = np.geomspace(fewest, rows.total, _GRID).round()
    return np.array([cut_reaching(rows, rows.total + 1 - size) for size in sizes])


def _passing(ranking: Ranking, cuts: Floats, counts: Counts, bound: Bound, risk: float) -> Mask:
    """The cuts at which a predictive value passes Holm's procedure."""
    metric = METRICS[bound.key]
    if ranking.survey is None:
        errors, tries = counts.sum(_ERRORS[bound.key]), counts.sum(metric.bottom)
        p_values = binomial_cdf(errors, tries, _error_rate(bound))
    else:
        matrices = (ranking.at(ranking.sign * cut) for cut in cuts.tolist())
        p_values = np.array([_survey_p(one, bound) for one in matrices])
    passing: Mask = holm(p_values) <= risk
    if not passing.any():
        text = _(
            "No threshold guarantees {bound} with that confidence. The best seen among the "
            "thresholds that were tested is {best}.",
            bound=bound.describe(),
            best=display.percent(np.fmax.reduce(metric.of(counts))),
        )
        raise Problem(text)
    return passing


def _unweighted(ranking: Ranking) -> Ranking:
    positives, negatives = (SortedScores(side.scores, None) for side in ranking.sides)
    return Ranking(positives, negatives, ranking.sign)
