"""Rows as a strip of pictures, with the threshold among them."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication

from engine.base import display
from engine.base.translation import _
from engine.sections.rows.listing import Listing
from engine.sections.rows.outcomes import Row
from engine.sections.rows.pictures import Pictures

from .. import theme
from .row_view import RowView
from .text import CENTRE, write
from .thumbnails import paint_picture

_CAPTION_HEIGHT = 30
_REACH = 10
"""How near the pointer must be to the threshold line, to drag it."""


class RowGallery(RowView):
    dragged = Signal(float, object)
    """Emits a threshold, and a token that is the same throughout one drag."""

    def __init__(self, thumbnail: Callable[[Path], QImage | None]) -> None:
        super().__init__(_("Pictures of the rows"), is_vertical=False)
        self.pictures: Pictures | None = None
        self._thumbnail = thumbnail
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    @property
    def _side(self) -> int:
        return min(
            max(self.viewport().height() - theme.scaled(_CAPTION_HEIGHT) - 8, 28),
            self.viewport().width() // 14,
        )

    @property
    def _pitch(self) -> int:
        """The pixels from one picture to the next."""
        return max(self._side, theme.scaled(52)) + 8

    @property
    def capacity(self) -> int:
        return max(1, self.viewport().width() // self._pitch)

    def index_at(self, point: QPointF) -> int | None:
        if self.listing is None:
            return None
        index = int(self._position_at(self.listing, point) // 1)
        return index if 0 <= index < len(self.listing) else None

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        if self.pictures is None:
            return
        side, pitch = self._side, self._pitch
        left = self._left(listing)
        top = max(2, (self.viewport().height() - side - theme.scaled(_CAPTION_HEIGHT)) // 2)
        cells = listing.texts(self.pictures.column, rows)
        caption = self.pictures.caption
        names = listing.texts(caption, rows) if caption else [row.true_class for row in rows]
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        for offset, (row, cell, name) in enumerate(zip(rows, cells, names, strict=True)):
            tile = QRectF(left + offset * pitch + (pitch - side) / 2, top, side, side)
            if self.bar.value() + offset == self.current:
                around = QRectF(left + offset * pitch, 0, pitch, self.viewport().height())
                painter.fillRect(around, theme.color("accent", 0.18))
            painter.setPen(QPen(theme.color(row.cell), 1.5))
            painter.setBrush(theme.color(row.cell, 0.14))
            painter.drawRoundedRect(tile, 5, 5)
            paint_picture(
                painter, tile.adjusted(2, 2, -2, -2), self.pictures.of(cell), self._thumbnail
            )
            line = QRectF(left + offset * pitch, tile.bottom() + 2, pitch, theme.scaled(14))
            write(painter, line, _caption(row, name), row.cell, CENTRE, 11, True)
            write(painter, line.translated(0, theme.scaled(13)), row.outcome, "muted", CENTRE, 11)
        if listing.line is not None:
            x = left + (listing.line - self.bar.value()) * pitch
            painter.fillRect(QRectF(x - 1, 0, 2, self.viewport().height()), theme.color("text"))

    def _left(self, listing: Listing) -> int:
        spare = max(0, self.viewport().width() - len(listing) * self._pitch)
        return 0 if listing.line is None else spare // 2

    def _position_at(self, listing: Listing, point: QPointF) -> float:
        """Return a point's position along the listing, as a fractional index."""
        return self.bar.value() + (point.x() - self._left(listing)) / self._pitch

    def _is_on_line(self, event: QMouseEvent) -> bool:
        listing = self.listing
        if listing is None or listing.line is None or listing.analysis.is_hard:
            return False
        distance = abs(self._position_at(listing, event.position()) - listing.line)
        return distance * self._pitch <= _REACH

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object() if self._is_on_line(event) else None
        if not self._gesture:
            self.current = self._anchor = self.index_at(event.position())
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture and self.listing:
            line = round(self._position_at(self.listing, event.position()))
            if line != self.listing.line:
                self.dragged.emit(self.listing.threshold_at(line), self._gesture)
        elif self._is_on_line(event):
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.viewport().unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._gesture = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.bar, event)


def _caption(row: Row, name: str) -> str:
    name = display.shorten(name, 12)
    if row.suggested:
        return f"{name} → {row.suggested}".lstrip()
    return f"{name} · {row.mark}" if name else row.mark
