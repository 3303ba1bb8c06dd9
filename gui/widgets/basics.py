"""Small controls. Whatever text they are given stays text: none takes it for markup."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine.base import display
from engine.base.translation import N_, _

from .. import theme
from .symbols import SymbolButton

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_HISTORY_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
NORMALISATIONS = {
    "counts": N_("Counts"),
    "total": N_("% of total"),
    "row": N_("% of row"),
    "column": N_("% of column"),
}


def translated(titles: Mapping[str, str]) -> list[tuple[str, str]]:
    """Options for a `Choice`, from keys and their `N_` titles."""
    return [(_(title), key) for key, title in titles.items()]


def tip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so make it so, and escape it."""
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
    """One line, cut short to fit. Returns its width."""
    pixels = theme.scaled(pixels)
    painter.setFont(theme.unscaled_font(pixels, is_bold))
    painter.setPen(theme.color(ink))
    text, width = fitted(text, int(rect.width()), pixels, is_bold)
    painter.drawText(rect, _on_one_line(align), text)
    return width


@lru_cache(maxsize=4096)
def fitted(text: str, room: int, pixels: int, is_bold: bool = False) -> tuple[str, int]:
    """What is left of a text in some room, and how wide that is. A drag sees the same ones."""
    metrics = _metrics(pixels, is_bold)
    if (width := metrics.horizontalAdvance(text)) <= room:
        return text, width
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    return text, metrics.horizontalAdvance(text)


@cache
def _metrics(pixels: int, is_bold: bool) -> QFontMetrics:
    return QFontMetrics(theme.unscaled_font(pixels, is_bold))


def make_opaque(widget: QWidget) -> None:
    """For one that paints all of itself. Qt then spares what lies behind it, in every frame."""
    widget.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
    widget.setAutoFillBackground(False)


@cache
def _on_one_line(align: Qt.AlignmentFlag) -> int:
    """Combining Qt's flags is slow enough to show in a drag."""
    return int(align | Qt.TextFlag.TextSingleLine)


def label(text: str = "", ink: str = "text", wraps: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    made.setProperty("ink", ink)
    if wraps:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy = made.sizePolicy()
        policy.setHeightForWidth(True)
        made.setSizePolicy(policy)
    return made


class Caption(QWidget):
    """One line of text that is cut short to fit, and that can change without a new layout."""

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
        self.setAccessibleName(text)
        self.setFixedHeight(theme.scaled(pixels + 5))

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.setAccessibleName(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, self.minimumHeight())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            write(painter, QRectF(self.rect()), self.text, *self._style)


def button(text: str, pressed: Callable[[], object], hint: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setToolTip(hint)
    made.clicked.connect(lambda: pressed())
    return made


def quiet_button(
    text: str, pressed: Callable[[], object], hint: str = "", is_toggle: bool = False
) -> QToolButton:
    made = SymbolButton()
    made.setObjectName("quiet")
    made.setText(text)
    made.setFont(theme.font(12))
    made.setCheckable(is_toggle)
    made.setToolTip(hint)
    made.setAccessibleName(text if len(text) > 1 else hint)
    made.clicked.connect(lambda: pressed())
    return made


class _Field(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """With no typing of its own to undo, it leaves Undo and Redo to the window."""
        is_claim = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if is_claim and not self.isModified() and any(map(event.matches, _HISTORY_KEYS)):  # type: ignore[attr-defined]
            return False
        return super().event(event)


def field(name: str, width: int, placeholder: str = "") -> QLineEdit:
    made = _Field(placeholderText=placeholder)
    made.setAccessibleName(name)
    made.setFixedWidth(theme.scaled(width))
    return made


class Choice(QComboBox):
    """A drop-down of values that calls back only when a person picks one."""

    def __init__(
        self,
        name: str,
        picked: Callable[[Any], object] = lambda _value: None,
        options: Iterable[tuple[str, Any]] = (),
    ) -> None:
        super().__init__()
        self._options: list[tuple[str, Any]] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setStyleSheet("combobox-popup: 0")  # a list that scrolls, for a thousand classes
        self.setMaxVisibleItems(20)
        self.offer(options)
        self.activated.connect(lambda _index: picked(self.value))

    def offer(self, options: Iterable[tuple[str, Any]]) -> None:
        if (options := list(options)) != self._options:
            self._options = options
            self.clear()
            self.addItems([display.shorten(text, 34) for text, _value in options])

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def select(self, value: Any) -> None:
        if value != self.value:
            places = (at for at, (_text, own) in enumerate(self._options) if own == value)
            self.setCurrentIndex(next(places, 0))


GroupResult = QWidget | QLayout | str | tuple[QWidget, int] | None
"""Text becomes a label, `None` a stretch, and a pair a widget with its stretch."""


def across(*parts: GroupResult, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing)


def down(*parts: GroupResult, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing)


def _filled(layout: QBoxLayout, parts: Sequence[GroupResult], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        match part:
            case None:
                layout.addStretch()
            case str():
                layout.addWidget(label(part, "muted"))
            case QLayout():
                layout.addLayout(part)
            case (widget, stretch):
                layout.addWidget(widget, stretch)
            case QWidget():
                layout.addWidget(part)
    return layout
