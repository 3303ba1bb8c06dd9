"""A 2x2 confusion matrix that is typed or pasted, with its formulas worked out as it changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFrame, QGridLayout

from engine.base.errors import Problem
from engine.base.translation import N_, _
from engine.documents.typed_counts import (
    cells_by_titles,
    check_counts,
    read_count,
    read_four_counts,
)
from engine.metrics.counts import CELLS, Counts
from engine.sections.threshold.formulas import FORMULAS, work_out

from ..pages.context import Context
from ..widgets.controls import Choice, Field, button, translated
from ..widgets.layouts import across, down
from ..widgets.text import label
from .formulas import Board

_LAYOUTS = {
    "tp fn fp tn": N_("The truth in rows"),
    "tp fp fn tn": N_("The truth in columns"),
    "tn fp fn tp": N_("As scikit-learn prints it"),
}
"""The title of each layout, keyed by its cells in reading order."""
_TRUTH = {True: N_("Really positive"), False: N_("Really negative")}
_RESULT = {True: N_("Tested positive"), False: N_("Tested negative")}


class TypedCounts(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setObjectName("pane")
        self._context = context
        self.arrangement = Choice(_("Layout"), lambda _layout: self._follow(), translated(_LAYOUTS))
        self.paste = button(_("Paste"), self._paste, _("Fill in the table from the clipboard"))
        self.go = button(_("Open as data"), self._open, _("Judge it on every page, with intervals"))
        self.fields = [Field("", 150) for _cell in CELLS]
        self._names = [label("", "muted") for _cell in CELLS]
        self._rows, self._columns = (label(), label()), (label(), label())
        self.fault, self.board = label("", "warning", wraps=True), Board(FORMULAS)
        self.board.setEnabled(False)  # there is no matrix here for a click to light up
        grid = QGridLayout()
        grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        for index in (0, 1):
            grid.addWidget(self._columns[index], 0, index + 1)
            grid.addWidget(self._rows[index], index + 1, 0)
        layout, *texts = context.store.state.typed_counts or (None, "", "", "", "")
        self.arrangement.select(layout)
        for index, (edit, name) in enumerate(zip(self.fields, self._names, strict=True)):
            grid.addLayout(down(edit, name, spacing=1), index // 2 + 1, index % 2 + 1)
            edit.setText(texts[index])
            edit.installEventFilter(self)
            edit.textChanged.connect(self._follow)
            edit.returnPressed.connect(self._open)
        about = _("Type or paste how many cases fell in each cell. Check that the titles match.")
        controls = across(self.arrangement, self.paste, self.go, None)
        form = across(
            grid, (down(label(about, wraps=True), controls, self.fault, None), 1), spacing=24
        )
        self.setLayout(down(form, (self.board, 1), spacing=10))
        for before, after in pairwise((*self.fields, self.arrangement, self.paste, self.go)):
            self.setTabOrder(before, after)
        self.setFocusProxy(self.fields[0])
        self.setContentsMargins(12, 8, 12, 8)
        self._follow()

    def _counts(self) -> Counts:
        cells = zip(self.arrangement.value.split(), self.fields, strict=True)
        return Counts(**{key: read_count(edit.text()) for key, edit in cells})

    def _follow(self) -> None:
        texts, counts = [edit.text() for edit in self.fields], None
        self._context.store.update(typed_counts=(self.arrangement.value, *texts))
        self._name_cells(self.arrangement.value)
        self.fault.clear()
        if all(texts):
            with self._validating():
                counts = self._counts()
        self.board.show_formulas([work_out(key, counts) for key in FORMULAS])

    def _open(self) -> None:
        with self._validating():
            check_counts(counts := self._counts())
            self._context.documents.open_counts(counts)

    @contextmanager
    def _validating(self) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            self.fault.setText(str(problem))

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
        with self._validating():
            counts = read_four_counts(text := QApplication.clipboard().text())
            if keys := cells_by_titles(text):
                self.arrangement.select(" ".join(keys))  # the first, if there is no such layout
                by_key = dict(zip(keys, counts, strict=True))
                counts = [by_key[key] for key in self.arrangement.value.split()]
            for edit, count in zip(self.fields, counts, strict=True):
                edit.setText(str(count))
            self._follow()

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
