"""Showing and painting text, which is never taken for markup."""

import html
from functools import cache, lru_cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QLabel,
    QSizePolicy,
    QWidget,
)

from .. import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def tip(text: str) -> str:
    """Return plain text as a tooltip, in escaped HTML, since Qt would otherwise guess."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def without_mnemonic(text: str) -> str:
    return text.replace("&", "&&")


def write(
    painter: QPainter,
    rect: QRectF,
    text: str,
    ink: str = "text",
    align: Qt.AlignmentFlag = LEFT,
    pixels: int = 13,
    is_bold: bool = False,
) -> int:
    """Draw one line of text, elided to fit `rect`, and return its width."""
    pixels = theme.scaled(pixels)
    painter.setFont(theme.unscaled_font(pixels, is_bold))
    painter.setPen(theme.color(ink))
    text, width = elided(text, int(rect.width()), pixels, is_bold)
    painter.drawText(rect, _on_one_line(align), text)
    return width


@lru_cache(maxsize=4096)
def elided(text: str, room: int, pixels: int, is_bold: bool = False) -> tuple[str, int]:
    """Return a text elided to `room` pixels, and its width. It is cached for the sake of drags."""
    metrics = _metrics(pixels, is_bold)
    if (width := metrics.horizontalAdvance(text)) <= room:
        return text, width
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    return text, metrics.horizontalAdvance(text)


@cache
def _metrics(pixels: int, is_bold: bool) -> QFontMetrics:
    return QFontMetrics(theme.unscaled_font(pixels, is_bold))


def make_opaque(widget: QWidget) -> None:
    """Declare that a widget paints all of itself, so that Qt skips what lies behind it."""
    widget.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
    widget.setAutoFillBackground(False)


@cache
def _on_one_line(align: Qt.AlignmentFlag) -> int:
    """Return the flags for one line. Combining Qt's flags is slow enough to show in a drag."""
    return int(align | Qt.TextFlag.TextSingleLine)


def label(
    text: str = "", ink: str = "text", wraps: bool = False, pixels: int = 0, is_bold: bool = False
) -> QLabel:
    """Return a label of plain text, in the usual font unless `pixels` gives its size."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    widget.setProperty("ink", ink)
    if pixels:
        widget.setFont(theme.font(pixels, is_bold))
    if wraps:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        widget.setSizePolicy(policy)
    return widget


class Caption(QWidget):
    """One line of text that can change without a new layout.

    Short of room, it does without its last parts, if " · " divides it, and gains a tooltip.
    """

    def __init__(
        self,
        text: str = "",
        ink: str = "text",
        align: Qt.AlignmentFlag = LEFT,
        pixels: int = 13,
        is_bold: bool = False,
    ) -> None:
        super().__init__()
        self.text, self._style = text, (ink, align, pixels, is_bold)
        self._shown = text
        self.setAccessibleName(text)
        self.setFixedHeight(theme.scaled(pixels + 5))

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self._fit()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        _ink, _align, pixels, is_bold = self._style

        def fits(text: str) -> bool:
            return text == elided(text, self.width(), theme.scaled(pixels), is_bold)[0]

        self._shown = self.text
        self.setToolTip("" if fits(self.text) else tip(self.text))
        while " · " in self._shown and not fits(self._shown):
            self._shown = self._shown.rpartition(" · ")[0]

    def sizeHint(self) -> QSize:
        return QSize(40, self.minimumHeight())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            write(painter, QRectF(self.rect()), self._shown, *self._style)


class Paragraph(QLabel):
    """A wrapping label that fixes its own height, since a splitter ignores height for width."""

    def __init__(self, ink: str = "text", pixels: int = 13, is_bold: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("ink", ink)
        self.setFont(theme.font(pixels, is_bold=is_bold))
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, *sentences: str) -> None:
        """Show the sentences, or hide if there are none."""
        text = " ".join(sentences)
        self.setVisible(bool(text))
        if text != self.text():
            self.setText(text)
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        room = self.contentsRect()
        needed = self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, self.text())
        self.setFixedHeight(needed.height())
