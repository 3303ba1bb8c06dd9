"""Running a rule again on each bootstrap replicate, for `optimism` and `retuning`."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..base.arrays import Amount, Floats, Ints
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..inference.resampling import Groups, UnitTable, draw, group_cuts
from ..metrics.conditions import Conditions
from ..metrics.costs import NO_LOSSES, CostedRows, Losses
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.survey import Survey
from .objectives import Bound
from .rules import Rule, best_indices, choose

_MAX_REPEATED = 2_000_000
_FEW_STEPS, _PILOT_DRAWS, _STEPS_IN_RANGE = 400, 50, 50


class Replicates(NamedTuple):
    """One model's rows in a batch of bootstrap replicates."""

    cases: Groups
    costs: Groups | None = None
    """The cost of misclassifying each group, if rows have costs of their own."""

    def best(self, rule: Rule, conditions: Conditions) -> tuple[Ints, Amount]:
        """Return the group that the rule picks in each replicate, and whether the rule is met."""
        losses = _as_losses(self.costs.matrices()) if self.costs else NO_LOSSES
        return best_indices(self.cases.matrices(), rule, conditions, losses)

    def at(self, groups: Ints) -> tuple[Counts, Losses]:
        """Return each replicate's matrix and losses, given the index of its group."""
        losses = _as_losses(self.costs.matrices_at(groups)) if self.costs else NO_LOSSES
        return self.cases.matrices_at(groups), losses


def _as_losses(costs: Counts) -> Losses:
    return Losses(costs.fp, costs.fn)


def tuning_cuts(
    ranking: Ranking, rule: Rule, conditions: Conditions, costed: CostedRows | None
) -> Floats:
    """Return the cuts that a replicate chooses among: fine where a pilot's fell, else coarse."""
    cuts = group_cuts(ranking)
    steps = np.arange(len(cuts) // 2 - 1)
    if len(steps) <= _FEW_STEPS:
        return cuts
    pilot, _out_of_bag = next(in_and_out_of_bag(ranking, costed, cuts, _PILOT_DRAWS, silent))
    best, is_met = pilot.best(rule, conditions)
    if not is_met.all():
        return cuts
    span = np.ptp(best) // 2 + 1
    is_near = abs(steps - (best.min() + best.max()) / 4) <= 1.5 * span + 2
    strides = np.ceil(np.where(is_near, span, len(steps)) / _STEPS_IN_RANGE)
    return cuts[np.r_[True, (steps % strides == 0).repeat(2), True]]


def in_and_out_of_bag(
    ranking: Ranking, costed: CostedRows | None, cuts: Floats, draws: int, progress: Progress
) -> Iterator[tuple[Replicates, Replicates]]:
    """Yield batches of replicates, in bag and out of bag.

    Rows with their own costs are not interchangeable, so they are drawn as clusters are.
    """
    if costed is None:
        for in_bag, left_out in draw(ranking, cuts, draws, progress):
            yield Replicates(in_bag), Replicates(left_out)
        return
    costed = _as_single_cases(costed)
    table = UnitTable(costed.rows, cuts, costed.costs)
    # Part of a counted row is in every replicate, and of that part the usual 1/e is out of bag.
    never_drawn = np.zeros_like(next(table.units.multiples(1, progress)))
    fixed: Floats = np.array(table.groups(never_drawn))
    for multiplicities in table.units.multiples(draws, progress):
        left = np.array(table.groups(multiplicities == 0)) - (1 - 1 / math.e) * fixed
        out_of_bag = Replicates(*(Groups(*sides) for sides in left))
        yield Replicates(*table.groups(multiplicities)), out_of_bag


def _as_single_cases(costed: CostedRows) -> CostedRows:
    """Repeat counted rows. Too many to repeat are drawn with the right mean and variance."""
    rows, counts = costed.rows, costed.rows.weights
    if counts is None or counts.dtype.kind != "i" or rows.clusters is not None:
        return costed
    if counts.sum() > _MAX_REPEATED:
        return costed
    cases = Survey(rows.is_positive.repeat(counts), rows.cuts.repeat(counts), None, None)
    return CostedRows(cases, costed.costs.repeat(counts))


def without_guarantee(ranking: Ranking, rule: Rule) -> Rule:
    """Return a plain rule at the rates that a guarantee reaches, whose cut varies alike."""
    if rule.confidence is None:
        return rule
    confidence = 1 - (1 - rule.confidence) / len(rule.bounds)

    def as_reached(bound: Bound) -> Bound:
        with suppress(Problem):  # alone, a predictive value is tested on another grid
            counts = ranking.at(choose(ranking, Rule(bound.key, bound.value, confidence)))
            return Bound(bound.key, float(getattr(counts, bound.key)))
        return bound

    return Rule.of([*filter(None, [rule.aim]), *map(as_reached, rule.bounds)])
