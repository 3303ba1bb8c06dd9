"""The engine's shapes, on a QPainter."""

from collections.abc import Iterable

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from engine.charts.shapes import Area, Boxes, Dot, Line, Raster, Shape, Text

from .. import theme

_SMOOTH = QPainter.RenderHint.Antialiasing
_PIECE = 64  # points; the time that Qt takes to stroke a path grows faster than its length


def paint_shapes(painter: QPainter, shapes: Iterable[Shape]) -> None:
    for shape in shapes:
        ink = theme.color(shape.ink)
        painter.setRenderHint(_SMOOTH, not isinstance(shape, Boxes | Raster))
        match shape:
            case Line(x, y, _, width, is_dashed):
                pen = QPen(ink, width, Qt.PenStyle.DashLine if is_dashed else Qt.PenStyle.SolidLine)
                pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
                painter.setPen(pen)
                piece = len(x) if is_dashed else _PIECE
                for start in range(0, len(x) - 1, piece):
                    part = slice(start, start + piece + 1)
                    painter.drawPolyline(pg.functions.arrayToQPolygonF(x[part], y[part]))
            case Area(x, y, _, opacity):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.color(shape.ink, opacity))
                painter.drawPolygon(pg.functions.arrayToQPolygonF(x, y))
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
                image = QImage(levels.data, width, height, width, QImage.Format.Format_Indexed8)
                image.setColorTable([ink.rgb() & 0xFFFFFF | level << 24 for level in range(256)])
                painter.drawImage(QRectF(*rect), image)


def _paint_text(painter: QPainter, shape: Text) -> None:
    painter.setFont(theme.font(12 if shape.is_bold else 11, shape.is_bold))
    width = painter.fontMetrics().horizontalAdvance(shape.text)
    x = shape.start(width)
    if shape.has_halo:
        painter.fillRect(QRectF(x - 2, shape.y - 7, width + 4, 14), theme.color("paper", 0.85))
    painter.setPen(theme.color(shape.ink))
    painter.drawText(QPointF(x, shape.y + 4), shape.text)
