"""The base classes of dialogs, and the parts that several share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLayout,
    QListWidget,
    QMessageBox,
    QPushButton,
    QWidget,
)

from engine.base.errors import Problem
from engine.base.translation import _

from .. import theme
from ..widgets.controls import button
from ..widgets.layouts import LayoutPart, Scrolling, down
from ..widgets.text import label

_FRAME = QSize(16, 40)
"""The size of the border and title bar that the system adds."""


class Dialog(QDialog):
    """A dialog with a row of buttons, which fits the screen and is deleted when it closes.

    Given a `verb`, it has that button (`go`) and Cancel. Otherwise it has only Close.
    """

    def __init__(self, parent: QWidget, title: str, verb: str | None = None) -> None:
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

    def add_button(
        self, text: str, pressed: Callable[[], object], hint: str = "", is_apart: bool = False
    ) -> QPushButton:
        """Add a button that leaves the dialog open, beside the others or else across from them."""
        widget, roles = button(text, pressed, hint), QDialogButtonBox.ButtonRole
        self.buttons.addButton(widget, roles.ResetRole if is_apart else roles.ActionRole)
        return widget

    def fill(self, *parts: LayoutPart) -> QLayout:
        """Lay out `parts` in a column above the buttons."""
        layout = down(*parts, self.buttons, spacing=10)
        layout.setContentsMargins(14, 14, 14, 12)
        self.setLayout(layout)
        return layout

    def open(self) -> None:
        self._fit_screen()
        super().open()

    def _fit_screen(self) -> None:
        """Grow with the text size, but never past the screen: what cannot fit scrolls."""
        room = self.screen().availableSize() - _FRAME
        if parent := self.parentWidget():
            room = room.expandedTo(parent.window().size() - _FRAME)  # it may span two screens
        is_sized = self.testAttribute(Qt.WidgetAttribute.WA_Resized)
        wanted = self.size() * theme.magnification() if is_sized else self.sizeHint()
        minimum, layout = self.minimumSizeHint(), self.layout()
        must_scroll = minimum.boundedTo(room) != minimum
        if must_scroll and layout:
            layout.removeWidget(self.buttons)
            layout.setContentsMargins(0, 0, 0, 0)
            content = QWidget()
            content.setLayout(layout)
            self.setMinimumSize(0, 0)
            self.fill((Scrolling(content), 1))
            wanted = wanted.expandedTo(minimum) + _FRAME
        if is_sized or must_scroll:
            self.resize(wanted.boundedTo(room))


class FormDialog(Dialog):
    """A dialog that stays open and says what is wrong, if what was typed is refused."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent, title, verb)
        self.fault = label("", "warning", wraps=True)

    @contextmanager
    def validating(self) -> Iterator[None]:
        """Show in `fault` the message of any `Problem` that the block raises."""
        self.fault.clear()
        try:
            yield
        except Problem as problem:
            self.fault.setText(str(problem))


def contents_list(titles: Sequence[str], width: int, show: Callable[[int], object]) -> QListWidget:
    """Return a table of contents, which calls `show` with the index of the title picked."""
    contents = QListWidget()
    contents.setAccessibleName(_("Contents"))
    contents.addItems(titles)
    contents.setFixedWidth(theme.scaled(width))
    contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    contents.currentRowChanged.connect(show)
    return contents


def ask(parent: QWidget, text: str, answers: Sequence[tuple[str, Callable[[], object]]]) -> None:
    """Open a question with Cancel and a button for each answer. The first is the default."""
    box = QMessageBox(QMessageBox.Icon.Question, "Limen", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = {box.addButton(name, box.ButtonRole.AcceptRole): act for name, act in answers}
    box.setDefaultButton(next(iter(buttons)))
    box.addButton(box.StandardButton.Cancel)
    box.finished.connect(lambda: buttons.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()
