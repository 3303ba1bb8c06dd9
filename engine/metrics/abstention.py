"""Many classes, decided only where the top one is confident enough: what is kept, and its error."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Weights, ratio
from .counts import Counts
from .ranking import Ranking

KEEP_ALL = -np.inf
"""The least confidence where none is set."""


def error_of(counts: Counts) -> Amount:
    """Among what is kept. Here and below, `counts` are those of a `Confidences.ranking`."""
    return ratio(counts.fp, counts.flagged)


def coverage_of(counts: Counts) -> Amount:
    return ratio(counts.flagged, counts.total)


@dataclass(frozen=True, eq=False)
class Confidences:
    """One model's top classes. Each array has an element for each row."""

    class_count: int
    true: Ints
    predicted: Ints
    scores: Floats
    """Of the predicted class."""
    weights: Weights | None
    ranking: Ranking
    """A row that is right is a positive, and one that is kept is flagged."""

    @staticmethod
    def of(
        class_count: int,
        true: Ints,
        predicted: Ints,
        scores: Floats,
        weights: Weights | None = None,
        clusters: Ints | None = None,
    ) -> "Confidences":
        ranking = Ranking.of(true == predicted, scores, weights, clusters=clusters)
        return Confidences(class_count, true, predicted, scores, weights, ranking)

    def matrix_at(self, least: float) -> Weights:
        """A row for each true class: what is kept, by predicted class, and last what is not.

        Unlike the ranking, this touches every row.
        """
        size, weights = self.class_count, self.weights
        columns = np.where(self.scores >= least, self.predicted, size)
        places = self.true.astype(np.int64) * (size + 1) + columns
        cells = np.bincount(places, weights, size * (size + 1))
        return cells.astype(np.int64 if weights is None else weights.dtype).reshape(size, size + 1)
