"""Choosing the threshold by a rule."""

from engine.analysis import Analysis

from ..store import Store
from ..widgets.basics import button, down
from ..widgets.pane import Pane
from ..widgets.rule_form import RuleForm


class RulePane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, "Rule")
        self.form = RuleForm()
        self.form.submitted.connect(self.apply)
        self.form.aim.setPlaceholderText("By hand")
        self.form.aim.activated.connect(self.apply)
        self.form.guarantee.clicked.connect(self.apply)
        self.header.addStretch()
        self.header.addWidget(button("Move the threshold", self.apply))
        self.fill(down(self.form, None))

    def inputs(self, analysis: Analysis) -> object:
        return analysis.settings.cut.rule

    def draw(self, analysis: Analysis) -> None:
        self.form.show_rule(analysis.settings.cut.rule)

    def apply(self) -> None:
        with self.store.complaining():
            rule = self.form.rule()
            self.store.edit(lambda settings: settings.with_rule(rule))
