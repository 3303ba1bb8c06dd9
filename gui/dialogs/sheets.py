"""Dialogs that show one table."""

from PySide6.QtWidgets import QWidget

from engine.base import display
from engine.base.translation import _
from engine.dataset.columns import cell_text
from engine.dataset.dataset import Dataset
from engine.reports.descriptions import describe_omission
from engine.reports.sheet import Entry, Sheet

from ..widgets.basics import label
from ..widgets.sheet_view import SheetView
from .base import Dialog

_MOST_LISTED = 2000
_MOST_REASONS = 25


class SheetDialog(Dialog):
    def __init__(self, parent: QWidget, sheet: Sheet, about: str, first_width: int) -> None:
        super().__init__(parent, sheet.title)
        self.table = SheetView(sheet.title, widths=(first_width,))
        self.table.show_sheet(sheet)
        self.fill(label(about, wraps=True), (self.table, 1))
        self.resize(760, 520)


class LeftOutDialog(SheetDialog):
    def __init__(self, parent: QWidget, dataset: Dataset) -> None:
        rows = [
            [Entry(display.count(line), line), Entry(omission.reason), Entry(cell_text(found))]
            for omission in dataset.omissions[:_MOST_REASONS]
            for line, found in zip(
                omission.lines[:_MOST_LISTED].tolist(), omission.values, strict=False
            )
        ]
        about = [describe_omission(omission) for omission in dataset.omissions[:8]]
        if len(rows) < sum(len(omission.lines) for omission in dataset.omissions):
            about.append(_("Only the first of them are listed."))
        sheet = Sheet(_("What is missing"), [_("Line or row"), _("Why"), _("Found")], rows)
        super().__init__(parent, sheet, "\n".join(about), 90)
