"""What one 2x2 would mean where the condition is rarer or more common."""

from dataclasses import replace

from ...base import display
from ...base.translation import _
from ...evaluators.estimates import BinaryEstimates
from ..names import name_of
from ..table import Cell, ResultTable, count_cell, estimate_cell, footnote

_PREVALENCES = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_KEYS = ("precision", "npv", "flagged_share", "accuracy")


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
        cells = (estimate_cell(there[key]) for key in _KEYS)
        cost = count_cell(round(1000 * there.value("cost"), 1))
        rows.append([Cell(name, share or observed), *cells, cost])
    headers = [_("Prevalence"), *map(name_of, _KEYS), _("Cost per 1,000")]
    return ResultTable(
        _("By prevalence"), headers, rows, [share or 0 for share in prevalences], footnote(analysis)
    )
