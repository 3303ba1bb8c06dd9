"""Panes that are a chart and nothing more."""

from PySide6.QtGui import QAction, QResizeEvent

from engine.analysis.analysis import Analysis
from engine.analysis.results import if_ready
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.charts.curves import PR, ROC, ByThreshold, Curve, CurveChart
from engine.inference.bootstrap import Resampled
from engine.sections.threshold.section import ThresholdSection

from .. import theme
from ..state.store import Store
from ..widgets.chart_pane import ChartPane
from ..widgets.controls import flat_button


class CurvePane(ChartPane):
    """One metric against another, for the model on show or with `overlay` for all."""

    def __init__(
        self, store: Store, curve: Curve, overlay: bool = False, is_shaded: bool = False
    ) -> None:
        super().__init__(store, _(curve.title))
        self.curve, self.overlay, self.is_shaded = curve, overlay, is_shaded
        self.f1_curves = QAction(_("Curves of equal F1"), self, checkable=True)
        self.f1_curves.triggered.connect(lambda is_on: store.update(shows_f1_curves=is_on))
        if curve is PR:
            self.more.menu().addAction(self.f1_curves)
        self.log_axis = QAction(_("Log axis, for small FPRs"), self, checkable=True)
        self.log_axis.triggered.connect(lambda is_on: store.update(is_log_fpr=is_on))
        self.log = flat_button(_("Log"), self.log_axis.trigger, self.log_axis.text(), True)
        self.log_axis.toggled.connect(self.log.setChecked)
        self.add_tools(self.log)
        self.log.hide()
        if curve is ROC:
            self.more.menu().addAction(self.log_axis)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A narrow pane leaves the log axis to its menu."""
        self.log.setVisible(self.curve is ROC and self.width() >= theme.scaled(240))
        super().resizeEvent(event)

    def _resampled(self) -> list[Resampled | None]:
        if not (self.store.state.shows_intervals and self.curve.band):
            return []
        evaluator = self.store.section(ThresholdSection).evaluator
        models = evaluator.each_model() if self.overlay else [evaluator]
        for model in models:
            if_ready(model.resampled)  # so that they all join the queue
        # None until all are ready, so that a plot of many is not redrawn for each.
        return if_ready(lambda: [model.resampled() for model in models]) or [None] * len(models)

    def inputs(self, analysis: Analysis) -> object:
        awaited = [drawn is None for drawn in self._resampled()]
        state = self.store.state
        style = self.curve is PR and state.shows_f1_curves, self.curve is ROC and state.is_log_fpr
        return super().inputs(analysis), awaited, style

    def chart(self, analysis: Analysis) -> Chart:
        shows_intervals = self.store.state.shows_intervals
        self.f1_curves.setChecked(self.store.state.shows_f1_curves)
        self.log_axis.setChecked(self.store.state.is_log_fpr)
        return CurveChart(
            analysis,
            self.curve,
            self.overlay,
            self._resampled(),
            shows_intervals,
            self.store.state.shows_f1_curves,
            is_log=self.store.state.is_log_fpr,
            is_shaded=self.is_shaded,
        )


class ByThresholdPane(ChartPane):
    def __init__(self, store: Store, kind: type[ByThreshold] = ByThreshold) -> None:
        super().__init__(store, _(kind.title))
        self.kind = kind

    def inputs(self, analysis: Analysis) -> object:
        return super().inputs(analysis), self.store.state.spacing

    def chart(self, analysis: Analysis) -> Chart:
        return self.kind(analysis, self.store.state.spacing)
