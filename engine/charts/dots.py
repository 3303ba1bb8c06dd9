"""A dot plot: each case's score, by its true class."""

import numpy as np

from ..analysis.analysis import Analysis
from ..base.translation import N_, _
from .axes import Axis, Named, View
from .chart import Chart, require_curve
from .score_axes import score_axis
from .shapes import Dot, Line, Shape

_MOST_DOTS = 300
_PITCH = 5.5
"""The pixels from one dot to the next, while there is room."""


class DotChart(Chart):
    title = N_("Dot plot")

    def __init__(self, analysis: Analysis) -> None:
        require_curve(analysis.ranking)
        sample, axis = analysis.sample, score_axis(analysis.ranking, analysis.name)
        self.sides = [np.sort(sample.scores[sample.is_positive == side]) for side in (False, True)]
        self.x = Axis("", (0, 2), Named(analysis.evaluation.class_names[::-1]))
        # Paper cannot be panned, so the axis takes in the outliers.
        self.y = Axis(axis.label, (axis.at(axis.reach[0]), axis.at(axis.reach[1])), axis.scale)
        self.remarks = [_("Solid lines are medians, and a dashed line is a cut-off.")]
        if max(map(len, self.sides)) > _MOST_DOTS:
            text = _("Of over {count} results, that many quantiles are drawn.", count=_MOST_DOTS)
            self.remarks = [*self.remarks, text]

    def backdrop(self, view: View) -> list[Shape]:
        shapes, reach = list[Shape](), 0.21 * view.width
        for index, (scores, ink) in enumerate(zip(self.sides, ("tn", "tp"), strict=True)):
            picks = np.linspace(0, len(scores) - 1, min(len(scores), _MOST_DOTS)).round()
            x, heights = view.x(index + 0.5), view.y(scores[picks.astype(int)]).clip(0, view.height)
            for row in np.split(heights, np.flatnonzero(np.diff(heights // _PITCH)) + 1):
                offsets = np.arange(len(row)) - (len(row) - 1) / 2
                offsets = offsets[abs(offsets).argsort()] * min(_PITCH, 2 * reach / len(row))
                shapes += (Dot(*at, ink, 3.9) for at in zip(x + offsets, row, strict=True))
            median = view.y(np.median(scores))
            shapes.append(Line.between((x - reach, median), (x + reach, median), "text", 1.5))
        return shapes

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        heights = view.y(np.sort(analysis.policy.thresholds))
        return [Line.between((0, y), (view.width, y), "text", 1, dashed=True) for y in heights]
