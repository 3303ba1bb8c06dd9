"""The pages: which panes each has, where, and what data it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from engine.analysis.analysis import Analysis
from engine.analysis.digits import has_digits
from engine.base.translation import N_
from engine.charts.curves import PR, ROC
from engine.dataset.dataset import Task

from .beside_slices import MatrixBesideSlices, RocBesideSlices, ScoresBesideSlices
from .panes.agreement import AgreementPane
from .panes.band import BandPane, ZonesPane
from .panes.by_fold import ByFoldPane
from .panes.calibration import CalibrationFiguresPane, DecisionCurvePane, ReliabilityPane
from .panes.class_abstention import AbstainPane, CoveragePane, KeptMatrixPane, KeptPane
from .panes.class_comparison import ClassAgreementPane, ClassModelsPane
from .panes.class_matrix import ClassMatrixPane
from .panes.class_tables import AveragesPane, ConfusedPairsPane, PerClassPane
from .panes.conditions import ConditionsPane
from .panes.curves import ByThresholdPane, CurvePane
from .panes.digits import DigitGridPane, DigitNumbersPane
from .panes.found_slices import FoundSlicesPane
from .panes.gains import GainsPane
from .panes.histogram import HistogramPane
from .panes.hyperplane import HyperplanePane, WeightsPane
from .panes.label_comparison import LabelModelsPane, LabelPairPane
from .panes.labels import AllLabelsPane, EachLabelPane
from .panes.matrix import MatrixPane
from .panes.metrics import MetricsPane
from .panes.models import ModelsPane
from .panes.outlook import OutlookPane
from .panes.parts import PartsPane
from .panes.prevalences import PrevalencesPane
from .panes.recalibrate import RecalibratePane
from .panes.rows import RowsPane
from .panes.rule import RulePane
from .panes.slices import SlicePlotPane, SlicesPane
from .plot_tabs import PlotTabs
from .store import Store
from .widgets.pane import Pane

Build = Callable[[Store], QWidget]


@dataclass(frozen=True)
class Page:
    key: str
    """What `State.page` holds."""
    title: str
    """Marked with `N_`."""
    can_show: Callable[[Analysis], bool]
    build: Build


class _ByTask(QStackedWidget):
    """One layout for each task, each built when it is first needed."""

    def __init__(
        self,
        store: Store,
        of_one_class: Build,
        of_all_classes: Build,
        of_all_labels: Build | None = None,
        fewest_models: int = 2,
    ) -> None:
        super().__init__()
        self._fewest_models = fewest_models
        self._store = store
        self._builds = {
            Task.BINARY: of_one_class,
            Task.MULTICLASS: of_all_classes,
            Task.MULTILABEL: of_all_labels,
        }
        self._built: dict[Task, QWidget] = {}
        store.changed.connect(self._follow)  # ahead of its panes, so that the wrong ones never draw
        self._follow()

    def setVisible(self, visible: bool) -> None:
        if visible:  # the window turns to a page before that hears of a change
            self._follow()
        super().setVisible(visible)

    def _follow(self) -> None:
        analysis = self._store.state.analysis
        if analysis is None or len(analysis.settings.policies) < self._fewest_models:
            return
        task = analysis.settings.task
        if build := self._builds[task]:
            if task not in self._built:
                self._built[task] = build(self._store)
                self.addWidget(self._built[task])
            self.setCurrentWidget(self._built[task])


def _split(orientation: Qt.Orientation, *parts: tuple[int, Build]) -> Build:
    """Each part with its share of the room; a share of 0 is just what the part needs."""

    def build(store: Store) -> QWidget:
        splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=7)
        for at, (share, part) in enumerate(parts):
            splitter.addWidget(widget := part(store))
            if isinstance(widget, Pane):
                widget.refresh()  # so that one which is not wanted is never seen
            splitter.setStretchFactor(at, 1 if share else 0)
        splitter.setSizes([max(100 * share, 1) for share, _part in parts])
        return splitter

    return build


def _has_one_score(analysis: Analysis) -> bool:
    return not (analysis.ranking.is_hard or analysis.is_multilabel)


def _is_one_yes_or_no(analysis: Analysis) -> bool:
    return analysis.ranking.is_hard and analysis.settings.task is Task.BINARY


_across, _down = (
    partial(_split, Qt.Orientation.Horizontal),
    partial(_split, Qt.Orientation.Vertical),
)
_pr, _roc = partial(CurvePane, curve=PR), partial(CurvePane, curve=ROC)
_picked_rows = partial(RowsPane, needs_selection=True)
_rows_of_all_labels = partial(
    RowsPane, prompt=N_("Open a label to read its rows, or list the likely label errors.")
)

# fmt: off
PAGES = (
    Page("overview", N_("Overview"), lambda analysis: not analysis.is_multilabel, _across(
        (29, _down((36, MatrixPane), (64, MetricsPane))),
        (71, _down(
            (36, HistogramPane),
            (39, _across((33, _pr), (32, _roc), (35, ByThresholdPane))),
            (25, _across((56, PartsPane), (44, RowsPane))),
        )),
    )),
    Page("compare", N_("Compare"), lambda analysis: len(analysis.settings.policies) > 1, partial(
        _ByTask,
        of_one_class=_down(
            (45, _across(
                (23, partial(_pr, overlay=True)), (23, partial(_roc, overlay=True)),
                (54, AgreementPane),
            )),
            (33, ModelsPane),
            (22, _across((64, ByFoldPane), (36, _picked_rows))),
        ),
        of_all_classes=_down(
            (36, ClassModelsPane),
            (0, ClassAgreementPane),
            (40, _across((55, partial(ByFoldPane, of_all_classes=True)), (45, _picked_rows))),
        ),
        of_all_labels=_down(
            (0, LabelModelsPane), (80, LabelPairPane),
            (20, partial(ByFoldPane, of_all_classes=True)),
        ),
    )),
    Page("decide", N_("Decide"), _has_one_score, partial(
        _ByTask,
        fewest_models=1,
        of_one_class=_across(
            (30, _down((0, RulePane), (0, BandPane), (0, ConditionsPane), (100, OutlookPane))),
            (70, _down((48, _across((52, HistogramPane), (48, ZonesPane))), (52, PlotTabs))),
        ),
        of_all_classes=_down(
            (0, _across((0, AbstainPane), (100, KeptPane))),
            (68, _across((48, CoveragePane), (52, KeptMatrixPane))),
            (32, _picked_rows),
        ),
    )),
    Page("calibrate", N_("Calibrate"), _has_one_score, _across(
        (30, _down((75, CalibrationFiguresPane), (25, RecalibratePane))),
        (35, ReliabilityPane),
        (35, DecisionCurvePane),
    )),
    Page("classes", N_("Classes"), lambda analysis: analysis.dataset.has_many_classes, _down(
        (75, _across(
            (45, ClassMatrixPane),
            (55, _down(
                (0, _across((61, AveragesPane), (39, ConfusedPairsPane))),
                (100, PerClassPane),
            )),
        )),
        (25, _across(
            (55, partial(PartsPane, of_all_classes=True)),
            (45, _picked_rows),
        )),
    )),
    Page("slices", N_("Slices"), lambda analysis: bool(analysis.dataset.columns.spare), _across(
        (66, _down((0, FoundSlicesPane), (50, SlicesPane), (50, SlicePlotPane))),
        (34, _down(
            (38, ScoresBesideSlices), (45, MatrixBesideSlices), (50, RocBesideSlices),
            (55, GainsPane), (40, _picked_rows),
        )),
    )),
    Page("use", N_("In use"), _is_one_yes_or_no, _across(
        (30, _down((0, ConditionsPane), (100, OutlookPane))),
        (70, PrevalencesPane),
    )),
    Page("digits", N_("Digits"), has_digits, _across(
        (55, _down((60, HyperplanePane), (40, WeightsPane))),
        (45, _down((30, DigitGridPane), (70, DigitNumbersPane))),
    )),
    Page("labels", N_("Labels"), lambda analysis: analysis.dataset.is_multilabel, _across(
        (42, _down((0, AllLabelsPane), (100, _rows_of_all_labels))),
        (58, _down((77, EachLabelPane), (23, partial(PartsPane, of_all_classes=True)))),
    )),
)
# fmt: on
