"""The controls that spell out a rule for choosing a threshold."""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import _
from engine.decisions.objectives import OBJECTIVES, Bound
from engine.decisions.rules import Rule

from .controls import Choice, Field, flat_button, menu_button
from .layouts import across, down
from .text import label

_DEFAULT_BOUNDS = {
    "precision": "90",
    "recall": "90",
    "specificity": "90",
    "npv": "99",
    "fpr": "5",
    "flagged_share": "10",
    "flagged": "100",
}
_BOUNDED = [key for key, objective in OBJECTIVES.items() if objective.operator]


class _RuleLine(QWidget):
    """One part of a rule: an aim, or a bound with its value."""

    def __init__(self, name: str, keys: Iterable[str]) -> None:
        super().__init__()
        self.objective = Choice(name, self.start_with, ((_(OBJECTIVES[k].title), k) for k in keys))
        self.bound, self.unit = Field(_("Bound"), 56), label("", "muted")
        self.row = across((self.objective, 1), self.bound, self.unit)
        self.setLayout(self.row)

    def start_with(self, key: str) -> None:
        self.objective.select(key)
        self.bound.setText(_DEFAULT_BOUNDS.get(key, ""))
        self.unit.setText(_("rows") if key == "flagged" else "%")
        for part in (self.bound, self.unit):
            part.setHidden(not OBJECTIVES[key].operator)

    def show_part(self, part: str | Bound) -> None:
        self.start_with(part if isinstance(part, str) else part.key)
        if isinstance(part, Bound):
            show = display.in_full if part.key == "flagged" else display.as_percentage
            self.bound.setText(show(part.value))

    def part(self) -> str | Bound:
        key: str | None = self.objective.value
        if key is None:
            raise Problem(_("Pick a rule first."))
        if not OBJECTIVES[key].operator:
            return key
        return Bound(key, display.read_number(self.bound.text(), "bound", key != "flagged"))


class _FurtherBound(_RuleLine):
    def __init__(self) -> None:
        super().__init__(_("Further bound"), _BOUNDED)
        self.remove = flat_button("✕", lambda: None, _("Remove this bound"))
        self.row.insertWidget(0, label(_("and"), "muted"))
        self.row.addWidget(self.remove)


class RuleForm(QWidget):
    """A form for a rule, which is empty while the threshold is set by hand."""

    submitted = Signal()
    """Emitted on Enter, and on any change that leaves a whole rule."""
    edited = Signal()
    """Emitted when a bound is added or changed for another, and so waits for its value."""

    def __init__(self) -> None:
        super().__init__()
        self._first = _RuleLine(_("Rule"), OBJECTIVES)
        self.objective, self.bound = self._first.objective, self._first.bound
        self.further: list[_FurtherBound] = []
        self.guarantee = QCheckBox(_("Guarantee it, with confidence"))
        self.guarantee.setToolTip(_("The bound must hold on new data, not just on these rows"))
        self.confidence = Field(_("Confidence in percent"), 46)
        self.confidence.setText("95")
        self.confidence.returnPressed.connect(self.submitted)
        self.add = menu_button(_("And…"), _("Add a bound that must also be met"))
        self._add_actions = {
            key: self.add.menu().addAction(
                _(OBJECTIVES[key].title), partial(self._add_and_edit, key)
            )
            for key in _BOUNDED
        }
        self._first.row.addWidget(self.add)
        self._guarantee_row = QWidget()
        self._guarantee_row.setLayout(across(self.guarantee, self.confidence, "%", None))
        self._lines = down(self._first, self._guarantee_row)
        self.setLayout(self._lines)
        self._connect(self._first)
        self.objective.setPlaceholderText(_("By hand"))
        self.objective.activated.connect(self.submitted)
        self.guarantee.clicked.connect(self.submitted)
        self.show_rule(None)

    def begin(self, key: str) -> None:
        """Start a rule with one bound, whose default is selected so that typing replaces it."""
        self._show_parts([key])
        self.bound.setFocus()
        self.bound.selectAll()

    def show_rule(self, rule: Rule | None) -> None:
        if rule is None:
            self._show_parts(["f1"])
            self.objective.setCurrentIndex(-1)
            return
        if not self.shows(rule):  # or else the lines stay in the order that they were added in
            self._show_parts([*filter(None, [rule.aim]), *rule.bounds])
        self.guarantee.setChecked(rule.confidence is not None)
        if rule.confidence is not None:
            self.confidence.setText(display.as_percentage(rule.confidence))

    def shows(self, rule: Rule | None) -> bool:
        """Whether the form already spells out this rule."""
        try:
            typed = self.rule()
        except Problem:
            return rule is None and self.objective.value is None
        return rule is not None and typed.describe() == rule.describe()

    def rule(self) -> Rule:
        """Return the rule that was typed, or raise `Problem` if it is not valid."""
        parts, confidence = [line.part() for line in (self._first, *self.further)], None
        if self._has_bound_to_guarantee() and self.guarantee.isChecked():
            confidence = display.read_number(self.confidence.text(), "confidence", True)
        return Rule.of(parts, confidence)

    def _keys(self) -> list[str]:
        return [key for line in (self._first, *self.further) if (key := line.objective.value)]

    def _has_bound_to_guarantee(self) -> bool:
        return any(OBJECTIVES[key].can_guarantee for key in self._keys())

    def _update_controls(self) -> None:
        self._guarantee_row.setVisible(self._has_bound_to_guarantee())
        for key, action in self._add_actions.items():
            action.setEnabled(key not in self._keys())

    def _connect(self, line: _RuleLine) -> None:
        line.bound.returnPressed.connect(self.submitted)
        line.objective.activated.connect(self._update_controls)

    def _show_parts(self, parts: list[str | Bound]) -> None:
        while len(self.further) >= len(parts):
            self._drop(self.further[-1])
        while len(self.further) < len(parts) - 1:
            self._add_line()
        for line, part in zip((self._first, *self.further), parts, strict=True):
            line.show_part(part)
        self._update_controls()

    def _add_line(self) -> _FurtherBound:
        line, last = _FurtherBound(), self.further[-1].remove if self.further else self.add
        line.remove.clicked.connect(lambda: self._remove(line))
        line.objective.activated.connect(self.edited)
        self._connect(line)
        self.further.append(line)
        self._lines.insertWidget(len(self.further), line)
        for before, after in pairwise((last, line.objective, line.bound, line.remove)):
            self.setTabOrder(before, after)
        return line

    def _add_and_edit(self, key: str) -> None:
        """Add a bound to type in. Its default is only a suggestion, so nothing is submitted yet."""
        line = self._first if self.objective.value is None else self._add_line()
        line.start_with(key)
        self._update_controls()
        line.show()
        line.bound.setFocus()
        line.bound.selectAll()
        self.edited.emit()

    def _remove(self, line: _FurtherBound) -> None:
        self._drop(line)
        self._update_controls()
        self.objective.setFocus()
        self.submitted.emit()

    def _drop(self, line: _FurtherBound) -> None:
        self.further.remove(line)
        self._lines.removeWidget(line)
        line.hide()
        line.deleteLater()
