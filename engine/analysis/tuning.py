"""Finding the thresholds that a policy leaves open."""

from collections.abc import Callable
from dataclasses import replace

from ..base.errors import Problem
from ..base.translation import _
from ..dataset.subset import Subset
from ..decisions.rules import Rule, choose
from ..metrics.costs import NO_ROW_COSTS
from ..metrics.scales import ScoreScale
from ..metrics.thresholds import default_threshold
from .band import uncrossed
from .evaluation import OneVsRest
from .policy import Policy, RuleOut
from .settings import Settings


def with_threshold(policy: Policy, sample: OneVsRest, settings: Settings) -> Policy:
    return uncrossed(_with_rule_in(_with_rule_out(policy, sample, settings), sample, settings))


def _with_rule_out(policy: Policy, sample: OneVsRest, settings: Settings) -> Policy:
    out = policy.rule_out
    if out is None or out.rule is None:
        return policy
    may_return = out.has_given_way and policy.threshold is None and out.fitted_on is not None
    if out.threshold is not None and not may_return:
        is_left_behind = out.has_given_way and policy.threshold is None
        return replace(policy, rule_out=RuleOut(out.threshold)) if is_left_behind else policy
    subset = out.fitted_on or settings.subset.for_tuning(sample.dataset)
    found = RuleOut(tuned(out.rule, sample, subset, settings), out.rule, subset)
    return replace(policy, rule_out=found)


def _with_rule_in(policy: Policy, sample: OneVsRest, settings: Settings) -> Policy:
    if policy.threshold is not None:
        return policy
    if policy.rule is None:
        if sample.model.scale is not ScoreScale.RAW:  # which needs no sorting
            return replace(policy, threshold=float(sample.model.scale.from_probability(0.5)))
        # From all its rows, so that a filter or a split never moves it.
        whole = sample if sample.rows is None else sample.on(None)
        return replace(policy, threshold=default_threshold(whole.ranking))
    subset = policy.fitted_on or settings.subset.for_tuning(sample.dataset)
    return replace(policy, threshold=tuned(policy.rule, sample, subset, settings), fitted_on=subset)


def tuned(rule: Rule, sample: OneVsRest, subset: Subset, settings: Settings) -> float:
    """The threshold that the rule picks on that subset, which need not be the sample's."""

    def choose_on(own: OneVsRest) -> float:
        row_costs = own.row_costs(settings.conditions) if rule.aim == "cost" else NO_ROW_COSTS
        return choose(own.ranking, rule, settings.conditions, row_costs)

    return chosen_on(choose_on, sample, subset, settings)


def chosen_on(
    choose_on: Callable[[OneVsRest], float], sample: OneVsRest, subset: Subset, settings: Settings
) -> float:
    """Runs a rule on that subset. A failure names those rows, unless they are the ones on show."""
    own = on_subset(sample, subset, settings)
    try:
        return choose_on(own)
    except Problem as problem:
        if own is sample:
            raise
        text = _("The rule is fitted on {subset}.", subset=subset.describe() or _("all rows"))
        raise Problem(f"{text} {problem}") from None


def on_subset(sample: OneVsRest, subset: Subset, settings: Settings) -> OneVsRest:
    """The sample is that of the settings' own subset, for which it need not be sorted again."""
    return sample if subset == settings.subset else sample.on(subset.rows(sample.dataset))
