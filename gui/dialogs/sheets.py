"""Dialogs that show one table."""

from PySide6.QtWidgets import QWidget

from engine.base import display
from engine.dataset.dataset import Predictions
from engine.reports.sheets import Entry, Sheet

from ..widgets.basics import label
from ..widgets.sheet_view import SheetView
from .base import Dialog

_MOST_LISTED = 2000


class SheetDialog(Dialog):
    def __init__(self, parent: QWidget, sheet: Sheet, about: str, first_width: int) -> None:
        super().__init__(parent, sheet.title)
        self.table = SheetView(sheet.title, widths=(first_width,))
        self.table.show_sheet(sheet)
        self.fill(label(about, wraps=True), (self.table, 1))
        self.resize(760, 520)


class LeftOutDialog(SheetDialog):
    def __init__(self, parent: QWidget, predictions: Predictions) -> None:
        rows = [
            [Entry(f"{line:,}", line), Entry(reason), Entry(found)]
            for line, reason, found in predictions.left_out(_MOST_LISTED)
        ]
        about = "; ".join(
            f"{display.plural(len(omission.lines), 'row')} with {omission.reason}"
            for omission in predictions.omissions[:8]
        )
        if len(rows) < predictions.skipped_rows:
            about += f". The first {_MOST_LISTED:,} of each kind are listed"
        headers = [predictions.table.unit.capitalize(), "Left out for", "Found"]
        super().__init__(parent, Sheet("Rows left out", headers, rows), f"{about}.", 90)
