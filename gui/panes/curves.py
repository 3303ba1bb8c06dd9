"""Panes that are a chart and nothing more."""

from engine.analysis.analysis import Analysis
from engine.analysis.parts import Part
from engine.base.translation import _
from engine.charts.chart import Chart
from engine.charts.curves import ByThreshold, Curve, CurveChart
from engine.charts.probabilities import CalibrationChart, DecisionChart
from engine.inference.bootstrap import Resampled

from ..store import Store
from ..widgets.chart_pane import ChartPane


class CurvePane(ChartPane):
    """One metric against another, for the model on show or with `overlay` for all."""

    def __init__(self, store: Store, curve: Curve, overlay: bool = False) -> None:
        super().__init__(store, _(curve.title))
        self.curve, self.overlay = curve, overlay

    def _resampled(self, analysis: Analysis) -> list[Resampled | None]:
        if not (self.store.state.shows_intervals and self.curve.band):
            return []
        models = analysis.each_model() if self.overlay else [analysis]
        return [self.store.results.resampled(one) for one in models]

    def _folds(self, analysis: Analysis) -> list[Part]:
        if self.overlay or not self.curve.area or analysis.dataset.folds is None:
            return []
        return self.store.results.parts(analysis, "folds") or []

    def inputs(self, analysis: Analysis) -> object:
        awaited = [drawn is None for drawn in self._resampled(analysis)]
        return super().inputs(analysis), awaited, len(self._folds(analysis))

    def chart(self, analysis: Analysis) -> Chart:
        shows_intervals = self.store.state.shows_intervals
        return CurveChart(
            analysis,
            self.curve,
            self.overlay,
            self._resampled(analysis),
            shows_intervals,
            self._folds(analysis),
        )


class ByThresholdPane(ChartPane):
    def __init__(self, store: Store, kind: type[ByThreshold] = ByThreshold) -> None:
        super().__init__(store, _(kind.title))
        self.kind = kind

    def inputs(self, analysis: Analysis) -> object:
        return super().inputs(analysis), self.store.state.is_logit

    def chart(self, analysis: Analysis) -> Chart:
        return self.kind(analysis, self.store.state.is_logit)


class ProbabilityPane(ChartPane):
    def __init__(self, store: Store, kind: type[CalibrationChart | DecisionChart]) -> None:
        super().__init__(store, _(kind.title))
        self.kind = kind

    def chart(self, analysis: Analysis) -> Chart:
        return self.kind(analysis)
