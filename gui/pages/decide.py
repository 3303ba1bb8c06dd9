"""Decide: where do I cut, and can I believe the probabilities?"""

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis

from ..panes.band import BandPane, ZonesPane
from ..panes.class_abstention import AbstainPane, CoveragePane, KeptMatrixPane, KeptPane
from ..panes.conditions import ConditionsPane
from ..panes.histogram import HistogramPane
from ..panes.outlook import OutlookPane
from ..panes.rows import RowsPane
from ..panes.rule import RulePane
from ..state.store import Store
from ..widgets.arrangements import above, beside, one_of
from .context import Context
from .plot_tabs import PlotTabs


def _has_one_score(analysis: Analysis) -> bool:
    return not (analysis.is_hard or analysis.is_multilabel)


def _picked_rows(store: Store) -> QWidget:
    return RowsPane(store, needs_selection=True)


def build(context: Context) -> QWidget:
    return one_of(
        (lambda analysis: analysis.is_multiclass, above(
            (0, beside((0, AbstainPane), (100, KeptPane))),
            (68, beside((48, CoveragePane), (52, KeptMatrixPane))),
            (32, _picked_rows),
        )),
        (_has_one_score, beside(
            (30, above((0, RulePane), (0, BandPane), (0, ConditionsPane), (100, OutlookPane))),
            (70, above((48, beside((52, HistogramPane), (48, ZonesPane))), (52, PlotTabs))),
        )),
    )(context.store)  # fmt: skip
