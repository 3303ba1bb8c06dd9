"""A forest plot of one metric of every label, the lowest first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...analysis.analysis import Analysis
from ...base import display
from ...base.errors import Problem
from ...base.translation import N_, _
from ...charts.axes import Axis, View, padded
from ...charts.chart import Chart
from ...charts.palette import line_ink
from ...charts.shapes import Boxes, Dot, Shape
from ...inference.rates import Interval
from ..slices.charts import MetricScale, Names, Plotted, has_roomy_rows, over_dot

MOST_LABELS_PLOTTED = 30


@dataclass(frozen=True)
class LabelPoint:
    index: int
    """Among the dataset's labels."""
    name: str
    value: float
    bounds: Interval | None


class LabelForest(Chart):
    title = N_("The lowest first")
    is_draggable = False

    def __init__(self, points: Sequence[LabelPoint], metric: Plotted, model: int) -> None:
        """A label whose metric is undefined comes last, with no dot."""
        defined = sorted((item for item in points if not math.isnan(item.value)), key=_value_of)
        if not defined:
            raise Problem(_("{metric} is undefined for every label.", metric=metric.name))
        undefined = [item for item in points if math.isnan(item.value)]
        self.points = [*defined, *undefined][:MOST_LABELS_PLOTTED]
        self.metric, self.ink = metric, line_ink(model)
        title = metric.name
        if len(points) > len(self.points):
            title = _(
                "{metric}, in the lowest {shown} labels of {count}",
                metric=metric.name,
                shown=len(self.points),
                count=display.count(len(points)),
            )
        lowest = min((item.bounds or (item.value,))[0] for item in defined)
        ends = max(math.floor(10 * min(lowest, 0.9)) / 10, 0), 1
        scale = MetricScale(ends, metric.show(0.5).endswith("%"))
        self.x = Axis(title, padded(*ends, 0.04), scale)
        self.y = Axis(_("Label"), (len(self.points), 0), Names(tuple(p.name for p in self.points)))
        self.remarks = [_("Each label is at its own threshold."), _("Intervals are 95%.")]

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        return self.unmarked(view)

    def unmarked(self, view: View) -> list[Shape]:
        radius = min(max(abs(float(view.y(1) - view.y(0))) / 2.4, 3), 6)
        shapes: list[Shape] = []
        for index, point in enumerate(self.points):
            y = float(view.y(index + 0.5))
            if point.bounds:
                low, high = (float(view.x(end)) for end in point.bounds)
                shapes.append(Boxes([(low, y - 1, high - low, 2)], self.ink))
            if not math.isnan(point.value):
                x = float(view.x(point.value))
                shapes.append(Dot(x, y, self.ink, radius))
                if has_roomy_rows(view):
                    text = self.metric.with_interval(point.value, point.bounds)
                    shapes.append(over_dot(view, x, y, text))
        return shapes

    def point_at(self, view: View, y: float) -> LabelPoint | None:
        index = math.floor(view.y_value(y))
        return self.points[index] if 0 <= index < len(self.points) else None

    def describe(self, view: View, x: float, y: float) -> str:
        point = self.point_at(view, y)
        if point is None:
            return ""
        text = self.metric.with_interval(point.value, point.bounds)
        return f"{display.shorten(point.name)} · {self.metric.name} {text}"


def _value_of(point: LabelPoint) -> float:
    return point.value
