"""Views of 28x28 images: many in a grid, one as its grey levels, and one times the weights."""

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from engine.base.translation import _
from engine.sections.digits.hyperplane import Breakdown, SignedImage
from engine.sections.digits.images import Digits
from engine.training.datasets import SIDE

from .. import theme
from .painting import tinted
from .text import CENTRE, write

_PITCH = 36


class DigitGrid(QAbstractScrollArea):
    """A scrolling grid of images, which reads only those in view."""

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

    def tile(self, index: int) -> QRect:
        """Return the rectangle, in the viewport, of the image at an index of `digits.rows`."""
        line, column = divmod(index, self.columns)
        top = (line - self.verticalScrollBar().value()) * _PITCH
        return QRect(column * _PITCH, top, _PITCH, _PITCH)

    def _scroll_to_row(self) -> None:
        if self.digits is None:
            return
        bar, line = self.verticalScrollBar(), self.digits.index_of(self.row) // self.columns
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
            for offset, image in enumerate(self.digits.images(rows)):
                tile = QRectF(self.tile(first + offset)).adjusted(2, 2, -2, -2)
                if rows[offset] == self.row:
                    painter.setPen(QPen(theme.color("accent"), 3 if self.hasFocus() else 1.5))
                    painter.setBrush(theme.color("accent", 0.14))
                    painter.drawRoundedRect(tile, 5, 5)
                painter.drawImage(tile, tinted(image))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        line, column = point.y() // _PITCH, point.x() // _PITCH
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
            self._pick(self.digits.index_of(self.row) + steps[event.key()])
        else:
            super().keyPressEvent(event)

    def _pick(self, index: int) -> None:
        if self.digits and 0 <= index < len(self.digits.rows):
            self.picked.emit(int(self.digits.rows[index]))


class NumberGrid(QWidget):
    """A grid of each pixel's grey level, written on that grey."""

    def __init__(self) -> None:
        super().__init__()
        self.image = b""
        self.setAccessibleName(_("The grey level of each pixel"))
        self.setMinimumSize(18 * SIDE, 11 * SIDE)  # the least at which three digits can be read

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
            for index, level in enumerate(self.image):
                line, column = divmod(index, SIDE)
                cell = QRect(left + column * width, top + line * height, width, height)
                painter.fillRect(cell, theme.color("text", level / 255))
                painter.setPen(
                    theme.color("paper" if level > 135 else "text" if level else "faint")
                )
                painter.drawText(cell, CENTRE, str(level))


RAISING, LOWERING = "accent", "warning"
_SIGN, _CAPTION = 34, 18


class ProductView(QWidget):
    """An image, the weights of a linear model and their product, as three pictures."""

    def __init__(self) -> None:
        super().__init__()
        self._tiles: list[tuple[str, list[tuple[bytes, str]]]] = []
        """The caption of each picture, and its layers with their inks."""
        self.setAccessibleName(_("The image, the weights and their product"))
        self.setMinimumSize(180, 56)

    def show_breakdown(self, breakdown: Breakdown, folds: int) -> None:
        weights, products = (
            list(zip(SignedImage.of(values), (RAISING, LOWERING), strict=True))
            for values in (breakdown.weights, breakdown.products)
        )
        fold_caption = _("Weights of fold {fold}", fold=breakdown.fold + 1)
        self._tiles = [
            (_("Pixels"), [(breakdown.image, "text")]),
            (fold_caption if folds > 1 else _("Weights"), weights),
            (_("Products"), products),
        ]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        side = min(self.height() - theme.scaled(_CAPTION) - 1, (self.width() - 3 * _SIGN) // 3)
        pitch = min(self.width() // 3, max(side + _SIGN, theme.scaled(150)))
        left = (self.width() - 2 * pitch - side) // 2
        top = (self.height() - theme.scaled(_CAPTION) - side) // 2
        with QPainter(self) as painter:
            for index, (caption, layers) in enumerate(self._tiles):
                tile = QRectF(left + index * pitch, top, side, side)
                for levels, ink in layers:
                    painter.drawImage(tile, tinted(levels, ink))
                painter.setPen(theme.color("border"))
                painter.drawRect(tile)
                under = QRectF(
                    tile.center().x() - pitch / 2, tile.bottom(), pitch, theme.scaled(_CAPTION)
                )
                write(painter, under, caption, "muted", CENTRE, 12)
                if index < 2:
                    between = QRectF(tile.right(), top, pitch - side, side)
                    write(painter, between, "×="[index], "text", CENTRE, 20)
