"""The dialog that the others are built on, and a plain question."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QMessageBox, QWidget

from .. import theme
from ..widgets.basics import GroupResult, down
from ..widgets.scrolling import Scrolling

_FRAME = QSize(16, 40)
"""Room for the border and the title bar that the system adds."""


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str | None = None) -> None:
        """With a `verb` it has that button and Cancel; without, only Close."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Cancel if verb else kinds.Close)
        if verb:
            self.go = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
            self.go.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def fill(self, *parts: GroupResult) -> QLayout:
        layout = down(*parts, self.buttons, spacing=10)
        layout.setContentsMargins(14, 14, 14, 12)
        self.setLayout(layout)
        return layout

    def open(self) -> None:
        self._fit_screen()
        super().open()

    def _fit_screen(self) -> None:
        """Grow with the text, but never past the screen: what cannot fit scrolls."""
        room = self.screen().availableSize() - _FRAME
        if parent := self.parentWidget():
            room = room.expandedTo(parent.window().size() - _FRAME)  # it may span two screens
        is_sized = self.testAttribute(Qt.WidgetAttribute.WA_Resized)
        wanted = self.size() * theme.magnification() if is_sized else self.sizeHint()
        least, layout = self.minimumSizeHint(), self.layout()
        must_scroll = least.boundedTo(room) != least
        if must_scroll and layout:
            layout.removeWidget(self.buttons)
            layout.setContentsMargins(0, 0, 0, 0)
            content = QWidget()
            content.setLayout(layout)
            self.setMinimumSize(0, 0)
            self.fill((Scrolling(content), 1))
            wanted = wanted.expandedTo(least) + _FRAME
        if is_sized or must_scroll:
            self.resize(wanted.boundedTo(room))


def ask(parent: QWidget, text: str, answers: Sequence[tuple[str, Callable[[], object]]]) -> None:
    """A question with a button for each answer, the first of them the default, and Cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, "Limen", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = {box.addButton(name, box.ButtonRole.AcceptRole): act for name, act in answers}
    box.setDefaultButton(next(iter(buttons)))
    box.addButton(box.StandardButton.Cancel)
    box.finished.connect(lambda: buttons.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()
