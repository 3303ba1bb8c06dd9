"""Results in plain sentences, for the window and the reports alike."""

import math
from collections.abc import Sequence

from ...analysis.analysis import Analysis
from ...analysis.costs import is_review_priced
from ...base import display
from ...base.translation import N_, _, ngettext
from ...decisions.bands import either
from ...decisions.optimism import Optimism
from ...decisions.rules import Rule
from ...evaluators.estimates import BinaryEstimates, Estimates
from ...evaluators.groups import GroupResult
from ...inference.curves import FEWEST_IN_PARTIAL_AUC
from ...inference.rates import FEWEST_CLUSTERS, is_enough
from ...metrics.conditions import Conditions
from ...metrics.registry import MATRIX_METRICS
from ...metrics.scales import ScoreScale
from ...metrics.thresholds import default_threshold
from ..band.section import clearing_operator, explain_other_metrics
from ..calibration.recalibration import describe_probabilities_at_thresholds
from ..names import name_of, shown_as
from ..table import estimate_cell

_RULE_OUT = N_("Clear a case when {test}."), N_("Rule out a case when {test}.")


def describe_rates(analysis: Analysis, estimates: Estimates) -> str:
    """Return the answer in one sentence: the shares of each class that are called right."""
    recall, specificity = (estimate_cell(estimates[key]) for key in ("recall", "specificity"))
    if not estimates.row_count:
        return analysis.sample.why_empty
    positive = display.shorten(analysis.evaluation.class_names[0])
    if recall.why:
        text = N_("No case is “{positive}”, and it clears {share}.")
        return _(text, positive=positive, share=specificity)
    if specificity.why:
        text = N_("Every case is “{positive}”, and it finds {share}.")
        return _(text, positive=positive, share=recall)
    text = N_("Finds {recall} of the “{positive}” cases, and clears {specificity} of the rest.")
    return _(text, recall=recall, positive=positive, specificity=specificity)


def describe_cases(analysis: Analysis) -> str:
    """Return what happens to 1,000 cases, or to more where that would hold hardly a positive."""
    if not len(analysis.sample):
        return analysis.sample.why_empty
    size = 100_000 if analysis.figure("prevalence") < 0.005 else 1000
    cases = analysis.conditions.among(size, analysis.counts)
    if math.isnan(cases.total):
        return _("Metrics for the field need both classes in the file.")
    positives, tp, fp = (round(getattr(cases, key)) for key in ("positives", "tp", "fp"))
    flagged, fn, count = tp + fp, positives - tp, display.count
    return _(
        "Of {size} cases, {positives} and {flagged}: {tp}, {fn} and {fp}, at a cost of {cost}.",
        size=count(size),
        positives=ngettext("{n} is positive", "{n} are positive", positives, n=count(positives)),
        flagged=ngettext("{n} is flagged", "{n} are flagged", flagged, n=count(flagged)),
        tp=ngettext("{n} found", "{n} found", tp, n=count(tp)),
        fn=ngettext("{n} missed", "{n} missed", fn, n=count(fn)),
        fp=ngettext("{n} false alarm", "{n} false alarms", fp, n=count(fp)),
        cost=count(size * analysis.figure("cost")),
    )


def describe_rule(analysis: Analysis) -> str:
    policy, model, positive = analysis.policy, analysis.name, analysis.evaluation.class_names[0]
    blanks = {"positive": positive, "model": model, "test": f"{model} {policy.describe_cut()}"}
    if analysis.is_hard:
        return _("Predict {positive} where {model} says so.", **blanks)
    if policy.rule is None:
        return _("Predict {positive} when {test}.", **blanks)
    blanks["rule"] = policy.rule.describe()
    if analysis.is_tuned_here:
        return _("Predict {positive} when {test}, chosen for {rule}.", **blanks)
    if policy.fitted_on is None:
        return _("Predict {positive} when {test}, chosen for {rule} on earlier data.", **blanks)
    blanks["rows"] = policy.fitted_on.describe() or _("all rows")
    return _("Predict {positive} when {test}, chosen for {rule} on {rows}.", **blanks)


def describe_policy(analysis: Analysis) -> str:
    """Return what is done with each score: the rule, and any band for review."""
    review = [_("Review those in between.")] if analysis.band else []
    return " ".join([describe_rule(analysis), *describe_rule_out(analysis), *review])


def describe_tuning(analysis: Analysis) -> str:
    """Return the rule in force, and the rows that it was fitted on unless they are these."""
    policy = analysis.settings.policy
    if policy is None or policy.rule is None:
        return ""
    rule = policy.rule.describe()
    if analysis.is_tuned_here:
        return _("Chosen for {rule}", rule=rule)
    if policy.fitted_on is None:
        return _("Chosen for {rule} on earlier data", rule=rule)
    rows = policy.fitted_on.describe() or _("all rows")
    return _("Chosen for {rule} on {rows}", rule=rule, rows=rows)


def describe_rule_out(analysis: Analysis) -> list[str]:
    """Return sentences on which cases are cleared and how that was chosen; none without a band."""
    if analysis.band is None:
        return []
    lenient, operator = analysis.at_rule_out(), clearing_operator(analysis.ranking)
    test = f"{analysis.name} {operator} {display.in_full(lenient.threshold)}"
    sentences = [either(*_RULE_OUT, test=test)]
    rule_out = analysis.policy.rule_out
    if rule_out and rule_out.rule and rule_out.has_given_way:
        text = _(
            "Its rule, {rule}, would pass the other threshold, so it stops there.",
            rule=rule_out.rule.describe(),
        )
        sentences.append(text)
    elif rule_out and rule_out.rule:
        sentences.append(f"{describe_tuning(lenient)}.")
    return sentences


def _here_and_expected(analysis: Analysis, key: str, expected: float) -> str:
    if key == "cost":
        total = display.count(expected * analysis.counts.total)
        if is_review_priced(analysis.policy, analysis.conditions):
            return _("With no review, as many new cases should cost {cost}.", cost=total)
        return _("On as many new cases, expect a cost of {cost}.", cost=total)
    return _(
        "{metric} is {here} here; expect {expected} on new data.",
        metric=name_of(key, Conditions(beta=analysis.conditions.beta)),
        here=shown_as(key)(analysis.figure(key)),
        expected=shown_as(key)(expected),
    )


def describe_optimism(analysis: Analysis, optimism: Optimism) -> str:
    sentences = [_here_and_expected(analysis, *pair) for pair in optimism.expected.items()]
    low, high = map(display.brief, optimism.thresholds)
    sentences.append(_("The cut could have landed from {low} to {high}.", low=low, high=high))
    if optimism.unmet:
        share = display.percent(optimism.unmet)
        sentences.append(_("In {share} of resamples no cut met the rule.", share=share))
    return " ".join(sentences)


def describe_threshold(
    analysis: Analysis, optimism: Optimism | None, splits: Sequence[GroupResult] = ()
) -> list[str]:
    """Return the rule, and how far to trust what it chose."""
    trust = _describe_trust(analysis, optimism, splits)
    sentences = [describe_rule(analysis), *describe_probabilities_at_thresholds(analysis), *trust]
    if analysis.band:
        of_rule_out = _describe_trust(analysis.at_rule_out(), None, ())
        unsaid = (sentence for sentence in of_rule_out if sentence not in trust)
        about_band = *describe_rule_out(analysis), *unsaid, explain_other_metrics(analysis)
        sentences.append(" ".join(about_band))
    return sentences


def _describe_trust(
    analysis: Analysis, optimism: Optimism | None, splits: Sequence[GroupResult]
) -> list[str]:
    rule = analysis.policy.rule
    if rule is None:
        return []
    sentences = [describe_optimism(analysis, optimism)] if optimism else []
    sentences += _beside_tuning_rows(analysis, rule, splits)
    missed = describe_missed_bounds(analysis)
    sentences += missed
    if rule.confidence and not missed:
        sentences.append(_("The guarantee is one-sided; a two-sided interval may cross its bound."))
    return sentences


def _beside_tuning_rows(analysis: Analysis, rule: Rule, splits: Sequence[GroupResult]) -> list[str]:
    fitted_on, subset = analysis.policy.fitted_on, analysis.subset
    if fitted_on is None or fitted_on.filters != subset.filters or analysis.is_tuned_here:
        return []
    return [
        _(
            "{metric} is {there} on {split}, and {here} here.",
            metric=name_of(key, Conditions(beta=analysis.conditions.beta)),
            there=shown_as(key)(split.estimates.value(key)),
            split=split.name,
            here=shown_as(key)(analysis.figure(key)),
        )
        for split in splits
        if split.name == fitted_on.split
        for key in rule.metrics
    ]


def describe_missed_bounds(analysis: Analysis) -> list[str]:
    """Return a sentence on each bound that is missed, as when the rule ran on other rows."""
    rule = analysis.policy.rule
    if rule is None:
        return []
    return [
        _(
            "These rows miss that bound: {metric} is {value}.",
            metric=name_of(bound.key),
            value=shown_as(bound.key)(analysis.figure(bound.key)),
        )
        for bound in rule.bounds
        if bound.key in MATRIX_METRICS and not math.isnan(analysis.figure(bound.key))
        if not bound.is_met(analysis.counts, analysis.conditions)
    ]


def explain_start(analysis: Analysis) -> str:
    """Return why the threshold is where it is, when that is neither 0 nor even odds."""
    threshold = analysis.threshold
    if (
        threshold == 0
        or analysis.is_hard
        or analysis.ranking.scale is not ScoreScale.RAW
        or threshold != default_threshold(analysis.ranking)
    ):
        return ""
    return _("The threshold starts at the median score. Drag it, or let Choose set it.")


def explain_missing_intervals(estimates: BinaryEstimates) -> list[str]:
    ranking = estimates.ranking
    if ranking.why_no_curve:
        return []
    if not is_enough(smaller := min(ranking.class_sizes), FEWEST_CLUSTERS):
        text = N_(
            "An area's interval needs {fewest} rows in each class; the smaller has {smaller}."
        )
        if ranking.survey:
            text = N_(
                "An interval needs {fewest} independent cases in a class. With its clusters and "
                "weights, the smaller class is worth {smaller}."
            )
        return [_(text, fewest=FEWEST_CLUSTERS, smaller=display.count(round(smaller, 1)))]
    if "partial_auc" in estimates.requested and not estimates["partial_auc"].interval:
        text = N_("The partial AUC's interval needs {fewest} independent negatives within its FPR.")
        return [_(text, fewest=FEWEST_IN_PARTIAL_AUC)]
    return []
