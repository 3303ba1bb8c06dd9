"""Rendering a figure's drawing as an image or a file. It is safe on any thread."""

from PySide6.QtCore import QBuffer, QMarginsF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QFont,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QImageReader,
    QImageWriter,
    QPageSize,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgRenderer

from engine.base.errors import Problem
from engine.base.translation import _
from engine.charts.figure import MM_AN_INCH, Drawing
from engine.charts.lettering import FONTS, SAMPLE, SAMPLE_SIZE
from engine.charts.svg import with_font

_LZW = 1


def render(drawing: Drawing, ending: str, dpi: int) -> bytes:
    """Return the bytes of an SVG, PDF, PNG or TIFF file, according to `ending`."""
    if ending == ".svg":
        return drawing.svg.encode()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if ending == ".pdf":
        page, size = QPdfWriter(buffer), QSizeF(drawing.width_mm, drawing.height_mm)
        page.setCreator("Limen")
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        page.setPageSize(QPageSize(size, QPageSize.Unit.Millimeter, "", exactly))
        page.setPageMargins(QMarginsF())
        with QPainter(page) as painter:
            QSvgRenderer(_fitted_svg(drawing)).render(painter)
    else:
        writer = QImageWriter(buffer, b"png" if ending == ".png" else b"tiff")
        if ending != ".png":
            writer.setCompression(_LZW)
        if not writer.write(as_image(drawing, dpi)):
            raise Problem(_("The figure was not drawn: {cause}.", cause=writer.errorString()))
    return bytes(buffer.data().data())


def as_image(drawing: Drawing, dpi: int) -> QImage:
    """Return an image that records its resolution, so that it prints at the size asked for."""
    svg, size, source = _fitted_svg(drawing), QSize(*drawing.pixels(dpi)), QBuffer()
    source.setData(svg)
    reader = QImageReader(source, b"svg")  # unlike a renderer, it frees the interpreter's lock
    reader.setScaledSize(size)
    reader.setBackgroundColor(Qt.GlobalColor.white)
    image = reader.read()
    if image.isNull():  # larger than Qt lets a reader make
        image = QImage(size, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            QSvgRenderer(svg).render(painter)
    image.reinterpretAsFormat(QImage.Format.Format_RGB32)
    image.setDotsPerMeterX(round(dpi / MM_AN_INCH * 1000))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def _fitted_svg(drawing: Drawing) -> bytes:
    """Return the SVG in an installed font, made smaller if that is wider than Arial."""
    font = QFont(list(FONTS))
    font.setPixelSize(SAMPLE_SIZE)
    sample_width = QFontMetricsF(font).horizontalAdvance(SAMPLE)
    return with_font(drawing.svg, QFontInfo(font).family(), sample_width).encode()
