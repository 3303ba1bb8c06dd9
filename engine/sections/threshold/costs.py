"""The total cost, as sentences, tables and the JSON give it."""

import math

from ...analysis.analysis import Analysis
from ...analysis.costs import Totals, cost_in_review, policy_cost, totals
from ...base import display
from ...base.translation import _


def is_about_money(analysis: Analysis) -> bool:
    """Otherwise the total cost is only the number of errors, and goes unsaid."""
    rules = (policy.rule for policy in analysis.policies)
    return analysis.conditions.has_costs or any(rule and rule.aim == "cost" for rule in rules)


def totals_of(analysis: Analysis) -> Totals:
    sample, conditions = analysis.sample, analysis.conditions
    costs = totals(sample, analysis.threshold, conditions)
    return costs._replace(at_threshold=policy_cost(sample, analysis.policy, conditions))


def describe_total(analysis: Analysis) -> list[str]:
    if not is_about_money(analysis) or not len(analysis.sample):
        return []
    costs = totals_of(analysis)
    if math.isnan(costs.at_threshold):
        return []
    text = _(
        "{metric} is {cost}, against {nothing} for flagging nothing and {everything} for flagging "
        "everything.",
        metric=analysis.conditions.at_prevalence(_("Total cost")),
        cost=display.count(costs.at_threshold),
        nothing=display.count(costs.flagging_nothing),
        everything=display.count(costs.flagging_everything),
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
    costs = totals_of(analysis)
    return {
        "cost": analysis.figure("cost"),
        "total_cost": costs.at_threshold,
        "total_cost_flagging_nothing": costs.flagging_nothing,
        "total_cost_flagging_everything": costs.flagging_everything,
    }
