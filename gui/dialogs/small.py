"""The dialog that the others are built on, and those too small for a file each."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLayout, QMessageBox, QWidget

from engine.base import display
from engine.base.errors import Problem
from engine.dataset.dataset import Predictions
from engine.decisions.rules import Rule
from engine.reports.sheets import Entry, Sheet

from ..widgets.basics import Part, down, label
from ..widgets.rule_form import RuleForm
from ..widgets.sheet_view import SheetView

DATA_FILES = (
    "Predictions (*.csv *.tsv *.txt *.dat *.gz *.xlsx *.xlsm *.xls *.ods *.parquet *.jsonl "
    "*.ndjson *.json *.limen);;All files (*)"
)
_MOST_LISTED = 2000


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str | None = None) -> None:
        """With a `verb` it has that button and Cancel; without, only Close."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Cancel if verb else kinds.Close)
        if verb:
            self.go = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
            self.go.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def fill(self, *parts: Part) -> QLayout:
        layout = down(*parts, self.buttons, spacing=10)
        layout.setContentsMargins(14, 14, 14, 12)
        self.setLayout(layout)
        return layout


class RuleDialog(Dialog):
    def __init__(self, parent: QWidget, key: str, chosen: Callable[[Rule], None]) -> None:
        super().__init__(parent, "Choose the threshold", "Move the threshold")
        self.form, self.fault, self._chosen = (
            RuleForm(key),
            label("", "warning", wraps=True),
            chosen,
        )
        self.fill(self.form, self.fault)
        self.form.bound.setFocus()
        self.form.bound.selectAll()

    def accept(self) -> None:
        try:
            self._chosen(self.form.rule())
        except Problem as problem:
            self.fault.setText(str(problem))
        else:
            super().accept()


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


def ask(parent: QWidget, text: str, answers: Sequence[tuple[str, Callable[[], object]]]) -> None:
    """A question with a button for each answer, the first of them the default, and Cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, "Limen", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = {box.addButton(name, box.ButtonRole.AcceptRole): act for name, act in answers}
    box.setDefaultButton(next(iter(buttons)))
    box.addButton(box.StandardButton.Cancel)
    box.finished.connect(lambda: buttons.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()


def file_to_read(parent: QWidget, title: str) -> Path | None:
    return _remember(QFileDialog.getOpenFileName(parent, title, _folder(), DATA_FILES)[0])


def folder_to_read(parent: QWidget, title: str) -> Path | None:
    return _remember(QFileDialog.getExistingDirectory(parent, title, _folder()))


def file_to_write(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` are endings and their names. The ending that is picked is added where it lacks."""
    filters = {f"{kind} (*{ending})": ending for ending, kind in kinds.items()}
    suggested = str(Path(_folder()) / (name + next(iter(kinds))))
    chosen, picked = QFileDialog.getSaveFileName(parent, title, suggested, ";;".join(filters))
    if chosen and not chosen.lower().endswith(tuple(kinds)):
        chosen += filters.get(picked, next(iter(kinds)))
        if Path(chosen).exists():  # the dialog asked about the name without its ending
            return file_to_write(parent, title, str(Path(chosen).with_suffix("")), kinds)
    return _remember(chosen)


def _folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remember(chosen: str) -> Path | None:
    if not chosen:
        return None
    QSettings().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)
