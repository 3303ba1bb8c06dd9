"""One model on a new batch, against its saved summary."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...analysis.decider import Decider
from ...base.translation import _
from ...decisions.objectives import ROUNDING, Bound
from ...inference.distributions import Z, holm, two_sided_p
from ...inference.drift import Share, ks_p
from ...inference.rates import Interval, mover_interval, with_odds
from .summary import REVIEW, Summary

_LEVEL = 0.05 / 3
"""For each family of tests: the scores, the outcomes and the segments."""
_LARGE_DISTANCE = 0.1
"""A KS distance or a PSI that matters."""
_LARGE_ODDS = 1.25
_LEAST_GAP, _LEAST_GAP_IN_ROWS = 0.001, 0.02
"""A share matters if its odds change by that factor, and it moves by so much."""
_Subject = tuple[str | None, str | None, str | None]
"""The column, the value and the outcome of a `Move`."""


class ScoreShift(NamedTuple):
    psi: float
    ks: float
    has_moved: bool


class Move(NamedTuple):
    """A share before and after."""

    column: str | None
    """With `value`, the segment; `None` for all rows."""
    value: str | None
    outcome: str | None
    """A class, a label or `REVIEW`; `None` for the segment's share of the rows."""
    before: float
    after: float
    has_moved: bool
    """Whether the change is both beyond chance and large enough to matter."""


class Change(NamedTuple):
    """A metric before and after."""

    before: float
    after: float
    interval: Interval | None
    """The 95% interval of `after - before`."""

    @staticmethod
    def between(
        before: float, old: Interval | None, after: float, new: Interval | None
    ) -> "Change":
        """Join the intervals of two independent samples, by MOVER."""
        if not (old and new):
            return Change(before, after, None)
        below, above = [after - new[0], old[1] - before], [new[1] - after, before - old[0]]
        return Change(before, after, mover_interval(after - before, below, above))

    @property
    def p(self) -> float:
        """The p-value that the interval implies."""
        gap = self.after - self.before
        margin = abs(gap - self.interval[gap < 0]) if self.interval else 0
        return two_sided_p(Z * gap / margin) if margin else 1


class Limit(NamedTuple):
    """A bound of the saved rule, with the batch's value."""

    target: str
    """The class or label, or `REVIEW`."""
    bound: Bound
    value: float
    interval: Interval | None

    def allows(self, value: float) -> bool:
        return (value - self.bound.value) * (1 if self.bound.is_lower else -1) >= -ROUNDING

    @property
    def is_met(self) -> bool:
        return self.allows(self.value)

    @property
    def is_broken(self) -> bool:
        """Whether it is missed by more than chance."""
        return not any(map(self.allows, (self.value, *(self.interval or ()))))


@dataclass(frozen=True, eq=False)
class Drift:
    """The comparison of two summaries. It holds no rows, so any number of them can be kept."""

    name: str
    """The batch's."""
    model: str
    """The model's id."""
    model_name: str
    decider: Decider
    before: Summary
    after: Summary
    mismatches: tuple[str, ...] = ()
    """Sentences on scores that seem to be on another scale."""

    @property
    def is_shifted(self) -> bool | None:
        """Whether the scores or the decisions moved, in any segment; `None` if none was saved."""
        if not self.before.rows:
            return None
        moves = (move for move in (*self.outcomes, *self.segments) if move.outcome is not None)
        return self.largest_shift.has_moved or any(move.has_moved for move in moves)

    @cached_property
    def scores(self) -> Mapping[str, ScoreShift]:
        """The shift of each target's scores, the largest first."""
        shifts, targets = {}, self.before.scores.keys() & self.after.scores.keys()
        for target in sorted(targets) if self.before.rows else ():
            old, new = self.before.scores[target].judged, self.after.scores[target].judged
            psi, ks = old.psi(new), old.ks(new)
            is_clear = ks_p(ks, old.size, self._size(old.size, new.size)) < _LEVEL / len(targets)
            shifts[target] = ScoreShift(psi, ks, is_clear and max(psi, ks) >= _LARGE_DISTANCE)
        return dict(sorted(shifts.items(), key=lambda item: (not item[1].has_moved, -item[1].ks)))

    @property
    def largest_shift(self) -> ScoreShift:
        return next(iter(self.scores.values()), ScoreShift(math.nan, math.nan, False))

    @cached_property
    def outcomes(self) -> list[Move]:
        """Every outcome's share of all rows."""
        old, new = self.before.outcomes, self.after.outcomes
        return self._tested({(None, None, key): (old[key], new[key]) for key in old if key in new})

    @cached_property
    def segments(self) -> list[Move]:
        """The shares that moved within or among the segments, the largest change first."""
        pairs: dict[_Subject, tuple[Share, Share]] = {}
        for column, new in self.after.segments.items():
            old = self.before.segments[column]
            if old.shares.keys().isdisjoint(new.shares):  # as with the number of a month
                continue
            absent = [
                Share(0, min(size for _, size in part.shares.values())) for part in (old, new)
            ]
            for value in {**old.shares, **new.shares}:
                shares = old.shares.get(value, absent[0]), new.shares.get(value, absent[1])
                pairs[column, value, None] = shares
            for outcome, within in new.outcomes.items():
                for value, share in old.outcomes.get(outcome, {}).items():
                    if value in within:
                        pairs[column, value, outcome] = share, within[value]

        moved = [move for move in self._tested(pairs) if move.has_moved and self._stands_out(move)]
        return sorted(
            moved, key=lambda move: (move.outcome is None, -abs(move.after - move.before))
        )

    def _stands_out(self, move: Move) -> bool:
        """Whether a segment's outcome moved otherwise than in the rest of its column."""
        if move.column is None or move.value is None or move.outcome is None:
            return True
        old, new = (part.segments[move.column] for part in (self.before, self.after))
        rests = [part.outcome_beside(move.outcome, move.value) for part in (old, new)]
        if not 0 < min(rests) <= max(rests) < 1:
            return True
        old_odds, new_odds = (rest / (1 - rest) for rest in rests)
        share, later = (part.outcomes[move.outcome][move.value] for part in (old, new))
        expected = Share(float(with_odds(share.value, new_odds / old_odds)), share.size)
        return self._tested({(None, None, move.outcome): (expected, later)})[0].has_moved

    @cached_property
    def changes(self) -> Mapping[str, Change]:
        """Each metric that both have."""
        old, new = self.before.metrics, self.after.metrics
        return {key: Change.between(*old[key], *new[key]) for key in new if key in old}

    @property
    def limits(self) -> Iterator[Limit]:
        """Each bound of the saved rules that the batch can be held to."""
        decision, shares = self.decider.decision, self.after.outcomes
        for target in decision.shipped_targets:
            if target is None or target not in shares:
                continue
            share, rule = shares[target], self.decider.policies.by_target[target].rule
            known = dict(self.after.metrics) if target == decision.positive else {}
            known["flagged_share"] = share.value, share.interval
            known["flagged"] = round(share.value * self.after.rows), None
            for bound in rule.bounds if rule else ():
                if bound.key in known:
                    yield Limit(target, bound, *known[bound.key])
        if REVIEW in shares:
            value = shares[REVIEW].value + (self.flagged[1] if decision.positive else 0)
            share = Share(min(value, 1), shares[REVIEW].size)
            for cap in self._review_caps:
                yield Limit(REVIEW, cap, share.value, share.interval)

    @property
    def _review_caps(self) -> list[Bound]:
        """The most that may go to review. A rule-out threshold's cap counts the flagged too."""
        policies, positive = self.decider.policies, self.decider.decision.positive
        if positive:
            rule_out = policies.by_target[positive].rule_out
            bounds = rule_out.rule.bounds if rule_out and rule_out.rule else ()
            return [bound for bound in bounds if bound.key == "flagged_share"]
        rule = policies.abstaining.rule if policies.abstaining else None
        if rule and rule.key == "coverage":
            return [Bound("flagged_share", round(1 - rule.bound, 12))]
        return []

    def share_name(self, outcome: str | None) -> str:
        names = {None: _("Share of rows"), REVIEW: _("Share sent to review")}
        names.setdefault(self.decider.decision.positive, _("Share flagged"))
        return names.get(outcome) or _("Share given “{name}”", name=outcome)

    def shares(self, outcome: str | None) -> tuple[float, float]:
        """Return an outcome's share before and after; NaN where it is not known."""
        old, new = (
            part.outcomes.get(outcome) if outcome is not None else None
            for part in (self.before, self.after)
        )
        return old.value if old else math.nan, new.value if new else math.nan

    @property
    def flagged(self) -> tuple[float, float]:
        """The share flagged before and after; NaN unless one class or label is positive."""
        return self.shares(self.decider.decision.positive)

    @property
    def reviewed(self) -> tuple[float, float]:
        return self.shares(REVIEW)

    def _size(self, before: float, after: float) -> float:
        """Return the batch's size. One that names no clusters has them as the saved rows did."""
        if self.before.is_clustered and not self.after.is_clustered:
            return min(after, before * self.after.rows / self.before.rows)
        return after

    def _tested(self, pairs: Mapping[_Subject, tuple[Share, Share]]) -> list[Move]:
        p_values = [
            old.p_against(Share(new.value, self._size(old.size, new.size)))
            for old, new in pairs.values()
        ]
        moves = []
        for (subject, (old, new)), p in zip(pairs.items(), holm(np.array(p_values)), strict=True):
            low, high = sorted((old.value, new.value))
            is_large = high * (1 - low) >= _LARGE_ODDS * low * (1 - high)
            is_large &= high - low >= (_LEAST_GAP_IN_ROWS if subject[2] is None else _LEAST_GAP)
            moves.append(Move(*subject, old.value, new.value, bool(is_large and p < _LEVEL)))
        return moves
