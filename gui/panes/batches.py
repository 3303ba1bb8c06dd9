"""A new batch against the saved rows: what was found, its tables and its plots."""

from collections.abc import Callable
from functools import partial

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pending
from engine.base.errors import Problem
from engine.base.translation import _
from engine.sections.batch.charts import BatchesChart, ScoresChart
from engine.sections.batch.section import describe_drift, drift_tables
from engine.sections.table import ResultTable

from ..files.batches import shown_drifts
from ..state.store import Store
from ..widgets.chart_pane import ChartPane
from ..widgets.controls import Choice, flat_button
from ..widgets.layouts import Scrolling, across, down
from ..widgets.pane import Pane
from ..widgets.table_view import EMPTY, ResultTableView
from ..widgets.text import Paragraph

SENTENCES_IN_ANSWER = 2


def _has_content(store: Store, make: Callable[[], object], before: bool) -> bool:
    """Whether `make` gives anything. Out of sight, or during a new check, that stays as it was."""
    try:
        return bool(make()) if store.state.page == "ship" else before
    except Problem as problem:
        return before and isinstance(problem, Pending)


def _table(store: Store, title: str, of_all: bool = False) -> ResultTable | None:
    return {table.title: table for table in drift_tables(shown_drifts(store, of_all))}.get(title)


class BatchPane(Pane):
    """The choice of batch, with its shares and whatever the page's answer leaves unsaid."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Batch"))
        self.picker = Choice(_("Batch"), lambda batch: store.update(batch=batch))
        self.remove = flat_button(_("Remove"), self._remove, _("Take this batch off the page"))
        self.header.addLayout(across(None, self.picker, self.remove), 1)
        self.offer_to_resume()
        self.sentences = Paragraph(pixels=12)
        titles = _("Saved bounds"), _("Decisions"), _("Scores")
        self.tables = {title: ResultTableView(title) for title in titles}
        self.fill(down(Scrolling(down(self.sentences, *self.tables.values(), None))))

    def subject(self) -> object:
        return self.store.state.batch

    def mark(self, analysis: Analysis) -> None:
        self.picker.offer((batch.path.name, batch) for batch in self.store.state.batches)
        self.picker.select(self.store.state.batch)
        self.sentences.say(*list(describe_drift(*shown_drifts(self.store)))[SENTENCES_IN_ANSWER:])
        for title, view in self.tables.items():
            view.show_table(table := _table(self.store, title) or EMPTY)
            view.setVisible(bool(table.rows))
            view.fix_height(len(table.rows))

    def _remove(self) -> None:
        left = tuple(part for part in self.store.state.batches if part is not self.picker.value)
        self.store.update(batches=left, batch=left[-1] if left else None)


class DriftTablePane(Pane):
    """The table of this title, which is hidden while it has no rows."""

    def __init__(self, store: Store, title: str, of_all: bool = False) -> None:
        super().__init__(store, title)
        self._find = partial(_table, store, title, of_all)
        self.table = ResultTableView(title, row_height=34, widths=(0, 80, 80))
        self.fill(down(self.table))

    def is_wanted(self, analysis: Analysis) -> bool:
        return _has_content(self.store, self._find, self._was_wanted)

    def subject(self) -> object:
        return self.accessibleName()  # so that it comes forward when it first has rows

    def mark(self, analysis: Analysis) -> None:
        self.table.show_table(self._find() or EMPTY)


class DriftChartPane(ChartPane):
    overlay = True  # it needs no labelled row

    def __init__(self, store: Store, kind: type[ScoresChart | BatchesChart]) -> None:
        super().__init__(store, _(kind.title))
        self._kind = kind

    def is_wanted(self, analysis: Analysis) -> bool:
        return _has_content(self.store, partial(self.inputs, analysis), self._was_wanted)

    def inputs(self, analysis: Analysis) -> object:
        return self._kind(shown_drifts(self.store, of_all=self._kind is BatchesChart))
