"""How many more labels: for a narrower interval, or to tell two models apart."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..analysis.analysis import Analysis
from ..analysis.results import Pace
from ..base import display
from ..base.arrays import Floats, Ints
from ..base.errors import Problem
from ..base.translation import N_, _
from ..evaluators.comparison import rows_in_both
from ..inference import planning
from ..inference.areas import linearised_areas
from ..inference.distributions import Z
from ..inference.planning import Z_WITH_POWER, SampleSize
from ..inference.rates import Rate
from ..metrics.registry import MATRIX_METRICS
from .names import name_of
from .section import Block, Json, Section

PLANNED = "recall", "specificity", "precision", "npv", "accuracy", "roc_auc"
"""The metrics that the window offers. Any other rate can be planned for by its key."""
GAIN = "_gain"
_DOUBT_OF_A_GUESS, _CORRELATIONS = 0.05, (0.5, 0.75, 0.25)
_TOO_FEW = N_("These rows are too few or too alike to plan from. Label more, or plan from guesses.")


@dataclass(frozen=True)
class Goal:
    """The half-width of a metric's interval; or with `is_gap`, a gap between two models to find."""

    metric: str
    width: float
    is_gap: bool = False

    def __post_init__(self) -> None:
        keys = [*(key for key, metric in MATRIX_METRICS.items() if metric.is_rate), "roc_auc"]
        if self.metric not in keys:
            text = _("A plan is for one of {metrics}.", metrics=display.listing(keys, len(keys)))
            raise Problem(text)
        if not 1e-6 <= self.width < 0.5:
            raise Problem(_("A half-width or a gap must be between 0 and 0.5, such as 0.05 or 5%."))

    @staticmethod
    def of(key: str, width: float) -> "Goal":
        return Goal(key.removesuffix(GAIN), width, key.endswith(GAIN))

    @property
    def key(self) -> str:
        return self.metric + GAIN if self.is_gap else self.metric

    @property
    def standard_error(self) -> float:
        return self.width / (Z_WITH_POWER if self.is_gap else Z)

    @property
    def share_key(self) -> str:
        """The share that must be guessed, beside the metric, to know its denominator."""
        bottom = MATRIX_METRICS[self.metric].bottom if self.metric != "roc_auc" else ""
        return "flagged_share" if bottom in ("tp fp", "fn tn") else "prevalence"


@dataclass(frozen=True)
class Plan:
    """The labelled cases that a goal takes in all."""

    goal: Goal
    size: SampleSize
    prevalence: float | None
    """The share of those that are positive, if it is known."""
    labelled: int = 0
    """How many there are already; none for a plan from guesses."""
    rival: str = ""

    def as_json(self) -> Json:
        rows, low, high = map(_whole, self.size)
        share, cases = self.prevalence, self.size.cases
        return {
            "rows": rows,
            "positives": share and _whole(cases * share),
            "negatives": share and _whole(cases * (1 - share)),
            "rows_range": [low, high],
            "more_rows": max(rows - self.labelled, 0),
        }

    def answer(self) -> str:
        rows, low, high = (max(_whole(size) - self.labelled, 0) for size in self.size)
        blanks = {"count": display.count(rows), "low": display.count(low)}
        text = N_("About {count} labels ({low} to {high}).")
        if self.labelled:
            text = N_("About {count} more labels ({low} to {high}).")
        if not rows:
            text = N_("Probably no more labels, and at most {high}.")
        return _(text, high=display.count(high), **blanks) if high else _("No more labels.")

    def explanation(self) -> str:
        goal, sizes = self.goal, self.as_json()
        show = display.in_full if goal.metric == "roc_auc" else display.stated_percent
        text = N_("{metric} to within ±{width} takes {rows} labelled cases in all.")
        if goal.is_gap:
            text = N_(
                "{metric}: finding a gap of {width} from {rival}, with 80% power, takes {rows} "
                "labelled cases in all."
            )
        blanks = {"width": show(goal.width), "rival": self.rival or _("another model")}
        parts = [_(text, metric=name_of(goal.metric), rows=display.count(sizes["rows"]), **blanks)]
        if sizes["positives"]:
            parts.append(
                _("Positives among them: {count}.", count=display.count(sizes["positives"]))
            )
        doubt = N_("The range allows for a guess that is 5 points off.")
        if self.labelled:
            doubt = N_("The range allows for the luck of these rows, if more are drawn alike.")
        elif goal.is_gap:
            doubt = N_("The range is for models whose results correlate from 0.75 down to 0.25.")
        return " ".join([*parts, _(doubt)])


def read_share(text: str) -> float:
    """Return a typed share: 0.05, 5%, or a bare 5."""
    number = display.read_number(text, "share", is_percentage="%" in text)
    return number / 100 if number >= 1 and "%" not in text else number


def _whole(cases: float) -> int:
    return math.ceil(round(cases, 6))


def plan_from_guesses(goal: Goal, guesses: Mapping[str, float]) -> Plan:
    """Return the plan for independent cases, from guesses of the metric and of its `share_key`."""
    value, share = (guesses.get(key, math.nan) for key in (goal.metric, goal.share_key))
    if not (0 < value < 1 and 0 < share < 1):
        text = N_("Guess both {metric} and {share}, each above 0 and under 100%.")
        raise Problem(_(text, metric=name_of(goal.metric), share=name_of(goal.share_key)))
    low = max(value - _DOUBT_OF_A_GUESS, value / 2)
    high = min(value + _DOUBT_OF_A_GUESS, 0.5 + value / 2)
    if goal.metric == "roc_auc":
        variances = [planning.auc_unit_variance(auc, share) for auc in (value, low, high)]
        sizes = [variance / goal.standard_error**2 for variance in variances]
        size = SampleSize(sizes[0], min(sizes), max(sizes))
    else:
        counted = _share_counted(MATRIX_METRICS[goal.metric].bottom, share)
        variances = [value * (1 - value) / counted]
        size = planning.size_for_rate(value, (low, high), goal.width, counted)
    if goal.is_gap:
        apart = 2 * variances[0] / goal.standard_error**2
        size = SampleSize(*(apart * (1 - correlation) for correlation in _CORRELATIONS))
    return Plan(goal, size, share if goal.share_key == "prevalence" else None)


def _share_counted(bottom: str, share: float) -> float:
    if bottom == "tp fp fn":
        raise Problem(_("This metric can be planned for only from data."))
    return share * ("tp" in bottom) + (1 - share) * ("tn" in bottom)


def _influence(analysis: Analysis, metric: str, rows: Ints | None) -> Floats:
    sample = analysis.sample if rows is analysis.sample.rows else analysis.sample.on(rows)
    if metric != "roc_auc":
        cut, rate = sample.ranking.sign * analysis.threshold, MATRIX_METRICS[metric]
        return planning.rate_influence(sample.as_survey(), cut, rate.top, rate.bottom)
    if reason := sample.ranking.why_no_curve:
        raise Problem(reason)
    return linearised_areas(sample.ranking, sample.as_survey())[0].influence


def plan_from_pilot(goal: Goal, analysis: Analysis, rival: Analysis | None) -> Plan:
    """Return the plan for more rows that are drawn, clustered and weighted as the judged ones."""
    sample, metric = analysis.sample, goal.metric
    rows = rows_in_both(sample.rows, rival.sample.rows) if rival else sample.rows
    survey = (sample if rows is sample.rows else sample.on(rows)).as_survey()
    cases = float(survey.cases.sum())
    if rival or metric == "roc_auc":
        influence = _influence(analysis, metric, rows)
        influence = influence - _influence(rival, metric, rows) if rival else influence
        if len(influence) < 3 or not influence @ influence > 1e-24:
            raise Problem(_(_TOO_FEW))
        size = planning.size_from_influence(influence, survey, goal.standard_error)
    else:
        counts = analysis.counts
        top, bottom = MATRIX_METRICS[metric].top, MATRIX_METRICS[metric].bottom
        if not (counts.sum(bottom) and (rate := Rate.of(counts, top, bottom)).is_known):
            raise Problem(_(_TOO_FEW))
        counted = cases * counts.sum(bottom) / counts.total
        size = planning.size_from_rate(rate, counted, cases, goal.width)
    prevalence = float(survey.cases @ survey.is_positive) / cases
    return Plan(goal, size, prevalence, round(cases), rival.name if rival else "")


class PlanSection(Section):
    def plan(self, goal: Goal) -> Plan:
        """Return the plan for this model. A gap is from the first model, or its from the second."""
        analysis, rival = self.analysis, None
        if analysis.is_aggregate:
            raise Problem(_("A plan is for one class or label. Pick the positive one."))
        if goal.metric != "roc_auc" and analysis.conditions.rescales(goal.metric):
            raise Problem(_("At an assumed prevalence, plan for recall and specificity instead."))
        if goal.is_gap:
            if analysis.model_count < 2:
                raise Problem(_("A gap needs two models."))
            rival = self.each_model()[0 if analysis.model else 1].analysis
        models = filter(None, (analysis, rival))
        return self.evaluator.cached(
            "plan",
            (goal, [(m.sample, goal.metric == "roc_auc" or m.threshold) for m in models]),
            lambda _progress: plan_from_pilot(goal, analysis, rival),
            Pace.INSTANT if analysis.dataset.is_small else Pace.DEBOUNCED,
        )

    def _plans(self) -> Iterator[Plan]:
        goals = (Goal.of(*goal) for goal in self.options.goals)
        is_baseline = self.analysis.model == 0 and self.analysis.model_count > 1
        return (self.plan(goal) for goal in goals if not (goal.is_gap and is_baseline))

    def blocks(self) -> Iterator[Block]:
        return (f"{plan.answer()} {plan.explanation()}" for plan in self._plans())

    def summary(self) -> Json:
        plans = {plan.goal.key: plan.as_json() for plan in self._plans()}
        return {"plan": plans} if self.options.goals else {}
