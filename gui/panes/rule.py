"""The one place where rules are set, with the conditions that they work under."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.ranking_by_saving import (
    offers_saving,
    ranked_by_saving,
    unranked_by_saving,
)
from engine.base.translation import N_, _
from engine.dataset.expected_saving import savings_in
from engine.decisions.bands import either, first_rule_out
from engine.decisions.rules import Rule
from engine.sections.band.section import clearing_operator

from ..state.store import Store
from ..state.thresholds import step_threshold, type_threshold
from ..widgets.conditions_form import ConditionsForm
from ..widgets.controls import button
from ..widgets.fields import ThresholdField
from ..widgets.layouts import across, down
from ..widgets.pane import FormPane
from ..widgets.rule_form import RuleForm
from ..widgets.text import RIGHT, Caption, label

_CLEAR = N_("Clear if {operator}"), N_("Rule out if {operator}")


class RulePane(FormPane):
    """The rule for the threshold in view, or for each label's; any band; costs and prevalence."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Rule"))
        self.form = self._rule_form(self.apply)
        self.refused = Caption("", "warning", RIGHT, 12)
        self.for_all = button(
            _("All models"), partial(self.apply, True), _("Apply the rule to every model")
        )
        self.header.addLayout(
            across((self.refused, 1), button(_("Apply"), self.apply), self.for_all), 1
        )
        self.switch = QCheckBox(_("Review between two thresholds"))
        self.switch.setToolTip(_("Add a second, more lenient threshold"))
        self.switch.clicked.connect(self._switch_band)
        self.clearing = label("", "muted")
        self.rule_out = ThresholdField(
            _("Rule-out threshold"),
            96,
            partial(type_threshold, store, is_rule_out=True),
            partial(step_threshold, store, is_rule_out=True),
        )
        self.rule_out_form = self._rule_form(self._apply_rule_out)
        self.conditions, self.band = ConditionsForm(store), QWidget()
        review = _("Review cost"), self.conditions.cost_review
        limits = across(self.clearing, self.rule_out, None, *review)
        self.band.setLayout(down(limits, self.rule_out_form))
        self.band.setContentsMargins(20, 0, 0, 0)
        self.saving = QCheckBox(_("Rank by expected saving"))
        self.saving.setToolTip(_("Add a model that weighs each row's probability by its costs"))
        self.saving.clicked.connect(self._switch_saving)
        forms = self.form, self.switch, self.band, self.conditions, self.saving
        self.fill(down(*forms, None, spacing=8))

    def _rule_form(self, apply: Callable[[], None]) -> RuleForm:
        form = RuleForm()
        form.submitted.connect(apply)
        form.edited.connect(self.refresh)
        return form

    def inputs(self, analysis: Analysis) -> object:
        return _rules(analysis), analysis.conditions

    def draw(self, analysis: Analysis) -> None:
        for form, rule in zip((self.form, self.rule_out_form), _rules(analysis), strict=True):
            form.show_rule(rule)
        self.conditions.offer_columns(analysis)

    def mark(self, analysis: Analysis) -> None:
        """A rule that could not be met stays in its form, to be mended."""
        rule, rule_out = _rules(analysis)
        band = analysis.band if analysis.has_threshold else None
        self.for_all.setVisible(analysis.model_count > 1)
        self.switch.setVisible(analysis.has_threshold)
        self.switch.setChecked(band is not None)
        self.band.setVisible(band is not None)
        if band:
            self.clearing.setText(either(*_CLEAR, operator=clearing_operator(analysis.ranking)))
            self.rule_out.show_value(band.rule_out)
        self.conditions.follow()
        self.saving.setVisible(offers_saving(analysis))
        self.saving.setChecked(bool(analysis.sample.model.saving))
        if begun := self.store.state.begun_rule:
            self.store.update(begun_rule=None)
            self.form.begin(begun)
        is_in_force = self.form.shows(rule) and (not band or self.rule_out_form.shows(rule_out))
        is_in_force &= self.conditions.is_in_force
        self.refused.set_text("" if is_in_force or self.store.is_editing else _("not in force"))

    def apply(self, to_all_models: bool = False) -> None:
        with self.store.complaining():
            self.store.apply_rule(self.form.rule(), to_all_models)

    def _apply_rule_out(self) -> None:
        with self.store.complaining():
            self._request_rule_out(self.rule_out_form.rule())

    def _switch_band(self) -> None:
        analysis, is_on = self.store.analysis, self.switch.isChecked()
        self._request_rule_out(
            first_rule_out(analysis.ranking, analysis.threshold) if is_on else None
        )

    def _switch_saving(self) -> None:
        """The box is ticked while a saving is on show, since that is the model that ships."""
        analysis = self.store.analysis
        bases = [saving.model for saving in savings_in(analysis.dataset)]
        if analysis.sample.model.id in bases:
            self.store.show_model(bases.index(analysis.sample.model.id))
        else:
            self.store.derive(ranked_by_saving if self.saving.isChecked() else unranked_by_saving)
        self.refresh()  # it may be refused

    def _request_rule_out(self, rule_out: float | Rule | None) -> None:
        self.store.edit(lambda settings: settings.with_rule_out(rule_out))


class ConditionsPane(FormPane):
    """The costs and the prevalence alone, for predictions that have no threshold."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Conditions of use"))
        self.conditions, self.refused = ConditionsForm(store), Caption("", "warning", RIGHT, 12)
        self.header.addWidget(self.refused, 1)
        self.fill(down(self.conditions, None))

    def draw(self, analysis: Analysis) -> None:
        self.conditions.offer_columns(analysis)

    def mark(self, analysis: Analysis) -> None:
        self.conditions.follow()
        self.refused.set_text("" if self.conditions.is_in_force else _("not in force"))


def _rules(analysis: Analysis) -> tuple[Rule | None, Rule | None]:
    """Return the rule that the targets in view share, and that of any rule-out threshold."""
    if analysis.has_threshold:
        policy = analysis.policy
        return policy.rule, policy.rule_out.rule if policy.rule_out else None
    rules = {analysis.policy_of(name).rule for name in analysis.dataset.classes}
    return rules.pop() if len(rules) == 1 else None, None
