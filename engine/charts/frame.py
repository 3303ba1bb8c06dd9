"""The axes around a plotting area: their lines, ticks and titles, for the screen and for paper."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .axes import View
from .chart import Chart
from .legend import LEADING
from .lettering import text_width, wrap
from .shapes import Line, Shape, Text

_TICK = 4
_UNDER_TICKS = 21


@dataclass(frozen=True)
class Frame:
    """A title longer than its axis runs on into the corner, and then wraps. None is cut off."""

    chart: Chart
    x_title: str
    y_title: str
    measure: Callable[[str], float] = text_width
    line_ink: str = "text"
    text_ink: str = "text"
    may_shorten: bool = False
    """Whether a title gives up its words in brackets sooner than take a second line."""

    def left(self, view: View) -> float:
        """Return the room that it takes to the left of the plotting area."""
        return self._y_tick_room(view) + LEADING * len(self._y_lines(view))

    def bottom(self, view: View) -> float:
        """Return the room that it takes under the plotting area."""
        return self._x_tick_room(view) + LEADING * len(self._x_lines(view))

    def shapes(self, view: View) -> list[Shape]:
        w, h, ink = view.width, view.height, self.text_ink
        shapes: list[Shape] = [Line(np.array([0, 0, w]), np.array([0, h, h]), self.line_ink, 1)]
        turned = self.chart.turned_ticks(view)
        for x, label in turned or view.x_ticks():
            shapes.append(Line.between((x, h), (x, h + _TICK), self.line_ink, 1))
            if turned:
                shapes.append(Text(x, h + _TICK + 3, label, ink, "end", is_upright=True))
            else:
                shapes.append(Text(x, h + 13, label, ink, "middle"))
        for y, label in view.y_ticks():
            tick = Line.between((-_TICK, y), (0, y), self.line_ink, 1)
            shapes += tick, Text(-_TICK - 3, y, label, ink, "end")
        for row, line in enumerate(reversed(self._y_lines(view))):
            x = -self._y_tick_room(view) - (row + 0.5) * LEADING
            y = max(h, self.measure(line)) / 2
            shapes.append(Text(x, y, line, ink, "middle", is_upright=True))
        for row, line in enumerate(self._x_lines(view)):
            x = w - max(w, self.measure(line)) / 2
            y = h + self._x_tick_room(view) + (row + 0.5) * LEADING
            shapes.append(Text(x, y, line, ink, "middle"))
        return shapes

    def _x_lines(self, view: View) -> list[str]:
        return self._lines(self.x_title, view.width + self._y_tick_room(view))

    def _y_lines(self, view: View) -> list[str]:
        return self._lines(self.y_title, view.height + _UNDER_TICKS)

    def _lines(self, title: str, room: float) -> list[str]:
        if self.may_shorten and self.measure(title) > room:
            title = re.sub(r" \(.*\)", "", title)
        return wrap(title, room, self.measure)

    def _x_tick_room(self, view: View) -> float:
        turned = self.chart.turned_ticks(view)
        return max((_TICK + 7 + self.measure(label) for _x, label in turned), default=_UNDER_TICKS)

    def _y_tick_room(self, view: View) -> float:
        return max((_TICK + 7 + self.measure(label) for _y, label in view.y_ticks()), default=0)
