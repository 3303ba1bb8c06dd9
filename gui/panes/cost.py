"""The total cost against the threshold."""

from engine.analysis.analysis import Analysis
from engine.base.translation import _
from engine.charts.chart import Chart, require_curve
from engine.charts.cost import CostChart, has_bounds
from engine.sections.threshold.section import ThresholdSection

from ..state.store import Store
from ..widgets.chart_pane import ChartPane


class CostPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(CostChart.title))

    def inputs(self, analysis: Analysis) -> object:
        return super().inputs(analysis), self.store.state.spacing, has_bounds(analysis)

    def chart(self, analysis: Analysis) -> Chart:
        require_curve(analysis.ranking)
        cheapest = self.store.section(ThresholdSection).cheapest_threshold()
        return CostChart(analysis, self.store.state.spacing, cheapest)
