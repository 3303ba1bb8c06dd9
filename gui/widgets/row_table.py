"""Rows as a table that sorts and copies, and whose columns can be dragged wider."""

import re

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QScrollBar

from engine.base.translation import _
from engine.sections.rows.cells import around_match, shown_cells
from engine.sections.rows.listing import Listing, Row

from .. import theme
from .basics import LEFT, RIGHT, fitted, write
from .column_widths import PADDING, PIXELS, ColumnWidths
from .row_view import RowView

_REACH = 4
"""How near the pointer must be to the edge of a heading, to drag it."""


class RowTable(RowView):
    sorted_by = Signal(str)
    copied = Signal(int, int)
    """The first of the selected rows and the one after the last."""

    def __init__(self) -> None:
        super().__init__(_("Rows"), Qt.Key.Key_Up, Qt.Key.Key_Down)
        self._pitch, self._gutter = map(theme.scaled, (20, 28))
        self.widths = ColumnWidths()
        metrics = self.widths.metrics
        self._baseline = (self._pitch + metrics.ascent() - metrics.descent()) // 2
        self._held: tuple[str, float] | None = None
        """The column whose edge is being dragged, and where it begins."""
        self._range_basis: object = None
        self.viewport().setMouseTracking(True)

    @property
    def bar(self) -> QScrollBar:
        return self.verticalScrollBar()

    @property
    def capacity(self) -> int:
        return max(1, self.viewport().height() // self._pitch - 1)

    @property
    def _room(self) -> int:
        return max(1, self.viewport().width() - self._gutter)

    def place_at(self, point: QPointF) -> int | None:
        place = self.bar.value() + int(point.y()) // self._pitch - 1
        return place if point.y() >= self._pitch and place < len(self.listing or ()) else None

    def headings(self) -> dict[str, QRectF]:
        """Those of the columns in view."""
        if self.listing is None:
            return {}
        columns = self.listing.columns[self.horizontalScrollBar().value() :]
        rects, left = {}, self._gutter
        for name, width in self.widths.share(self.listing, columns, self._room).items():
            rects[name] = QRectF(left, 0, width, self._pitch)
            left += width
        return rects

    def _fit(self) -> None:
        """The table scrolls sideways a column at a time, until the last is whole."""
        super()._fit()
        if self.listing is None or self._held:
            return
        columns = self.listing.columns
        if (basis := (columns, self._room, self.widths.version)) != self._range_basis:
            self._range_basis = basis
            last = self.widths.share(self.listing, reversed(columns), self._room)
            whole = len(last) - (1 if sum(last.values()) > self._room else 0)
            self.horizontalScrollBar().setRange(0, len(columns) - max(whole, 1))

    def shown_texts(self, column: str, rows: list[Row]) -> list[str]:
        """Before any is cut short to fit."""
        assert self.listing is not None
        return shown_cells(self.listing, column, self.widths.style(self.listing, column), rows)

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        height, width, first = self._pitch, self.viewport().width(), self.bar.value()
        selected = self.selected
        for at, row in enumerate(rows):
            rect = QRectF(0, (at + 1) * height, width, height - 1)
            is_selected = first + at in selected
            fill = theme.color("accent", 0.3) if is_selected else theme.color(row.cell, 0.1)
            painter.fillRect(rect, fill)
            write(painter, rect.adjusted(6, 0, 0, 0), row.mark, row.cell, LEFT, 11, is_bold=True)
        headings = self.headings()
        texts = {name: self.shown_texts(name, rows) for name in headings}
        grown = [self.widths.make_room(name, max(own, key=len)) for name, own in texts.items()]
        if any(grown):
            self._fit()
            headings = self.headings()
        painter.setFont(theme.font(PIXELS))
        painter.setPen(theme.color("text"))
        for name, rect in headings.items():
            own = texts.get(name) or self.shown_texts(name, rows)
            self._paint_cells(painter, listing, name, rect, list(zip(rows, own, strict=True)))
        self._paint_headings(painter, listing, headings)
        if listing.line is not None and listing.line >= first:
            y = (listing.line - first + 1) * height
            painter.fillRect(QRectF(0, y - 1.5, width, 2), theme.color("text"))

    def _paint_headings(
        self, painter: QPainter, listing: Listing, rects: dict[str, QRectF]
    ) -> None:
        painter.setPen(theme.color("muted"))
        for name, rect in rects.items():
            left, right = self._span(listing, name, rect)
            text, width = self._fit_text(name, right - left)
            is_number = self.widths.style(listing, name).is_number
            painter.drawText(right - width if is_number else left, self._baseline, text)
            edge = QRectF(rect.right() - 1, 4, 1, rect.height() - 8)
            painter.fillRect(edge, theme.color("border"))
        if listing.sort and listing.sort.column in rects:
            arrow, rect = "↓" if listing.sort.descending else "↑", rects[listing.sort.column]
            write(painter, rect.adjusted(0, 0, -1, 0), arrow, "accent", RIGHT, PIXELS)

    def _span(self, listing: Listing, name: str, heading: QRectF) -> tuple[int, int]:
        """Where a column's text may begin and end. Words end in sight, with their mark of more."""
        left, right = int(heading.left()) + PADDING, int(heading.right()) - PADDING
        if self.widths.style(listing, name).is_number:
            return left, right
        return left, min(right, max(self._gutter + self._room - 2, left + self._gutter))

    def _paint_cells(
        self,
        painter: QPainter,
        listing: Listing,
        name: str,
        heading: QRectF,
        cells: list[tuple[Row, str]],
    ) -> None:
        metrics, is_number = self.widths.metrics, self.widths.style(listing, name).is_number
        left, right = self._span(listing, name, heading)
        sought = re.compile(re.escape(listing.search), re.IGNORECASE) if listing.search else None
        for at, (row, whole) in enumerate(cells, start=1):
            text, width = self._fit_text(whole, right - left)
            if sought and text != whole and not sought.search(text):
                near = around_match(listing, name, row) or whole
                text, width = self._fit_text(near, right - left)
            x, top = right - width if is_number else left, at * self._pitch
            if sought and (found := sought.search(text)):
                start, end = (metrics.horizontalAdvance(text[:stop]) for stop in found.span())
                lit = QRectF(x + start, top + 2, end - start, self._pitch - 5)
                painter.fillRect(lit, theme.color("accent", 0.3))
            painter.drawText(x, top + self._baseline, text)

    def _fit_text(self, text: str, room: int) -> tuple[str, int]:
        return fitted(text, room, theme.scaled(PIXELS))

    def _edge_at(self, point: QPointF) -> tuple[str, float] | None:
        for name, rect in self.headings().items() if point.y() < self._pitch else ():
            if abs(point.x() - rect.right()) <= _REACH:
                return name, rect.left()
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        self._held = self._edge_at(point)
        if (place := self.place_at(point)) is not None:
            self._point_at(place, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif not self._held:
            for name, rect in self.headings().items():
                if rect.contains(point):
                    self.sorted_by.emit(name)

    def _point_at(self, place: int, extends: bool) -> None:
        """Without scrolling, or the second of two clicks would land on another row."""
        first = self.bar.value()
        self.select(place, extends)
        self.bar.setValue(first)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._held:
            self.widths.drag(self._held[0], round(point.x() - self._held[1]))
            self.viewport().update()
        elif event.buttons() & Qt.MouseButton.LeftButton:
            if self.selected and (place := self.place_at(point)) is not None:
                self._point_at(place, extends=True)
        elif self._edge_at(point):
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.viewport().unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None
        self._fit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if edge := self._edge_at(event.position()):
            self.widths.drag(edge[0], None)
            self.viewport().update()
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        rows = len(self.listing or ())
        if event.matches(QKeySequence.StandardKey.SelectAll) and rows:
            self._anchor, self.current = rows - 1, 0
            self.viewport().update()
        elif event.matches(QKeySequence.StandardKey.Copy) and rows:
            chosen = self.selected or range(rows)
            self.copied.emit(chosen.start, chosen.stop)
        else:
            super().keyPressEvent(event)
