"""The open questions about a table, each with a button for the answers that need no typing."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QWidget

from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import N_, _
from engine.reading.ambiguities import Ambiguity, Answer

from ..widgets.basics import across, button, down, label, tip, without_mnemonic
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
    def __init__(self, pick: Callable[[Answer], None]) -> None:
        super().__init__()
        self._pick, self._rows = pick, list[QWidget]()
        self.texts: list[str] = []
        self._column = down(spacing=4)
        self.setLayout(self._column)

    def show_ambiguities(self, ambiguities: Sequence[Ambiguity]) -> None:
        self._clear()
        for ambiguity in ambiguities[:_MOST_SHOWN]:
            answers = ambiguity.ready[:_MOST_SHOWN]
            is_list = any(answer.reading for answer in answers)
            self._add(ambiguity.text, list(map(self._button, answers)), is_list)
        self.setVisible(bool(ambiguities))

    def show_problem(self, problem: Problem) -> None:
        self._clear()
        self._add(str(problem), [])
        self.show()

    def _button(self, answer: Answer) -> QPushButton:
        text = "; ".join(filter(None, (answer.reading, *map(_title, answer.unspoken))))
        control = button(without_mnemonic(display.shorten(text, 110)), partial(self._pick, answer))
        control.setToolTip(tip(text) if len(text) > 110 else "")
        return control

    def _add(self, text: str, buttons: Sequence[QPushButton], is_list: bool = False) -> None:
        """Add a notice. Its buttons go beside the text, or under it if they are whole readings."""
        row = QFrame()
        row.setObjectName("notice")
        row.setProperty("kind", "changed")
        sentence = label(display.shorten(text, 500), wraps=True)
        layout: QBoxLayout
        if is_list:
            layout = down(sentence, *(across(control, None) for control in buttons), spacing=4)
        else:
            layout = across((sentence, 1), *buttons)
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


def _title(answer: Answer) -> str:
    field, value = answer.field, answer.value
    if field in TICKS:
        return _(TICKS[field])
    if field in ANSWERS and value in ANSWERS[field][1]:
        return _(ANSWERS[field][1][str(value)])
    shown = display.shorten(display.listing(value) if isinstance(value, tuple) else str(value), 24)
    if field in _WITH_A_VALUE:
        return _(_WITH_A_VALUE[field], value=shown)
    return _("Use {value}", value=shown)
