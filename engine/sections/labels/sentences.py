"""What there is to say of all labels at once."""

import math
from collections.abc import Iterator

import numpy as np

from ...analysis.analysis import CLEARLY_REVERSED, Analysis
from ...analysis.results import if_ready
from ...base import display
from ...base.translation import _, ngettext
from ...evaluators.multilabel import MultilabelEvaluator
from ...evaluators.uncertainty import resample_count
from ...inference.averages import FEWEST_IN_A_TERM, MOST_UNKNOWN
from ...inference.rates import FEWEST_CLUSTERS
from ...metrics.multilabel import LabelMetrics


def describe_labels(metrics: LabelMetrics) -> str:
    """Return the answer in one sentence."""
    if math.isnan(metrics.subset_accuracy):
        return _("There are no rows.")
    share, f1 = display.percent(metrics.subset_accuracy), metrics.of_each("f1")
    f1 = np.where(metrics.counts.positives > 0, f1, np.nan)
    if np.isnan(f1).all() or np.nanmin(f1) == np.nanmax(f1):
        return _("{share} of the rows have every label right.", share=share)
    weakest = int(np.nanargmin(f1))
    return _(
        "{share} of the rows have every label right; F1 averages {mean} over the labels, and is "
        "lowest for “{label}”, at {least}.",
        share=share,
        mean=display.percent(metrics.average("f1", "macro")),
        label=display.shorten(metrics.names[weakest]),
        least=display.percent(float(f1[weakest])),
    )


def describe_thresholds(analysis: Analysis) -> str:
    if analysis.is_hard:
        return _("These are hard predictions, with no thresholds.")
    policies = analysis.target_policies
    first, ruled = policies[0], sum(policy.rule is not None for policy in policies)
    if first.rule and all((p.rule, p.fitted_on) == (first.rule, first.fitted_on) for p in policies):
        rule = first.rule.describe()
        if first.fitted_on is None:
            return _("Each label's threshold was chosen for {rule} on earlier data.", rule=rule)
        rows = first.fitted_on.describe() or _("all rows")
        return _("Each label's threshold was chosen for {rule} on {rows}.", rule=rule, rows=rows)
    if ruled:
        return _(
            "Each label has its own threshold; a rule chose that of {ruled} of the {count}.",
            ruled=display.count(ruled),
            count=display.count(len(policies)),
        )
    cuts = {(policy.lower_is_positive, policy.threshold) for policy in policies}
    if len(cuts) > 1:
        return _("Each label has its own threshold.")
    return _("Every label is predicted at a score {test}.", test=first.describe_cut())


def label_caveats(evaluator: MultilabelEvaluator) -> Iterator[str]:
    """Yield whatever keeps the metrics from being taken at face value."""
    analysis, metrics = evaluator.analysis, evaluator.metrics()
    uncertainty = if_ready(evaluator.uncertainty)
    if unmet := analysis.unmet:
        name, reason = next(iter(unmet.items()))
        yield _(
            "What was asked of all labels could not be done for {labels}. For “{label}”: {reason}",
            labels=_few(list(unmet)),
            label=display.shorten(name),
            reason=reason,
        )
    if uncertainty and uncertainty.out_of_bag:
        yield _(
            "Thresholds tuned on these rows flatter them: expect a macro F1 of {expected} on new "
            "data.",
            expected=display.percent(uncertainty.out_of_bag["macro_f1"]),
        )
    elif uncertainty and _is_tuned_here(analysis):
        yield _(
            "Thresholds tuned on these rows flatter them, and the intervals do not allow for it."
        )
    if analysis.conditions.prevalence is not None:
        yield _(
            "The assumed prevalence holds for each label's own metrics. Those of all labels at "
            "once are as in the file."
        )
    if any(policy.rule_out for policy in analysis.target_policies):
        yield _("Where a label has two thresholds, a case in review counts here as not flagged.")
    yield from describe_reversals(metrics)
    if absent := [metrics.names[index] for index in np.flatnonzero(metrics.counts.positives == 0)]:
        yield ngettext(
            "No row has the label {labels}, so averages leave out its undefined metrics.",
            "No row has the labels {labels}, so averages leave out their undefined metrics.",
            len(absent),
            labels=_few(absent),
        )
    if "subset_accuracy" in (withheld := evaluator.estimates().withheld):
        yield _("An interval needs {fewest} clusters of like weight.", fewest=FEWEST_CLUSTERS)
    elif withheld:
        yield _(
            "An average has no interval if over {share} of it rests on labels with under {fewest} "
            "independent cases.",
            share=display.stated_percent(MOST_UNKNOWN),
            fewest=FEWEST_IN_A_TERM,
        )


def describe_reversals(metrics: LabelMetrics) -> Iterator[str]:
    if len(low := np.flatnonzero(metrics.of_each("roc_auc") < CLEARLY_REVERSED)):
        yield _(
            "The ROC AUC is well under 0.5 for {labels}: check the direction.",
            labels=_few([metrics.names[index] for index in low]),
        )


def _is_tuned_here(analysis: Analysis) -> bool:
    return any(policy.fitted_on == analysis.subset for policy in analysis.target_policies)


def _few(names: list[str]) -> str:
    return display.listing((display.shorten(name, 24) for name in names), 4)


def label_methods(analysis: Analysis) -> Iterator[str]:
    yield _(
        "Each label is judged at its own threshold, on the rows where it is known. Macro averages "
        "weigh labels alike, weighted ones by support, and micro ones pool every decision. Subset "
        "accuracy is the share of rows with every known label right, and Hamming loss the share of "
        "decisions that are wrong."
    )
    yield _(
        "A label that is true somewhere and never predicted has precision 0 in an average. Any "
        "other undefined metric is left out of it."
    )
    yield _(
        "Intervals of averages, of Hamming loss and of PR-AUC come from the delta method, widened "
        "for small samples, with a row's labels kept together. Those of single labels are not "
        "adjusted for multiplicity."
    )
    if any(map(_is_tuned_here, analysis.each_model())):
        yield _(
            "Where a threshold was chosen on the same data, estimates at it are optimistic. It was "
            "chosen again in {draws} bootstrap resamples. A label's intervals are widened by 0.632 "
            "of the gap to the out-of-bag value, and those of all labels at once by the whole gap.",
            draws=display.count(resample_count(analysis.dataset)),
        )
