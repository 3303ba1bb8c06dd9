"""The total cost, as sentences, tables and the JSON give it."""

import math

from ...analysis.analysis import Analysis
from ...analysis.costs import cost_in_review, costs_without_model, policy_cost
from ...base import display
from ...base.translation import _


def is_about_money(analysis: Analysis) -> bool:
    """Whether costs were given or are sought. Otherwise the total is only a count of errors."""
    rules = (policy.rule for policy in analysis.policies)
    return analysis.conditions.has_costs or any(rule and rule.aim == "cost" for rule in rules)


def describe_total(analysis: Analysis) -> list[str]:
    if not is_about_money(analysis) or not len(analysis.sample):
        return []
    nothing, everything = costs_without_model(analysis.sample, analysis.conditions)
    if math.isnan(total := policy_cost(analysis.sample, analysis.policy, analysis.conditions)):
        return []
    text = _(
        "{metric} is {cost}, against {nothing} for flagging nothing and {everything} for flagging "
        "everything.",
        metric=analysis.conditions.at_prevalence(_("Total cost")),
        cost=display.count(total),
        nothing=display.count(nothing),
        everything=display.count(everything),
    )
    return [text]


def describe_review_cost(analysis: Analysis) -> list[str]:
    """Return a sentence on the part of the total that is for the cases in review, if any."""
    if analysis.band is None or analysis.band.is_closed or not describe_total(analysis):
        return []
    cost = display.count(cost_in_review(analysis.sample, analysis.policy, analysis.conditions))
    if analysis.conditions.cost_review is not None:
        return [_("The reviews make up {cost} of the total cost.", cost=cost)]
    return [
        _("A review that found every positive would take {cost} off the total cost.", cost=cost)
    ]


def cost_summary(analysis: Analysis) -> dict[str, float]:
    nothing, everything = costs_without_model(analysis.sample, analysis.conditions)
    return {
        "cost": analysis.figure("cost"),
        "total_cost": policy_cost(analysis.sample, analysis.policy, analysis.conditions),
        "total_cost_flagging_nothing": nothing,
        "total_cost_flagging_everything": everything,
    }
