"""What ships, in plain sentences. They read the decision, and never the view."""

from collections.abc import Iterator

from ..analysis.analysis import Analysis
from ..analysis.decider import DECISION, PROBABILITY, Decider
from ..base import display
from ..base.translation import _


def name_shipped(positive: str | None) -> str:
    if positive is None:
        return _("all classes")
    return _("“{name}” against the rest", name=display.shorten(positive, 18))


def describe_decision(analysis: Analysis) -> str:
    decider, positive = analysis.decider, analysis.decision.positive
    model = analysis.dataset.model_names(positive)[analysis.model]
    if analysis.is_hard:
        return _("Predict whatever {model} says.", model=model)
    if not isinstance(decider, Decider):
        return _("Give a row each label whose score in {model} reaches its threshold.", model=model)
    if positive is None and decider.least_confidence is None:
        return _("Predict the class that {model} scores highest.", model=model)
    if positive is None and decider.least_confidence is not None:
        return _(
            "Predict the class that {model} scores highest, or review the case if that is under "
            "{least}.",
            model=model,
            least=display.in_full(decider.least_confidence),
        )
    operator = "≤" if decider.lower_is_positive else "≥"
    test = f"{model} {operator} {display.in_full(decider.threshold)}"
    if decider.rule_out is None:
        return _("Predict {positive} when {test}.", positive=positive, test=test)
    return _(
        "Predict {positive} when {test}, and otherwise review the case when {lenient}.",
        positive=positive,
        test=test,
        lenient=f"{model} {operator} {display.in_full(decider.rule_out)}",
    )


def describe_output(analysis: Analysis) -> Iterator[str]:
    """Yield sentences on the columns that new rows gain."""
    decider = analysis.decider
    if not isinstance(decider, Decider):
        yield _("Each row gains a list of its labels, and a column for each label.")
    else:
        outcomes = display.listing((f"“{name}”" for name in decider.outcomes), 6)
        yield _(
            "Each row gains “{column}”, which is one of: {outcomes}.",
            column=DECISION,
            outcomes=outcomes,
        )
        if decider.calibrator:
            yield _("It also gains “{column}”, recalibrated.", column=PROBABILITY)
    yield _("A row with no score gets no decision.")
