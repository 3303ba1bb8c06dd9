"""Charts that take the scores as probabilities."""

import numpy as np

from ..analysis.analysis import Analysis
from ..base import display
from ..base.errors import Problem
from ..base.translation import N_, _, ngettext
from ..inference.rates import wilson
from ..metrics.calibration import brier, calibration, net_benefit
from ..metrics.thresholds import tidy
from .axes import Axis, View, padded
from .chart import ThresholdChart, grid, handle, line_x, need_curve
from .palette import line_ink
from .shapes import Dot, Line, Shape


class _ProbabilityChart(ThresholdChart):
    def __init__(self, analysis: Analysis) -> None:
        need_curve(analysis.ranking)
        if analysis.ranking.as_probabilities is None:
            raise Problem(
                _(
                    "This needs probabilities of the positive class, where higher means positive. "
                    "If “{model}” is that, set its scale in File > Columns.",
                    model=analysis.name,
                )
            )
        super().__init__(analysis)
        self.ink = line_ink(analysis.model)
        self.ranking = analysis.ranking.as_probabilities
        self.scale = analysis.sample.model.scale

    def _probability(self, analysis: Analysis) -> float:
        return float(self.scale.to_probability(analysis.threshold))

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        x = line_x(view, self._probability(analysis))
        return [Line.between((x, 0), (x, view.height), "text", 1.5)]

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float]:
        model, probability = super().threshold_at(view, x, y)
        return model, tidy(self.analysis.ranking, self.scale.from_probability(probability))


class CalibrationChart(_ProbabilityChart):
    title = N_("Calibration")

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.bins = calibration(self.ranking)
        is_assumed = analysis.conditions.prevalence is not None
        self.x = Axis(_("Predicted probability"), padded(0, 1))
        self.y = Axis(_("Observed in the file") if is_assumed else _("Observed"), padded(0, 1))
        scores = _(
            "Brier {brier} · ECE {ece}",
            brier=display.decimal(brier(self.ranking)),
            ece=display.decimal(self.bins.error),
        )
        self.legend = [(scores, self.ink)]

    def backdrop(self, view: View) -> list[Shape]:
        ends = np.array([0.0, 1.0])
        x, y = view.x(self.bins.predicted), view.y(self.bins.observed)
        shapes = [*grid(view), Line(view.x(ends), view.y(ends), "faint", 1, is_dashed=True)]
        if self.ranking.survey is None:  # whose bins would each need an effective size
            lows, highs = map(view.y, wilson(self.bins.positives, self.bins.rows))
            shapes += (
                Line.between((at, low), (at, high), self.ink, 1)
                for at, low, high in zip(x, lows, highs, strict=True)
            )
        dots = [Dot(*point, self.ink, 4.5) for point in zip(x.tolist(), y.tolist(), strict=True)]
        return [*shapes, Line(x, y, self.ink, 1.5), *dots]

    def describe(self, view: View, x: float, y: float) -> str:
        at = np.argmin(abs(view.x(self.bins.predicted) - x))
        return ngettext(
            "{n} row: {predicted} predicted, {observed} observed",
            "{n} rows: {predicted} predicted, {observed} observed",
            self.bins.rows[at],
            n=display.count(self.bins.rows[at]),
            predicted=display.percent(self.bins.predicted[at]),
            observed=display.percent(self.bins.observed[at]),
        )


class DecisionChart(_ProbabilityChart):
    title = N_("Decision curve")

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        prevalence = analysis.figure("prevalence")
        self.x = Axis(_("Threshold probability"), padded(0, 1))
        self.y = Axis(_("Net benefit"), (-0.25 * prevalence, 1.08 * prevalence))
        self.all_ink = "line7" if self.ink == "line2" else "line2"
        self.legend = [
            (_("model"), self.ink),
            (_("flag all"), self.all_ink),
            (_("flag none"), "faint"),
        ]

    def backdrop(self, view: View) -> list[Shape]:
        risks = np.clip(view.x_value(np.arange(0, view.width + 1, 0.5)), 0, 1 - 1e-9)
        model, everyone = (
            view.y(net_benefit(self.ranking, risks, self.analysis.conditions, at))
            for at in (None, -np.inf)
        )
        x = view.x(risks)
        nobody = Line.between((x[0], view.y(0)), (x[-1], view.y(0)), "faint", 1.5)
        return [*grid(view), nobody, Line(x, everyone, self.all_ink, 1.5), Line(x, model, self.ink)]

    def _benefit(self, risk: float) -> float:
        is_risk = 0 <= risk < 1
        return net_benefit(self.ranking, risk, self.analysis.conditions) if is_risk else np.nan

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        risk = self._probability(analysis)
        x, y = view.x(risk), view.y(self._benefit(risk))
        return [*super().marks(view, analysis), *handle(x, y, self.ink, 5)]

    def describe(self, view: View, x: float, y: float) -> str:
        risk = float(view.x_value(x))
        return _(
            "Flagging from {risk}: net benefit {benefit}",
            risk=display.brief(risk),
            benefit=display.brief(self._benefit(risk)),
        )
