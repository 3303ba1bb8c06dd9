"""The slices in which the model fails, searched for whenever the threshold comes to rest."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.dataset.subset import Filter
from engine.sections.slice_search.search import SliceSearch, find_weak_slices
from engine.sections.slice_search.section import (
    describe_errors,
    describe_left_out,
    describe_search,
    explain_rates,
    weak_slices_table,
)

from .. import theme
from ..state.store import Store
from ..widgets.basics import Caption, down, label, quiet_button, tip
from ..widgets.pane import Pane, require_rows
from ..widgets.table_view import ResultTableView

_LANE = "find slices"
_ROW_HEIGHT, _HEADER_HEIGHT, _ERRORS_HEIGHT = 23, 32, 34
_ANY_HEIGHT = 2**24 - 1


def _search_once_still(analysis: Analysis, progress: Progress) -> SliceSearch:
    """In mid-drag the next frame would drop the result, so leave the processor to that frame."""
    for _tick in range(6):
        progress(_("Searching for slices"), None)
        time.sleep(0.02)
    return find_weak_slices(analysis, progress)


class FoundSlicesPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Where it fails"))
        self.answer = Caption()
        self.again = quiet_button(_("Search"), self._resume, _("Search for slices again"))
        self.back = quiet_button(_("Leave this slice"), self._widen, _("Remove its filters"))
        self.header.addWidget(self.answer, 1)
        self.header.addWidget(self.again)
        self.header.addWidget(self.back)
        self.table = ResultTableView(_("Where it fails"), _ROW_HEIGHT, widths=(430,))
        self.table.picked.connect(self._narrow)
        self.note = Caption("", "muted", pixels=11)
        self.errors = label("", wraps=True)
        self.errors.setFixedHeight(theme.scaled(_ERRORS_HEIGHT))
        self.fill(down(self.errors, (self.table, 1), self.note, spacing=2))
        self._asked: object = None
        """What the search that is running, or shown, is about."""
        self._outcome: SliceSearch | Problem | None = None
        self._is_stopped = False
        self._entered: list[tuple[Filter, ...]] = []
        """The filters that clicks here have added."""
        self._show_rows(0)

    def mark(self, analysis: Analysis) -> None:
        self.back.setVisible(bool(self._entered_filters()))
        if not analysis.is_multilabel:
            require_rows(analysis)
        wanted = analysis.evaluation, analysis.settings
        if wanted != self._asked:
            self._asked, self._outcome = wanted, None
            self._start(analysis)
        self.again.setVisible(self._is_stopped)
        if self._outcome is None:
            self._say(_("The search was stopped.") if self._is_stopped else _("Searching…"))

    def forget(self) -> None:
        self._asked = self._outcome = None
        self.store.jobs.cancel(_LANE)
        self._say("")
        self._clear_table()

    def toggle_filling(self) -> None:
        super().toggle_filling()
        self._fit()

    def _start(self, analysis: Analysis) -> None:
        self._clear_table()
        if self._is_stopped:
            return
        jobs, keep = self.store.jobs, partial(self._keep, analysis)
        was_running = jobs.is_busy(_LANE)
        jobs.start(_LANE, partial(_search_once_still, analysis), keep, keep, queue=_LANE)
        if not was_running:
            self.store.once(lambda: not jobs.is_busy(_LANE), self._notice_cancel)

    def _notice_cancel(self) -> None:
        """A search that was stopped stays so, whatever else changes, until it is asked for."""
        if self._asked is not None and self._outcome is None:
            self._is_stopped = True
            self._show_rows(0)
            self.refresh()

    def _resume(self) -> None:
        self._is_stopped, self._asked = False, None
        self.refresh()

    def _keep(self, analysis: Analysis, outcome: SliceSearch | Problem) -> None:
        self._outcome = outcome
        if isinstance(outcome, Problem):
            self._say(str(outcome))
            self._show_rows(0)
        else:
            hints = [_("Click a slice to narrow every pane to it."), *explain_rates(outcome)]
            left_out = list(describe_left_out(analysis, outcome))
            notes = left_out + hints if outcome.found else left_out
            self._say(describe_search(outcome), " ".join(notes), list(describe_errors(outcome)))
            self.table.show_table(weak_slices_table(analysis, outcome))
            self._show_rows(len(outcome.found))
        self.refresh()  # the threshold may have moved since the last frame

    def _clear_table(self) -> None:
        """It keeps its room, so that the page does not jump in a drag."""
        if self.table.rows.sheet.rows:
            self.table.show_table(replace(self.table.rows.sheet, rows=(), keys=()))

    def _say(self, answer: str, note: str = "", errors: Sequence[str] = ()) -> None:
        self.errors.setText(errors[0] if errors else "")
        self.errors.setToolTip(tip(" ".join(errors)))
        for caption, text in ((self.answer, answer), (self.note, note)):
            if text != caption.text:
                caption.set_text(text)
                caption.setToolTip(tip(text))

    def _show_rows(self, count: int) -> None:
        if not count and self.table.hasFocus() and self.back.isVisible():
            self.back.setFocus()
        self.table.setVisible(count > 0)
        self.errors.setVisible(count > 0 and bool(self.errors.text()))
        self.table.setMinimumHeight(theme.scaled(_HEADER_HEIGHT + count * _ROW_HEIGHT))
        self._fit()

    def _fit(self) -> None:
        """No taller than its findings, unless it has the window to itself."""
        table = 0 if self.table.isHidden() else self.table.minimumHeight()
        line = 0 if self.errors.isHidden() else _ERRORS_HEIGHT + 2
        self.setMinimumHeight(height := table + theme.scaled(62 + line))
        self.setMaximumHeight(_ANY_HEIGHT if self.fills_window else height)

    def _entered_filters(self) -> tuple[Filter, ...]:
        """Those of the latest click that is still in force."""
        in_force = set(self.store.settings.subset.filters)
        return next((own for own in reversed(self._entered) if in_force.issuperset(own)), ())

    def _narrow(self, filters: tuple[Filter, ...]) -> None:
        in_force = self.store.settings.subset.filters
        self._entered.append(tuple(one for one in filters if one not in in_force))
        self.store.narrow(*filters)

    def _widen(self) -> None:
        self.store.widen(*self._entered_filters())
