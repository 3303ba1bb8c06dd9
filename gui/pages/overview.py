"""Overview: what does this threshold do?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.charts.curves import PR, ROC

from ..panes.class_matrix import ClassMatrixPane
from ..panes.class_tables import AveragesPane, ConfusedPairsPane, PerClassPane
from ..panes.curves import ByThresholdPane, CurvePane
from ..panes.histogram import HistogramPane
from ..panes.labels import AllLabelsPane, EachLabelPane, LabelCurvesPane, LabelPlotPane
from ..panes.matrix import MatrixPane
from ..panes.metrics import MetricsPane
from ..panes.parts import PartsPane
from ..panes.rows import RowsPane
from ..state.store import Store
from ..widgets.arrangements import above, beside, one_of, otherwise
from .context import Context


def _pr(store: Store, overlay: bool = False) -> QWidget:
    return CurvePane(store, curve=PR, overlay=overlay)


def _roc(store: Store, overlay: bool = False) -> QWidget:
    return CurvePane(store, curve=ROC, overlay=overlay)


def _picked_rows(store: Store) -> QWidget:
    return RowsPane(store, needs_selection=True)


def _overview(store: Store) -> QWidget:
    return beside(
        (29, above((36, MatrixPane), (64, MetricsPane))),
        (71, above(
            (36, HistogramPane),
            (39, beside((33, _pr), (32, _roc), (35, ByThresholdPane))),
            (25, beside((56, PartsPane), (44, RowsPane))),
        )),
    )(store)  # fmt: skip


def _classes(store: Store) -> QWidget:
    return above(
        (75, beside(
            (39, ClassMatrixPane),
            (61, above(
                (0, beside((65, AveragesPane), (35, ConfusedPairsPane))),
                (100, PerClassPane),
            )),
        )),
        (25, beside(
            (55, PartsPane),
            (45, _picked_rows),
        )),
    )(store)  # fmt: skip


def _labels(store: Store) -> QWidget:
    plots = (
        (75, LabelCurvesPane), (25, PartsPane), (75, _picked_rows),
    )  # fmt: skip
    return one_of(
        (lambda analysis: len(analysis.dataset.classes) <= 3 and not analysis.is_hard, beside(
            (60, above(
                (0, AllLabelsPane), (70, partial(EachLabelPane, is_fitted=True)),
                (30, LabelPlotPane),
            )),
            (40, above(*plots)),
        )),
        (lambda _analysis: True, beside(
            (60, above((0, AllLabelsPane), (100, EachLabelPane))),
            (40, above((60, LabelPlotPane), *plots)),
        )),
    )(store)  # fmt: skip


def build(context: Context) -> QWidget:
    return one_of(
        (lambda analysis: analysis.is_multilabel, _labels),
        (lambda analysis: analysis.is_multiclass, _classes),
        (otherwise, _overview),
    )(context.store)
