"""Whether the probabilities can be believed, and what acting on them is worth."""

from functools import partial

from PySide6.QtCore import Qt

from engine.analysis.analysis import Analysis
from engine.analysis.probabilities import (
    Calibrations,
    calibrations_of,
    has_probabilities,
    probabilities_of,
    require_probabilities,
)
from engine.base.errors import Problem
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.charts.probabilities import CalibrationChart, DecisionChart
from engine.inference.calibration_noise import Band
from engine.metrics.ranking import Ranking
from engine.reports.calibration import calibration_notes, calibration_sheet, describe_calibration

from .. import theme
from ..store import Store
from ..widgets.basics import down, label, quiet_button
from ..widgets.chart_pane import ChartPane
from ..widgets.pane import Pane, require_rows
from ..widgets.sheet_view import SheetView


def _source(one: Analysis) -> object:
    """All that a model's probabilities depend on."""
    return one.sample, one.settings.policy.recalibration, one.is_multiclass


def _is_quick(one: Analysis) -> bool:
    return len(one.sample) <= 5000 and one.settings.policy.recalibration is None


def _calibrations(store: Store, one: Analysis) -> Calibrations:
    require_rows(one)
    require_probabilities(one)
    inputs, work = (_source(one), one.conditions.prevalence), partial(calibrations_of, one)
    found = store.results.get(f"calibration {one.model}", inputs, work, _is_quick(one))
    if found is None:
        raise Problem(_("Checking the probabilities…"))
    return found


class CalibrationFiguresPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Calibration"))
        self.verdict = label(wraps=True)
        self.verdict.setFont(theme.font(14, is_bold=True))
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table = SheetView(_("Figures of calibration"), 32, (0, 108, 108))
        self.notes = label("", "muted", wraps=True)
        self.notes.setFont(theme.font(11))
        self.fill(down(self.verdict, (self.table, 1), self.notes))

    def is_wanted(self, analysis: Analysis) -> bool:
        return has_probabilities(analysis)

    def inputs(self, analysis: Analysis) -> object:
        return _calibrations(self.store, analysis)

    def draw(self, analysis: Analysis) -> None:
        found = _calibrations(self.store, analysis)
        sheet, notes = calibration_sheet(analysis, found), calibration_notes(analysis, found)
        self.title.setText(sheet.title)
        self.verdict.setText(describe_calibration(analysis, found.now))
        self.table.show_sheet(sheet)
        self.notes.setText(" ".join(notes))
        self.notes.setVisible(bool(notes))

    def forget(self) -> None:
        self.title.setText(_("Calibration"))


class ReliabilityPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(CalibrationChart.title))
        self.bins = quiet_button(
            _("Bins"),
            store.update,
            _("Ten equal bins in place of the isotonic fit"),
            is_toggle=True,
        )
        self.logit = quiet_button(
            _("Logit axes"), self._choose_axes, _("Make room near 0 and 1"), is_toggle=True
        )
        self._is_logit: bool | None = None
        self.add_tools(self.bins, self.logit)

    def is_wanted(self, analysis: Analysis) -> bool:
        return has_probabilities(analysis)

    def _choose_axes(self) -> None:
        self._is_logit = self.logit.isChecked()
        self.store.update()

    def _band(self, found: Calibrations) -> Band | None:
        return self.store.results.get("calibration band", found, found.now.band)

    def inputs(self, analysis: Analysis) -> object:
        found = _calibrations(self.store, analysis)
        return found, self._band(found), self.bins.isChecked(), self._is_logit

    def chart(self, analysis: Analysis) -> Chart:
        found, is_binned = _calibrations(self.store, analysis), self.bins.isChecked()
        chart = CalibrationChart(analysis, found, self._band(found), is_binned, self._is_logit)
        self.logit.setChecked(chart.is_logit)
        return chart


class DecisionCurvePane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(DecisionChart.title))

    def is_wanted(self, analysis: Analysis) -> bool:
        is_of_one_class = not (analysis.is_multiclass or analysis.ranking.why_no_curve)
        return is_of_one_class and has_probabilities(analysis)

    def _rankings(self, analysis: Analysis) -> dict[int, Ranking]:
        """Of every model that has probabilities."""
        found = {
            one.model: self._ranking(one)
            for one in analysis.each_model()
            if not one.ranking.why_no_curve and has_probabilities(one)
        }
        ready = {model: ranking for model, ranking in found.items() if ranking}
        if len(ready) < len(found):
            raise Problem(_("Checking the probabilities…"))
        return ready

    def _ranking(self, one: Analysis) -> Ranking | None:
        if one.settings.policy.recalibration is None:
            return one.ranking.as_probabilities
        work = partial(probabilities_of, one)
        return self.store.results.get(f"probabilities {one.model}", _source(one), work)

    def inputs(self, analysis: Analysis) -> object:
        return super().inputs(analysis), self._rankings(analysis)

    def chart(self, analysis: Analysis) -> Chart:
        return DecisionChart(analysis, self._rankings(analysis))
