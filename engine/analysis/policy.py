"""How one model's scores become decisions and probabilities."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from ..dataset.subset import Subset
from ..decisions.confidence_rules import ConfidenceRule
from ..decisions.rules import Rule
from ..metrics.calibrators import Calibrator, Method


@dataclass(frozen=True)
class RuleOut:
    """A second, more lenient threshold. A case that does not reach it is cleared."""

    threshold: float | None = None
    """`None` is yet to be found by the rule."""
    rule: Rule | None = None
    fitted_on: Subset | None = None
    has_given_way: bool = False
    """Whether its rule would put it past the other threshold, where it stopped instead."""


@dataclass(frozen=True)
class Recalibration:
    method: Method
    calibrator: Calibrator | None = None
    """`None` is yet to be fitted."""
    fitted_on: Subset | None = None
    """`None` if those rows are not in this dataset."""


@dataclass(frozen=True)
class Abstaining:
    """With all classes at once, a case whose top class has less confidence goes to review."""

    least: float | None = None
    """`None` is yet to be found by the rule."""
    rule: ConfidenceRule | None = None
    fitted_on: Subset | None = None


@dataclass(frozen=True)
class Unmet:
    """What was asked of many labels at once, and could not be done for this one."""

    reason: str
    rule: Rule | None = None
    """`None` if it was a calibrator or a rule-out threshold that could not be found."""
    fitted_on: Subset | None = None


@dataclass(frozen=True)
class Policy:
    threshold: float | None = None
    """A case that reaches it is flagged. `None` is yet to be found: by the rule, or by default."""
    lower_is_positive: bool = False
    rule: Rule | None = None
    fitted_on: Subset | None = None
    """The rows that the rule ran on, which it flatters; `None` if they are not in this dataset."""
    rule_out: RuleOut | None = None
    """With it, a case between the two thresholds goes to review."""
    recalibration: Recalibration | None = None
    """It gives probabilities, and leaves the scores, their order and the thresholds alone."""
    abstaining: Abstaining | None = None
    set_aside: Recalibration | None = None
    """With many classes: the temperature while one is judged, and its calibrator while all are."""
    fallback: "Policy | None" = None
    """What to keep if what is open cannot be found. Without it, that is an error."""
    unmet: Unmet | None = None

    @property
    def least_confidence(self) -> float | None:
        return self.abstaining.least if self.abstaining else None

    @property
    def confidence_rule(self) -> ConfidenceRule | None:
        return self.abstaining.rule if self.abstaining else None

    @property
    def is_settled(self) -> bool:
        """Whether nothing is left to find or fit."""
        return not (
            self.threshold is None
            or (self.rule_out and self.rule_out.threshold is None)
            or self.fallback
            or self.is_crossed
            or (self.recalibration and self.recalibration.calibrator is None)
            or (self.abstaining and self.abstaining.least is None)
        )

    @property
    def is_crossed(self) -> bool:
        """Whether the rule-out threshold is the stricter. No `Analysis` has such a policy."""
        lenient, strict = self.rule_out.threshold if self.rule_out else None, self.threshold
        if lenient is None or strict is None:
            return False
        return lenient < strict if self.lower_is_positive else lenient > strict

    def at(self, threshold: float | None, rule: Rule | None = None) -> "Policy":
        """With that threshold, or that rule to find one, and the rest as it is."""
        out = self.rule_out
        if out and out.has_given_way and threshold not in (None, self.threshold):
            out = RuleOut(out.threshold)  # left behind, which is not where its rule would put it
        found = replace(self, threshold=threshold, rule=rule, fitted_on=None, rule_out=out)
        return replace(found, fallback=None, unmet=None) if self.fallback or self.unmet else found

    def or_else(self, earlier: "Policy") -> "Policy":
        """For one label among many, which must not fail the rest."""
        return self if self.is_settled else replace(self, fallback=earlier.fallback or earlier)

    def facing(self, lower_is_positive: bool) -> "Policy":
        """A rule, a band and a calibrator say nothing of the other direction."""
        is_same = lower_is_positive == self.lower_is_positive
        return self if is_same else self.for_other_class(lower_is_positive)

    def for_other_class(self, lower_is_positive: bool) -> "Policy":
        return Policy(self.threshold, lower_is_positive).sharing(self)

    def sharing(self, other: "Policy") -> "Policy":
        """With what the other says of all classes at once, whichever of them is positive."""
        return replace(self, abstaining=other.abstaining, set_aside=other.set_aside)

    def for_other_task(self) -> "Policy":
        """From one class to all at once, or back. Each has a calibrator of its own."""
        return replace(self, recalibration=self.set_aside, set_aside=self.recalibration)

    def for_other_scores(self) -> "Policy":
        """For another class or column, of which nothing that was fitted says anything."""
        return Policy(self.threshold, self.lower_is_positive)

    def for_other_rows(self) -> "Policy":
        """The same thresholds and calibrator, not fitted again."""
        return self.with_rows_renamed(lambda _subset: None)

    def with_rows_renamed(self, renamed: Callable[[Subset], Subset | None]) -> "Policy":
        """`renamed` gives what some rows are called now, or `None` if they are gone."""

        def now(part: _Fitted) -> _Fitted:
            return replace(part, fitted_on=part.fitted_on and renamed(part.fitted_on))

        return replace(
            now(self),
            abstaining=self.abstaining and now(self.abstaining),
            rule_out=self.rule_out and now(self.rule_out),
            recalibration=self.recalibration and now(self.recalibration),
            set_aside=self.set_aside and now(self.set_aside),
            unmet=self.unmet and now(self.unmet),
        )


_Fitted = TypeVar("_Fitted", Policy, RuleOut, Recalibration, Abstaining, Unmet)
