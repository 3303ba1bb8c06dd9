"""Figures that make sense only when scores are probabilities."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..base.arrays import Amount, Floats, Weights, ratio
from .conditions import Conditions
from .ranking import Ranking, SortedScores


@dataclass(frozen=True)
class Calibration:
    """One element for each bin that holds a row."""

    predicted: Floats
    positives: Weights
    rows: Weights

    @property
    def observed(self) -> Floats:
        return np.asarray(self.positives / self.rows)

    @property
    def error(self) -> float:
        """ECE: the gap between predicted and observed, averaged over the rows."""
        return float(
            ratio((self.rows * abs(self.observed - self.predicted)).sum(), self.rows.sum())
        )


def calibration(ranking: Ranking, bins: int = 10) -> Calibration:
    """Of probabilities, in equal bins that are closed on the right."""
    weights, sums = [], []
    for side in ranking.sides:
        inner = side.scores.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], "right")
        edges = np.concatenate(([0], inner, [len(side.scores)]))
        weighted = _weighted(side, side.scores)
        weights.append(np.diff(side.weight_before(edges)))
        sums.append(np.array([weighted[start:end].sum() for start, end in pairwise(edges)]))
    rows = weights[0] + weights[1]
    used = rows > 0
    return Calibration((sums[0] + sums[1])[used] / rows[used], weights[0][used], rows[used])


def brier(ranking: Ranking) -> float:
    """The mean squared gap between score and outcome."""
    probabilities = ranking.as_probabilities
    if probabilities is None:
        return np.nan
    gaps = (1 - probabilities.positives.scores, probabilities.negatives.scores)
    squares = (
        np.einsum("i,i", _weighted(side, gap), gap)
        for side, gap in zip(ranking.sides, gaps, strict=True)
    )
    return float(ratio(sum(squares), ranking.total))


def net_benefit(
    ranking: Ranking, risk: Amount, conditions: Conditions, at: Amount = None
) -> Amount:
    """True positives per case, less false ones weighed at the odds of `risk`.

    Rows are flagged from the threshold `at`, which by default is the risk itself.
    """
    field = conditions.apply(ranking.at(risk if at is None else at))
    return ratio(field.tp - field.fp * ratio(risk, 1 - risk), field.total)


def _weighted(side: SortedScores, values: Floats) -> Floats:
    return values if side.running is None else values * np.diff(side.running)
