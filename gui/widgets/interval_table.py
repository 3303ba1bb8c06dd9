"""A table that draws each interval beside its number, as a forest plot would."""

import math
from collections.abc import Iterable, Set

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter

from engine.base.translation import _
from engine.sections.table import ResultTable

from .. import theme
from .table_view import EMPTY, WITH_INTERVAL, ResultTableView

_NUMBER_WIDTH, _LEAST_BAR_WIDTH, _ROWS_MEASURED = 72, 40, 30


class IntervalTable(ResultTableView):
    """The line down the middle of each drawn column is the value of the top row."""

    def __init__(self, name: str, verdicts: Iterable[str]) -> None:
        """It keeps room for any of the `verdicts`, which arrive after the layout."""
        super().__init__(name, WITH_INTERVAL + 3)
        self._verdict_width = 16 + max(
            map(QFontMetrics(theme.font(13)).horizontalAdvance, verdicts)
        )
        self.pinned_rows = 1
        self._drawn_count, self._ink, self._warned = 0, "", set[object]()
        self._middles: dict[int, float] = {}
        self._reaches: dict[int, float] = {}
        """How far each column's scale goes on either side. It holds still through a drag."""

    def style_intervals(self, count: int, ink: str, warned: Set[object]) -> None:
        """Draw the last `count` columns, and the rows with the keys `warned` as a warning."""
        if (count, ink, warned) != (self._drawn_count, self._ink, self._warned):
            self._drawn_count, self._ink, self._warned = count, ink, set(warned)
            self.viewport().update()

    def show_table(self, table: ResultTable = EMPTY) -> None:
        columns = range(len(table.headers))[-self._drawn_count :]
        before = self._middles
        self._middles = {column: table.rows[0][column].value or 0.0 for column in columns}
        super().show_table(table)
        for column in (column for column in columns if self._middles[column] != before.get(column)):
            left, viewport = self.columnViewportPosition(column), self.viewport()
            viewport.update(left, 0, self.columnWidth(column), viewport.height())

    def measure(self) -> None:
        rows = self.rows.table.rows[:_ROWS_MEASURED]
        for column, middle in self._middles.items():
            cells = (row[column] for row in rows)
            gaps = (abs(end - middle) for cell in cells for end in cell.bounds or [cell.value or 0])
            self._reaches[column] = max(filter(math.isfinite, gaps), default=0) or 1
        super().measure()
        self.viewport().update()

    def _min_width(self, column: int) -> int:
        if column in self._middles:
            return max(super()._min_width(column), theme.scaled(_NUMBER_WIDTH) + _LEAST_BAR_WIDTH)
        is_verdict = column == 1 and self.rows.table.headers[1] == _("Verdict")
        return self._verdict_width if is_verdict else super()._min_width(column)

    def _allocate_widths(self) -> None:
        """Only the drawn columns gain by more room."""
        self._widths = tuple(self._min_widths[: -self._drawn_count])
        super()._allocate_widths()

    def _paint_cell(
        self, painter: QPainter, rect: QRectF, row: int, column: int, is_selected: bool
    ) -> None:
        bar = rect.adjusted(theme.scaled(10), 0, -theme.scaled(_NUMBER_WIDTH), 0)
        super()._paint_cell(painter, rect, row, column, is_selected)
        if not math.isfinite(middle := self._middles.get(column, math.nan)):
            return
        cell, centre = self.rows.table.rows[self.rows.order[row]][column], bar.center()
        painter.fillRect(QRectF(rect.right() + 5, bar.top(), 1, bar.height()), theme.color("grid"))
        painter.fillRect(QRectF(centre.x(), bar.top(), 1, bar.height()), theme.color("faint"))
        if cell.value is None or math.isnan(cell.value):
            return
        x, low, high = (
            centre.x() + min(max((value - middle) / self._reaches[column], -1), 1) * bar.width() / 2
            for value in (cell.value, *(cell.bounds or (cell.value, cell.value)))
        )
        color = theme.color("warning" if self._key_of(row) in self._warned else self._ink)
        painter.fillRect(QRectF(low, centre.y() - 1, high - low, 2), color)
        half = theme.scaled(7) / 2
        painter.fillRect(QRectF(x - half + 0.5, centre.y() - half, 2 * half, 2 * half), color)
