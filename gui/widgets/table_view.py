"""A sortable, copyable view of one of the engine's sheets."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QModelIndex, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QTableView

from engine.sections.table import ResultTable

from .. import theme
from .basics import LEFT, RIGHT, make_opaque, write
from .table_model import EMPTY, Index, ResultTableModel

_PADDING, _SWATCH = 13, 18
_WIDEST_NEED = 150
_ROWS_MEASURED = 30
_AN_INTERVAL = "88.8–100.0%"
"""Tall rows keep room for one, since it may arrive after the columns are laid out."""


class ResultTableView(QTableView):
    picked = Signal(object)
    """The key of the row."""
    followed = Signal(object, int)
    """The key of the row, and which of the `link_columns` was clicked."""

    def __init__(self, name: str, row_height: int = 23, widths: tuple[int, ...] = ()) -> None:
        """Columns share the room, but for those of the first few that have a width above 0.
        None gets less than its text needs; the table scrolls instead."""
        super().__init__()
        self.rows = ResultTableModel(self)
        self.current_key: object = None
        self.ink_of: Callable[[Any], str] | None = None
        self.pinned_rows = 0
        """So many stay on top however it is sorted, such as a total."""
        self.link_columns: tuple[int, ...] = ()
        """Those whose cells lead somewhere of their own."""
        self.followed_link: tuple[object, int] | None = None
        self._widths = tuple(map(theme.scaled, widths))
        self._is_tall = row_height > 30
        self._needs: list[int] = []
        self._names: set[Any] | None = None
        self._on_show: tuple[object, list[Any]] | None = None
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
        header.sectionClicked.connect(self.sort_by)
        self.clicked.connect(self._pick)

    def show_table(self, sheet: ResultTable = EMPTY) -> None:
        rows = self.rows
        is_reshaped = (sheet.headers, len(sheet.rows)) != (rows.sheet.headers, len(rows.sheet.rows))
        if is_reshaped:
            rows.beginResetModel()
            rows.sorting = rows.sorting if sheet.headers == rows.sheet.headers else None
        rows.sheet = sheet
        rows.order = list(range(len(sheet.rows)))
        if rows.sorting:
            others = (at for at in sheet.order(*rows.sorting) if at >= self.pinned_rows)
            rows.order[self.pinned_rows :] = others
        if is_reshaped:
            rows.endResetModel()
        # Rows that are made on demand are told apart by their keys, which makes none of them.
        is_made = isinstance(sheet.rows, list | tuple)
        names = {row[0].text for row in sheet.rows} if is_made else set(sheet.keys)
        if is_reshaped or names != self._names:  # not in a drag, where only the figures change
            self._names = names
            self.measure()
        self._repaint_changes(is_reshaped)

    def measure(self) -> None:
        """Fit the columns to the text that they now hold."""
        self._needs = [self._need(column) for column in range(self.rows.columnCount())]
        self._share_room()

    def lead_with(self, column: int) -> None:
        """Show it beside the names, where it never scrolls away. A copy keeps the sheet's order."""
        header = self.horizontalHeader()
        if header.visualIndex(column) != 1:
            others = (at for at in range(1, header.count()) if at != column)
            for place, at in enumerate((column, *others), 1):
                header.moveSection(header.visualIndex(at), place)

    def _in_view(self) -> range:
        """The rows, by where they stand."""
        first, last = max(self.rowAt(0), 0), self.rowAt(self.viewport().height())
        return range(first, self.rows.rowCount() if last < 0 else last + 1)

    def _repaint_changes(self, is_reshaped: bool) -> None:
        """Painting text is most of what a frame of a drag costs, so spare the still cells."""
        sheet, viewport, in_view = self.rows.sheet, self.viewport(), self._in_view()
        places = [self.rows.order[row] for row in in_view]
        texts = [[(one.text, one.aside, one.why) for one in sheet.rows[at]] for at in places]
        frame = places, [sheet.keys[at] for at in places] if sheet.keys else [], self.current_key
        before, self._on_show = self._on_show, (frame, texts)
        if is_reshaped or before is None or before[0] != frame:
            viewport.update()
            return
        columns = self._column_spans()
        for row, old, new in zip(in_view, before[1], texts, strict=True):
            top, height = self.rowViewportPosition(row), self.rowHeight(row)
            for (left, width), was, now in zip(columns, old, new, strict=True):
                if was != now:
                    viewport.update(left, top, width, height)

    def _column_spans(self) -> list[tuple[int, int]]:
        columns = range(self.rows.columnCount())
        return [(self.columnViewportPosition(at), self.columnWidth(at)) for at in columns]

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would ask the style and a delegate about every cell, which takes longer than this."""
        region, columns = event.region(), self._column_spans()
        selected = self.selectionModel().selectedRows() if self.hasFocus() else []
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.color("paper"))
            for row in self._in_view():
                top, height = self.rowViewportPosition(row), self.rowHeight(row)
                is_selected = any(index.row() == row for index in selected)
                for column, (left, width) in enumerate(columns):
                    if region.intersects(cell := QRect(left, top, width, height)):
                        self._paint_cell(painter, QRectF(cell), row, column, is_selected)

    def _paint_cell(
        self, painter: QPainter, rect: QRectF, row: int, column: int, is_selected: bool
    ) -> None:
        sheet, place = self.rows.sheet, self.rows.order[row]
        entry, key = sheet.rows[place][column], sheet.keys[place] if sheet.keys else None
        is_current = key is not None and key == self.current_key
        is_current |= (key, column) == self.followed_link
        if is_current or is_selected:
            painter.fillRect(rect, theme.color("accent", 0.14 if is_current else 0.07))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), theme.color("grid"))
        rect.adjust(6, 0, -6, 0)
        if self.ink_of and not column:
            swatch = QRectF(rect.left(), rect.center().y() - 2, 12, 4)
            painter.fillRect(swatch, theme.color(self.ink_of(key)))
            rect.adjust(_SWATCH, 0, 0, 0)
        align = LEFT if entry.value is None else RIGHT
        if (aside := entry.aside or entry.why) and self._is_tall:
            below = rect.adjusted(0, theme.scaled(16), 0, -2)
            write(painter, below, aside, "muted", align, pixels=10)
            rect.adjust(0, 1, 0, -theme.scaled(14))
        ink = "accent" if column in self.link_columns else "text"
        write(painter, rect, entry.text, ink, align, is_bold=row < self.pinned_rows and not column)

    def follow_link(self, link: tuple[object, int] | None) -> None:
        """Mark a cell, by its row's key and its column."""
        if link != self.followed_link:
            self.followed_link = link
            self.viewport().update()

    @property
    def full_height(self) -> int:
        """What it takes to show every row."""
        bar, rows = self.horizontalScrollBar(), self.verticalHeader().length()
        extra = bar.sizeHint().height() if bar.maximum() else 0
        return max(self.horizontalHeader().sizeHint().height() + rows + extra, self.minimumHeight())

    def fix_height(self, height: int) -> None:
        """For a set number of rows. A scroll bar adds to it, so that it never covers the last."""
        bar = self.horizontalScrollBar()

        def fit() -> None:
            extra = bar.sizeHint().height() if bar.maximum() else 0
            self.setFixedHeight(theme.scaled(height) + extra)

        bar.rangeChanged.connect(fit)
        fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_room()

    def _need(self, column: int) -> int:
        sheet, metrics = self.rows.sheet, QFontMetrics(theme.font(13))
        texts = [row[column].text for row in sheet.rows[:_ROWS_MEASURED]]
        widest = max(map(metrics.horizontalAdvance, texts), default=0)
        if self.pinned_rows and texts and column == 0:
            bold = QFontMetrics(theme.font(13, is_bold=True))
            widest = max(widest, bold.horizontalAdvance(texts[0]))
        if self.ink_of and column == 0:
            widest += _SWATCH
        if self._is_tall and self.rows.is_numeric(column):
            asides = [_AN_INTERVAL, *(row[column].aside for row in sheet.rows[:_ROWS_MEASURED])]
            widest = max(widest, *map(QFontMetrics(theme.font(10)).horizontalAdvance, asides))
        # Qt's own hint is wider than the heading needs, enough to make narrow tables scroll.
        title = self.rows.headerData(column, Qt.Orientation.Horizontal)
        heading = self.horizontalHeader().fontMetrics().horizontalAdvance(title) + _PADDING + 2
        return max(heading, min(widest + _PADDING, theme.scaled(_WIDEST_NEED)))

    def _share_room(self) -> None:
        """Equally, after the columns that need more than an equal share have had theirs."""
        widths = {at: max(w, self._needs[at]) for at, w in self._fixed_widths().items()}
        sharing = [at for at in range(len(self._needs)) if at not in widths]
        needed = sum(widths.values()) + sum(self._needs[at] for at in sharing)
        if 0 in widths and needed > self.viewport().width():  # names give way before it scrolls
            widths[0] = max(widths[0] - needed + self.viewport().width(), self._needs[0])
        sharing.sort(key=self._needs.__getitem__, reverse=True)
        for served, column in enumerate(sharing):
            room = self.viewport().width() - sum(widths.values())
            widths[column] = max(self._needs[column], room // (len(sharing) - served))
        for column, width in widths.items():
            self.setColumnWidth(column, width)

    def _fixed_widths(self) -> dict[int, int]:
        return {at: width for at, width in enumerate(self._widths[: len(self._needs)]) if width}

    def sort_by(self, column: int) -> None:
        """A column of figures starts with the largest, and one of names with the first."""
        descending = self.rows.is_numeric(column)
        if self.rows.sorting == (column, descending):
            descending = not descending
        self.rows.sorting = column, descending
        self._names = None  # to measure again, since the arrow needs room
        self.show_table(self.rows.sheet)
        self.horizontalHeader().viewport().update()

    def key_at(self, index: Index) -> object:
        keys = self.rows.sheet.keys
        return keys[self.rows.order[index.row()]] if keys else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.rows.sheet.rows:
            QApplication.clipboard().setText(self.rows.sheet.for_clipboard(self.rows.order))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._press(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.ignore()  # the window steps the threshold
        else:
            super().keyPressEvent(event)

    def _press(self, index: QModelIndex) -> None:
        """The arrows step the threshold, so Enter goes through a row's links and then leaves
        them."""
        if self.link_columns and index.isValid():
            key, columns = self.key_at(index), self.link_columns
            at = next(
                (at for at, own in enumerate(columns) if (key, own) == self.followed_link), -1
            )
            index = index.siblingAtColumn(columns[min(at + 1, len(columns) - 1)])
        self._pick(index)

    def _pick(self, index: QModelIndex) -> None:
        if not (index.isValid() and self.rows.sheet.keys):
            return
        if index.column() in self.link_columns:
            self.followed.emit(self.key_at(index), index.column())
        else:
            self.picked.emit(self.key_at(index))
