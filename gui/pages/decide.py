"""Decide: where do I cut, and can I believe the probabilities?"""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.analysis.savings import base_of
from engine.base.translation import N_, _
from engine.charts.curves import DET, GAIN, LIFT
from engine.evaluators.tasks import evaluator_of
from engine.sections.abstention.section import AbstentionSection, describe_abstention
from engine.sections.calibration.probabilities import has_probabilities
from engine.sections.calibration.section import CalibrationSection, describe_calibration
from engine.sections.labels.sentences import describe_thresholds
from engine.sections.threshold.sentences import describe_policy

from ..panes.calibration import (
    CalibrationMetricsPane,
    DecisionCurvePane,
    MakeProbabilitiesPane,
    ObservedSharePane,
    RecalibratePane,
    ReliabilityPane,
)
from ..panes.class_abstention import AbstainPane, CoveragePane, KeptMatrixPane, KeptPane
from ..panes.cost import CostPane
from ..panes.curves import CurvePane
from ..panes.histogram import HistogramPane
from ..panes.labels import AllLabelsPane, EachLabelPane
from ..panes.outlook import DecilesPane, OutlookPane, ZonesPane
from ..panes.plan import PlanPane
from ..panes.prevalences import PrevalencesPane
from ..panes.rows import picked_rows
from ..panes.rule import ConditionsPane, RulePane
from ..state.store import Store
from ..widgets.arrangements import Test, above, beside, otherwise
from ..widgets.controls import tab_bar
from ..widgets.pane import require_rows
from ..widgets.tabbed import tabbed
from .answer import Case, by_case, needs
from .context import Context

_CURVES = (partial(CurvePane, curve=curve) for curve in (DET, GAIN, LIFT))
# fmt: off
_THRESHOLD = beside(
    (34, above((0, RulePane), (100, OutlookPane))),
    (66, above(
        (46, HistogramPane), (54, tabbed(ZonesPane, CostPane, *_CURVES, DecilesPane, PlanPane)),
    )),
)
_EACH_LABEL = beside(
    (34, RulePane), (66, above((0, AllLabelsPane), (100, tabbed(EachLabelPane, picked_rows)))),
)
_ABSTENTION = above(
    (0, beside((0, AbstainPane), (100, KeptPane))),
    (100, beside((48, CoveragePane), (52, tabbed(KeptMatrixPane, picked_rows)))),
)
_IN_USE = beside(
    (34, above((0, ConditionsPane), (100, OutlookPane))), (66, tabbed(PrevalencesPane, PlanPane)),
)
_RAW_SCORES = above((0, MakeProbabilitiesPane), (100, ObservedSharePane))
_CALIBRATION = beside(
    (38, above((0, RecalibratePane), (100, CalibrationMetricsPane))),
    (62, tabbed(ReliabilityPane, DecisionCurvePane)),
)
# fmt: on


def _policy(store: Store) -> str:
    return describe_policy(store.analysis)


def _abstention(store: Store) -> str:
    require_rows(store.analysis)
    return describe_abstention(store.analysis, store.section(AbstentionSection).estimates_so_far())


def _calibration(store: Store) -> str:
    require_rows(store.analysis)
    return describe_calibration(store.section(CalibrationSection).calibrations())


def _switch(store: Store) -> QWidget:
    """Return tabs for the two halves of the page's question."""
    tabs = tab_bar(_("What to decide"), "switch", (_("Threshold"), _("Calibration")))
    tabs.currentChanged.connect(lambda index: store.update(shows_calibration=bool(index)))
    store.follow(tabs, lambda: tabs.setCurrentIndex(store.state.shows_calibration))
    return tabs


def build(context: Context) -> QWidget:
    store = context.store

    def calibrating(test: Test) -> Test:
        return lambda analysis: store.state.shows_calibration and test(analysis)

    def open_label() -> None:
        store.view_target(store.analysis.dataset.classes[0])

    def open_base() -> None:
        if saving := store.analysis.sample.model.saving:
            store.show_model(base_of(saving, store.analysis.dataset))

    needs_scores = needs(
        N_("This needs scores, and the model has only its predicted classes."),
        (N_("See the columns"), partial(store.update, page="data")),
    )
    return by_case(
        Case(calibrating(lambda analysis: analysis.is_multilabel), None, needs(
            N_("Each label has probabilities of its own."), (N_("Open a label"), open_label),
        )),
        Case(calibrating(has_probabilities), _calibration, _CALIBRATION),
        Case(calibrating(lambda analysis: bool(analysis.sample.model.saving)), None, needs(
            N_("A saving follows the calibrator of the model that gives it its probabilities."),
            (N_("Show that model"), open_base),
        )),
        Case(calibrating(lambda analysis: analysis.is_hard), None, needs_scores),
        Case(
            calibrating(otherwise),
            lambda _store: _("These scores rank the rows, but are not probabilities."),
            _RAW_SCORES,
        ),
        Case(lambda analysis: analysis.has_threshold, _policy, _THRESHOLD),
        Case(lambda analysis: evaluator_of(analysis).can_abstain, _abstention, _ABSTENTION),
        Case(lambda analysis: not analysis.is_aggregate, _policy, _IN_USE),
        Case(lambda analysis: analysis.is_hard, None, needs_scores),
        Case(otherwise, lambda store: describe_thresholds(store.analysis), _EACH_LABEL),
        control=_switch,
    )(store)  # fmt: skip
