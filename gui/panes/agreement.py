"""Two models row by row: who is right, and whether they really differ."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.translation import N_, _
from engine.charts.palette import line_ink
from engine.evaluators.multilabel import MultilabelEvaluator
from engine.sections.comparison.section import ComparisonSection, about_adjustment
from engine.sections.labels.section import LabelsSection
from engine.sections.rows.selections import WhoIsRight

from .. import theme
from ..state.store import Store
from ..widgets.cell_button import CellButton
from ..widgets.controls import Choice
from ..widgets.layouts import across, down
from ..widgets.pane import Pane
from ..widgets.table_view import ResultTableView
from ..widgets.text import Caption, label

_KINDS = {
    "both": (N_("Both"), True, True),
    "only_a": (N_("Only A"), True, False),
    "only_b": (N_("Only B"), False, True),
    "neither": (N_("Neither"), False, False),
}
_VERDICT_HEIGHT, _WIDEST = 48, 170


class PairPane(Pane):
    """The differences and the verdict. A subclass lays them out, with any rows of counts."""

    def __init__(self, store: Store, title: str) -> None:
        super().__init__(store, title)
        self.first, self.second = Choice(_("Model A"), self._pick), Choice(_("Model B"), self._pick)
        for choice in (self.first, self.second):
            choice.setMaximumWidth(theme.scaled(_WIDEST))
        self.header.addLayout(across(None, _("A"), self.first, _("B"), self.second))
        self.cells: dict[tuple[bool | None, str], CellButton] = {}
        self.table = ResultTableView(_("Model A minus model B"), 22, (0, 76, 156, 74))
        self.about_p = label(about_adjustment(), "muted", True, 11)
        self.verdict = label(wraps=True, pixels=12)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)

    def models(self) -> tuple[int, int]:
        """Return A and B, and show them. Raise `Problem` if they are the same."""
        pair, names = self.store.state.pair, self.store.analysis.evaluation.model_names
        for choice, model in zip((self.first, self.second), pair or self.store.pair, strict=True):
            choice.offer((name, index) for index, name in enumerate(names))
            choice.select(model)
        return self.store.pair

    def _pick(self, _model: int) -> None:
        """Rows that were listed for the old pair would match no count on show."""
        self.store.update(pair=(self.first.value, self.second.value), selection=None)

    def row_of_cells(self, is_positive: bool | None) -> QLayout:
        """Return the counts of who is right in one true class, or with `None` in all."""
        for kind, (name, *_who) in _KINDS.items():
            select = partial(self._select, is_positive, kind)
            self.cells[is_positive, kind] = CellButton(_(name), "faint", select)
            self.cells[is_positive, kind].setMinimumWidth(theme.scaled(60))
        return across(*(self.cells[is_positive, kind] for kind in _KINDS), spacing=3)

    def mark(self, analysis: Analysis) -> None:
        section, (a, b) = self.store.section(ComparisonSection), self.models()
        comparison = section.evaluator.comparison(a, b)
        inks = {"only_a": line_ink(a), "only_b": line_ink(b)}
        for (is_positive, kind), cell in self.cells.items():
            if cell.ink != inks.get(kind, cell.ink):
                cell.ink = inks[kind]
                cell.update()
            counts = comparison.agreement.get(is_positive)
            is_selected = self.store.state.selection == self._selection(is_positive, kind)
            cell.show_value(display.count(getattr(counts, kind)) if counts else "…", is_selected)
        table = section.differences_table(a, b)
        metric, _difference, *others = table.headers
        self.table.show_table(replace(table, headers=[metric, _("A − B"), *others]))
        self.verdict.setText("\n".join(section.verdicts(a, b)))

    def _selection(self, is_positive: bool | None, kind: str) -> WhoIsRight:
        return WhoIsRight(*self.store.pair, *_KINDS[kind][1:], is_positive)

    def _select(self, is_positive: bool | None, kind: str) -> None:
        self.store.toggle_selection(self._selection(is_positive, kind))


class AgreementPane(PairPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Who is right"))
        self.classes = Caption("", "muted", pixels=12), Caption("", "muted", pixels=12)
        counts = down(
            self.classes[0], self.row_of_cells(True),
            self.classes[1], self.row_of_cells(False),
            spacing=2,
        )  # fmt: skip
        self.verdict.setMinimumHeight(theme.scaled(_VERDICT_HEIGHT))  # nothing moves in a drag
        self.fill(down((counts, 1), self.table, self.about_p, self.verdict))

    def inputs(self, analysis: Analysis) -> object:
        return analysis.conditions.has_costs

    def draw(self, analysis: Analysis) -> None:
        self.table.fix_height(rows=4 + analysis.conditions.has_costs)
        for caption, name in zip(self.classes, analysis.evaluation.class_names, strict=True):
            caption.set_text(_("Actual {name}", name=name))


class ClassAgreementPane(PairPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Who is right"))
        self.table.fix_height(rows=1)
        cells = self.row_of_cells(None)
        self.fill(down(cells, self.table, self.about_p, (self.verdict, 1), spacing=12))
        for cell in self.cells.values():
            cell.setFixedHeight(theme.scaled(80))


class LabelPairPane(PairPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Which is better"))
        self.verdict.setFont(theme.font(14))
        self.table.fix_height(rows=len(MultilabelEvaluator.compared))
        self.each = ResultTableView(_("Two models, label by label"))
        self.each.picked.connect(store.open_target)
        hint = Caption(_("Click a label to compare the models on it alone."), "muted", pixels=12)
        left = down(self.verdict, self.table, self.about_p, None, spacing=8)
        right = down(hint, (self.each, 1), spacing=2)
        self.fill(across((left, 38), (right, 62), spacing=20))

    def inputs(self, analysis: Analysis) -> object:
        evaluator = self.store.section(LabelsSection).evaluator
        return [evaluator.of_model(model).metrics() for model in self.models()]

    def draw(self, analysis: Analysis) -> None:
        section = self.store.section(LabelsSection)
        self.each.show_table(section.pair_table(*self.store.pair, (_("A"), _("B"))))
