"""Each class's scores in a lane of its own, so that a rare class is as visible as a common one."""

from typing import NamedTuple

import numpy as np

from .. import words
from ..analysis import Analysis
from ..arrays import Floats, Weights
from ..binary.metrics import cell_of
from ..problems import Problem
from ..statistics.bootstrap import Optimism
from .axes import LINEAR, Axis, Span, View, multiples, round_step
from .chart import ThresholdChart, grid, line_x, score_axis
from .shapes import LETTER_WIDTH, Boxes, Dot, Line, Rect, Shape, Text

_HEADER = 20  # pixels above the lanes, for the two predictions
_CAPTION = 17  # pixels at the top of a lane, for its name


class _Bins(NamedTuple):
    view: View
    values: Floats
    pixels: Floats
    running: list[Weights]
    """Each class's weight to the left of each edge."""


class Histogram(ThresholdChart):
    title = "Scores"

    def __init__(
        self,
        analysis: Analysis,
        is_log: bool = False,
        is_logit: bool = False,
        optimism: Optimism | None = None,
    ) -> None:
        if analysis.ranking.is_hard:
            raise Problem(
                f"“{analysis.name}” holds hard predictions. With no scores there is no threshold "
                "to move, and there are no curves."
            )
        super().__init__(analysis)
        self.is_log, self.band = is_log, optimism.thresholds if optimism else None
        self.x = score_axis(analysis, analysis.name, is_logit)
        self.y = Axis("", (0, 1), None)
        self.names = [words.shorten(name, 24) for name in analysis.evaluation.class_names]
        self.legend = [("where a tuned cut could have landed", "faint")] if optimism else []
        self._binned: _Bins | None = None

    def _bins(self, view: View) -> _Bins:
        if self._binned is None or self._binned.view != view:
            rows = sum(len(side.scores) for side in self.ranking.sides)
            most = (
                view.width / 7 if view.x_zoom != (0, 1) else min(view.width / 7, 24 + 2 * rows**0.5)
            )
            low, high = view.x_span
            positions = multiples(round_step((high - low) / max(most, 1)), low, high)
            values = (self.x.scale or LINEAR).value(positions)
            cuts = self.ranking.sign * values
            top = self.ranking.extent[1]  # exactly 1.0 belongs in the last bar, not beyond it
            cuts[cuts == top] = np.nextafter(top, np.inf)
            left = [side.below(cuts) for side in self.ranking.sides]
            if self.ranking.sign < 0:
                left = [s.total - below for s, below in zip(self.ranking.sides, left, strict=True)]
            self._binned = _Bins(view, values, (positions - low) / (high - low) * view.width, left)
        return self._binned

    def _lane(self, view: View, lane: int) -> Span:
        """Its top and its floor."""
        height = (view.height - _HEADER) / 2
        return _HEADER + lane * height, _HEADER + (lane + 1) * height - (0 if lane else 3)

    def backdrop(self, view: View) -> list[Shape]:
        floors = [(0.0, self._lane(view, lane)[1], view.width, 1.0) for lane in (0, 1)]
        shapes = [*grid(view), Boxes(floors, "border")]
        if self.band:
            low, high = (line_x(view, end) for end in self.band)
            shapes.append(Boxes([(low, _HEADER, max(high - low, 2), view.height)], "faint", 0.3))
        return shapes

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        x, flags_right = line_x(view, analysis.threshold), self.ranking.sign > 0
        shapes: list[Shape] = []
        for lane in (0, 1):
            cells = cell_of(not lane, not flags_right), cell_of(not lane, flags_right)
            counts = [getattr(analysis.counts, cell) for cell in cells]
            bars = self._bars(view, lane, x, counts[0])
            shapes += map(Boxes, bars, cells)
            labels = [f"{c.upper()} {words.count(n)}" for c, n in zip(cells, counts, strict=True)]
            y = self._lane(view, lane)[0] + _CAPTION / 2
            shapes += _beside(view, x, y, labels, cells, is_bold=True)
            shapes += self._captions(view, lane, x)
        sides = self.names[::-1] if flags_right else self.names
        arrows = [f"← predicted {sides[0]}", f"predicted {sides[1]} →"]
        shapes += _beside(view, x, 9, arrows, ("muted", "muted"), is_bold=False)
        return [*shapes, Line.between((x, 9), (x, view.height), "text", 2), Dot(x, 9, "text", 7)]

    def _bars(self, view: View, lane: int, x: float, on_left: float) -> tuple[list[Rect], ...]:
        """Those left of the line and those right of it. One with rows on both sides is cut."""
        _, _, edges, running = self._bins(view)
        weights = np.diff(running[lane])
        top, floor = self._lane(view, lane)
        sizes = (
            np.log1p(weights / (weights[weights > 0].min(initial=1) or 1))
            if self.is_log
            else weights
        )
        heights = np.maximum(sizes / (sizes.max() or 1) * (floor - top - _CAPTION), 1.5)
        left: list[Rect] = []
        right: list[Rect] = []
        pixels, before = edges.round().tolist(), running[lane].tolist()
        slack = 1e-12 * on_left if isinstance(on_left, float) else 0
        for at in np.flatnonzero(weights).tolist():
            start, end, height = pixels[at], pixels[at + 1] - 1, float(heights[at])
            if before[at + 1] <= on_left + slack:
                split = end
            else:
                split = start if before[at] >= on_left - slack else min(max(x, start), end)
            if split > start:
                left.append((start, floor - height, split - start, height))
            if split < end:
                right.append((split, floor - height, end - split, height))
        return left, right

    def _captions(self, view: View, lane: int, x: float) -> list[Shape]:
        """The lane's class and scale, and how much of it is out of view."""
        running, total = self._bins(view).running[lane], self.ranking.sides[lane].total
        top, floor = self._lane(view, lane)
        tallest = words.count(np.diff(running).max())
        name = f"True {self.names[lane]} · tallest bar {tallest}{' · log' * self.is_log}"
        if (len(name) + 14) * LETTER_WIDTH > max(x, view.width - x):
            name = f"True {self.names[lane]}"
        is_left = x > min((len(name) + 14) * LETTER_WIDTH, view.width / 2)
        y = top + _CAPTION / 2
        shapes: list[Shape] = [
            Text(4, y, name, "text") if is_left else Text(view.width - 4, y, name, "text", "end")
        ]
        if running[0] > 1e-12 * total:
            shapes.append(Text(4, floor - 12, f"← {words.count(running[0])} more", has_halo=True))
        if total - running[-1] > 1e-12 * total:
            beyond = f"{words.count(total - running[-1])} more →"
            shapes.append(Text(view.width - 4, floor - 12, beyond, anchor="end", has_halo=True))
        return shapes

    def describe(self, view: View, x: float, y: float) -> str:
        bins = self._bins(view)
        at = min(max(int(bins.pixels.searchsorted(x)), 1), len(bins.pixels) - 1)
        low, high = map(words.brief, bins.values[at - 1 : at + 1].tolist())
        amounts = (
            f"{words.count(weights[at] - weights[at - 1])} true {name}"
            for name, weights in zip(self.names, bins.running, strict=True)
        )
        return f"Scores {low} to {high}: {', '.join(amounts)}"


def _beside(
    view: View, x: float, y: float, texts: list[str], inks: tuple[str, str], is_bold: bool
) -> list[Shape]:
    """A text on each side of the line, where there is room for it."""
    left, right = (12 + len(text) * LETTER_WIDTH for text in texts)
    before = Text(x - 11, y, texts[0], inks[0], "end", is_bold)
    after = Text(x + 11, y, texts[1], inks[1], "start", is_bold)
    return [text for text, fits in ((before, x > left), (after, view.width - x > right)) if fits]
