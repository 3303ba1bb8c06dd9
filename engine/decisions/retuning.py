"""Comparing models whose cuts were tuned on rows that judge them.

Each model's rule runs once on each of some resamples that all the models share. A pair then needs
no resampling of its own.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, pick
from ..inference.distributions import Z, two_sided_p
from ..inference.rates import Interval
from ..inference.resampling import TAILS, Units, UnitTable
from ..metrics.conditions import Conditions
from ..metrics.costs import CostedRows
from ..metrics.ranking import Ranking
from ..metrics.survey import Survey
from .redrawing import Replicates, tuning_cuts, without_guarantee
from .rules import Rule


class Resamples(NamedTuple):
    """Bootstrap resamples of some rows. A model may have scored only some of them."""

    units: Units
    multiplicities: Floats
    """Shape (draws, units)."""

    def on(self, rows: Ints | None) -> "Resamples":
        return self._replace(units=self.units._replace(numbers=pick(self.units.numbers, rows)))

    def tuned_cuts(
        self,
        ranking: Ranking,
        rows: Survey,
        rule: Rule,
        conditions: Conditions,
        costed: CostedRows | None = None,
    ) -> Floats:
        """Return the cut that the rule chooses in each resample; NaN where it finds none."""
        rule = without_guarantee(ranking, rule)
        cuts = tuning_cuts(ranking, rule, conditions, costed)
        table = UnitTable(rows, cuts, costed.costs if costed else None, self.units)
        best, is_met = Replicates(*table.groups(self.multiplicities)).best(rule, conditions)
        return np.where(is_met, cuts[best], np.nan)

    def rates(self, rows: Survey, cuts: Floats) -> Floats:
        """Return recall and specificity in each resample, at its own cut. Shape (2, draws)."""
        distinct, indices = np.unique(np.where(np.isnan(cuts), 0, -cuts), return_inverse=True)
        table = UnitTable(rows, np.append(-distinct, -np.inf), units=self.units)
        counts = table.groups(self.multiplicities)[0].matrices_at(indices)
        return np.where(np.isnan(cuts), np.nan, [counts.recall, counts.specificity])


def bootstrap_test(observed: float, gaps: Floats) -> tuple[Interval | None, float]:
    """Return the wider of the percentile and normal intervals, and the larger p-value."""
    if np.isnan(gaps).mean() > TAILS[0]:  # the rule often finds no cut
        return None, np.nan
    gaps = gaps[~np.isnan(gaps)]
    low, high = np.quantile(gaps, TAILS).tolist()
    standard_error = float(gaps.std())
    tail = min(np.mean(gaps <= 0), np.mean(gaps >= 0))
    normal_p = two_sided_p(observed / standard_error) if standard_error else 0
    interval = min(low, observed - Z * standard_error), max(high, observed + Z * standard_error)
    return interval, min(max(2 * float(tail), normal_p), 1)
