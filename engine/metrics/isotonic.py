"""The CORP reliability curve, which needs no bins: the isotonic fit of outcome on probability.

It is worked out here because SciPy takes longer to load than a report.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Weights
from .calibration import class_factors
from .conditions import AS_IN_FILE, Conditions
from .ranking import Ranking
from .sorted_scores import RecallSteps

_BATCH = 1 << 16
_FEW_BLOCKS = 40
_RISE = 1 + 1e-10
"""The least factor between two runs' rates. Sums of weights round, and must not split a run."""


@dataclass(frozen=True, eq=False)
class ReliabilityCurve:
    """Runs of neighbouring probabilities, each more often positive than the one before.

    Attributes
    ----------
    lows, highs : ndarray of shape (n_runs,)
        The lowest and the highest probability in each run.
    observed : ndarray of shape (n_runs,)
        The share of it that is positive.
    shares : ndarray of shape (n_runs,)
        Its share of all the cases.
    """

    lows: Floats
    highs: Floats
    observed: Floats
    shares: Floats

    def run_of(self, probabilities: Amount) -> Amount:
        """Return the index of the run that holds each probability."""
        return np.maximum(self.lows.searchsorted(probabilities, "right") - 1, 0)

    @property
    def corners(self) -> tuple[Floats, Floats]:
        """The x and y to plot: flat along each run, and straight from one to the next."""
        return np.column_stack((self.lows, self.highs)).ravel(), self.observed.repeat(2)

    @property
    def brier(self) -> float:
        """The Brier score that would be left if each case were given its run's share."""
        return float(self.shares @ (self.observed * (1 - self.observed)))


def reliability_curve(ranking: Ranking, conditions: Conditions = AS_IN_FILE) -> ReliabilityCurve:
    """Fit the curve to probabilities, which must have rows. No run's ends depend on prevalence."""
    lows, highs, positives, negatives = isotonic_runs(ranking)
    positive_factor, negative_factor = class_factors(ranking, conditions)
    shares = positive_factor * positives + negative_factor * negatives
    return ReliabilityCurve(lows, highs, positive_factor * positives / shares, shares)


def isotonic_runs(ranking: Ranking) -> tuple[Floats, Floats, Weights, Weights]:
    """Return each run's lowest and highest cut, and its weight of each class."""
    steps = ranking.steps
    kept = _candidate_starts(steps)  # all runs but the first start at a positive
    lows = np.append(ranking.extent[0], steps.cuts[kept])
    positives = np.concatenate(([0], steps.positives_below[kept], [ranking.positives.total]))
    negatives = np.concatenate(([0], steps.negatives_below[kept], [ranking.negatives.total]))
    edges = pool_adjacent_violators(positives, positives + negatives)
    lows, highs = lows[edges[:-1]], np.full(len(edges) - 1, -np.inf)
    for side in ranking.sides:
        ends = np.append(side.scores.searchsorted(lows[1:]), len(side.scores))
        highs[ends > 0] = np.maximum(highs[ends > 0], side.scores[ends[ends > 0] - 1])
    return lows, highs, np.diff(positives[edges]), np.diff(negatives[edges])


def _candidate_starts(steps: RecallSteps) -> Ints:
    """Pool within cache-sized batches. A step that starts a run overall starts one there too."""
    kept: list[Ints] = [np.zeros(0, np.int64)]
    for start in range(0, len(steps.cuts), _BATCH):
        negatives = steps.negatives_below[start : start + _BATCH]
        positives = steps.positives_below[start : start + len(negatives)]
        kept.append(start + pool_adjacent_violators(positives, positives + negatives))
    return np.concatenate(kept)


def pool_adjacent_violators(positives: Weights, totals: Weights) -> Ints:
    """Pool adjacent violators (PAVA): from cumulative sums at edges, return the edges that stay."""
    edges = np.flatnonzero(np.append(totals[1:] > totals[:-1], True))  # no block is empty
    while len(edges) > _FEW_BLOCKS:
        rates = np.diff(positives.take(edges)) / np.diff(totals.take(edges))
        stays = np.ones(len(edges), bool)
        np.less(rates[:-1] * _RISE, rates[1:], out=stays[1:-1])
        edges = edges.compress(stays)
        if len(edges) > 0.95 * len(stays):  # a long chain would lose one edge in each round
            break
    return edges[_pool_sequentially(positives[edges].tolist(), totals[edges].tolist())]


def _pool_sequentially(positives: list[float], totals: list[float]) -> list[int]:
    edges, rates = [0], [-1.0]
    for edge in range(1, len(totals)):
        while True:
            rate = (positives[edge] - positives[edges[-1]]) / (totals[edge] - totals[edges[-1]])
            if rate > rates[-1] * _RISE:
                break
            edges.pop()
            rates.pop()
        edges.append(edge)
        rates.append(rate)
    return edges
