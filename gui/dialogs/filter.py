"""The dialog that adds a filter on the rows that are evaluated."""

from PySide6.QtWidgets import QComboBox, QWidget

from engine.base.translation import _
from engine.dataset.subset import SYMBOLS, Filter
from engine.sections.slices.slicing import common_values, holds_numbers, likely_column

from ..state.store import Store
from ..widgets.controls import Choice
from ..widgets.layouts import across
from ..widgets.text import label
from .base import FormDialog

_MAX_LISTED_NUMBERS = 12


class FilterDialog(FormDialog):
    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent, _("Filter the rows"), _("Add the filter"))
        self.store, self._columns = store, store.analysis.dataset.columns
        names = ((name, name) for name in self._columns.names)
        self.column = Choice(_("Column"), self._offer_values, names)
        symbols = ((symbol, operator) for operator, symbol in SYMBOLS.items())
        self.operator = Choice(_("Comparison"), options=symbols)
        self.value = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.value.setCompleter(None)  # type: ignore[arg-type]  # or a typed 6 would become 65
        self.value.setAccessibleName(_("Value"))
        self.value.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.value.setMinimumWidth(170)
        about = _("It holds for every pane and export, together with any other filters.")
        self.fill(
            across(_("Only rows where"), self.column, self.operator, (self.value, 1)),
            label(about, "muted", wraps=True),
            self.fault,
        )
        self.column.select(likely_column(store.analysis.dataset))
        self._offer_values(self.column.value)

    def accept(self) -> None:
        with self.validating():
            row_filter = Filter.of(self.column.value, self.operator.value, self.value.currentText())
            super().accept()
            self.store.narrow(row_filter)

    def _offer_values(self, column: str) -> None:
        values = common_values(self._columns, column)
        is_continuous = holds_numbers(self._columns, column) and len(values) > _MAX_LISTED_NUMBERS
        self.value.clear()
        self.value.addItems([] if is_continuous else list(values))
        self.operator.select(">=" if is_continuous else "=")
