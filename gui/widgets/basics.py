"""Small controls and layout helpers. None of them takes its text for markup."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine.base import display
from engine.base.translation import _

from .. import theme
from .symbols import SymbolButton

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
NO_LIMIT = 2**24 - 1
"""The maximum width or height that Qt takes to mean there is none."""
_HISTORY_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


def translated(titles: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the options of a `Choice`, from keys and their `N_` titles."""
    return [(_(title), key) for key, title in titles.items()]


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


def button(text: str, pressed: Callable[[], object], hint: str = "") -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(hint)
    widget.clicked.connect(lambda: pressed())
    return widget


def flat_button(
    text: str, pressed: Callable[[], object], hint: str = "", is_toggle: bool = False
) -> QToolButton:
    """Return a small, flat button. If its text is only a symbol, `hint` is its accessible name."""
    widget = SymbolButton()
    widget.setObjectName("quiet")
    widget.setText(text)
    widget.setFont(theme.font(12))
    widget.setCheckable(is_toggle)
    widget.setToolTip(hint)
    widget.setAccessibleName(text if len(text) > 1 else hint)
    widget.clicked.connect(lambda: pressed())
    return widget


def menu_button(text: str, hint: str) -> QToolButton:
    """Return a flat button that opens its `menu()`, which starts empty."""
    widget = flat_button(text, lambda: None, hint)
    widget.setMenu(QMenu(widget))
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return widget


def tab_bar(name: str, style: str = "", titles: Iterable[str] = ()) -> QTabBar:
    """Return tabs with no frame. `style` names their rules in the theme."""
    tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
    tabs.setObjectName(style)
    tabs.setAccessibleName(name)
    tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for title in titles:
        tabs.addTab(title)
    return tabs


def code_view(name: str) -> QPlainTextEdit:
    """Return a read-only view of text that is laid out with spaces."""
    view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    view.setAccessibleName(name)
    font = QFont(theme.font(12))
    font.setFamilies(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).families())
    view.setFont(font)
    return view


class Field(QLineEdit):
    def __init__(self, name: str, width: int, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self.setFixedWidth(theme.scaled(width))

    def show_text(self, text: str) -> None:
        """Show a value. If it is there already it stays selected, so that typing replaces it."""
        if text != self.text():
            self.setText(text)
            self.setCursorPosition(0)
        self.setModified(False)

    def event(self, event: QEvent) -> bool:
        """Leave Undo and Redo to the window, unless there is typing here to undo."""
        is_override = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if is_override and not self.isModified() and any(map(event.matches, _HISTORY_KEYS)):  # type: ignore[attr-defined]
            return False
        return super().event(event)


class Choice(QComboBox):
    """A drop-down of values that calls `picked` only when the user picks one."""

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
        """Replace the options, which are pairs of a text and a value."""
        if (options := list(options)) != self._options:
            self._options = options
            self.clear()
            self.addItems([display.shorten(text, 34) for text, _value in options])

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def select(self, value: Any) -> None:
        """Select a value, or the first option if it is not on offer."""
        if value != self.value:
            values = [option for _text, option in self._options]
            self.setCurrentIndex(values.index(value) if value in values else 0)


LayoutPart = QWidget | QLayout | str | tuple[QWidget | QLayout, int] | None
"""A part of a layout. Text is a label, `None` a stretch, and a pair a part and its stretch."""


def across(*parts: LayoutPart, spacing: int = 6) -> QBoxLayout:
    return _add_parts(QHBoxLayout(), parts, spacing)


def down(*parts: LayoutPart, spacing: int = 6) -> QBoxLayout:
    return _add_parts(QVBoxLayout(), parts, spacing)


def _add_parts(layout: QBoxLayout, parts: Sequence[LayoutPart], spacing: int) -> QBoxLayout:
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
            case (QLayout() as inner, stretch):
                layout.addLayout(inner, stretch)
            case (QWidget() as widget, stretch):
                layout.addWidget(widget, stretch)
            case QWidget():
                layout.addWidget(part)
    return layout


def card(layout: QLayout, style: str, *margins: int) -> QFrame:
    """Return a frame around a layout. `style` names its rules in the theme."""
    frame = QFrame()
    frame.setObjectName(style)
    frame.setLayout(layout)
    layout.setContentsMargins(*margins)
    return frame


def offer(action: QPushButton, about: str) -> QBoxLayout:
    """Return a button above a sentence on what it does."""
    return down(across(action, None), label(about, "muted", wraps=True, pixels=12), spacing=3)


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


class Scrolling(QScrollArea):
    """A page that scrolls when it cannot fit, so that the window never outgrows the screen."""

    def __init__(self, content: QWidget | QLayout) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Tab scrolls to whatever it reaches
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setObjectName("page_bar")  # darker, as the only sign that there is more
        if isinstance(content, QLayout):
            self.fill(content)
        else:
            self.setWidget(content)

    def fill(self, layout: QLayout) -> None:
        """Show this in place of what was there, on the background of the pane behind."""
        content = QWidget()
        content.setLayout(layout)
        self.setWidget(content)
        for widget in (content, self.viewport()):
            widget.setAutoFillBackground(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            super().keyPressEvent(event)
        else:
            event.ignore()  # the arrows step the threshold
