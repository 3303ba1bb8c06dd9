"""A table in which some cells are choices, each made from a menu."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from engine.base import display
from engine.sections.table import Cell, ResultTable

from .. import theme
from .symbols import paint_symbol
from .table_view import Index, ResultTableModel
from .text import LEFT, RIGHT, without_mnemonic, write

_PADDING, _ARROW, _BAR, _REMARK_PIXELS = 6, 22, 48, 11
_WRAPPED = int(Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap)


class Option(NamedTuple):
    text: str
    is_current: bool
    choose: Callable[[], object] | None
    """`None` if it cannot be chosen here."""


@dataclass(frozen=True)
class MenuCell(Cell):
    ink: str = "accent"
    options: Callable[[], Iterable[Option | None]] = tuple
    """Returns the items of its menu, with `None` for a line between them."""


class Remark(Cell):
    """A cell of small print, which wraps."""


class Bar(Cell):
    """A count, after a bar whose length is its `value`, from 0 to 1."""


def add_options(menu: QMenu, options: Iterable[Option | None]) -> None:
    for option in options:
        if option is None:
            menu.addSeparator()
            continue
        text = without_mnemonic(display.shorten(option.text, 70))
        action = menu.addAction(text, option.choose or (lambda: None))
        action.setEnabled(option.choose is not None or option.is_current)
        action.setCheckable(option.is_current)
        action.setChecked(option.is_current)


class MenuTable(QTableView):
    """A click, Enter or Space opens the menu of a cell, or else that of its row or its column."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.rows, self.menu = ResultTableModel(self), QMenu(self)
        self.setModel(self.rows)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(0)
        self.verticalHeader().setDefaultSectionSize(theme.scaled(27))
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.clicked.connect(self.open_menu)

    def show_table(self, table: ResultTable) -> None:
        """Show a table, with each column as wide as its text. The cursor and the scroll stay."""
        rows, bars = self.rows, (self.horizontalScrollBar(), self.verticalScrollBar())
        current, positions = self.currentIndex(), [bar.value() for bar in bars]
        rows.beginResetModel()
        rows.table, rows.order = table, list(range(len(table.rows)))
        rows.endResetModel()
        metrics = self.horizontalHeader().fontMetrics()
        for column, heading in enumerate(table.headers):
            longest = sorted((row[column] for row in table.rows), key=lambda cell: -len(cell.text))
            width = max(metrics.horizontalAdvance(heading) + 16, *map(_width, longest[:3]), 0)
            self.setColumnWidth(column, min(width, theme.scaled(260)))
        self.setCurrentIndex(rows.index(current.row(), current.column()))
        self.updateGeometries()
        for bar, position in zip(bars, positions, strict=True):
            bar.setValue(position)

    def open_menu(self, index: Index) -> None:
        if not index.isValid() or not isinstance(cell := self.rows.cell(index), MenuCell):
            return
        self.menu.clear()
        add_options(self.menu, cell.options())
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
            and index.isValid()
        ):
            in_row = map(index.siblingAtColumn, range(self.rows.columnCount()))
            near = index, index.siblingAtRow(0), *in_row
            menus = (other for other in near if isinstance(self.rows.cell(other), MenuCell))
            self.setCurrentIndex(index := next(menus, index))
            self.open_menu(index)
        else:
            super().keyPressEvent(event)
            if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down):
                event.accept()  # or at an edge it would step the threshold


def _width(cell: Cell) -> int:
    width = QFontMetrics(theme.font()).horizontalAdvance(cell.text) + 2 * _PADDING + 2
    if isinstance(cell, Remark):  # on about three lines
        return max(theme.scaled(96), round(width / 2.4))
    extras = {MenuCell: _ARROW + _PADDING, Bar: _BAR + _PADDING}
    return width + theme.scaled(extras.get(type(cell), 0))


class _Painter(QStyledItemDelegate):
    def __init__(self, table: MenuTable) -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._table.columnWidth(index.column()) - 2 * _PADDING
        metrics, text = QFontMetrics(theme.font(_REMARK_PIXELS)), self._table.rows.cell(index).text
        return metrics.boundingRect(0, 0, width, 0, _WRAPPED, text).size() + QSize(0, _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, whole = self._table.rows.cell(index), QRectF(option.rect)
        rect = whole.adjusted(_PADDING, 0, -_PADDING, 0)
        painter.save()
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(theme.color("accent"))
            painter.drawRect(whole.adjusted(0, 0, -1, -2))
        if isinstance(cell, MenuCell):
            _paint_choice(painter, whole.adjusted(3, 3, -3, -3), cell)
        else:
            painter.fillRect(whole.adjusted(0, whole.height() - 1, 0, 0), theme.color("grid"))
        if isinstance(cell, Bar):
            length = theme.scaled(_BAR)
            bar = QRectF(rect.left(), rect.center().y() - 4, length, 8)
            painter.fillRect(bar, theme.color("grid"))
            bar.setWidth(length * (cell.value or 0))
            painter.fillRect(bar, theme.color("accent", 0.55))
        if isinstance(cell, Remark):
            painter.setFont(theme.font(_REMARK_PIXELS))
            painter.setPen(theme.color("muted"))
            painter.drawText(rect, _WRAPPED, cell.text)
        elif not isinstance(cell, MenuCell):
            write(painter, rect, cell.text, align=LEFT if cell.value is None else RIGHT)
        painter.restore()


def _paint_choice(painter: QPainter, rect: QRectF, cell: MenuCell) -> None:
    arrow = theme.scaled(_ARROW)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.color(cell.ink, 0.12))
    painter.drawRoundedRect(rect, 5, 5)
    write(painter, rect.adjusted(_PADDING, 0, -arrow, 0), cell.text, cell.ink)
    painter.translate(QPointF(rect.right() - arrow / 2, rect.center().y()))
    painter.scale(theme.magnification(), theme.magnification())
    paint_symbol(painter, "▾", theme.color(cell.ink))
