"""Giving a row its true label, by a key or a click."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCompleter, QPushButton, QWidget

from engine.base import display
from engine.base.translation import _
from engine.dataset.dataset import Dataset

from .. import theme
from .controls import Field, button
from .layouts import across
from .text import Caption, tip, without_mnemonic

_KEYS = "1234567890"


class LabelPicker(QWidget):
    """A button and a key for each class, or else a field to type in. Labels are toggled."""

    def __init__(self, dataset: Dataset, picked: Callable[[tuple[int, ...], bool], None]) -> None:
        """`picked` gets the row's truth, and whether that is the last word on it."""
        super().__init__()
        self._names, self._toggles, self._picked = dataset.classes, dataset.is_multilabel, picked
        self._truth: tuple[int, ...] = ()
        names = self._names if len(self._names) <= len(_KEYS) else ()
        keys = names if set(names) <= set(_KEYS) else _KEYS  # a digit is its own key
        self.classes = [
            self._button(name, keys[index], partial(self._pick, index))
            for index, name in enumerate(names)
        ]
        self.confirm = self._button(_("Confirm"), "Space", self._confirm)
        self.confirm.setCheckable(False)
        self.field = Field(_("True label:"), 210, _("Type a name, then Enter"))
        self.field.setCompleter(completer := QCompleter(self._names, self))
        completer.setCompletionMode(QCompleter.CompletionMode.InlineCompletion)
        self.field.returnPressed.connect(self._type)
        self.change = Caption("", "muted")
        pickers = *self.classes, self.field
        self.setLayout(across(_("True label:"), *pickers, self.confirm, (self.change, 1)))
        self.field.setHidden(bool(names))
        self.setFocusProxy(pickers[0])

    def _button(self, name: str, key: str, act: Callable[[], None]) -> QPushButton:
        keys = QKeySequence(key)
        hint = "" if key == name else f"  ({keys.toString(keys.SequenceFormat.NativeText)})"
        widget = button(without_mnemonic(display.shorten(name, 18)) + hint, act, tip(name))
        widget.setCheckable(True)
        if not hint:
            widget.setFixedWidth(theme.scaled(40))
        QShortcut(keys, self, autoRepeat=False).activated.connect(widget.click)
        return widget

    def show_truth(self, truth: tuple[int, ...], change: str) -> None:
        self._truth = truth
        self.change.set_text(change)
        self.confirm.setEnabled(self._toggles or min(truth) >= 0)
        for index, widget in enumerate(self.classes):
            widget.setChecked(truth[index] == 1 if self._toggles else truth == (index,))

    def _pick(self, index: int) -> None:
        flags = tuple(int((flag == 1) != (at == index)) for at, flag in enumerate(self._truth))
        self._picked(flags if self._toggles else (index,), not self._toggles)

    def _confirm(self) -> None:
        self._picked(tuple(max(code, 0) for code in self._truth), True)

    def _type(self) -> None:
        if (name := self.field.text()) in self._names:
            self.field.clear()
            self._pick(self._names.index(name))
        elif not name:
            self.confirm.click()
