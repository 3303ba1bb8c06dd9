"""The K x K matrix as one image, with numbers where they fit."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...base import display
from ...base.translation import N_, _, ngettext
from ...charts.axes import Axis, Named, Span, Ticks, View
from ...charts.chart import Chart
from ...charts.shapes import LETTER_WIDTH, Line, Raster, Shape, Text
from ...metrics.multiclass import Confusion, Normalisation
from ..rows.selections import ClassPair

_MOST_NUMBERS = 900
_TIGHTER = 1.25  # turned names may stand this much closer than the names of rows
_SHARES = {
    "total": N_("share of the total"),
    "row": N_("share of the row"),
    "column": N_("share of the column"),
}


class MatrixChart(Chart):
    is_draggable = False

    def __init__(
        self,
        confusion: Confusion,
        by: Normalisation = "counts",
        errors_only: bool = False,
        order: Sequence[int] | None = None,
    ) -> None:
        self.confusion = confusion
        self.order = list(range(len(confusion.classes)) if order is None else order)
        self.show = display.count if by == "counts" else _share
        self.values = confusion.normalised(by)[np.ix_(self.order, self.order)]
        if errors_only:
            np.fill_diagonal(self.values, 0)
        shares = np.nan_to_num(self.values)
        shares /= shares.max() or 1
        # A floor, so that one stray row is still seen beside thousands.
        self.levels = [np.where(shares > 0, 22 + 233 * shares**0.7, 0).astype(np.uint8)]
        while len(self.levels[-1]) > 64:
            self.levels.append(_halved(self.levels[-1]))
        size, names = len(self.order), Named([confusion.classes[index] for index in self.order])
        self.x = Axis(_("Predicted class"), (0, size), names)
        self.y = Axis(_("Actual class"), (size, 0), names)
        self.title = N_("Errors only") if errors_only else N_("Confusion matrix")
        self.ink = "fp" if errors_only else "tp"
        self.legend = [] if by == "counts" else [(_(_SHARES[by]), self.ink)]

    def turned_ticks(self, view: View) -> Ticks:
        assert self.x.scale
        # Turned, the names of the columns need the room that those of the rows do.
        ticks = self.x.scale.ticks(view.x_span, view.width * _TIGHTER, is_horizontal=False)
        if len(ticks) <= len(self.x.scale.ticks(view.x_span, view.width, is_horizontal=True)):
            return []
        return [(float(view.x(position)), name) for position, name in ticks]

    def backdrop(self, view: View) -> list[Shape]:
        size = len(self.order)
        left, right = view.x_span
        bottom, top = view.y_span
        cell_width, cell_height = view.width / (right - left), view.height / (bottom - top)
        # Where cells are under a pixel, show the largest of each block, so that none is lost.
        halvings = math.ceil(math.log2(max(1, 1 / min(cell_width, cell_height))))
        halvings = min(halvings, len(self.levels) - 1)
        block = 2**halvings
        x0, x1 = max(0, math.floor(left / block)), math.ceil(min(right, size) / block)
        y0, y1 = max(0, math.floor(top / block)), math.ceil(min(bottom, size) / block)
        levels = np.ascontiguousarray(self.levels[halvings][y0:y1, x0:x1])
        x, y = float(view.x(x0 * block)), float(view.y(y0 * block))
        rect = x, y, (x1 - x0) * block * cell_width, (y1 - y0) * block * cell_height
        shapes: list[Shape] = [Raster(rect, levels, self.ink)]
        if cell_height < 13 or cell_width < 14 or np.count_nonzero(levels) > _MOST_NUMBERS:
            return shapes
        cells = np.argwhere(levels).tolist()
        texts = [self.show(self.values[y0 + row, x0 + column]) for row, column in cells]
        if max(map(len, texts), default=0) * (LETTER_WIDTH - 0.5) > cell_width:
            return shapes
        for (row, column), text in zip(cells, texts, strict=True):
            ink = "paper" if levels[row, column] > 170 else "text"
            centre = x + (column + 0.5) * cell_width, y + (row + 0.5) * cell_height
            shapes.append(Text(*centre, text, ink, "middle"))
        return shapes

    def highlight(self, view: View, selection: object) -> list[Shape]:
        if not isinstance(selection, ClassPair):
            return []
        row, column = self.order.index(selection.true), self.order.index(selection.predicted)
        x, y = view.x(column + np.array([0, 1, 1, 0, 0])), view.y(row + np.array([0, 0, 1, 1, 0]))
        return [Line(x, y, "text")]

    def pair_at(self, view: View, x: float, y: float) -> tuple[int, int]:
        """Return the true and the predicted class under a pixel."""
        row, column = (
            self.order[min(max(int(position), 0), len(self.order) - 1)]
            for position in (view.y_value(y), view.x_value(x))
        )
        return row, column

    def around(self, index: int, reach: int = 7) -> tuple[Span, Span]:
        """Return the zoom that puts a class's own cell among its neighbours."""
        size = len(self.order)
        width = min(size, 2 * reach + 1)
        start = min(max(self.order.index(index) - reach, 0), size - width)
        low, high = start / size, (start + width) / size
        return (low, high), (1 - high, 1 - low)

    def describe(self, view: View, x: float, y: float) -> str:
        true, predicted = self.pair_at(view, x, y)
        names, rows = self.confusion.classes, self.confusion.matrix[true]
        share = display.percent(rows[predicted] / rows.sum() if rows.any() else math.nan)
        return ngettext(
            "Actual {true}, predicted {predicted}: {n} row, {share} of the class",
            "Actual {true}, predicted {predicted}: {n} rows, {share} of the class",
            rows[predicted],
            true=names[true],
            predicted=names[predicted],
            n=display.count(rows[predicted]),
            share=share,
        )


def _share(share: float) -> str:
    """Format every cell with one decimal, but none that has rows as 0%, or as all of them."""
    shown = min(max(share, 0.001), 0.999) if 0 < share < 1 else share
    sign = "<" if 0 < share < 0.0005 else ">" if 0.9995 <= share < 1 else ""
    return sign + display.with_decimals(shown, display.percent, 1)


def _halved(levels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    even = np.pad(levels, (0, len(levels) % 2))
    rows = np.maximum(even[::2], even[1::2])
    return np.asarray(np.maximum(rows[:, ::2], rows[:, 1::2]))
