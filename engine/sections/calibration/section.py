"""Whether the probabilities can be believed: the results, and their text, plots and JSON."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

from ...analysis.analysis import Analysis
from ...analysis.results import Pace, Pending, Results, if_ready
from ...base import display
from ...base.errors import Problem
from ...base.translation import N_, _
from ...evaluators.calibration import Calibrations, ObservedShares
from ...evaluators.tasks import evaluator_of
from ...inference.calibration import FEWEST_CASES, Reliability, Withheld
from ...inference.calibration_noise import ConsistencyBand
from ...inference.calibration_verdict import verdict_on
from ...inference.folds import widened
from ...inference.intervals import net_benefit_interval
from ...metrics.calibration import MIN_PROBABILITY, net_benefit
from ...metrics.conditions import Conditions
from ...metrics.ranking import Ranking
from ..section import Block, Json, Plots, Section
from ..table import Cell, ResultTable, footnote, number_cell
from .charts import CalibrationChart, DecisionChart
from .probabilities import (
    calibrations_of,
    has_probabilities,
    require_probabilities,
    why_no_calibration,
    why_not_assessed,
)

_FEW_ROWS = 5000
_RISKS = 0.001, 0.005, 0.01, 0.02, *(step / 20 for step in range(1, 20))
CALIBRATION_NAMES = {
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
_LINE_METRICS = "observed_to_expected", "intercept", "slope"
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
"""The sentence for each level and spread of a verdict."""
_TOP_CLASS_FAULTS = {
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


class CalibrationSection(Section):
    """One model's calibration. Without probabilities it has no text, and nulls in the JSON."""

    def calibrations(self) -> Calibrations:
        """Return the assessed probabilities, or raise `Problem` if the model has none."""
        analysis = self.analysis
        require_probabilities(analysis)
        is_quick = len(analysis.sample) <= _FEW_ROWS and analysis.recalibration is None
        prevalence = analysis.conditions.prevalence
        return self.evaluator.cached(
            "calibration",
            (analysis.sample, analysis.task, analysis.recalibration, prevalence),
            partial(calibrations_of, analysis),
            Pace.INSTANT if is_quick else Pace.BACKGROUND,
            _("Checking the probabilities…"),
        )

    def consistency_band(self) -> ConsistencyBand | None:
        """Return the range in which the curve of a perfectly calibrated model would lie."""
        calibrations = self.calibrations()
        return self.evaluator.cached("calibration band", calibrations, calibrations.current.band)

    def observed_shares(self) -> ObservedShares:
        """Return the fit of the outcome on the scores, which need not be probabilities."""
        analysis, evaluator = self.analysis, self.evaluator
        if reason := why_not_assessed(analysis.sample.ranking, evaluator.conditions):
            raise Problem(reason)
        return evaluator.cached(
            "observed shares",
            (analysis.sample, analysis.task, analysis.conditions.prevalence),
            lambda _progress: evaluator.observed_shares(),
            Pace.INSTANT if analysis.dataset.is_small else Pace.BACKGROUND,
            _("Fitting the curve…"),
        )

    def probabilities(self) -> Ranking:
        """Return the judged rows, ranked by the probability in force of the positive class."""
        analysis = self.analysis
        unchanged = None if analysis.recalibration else analysis.ranking.as_probabilities
        return unchanged or self.calibrations().current.ranking

    def reliability_chart(self) -> CalibrationChart:
        return CalibrationChart(self.analysis, self.calibrations(), self.consistency_band())

    def decision_chart(self) -> DecisionChart:
        return DecisionChart(self.analysis, {self.analysis.model: self.probabilities()})

    def blocks(self) -> Iterator[Block]:
        if why_no_calibration(self.analysis):
            return
        calibrations = self.calibrations()
        yield calibration_table(self.analysis, calibrations)
        yield " ".join([describe_calibration(calibrations), *calibration_notes(calibrations)])
        decision = [self.decision_chart] if self.evaluator.has_decision_curve else []
        yield Plots(self.analysis, [self.reliability_chart, *decision])

    def summary(self) -> Json:
        if why_no_calibration(self.analysis):
            return {"brier": None, "ece": None, "calibration": None}
        calibrations = self.calibrations()
        keys = _keys(calibrations)
        current = _reliability_summary(calibrations.current, keys)
        summary = {"brier": current["brier"], "ece": current["ece"], "calibration": current}
        if calibrations.before:
            summary["calibration_before"] = _reliability_summary(calibrations.before, keys)
        if self.evaluator.has_decision_curve:
            conditions = self.analysis.conditions
            summary["decision_curve"] = decision_curve(self.probabilities(), conditions)
        return summary

    def methods(self) -> Iterator[str]:
        if why_no_calibration(self.analysis):
            return
        yield _(
            "The reliability curve is the isotonic fit of outcome on probability (CORP). Its band "
            "is where a perfectly calibrated model's curve would lie in 95% of such samples, point "
            "by point. Miscalibration is the part of the Brier score that the fit removes."
        )
        yield _(
            "The calibration slope is the logistic coefficient of logit(p), and the intercept is "
            "fitted with the slope held at 1. Their intervals use the sandwich variance, and those "
            "of log loss and the Brier score are Fay and Feuer's. All take the probabilities as "
            "fixed."
        )


def probabilities_by_model(analysis: Analysis, results: Results) -> dict[int, Ranking]:
    """Return the probabilities of every model that has a decision curve, by its index."""
    rankings = {  # all are asked for before any is awaited
        model.model: if_ready(CalibrationSection(model, results).probabilities)
        for model in analysis.each_model()
        if evaluator_of(model).has_decision_curve and has_probabilities(model)
    }
    if None in rankings.values():
        raise Pending(_("Checking the probabilities…"))
    return {index: ranking for index, ranking in rankings.items() if ranking}


def overlaid_decision_curves(analysis: Analysis, results: Results) -> Plots:
    """Return the decision curves of all models in one chart, or no chart if none has one."""
    rankings = probabilities_by_model(analysis, results)
    if not rankings:
        return Plots(analysis, [])
    first = analysis.of_model(min(rankings))
    return Plots(first, [partial(DecisionChart, first, rankings)])


def decision_curve(probabilities: Ranking, conditions: Conditions) -> list[Json]:
    """Return the net benefit of flagging from each risk, with its interval, and of flagging all."""
    curve, per_repeat = [], probabilities.folds_per_repeat
    for risk in _RISKS:
        counts, benefit = (
            probabilities.at(risk),
            partial(net_benefit, risk=risk, conditions=conditions),
        )
        value, bounds = float(benefit(counts)), net_benefit_interval(counts, risk, conditions)
        by_fold = (float(benefit(fold.at(risk))) for fold in probabilities.folds)
        curve.append(
            {
                "risk": risk,
                "net_benefit": value,
                "interval": widened(bounds, value, by_fold, per_repeat, (-math.inf, 1)),
                "flagging_all": benefit(probabilities.counts(0, 0)),
            }
        )
    return curve


def describe_calibration(calibrations: Calibrations) -> str:
    reliability = calibrations.current
    verdict = verdict_on(reliability)
    shares = {
        "predicted": display.percent(reliability.predicted),
        "observed": display.percent(reliability.observed),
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
    elif verdict.level and calibrations.is_top_class:
        text = _TOP_CLASS_FAULTS[verdict.level]
    elif verdict.has_fault:
        text = _FAULTS[verdict.level, verdict.spread]
    elif verdict.is_inexact:
        text = N_("The probabilities seem nearly right: a fault shows, but it looks small.")
    elif verdict.is_precise:
        text = N_(
            "The probabilities can be believed: they average {predicted}, and {observed} came true."
        )
    else:
        text = N_(
            "The probabilities show no clear fault after Bonferroni's correction, though the data "
            "cannot rule one out."
        )
    return _(text, **shares)


def why_withheld(reliabilities: Iterable[Reliability]) -> list[str]:
    """Return each reason for which some of them have no intervals, once."""
    reasons = dict.fromkeys(each.withheld for each in reliabilities if each.withheld)
    return [_(_WITHHELD[reason], fewest=FEWEST_CASES) for reason in reasons]


def calibration_notes(calibrations: Calibrations) -> list[str]:
    """Return what a reader needs to know of the table."""
    columns = calibrations.in_order
    notes = why_withheld(columns)
    if math.isnan(calibrations.current.figures["brier"]):
        notes.append(_("This is of the top class. The losses need a score for each class."))
    elif calibrations.is_top_class:
        notes.append(
            _("Log loss and the Brier score are of all classes; the rest is of the top class.")
        )
    if any(reliability.cases.is_certain.any() for reliability in columns):
        notes.append(_("The slope and the intercept leave out probabilities of exactly 0 or 1."))
    if any(not reliability.cases.chances.all() for reliability in columns):
        loss = display.count(round(-math.log(MIN_PROBABILITY)))
        notes.append(_("Some of those were wrong, and each has a log loss of {loss}.", loss=loss))
    return list(dict.fromkeys(notes))


def _keys(calibrations: Calibrations) -> list[str]:
    left_out = _PARTS_OF_BRIER if calibrations.is_top_class else ()
    return [key for key in CALIBRATION_NAMES if key not in left_out]


def calibration_table(analysis: Analysis, calibrations: Calibrations) -> ResultTable:
    columns, headers = calibrations.in_order, [_("Metric")]
    rows = [
        [
            Cell(_(CALIBRATION_NAMES[key])),
            *(_metric_cell(reliability, key) for reliability in columns),
        ]
        for key in _keys(calibrations)
    ]
    if calibrations.before:
        headers += _("Before"), _("After")
    else:
        headers.append(_("Value") if calibrations.current.withheld else _("Value (95% interval)"))
    title = calibrations.current.conditions.at_prevalence(_("Calibration"))
    assumed = calibrations.current.conditions.prevalence is not None
    note = " · ".join(filter(None, (title if assumed else "", footnote(analysis))))
    return ResultTable(title, headers, rows, footnote=note)


def calibration_cells(reliability: Reliability, keys: Iterable[str]) -> dict[str, Cell]:
    """Return the cells of some metrics, by their names."""
    return {_(CALIBRATION_NAMES[key]): _metric_cell(reliability, key) for key in keys}


def _metric_cell(reliability: Reliability, key: str) -> Cell:
    """Return a metric's cell. The losses and the ECE get more decimals at a low prevalence."""
    decimals, uncertainty = 3, reliability.figures["uncertainty"]
    if key not in _LINE_METRICS and uncertainty:
        decimals = min(2 - math.floor(math.log10(uncertainty)), 7)

    def show(value: float) -> str:
        if math.isnan(value):
            return display.DASH
        if abs(value) >= 1e6:
            return display.metric_text(f"{value:.0e}")
        return display.metric_text(f"{round(value, decimals) + 0.0:.{decimals}f}")

    return number_cell(reliability.figures[key], show, reliability.intervals.get(key))


def _reliability_summary(reliability: Reliability, keys: list[str]) -> Json:
    return {
        **{key: reliability.figures[key] for key in keys},
        "predicted": reliability.predicted,
        "observed": reliability.observed,
        "intervals": {
            key: reliability.intervals.get(key) for key in keys if not key.startswith("ece")
        },
        "withheld": reliability.withheld and reliability.withheld.name.lower(),
    }
