"""The costs and the prevalence where the model will be used."""

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import _
from engine.metrics.conditions import Conditions

from ..store import Store
from ..widgets.basics import RIGHT, Caption, across, down, field
from ..widgets.pane import Pane


class ConditionsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Conditions of use"))
        self.cost_fp = field(_("Cost of a false alarm"), 60)
        self.cost_fn = field(_("Cost of a miss"), 60)
        self.prevalence = field(_("Prevalence in the field, in percent"), 90, _("as in file"))
        for edit in (self.cost_fp, self.cost_fn, self.prevalence):
            edit.editingFinished.connect(self.apply)
        self.refused = Caption("", "warning", RIGHT, 12)
        self.header.addWidget(self.refused, 1)
        self.fill(
            down(
                across(_("A false alarm costs"), self.cost_fp, _("a miss"), self.cost_fn, None),
                across(_("Prevalence in the field"), self.prevalence, "%", None),
                None,
            )
        )

    def inputs(self, analysis: Analysis) -> object:
        return analysis.conditions

    def draw(self, analysis: Analysis) -> None:
        conditions = analysis.conditions
        self.refused.set_text("")
        self.cost_fp.setText(display.in_full(conditions.cost_fp))
        self.cost_fn.setText(display.in_full(conditions.cost_fn))
        share = conditions.prevalence
        self.prevalence.setText("" if share is None else display.as_percentage(share))

    def apply(self) -> None:
        edits = self.cost_fp, self.cost_fn, self.prevalence
        if not any(edit.isModified() for edit in edits):
            return
        typed = [edit.text().strip() for edit in edits]
        self.refused.set_text(_("not in force"))  # what was typed stays, to be mended
        with self.store.complaining():
            cost_fp, cost_fn = (display.read_number(text or "1", "cost") for text in typed[:2])
            prevalence = display.read_number(typed[2], "prevalence", True) if typed[2] else None
            conditions = Conditions(cost_fp, cost_fn, prevalence)
            self.draw(self.store.analysis)
            self.store.edit(lambda settings: settings.with_conditions(conditions))
