"""Whether the probabilities can be believed, and what acting on them is worth."""

from dataclasses import replace
from functools import partial

from engine.analysis.analysis import Analysis
from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.inference.calibration_noise import Band
from engine.metrics.ranking import Ranking
from engine.sections.calibration.charts import CalibrationChart, DecisionChart
from engine.sections.calibration.probabilities import (
    Calibrations,
    calibrations_of,
    has_probabilities,
    probabilities_of,
    require_probabilities,
)
from engine.sections.calibration.section import (
    calibration_notes,
    calibration_table,
    describe_calibration,
)

from ..state.store import Store
from ..widgets.basics import across, down, quiet_button
from ..widgets.chart_pane import ChartPane
from ..widgets.form_pane import FormPane
from ..widgets.pane import require_rows
from ..widgets.paragraph import Paragraph
from ..widgets.table_view import ResultTableView

_HEADING, _ROW = 28, 32
"""Heights in the tables."""
_ROWS_ON_A_SIDE = 5


def _source(one: Analysis) -> object:
    """All that a model's probabilities depend on."""
    return one.sample, one.recalibration, one.is_multiclass


def _is_quick(one: Analysis) -> bool:
    return len(one.sample) <= 5000 and one.recalibration is None


def _calibrations(store: Store, one: Analysis) -> Calibrations:
    require_rows(one)
    require_probabilities(one)
    inputs, work = (_source(one), one.conditions.prevalence), partial(calibrations_of, one)
    found = store.results.poll(f"calibration {one.model}", inputs, work, _is_quick(one))
    if found is None:
        raise Problem(_("Checking the probabilities…"))
    return found


class CalibrationFiguresPane(FormPane):
    def __init__(self, store: Store, is_wide: bool = False) -> None:
        """A wide one has the losses beside the other figures, and not under them."""
        super().__init__(store, _("Calibration"))
        self.verdict, self.notes = Paragraph(pixels=14, is_bold=True), Paragraph("muted", 11)
        self.tables = [
            ResultTableView(_("Figures of calibration"), _ROW, (0, 108, 108))
            for _side in range(2 if is_wide else 1)
        ]
        if is_wide:
            for table in self.tables:
                table.fix_height(_HEADING + _ROWS_ON_A_SIDE * _ROW)
        self.fill(down(self.verdict, across(*self.tables, spacing=20), self.notes))

    def inputs(self, analysis: Analysis) -> object:
        return _calibrations(self.store, analysis)

    def draw(self, analysis: Analysis) -> None:
        found = _calibrations(self.store, analysis)
        sheet, notes = calibration_table(analysis, found), calibration_notes(analysis, found)
        self.title.setText(sheet.title)
        self.verdict.say(describe_calibration(analysis, found.now))
        each = len(sheet.rows) // len(self.tables)
        for at, table in enumerate(self.tables):
            table.show_table(replace(sheet, rows=sheet.rows[at * each : (at + 1) * each]))
        self.notes.say(*notes)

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

    def _choose_axes(self) -> None:
        self._is_logit = self.logit.isChecked()
        self.store.update()

    def _band(self, found: Calibrations) -> Band | None:
        return self.store.results.poll("calibration band", found, found.now.band)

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
        self.left_out = Paragraph("muted", 11)
        self.column.addWidget(self.left_out)

    def is_wanted(self, analysis: Analysis) -> bool:
        return not analysis.ranking.why_no_curve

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
        if one.recalibration is None:
            return one.ranking.as_probabilities
        work = partial(probabilities_of, one)
        return self.store.results.poll(f"probabilities {one.model}", _source(one), work)

    def inputs(self, analysis: Analysis) -> object:
        return super().inputs(analysis), self._rankings(analysis)

    def chart(self, analysis: Analysis) -> Chart:
        raw = [one.name for one in analysis.each_model() if not has_probabilities(one)]
        text = _("Not drawn, for lack of probabilities: {models}.", models=display.listing(raw, 3))
        self.left_out.say(text if raw else "")
        return DecisionChart(analysis, self._rankings(analysis))
