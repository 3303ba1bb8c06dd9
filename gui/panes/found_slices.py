"""The slices in which the model fails, searched for whenever the threshold comes to rest."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from engine.analysis.analysis import Analysis
from engine.analysis.results import Pending, if_ready
from engine.base.errors import Problem
from engine.base.translation import _
from engine.sections.slice_search.search import SliceSearch
from engine.sections.slice_search.section import (
    SliceSearchSection,
    describe_search,
    search_notes,
    weak_slices_table,
)

from ..state.store import Store
from ..widgets.arrangements import Test
from ..widgets.controls import Choice, flat_button
from ..widgets.layouts import down
from ..widgets.pane import FittedPane, require_rows
from ..widgets.table_view import ResultTableView
from ..widgets.text import Paragraph

_RETRY_MS = 200


class FoundSlicesPane(FittedPane):
    def __init__(self, store: Store, has_neighbour: Test) -> None:
        """With no pane beside it, it is no taller than its findings."""
        super().__init__(store, _("Where it fails"))
        self._has_neighbour = has_neighbour
        self.again = flat_button(_("Search"), self._resume, _("Search for slices again"))
        self.header.addStretch()
        self.header.addWidget(self.again)
        self.table = ResultTableView(_("Where it fails"), widths=(300,))
        self.table.picked.connect(lambda filters: store.narrow(*filters))
        self.notes = Paragraph("muted", 11)
        self.fill(down((self.table, 1), self.notes, spacing=2))
        self.against = Choice(_("What to search for"), self._choose_baseline)
        """It stands beside the answer, since this pane may be hidden."""
        self._shown: SliceSearch | None = None
        self._is_stopped = False
        store.results.stopped_changed.connect(self._notice_cancel)

    def answer(self) -> str:
        """Return the sentence that opens the page. With no finding, it says what was searched."""
        analysis = self.store.analysis
        first = analysis.evaluation.model_names[0]
        regressions = _("Regressions from {baseline}", baseline=first)
        self.against.offer([(_("Failures"), None), (regressions, 0)])
        self.against.setVisible(analysis.model_count > 1)
        if not analysis.model:
            self.against.select(None)
        search = self._search()
        notes = () if search.findings else search_notes(analysis, search)
        return " ".join([describe_search(search), *notes])

    def is_wanted(self, analysis: Analysis) -> bool:
        """With no finding it gives up its room, but never while the histogram is being dragged."""
        if self.store.state.page != "slices":
            return self._was_wanted
        try:
            is_wanted = bool(self._search().findings)
        except Problem:
            return self._was_wanted or self._is_stopped
        if is_wanted != self._was_wanted and QApplication.mouseButtons():
            QTimer.singleShot(_RETRY_MS, self, self.refresh)
            return self._was_wanted
        return is_wanted

    def mark(self, analysis: Analysis) -> None:
        self.again.setVisible(self._is_stopped)
        if (search := self._search()) is not self._shown:
            self._shown = search
            self.notes.say(*search_notes(analysis, search))
            self.table.show_table(table := weak_slices_table(analysis, search))
            self.title.setText(table.title)
        self.fit_to(None if self._has_neighbour(analysis) else self.table, self.notes.height())

    def forget(self) -> None:
        self._shown = None

    def _search(self) -> SliceSearch:
        require_rows(self.store.analysis)
        if self._is_stopped:
            raise Problem(_("The search was stopped."))
        baseline = self.against.value if self.store.analysis.model else None
        search = if_ready(partial(self.store.section(SliceSearchSection).search, baseline))
        if search is None:
            raise Pending(_("Searching…"))
        return search

    def _choose_baseline(self, baseline: int | None) -> None:
        if baseline == self.store.analysis.model:
            self.store.show_model(1)
        self.store.update()

    def _notice_cancel(self, is_stopped: bool) -> None:
        """A search that was stopped stays so, whatever else changes, until it is asked for."""
        if is_stopped and self.store.state.page == "slices" and not self._is_stopped:
            self._is_stopped = True
            self.store.update()

    def _resume(self) -> None:
        self._is_stopped = False
        self.store.results.resume()
