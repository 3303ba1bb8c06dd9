"""One metric of every slice: as a forest plot, or as a line over time.

A chart stands for one threshold. A drag makes a new one in each frame, and all that it draws is
among its marks, so the axes are painted again only if they change.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Floats
from ...base.translation import N_, _, ngettext
from ...charts.axes import LINEAR, Axis, Scale, Span, Ticks, View, padded, round_step
from ...charts.chart import Chart
from ...charts.palette import line_ink
from ...charts.shapes import LETTER_WIDTH, Area, Boxes, Dot, Line, Shape, Text
from ...evaluators.groups import GroupResult
from ...metrics.registry import METRICS
from .results import SliceResults

MOST_IN_A_FOREST = 24
_LINE_HEIGHT = 12
_LONGEST_NAME = 26
_ROOMY_ROW = 44
"""The height from which a row of a forest has its metric written over its dot."""


@dataclass(frozen=True)
class Plotted:
    """A metric, and how it is written."""

    key: str
    name: str
    show: Callable[[float], str]

    def with_interval(self, value: float, bounds: Span | None) -> str:
        if not bounds:
            return self.show(value)
        shown = display.beside_interval(value, bounds, self.show)
        return f"{shown} ({display.span(bounds, self.show)})"


@dataclass(frozen=True)
class MetricScale(Scale):
    """A metric's axis. It has no tick outside `ends`, where the room may serve something else."""

    ends: Span
    is_percent: bool

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        times, unit = (100, "%") if self.is_percent else (1, "")
        ticks = LINEAR.ticks(
            (times * span[0], times * span[1]),
            (0.5 if is_horizontal else 1) * pixels,
            is_horizontal,
        )
        low, high = self.ends[0] - 1e-12, self.ends[1] + 1e-12
        return [
            (value / times, label + unit) for value, label in ticks if low <= value / times <= high
        ]


@dataclass(frozen=True)
class Names(Scale):
    """An axis with a name in the middle of each unit, from the top down."""

    names: tuple[str, ...]

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        low, high = sorted(span)
        every = math.ceil(_LINE_HEIGHT * (high - low) / pixels)
        return [
            (index + 0.5, display.shorten(name, _LONGEST_NAME))
            for index, name in enumerate(self.names)
            if low <= index + 0.5 <= high and not index % every
        ]


class SliceChart(Chart):
    is_draggable = False

    def __init__(
        self,
        table: SliceResults,
        metric: Plotted,
        subject: Sequence[str],
        groups: Sequence[GroupResult],
        kept: Span | None,
    ) -> None:
        """The metric's axis stays at `kept` if that holds every value."""
        self.table, self.metric, self.groups = table, metric, groups
        self.ink = line_ink(table.analysis.model)
        estimates = [group.estimates[metric.key] for group in groups]
        self.values = np.array([estimate.value for estimate in estimates], float)
        bounds = [estimate.interval or (math.nan, math.nan) for estimate in estimates]
        self.lows, self.highs = np.array(bounds, float).reshape(-1, 2).T
        self.are_worse = np.array([table.is_worse(group) for group in groups], bool)
        self.overall = table.overall.estimates.value(metric.key)
        self.ends = self._ends(kept)
        self.scale = MetricScale(self.ends, metric.show(0.5).endswith("%"))
        self.remarks = [*subject, _("Intervals are 95%, and the dashed line is overall.")]
        if not table.slicing.is_within:
            self.remarks.insert(0, _("Every split is shown, whichever is being judged."))
        if self.are_worse.any():
            self.remarks.append(_("▲ marks more errors than chance allows."))

    def _ends(self, kept: Span | None) -> Span:
        """Round numbers that hold every value, and every interval of a bounded metric."""
        least, most = METRICS[self.metric.key].range
        shown = np.append(self.values, self.overall)
        if most < math.inf:
            shown = np.concatenate([shown, self.lows, self.highs])
        shown = shown[np.isfinite(shown)]
        if not len(shown):
            return kept or (0, 1)
        low, high = float(shown.min()), float(shown.max()) * (1 if most < math.inf else 1.5)
        if kept and kept[0] <= low and high <= kept[1]:
            return kept
        step = round_step((high - low or 0.1) / 4)
        low, high = step * math.floor(low / step - 1e-9), step * math.ceil(high / step + 1e-9)
        return max(low, least), min(high, most)

    def looks_like(self, other: "SliceChart") -> bool:
        """Return whether another chart on the same axes would draw the same."""
        pairs = zip(self._drawn(), other._drawn(), strict=True)
        return self.ink == other.ink and all(
            np.array_equal(*pair, equal_nan=True) for pair in pairs
        )

    def _drawn(self) -> list[Floats]:
        return [self.values, self.lows, self.highs, 1.0 * self.are_worse, np.array(self.overall)]

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        return self.unmarked(view)

    def group_at(self, view: View, x: float, y: float) -> GroupResult | None:
        raise NotImplementedError

    def describe(self, view: View, x: float, y: float) -> str:
        group = self.group_at(view, x, y)
        if group is None:
            return ""
        text = self.metric.with_interval(*group.estimates[self.metric.key][1:3])
        rows = ngettext(
            "{n} row",
            "{n} rows",
            group.estimates.row_count,
            n=display.count(group.estimates.row_count),
        )
        return f"{display.shorten(group.name)} · {self.metric.name} {text} · {rows}"


class ForestChart(SliceChart):
    title = N_("Forest plot")

    def __init__(
        self, table: SliceResults, metric: Plotted, subject: Sequence[str], kept: Span | None = None
    ) -> None:
        super().__init__(
            table, metric, subject, [table.overall, *table.groups[:MOST_IN_A_FOREST]], kept
        )
        label = metric.name
        if len(table.groups) > MOST_IN_A_FOREST:
            label = _(
                "{metric}, in the first {shown} slices of {count}",
                metric=metric.name,
                shown=MOST_IN_A_FOREST,
                count=len(table.groups),
            )
        self.x = Axis(label, padded(*self.ends, 0.04), self.scale)
        names = Names(tuple(group.name for group in self.groups))
        self.y = Axis(display.shorten(table.slicing.column, 24), (len(self.groups), 0), names)

    def unmarked(self, view: View) -> list[Shape]:
        x, low, high = (
            view.x(values.clip(*self.x.span)) for values in (self.values, self.lows, self.highs)
        )
        y = view.y(np.arange(len(self.groups)) + 0.5)
        radius = min(max(abs(view.y(1) - view.y(0)) / 2.4, 3), 6)
        shapes: list[Shape] = []
        if math.isfinite(self.overall):
            shapes.append(Line.between((x[0], 0), (x[0], view.height), "muted", 1, True))
        for index in np.flatnonzero(~np.isnan(self.values)).tolist():
            ink = "text" if index == 0 else "warning" if self.are_worse[index] else self.ink
            if not math.isnan(low[index]):
                shapes.append(Boxes([(low[index], y[index] - 1, high[index] - low[index], 2)], ink))
            shapes.append(point(x[index], y[index], ink, radius, self.are_worse[index]))
            if has_roomy_rows(view):
                estimate = self.groups[index].estimates[self.metric.key][1:3]
                shapes.append(
                    over_dot(view, x[index], y[index], self.metric.with_interval(*estimate))
                )
        return shapes

    def group_at(self, view: View, x: float, y: float) -> GroupResult | None:
        index = math.floor(view.y_value(y))
        return self.groups[index] if 0 <= index < len(self.groups) else None


def has_roomy_rows(view: View) -> bool:
    return abs(float(view.y(1) - view.y(0))) >= _ROOMY_ROW


def over_dot(view: View, x: float, y: float, text: str) -> Text:
    """Return a text over a dot. It moves aside at an edge, unless the dot is out of view."""
    half = len(text) * LETTER_WIDTH / 2
    if 0 <= x <= view.width:
        x = min(max(x, half), view.width - half)
    return Text(float(x), float(y) - 15, text, "text", "middle", has_halo=True)


def point(x: float, y: float, ink: str, radius: float, is_worse: bool) -> Shape:
    """A slice that is worse is a triangle, so that colour is not the only cue."""
    if not is_worse:
        return Dot(float(x), float(y), ink, radius)
    corners = np.array([[-1.1, 0, 1.1], [0.8, -1.2, 0.8]]) * max(radius, 5)
    return Area(x + corners[0], y + corners[1], ink, 1)
