"""The table of slices, which draws each interval beside its number, as a forest plot would."""

import math
from collections.abc import Set

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter

from engine.base.translation import _
from engine.sections.slices.tables import VERDICTS, SliceTable

from .. import theme
from .table_view import WITH_INTERVAL, ResultTableView

_LEAST_BAR_WIDTH, _MARGIN, _ROWS_MEASURED = 50, 8, 30
_USUAL_INTERVAL = "88.8–88.8%"


class SliceTableView(ResultTableView):
    """The line down the middle of each drawn column is the value of the top row."""

    def __init__(self) -> None:
        super().__init__(_("Slices"), WITH_INTERVAL + 3)
        self.pinned_rows, self._number_width = 1, 0
        self._style: tuple[str, Set[object]] = "", set()
        self._middles: dict[int, float] = {}
        self._reaches: dict[int, float] = {}
        """How far each column's scale goes on either side. It holds still through a drag."""

    def show_slices(self, table: SliceTable, ink: str, warned: Set[object]) -> None:
        """Show a table, with the rows whose keys are `warned` drawn as a warning."""
        columns, before = range(len(table.headers))[-table.estimate_count :], self._middles
        if (ink, warned) != self._style:
            self._style, before = (ink, warned), {}
        self._middles = {column: table.rows[0][column].value or 0.0 for column in columns}
        self.show_table(table)
        for column in (column for column in columns if self._middles[column] != before.get(column)):
            left, viewport = self.columnViewportPosition(column), self.viewport()
            viewport.update(left, 0, self.columnWidth(column), viewport.height())

    def measure(self) -> None:
        rows = self.rows.table.rows[:_ROWS_MEASURED]
        for column, middle in self._middles.items():
            cells = (row[column] for row in rows)
            gaps = (abs(end - middle) for cell in cells for end in cell.bounds or [cell.value or 0])
            self._reaches[column] = max(filter(math.isfinite, gaps), default=0) or 1
        asides = [_USUAL_INTERVAL, *(cell.aside for row in rows for cell in row)]
        self._number_width = 16 + max(map(QFontMetrics(theme.font(10)).horizontalAdvance, asides))
        super().measure()
        self.viewport().update()

    def _min_width(self, column: int) -> int:
        if column in self._middles:
            return max(super()._min_width(column), self._number_width + _LEAST_BAR_WIDTH)
        if self.rows.table.headers[column] != _("Verdict"):
            return super()._min_width(column)
        # There is room for any verdict, since they arrive after the layout.
        metrics = QFontMetrics(theme.font(13))
        return 16 + max(metrics.horizontalAdvance(_(text)) for text in VERDICTS.values())

    def _allocate_widths(self) -> None:
        """Only the drawn columns gain by more room."""
        self._widths = tuple(self._min_widths[: min(self._middles, default=0)])
        super()._allocate_widths()

    def _paint_cell(
        self, painter: QPainter, rect: QRectF, row: int, column: int, is_selected: bool
    ) -> None:
        left, top, width, height = rect.x(), rect.y(), rect.width(), rect.height()
        super()._paint_cell(painter, rect, row, column, is_selected)
        if not math.isfinite(middle := self._middles.get(column, math.nan)):
            return
        half, reach = (width - self._number_width - _MARGIN) / 2, self._reaches[column]
        centre, y = left + _MARGIN + half, top + height / 2
        painter.fillRect(QRectF(left + width - 1, top, 1, height), theme.color("grid"))
        painter.fillRect(QRectF(centre, top, 1, height), theme.color("faint"))
        cell = self.rows.table.rows[self.rows.order[row]][column]
        if cell.value is None or math.isnan(cell.value):
            return
        x, low, high = (
            centre + half * min(max((value - middle) / reach, -1), 1)
            for value in (cell.value, *(cell.bounds or (cell.value, cell.value)))
        )
        (ink, warned), side = self._style, height // 5
        color = theme.color("warning" if self._key_of(row) in warned else ink)
        painter.fillRect(QRectF(low, y - 1, high - low, 2), color)
        painter.fillRect(QRectF(x - side // 2, y - side / 2, side, side), color)
