"""Whether the probabilities can be believed, and what acting on them is worth."""

from PySide6.QtCore import Qt

from engine.analysis.analysis import Analysis
from engine.analysis.recalibration import why_not
from engine.analysis.results import if_ready
from engine.base import display
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.evaluators.calibration import Calibrations
from engine.evaluators.tasks import evaluator_of
from engine.inference.calibration_noise import ConsistencyBand
from engine.metrics.calibrators import METHODS, Method
from engine.sections.calibration.charts import CalibrationChart, DecisionChart, ObservedShareChart
from engine.sections.calibration.probabilities import has_probabilities
from engine.sections.calibration.recalibration import (
    describe_probabilities_at_thresholds,
    describe_recalibration,
    method_title,
)
from engine.sections.calibration.section import (
    CalibrationSection,
    calibration_notes,
    calibration_table,
    probabilities_by_model,
)

from .. import theme
from ..state.store import Store
from ..widgets.chart_pane import ChartPane
from ..widgets.controls import Choice, button, flat_button
from ..widgets.layouts import across, down
from ..widgets.pane import FormPane, Pane, require_rows
from ..widgets.table_view import WITH_INTERVAL, ResultTableView
from ..widgets.text import Paragraph


def _section(store: Store, analysis: Analysis) -> CalibrationSection:
    require_rows(analysis)
    return store.section(CalibrationSection)


class CalibrationMetricsPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Calibration"))
        self.table = ResultTableView(_("Metrics of calibration"), WITH_INTERVAL, (0, 108, 108))
        self.notes = Paragraph("muted", 11)
        self.fill(down((self.table, 1), self.notes))

    def inputs(self, analysis: Analysis) -> object:
        return _section(self.store, analysis).calibrations()

    def draw(self, analysis: Analysis) -> None:
        calibrations = _section(self.store, analysis).calibrations()
        table = calibration_table(analysis, calibrations)
        self.title.setText(table.title)
        self.table.show_table(table)
        self.notes.say(*calibration_notes(calibrations))

    def forget(self) -> None:
        self.title.setText(_("Calibration"))


class ReliabilityPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(CalibrationChart.title))
        self.bins = flat_button(
            _("Bins"),
            store.update,
            _("Ten equal bins in place of the isotonic fit"),
            is_toggle=True,
        )
        self.logit = flat_button(
            _("Logit axes"), self._choose_axes, _("Make room near 0 and 1"), is_toggle=True
        )
        self._is_logit: bool | None = None
        self.add_tools(self.bins, self.logit)

    def _choose_axes(self) -> None:
        self._is_logit = self.logit.isChecked()
        self.store.update()

    def inputs(
        self, analysis: Analysis
    ) -> tuple[Calibrations, ConsistencyBand | None, bool, bool | None]:
        section = _section(self.store, analysis)
        calibrations, band = section.calibrations(), if_ready(section.consistency_band)
        return calibrations, band, self.bins.isChecked(), self._is_logit

    def chart(self, analysis: Analysis) -> Chart:
        chart = CalibrationChart(analysis, *self.inputs(analysis))
        self.logit.setChecked(chart.is_logit)
        return chart


class DecisionCurvePane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(DecisionChart.title))
        self.left_out = Paragraph("muted", 11)
        self.column.addWidget(self.left_out)

    def is_wanted(self, analysis: Analysis) -> bool:
        return evaluator_of(analysis).has_decision_curve

    def inputs(self, analysis: Analysis) -> object:
        return super().inputs(analysis), probabilities_by_model(analysis, self.store.results)

    def chart(self, analysis: Analysis) -> Chart:
        raw = [model.name for model in analysis.each_model() if not has_probabilities(model)]
        text = _("Not drawn, for lack of probabilities: {models}.", models=display.listing(raw, 3))
        self.left_out.say(text if raw else "")
        return DecisionChart(analysis, probabilities_by_model(analysis, self.store.results))


class MakeProbabilitiesPane(FormPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("From scores to probabilities"))
        self.offer = Paragraph()
        self.make = button(_("Make probabilities"), self._make)
        self.make.setFont(theme.font(13, is_bold=True))
        self.make.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # it goes away once clicked
        self.aside = Paragraph("muted", 12)
        action = across(self.make, (self.aside, 1), None, spacing=14)
        self.fill(down(self.offer, action, None, spacing=8))

    def draw(self, analysis: Analysis) -> None:
        self.offer.say(
            _(
                "The curve shows what each score turned out to mean. Limen can learn it, give "
                "every score a probability, and check whether those can be believed. The ranking "
                "and the thresholds stay as they are."
            )
        )
        hint = _("If they are percentages or logits already, say so on the Data page.")
        self.aside.say("" if analysis.sample.lower_is_positive else hint)

    def _make(self) -> None:
        method = self.store.evaluator.calibration_method
        self.store.edit(lambda settings: settings.with_recalibration(method))


class ObservedSharePane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(ObservedShareChart.title))

    def inputs(self, analysis: Analysis) -> object:
        return _section(self.store, analysis).observed_shares(), self.store.state.spacing

    def chart(self, analysis: Analysis) -> Chart:
        return ObservedShareChart(
            analysis, _section(self.store, analysis).observed_shares(), self.store.state.spacing
        )


class RecalibratePane(FormPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Recalibrate"))
        self.method = Choice(_("Method of recalibration"), self.choose)
        self.header.addStretch()
        self.header.addWidget(self.method)
        self.account = Paragraph("muted", 12)
        self.fill(down(self.account, None, spacing=0))

    def is_wanted(self, analysis: Analysis) -> bool:
        return not analysis.is_hard

    def mark(self, analysis: Analysis) -> None:
        recalibration = analysis.recalibration
        method = recalibration.method if recalibration else None
        offered = [option for option in METHODS if option == method or _suits(option, analysis)]
        self.method.offer(
            [(_("No recalibration"), None), *((method_title(option), option) for option in offered)]
        )
        if not self.store.is_editing:  # a method that was refused does not stay on show
            self.method.select(method)
        if recalibration:
            at_thresholds = describe_probabilities_at_thresholds(analysis)
            self.account.say(*describe_recalibration(analysis), *at_thresholds)
        else:
            self.account.say(
                _("It mends the probabilities, and leaves the ranking and thresholds alone.")
            )

    def choose(self, method: Method | None) -> None:
        self.store.edit(lambda settings: settings.with_recalibration(method))


def _suits(method: Method, analysis: Analysis) -> bool:
    """Whether to offer a method. For two classes, temperature is Platt without an intercept."""
    if method == "temperature":
        return method == evaluator_of(analysis).calibration_method
    return why_not(method, analysis.sample, analysis.settings) is None
