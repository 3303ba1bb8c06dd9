"""Tables of what a threshold does."""

from collections.abc import Mapping
from dataclasses import replace

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _
from ...evaluators.estimates import BinaryEstimates
from ...metrics.registry import AREAS, LISTED, OF_ROC
from ..band.section import band_matrix_table
from ..names import full_name, name_of
from ..table import (
    Cell,
    ResultTable,
    count_cell,
    estimate_cell,
    estimate_cells,
    footnote,
    number_cell,
)
from .costs import is_about_money

_PREVALENCES = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_BY_PREVALENCE = ("precision", "npv", "flagged_share", "accuracy")


def area_cells(estimates: BinaryEstimates) -> dict[str, Cell]:
    return estimate_cells(estimates, AREAS[::-1])


def listed_cells(estimates: BinaryEstimates) -> dict[str, Cell]:
    """Return every metric that a report lists, under all of its names."""
    conditions, cells = estimates.conditions, {}
    for metric in LISTED:
        cells[full_name(metric.key, conditions)] = estimate_cell(estimates[metric.key])
        if metric.key == "accuracy":
            baseline = conditions.apply(estimates.counts).baseline
            cells[_("Always the larger class")] = number_cell(baseline, display.percent)
    others = [] if estimates.ranking.is_hard else OF_ROC
    cells |= area_cells(estimates)
    cells |= {full_name(key): estimate_cell(estimates[key]) for key in others}
    return cells | estimate_cells(estimates, requested_keys(estimates))


def requested_keys(estimates: BinaryEstimates) -> tuple[str, ...]:
    """Return the metrics that the options call for, in whichever table."""
    cost = ("total_cost",) if is_about_money(estimates.analysis) else ()
    return estimates.requested + cost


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


def metrics_table(analysis: Analysis, cells: Mapping[str, Cell]) -> ResultTable:
    """Return a row for each named cell, with its interval in a column of its own."""
    rows = [
        [Cell(name), Cell(cell.text, cell.value, why=cell.why), Cell(cell.aside, 0)]
        for name, cell in cells.items()
    ]
    headers = [_("Metric"), _("Value"), _("95% interval")]
    return ResultTable(_("Metrics"), headers, rows, footnote=footnote(analysis))


def prevalences_table(estimates: BinaryEstimates) -> ResultTable:
    """Return a row for each prevalence. That is the row's key, which is 0 for the file's own."""
    analysis, observed = estimates.analysis, estimates.counts.prevalence
    assumed = {*_PREVALENCES} - {observed} | {analysis.conditions.prevalence, None}
    prevalences = sorted(assumed, key=lambda share: (share or observed, share is None))
    rows = []
    for share in prevalences:
        there = estimates.assuming(replace(analysis.conditions, prevalence=share))
        if share is None:
            name = _("{share}, as in the file", share=display.percent(observed))
        else:
            name = display.stated_percent(share)
        cells = (estimate_cell(there[key]) for key in _BY_PREVALENCE)
        cost = count_cell(round(1000 * there.value("cost"), 1))
        rows.append([Cell(name, share or observed), *cells, cost])
    headers = [_("Prevalence"), *map(name_of, _BY_PREVALENCE), _("Cost per 1,000")]
    return ResultTable(
        _("By prevalence"), headers, rows, [share or 0 for share in prevalences], footnote(analysis)
    )
