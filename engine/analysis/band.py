"""Requests about a policy's two thresholds, which never cross."""

from ..decisions.rules import Rule
from .policy import NO_CHANGE, FittedPolicy, PolicySpec
from .settings import Settings


def with_rule_out(settings: Settings, rule_out: float | Rule | None) -> Settings:
    """Request a rule-out threshold for the policy in view. `None` goes back to one threshold."""
    return settings.requesting(PolicySpec(rule_out=rule_out))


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
