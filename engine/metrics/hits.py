"""Rows that are simply right or wrong, in the forms that the two-class machinery takes."""

import numpy as np

from ..base.arrays import Ints, Mask, Weights
from .ranking import Ranking
from .survey import Survey


def ranking_of_hits(is_hit: Mask, weights: Weights | None, clusters: Ints | None) -> Ranking:
    """Rank every row as a positive that scores 1 if correct, so that recall at 0.5 is accuracy."""
    everyone = np.ones(len(is_hit), bool)
    return Ranking.of(everyone, is_hit.astype(float), weights, is_hard=True, clusters=clusters)


def survey_of_rows(size: int, weights: Weights | None, clusters: Ints | None) -> Survey:
    """Return a survey of only weights and clusters, whose classes and scores mean nothing."""
    return Survey(np.ones(size, bool), np.zeros(size), weights, clusters)
