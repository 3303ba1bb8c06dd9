"""Each class's scores in a lane of its own, so that a rare class is as visible as a common one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.rows import InRange, Selection
from ..base import display
from ..base.arrays import Floats, Weights
from ..base.errors import Problem
from ..base.translation import N_, _, ngettext
from ..decisions.optimism import Optimism
from ..metrics.counts import cell_of
from .axes import LINEAR, Axis, Span, View, multiples, round_step
from .chart import ThresholdChart, grid, line_x
from .lettering import text_width
from .score_axes import Spacing, score_axis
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
    title = N_("Scores")

    def __init__(
        self,
        analysis: Analysis,
        is_log: bool = False,
        spacing: Spacing | None = None,
        optimism: Optimism | None = None,
    ) -> None:
        if analysis.ranking.is_hard:
            raise Problem(
                _(
                    "“{model}” holds hard predictions. With no scores there is no threshold "
                    "to move, and there are no curves.",
                    model=analysis.name,
                )
            )
        super().__init__(analysis)
        self.is_log, self.band = is_log, optimism.thresholds if optimism else None
        names_itself = "score" in analysis.name.casefold()
        label = analysis.name if names_itself else _("Score ({model})", model=analysis.name)
        self.x = score_axis(self.ranking, label, spacing)
        self.y = Axis("", (0, 1), None)
        self.names = [display.shorten(name, 24) for name in analysis.evaluation.class_names]
        self.legend = [(_("where a tuned cut could have landed"), "faint")] if optimism else []
        self.remarks = [_("Bar heights are on a log scale.")] if is_log else []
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
        return [*grid(view), Boxes(floors, "border")]

    def _band(self, view: View) -> list[Shape]:
        if not self.band:
            return []
        low, high = (line_x(view, end) for end in self.band)
        return [Boxes([(low, _HEADER, max(high - low, 2), view.height)], "faint", 0.3)]

    def highlight(self, view: View, selection: Selection) -> list[Shape]:
        if not isinstance(selection, InRange):
            return []
        low, high = float(view.x(selection.low)), float(view.x(selection.high))
        return [Boxes([(low, 0, high - low, view.height)], "accent", 0.16)]

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        x, flags_right = line_x(view, analysis.threshold), self.ranking.sign > 0
        shapes = self._band(view)
        for lane in (0, 1):
            is_positive = lane == 0
            cells = cell_of(is_positive, not flags_right), cell_of(is_positive, flags_right)
            counts = [getattr(analysis.counts, cell) for cell in cells]
            shapes += map(Boxes, self._bars(view, lane, x, counts[0]), cells)
            labels = [f"{c.upper()} {display.count(n)}" for c, n in zip(cells, counts, strict=True)]
            y = self._lane(view, lane)[0] + _CAPTION / 2
            texts, taken = _beside(view, x, y, labels, cells)
            shapes += [*texts, *self._captions(view, lane, taken)]
        sides = self.names[::-1] if flags_right else self.names
        named = [_("predicted {name}", name=side) for side in sides]
        shapes += _on_own_sides(view, x, named)
        return [*shapes, Line.between((x, 9), (x, view.height), "text", 2), Dot(x, 9, "text", 7)]

    @property
    def unmarked_legend(self) -> Sequence[tuple[str, str]]:
        return ()

    def unmarked(self, view: View) -> list[Shape]:
        shapes: list[Shape] = []
        for lane, ink in enumerate(("tp", "tn")):
            bars, _none = self._bars(view, lane, view.width, self.ranking.sides[lane].total)
            shapes += [Boxes(bars, ink), *self._captions(view, lane, (view.width, view.width))]
        return shapes

    def _bars(self, view: View, lane: int, x: float, on_left: float) -> tuple[list[Rect], ...]:
        """Those left of the line and those right of it."""
        bins = self._bins(view)
        edges, running = bins.pixels, bins.running
        weights = np.diff(running[lane])
        top, floor = self._lane(view, lane)
        least = weights[weights > 0].min(initial=1) or 1
        size = (lambda weight: np.log1p(weight / least)) if self.is_log else np.asarray
        scale = (floor - top - _CAPTION) / (size(weights.max()) or 1)
        heights = (size(weights) * scale).tolist()

        def bar(start: float, end: float, height: float) -> Rect:
            return start, floor - max(height, 1.5), end - start, max(height, 1.5)

        left: list[Rect] = []
        right: list[Rect] = []
        pixels, before = edges.round().tolist(), running[lane].tolist()
        slack = 1e-12 * on_left if isinstance(on_left, float) else 0
        for at in np.flatnonzero(weights).tolist():
            start, end = pixels[at], pixels[at + 1] - 1
            if before[at + 1] <= on_left + slack:
                left.append(bar(start, end, heights[at]))
            elif before[at] >= on_left - slack:
                right.append(bar(start, end, heights[at]))
            else:  # cut at the line, with no part larger than its rows deserve
                split = min(max(x, start + 1), end - 1)
                for bars, low, high, weight in (
                    (left, start, split, on_left - before[at]),
                    (right, split, end, before[at + 1] - on_left),
                ):
                    dense = min(weight * (end - start) / max(high - low, 1), weights[at])
                    bars.append(bar(low, high, float(size(dense) * scale)))
        return left, right

    def _captions(self, view: View, lane: int, taken: Span) -> list[Shape]:
        """The lane's class and size, clear of the pixels `taken`; and what is out of view."""
        running, total = self._bins(view).running[lane], self.ranking.sides[lane].total
        top, floor = self._lane(view, lane)
        room = max(taken[0], view.width - taken[1])
        name = _("Actual {name}", name=self.names[lane])
        sized = ngettext(
            "Actual {name} · {n} row",
            "Actual {name} · {n} rows",
            total,
            name=self.names[lane],
            n=display.count(total),
        )
        name = sized if len(sized) * LETTER_WIDTH < room else name
        y = top + _CAPTION / 2
        shapes: list[Shape] = []
        if len(name) * LETTER_WIDTH < taken[0]:
            shapes.append(Text(4, y, name, "text"))
        elif len(name) * LETTER_WIDTH < room:
            shapes.append(Text(view.width - 4, y, name, "text", "end"))
        y = min(y + _CAPTION, floor - 8)
        if running[0] > 1e-12 * total:
            before = ngettext(
                "← {n} row out of view",
                "← {n} rows out of view",
                running[0],
                n=display.count(running[0]),
            )
            shapes.append(Text(4, y, before, has_halo=True))
        if total - running[-1] > 1e-12 * total:
            rest = total - running[-1]
            beyond = ngettext(
                "{n} row out of view →", "{n} rows out of view →", rest, n=display.count(rest)
            )
            shapes.append(Text(view.width - 4, y, beyond, anchor="end", has_halo=True))
        return shapes

    def describe(self, view: View, x: float, y: float) -> str:
        bins = self._bins(view)
        at = min(max(int(bins.pixels.searchsorted(x)), 1), len(bins.pixels) - 1)
        low, high = map(display.brief, bins.values[at - 1 : at + 1].tolist())
        positives, negatives = (weights[at] - weights[at - 1] for weights in bins.running)
        return _(
            "Scores {low} to {high}: {positives} actual {positive}, {negatives} actual {negative}",
            low=low,
            high=high,
            positives=display.count(positives),
            positive=self.names[0],
            negatives=display.count(negatives),
            negative=self.names[1],
        )


def _on_own_sides(view: View, x: float, texts: list[str]) -> list[Shape]:
    """A text for each side of the line. One that has no room on its own side is left out."""
    sides = (
        (Text(x - 11, 9, texts[0], anchor="end"), x),
        (Text(x + 11, 9, texts[1]), view.width - x),
    )
    return [text for text, room in sides if 12 + text_width(text.text) <= room]


def _beside(
    view: View, x: float, y: float, texts: list[str], inks: tuple[str, str]
) -> tuple[list[Shape], Span]:
    """A count for each side of the line, and the pixels that they take.

    Near an edge, both go on the side that has room, and an arrow says which is which.
    """
    left, right = (12 + len(text) * (LETTER_WIDTH + 0.5) for text in texts)
    before = Text(x - 11, y, texts[0], inks[0], "end", is_bold=True)
    after = Text(x + 11, y, texts[1], inks[1], "start", is_bold=True)
    if x < left:
        before = replace(before, x=x + 11, text=f"← {texts[0]}", anchor="start")
        after = replace(after, x=x + left + 26, text=f"{texts[1]} →")
        return [before, after], (x, x + left + right + 30)
    if view.width - x < right:
        after = replace(after, x=x - 11, text=f"{texts[1]} →", anchor="end")
        before = replace(before, x=x - right - 26, text=f"← {texts[0]}")
        return [before, after], (x - left - right - 30, x)
    return [before, after], (x - left, x + right)
