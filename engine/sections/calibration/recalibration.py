"""What a calibrator was fitted on and what it makes of a threshold, in sentences and as data."""

from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...analysis.recalibration import may_flatter, probability_at
from ...base import display
from ...base.translation import N_, _
from ...metrics.calibrators import Method
from ..section import Block, Json, Section, subset_summary

_NAMES: dict[Method, str] = {
    "platt": N_("Platt scaling"),
    "isotonic": N_("isotonic regression"),
    "temperature": N_("temperature scaling"),
    "shift": N_("prevalence shift"),
}


class RecalibrationSection(Section):
    """How a model was recalibrated, which a report says before any of its numbers."""

    def blocks(self) -> Iterator[Block]:
        if sentences := describe_recalibration(self.analysis):
            yield " ".join(sentences)

    def summary(self) -> Json:
        return {"recalibration": _calibrator_summary(self.analysis)}


def method_name(method: Method) -> str:
    return _(_NAMES[method])


def method_title(method: Method) -> str:
    name = method_name(method)
    return name[0].upper() + name[1:]


def describe_recalibration(analysis: Analysis) -> list[str]:
    """Return sentences on how the model was recalibrated; none if it was not."""
    recalibration = analysis.recalibration
    if recalibration is None:
        return []
    method = method_name(recalibration.method)
    if recalibration.fitted_on is None:
        sentences = [_("Recalibrated by {method}, fitted on earlier data.", method=method)]
    else:
        rows = recalibration.fitted_on.describe() or _("all rows")
        sentences = [_("Recalibrated by {method}, fitted on {subset}.", method=method, subset=rows)]
    if may_flatter(analysis):
        sentences.append(_("Those rows are judged out of fold."))
    if recalibration.method == "temperature":
        value = display.brief(1 / recalibration.calibrator.slope)
        sentences.append(_("The temperature is {value}.", value=value))
    if (fitted_for := recalibration.calibrator.prevalence) is not None:
        share = display.stated_percent(fitted_for)
        sentences.append(_("The probabilities are for a prevalence of {share}.", share=share))
    if analysis.conditions.prevalence not in (None, fitted_for):
        sentences.append(
            _("The calibrator was not fitted for the prevalence that is assumed here.")
        )
    return sentences


def describe_probabilities_at_thresholds(analysis: Analysis) -> list[str]:
    policy = analysis.settings.policy
    at_each = [probability_at(analysis, value) for value in (policy.thresholds if policy else ())]
    match [display.percent(share) for share in at_each if share is not None]:
        case [share] if len(at_each) == 1:  # or a rule-out threshold would pass for the other
            return [_("The threshold stands for a probability of {share}.", share=share)]
        case [low, high]:
            text = N_("The thresholds stand for probabilities of {low} and {high}.")
            return [_(text, low=low, high=high)]
    return []


def _calibrator_summary(analysis: Analysis) -> Json | None:
    """Return the calibrator as JSON, with enough to compute any row's probability."""
    recalibration = analysis.recalibration
    if recalibration is None:
        return None
    calibrator, rows = recalibration.calibrator, recalibration.fitted_on
    policy = analysis.settings.policy
    summary: Json = {
        "method": recalibration.method,
        "fitted_on": rows and subset_summary(rows),
        "out_of_fold": may_flatter(analysis),
        "prevalence": calibrator.prevalence,
        "threshold_probability": policy and probability_at(analysis, policy.threshold),
    }
    if calibrator.knots:
        return summary | {"knots": calibrator.knots, "heights": calibrator.heights}
    if recalibration.method == "temperature":
        summary["temperature"] = 1 / calibrator.slope
    return summary | {"slope": calibrator.slope, "intercept": calibrator.intercept}
