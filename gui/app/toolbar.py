"""The controls that belong to every page: what is being judged, and the threshold."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.decisions.rules import OBJECTIVES, Objective, Rule
from engine.sections.dataset.descriptions import headline

from .. import theme
from ..dialogs.rule import RuleDialog
from ..state.navigation import choose_for_all
from ..state.store import Store
from ..widgets.basics import Caption, Choice, across, button, label, tip
from ..widgets.fields import ThresholdField

_OTHER_COLUMNS = -1
_ROOM_FOR_SUMMARY = 140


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
        self.label = button(_("Columns…"), columns)
        self.positive = Choice(_("Positive class"), store.view_target)
        self.model = Choice(_("Score column"), self._pick_model)
        self.model.setToolTip(_("The model whose scores are being judged"))
        self.positive.setToolTip(_("The class that is being looked for"))
        self.direction = Choice(_("Direction"), self._pick_direction, (("≥", False), ("≤", True)))
        self.direction.setToolTip(_("≥: higher scores mean positive.  ≤: lower scores do."))
        self.threshold = ThresholdField(
            _("Threshold"), 96, store.type_threshold, store.step_threshold
        )
        self.choose = QPushButton(_("Choose"))
        self.choose.setToolTip(_("Let a rule choose the threshold"))
        self._offer_rules(self.choose, self._apply)
        self.choose_for_all = QPushButton(_("Choose every threshold"))
        self.choose_for_all.setToolTip(_("Let one rule choose a threshold for each label"))
        self._offer_rules(self.choose_for_all, partial(choose_for_all, store))
        self.back = button("", store.view_all)
        self.choose_for_all.hide()
        self.back.hide()
        for choice in (self.positive, self.model):
            choice.setMinimumWidth(theme.scaled(60))
            choice.setMaximumWidth(theme.scaled(170))
        names = _("Model"), _("Positive class"), _("Threshold")
        model_label, positive_label, threshold_label = (
            label(" " + name, "muted") for name in names
        )
        self._positive_label = positive_label
        self._target_controls = QWidget()
        self._target_controls.setLayout(
            across(
                positive_label, self.positive,
                threshold_label, self.direction, self.threshold, self.choose,
            )
        )  # fmt: skip
        self.controls = QWidget()
        self.controls.setLayout(
            across(self.back, model_label, self.model, self._target_controls, self.choose_for_all)
        )
        for control in (self.controls, self.label):
            control.setEnabled(False)
        opener = button(_("Open…"), open_file, _("Open a file of labels and scores"))
        trainer = button(_("Train…"), train, _("Train a model on MNIST"))
        self.setLayout(across(opener, trainer, self.label, " ", (self.summary, 1), self.controls))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._spare = self.label, trainer, opener, threshold_label, model_label, positive_label
        """What a narrow window does without, in order. The File menu has the buttons too."""
        self._shown: object = None
        store.changed.connect(self._refresh)

    def _offer_rules(self, opener: QPushButton, apply: Callable[[Rule], None]) -> None:
        menu = QMenu(opener)
        for objective in OBJECTIVES.values():
            title = _(objective.title)
            text = _("{command}…", command=title) if objective.operator else title
            menu.addAction(text, partial(self._choose, objective, apply))
        opener.setMenu(menu)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hide_spare_controls()

    def _hide_spare_controls(self) -> None:
        """Hide the spare controls, in order, until the rest fit."""

        def room(widget: QWidget) -> int:
            if self._target_controls.isHidden() and self._target_controls.isAncestorOf(widget):
                return 0
            return min(widget.sizeHint().width(), widget.maximumWidth()) + 6

        kept = self.model, self.positive, self.direction, self.threshold, self.choose
        optional = (
            control for control in (self.back, self.choose_for_all) if not control.isHidden()
        )
        needed = sum(map(room, (*kept, *optional, *self._spare))) + theme.scaled(_ROOM_FOR_SUMMARY)
        for widget in self._spare:
            widget.setVisible(needed <= self.width())
            if needed > self.width():
                needed -= room(widget)

    def _refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        self.controls.setEnabled(True)
        dataset, evaluation = analysis.dataset, analysis.evaluation
        is_hard, is_aggregate = analysis.is_hard, analysis.is_aggregate
        if self._shown != (analysis.sample, is_aggregate):
            self._shown = analysis.sample, is_aggregate
            self._target_controls.setHidden(is_aggregate)
            self._show_target_controls(analysis)
            self.summary.set_text(headline(analysis))
            hint = _(
                "The true classes are in “{column}”. Click to change any column.",
                column=dataset.label or "",
            )
            self.label.setToolTip(tip(hint) if dataset.label else "")
            self.label.setEnabled(True)
            self.positive.offer((name, name) for name in dataset.classes)
            names = evaluation.model_names
            self.model.offer(
                [*zip(names, range(len(names)), strict=True), (_("Other…"), _OTHER_COLUMNS)]
            )
            self._hide_spare_controls()
        self.model.select(analysis.model)
        if is_aggregate:
            return
        self.positive.select(analysis.target)
        self.direction.select(analysis.policy.lower_is_positive)
        for control in (self.direction, self.threshold, self.choose):
            control.setEnabled(not is_hard)
        self.threshold.show_value(None if is_hard else analysis.threshold)

    def _show_target_controls(self, analysis: Analysis) -> None:
        dataset = analysis.dataset
        has_scores = not all(model.is_hard for model in dataset.models)
        self.choose_for_all.setVisible(analysis.is_multilabel and has_scores)
        self.back.setVisible(analysis.decision.has_many_targets and not analysis.is_aggregate)
        if dataset.is_multilabel:
            name, back, hint = _("Label"), _("← All labels"), _("Judge all labels at once")
        else:
            name = _("Class") if dataset.has_many_classes else _("Positive class")
            back, hint = _("← All classes"), _("Judge all classes at once")
        self.back.setText(back)
        self.back.setToolTip(hint)
        self._positive_label.setText(" " + name)
        self.positive.setAccessibleName(name)

    def _pick_direction(self, is_lower: bool) -> None:
        self.store.edit(lambda settings: settings.with_direction(is_lower))

    def _pick_model(self, model: int) -> None:
        if model == _OTHER_COLUMNS:
            self._refresh()
            self._columns()
        else:
            self.store.show_model(model)

    def _apply(self, rule: Rule) -> None:
        self.store.edit(lambda settings: settings.with_rule(rule))

    def _choose(self, objective: Objective, apply: Callable[[Rule], None]) -> None:
        if objective.operator:
            RuleDialog(self, objective.key, apply).open()
        else:
            apply(Rule(objective.key))
