"""Rows as a table that sorts and copies, and whose columns can be dragged wider."""

import re

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter

from engine.base.translation import _
from engine.sections.rows.cells import around_match, shown_cells
from engine.sections.rows.listing import Listing
from engine.sections.rows.outcomes import Row

from .. import theme
from .column_widths import PADDING, TEXT_SIZE, ColumnWidths
from .row_view import RowView
from .text import LEFT, RIGHT, elided, write

_FEW_WORDS = 90
_REACH = 4
"""How near the pointer must be to the edge of a heading, to drag it."""


class RowTable(RowView):
    sorted_by = Signal(str)
    copied = Signal(int, int)
    """Emits the start and the stop of the range of rows to copy."""

    def __init__(self) -> None:
        super().__init__(_("Rows"), is_vertical=True)
        self._pitch, self._gutter, self._text_size = map(theme.scaled, (20, 28, TEXT_SIZE))
        self.widths = ColumnWidths()
        metrics = self.widths.metrics
        self._baseline = (self._pitch + metrics.ascent() - metrics.descent()) // 2
        self._resized: tuple[str, float] | None = None
        """The column whose right edge is being dragged, and the x of its left edge."""
        self._range_inputs: object = None

    @property
    def capacity(self) -> int:
        return max(1, self.viewport().height() // self._pitch - 1)

    @property
    def _room(self) -> int:
        return max(1, self.viewport().width() - self._gutter)

    def index_at(self, point: QPointF) -> int | None:
        index = self.bar.value() + int(point.y()) // self._pitch - 1
        return index if point.y() >= self._pitch and index < len(self.listing or ()) else None

    def headings(self) -> dict[str, QRectF]:
        """Return the rectangle of each heading in view, by its column."""
        if self.listing is None:
            return {}
        columns = self.listing.columns[self.horizontalScrollBar().value() :]
        rects, left = {}, self._gutter
        for name, width in self.widths.allocate(self.listing, columns, self._room).items():
            rects[name] = QRectF(left, 0, width, self._pitch)
            left += width
        return rects

    def _update_scroll_range(self) -> None:
        """Let the table scroll sideways too, by columns, until the last is wholly in view."""
        super()._update_scroll_range()
        if self.listing is None or self._resized:
            return
        columns = self.listing.columns
        if (inputs := (columns, self._room, self.widths.version)) != self._range_inputs:
            self._range_inputs = inputs
            last = self.widths.allocate(self.listing, reversed(columns), self._room)
            whole = len(last) - (1 if sum(last.values()) > self._room else 0)
            self.horizontalScrollBar().setRange(0, len(columns) - max(whole, 1))

    def shown_texts(self, column: str, rows: list[Row]) -> list[str]:
        """Return a column's texts for some rows, before any is elided."""
        assert self.listing is not None
        return shown_cells(self.listing, column, self.widths.style(self.listing, column), rows)

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        height, width, first = self._pitch, self.viewport().width(), self.bar.value()
        selected = self.selected
        for offset, row in enumerate(rows):
            rect = QRectF(0, (offset + 1) * height, width, height - 1)
            is_selected = first + offset in selected
            fill = theme.color("accent", 0.3) if is_selected else theme.color(row.cell, 0.1)
            painter.fillRect(rect, fill)
            write(painter, rect.adjusted(6, 0, 0, 0), row.mark, row.cell, LEFT, 11, is_bold=True)
        headings = self.headings()
        texts = {name: self.shown_texts(name, rows) for name in headings}
        grown = [self.widths.widen_for(name, cells) for name, cells in texts.items()]
        if any(grown):
            self._update_scroll_range()
            headings = self.headings()
        painter.setFont(theme.font(TEXT_SIZE))
        painter.setPen(theme.color("text"))
        for name, rect in headings.items():
            cells = texts.get(name) or self.shown_texts(name, rows)
            self._paint_cells(painter, listing, name, rect, list(zip(rows, cells, strict=True)))
        self._paint_headings(painter, listing, headings)
        if listing.line is not None and listing.line >= first:
            y = (listing.line - first + 1) * height
            painter.fillRect(QRectF(0, y - 1.5, width, 2), theme.color("text"))

    def _paint_headings(
        self, painter: QPainter, listing: Listing, rects: dict[str, QRectF]
    ) -> None:
        painter.setPen(theme.color("muted"))
        for name, rect in rects.items():
            left, right = self._text_span(listing, name, rect)
            text, width = elided(name, right - left, self._text_size)
            is_number = self.widths.style(listing, name).is_number
            painter.drawText(right - width if is_number else left, self._baseline, text)
            edge = QRectF(rect.right() - 1, 4, 1, rect.height() - 8)
            painter.fillRect(edge, theme.color("border"))
        if listing.sort and listing.sort.column in rects:
            arrow, rect = "↓" if listing.sort.descending else "↑", rects[listing.sort.column]
            write(painter, rect.adjusted(0, 0, -1, 0), arrow, "accent", RIGHT, TEXT_SIZE)

    def _text_span(self, listing: Listing, name: str, heading: QRectF) -> tuple[int, int]:
        """Return where a column's text may begin and end. Words are elided within the viewport.

        A column that is barely in view runs on past its edge, so that it does not seem narrow.
        """
        left, right = int(heading.left()) + PADDING, int(heading.right()) - PADDING
        if self.widths.style(listing, name).is_number:
            return left, right
        edge = self._gutter + self._room - 2
        return left, min(right, edge) if edge - left >= theme.scaled(_FEW_WORDS) else right

    def _paint_cells(
        self,
        painter: QPainter,
        listing: Listing,
        name: str,
        heading: QRectF,
        cells: list[tuple[Row, str]],
    ) -> None:
        metrics, is_number = self.widths.metrics, self.widths.style(listing, name).is_number
        left, right = self._text_span(listing, name, heading)
        pattern = re.compile(re.escape(listing.search), re.IGNORECASE) if listing.search else None
        for line, (row, whole) in enumerate(cells, start=1):
            text, width = elided(whole, right - left, self._text_size)
            if pattern and text != whole and not pattern.search(text):
                excerpt = around_match(listing, name, row) or whole
                text, width = elided(excerpt, right - left, self._text_size)
            x, top = right - width if is_number else left, line * self._pitch
            if pattern and (match := pattern.search(text)):
                start, end = (metrics.horizontalAdvance(text[:stop]) for stop in match.span())
                highlight = QRectF(x + start, top + 2, end - start, self._pitch - 5)
                painter.fillRect(highlight, theme.color("accent", 0.3))
            painter.drawText(x, top + self._baseline, text)

    def _edge_at(self, point: QPointF) -> tuple[str, float] | None:
        for name, rect in self.headings().items() if point.y() < self._pitch else ():
            if abs(point.x() - rect.right()) <= _REACH:
                return name, rect.left()
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        self._resized = self._edge_at(point)
        if (index := self.index_at(point)) is not None:
            self._select_in_place(
                index, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
        elif not self._resized:
            for name, rect in self.headings().items():
                if rect.contains(point):
                    self.sorted_by.emit(name)

    def _select_in_place(self, index: int, extends: bool) -> None:
        """Select without scrolling, or the second of two clicks would land on another row."""
        first = self.bar.value()
        self.select(index, extends)
        self.bar.setValue(first)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._resized:
            self.widths.set_width(self._resized[0], round(point.x() - self._resized[1]))
            self.viewport().update()
        elif event.buttons() & Qt.MouseButton.LeftButton:
            if self.selected and (index := self.index_at(point)) is not None:
                self._select_in_place(index, extends=True)
        elif self._edge_at(point):
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        else:
            self.viewport().unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._resized = None
        self._update_scroll_range()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if edge := self._edge_at(event.position()):
            self.widths.set_width(edge[0], None)
            self.viewport().update()
        else:
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        rows = len(self.listing or ())
        if event.matches(QKeySequence.StandardKey.SelectAll) and rows:
            self._anchor, self.current = rows - 1, 0
            self.viewport().update()
        elif event.matches(QKeySequence.StandardKey.Copy) and rows:
            selected = self.selected or range(rows)
            self.copied.emit(selected.start, selected.stop)
        else:
            super().keyPressEvent(event)
