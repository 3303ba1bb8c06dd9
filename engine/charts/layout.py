"""A chart on a page, with its title, axes, legend and caption. Lengths are the shapes' pixels."""

from dataclasses import dataclass, replace

import numpy as np

from ..analysis.analysis import Analysis
from ..base.translation import _
from .axes import UNZOOMED, View, Zoom
from .caption import caption
from .chart import Chart
from .frame import Frame
from .legend import LEADING, LegendItem, in_corner, in_rows
from .lettering import abridge, text_width, wrap
from .shapes import Area, Boxes, Dot, Line, Shape, Text

_SMALL = 7 / 8
_SMALL_LEADING = 13
_EDGE = 6
_RIGHT = 10
_MIN_PLOT_SIZE = 120
_BOLD = 1.1  # how much wider bold letters are
_MAX_DOT_RADIUS = 5.5
_BLEED = 5  # how far a clipped shape may pass the plotting area


@dataclass(frozen=True)
class Content:
    """The texts of a page. One that is `None` is the chart's own, and an empty one is left out."""

    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    shows_marks: bool = True
    has_caption: bool = True

    def texts(self, chart: Chart) -> tuple[str, str, str]:
        """Return the title, and the labels of x and y."""
        return (
            _(chart.title) if self.title is None else self.title,
            abridge(chart.x.label) if self.x_label is None else self.x_label,
            chart.y.label if self.y_label is None else self.y_label,
        )


@dataclass(frozen=True)
class PageLayout:
    """A chart laid out on a page, ready to be written."""

    width: float
    height: float
    left: float
    top: float
    """The corner of the plotting area, from which the shapes are placed."""
    view: View
    plotted: list[Shape]
    around: list[Shape]
    """The shapes painted over whatever of `plotted` strays outside the plotting area."""
    title: str

    @property
    def cuts_off_text(self) -> bool:
        """Whether a text within the plot reaches past its sides."""
        for text in (shape for shape in self.plotted if isinstance(shape, Text)):
            width = text_width(text.text)
            start = text.start(width)
            if start < -1 or start + width > self.view.width + 1:
                return True
        return False


class Layout:
    """The fitting of a chart to a page, which grows if its `height` leaves the plot no room."""

    def __init__(
        self,
        chart: Chart,
        analysis: Analysis,
        content: Content,
        width: float,
        height: float | None = None,
        zoom: Zoom = UNZOOMED,
    ) -> None:
        self.chart, self.analysis, self.shows_marks = chart, analysis, content.shows_marks
        self.width, self.height, self.zoom = width, height, zoom
        self.room = width - 2 * _EDGE
        self.title, x_label, y_label = content.texts(chart)
        self.frame = Frame(chart, x_label, y_label)
        self.title_lines = wrap(self.title, self.room / _BOLD)
        self.top = _EDGE + LEADING * len(self.title_lines) + 4
        self.caption = caption(chart, analysis, self.shows_marks) if content.has_caption else []
        legend = chart.legend if self.shows_marks else chart.unmarked_legend
        self.legend_items = [LegendItem(text, ink) for text, ink in legend]
        self.keys = [LegendItem(_(chart.guide), "faint", is_guide=True)] if chart.is_square else []
        if chart.is_square and self.shows_marks:
            self.keys.append(LegendItem(_("at the threshold"), "muted", is_dot=True))

    def page(self) -> PageLayout:
        if self.legend_items and self.chart.is_square:
            page = self._page([])
            if legend := in_corner(self.legend_items, page.view, page.plotted):
                return replace(page, around=[*page.around, *legend])
        return self._page(self.legend_items)

    def _page(self, below: list[LegendItem]) -> PageLayout:
        view, left = self._fit(below)
        foot, foot_height = self._foot(below, left, view)
        height = max(self.height or 0, self.top + view.height + foot_height)
        marks = (
            self.chart.marks(view, self.analysis) if self.shows_marks else self.chart.unmarked(view)
        )
        plotted = [_for_paper(view, shape) for shape in (*self.chart.backdrop(view), *marks)]
        # Qt's SVG renderer does not clip, so paint the margins over whatever strays into them.
        margins = [
            (-left, -self.top, self.width, self.top),
            (-left, view.height, self.width, height - self.top - view.height),
            (-left, -1, left, view.height + 2),
            (view.width, -1, self.width - left - view.width, view.height + 2),
        ]
        title = (
            Text(_EDGE - left, _EDGE - self.top + (row + 0.5) * LEADING, line, "text", is_bold=True)
            for row, line in enumerate(self.title_lines)
        )
        around = [Boxes(margins, "paper"), *title, *self.frame.shapes(view), *foot]
        name = self.title or _(self.chart.title)
        return PageLayout(self.width, height, left, self.top, view, plotted, around, name)

    def _fit(self, below: list[LegendItem]) -> tuple[View, float]:
        """Return the plotting area and its left edge. Its size and labels depend on each other."""
        view = View(self.chart.x, self.chart.y, self.room, self.room, *self.zoom)
        margin = 0.0
        for _round in range(4):
            margin = max(margin, _EDGE + self.frame.left(view))
            widest = width = max(self.width - margin - _RIGHT, _MIN_PLOT_SIZE / 2)
            if self.height is None:
                height = width if self.chart.is_square else max(0.56 * width, 220)
            else:
                foot = self._foot(below, margin, view)[1]
                height = max(self.height - self.top - foot, _MIN_PLOT_SIZE)
            if self.chart.is_square:
                width = height = min(width, height)
            view = replace(view, width=width, height=height)
        return view, margin + (widest - width) / 2

    def _foot(self, below: list[LegendItem], left: float, view: View) -> tuple[list[Shape], float]:
        """Return all that is under the frame, and its height from the x axis to the page's end."""
        shapes: list[Shape] = []
        y = view.height + self.frame.bottom(view)
        y += 6 if below or self.keys else 0
        for legend_items in filter(None, (below, self.keys)):
            rows, height = in_rows(legend_items, _EDGE - left, y, self.room)
            shapes += rows
            y += height
        y += 4 if self.caption else 0
        for paragraph in self.caption:
            for line in wrap(paragraph, self.room / _SMALL):
                shapes.append(Text(_EDGE - left, y + _SMALL_LEADING / 2, line, scale=_SMALL))
                y += _SMALL_LEADING
        return shapes, y + _EDGE - view.height


def _for_paper(view: View, shape: Shape) -> Shape:
    if isinstance(shape, Dot):  # there is nothing to grab
        return replace(shape, radius=min(shape.radius, _MAX_DOT_RADIUS))
    if isinstance(shape, Boxes) and shape.ink == "grid":  # on the ticks, not the screen's pixels
        upright = [(x - 0.5, 0.0, 1.0, view.height) for x, _label in view.x_ticks()]
        level = [(0.0, y - 0.5, view.width, 1.0) for y, _label in view.y_ticks()]
        return Boxes([*upright, *level], "grid")
    return _clipped(view, shape)


def _clipped(view: View, shape: Shape) -> Shape:
    """Clip a shape at the margins, since Qt drops a whole shape that reaches far off the page."""
    if not isinstance(shape, Line | Area):
        return shape
    points = np.column_stack((shape.x, shape.y)).astype(float)
    if isinstance(shape, Area):
        points = np.concatenate((points, points[:1]))
    right, bottom = view.width + _BLEED, view.height + _BLEED
    for axis, edge in ((0, -_BLEED), (0, right), (1, -_BLEED), (1, bottom)):
        past = points[:, [axis]] - edge
        index = np.flatnonzero(past[:-1] * past[1:] < 0)
        share = past[index] / (past[index] - past[index + 1])
        crossings = points[index] + share * (points[index + 1] - points[index])
        points = np.insert(points, index + 1, crossings, 0)
    x, y = np.clip(points, -_BLEED, (right, bottom)).T
    return replace(shape, x=x, y=y)
