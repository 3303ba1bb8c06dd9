"""The reliability diagram, the decision curve, and the outcome against raw scores."""

from collections.abc import Sequence

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.recalibration import may_flatter
from ...base import display
from ...base.arrays import Amount, Floats, Mask, first_where
from ...base.translation import N_, _, ngettext
from ...charts.axes import Axis, View, padded
from ...charts.chart import ThresholdChart, grid, handle, line_x, require_curve, shade, upright
from ...charts.palette import line_ink
from ...charts.score_axes import Spacing, score_axis
from ...charts.shapes import Line, Shape, Text
from ...evaluators.calibration import Calibrations, ObservedShares
from ...inference.calibration_noise import ConsistencyBand
from ...metrics.calibration import net_benefit
from ...metrics.ranking import Ranking
from ...metrics.thresholds import shortest_threshold
from . import reliability_shapes as parts
from .probabilities import require_probabilities

_NEGLIGIBLE = 0.03
"""A net benefit too small to show, as a share of the prevalence, which is its maximum."""
_ALMOST_CERTAIN = 1 - 1e-9


def _probability_at(analysis: Analysis, threshold: float) -> float:
    if analysis.calibrator:
        return float(analysis.calibrator.probabilities(np.array([threshold]))[0])
    return float(analysis.sample.model.scale.to_probability(threshold))


def _threshold_for(analysis: Analysis, probability: float) -> float:
    ranking, calibrator = analysis.ranking, analysis.calibrator
    if calibrator is None:
        return shortest_threshold(
            ranking, analysis.sample.model.scale.from_probability(probability)
        )

    def reaches(cuts: Floats) -> Mask:
        return calibrator.probabilities(ranking.sign * cuts) >= probability

    # A calibrator can be level, and so have no inverse: find the first score that reaches it.
    cuts = [float(np.nextafter(ranking.extent[1], np.inf))]
    for side in ranking.sides:
        index = first_where(reaches, side.scores)
        cuts += side.scores[index : index + 1].tolist()
    return shortest_threshold(ranking, ranking.sign * min(cuts))


def _recalibration_remarks(models: Sequence[Analysis]) -> list[str]:
    """Return a caption's sentence on which of the models are recalibrated, if any is."""
    recalibrated = [model for model in models if model.calibrator]
    if not recalibrated:
        return []
    names = display.listing((model.name for model in recalibrated), 3)
    if any(map(may_flatter, recalibrated)):
        return [_("Recalibrated and judged out of fold: {models}.", models=names)]
    return [_("Recalibrated: {models}.", models=names)]


def _threshold_label(view: View, probability: float) -> Text:
    """Return the line's label: the toolbar shows a score, and the line may be out of view."""
    x, true_x = line_x(view, probability), float(view.x(probability))
    text = _("threshold {share}", share=display.percent(min(max(probability, 0), 1)))
    if not 0 <= true_x <= view.width:
        text = f"← {text}" if true_x < 0 else f"{text} →"
    if x > view.width / 2:
        return Text(x - 6, 9, text, "text", "end", has_halo=True)
    return Text(x + 6, 9, text, "text", has_halo=True)


class _ProbabilityChart(ThresholdChart):
    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        if not self.is_draggable:
            return []
        probability = _probability_at(analysis, analysis.threshold)
        x, shapes = line_x(view, probability), list[Shape]()
        if analysis.band:
            other = line_x(view, _probability_at(analysis, analysis.band.rule_out))
            shapes.append(shade(view, x, other))
        return [*shapes, upright(view, x), _threshold_label(view, probability)]

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float]:
        probability = float(view.x_value(min(max(x, 0), view.width)))
        return self.analysis.model, _threshold_for(self.analysis, probability)


class CalibrationChart(_ProbabilityChart):
    """The reliability diagram, before and after any recalibration."""

    title, guide = N_("Reliability"), N_("ideal")
    is_square = True

    def __init__(
        self,
        analysis: Analysis,
        calibrations: Calibrations,
        band: ConsistencyBand | None = None,
        is_binned: bool = False,
        is_logit: bool | None = None,
    ) -> None:
        """With `is_logit=None`, the axes are those that suit the probabilities."""
        self.current, self.before = calibrations.current, calibrations.before
        self.analysis, self.ranking = analysis, self.current.ranking
        self.band, self.is_binned = None if is_binned else band, is_binned
        self.is_logit = parts.needs_logit_axes(self.current) if is_logit is None else is_logit
        self.is_draggable = not calibrations.is_top_class
        self.ink = line_ink(analysis.model)
        self.before_ink = "line5" if self.ink == "line2" else "line2"
        labels = _("Predicted probability"), self.current.conditions.at_prevalence(_("Observed"))
        if calibrations.is_top_class:
            labels = _("Confidence in the top class"), _("Share that is right")
        self.x, self.y = parts.reliability_axes(calibrations.in_order, labels, self.is_logit)
        self.legend, self.remarks = self._legend(), self._remarks()

    def _legend(self) -> list[tuple[str, str]]:
        legend = [(_("model"), self.ink)]
        if self.before:
            legend = [(_("after"), self.ink), (_("before"), self.before_ink)]
        perfect = _("95% range of a perfect model") if self.band else _("perfect model")
        return [*legend, (perfect, parts.BAND_INK)]

    def _remarks(self) -> list[str]:
        method = _("Ten equal bins.") if self.is_binned else _("Isotonic fit (CORP).")
        bars = _("The bars show where the probabilities lie.")
        return [method, bars, *_recalibration_remarks([self.analysis])]

    def backdrop(self, view: View) -> list[Shape]:
        shapes = [*grid(view), parts.distribution(view, self.ranking, self.current.conditions)]
        if self.band:
            shapes.append(parts.band_area(view, self.band))
        shapes.append(parts.diagonal(view))
        for reliability, ink in ((self.before, self.before_ink), (self.current, self.ink)):
            is_current = reliability is self.current
            if reliability and self.is_binned:
                shapes += parts.binned_curve(view, reliability, ink, has_whiskers=is_current)
            elif reliability:
                shapes += parts.fitted_curve(view, reliability.curve, ink, 2 if is_current else 1.5)
        return shapes

    def describe(self, view: View, x: float, y: float) -> str:
        if self.is_binned:
            bins = self.current.bins
            index = np.argmin(abs(view.x(bins.predicted) - x))
            return ngettext(
                "{n} row: {predicted} predicted, {observed} observed",
                "{n} rows: {predicted} predicted, {observed} observed",
                bins.rows[index],
                n=display.count(bins.rows[index]),
                predicted=display.percent(bins.predicted[index]),
                observed=display.percent(bins.observed[index]),
            )
        curve = self.current.curve
        run = int(curve.run_of(view.x_value(x)))
        return _(
            "{share} of the cases: {low} to {high} predicted, {observed} observed",
            share=display.percent(curve.shares[run]),
            low=display.percent(curve.lows[run]),
            high=display.percent(curve.highs[run]),
            observed=display.percent(curve.observed[run]),
        )


class DecisionChart(_ProbabilityChart):
    """The net benefit of flagging from each probability, beside flagging all or none."""

    title = N_("Decision curve")

    def __init__(self, analysis: Analysis, rankings: dict[int, Ranking]) -> None:
        """`rankings` has the probabilities of each model to draw, by its index."""
        require_curve(analysis.ranking)
        require_probabilities(analysis)
        super().__init__(analysis)
        self.rankings = {
            index: ranking for index, ranking in rankings.items() if not ranking.why_no_curve
        }
        prevalence = analysis.figure("prevalence")
        end = self._last_useful_risk(prevalence)
        span = padded(0, end)
        reach = 0, max(1, (1 - span[0]) / (span[1] - span[0]))
        self.x = Axis(_("Threshold probability"), span, reach=reach)
        self.y = Axis(_("Net benefit"), (-0.25 * prevalence, 1.08 * prevalence))
        models = self.models_drawn(analysis)
        self.legend = [
            *((display.shorten(model.name, 20), line_ink(model.model)) for model in models),
            (_("flag all"), "muted"),
            (_("flag none"), "faint"),
        ]
        self.remarks = _recalibration_remarks(models)

    def models_drawn(self, analysis: Analysis) -> list[Analysis]:
        return [analysis.of_model(model) for model in self.rankings]

    def benefit(self, model: int, risk: Amount, threshold: Amount = None) -> Amount:
        """Return the net benefit at `risk`, of flagging from `threshold` or else from `risk`."""
        counts = self.rankings[model].at(risk if threshold is None else threshold)
        return net_benefit(counts, risk, self.analysis.conditions)

    def _last_useful_risk(self, prevalence: float) -> float:
        """Return the end of the x axis: past any model's benefit, and well past flagging all's."""
        risks = np.geomspace(min(prevalence, 0.5), _ALMOST_CERTAIN, 200)
        best = np.max([self.benefit(model, risks) for model in self.rankings], axis=0)
        last = risks[best > _NEGLIGIBLE * prevalence].max(initial=0)
        end = float(max(1.25 * last, 4 * prevalence))
        return end if end < 0.7 else 1.0

    def backdrop(self, view: View) -> list[Shape]:
        risks = np.clip(view.x_value(np.arange(0, view.width + 1, 0.5)), 0, _ALMOST_CERTAIN)
        x, shown = view.x(risks), self.analysis.model
        shapes = [
            *grid(view),
            Line.between((x[0], view.y(0)), (x[-1], view.y(0)), "faint", 1.5),
            Line(x, view.y(self.benefit(shown, risks, -np.inf)), "muted", 1.5),
        ]
        for model in sorted(self.rankings, key=lambda model: model == shown):
            shapes.append(Line(x, view.y(self.benefit(model, risks)), line_ink(model)))
        return shapes

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        shapes = super().marks(view, analysis)
        for model in self.models_drawn(analysis):
            risk = _probability_at(model, model.threshold)
            if 0 <= risk < 1:
                y = view.y(self.benefit(model.model, risk))
                shapes += handle(view.x(risk), y, line_ink(model.model), 5)
        return shapes

    def describe(self, view: View, x: float, y: float) -> str:
        risk = min(max(float(view.x_value(x)), 0), _ALMOST_CERTAIN)
        benefits = [
            display.brief(self.benefit(model.model, risk))
            + (f" ({display.shorten(model.name, 20)})" if len(self.rankings) > 1 else "")
            for model in self.models_drawn(self.analysis)
        ]
        return _(
            "Flagging from {risk}: net benefit {benefit}",
            risk=display.brief(risk),
            benefit="; ".join(benefits),
        )


class ObservedShareChart(ThresholdChart):
    """The outcome against raw scores, which is the curve that a calibrator would learn."""

    title = N_("What the scores mean")

    def __init__(
        self, analysis: Analysis, shares: ObservedShares, spacing: Spacing | None = None
    ) -> None:
        self.analysis, self.ranking = analysis, shares.ranking
        self.shares, self.ink = shares, line_ink(analysis.model)
        self.is_draggable = not shares.is_top_class
        if shares.is_top_class:
            x_label, y_label = _("Score of the top class"), _("Share that is right")
        else:
            x_label = _("Score ({model})", model=analysis.name)
            y_label = shares.conditions.at_prevalence(_("Positive rate"))
        top = float(shares.curve.observed[-1])
        self.x = score_axis(shares.ranking, x_label, spacing)
        self.y = Axis(y_label, padded(0, top if 0 < top < 0.5 else 1))
        self.legend = [(_("at that score"), self.ink), (_("in all rows"), "faint")]
        self.remarks = [_("Isotonic fit (CORP)."), _("The bars show where the scores lie.")]

    def backdrop(self, view: View) -> list[Shape]:
        ranking, conditions, curve = self.shares.ranking, self.shares.conditions, self.shares.curve
        overall = view.y(curve.shares @ curve.observed)
        return [
            *grid(view),
            parts.distribution(view, ranking, conditions),
            Line.between((0, overall), (view.width, overall), "faint", 1.5),
            *parts.fitted_curve(view, curve, self.ink, 2, ranking.sign),
        ]

    def describe(self, view: View, x: float, y: float) -> str:
        curve, sign = self.shares.curve, self.shares.ranking.sign
        run = int(curve.run_of(sign * view.x_value(x)))
        low, high = sorted((sign * curve.lows[run], sign * curve.highs[run]))
        return _(
            "{share} of the cases: scores {low} to {high}, {observed} observed",
            share=display.percent(curve.shares[run]),
            low=display.brief(low),
            high=display.brief(high),
            observed=display.percent(curve.observed[run]),
        )
