"""A drawing as a PNG or a TIFF, with no Qt.

The window paints its own, since resvg holds the interpreter's lock and would freeze it.
"""

from functools import cache
from io import BytesIO
from typing import Any

from ..base.errors import Problem
from ..base.translation import _
from .figure import Drawing
from .lettering import FONTS, SAMPLE, SAMPLE_SIZE
from .svg import with_font

_FAMILIES = ", ".join((*FONTS, "DejaVu Sans", "Noto Sans", "sans-serif"))


def rasterise(drawing: Drawing, ending: str, dpi: int) -> bytes:
    """Return the bytes of a PNG, or else of a TIFF with LZW. Both are RGB, and record `dpi`."""
    image, kind = _opened(bare_png(drawing, dpi)), "PNG" if ending == ".png" else "TIFF"
    image.convert("RGB").save(file := BytesIO(), kind, dpi=(dpi, dpi), compression="tiff_lzw")
    return file.getvalue()


def bare_png(drawing: Drawing, dpi: int) -> bytes:
    """Return resvg's PNG as it is, opaque RGBA with no `dpi`, for a document that sets its size."""
    return _painted(with_font(drawing.svg, _FAMILIES, _sample_width()), drawing.pixels(dpi)[0])


@cache
def _sample_width() -> int:
    """Return the sample's width in the font that resvg finds. With none, it would draw no text."""
    text = f'<text y="100" font-family="{_FAMILIES}" font-size="{SAMPLE_SIZE}">{SAMPLE}</text>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4000 150">{text}</svg>'
    if ink := _opened(_painted(svg, 4000, None)).getbbox():
        return int(ink[2])
    raise Problem(_("The figures need a font. Install Arial or Liberation Sans."))


def _painted(svg: str, width: int, background: str | None = "white") -> bytes:
    from resvg_py import svg_to_bytes

    return svg_to_bytes(svg, background=background, width=width, dpi=96)


def _opened(png: bytes) -> Any:
    from PIL import Image

    return Image.open(BytesIO(png))
