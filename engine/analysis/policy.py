"""How one model's scores become decisions and probabilities."""

from dataclasses import dataclass, replace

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
    least_confidence: float | None = None
    """With all classes at once, a case whose top class has less goes to review."""
    confidence_rule: ConfidenceRule | None = None
    """What found `least_confidence`; or is yet to, while that is `None`."""
    confidence_fitted_on: Subset | None = None

    @property
    def is_settled(self) -> bool:
        """Whether nothing is left to find or fit."""
        return not (
            self.threshold is None
            or (self.rule_out and self.rule_out.threshold is None)
            or self.is_crossed
            or (self.recalibration and self.recalibration.calibrator is None)
            or (self.confidence_rule and self.least_confidence is None)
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
        return replace(self, threshold=threshold, rule=rule, fitted_on=None, rule_out=out)

    def facing(self, lower_is_positive: bool) -> "Policy":
        """A rule, a band and a calibrator say nothing of the other direction."""
        is_same = lower_is_positive == self.lower_is_positive
        return self if is_same else self.for_other_class(lower_is_positive)

    def for_other_class(self, lower_is_positive: bool) -> "Policy":
        """Abstaining is about the top class, whichever is positive and whichever way it faces."""
        return Policy(
            self.threshold,
            lower_is_positive,
            least_confidence=self.least_confidence,
            confidence_rule=self.confidence_rule,
            confidence_fitted_on=self.confidence_fitted_on,
        )

    def for_other_scores(self) -> "Policy":
        """For another class or column, of which nothing that was fitted says anything."""
        return Policy(self.threshold, self.lower_is_positive)

    def for_other_rows(self) -> "Policy":
        """The same thresholds and calibrator, not fitted again."""
        return replace(
            self,
            fitted_on=None,
            confidence_fitted_on=None,
            rule_out=self.rule_out and replace(self.rule_out, fitted_on=None),
            recalibration=self.recalibration and replace(self.recalibration, fitted_on=None),
        )
