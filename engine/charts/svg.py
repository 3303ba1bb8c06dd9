"""A chart as a standalone SVG: black on white, fit for a paper."""

import base64
import re
import struct
import textwrap
import zlib
from collections.abc import Iterator
from dataclasses import replace
from html import escape

import numpy as np

from ..analysis.analysis import Analysis
from ..base.arrays import Floats
from ..base.translation import _
from .axes import Span, View
from .chart import Chart
from .palette import LIGHT
from .shapes import LETTER_WIDTH, Area, Boxes, Dot, Line, Raster, Shape, Text

_WIDE, _SQUARE, _HEIGHT = 560, 420, 420
_DASHES = {"line1": "9 4", "line2": "2 3", "line3": "9 3 2 3", "line4": "5 3", "line5": "14 4"}
"""So that several lines stay apart when printed in grey."""
_MOST_VECTOR_CELLS = 2500


def as_svg(chart: Chart, analysis: Analysis, zoom: tuple[Span, Span] = ((0, 1), (0, 1))) -> str:
    width = _SQUARE if chart.is_square else _WIDE
    heading, top = _heading(chart, analysis.settings.subset.describe(), width)
    labels = [label for _y, label in View(chart.x, chart.y, width, _HEIGHT - 90, *zoom).y_ticks()]
    left = (36 if chart.y.label else 20) + LETTER_WIDTH * max(map(len, labels), default=0)
    w = width - left - 24
    h = w if chart.is_square else _HEIGHT - top - 48
    view, height = View(chart.x, chart.y, w, h, *zoom), top + h + 48
    dashes = _DASHES if len(chart.legend) > 1 else {}
    inside = [_near(view, shape) for shape in (*chart.backdrop(view), *chart.marks(view, analysis))]
    # Qt's SVG renderer does not clip, so paint the margins over whatever strays into them.
    margins = [
        (-left, -top, width, top),
        (-left, h, width, 48),
        (-left, -1, left, h + 2),
        (w, -1, 24, h + 2),
    ]
    frame = Line(np.array([0, 0, w]), np.array([0, h, h]), "muted", 1)
    ticks = [
        *(Text(x, h + 13, label, anchor="middle") for x, label in view.x_ticks()),
        *(Text(-6, y, label, anchor="end") for y, label in view.y_ticks()),
        Text(w / 2, h + 34, chart.x.label[:70], "text", "middle"),
    ]
    y_label = _elements([Text(0, 0, chart.y.label, "text", "middle")], {})
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="12">'
        f"<title>{escape(_(chart.title))}</title>"
        f'<rect width="{width}" height="{height}" fill="#fff"/>'
        f'<g transform="translate({left} {top})">'
        f"{_elements([*inside, Boxes(margins, 'paper'), frame, *ticks], dashes)}"
        f'<g transform="translate({14 - left} {h / 2}) rotate(-90)">{y_label}</g></g>'
        f"{_elements(heading, dashes)}</svg>"
    )


def _near(view: View, shape: Shape, margin: float = 5) -> Shape:
    """Cut off at the margins, because Qt leaves out a whole shape that reaches far off the page."""
    if not isinstance(shape, Line | Area):
        return shape
    points = np.column_stack((shape.x, shape.y)).astype(float)
    if isinstance(shape, Area):
        points = np.concatenate((points, points[:1]))
    right, bottom = view.width + margin, view.height + margin
    for axis, edge in ((0, -margin), (0, right), (1, -margin), (1, bottom)):
        past = points[:, [axis]] - edge
        at = np.flatnonzero(past[:-1] * past[1:] < 0)
        share = past[at] / (past[at] - past[at + 1])
        points = np.insert(points, at + 1, points[at] + share * (points[at + 1] - points[at]), 0)
    x, y = np.clip(points, -margin, (right, bottom)).T
    return replace(shape, x=x, y=y)


def _heading(chart: Chart, subset: str, width: float) -> tuple[list[Shape], int]:
    """The title, the legend and the rows in force, wrapped, and the height that they take."""
    title = _(chart.title)
    shapes: list[Shape] = [Text(10, 16, title, "text", is_bold=True)]
    x, y = width if len(chart.legend) > 1 else 34 + len(title) * LETTER_WIDTH, 16
    for text, ink in chart.legend:
        needed = 44 + len(text) * LETTER_WIDTH
        if x + needed > width:
            x, y = 10, y + 17
        shapes += Line.between((x, y), (x + 26, y), ink, 2), Text(x + 32, y, text, "text")
        x += needed
    if chart.is_square and chart.is_draggable:
        y += 17
        shapes += Dot(23, y, "muted"), Text(42, y, _("at the threshold"))
        shapes += Line.between((160, y), (186, y), "faint", 1, True), Text(192, y, _("chance"))
    only = subset and _("Only {subset}", subset=subset)
    for line in textwrap.wrap(only, int(width - 20) // LETTER_WIDTH):
        y += 17
        shapes.append(Text(10, y, line))
    return shapes, y + 18


def _elements(shapes: list[Shape], dashes: dict[str, str]) -> str:
    return "\n".join(element for shape in shapes for element in _element(shape, dashes))


def _element(shape: Shape, dashes: dict[str, str]) -> Iterator[str]:
    ink = LIGHT[shape.ink]
    match shape:
        case Line(x, y, _ink, width, is_dashed):
            pattern = "5 4" if is_dashed else dashes.get(shape.ink, "none")
            yield (
                f'<polyline points="{_points(x, y)}" fill="none" stroke="{ink}" '
                f'stroke-width="{width}" stroke-linejoin="round" stroke-dasharray="{pattern}"/>'
            )
        case Area(x, y, _ink, opacity):
            yield f'<polygon points="{_points(x, y)}" fill="{ink}" fill-opacity="{opacity}"/>'
        case Boxes(rects, _ink, opacity) if rects:
            path = "".join(f"M{x:.2f} {y:.2f}h{w:.2f}v{h:.2f}h{-w:.2f}z" for x, y, w, h in rects)
            yield f'<path d="{path}" fill="{ink}" fill-opacity="{opacity:.3g}"/>'
        case Dot(x, y, _ink, radius):
            circle = f'cx="{x:.2f}" cy="{y:.2f}" r="{radius - 0.75}"'
            yield f'<circle {circle} fill="{ink}" stroke="#fff" stroke-width="1.5"/>'
        case Text(x, y, text, _ink, anchor, is_bold):
            weight = ' font-weight="bold"' if is_bold else ""
            legal = escape(re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text))
            position = f'x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}"'
            yield f'<text {position} fill="{ink}"{weight}>{legal}</text>'
        case Raster():
            yield _raster(shape)


def _points(x: Floats, y: Floats) -> str:
    return " ".join(f"{a:.2f},{b:.2f}" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def _raster(raster: Raster) -> str:
    x, y, width, height = raster.rect
    rows, columns = raster.levels.shape
    if np.count_nonzero(raster.levels) <= _MOST_VECTOR_CELLS:
        w, h = width / columns, height / rows
        cells: list[Shape] = [
            Boxes([(x + column * w, y + row * h, w, h)], raster.ink, level / 255)
            for row, column in np.argwhere(raster.levels).tolist()
            for level in [raster.levels[row, column]]
        ]
        return _elements(cells, {})
    times = max(1, 1200 // rows)  # viewers blur an image as they enlarge it
    levels = raster.levels.repeat(times, 0).repeat(times, 1)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", *levels.shape[::-1], 8, 3, 0, 0, 0),
        b"PLTE": bytes.fromhex(LIGHT[raster.ink][1:]) * 256,
        b"tRNS": bytes(range(256)),
        b"IDAT": zlib.compress(np.pad(levels, ((0, 0), (1, 0))).tobytes()),
        b"IEND": b"",
    }
    png = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks.items()
    )
    encoded = base64.b64encode(png).decode()
    return (
        f'<image x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}" '
        f'preserveAspectRatio="none" xlink:href="data:image/png;base64,{encoded}"/>'
    )
