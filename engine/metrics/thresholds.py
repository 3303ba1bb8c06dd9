"""Thresholds that a person can read, copy and step through."""

import math
from bisect import bisect_left
from decimal import Context, Decimal, localcontext

import numpy as np

from .ranking import Ranking
from .scales import ScoreScale
from .strata import StratifiedRanking

_LARGEST = float(np.finfo(float).max)


def default_threshold(ranking: Ranking) -> float:
    """Return even odds for probabilities, 0 for scores across zero, and otherwise their median."""
    if ranking.scale not in (None, ScoreScale.RAW):
        return float(ranking.scale.from_probability(0.5))
    low, high = sorted(ranking.sign * end for end in ranking.extent)
    if ranking.scale is None and low >= 0 and high <= 1:
        return 0.5
    if low < 0 < high:
        return 0.0
    half = ranking.total / 2
    median = cut_reaching(ranking, half) / 2 + cut_reaching(ranking, np.nextafter(half, np.inf)) / 2
    if ranking.grid:
        return shortest_threshold(ranking, ranking.sign * median)
    low, high = neighbours(ranking, median)
    rounded = float(f"{median:.15g}")  # 27.3, not 27.299999999999997
    return ranking.sign * (rounded if low < rounded <= high else median)


def cut_reaching(ranking: Ranking, weight: float) -> float:
    """Return a weighted quantile: the lowest cut with at least this weight at or under it."""

    def up_to(cut: float) -> float:
        return float(sum(side.below(cut, "right") for side in ranking.sides))

    positions = [
        (side.scores, bisect_left(side.scores, weight, key=up_to)) for side in ranking.sides
    ]
    return min(
        (float(scores[index]) for scores, index in positions if index < len(scores)),
        default=ranking.extent[1],
    )


def neighbours(ranking: Ranking, cut: float) -> tuple[float, float]:
    """Return the nearest scores with `low < cut <= high`; infinite where there is none."""
    unlabelled = ranking.unlabelled if isinstance(ranking, StratifiedRanking) else []
    arrays = *(side.scores for side in ranking.sides), *unlabelled
    positions = [(scores, scores.searchsorted(cut)) for scores in arrays]
    low = max((float(scores[index - 1]) for scores, index in positions if index), default=-math.inf)
    high = min(
        (float(scores[index]) for scores, index in positions if index < len(scores)),
        default=math.inf,
    )
    return low, high


def shortest_threshold(ranking: Ranking, threshold: float) -> float:
    """Return the shortest decimal that gives the same matrix; the nearest, if there are several."""
    cut = ranking.sign * float(threshold)
    low, high = ranking.grid.gap_at(cut) if ranking.grid else neighbours(ranking, cut)
    if high == -math.inf or low == _LARGEST:
        return ranking.sign * high
    if low < 0 <= high:
        return 0.0
    # Past the last score, stay within a few times its size rather than run off to infinity.
    if high == math.inf:
        high = min(2 * low or 1.0, _LARGEST)
    if low == -math.inf:
        low = max(2 * high, -_LARGEST)
    return ranking.sign * _shortest(low, high, min(max(cut, low), high))


def _shortest(low: float, high: float, near: float) -> float:
    with localcontext(Context(prec=700)):  # enough for any two float64s
        target = Decimal(repr(near))
        coarsest = Decimal(repr(max(abs(low), abs(high)))).adjusted()
        for exponent in range(coarsest, coarsest - 17, -1):
            unit = Decimal(1).scaleb(exponent)
            nearest = target.quantize(unit)
            for candidate in map(float, (nearest, nearest + unit, nearest - unit)):
                if low < candidate <= high:
                    return candidate
    return high


def step(ranking: Ranking, threshold: float, by: int) -> float:
    """Move past `by` distinct scores: up the file's own scale, or down it if negative."""
    cut = ranking.sign * threshold
    for _ in range(abs(by)):
        low, high = neighbours(ranking, cut)
        if by * ranking.sign > 0:
            cut = math.nextafter(high, math.inf) if high < math.inf else cut
        elif cut > ranking.extent[0]:
            cut = low
    return shortest_threshold(ranking, ranking.sign * cut)
