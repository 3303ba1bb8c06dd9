"""The total cost against the threshold, beside flagging nothing and flagging everything."""

from dataclasses import replace

import numpy as np

from ..analysis import costs
from ..analysis.analysis import Analysis
from ..base import display
from ..base.arrays import Amount, Floats
from ..base.translation import N_, _
from ..metrics.counts import Counts
from .axes import Axis, Scale, Span, Ticks, View, padded
from .chart import ThresholdChart, handle, line_x
from .curves import ByThreshold, describe_at
from .palette import line_ink
from .score_axes import Spacing, score_axis, spacings
from .shapes import LETTER_WIDTH, Area, Line, Shape, Text

_MAX_STRETCH = 2
"""The farthest that the axis stretches for the minimum, in widths. More would flatten the rest."""
_LOWEST = N_("Lowest: {cost}, at {threshold}")
_LOWEST_UNBOUNDED = N_("Lowest with no bound: {cost}, at {threshold}")


def has_bounds(analysis: Analysis) -> bool:
    """Whether the rule seeks the minimum, but may be kept from it."""
    rule = analysis.policy.rule
    return bool(rule and rule.aim == "cost" and rule.bounds)


class _FromZero(Scale):
    """A scale with no ticks under zero, where the room is for the minimum's label."""

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        return [tick for tick in super().ticks(span, pixels, is_horizontal) if tick[0] >= 0]


class CostChart(ByThreshold):
    title = N_("Cost")

    def __init__(
        self, analysis: Analysis, spacing: Spacing | None = None, cheapest: float | None = None
    ) -> None:
        """Pass `cheapest` if the `cheapest_threshold` is known already."""
        super().__init__(analysis, spacing)
        sample, conditions = analysis.sample, analysis.conditions
        self.row_costs = sample.row_costs(conditions)
        cheapest = costs.cheapest_threshold(sample, conditions) if cheapest is None else cheapest
        self.cheapest, self.lowest = cheapest, costs.total_cost(sample, cheapest, conditions)
        self.extremes = costs.costs_without_model(sample, conditions)
        is_far = abs(self._unit(self.x) - 0.5) > _MAX_STRETCH
        if is_far and spacing is None and Spacing.RANK in spacings(self.ranking):
            self.x = score_axis(self.ranking, _("Threshold"), Spacing.RANK)
        self.x = self._widened_to_minimum(self.x)
        # Flagging none or all bound the best cost; the dearer of them would flatten the dip.
        cheap, dear = sorted(self.extremes)
        top = max(min(dear, 3 * cheap) or dear, self.lowest) or 1
        reach = 0, max((cheap + dear) / top, 1)
        self.y = Axis(
            conditions.at_prevalence(_("Total cost")), (-0.12 * top, 1.1 * top), _FromZero(), reach
        )
        self.inks, self.legend = {"cost": line_ink(analysis.model)}, []

    def _unit(self, axis: Axis) -> float:
        """Return the minimum's position as a fraction of the axis. Infinity is at the edge."""
        unit = axis.unit(float(axis.position(self.cheapest)))
        return unit if abs(unit) < 1e6 else float(unit > 0)

    def _widened_to_minimum(self, axis: Axis) -> Axis:
        unit = self._unit(axis)
        if 0 <= unit <= 1:
            return axis
        wider = replace(axis, span=padded(axis.at(min(unit, 0)), axis.at(max(unit, 1))))
        low, high = (wider.unit(axis.at(end)) for end in axis.reach)
        return replace(wider, reach=(min(low, 0), max(high, 1)))

    def _pixels(
        self, view: View, key: str, thresholds: Amount, counts: Counts
    ) -> tuple[Floats, Floats]:
        total = self.analysis.conditions.total_cost(counts, self.row_costs.losses(counts))
        return view.x(thresholds), view.y(total)

    def backdrop(self, view: View) -> list[Shape]:
        nothing, everything = self.extremes
        nothing_label = _("Flagging nothing: {cost}", cost=display.count(nothing))
        everything_label = _("Flagging everything: {cost}", cost=display.count(everything))
        # Each label is at the end where the curve is on its line, and so never crosses it.
        nothing_is_right = self.ranking.sign > 0
        return [
            *super().backdrop(view),
            *_reference_line(view, nothing, nothing_label, nothing_is_right),
            *_reference_line(view, everything, everything_label, not nothing_is_right),
            *self._pointer(view),
        ]

    def _minimum(self, view: View) -> tuple[float, float] | None:
        """Return the minimum's pixel, if that is in view."""
        x, y = float(view.x(self.cheapest)), float(view.y(self.lowest))
        x = min(max(x, 1), view.width - 1) if view.x_zoom == (0, 1) else x
        return (x, y) if 0 <= x <= view.width else None

    def _pointer(self, view: View) -> list[Shape]:
        """Return an arrowhead that points at the minimum from below, where the curve never is."""
        if (minimum := self._minimum(view)) is None:
            return []
        x, y = minimum
        return [Area(x + np.array([0, 6, -6]), y + np.array([6, 16, 16]), "text", 1)]

    def _label(self, view: View, line: float | None) -> list[Shape]:
        """Label the pointer, on a side that has room and that the threshold's line avoids."""
        if (minimum := self._minimum(view)) is None:
            return []
        x, y = minimum
        message = _LOWEST_UNBOUNDED if has_bounds(self.analysis) else _LOWEST
        cost, threshold = display.count(self.lowest), display.in_full(self.cheapest)
        text = _(message, cost=cost, threshold=threshold)
        width = len(text) * LETTER_WIDTH
        sides = [Text(x + 10, y + 13, text, "text", "start", has_halo=True)]
        sides.append(replace(sides[0], x=x - 10, anchor="end"))
        if line is not None:  # or else just beyond the line
            sides += replace(sides[0], x=max(x, line) + 10), replace(sides[1], x=min(x, line) - 10)

        def faults(label: Text) -> tuple[float, bool]:
            start = label.start(width)
            overhang = max(-start, start + width - view.width, 0)
            return overhang, line is not None and start - 3 < line < start + width + 3

        return [min(sides, key=faults)]

    def unmarked(self, view: View) -> list[Shape]:
        return self._label(view, None)

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        x, y = self._pixels(view, "cost", analysis.threshold, analysis.counts)
        dot = handle(float(x), max(float(y), 0), self.inks["cost"], 5)
        line = line_x(view, analysis.threshold)
        shapes = [*ThresholdChart.marks(self, view, analysis), *self._label(view, line), *dot]
        if costs.is_review_priced(analysis.policy, analysis.conditions):  # which no curve shows
            cost = costs.policy_cost(analysis.sample, analysis.policy, analysis.conditions)
            text = _("With review: {cost}", cost=display.count(cost))
            shapes += _reference_line(view, cost, text, line < view.width / 2, "review")
        if y < 0:  # or the dot at the edge would pass for the cost
            cost = costs.total_cost(analysis.sample, analysis.threshold, analysis.conditions)
            label = Text(line + 8, 26, f"↑ {display.count(cost)}", "text", has_halo=True)
            is_right = line > view.width / 2
            shapes.append(replace(label, x=line - 8, anchor="end") if is_right else label)
        return shapes

    def describe(self, view: View, x: float, y: float) -> str:
        threshold = self.threshold_at(view, x, y)[1]
        cost = costs.total_cost(self.analysis.sample, threshold, self.analysis.conditions)
        rates = describe_at(self.analysis, threshold, ("recall", "fpr"))
        return _("{rates}, cost {cost}", rates=rates, cost=display.count(cost))


def _reference_line(
    view: View, cost: float, text: str, is_right: bool, ink: str = "faint"
) -> list[Shape]:
    """Return a labelled dashed line at a cost; if above the view, the label with an arrow."""
    y, shapes = float(view.y(cost)), list[Shape]()
    if y < 0:
        text = f"↑ {text}"
    else:
        shapes.append(Line.between((0, y), (view.width, y), ink, 1, dashed=True))
    x, height = view.width - 6 if is_right else 6, max(y - 9, 9)
    return [*shapes, Text(x, height, text, anchor="end" if is_right else "start", has_halo=True)]
