"""Several models on all classes at once: their figures, and which of two is more accurate."""

from functools import partial

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.charts.palette import line_ink
from engine.evaluators.multiclass import compare_accuracies
from engine.sections.classes import tables as class_tables
from engine.sections.comparison import verdicts

from .. import theme
from ..state.store import Store
from ..widgets.basics import RIGHT, Caption, across, down
from ..widgets.pair_pane import PairPane
from ..widgets.pane import Pane
from ..widgets.table_view import ResultTableView


class ClassModelsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Models"))
        about = _("on all classes at once, with 95% intervals")
        self.header.addWidget(Caption(about, "muted", RIGHT, 11), 1)
        self.table = ResultTableView(_("Models on all classes"), row_height=35, widths=(170,))
        self.table.ink_of = line_ink
        self.table.picked.connect(store.show_model)
        self.fill(down(self.table))

    def mark(self, analysis: Analysis) -> None:
        intervals = [self.store.results.class_intervals(one) for one in analysis.each_model()]
        self.table.current_key = analysis.model
        self.table.show_table(class_tables.models_table(analysis, intervals))


class ClassAgreementPane(PairPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.table.fix_height(60)
        self.verdict.setFixedHeight(theme.scaled(36))
        top = across(self.row_of_cells(None), self.table, spacing=14)
        top.setStretch(0, 1)
        top.setStretch(1, 1)
        self.fill(down(top, self.verdict))

    def mark(self, analysis: Analysis) -> None:
        pair, evaluation = self.pair(), analysis.evaluation
        compare = partial(compare_accuracies, evaluation)
        comparisons = self.store.results.poll("accuracies", evaluation, compare)
        found = comparisons[pair] if comparisons else None
        self.show_counts(None, found.counts if found else None)
        self.show_differences(analysis, {"accuracy": found.accuracy if found else None})
        said = [verdicts.on_accuracy(found, *self.names(analysis))] if found else []
        self.show_verdict(analysis, said, found.rows if found else None)
