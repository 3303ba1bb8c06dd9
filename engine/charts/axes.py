"""Axes, their scales, and the view that turns values into pixels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base import display
from ..base.arrays import Amount, Floats
from ..metrics.scales import ScoreScale
from .shapes import LETTER_WIDTH

Span = tuple[float, float]
Zoom = tuple[Span, Span]
UNZOOMED: Zoom = (0, 1), (0, 1)
Ticks = list[tuple[float, str]]
_MAX_PIXEL = 1e7  # pixels; painters misbehave on coordinates much beyond


def round_step(least: float) -> float:
    """Return the smallest of 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= least * (1 - 1e-9))


def multiples(step: float, low: float, high: float) -> Floats:
    """Return the multiples of `step` that cover `low` to `high`, as a person would type them."""
    numbers = range(math.floor(low / step), math.ceil(high / step) + 1)
    return np.array([float(f"{number * step:.15g}") for number in numbers])


class Scale:
    """A linear scale, and the base of the others. A *position* is a value after its scale."""

    def position(self, value: Amount) -> Amount:
        return value

    def value(self, position: Amount) -> Amount:
        return position

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        step = round_step((span[1] - span[0]) * (42 if is_horizontal else 30) / max(pixels, 42))
        while True:
            values = [
                value for value in multiples(step, *span).tolist() if span[0] <= value <= span[1]
            ]
            room = step / (span[1] - span[0]) * pixels
            for unit, letter in ((1, ""), (1e3, "k"), (1e6, "M")):
                labels = [f"{value / unit:,.13g}{letter}" if value else "0" for value in values]
                fits = max(map(len, labels), default=0) * LETTER_WIDTH + 14 <= room
                if (fits or not is_horizontal or len(values) < 2) and (unit == 1 or step >= unit):
                    signed = (display.localised(label).replace("-", "−") for label in labels)
                    return list(zip(values, signed, strict=True))
            step = round_step(1.5 * step)

    def _kept_apart(self, wanted: Ticks, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        """Return the tick of each labelled value that is in view, and clear of those before it."""
        ticks: Ticks = []
        for value, label in wanted:
            position = float(self.position(value))
            is_clear = all(
                abs(position - other) / (span[1] - span[0]) * pixels
                > (len(label + text) * LETTER_WIDTH / 2 + 16 if is_horizontal else 22)
                for other, text in ticks
            )
            if span[0] <= position <= span[1] and is_clear:
                ticks.append((position, label))
        return ticks


class _ProportionScale(Scale):
    """A scale for proportions, stretched near 0 and 1."""

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        tails = [*(10.0**-power for power in range(1, 16)), 0.2, 0.05, 0.3, 0.4, 0.02]
        values = [0.5, *(float(f"{end:.15g}") for tail in tails for end in (tail, 1 - tail))]
        low, high = (float(self.value(end)) for end in span)
        linear = LINEAR.ticks((low, max(high, low + 1e-12)), pixels, is_horizontal)
        values += [value for value, _label in linear]
        wanted = [(value, self._label(value)) for value in values if not self._is_past_end(value)]
        return self._kept_apart(wanted, span, pixels, is_horizontal)

    def _is_past_end(self, value: float) -> bool:
        return self.position(value) in (self.position(value / 2), self.position((1 + value) / 2))

    def _label(self, value: float) -> str:
        label = f"1 − {1 - value:.0e}" if 0 < 1 - value < 5e-5 else f"{value:.6g}"
        return display.localised(label)


@dataclass(frozen=True)
class Logit(_ProportionScale):
    limits: Span
    """The positions of exactly 0 and 1, which have no logit."""

    def position(self, value: Amount) -> Amount:
        return np.clip(ScoreScale.LOGIT.from_probability(value), *self.limits)

    def value(self, position: Amount) -> Amount:
        share = 1 / (1 + np.exp(-np.clip(position, -700, 700)))
        share = np.where(position > self.limits[1], 1 + 1e-15, share)
        return np.where(position > self.limits[0], share, 0.0)[()]


class Probit(_ProportionScale):
    _POSITIONS = np.linspace(-6, 6, 2401)
    _SHARES = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _POSITIONS.tolist()])

    def position(self, value: Amount) -> Amount:
        return np.interp(value, self._SHARES, self._POSITIONS)

    def value(self, position: Amount) -> Amount:
        return np.interp(position, self._POSITIONS, self._SHARES)


@dataclass(frozen=True)
class Named(Scale):
    """A categorical scale, with a name in the middle of each unit."""

    names: Sequence[str]
    most_letters: int = 14
    line_height: int = 15

    def ticks(self, span: Span, pixels: float, is_horizontal: bool) -> Ticks:
        low, high = sorted(span)
        room = pixels / (high - low)
        fitting = int(room / LETTER_WIDTH)
        # Every name, cut short, while that leaves a word; past that, some names in full.
        letters = fitting if is_horizontal and fitting >= 6 else self.most_letters
        longest = min(letters, max(map(len, self.names)))
        stride = math.ceil((longest * LETTER_WIDTH if is_horizontal else self.line_height) / room)
        first = math.ceil(max(0, low - 0.5) / stride) * stride
        shown = range(first, min(len(self.names), math.floor(high - 0.5) + 1), stride)
        return [(index + 0.5, display.shorten(self.names[index], letters)) for index in shown]


LINEAR = Scale()


@dataclass(frozen=True)
class Axis:
    label: str
    span: Span
    """The positions shown before any zoom, from the left or from the bottom."""
    scale: Scale | None = LINEAR
    """The scale; with `None` the axis has no ticks and does not zoom."""
    reach: Span = (0, 1)
    """The limits of panning, in units where `span` runs from 0 to 1."""

    @property
    def finest(self) -> float:
        """The narrowest view, in the same units, that floats can still tell apart."""
        low, high = self.span
        return max(1e-6, 1e-11 * max(abs(low), abs(high)) / abs(high - low))

    def position(self, value: Amount) -> Amount:
        return (self.scale or LINEAR).position(value)

    def value(self, position: Amount) -> Amount:
        return (self.scale or LINEAR).value(position)

    def at(self, unit: float) -> float:
        """Return the position at a fraction of `span`."""
        return self.span[0] + unit * (self.span[1] - self.span[0])

    def unit(self, position: float) -> float:
        """Return a position as a fraction of `span`."""
        return (position - self.span[0]) / (self.span[1] - self.span[0])


def padded(low: float, high: float, by: float = 0.03) -> Span:
    return low - by * (high - low), high + by * (high - low)


@dataclass(frozen=True)
class View:
    """The part of a chart that is on show, and its size in pixels."""

    x_axis: Axis
    y_axis: Axis
    width: float
    height: float
    x_zoom: Span = (0, 1)
    y_zoom: Span = (0, 1)

    @property
    def x_span(self) -> Span:
        return self.x_axis.at(self.x_zoom[0]), self.x_axis.at(self.x_zoom[1])

    @property
    def y_span(self) -> Span:
        return self.y_axis.at(self.y_zoom[0]), self.y_axis.at(self.y_zoom[1])

    def x(self, value: Amount) -> Amount:
        return _pixels(self.x_axis.position(value), self.x_span, self.width)

    def y(self, value: Amount) -> Amount:
        return self.height - _pixels(self.y_axis.position(value), self.y_span, self.height)

    def x_value(self, pixel: Amount) -> Amount:
        low, high = self.x_span
        return self.x_axis.value(low + pixel / self.width * (high - low))

    def y_value(self, pixel: Amount) -> Amount:
        low, high = self.y_span
        return self.y_axis.value(high - pixel / self.height * (high - low))

    def x_ticks(self) -> Ticks:
        """Return the pixel and the label of each tick that fits."""
        scale = self.x_axis.scale
        ticks = scale.ticks(self.x_span, self.width, True) if scale else []
        placed = [
            (float(_pixels(position, self.x_span, self.width)), label) for position, label in ticks
        ]
        return [(x, label) for x, label in placed if _fits_around(label, x, self.width)]

    def y_ticks(self) -> Ticks:
        scale, height = self.y_axis.scale, self.height
        ticks = scale.ticks(self.y_span, height, False) if scale else []
        placed = [
            (height - float(_pixels(position, self.y_span, height)), label)
            for position, label in ticks
        ]
        return [(y, label) for y, label in placed if y >= 1]  # any higher, the edge would cut it


def _fits_around(label: str, x: float, width: float) -> bool:
    return len(label) * LETTER_WIDTH / 2 <= min(x, width - x) + 4


def _pixels(position: Amount, span: Span, pixels: float) -> Amount:
    with np.errstate(over="ignore"):
        shares = np.subtract(position, span[0]) / (span[1] - span[0])
        return np.minimum(np.maximum(shares * pixels, -_MAX_PIXEL), _MAX_PIXEL)
