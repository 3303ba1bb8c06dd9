"""Cuts whose recall, FPR or precision holds on new data with a stated confidence."""

import math
from bisect import bisect_right

import numpy as np

from ..base import display
from ..base.errors import Problem
from ..base.translation import _, ngettext
from ..inference.distributions import binomial_cdf, holm
from ..inference.rates import Rate
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking, SortedScores
from ..metrics.thresholds import cut_reaching

_PRECISION_GRID = 20


def guaranteed_cut(
    ranking: Ranking, key: str, bound: float, confidence: float, conditions: Conditions
) -> float:
    if not 0 < bound < 1:
        raise Problem(_("A guarantee needs a bound strictly between 0% and 100%."))
    risk = 1 - confidence
    if ranking.survey and key != "precision":
        return _survey_cut(ranking, key, bound, risk)
    if key == "recall":
        return _recall_cut(ranking.positives, bound, risk)
    if key == "fpr":
        return _fpr_cut(ranking.negatives, bound, risk)
    if conditions.prevalence is not None:
        raise Problem(_("Precision can be guaranteed only at the file's own prevalence."))
    return _precision_cut(ranking, bound, risk)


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


def _survey_cut(ranking: Ranking, key: str, bound: float, risk: float) -> float:
    """The boldest cut that passes a one-sided exact test at the survey's effective size."""
    positives, negatives = ranking.class_sizes
    if key == "recall":
        errors, cells, error_rate, cases = "fn", "tp fn", 1 - bound, positives
        cuts = np.unique(ranking.positives.scores)
    else:
        errors, cells, error_rate, cases = "fp", "fp tn", bound, negatives
        cuts = np.nextafter(np.unique(ranking.negatives.scores)[::-1], np.inf)

    def p_value(cut: float) -> float:
        return _survey_p(ranking.at(ranking.sign * cut), errors, cells, error_rate)

    passing = bisect_right(cuts, risk, key=p_value)
    if not passing:
        raise Problem(
            _(
                "That guarantee needs {needed} independent cases of the class. With their clusters "
                "and weights, yours are worth {cases}.",
                needed=display.count(_rows_needed(error_rate, risk)),
                cases=display.count(math.floor(cases)),
            )
        )
    return float(cuts[passing - 1])


def _survey_p(counts: Counts, errors: str, cells: str, error_rate: float) -> float:
    """The size is held to Kish's count: a heavy cluster that happens to be right proves little."""
    if not counts.sum(cells):
        return 1.0
    rate = Rate.of(counts, errors, cells)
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


def _precision_cut(ranking: Ranking, bound: float, risk: float) -> float:
    """Precision is not monotone, so test a grid that was laid out without the labels."""
    fewest = math.ceil(math.log(risk / _PRECISION_GRID) / math.log(bound))
    rows = ranking if ranking.survey is None else _unweighted(ranking)
    if rows.total < fewest:
        raise Problem(
            ngettext(
                "That guarantee needs {needed} flagged row and you have {rows} in all.",
                "That guarantee needs {needed} flagged rows and you have {rows} in all.",
                fewest,
                needed=display.count(fewest),
                rows=display.count(rows.total),
            )
        )
    sizes = np.geomspace(fewest, rows.total, _PRECISION_GRID).round()
    cuts = np.unique([cut_reaching(rows, rows.total + 1 - size) for size in sizes])
    counts = ranking.at(ranking.sign * cuts)
    if ranking.survey is None:
        p_values = binomial_cdf(counts.fp, counts.flagged, 1 - bound)
    else:
        matrices = (ranking.at(ranking.sign * cut) for cut in cuts.tolist())
        p_values = np.array([_survey_p(one, "fp", "tp fp", 1 - bound) for one in matrices])
    passing = np.flatnonzero(holm(p_values) <= risk)
    if not len(passing):
        raise Problem(
            ngettext(
                "No threshold guarantees precision of {bound} with that confidence. "
                "The best seen on {rows} or more flagged rows is {best}.",
                "No threshold guarantees precision of {bound} with that confidence. "
                "The best seen on {rows} or more flagged rows is {best}.",
                fewest,
                bound=display.percent(bound),
                rows=display.count(fewest),
                best=display.percent(counts.precision.max()),
            )
        )
    # Cuts ascend, so the first to pass has the highest recall. Take the strictest that ties it.
    highest_recall = passing[counts.tp[passing] == counts.tp[passing[0]]]
    return float(cuts[highest_recall[-1]])


def _unweighted(ranking: Ranking) -> Ranking:
    positives, negatives = (SortedScores(side.scores, None) for side in ranking.sides)
    return Ranking(positives, negatives, ranking.sign)
