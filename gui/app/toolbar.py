"""The controls that belong to every page: what is being judged, and the threshold."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.decisions.objectives import OBJECTIVES, Objective
from engine.decisions.rules import Rule
from engine.sections.dataset.descriptions import headline

from .. import theme
from ..pages.context import Context
from ..state.thresholds import step_threshold, type_threshold
from ..widgets.controls import Choice, button
from ..widgets.fields import ThresholdField
from ..widgets.layouts import across
from ..widgets.text import Caption, label

_ROOM_FOR_SUMMARY = 140


class Toolbar(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.store = store = context.store
        self.summary = Caption("", "muted")
        self.model = Choice(_("Score column"), store.show_model)
        self.model.setToolTip(_("The model whose scores are being judged"))
        self.back = button("", store.view_all)
        self.positive = Choice(_("Positive class"), store.view_target)
        self.positive.setToolTip(_("The class that is being looked for"))
        self.positive.setPlaceholderText(_("Open one…"))
        for choice in (self.positive, self.model):
            choice.setMinimumWidth(theme.scaled(60))
            choice.setMaximumWidth(theme.scaled(170))
        self.direction = Choice(_("Direction"), self._pick_direction, (("≥", False), ("≤", True)))
        self.direction.setToolTip(_("≥: higher scores mean positive.  ≤: lower scores do."))
        self.threshold = ThresholdField(
            _("Threshold"), 96, partial(type_threshold, store), partial(step_threshold, store)
        )
        self.choose = QPushButton(_("Choose"))
        self.choose.setToolTip(_("Let a rule choose the threshold"))
        self.choose.setMenu(menu := QMenu(self.choose))
        for objective in OBJECTIVES.values():
            title = _(objective.title)
            text = _("{command}…", command=title) if objective.operator else title
            menu.addAction(text, partial(self._choose, objective))
        model_label, self._trail, threshold_label = (
            label(" " + name, "muted") for name in (_("Model"), "", _("Threshold"))
        )
        self.controls = QWidget()
        self.controls.setLayout(
            across(
                model_label, self.model, self.back, self._trail, self.positive,
                threshold_label, self.direction, self.threshold, self.choose,
            )
        )  # fmt: skip
        documents = context.documents
        self.open = button(_("Open…"), documents.browse, _("Open a file of labels and scores"))
        self.train = button(_("Train…"), documents.ask_to_train, _("Train a model on MNIST"))
        self.setLayout(across(self.open, self.train, " ", (self.summary, 1), None, self.controls))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._spare = threshold_label, model_label
        """What a narrow window does without."""
        self._shown: object = None
        store.changed.connect(self._refresh)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._hide_spare_labels()

    def _hide_spare_labels(self) -> None:
        needed = self.sizeHint().width() + theme.scaled(_ROOM_FOR_SUMMARY)
        needed += sum(spare.sizeHint().width() + 6 for spare in self._spare if spare.isHidden())
        for spare in self._spare:
            spare.setVisible(needed <= self.width())

    def _refresh(self) -> None:
        analysis = self.store.state.analysis
        if analysis is None:
            return
        target = analysis.settings.view.target
        if self._shown != (analysis.sample, target):
            self._shown = analysis.sample, target
            self._show_data(analysis)
        self.direction.select(analysis.has_threshold and analysis.policy.lower_is_positive)
        self.threshold.show_value(analysis.threshold if analysis.has_threshold else None)

    def _show_data(self, analysis: Analysis) -> None:
        """Show what no threshold changes. Many classes or labels have a trail: all › one."""
        dataset, target = analysis.dataset, analysis.settings.view.target
        has_trail = analysis.decision.has_many_targets
        self.summary.set_text(headline(analysis))
        self.model.offer(
            (name, index) for index, name in enumerate(analysis.evaluation.model_names)
        )
        self.model.select(analysis.model)
        self.back.setText(_("All labels") if dataset.is_multilabel else _("All classes"))
        self.back.setVisible(has_trail)
        self.back.setEnabled(target is not None)
        self._trail.setText("›" if has_trail else " " + _("Positive class"))
        self.positive.offer((name, name) for name in dataset.classes)
        self.positive.setCurrentIndex(-1 if target is None else dataset.classes.index(target))
        for control in (self.direction, self.threshold):
            control.setEnabled(analysis.has_threshold)
        self.choose.setEnabled(not (analysis.is_hard or analysis.is_multiclass))
        self._hide_spare_labels()

    def _pick_direction(self, is_lower: bool) -> None:
        self.store.edit(lambda settings: settings.with_direction(is_lower))

    def _choose(self, objective: Objective) -> None:
        """Apply an aim at once. A bound needs a value, which is typed where rules are set."""
        if objective.operator:
            self.store.update(page="decide", shows_calibration=False, begun_rule=objective.key)
        else:
            self.store.apply_rule(Rule(objective.key))
