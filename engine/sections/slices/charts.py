"""One metric with its intervals, as a forest plot, and what a line over time shares with that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base import display
from ...base.arrays import Floats
from ...base.translation import N_, _
from ...charts.axes import LINEAR, Axis, Named, Scale, Span, Ticks, View, padded, round_step
from ...charts.chart import Chart
from ...charts.palette import line_ink
from ...charts.shapes import LETTER_WIDTH, Area, Boxes, Dot, Line, Shape, Text
from ...evaluators.estimates import Estimate
from ...metrics.registry import METRICS
from ..names import shown_as
from ..table import estimate_cell
from .results import SliceResults

_MOST_IN_A_FOREST = 24
_ROOMY_ROW = 44
"""The height from which a row of a forest has its metric written over its dot."""


def with_interval(estimate: Estimate) -> str:
    """Return a value and any interval, as a plot's label or tooltip gives them."""
    return str(estimate_cell(estimate._replace(reason="")))


@dataclass(frozen=True)
class MetricScale(Scale):
    """A metric's axis. It has no tick outside `ends`, where the room may serve something else."""

    ends: Span
    is_percent: bool = True

    @staticmethod
    def of(key: str, ends: Span) -> "MetricScale":
        return MetricScale(ends, shown_as(key)(0.5).endswith("%"))

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        times, unit = (100, "%") if self.is_percent else (1, "")
        room = pixels / 2 if is_horizontal else pixels
        ticks = LINEAR.ticks((times * span[0], times * span[1]), room, is_horizontal)
        low, high = self.ends[0] - 1e-12, self.ends[1] + 1e-12
        return [
            (value / times, label + unit) for value, label in ticks if low <= value / times <= high
        ]


def round_ends(key: str, values: Floats, bounds: Floats, kept: Span | None = None) -> Span:
    """Return round ends for every value, and for every interval of a bounded metric.

    They stay at `kept` if that holds them all.
    """
    least, most = METRICS[key].range
    shown = np.append(values, bounds if most < math.inf else [])
    shown = shown[np.isfinite(shown)]
    if not len(shown):
        return kept or (0, 1)
    low, high = float(shown.min()), float(shown.max()) * (1 if most < math.inf else 1.5)
    if kept and kept[0] <= low and high <= kept[1]:
        return kept
    step = round_step((high - low or 0.1) / 4)
    low, high = step * math.floor(low / step - 1e-9), step * math.ceil(high / step + 1e-9)
    return max(low, least), min(high, most)


@dataclass(frozen=True)
class ForestPoint:
    index: int
    """Among the labels, or the slices."""
    name: str
    estimate: Estimate
    is_worse: bool = False

    @property
    def value(self) -> float:
        return self.estimate.value


class ForestChart(Chart):
    title = N_("Forest plot")
    is_draggable = False

    def __init__(
        self,
        points: Sequence[ForestPoint],
        metric: str,
        model: int,
        titles: tuple[str, str],
        overall: float = math.nan,
    ) -> None:
        """`metric` is its name, and `titles` are the two axes'. A dashed line marks `overall`."""
        self.points, self.metric, self.ink, self.overall = points, metric, line_ink(model), overall
        key, values = points[0].estimate.metric, np.array([row.value for row in points])
        bounds = np.array([row.estimate.interval for row in points if row.estimate.interval])
        ends, names = round_ends(key, values, bounds), tuple(row.name for row in points)
        self.x = Axis(titles[0], padded(*ends, 0.04), MetricScale.of(key, ends))
        self.y = Axis(titles[1], (len(points), 0), Named(names, most_letters=26, line_height=12))

    def unmarked(self, view: View) -> list[Shape]:
        def x_of(value: float) -> float:
            return float(view.x(np.clip(value, *self.x.span)))

        row_height = abs(float(view.y(1) - view.y(0)))
        shapes: list[Shape] = []
        if math.isfinite(self.overall):
            x = x_of(self.overall)
            shapes.append(Line.between((x, 0), (x, view.height), "muted", 1, True))
        for position, row in enumerate(self.points):
            if math.isnan(row.value):
                continue
            x, y = x_of(row.value), float(view.y(position + 0.5))
            ink = "warning" if row.is_worse else self.ink
            if row.estimate.interval:
                low, high = map(x_of, row.estimate.interval)
                shapes.append(Boxes([(low, y - 1, high - low, 2)], ink))
            shapes.append(point(x, y, ink, min(max(row_height / 2.4, 3), 6), row.is_worse))
            if row_height >= _ROOMY_ROW:
                shapes.append(_over_dot(view, x, y, with_interval(row.estimate)))
        return shapes

    def point_at(self, view: View, y: float) -> ForestPoint | None:
        index = math.floor(view.y_value(y))
        return self.points[index] if 0 <= index < len(self.points) else None

    def describe(self, view: View, x: float, y: float) -> str:
        if (row := self.point_at(view, y)) is None:
            return ""
        return f"{display.shorten(row.name)} · {self.metric} {with_interval(row.estimate)}"


def slices_forest(slices: SliceResults, key: str, metric: str) -> ForestChart:
    groups, title = [slices.overall, *slices.groups[:_MOST_IN_A_FOREST]], metric
    if len(slices.groups) > _MOST_IN_A_FOREST:
        title = _(
            "{metric}, in the first {shown} slices of {count}",
            metric=metric,
            shown=_MOST_IN_A_FOREST,
            count=len(slices.groups),
        )
    points = [
        ForestPoint(index, group.name, group.estimates[key], slices.is_worse(group))
        for index, group in enumerate(groups)
    ]
    titles = title, display.shorten(slices.slicing.column, 24)
    return ForestChart(points, metric, slices.analysis.model, titles, points[0].value)


def _over_dot(view: View, x: float, y: float, text: str) -> Text:
    """Return a text over a dot. It moves aside at an edge, unless the dot is out of view."""
    half = len(text) * LETTER_WIDTH / 2
    if 0 <= x <= view.width:
        x = min(max(x, half), view.width - half)
    return Text(x, y - 15, text, "text", "middle", has_halo=True)


def point(x: float, y: float, ink: str, radius: float, is_worse: bool) -> Shape:
    """Return a dot, or for a worse slice a triangle, so that colour is not the only cue."""
    if not is_worse:
        return Dot(float(x), float(y), ink, radius)
    corners = np.array([[-1.1, 0, 1.1], [0.8, -1.2, 0.8]]) * max(radius, 5)
    return Area(x + corners[0], y + corners[1], ink, 1)
