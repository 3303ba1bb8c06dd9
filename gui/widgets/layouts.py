"""Rows, columns, cards and scrolling pages."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QKeyEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from .text import label

NO_LIMIT = 2**24 - 1
"""The maximum width or height that Qt takes to mean there is none."""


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
