"""A chart as a standalone SVG: black on white, fit for a paper."""

import base64
import re
import struct
import zlib
from collections.abc import Iterator
from html import escape

import numpy as np

from ..analysis import Analysis
from ..arrays import Floats
from .axes import Span, View
from .chart import Chart
from .palette import LIGHT
from .shapes import LETTER_WIDTH, Area, Boxes, Dot, Line, Raster, Shape, Text

SIZE = 560, 420
_MOST_VECTOR_CELLS = 2500


def as_svg(chart: Chart, analysis: Analysis, zoom: tuple[Span, Span] = ((0, 1), (0, 1))) -> str:
    width, height = SIZE
    heading, top = _heading(chart, width)
    labels = [label for _, label in View(chart.x, chart.y, width, height - 90, *zoom).y_ticks()]
    left = 20 + 16 * bool(chart.y.label) + LETTER_WIDTH * max(map(len, labels), default=0)
    view = View(chart.x, chart.y, width - left - 24, height - top - 48, *zoom)
    w, h = view.width, view.height
    inside = [*chart.backdrop(view), *chart.marks(view, analysis)]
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
    y_label = _elements([Text(0, 0, chart.y.label, "text", "middle")])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" '
        f'font-family="Helvetica, Arial, sans-serif" font-size="12"><title>{chart.title}</title>'
        f'<rect width="{width}" height="{height}" fill="#fff"/>'
        f'<g transform="translate({left} {top})">'
        f"{_elements([*inside, Boxes(margins, 'paper'), frame, *ticks])}"
        f'<g transform="translate({14 - left} {h / 2}) rotate(-90)">{y_label}</g></g>'
        f"{_elements(heading)}</svg>"
    )


def _heading(chart: Chart, width: float) -> tuple[list[Shape], int]:
    """The title and the legend, wrapped, and the height that they take."""
    shapes: list[Shape] = [Text(10, 16, chart.title, "text", is_bold=True)]
    x, y = 34 + len(chart.title) * LETTER_WIDTH, 16
    for text, ink in chart.legend:
        needed = 32 + len(text) * LETTER_WIDTH
        if x + needed > width:
            x, y = 10, y + 17
        shapes += Line.between((x, y), (x + 14, y), ink, 3), Text(x + 20, y, text, "text")
        x += needed
    return shapes, y + 18


def _elements(shapes: list[Shape]) -> str:
    return "\n".join(element for shape in shapes for element in _element(shape))


def _element(shape: Shape) -> Iterator[str]:
    ink = LIGHT[shape.ink]
    match shape:
        case Line(x, y, _, width, is_dashed):
            dashes = ' stroke-dasharray="5 4"' * is_dashed
            yield (
                f'<polyline points="{_points(x, y)}" fill="none" stroke="{ink}" '
                f'stroke-width="{width}" stroke-linejoin="round"{dashes}/>'
            )
        case Area(x, y, _, opacity):
            yield f'<polygon points="{_points(x, y)}" fill="{ink}" fill-opacity="{opacity}"/>'
        case Boxes(rects, _, opacity) if rects:
            path = "".join(f"M{x:.2f} {y:.2f}h{w:.2f}v{h:.2f}h{-w:.2f}z" for x, y, w, h in rects)
            yield f'<path d="{path}" fill="{ink}" fill-opacity="{opacity:.3g}"/>'
        case Dot(x, y, _, radius):
            circle = f'cx="{x:.2f}" cy="{y:.2f}" r="{radius - 0.75}"'
            yield f'<circle {circle} fill="{ink}" stroke="#fff" stroke-width="1.5"/>'
        case Text(x, y, text, _, anchor, is_bold):
            weight = ' font-weight="bold"' * is_bold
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
        return _elements(
            [
                Boxes(
                    [(x + column * w, y + row * h, w, h)],
                    raster.ink,
                    raster.levels[row, column] / 255,
                )
                for row, column in np.argwhere(raster.levels).tolist()
            ]
        )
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
