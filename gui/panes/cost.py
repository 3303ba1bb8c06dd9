"""The total cost against the threshold."""

from engine.analysis.analysis import Analysis
from engine.analysis.costs import cheapest_threshold
from engine.base.errors import Problem
from engine.base.translation import _
from engine.charts.chart import Chart, need_curve
from engine.charts.cost import CostChart, has_bounds

from ..state.store import Store
from ..widgets.chart_pane import ChartPane


class CostPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(CostChart.title))

    def inputs(self, analysis: Analysis) -> object:
        return super().inputs(analysis), self.store.state.spacing, has_bounds(analysis)

    def chart(self, analysis: Analysis) -> Chart:
        need_curve(analysis.ranking)
        inputs = analysis.sample, analysis.conditions
        cheapest = self.store.results.poll(
            "cheapest threshold",
            inputs,
            lambda _progress: cheapest_threshold(*inputs),
            analysis.dataset.is_small,
        )
        if cheapest is None:
            raise Problem(_("Finding the lowest cost…"))
        return CostChart(analysis, self.store.state.spacing, cheapest)
