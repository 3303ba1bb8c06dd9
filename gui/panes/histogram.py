"""The scores, with the threshold to drag."""

from engine.analysis.analysis import Analysis
from engine.analysis.rows import InRange
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.charts.histogram import Histogram

from ..store import Store
from ..widgets.basics import quiet_button
from ..widgets.chart_pane import ChartPane


class HistogramPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(Histogram.title), can_select_range=True)
        self.plot.ranged.connect(self._select)
        self.log = quiet_button(
            _("Log counts"), lambda: store.update(is_log=not store.state.is_log),
            _("Keep small bars visible beside tall ones"), is_toggle=True,
        )  # fmt: skip
        self.logit = quiet_button(
            _("Logit axis"), lambda: store.update(is_logit=not store.state.is_logit),
            _("Spread out probabilities that pile up at 0 and 1"), is_toggle=True,
        )  # fmt: skip
        self.add_tools(self.log, self.logit)

    def inputs(self, analysis: Analysis) -> object:
        state = self.store.state
        return analysis.model, state.is_log, state.is_logit, self.store.results.optimism(analysis)

    def chart(self, analysis: Analysis) -> Chart:
        state, optimism = self.store.state, self.store.results.optimism(analysis)
        self.log.setChecked(state.is_log)
        self.logit.setChecked(state.is_logit)
        self.logit.setVisible(analysis.ranking.is_probability)
        return Histogram(analysis, state.is_log, state.is_logit, optimism)

    def _select(self, low: float, high: float) -> None:
        self.store.update(selection=InRange(low, high))
