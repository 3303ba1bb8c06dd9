"""Cuts whose recall, FPR or precision holds on new data with a stated confidence."""

import math
from bisect import bisect_right

import numpy as np

from ..base import display
from ..base.errors import Problem
from ..inference.distributions import binomial_cdf, holm
from ..metrics.conditions import Conditions
from ..metrics.ranking import Ranking, SortedScores
from ..metrics.thresholds import cut_reaching

_PRECISION_GRID = 20


def guaranteed_cut(
    ranking: Ranking, key: str, bound: float, confidence: float, conditions: Conditions
) -> float:
    if not ranking.is_counted:
        raise Problem("A guarantee needs whole rows or counts, and these weights are fractions.")
    if not 0 < bound < 1:
        raise Problem("A guarantee needs a bound strictly between 0% and 100%.")
    risk = 1 - confidence
    if key == "recall":
        return float(ranking.positives.nth(_rank(ranking.positives, "positive", 1 - bound, risk)))
    if key == "fpr":
        rank = _rank(ranking.negatives, "negative", bound, risk)
        score = ranking.negatives.nth(ranking.negatives.total + 1 - rank)
        if score == math.inf:
            raise Problem("Too many negatives score infinity for any threshold to exclude them.")
        return math.nextafter(score, math.inf)
    if conditions.prevalence is not None:
        raise Problem("Precision can be guaranteed only at the file's own prevalence.")
    return _precise_cut(ranking, bound, risk)


def _rank(side: SortedScores, noun: str, error_rate: float, risk: float) -> int:
    """The largest k with BinomCDF(k - 1; rows, error_rate) <= risk."""
    rank = bisect_right(
        range(side.total), risk, key=lambda errors: binomial_cdf(errors, side.total, error_rate)
    )
    if not rank:
        needed = math.ceil(math.log(risk) / math.log1p(-error_rate))
        raise Problem(
            f"That guarantee needs {display.plural(needed, noun)} and you have {side.total:,}."
        )
    return rank


def _precise_cut(ranking: Ranking, bound: float, risk: float) -> float:
    """Precision is not monotone, so test a grid that was laid out without the labels."""
    fewest = math.ceil(math.log(risk / _PRECISION_GRID) / math.log(bound))
    if ranking.total < fewest:
        raise Problem(
            f"That guarantee needs {fewest:,} flagged rows and you have {ranking.total:,} in all."
        )
    sizes = np.geomspace(fewest, ranking.total, _PRECISION_GRID).round()
    cuts = np.unique([cut_reaching(ranking, ranking.total + 1 - size) for size in sizes])
    counts = ranking.at(ranking.sign * cuts)
    passing = np.flatnonzero(holm(binomial_cdf(counts.fp, counts.flagged, 1 - bound)) <= risk)
    if not len(passing):
        raise Problem(
            f"No threshold guarantees precision of {display.percent(bound)} with that confidence. "
            f"The best seen on {fewest:,} or more flagged rows is "
            f"{display.percent(counts.precision.max())}."
        )
    return float(cuts[passing[counts.tp[passing] == counts.tp[passing[0]]][-1]])
