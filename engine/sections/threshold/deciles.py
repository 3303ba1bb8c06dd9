"""The decile table of credit scoring: the rows in ten equal parts, riskiest first."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import ratio
from ...base.translation import _
from ...metrics.conditions import Conditions
from ...metrics.ranking import Ranking
from ..table import Cell, ResultTable, count_cell, footnote, number_cell, table_of


class Decile(NamedTuple):
    decile: str
    """Its number, or a range such as "3–5" where tied rows span several."""
    threshold: float
    """The score of its last row. `capture`, `cumulative_lift` and `ks` are at this threshold."""
    rows: float
    events: float
    rate: float
    capture: float
    lift: float
    cumulative_lift: float
    ks: float


def deciles(ranking: Ranking, conditions: Conditions) -> list[Decile]:
    """Return the tenths of the weight, at any assumed prevalence. Tied rows stay together."""
    if ranking.why_no_curve:
        return []

    def tenths_flagged(cut: float) -> float:
        return 10 * float(conditions.figure("flagged_share", ranking.at(ranking.sign * cut)))

    def last_cut(number: int) -> float:
        if number == 10:
            return ranking.extent[0]
        cuts = []
        for side in ranking.sides:
            end = bisect_right(side.scores, 1e-9 - number, key=lambda cut: -tenths_flagged(cut))
            if end:
                cuts.append(float(side.scores[end - 1]))
        return max(cuts)

    spans = {cut: [*numbers] for cut, numbers in groupby(range(1, 11), last_cut)}
    names = ["–".join(map(str, sorted({span[0], span[-1]}))) for span in spans.values()]
    thresholds = ranking.thresholds_of(np.array([*spans]))
    counts = conditions.apply(ranking.at(thresholds))
    rows, events = np.diff(counts.flagged, prepend=0), np.diff(counts.tp, prepend=0)
    rates = ratio(events, rows)
    lifts, ks = rates / counts.prevalence, abs(counts.youden)
    columns = thresholds, rows, events, rates, counts.recall, lifts, counts.lift, ks
    return list(map(Decile, names, *(column.tolist() for column in columns)))


def decile_table(analysis: Analysis, parts: Sequence[Decile]) -> ResultTable:
    operator = analysis.ranking.operator
    rows = [
        {
            _("Decile"): Cell(part.decile, index),
            _("Score"): Cell(f"{operator} {display.brief(part.threshold)}", part.threshold),
            _("Rows"): count_cell(part.rows),
            _("Events"): count_cell(part.events),
            _("Rate"): number_cell(part.rate, display.percent),
            _("Lift"): number_cell(part.lift, display.times),
            _("Captured"): number_cell(part.capture, display.percent),
            _("Lift so far"): number_cell(part.cumulative_lift, display.times),
            _("KS"): number_cell(part.ks, display.decimal),
        }
        for index, part in enumerate(parts)
    ]
    return table_of(analysis.conditions.at_prevalence(_("Deciles")), rows, footnote(analysis))
