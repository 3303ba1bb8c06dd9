"""Each class's scores in a lane of its own, so that a rare class is as visible as a common one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Floats, Weights
from ...base.errors import Problem
from ...base.translation import N_, _, ngettext
from ...charts.axes import Axis, Span, View, multiples, round_step
from ...charts.chart import HANDLE_REACH, ThresholdChart, band_shade, grid, grip, line_x, shade
from ...charts.score_axes import Spacing, score_axis
from ...charts.shapes import LETTER_WIDTH, Boxes, Rect, Shape, Text
from ...decisions.bands import BAND_CELLS, ZONES, Band, band_cell_of, zone_name
from ...decisions.optimism import Optimism
from ...metrics.counts import cell_of
from ...metrics.sorted_scores import SortedScores
from ..rows.selections import InRange
from .line_labels import counts_beside, predicted_sides, zone_labels

_HEADER = 20  # pixels above the lanes, for the two predictions
_CAPTION = 17  # pixels at the top of a lane, for its name
_STRIP = 0.26  # the share of the height for rows with no label


class _Bars:
    """One class's bars. They are laid out once, and a drag cuts only those under its lines."""

    def __init__(self, edges: Floats, running: Weights, lane: Span, is_log: bool) -> None:
        weights, (top, self._floor) = np.diff(running), lane
        least = weights[weights > 0].min(initial=1) or 1
        size = (lambda weight: np.log1p(weight / least)) if is_log else np.asarray
        scale = (self._floor - top - _CAPTION) / (size(weights.max()) or 1)

        def height(weight: Floats | float) -> Floats:
            return np.asarray(np.maximum(size(weight) * scale, 1.5))

        self._height = height
        filled, pixels = np.flatnonzero(weights), edges.round()
        self._before, self._after = running[filled].tolist(), running[filled + 1].tolist()
        starts, heights = pixels[filled], self._height(weights[filled])
        sides = starts, self._floor - heights, pixels[filled + 1] - 1 - starts, heights
        self._whole: list[Rect] = list(zip(*(side.tolist() for side in sides), strict=True))

    def between(self, lines: Sequence[tuple[float, float]]) -> list[list[Rect]]:
        """Return the bars between some lines, each given as a pixel and the weight to its left."""
        parts: list[list[Rect]] = [[] for _part in range(len(lines) + 1)]
        on_left = [weight for _x, weight in lines]
        # Sums of sampling weights differ by their rounding.
        slack = 1e-12 * on_left[-1] if lines and isinstance(on_left[-1], float) else 0
        index = 0
        while index < len(self._whole):
            last = bisect_left(on_left, self._after[index] - slack)
            first = min(bisect_right(on_left, self._before[index] + slack), last)
            if first == last:
                limit = on_left[first] + slack if first < len(lines) else np.inf
                end = max(bisect_right(self._after, limit), index + 1)
                parts[first] += self._whole[index:end]
                index = end
            else:
                for part, piece in enumerate(self._cut(index, lines[first:last]), first):
                    parts[part] += piece
                index += 1
        return parts

    def _cut(self, index: int, lines: Sequence[tuple[float, float]]) -> Iterator[list[Rect]]:
        """Yield a bar's piece, if any, between each two lines. None is larger than its rows."""
        start, _top, width, _height = self._whole[index]
        before, after, end = self._before[index], self._after[index], start + width
        cuts = [(min(max(x, start + 1), end - 1), weight) for x, weight in lines]
        for (low, under), (high, up_to) in pairwise([(start, before), *cuts, (end, after)]):
            dense = max(up_to - under, 0) * width / max(high - low, 1)
            height = float(self._height(min(dense, after - before)))
            yield [(low, self._floor - height, high - low, height)] if up_to > under else []


class _Bins(NamedTuple):
    view: View
    values: Floats
    pixels: Floats
    running: list[Weights]
    """The cumulative weight of each lane to the left of each edge."""
    bars: list[_Bars]


class Histogram(ThresholdChart):
    title = N_("Scores")

    def __init__(
        self,
        analysis: Analysis,
        is_log: bool = False,
        spacing: Spacing | None = None,
        optimism: Optimism | None = None,
    ) -> None:
        if analysis.is_hard:
            raise Problem(
                _(
                    "“{model}” holds hard predictions. With no scores there is no threshold "
                    "to move, and there are no curves.",
                    model=analysis.name,
                )
            )
        super().__init__(analysis)
        self.is_log, self.tuned_range = is_log, optimism.thresholds if optimism else None
        names_itself = "score" in analysis.name.casefold()
        label = analysis.name if names_itself else _("Score ({model})", model=analysis.name)
        self.unlabelled, shown = analysis.evaluation.unlabelled_cuts[analysis.model], self.ranking
        if len(self.unlabelled) > len(shown.negatives.scores):  # they may lie where no label does
            shown = replace(shown, negatives=SortedScores(self.unlabelled, None))
        self.x = score_axis(shown, label, spacing)
        self.y = Axis("", (0, 1), None)
        self.names = [display.shorten(name, 24) for name in analysis.evaluation.class_names]
        self.legend = [(_("where a tuned cut could have landed"), "faint")] if optimism else []
        self.remarks = [_("Bar heights are on a log scale.")] if is_log else []
        self.is_estimated = analysis.dataset.strata is not None
        self._binned: _Bins | None = None

    def _bins(self, view: View) -> _Bins:
        if self._binned is None or self._binned.view != view:
            rows = sum(len(side.scores) for side in self.ranking.sides)
            max_bins = view.width / 7
            if view.x_zoom == (0, 1):
                max_bins = min(max_bins, 24 + 2 * rows**0.5)
            low, high = view.x_span
            positions = multiples(round_step((high - low) / max(max_bins, 1)), low, high)
            values = self.x.value(positions)
            cuts = self.ranking.sign * values
            top = self.ranking.extent[1]  # exactly 1.0 belongs in the last bar, not beyond it
            cuts[cuts == top] = np.nextafter(top, np.inf)
            sides = *self.ranking.sides, SortedScores(self.unlabelled, None)
            left = [side.below(cuts) for side in sides]
            if self.ranking.sign < 0:
                left = [side.total - below for side, below in zip(sides, left, strict=True)]
            edges = (positions - low) / (high - low) * view.width
            bars = [
                _Bars(edges, left[lane], self._lane(view, lane), self.is_log)
                for lane in self._lanes
            ]
            self._binned = _Bins(view, values, edges, left, bars)
        return self._binned

    @property
    def _lanes(self) -> range:
        """The positives', the negatives', and a strip for any rows that have no label."""
        return range(3 if len(self.unlabelled) else 2)

    def _lane(self, view: View, lane: int) -> Span:
        """Return the pixels of a lane's top and floor."""
        height = (view.height - _HEADER) * (1 - _STRIP * bool(len(self.unlabelled))) / 2
        floor = view.height if lane == self._lanes[-1] else _HEADER + (lane + 1) * height - 3
        return _HEADER + lane * height, floor

    def backdrop(self, view: View) -> list[Shape]:
        floors = [(0.0, self._lane(view, lane)[1], view.width, 1.0) for lane in self._lanes]
        strip = (self._bins(view).bars[lane].between([])[0] for lane in self._lanes[2:])
        return [*grid(view), Boxes(floors, "border"), *(Boxes(bars, "faint") for bars in strip)]

    def _tuned_range_shade(self, view: View) -> list[Shape]:
        if not self.tuned_range:
            return []
        low, high = (line_x(view, end) for end in self.tuned_range)
        return [Boxes([(low, _HEADER, max(high - low, 2), view.height)], "faint", 0.3)]

    def highlight(self, view: View, selection: object) -> list[Shape]:
        if not isinstance(selection, InRange):
            return []
        low, high = float(view.x(selection.low)), float(view.x(selection.high))
        return [shade(view, low, high, "accent", 0.16)]

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        if analysis.band:
            under = [*self._tuned_range_shade(view), *band_shade(view, analysis)]
            return [*under, *self._zones(view, analysis.band)]
        x, flags_right = line_x(view, analysis.threshold), self.ranking.sign > 0
        shapes = self._tuned_range_shade(view)
        for lane in (0, 1):
            is_positive = lane == 0
            cells = cell_of(is_positive, not flags_right), cell_of(is_positive, flags_right)
            counts = [getattr(analysis.counts, cell) for cell in cells]
            shapes += map(Boxes, self._bins(view).bars[lane].between([(x, counts[0])]), cells)
            labels = [
                f"{cell.upper()} {display.count(count)}"
                for cell, count in zip(cells, counts, strict=True)
            ]
            y = self._lane(view, lane)[0] + _CAPTION / 2
            texts, taken = counts_beside(view, x, y, labels, cells)
            shapes += [*texts, *self._captions(view, lane, taken)]
        return [*shapes, *predicted_sides(view, x, self.names, self.ranking.sign), *grip(view, x)]

    def _zones(self, view: View, band: Band) -> list[Shape]:
        lines = line_x(view, band.low), line_x(view, band.high)
        zones = ZONES[:: self.ranking.sign]
        shapes: list[Shape] = []
        labels: list[Shape] = []
        for lane in (0, 1):
            cells = [band_cell_of(lane == 0, zone) for zone in zones]
            counts, inks = list(map(band.count, cells)), [BAND_CELLS[cell].ink for cell in cells]
            borders = [(lines[0], counts[0]), (lines[1], counts[0] + counts[1])]
            shapes += map(Boxes, self._bins(view).bars[lane].between(borders), inks)
            y = self._lane(view, lane)[0] + _CAPTION / 2
            texts = [
                Text(0, y, display.count(count), ink, is_bold=True)
                for count, ink in zip(counts, inks, strict=True)
            ]
            placed, taken = zone_labels(view, lines, texts)
            labels += [*placed, *self._captions(view, lane, taken)]
        names = [Text(0, 9, zone_name(zone)) for zone in zones]
        labels += zone_labels(view, lines, names, is_optional=True)[0]
        return [*shapes, *grip(view, lines[0]), *grip(view, lines[1]), *labels]

    def drags_rule_out(self, view: View, analysis: Analysis, start: float, x: float) -> bool:
        """Take the nearer line; of two that lie together, the one that is free to go there."""
        if analysis.band is None:
            return False
        low, high = line_x(view, analysis.band.low), line_x(view, analysis.band.high)
        if high - low <= HANDLE_REACH / 2 and abs(start - low) <= HANDLE_REACH:
            is_leftward = x < start
        else:
            is_leftward = start < (low + high) / 2
        return is_leftward == (self.ranking.sign > 0)

    @property
    def unmarked_legend(self) -> Sequence[tuple[str, str]]:
        return ()

    def unmarked(self, view: View) -> list[Shape]:
        shapes: list[Shape] = []
        for lane, ink in enumerate(("tp", "tn")):
            [bars] = self._bins(view).bars[lane].between([])
            shapes += [Boxes(bars, ink), *self._captions(view, lane, (view.width, view.width))]
        return shapes

    def _captions(self, view: View, lane: int, taken: Span) -> list[Shape]:
        """Label a lane's class and size, clear of the pixels `taken`, and its rows out of view."""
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
        if lane and len(self.unlabelled):
            shapes.append(self._strip_caption(view, taken[0]))
        y = max(y + 13, min(y + _CAPTION, floor - 8))  # never over the name
        before, beyond = running[0], total - running[-1]
        if before > 1e-12 * total:
            n = display.count(before)
            text = ngettext("← {n} row out of view", "← {n} rows out of view", before, n=n)
            shapes.append(Text(4, y, text, has_halo=True))
        if beyond > 1e-12 * total:
            n = display.count(beyond)
            text = ngettext("{n} row out of view →", "{n} rows out of view →", beyond, n=n)
            shapes.append(Text(view.width - 4, y, text, anchor="end", has_halo=True))
        return shapes

    def _strip_caption(self, view: View, room_on_left: float) -> Text:
        text = N_("No label · {count}")
        if self.is_estimated:
            text = N_("No label, and estimated above · {count}")
        text = _(text, count=display.count(len(self.unlabelled)))
        y = self._lane(view, 2)[0] + _CAPTION / 2
        if room_on_left > min(len(text) * LETTER_WIDTH, view.width / 2):
            return Text(4, y, text)
        return Text(view.width - 4, y, text, anchor="end")

    def describe(self, view: View, x: float, y: float) -> str:
        bins = self._bins(view)
        index = min(max(int(bins.pixels.searchsorted(x)), 1), len(bins.pixels) - 1)
        low, high = map(display.brief, bins.values[index - 1 : index + 1].tolist())
        positives, negatives, rest = (left[index] - left[index - 1] for left in bins.running)
        if len(self.unlabelled) and y > self._lane(view, 2)[0]:
            text = N_("Scores {low} to {high}: {count} with no label")
            return _(text, low=low, high=high, count=display.count(rest))
        return _(
            "Scores {low} to {high}: {positives} actual {positive}, {negatives} actual {negative}",
            low=low,
            high=high,
            positives=display.count(positives),
            positive=self.names[0],
            negatives=display.count(negatives),
            negative=self.names[1],
        )
