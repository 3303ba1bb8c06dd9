"""Rows as a table or a strip of pictures. Only those in view are ever fetched or painted."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QScrollBar

from engine import words
from engine.pictures import Pictures
from engine.rows import Listing, Row, Sort
from engine.training.datasets import SIDE

from .. import theme
from .basics import CENTRE, LEFT, RIGHT, write


class _RowView(QAbstractScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.listing: Listing | None = None
        self._gesture: object = None
        """Set while the line is held, when the rows must stay put under the pointer."""
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(84)

    @property
    def bar(self) -> QScrollBar:
        raise NotImplementedError

    @property
    def capacity(self) -> int:
        raise NotImplementedError

    def show_listing(self, listing: Listing | None) -> None:
        """Keeps the threshold in the middle; a selection starts from its first row."""
        before, self.listing = self.listing, listing
        self._fit()
        if listing is not None and listing.line is not None:
            if before is None or (before.line != listing.line and not self._gesture):
                self.bar.setValue(listing.line - self.capacity // 2)
        elif before is None or listing is None or before.selection != listing.selection:
            self.bar.setValue(0)
        self.viewport().update()

    def visible_rows(self) -> list[Row]:
        first = self.bar.value()
        return [] if self.listing is None else self.listing.rows(first, first + self.capacity + 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        listing, self.listing = self.listing, None
        self.show_listing(listing)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            whole = QRectF(self.viewport().rect())
            painter.fillRect(whole, theme.color("paper"))
            if self.listing is not None and len(self.listing):
                self.paint(painter, self.listing, self.visible_rows())
            else:
                text = "Finding the rows…" if self.listing is None else "No rows"
                write(painter, whole, text, "muted", CENTRE)

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        raise NotImplementedError

    def _fit(self) -> None:
        self.bar.setRange(0, max(0, len(self.listing or ()) - self.capacity))
        self.bar.setPageStep(self.capacity)


class RowTable(_RowView):
    sorted_by = Signal(str)
    copied = Signal(int, int)
    """The first of the selected rows and the one after the last."""

    _HEIGHT, _WIDTH, _GUTTER = 20, 150, 40

    def __init__(self) -> None:
        super().__init__("Rows")
        self.sort: Sort | None = None
        self._selected: tuple[int, int] | None = None

    @property
    def bar(self) -> QScrollBar:
        return self.verticalScrollBar()

    @property
    def capacity(self) -> int:
        return max(1, self.viewport().height() // self._HEIGHT - 1)

    def show_listing(self, listing: Listing | None) -> None:
        if listing is not self.listing:
            self._selected = None
        super().show_listing(listing)
        columns = len(listing.columns) if listing is not None else 0
        self.horizontalScrollBar().setRange(0, max(0, columns - self._columns_that_fit))

    @property
    def _columns_that_fit(self) -> int:
        return max(1, (self.viewport().width() - self._GUTTER) // self._WIDTH)

    def _columns(self, listing: Listing) -> list[tuple[str, QRectF]]:
        """Those in view, with their headers' places."""
        first = self.horizontalScrollBar().value()
        names = listing.columns[first : first + self._columns_that_fit]
        width = min(2 * self._WIDTH, (self.viewport().width() - self._GUTTER) / len(names))
        return [
            (name, QRectF(self._GUTTER + at * width, 0, width - 12, self._HEIGHT))
            for at, name in enumerate(names)
        ]

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        height, width, first = self._HEIGHT, self.viewport().width(), self.bar.value()
        low, high = sorted(self._selected or (-1, -1))
        for at, row in enumerate(rows):
            rect = QRectF(0, (at + 1) * height, width, height - 1)
            is_selected = low <= first + at <= high
            painter.fillRect(
                rect, theme.color(*(("accent", 0.3) if is_selected else (row.cell, 0.1)))
            )
            write(painter, rect.adjusted(6, 0, 0, 0), row.mark, row.cell, LEFT, 11, is_bold=True)
        for name, rect in self._columns(listing):
            is_sorted = self.sort is not None and self.sort.column == name
            arrow = (" ▾" if self.sort and self.sort.descending else " ▴") * is_sorted
            write(painter, rect, name + arrow, "muted", RIGHT, 12)
            for at, text in enumerate(listing.texts(name, rows)):
                write(painter, rect.translated(0, (at + 1) * height), text[:80], "text", RIGHT, 12)
        if listing.line is not None and listing.line >= first:
            y = (listing.line - first + 1) * height
            painter.fillRect(QRectF(0, y - 1.5, width, 2), theme.color("text"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.listing is None:
            return
        if event.position().y() < self._HEIGHT:
            for name, rect in self._columns(self.listing):
                if rect.contains(event.position()):
                    self.sorted_by.emit(name)
        else:
            self._select(event, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._selected and event.position().y() >= self._HEIGHT:
            self._select(event, extends=True)

    def _select(self, event: QMouseEvent, extends: bool) -> None:
        row = self.bar.value() + int(event.position().y()) // self._HEIGHT - 1
        self._selected = self._selected[0] if extends and self._selected else row, row
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        rows = len(self.listing or ())
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self._selected = 0, rows - 1
            self.viewport().update()
        elif event.matches(QKeySequence.StandardKey.Copy) and rows:
            low, high = sorted(self._selected or (0, rows - 1))
            self.copied.emit(low, min(high + 1, rows))
        else:
            super().keyPressEvent(event)


class RowGallery(_RowView):
    dragged = Signal(float, object)
    """A threshold, and a token that is the same throughout one drag."""

    _CAPTION, _REACH = 30, 10

    def __init__(self, thumbnail: Callable[[Path], QImage | None]) -> None:
        super().__init__("Pictures of the rows")
        self.pictures: Pictures | None = None
        self._thumbnail = thumbnail
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setMouseTracking(True)

    @property
    def bar(self) -> QScrollBar:
        return self.horizontalScrollBar()

    @property
    def _side(self) -> int:
        return min(
            max(self.viewport().height() - self._CAPTION - 8, 28), self.viewport().width() // 14
        )

    @property
    def _pitch(self) -> int:
        return max(self._side, 52) + 8

    @property
    def capacity(self) -> int:
        return max(1, self.viewport().width() // self._pitch)

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        if self.pictures is None:
            return
        side, pitch = self._side, self._pitch
        left = self._left(listing)
        top = max(2, (self.viewport().height() - side - self._CAPTION) // 2)
        cells = listing.texts(self.pictures.column, rows)
        caption = self.pictures.caption
        names = listing.texts(caption, rows) if caption else [row.true_class for row in rows]
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        for at, (row, cell, name) in enumerate(zip(rows, cells, names, strict=True)):
            tile = QRectF(left + at * pitch + (pitch - side) / 2, top, side, side)
            painter.setPen(QPen(theme.color(row.cell), 1.5))
            painter.setBrush(theme.color(row.cell, 0.14))
            painter.drawRoundedRect(tile, 5, 5)
            self._paint_picture(painter, tile.adjusted(2, 2, -2, -2), cell)
            line = QRectF(left + at * pitch, tile.bottom() + 2, pitch, 14)
            write(
                painter, line, f"{words.shorten(name, 12)} · {row.mark}", row.cell, CENTRE, 11, True
            )
            write(painter, line.translated(0, 13), row.outcome, "muted", CENTRE, 11)
        if listing.line is not None:
            x = left + (listing.line - self.bar.value()) * pitch
            painter.fillRect(QRectF(x - 1, 0, 2, self.viewport().height()), theme.color("text"))

    def _left(self, listing: Listing) -> int:
        spare = max(0, self.viewport().width() - len(listing) * self._pitch)
        return 0 if listing.line is None else spare // 2

    def _gap_at(self, listing: Listing, event: QMouseEvent) -> float:
        return self.bar.value() + (event.position().x() - self._left(listing)) / self._pitch

    def _is_on_line(self, event: QMouseEvent) -> bool:
        listing = self.listing
        if listing is None or listing.line is None or listing.analysis.ranking.is_hard:
            return False
        return abs(self._gap_at(listing, event) - listing.line) * self._pitch <= self._REACH

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gesture = object() if self._is_on_line(event) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gesture and self.listing:
            if (line := round(self._gap_at(self.listing, event))) != self.listing.line:
                self.dragged.emit(self.listing.threshold_at(line), self._gesture)
        elif self._is_on_line(event):
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.viewport().unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._gesture = None

    def _paint_picture(self, painter: QPainter, tile: QRectF, cell: str) -> None:
        picture = self.pictures.of(cell) if self.pictures else None
        if isinstance(picture, bytes):
            image = QImage(picture, SIDE, SIDE, SIDE, QImage.Format.Format_Indexed8)
            ink = theme.color("text").rgb() & 0xFFFFFF
            image.setColorTable([ink | level << 24 for level in range(256)])
            painter.drawImage(tile, image)
        elif picture and (thumbnail := self._thumbnail(picture)) and not thumbnail.isNull():
            fitted = QRectF(tile)
            fitted.setSize(
                thumbnail.size().toSizeF().scaled(tile.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            fitted.moveCenter(tile.center())
            painter.drawImage(fitted, thumbnail)

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.bar, event)
