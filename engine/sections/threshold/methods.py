"""How guarantees and costs were worked out, for the methods of a report or a paper."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...base.translation import _


def on_guarantees(analysis: Analysis) -> Iterator[str]:
    policies = analysis.policies
    rules = [end.rule for policy in policies for end in (policy, policy.rule_out) if end]
    guaranteed = [rule.bounds for rule in rules if rule and rule.confidence]
    keys = {bound.key for bounds in guaranteed for bound in bounds}
    has_rates = bool(keys & {"recall", "specificity", "fpr"})
    if has_rates and analysis.dataset.sampling.is_survey:
        yield _(
            "A guarantee on recall or FPR is a one-sided exact test at the effective sample size."
        )
    elif has_rates:
        yield _("A guarantee on recall or FPR cuts at a binomial order statistic.")
    if "flagged_share" in keys:
        yield _("A guarantee on the share flagged cuts at a binomial order statistic of all rows.")
    if "precision" in keys:
        yield _(
            "A guarantee on precision keeps the thresholds, from a grid laid out without the "
            "labels, that pass Holm's procedure."
        )
    if "npv" in keys:
        yield _(
            "A guarantee on NPV keeps the thresholds, from a grid laid out without the "
            "labels, that pass Holm's procedure."
        )
    if any(len(bounds) > 1 for bounds in guaranteed):
        yield _("Bounds that are guaranteed together share the risk equally (Bonferroni).")


def on_costs(analysis: Analysis) -> Iterator[str]:
    conditions = analysis.conditions
    if not conditions.has_costs:
        return
    yield _(
        "The total cost adds up the cost of each false alarm and each miss, times any weight of "
        "its row. A right call costs nothing."
    )
    if conditions.prevalence is not None:
        yield _(
            "At the assumed prevalence, the total cost is that of as many cases from the field."
        )
