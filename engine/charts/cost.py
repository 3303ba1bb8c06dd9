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
_NOTHING, _EVERYTHING = N_("Flagging nothing: {cost}"), N_("Flagging everything: {cost}")
_WITH_REVIEW = N_("With review: {cost}")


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
        levels = (line for cost in self.extremes for line in _level(view, cost, "faint"))
        return [*super().backdrop(view), *levels, *self._pointer(view)]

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

    def _lowest_labels(self, view: View, line: float | None) -> list[Text]:
        """Return the places for the pointer's label: on either side, or just beyond the line."""
        if (minimum := self._minimum(view)) is None:
            return []
        x, y = minimum
        message = _LOWEST_UNBOUNDED if has_bounds(self.analysis) else _LOWEST
        text = _(message, cost=display.count(self.lowest), threshold=display.in_full(self.cheapest))
        right = Text(x + 10, y + 13, text, "text", "start", has_halo=True)
        left = replace(right, x=x - 10, anchor="end")
        beyond = replace(right, x=max(x, line or x) + 10), replace(left, x=min(x, line or x) - 10)
        return [right, left, *beyond]

    def _labels(self, view: View, line: float | None, *others: list[Text]) -> list[Shape]:
        """Put each label in its first place that is clear of the line, the curve and the rest."""
        xs = np.linspace(0, view.width, 100)
        thresholds = view.x_value(xs)
        ys = self._pixels(view, "cost", thresholds, self.ranking.at(thresholds))[1]
        labels: list[Text] = []

        def faults(label: Text) -> tuple[float, bool, bool, bool]:
            start, end = _span(label)
            level = (_span(other) for other in labels if abs(other.y - label.y) < 13)
            heights = np.interp(np.linspace(start, end, 16), xs, ys)
            return (
                max(-start, end - view.width, 0),
                any(left < end and start < right for left, right in level),
                line is not None and start - 3 < line < end + 3,
                heights.min() < label.y + 6 and heights.max() > label.y - 6,
            )

        nothing, everything = self.extremes
        is_right = self.ranking.sign > 0  # each is at the end where the curve meets its level
        for places in filter(None, (
            self._lowest_labels(view, line),
            _level_labels(view, nothing, _NOTHING, is_right, line),
            _level_labels(view, everything, _EVERYTHING, not is_right, line),
            *others,
        )):  # fmt: skip
            labels.append(min(places, key=faults))
        return list(labels)

    def unmarked(self, view: View) -> list[Shape]:
        return self._labels(view, None)

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        x, y = self._pixels(view, "cost", analysis.threshold, analysis.counts)
        line, shapes = line_x(view, analysis.threshold), ThresholdChart.marks(self, view, analysis)
        review = []
        if costs.is_review_priced(analysis.policy, analysis.conditions):  # which no curve shows
            cost = costs.policy_cost(analysis.sample, analysis.policy, analysis.conditions)
            shapes += _level(view, cost, "review")
            review = _level_labels(view, cost, _WITH_REVIEW, line < view.width / 2, line)
        shapes += self._labels(view, line, review)
        shapes += handle(float(x), max(float(y), 0), self.inks["cost"], 5)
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


def _level(view: View, cost: float, ink: str) -> list[Shape]:
    """Return a dashed line at a cost, unless that is above the view."""
    y = float(view.y(cost))
    return [] if y < 0 else [Line.between((0, y), (view.width, y), ink, 1, dashed=True)]


def _level_labels(
    view: View, cost: float, message: str, is_right: bool, line: float | None
) -> list[Text]:
    """Return the places for a level's label: at one end, beyond the line, or in the middle."""
    y, text = float(view.y(cost)), _(message, cost=display.count(cost))
    end, gap = (view.width, -6) if is_right else (0, 6)
    label = Text(0, 0, f"↑ {text}" if y < 0 else text, has_halo=True)
    label = replace(label, anchor="end") if is_right else label
    return [
        replace(label, x=x + gap, y=max(y + rise, 9))
        for x in (end, line or end, view.width / 2)
        for rise in (-9, 10)
    ]


def _span(label: Text) -> tuple[float, float]:
    width = len(label.text) * LETTER_WIDTH
    return label.start(width), label.start(width) + width
