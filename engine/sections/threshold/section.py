"""One class against the rest: what the threshold does, and how far to trust that."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial

from ...analysis.analysis import Analysis
from ...analysis.costs import cheapest_threshold
from ...analysis.results import Pace
from ...base import display
from ...base.translation import _
from ...charts.caption import describe_cuts
from ...charts.chart import Chart
from ...charts.cost import CostChart
from ...charts.curves import PR, ROC, ByThreshold, CurveChart
from ...decisions.bands import ZONES, zone_name
from ...evaluators.binary import BinaryEvaluator
from ...evaluators.estimates import BinaryEstimates, Estimates
from ...evaluators.groups import GroupResult
from ...metrics.calibration import brier
from ...metrics.counts import CELLS
from ..band.section import BandSection
from ..band.zones import zone_metric
from ..calibration.section import overlaid_decision_curves
from ..names import name_of
from ..section import Block, Json, Plots
from ..table import Cell, ResultTable, count_cell, estimate_cells, number_cell
from ..task_section import TaskSection
from . import methods, sentences, tables
from .costs import cost_summary, describe_total, is_about_money
from .deciles import Decile, decile_table, deciles
from .histogram import Histogram

_OUTLOOK = "recall", "precision", "specificity", "npv", "f1", "mcc", "accuracy"
_FEW_ROWS = 50


def threshold_summary(analysis: Analysis, estimates: BinaryEstimates) -> Json:
    """Return the JSON of a two-class model, or of one label of several."""
    policy, conditions, counts = analysis.policy, analysis.conditions, analysis.counts
    return {
        "threshold": None if analysis.is_hard else analysis.threshold,
        "scale": None if analysis.is_hard else analysis.ranking.scale,
        "operator": "<=" if policy.lower_is_positive else ">=",
        "rule": policy.rule and str(policy.rule),
        "guarantee": policy.rule and policy.rule.confidence,
        **estimates.as_json(),
        "baseline_accuracy": conditions.apply(counts).baseline,
        **cost_summary(analysis),
        "per_1000": asdict(conditions.among(1000, counts)),
        **_optimism_summary(estimates),
    }


def _has_lopsided_default(analysis: Analysis) -> bool:
    """Whether the threshold is the default, and decides a class under a tenth of its true count."""
    if analysis.ranking.is_hard or analysis.policy.rule:
        return False
    if analysis.threshold != analysis.sample.default_threshold:
        return False
    counts = analysis.counts
    cleared = counts.total - counts.flagged
    return bool(
        10 * counts.flagged + 10 <= counts.positives or 10 * cleared + 10 <= counts.negatives
    )


def _optimism_summary(estimates: BinaryEstimates) -> Json:
    optimism = estimates.intervals and estimates.intervals.optimism
    if not optimism:
        return {}
    spread = {"thresholds": optimism.thresholds, "unmet": optimism.unmet}
    return {"out_of_bag": optimism.expected | spread}


class ThresholdSection(TaskSection):
    @property
    def evaluator(self) -> BinaryEvaluator:
        return BinaryEvaluator(self.analysis, self.results)

    def estimates(self) -> BinaryEstimates:
        return self.evaluator.estimates()

    def cheapest_threshold(self) -> float:
        sample, conditions = self.analysis.sample, self.analysis.conditions
        return self.evaluator.cached(
            "cheapest threshold",
            (sample, conditions),
            lambda _progress: cheapest_threshold(sample, conditions),
            self.evaluator.pace,
        )

    def outlook_table(self) -> ResultTable:
        estimates = self.estimates()
        cells = estimate_cells(estimates, self.evaluator.shown(_OUTLOOK, self.options.metrics))
        if not self.analysis.is_hard:
            cells |= tables.area_cells(estimates)
        cells |= estimate_cells(estimates, tables.requested_keys(estimates))
        return tables.metrics_table(self.analysis, cells)

    def deciles(self) -> list[Decile]:
        ranking, conditions = self.analysis.ranking, self.analysis.conditions
        inputs = ranking, conditions.prevalence
        return self.evaluator.cached(
            "deciles", inputs, lambda _progress: deciles(ranking, conditions), Pace.INSTANT
        )

    def decile_table(self) -> ResultTable:
        return decile_table(self.analysis, self.deciles())

    def blocks(self) -> Iterator[Block]:
        analysis, band = self.analysis, self.sibling(BandSection)
        yield from describe_total(analysis)
        yield from sentences.describe_threshold(
            analysis, self.evaluator.optimism(), self.evaluator.splits()
        )
        if band.applies():
            yield from band.blocks()
        elif analysis.conditions.describe():
            yield sentences.describe_cases(analysis)
        yield tables.matrix_table(analysis)
        size = {"N": count_cell(analysis.counts.total)}
        if analysis.conditions.prevalence is None:
            size |= estimate_cells(self.estimates(), ["prevalence"])
        yield tables.metrics_table(analysis, size | tables.listed_cells(self.estimates()))
        yield from sentences.explain_missing_intervals(self.estimates())
        if not (analysis.ranking.why_no_curve or self._hides_scores):
            yield self.decile_table()
        is_live = analysis.has_threshold and analysis.counts.total > 0
        yield Plots(analysis, list(self._charts()), is_live=is_live)

    @property
    def _hides_scores(self) -> bool:
        """Whether to leave out the deciles and the curves by threshold, whose steps are rows."""
        return not self.options.shows_rows and len(self.analysis.sample) < _FEW_ROWS

    def _charts(self) -> Iterator[Callable[[], Chart]]:
        analysis = self.analysis
        resampled = [self.evaluator.resampled() if self.options.bootstrap else None]
        yield partial(Histogram, analysis, optimism=self.evaluator.optimism())
        for curve in (PR, ROC):
            yield partial(CurveChart, analysis, curve, resampled=resampled)
        if self._hides_scores:
            return
        yield partial(ByThreshold, analysis)
        if analysis.conditions.describe() or is_about_money(analysis):
            yield partial(CostChart, analysis)

    def summary(self) -> Json:
        band = self.sibling(BandSection).summary()
        by_decile = {"deciles": [decile._asdict() for decile in self.deciles()]}
        summary = threshold_summary(self.analysis, self.estimates()) | band | by_decile
        if self.options.bootstrap and (bands := self.evaluator.resampled()):
            summary |= {"roc_band": bands.roc_band.tolist(), "pr_band": bands.pr_band.tolist()}
        return summary

    def group_summary(self, group: GroupResult) -> Json:
        estimates = group.estimates
        assert isinstance(estimates, BinaryEstimates)
        return {
            "flagged": estimates.counts.flagged,
            "total_cost": estimates.value("total_cost"),
            **self.sibling(BandSection).ranking_summary(estimates.ranking),
        }

    def methods(self) -> Iterator[str]:
        analysis, band = self.analysis, self.sibling(BandSection)
        yield from methods.on_thresholds()
        if analysis.conditions.prevalence is not None:
            yield _(
                "Metrics that depend on prevalence are rescaled to the assumed one. The matrix and "
                "the histogram are as in the file."
            )
        yield from methods.on_costs(analysis)
        if band.applies():
            yield from band.methods()
        yield from methods.on_intervals(analysis, self.options.bootstrap)
        if self.evaluator.optimism():
            yield methods.on_tuning(analysis)
        yield from methods.on_guarantees(analysis)

    def header(self) -> Json:
        return {"positive": self.analysis.target, "conditions": asdict(self.analysis.conditions)}

    def notes(self) -> Iterator[str]:
        for model in self.analysis.reversed_models():
            yield _(
                "{model} has a ROC AUC well under 0.5: its direction may be the other way round.",
                model=model.name,
            )
        for model in filter(_has_lopsided_default, self.analysis.each_model()):
            yield _(
                "The default threshold gives nearly every row the same decision under {model}. "
                "Choose a threshold, or check the scale.",
                model=model.name,
            )

    def describe_task(self) -> Iterator[str]:
        analysis = self.analysis
        positive = display.shorten(analysis.evaluation.class_names[0])
        yield _("The positive class is {name}.", name=positive)
        if not analysis.is_hard:
            yield describe_cuts([analysis])

    def clipboard_tables(self) -> list[ResultTable]:
        analysis, counts = self.analysis, self.analysis.counts
        self.evaluator.intervals()
        cells = {
            _("Rule"): Cell(sentences.describe_policy(analysis)),
            "N": count_cell(counts.total),
        }
        cells |= {cell.upper(): count_cell(getattr(counts, cell)) for cell in CELLS}
        if band := analysis.band:
            cells |= {zone_name(zone): count_cell(band.zone(zone).total) for zone in ZONES}
        cells |= tables.listed_cells(self.estimates())
        if analysis.ranking.as_probabilities and not analysis.calibrator:
            # A report has it under Calibration.
            value = brier(analysis.ranking, analysis.conditions)
            cells[name_of("brier", analysis.conditions)] = number_cell(value, display.decimal)
        return [tables.metrics_table(analysis, cells)]

    def model_cells(self) -> dict[str, Cell]:
        """Return this model's row. It is cached, since a drag moves only one model's threshold."""
        analysis, estimates = self.analysis, self.estimates()
        keys = self.evaluator.shown(self.evaluator.columns.models, self.options.metrics)
        # The estimates are kept while only another model's rule changes, which may bring in costs.
        keys = tables.requested_keys(replace(estimates, analysis=analysis)) + keys
        has_band = any(policy.rule_out for policy in analysis.policies)

        def cells(_progress: object) -> dict[str, Cell]:
            cut = {_("Threshold"): Cell(analysis.policy.describe_cut(), analysis.threshold)}
            row = {} if analysis.is_hard else tables.area_cells(estimates) | cut
            row |= estimate_cells(estimates, keys)
            if has_band:
                share = zone_metric(analysis, "review", "share") if analysis.band else math.nan
                heading = analysis.conditions.at_prevalence(zone_name("review"))
                row[heading] = number_cell(share, display.percent)
            return row

        inputs = estimates, analysis.policy, keys, has_band
        return self.evaluator.cached("model cells", inputs, cells, Pace.INSTANT)

    def slice_cells(self, estimates: Estimates) -> dict[str, Cell]:
        assert isinstance(estimates, BinaryEstimates)
        cells = {
            _("Prevalence"): number_cell(estimates.counts.prevalence, display.percent),
            _("Flagged"): count_cell(estimates.counts.flagged),
        }
        if is_about_money(self.analysis):
            heading = name_of("total_cost", self.analysis.conditions)
            cells[heading] = count_cell(estimates.value("total_cost"))
        return cells

    def comparison_plots(self) -> Iterator[Block]:
        models = self.evaluator.each_model()
        resampled = [model.resampled() if self.options.bootstrap else None for model in models]
        curves = [partial(CurveChart, self.analysis, curve, True, resampled) for curve in (PR, ROC)]
        decision_curves = overlaid_decision_curves(self.analysis, self.results).charts
        yield Plots(self.analysis, [*curves, *decision_curves])
