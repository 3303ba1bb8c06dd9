"""The first rows of a table that is being imported, under each column's role."""

from collections.abc import Mapping

from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from engine.base import display
from engine.base.translation import _
from engine.reading.table import Table

from .. import theme

_MOST_COLUMNS = 200


class TablePreview(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setAccessibleName(_("The first rows"))
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()

    def show_table(self, table: Table, role_of: Mapping[str, str]) -> None:
        """`role_of` has the name of the role of each column that has one."""
        # Columns with a role come first, so that they are in view however wide the table is.
        names = sorted(table.columns, key=lambda name: name not in role_of)[:_MOST_COLUMNS]
        rows = table.preview(names)
        self.setColumnCount(len(names))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(
            [f"{display.shorten(name, 24)}\n({role_of.get(name, _('no role'))})" for name in names]
        )
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(display.shorten(text, 30))
                has_role = names[column] in role_of
                item.setBackground(theme.color("accent", 0.1 if has_role else 0))
                item.setForeground(theme.color("text" if has_role else "muted"))
                self.setItem(row, column, item)
        self.resizeColumnsToContents()
