"""The open questions about a table, each with a button for the answers that need no typing."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import N_, _
from engine.reading.ambiguities import Ambiguity, Answer

from ..widgets.basics import across, button, down, label, without_mnemonic
from .answers import ANSWERS
from .roles import TICKS

_MOST_SHOWN = 5
_WITH_A_VALUE = {
    "model_columns": N_("They are models"),
    "cluster": N_("Repeated measurements"),
    "fold": N_("They are folds"),
    "count": N_("It is a count"),
    "class_order": N_("The order is {value}"),
    "positive": N_("{value} is positive"),
    "label": N_("{value} is the truth"),
    "split_column": N_("It is the split"),
    "features": N_("Only a feature"),
}


class AmbiguityList(QWidget):
    def __init__(self, pick: Callable[[str, Any], None]) -> None:
        super().__init__()
        self._pick, self._rows = pick, list[QWidget]()
        self.texts: list[str] = []
        self._column = down(spacing=4)
        self.setLayout(self._column)

    def show_ambiguities(self, ambiguities: Sequence[Ambiguity]) -> None:
        self._clear()
        for ambiguity in ambiguities[:_MOST_SHOWN]:
            ready = (answer for answer in ambiguity.answers if answer.value is not None)
            self._add(ambiguity.text, [self._button(answer) for answer in ready])
        self.setVisible(bool(ambiguities))

    def show_problem(self, problem: Problem) -> None:
        self._clear()
        self._add(str(problem), [])
        self.show()

    def _button(self, answer: Answer) -> QPushButton:
        field, value = answer.field, answer.value
        if field in TICKS:
            text = _(TICKS[field])
        elif field in ANSWERS and value in ANSWERS[field][1]:
            text = _(ANSWERS[field][1][str(value)])
        else:
            shown = display.listing(value) if isinstance(value, tuple) else str(value)
            shown = display.shorten(shown, 24)
            text = _("Use {value}", value=shown)
            if field in _WITH_A_VALUE:
                text = _(_WITH_A_VALUE[field], value=shown)
        return button(without_mnemonic(text), partial(self._pick, field, value))

    def _add(self, text: str, buttons: Sequence[QPushButton]) -> None:
        row = QFrame()
        row.setObjectName("notice")
        row.setProperty("kind", "changed")
        layout = across((label(display.shorten(text, 500), wraps=True), 1), *buttons)
        layout.setContentsMargins(10, 5, 6, 5)
        row.setLayout(layout)
        self._column.addWidget(row)
        self._rows.append(row)
        self.texts.append(text)

    def _clear(self) -> None:
        for row in self._rows:
            row.hide()
            row.deleteLater()
        self._rows, self.texts = [], []
