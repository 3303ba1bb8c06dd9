"""Costs that differ from row to row, as running sums in score order.

A matrix says how many of each class lie under its cut, and so where to read those sums. That is
why a threshold touches no row, whatever the rows cost.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Amount, Floats, Weights
from .counts import Counts
from .survey import Survey


class Losses(NamedTuple):
    """What a matrix's false alarms cost, and its misses; `None` where each costs the same."""

    fp: Amount = None
    fn: Amount = None


NO_LOSSES = Losses()


class CostedRows(NamedTuple):
    """For resampling, which must tell the rows apart."""

    rows: Survey
    costs: Floats
    """What it costs to call each of them wrong."""


@dataclass(frozen=True, eq=False)
class RunningCost:
    """What one class's errors cost, for each number of its rows that lie under the cut."""

    sums: Floats
    running_weight: Weights | None

    @staticmethod
    def of(
        cuts: Floats, costs: Floats, running_weight: Weights | None, is_positive: bool
    ) -> "RunningCost":
        """`cuts` and `costs` have an element for each row of the class, the costs weighted."""
        # Float sums depend on their order, and no result may depend on the order of the rows.
        in_order = costs[np.lexsort((costs, cuts))]
        if is_positive:
            return RunningCost(np.append(0.0, in_order.cumsum()), running_weight)
        # From the top, so that a few false alarms are not the difference of two large sums.
        return RunningCost(np.append(in_order[::-1].cumsum()[::-1], 0.0), running_weight)

    def at(self, unflagged: Amount) -> Amount:
        running = self.running_weight
        return self.sums[unflagged if running is None else running.searchsorted(unflagged)]


@dataclass(frozen=True)
class RowCosts:
    """In step with one `Ranking`. A class whose errors all cost the same has none."""

    false_alarms: RunningCost | None = None
    misses: RunningCost | None = None

    def losses(self, counts: Counts) -> Losses:
        """Of a matrix of that ranking, or of an array of them."""
        return Losses(
            self.false_alarms and self.false_alarms.at(counts.tn),
            self.misses and self.misses.at(counts.fn),
        )


NO_ROW_COSTS = RowCosts()
