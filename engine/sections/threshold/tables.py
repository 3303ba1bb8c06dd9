"""Tables of what a threshold does."""

import math
from collections.abc import Iterable, Mapping, Sequence

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _
from ...decisions.bands import ZONES, zone_name
from ...evaluators.uncertainty import Intervals
from ...inference.areas import roc_auc_interval, standardised
from ...inference.bootstrap import Resampled
from ...metrics.calibration import brier
from ...metrics.conditions import Conditions
from ...metrics.counts import CELLS, LISTED, METRICS, USUAL, Counts
from ...metrics.ranking import Ranking
from ..band.section import band_matrix_table, describe_rule_out
from ..band.zones import zone_figure
from ..names import full_name, keys_to_show, name_of
from ..table import Cell, ResultTable, count_cell, number_cell
from .costs import is_about_money, totals_of
from .sentences import describe_rule

_OF_THE_OUTLOOK = ("recall", "precision", "specificity", "npv", "f1", "mcc", "accuracy")
_OF_EACH_MODEL = ("precision", "recall", "specificity", "fpr", "f1", "accuracy", "mcc")


def footnote(analysis: Analysis) -> str:
    subset = analysis.subset.describe()
    said = [_("Only {subset}", subset=subset)] if subset else []
    if analysis.dataset.is_multilabel and not analysis.is_multilabel:
        said.insert(0, _("Only the label “{label}”", label=analysis.target))
    return "; ".join(said)


def metric_cell(
    key: str, counts: Counts, conditions: Conditions, intervals: Intervals | None
) -> Cell:
    """`intervals` is `None` while they are being worked out."""
    metric, why = METRICS[key], _(METRICS[key].undefined)
    if not counts.total:
        why = _("There are no rows.")
    elif conditions.prevalence is not None and not (counts.positives and counts.negatives):
        why = _("There is only one class.")
    bounds = intervals.around(key) if intervals else None
    return number_cell(conditions.figure(key, counts), metric.show, bounds, why)


def _entries(
    analysis: Analysis, keys: Iterable[str], intervals: Intervals | None
) -> dict[str, Cell]:
    return {key: metric_cell(key, analysis.counts, analysis.conditions, intervals) for key in keys}


def area_cells(
    ranking: Ranking, conditions: Conditions, resampled: Resampled | None = None
) -> dict[str, Cell]:
    why, bounds = ranking.why_no_curve, resampled.average_precision if resampled else None
    area = ranking.average_precision_in(conditions)
    return {
        "average_precision": number_cell(area, display.decimal, bounds, why),
        "roc_auc": number_cell(ranking.roc_auc, display.decimal, roc_auc_interval(ranking), why),
    }


def partial_auc_cells(analysis: Analysis) -> dict[str, Cell]:
    """By name; none unless they were asked for."""
    return partial_areas(analysis.ranking, analysis.partial_fpr)


def partial_areas(ranking: Ranking, most: float | None) -> dict[str, Cell]:
    if most is None:
        return {}
    area, fpr = ranking.partial_roc_auc(most), display.stated_percent(most)
    values = {
        _("Partial AUC to FPR {fpr}", fpr=fpr): area,
        _("Standardised partial AUC"): standardised(area, most),
    }
    why = ranking.why_no_curve
    return {name: number_cell(value, display.decimal, why=why) for name, value in values.items()}


def matrix_table(analysis: Analysis) -> ResultTable:
    if analysis.band:
        return band_matrix_table(analysis, analysis.band)
    names, counts = analysis.evaluation.class_names, analysis.counts

    def row(name: str, *cells: str) -> list[Cell]:
        texts = (f"{cell.upper()} {display.count(getattr(counts, cell))}" for cell in cells)
        total = count_cell(counts.sum(" ".join(cells)))
        return [Cell(_("Actual {name}", name=name)), *(Cell(text, 0) for text in texts), total]

    totals = map(count_cell, (counts.flagged, counts.sum("fn tn"), counts.total))
    return ResultTable(
        _("Confusion matrix"),
        ["", *(_("Predicted {name}", name=name) for name in names), _("Total")],
        [row(names[0], "tp", "fn"), row(names[1], "fp", "tn"), [Cell(_("Total")), *totals]],
    )


def metrics_table(
    analysis: Analysis,
    intervals: Intervals | None,
    resampled: Resampled | None = None,
    with_cells: bool = False,
) -> ResultTable:
    conditions, entries = analysis.conditions, {"N": count_cell(analysis.counts.total)}
    if with_cells:
        rule = " ".join([describe_rule(analysis), *describe_rule_out(analysis)])
        entries = {_("Rule"): Cell(rule), **entries}
        entries |= {cell.upper(): count_cell(getattr(analysis.counts, cell)) for cell in CELLS}
        if band := analysis.band:
            entries |= {zone_name(zone): count_cell(band.zone(zone).total) for zone in ZONES}
    for metric in LISTED:
        name = full_name(metric.key, conditions)
        entries[name] = metric_cell(metric.key, analysis.counts, conditions, intervals)
        if metric.key == "accuracy":
            baseline = conditions.apply(analysis.counts).baseline
            entries[_("Always the larger class")] = number_cell(baseline, display.percent)
    areas = area_cells(analysis.ranking, conditions, resampled)
    entries |= {name_of(key, conditions): entry for key, entry in areas.items()}
    entries |= partial_auc_cells(analysis)
    if with_cells and analysis.ranking.as_probabilities and not analysis.calibrator:
        value = brier(analysis.ranking, conditions)  # a report has it under Calibration
        entries[conditions.at_prevalence(_("Brier score"))] = number_cell(value, display.decimal)
    return _with_intervals(analysis, entries)


def outlook_table(
    analysis: Analysis,
    intervals: Intervals | None,
    resampled: Resampled | None,
    picked: Sequence[str] = USUAL,
) -> ResultTable:
    keys = keys_to_show(_OF_THE_OUTLOOK, picked)
    entries = _entries(analysis, keys, intervals)
    entries |= area_cells(analysis.ranking, analysis.conditions, resampled)
    named = {name_of(key, analysis.conditions): entry for key, entry in entries.items()}
    return _with_intervals(analysis, named | partial_auc_cells(analysis))


def _with_intervals(analysis: Analysis, entries: dict[str, Cell]) -> ResultTable:
    rows = [
        [Cell(name), Cell(entry.text, entry.value, why=entry.why), Cell(entry.aside, 0)]
        for name, entry in entries.items()
    ]
    headers = [_("Metric"), _("Value"), _("95% interval")]
    return ResultTable(_("Metrics"), headers, rows, footnote=footnote(analysis))


def _share_in_review(analysis: Analysis) -> Cell:
    share = zone_figure(analysis, "review", "share") if analysis.band else math.nan
    return number_cell(share, display.percent)


def models_table(
    analysis: Analysis,
    intervals: Sequence[Intervals | None],
    resampled: Sequence[Resampled | None] = (),
    picked: Sequence[str] = USUAL,
    unchanged: Mapping[int, Sequence[Cell]] | None = None,
) -> ResultTable:
    """With each model's own size, if they differ. `unchanged` are rows that need not be remade."""
    has_bands = any(policy.rule_out for policy in analysis.policies)
    keys = keys_to_show(_OF_EACH_MODEL, picked)
    conditions, evaluation = analysis.conditions, analysis.evaluation
    has_gaps = any(len(sample) < evaluation.row_count for sample in evaluation.samples)
    has_costs, rows = is_about_money(analysis), []
    for model in range(len(evaluation.samples)):
        if unchanged and model in unchanged:
            rows.append(unchanged[model])
            continue
        one = analysis.of_model(model)
        threshold = Cell(f"{one.ranking.operator} {display.in_full(one.threshold)}", one.threshold)
        areas = area_cells(one.ranking, conditions, resampled[one.model] if resampled else None)
        rows.append(
            [
                Cell(one.name),
                *([count_cell(one.counts.total)] if has_gaps else []),
                *areas.values(),
                Cell(display.DASH, math.nan) if one.is_hard else threshold,
                *([count_cell(totals_of(one).at_threshold)] if has_costs else []),
                *_entries(one, keys, intervals[one.model]).values(),
                *([_share_in_review(one)] if has_bands else []),
            ]
        )
    headers = [
        _("Model"),
        *([_("Size")] if has_gaps else []),
        *(name_of(key, conditions) for key in ("average_precision", "roc_auc")),
        _("Threshold"),
        *([name_of("total_cost", conditions)] if has_costs else []),
        *(name_of(key, conditions) for key in keys),
        *([conditions.at_prevalence(zone_name("review"))] if has_bands else []),
    ]
    return ResultTable(_("Models"), headers, rows, range(len(rows)), footnote(analysis))
