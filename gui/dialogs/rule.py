"""The dialog that asks for the bounds of a rule for choosing the threshold."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.base.translation import _
from engine.decisions.rules import Rule

from ..widgets.rule_form import RuleForm
from .base import FormDialog


class RuleDialog(FormDialog):
    def __init__(self, parent: QWidget, key: str, on_accept: Callable[[Rule], None]) -> None:
        super().__init__(parent, _("Choose the threshold"), _("Apply the rule"))
        self.form = RuleForm(key)
        self._on_accept = on_accept
        self.fill(self.form, self.fault)
        self.form.bound_removed.connect(self._shrink)
        self.form.bound.setFocus()
        self.form.bound.selectAll()

    def _shrink(self) -> None:
        QTimer.singleShot(0, self, lambda: self.resize(self.width(), self.sizeHint().height()))

    def accept(self) -> None:
        with self.validating():
            self._on_accept(self.form.rule())
            super().accept()
