"""Which of two models is better on one class, in plain sentences."""

import math
from collections.abc import Iterator, Mapping

from ...base.translation import _
from ...evaluators.comparison import Comparison, Tuning
from ...inference.areas import FEWEST_FOR_DELONG
from ...inference.paired import Difference
from ...inference.resampling import FEWEST_FOR_BOOTSTRAP


def verdicts(comparison: Comparison, names: Mapping[str, str]) -> Iterator[str]:
    """Yield the verdict on the ranking and that on the decisions, each once it is ready."""
    differences = comparison.differences
    if roc_auc := differences["roc_auc"]:
        yield _on_ranking(roc_auc, comparison.is_suspect, names)
    if (recall := differences["recall"]) and (specificity := differences["specificity"]):
        yield _on_decisions(recall, specificity, comparison.tuning, names)


def _on_ranking(difference: Difference, is_suspect: bool, names: Mapping[str, str]) -> str:
    if math.isnan(difference.value):
        return _("ROC AUC cannot be compared: it is undefined for at least one of the models.")
    if difference.interval is None:
        return _(
            "The ROC AUCs are not tested: that needs {fewest} cases in each class, and two "
            "rankings that differ.",
            fewest=FEWEST_FOR_DELONG,
        )
    if is_suspect:
        return _("Check the directions first, since one AUC is well under 0.5.")
    if difference.winner:
        return _("{model} ranks better, beyond chance.", model=names[difference.winner])
    return _("The difference in ranking could be chance.")


def _on_decisions(
    recall: Difference, specificity: Difference, tuning: Tuning, names: Mapping[str, str]
) -> str:
    """Judge each true class apart, so that no model is praised for flagging next to nothing."""
    if recall.interval is None and specificity.interval is None:
        return _why_untested(tuning)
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


def _why_untested(tuning: Tuning) -> str:
    if tuning is Tuning.ON_SOME_ROWS:
        return _(
            "The decisions are not tested, because a threshold was tuned on rows that only overlap "
            "these. Choose it again here, or type it."
        )
    if tuning is Tuning.ON_THESE_ROWS:
        return _(
            "The decisions are not tested: at tuned thresholds that needs {fewest} cases in each "
            "class, and a rule that most resamples can meet.",
            fewest=FEWEST_FOR_BOOTSTRAP,
        )
    return _("The decisions are not tested, because there are too few clusters.")
