"""What the panes that set two models against each other have in common."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import N_, _
from engine.charts.palette import line_ink
from engine.inference import paired
from engine.sections.comparison import verdicts
from engine.sections.rows.selections import WhoIsRight

from .. import theme
from ..state.store import Store
from .basics import Choice, across, label
from .cell_button import CellButton
from .pane import Pane
from .table_view import ResultTableView

_KINDS = {
    "both": (N_("Both"), True, True),
    "only_a": (N_("Only A"), True, False),
    "only_b": (N_("Only B"), False, True),
    "neither": (N_("Neither"), False, False),
}


class PairPane(Pane):
    """Here `is_positive` is the true class that a row of cells counts; `None` for all classes."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Who is right"))
        self.a = Choice(_("Model A"), lambda _model: self.refresh())
        self.b = Choice(_("Model B"), lambda _model: self.refresh())
        for choice in (self.a, self.b):
            choice.setMaximumWidth(200)
        self.header.addLayout(across(None, _("A"), self.a, _("B"), self.b))
        self.cells: dict[tuple[bool | None, str], CellButton] = {}
        self.table = ResultTableView(_("Model A minus model B"), 22, (0, 78, 140, 72))
        self.verdict = label(wraps=True)
        self.verdict.setFont(theme.font(12))
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)

    def row_of_cells(self, is_positive: bool | None) -> QLayout:
        for kind, (name, *_who) in _KINDS.items():
            select = partial(self._select, is_positive, kind)
            self.cells[is_positive, kind] = CellButton(_(name), "faint", select)
            self.cells[is_positive, kind].setMinimumWidth(theme.scaled(60))
        return across(*(self.cells[is_positive, kind] for kind in _KINDS), spacing=3)

    def draw(self, analysis: Analysis) -> None:
        names = analysis.evaluation.model_names
        was_empty = self.b.count() != len(names)
        for choice in (self.a, self.b):
            choice.offer(zip(names, range(len(names)), strict=True))
        if was_empty or self.a.value == self.b.value:
            self.a.select(0)
            self.b.select(1)

    def inputs(self, analysis: Analysis) -> object:
        return None

    def pair(self) -> tuple[int, int]:
        if self.a.value == self.b.value:
            raise Problem(_("Pick two different models."))
        return self.a.value, self.b.value

    def names(self, analysis: Analysis) -> list[str]:
        return [display.shorten(analysis.evaluation.model_names[at], 24) for at in self.pair()]

    def show_counts(self, is_positive: bool | None, counts: paired.WhoIsRight | None) -> None:
        for kind, model in zip(("only_a", "only_b"), self.pair(), strict=True):
            cell = self.cells[is_positive, kind]
            if cell.ink != line_ink(model):
                cell.ink = line_ink(model)
                cell.update()
        for kind in _KINDS:
            figure = display.count(getattr(counts, kind)) if counts else "…"
            is_selected = self.store.state.selection == self._selection(is_positive, kind)
            self.cells[is_positive, kind].show_figure(figure, is_selected)

    def show_differences(
        self, analysis: Analysis, differences: Mapping[str, paired.Difference | None]
    ) -> None:
        a, b = self.names(analysis)
        sheet = verdicts.differences_table(analysis, a, b, differences)
        figure, _difference, *others = sheet.headers
        self.table.show_table(replace(sheet, headers=[figure, _("A − B"), *others]))

    def show_verdict(self, analysis: Analysis, said: list[str], shared_rows: int | None) -> None:
        """`shared_rows` is `None` until they are counted."""
        if shared_rows == 0:
            said = [_("The two models share none of these rows, so they cannot be compared.")]
        elif shared_rows:
            said = said + verdicts.on_shared_rows(shared_rows, analysis.evaluation.row_count)
        self.verdict.setText("\n".join(said))

    def _selection(self, is_positive: bool | None, kind: str) -> WhoIsRight:
        pair = self.a.value, self.b.value
        return WhoIsRight(*pair, *_KINDS[kind][1:], is_positive, is_positive is None)

    def _select(self, is_positive: bool | None, kind: str) -> None:
        self.store.toggle_selection(self._selection(is_positive, kind))
