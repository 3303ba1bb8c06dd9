"""What every chart offers, and the parts that several share."""

import math
from collections.abc import Sequence

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.rows import Selection
from ..base.errors import Problem
from ..base.translation import _
from ..metrics.ranking import Ranking
from ..metrics.thresholds import tidy
from .axes import Axis, Logit, View, padded
from .shapes import Boxes, Dot, Line, Shape

_HUGE = 1e300  # leaves room to pad and subtract


class Chart:
    """A constructor raises `Problem` if the data cannot feed the chart."""

    title: str
    """Marked with `N_`, since a pane shows it before there is a chart."""
    x: Axis
    y: Axis
    legend: Sequence[tuple[str, str]] = ()
    """Texts and their inks."""
    is_draggable = True
    is_square = False
    """Whether both axes should be equally long on paper."""
    remarks: Sequence[str] = ()
    """Sentences for a figure's caption."""

    @property
    def unmarked_legend(self) -> Sequence[tuple[str, str]]:
        return self.legend

    def models_drawn(self, analysis: Analysis) -> list[Analysis]:
        return [analysis]

    def backdrop(self, view: View) -> list[Shape]:
        """What no threshold changes. It is painted once for each view."""
        return grid(view)

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        """What follows the threshold. It is painted in every frame of a drag."""
        return []

    def unmarked(self, view: View) -> list[Shape]:
        """What takes the place of `marks` in a figure that shows no threshold."""
        return []

    def highlight(self, view: View, selection: Selection) -> list[Shape]:
        """What shows the selection, if this chart has a place for it."""
        return []

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float] | None:
        """The model, and the threshold for it, that a press at this pixel asks for."""
        return None

    def model_at(self, view: View, x: float, y: float) -> "Chart":
        """The chart that a drag beginning at this pixel should keep asking."""
        return self

    def describe(self, view: View, x: float, y: float) -> str:
        """The values under the pointer."""
        return ""


class ThresholdChart(Chart):
    """A chart whose x axis is the threshold."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.ranking = analysis, analysis.ranking

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        x = line_x(view, analysis.threshold)
        return [Line.between((x, 0), (x, view.height), "text", 1.5)]

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float]:
        value = float(view.x_value(min(max(x, 0), view.width)))
        return self.analysis.model, tidy(self.ranking, value)


def line_x(view: View, threshold: float) -> float:
    """A threshold beyond the view is drawn at its edge, where it can still be grabbed."""
    return min(max(float(view.x(threshold)), 1), view.width - 1)


def handle(x: float, y: float, ink: str, radius: float = 6) -> list[Shape]:
    return [] if math.isnan(x + y) else [Dot(float(x), float(y), ink, radius)]


def grid(view: View) -> list[Shape]:
    upright = [(round(x), 0.0, 1.0, view.height) for x, _label in view.x_ticks()]
    level = [(0.0, round(y), view.width, 1.0) for y, _label in view.y_ticks()]
    return [Boxes([*upright, *level], "grid")]


def need_curve(ranking: Ranking) -> None:
    if ranking.why_no_curve:
        raise Problem(ranking.why_no_curve)


def is_piled_up(ranking: Ranking) -> bool:
    """Whether nine in ten probabilities would share the end bars of a linear axis."""
    if not ranking.is_probability:
        return False
    inside = ranking.at(0.02).flagged - ranking.at(0.98).flagged
    return bool(ranking.total > 100 and 0 < inside < 0.1 * ranking.total)


def score_axis(analysis: Analysis, label: str, is_logit: bool = False) -> Axis:
    """The scores' range, less any few outliers that would flatten the rest."""
    ranking = analysis.ranking
    finite = [
        side.scores[side.scores.searchsorted(-_HUGE) : side.scores.searchsorted(_HUGE)]
        for side in ranking.sides
    ]
    if is_logit and ranking.is_probability:
        inner = [own[own.searchsorted(0, "right") : own.searchsorted(1)] for own in finite]
        ends = [0.1, 0.9, *(own[end] for own in inner if len(own) for end in (0, -1))]
        positions = Logit((-36, 36)).position(np.array(ends))
        limits = padded(float(positions.min()), float(positions.max()), 0.04)
        return Axis(_("{label} (logit axis)", label=label), padded(*limits), Logit(limits))

    def spanning(trim: float) -> tuple[float, float]:
        filled = [own for own in finite if len(own)]
        picks = [(own, math.ceil(trim * len(own)) if len(own) > 20 else 0) for own in filled]
        ends = [ranking.sign * float(own[at]) for own, cut in picks for at in (cut, -1 - cut)]
        return min(ends, default=0.0), max(ends, default=0.0)

    least, most = low, high = spanning(0)
    core_low, core_high = spanning(0.02)
    if core_high > core_low:
        fence = core_high - core_low
        low = low if low > core_low - fence else core_low - fence / 2
        high = high if high < core_high + fence else core_high + fence / 2
    if least >= 0 and most <= 1 and (high - low > 0.3 or most == least):
        low, high = 0, 1
    if high - low <= max(abs(high) * 1e-9, 1e-290):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    axis = Axis(label, padded(low, high))
    reach = max(-1e6, min(0, axis.unit(least) * 1.03)), min(1e6, max(1, axis.unit(most) * 1.03))
    return Axis(label, axis.span, reach=reach)
