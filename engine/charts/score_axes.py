"""The axis of the scores: linear, log, logit or by rank, and which of them shows the data."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..base import display
from ..base.arrays import Amount, Floats
from ..base.translation import N_, _
from ..metrics.ranking import Ranking
from .axes import LINEAR, Axis, Logit, Scale, Span, Ticks, padded

_HUGE = 1e300  # leaves room to pad and subtract
_KNOTS = 1000  # of each class, on a rank axis
_FEW_ROWS = 20
# The share of the axis that the middle half of a class takes up:
_ROOMY, _CRAMPED = 0.12, 0.025


class Spacing(StrEnum):
    LINEAR = "linear"
    LOG = "log"
    LOGIT = "logit"
    RANK = "rank"


SPACING_NAMES = {
    Spacing.LINEAR: N_("Linear axis"),
    Spacing.LOG: N_("Log axis"),
    Spacing.LOGIT: N_("Logit axis"),
    Spacing.RANK: N_("Rank axis"),
}


@dataclass(frozen=True)
class Log(Scale):
    floor: float
    """The position of 0, which has no logarithm."""

    def position(self, value: Amount) -> Amount:
        with np.errstate(divide="ignore"):
            return np.maximum(np.log10(np.maximum(value, 0)), self.floor)

    def value(self, position: Amount) -> Amount:
        return np.where(position > self.floor, 10.0 ** np.minimum(position, 308), 0.0)[()]

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        powers = range(math.floor(max(span[0], self.floor)), min(math.ceil(span[1]), 307) + 1)
        multiples = (1, 5, 2) if pixels / (span[1] - span[0]) > 150 else (1,)
        values = [0.0, *(float(f"{times}e{power}") for times in multiples for power in powers)]
        wanted = [(value, display.brief(value).replace("-", "−")) for value in values]
        low, high = (float(self.value(end)) for end in span)
        if span[1] - span[0] < 1 and high - low > 1e-290:  # too close in for round multiples
            wanted = LINEAR.ticks((low, high), pixels, is_horizontal)
        shown = [tick for tick in wanted if tick[0] == 0 or self.position(tick[0]) > self.floor]
        return self._kept_apart(shown, span, pixels, is_horizontal)


@dataclass(frozen=True, eq=False)
class Rank(Scale):
    """A quantile scale: equal widths hold equal numbers of rows. The ticks are still scores."""

    scores: Floats
    shares: Floats
    """The share of the rows under each of `scores`, with half of those tied at it."""

    def position(self, value: Amount) -> Amount:
        # Between scores that floats can barely tell apart, the slope overflows.
        return np.clip(np.interp(value, self.scores, self.shares), self.shares[0], self.shares[-1])

    def value(self, position: Amount) -> Amount:
        return np.interp(position, self.shares, self.scores)

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        positions = np.linspace(*span, max(int(pixels / 70), 2) + 2)[1:-1].tolist()
        slack = 15 / pixels * (span[1] - span[0])
        wanted = [self._round(position, slack) for position in positions]
        return self._kept_apart(wanted, span, pixels, is_horizontal)

    def _round(self, position: float, slack: float) -> tuple[float, str]:
        """Return the shortest number that is about at this position, and its label."""
        for digits in range(1, 16):
            value = float(f"{self.value(position):.{digits}g}")
            if abs(self.position(value) - position) <= slack:
                break
        label = display.brief(value) if digits <= 4 else display.in_full(value)
        return value, label.replace("-", "−")


def spacings(ranking: Ranking) -> list[Spacing]:
    """Return the spacings that these scores can be drawn on."""
    low, high = _range(ranking)
    is_possible = {
        Spacing.LINEAR: True,
        Spacing.LOG: 0 <= low < high,
        Spacing.LOGIT: ranking.is_probability,
        Spacing.RANK: low < high,
    }
    return [spacing for spacing in Spacing if is_possible[spacing]]


def choose_spacing(ranking: Ranking, wanted: Spacing | None = None) -> Spacing:
    """Return `wanted` if the scores allow it, or else the plainest that shows both classes."""
    possible = spacings(ranking)
    if wanted and wanted in possible:
        return wanted
    if _is_piled_up(ranking):
        return Spacing.LOGIT
    linear = _quartile_share(ranking, Spacing.LINEAR)
    curved = Spacing.LOGIT if ranking.is_probability else Spacing.LOG
    # People know their way around 0 to 1, so probabilities leave it only when they must.
    is_crowded = linear < (_CRAMPED if ranking.is_probability else _ROOMY)
    enough = max(1.5 * linear, _CRAMPED)
    if is_crowded and curved in possible and _quartile_share(ranking, curved) > enough:
        return curved
    return Spacing.RANK if linear < _CRAMPED and Spacing.RANK in possible else Spacing.LINEAR


def _is_piled_up(ranking: Ranking) -> bool:
    """Whether nine in ten probabilities would share the end bars of a linear axis."""
    if not ranking.is_probability:
        return False
    inside = ranking.at(0.02).flagged - ranking.at(0.98).flagged
    return bool(ranking.total > 100 and 0 < inside < 0.1 * ranking.total)


def _quartile_share(ranking: Ranking, spacing: Spacing) -> float:
    """Return the narrower class's interquartile range, as a share of the axis."""
    axis, shares = _AXES[spacing](ranking, ""), [1.0]
    for cuts in _finite(ranking):
        if len(cuts) > _FEW_ROWS:
            quartiles = ranking.sign * cuts[[len(cuts) // 4, 3 * len(cuts) // 4]]
            first, third = map(axis.unit, axis.position(quartiles).tolist())
            if first != third:  # no axis spreads ties
                shares.append(abs(third - first))
    return min(shares)


def score_axis(ranking: Ranking, label: str, wanted: Spacing | None = None) -> Axis:
    return _AXES[choose_spacing(ranking, wanted)](ranking, label)


def _finite(ranking: Ranking) -> list[Floats]:
    """Return the finite cuts, ascending, of each class that has any."""
    sides = (side.scores for side in ranking.sides)
    finite = (cuts[cuts.searchsorted(-_HUGE) : cuts.searchsorted(_HUGE)] for cuts in sides)
    return [cuts for cuts in finite if len(cuts)]


def _range(ranking: Ranking, trim: float = 0) -> Span:
    """Return the range of the scores, less the share `trim` at each end of each class."""
    ends = []
    for cuts in _finite(ranking):
        trimmed = math.ceil(trim * len(cuts)) if len(cuts) > _FEW_ROWS else 0
        ends += [ranking.sign * float(cuts[end]) for end in (trimmed, -1 - trimmed)]
    return min(ends, default=0.0), max(ends, default=0.0)


def _linear_axis(ranking: Ranking, label: str) -> Axis:
    """Return an axis over the scores' range, less any few outliers that would flatten the rest."""
    least, most = low, high = _range(ranking)
    core_low, core_high = _range(ranking, 0.02)
    if core_high > core_low:
        fence = core_high - core_low
        low = low if low > core_low - fence else core_low - fence / 2
        high = high if high < core_high + fence else core_high + fence / 2
    if least >= 0 and most <= 1 and (high - low > 0.3 or most == least):
        low, high = 0, 1
    if high - low <= max(abs(high) * 1e-9, 1e-290):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    axis = Axis(label, padded(low, high))
    reach = max(-1e6, min(0, axis.unit(least) * 1.03)), min(1e6, max(1, axis.unit(most) * 1.03))
    return Axis(label, axis.span, reach=reach)


def _log_axis(ranking: Ranking, label: str) -> Axis:
    above_zero = (
        cuts[cuts.searchsorted(0, "right") :] if ranking.sign > 0 else cuts[: cuts.searchsorted(0)]
        for cuts in _finite(ranking)
    )
    ends = [math.log10(abs(cuts[end])) for cuts in above_zero if len(cuts) for end in (0, -1)]
    low, high = min(ends), max(ends)
    if high - low < 1e-9:
        low, high = low - 0.5, high + 0.5
    floor = low - 0.08 * (high - low)
    span = padded(floor if _range(ranking)[0] == 0 else low, high)
    return Axis(_("{label}, log axis", label=label), span, Log(floor))


def _logit_axis(ranking: Ranking, label: str) -> Axis:
    inner = [
        cuts[cuts.searchsorted(0, "right") : cuts.searchsorted(1)] for cuts in _finite(ranking)
    ]
    ends = [0.1, 0.9, *(cuts[end] for cuts in inner if len(cuts) for end in (0, -1))]
    positions = Logit((-36, 36)).position(np.array(ends))
    limits = padded(float(positions.min()), float(positions.max()), 0.04)
    return Axis(_("{label}, logit axis", label=label), padded(*limits), Logit(limits))


def _rank_axis(ranking: Ranking, label: str) -> Axis:
    picks = (
        cuts[np.linspace(0, len(cuts) - 1, _KNOTS).round().astype(int)] for cuts in _finite(ranking)
    )
    knots = np.unique(np.concatenate(list(picks)))
    twice_under = sum(side.below(knots) + side.below(knots, "right") for side in ranking.sides)
    shares = twice_under / (2 * ranking.total)
    # One more knot at each end, so that a drag can pass the last score.
    span, step = padded(0, 1), (knots[-1] - knots[0]) / _KNOTS
    before, beyond = np.nextafter([knots[0] - step, knots[-1] + step], [-np.inf, np.inf])
    knots, shares = np.r_[before, knots, beyond], np.r_[span[0], shares, span[1]]
    scale = Rank(knots, shares) if ranking.sign > 0 else Rank(-knots[::-1], 1 - shares[::-1])
    return Axis(_("{label}, spaced by rank", label=label), span, scale)


_AXES = {
    Spacing.LINEAR: _linear_axis,
    Spacing.LOG: _log_axis,
    Spacing.LOGIT: _logit_axis,
    Spacing.RANK: _rank_axis,
}
