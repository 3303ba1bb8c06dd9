"""The precision-recall curve of each of a few labels, with a dot at its own threshold."""

from collections.abc import Sequence

from ...analysis.analysis import Analysis
from ...base import display
from ...base.errors import Problem
from ...base.translation import _
from ...charts.axes import Axis, View, padded
from ...charts.chart import Chart, grid, handle
from ...charts.curves import PR
from ...charts.palette import DASHES, line_ink
from ...charts.shapes import Shape

MOST_LABEL_CURVES = len(DASHES)
"""More would look alike."""


def _dot(view: View, label: Analysis, ink: str) -> list[Shape]:
    x, y = PR.place(view, label.conditions, label.counts)
    return handle(float(x), float(y), ink)


class LabelCurves(Chart):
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
        return [
            dot
            for index, label in self.labels.items()
            for dot in _dot(view, label, line_ink(index))
        ]
