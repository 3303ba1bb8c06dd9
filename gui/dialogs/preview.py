"""The first rows of a table that is being imported, under each column's role."""

from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from engine.base import display
from engine.documents.opening import Attempt

from .. import theme

_MOST_COLUMNS = 200


class Preview(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setAccessibleName("The first rows")
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()

    def show_attempt(self, attempt: Attempt) -> None:
        roles = attempt.roles
        role_of = {roles.id: "id", roles.weight: "weight", roles.label: "true class"}
        role_of.update((name, "prediction") for name in roles.predictions)
        role_of.update((name, "score") for name in roles.scores)
        # Columns with a role come first, so that they are in view however wide the table is.
        names = sorted(attempt.table.columns, key=lambda name: name not in role_of)[:_MOST_COLUMNS]
        rows = attempt.table.preview(names)
        self.setColumnCount(len(names))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(
            [f"{display.shorten(name, 24)}\n{role_of.get(name, 'not used')}" for name in names]
        )
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(display.shorten(text, 30))
                has_role = names[column] in role_of
                item.setBackground(theme.color("accent", 0.1 * has_role))
                item.setForeground(theme.color("text" if has_role else "muted"))
                self.setItem(row, column, item)
        self.resizeColumnsToContents()
