"""A sortable, copyable view of a `ResultTable`."""

from collections.abc import Callable
from itertools import zip_longest
from operator import gt
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QTableView

from engine.sections.table import Cell, ResultTable

from .. import theme
from .text import LEFT, RIGHT, make_opaque, tip, write

WITH_INTERVAL = 32
"""The height of a row that has intervals under its values."""
_MIN_HEADING, _PADDING, _SWATCH = 28, 13, 18
_MAX_CONTENT_WIDTH, _MAX_ASKED_WIDTH = 320, 840
_ROWS_MEASURED = 30
_WIDEST_INTERVAL = "88.8–100.0%"
"""The interval that tall rows keep room for, since theirs may arrive after the layout."""
Index = QModelIndex | QPersistentModelIndex
EMPTY = ResultTable("", (), ())
_ROOT = QModelIndex()


class ResultTableModel(QAbstractTableModel):
    """A `ResultTable` in its sorted order, as Qt's views and screen readers ask for it."""

    table = EMPTY
    order: list[int]
    sorting: tuple[int, bool] | None = None

    def cell(self, index: Index) -> Cell:
        return self.table.rows[self.order[index.row()]][index.column()]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.headers)

    def is_numeric(self, column: int) -> bool:
        return bool(self.table.rows) and self.table.rows[0][column].value is not None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(str(self.cell(index)))
        is_text = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
        return str(self.cell(index)) if is_text else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.table.headers):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if self.is_numeric(section) else LEFT
        is_sorted = self.sorting and self.sorting[0] == section
        arrow = " ↓" if self.sorting == (section, True) else " ↑" if is_sorted else ""
        return self.table.headers[section] + arrow if role == Qt.ItemDataRole.DisplayRole else None


class ResultTableView(QTableView):
    """A table whose columns share its width, and that scrolls before it squeezes their text.

    `widths` fixes the widths of the first few columns; 0 leaves a column to share.
    """

    picked = Signal(object)
    """Emits the key of the row that was clicked."""
    link_clicked = Signal(object, int)
    """Emits the key of the row, and which of the `link_columns` was clicked."""

    def __init__(self, name: str, row_height: int = 23, widths: tuple[int, ...] = ()) -> None:
        super().__init__()
        self.rows = ResultTableModel(self)
        self.current_key: object = None
        self.ink_of: Callable[[Any], str] | None = None
        self.pinned_rows = 0
        """How many rows stay on top however it is sorted, such as a total."""
        self.link_columns: tuple[int, ...] = ()
        """The columns whose cells are links, which emit `link_clicked` in place of `picked`."""
        self.elided_columns: tuple[int, ...] = ()
        """The columns whose text is shortened sooner than push another out of view."""
        self.highlighted_link: tuple[object, int] | None = None
        self._widths = tuple(map(theme.scaled, widths))
        self._is_tall = row_height > 30
        self._min_widths: list[int] = []
        self._fixed_rows: int | None = None
        self._lengths: list[int] = []
        self._names: set[Any] | None = None
        self._painted: tuple[object, list[Any]] | None = None
        self.setModel(self.rows)
        make_opaque(self.viewport())
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setMinimumHeight(theme.scaled(32 + 2 * row_height))
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(theme.scaled(row_height))
        self.verticalHeader().setDefaultSectionSize(theme.scaled(row_height))
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        header.sectionClicked.connect(self.sort_by)
        self.clicked.connect(self._pick)

    def show_table(self, table: ResultTable = EMPTY) -> None:
        rows = self.rows
        is_reshaped = (table.headers, len(table.rows)) != (rows.table.headers, len(rows.table.rows))
        if is_reshaped:
            rows.beginResetModel()
            rows.sorting = rows.sorting if table.headers == rows.table.headers else None
        rows.table = table
        rows.order = list(range(len(table.rows)))
        if rows.sorting:
            others = (index for index in table.order(*rows.sorting) if index >= self.pinned_rows)
            rows.order[self.pinned_rows :] = others
        if is_reshaped:
            rows.endResetModel()
        # Rows that are built on demand are told apart by their keys, so that none has to be built.
        is_eager = isinstance(table.rows, list | tuple)
        names = {row[0].text for row in table.rows} if is_eager else set(table.keys)
        columns = zip(*table.rows[:_ROWS_MEASURED], strict=True) if is_eager else ()
        lengths = [max(len(cell.text) for cell in column) for column in columns]
        has_grown = any(map(gt, lengths, self._lengths))  # so a drag seldom has to measure
        if is_reshaped or has_grown or names != self._names:
            self._names, self._lengths = names, lengths
            self.measure()
        self._repaint_changes(is_reshaped)

    def measure(self) -> None:
        """Fit the columns to the text that they now hold."""
        self._min_widths = [self._min_width(column) for column in range(self.rows.columnCount())]
        self._allocate_widths()
        self._fit_height()
        self.updateGeometry()

    def minimumSizeHint(self) -> QSize:
        """Ask for the width that shows every column, unless no window could give that."""
        width = sum(map(max, zip_longest(self._min_widths, self._widths, fillvalue=0)))
        width += self.verticalScrollBar().sizeHint().width()
        return QSize(min(width, theme.scaled(_MAX_ASKED_WIDTH)), super().minimumSizeHint().height())

    def _visible_rows(self) -> range:
        """Return the positions, in sorted order, of the rows in view."""
        first, last = max(self.rowAt(0), 0), self.rowAt(self.viewport().height())
        return range(first, self.rows.rowCount() if last < 0 else last + 1)

    def _repaint_changes(self, is_reshaped: bool) -> None:
        """Repaint only the cells that changed. Text is most of what a frame of a drag costs."""
        rows, viewport, in_view = self.rows.table.rows, self.viewport(), self._visible_rows()
        indices = [self.rows.order[row] for row in in_view]
        texts = [[(cell.text, cell.aside, cell.why) for cell in rows[index]] for index in indices]
        frame = indices, list(map(self._key_of, in_view)), self.current_key
        before, self._painted = self._painted, (frame, texts)
        if is_reshaped or before is None or before[0] != frame:
            viewport.update()
            return
        columns = self._column_spans()
        for row, old, new in zip(in_view, before[1], texts, strict=True):
            top, height = self.rowViewportPosition(row), self.rowHeight(row)
            for (left, width), old_text, new_text in zip(columns, old, new, strict=True):
                if old_text != new_text:
                    viewport.update(left, top, width, height)

    def _column_spans(self) -> list[tuple[int, int]]:
        columns = range(self.rows.columnCount())
        return [
            (self.columnViewportPosition(column), self.columnWidth(column)) for column in columns
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the cells directly, which is quicker than Qt's asking the style and a delegate."""
        region, columns = event.region(), self._column_spans()
        selected = self.selectionModel().selectedRows() if self.hasFocus() else []
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.color("paper"))
            for row in self._visible_rows():
                top, height = self.rowViewportPosition(row), self.rowHeight(row)
                is_selected = any(index.row() == row for index in selected)
                for column, (left, width) in enumerate(columns):
                    if region.intersects(cell := QRect(left, top, width, height)):
                        self._paint_cell(painter, QRectF(cell), row, column, is_selected)

    def _paint_cell(
        self, painter: QPainter, rect: QRectF, row: int, column: int, is_selected: bool
    ) -> None:
        cell, key = self.rows.table.rows[self.rows.order[row]][column], self._key_of(row)
        is_current = key is not None and key == self.current_key
        is_current |= (key, column) == self.highlighted_link
        if is_current or is_selected:
            painter.fillRect(rect, theme.color("accent", 0.14 if is_current else 0.07))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), theme.color("grid"))
        rect.adjust(6, 0, -6, 0)
        if self.ink_of and not column:
            swatch = QRectF(rect.left(), rect.center().y() - 2, 12, 4)
            painter.fillRect(swatch, theme.color(self.ink_of(key)))
            rect.adjust(_SWATCH, 0, 0, 0)
        align = LEFT if cell.value is None else RIGHT
        if (aside := cell.aside or cell.why) and self._is_tall:
            below = rect.adjusted(0, theme.scaled(16), 0, -2)
            write(painter, below, aside, "muted", align, pixels=10)
            rect.adjust(0, 1, 0, -theme.scaled(14))
        ink = "accent" if column in self.link_columns else "text"
        write(painter, rect, cell.text, ink, align, is_bold=row < self.pinned_rows and not column)

    def highlight_link(self, link: tuple[object, int] | None) -> None:
        """Highlight a link, given as its row's key and its column."""
        if link != self.highlighted_link:
            self.highlighted_link = link
            self.viewport().update()

    @property
    def full_height(self) -> int:
        """The height that shows every row."""
        content = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length()
        return max(content + self._bar_height(), self.minimumHeight())

    def fix_height(self, rows: int) -> None:
        """Keep room for so many rows. A scroll bar adds to it, so that it never covers the last."""
        self._fixed_rows = rows
        self._fit_height()

    def _fit_height(self) -> None:
        if self._fixed_rows is not None:
            heading = max(self.horizontalHeader().sizeHint().height(), theme.scaled(_MIN_HEADING))
            rows = self._fixed_rows * self.verticalHeader().defaultSectionSize()
            self.setFixedHeight(heading + rows + self._bar_height())

    def _bar_height(self) -> int:
        bar = self.horizontalScrollBar()
        return bar.sizeHint().height() if bar.maximum() else 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._allocate_widths()  # first, or the old widths bring a scroll bar, which resizes again
        super().resizeEvent(event)

    def _min_width(self, column: int) -> int:
        table, metrics = self.rows.table, QFontMetrics(theme.font(13))
        texts = [row[column].text for row in table.rows[:_ROWS_MEASURED]]
        widest = max(map(metrics.horizontalAdvance, texts), default=0)
        if self.pinned_rows and texts and column == 0:
            bold = QFontMetrics(theme.font(13, is_bold=True))
            widest = max(widest, bold.horizontalAdvance(texts[0]))
        if self.ink_of and column == 0:
            widest += _SWATCH
        if self._is_tall and self.rows.is_numeric(column):
            asides = [_WIDEST_INTERVAL, *(row[column].aside for row in table.rows[:_ROWS_MEASURED])]
            widest = max(widest, *map(QFontMetrics(theme.font(10)).horizontalAdvance, asides))
        # Qt's own hint is wider than the heading needs, enough to make narrow tables scroll.
        title = self.rows.headerData(column, Qt.Orientation.Horizontal)
        heading = self.horizontalHeader().fontMetrics().horizontalAdvance(title) + _PADDING + 2
        most = 0 if column in self.elided_columns else theme.scaled(_MAX_CONTENT_WIDTH)
        return max(heading, min(widest + _PADDING, most))

    def _allocate_widths(self) -> None:
        """Share the width equally, after the columns that need more than that have had theirs."""
        fixed = enumerate(zip(self._widths, self._min_widths, strict=False))
        widths = {column: max(width, need) for column, (width, need) in fixed if width}
        sharing = [column for column in range(len(self._min_widths)) if column not in widths]
        needed = sum(widths.values()) + sum(self._min_widths[column] for column in sharing)
        if 0 in widths and needed > self.viewport().width():  # names give way before it scrolls
            widths[0] = max(widths[0] - needed + self.viewport().width(), self._min_widths[0])
        sharing.sort(key=self._min_widths.__getitem__, reverse=True)
        for served, column in enumerate(sharing):
            room = self.viewport().width() - sum(widths.values())
            widths[column] = max(self._min_widths[column], room // (len(sharing) - served))
        for column, width in widths.items():
            self.setColumnWidth(column, width)

    def sort_by(self, column: int) -> None:
        """Sort by a column, or reverse the sort. Numbers start descending, and names ascending."""
        descending = self.rows.is_numeric(column)
        if self.rows.sorting == (column, descending):
            descending = not descending
        self.rows.sorting = column, descending
        self._names = None  # to measure again, since the arrow needs room
        self.show_table(self.rows.table)
        self.horizontalHeader().viewport().update()

    def _key_of(self, row: int) -> object:
        keys = self.rows.table.keys
        return keys[self.rows.order[row]] if keys else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.rows.table.rows:
            QApplication.clipboard().setText(self.rows.table.for_clipboard(self.rows.order))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._activate(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.ignore()  # the window steps the threshold
        else:
            super().keyPressEvent(event)

    def _activate(self, index: QModelIndex) -> None:
        """Handle Enter, which steps through a row's links because the arrows step the threshold."""
        if self.link_columns and index.isValid():
            key, columns = self._key_of(index.row()), self.link_columns
            links = [(key, column) for column in columns]
            following = (
                links.index(self.highlighted_link) + 1 if self.highlighted_link in links else 0
            )
            index = index.siblingAtColumn(columns[min(following, len(columns) - 1)])
        self._pick(index)

    def _pick(self, index: QModelIndex) -> None:
        if not (index.isValid() and self.rows.table.keys):
            return
        if index.column() in self.link_columns:
            self.link_clicked.emit(self._key_of(index.row()), index.column())
        else:
            self.picked.emit(self._key_of(index.row()))
