"""The controls that spell out a rule for choosing a threshold."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import _
from engine.decisions.rules import OBJECTIVES, Rule

from .basics import Choice, across, down, field, label

_USUAL_BOUNDS = {"precision": "90", "recall": "90", "fpr": "5", "flagged": "100"}


class RuleForm(QWidget):
    submitted = Signal()

    def __init__(self, key: str = "f1", is_one_line: bool = False) -> None:
        super().__init__()
        objectives = ((_(objective.title), objective.key) for objective in OBJECTIVES.values())
        self.objective = Choice(_("Rule"), self.start_with, objectives)
        self.bound, self.unit = field(_("Bound"), 70), label("", "muted")
        self.guarantee = QCheckBox(_("Guarantee it, with confidence"))
        self.guarantee.setToolTip(_("The bound must hold on new data, not just on these rows"))
        self.confidence = field(_("Confidence in percent"), 46)
        self.confidence.setText("95")
        for edit in (self.bound, self.confidence):
            edit.returnPressed.connect(self.submitted)
        arrange = across if is_one_line else down
        self.setLayout(
            arrange(
                across((self.objective, 1), self.bound, self.unit),
                across(self.guarantee, self.confidence, "%", None),
            )
        )
        self.start_with(key)

    def start_with(self, key: str) -> None:
        self.objective.select(key)
        self.bound.setText(_USUAL_BOUNDS.get(key, ""))
        self.unit.setText(_("rows") if key == "flagged" else "%")
        for part in (self.bound, self.unit):
            part.setHidden(not OBJECTIVES[key].operator)
        for control in (self.guarantee, self.confidence):
            control.setEnabled(OBJECTIVES[key].can_guarantee)

    def show_rule(self, rule: Rule | None) -> None:
        self.start_with(rule.key if rule else "f1")
        if rule is None:
            self.objective.setCurrentIndex(-1)
            return
        if rule.bound is not None:
            show = display.in_full if rule.key == "flagged" else display.as_percentage
            self.bound.setText(show(rule.bound))
        self.guarantee.setChecked(rule.confidence is not None)
        if rule.confidence is not None:
            self.confidence.setText(display.as_percentage(rule.confidence))

    def shows(self, rule: Rule | None) -> bool:
        try:
            typed = self.rule()
        except Problem:
            return rule is None and self.objective.value is None
        return rule is not None and typed.describe() == rule.describe()

    def rule(self) -> Rule:
        """Raises `Problem` if what was typed makes none."""
        if self.objective.value is None:
            raise Problem(_("Pick a rule first."))
        objective = OBJECTIVES[self.objective.value]
        bound = confidence = None
        if objective.operator:
            bound = display.read_number(self.bound.text(), "bound", objective.key != "flagged")
        if objective.can_guarantee and self.guarantee.isChecked():
            confidence = display.read_number(self.confidence.text(), "confidence", True)
        return Rule(objective.key, bound, confidence)
