"""Painting the engine's shapes with a QPainter."""

from collections.abc import Iterable
from dataclasses import replace

from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from engine.base.arrays import path_length
from engine.charts.palette import Dashes
from engine.charts.shapes import Area, Boxes, Dot, Line, Raster, Shape, Text
from engine.training.datasets import SIDE

from .. import theme

_SMOOTH = QPainter.RenderHint.Antialiasing
_SEGMENT = 64  # points; the time that Qt takes to stroke a path grows faster than its length


def paint_shapes(painter: QPainter, shapes: Iterable[Shape], dashes: Dashes | None = None) -> None:
    for shape in shapes:
        ink = theme.color(shape.ink)
        painter.setRenderHint(_SMOOTH, not isinstance(shape, Boxes | Raster))
        match shape:
            case Line():
                _paint_line(painter, shape, dashes.get(shape.ink, ()) if dashes else ())
            case Area(x, y, _, opacity):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.color(shape.ink, opacity))
                painter.drawPolygon(arrayToQPolygonF(x, y))
            case Boxes(rects, _, opacity):
                ink = theme.color(shape.ink, opacity)
                for rect in rects:
                    painter.fillRect(QRectF(*rect), ink)
            case Dot(x, y, _, radius):
                painter.setPen(QPen(theme.color("paper"), 1.5))
                painter.setBrush(ink)
                painter.drawEllipse(QPointF(x, y), radius - 0.75, radius - 0.75)
            case Text():
                _paint_text(painter, shape)
            case Raster(rect, levels):
                height, width = levels.shape
                painter.drawImage(QRectF(*rect), tinted(levels.data, shape.ink, width, height))


def tinted(
    levels: bytes | memoryview, ink: str = "text", width: int = SIDE, height: int = SIDE
) -> QImage:
    """Return an image in one ink, with a byte of `levels` as each pixel's opacity."""
    image = QImage(levels, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(theme.shades(ink))
    return image


def _paint_line(painter: QPainter, line: Line, dashes: tuple[int, ...]) -> None:
    x, y = line.x, line.y
    pen = QPen(theme.color(line.ink), line.width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap if dashes else Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if line.is_dashed:
        pen.setStyle(Qt.PenStyle.DashLine)
    elif dashes:
        pen.setDashPattern([pixels / line.width for pixels in dashes])
    segment = len(x) if line.is_dashed else _SEGMENT
    for start in range(0, len(x) - 1, segment):
        part = slice(start, start + segment + 1)
        painter.setPen(pen)
        painter.drawPolyline(arrayToQPolygonF(x[part], y[part]))
        if dashes:  # the next segment takes up the pattern where this one left it
            length = path_length(x[part], y[part])
            pen.setDashOffset(pen.dashOffset() + length % sum(dashes) / line.width)


def _paint_text(painter: QPainter, shape: Text) -> None:
    painter.setFont(theme.unscaled_font(12 if shape.is_bold else 11, shape.is_bold))
    width = painter.fontMetrics().horizontalAdvance(shape.text)
    if shape.is_upright:
        painter.save()
        painter.translate(shape.x, shape.y)
        painter.rotate(-90)
        _paint_text(painter, replace(shape, x=0, y=0, is_upright=False))
        painter.restore()
        return
    x = shape.start(width)
    if shape.has_halo:
        painter.fillRect(QRectF(x - 2, shape.y - 7, width + 4, 14), theme.color("paper", 0.85))
    painter.setPen(theme.color(shape.ink))
    painter.drawText(QPointF(x, shape.y + 4), shape.text)
