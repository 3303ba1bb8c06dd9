"""Everything that a person decides after a file is read. Small and frozen, so undo is a list."""

from dataclasses import dataclass, replace
from typing import Any

from ..dataset.dataset import Predictions
from ..decisions.rules import Rule
from ..metrics.conditions import AS_IN_FILE, Conditions
from .slices import Slice


@dataclass(frozen=True)
class Policy:
    """How one model's scores become decisions."""

    threshold: float | None = None
    """`None` is yet to be found: by the rule, or else by default."""
    lower_is_positive: bool = False
    rule: Rule | None = None
    is_tuned: bool = False
    """The rule ran on this very data, which flatters it."""
    tuned_on: Slice | None = None
    """The part of the data that it ran on, if not all."""

    def facing(self, lower_is_positive: bool) -> "Policy":
        """A rule says nothing of the other direction."""
        is_same = lower_is_positive == self.lower_is_positive
        return self if is_same else Policy(self.threshold, lower_is_positive)


@dataclass(frozen=True)
class Settings:
    positive: str | None
    """`None` judges all classes at once; the two-class views then show the first."""
    cuts: tuple[Policy, ...]
    """One for each model."""
    model: int = 0
    conditions: Conditions = AS_IN_FILE
    slice: Slice | None = None

    @staticmethod
    def initial(predictions: Predictions) -> "Settings":
        return Settings(predictions.choices.positive, (Policy(),) * len(predictions.models))

    @property
    def cut(self) -> Policy:
        return self.cuts[self.model]

    def is_tuned_here(self, cut: Policy) -> bool:
        return cut.is_tuned and cut.tuned_on == self.slice

    def with_cut(self, cut: Policy, model: int | None = None) -> "Settings":
        at = self.model if model is None else model
        return replace(self, cuts=(*self.cuts[:at], cut, *self.cuts[at + 1 :]))

    def with_threshold(self, threshold: float, model: int | None = None) -> "Settings":
        cut = self.cuts[self.model if model is None else model]
        return self.with_cut(Policy(threshold, cut.lower_is_positive), model)

    def with_rule(self, rule: Rule, model: int | None = None) -> "Settings":
        cut = self.cuts[self.model if model is None else model]
        return self.with_cut(Policy(None, cut.lower_is_positive, rule), model)

    def with_direction(self, lower_is_positive: bool, model: int | None = None) -> "Settings":
        cut = self.cuts[self.model if model is None else model]
        return self.with_cut(cut.facing(lower_is_positive), model)

    def with_positive(self, positive: str) -> "Settings":
        return replace(self.without_rules(), positive=positive)

    def without_rules(self) -> "Settings":
        return self.for_other_rows()._each_cut(rule=None)

    def with_slice(self, chosen: Slice | None) -> "Settings":
        return replace(self, slice=chosen)

    def with_conditions(self, conditions: Conditions, may_tune: bool = True) -> "Settings":
        """A rule that they sway runs again if it was tuned here, and is otherwise dropped."""

        def under(cut: Policy) -> Policy:
            if cut.rule is None or cut.threshold is None:
                return cut
            if not cut.rule.is_swayed(self.conditions, conditions):
                return cut
            if may_tune and self.is_tuned_here(cut):
                return replace(cut, threshold=None)
            return Policy(cut.threshold, cut.lower_is_positive)

        return replace(self, cuts=tuple(map(under, self.cuts)), conditions=conditions)

    def for_other_rows(self) -> "Settings":
        """The same thresholds, not tuned again."""
        return self._each_cut(is_tuned=False, tuned_on=None)

    def _each_cut(self, **changes: Any) -> "Settings":
        return replace(self, cuts=tuple(replace(cut, **changes) for cut in self.cuts))
