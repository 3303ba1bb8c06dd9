"""Whether the probabilities can be believed, and what acting on them is worth."""

from dataclasses import replace

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base import display
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.inference.calibration_noise import Band
from engine.sections.calibration.charts import CalibrationChart, DecisionChart
from engine.sections.calibration.probabilities import (
    Calibrations,
    has_decision_curve,
    has_probabilities,
)
from engine.sections.calibration.section import (
    CalibrationSection,
    calibration_notes,
    calibration_table,
    describe_calibration,
    probabilities_by_model,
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


def _section(store: Store, analysis: Analysis) -> CalibrationSection:
    require_rows(analysis)
    return CalibrationSection(analysis, store.results)


class CalibrationFiguresPane(FormPane):
    def __init__(self, store: Store, is_wide: bool = False) -> None:
        """A wide pane has the losses beside the other metrics, and not under them."""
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
        return _section(self.store, analysis).calibrations()

    def draw(self, analysis: Analysis) -> None:
        calibrations = _section(self.store, analysis).calibrations()
        metrics, notes = calibration_table(analysis, calibrations), calibration_notes(calibrations)
        self.title.setText(metrics.title)
        self.verdict.say(describe_calibration(calibrations))
        rows_per_side = len(metrics.rows) // len(self.tables)
        for side, table in enumerate(self.tables):
            table.show_table(
                replace(
                    metrics, rows=metrics.rows[side * rows_per_side : (side + 1) * rows_per_side]
                )
            )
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

    def inputs(self, analysis: Analysis) -> tuple[Calibrations, Band | None, bool, bool | None]:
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
        return has_decision_curve(analysis)

    def inputs(self, analysis: Analysis) -> object:
        return super().inputs(analysis), probabilities_by_model(analysis, self.store.results)

    def chart(self, analysis: Analysis) -> Chart:
        raw = [model.name for model in analysis.each_model() if not has_probabilities(model)]
        text = _("Not drawn, for lack of probabilities: {models}.", models=display.listing(raw, 3))
        self.left_out.say(text if raw else "")
        return DecisionChart(analysis, probabilities_by_model(analysis, self.store.results))
