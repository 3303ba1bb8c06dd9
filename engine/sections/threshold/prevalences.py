"""What one 2x2 would mean where the condition is rarer or more common."""

from dataclasses import replace

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import _
from ...evaluators.uncertainty import Intervals
from ..names import name_of
from ..table import Cell, ResultTable, count_cell
from .tables import footnote, metric_cell

_PREVALENCES = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_KEYS = ("precision", "npv", "flagged_share", "accuracy")


def prevalences_table(analysis: Analysis, intervals: Intervals | None) -> ResultTable:
    """Each row's key is its prevalence, which is 0 for the file's own."""
    own = analysis.counts.prevalence
    assumed = {*_PREVALENCES} - {own} | {analysis.conditions.prevalence, None}
    prevalences = sorted(assumed, key=lambda share: (share or own, share is None))
    losses = analysis.sample.row_costs(analysis.conditions).losses(analysis.counts)
    rows = []
    for share in prevalences:
        conditions = replace(analysis.conditions, prevalence=share)
        there = intervals and replace(intervals, conditions=conditions)
        if share is None:
            name = _("{share}, as in the file", share=display.percent(own))
        else:
            name = display.stated_percent(share)
        figures = (metric_cell(key, analysis.counts, conditions, there) for key in _KEYS)
        cost = count_cell(round(1000 * conditions.figure("cost", analysis.counts, losses), 1))
        rows.append([Cell(name, share or own), *figures, cost])
    headers = [_("Prevalence"), *map(name_of, _KEYS), _("Cost per 1,000")]
    return ResultTable(
        _("By prevalence"), headers, rows, [share or 0 for share in prevalences], footnote(analysis)
    )
