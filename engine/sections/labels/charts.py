"""Plots of all labels: one metric of each, and the precision-recall curves of a few."""

import math
from collections.abc import Sequence
from operator import attrgetter

from ...analysis.analysis import Analysis
from ...base import display
from ...base.errors import Problem
from ...base.translation import N_, _
from ...charts.axes import Axis, View, padded
from ...charts.chart import Chart, grid, handle
from ...charts.curves import PR
from ...charts.palette import DASHES, line_ink
from ...charts.shapes import Shape
from ..slices.charts import ForestChart, ForestPoint

MOST_LABELS_PLOTTED = 30
MOST_LABEL_CURVES = len(DASHES)
"""More would look alike."""


class LabelForest(ForestChart):
    title = N_("The lowest first")

    def __init__(self, points: Sequence[ForestPoint], metric: str, model: int) -> None:
        """A label whose metric is undefined comes last, with no dot."""
        defined = [point for point in points if not math.isnan(point.value)]
        defined.sort(key=attrgetter("value"))
        if not defined:
            raise Problem(_("{metric} is undefined for every label.", metric=metric))
        undefined = [point for point in points if math.isnan(point.value)]
        shown, title = [*defined, *undefined][:MOST_LABELS_PLOTTED], metric
        if len(points) > len(shown):
            title = _(
                "{metric}, in the lowest {shown} labels of {count}",
                metric=metric,
                shown=len(shown),
                count=display.count(len(points)),
            )
        super().__init__(shown, metric, model, (title, _("Label")))
        self.remarks = [_("Each label is at its own threshold."), _("Intervals are 95%.")]


class LabelCurves(Chart):
    """The precision-recall curve of each label, with a dot at its own threshold."""

    title = PR.title
    is_draggable = False
    is_square = True

    def __init__(self, labels: Sequence[Analysis]) -> None:
        """`labels` are those of `each_label`. One that has no curve is left out."""
        self.labels = {
            index: label for index, label in enumerate(labels) if not label.ranking.why_no_curve
        }
        if not self.labels:
            raise Problem(labels[0].ranking.why_no_curve or "")
        qualify = labels[0].conditions.qualify
        self.x, self.y = (Axis(qualify(key), padded(0, 1, 0.04)) for key in (PR.x, PR.y))
        self.legend = [
            (display.shorten(label.dataset.classes[index], 20), line_ink(index))
            for index, label in self.labels.items()
        ]
        self.remarks = [_("Each label is at its own threshold.")]

    def backdrop(self, view: View) -> list[Shape]:
        shapes = grid(view)
        for index, label in self.labels.items():
            _thresholds, x, y = PR.traced(view, label.conditions, label.ranking)
            shapes.append(PR.line(view, x, y, line_ink(index), 2))
        return shapes

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        shapes = []
        for index, label in self.labels.items():
            x, y = PR.pixels(view, label.conditions, label.counts)
            shapes += handle(float(x), float(y), line_ink(index))
        return shapes
