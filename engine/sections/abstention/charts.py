"""Abstaining under a confidence: the error against the coverage, and the matrix of what is kept."""

import copy
import math
from dataclasses import replace
from functools import partial

import numpy as np

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Amount, Floats
from ...base.errors import Problem
from ...base.translation import N_, _, ngettext
from ...charts.axes import Axis, Named, View, padded
from ...charts.chart import Chart, grid, handle
from ...charts.palette import line_ink
from ...charts.shapes import Line, Shape
from ...charts.trace import trace
from ...metrics.abstention import Confidences, coverage_of, error_of
from ...metrics.counts import Counts
from ...metrics.multiclass import Confusion, Normalisation, one_vs_rest
from ...metrics.thresholds import shortest_threshold
from ..classes.matrix_chart import MatrixChart
from ..rows.selections import ClassPair
from .estimates import ByConfidence, least_of

_LEAST_COVERAGE_IN_VIEW = 0.05
"""The y axis ignores lower coverages, where one mistake would flatten the rest of the curve."""


def describe_least(analysis: Analysis) -> list[str]:
    """Return a sentence on the least confidence, if there is one."""
    least = analysis.least_confidence
    if least is None:
        return []
    return [_("Abstaining under a confidence of {least}.", least=display.in_full(least))]


def _to_pixels(view: View, _least: Amount, counts: Counts) -> tuple[Floats, Floats]:
    return view.x(coverage_of(counts)), view.y(error_of(counts))


class CoverageChart(Chart):
    """The risk-coverage curve. The threshold that a drag on it gives is a least confidence."""

    title = N_("Error against coverage")
    is_square = True

    def __init__(self, analysis: Analysis, confidences: Confidences) -> None:
        self.model, self.ranking = analysis.model, confidences.ranking
        if not self.ranking.total:
            raise Problem(_("There are no rows."))
        top = min(1.1 * self._highest_error(), 1) or 0.1
        self.x = Axis(_("Coverage (share of cases kept)"), padded(0, 1, 0.04))
        self.y = Axis(_("Error among those kept"), padded(0, top, 0.04), reach=(0, 1 / top))
        self._traced: tuple[View, Floats, Floats, Floats] | None = None

    def as_figure(self, analysis: Analysis) -> Chart:
        """Return a copy whose caption gives the least confidence, and no class's threshold."""
        figure = copy.copy(self)
        figure.is_draggable, figure.remarks = False, describe_least(analysis)
        return figure

    def _highest_error(self) -> float:
        sides = [side.scores for side in self.ranking.sides]
        counts = self.ranking.at(
            np.concatenate([scores[:: len(scores) // 200 + 1] for scores in sides])
        )
        return float(error_of(counts)[coverage_of(counts) >= _LEAST_COVERAGE_IN_VIEW].max())

    def _points(self, view: View) -> tuple[Floats, Floats, Floats]:
        """Return the confidences along the curve, and their x and y in pixels."""
        if self._traced is None or self._traced[0] != view:
            to_pixels = partial(_to_pixels, view)
            cuts = trace(self.ranking, to_pixels, view)[1:]  # with nothing kept there is no error
            self._traced = view, cuts, *to_pixels(cuts, self.ranking.at(cuts))
        return self._traced[1:]

    def backdrop(self, view: View) -> list[Shape]:
        _cuts, x, y = self._points(view)
        return [*grid(view), Line(x, y, line_ink(self.model))]

    def point_at(self, view: View, least: float) -> tuple[float, float]:
        """Return the pixel of a confidence, kept within the view so that it can be grabbed."""
        x, y = _to_pixels(view, least, self.ranking.at(least))
        return float(x), float(view.y(0) if math.isnan(y) else np.clip(y, 0, view.height))

    def marks(self, view: View, analysis: Analysis) -> list[Shape]:
        x, y = self.point_at(view, least_of(analysis))
        guides = Line(np.array([0, x, x]), np.array([y, y, view.height]), "muted", 1, True)
        return [guides, *handle(x, y, line_ink(self.model), 7)]

    def threshold_at(self, view: View, x: float, y: float) -> tuple[int, float]:
        """Choose by the coverage alone, so that the point never jumps on a jagged curve."""
        cuts, xs, _ys = self._points(view)
        return self.model, shortest_threshold(self.ranking, cuts[np.argmin(abs(xs - x))])

    def describe(self, view: View, x: float, y: float) -> str:
        least = self.threshold_at(view, x, y)[1]
        counts = self.ranking.at(least)
        return _(
            "Confidence ≥ {least}: coverage {coverage}, error {error}",
            least=display.in_full(least),
            coverage=display.percent(coverage_of(counts)),
            error=display.percent(error_of(counts)),
        )


class KeptMatrixChart(MatrixChart):
    """The confusion matrix, with a column for the abstained. Making it touches every row."""

    def __init__(
        self,
        analysis: Analysis,
        confidences: Confidences,
        by: Normalisation = "counts",
        errors_only: bool = False,
    ) -> None:
        classes, least = analysis.dataset.classes, least_of(analysis)
        square = np.pad(confidences.matrix_at(least), ((0, 1), (0, 0)))
        names = *classes, _("Abstained")
        confusion = Confusion(one_vs_rest(square), {}, {}, names, square, confidences.predicted)
        super().__init__(confusion, by, errors_only)
        self.size, self.title = len(classes), N_("Matrix of what is kept")
        self.y = replace(self.y, span=(self.size, 0), scale=Named(classes))
        self.remarks = describe_least(analysis)
        if errors_only:
            self.remarks.append(_("The diagonal is left out."))

    def backdrop(self, view: View) -> list[Shape]:
        """Return nothing: the cells are marks, so that a drag changes them and keeps the axes."""
        return []

    def unmarked(self, view: View) -> list[Shape]:
        x = float(view.x(self.size))
        return [*super().backdrop(view), Line.between((x, 0), (x, view.height), "muted", 1.5)]

    def pair_at(self, view: View, x: float, y: float) -> tuple[int, int]:
        true, predicted = super().pair_at(view, x, y)
        return min(true, self.size - 1), predicted

    def selection_at(self, view: View, x: float, y: float) -> ByConfidence:
        true, predicted = self.pair_at(view, x, y)
        is_kept = predicted < self.size
        return ByConfidence(is_kept, true, predicted if is_kept else None)

    def highlight(self, view: View, selection: object) -> list[Shape]:
        if not isinstance(selection, ByConfidence) or selection.true is None:
            return []
        column = self.size if selection.predicted is None else selection.predicted
        [outline] = super().highlight(view, ClassPair(selection.true, column))
        assert isinstance(outline, Line)
        return [replace(outline, width=3)]  # the cells are painted over it, and dim it

    def describe(self, view: View, x: float, y: float) -> str:
        true, predicted = self.pair_at(view, x, y)
        if predicted < self.size:
            return super().describe(view, x, y)
        rows = self.confusion.matrix[true]
        return ngettext(
            "Actual {true}, abstained: {n} row, {share} of the class",
            "Actual {true}, abstained: {n} rows, {share} of the class",
            rows[-1],
            true=self.confusion.classes[true],
            n=display.count(rows[-1]),
            share=display.percent(rows[-1] / rows.sum() if rows.any() else math.nan),
        )
