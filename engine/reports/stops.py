"""The thresholds at which a report's line can stop."""

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.policy import move_request
from ..base import display
from ..charts.axes import Axis, round_step
from ..evaluators.uncertainty import Intervals
from ..metrics.thresholds import shortest_threshold

_MOST, _FEWEST, _IN_A_REPORT = 250, 25, 500
_ROW_VISITS = 12_000_000
"""What a report may spend on intervals that take a pass over the rows at each stop."""


def line_of(analysis: Analysis, is_rule_out: bool) -> float:
    return analysis.band.rule_out if analysis.band and is_rule_out else analysis.threshold


def stops_of(chosen: Analysis, axis: Axis, is_rule_out: bool) -> list[Analysis]:
    """Return the analysis at each stop of one line, in ascending order.

    But for the chosen one, the stops are round numbers along the axis, never taken from a row, and
    coarse if the rows are few. Of those that give the same matrix, only the shortest is kept.
    """
    rows, lines = len(chosen.sample), chosen.model_count * (2 if chosen.band else 1)
    is_by_row = chosen.sample.sampling.is_survey or Intervals.of(chosen, None).is_cost_by_row
    affordable = min(_IN_A_REPORT, _ROW_VISITS // rows) if is_by_row else _IN_A_REPORT
    count = max(min(_MOST, affordable // lines, rows), _FEWEST)

    def length(stop: Analysis) -> int:
        return len(display.exact(abs(line_of(stop, is_rule_out))))

    numbers = _round_numbers(axis, count)
    if chosen.ranking.grid:
        numbers = [shortest_threshold(chosen.ranking, number) for number in numbers]
    moves = (move_request(chosen.policy, to, is_rule_out) for to in numbers)
    moved = (chosen.adopt(chosen.settings.requesting(move)) for move in moves)
    by_matrix: dict[object, Analysis] = {}
    for stop in chosen, *sorted(moved, key=length):
        by_matrix.setdefault((stop.counts.fn, stop.counts.tn, stop.band and stop.band.review), stop)
    return sorted(by_matrix.values(), key=lambda stop: line_of(stop, is_rule_out))


def _round_numbers(axis: Axis, count: int) -> list[float]:
    """Return at most `count` round numbers, spread evenly along an axis of any spacing."""
    values = np.unique(axis.value(np.linspace(*axis.span, count + 1)))
    steps = map(round_step, np.diff(values).tolist())
    rounded = (round(value / step) * step for value, step in zip(values, steps, strict=False))
    return sorted({float(f"{value:.15g}") for value in rounded})
