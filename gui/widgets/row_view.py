"""A scrolling window on a listing. Only the rows in view are ever fetched or painted."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import (
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QScrollBar

from engine.analysis.rows import Listing, Row
from engine.base.translation import _

from .. import theme
from .basics import CENTRE, write


class RowView(QAbstractScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.listing: Listing | None = None
        self._gesture: object = None
        """Set while the line is held, when the rows must stay put under the pointer."""
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(theme.scaled(84))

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
                text = _("Finding the rows…") if self.listing is None else _("No rows")
                write(painter, whole, text, "muted", CENTRE)

    def paint(self, painter: QPainter, listing: Listing, rows: list[Row]) -> None:
        raise NotImplementedError

    def _fit(self) -> None:
        self.bar.setRange(0, max(0, len(self.listing or ()) - self.capacity))
        self.bar.setPageStep(self.capacity)
