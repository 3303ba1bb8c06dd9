"""A chart as a standalone SVG: black on white, fit for a paper."""

import base64
import re
from collections.abc import Iterator
from html import escape
from io import BytesIO

import numpy as np

from ..analysis.analysis import Analysis
from ..base.arrays import Floats
from .chart import Chart
from .layout import Content, Layout, PageLayout
from .lettering import SAMPLE, SAMPLE_SIZE, TEXT_SIZE, text_width
from .palette import LIGHT, Dashes, dashes_of
from .shapes import Area, Boxes, Dot, Line, Raster, Shape, Text

_WIDE, _SQUARE = 560, 420
_MAX_VECTOR_CELLS = 2500
_FONT = f'font-family="Helvetica, Arial, sans-serif" font-size="{TEXT_SIZE}"'


def as_svg(chart: Chart, analysis: Analysis) -> str:
    """Return a chart as SVG, at a size for a web page."""
    width = _SQUARE if chart.is_square else _WIDE
    return page_as_svg(Layout(chart, analysis, Content(), width).page(), chart)


def page_as_svg(
    page: PageLayout, chart: Chart, mm_a_pixel: float | None = None, marks: str | None = None
) -> str:
    """Return a page as SVG. Any `marks` go over the plot, in a group that a script can refill."""
    scale, unit = (mm_a_pixel, "mm") if mm_a_pixel else (1, "")
    dashes = dashes_of(chart.legend)
    group = "" if marks is None else f'<g class="marks">{marks}</g>'
    size = f'width="{page.width * scale:.5g}{unit}" height="{page.height * scale:.5g}{unit}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{size} viewBox="0 0 {page.width:.2f} {page.height:.2f}" role="img" '
        f"{_FONT}>"
        f"<title>{_escaped(page.title)}</title>"
        f'<rect width="{page.width:.2f}" height="{page.height:.2f}" fill="#fff"/>'
        f'<g transform="translate({page.left:.2f} {page.top:.2f})">'
        f"{shapes_as_svg(page.plotted, dashes)}{group}\n{shapes_as_svg(page.around, dashes)}"
        "</g></svg>"
    )


def with_font(svg: str, family: str, sample_width: float) -> str:
    """Set the font, and make it smaller if the sample is wider in it than the layout allows."""
    size = max(1, int(TEXT_SIZE * min(1, text_width(SAMPLE, SAMPLE_SIZE) / (sample_width or 1))))
    return svg.replace(_FONT, f'font-family="{escape(family)}" font-size="{size}"', 1)


def xml_safe(text: str) -> str:
    """Return `text` with spaces for line breaks and for the characters that XML forbids."""
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def _escaped(text: str) -> str:
    return escape(xml_safe(text))


def shapes_as_svg(shapes: list[Shape], dashes: Dashes) -> str:
    return "\n".join(element for shape in shapes for element in _element(shape, dashes))


def _element(shape: Shape, dashes: Dashes) -> Iterator[str]:
    ink = LIGHT[shape.ink]
    match shape:
        case Line(x, y, _ink, width, is_dashed):
            pattern = (
                "5 4" if is_dashed else " ".join(map(str, dashes.get(shape.ink, ()))) or "none"
            )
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
        case Text():
            yield from _text(shape)
        case Raster():
            yield _raster(shape)


def _text(text: Text) -> Iterator[str]:
    if text.has_halo:
        halo = text.start(text_width(text.text)) - 2, text.y - 7, text_width(text.text) + 4, 14
        yield shapes_as_svg([Boxes([halo], "paper", 0.85)], {})
    style = ' font-weight="bold"' if text.is_bold else ""
    if text.scale == 1 and not text.is_upright:
        position = f'x="{text.x:.1f}" y="{text.y + 4:.1f}"'
    else:  # scaled, since Qt rounds a font's size
        turn = -90 if text.is_upright else 0
        moves = f"translate({text.x:.1f} {text.y:.1f}) rotate({turn}) scale({text.scale:g})"
        position = f'y="4" transform="{moves}"'
    style += f' text-anchor="{text.anchor}" fill="{LIGHT[text.ink]}"'
    yield f"<text {position}{style}>{_escaped(text.text)}</text>"


def _points(x: Floats, y: Floats) -> str:
    return " ".join(f"{a:.2f},{b:.2f}" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def _raster(raster: Raster) -> str:
    x, y, width, height = raster.rect
    rows, columns = raster.levels.shape
    if np.count_nonzero(raster.levels) <= _MAX_VECTOR_CELLS:
        w, h = width / columns, height / rows
        cells: list[Shape] = []
        for row, column in np.argwhere(raster.levels).tolist():
            cell = x + column * w, y + row * h, w, h
            cells.append(Boxes([cell], raster.ink, raster.levels[row, column] / 255))
        return shapes_as_svg(cells, {})
    from PIL import Image

    times = max(1, 1200 // rows)  # viewers blur an image as they enlarge it
    image = Image.fromarray(raster.levels.repeat(times, 0).repeat(times, 1))
    image.putpalette(bytes.fromhex(LIGHT[raster.ink][1:]) * 256)
    image.save(png := BytesIO(), "PNG", transparency=bytes(range(256)))
    encoded = base64.b64encode(png.getvalue()).decode()
    return (
        f'<image x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}" '
        f'preserveAspectRatio="none" xlink:href="data:image/png;base64,{encoded}"/>'
    )
