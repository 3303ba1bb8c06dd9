"""Two models slice by slice: where the challenger gained and lost, down to the rows."""

from functools import partial

from PySide6.QtCore import Qt

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base.translation import _
from engine.dataset.grouping import SliceSpec
from engine.dataset.subset import Filter
from engine.sections.names import name_of
from engine.sections.slices.gains import Changed, Gains
from engine.sections.slices.gains_section import (
    BROKEN_COLUMN,
    FIXED_COLUMN,
    being_counted,
    describe_gains,
    gains_table,
)

from .. import theme
from ..state import slicing
from ..state.store import Store
from ..widgets.controls import Choice
from ..widgets.layouts import across, down
from ..widgets.pane import Pane
from ..widgets.table_view import ResultTableView
from ..widgets.text import label

_VERDICT_HEIGHT = 34


class GainsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Gained and lost"))
        self.by = Choice(
            _("Slice by"), lambda column: slicing.slice_by(store, SliceSpec((column,)))
        )
        self.compared = Choice(_("Metric to compare"), self._choose_metric)
        self._wanted: str | None = None
        self.header.addLayout(across(None, self.compared, _("by"), self.by))
        self.verdict = label(wraps=True, pixels=12)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.verdict.setFixedHeight(theme.scaled(_VERDICT_HEIGHT))  # nothing moves in a drag
        self.table = ResultTableView(_("Gains and losses by slice"), row_height=35)
        self.table.link_columns = FIXED_COLUMN, BROKEN_COLUMN
        self.table.link_clicked.connect(self._select)
        self.table.picked.connect(partial(slicing.toggle_slice, store))
        self.fill(down(self.verdict, (self.table, 1), spacing=2))

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.model_count > 1 and bool(analysis.dataset.columns.spare)

    def mark(self, analysis: Analysis) -> None:
        section, (challenger, baseline) = slicing.slices_section(self.store), self.store.pair
        self.by.offer((name, name) for name in analysis.dataset.columns.spare)
        self.by.select(slicing.column_of(self.store))
        keys = section.evaluator.compared_by_slice(baseline, challenger)
        tested = (metric for metric in keys if metric in section.evaluator.compared)
        key = self._wanted if self._wanted in keys else next(tested)
        self.compared.offer((name_of(metric), metric) for metric in keys)
        self.compared.select(key)
        self.compared.setVisible(len(keys) > 1)
        section.slicing()  # the pane waits for this, and only dims its counts for the rest
        self._show(if_ready(partial(section.gains, baseline, challenger, [key])), key)
        selection = self.store.state.selection
        if isinstance(selection, Changed):
            column = FIXED_COLUMN if selection.is_fixed else BROKEN_COLUMN
            self.table.highlight_link((selection.filters, column))
        else:
            self.table.highlight_link(None)

    def _show(self, gains: Gains | None, key: str) -> None:
        """No count of another threshold stays on show."""
        verdict = describe_gains(gains, key) if gains else _("Counting…")
        if gains:
            self.table.pinned_rows = 1 if gains.overall else 0
            was_counting = self.verdict.text() == _("Counting…")
            self.table.show_table(gains_table(gains))
            if was_counting:
                self.table.measure()
        elif verdict != self.verdict.text():
            self.table.show_table(being_counted(self.table.rows.table))
        self.verdict.setText(verdict)

    def forget(self) -> None:
        self.table.show_table()

    def _choose_metric(self, key: str) -> None:
        self._wanted = key
        if isinstance(self.store.state.selection, Changed):  # its rows would match no count
            self.store.update(selection=None)
        self.refresh()

    def _select(self, filters: tuple[Filter, ...], column: int) -> None:
        pair, key = self.store.pair[::-1], self.compared.value
        self.store.toggle_selection(Changed(*pair, column == FIXED_COLUMN, filters, key))
