"""Which of two models decides better on one class, in a plain sentence."""

from collections.abc import Iterator, Mapping

from ...base.translation import _
from ...evaluators.comparison import Comparison
from ...inference.paired import Difference
from ...inference.resampling import FEWEST_FOR_BOOTSTRAP


def verdicts(comparison: Comparison, names: Mapping[str, str]) -> Iterator[str]:
    """Yield the verdict on the decisions, once it is ready."""
    differences = comparison.differences
    if (recall := differences["recall"]) and (specificity := differences["specificity"]):
        yield _on_decisions(recall, specificity, comparison.is_tuned, names)


def _on_decisions(
    recall: Difference, specificity: Difference, is_tuned: bool, names: Mapping[str, str]
) -> str:
    """Judge each true class apart, so that no model is praised for flagging next to nothing."""
    if recall.interval is None and specificity.interval is None:
        return _why_untested(is_tuned)
    if recall.winner and recall.winner == specificity.winner:
        return _(
            "At these thresholds {model} finds more positives and raises fewer false alarms, both "
            "beyond chance.",
            model=names[recall.winner],
        )
    if recall.winner and specificity.winner:
        return _(
            "These thresholds trade one error for the other: {bold} finds more positives, and "
            "{careful} raises fewer false alarms, both beyond chance.",
            bold=names[recall.winner],
            careful=names[specificity.winner],
        )
    if recall.winner:
        model = names[recall.winner]
        return _("At these thresholds {model} finds more positives, beyond chance.", model=model)
    if specificity.winner:
        model = names[specificity.winner]
        return _(
            "At these thresholds {model} raises fewer false alarms, beyond chance.", model=model
        )
    return _("At these thresholds the differences in errors could be chance.")


def _why_untested(is_tuned: bool) -> str:
    if is_tuned:
        return _(
            "The decisions are not tested: at tuned thresholds that needs {fewest} cases in each "
            "class, and a rule that most resamples can meet.",
            fewest=FEWEST_FOR_BOOTSTRAP,
        )
    return _("The decisions are not tested, because there are too few clusters.")
