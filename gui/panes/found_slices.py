"""The slices in which the model fails, searched for whenever the threshold comes to rest."""

from collections.abc import Sequence
from dataclasses import replace

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base.translation import _
from engine.dataset.subset import Filter
from engine.sections.slice_search.search import SliceSearch
from engine.sections.slice_search.section import (
    SliceSearchSection,
    describe_errors,
    describe_left_out,
    describe_search,
    explain_rates,
    weak_slices_table,
)

from .. import theme
from ..state.store import Store
from ..widgets.basics import Caption, down, flat_button, label, tip
from ..widgets.pane import Pane, require_rows
from ..widgets.table_view import ResultTableView

_ROW_HEIGHT, _HEADER_HEIGHT, _ERRORS_HEIGHT = 23, 32, 34


class FoundSlicesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Where it fails"))
        self.answer = Caption()
        self.again = flat_button(_("Search"), self._resume, _("Search for slices again"))
        self.back = flat_button(_("Leave this slice"), self._widen, _("Remove its filters"))
        self.header.addWidget(self.answer, 1)
        self.header.addWidget(self.again)
        self.header.addWidget(self.back)
        self.table = ResultTableView(_("Where it fails"), _ROW_HEIGHT, widths=(430,))
        self.table.picked.connect(self._narrow)
        self.note = Caption("", "muted", pixels=11)
        self.errors = label("", wraps=True)
        self.errors.setFixedHeight(theme.scaled(_ERRORS_HEIGHT))
        self.fill(down(self.errors, (self.table, 1), self.note, spacing=2))
        self._shown: SliceSearch | None = None
        self._is_stopped = False
        store.results.stopped_changed.connect(self._notice_cancel)
        self._entered: list[tuple[Filter, ...]] = []
        """The filters that clicks here have added."""
        self._show_rows(0)

    def mark(self, analysis: Analysis) -> None:
        self.back.setVisible(bool(self._entered_filters()))
        self.again.setVisible(self._is_stopped)
        require_rows(analysis)
        if self._is_stopped:
            self._say(_("The search was stopped."))
            self._show_rows(0)
            return
        section = self.store.section(SliceSearchSection)
        search = if_ready(section.search)
        if search is None:
            self.forget()
            self._say(_("Searching…"))
        elif search is not self._shown:
            self._shown = search
            hints = [_("Click a slice to narrow every pane to it."), *explain_rates(search)]
            notes = [*describe_left_out(analysis, search), *(hints if search.findings else ())]
            self._say(describe_search(search), " ".join(notes), list(describe_errors(search)))
            self.table.show_table(weak_slices_table(analysis, search))
            self._show_rows(len(search.findings))

    def forget(self) -> None:
        self._shown = None
        self._say("")
        self._clear_table()

    def _notice_cancel(self, is_stopped: bool) -> None:
        """A search that was stopped stays so, whatever else changes, until it is asked for."""
        if is_stopped and self.isVisible() and self._shown is None and not self._is_stopped:
            self._is_stopped = True
            self.refresh()

    def _resume(self) -> None:
        self._is_stopped = False
        self.store.results.resume()

    def _clear_table(self) -> None:
        """Empty the table. It keeps its room, so that the page does not jump in a drag."""
        if self.table.rows.table.rows:
            self.table.show_table(replace(self.table.rows.table, rows=(), keys=()))

    def _say(self, answer: str, note: str = "", errors: Sequence[str] = ()) -> None:
        self.errors.setText(errors[0] if errors else "")
        self.errors.setToolTip(tip(" ".join(errors)))
        self.answer.set_text(answer)
        self.note.set_text(note)

    def _show_rows(self, count: int) -> None:
        if not count and self.table.hasFocus() and self.back.isVisible():
            self.back.setFocus()
        self.table.setVisible(count > 0)
        self.errors.setVisible(count > 0 and bool(self.errors.text()))
        self.table.setMinimumHeight(theme.scaled(_HEADER_HEIGHT + count * _ROW_HEIGHT))
        table = self.table.minimumHeight() if count else 0
        line = 0 if self.errors.isHidden() else _ERRORS_HEIGHT + 2
        self.setMinimumHeight(height := table + theme.scaled(62 + line))
        self.limit_height(height)

    def _entered_filters(self) -> tuple[Filter, ...]:
        """Return the filters of the latest click that is still in force."""
        in_force = set(self.store.settings.subset.filters)
        return next(
            (filters for filters in reversed(self._entered) if in_force.issuperset(filters)), ()
        )

    def _narrow(self, filters: tuple[Filter, ...]) -> None:
        in_force = self.store.settings.subset.filters
        self._entered.append(tuple(condition for condition in filters if condition not in in_force))
        self.store.narrow(*filters)

    def _widen(self) -> None:
        self.store.widen(*self._entered_filters())
