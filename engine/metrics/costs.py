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
    """The total cost of a matrix's false alarms and misses; `None` where each costs the same."""

    fp: Amount = None
    fn: Amount = None


NO_LOSSES = Losses()


class CostedRows(NamedTuple):
    """The rows with their costs, for resampling, which must tell the rows apart."""

    rows: Survey
    costs: Floats
    """The cost of misclassifying each row."""


@dataclass(frozen=True, eq=False)
class RunningCost:
    """The cumulative cost of one class's errors, by how many of its rows lie under the cut."""

    sums: Floats
    running_weight: Weights | None

    @staticmethod
    def of(
        cuts: Floats, costs: Floats, running_weight: Weights | None, is_positive: bool
    ) -> "RunningCost":
        """Accumulate from the cut and the weighted cost of each row of the class."""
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
    """The running costs for one `Ranking`. A class whose errors all cost the same has none."""

    false_alarms: RunningCost | None = None
    misses: RunningCost | None = None

    def losses(self, counts: Counts) -> Losses:
        """Return the losses of a matrix of that ranking, or of an array of them."""
        return Losses(
            self.false_alarms and self.false_alarms.at(counts.tn),
            self.misses and self.misses.at(counts.fn),
        )


NO_ROW_COSTS = RowCosts()
