"""Wrapped text that is never cut short."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from .. import theme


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
