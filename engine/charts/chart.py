"""What every chart offers, and the parts that several share."""

import math
from collections.abc import Sequence
from functools import cached_property

from ..analysis.analysis import Analysis
from ..base.errors import Problem
from ..base.translation import N_
from ..metrics.ranking import Ranking
from ..metrics.thresholds import shortest_threshold
from .axes import Axis, Ticks, View
from .shapes import Boxes, Dot, Line, Shape

HANDLE_REACH = 8
"""The distance in pixels within which a press is on a handle."""


class Chart:
    """The base of all charts. A constructor raises `Problem` if the data cannot feed it."""

    title: str
    """The title, marked with `N_` since a pane shows it before there is a chart."""
    x: Axis
    y: Axis
    legend: Sequence[tuple[str, str]] = ()
    """Texts and their inks."""
    is_draggable = True
    is_square = False
    """Whether both axes should be equally long on paper."""
    guide = N_("chance")
    """What the dashed line of a square chart stands for."""
    remarks: Sequence[str] = ()
    """Sentences for a figure's caption."""

    @property
    def unmarked_legend(self) -> Sequence[tuple[str, str]]:
        return self.legend

    def models_drawn(self, analysis: Analysis) -> list[Analysis]:
        return [analysis]

    def turned_ticks(self, view: View) -> Ticks:
        """Return rotated labels to replace those of the x axis, where more fit that way."""
        return []

    def backdrop(self, view: View) -> list[Shape]:
        """Return the shapes that no threshold changes. They are painted once for each view."""
        return grid(view)

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        """Return the shapes that follow the threshold. They are painted in each frame of a drag."""
        return self.unmarked(view)

    def unmarked(self, view: View) -> list[Shape]:
        """Return the shapes that replace `marks` in a figure that shows no threshold."""
        return []

    def highlight(self, view: View, selection: object) -> list[Shape]:
        """Return the shapes that show the selection, if this chart can."""
        return []

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float] | None:
        """Return the model, and the threshold for it, that a press at this pixel asks for."""
        return None

    def model_at(self, view: View, x: float, y: float) -> "Chart":
        """Return the chart that a drag beginning at this pixel should keep asking."""
        return self

    def is_on_handle(self, view: View, analysis: Analysis, x: float, y: float) -> bool:
        """Whether a pixel is on one of the dots or upright lines among the marks."""

        def distance(shape: Shape) -> float:
            if isinstance(shape, Dot):
                return math.hypot(shape.x - x, shape.y - y)
            if isinstance(shape, Line) and shape.x.min() == shape.x.max():
                return abs(float(shape.x[0]) - x)
            return math.inf

        return any(distance(shape) <= HANDLE_REACH for shape in self.marks(view, analysis))

    def drags_rule_out(self, view: View, analysis: Analysis, start: float, x: float) -> bool:
        """Whether a drag that set off from `start` towards `x` is of the rule-out threshold."""
        return False

    def describe(self, view: View, x: float, y: float) -> str:
        """Return the tooltip: the values under the pointer."""
        return ""


class ThresholdChart(Chart):
    """A chart whose x axis is the threshold."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis

    @cached_property
    def ranking(self) -> Ranking:
        """The model's ranking, read only on demand: a chart of all classes at once has none."""
        return self.analysis.ranking

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        if not self.is_draggable:
            return []
        return [*band_shade(view, analysis), upright(view, line_x(view, analysis.threshold))]

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float]:
        value = float(view.x_value(min(max(x, 0), view.width)))
        return self.analysis.model, shortest_threshold(self.ranking, value)


def line_x(view: View, threshold: float) -> float:
    """Return a threshold's pixel. One out of view is at the edge, where it can still be grabbed."""
    return min(max(float(view.x(threshold)), 1), view.width - 1)


def band_shade(view: View, analysis: Analysis) -> list[Shape]:
    """Return the shading over the scores that go to review, on an axis of scores."""
    if analysis.band is None:
        return []
    return [shade(view, line_x(view, analysis.band.low), line_x(view, analysis.band.high))]


def shade(
    view: View, start: float, end: float, ink: str = "review", opacity: float = 0.12
) -> Boxes:
    """Return a tint of the plot's whole height, between two pixels in either order."""
    return Boxes([(min(start, end), 0, abs(end - start), view.height)], ink, opacity)


def upright(view: View, x: float) -> Line:
    """Return a threshold's line, of the plot's whole height."""
    return Line.between((x, 0), (x, view.height), "text", 1.5)


def grip(view: View, x: float) -> list[Shape]:
    """Return a threshold's line with a knob on top, which invites a drag."""
    return [Line.between((x, 9), (x, view.height), "text", 2), Dot(x, 9, "text", 7)]


def handle(x: float, y: float, ink: str, radius: float = 6) -> list[Shape]:
    return [] if math.isnan(x + y) else [Dot(float(x), float(y), ink, radius)]


def grid(view: View) -> list[Shape]:
    vertical = [(round(x), 0.0, 1.0, view.height) for x, _label in view.x_ticks()]
    horizontal = [(0.0, round(y), view.width, 1.0) for y, _label in view.y_ticks()]
    return [Boxes([*vertical, *horizontal], "grid")]


def require_curve(ranking: Ranking) -> None:
    if ranking.why_no_curve:
        raise Problem(ranking.why_no_curve)
