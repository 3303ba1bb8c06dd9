"""Buttons, tabs, fields and drop-downs."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QFont,
    QFontDatabase,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QToolButton,
)

from engine.base import display
from engine.base.translation import _

from .. import theme
from .symbols import SymbolButton

_HISTORY_KEYS = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


def translated(titles: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the options of a `Choice`, from keys and their `N_` titles."""
    return [(_(title), key) for key, title in titles.items()]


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
