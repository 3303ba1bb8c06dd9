"""Setting a policy's two thresholds, so that they never cross."""

from dataclasses import replace

from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..decisions.rules import Rule
from .policy import Policy, RuleOut
from .settings import Settings

Said = float | Rule
"""A threshold, or the rule that is to find it."""


def as_rule_out(said: Said) -> RuleOut:
    return RuleOut(None, said) if isinstance(said, Rule) else RuleOut(float(said))


def with_rule_out(settings: Settings, said: Said | None) -> Settings:
    """For the model on show. `None` goes back to one threshold."""
    rule_out = None if said is None else as_rule_out(said)
    return settings.with_policy(replace(settings.policy, rule_out=rule_out))


def check_order(policy: Policy) -> None:
    if policy.is_crossed:
        assert policy.rule_out and policy.rule_out.threshold is not None
        assert policy.threshold is not None
        raise Problem(
            _(
                "The rule-out threshold, {rule_out}, cannot be stricter than the rule-in "
                "threshold, {rule_in}.",
                rule_out=display.in_full(policy.rule_out.threshold),
                rule_in=display.in_full(policy.threshold),
            )
        )


def uncrossed(policy: Policy) -> Policy:
    """Where a rule makes the two overlap, the rule-out threshold gives way and meets the other.

    That clears fewer cases, which is the safe side. Two numbers that cross can only be a slip.
    """
    if not (policy.rule_out and policy.is_crossed):
        return policy
    if not (policy.rule or policy.rule_out.rule):
        check_order(policy)
    out = policy.rule_out
    met = replace(out, threshold=policy.threshold, has_given_way=out.rule is not None)
    return replace(policy, rule_out=met)


def moved(policy: Policy, to: float, is_rule_out: bool) -> Policy:
    """With one threshold moved by hand. It stops at the other, and keeps its rule if it stays."""
    own, other = policy.threshold, policy.rule_out.threshold if policy.rule_out else None
    if is_rule_out:
        own, other = other, own
    if other is not None:
        is_the_lower = is_rule_out != policy.lower_is_positive
        to = min(to, other) if is_the_lower else max(to, other)
    if to == own:
        return policy
    return replace(policy, rule_out=RuleOut(to)) if is_rule_out else policy.at(to)
