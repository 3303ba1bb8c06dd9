"""The Decide page while all classes are judged at once: abstaining under a confidence."""

from functools import partial

from PySide6.QtCore import QPointF

from engine.analysis.analysis import Analysis
from engine.analysis.confidence import check_on_scale
from engine.analysis.results import if_ready
from engine.base import display
from engine.base.errors import Problem
from engine.base.translation import N_, _
from engine.charts.chart import Chart
from engine.charts.figure import Figure
from engine.decisions.confidence_rules import ConfidenceRule
from engine.sections.abstention.charts import CoverageChart, KeptMatrixChart
from engine.sections.abstention.section import (
    AbstentionSection,
    abstention_caveats,
    abstention_table,
)

from ..state.abstention import step_confidence
from ..state.store import Store
from ..widgets.chart_pane import ChartPane
from ..widgets.controls import Choice, Field, button, flat_button, translated
from ..widgets.fields import ThresholdField, normalisation_choice
from ..widgets.layouts import across, down
from ..widgets.pane import Pane, require_rows
from ..widgets.table_view import WITH_INTERVAL, ResultTableView
from ..widgets.text import Caption, label

_AIMS = {"error": N_("Error at most"), "coverage": N_("Coverage at least")}
_USUAL_BOUNDS = {"error": "5", "coverage": "90"}
_DRAG_PIXELS = 4
"""The pixels that a press must travel before it ends a rule."""


def _section(store: Store, analysis: Analysis) -> AbstentionSection:
    require_rows(analysis)
    return store.section(AbstentionSection)


class AbstainPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Abstain"))
        self.least = ThresholdField(
            _("Least confidence"), 110, self._type, partial(step_confidence, store)
        )
        self.least.setPlaceholderText(_("none"))
        self.least.setToolTip(
            _("A case is kept if its top class scores at least this. Step with ↑ and ↓")
        )
        self.keep_all = button(_("Keep all"), lambda: store.abstain_under(None))
        self.aim = Choice(_("Rule"), self._start_with, translated(_AIMS))
        self.bound = Field(_("Bound"), 56)
        self.bound.returnPressed.connect(self._find)
        self.find_it = button(_("Find"), self._find, _("Find the confidence that gives this"))
        self._start_with("error")
        self.fill(
            down(
                across(_("Under a confidence of"), None, self.least, self.keep_all),
                label(_("Or find the confidence that gives"), "muted"),
                across((self.aim, 1), self.bound, "%", self.find_it),
                None,
            )
        )

    def inputs(self, analysis: Analysis) -> object:
        return analysis.model, analysis.confidence_rule

    def draw(self, analysis: Analysis) -> None:
        if rule := analysis.confidence_rule:
            self.aim.select(rule.key)
            self.bound.setText(display.as_percentage(rule.bound))

    def mark(self, analysis: Analysis) -> None:
        least = analysis.least_confidence
        self.keep_all.setEnabled(least is not None)
        self.least.show_value(least)

    def _type(self, text: str) -> None:
        with self.store.complaining():
            least = None
            if text := text.strip():
                least = display.read_number(text, "confidence")
                check_on_scale(least, self.store.analysis.sample.model)
            self.store.abstain_under(least)

    def _start_with(self, key: str) -> None:
        self.bound.setText(_USUAL_BOUNDS[key])

    def _find(self) -> None:
        with self.store.complaining():
            bound = display.read_number(self.bound.text(), "bound", is_percentage=True)
            self.store.abstain_under(ConfidenceRule(self.aim.value, bound))


class KeptPane(Pane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("What to expect"))
        self.remarks = label("", "muted", wraps=True, pixels=12)
        self.table = ResultTableView(_("What is kept and what is not"), row_height=WITH_INTERVAL)
        self.table.fix_height(rows=3)
        self.table.picked.connect(store.toggle_selection)
        left, right = down(self.remarks, None), down(self.table, None)
        self.fill(across((left, 55), (right, 45), spacing=16))

    def mark(self, analysis: Analysis) -> None:
        abstention = _section(self.store, analysis).estimates_so_far()
        remarks = list(abstention_caveats(analysis, abstention))
        if analysis.least_confidence is None:
            remarks.append(_("Drag the point on the curve to abstain on the least sure cases."))
        self.remarks.setText(" ".join(remarks))
        self.table.current_key = self.store.state.selection
        self.table.show_table(abstention_table(analysis, abstention))


class CoveragePane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(CoverageChart.title))
        self._pressed: tuple[object, float] = None, 0
        """The last drag, and the pixel at which it began."""

    def inputs(self, analysis: Analysis) -> object:
        return _section(self.store, analysis).confidences()

    def chart(self, analysis: Analysis) -> Chart:
        return CoverageChart(analysis, _section(self.store, analysis).confidences())

    def figure(self) -> Figure:
        chart, analysis = self.plot.chart, self.store.analysis
        assert isinstance(chart, CoverageChart)
        return Figure(chart.as_figure(analysis), analysis, self.plot.zoom)

    def _drag(self, model: int, threshold: float, gesture: object, is_rule_out: bool) -> None:
        assert isinstance(self.plot.chart, CoverageChart)
        x, _y = self.plot.chart.point_at(self.plot.view, threshold)
        if gesture is not self._pressed[0]:
            self._pressed = gesture, x
        if self.store.analysis.confidence_rule and abs(x - self._pressed[1]) < _DRAG_PIXELS:
            status = _("A click leaves the rule in force. Drag to set the confidence by hand.")
            self.store.update(status=status)
        else:
            self.store.abstain_under(threshold, gesture)


class KeptMatrixPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _("Matrix of what is kept"))
        self.counting = Caption("", "warning", pixels=12)
        self.normalisation = normalisation_choice(self.refresh)
        self.errors_only = flat_button(
            _("Errors only"), self.refresh, _("Leave out the diagonal"), True
        )
        self.header.insertWidget(1, self.counting, 1000)
        self.add_tools(self.errors_only, self.normalisation)
        self.plot.clicked.connect(self._select)
        self._last: tuple[object, KeptMatrixChart] | None = None

    def _chart(self, analysis: Analysis) -> KeptMatrixChart:
        """Return the matrix, or the last one while a large one waits for the drag to pause."""
        section = _section(self.store, analysis)
        confidences = section.confidences()
        style = self.normalisation.value, self.errors_only.isChecked()
        chart = if_ready(partial(section.matrix_chart, *style))
        self.counting.set_text("" if chart else _("being counted…"))
        if chart:
            self._last = confidences, chart
        if self._last is None or self._last[0] is not confidences:
            raise Problem(_("Laying out the matrix…"))
        return self._last[1]

    def inputs(self, analysis: Analysis) -> object:
        return analysis.model, self._chart(analysis).legend

    def chart(self, analysis: Analysis) -> Chart:
        return self._chart(analysis)

    def mark(self, analysis: Analysis) -> None:
        """Swap the chart in place: its axes stay the same, so they need no new layout."""
        chart, plot = self._chart(analysis), self.plot
        is_same = chart is plot.chart and plot.selection == self.store.state.selection
        plot.chart = chart
        if not (is_same and plot.analysis and plot.analysis.evaluation is analysis.evaluation):
            super().mark(analysis)

    def forget(self) -> None:
        self._last = None
        super().forget()

    def _select(self, position: QPointF) -> None:
        if isinstance(chart := self.plot.chart, KeptMatrixChart):
            self.store.toggle_selection(
                chart.selection_at(self.plot.view, position.x(), position.y())
            )
