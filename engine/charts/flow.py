"""A flow diagram: boxes of text down one stem, with others that branch off to its right."""

from collections.abc import Sequence

import numpy as np

from .axes import Axis, View
from .chart import Chart
from .figure import MM_A_PIXEL, TWO_COLUMNS, Drawing
from .layout import PageLayout
from .legend import LEADING
from .lettering import wrap
from .shapes import Area, Line, Shape, Text
from .svg import page_as_svg

Box = Sequence[str]
"""A heading, and the paragraphs under it."""
_PAD, _GAP, _STEM = 6, 18, 24


def flow_drawing(
    title: str, start: Box, excluded: Box, kept: Box, rows: Sequence[Sequence[Box]]
) -> Drawing:
    """Draw `start` leading past `excluded` to `kept`, which each row of boxes parts anew."""
    width, shapes = TWO_COLUMNS / MM_A_PIXEL, list[Shape]()
    right = width - 1

    def add(boxes: Sequence[Box], left: float, end: float, top: float) -> float:
        """Add boxes side by side, and return their bottom."""
        pitch = (end - left + _PAD) / len(boxes)
        room = pitch - 3 * _PAD
        texts = [
            [
                (line, not index)
                for index, text in enumerate(box)
                for line in wrap(text, room / 1.08)
            ]
            for box in boxes
        ]
        bottom = top + 2 * _PAD + LEADING * max(map(len, texts))
        for x, lines in zip(left + pitch * np.arange(len(boxes)), texts, strict=True):
            across = x + (pitch - _PAD) * np.array([0, 1, 1, 0, 0])
            shapes.append(Line(across, np.array([top, top, bottom, bottom, top]), "text", 1))
            shapes.extend(
                Text(x + _PAD, top + _PAD + (row + 0.5) * LEADING, line, "text", is_bold=is_heading)
                for row, (line, is_heading) in enumerate(lines)
            )
        return bottom

    stem = y = add([start], 1, width / 2, 1)
    if excluded:
        top, y = y + _GAP, add([excluded], width / 4, right, y + _GAP)
        shapes += _arrow((_STEM, (top + y) / 2), (width / 4, (top + y) / 2))
    shapes += _arrow((_STEM, stem), (_STEM, y + _GAP))
    stem = y = add([kept], 1, width / 2, y + _GAP)
    for boxes in rows:
        bar, pitch = y + _GAP, (right - 2 * _STEM + _PAD) / len(boxes)
        middles = 2 * _STEM + pitch * (np.arange(len(boxes)) + 0.5) - _PAD / 2
        shapes.append(
            Line(np.array([_STEM, _STEM, middles[-1]]), np.array([stem, bar, bar]), "text", 1)
        )
        for x in middles:
            shapes += _arrow((x, bar), (x, bar + _GAP))
        stem, y = bar, add(boxes, 2 * _STEM, right, bar + _GAP)
    view = View(Axis("", (0, 1)), Axis("", (0, 1)), width, y + 1)
    page = PageLayout(width, view.height, 0, 0, view, shapes, [], title)
    return Drawing(
        page_as_svg(page, Chart(), MM_A_PIXEL), TWO_COLUMNS, view.height * MM_A_PIXEL, []
    )


def _arrow(start: tuple[float, float], end: tuple[float, float]) -> list[Shape]:
    """Return an arrow that points down or to the right."""
    head = np.array([[0, -3, 3], [0, -7, -7]])[:: 1 if start[0] == end[0] else -1]
    return [
        Line.between(start, end, "text", 1),
        Area(end[0] + head[0], end[1] + head[1], "text", 1),
    ]
