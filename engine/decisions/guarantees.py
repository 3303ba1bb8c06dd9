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
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.registry import MATRIX_METRICS
from ..metrics.sorted_scores import SortedScores
from ..metrics.thresholds import cut_reaching
from .objectives import Bound
from .search import CandidateCuts, candidates

_GRID = 20
_ERRORS = {"precision": "fp", "npv": "fn", "recall": "fn", "specificity": "fp", "fpr": "fp"}
"""The cell that counts against each bound."""
_PREDICTIVE = "precision", "npv"
"""The metrics that are not monotonic in the cut, and so are tested on a grid."""


def guaranteed_candidates(
    ranking: Ranking,
    bounds: Sequence[Bound],
    confidence: float,
    conditions: Conditions,
    has_aim: bool,
) -> CandidateCuts:
    """Return the candidate cuts, and where each bound holds with that confidence."""
    for bound in bounds:
        if not 0 < bound.value < 1:
            raise Problem(_("A guarantee needs a bound strictly between 0% and 100%."))
        if conditions.rescales(bound.key):
            text = _(
                "{metric} can be guaranteed only at the file's own prevalence.",
                metric=_(MATRIX_METRICS[bound.key].name),
            )
            raise Problem(text)
    alpha = (1 - confidence) / len(bounds)
    monotonic = (bound for bound in bounds if bound.key not in _PREDICTIVE)
    limits = {bound: _limiting_cut(ranking, bound, alpha) for bound in monotonic}
    if grids := [_grid(ranking, bound, alpha) for bound in bounds if bound not in limits]:
        cuts = np.concatenate(grids)
    else:
        cuts = np.array(list(limits.values()))
        if has_aim or len(bounds) > 1:
            cuts = np.append(cuts, candidates(ranking)[0])
    cuts = np.unique(cuts)[::-1]
    counts = ranking.at(ranking.sign * cuts)

    def is_safe(bound: Bound) -> Mask:
        if bound not in limits:
            return _passing(ranking, cuts, counts, bound, alpha)
        return cuts <= limits[bound] if bound.key == "recall" else cuts >= limits[bound]

    return CandidateCuts(cuts, counts, {bound: is_safe(bound) for bound in bounds})


def _error_rate(bound: Bound) -> float:
    return 1 - bound.value if bound.is_lower else bound.value


def _limiting_cut(ranking: Ranking, bound: Bound, alpha: float) -> float:
    """Return the extreme cut that is safe for a monotonic bound.

    It is an order statistic, as in the Neyman-Pearson umbrella algorithm.
    """
    if ranking.survey:
        return _survey_cut(ranking, bound, alpha)
    side = ranking.positives if bound.key == "recall" else ranking.negatives
    rows = ranking.total if bound.key == "flagged_share" else side.total
    error_rate = _error_rate(bound)
    rank = _rank(rows, error_rate, alpha)
    if not rank:
        raise _too_few(bound, _rows_needed(error_rate, alpha), rows)
    if bound.key == "recall":
        return float(side.nth(rank))
    if bound.key == "flagged_share":
        score = cut_reaching(ranking, rows + 1 - rank)
        refusal = _("Too many rows score infinity for any threshold to exclude them.")
    else:
        score = side.nth(rows + 1 - rank)
        refusal = _("Too many negatives score infinity for any threshold to exclude them.")
    if score == math.inf:
        raise Problem(refusal)
    return math.nextafter(score, math.inf)


def _too_few(bound: Bound, needed: int, rows: int) -> Problem:
    blanks = {"needed": display.count(needed), "rows": display.count(rows)}
    if bound.key == "recall":
        text = ngettext(
            "That guarantee needs {needed} positive and you have {rows}.",
            "That guarantee needs {needed} positives and you have {rows}.",
            needed,
            **blanks,
        )
    elif bound.key not in (*_PREDICTIVE, "flagged_share"):
        text = ngettext(
            "That guarantee needs {needed} negative and you have {rows}.",
            "That guarantee needs {needed} negatives and you have {rows}.",
            needed,
            **blanks,
        )
    else:
        text = ngettext(
            "That guarantee needs {needed} row and you have {rows}.",
            "That guarantee needs {needed} rows and you have {rows}.",
            needed,
            **blanks,
        )
    return Problem(text)


def _survey_cut(ranking: Ranking, bound: Bound, alpha: float) -> float:
    """Return the extreme cut that passes a one-sided exact test at the effective sample size."""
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

    passing = bisect_right(cuts, alpha, key=p_value)
    if not passing:
        raise Problem(
            _(
                "That guarantee needs {needed} independent cases of the class. With their clusters "
                "and weights, yours are worth {cases}.",
                needed=display.count(_rows_needed(_error_rate(bound), alpha)),
                cases=display.count(math.floor(cases)),
            )
        )
    return float(cuts[passing - 1])


def _survey_p(counts: Counts, bound: Bound) -> float:
    """Return the binomial p-value at no more than Kish's size: one heavy cluster proves little."""
    cells, error_rate = MATRIX_METRICS[bound.key].bottom, _error_rate(bound)
    if not counts.sum(cells):
        return 1.0
    rate = Rate.of(counts, _ERRORS[bound.key], cells)
    size = min(rate.size, rate.clusters)
    return float(binomial_cdf(rate.value * size, size, error_rate)) if rate.is_known else 1.0


def _rank(rows: int, error_rate: float, alpha: float) -> int:
    """Return the largest k with BinomCDF(k - 1; rows, error_rate) <= alpha; 0 if there is none."""
    return bisect_right(
        range(rows), alpha, key=lambda errors: binomial_cdf(errors, rows, error_rate)
    )


def _rows_needed(error_rate: float, alpha: float) -> int:
    """Return the fewest rows for which `_rank` is not 0."""
    return math.ceil(math.log(alpha) / math.log1p(-error_rate))


def _grid(ranking: Ranking, bound: Bound, alpha: float) -> Floats:
    """Return cuts laid out without the labels, by how many rows they flag, or for NPV clear."""
    fewest = math.ceil(math.log(alpha / _GRID) / math.log(bound.value))
    rows = ranking if ranking.survey is None else _unweighted(ranking)
    if rows.total < fewest:
        raise _too_few(bound, fewest, rows.total)
    if bound.key == "npv":  # evenly, since a useful cut clears many rows, where it flags few
        sizes = np.linspace(fewest, rows.total, _GRID).round()
        return np.nextafter([cut_reaching(rows, size) for size in sizes], np.inf)
    sizes = np.geomspace(fewest, rows.total, _GRID).round()
    return np.array([cut_reaching(rows, rows.total + 1 - size) for size in sizes])


def _passing(ranking: Ranking, cuts: Floats, counts: Counts, bound: Bound, alpha: float) -> Mask:
    """Return which cuts' predictive values pass exact binomial tests, with Holm's correction."""
    metric = MATRIX_METRICS[bound.key]
    if ranking.survey is None:
        errors, trials = counts.sum(_ERRORS[bound.key]), counts.sum(metric.bottom)
        p_values = binomial_cdf(errors, trials, _error_rate(bound))
    else:
        matrices = (ranking.at(ranking.sign * cut) for cut in cuts.tolist())
        p_values = np.array([_survey_p(matrix, bound) for matrix in matrices])
    passing: Mask = holm(p_values) <= alpha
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
