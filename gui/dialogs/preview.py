"""The first rows of a table that is being imported, under each column's role."""

from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from engine.base import display
from engine.base.translation import N_, _
from engine.reading.interpret import Reading

from .. import theme

_MOST_COLUMNS = 200
_ROLES = {
    "id": N_("id"),
    "cluster": N_("cluster"),
    "fold": N_("fold"),
    "split_column": N_("split"),
    "model_columns": N_("model"),
    "weight": N_("weight"),
    "count": N_("count"),
    "label": N_("true class"),
    "predictions": N_("prediction"),
    "scores": N_("score"),
}


def columns_by_role(reading: Reading) -> dict[str, tuple[str, ...]]:
    """By field of `ReadOptions`, with the table's own columns in place of a pattern or a list."""
    roles, schema = reading.settled, reading.schema
    values = {field: getattr(roles, field) or () for field in _ROLES}
    found = {field: (one,) if isinstance(one, str) else one for field, one in values.items()}
    if schema.truth:
        found["label"] = schema.truth.columns
    if schema.outputs:
        for field, is_hard in ("scores", False), ("predictions", True):
            blocks = (block for block in schema.outputs if block.is_hard == is_hard)
            found[field] = tuple(column for block in blocks for column in block.columns)
        found["predictions"] += tuple(one.names_from for one in schema.outputs if one.names_from)
    return found


class TablePreview(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setAccessibleName(_("The first rows"))
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()

    def show_reading(self, reading: Reading) -> None:
        role_of = dict[str, str]()
        for field, columns in columns_by_role(reading).items():
            is_flags = field == "label" and reading.schema.is_multilabel
            role_of |= dict.fromkeys(columns, _("truth") if is_flags else _(_ROLES[field]))
        # Columns with a role come first, so that they are in view however wide the table is.
        names = sorted(reading.table.columns, key=lambda name: name not in role_of)[:_MOST_COLUMNS]
        rows = reading.table.preview(names)
        self.setColumnCount(len(names))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(
            [f"{display.shorten(name, 24)}\n({role_of.get(name, _('no role'))})" for name in names]
        )
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(display.shorten(text, 30))
                has_role = names[column] in role_of
                item.setBackground(theme.color("accent", 0.1 if has_role else 0))
                item.setForeground(theme.color("text" if has_role else "muted"))
                self.setItem(row, column, item)
        self.resizeColumnsToContents()
