"""28x28 images: many in a grid, and one as its numbers."""

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from engine.base.translation import _
from engine.sections.digits.images import Digits
from engine.training.datasets import SIDE

from .. import theme
from .basics import CENTRE

_PITCH = 36


def paint_levels(painter: QPainter, tile: QRectF, levels: bytes, ink: str = "text") -> None:
    """Each level is the opacity of one pixel."""
    image = QImage(levels, SIDE, SIDE, SIDE, QImage.Format.Format_Alpha8)
    tinted = QImage(SIDE, SIDE, QImage.Format.Format_ARGB32_Premultiplied)
    tinted.fill(theme.color(ink))
    with QPainter(tinted) as stencil:
        stencil.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        stencil.drawImage(0, 0, image)
    painter.drawImage(tile, tinted)


class DigitGrid(QAbstractScrollArea):
    """Scrolls by lines of images, and reads only those that are in view."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.digits: Digits | None = None
        self.row = 0
        self.setAccessibleName(_("Grid of images"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setMinimumHeight(_PITCH)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def columns(self) -> int:
        return max(1, self.viewport().width() // _PITCH)

    @property
    def lines(self) -> int:
        return max(1, self.viewport().height() // _PITCH)

    def show_digits(self, digits: Digits | None, row: int = 0) -> None:
        if (digits, row) != (self.digits, self.row):
            self.digits, self.row = digits, row
            self._scroll_to_row()
            self.viewport().update()

    def tile(self, place: int) -> QRect:
        """Where the image at that place among the rows is, in the viewport."""
        line, column = divmod(place, self.columns)
        top = (line - self.verticalScrollBar().value()) * _PITCH
        return QRect(column * _PITCH, top, _PITCH, _PITCH)

    def _scroll_to_row(self) -> None:
        if self.digits is None:
            return
        bar, line = self.verticalScrollBar(), self.digits.place_of(self.row) // self.columns
        bar.setRange(0, max(0, (len(self.digits.rows) - 1) // self.columns + 1 - self.lines))
        bar.setPageStep(self.lines)
        bar.setValue(min(max(bar.value(), line - self.lines + 1), line))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scroll_to_row()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.digits is None:
            return
        first = self.verticalScrollBar().value() * self.columns
        rows = self.digits.rows[first : first + self.lines * self.columns].tolist()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            for at, image in enumerate(self.digits.images(rows)):
                tile = QRectF(self.tile(first + at)).adjusted(2, 2, -2, -2)
                if rows[at] == self.row:
                    painter.setPen(QPen(theme.color("accent"), 3 if self.hasFocus() else 1.5))
                    painter.setBrush(theme.color("accent", 0.14))
                    painter.drawRoundedRect(tile, 5, 5)
                paint_levels(painter, tile, image)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        line, column = at.y() // _PITCH, at.x() // _PITCH
        if event.button() == Qt.MouseButton.LeftButton and column < self.columns:
            self._pick((self.verticalScrollBar().value() + line) * self.columns + column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -self.columns,
            Qt.Key.Key_Down: self.columns,
        }
        if self.digits and event.key() in steps:
            self._pick(self.digits.place_of(self.row) + steps[event.key()])
        else:
            super().keyPressEvent(event)

    def _pick(self, place: int) -> None:
        if self.digits and 0 <= place < len(self.digits.rows):
            self.picked.emit(int(self.digits.rows[place]))


class NumberGrid(QWidget):
    """Each pixel's grey level, written on that grey."""

    def __init__(self) -> None:
        super().__init__()
        self.image = b""
        self.setAccessibleName(_("The grey level of each pixel"))
        self.setMinimumSize(18 * SIDE, 11 * SIDE)  # the least at which three figures can be read

    def show_image(self, image: bytes) -> None:
        if image != self.image:
            self.image = image
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.height() // SIDE
        width = min(self.width() // SIDE, max(round(1.3 * height), 20))
        height = min(height, width)
        left, top = (self.width() - SIDE * width) // 2, (self.height() - SIDE * height) // 2
        with QPainter(self) as painter:
            painter.setFont(theme.unscaled_font(min(height - 2, round(width / 2.15))))
            for at, level in enumerate(self.image):
                line, column = divmod(at, SIDE)
                cell = QRect(left + column * width, top + line * height, width, height)
                painter.fillRect(cell, theme.color("text", level / 255))
                painter.setPen(
                    theme.color("paper" if level > 135 else "text" if level else "faint")
                )
                painter.drawText(cell, CENTRE, str(level))
