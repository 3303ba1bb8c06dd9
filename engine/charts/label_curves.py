"""The precision-recall curve of each of a few labels, with a dot at its own threshold."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..analysis.analysis import Analysis
from ..base import display
from ..base.arrays import Amount, Floats
from ..base.errors import Problem
from ..base.translation import _
from ..metrics.counts import Counts
from .axes import Axis, View, padded
from .chart import Chart, grid, handle
from .curves import PR
from .palette import DASHES, line_ink
from .shapes import Line, Shape
from .trace import stairs, trace

MOST_LABEL_CURVES = len(DASHES)
"""More would look alike."""


def _place(
    view: View, label: Analysis, _thresholds: Amount, counts: Counts
) -> tuple[Floats, Floats]:
    figure = label.conditions.figure
    return view.x(figure("recall", counts)), view.y(figure("precision", counts))


def _dot(view: View, label: Analysis, ink: str) -> list[Shape]:
    x, y = _place(view, label, label.threshold, label.counts)
    return handle(float(x), float(y), ink)


class LabelCurves(Chart):
    title = PR.title
    is_draggable = False
    is_square = True

    def __init__(self, labels: Sequence[Analysis]) -> None:
        """`labels` are those of `each_label`. One that has no curve is left out."""
        self.labels = {at: one for at, one in enumerate(labels) if not one.ranking.why_no_curve}
        if not self.labels:
            raise Problem(labels[0].ranking.why_no_curve or "")
        qualify = labels[0].conditions.qualify
        self.x, self.y = (Axis(qualify(key), padded(0, 1, 0.04)) for key in (PR.x, PR.y))
        self.legend = [
            (display.shorten(one.dataset.classes[at], 20), line_ink(at))
            for at, one in self.labels.items()
        ]
        self.remarks = [_("Each label is at its own threshold.")]

    def backdrop(self, view: View) -> list[Shape]:
        shapes = grid(view)
        for at, label in self.labels.items():
            place = partial(_place, view, label)
            thresholds = trace(label.ranking, place, view)
            x, y = place(thresholds, label.ranking.at(thresholds))
            if np.isnan(y[0]):  # with nothing flagged there is no precision: begin level
                y[0] = y[1]
            shapes.append(Line(*stairs(x, y, rises_first=True), line_ink(at), 2))
        return shapes

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        return [dot for at, one in self.labels.items() for dot in _dot(view, one, line_ink(at))]
