"""Compare: which model is better, and where?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.charts.curves import PR, ROC

from ..panes.agreement import AgreementPane, ClassAgreementPane, LabelPairPane
from ..panes.curves import CurvePane
from ..panes.models import AggregateModelsPane, ByFoldPane, ThresholdModelsPane
from ..panes.rows import RowsPane
from ..state.store import Store
from ..widgets.arrangements import above, beside, one_of
from .context import Context


def _has_rivals(analysis: Analysis) -> bool:
    return analysis.model_count > 1


def _pr(store: Store, overlay: bool = False) -> QWidget:
    return CurvePane(store, curve=PR, overlay=overlay)


def _roc(store: Store, overlay: bool = False) -> QWidget:
    return CurvePane(store, curve=ROC, overlay=overlay)


def _picked_rows(store: Store) -> QWidget:
    return RowsPane(store, needs_selection=True)


def build(context: Context) -> QWidget:
    return one_of(
        (lambda analysis: _has_rivals(analysis) and analysis.is_multilabel, above(
            (0, AggregateModelsPane), (80, LabelPairPane),
            (20, ByFoldPane),
        )),
        (lambda analysis: _has_rivals(analysis) and analysis.is_multiclass, above(
            (36, AggregateModelsPane),
            (0, ClassAgreementPane),
            (40, beside((55, ByFoldPane), (45, _picked_rows))),
        )),
        (_has_rivals, above(
            (45, beside(
                (25, partial(_pr, overlay=True)), (25, partial(_roc, overlay=True)),
                (52, AgreementPane),
            )),
            (33, ThresholdModelsPane),
            (22, beside((58, ByFoldPane), (42, RowsPane))),
        )),
    )(context.store)  # fmt: skip
