"""One of the engine's sheets, as Qt's tables and screen readers ask for it."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from engine.sections.table import Cell, ResultTable

from .basics import LEFT, RIGHT, tip

Index = QModelIndex | QPersistentModelIndex
EMPTY = ResultTable("", (), ())
_ROOT = QModelIndex()


class ResultTableModel(QAbstractTableModel):
    sheet = EMPTY
    order: list[int]
    sorting: tuple[int, bool] | None = None

    def entry(self, index: Index) -> Cell:
        return self.sheet.rows[self.order[index.row()]][index.column()]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.sheet.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.sheet.headers)

    def is_numeric(self, column: int) -> bool:
        return bool(self.sheet.rows) and self.sheet.rows[0][column].value is not None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(str(self.entry(index)))
        is_text = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
        return str(self.entry(index)) if is_text else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.sheet.headers):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return RIGHT if self.is_numeric(section) else LEFT
        is_sorted = self.sorting and self.sorting[0] == section
        arrow = " ↓" if self.sorting == (section, True) else " ↑" if is_sorted else ""
        return self.sheet.headers[section] + arrow if role == Qt.ItemDataRole.DisplayRole else None
