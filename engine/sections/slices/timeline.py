"""A metric period by period, with its band, over bars of how many rows were flagged.

A drag makes a new chart in each frame. All that it draws is among its marks, so the axes are
painted again only if they change.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...base import display
from ...base.arrays import Floats, Ints, Mask
from ...base.errors import Problem
from ...base.translation import N_, _, ngettext
from ...charts.axes import Axis, Scale, Span, Ticks, View
from ...charts.chart import Chart
from ...charts.palette import line_ink
from ...charts.shapes import LETTER_WIDTH, Area, Boxes, Line, Shape, Text
from ...dataset.periods import Every, Period
from ...evaluators.estimates import BinaryEstimates, Estimates
from ...evaluators.groups import GroupResult
from ..dataset.descriptions import row_count
from .charts import MetricScale, point, round_ends, with_interval
from .results import SliceResults

_BARS, _UNDER_THE_LINE = 0.3, 0.42
"""Their heights, where that of the metric's own axis is 1."""
_ROOM_FOR_A_DOT = 9


@dataclass(frozen=True)
class _Calendar(Scale):
    """A scale of periods, each of which reaches from its number to the next."""

    every: Every
    first: int
    last: int

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        room = len(Period(self.every, self.first).name) * LETTER_WIDTH + 22
        step = max(math.ceil(room * (span[1] - span[0]) / pixels), 1)
        start = self.first + step * max(math.ceil((span[0] - self.first - 0.5) / step), 0)
        numbers = range(start, min(self.last, math.floor(span[1] - 0.5)) + 1, step)
        return [(number + 0.5, Period(self.every, number).name) for number in numbers]


def _volume(estimates: Estimates) -> float:
    """Return what a period's bar shows: the rows that a threshold flags, or else all of them."""
    if isinstance(estimates, BinaryEstimates):
        return float(estimates.counts.flagged)
    return estimates.size


class Timeline(Chart):
    title = N_("Over time")
    is_draggable = False

    def __init__(
        self, slices: SliceResults, key: str, metric: str, kept: Span | None = None
    ) -> None:
        """`metric` is the name of `key`, whose axis stays at `kept` if that holds every value."""
        periods, every = slices.slicing.periods, slices.slicing.every
        assert every, "it has periods"
        self.slices, self.key, self.metric = slices, key, metric
        self.ink = line_ink(slices.analysis.model)
        self.groups = groups = [group for group in slices.groups if group.name in periods]
        if not groups:
            raise Problem(_("None of these rows has a date."))
        estimates = [group.estimates[key] for group in groups]
        self.values = np.array([estimate.value for estimate in estimates], float)
        bounds = np.array([estimate.interval or (math.nan, math.nan) for estimate in estimates])
        self.lows, self.highs = bounds.T
        self.are_worse = np.array([slices.is_worse(group) for group in groups], bool)
        self.overall = slices.overall.estimates.value(key)
        self.ends = round_ends(key, np.append(self.values, self.overall), bounds, kept)
        self.numbers = np.array([periods[group.name].number for group in groups])
        self.counts_flagged = isinstance(slices.overall.estimates, BinaryEstimates)
        self.volumes = np.array([_volume(group.estimates) for group in groups])
        self.volume_name = _("Flagged") if self.counts_flagged else _("Size")
        first, last, (low, high) = int(self.numbers[0]), int(self.numbers[-1]), self.ends
        self.x = Axis(slices.slicing.title, (first, last + 1), _Calendar(every, first, last))
        span = low - _UNDER_THE_LINE * (high - low), high + 0.06 * (high - low)
        self.y = Axis(metric, span, MetricScale.of(key, self.ends))
        self.legend = [(metric, self.ink), (self.volume_name, "faint")]
        if undated := sum(
            group.estimates.row_count for group in slices.groups if group.name not in periods
        ):
            left_out = ngettext(
                "{n} row has no date, and is not drawn.",
                "{n} rows have no date, and are not drawn.",
                undated,
                n=display.count(undated),
            )
            self.remarks = [left_out]

    def unmarked(self, view: View) -> list[Shape]:
        x, width = view.x(self.numbers + 0.5), view.width / (view.x_span[1] - view.x_span[0])
        y, low, high = (
            view.y(values.clip(*self.ends)) for values in (self.values, self.lows, self.highs)
        )
        shapes = [*self._bars(view, x, width), *self._band(x, low, high, width)]
        if math.isfinite(self.overall):
            level = float(view.y(self.overall))
            shapes.append(Line.between((0, level), (view.width, level), "muted", 1, True))
        is_roomy = width >= _ROOM_FOR_A_DOT
        for run in self._runs(~np.isnan(y)):
            shapes.append(Line(x[run], y[run], self.ink, 2 if is_roomy else 1))
            for index in run if is_roomy or len(run) == 1 else run[self.are_worse[run]]:
                ink = "warning" if self.are_worse[index] else self.ink
                shapes.append(
                    point(x[index], y[index], ink, 4.5 if is_roomy else 3, self.are_worse[index])
                )
        return shapes

    def _band(self, x: Floats, low: Floats, high: Floats, width: float) -> list[Shape]:
        """Return the band. A lone period is a box, as are narrow ones, which are slow to fill."""
        shapes: list[Shape] = []
        for run in self._runs(~np.isnan(low)):
            if len(run) == 1 or width < _ROOM_FOR_A_DOT:
                wide = min(width, _ROOM_FOR_A_DOT)
                left, right = (x[run] - wide / 2).round(), (x[run] + wide / 2).round()
                boxes = np.column_stack((left, high[run], right - left, (low - high)[run]))
                shapes.append(Boxes(boxes.tolist(), self.ink, 0.18))
            else:
                shapes.append(Area.between(x[run], high[run], low[run], self.ink, 0.18))
        return shapes

    def _runs(self, is_defined: Mask) -> list[Ints]:
        """Return the runs of consecutive periods, so that no line crosses one that has no value."""
        indices = np.flatnonzero(is_defined)
        gaps = np.flatnonzero(np.diff(self.numbers[indices]) > 1) + 1
        return np.split(indices, gaps) if len(indices) else []

    def _bars(self, view: View, x: Floats, width: float) -> list[Shape]:
        most, floor = float(self.volumes.max()), self.y.span[0]
        top = floor + _BARS * (self.ends[1] - self.ends[0])
        bottom, tallest = float(view.y(floor)), float(view.y(floor) - view.y(top))
        heights, width = tallest * self.volumes / (most or 1), max(0.8 * width, 1)
        bars = [
            (middle - width / 2, bottom - height, width, height)
            for middle, height in zip(x.tolist(), heights.tolist(), strict=True)
        ]
        text = _("{volume}, at most {count}", volume=self.volume_name, count=display.count(most))
        return [Boxes(bars, "faint", 0.7), Text(6, bottom - tallest + 1, text, has_halo=True)]

    def group_at(self, view: View, x: float, y: float) -> GroupResult | None:
        indices = np.flatnonzero(self.numbers == math.floor(view.x_value(x)))
        return self.groups[indices[0]] if len(indices) else None

    def describe(self, view: View, x: float, y: float) -> str:
        if (group := self.group_at(view, x, y)) is None:
            return ""
        estimates, count = group.estimates, group.estimates.row_count
        text = with_interval(estimates[self.key])
        rows = row_count(count)
        parts = [group.name, f"{self.metric} {text}", rows]
        if self.counts_flagged:
            parts.append(f"{self.volume_name} {display.count(_volume(estimates))}")
        return " · ".join(parts)
