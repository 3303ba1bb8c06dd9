"""Choosing the threshold by a rule."""

from engine.analysis.analysis import Analysis
from engine.base.translation import _

from ..state.store import Store
from ..widgets.basics import RIGHT, Caption, button, down
from ..widgets.pane import FormPane
from ..widgets.rule_form import RuleForm


class RulePane(FormPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Rule"))
        self.form = RuleForm()
        self.form.submitted.connect(self.apply)
        self.form.bound_removed.connect(self.apply)
        self.form.edited.connect(self.refresh)
        self.form.objective.setPlaceholderText(_("By hand"))
        self.form.objective.activated.connect(self.apply)
        self.form.guarantee.clicked.connect(self.apply)
        self.refused = Caption("", "warning", RIGHT, 12)
        self.header.addWidget(self.refused, 1)
        self.header.addWidget(button(_("Apply the rule"), self.apply))
        self.fill(down(self.form, None))

    def inputs(self, analysis: Analysis) -> object:
        return analysis.policy.rule

    def draw(self, analysis: Analysis) -> None:
        self.form.show_rule(analysis.policy.rule)

    def mark(self, analysis: Analysis) -> None:
        """A rule that could not be met stays in the form, to be mended."""
        is_refused = not self.store.is_editing and not self.form.shows(analysis.policy.rule)
        self.refused.set_text(_("not in force") if is_refused else "")

    def apply(self) -> None:
        with self.store.complaining():
            rule = self.form.rule()
            self.store.edit(lambda settings: settings.with_rule(rule))
