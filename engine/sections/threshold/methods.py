"""How the results at a threshold were computed, for the methods of a report or a paper."""

from collections.abc import Iterator, Sequence

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _
from ...evaluators.comparison import Comparison
from ...evaluators.uncertainty import has_label_interval, resample_count
from ...inference.areas import FEWEST_FOR_DELONG
from ...inference.resampling import DRAWS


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


def on_thresholds() -> Iterator[str]:
    yield _("A score equal to the threshold is predicted positive, and tied rows move together.")
    yield _("PR-AUC is average precision, with no interpolation. ROC AUC counts a tie as half.")


def on_intervals(analysis: Analysis, is_bootstrapped: bool) -> Iterator[str]:
    yield from on_rates(analysis)
    yield _(
        "The odds ratio's interval is by MOVER on the two logits. F1, MCC, balanced accuracy and "
        "any other metric at an assumed prevalence have a seeded Bayesian bootstrap of the matrix."
    )
    yield from on_areas(analysis)
    yield from on_sampling(analysis)
    if is_bootstrapped and has_label_interval(analysis):
        yield _(
            "A label's PR-AUC has the delta method's interval, as in the table of labels. The "
            "bands on the curves are pointwise percentiles of {draws} seeded bootstrap resamples, "
            "widened to at least Wilson's interval. Any clusters are drawn whole.",
            draws=display.count(DRAWS),
        )
    elif is_bootstrapped:
        yield _(
            "PR-AUC's interval is Wilson's at the effective sample size that its variance over "
            "{draws} seeded bootstrap resamples implies. The bands on the curves are pointwise "
            "percentiles, widened to at least Wilson's interval. Any clusters are drawn whole.",
            draws=display.count(DRAWS),
        )


def on_areas(analysis: Analysis, is_plain_delong: bool = False) -> Iterator[str]:
    if all(model.is_hard for model in analysis.dataset.models):
        return
    yield on_auc(is_plain_delong)
    yield from on_partial_auc(analysis)


def on_partial_auc(analysis: Analysis) -> Iterator[str]:
    if analysis.partial_fpr is not None:
        yield _("The partial AUC is standardised by McClish's formula, and has no interval.")


def on_rates(analysis: Analysis) -> Iterator[str]:
    yield _(
        "Intervals are 95% and two-sided. Proportions have Wilson's score interval, and likelihood "
        "ratios combine those of two proportions by MOVER (Donner and Zou), with an exact bound "
        "where a cell holds three or fewer."
    )
    if (prevalence := analysis.conditions.prevalence) is not None:
        yield _(
            "Predictive values are for an assumed prevalence of {prevalence}, with intervals from "
            "those of the likelihood ratios.",
            prevalence=display.stated_percent(prevalence),
        )


def on_auc(is_plain_delong: bool = False) -> str:
    if is_plain_delong:
        return _(
            "The AUC has DeLong's interval, which needs {fewest} cases in each class and tends to "
            "be too narrow in small samples and near 1.",
            fewest=FEWEST_FOR_DELONG,
        )
    return _(
        "The AUC's interval is Wilson's at the effective sample size that DeLong's variance "
        "implies, with Student's t. This small-sample adjustment is Limen's own and unpublished."
    )


def on_sampling(analysis: Analysis) -> Iterator[str]:
    sampling = analysis.dataset.sampling
    if sampling.is_counted:
        yield _(
            "Each row stands for the number of cases in “{column}”.", column=sampling.weight_column
        )
    elif sampling.weights is not None:
        yield _("Estimates use the sampling weights in “{column}”.", column=sampling.weight_column)
    if sampling.shared_clusters is not None:
        yield _(
            "Rows with the same “{column}” were treated as one cluster, and the variance of an AUC "
            "is Obuchowski's extension of DeLong's.",
            column=sampling.cluster_column,
        )
    if sampling.is_survey:
        yield _(
            "Intervals allow for this design: those of proportions use an effective sample size "
            "from the linearised variance, with Student's t."
        )
    else:
        yield _("Cases were taken to be independent.")


def on_tuning(analysis: Analysis) -> str:
    return _(
        "Where a threshold was chosen on the same data, estimates at it are optimistic. Their "
        "intervals are widened by 0.632 of the gap to the out-of-bag value, over {draws} bootstrap "
        "resamples in which the threshold was chosen again.",
        draws=display.count(resample_count(analysis.dataset)),
    )


def on_comparisons(analysis: Analysis, pairs: Sequence[Comparison]) -> Iterator[str]:
    yield _(
        "Two models are compared on the rows that both scored. ROC AUCs have DeLong's paired test, "
        "PR-AUCs a t test by the delta method, and both an interval by MOVER from each area's own."
    )
    if analysis.dataset.sampling.is_survey:
        yield _(
            "Differences in recall and in specificity have Bonett and Price's interval and a t "
            "test, at the effective sample size, with Holm's correction over the two."
        )
    else:
        yield _(
            "Differences in recall and in specificity have Bonett and Price's interval and "
            "McNemar's exact test within the class, with Holm's correction over the two."
        )
    if any(pair.is_tuned for pair in pairs):
        yield _(
            "At tuned thresholds a difference must also hold in a joint bootstrap that chooses "
            "them again in each resample."
        )
    if len(pairs) > 1:
        yield _(
            "Across the pairs, p-values have Holm's correction for each area, and Bonferroni's for "
            "recall and specificity."
        )
