"""The splits or the folds, side by side."""

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.sections.folds.tables import folds_table, splits_table

from ..state.store import Store
from ..widgets.basics import RIGHT, Caption, Choice, down
from ..widgets.pane import Pane, require_rows
from ..widgets.table_view import ResultTableView


class PartsPane(Pane):
    def __init__(self, store: Store, of_all_classes: bool = False) -> None:
        super().__init__(store, _("Splits and folds"))
        self.of_all_classes = of_all_classes
        kinds = (_("Splits"), "splits"), (_("Folds"), "folds")
        self.kind = Choice(_("Show splits or folds"), lambda _kind: self.refresh(), kinds)
        self.about = Caption("", "muted", RIGHT, 11)
        self.header.addWidget(self.kind)
        self.header.addWidget(self.about, 1)
        self.table = ResultTableView(_("Figures for each split or fold"), row_height=21)
        self.table.picked.connect(store.choose_split)
        self.fill(down(self.table))

    def is_wanted(self, analysis: Analysis) -> bool:
        return bool(analysis.dataset.split or analysis.dataset.folds)

    def draw(self, analysis: Analysis) -> None:
        dataset = analysis.dataset
        has_both = bool(dataset.split and dataset.folds)
        if not has_both:
            self.kind.select("splits" if dataset.split else "folds")
        self.kind.setVisible(has_both)
        self.title.setText(_("Splits and folds") if has_both else self.kind.currentText())

    def mark(self, analysis: Analysis) -> None:
        kind = self.kind.value
        parts = self.store.results.parts(analysis, kind, self.of_all_classes)
        if not parts:
            self.about.set_text("")
            if parts is None:
                raise Problem(_("Counting…"))
            require_rows(analysis)
            raise Problem(_("These rows span fewer than two folds."))
        if kind == "splits":
            self.about.set_text(_("Click one to judge it."))
            self.table.current_key = analysis.subset.split
            self.table.show_table(splits_table(analysis, parts, picked=self.store.state.metrics))
        else:
            self.about.set_text(_("Elsewhere the folds are pooled."))
            self.table.show_table(folds_table(analysis, parts, self.store.state.metrics))
