"""The base class of the scrolling views of a listing. They fetch only the rows in view."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from engine.base.translation import _
from engine.sections.rows.listing import Listing
from engine.sections.rows.outcomes import Row

from .. import theme
from .text import CENTRE, make_opaque, write

_VERTICAL_STEPS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_HORIZONTAL_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class RowView(QAbstractScrollArea):
    opened = Signal(int)
    """Emits the index in the listing of a row to show in full."""

    def __init__(self, name: str, is_vertical: bool) -> None:
        super().__init__()
        self.bar = self.verticalScrollBar() if is_vertical else self.horizontalScrollBar()
        """The scroll bar whose value is the first row in view."""
        self.listing: Listing | None = None
        self.current: int | None = None
        self._anchor: int | None = None
        """The other end of the selected rows."""
        self._steps = _VERTICAL_STEPS if is_vertical else _HORIZONTAL_STEPS
        self._gesture: object = None
        """A token for a drag of the threshold line, during which the rows must not scroll."""
        self.setAccessibleName(name)
        self.setAccessibleDescription(
            _("Double-click a row, or press Enter, to see all of it or correct its label.")
        )
        self.setFrameShape(QFrame.Shape.NoFrame)
        make_opaque(self.viewport())
        self.viewport().setMouseTracking(True)
        self.setMinimumHeight(theme.scaled(84))

    @property
    def capacity(self) -> int:
        """The number of whole rows that fit in view."""
        raise NotImplementedError

    def index_at(self, point: QPointF) -> int | None:
        """Return the index in the listing of the row under a point of the viewport."""
        raise NotImplementedError

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        raise NotImplementedError

    @property
    def selected(self) -> range:
        if self.current is None or self._anchor is None:
            return range(0)
        return range(min(self.current, self._anchor), max(self.current, self._anchor) + 1)

    def show_listing(self, listing: Listing | None) -> None:
        """Show a listing, centred on the threshold if it has one, or else from the start."""
        before, self.listing = self.listing, listing
        if listing is not before:
            self.current = self._anchor = None
        self._update_scroll_range()
        is_new_query = before is None or listing is None or _query(before) != _query(listing)
        if listing is not None and listing.line is not None:
            if is_new_query or (before and before.line != listing.line and not self._gesture):
                self.bar.setValue(listing.line - self.capacity // 2)
        elif is_new_query:
            self.bar.setValue(0)
        self.viewport().update()

    def select(self, index: int, extends: bool = False) -> None:
        """Select a row, or extend the selection to it, and scroll it into view."""
        if self.listing:
            self.current = index = min(max(index, 0), len(self.listing) - 1)
            if not extends or self._anchor is None:
                self._anchor = index
            self.bar.setValue(min(max(self.bar.value(), index - self.capacity + 1), index))
            self.viewport().update()

    def visible_rows(self) -> list[Row]:
        first = self.bar.value()
        return [] if self.listing is None else self.listing.rows(first, first + self.capacity + 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_scroll_range()
        if self.listing and self.listing.line is not None and self.current is None:
            self.bar.setValue(self.listing.line - self.capacity // 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            whole = QRectF(self.viewport().rect())
            painter.fillRect(whole, theme.color("paper"))
            if self.listing:
                self.paint(painter, self.listing, self.visible_rows())
            else:
                write(painter, whole, _why_empty(self.listing), "muted", CENTRE)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.index_at(event.position())
        if index is None:
            self.mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.select(index)
            self.opened.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.bar.value() if self.current is None else self.current
        if self.listing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.select(index)
            self.opened.emit(index)
        elif self.listing and event.key() in self._steps:
            step = 0 if self.current is None else self._steps[event.key()]
            self.select(index + step, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def _update_scroll_range(self) -> None:
        self.bar.setRange(0, max(0, len(self.listing or ()) - self.capacity))
        self.bar.setPageStep(self.capacity)


def _query(listing: Listing) -> object:
    return listing.selection, listing.sort, listing.search


def _why_empty(listing: Listing | None) -> str:
    if listing is None:
        return _("Finding the rows…")
    if listing.search and listing.unsearched:
        return _("No row matches the search")
    if listing.suspects is not None:
        return _("The model makes no confident mistake.")
    return _("No rows")
