"""Every model's metrics side by side, on the judged rows and in each fold."""

from collections.abc import Callable

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.charts.palette import line_ink
from engine.sections.comparison.section import ComparisonSection
from engine.sections.names import name_of

from ..state.store import Store
from ..widgets.controls import Choice, button
from ..widgets.layouts import across, down
from ..widgets.pane import FittedPane
from ..widgets.table_view import ResultTableView
from ..widgets.text import RIGHT, Caption


class ModelsPane(FittedPane):
    def __init__(self, store: Store, combine: Callable[[], object]) -> None:
        super().__init__(store, _("Models"))
        self.combine = button(
            _("Combine…"), combine, _("Add a logistic regression on some columns")
        )
        self.header.addWidget(Caption(_("with 95% intervals"), "muted", RIGHT, 11), 1)
        self.header.addWidget(self.combine)
        self.offer_to_resume()
        self.table = ResultTableView(_("Models"), row_height=35, widths=(170, 150))
        self.table.ink_of = line_ink
        self.table.picked.connect(store.show_model)
        self.fill(down(self.table))

    def draw(self, analysis: Analysis) -> None:
        self.combine.setVisible(not analysis.decision.has_many_targets)

    def mark(self, analysis: Analysis) -> None:
        self.table.current_key = analysis.model
        self.table.show_table(self.store.section(ComparisonSection).models_table())
        self.fit_to(self.table)


class ByFoldPane(FittedPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("By fold"))
        self.shown = Choice(_("Metric"), lambda _key: self.refresh())
        self.header.addLayout(across(self.shown, None))
        self.table = ResultTableView(_("Models by fold"), row_height=21)
        self.table.ink_of = line_ink
        self.table.picked.connect(store.show_model)
        self.fill(down(self.table))

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.dataset.folds is not None

    def inputs(self, analysis: Analysis) -> object:
        return self.store.evaluator.columns

    def draw(self, analysis: Analysis) -> None:
        self.shown.offer((name_of(key), key) for key in self.store.evaluator.columns.choices)

    def mark(self, analysis: Analysis) -> None:
        table = self.store.section(ComparisonSection).by_fold_table(self.shown.value)
        if table is None:
            raise Problem(_("These rows span fewer than two folds."))
        self.table.current_key = analysis.model
        self.table.show_table(table)
        self.fit_to(self.table)
