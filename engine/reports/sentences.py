"""Results in plain sentences, for the window and the reports alike."""

import math

from ..analysis.analysis import Analysis
from ..base import display
from ..decisions.optimism import Optimism
from ..decisions.rules import Rule
from ..inference.bootstrap import FEWEST_FOR_BOOTSTRAP
from ..inference.intervals import FEWEST_FOR_DELONG
from ..metrics.counts import METRICS
from ..metrics.multiclass import Confusion
from ..metrics.thresholds import default_threshold


def describe_accuracy(confusion: Confusion) -> str:
    tops = (f"top-{k} {display.percent(share)}" for k, share in confusion.top_k.items())
    return " · ".join((f"Accuracy {display.percent(confusion.accuracy)}", *tops))


def describe_cases(analysis: Analysis) -> str:
    """Of 1,000 cases; of more where that would hold hardly a positive."""
    size = 100_000 if analysis.figure("prevalence") < 0.005 else 1000
    cases = analysis.conditions.among(size, analysis.counts)
    if math.isnan(cases.total):
        return "Figures for the field need both classes in the file."
    positives, flagged = display.count(cases.positives), display.count(cases.flagged)
    tp, fp, fn = map(display.count, (cases.tp, cases.fp, cases.fn))
    cost = display.count(size * analysis.figure("cost"))
    return (
        f"Of {size:,} cases, {positives} are positive and {flagged} are flagged: {tp} found, "
        f"{fn} missed and {fp} false alarms, at a cost of {cost}."
    )


def describe_optimism(analysis: Analysis, optimism: Optimism) -> str:
    def compared(key: str, expected: float) -> str:
        metric = METRICS.get(key)
        name, show = (metric.name, metric.show) if metric else ("Cost a case", display.brief)
        return f"{name} is {show(analysis.figure(key))} here; expect {show(expected)} on new data."

    low, high = map(display.brief, optimism.thresholds)
    sentences = [compared(key, expected) for key, expected in optimism.expected.items()]
    sentences.append(f"The cut could have landed from {low} to {high}.")
    if optimism.unmet:
        sentences.append(f"In {display.percent(optimism.unmet)} of resamples no cut met the rule.")
    return " ".join(sentences)


def describe_threshold(analysis: Analysis, optimism: Optimism | None) -> list[str]:
    """The rule, and how far to trust what it chose."""
    sentences, rule = [analysis.describe_rule()], analysis.settings.cut.rule
    if optimism:
        sentences.append(describe_optimism(analysis, optimism))
    if rule and (missed := _missed_bound(analysis, rule)):
        sentences.append(missed)
    elif rule and rule.confidence:
        sentences.append("The guarantee is one-sided; a two-sided interval may cross its bound.")
    return sentences


def _missed_bound(analysis: Analysis, rule: Rule) -> str:
    """A threshold that was chosen on other rows need not keep to its rule on these."""
    if rule.bound is None or rule.key not in METRICS or analysis.is_tuned_here:
        return ""
    metric, value = METRICS[rule.key], analysis.figure(rule.key)
    is_missed = value > rule.bound if rule.key == "fpr" else value < rule.bound
    return f"These rows miss that bound: {metric.name} is {metric.show(value)}." * is_missed


def explain_start(analysis: Analysis) -> str:
    """Why the threshold is where it is, when that is not the familiar 0 or 0.5."""
    threshold = analysis.threshold
    is_median = threshold not in (0, 0.5) and threshold == default_threshold(analysis.ranking)
    return "The threshold starts at the median score. Drag it, or let Choose set it." * is_median


def explain_missing_intervals(analysis: Analysis) -> list[str]:
    ranking = analysis.ranking
    smaller = min(side.total for side in ranking.sides)
    if not ranking.is_counted:
        return ["There are no intervals, because the weights are fractions."]
    if ranking.why_no_curve or smaller >= FEWEST_FOR_BOOTSTRAP:
        return []
    return [
        f"An interval needs {FEWEST_FOR_DELONG} rows in each class for ROC AUC and "
        f"{FEWEST_FOR_BOOTSTRAP} for PR-AUC; the smaller class has {smaller}."
    ]
