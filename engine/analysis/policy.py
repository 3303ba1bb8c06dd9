"""How scores become decisions and probabilities: a policy as requested, and as fitted."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from enum import Enum, auto
from typing import Final, Generic, TypeVar

from ..base import display
from ..base.arrays import Amount
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.subset import Subset
from ..decisions.confidence_rules import ConfidenceRule
from ..decisions.rules import Rule
from ..metrics.calibrators import Calibrator, Method

T = TypeVar("T")


class Keep(Enum):
    """The value of a part that a request does not mention."""

    KEEP = auto()


KEEP: Final = Keep.KEEP


@dataclass(frozen=True)
class Refit(Generic[T]):
    """A request to run a rule or a calibration method again, on the rows that it ran on before."""

    method: T
    rows: Subset


@dataclass(frozen=True)
class PolicySpec:
    """A requested change to one policy. `None` removes a part, and `KEEP` leaves it as it is."""

    threshold: float | Rule | Refit[Rule] | Keep = KEEP
    rule_out: float | Rule | Refit[Rule] | Keep | None = KEEP
    calibrate: Method | Refit[Method] | Keep | None = KEEP
    abstain_under: float | ConfidenceRule | Keep | None = KEEP
    lower_is_positive: bool | Keep = KEEP
    may_fail: bool = False
    """Whether a part that cannot be fitted is only noted as `Unmet`, so that the other classes or
    labels carry on."""

    @property
    def needs_rows(self) -> bool:
        """Whether fitting it takes a pass over the rows, as a number set by hand does not."""
        parts = self.threshold, self.rule_out, self.abstain_under
        is_fitted = any(isinstance(part, Rule | ConfidenceRule | Refit) for part in parts)
        return is_fitted or (self.calibrate, self.lower_is_positive) != (KEEP, KEEP)

    def then(self, later: "PolicySpec") -> "PolicySpec":
        """Return both requests as one. The later wins where both mention a part."""
        mentioned = {
            part.name: value
            for part in fields(later)
            if (value := getattr(later, part.name)) is not part.default
        }
        return replace(self, **mentioned)


NO_CHANGE = PolicySpec()


@dataclass(frozen=True)
class RuleOut:
    """A second, more lenient threshold. A case that does not reach it is cleared."""

    threshold: float
    rule: Rule | None = None
    fitted_on: Subset | None = None
    has_given_way: bool = False
    """Whether its rule would put it past the other threshold, where it stopped instead."""


@dataclass(frozen=True)
class Recalibration:
    """A calibrator. It gives probabilities, and leaves the scores and the thresholds alone."""

    method: Method
    calibrator: Calibrator
    fitted_on: Subset | None = None


@dataclass(frozen=True)
class Abstaining:
    """The least confidence that a case's top class needs. A case with less goes to review."""

    least: float
    rule: ConfidenceRule | None = None
    fitted_on: Subset | None = None


@dataclass(frozen=True)
class Unmet:
    """What was asked of many labels at once, and could not be done for this one."""

    reason: str
    rule: Rule | None = None
    """The threshold's rule; `None` if a calibrator or a rule-out threshold failed."""
    fitted_on: Subset | None = None


Rename = Callable[[Subset], Subset | None]
"""A function from some rows to their name in another dataset, or `None` if it lacks them."""


@dataclass(frozen=True)
class FittedPolicy:
    """How one model decides one class or label against the rest."""

    threshold: float
    """The score that a case must reach to be flagged."""
    lower_is_positive: bool = False
    rule: Rule | None = None
    fitted_on: Subset | None = None
    """The rows that the rule ran on, which it flatters. Here and in every part, it is `None` if
    those rows are not in this dataset."""
    rule_out: RuleOut | None = None
    """The second threshold, if any. A case between the two goes to review."""
    recalibration: Recalibration | None = None
    unmet: Unmet | None = None

    @property
    def thresholds(self) -> list[float]:
        """Any rule-out threshold, and then the one that flags."""
        return [self.rule_out.threshold, self.threshold] if self.rule_out else [self.threshold]

    def reaches(self, score: Amount, threshold: float) -> Amount:
        """Return whether a score, or each of many, is at a threshold or on its positive side."""
        return score <= threshold if self.lower_is_positive else score >= threshold

    @property
    def is_crossed(self) -> bool:
        """Whether the rule-out threshold is the stricter. No `Analysis` has such a policy."""
        if self.rule_out is None:
            return False
        lenient, strict = self.rule_out.threshold, self.threshold
        return lenient < strict if self.lower_is_positive else lenient > strict

    def describe_cut(self, show: Callable[[float], str] = display.in_full) -> str:
        """Return what a score must meet to be flagged, such as "≥ 0.5"."""
        return f"{'≤' if self.lower_is_positive else '≥'} {show(self.threshold)}"

    def check_order(self) -> None:
        """Raise `Problem` if the two thresholds cross."""
        if self.rule_out and self.is_crossed:
            text = _(
                "The rule-out threshold, {rule_out}, cannot be stricter than the rule-in "
                "threshold, {rule_in}.",
                rule_out=display.in_full(self.rule_out.threshold),
                rule_in=display.in_full(self.threshold),
            )
            raise Problem(text)

    def with_direction(self, lower_is_positive: bool) -> "FittedPolicy":
        """Return it in that direction. A rule, a band and a calibrator do not survive a turn."""
        is_same = lower_is_positive == self.lower_is_positive
        return self if is_same else FittedPolicy(self.threshold, lower_is_positive)

    def for_other_scores(self) -> "FittedPolicy":
        """Return only its threshold and direction, since no fit holds for other scores."""
        return FittedPolicy(self.threshold, self.lower_is_positive)

    def with_rows_renamed(self, rename: Rename) -> "FittedPolicy":
        return replace(
            with_rows_renamed(self, rename),
            rule_out=self.rule_out and with_rows_renamed(self.rule_out, rename),
            recalibration=self.recalibration and with_rows_renamed(self.recalibration, rename),
            unmet=self.unmet and with_rows_renamed(self.unmet, rename),
        )


Part = TypeVar("Part", FittedPolicy, RuleOut, Recalibration, Abstaining, Unmet)


def with_rows_renamed(part: Part, rename: Rename) -> Part:
    return replace(part, fitted_on=part.fitted_on and rename(part.fitted_on))


def move_request(policy: FittedPolicy, to: float, is_rule_out: bool) -> PolicySpec:
    """Return the request that moves one threshold by hand.

    The threshold stops at the other one, and keeps its rule if it does not move at all.
    """
    rule_out = policy.rule_out.threshold if policy.rule_out else None
    moving, other = (rule_out, policy.threshold) if is_rule_out else (policy.threshold, rule_out)
    if other is not None:
        is_the_lower = is_rule_out != policy.lower_is_positive
        to = min(to, other) if is_the_lower else max(to, other)
    if to == moving:
        return NO_CHANGE
    return PolicySpec(rule_out=to) if is_rule_out else PolicySpec(to)
