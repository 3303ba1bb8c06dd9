"""What `optimism` and `retuning` share, to run a rule again on each bootstrap draw."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..base.arrays import Amount, Floats, Ints
from ..base.errors import Problem
from ..base.progress import Progress
from ..inference.resampling import Groups, UnitTable, draw
from ..metrics.conditions import Conditions
from ..metrics.costs import NO_LOSSES, CostedRows, Losses
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from .objectives import Bound
from .rules import Rule, best_indices, choose


class Drawn(NamedTuple):
    """One model's rows in a batch of draws."""

    cases: Groups
    money: Groups | None = None
    """What it costs to call each group wrong, if rows have costs of their own."""

    def best(self, rule: Rule, conditions: Conditions) -> tuple[Ints, Amount]:
        losses = _losses(self.money.matrices()) if self.money else NO_LOSSES
        return best_indices(self.cases.matrices(), rule, conditions, losses)

    def at(self, groups: Ints) -> tuple[Counts, Losses]:
        """For each draw, at the cut of its own group among those."""
        losses = _losses(self.money.matrices_at(groups)) if self.money else NO_LOSSES
        return self.cases.matrices_at(groups), losses


def _losses(money: Counts) -> Losses:
    return Losses(money.fp, money.fn)


def in_and_out_of_bag(
    ranking: Ranking, costed: CostedRows | None, cuts: Floats, draws: int, progress: Progress
) -> Iterator[tuple[Drawn, Drawn]]:
    """Rows with their own costs are not interchangeable, so they are drawn as clusters are."""
    if costed is None:
        for drawn, left_out in draw(ranking, cuts, draws, progress):
            yield Drawn(drawn), Drawn(left_out)
        return
    table = UnitTable([(costed.rows, cuts)], costed.costs)
    for times in table.multiples(draws, progress):
        # Part of a counted row is in every draw, and of that part the usual 1/e is out of bag.
        steady: Floats = np.array(table.groups(np.zeros_like(times[:1])))
        out_of_bag = np.array(table.groups(times == 0)) - (1 - 1 / math.e) * steady
        yield Drawn(*table.groups(times)), Drawn(*(Groups(*sides) for sides in out_of_bag))


def without_guarantee(ranking: Ranking, rule: Rule) -> Rule:
    """A guaranteed cut moves from sample to sample as a plain one at the same rates would."""
    if rule.confidence is None:
        return rule
    confidence = 1 - (1 - rule.confidence) / len(rule.bounds)

    def as_reached(bound: Bound) -> Bound:
        with suppress(Problem):  # alone, a predictive value is tested on another grid
            counts = ranking.at(choose(ranking, Rule(bound.key, bound.value, confidence)))
            return Bound(bound.key, float(getattr(counts, bound.key)))
        return bound

    return Rule.of([*filter(None, [rule.aim]), *map(as_reached, rule.bounds)])
