"""Two models row by row: who is right, and whether they really differ."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import Cuts, compare_decisions, compare_rankings, how_cut
from engine.analysis.rows import WhoIsRight
from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import N_, _
from engine.charts.palette import line_ink
from engine.reports import verdicts

from .. import theme
from ..results import once_still
from ..store import Store
from ..widgets.basics import Choice, across, down, label
from ..widgets.cell_button import CellButton
from ..widgets.pane import Pane

_KINDS = {
    "both": (N_("Both right"), True, True),
    "only_a": (N_("Only A right"), True, False),
    "only_b": (N_("Only B right"), False, True),
    "neither": (N_("Neither right"), False, False),
}


class AgreementPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Who is right"))
        self.a = Choice(_("Model A"), lambda _model: self.refresh())
        self.b = Choice(_("Model B"), lambda _model: self.refresh())
        for choice in (self.a, self.b):
            choice.setMaximumWidth(130)
        self.header.addLayout(across(None, _("A"), self.a, _("B"), self.b))
        grid = QGridLayout()
        grid.setSpacing(3)
        self.cells, self._has_tested = {}, False
        for at, (kind, (name, *_who)) in enumerate(_KINDS.items()):
            self.cells[kind] = CellButton(_(name), "faint", partial(self._select, kind))
            grid.addWidget(self.cells[kind], *divmod(at, 2))
        self.verdict = label(wraps=True)
        self.verdict.setFont(theme.font(12))
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict.setFixedHeight(132)
        self.fill(down(grid, self.verdict))

    def draw(self, analysis: Analysis) -> None:
        names = analysis.evaluation.model_names
        was_empty = self.b.count() != len(names)
        for choice in (self.a, self.b):
            choice.offer(zip(names, range(len(names)), strict=True))
        if was_empty or self.a.value == self.b.value:
            self.a.select(0)
            self.b.select(1)

    def mark(self, analysis: Analysis) -> None:
        a, b = self.a.value, self.b.value
        evaluation, results = analysis.evaluation, self.store.results
        if a == b:
            raise Problem(_("Pick two different models."))
        differences = results.get("differences", evaluation, partial(compare_rankings, evaluation))
        inputs = evaluation, analysis.settings.policies, analysis.conditions, a, b
        # The first is done in the background at any size, since it has SciPy to import.
        at_once = (
            self._has_tested
            and evaluation.dataset.is_small
            and how_cut(analysis, a, b) is Cuts.FIXED
        )
        count = partial(compare_decisions, analysis, a, b)
        work = (lambda _progress: count()) if at_once else partial(once_still, count)
        found = results.get("agreement", inputs, work, at_once)
        self.cells["only_a"].ink, self.cells["only_b"].ink = line_ink(a), line_ink(b)
        self.body.update()
        if found is not None:
            self._has_tested = True
        for kind, cell in self.cells.items():
            figure = (
                display.count(getattr(found.positives + found.negatives, kind)) if found else "…"
            )
            cell.show_figure(figure, self.store.state.selection == self._selection(kind))
        names = [display.shorten(evaluation.model_names[model], 24) for model in (a, b)]
        said = [verdicts.on_ranking(differences[a, b], *names)] if differences else []
        if found:
            said.append(verdicts.on_decisions(found, *names))
            said += verdicts.on_shared_rows(found.rows, evaluation.row_count)
        if found and not found.rows:
            said = [_("The two models share none of these rows, so they cannot be compared.")]
        self.verdict.setText("\n".join(said))

    def _selection(self, kind: str) -> WhoIsRight:
        return WhoIsRight(self.a.value, self.b.value, *_KINDS[kind][1:])

    def _select(self, kind: str) -> None:
        self.store.toggle_selection(self._selection(kind))
