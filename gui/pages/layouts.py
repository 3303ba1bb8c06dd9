"""The pages: which panes each has, where, and what data it needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import N_
from engine.charts.curves import PR, ROC
from engine.dataset.dataset import Task
from engine.sections.calibration.probabilities import has_probabilities
from engine.sections.digits.images import has_digits

from ..panes.agreement import AgreementPane, ClassAgreementPane, LabelPairPane
from ..panes.band import BandPane, ZonesPane
from ..panes.calibration import (
    CalibrationMetricsPane,
    DecisionCurvePane,
    MakeProbabilitiesPane,
    ObservedSharePane,
    RecalibratePane,
    ReliabilityPane,
)
from ..panes.class_abstention import AbstainPane, CoveragePane, KeptMatrixPane, KeptPane
from ..panes.class_matrix import ClassMatrixPane
from ..panes.class_tables import AveragesPane, ConfusedPairsPane, PerClassPane
from ..panes.conditions import ConditionsPane
from ..panes.curves import ByThresholdPane, CurvePane
from ..panes.digits import DigitGridPane, DigitNumbersPane, HyperplanePane, WeightsPane
from ..panes.found_slices import FoundSlicesPane
from ..panes.gains import GainsPane
from ..panes.histogram import HistogramPane
from ..panes.labels import AllLabelsPane, EachLabelPane, LabelCurvesPane, LabelPlotPane
from ..panes.matrix import MatrixPane
from ..panes.metrics import MetricsPane
from ..panes.models import AggregateModelsPane, ByFoldPane, ThresholdModelsPane
from ..panes.outlook import OutlookPane
from ..panes.parts import PartsPane
from ..panes.prevalences import PrevalencesPane
from ..panes.rows import RowsPane
from ..panes.rule import RulePane
from ..panes.slices import SlicePlotPane, SlicesPane
from ..state.store import Store
from ..widgets.pane import Pane
from .beside_slices import (
    MatrixBesideSlices,
    PairsBesideSlices,
    RocBesideSlices,
    ScoresBesideSlices,
)
from .plot_tabs import PlotTabs

Build = Callable[[Store], QWidget]
Test = Callable[[Analysis], bool]


@dataclass(frozen=True)
class Page:
    key: str
    """What `State.page` holds."""
    title: str
    """Marked with `N_`."""
    can_show: Test
    build: Build


class _OneOf(QStackedWidget):
    """The first of several layouts that suits the analysis, built when it is first needed."""

    def __init__(self, layouts: Sequence[tuple[Test, Build]], store: Store) -> None:
        super().__init__()
        self._store, self._layouts = store, layouts
        self._built: dict[Build, QWidget] = {}
        store.changed.connect(self._follow)  # ahead of its panes, so that the wrong ones never draw
        self._follow()

    def setVisible(self, visible: bool) -> None:
        if visible:  # the window turns to a page before that hears of a change
            self._follow()
        super().setVisible(visible)

    def _follow(self) -> None:
        analysis = self._store.state.analysis
        build = next(
            (layout for suits, layout in self._layouts if analysis and suits(analysis)), None
        )
        if build is None:
            return
        if build not in self._built:
            self._built[build] = build(self._store)
            self.addWidget(self._built[build])
        self.setCurrentWidget(self._built[build])


def _one_of(*layouts: tuple[Test, Build]) -> Build:
    return partial(_OneOf, layouts)


def _has_rivals(analysis: Analysis) -> bool:
    return analysis.model_count > 1


def _split(orientation: Qt.Orientation, *parts: tuple[int, Build]) -> Build:
    """Lay out parts, each with its share of the room. A share of 0 is just what the part needs."""

    def build(store: Store) -> QWidget:
        splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=7)
        for index, (share, part) in enumerate(parts):
            splitter.addWidget(widget := part(store))
            if isinstance(widget, Pane):
                widget.refresh()  # so that one which is not wanted is never seen
            splitter.setStretchFactor(index, 1 if share else 0)
        splitter.setSizes([max(100 * share, 1) for share, _part in parts])
        return splitter

    return build


def _has_one_score(analysis: Analysis) -> bool:
    return not (analysis.is_hard or analysis.is_multilabel)


def _is_one_yes_or_no(analysis: Analysis) -> bool:
    return analysis.is_hard and analysis.task is Task.BINARY


_across, _down = (
    partial(_split, Qt.Orientation.Horizontal),
    partial(_split, Qt.Orientation.Vertical),
)


def _pr(store: Store, overlay: bool = False) -> QWidget:
    return CurvePane(store, curve=PR, overlay=overlay)


def _roc(store: Store, overlay: bool = False) -> QWidget:
    return CurvePane(store, curve=ROC, overlay=overlay)


def _wide_figures(store: Store) -> QWidget:
    return CalibrationMetricsPane(store, is_wide=True)


def _picked_rows(store: Store) -> QWidget:
    return RowsPane(store, needs_selection=True)


def _overview(store: Store) -> QWidget:
    return _across(
        (29, _down((36, MatrixPane), (64, MetricsPane))),
        (71, _down(
            (36, HistogramPane),
            (39, _across((33, _pr), (32, _roc), (35, ByThresholdPane))),
            (25, _across((56, PartsPane), (44, RowsPane))),
        )),
    )(store)  # fmt: skip


def _compare(store: Store) -> QWidget:
    return _one_of(
        (lambda analysis: _has_rivals(analysis) and analysis.is_multilabel, _down(
            (0, AggregateModelsPane), (80, LabelPairPane),
            (20, ByFoldPane),
        )),
        (lambda analysis: _has_rivals(analysis) and analysis.is_multiclass, _down(
            (36, AggregateModelsPane),
            (0, ClassAgreementPane),
            (40, _across((55, ByFoldPane), (45, _picked_rows))),
        )),
        (_has_rivals, _down(
            (45, _across(
                (25, partial(_pr, overlay=True)), (25, partial(_roc, overlay=True)),
                (52, AgreementPane),
            )),
            (33, ThresholdModelsPane),
            (22, _across((58, ByFoldPane), (42, RowsPane))),
        )),
    )(store)  # fmt: skip


def _decide(store: Store) -> QWidget:
    return _one_of(
        (lambda analysis: analysis.is_multiclass, _down(
            (0, _across((0, AbstainPane), (100, KeptPane))),
            (68, _across((48, CoveragePane), (52, KeptMatrixPane))),
            (32, _picked_rows),
        )),
        (_has_one_score, _across(
            (30, _down((0, RulePane), (0, BandPane), (0, ConditionsPane), (100, OutlookPane))),
            (70, _down((48, _across((52, HistogramPane), (48, ZonesPane))), (52, PlotTabs))),
        )),
    )(store)  # fmt: skip


def _calibrate(store: Store) -> QWidget:
    return _one_of(
        (lambda analysis: _has_one_score(analysis) and not has_probabilities(analysis), _down(
            (0, MakeProbabilitiesPane), (100, ObservedSharePane),
        )),
        (lambda analysis: _has_one_score(analysis) and analysis.is_multiclass, _across(
            (45, _down((0, RecalibratePane), (100, CalibrationMetricsPane))),
            (55, ReliabilityPane),
        )),
        (_has_one_score, _across(
            (62, _down((0, _wide_figures), (100, DecisionCurvePane))),
            (38, _down((0, RecalibratePane), (100, ReliabilityPane))),
        )),
    )(store)  # fmt: skip


def _classes(store: Store) -> QWidget:
    return _down(
        (75, _across(
            (39, ClassMatrixPane),
            (61, _down(
                (0, _across((65, AveragesPane), (35, ConfusedPairsPane))),
                (100, PerClassPane),
            )),
        )),
        (25, _across(
            (55, PartsPane),
            (45, _picked_rows),
        )),
    )(store)  # fmt: skip


def _slices(store: Store) -> QWidget:
    return _across(
        (66, _down((0, FoundSlicesPane), (50, SlicesPane), (50, SlicePlotPane))),
        (34, _down(
            (38, ScoresBesideSlices), (60, MatrixBesideSlices), (50, RocBesideSlices),
            (40, PairsBesideSlices), (55, GainsPane), (40, _picked_rows),
        )),
    )(store)  # fmt: skip


def _use(store: Store) -> QWidget:
    return _across(
        (30, _down((0, ConditionsPane), (100, OutlookPane))),
        (70, PrevalencesPane),
    )(store)  # fmt: skip


def _digits(store: Store) -> QWidget:
    return _across(
        (55, _down((60, HyperplanePane), (40, WeightsPane))),
        (45, _down((30, DigitGridPane), (70, DigitNumbersPane))),
    )(store)  # fmt: skip


def _labels(store: Store) -> QWidget:
    beside = (
        (75, LabelCurvesPane), (25, PartsPane), (75, _picked_rows),
    )  # fmt: skip
    return _one_of(
        (lambda analysis: len(analysis.dataset.classes) <= 3 and not analysis.is_hard, _across(
            (56, _down(
                (0, AllLabelsPane), (70, partial(EachLabelPane, is_fitted=True)),
                (30, LabelPlotPane),
            )),
            (44, _down(*beside)),
        )),
        (lambda _analysis: True, _across(
            (56, _down((0, AllLabelsPane), (100, EachLabelPane))),
            (44, _down((60, LabelPlotPane), *beside)),
        )),
    )(store)  # fmt: skip


PAGES = (
    Page("overview", N_("Overview"), lambda analysis: not analysis.is_multilabel, _overview),
    Page("compare", N_("Compare"), _has_rivals, _compare),
    Page("decide", N_("Decide"), _has_one_score, _decide),
    Page("calibrate", N_("Calibrate"), _has_one_score, _calibrate),
    Page("classes", N_("Classes"), lambda analysis: analysis.dataset.has_many_classes, _classes),
    Page("slices", N_("Slices"), lambda analysis: bool(analysis.dataset.columns.spare), _slices),
    Page("use", N_("In use"), _is_one_yes_or_no, _use),
    Page("digits", N_("Digits"), has_digits, _digits),
    Page("labels", N_("Labels"), lambda analysis: analysis.dataset.is_multilabel, _labels),
)
