"""A field that narrows a list as one types."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from .. import theme

_WAYS_OUT = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down, Qt.Key.Key_Escape


class SearchField(QLineEdit):
    left = Signal()
    """Emitted on Enter or ↓, which keep the text, and on Esc, which clears it."""

    def __init__(self, name: str, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self.setFont(theme.font(12))
        self.setMaxLength(500)
        self.setMinimumWidth(theme.scaled(64))
        self.setMaximumWidth(theme.scaled(150))
        self.setFixedHeight(theme.scaled(21))

    def event(self, event: QEvent) -> bool:
        """Take Esc from the pane while there is text to clear."""
        is_override = event.type() == QEvent.Type.ShortcutOverride and self.text()
        if is_override and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        if event.key() in _WAYS_OUT:
            self.left.emit()
        elif event.key() != Qt.Key.Key_Up:  # the window would step the threshold
            super().keyPressEvent(event)
