"""Dialogs that show one table."""

from PySide6.QtWidgets import QWidget

from engine.sections.table import ResultTable

from ..widgets.basics import label
from ..widgets.table_view import ResultTableView
from .base import Dialog


class TableDialog(Dialog):
    def __init__(self, parent: QWidget, table: ResultTable, about: str, first_width: int) -> None:
        super().__init__(parent, table.title)
        self.table = ResultTableView(table.title, widths=(first_width,))
        self.table.show_table(table)
        self.fill(label(about, wraps=True), (self.table, 1))
        self.resize(760, 520)
