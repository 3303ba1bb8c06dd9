"""Metrics of probabilities: binned calibration, the Brier score, log loss and net benefit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Weights, ratio
from .conditions import AS_IN_FILE, Conditions
from .counts import Counts
from .ranking import Ranking
from .sorted_scores import SortedScores

BINS = 10
MIN_PROBABILITY = float(np.finfo(float).eps)
"""The floor to which the log loss clips a probability, as in scikit-learn."""
_BATCH = 1 << 15  # small enough that a batch's temporaries stay in the processor's cache


@dataclass(frozen=True)
class CalibrationBins:
    """A binned reliability diagram. Each array has an element for each bin that is not empty."""

    predicted: Floats
    observed: Floats
    shares: Floats
    """The bin's share of all cases. Like the two above, it follows an assumed prevalence."""
    positives: Weights
    rows: Weights
    """The bin's total weight. Like `positives`, it ignores an assumed prevalence."""

    @property
    def error(self) -> float:
        """The expected calibration error (ECE): the mean gap between predicted and observed."""
        return float(ratio(self.shares @ abs(self.observed - self.predicted), self.shares.sum()))


def class_factors(ranking: Ranking, conditions: Conditions) -> tuple[float, float]:
    """Return the factors that turn positive and negative weight into shares of all cases."""
    prevalence = conditions.prevalence
    if prevalence is None:
        return ratio(1, ranking.total), ratio(1, ranking.total)
    positives, negatives = (side.total for side in ranking.sides)
    return ratio(prevalence, positives), ratio(1 - prevalence, negatives)


def calibration(
    ranking: Ranking, bins: int = BINS, conditions: Conditions = AS_IN_FILE
) -> CalibrationBins:
    """Bin a ranking's probabilities, in bins of equal width that are closed on the right."""
    inner_edges = np.linspace(0, 1, bins + 1)[1:-1]
    weights, sums = np.zeros((2, bins)), np.zeros((2, bins))
    for index, side in enumerate(ranking.sides):
        weights[index], sums[index] = totals_between(side, edges_after(side, inner_edges))
    factors, rows = np.array(class_factors(ranking, conditions)), weights.sum(0)
    weights, sums = weights[:, rows > 0], sums[:, rows > 0]
    shares = factors @ weights
    observed = factors[0] * weights[0] / shares
    return CalibrationBins(factors @ sums / shares, observed, shares, weights[0], weights.sum(0))


def edges_after(side: SortedScores, cuts: Floats) -> Ints:
    """Return the indices that bin the scores: 0, just after each ascending cut, and the end."""
    return np.concatenate(([0], side.scores.searchsorted(cuts, "right"), [len(side.scores)]))


def totals_between(side: SortedScores, edges: Ints) -> tuple[Weights, Floats]:
    """Return each bin's weight and weighted sum of scores, given the indices of its edges."""
    weighted = side.scores if side.running is None else side.scores * np.diff(side.running)
    sums, is_used = np.zeros(len(edges) - 1), np.diff(edges) > 0
    sums[is_used] = np.add.reduceat(weighted, edges[:-1][is_used])
    return np.diff(side.weight_before(edges)), sums


def squared_loss(probabilities: Floats) -> Floats:
    """Return each case's Brier loss, from the probability given to its true class."""
    gaps = 1 - probabilities
    return np.square(gaps, out=gaps)


def logarithmic_loss(probabilities: Floats) -> Floats:
    losses = np.maximum(probabilities, MIN_PROBABILITY)
    return np.negative(np.log(losses, out=losses), out=losses)


def brier(ranking: Ranking, conditions: Conditions = AS_IN_FILE) -> float:
    """Compute the Brier score: the mean squared gap between probability and outcome."""
    return mean_loss(ranking, squared_loss, conditions)


def mean_loss(ranking: Ranking, loss: Callable[[Floats], Floats], conditions: Conditions) -> float:
    """Compute the weighted mean of a loss; NaN unless the scores are probabilities."""
    probabilities = ranking.as_probabilities
    if probabilities is None:
        return np.nan
    totals = np.zeros(2)
    for index, side in enumerate(probabilities.sides):
        for start in range(0, len(side.scores), _BATCH):
            scores = side.scores[start : start + _BATCH]
            losses = loss(scores if side is probabilities.positives else 1 - scores)
            if side.running is not None:
                losses *= np.diff(side.running[start : start + _BATCH + 1])
            totals[index] += losses.sum()
    return float(totals @ class_factors(ranking, conditions))


def net_benefit(counts: Counts, risk: Amount, conditions: Conditions) -> Amount:
    """Compute the net benefit of decision curve analysis: (TP − FP × odds of `risk`) per case."""
    counts = conditions.apply(counts)
    return ratio(counts.tp - counts.fp * ratio(risk, 1 - risk), counts.total)
