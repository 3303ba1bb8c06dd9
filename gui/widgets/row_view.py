"""A scrolling window on a listing. Only the rows in view are ever fetched or painted."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QScrollBar

from engine.base.translation import _
from engine.sections.rows.listing import Listing, Row

from .. import theme
from .basics import CENTRE, make_opaque, write


class RowView(QAbstractScrollArea):
    opened = Signal(int)
    """The place in the listing of a row that is to be seen in full."""

    def __init__(self, name: str, back: Qt.Key, forward: Qt.Key) -> None:
        """The two keys move from row to row."""
        super().__init__()
        self.listing: Listing | None = None
        self.current: int | None = None
        self._anchor: int | None = None
        """The other end of the selected rows."""
        self._steps = {int(back): -1, int(forward): 1}
        self._gesture: object = None
        """Set while the line is held, when the rows must stay put under the pointer."""
        self.setAccessibleName(name)
        self.setAccessibleDescription(_("Double-click a row, or press Enter, to see all of it."))
        self.setFrameShape(QFrame.Shape.NoFrame)
        make_opaque(self.viewport())
        self.setMinimumHeight(theme.scaled(84))

    @property
    def bar(self) -> QScrollBar:
        raise NotImplementedError

    @property
    def capacity(self) -> int:
        raise NotImplementedError

    def place_at(self, point: QPointF) -> int | None:
        """In the listing, of the row under a point of the viewport."""
        raise NotImplementedError

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        raise NotImplementedError

    @property
    def selected(self) -> range:
        if self.current is None or self._anchor is None:
            return range(0)
        return range(min(self.current, self._anchor), max(self.current, self._anchor) + 1)

    def show_listing(self, listing: Listing | None) -> None:
        """Keeps the threshold in the middle; a selection starts from its first row."""
        before, self.listing = self.listing, listing
        if listing is not before:
            self.current = self._anchor = None
        self._fit()
        is_other = before is None or listing is None or _asked(before) != _asked(listing)
        if listing is not None and listing.line is not None:
            if is_other or (before and before.line != listing.line and not self._gesture):
                self.bar.setValue(listing.line - self.capacity // 2)
        elif is_other:
            self.bar.setValue(0)
        self.viewport().update()

    def select(self, place: int, extends: bool = False) -> None:
        """And bring it into view."""
        if self.listing:
            self.current = place = min(max(place, 0), len(self.listing) - 1)
            if not extends or self._anchor is None:
                self._anchor = place
            self.bar.setValue(min(max(self.bar.value(), place - self.capacity + 1), place))
            self.viewport().update()

    def visible_rows(self) -> list[Row]:
        first = self.bar.value()
        return [] if self.listing is None else self.listing.rows(first, first + self.capacity + 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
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
        place = self.place_at(event.position())
        if place is None:
            self.mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.select(place)
            self.opened.emit(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = self.bar.value() if self.current is None else self.current
        if self.listing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.select(place)
            self.opened.emit(place)
        elif self.listing and event.key() in self._steps:
            step = 0 if self.current is None else self._steps[event.key()]
            self.select(place + step, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        self.bar.setRange(0, max(0, len(self.listing or ()) - self.capacity))
        self.bar.setPageStep(self.capacity)


def _asked(listing: Listing) -> object:
    return listing.selection, listing.sort, listing.search


def _why_empty(listing: Listing | None) -> str:
    if listing is None:
        return _("Finding the rows…")
    if listing.search and listing.unsearched:
        return _("No row matches the search")
    if listing.suspects is not None:
        return _("No confident prediction contradicts a label.")
    return _("No rows")
