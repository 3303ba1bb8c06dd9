"""The controls that spell out a rule for choosing a threshold."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine import words
from engine.binary.rules import AIMS, Rule
from engine.problems import Problem

from .basics import Choice, across, down, field, label

_USUAL_BOUNDS = {"precision": "90", "recall": "90", "fpr": "5", "flagged": "100"}


class RuleForm(QWidget):
    submitted = Signal()

    def __init__(self, key: str = "f1", is_one_line: bool = False) -> None:
        super().__init__()
        aims = ((aim.caption, aim.key) for aim in AIMS.values())
        self.aim = Choice("Rule", self.start_with, aims)
        self.bound, self.unit = field("Bound", 70), label("", "muted")
        self.guarantee = QCheckBox("Guarantee it, with confidence")
        self.guarantee.setToolTip("The bound must hold on new data, not just on these rows")
        self.confidence = field("Confidence in percent", 46)
        self.confidence.setText("95")
        for edit in (self.bound, self.confidence):
            edit.returnPressed.connect(self.submitted)
        self.setLayout(
            (across if is_one_line else down)(
                across((self.aim, 1), self.bound, self.unit),
                across(self.guarantee, self.confidence, "%", None),
            )
        )
        self.start_with(key)

    def start_with(self, key: str) -> None:
        self.aim.select(key)
        self.bound.setText(_USUAL_BOUNDS.get(key, ""))
        self.unit.setText("rows" if key == "flagged" else "%")
        for part in (self.bound, self.unit):
            part.setHidden(not AIMS[key].operator)
        for control in (self.guarantee, self.confidence):
            control.setEnabled(AIMS[key].can_guarantee)

    def show_rule(self, rule: Rule | None) -> None:
        self.start_with(rule.key if rule else "f1")
        if rule is None:
            self.aim.setCurrentIndex(-1)
            return
        if rule.bound is not None:
            show = words.exact if rule.key == "flagged" else words.as_percentage
            self.bound.setText(show(rule.bound))
        self.guarantee.setChecked(rule.confidence is not None)
        if rule.confidence is not None:
            self.confidence.setText(words.as_percentage(rule.confidence))

    def shows(self, rule: Rule | None) -> bool:
        try:
            return self.rule().describe() == (rule and rule.describe())
        except Problem:
            return rule is None and self.aim.value is None

    def rule(self) -> Rule:
        """Raises `Problem` if what was typed makes none."""
        if self.aim.value is None:
            raise Problem("Pick a rule first.")
        aim = AIMS[self.aim.value]
        bound = confidence = None
        if aim.operator:
            bound = words.read_number(self.bound.text(), "bound", aim.key != "flagged")
        if aim.can_guarantee and self.guarantee.isChecked():
            confidence = words.read_number(self.confidence.text(), "confidence", True)
        return Rule(aim.key, bound, confidence)
