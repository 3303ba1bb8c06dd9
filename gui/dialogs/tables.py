"""Dialogs that show one table."""

from PySide6.QtWidgets import QWidget

from engine.base import display
from engine.base.translation import _
from engine.dataset.columns import cell_text
from engine.dataset.dataset import Dataset
from engine.sections.dataset.descriptions import describe_omission
from engine.sections.table import Cell, ResultTable

from ..widgets.basics import label
from ..widgets.table_view import ResultTableView
from .base import Dialog

_MAX_LISTED = 2000
_MAX_REASONS = 25


class TableDialog(Dialog):
    def __init__(self, parent: QWidget, table: ResultTable, about: str, first_width: int) -> None:
        super().__init__(parent, table.title)
        self.table = ResultTableView(table.title, widths=(first_width,))
        self.table.show_table(table)
        self.fill(label(about, wraps=True), (self.table, 1))
        self.resize(760, 520)


class LeftOutDialog(TableDialog):
    """The rows that were left out on reading, each with its reason."""

    def __init__(self, parent: QWidget, dataset: Dataset) -> None:
        rows = [
            [Cell(display.count(line), line), Cell(omission.reason), Cell(cell_text(value))]
            for omission in dataset.omissions[:_MAX_REASONS]
            for line, value in zip(
                omission.lines[:_MAX_LISTED].tolist(), omission.values, strict=False
            )
        ]
        about = [describe_omission(omission) for omission in dataset.omissions[:8]]
        if len(rows) < sum(len(omission.lines) for omission in dataset.omissions):
            about.append(_("Only the first of them are listed."))
        table = ResultTable(_("What is missing"), [_("Line or row"), _("Why"), _("Found")], rows)
        super().__init__(parent, table, "\n".join(about), 90)
