"""Metrics for each of many classes, their averages, and the pairs most confused."""

from engine.analysis.analysis import Analysis
from engine.base.translation import N_, _
from engine.sections.classes.section import ClassesSection
from engine.sections.rows.selections import ClassPair

from ..state.store import Store
from ..widgets.label_errors import LabelErrorsButton
from ..widgets.layouts import down
from ..widgets.pane import Pane
from ..widgets.table_view import WITH_INTERVAL, ResultTableView
from ..widgets.text import RIGHT, Caption, Paragraph

_AGAINST_THE_REST = N_(
    "Here a threshold on this class's score decides. Among all classes the top score wins, so "
    "the metrics differ."
)


class PerClassPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Each class"))
        self.header.addWidget(
            Caption(_("click one to open it against the rest"), "muted", RIGHT, 11), 1
        )
        self.header.addWidget(LabelErrorsButton(store))
        self.table = ResultTableView(_("Metrics for each class"), WITH_INTERVAL)
        self.table.picked.connect(self._open)
        self.withheld = Paragraph("muted", 11)
        self.fill(down((self.table, 1), self.withheld, spacing=2))

    def inputs(self, analysis: Analysis) -> object:
        return self.store.evaluator.estimates(), analysis.model_policies

    def draw(self, analysis: Analysis) -> None:
        section = self.store.section(ClassesSection)
        self.table.show_table(section.classes_table())
        self.withheld.say(*section.remarks())

    def _open(self, index: int) -> None:
        self.store.open_target(index)
        self.store.update(status=_(_AGAINST_THE_REST))


class AveragesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("All classes"))
        self.top_k = ResultTableView(_("The true class among the top scores"), WITH_INTERVAL)
        self.overall = ResultTableView(_("Metrics of all classes"), WITH_INTERVAL)
        self.table = ResultTableView(_("Averages over the classes"), WITH_INTERVAL)
        self.overall.fix_height(rows=1)
        self.top_k.fix_height(rows=1)
        self.table.fix_height(rows=3)
        self.fill(down(self.overall, self.top_k, self.table, None, spacing=2))

    def inputs(self, analysis: Analysis) -> object:
        return self.store.evaluator.estimates()

    def draw(self, analysis: Analysis) -> None:
        section = self.store.section(ClassesSection)
        self.overall.show_table(section.overall_table())
        self.table.show_table(section.averages_table())
        self.top_k.show_table(section.top_k_table())
        self.top_k.setVisible(bool(analysis.confusion.top_k))


class ConfusedPairsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Most confused"))
        self.table = ResultTableView(_("The most confused pairs of classes"), 22, (0, 0, 1, 1))
        self.table.elided_columns = 0, 1
        self.table.picked.connect(self._select)
        self.fill(down(self.table))

    def draw(self, analysis: Analysis) -> None:
        self.table.show_table(self.store.section(ClassesSection).pairs_table())

    def mark(self, analysis: Analysis) -> None:
        pair = self.store.state.selection
        self.table.current_key = (
            (pair.true, pair.predicted) if isinstance(pair, ClassPair) else None
        )
        self.table.viewport().update()

    def _select(self, pair: tuple[int, int]) -> None:
        self.store.toggle_selection(ClassPair(*pair))
