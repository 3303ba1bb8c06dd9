"""The dialog in which a 2x2 confusion matrix is typed or pasted."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from engine.base.errors import Problem
from engine.base.translation import N_, _
from engine.documents.typed_counts import check_counts, read_count, read_four_counts
from engine.metrics.counts import CELLS, Counts

from ..widgets.basics import Choice, Field, across, button, down, label, translated
from .base import FormDialog

_LAYOUTS = {
    "tp fn fp tn": N_("The truth in rows"),
    "tp fp fn tn": N_("The truth in columns"),
    "tn fp fn tp": N_("As scikit-learn prints it"),
}
"""The title of each layout, keyed by its cells in reading order."""
_TRUTH = {True: N_("Really positive"), False: N_("Really negative")}
_RESULT = {True: N_("Tested positive"), False: N_("Tested negative")}


class CountsDialog(FormDialog):
    def __init__(self, parent: QWidget, on_accept: Callable[[Counts], None]) -> None:
        super().__init__(parent, _("New from counts"), _("Open"))
        self._on_accept = on_accept
        self.arrangement = Choice(_("Layout"), self._name_cells, translated(_LAYOUTS))
        self.paste = button(_("Paste"), self._paste, _("Fill in the table from the clipboard"))
        self.fields = [Field("", 150) for _cell in CELLS]
        self._names = [label("", "muted") for _cell in CELLS]
        self._rows, self._columns = (label(), label()), (label(), label())
        grid = QGridLayout()
        grid.setSpacing(10)
        for index in (0, 1):
            grid.addWidget(self._columns[index], 0, index + 1)
            grid.addWidget(self._rows[index], index + 1, 0)
        for index, (edit, name) in enumerate(zip(self.fields, self._names, strict=True)):
            grid.addLayout(down(edit, name, spacing=1), index // 2 + 1, index % 2 + 1)
            edit.installEventFilter(self)
        about = _("Type or paste how many cases fell in each cell. Check that the titles match.")
        self.fill(
            label(about, wraps=True),
            across(_("Layout"), self.arrangement, None, self.paste),
            grid,
            self.fault,
        )
        self._name_cells(self.arrangement.value)
        self.fields[0].setFocus()

    def accept(self) -> None:
        cells = zip(self.arrangement.value.split(), self.fields, strict=True)
        with self.validating():
            counts = Counts(**{key: read_count(edit.text()) for key, edit in cells})
            check_counts(counts)
            super().accept()
            self._on_accept(counts)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Make a paste into any cell fill the whole table, unless it is a single count."""
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if not (is_press and event.matches(QKeySequence.StandardKey.Paste)):  # type: ignore[attr-defined]
            return False
        try:
            read_count(QApplication.clipboard().text())
        except Problem:
            self._paste()
            return True
        return False

    def _paste(self) -> None:
        with self.validating():
            counts = read_four_counts(QApplication.clipboard().text())
            for edit, count in zip(self.fields, counts, strict=True):
                edit.setText(str(count))

    def _name_cells(self, layout: str) -> None:
        """Relabel the cells for a layout. The numbers stay where they were typed or pasted."""
        keys = layout.split()
        for key, edit, name in zip(keys, self.fields, self._names, strict=True):
            name.setText(_(CELLS[key].name))
            edit.setAccessibleName(_(CELLS[key].name))
        rows, columns = (_RESULT, _TRUTH) if layout == "tp fp fn tn" else (_TRUTH, _RESULT)
        for index, key in enumerate((keys[0], keys[3])):
            self._rows[index].setText(_(rows[key == "tp"]))
            self._columns[index].setText(_(columns[key == "tp"]))
