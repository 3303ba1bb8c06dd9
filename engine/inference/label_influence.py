"""Each row's influence on a label's metrics: the linearisation behind the averages' intervals.

Labels share their rows, so their errors are not independent. Adding up a row's influence over the
labels before squaring it allows for that, and adding up a cluster's allows for clusters.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights, ratio
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking, survey_of_rows
from ..metrics.registry import AVERAGED_RATES, MATRIX_METRICS
from ..metrics.survey import Survey, in_cells

_TP = in_cells("tp")
TOPS = np.array([_TP + _TP * (key == "f1") for key in AVERAGED_RATES])
BOTTOMS = TOPS - _TP + [in_cells(MATRIX_METRICS[key].bottom) for key in AVERAGED_RATES]
"""Each averaged rate as a ratio of sums of TP, FP, FN and TN. F1 counts TP twice in both."""


class LabelRows(NamedTuple):
    """One label on the rows where it is known."""

    ranking: Ranking
    threshold: float
    positions: Ints | None
    """The positions of those rows among all that are judged; `None` if they are all of them."""
    is_positive: Mask
    cuts: Floats


@dataclass(frozen=True, eq=False)
class SamplingUnits:
    """The independent draws that some rows are: cases, or clusters."""

    rows: int
    weights: Weights | None
    clusters: Ints | None

    @cached_property
    def survey(self) -> Survey:
        return survey_of_rows(self.rows, self.weights, self.clusters)

    @cached_property
    def count(self) -> int:
        if self.clusters is None:
            return int(self.survey.cases.sum())
        return self.survey.units[1]

    @cached_property
    def effective_count(self) -> float:
        """Kish's effective number of units."""
        squares = float(self.products(np.ones((1, self.rows)))[0, 0])
        total = self.rows if self.weights is None else float(self.weights.sum())
        return total * (total / squares) if squares else 0.0

    def products(self, amounts: Floats) -> Floats:
        """Return, for each two lines of `amounts`, the sum over units of the product of their
        totals.

        `amounts` has shape (lines, rows), and is for each unit of a row's weight.
        """
        weighted = amounts if self.weights is None else amounts * self.weights
        if self.clusters is not None:
            units, count = self.survey.units
            weighted = np.array([np.bincount(units, line, count) for line in weighted])
        elif self.survey.is_counted:
            return np.asarray(weighted @ amounts.T)
        return np.asarray(weighted @ weighted.T)

    def variances(self, influence: Floats) -> Floats:
        """Return the variance of each metric, from a line of influence for each."""
        return np.asarray(self.products(influence).diagonal() * ratio(self.count, self.count - 1))

    def largest(self, influence: Floats) -> float:
        """Return the largest influence of any one unit."""
        if self.weights is not None and (self.clusters is not None or not self.survey.is_counted):
            influence = influence * self.weights
        if self.clusters is not None:
            influence = np.bincount(self.survey.units[0], influence).astype(float)
        return float(np.abs(influence).max(initial=0))


def rate_influence(counts: Counts) -> Floats:
    """Return each cell's influence on each averaged rate; zero where a rate is undefined."""
    totals = np.array([counts.tp, counts.fp, counts.fn, counts.tn], float)
    wholes = (BOTTOMS @ totals)[:, None]
    values = ratio((TOPS @ totals)[:, None], wholes)
    return np.asarray(np.nan_to_num(ratio(TOPS - values * BOTTOMS, wholes)))


def own_share_of_precision(ranking: Ranking) -> float:
    """How much average precision gains from each positive being counted among its own hits.

    That is its bias, which matters for a rare label and which no average over labels cancels.
    """
    if ranking.why_no_curve:
        return 0.0
    _cuts, positives_below, below, _up_to = ranking.steps
    total = ranking.positives.total
    unit = total / ranking.class_sizes[0]
    hits, false_alarms = total - positives_below[:-1], ranking.negatives.total - below
    without = ratio(np.maximum(hits - unit, 0), np.maximum(hits - unit, 0) + false_alarms)
    gains = np.nan_to_num(ratio(hits, hits + false_alarms) - without)
    return float(np.diff(positives_below) @ gains / total)
