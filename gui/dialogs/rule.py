"""Asking for the bound of a rule."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.base.errors import Problem
from engine.base.translation import _
from engine.decisions.rules import Rule

from ..widgets.basics import label
from ..widgets.rule_form import RuleForm
from .base import Dialog


class RuleDialog(Dialog):
    def __init__(self, parent: QWidget, key: str, chosen: Callable[[Rule], None]) -> None:
        super().__init__(parent, _("Choose the threshold"), _("Apply the rule"))
        self.form = RuleForm(key)
        self.fault = label("", "warning", wraps=True)
        self._chosen = chosen
        self.fill(self.form, self.fault)
        self.form.bound_removed.connect(self._shrink)
        self.form.bound.setFocus()
        self.form.bound.selectAll()

    def _shrink(self) -> None:
        QTimer.singleShot(0, self, lambda: self.resize(self.width(), self.sizeHint().height()))

    def accept(self) -> None:
        try:
            self._chosen(self.form.rule())
        except Problem as problem:
            self.fault.setText(str(problem))
        else:
            super().accept()
