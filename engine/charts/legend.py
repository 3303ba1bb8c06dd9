"""A figure's legend: in a corner of the plot that nothing reaches, or else in rows under it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .axes import View
from .lettering import text_width, wrap
from .shapes import Area, Boxes, Dot, Line, Rect, Shape, Text

LEADING = 15
_SWATCH, _INDENT = 27, 32
_BETWEEN = 16
_INSET, _PADDING = 5, 5
_CLEARANCE = 3


@dataclass(frozen=True)
class LegendItem:
    text: str
    ink: str
    is_dot: bool = False
    is_guide: bool = False
    """Whether it is a thin dashed line, such as that of chance."""

    def shapes(self, x: float, y: float, lines: Sequence[str]) -> list[Shape]:
        width = 1 if self.is_guide else 2
        line = Line.between((x, y), (x + _SWATCH, y), self.ink, width, self.is_guide)
        texts = (
            Text(x + _INDENT, y + row * LEADING, text, "text") for row, text in enumerate(lines)
        )
        return [Dot(x + _SWATCH / 2, y, self.ink, 5) if self.is_dot else line, *texts]


def in_rows(
    items: Sequence[LegendItem], left: float, top: float, room: float
) -> tuple[list[Shape], float]:
    """Return the legend on one row if it fits and otherwise stacked, and the height it takes."""
    widths = [_INDENT + text_width(item.text) + _BETWEEN for item in items]
    if items and sum(widths) - _BETWEEN <= room:
        shapes: list[Shape] = []
        for index, item in enumerate(items):
            shapes += item.shapes(left + sum(widths[:index]), top + LEADING / 2, [item.text])
        return shapes, LEADING
    return _stacked(items, left, top, room)


def in_corner(
    items: Sequence[LegendItem], view: View, drawn: Sequence[Shape]
) -> list[Shape] | None:
    """Return the legend in a free corner; `None` if it would touch a shape in every corner."""
    width = _INDENT + max(text_width(item.text) for item in items) + 2 * _PADDING
    height = LEADING * len(items) + _PADDING
    right, bottom = view.width - width - _INSET, view.height - height - _INSET
    if min(right, bottom) < _INSET:
        return None
    for x, y in ((right, bottom), (right, _INSET), (2 * _INSET, bottom)):
        box = x, y, width, height
        if not any(_touches(shape, box) for shape in drawn):
            rim = x - 0.75, y - 0.75, width + 1.5, height + 1.5
            rows = _stacked(items, x + _PADDING, y + _PADDING / 2, width)[0]
            return [Boxes([rim], "faint"), Boxes([box], "paper"), *rows]
    return None


def _stacked(
    items: Sequence[LegendItem], left: float, top: float, room: float
) -> tuple[list[Shape], float]:
    shapes: list[Shape] = []
    height = 0
    for item in items:
        lines = wrap(item.text, room - _INDENT)
        shapes += item.shapes(left, top + height + LEADING / 2, lines)
        height += LEADING * len(lines)
    return shapes, height


def _touches(shape: Shape, box: Rect) -> bool:
    left, top, width, height = box
    if isinstance(shape, Dot):
        x, y, reach = np.array([shape.x]), np.array([shape.y]), shape.radius + _CLEARANCE
    elif isinstance(shape, Line | Area) and len(shape.x):
        along = np.append(0, np.hypot(np.diff(shape.x), np.diff(shape.y)).cumsum())
        each_pixel = np.arange(along[-1] + 1)
        x, y = np.interp(each_pixel, along, shape.x), np.interp(each_pixel, along, shape.y)
        reach = _CLEARANCE
    else:
        return False
    is_level_with = abs(y - top - height / 2) < height / 2 + reach
    is_in_line = abs(x - left - width / 2) < width / 2 + reach
    if isinstance(shape, Area) and is_in_line.any():  # a wide band may hold the whole box
        return bool(
            y[is_in_line].min() < top + height + reach and y[is_in_line].max() > top - reach
        )
    return bool((is_level_with & is_in_line).any())
