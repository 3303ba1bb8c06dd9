"""The first rows of a table that is being imported, under each column's role."""

from collections.abc import Sequence

from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from engine.base import display
from engine.base.translation import N_, _
from engine.dataset.roles import ColumnRole, Role
from engine.reading.table import Table

from .. import theme
from ..widgets.basics import tip

_MOST_COLUMNS = 200
_ROLES = {
    Role.TRUTH: N_("truth"),
    Role.SCORE: N_("score"),
    Role.PREDICTION: N_("prediction"),
    Role.SAVED_PREDICTION: N_("saved prediction"),
    Role.WEIGHT: N_("weight"),
    Role.MODEL: N_("model"),
    Role.SPLIT: N_("split"),
    Role.FOLD: N_("fold"),
    Role.CLUSTER: N_("cluster"),
    Role.ID: N_("id"),
    Role.UNUSED: N_("not used"),
}


class TablePreview(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setAccessibleName(_("The first rows"))
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()

    def show_table(self, table: Table, roles: Sequence[ColumnRole]) -> None:
        reasons = {column.name: column.reason for column in roles}
        role_of = {column.name: _(_ROLES[column.role]) for column in roles if column.role in _ROLES}
        # Columns with a role come first, so that they are in view however wide the table is.
        names = sorted(table.columns, key=lambda name: name not in role_of)[:_MOST_COLUMNS]
        rows = table.preview(names)
        self.setColumnCount(len(names))
        self.setRowCount(len(rows))
        for column, name in enumerate(names):
            role = role_of.get(name, _("no role"))
            heading = QTableWidgetItem(f"{display.shorten(name, 24)}\n({role})")
            heading.setToolTip(tip(reasons.get(name, role)))
            self.setHorizontalHeaderItem(column, heading)
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(display.shorten(text, 30))
                has_role = names[column] in role_of
                item.setBackground(theme.color("accent", 0.1 if has_role else 0))
                item.setForeground(theme.color("text" if has_role else "muted"))
                self.setItem(row, column, item)
        self.resizeColumnsToContents()
