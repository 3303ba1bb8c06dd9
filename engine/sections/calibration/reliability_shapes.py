"""The parts of a reliability diagram."""

import numpy as np

from ...base.arrays import Floats
from ...charts.axes import Axis, Logit, View, padded
from ...charts.shapes import Area, Boxes, Dot, Line, Shape
from ...inference.calibration import Reliability
from ...inference.calibration_noise import ConsistencyBand
from ...inference.rates import wilson
from ...metrics.calibration import class_factors
from ...metrics.conditions import Conditions
from ...metrics.isotonic import ReliabilityCurve
from ...metrics.ranking import Ranking

BAND_INK, BARS_INK = "faint", "muted"
_BAR_PIXELS = 9
_BARS_SHARE = 0.16
"""The height of the tallest bar, as a share of the plot's."""
_LEAST_SHOWN = 1e-6
_RARE = 0.02


def needs_logit_axes(reliability: Reliability) -> bool:
    """Whether linear axes would press over four in five cases, but not all, against their ends."""
    cases, top = reliability.cases, _highest([reliability])
    is_inside = (cases.probabilities > _RARE * top) & (cases.probabilities < 1 - _RARE)
    return reliability.ranking.total > 100 and 0 < cases.mean(is_inside) < 0.2


def _highest(drawn: list[Reliability]) -> float:
    return min(1.0, max(1e-3, *(float(reliability.curve.highs[-1]) for reliability in drawn)))


def reliability_axes(
    drawn: list[Reliability], labels: tuple[str, str], is_logit: bool
) -> tuple[Axis, Axis]:
    """Return axes from 0 to 1, or shorter ones if the probabilities take up under half of that."""
    if is_logit:
        unbounded = Logit((-np.inf, np.inf))
        shown = np.concatenate([_values_to_span(reliability) for reliability in drawn])
        ends = unbounded.position(np.clip(shown, _LEAST_SHOWN, 1 - _LEAST_SHOWN))
        limits = float(ends.min()) - 0.5, float(ends.max()) + 0.5
        x, y = (Axis(label, padded(*limits), Logit(limits)) for label in labels)
        return x, y
    right = _highest(drawn)
    top = max(right, *(float(reliability.curve.observed[-1]) for reliability in drawn))
    x, y = (
        Axis(label, padded(0, end if end < 0.5 else 1))
        for label, end in zip(labels, (right, top), strict=True)
    )
    return x, y


def _values_to_span(reliability: Reliability) -> Floats:
    """Return the values that a logit axis must span. Exactly 0 and 1 go at its ends anyway."""
    values = np.concatenate((reliability.cases.probabilities, reliability.curve.observed))
    return np.append(values[(values > 0) & (values < 1)], reliability.observed)


def diagonal(view: View) -> Line:
    values = view.x_value(np.linspace(0, view.width, 40))
    values = np.clip(values, 0, 1)
    return Line(view.x(values), view.y(values), "faint", 1, is_dashed=True)


def distribution(view: View, ranking: Ranking, conditions: Conditions) -> Boxes:
    """Return a histogram along the bottom, in which any bar that holds a case can be seen."""
    edges = np.arange(0, view.width + _BAR_PIXELS, _BAR_PIXELS, dtype=float)
    cuts, factors = ranking.sign * view.x_value(edges), class_factors(ranking, conditions)
    shares = sum(
        factor * ranking.sign * np.diff(side.below(cuts))
        for factor, side in zip(factors, ranking.sides, strict=True)
    )
    heights = np.maximum(shares / (np.max(shares) or 1) * _BARS_SHARE * view.height, 1.5)
    bars = zip(edges[:-1][shares > 0].tolist(), heights[shares > 0].tolist(), strict=True)
    rects = [(left, view.height - height, _BAR_PIXELS - 1.0, height) for left, height in bars]
    return Boxes(rects, BARS_INK, 0.4)


def band_area(view: View, band: ConsistencyBand) -> Area:
    return Area.between(
        view.x(band.probabilities), view.y(band.lows), view.y(band.highs), BAND_INK, 0.3
    )


def fitted_curve(
    view: View, curve: ReliabilityCurve, ink: str, width: float, sign: int = 1
) -> list[Shape]:
    cuts, y = curve.corners
    x = sign * cuts
    shapes: list[Shape] = [Line(view.x(x), view.y(y), ink, width)]
    if x[0] == x[-1]:  # a line through one point would not be seen
        shapes.append(Dot(float(view.x(x[0])), float(view.y(y[0])), ink, 4.5))
    return shapes


def binned_curve(view: View, reliability: Reliability, ink: str, has_whiskers: bool) -> list[Shape]:
    bins, shapes = reliability.bins, list[Shape]()
    x, y = view.x(bins.predicted), view.y(bins.observed)
    # A survey's bins would each need their own effective size.
    if has_whiskers and reliability.ranking.survey is None:
        positive, negative = class_factors(reliability.ranking, reliability.conditions)
        lows, highs = (
            view.y(positive * end / (positive * end + negative * (1 - end)))
            for end in wilson(bins.positives, bins.rows)
        )
        shapes += (
            Line.between((bin_x, low), (bin_x, high), ink, 1)
            for bin_x, low, high in zip(x, lows, highs, strict=True)
        )
    dots = [Dot(*point, ink, 4.5) for point in zip(x.tolist(), y.tolist(), strict=True)]
    return [*shapes, Line(x, y, ink, 1.5), *dots]
