"""Everything that a person decides after a file is read. Small and frozen, so undo is a list."""

from dataclasses import dataclass, replace
from typing import Any

from .binary.conditions import AS_IN_FILE, Conditions
from .binary.rules import Rule
from .predictions import Predictions
from .slices import Slice


@dataclass(frozen=True)
class Cut:
    """How one model's scores become decisions."""

    threshold: float | None = None
    """`None` is yet to be found: by the rule, or else by default."""
    lower_is_positive: bool = False
    rule: Rule | None = None
    is_tuned_here: bool = False
    """The rule ran on the very rows being judged, which flatters it."""


@dataclass(frozen=True)
class Settings:
    positive: str | None
    """`None` judges all classes at once; the two-class views then show the first."""
    cuts: tuple[Cut, ...]
    """One for each model."""
    model: int = 0
    conditions: Conditions = AS_IN_FILE
    slice: Slice | None = None

    @staticmethod
    def initial(predictions: Predictions) -> "Settings":
        return Settings(predictions.choices.positive, (Cut(),) * len(predictions.models))

    @property
    def cut(self) -> Cut:
        return self.cuts[self.model]

    def with_cut(self, cut: Cut, model: int | None = None) -> "Settings":
        at = self.model if model is None else model
        return replace(self, cuts=(*self.cuts[:at], cut, *self.cuts[at + 1 :]))

    def with_threshold(self, threshold: float, model: int | None = None) -> "Settings":
        cut = self.cuts[self.model if model is None else model]
        return self.with_cut(Cut(threshold, cut.lower_is_positive), model)

    def with_rule(self, rule: Rule, model: int | None = None) -> "Settings":
        cut = self.cuts[self.model if model is None else model]
        return self.with_cut(Cut(None, cut.lower_is_positive, rule), model)

    def with_direction(self, lower_is_positive: bool) -> "Settings":
        return self.with_cut(Cut(self.cut.threshold, lower_is_positive))

    def with_positive(self, positive: str) -> "Settings":
        return replace(self._each_cut(rule=None, is_tuned_here=False), positive=positive)

    def with_slice(self, chosen: Slice | None) -> "Settings":
        return replace(self.for_other_rows(), slice=chosen)

    def with_conditions(self, conditions: Conditions) -> "Settings":
        """Rules that were tuned here run again, since their answer may depend on these."""
        cuts = (replace(cut, threshold=None) if cut.is_tuned_here else cut for cut in self.cuts)
        return replace(self, cuts=tuple(cuts), conditions=conditions)

    def for_other_rows(self) -> "Settings":
        """The same thresholds, not tuned again."""
        return self._each_cut(is_tuned_here=False)

    def _each_cut(self, **changes: Any) -> "Settings":
        return replace(self, cuts=tuple(replace(cut, **changes) for cut in self.cuts))
