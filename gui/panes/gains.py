"""Two models slice by slice: where the challenger gained and lost, down to the rows."""

from functools import partial

from PySide6.QtCore import Qt

from engine.analysis.analysis import Analysis
from engine.base.errors import Problem
from engine.base.progress import Progress
from engine.base.translation import _
from engine.dataset.subset import Filter
from engine.sections.names import name_of
from engine.sections.slices.gains import Changed, Gains, are_quick, compared_figures, gains_by_slice
from engine.sections.slices.tables import (
    BROKEN_COLUMN,
    FIXED_COLUMN,
    being_counted,
    describe_gains,
    gains_table,
)

from .. import theme
from ..state import slicing
from ..state.results import debounced
from ..state.store import Store
from ..widgets.basics import Choice, across, down, label
from ..widgets.fitted_pane import FittedPane
from ..widgets.table_view import ResultTableView

_VERDICT_HEIGHT, _WIDEST_CHOICE = 34, 170


class GainsPane(FittedPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Gained and lost"))
        self.challenger = Choice(_("Challenger"), lambda _model: self._choose())
        self.baseline = Choice(_("Baseline"), lambda _model: self._choose())
        self.compared = Choice(_("Figure to compare"), self._choose_figure)
        self._wanted: str | None = None
        self._has_tested = False
        for choice in (self.challenger, self.baseline):
            choice.setMaximumWidth(theme.scaled(_WIDEST_CHOICE))
        self.header.addLayout(across(None, self.compared))
        self.column.insertLayout(1, across(self.challenger, _("against"), self.baseline, None))
        self.verdict = label(wraps=True)
        self.verdict.setFont(theme.font(12))
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.verdict.setFixedHeight(theme.scaled(_VERDICT_HEIGHT))  # nothing moves in a drag
        self.table = ResultTableView(_("Gains and losses by slice"), row_height=35)
        self.table.link_columns = FIXED_COLUMN, BROKEN_COLUMN
        self.table.followed.connect(self._select)
        self.table.picked.connect(self._narrow)
        self.fill(down(self.verdict, (self.table, 1), spacing=2))

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.model_count > 1

    def inputs(self, analysis: Analysis) -> object:
        return None

    def draw(self, analysis: Analysis) -> None:
        names = analysis.evaluation.model_names
        for choice, usual in ((self.baseline, 0), (self.challenger, 1)):
            chosen = choice.value if choice.count() == len(names) else usual
            choice.offer(zip(names, range(len(names)), strict=True))
            choice.select(chosen)

    def mark(self, analysis: Analysis) -> None:
        pair = self.baseline.value, self.challenger.value
        if pair[0] == pair[1]:
            raise Problem(_("Pick two different models."))
        keys = compared_figures(analysis, *pair)
        key = self._wanted if self._wanted in keys else keys[0]
        self.compared.offer((name_of(one), one) for one in keys)
        self.compared.select(key)
        self.compared.setVisible(len(keys) > 1)
        sliced, settings = slicing.slicing_now(self.store), analysis.settings

        # The first is done in the background at any size, since it has SciPy to import.
        at_once = self._has_tested and are_quick(analysis, sliced, key)

        def work(progress: Progress) -> Gains:
            compare = partial(gains_by_slice, analysis, sliced, *pair, [key], progress)
            return compare() if at_once else debounced(compare, progress)

        inputs = sliced, settings.task, settings.decision, pair, key
        self._show(self.store.results.poll("gains", inputs, work, at_once), key)
        selection = self.store.state.selection
        if isinstance(selection, Changed):
            column = FIXED_COLUMN if selection.is_fixed else BROKEN_COLUMN
            self.table.follow_link((selection.filters, column))
        else:
            self.table.follow_link(None)
        others = theme.scaled(_VERDICT_HEIGHT + 5) + self.baseline.sizeHint().height()
        if self.table.rows.rowCount():
            self.fit_to(self.table if slicing.has_plot(analysis) else None, others)

    def _show(self, gains: Gains | None, key: str) -> None:
        """No count of another threshold stays on show."""
        said = describe_gains(gains, key) if gains else _("Counting…")
        if gains:
            self._has_tested |= not gains.is_tuned and key != "roc_auc"
            self.table.pinned_rows = 1 if gains.overall else 0
            was_counting = self.verdict.text() == _("Counting…")
            self.table.show_table(gains_table(gains))
            if was_counting:
                self.table.measure()
        elif said != self.verdict.text():
            self.table.show_table(being_counted(self.table.rows.sheet))
        self.verdict.setText(said)

    def forget(self) -> None:
        self.table.show_table()

    def _choose_figure(self, key: str) -> None:
        self._wanted = key
        self._choose()

    def _choose(self) -> None:
        """The rows on show would no longer be those of a count in the table."""
        if isinstance(self.store.state.selection, Changed):
            self.store.update(selection=None)
        self.refresh()

    def _select(self, filters: tuple[Filter, ...], column: int) -> None:
        pair, key = (self.baseline.value, self.challenger.value), self.compared.value
        is_aggregate = self.store.analysis.is_multiclass
        self.store.toggle_selection(
            Changed(*pair, column == FIXED_COLUMN, filters, key, is_aggregate)
        )

    def _narrow(self, filters: tuple[Filter, ...]) -> None:
        with self.store.complaining():
            slicing.toggle_slice(self.store, slicing.slicing_now(self.store), filters)
