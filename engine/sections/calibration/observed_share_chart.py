"""What raw scores turned out to mean: the curve that a calibrator would learn."""

from ...analysis.analysis import Analysis
from ...base import display
from ...base.translation import N_, _
from ...charts.axes import Axis, View, padded
from ...charts.chart import ThresholdChart, grid
from ...charts.palette import line_ink
from ...charts.score_axes import Spacing, score_axis
from ...charts.shapes import Line, Shape
from . import reliability_shapes as parts
from .observed_shares import ObservedShares


class ObservedShareChart(ThresholdChart):
    title = N_("What the scores mean")

    def __init__(
        self, analysis: Analysis, found: ObservedShares, spacing: Spacing | None = None
    ) -> None:
        super().__init__(analysis)
        self.found, self.ink = found, line_ink(analysis.model)
        self.is_draggable = not analysis.is_multiclass
        if analysis.is_multiclass:
            across, up = _("Score of the top class"), _("Share that is right")
        else:
            across = _("Score ({model})", model=analysis.name)
            up = found.conditions.at_prevalence(_("Positive rate"))
        top = float(found.curve.observed[-1])
        self.x = score_axis(found.ranking, across, spacing)
        self.y = Axis(up, padded(0, top if 0 < top < 0.5 else 1))
        self.legend = [(_("at that score"), self.ink), (_("in all rows"), "faint")]
        self.remarks = [_("Isotonic fit (CORP)."), _("The bars show where the scores lie.")]

    def backdrop(self, view: View) -> list[Shape]:
        ranking, conditions, curve = self.found.ranking, self.found.conditions, self.found.curve
        overall = view.y(curve.shares @ curve.observed)
        return [
            *grid(view),
            parts.distribution(view, ranking, conditions),
            Line.between((0, overall), (view.width, overall), "faint", 1.5),
            *parts.fitted_curve(view, curve, self.ink, 2, ranking.sign),
        ]

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        return super().marks(view, analysis) if self.is_draggable else []

    def describe(self, view: View, x: float, y: float) -> str:
        curve, sign = self.found.curve, self.found.ranking.sign
        run = int(curve.run_of(sign * view.x_value(x)))
        low, high = sorted((sign * curve.lows[run], sign * curve.highs[run]))
        return _(
            "{share} of the cases: scores {low} to {high}, {observed} observed",
            share=display.percent(curve.shares[run]),
            low=display.brief(low),
            high=display.brief(high),
            observed=display.percent(curve.observed[run]),
        )
