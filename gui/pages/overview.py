"""Overview: what does this threshold do?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.base.translation import N_
from engine.charts.curves import PR, ROC
from engine.sections.band.section import describe_zones
from engine.sections.classes.section import ClassesSection
from engine.sections.labels.section import LabelsSection
from engine.sections.threshold.sentences import describe_rates
from engine.sections.unlabelled.section import describe_true_rate

from .. import theme
from ..panes.class_matrix import ClassMatrixPane
from ..panes.class_tables import AveragesPane, ConfusedPairsPane, PerClassPane
from ..panes.curves import ByThresholdPane, CurvePane
from ..panes.histogram import HistogramPane
from ..panes.labels import AllLabelsPane, EachLabelPane, LabelCurvesPane, LabelPlotPane
from ..panes.matrix import MatrixPane
from ..panes.metrics import MetricsPane
from ..panes.parts import PartsPane
from ..panes.rows import RowsPane, picked_rows
from ..state.store import Store
from ..widgets.arrangements import above, beside, otherwise
from ..widgets.tabbed import tabbed
from .answer import Case, by_case, needs
from .context import Context

_PR, _ROC = partial(CurvePane, curve=PR), partial(CurvePane, curve=ROC)


def _curves(store: Store) -> QWidget:
    if theme.text_size() >= 130:  # three would not fit side by side on a projector
        return beside((50, _PR), (50, tabbed(_ROC, ByThresholdPane)))(store)
    return beside((33, _PR), (33, _ROC), (33, ByThresholdPane))(store)


# fmt: off
_SCORES = beside(
    (27, above((46, MatrixPane), (54, MetricsPane))),
    (73, above(
        (36, HistogramPane),
        (39, _curves),
        (25, beside((56, PartsPane), (44, RowsPane))),
    )),
)
_YES_OR_NO = above(
    (62, beside((50, MatrixPane), (50, MetricsPane))),
    (38, beside((56, PartsPane), (44, RowsPane))),
)
_CLASSES = above(
    (75, beside(
        (37, ClassMatrixPane),
        (63, above((0, beside((62, AveragesPane), (38, ConfusedPairsPane))), (100, PerClassPane))),
    )),
    (25, beside((55, PartsPane), (45, picked_rows))),
)
_LABELS = beside(
    (60, above((0, AllLabelsPane), (100, EachLabelPane))),
    (40, above((50, LabelPlotPane), (50, tabbed(LabelCurvesPane, PartsPane, picked_rows)))),
)
# fmt: on


def _rates(store: Store) -> str:
    if store.analysis.band:
        return describe_zones(store.analysis)[0]
    about = store.analysis, store.evaluator.estimates()
    return " ".join([*describe_true_rate(*about), describe_rates(*about)])


def _classes(store: Store) -> str:
    return store.section(ClassesSection).describe()


def _labels(store: Store) -> str:
    return store.section(LabelsSection).describe()


def build(context: Context) -> QWidget:
    needs_labels = needs(
        N_("These rows have no labels, so there is nothing to judge yet."),
        (N_("See the columns"), partial(context.store.update, page="data")),
    )
    return by_case(
        Case(lambda analysis: not analysis.dataset.has_labels, None, needs_labels),
        Case(lambda analysis: analysis.has_threshold, _rates, _SCORES),
        Case(lambda analysis: analysis.is_multilabel, _labels, _LABELS),
        Case(lambda analysis: analysis.is_multiclass, _classes, _CLASSES),
        Case(otherwise, _rates, _YES_OR_NO),
    )(context.store)
