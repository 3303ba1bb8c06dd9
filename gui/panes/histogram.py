"""The scores, with the threshold to drag."""

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.charts.score_axes import SPACING_NAMES, choose_spacing, spacings
from engine.decisions.optimism import Optimism
from engine.sections.rows.selections import InRange
from engine.sections.threshold.histogram import Histogram
from engine.sections.threshold.section import ThresholdSection

from .. import theme
from ..state.store import Store
from ..widgets.chart_pane import ChartPane
from ..widgets.controls import Choice, flat_button


class HistogramPane(ChartPane):
    def __init__(self, store: Store) -> None:
        super().__init__(store, _(Histogram.title), can_select_range=True)
        self.plot.setMinimumHeight(theme.scaled(140))  # two lanes, each with two captions
        self.plot.range_selected.connect(self._select)
        self.log = flat_button(
            _("Log counts"), lambda: store.update(is_log=not store.state.is_log),
            _("Keep small bars visible beside tall ones"), is_toggle=True,
        )  # fmt: skip
        self.spacing = Choice(_("Axis of the scores"), lambda chosen: store.update(spacing=chosen))
        self.spacing.setToolTip(_("Spread out scores that are crowded together"))
        self.add_tools(self.log, self.spacing)

    def inputs(self, analysis: Analysis) -> object:
        state = self.store.state
        return analysis.model, state.is_log, state.spacing, self._optimism()

    def chart(self, analysis: Analysis) -> Chart:
        state, optimism = self.store.state, self._optimism()
        self.log.setChecked(state.is_log)
        self.spacing.offer(
            (_(SPACING_NAMES[spacing]), spacing) for spacing in spacings(analysis.ranking)
        )
        self.spacing.select(choose_spacing(analysis.ranking, state.spacing))
        return Histogram(analysis, state.is_log, state.spacing, optimism)

    def _optimism(self) -> Optimism | None:
        return if_ready(self.store.section(ThresholdSection).evaluator.optimism)

    def _select(self, low: float, high: float) -> None:
        self.store.update(selection=InRange(low, high))
