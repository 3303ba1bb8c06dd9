"""Slices: who does it fail?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import N_

from .. import theme
from ..panes.found_slices import FoundSlicesPane
from ..panes.histogram import HistogramPane
from ..panes.rows import RowsPane
from ..panes.slices import SlicesPane
from ..state.store import Store
from ..widgets.arrangements import Test, above, beside, one_of, otherwise
from .answer import answered, needs
from .context import Context

_ROOM_FOR_SCORES = 1000
"""In a narrower window the histogram would push the table out of sight."""


class RowsOfSlice(RowsPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return bool(analysis.subset.filters) or self.store.state.selection is not None


class ScoresBesideSlices(HistogramPane):
    def __init__(self, is_wanted: Test, store: Store) -> None:
        super().__init__(store)
        self._is_wanted = is_wanted

    def is_wanted(self, analysis: Analysis) -> bool:
        return self._is_wanted(analysis)


def _panes(window: QWidget, store: Store) -> QWidget:
    def has_scores(analysis: Analysis) -> bool:
        return analysis.has_threshold and window.width() >= theme.scaled(_ROOM_FOR_SCORES)

    findings = FoundSlicesPane(store, has_neighbour=has_scores)
    return answered(lambda _store: findings.answer(), above(
        (36, beside((64, lambda _store: findings), (36, partial(ScoresBesideSlices, has_scores)))),
        (64, SlicesPane),
        (50, RowsOfSlice),
    ), lambda _store: findings.against)(store)  # fmt: skip


def build(context: Context) -> QWidget:
    return one_of(
        (lambda analysis: bool(analysis.dataset.columns.spare), partial(_panes, context.window)),
        (otherwise, needs(
            N_("Slices need a column to group the rows by, such as a site, an age or a date."),
            (N_("Open…"), context.documents.browse),
        )),
    )(context.store)  # fmt: skip
