"""What ships, in plain sentences. They read the decision, and never the view."""

from collections.abc import Iterator
from dataclasses import replace

from ..analysis.analysis import Analysis
from ..analysis.decider import DECISION, PROBABILITY
from ..base import display
from ..base.translation import N_, _
from ..dataset.merging import SCORES
from .dataset.descriptions import describe_formula


def name_shipped(positive: str | None) -> str:
    if positive is None:
        return _("all classes")
    return _("“{name}” against the rest", name=display.shorten(positive, 18))


def describe_decision(analysis: Analysis) -> str:
    policies, positive = analysis.model_policies, analysis.decision.positive
    model = analysis.dataset.model_names(positive)[analysis.model]
    if analysis.is_hard:
        return _("Predict whatever {model} says.", model=model)
    if analysis.decision.labels:
        return _("Give a row each label whose score in {model} reaches its threshold.", model=model)
    if positive is None:
        if policies.abstaining is None:
            return _("Predict the class that {model} scores highest.", model=model)
        return _(
            "Predict the class that {model} scores highest, or review the case if that is under "
            "{least}.",
            model=model,
            least=display.in_full(policies.abstaining.least),
        )
    policy = policies.by_target[positive]
    test = f"{model} {policy.describe_cut()}"
    if policy.rule_out is None:
        return _("Predict {positive} when {test}.", positive=positive, test=test)
    lenient = replace(policy, threshold=policy.rule_out.threshold)
    text = N_("Predict {positive} when {test}, and otherwise review the case when {lenient}.")
    return _(text, positive=positive, test=test, lenient=f"{model} {lenient.describe_cut()}")


def describe_output(analysis: Analysis) -> Iterator[str]:
    """Yield sentences on the columns that new rows gain."""
    decider, positive = analysis.decider, analysis.decision.positive
    yield from filter(None, [describe_formula(analysis)])
    if analysis.decision.labels:
        yield _("Each row gains a list of its labels, and a column for each label.")
    else:
        outcomes = display.listing((f"“{name}”" for name in decider.outcomes(positive)), 6)
        yield _(
            "Each row gains “{column}”, which is one of: {outcomes}.",
            column=DECISION,
            outcomes=outcomes,
        )
        if decider.policies.calibrator(positive):
            yield _("It also gains “{column}”, recalibrated.", column=PROBABILITY)
    yield _("A row with no score gets no decision.")
    if merging := analysis.dataset.merging:
        yield describe_unmerged(merging.how)


def describe_unmerged(how: str) -> str:
    text = N_("This decides each record alone: give one for each cluster, with its {score} score.")
    return _(text, score=_(SCORES[how]).lower())
