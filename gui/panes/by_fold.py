"""One figure of every model in every fold."""

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.charts.palette import line_ink
from engine.evaluators.groups import BINARY_FIGURES
from engine.sections.classes.tables import MACRO_FIGURES
from engine.sections.folds.tables import OF_ALL_LABELS, models_by_fold_table
from engine.sections.names import name_of

from ..state.store import Store
from ..widgets.basics import Choice, across, down
from ..widgets.pane import Pane
from ..widgets.table_view import ResultTableView


class ByFoldPane(Pane):
    def __init__(self, store: Store, of_all_classes: bool = False) -> None:
        super().__init__(store, _("By fold"))
        self.of_all_classes = of_all_classes
        self.figure = Choice(_("Figure"), lambda _key: self.refresh())
        self.header.addLayout(across(self.figure, None))
        self.table = ResultTableView(_("Models by fold"), row_height=21)
        self.table.ink_of = line_ink
        self.table.picked.connect(store.show_model)
        self.fill(down(self.table))

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.dataset.folds is not None

    def inputs(self, analysis: Analysis) -> object:
        return analysis.is_multilabel

    def draw(self, analysis: Analysis) -> None:
        keys = ("accuracy", "mcc", *MACRO_FIGURES) if self.of_all_classes else BINARY_FIGURES
        shown = OF_ALL_LABELS if analysis.is_multilabel else keys
        self.figure.offer((name_of(key), key) for key in shown)

    def mark(self, analysis: Analysis) -> None:
        found = [
            self.store.results.parts(one, "folds", self.of_all_classes)
            for one in analysis.each_model()
        ]
        folds = [own for own in found if own is not None]
        if len(folds) < len(found):
            raise Problem(_("Counting…"))
        if not any(folds):
            raise Problem(_("These rows span fewer than two folds."))
        self.table.current_key = analysis.model
        self.table.show_table(models_by_fold_table(analysis, folds, self.figure.value))
