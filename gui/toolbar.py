"""The controls that belong to every page: what is being judged, and the threshold."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from engine.base import display
from engine.base.translation import _
from engine.decisions.rules import OBJECTIVES, Objective, Rule
from engine.reports.descriptions import headline

from .dialogs.rule import RuleDialog
from .store import Store
from .widgets.basics import Caption, Choice, across, button, field, tip, without_mnemonic

_OTHER_COLUMNS = -1


class Toolbar(QWidget):
    def __init__(
        self,
        store: Store,
        open_file: Callable[[], None],
        train: Callable[[], None],
        columns: Callable[[], None],
    ) -> None:
        super().__init__()
        self.store, self._columns = store, columns
        self.summary = Caption("", "muted")
        self.label = button(
            "", columns, _("The column of true classes. Click to change any column.")
        )
        self.label.setAccessibleName(_("Label column"))
        self.positive = Choice(_("Positive class"), self._pick_positive)
        self.model = Choice(_("Score column"), self._pick_model)
        self.direction = Choice(_("Direction"), self._pick_direction, (("≥", False), ("≤", True)))
        self.direction.setToolTip(_("≥: higher scores mean positive.  ≤: lower scores do."))
        self.threshold = field(_("Threshold"), 110)
        self.threshold.setToolTip(_("Type a threshold, or step through the scores with ↑ and ↓"))
        self.threshold.editingFinished.connect(self._type_threshold)
        self.threshold.returnPressed.connect(self.threshold.clearFocus)  # ← and → step again
        self.choose = QPushButton(_("Choose"))
        self.choose.setToolTip(_("Let a rule choose the threshold"))
        menu = QMenu(self.choose)
        for objective in OBJECTIVES.values():
            title = _(objective.title)
            text = _("{command}…", command=title) if objective.operator else title
            menu.addAction(text, partial(self._choose, objective))
        self.choose.setMenu(menu)
        for choice in (self.positive, self.model):
            choice.setMinimumWidth(70)
            choice.setMaximumWidth(170)
        self.controls = QWidget()
        self.controls.setLayout(
            across(
                _("Label"), self.label, " " + _("Positive"), self.positive,
                " " + _("Score"), self.model, self.direction, self.threshold, self.choose,
            )
        )  # fmt: skip
        self.controls.setEnabled(False)
        start = (
            button(_("Open…"), open_file, _("Open a file of labels and scores")),
            button(_("Train…"), train, _("Train a model on MNIST")),
        )
        self.setLayout(across(*start, " ", (self.summary, 1), self.controls))
        self._shown: object = None
        store.changed.connect(self._refresh)

    def _refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        self.controls.setEnabled(True)
        dataset, evaluation = analysis.dataset, analysis.evaluation
        is_hard = analysis.ranking.is_hard
        if self._shown != analysis.sample:
            self._shown = analysis.sample
            self.summary.set_text(headline(analysis))
            self.summary.setToolTip(tip(headline(analysis)))
            self.label.setText(without_mnemonic(display.shorten(dataset.label or "", 18)))
            self.positive.offer((name, name) for name in dataset.classes)
            names = evaluation.model_names
            self.model.offer(
                [*zip(names, range(len(names)), strict=True), (_("Other…"), _OTHER_COLUMNS)]
            )
        self.positive.select(evaluation.class_names[0])
        self.model.select(analysis.model)
        self.direction.select(analysis.settings.policy.lower_is_positive)
        for control in (self.direction, self.threshold, self.choose):
            control.setEnabled(not is_hard)
        text = "" if is_hard else display.exact(analysis.threshold)
        if text != self.threshold.text() and not self.threshold.isModified():
            self.threshold.setText(text)
            self.threshold.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.threshold.hasFocus() and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._type_threshold()
            self.store.step_threshold(1 if event.key() == Qt.Key.Key_Up else -1)
        else:
            event.ignore()

    def _type_threshold(self) -> None:
        if self.threshold.isModified():
            self.threshold.setModified(False)
            with self.store.complaining():
                self.store.set_threshold(display.read_number(self.threshold.text(), "threshold"))

    def _pick_positive(self, name: str) -> None:
        self.store.edit(lambda settings: settings.with_positive(name))

    def _pick_direction(self, is_lower: bool) -> None:
        self.store.edit(lambda settings: settings.with_direction(is_lower))

    def _pick_model(self, model: int) -> None:
        if model == _OTHER_COLUMNS:
            self._refresh()
            self._columns()
        else:
            self.store.edit(lambda settings: replace(settings, model=model))

    def _choose(self, objective: Objective) -> None:
        def apply(rule: Rule) -> None:
            self.store.edit(lambda settings: settings.with_rule(rule))

        if objective.operator:
            RuleDialog(self, objective.key, apply).open()
        else:
            apply(Rule(objective.key))
