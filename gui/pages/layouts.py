"""The pages: which panes each has, where, and what data it needs."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.analysis.analysis import Analysis
from engine.base.translation import N_
from engine.charts.curves import PR, ROC
from engine.dataset.dataset import Task
from engine.evaluators.tasks import evaluator_of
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
from ..widgets.arrangements import Build, Test, above, beside, one_of
from .plot_tabs import PlotTabs


@dataclass(frozen=True)
class Page:
    key: str
    """What `State.page` holds."""
    title: str
    """Marked with `N_`."""
    can_show: Test
    build: Build


class ScoresBesideSlices(HistogramPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.has_threshold


class RocBesideSlices(CurvePane):
    """The ROC curve, unless the comparison of two models or picked rows need its room."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, ROC)

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.has_threshold and _has_room_to_spare(self.store, analysis)


class MatrixBesideSlices(ClassMatrixPane):
    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.is_multiclass


class PairsBesideSlices(ConfusedPairsPane):
    """The most confused pairs, which fill spare room so that the matrix's cells stay square."""

    def is_wanted(self, analysis: Analysis) -> bool:
        return analysis.is_multiclass and _has_room_to_spare(self.store, analysis)


def _has_room_to_spare(store: Store, analysis: Analysis) -> bool:
    return analysis.model_count == 1 and store.state.selection is None


def _has_rivals(analysis: Analysis) -> bool:
    return analysis.model_count > 1


def _has_one_score(analysis: Analysis) -> bool:
    return not (analysis.is_hard or analysis.is_multilabel)


def _can_decide(analysis: Analysis) -> bool:
    return _has_one_score(analysis) or evaluator_of(analysis).can_abstain


def _can_calibrate(analysis: Analysis) -> bool:
    return _has_one_score(analysis) or (analysis.is_multiclass and has_probabilities(analysis))


def _is_one_yes_or_no(analysis: Analysis) -> bool:
    return analysis.is_hard and analysis.task is Task.BINARY


def _pr(store: Store, overlay: bool = False) -> QWidget:
    return CurvePane(store, curve=PR, overlay=overlay)


def _roc(store: Store, overlay: bool = False) -> QWidget:
    return CurvePane(store, curve=ROC, overlay=overlay)


def _wide_metrics(store: Store) -> QWidget:
    return CalibrationMetricsPane(store, is_wide=True)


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


def _compare(store: Store) -> QWidget:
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
    )(store)  # fmt: skip


def _decide(store: Store) -> QWidget:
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
    )(store)  # fmt: skip


def _calibrate(store: Store) -> QWidget:
    return one_of(
        (lambda analysis: _has_one_score(analysis) and not has_probabilities(analysis), above(
            (0, MakeProbabilitiesPane), (100, ObservedSharePane),
        )),
        (lambda analysis: _has_one_score(analysis) and analysis.is_multiclass, beside(
            (45, above((0, RecalibratePane), (100, CalibrationMetricsPane))),
            (55, ReliabilityPane),
        )),
        (lambda analysis: analysis.is_hard and _can_calibrate(analysis), beside(
            (45, CalibrationMetricsPane), (55, ReliabilityPane),
        )),
        (_has_one_score, beside(
            (62, above((0, _wide_metrics), (100, DecisionCurvePane))),
            (38, above((0, RecalibratePane), (100, ReliabilityPane))),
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


def _slices(store: Store) -> QWidget:
    return beside(
        (66, above((0, FoundSlicesPane), (50, SlicesPane), (50, SlicePlotPane))),
        (34, above(
            (38, ScoresBesideSlices), (60, MatrixBesideSlices), (50, RocBesideSlices),
            (40, PairsBesideSlices), (55, GainsPane), (40, _picked_rows),
        )),
    )(store)  # fmt: skip


def _use(store: Store) -> QWidget:
    return beside(
        (30, above((0, ConditionsPane), (100, OutlookPane))),
        (70, PrevalencesPane),
    )(store)  # fmt: skip


def _digits(store: Store) -> QWidget:
    return beside(
        (55, above((60, HyperplanePane), (40, WeightsPane))),
        (45, above((30, DigitGridPane), (70, DigitNumbersPane))),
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


PAGES = (
    Page("overview", N_("Overview"), lambda analysis: not analysis.is_multilabel, _overview),
    Page("compare", N_("Compare"), _has_rivals, _compare),
    Page("decide", N_("Decide"), _can_decide, _decide),
    Page("calibrate", N_("Calibrate"), _can_calibrate, _calibrate),
    Page("classes", N_("Classes"), lambda analysis: analysis.dataset.has_many_classes, _classes),
    Page("slices", N_("Slices"), lambda analysis: bool(analysis.dataset.columns.spare), _slices),
    Page("use", N_("In use"), _is_one_yes_or_no, _use),
    Page("digits", N_("Digits"), has_digits, _digits),
    Page("labels", N_("Labels"), lambda analysis: analysis.dataset.is_multilabel, _labels),
)
