"""The table as it was read: each column under its role, and the options of the file."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from engine.base import display
from engine.base.translation import N_, _
from engine.dataset.merging import SCORES
from engine.dataset.roles import ColumnRole, Role
from engine.documents.revising import SAVED_PREDICTIONS, with_option, with_role
from engine.reading.interpret import Reading
from engine.reading.layouts.families import BARE
from engine.reading.layouts.labels import spread_truths
from engine.sections.dataset.options import FILES, NAMES, TICKS, values_of
from engine.sections.table import Cell, ResultTable

from .. import theme
from ..dialogs.files import file_to_read
from ..files.documents import Documents
from ..state.store import Store
from ..widgets.controls import Choice, Field, menu_button
from ..widgets.fields import HorizonField, SearchField
from ..widgets.layouts import down
from ..widgets.menu_table import MenuCell, MenuTable, Option, Remark, add_options
from ..widgets.pane import Pane
from ..widgets.text import Caption, label

_MOST_COLUMNS, _COLUMNS_IN_VIEW, _FEW_ALIKE = 300, 8, 3
_ROLES: dict[str, tuple[Role | None, str, str, str]] = {
    "label": (Role.TRUTH, "review", N_("Truth"), N_("what really happened")),
    "scores": (Role.SCORE, "accent", N_("Score"), N_("a number that ranks the rows")),
    "predictions": (Role.PREDICTION, "accent", N_("Prediction"), N_("a class that a model chose")),
    SAVED_PREDICTIONS: (
        Role.SAVED_PREDICTION, "muted", N_("Saved prediction"), N_("made from a score"),
    ),
    "weight": (Role.WEIGHT, "line0", N_("Weight"), N_("how much a row counts")),
    "count": (None, "line0", N_("Count"), N_("how many cases a row stands for")),
    "model_columns": (Role.MODEL, "line0", N_("Model name"), N_("whose row it is")),
    "split_column": (Role.SPLIT, "line0", N_("Split"), N_("training, validation or test")),
    "fold": (Role.FOLD, "line0", N_("Fold"), N_("of cross-validation")),
    "cluster": (Role.CLUSTER, "line0", N_("Cluster"), N_("rows that belong together")),
    "follow_up": (Role.FOLLOW_UP, "line0", N_("Follow-up"), N_("the time to the event")),
    "id": (Role.ID, "muted", N_("Id"), N_("matches rows across files or models")),
    "features": (Role.FEATURE, "muted", N_("Other"), N_("a feature, for slices and filters")),
}  # fmt: skip
"""For each field of `ReadOptions`: the role that it gives, and its ink, name and meaning."""
_FIELDS = {role: field for field, (role, *_words) in _ROLES.items() if role}


class TablePane(Pane):
    """Unlike other panes it shows a table that is still in question, with or without data."""

    def __init__(self, documents: Documents, store: Store) -> None:
        super().__init__(store, _("Table"))
        self._documents, self._shown = documents, tuple[object, ...]()
        self._order: dict[str, None] = {}
        self.about = Caption("", "muted", pixels=12)
        self.sheet = Choice(_("Sheet"), partial(self._set, "sheet"))
        self.class_order = Field(_("Class order"), 190, _("Class order"))
        self.class_order.returnPressed.connect(self._type_class_order)
        self.horizon = HorizonField(documents.reread)
        self._horizon_title = label(_("Horizon"), "muted")
        scores: list[tuple[str, str | None]] = [(_("Every record"), None)]
        scores += [(_("One each: {score}", score=_(SCORES[how]).lower()), how) for how in SCORES]
        self.per_cluster = Choice(_("Merge records"), partial(self._set, "per_cluster"), scores)
        self.order_by = Choice(_("Order of the records"), partial(self._set, "order_by"))
        self.search = SearchField(_("Find a column"), _("Find a column"))
        self.search.textChanged.connect(self.refresh)
        self.options = menu_button(_("Options") + " ▾", _("How the file is read"))
        self.header.addWidget(self.about, 1)
        design = self.per_cluster, self.order_by, self._horizon_title, self.horizon
        for control in (*design, self.sheet, self.class_order, self.search, self.options):
            self.header.addWidget(control)
        self.table = MenuTable(_("The first rows"))
        self.search.left.connect(self.table.setFocus)
        header = self.table.horizontalHeader()
        header.setStyleSheet("QHeaderView::section { color: palette(text); border: none }")
        header.sectionClicked.connect(lambda at: self.table.open_menu(self.table.rows.index(0, at)))
        self.fill(down(self.table))

    def refresh(self) -> None:
        state = self.store.state
        main = state.study.main if state.study else None
        reading = state.question.reading if state.question else main
        if reading is None or not self.isVisible():
            self._shown = ()
        elif self._shown != (inputs := (reading, self.search.text())):
            self._shown = inputs
            self._show_controls(reading)
            self._offer_options(reading)
            self._show_columns(reading)

    def _show_controls(self, reading: Reading) -> None:
        table, options = reading.table, reading.settled
        self.sheet.offer((_("Sheet: {name}", name=name), name) for name in table.all_sheets)
        self.sheet.select(options.sheet or table.sheet)
        self.sheet.setVisible(len(table.all_sheets) > 1)
        self.horizon.show_text(display.in_full(options.horizon) if options.horizon else "")
        for control in self._horizon_title, self.horizon:
            control.setVisible(bool(options.horizon))
        self.per_cluster.select(options.per_cluster)
        self.per_cluster.setVisible(bool(options.cluster or options.per_cluster))
        columns = ((_("by {column}", column=name), name) for name in table.columns)
        self.order_by.offer([(_("Automatic order"), None), *columns])
        self.order_by.select(options.order_by)
        self.order_by.setVisible(options.per_cluster == "first" or bool(options.order_by))
        self.class_order.setText(", ".join(options.class_order))
        self.class_order.setVisible(
            "class_order" in _pertinent(reading)
            or any(block.order for block in reading.schema.outputs)
        )
        self.search.setVisible(
            len(table.columns) > 2 * _COLUMNS_IN_VIEW or bool(self.search.text())
        )

    def _show_columns(self, reading: Reading) -> None:
        table, roles = reading.table, {column.name: column for column in reading.schema.roles}
        if self._order.keys() != table.names:  # else a column would jump as its role is changed
            self._order = dict.fromkeys(_in_order(table.columns, roles))
        wanted = self.search.text().casefold()
        names = [name for name in self._order if wanted in name.casefold()][:_MOST_COLUMNS]
        counted = reading.settled.count
        rows: list[list[Cell]] = [
            [self._role_cell(name, roles.get(name), name == counted) for name in names],
            [Remark(roles[name].reason if name in roles else "") for name in names],
            *(
                [Cell(display.shorten(text, 30)) for text in row]
                for row in table.preview(names, 50)
            ),
        ]
        self.table.show_table(ResultTable("", names, rows))
        for row in range(2, len(rows)):
            self.table.setRowHeight(row, theme.scaled(22))
        self.table.verticalHeader().setResizeContentsPrecision(-1)
        self.table.resizeRowToContents(1)
        sizes = {"shown": display.count(len(names)), "count": display.count(len(table.columns))}
        about = _("Click a role to change it")
        if len(names) < len(table.columns):
            about = _("{shown} of {count} columns", **sizes)
        self.about.set_text(about)

    def _role_cell(self, name: str, column: ColumnRole | None, is_count: bool) -> MenuCell:
        field = "count" if is_count else _FIELDS.get(column.role, "") if column else ""
        ink, text = _ROLES[field][1:3] if field else ("warning", N_("Not used"))
        text = _(text) if column else _("Choose")
        return MenuCell(text, ink=ink, options=partial(self._roles, name, field))

    def _roles(self, name: str, current: str) -> Iterator[Option | None]:
        documents = self._documents
        for field, (_role, _ink, title, meaning) in _ROLES.items():
            if field in ("weight", "id"):
                yield None
            choose = partial(documents.reread, partial(with_role, name, field))
            is_settled = field == current and not self.store.state.question
            text = f"{_(title)}: {_(meaning)}"
            yield Option(text, field == current, None if is_settled else choose)
        yield None
        table, label = documents.reading.table, documents.reading.settled.label
        for spread in dict.fromkeys((*spread_truths(table), label)):
            if spread and spread not in table.names:
                columns = _("Columns named as the labels") if spread == BARE else spread
                yield self._option(f"{_('Truth')}: {columns}", "label", spread, spread == label)

    def _offer_options(self, reading: Reading) -> None:
        """List what this file is likely to need, and keep the rest one step further."""
        menu = self.options.menu()
        for submenu in menu.findChildren(QMenu):  # which `clear` would leave
            submenu.deleteLater()
        menu.clear()
        more = QMenu(_("More choices"), menu)
        pertinent, settled = _pertinent(reading), reading.settled
        absent = {"sheet", "positive" if reading.built else ""}
        absent |= set() if reading.table.dialect else {"separator", "encoding"}
        for field in (field for field in NAMES if field not in absent):
            parent, name = menu if field in pertinent else more, _(NAMES[field])
            current = getattr(settled, field)
            if field in TICKS:
                add_options(parent, [self._option(name, field, not current, current)])
            elif field in FILES and current:
                add_options(parent, [self._option(f"{name}: {current.name}", field, None, True)])
            elif field in FILES:
                parent.addAction(_("{command}…", command=name), partial(self._pick_file, field))
            elif field == "class_order":
                parent.addAction(_("{command}…", command=name), self._ask_for_class_order)
            else:
                values: dict[str | None, str] = {None: _("Automatic")}
                values |= values_of(field, reading).items()
                values.setdefault(current, current)
                options = (self._option(text, field, v, v == current) for v, text in values.items())
                add_options(parent.addMenu(name), options)
        menu.addMenu(more)

    def _option(self, text: str, field: str, value: Any, is_current: bool) -> Option:
        return Option(text, is_current, partial(self._set, field, value))

    def _set(self, field: str, value: Any) -> None:
        self._documents.reread(partial(with_option, field, value))
        self._shown = ()  # so that a control goes back if the change is refused

    def _pick_file(self, field: str) -> None:
        if path := file_to_read(self, _(FILES[field])):
            self._set(field, path)

    def _ask_for_class_order(self) -> None:
        self.class_order.show()
        self.class_order.setFocus()

    def _type_class_order(self) -> None:
        names = map(str.strip, self.class_order.text().split(","))
        self._set("class_order", tuple(filter(None, names)))


def _pertinent(reading: Reading) -> set[str]:
    """Return the options that most files may need, and those in use or in question here."""
    schema = reading.schema
    asked = (answer.field for ambiguity in schema.ambiguities for answer in ambiguity.answers)
    fields = {"separator", "encoding", "labels_file", *asked, *reading.settled.given}
    return fields | {"abstentions"} if schema.has_third_outcome else fields


def _in_order(names: list[str], roles: dict[str, ColumnRole]) -> list[str]:
    """Return the columns with a role first. Of many that are alike, only a few lead."""
    seen: Counter[tuple[Role, str]] = Counter()

    def rank(name: str) -> tuple[bool, bool]:
        role, reason = (
            (roles[name].role, roles[name].reason) if name in roles else (Role.FEATURE, "")
        )
        seen[role, reason] += 1
        is_spare = role in (Role.FEATURE, Role.ID)
        return is_spare or seen[role, reason] > _FEW_ALIKE, is_spare

    return names if theme.scaled(len(names)) <= _COLUMNS_IN_VIEW else sorted(names, key=rank)
