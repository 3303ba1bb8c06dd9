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

_MOST_LISTED = 2000
_MOST_REASONS = 25


class TableDialog(Dialog):
    def __init__(self, parent: QWidget, sheet: ResultTable, about: str, first_width: int) -> None:
        super().__init__(parent, sheet.title)
        self.table = ResultTableView(sheet.title, widths=(first_width,))
        self.table.show_table(sheet)
        self.fill(label(about, wraps=True), (self.table, 1))
        self.resize(760, 520)


class LeftOutDialog(TableDialog):
    def __init__(self, parent: QWidget, dataset: Dataset) -> None:
        rows = [
            [Cell(display.count(line), line), Cell(omission.reason), Cell(cell_text(found))]
            for omission in dataset.omissions[:_MOST_REASONS]
            for line, found in zip(
                omission.lines[:_MOST_LISTED].tolist(), omission.values, strict=False
            )
        ]
        about = [describe_omission(omission) for omission in dataset.omissions[:8]]
        if len(rows) < sum(len(omission.lines) for omission in dataset.omissions):
            about.append(_("Only the first of them are listed."))
        sheet = ResultTable(_("What is missing"), [_("Line or row"), _("Why"), _("Found")], rows)
        super().__init__(parent, sheet, "\n".join(about), 90)
