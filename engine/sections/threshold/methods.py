"""How the results at a threshold were computed, for the methods of a report or a paper."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...analysis.costs import is_review_priced
from ...base import display
from ...base.translation import _
from ...dataset.follow_up import describe_follow_up
from ...evaluators.uncertainty import resample_count
from ...inference.resampling import DRAWS
from ..dataset.descriptions import describe_counting
from ..unlabelled.section import describe_method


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
    if is_review_priced(analysis.policy, conditions):
        yield _("A case in review costs one review instead, whatever its class.")
    if conditions.prevalence is not None:
        yield _(
            "At the assumed prevalence, the total cost is that of as many cases from the field."
        )


def on_thresholds() -> Iterator[str]:
    yield _("A score equal to the threshold is predicted positive, and tied rows move together.")
    yield _("PR-AUC is average precision, with no interpolation. ROC AUC counts a tie as half.")


def on_intervals(analysis: Analysis, is_bootstrapped: bool) -> Iterator[str]:
    yield from on_rates(analysis)
    yield _(
        "F1 has the interval of Jaccard's index, of which it is a function. Other metrics of the "
        "matrix, cost and net benefit combine those of recall, specificity and prevalence by MOVER."
    )
    conditions = analysis.conditions
    if any(conditions.cost_columns) or is_review_priced(analysis.policy, conditions):
        yield _("A cost that differs by row has a gamma interval (Fay & Feuer 1997).")
    yield from on_areas(analysis)
    yield from on_sampling(analysis)
    if is_bootstrapped:
        yield _(
            "The bands on the curves are pointwise percentiles of {draws} seeded bootstrap "
            "resamples, widened to at least Wilson's interval. Any clusters are drawn whole.",
            draws=display.count(DRAWS),
        )


def on_areas(analysis: Analysis) -> Iterator[str]:
    if not analysis.has_scores:
        return
    yield _(
        "The intervals of ROC AUC and PR-AUC are Wilson's, with Student's t, at the effective "
        "sample size that DeLong's variance or the delta method's implies. This adjustment is "
        "Limen's own, for small samples and areas near 1, where DeLong's interval is too narrow."
    )
    yield _(
        "KS has the interval of Youden's J at its cut, lowered for being the best of all cuts. "
        "That of the EER is by MOVER along the ROC curve."
    )
    yield from on_requested(analysis)


def on_requested(analysis: Analysis) -> Iterator[str]:
    at_fpr, partial_fpr = analysis.fprs
    models = [] if analysis.is_aggregate else analysis.each_model()
    rules = (model.policy.rule for model in models if model.is_tuned_here)
    if at_fpr or any(rule and rule.only_fpr is not None for rule in rules):
        yield _(
            "The interval of recall at an FPR adds to Wilson's, by MOVER, the binomial uncertainty "
            "of the cut that has that FPR."
        )
    if partial_fpr is not None:
        yield _(
            "The partial AUC is also given standardised (McClish 1989). Its interval is Wilson's, "
            "from the variance of truncated placement values (Dodd & Pepe 2003)."
        )


def on_rates(analysis: Analysis) -> Iterator[str]:
    yield _(
        "Intervals are 95% and two-sided. Proportions have the score interval (Wilson 1927), and "
        "likelihood ratios combine those of two proportions by MOVER (Donner & Zou 2012), with an "
        "exact bound where a cell holds three or fewer (Brown et al. 2001)."
    )
    if (prevalence := analysis.conditions.prevalence) is not None:
        yield _(
            "Predictive values are for an assumed prevalence of {prevalence}, with intervals from "
            "those of the likelihood ratios.",
            prevalence=display.stated_percent(prevalence),
        )


def on_sampling(analysis: Analysis) -> Iterator[str]:
    sampling = analysis.dataset.sampling
    if analysis.dataset.counting:
        yield from describe_counting(analysis)
    elif sampling.is_counted:
        yield _(
            "Each row stands for the number of cases in “{column}”.", column=sampling.weight_column
        )
    elif sampling.weight_column:
        yield _("Estimates use the sampling weights in “{column}”.", column=sampling.weight_column)
    if sampling.cluster_column and sampling.shared_clusters is not None:
        yield _(
            "Rows with the same “{column}” were treated as one cluster, and the variance of an AUC "
            "is the extension of DeLong's to clusters (Obuchowski 1997).",
            column=sampling.cluster_column,
        )
    if analysis.dataset.merging:
        yield analysis.dataset.merging.note
    yield from describe_method(analysis)
    if analysis.dataset.follow_up:
        yield describe_follow_up(analysis.dataset.follow_up)
    if sampling.is_survey and (sampling.clusters is not None or not analysis.dataset.strata):
        yield _(
            "Intervals allow for this design: those of proportions use an effective sample size "
            "from the linearised variance, with Student's t (after Korn & Graubard 1998), made "
            "smaller where clusters are few or weights uneven."
        )
    else:
        yield _("Cases were taken to be independent.")


def on_tuning(analysis: Analysis) -> str:
    return _(
        "Where a threshold was chosen on the same data, estimates at it are optimistic. Their "
        "intervals are widened by 0.632 of the gap to the out-of-bag value, over {draws} bootstrap "
        "resamples in which the threshold was chosen again (after Efron 1983).",
        draws=display.count(resample_count(analysis.dataset)),
    )
