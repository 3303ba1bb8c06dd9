"""The costs and the prevalence where the model will be used."""

from PySide6.QtWidgets import QLayout, QWidget

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import _
from engine.dataset.costs import cost_candidates, find_cost_column
from engine.metrics.conditions import AS_IN_FILE, Conditions

from ..state.store import Store
from .controls import Field
from .fields import CostField
from .layouts import across, down
from .text import label


def _titled(title: str, controls: QLayout) -> QLayout:
    """Put a title above the controls, which leaves a field the width for a column's name."""
    heading = label(title, "muted", pixels=12)
    return down(heading, controls, spacing=2)


class ConditionsForm(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.cost_fp = CostField(_("Cost of a false alarm"))
        self.cost_fn = CostField(_("Cost of a miss"))
        self.cost_review = Field(_("Cost of a review"), 70)
        """It is not laid out here, but beside the band that it is about."""
        self.cost_review.setToolTip(_("With a cost, a review is taken to find the truth"))
        self.prevalence = Field(_("Prevalence in the field, in percent"), 90, _("as in file"))
        for cost in (self.cost_fp, self.cost_fn):
            cost.submitted.connect(self.apply)
        for field in (self.cost_review, self.prevalence):
            field.editingFinished.connect(self.apply)
        self._columns: list[str] = []
        self._shown = AS_IN_FILE
        self.is_in_force = True
        """Whether what is typed holds. If it was refused it stays, to be mended."""
        self.setLayout(
            across(
                _titled(_("False alarm cost"), across(self.cost_fp)),
                _titled(_("Miss cost"), across(self.cost_fn)),
                _titled(_("Field prevalence"), across(self.prevalence, "%")),
                spacing=10,
            )
        )

    def offer_columns(self, analysis: Analysis) -> None:
        self._columns = cost_candidates(analysis.dataset.columns)
        self._show(self.store.wanted.conditions)

    def follow(self) -> None:
        """Show the conditions last asked for. A column takes a while, and may be refused."""
        if self._shown != self.store.wanted.conditions:
            self._show(self.store.wanted.conditions)

    def _show(self, conditions: Conditions) -> None:
        self._shown = conditions
        self.is_in_force = True
        self.cost_fp.show_cost(conditions.cost_fp, self._columns)
        self.cost_fn.show_cost(conditions.cost_fn, self._columns)
        review, share = conditions.cost_review, conditions.prevalence
        self.cost_review.show_text("" if review is None else display.in_full(review))
        self.prevalence.show_text("" if share is None else display.as_percentage(share))

    def apply(self) -> None:
        edits = self.cost_fp.edit, self.cost_fn.edit, self.cost_review, self.prevalence
        if not any(edit.isModified() for edit in edits):
            return
        typed, review = self.prevalence.text().strip(), self.cost_review.text().strip()
        self.is_in_force = False
        with self.store.complaining():
            prevalence = display.read_number(typed, "prevalence", True) if typed else None
            cost_review = display.read_number(review, "cost") if review else None
            costs, beta = (self.cost_fp.cost(), self.cost_fn.cost()), self._shown.beta
            conditions = Conditions(*costs, prevalence, beta, cost_review)
            for column in filter(None, conditions.cost_columns):
                find_cost_column(self.store.analysis.dataset.columns, column)
            self._show(conditions)
            self.store.edit(lambda settings: settings.with_conditions(conditions))
