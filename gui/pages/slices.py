"""Slices: who does it fail?"""

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import N_

from ..panes.found_slices import FoundSlicesPane
from ..panes.histogram import HistogramPane
from ..panes.rows import RowsPane
from ..panes.slices import SlicesPane
from ..state.store import Store
from ..widgets.arrangements import above, beside, one_of, otherwise
from .answer import answered, needs
from .context import Context


class ScoresBesideSlices(HistogramPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.has_threshold


class RowsOfSlice(RowsPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return bool(analysis.subset.filters) or self.store.state.selection is not None


def _panes(store: Store) -> QWidget:
    findings = FoundSlicesPane(store)
    return answered(lambda _store: findings.answer(), above(
        (36, beside((64, lambda _store: findings), (36, ScoresBesideSlices))),
        (64, SlicesPane),
        (50, RowsOfSlice),
    ), lambda _store: findings.against)(store)  # fmt: skip


def build(context: Context) -> QWidget:
    return one_of(
        (lambda analysis: bool(analysis.dataset.columns.spare), _panes),
        (otherwise, needs(
            N_("Slices need a column to group the rows by, such as a site, an age or a date."),
            (N_("Open…"), context.documents.browse),
        )),
    )(context.store)  # fmt: skip
