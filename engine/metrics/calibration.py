"""Figures that make sense only when scores are probabilities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Weights, ratio
from .conditions import AS_IN_FILE, Conditions
from .ranking import Ranking
from .sorted_scores import SortedScores

BINS = 10
LEAST_CHANCE = float(np.finfo(float).eps)
"""What the log loss takes a probability of 0 for, as scikit-learn does."""
_BATCH = 1 << 15  # small enough that a batch's temporaries stay in the processor's cache


@dataclass(frozen=True)
class Calibration:
    """One element for each bin that holds a row."""

    predicted: Floats
    observed: Floats
    shares: Floats
    """Of all the cases. Like the two above, they follow an assumed prevalence."""
    positives: Weights
    rows: Weights
    """These two are as in the file."""

    @property
    def error(self) -> float:
        """ECE: the gap between predicted and observed, averaged over the rows."""
        return float(ratio(self.shares @ abs(self.observed - self.predicted), self.shares.sum()))


def class_factors(ranking: Ranking, conditions: Conditions) -> tuple[float, float]:
    """What turns the weight of positives, and that of negatives, into a share of all cases."""
    prevalence = conditions.prevalence
    if prevalence is None:
        return ratio(1, ranking.total), ratio(1, ranking.total)
    positives, negatives = (side.total for side in ranking.sides)
    return ratio(prevalence, positives), ratio(1 - prevalence, negatives)


def calibration(
    ranking: Ranking, bins: int = BINS, conditions: Conditions = AS_IN_FILE
) -> Calibration:
    """Of probabilities, in equal bins that are closed on the right."""
    inner = np.linspace(0, 1, bins + 1)[1:-1]
    weights, sums = np.zeros((2, bins)), np.zeros((2, bins))
    for at, side in enumerate(ranking.sides):
        weights[at], sums[at] = totals_between(side, edges_after(side, inner))
    factors, rows = np.array(class_factors(ranking, conditions)), weights.sum(0)
    weights, sums = weights[:, rows > 0], sums[:, rows > 0]
    shares = factors @ weights
    observed = factors[0] * weights[0] / shares
    return Calibration(factors @ sums / shares, observed, shares, weights[0], weights.sum(0))


def edges_after(side: SortedScores, cuts: Floats) -> Ints:
    """Places among the scores: their start, just after each of the ascending cuts, their end."""
    return np.concatenate(([0], side.scores.searchsorted(cuts, "right"), [len(side.scores)]))


def totals_between(side: SortedScores, edges: Ints) -> tuple[Weights, Floats]:
    """From each of those places to the next, the weight and the weighted sum of the scores."""
    weighted = side.scores if side.running is None else side.scores * np.diff(side.running)
    sums, is_used = np.zeros(len(edges) - 1), np.diff(edges) > 0
    sums[is_used] = np.add.reduceat(weighted, edges[:-1][is_used])
    return np.diff(side.weight_before(edges)), sums


def squared_loss(chances: Floats) -> Floats:
    """From the probability that each case's own class was given."""
    gaps = 1 - chances
    return np.square(gaps, out=gaps)


def logarithmic_loss(chances: Floats) -> Floats:
    losses = np.maximum(chances, LEAST_CHANCE)
    return np.negative(np.log(losses, out=losses), out=losses)


def brier(ranking: Ranking, conditions: Conditions = AS_IN_FILE) -> float:
    """The mean squared gap between score and outcome."""
    return mean_loss(ranking, squared_loss, conditions)


def mean_loss(ranking: Ranking, loss: Callable[[Floats], Floats], conditions: Conditions) -> float:
    probabilities = ranking.as_probabilities
    if probabilities is None:
        return np.nan
    totals = np.zeros(2)
    for at, side in enumerate(probabilities.sides):
        for start in range(0, len(side.scores), _BATCH):
            scores = side.scores[start : start + _BATCH]
            losses = loss(scores if side is probabilities.positives else 1 - scores)
            if side.running is not None:
                losses *= np.diff(side.running[start : start + _BATCH + 1])
            totals[at] += losses.sum()
    return float(totals @ class_factors(ranking, conditions))


def net_benefit(
    ranking: Ranking, risk: Amount, conditions: Conditions, at: Amount = None
) -> Amount:
    """True positives per case, less false ones weighed at the odds of `risk`.

    Rows are flagged from the threshold `at`, which by default is the risk itself.
    """
    field = conditions.apply(ranking.at(risk if at is None else at))
    return ratio(field.tp - field.fp * ratio(risk, 1 - risk), field.total)
