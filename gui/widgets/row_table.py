"""Rows as a table that sorts and copies."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
)
from PySide6.QtWidgets import QScrollBar

from engine.analysis.rows import Listing, Row, Sort
from engine.base.translation import _

from .. import theme
from .basics import LEFT, RIGHT, write
from .row_view import RowView


class RowTable(RowView):
    sorted_by = Signal(str)
    copied = Signal(int, int)
    """The first of the selected rows and the one after the last."""

    def __init__(self) -> None:
        super().__init__(_("Rows"))
        self._pitch, self._column_width, self._gutter = map(theme.scaled, (20, 150, 40))
        self.sort: Sort | None = None
        self._selected: tuple[int, int] | None = None

    @property
    def bar(self) -> QScrollBar:
        return self.verticalScrollBar()

    @property
    def capacity(self) -> int:
        return max(1, self.viewport().height() // self._pitch - 1)

    def show_listing(self, listing: Listing | None) -> None:
        if listing is not self.listing:
            self._selected = None
        super().show_listing(listing)
        columns = len(listing.columns) if listing is not None else 0
        self.horizontalScrollBar().setRange(0, max(0, columns - self._columns_that_fit))

    @property
    def _columns_that_fit(self) -> int:
        """Three even in a narrow pane, so that an id and the label leave room for the score."""
        return max(3, (self.viewport().width() - self._gutter) // self._column_width)

    def _columns(self, listing: Listing) -> list[tuple[str, QRectF]]:
        """Those in view, with their headers' places."""
        first = self.horizontalScrollBar().value()
        names = listing.columns[first : first + self._columns_that_fit]
        width = min(2 * self._column_width, (self.viewport().width() - self._gutter) / len(names))
        return [
            (name, QRectF(self._gutter + at * width, 0, width - 12, self._pitch))
            for at, name in enumerate(names)
        ]

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        height, width, first = self._pitch, self.viewport().width(), self.bar.value()
        low, high = sorted(self._selected or (-1, -1))
        for at, row in enumerate(rows):
            rect = QRectF(0, (at + 1) * height, width, height - 1)
            is_selected = low <= first + at <= high
            fill = theme.color("accent", 0.3) if is_selected else theme.color(row.cell, 0.1)
            painter.fillRect(rect, fill)
            write(painter, rect.adjusted(6, 0, 0, 0), row.mark, row.cell, LEFT, 11, is_bold=True)
        for name, rect in self._columns(listing):
            arrow = ""
            if self.sort and self.sort.column == name:
                arrow = " ▾" if self.sort.descending else " ▴"
            write(painter, rect, name + arrow, "muted", RIGHT, 12)
            for at, text in enumerate(listing.texts(name, rows)):
                write(painter, rect.translated(0, (at + 1) * height), text[:80], "text", RIGHT, 12)
        if listing.line is not None and listing.line >= first:
            y = (listing.line - first + 1) * height
            painter.fillRect(QRectF(0, y - 1.5, width, 2), theme.color("text"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.listing is None:
            return
        if event.position().y() < self._pitch:
            for name, rect in self._columns(self.listing):
                if rect.contains(event.position()):
                    self.sorted_by.emit(name)
        else:
            self._select(event, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._selected and event.position().y() >= self._pitch:
            self._select(event, extends=True)

    def _select(self, event: QMouseEvent, extends: bool) -> None:
        row = self.bar.value() + int(event.position().y()) // self._pitch - 1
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
