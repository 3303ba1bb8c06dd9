"""The splits or the folds, side by side."""

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.translation import _
from engine.sections.folds.section import FoldsSection

from ..state.store import Store
from ..widgets.controls import Choice
from ..widgets.layouts import down
from ..widgets.pane import Pane, require_rows
from ..widgets.table_view import ResultTableView
from ..widgets.text import RIGHT, Caption


class PartsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Splits and folds"))
        kinds = (_("Splits"), "splits"), (_("Folds"), "folds")
        self.kind = Choice(_("Show splits or folds"), lambda _kind: self.refresh(), kinds)
        self.about = Caption("", "muted", RIGHT, 11)
        self.header.addWidget(self.kind)
        self.header.addWidget(self.about, 1)
        self.table = ResultTableView(_("Metrics for each split or fold"), row_height=21)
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
        section, are_splits = self.store.section(FoldsSection), self.kind.value == "splits"
        if not (section.evaluator.splits() if are_splits else section.evaluator.folds()):
            require_rows(analysis)
            raise Problem(_("These rows span fewer than two folds."))
        if are_splits:
            self.about.set_text(_("Click one to judge it."))
            self.table.current_key = analysis.subset.split
            self.table.show_table(section.splits_table())
        else:
            self.about.set_text(_("Elsewhere the folds are pooled."))
            self.table.show_table(section.folds_table())

    def forget(self) -> None:
        self.about.set_text("")
