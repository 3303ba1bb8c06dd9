"""Selective classification: the coverage and error of abstaining on unconfident rows."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Weights, ratio
from .counts import Counts
from .ranking import Ranking

KEEP_ALL = -np.inf
"""The minimum confidence at which no row is abstained on."""


def error_of(counts: Counts) -> Amount:
    """Return the selective risk: the error among the rows kept by a `Confidences.ranking`."""
    return ratio(counts.fp, counts.flagged)


def coverage_of(counts: Counts) -> Amount:
    """Return the share of the rows that a `Confidences.ranking` keeps."""
    return ratio(counts.flagged, counts.total)


@dataclass(frozen=True, eq=False)
class Confidences:
    """One model's top class and its score. Each array has an element for each row."""

    class_count: int
    true: Ints
    predicted: Ints
    scores: Floats
    """The score of the predicted class."""
    weights: Weights | None
    ranking: Ranking
    """The scores ranked, with a correct row as a positive and a kept row as flagged."""

    def matrix_at(self, min_confidence: float) -> Weights:
        """Return the confusion matrix of the kept rows, with a last column for the abstentions.

        Unlike the ranking, this touches every row.
        """
        size, weights = self.class_count, self.weights
        columns = np.where(self.scores >= min_confidence, self.predicted, size)
        indices = self.true.astype(np.int64) * (size + 1) + columns
        cells = np.bincount(indices, weights, size * (size + 1))
        return cells.astype(np.int64 if weights is None else weights.dtype).reshape(size, size + 1)
