"""What a calibrator was fitted on and what it makes of a threshold, in sentences and as data."""

from typing import Any

from ...analysis.analysis import Analysis
from ...analysis.recalibration import may_flatter, probability_at
from ...base import display
from ...base.translation import N_, _
from ...metrics.calibrators import Method

_NAMES: dict[Method, str] = {
    "platt": N_("Platt scaling"),
    "isotonic": N_("isotonic regression"),
    "temperature": N_("temperature scaling"),
    "shift": N_("prevalence shift"),
}


def method_name(method: Method) -> str:
    return _(_NAMES[method])


def method_title(method: Method) -> str:
    name = method_name(method)
    return name[0].upper() + name[1:]


def describe_recalibration(analysis: Analysis) -> list[str]:
    """Return sentences on how the model was recalibrated; none if it was not."""
    recalibration = analysis.recalibration
    if recalibration is None or recalibration.calibrator is None:
        return []
    method = method_name(recalibration.method)
    if recalibration.fitted_on is None:
        fitted = _("Recalibrated by {method}, fitted on earlier data.", method=method)
    elif subset := recalibration.fitted_on.describe():
        fitted = _("Recalibrated by {method}, fitted on {subset}.", method=method, subset=subset)
    else:
        fitted = _("Recalibrated by {method}, fitted on all rows.", method=method)
    sentences = [fitted]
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


def _threshold_probabilities(analysis: Analysis) -> tuple[float | None, float | None]:
    """Return the calibrated probabilities of the rule-out threshold and of the threshold."""
    policy = analysis.settings.policy
    if policy is None:
        return None, None
    rule_out = policy.rule_out.threshold if policy.rule_out else None
    return probability_at(analysis, rule_out), probability_at(analysis, policy.threshold)


def describe_probabilities_at_thresholds(analysis: Analysis) -> list[str]:
    clearing, flagging = _threshold_probabilities(analysis)
    if flagging is None:
        return []
    if clearing is None:
        share = display.percent(flagging)
        return [_("The threshold stands for a probability of {share}.", share=share)]
    return [
        _(
            "The thresholds stand for probabilities of {low} and {high}.",
            low=display.percent(clearing),
            high=display.percent(flagging),
        )
    ]


def recalibration_summary(analysis: Analysis) -> dict[str, Any] | None:
    """Return the calibrator as JSON, with enough to compute any row's probability."""
    recalibration = analysis.recalibration
    if recalibration is None or recalibration.calibrator is None:
        return None
    calibrator, rows = recalibration.calibrator, recalibration.fitted_on
    summary: dict[str, Any] = {
        "method": recalibration.method,
        "fitted_on": rows
        and {
            "split": rows.split,
            "slice": ", ".join(condition.describe() for condition in rows.filters) or None,
        },
        "out_of_fold": may_flatter(analysis),
        "prevalence": calibrator.prevalence,
        "threshold_probability": _threshold_probabilities(analysis)[1],
    }
    if calibrator.knots:
        return summary | {"knots": calibrator.knots, "heights": calibrator.heights}
    if recalibration.method == "temperature":
        summary["temperature"] = 1 / calibrator.slope
    return summary | {"slope": calibrator.slope, "intercept": calibrator.intercept}
