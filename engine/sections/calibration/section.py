"""Whether the probabilities can be believed: as a sentence, a table and plain data."""

import math
from collections.abc import Iterator
from typing import Any

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import N_, _
from ...inference.calibration import FEWEST_CASES, Reliability, Withheld
from ...inference.calibration_verdict import verdict_on
from ...metrics.calibration import LEAST_CHANCE
from ..table import Cell, ResultTable, number_cell
from ..threshold.tables import footnote
from .probabilities import Calibrations

_NAMES = {
    "observed_to_expected": N_("Observed / expected"),
    "intercept": N_("Intercept (ideal 0)"),
    "slope": N_("Slope (ideal 1)"),
    "ece": N_("ECE"),
    "ece_if_calibrated": N_("ECE if perfect"),
    "log_loss": N_("Log loss"),
    "brier": N_("Brier score"),
    "miscalibration": N_("Brier: miscalibration"),
    "discrimination": N_("Brier: discrimination"),
    "uncertainty": N_("Brier: uncertainty"),
}
_OF_THE_LINE = "observed_to_expected", "intercept", "slope"
_PARTS_OF_BRIER = "miscalibration", "discrimination", "uncertainty"
_FAULTS = {
    (1, 0): N_(
        "The probabilities are too high: they average {predicted}, and {observed} came true."
    ),
    (-1, 0): N_(
        "The probabilities are too low: they average {predicted}, and {observed} came true."
    ),
    (0, 1): N_("The probabilities are too extreme: the model is surer than it should be."),
    (0, -1): N_("The probabilities are too cautious: the model could be surer than it is."),
    (1, 1): N_(
        "The probabilities are too high and too extreme: they average {predicted}, and "
        "{observed} came true."
    ),
    (1, -1): N_(
        "The probabilities are too high and vary too little: they average {predicted}, and "
        "{observed} came true."
    ),
    (-1, 1): N_(
        "The probabilities are too low and too extreme: they average {predicted}, and "
        "{observed} came true."
    ),
    (-1, -1): N_(
        "The probabilities are too low and vary too little: they average {predicted}, and "
        "{observed} came true."
    ),
    (0, 0): N_("The probabilities are wrong in places: the curve strays from the diagonal."),
}
"""By the verdict's level and spread."""
_OF_TOP_CLASS = {
    1: N_(
        "The model is too sure: its confidence averages {predicted}, and it is right {observed} "
        "of the time."
    ),
    -1: N_(
        "The model is too modest: its confidence averages {predicted}, and it is right "
        "{observed} of the time."
    ),
}
_WITHHELD = {
    Withheld.FEW_CASES: N_("Intervals need {fewest} cases of each outcome."),
    Withheld.FEW_CLUSTERS: N_(
        "Intervals need the worth of {fewest} independent cases or clusters of each outcome."
    ),
    Withheld.LITTLE_OVERLAP: N_(
        "The scores part the outcomes so well that too few errors are left for intervals."
    ),
}


def describe_calibration(analysis: Analysis, found: Reliability) -> str:
    verdict = verdict_on(found)
    shares = {
        "predicted": display.percent(found.predicted),
        "observed": display.percent(found.observed),
    }
    if verdict is None:
        text = N_(
            "The data are too few for a verdict: the probabilities average {predicted}, and "
            "{observed} came true."
        )
    elif verdict.is_reversed:
        text = N_(
            "The probabilities run backwards: the higher they are, the less often they come true."
        )
    elif verdict.level and analysis.is_multiclass:
        text = _OF_TOP_CLASS[verdict.level]
    elif verdict.has_fault:
        text = _FAULTS[verdict.level, verdict.spread]
    elif verdict.is_precise and verdict.is_inexact:
        text = N_("The probabilities are nearly right: a fault shows, but it is small.")
    elif verdict.is_precise:
        text = N_(
            "The probabilities can be believed: they average {predicted}, and {observed} came true."
        )
    else:
        text = N_("The probabilities show no clear fault, though the data cannot rule one out.")
    return _(text, **shares)


def calibration_notes(analysis: Analysis, found: Calibrations) -> list[str]:
    """What a reader needs to know of the table."""
    columns = _columns(found)
    notes = [_(_WITHHELD[one.withheld], fewest=FEWEST_CASES) for one in columns if one.withheld]
    if analysis.is_multiclass:
        notes.append(
            _("Log loss and the Brier score are of all classes; the rest is of the top class.")
        )
    if any(one.cases.is_certain.any() for one in columns):
        notes.append(_("The slope and the intercept leave out probabilities of exactly 0 or 1."))
    if any(not one.cases.chances.all() for one in columns):
        loss = display.count(round(-math.log(LEAST_CHANCE)))
        notes.append(_("Some of those were wrong, and each has a log loss of {loss}.", loss=loss))
    return list(dict.fromkeys(notes))


def _columns(found: Calibrations) -> list[Reliability]:
    return [found.before, found.now] if found.before else [found.now]


def _keys(analysis: Analysis) -> list[str]:
    return [key for key in _NAMES if not (analysis.is_multiclass and key in _PARTS_OF_BRIER)]


def calibration_table(analysis: Analysis, found: Calibrations) -> ResultTable:
    columns, headers = _columns(found), [_("Metric")]
    rows = [
        [Cell(_(_NAMES[key])), *(_entry(one, key) for one in columns)] for key in _keys(analysis)
    ]
    if found.before:
        headers += _("Before"), _("After")
    else:
        headers.append(_("Value") if found.now.withheld else _("Value (95% interval)"))
    title = found.now.conditions.at_prevalence(_("Calibration"))
    assumed = found.now.conditions.prevalence is not None
    small_print = " · ".join(filter(None, (title if assumed else "", footnote(analysis))))
    return ResultTable(title, headers, rows, footnote=small_print)


def _entry(found: Reliability, key: str) -> Cell:
    """The losses and the ECE shrink with the prevalence, and so get more decimals."""
    decimals, uncertainty = 3, found.figures["uncertainty"]
    if key not in _OF_THE_LINE and uncertainty:
        decimals = min(2 - math.floor(math.log10(uncertainty)), 7)

    def show(value: float) -> str:
        if math.isnan(value):
            return display.DASH
        if abs(value) >= 1e6:
            return display.figure_text(f"{value:.0e}")
        return display.figure_text(f"{round(value, decimals) + 0.0:.{decimals}f}")

    return number_cell(found.figures[key], show, found.intervals.get(key))


def calibration_blocks(
    analysis: Analysis, found: Calibrations | None
) -> Iterator[ResultTable | str]:
    """For the text and the HTML report."""
    if found:
        yield calibration_table(analysis, found)
        said = describe_calibration(analysis, found.now), *calibration_notes(analysis, found)
        yield " ".join(said)


def calibration_summary(analysis: Analysis, found: Calibrations | None) -> dict[str, Any]:
    """A model's keys in the JSON."""
    summary: dict[str, Any] = {"calibration": found and _as_data(analysis, found.now)}
    if found and found.before:
        summary["calibration_before"] = _as_data(analysis, found.before)
    return {key: found and found.now.figures[key] for key in ("brier", "ece")} | summary


def _as_data(analysis: Analysis, found: Reliability) -> dict[str, Any]:
    keys = _keys(analysis)
    return {
        **{key: found.figures[key] for key in keys},
        "predicted": found.predicted,
        "observed": found.observed,
        "intervals": {key: found.intervals.get(key) for key in keys if not key.startswith("ece")},
        "withheld": found.withheld and found.withheld.name.lower(),
    }


def calibration_methods() -> Iterator[str]:
    yield _(
        "The reliability curve is the isotonic fit of outcome on probability (CORP). Its band is "
        "where a perfectly calibrated model's curve would lie in 95% of such samples, point by "
        "point. Miscalibration is the part of the Brier score that the fit removes."
    )
    yield _(
        "The calibration slope is the logistic coefficient of logit(p), and the intercept is "
        "fitted with the slope held at 1. Their intervals use the sandwich variance, and those of "
        "log loss and the Brier score are Fay and Feuer's. All take the probabilities as fixed."
    )
