"""A scatter plot of the images, seen along the hyperplane so that it is a line."""

from dataclasses import replace

import numpy as np

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Mask
from ...base.translation import N_, _
from ...charts.axes import Axis, View, padded
from ...charts.chart import ThresholdChart, grid, grip, line_x
from ...charts.shapes import Boxes, Dot, Line, Rect, Shape
from ...metrics.thresholds import shortest_threshold
from ..threshold.line_labels import predicted_sides
from .hyperplane import Hyperplane, Points, cell_of_row

_LINE_REACH, _POINT_REACH = 7, 14  # pixels


class HyperplaneChart(ThresholdChart):
    """The images of one fold, since each fold has its own hyperplane.

    Positives are crosses and negatives dots, so that colour is not the only cue.
    """

    title = N_("The hyperplane")

    def __init__(self, analysis: Analysis, hyperplane: Hyperplane, fold: int) -> None:
        super().__init__(analysis)
        self.hyperplane, self.fold = hyperplane, hyperplane.folds[fold]
        self.points, self.length = hyperplane.points(self.fold, self.fold.rows), self.fold.length
        self.picked: Points | None = None
        distances, heights = self.points.scores / self.length, self.points.heights
        across = padded(distances.min(initial=-1), distances.max(initial=1), 0.06)
        low, high = padded(heights.min(initial=-1), heights.max(initial=1), 0.06)
        self.x = Axis(_("Signed distance: score ÷ length of the weights"), across)
        self.y = Axis(_("Along the hyperplane"), (low, high + (high - low) / 12))
        self.names = [display.shorten(name, 24) for name in analysis.evaluation.class_names]
        self.legend = [(cell.upper(), cell) for cell in ("tp", "fn", "fp", "tn")]
        self.remarks = self._remarks(fold)
        self._markers: tuple[View, list[list[Rect]]] | None = None

    def _remarks(self, fold: int) -> list[str]:
        shown, total = len(self.points.rows), len(self.hyperplane.digits.rows)
        folds = len(self.hyperplane.folds)
        counts = {"shown": display.count(shown), "total": display.count(total)}
        remarks = [_("Crosses are truly “{name}”.", name=self.names[0])]
        if folds > 1:
            text = N_("Drawn: {shown} of {total} images, from fold {fold} of {folds}.")
            remarks.append(_(text, fold=fold + 1, folds=folds, **counts))
        elif shown < total:
            remarks.append(_("Drawn: {shown} of {total} images.", **counts))
        return remarks

    def pick(self, row: int) -> None:
        if self.picked is None or self.picked.rows[0] != row:
            self.picked = self.hyperplane.points(self.fold, np.array([row]))

    def _boxes(self, view: View, which: Mask, ink: str) -> Boxes:
        if self._markers is None or self._markers[0] != view:
            points = self.points
            positions = np.column_stack(
                (view.x(points.scores / self.length), view.y(points.heights))
            )
            pairs = zip(positions.round().tolist(), points.is_positive.tolist(), strict=True)
            self._markers = view, [_marker(x, y, is_positive) for (x, y), is_positive in pairs]
        markers = self._markers[1]
        return Boxes(
            [box for index in np.flatnonzero(which).tolist() for box in markers[index]], ink
        )

    def backdrop(self, view: View) -> list[Shape]:
        """Draw every image as if it were predicted rightly. `marks` paints over the errors."""
        is_positive = self.points.is_positive
        negatives = replace(self._boxes(view, ~is_positive, "tn"), opacity=0.45)
        return [*grid(view), negatives, self._boxes(view, is_positive, "tp")]

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        points, sign = self.points, self.ranking.sign
        is_flagged = analysis.policy.reaches(points.scores, analysis.threshold)
        x = line_x(view, analysis.threshold / self.length)
        return [
            self._boxes(view, is_flagged & ~points.is_positive, "fp"),
            self._boxes(view, ~is_flagged & points.is_positive, "fn"),
            *predicted_sides(view, x, self.names, sign),
            *grip(view, x),
            *self._ring(view, analysis, x),
        ]

    def _ring(self, view: View, analysis: Analysis, line: float) -> list[Shape]:
        """Return a ring around the picked image, and a line from it to the threshold."""
        if self.picked is None:
            return []
        x = float(view.x(self.picked.scores[0] / self.length))
        y = float(view.y(self.picked.heights[0]))
        cell = cell_of_row(analysis, int(self.picked.rows[0]))
        to_threshold = Line.between((line, y), (x, y), "text", 1, dashed=True)
        return [to_threshold, Dot(x, y, "text", 9), Dot(x, y, cell, 6)]

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float]:
        distance = float(view.x_value(min(max(x, 0), view.width)))
        return self.analysis.model, shortest_threshold(self.ranking, distance * self.length)

    def is_on_line(self, view: View, x: float, threshold: float) -> bool:
        return abs(x - line_x(view, threshold / self.length)) <= _LINE_REACH

    def _nearest(self, view: View, x: float, y: float) -> int | None:
        points = self.points
        gaps = np.hypot(view.x(points.scores / self.length) - x, view.y(points.heights) - y)
        return int(gaps.argmin()) if gaps.min(initial=np.inf) <= _POINT_REACH else None

    def row_at(self, view: View, x: float, y: float) -> int | None:
        index = self._nearest(view, x, y)
        return None if index is None else int(self.points.rows[index])

    def describe(self, view: View, x: float, y: float) -> str:
        index = self._nearest(view, x, y)
        if index is None:
            return ""
        score = float(self.points.scores[index])
        return _(
            "An image of {name}, with score {score}. Click to take its score apart.",
            name=self.hyperplane.digits.name(int(self.points.rows[index])),
            score=display.brief(score),
        )


def _marker(x: float, y: float, is_positive: bool) -> list[Rect]:
    if is_positive:
        return [(x - 4, y - 1, 8, 2), (x - 1, y - 4, 2, 8)]
    return [(x - 2, y - 2, 4, 4)]
