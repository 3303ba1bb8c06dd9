"""The fields for a threshold, a cost, a search and a matrix's normalisation."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QSizePolicy

from engine.base import display
from engine.base.translation import N_, _
from engine.documents.revising import Change, with_horizon

from .. import theme
from .controls import Choice, Field, translated
from .layouts import NO_LIMIT

_NORMALISATIONS = {
    "counts": N_("Counts"),
    "total": N_("% of total"),
    "row": N_("% of row"),
    "column": N_("% of column"),
}
_STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}


class ThresholdField(Field):
    """A threshold that is typed, or stepped with ↑ and ↓. No update overwrites unsent typing."""

    def __init__(
        self, name: str, width: int, typed: Callable[[str], None], stepped: Callable[[int], None]
    ) -> None:
        super().__init__(name, width)
        self._typed, self._stepped = typed, stepped
        self.setToolTip(_("Type a threshold, or step through the scores with ↑ and ↓"))
        self.editingFinished.connect(self._submit)
        self.returnPressed.connect(self.clearFocus)  # ← and → step again

    def show_value(self, value: float | None) -> None:
        if not self.isModified():
            self.show_text("" if value is None else display.in_full(value))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            self._submit()
            self._stepped(_STEPS[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)

    def _submit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._typed(self.text())


class HorizonField(Field):
    """The time by which an event counts. Enter reads the table again with it."""

    def __init__(self, reread: Callable[[Change], None]) -> None:
        super().__init__(_("Horizon"), 90, _("Horizon"))
        self.setToolTip(_("Type the time by which an event counts, and press Enter"))
        self.returnPressed.connect(lambda: reread(partial(with_horizon, self.text())))


class CostField(QComboBox):
    """A cost, which is a typed number or a picked column."""

    submitted = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(_("Type a number, or pick the column that holds each row's own cost"))
        self.edit = Field(name, 0)
        self.edit.setMaximumWidth(NO_LIMIT)
        self.setLineEdit(self.edit)
        self.setCompleter(None)  # type: ignore[arg-type]  # it would turn 2 into "2024 amount"
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(theme.scaled(100))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._costs: list[float | str] = []
        self.edit.editingFinished.connect(self.submitted)
        self.activated.connect(self._pick)

    def show_cost(self, cost: float | str, columns: Sequence[str]) -> None:
        """Show a cost. The list offers a number, to come back to, and then `columns`."""
        number = 1.0 if isinstance(cost, str) else cost
        costs = list(dict.fromkeys([number, *columns, cost]))
        if costs != self._costs:
            self._costs = costs
            self.clear()
            self.addItems(
                [option if isinstance(option, str) else display.in_full(option) for option in costs]
            )
            self.view().setMinimumWidth(
                min(self.view().sizeHintForColumn(0) + 24, theme.scaled(320))
            )
        if self.currentIndex() != costs.index(cost):
            self.setCurrentIndex(costs.index(cost))
            self.edit.setCursorPosition(0)
        self.edit.show_text(self.itemText(self.currentIndex()))

    def cost(self) -> float | str:
        """Return the number or the column name. Raise `Problem` for a malformed number."""
        text = self.edit.text()
        if text == self.itemText(self.currentIndex()) and self.currentIndex() >= 0:
            return self._costs[self.currentIndex()]
        text = text.strip() or "1"
        is_name = text in self._costs or text[0].isalpha()
        return text if is_name else display.read_number(text, "cost")

    def _pick(self) -> None:
        self.edit.setModified(True)
        self.submitted.emit()


_WAYS_OUT = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down, Qt.Key.Key_Escape


class SearchField(QLineEdit):
    """A field that narrows a list as one types."""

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


def normalisation_choice(picked: Callable[[], object]) -> Choice:
    """Return the list that shows a confusion matrix as counts or as shares."""
    return Choice(_("Show the matrix as"), lambda _by: picked(), translated(_NORMALISATIONS))
