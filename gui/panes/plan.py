"""How many more labels: from the open data on Decide, and from guesses on Learn."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QWidget

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import N_, _
from engine.sections.names import name_of
from engine.sections.plan import PLANNED, Goal, Plan, PlanSection, plan_from_guesses, read_share

from ..state.store import Store
from ..widgets.controls import Choice, Field
from ..widgets.layouts import Scrolling, across, down
from ..widgets.pane import Pane
from ..widgets.text import label

_AIMS = {False: N_("to within ±"), True: N_("to tell models apart by")}


class PlanForm(QWidget):
    """A goal, with the plan for it. `plan` is given the goal, and may raise `Problem`."""

    def __init__(self, plan: Callable[[Goal], Plan], *guesses: QWidget) -> None:
        super().__init__()
        self._plan = plan
        metrics = ((name_of(key), key) for key in PLANNED)
        self.metrics = Choice(_("Metric"), self.follow, metrics)
        self.aim = Choice(_("Aim"), self.follow, ((_(text), key) for key, text in _AIMS.items()))
        self.margin = Field(_("Half-width or gap"), 70)
        self.margin.setText("5%")
        self.margin.textChanged.connect(self.follow)
        self.answer = label("", wraps=True, pixels=18, is_bold=True)
        self.explanation = label("", "muted", wraps=True)
        goal = across(self.metrics, self.aim, self.margin, None)
        self.setLayout(
            down(goal, across(*guesses, None), self.answer, self.explanation, None, spacing=10)
        )

    def follow(self, _changed: object = None) -> None:
        try:
            goal = Goal(self.metrics.value, read_share(self.margin.text()), self.aim.value)
            plan = self._plan(goal)
            answer, explanation = plan.answer(), plan.explanation()
        except Problem as problem:
            answer, explanation = "", str(problem)
        self.answer.setText(answer)
        self.explanation.setText(explanation)


class PlanPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("More labels"))
        self.header.addStretch()
        self.form = PlanForm(lambda goal: store.section(PlanSection).plan(goal))
        self.fill(down(Scrolling(down(self.form))))

    def mark(self, analysis: Analysis) -> None:
        self.form.follow()


class GuessedPlan(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("pane")
        self.value, self.share = Field(_("Expected value"), 70), Field("", 70)
        self._share_name = label()
        guesses = label(_("Expected value")), self.value, self._share_name, self.share
        self.form = PlanForm(self._plan, *guesses)
        for field, text in (self.value, "85%"), (self.share, "10%"):
            field.textChanged.connect(self.form.follow)
            field.setText(text)
        self.setLayout(down(self.form))
        self.setContentsMargins(12, 8, 12, 8)
        self.setFocusProxy(self.form.metrics)

    def _plan(self, goal: Goal) -> Plan:
        self._share_name.setText(name_of(goal.share_key))
        self.share.setAccessibleName(self._share_name.text())
        fields = {goal.metric: self.value, goal.share_key: self.share}
        return plan_from_guesses(goal, {key: read_share(f.text()) for key, f in fields.items()})
