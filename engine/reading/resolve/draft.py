"""The schema of a table while it is being resolved."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from ...base.arrays import Ints, pick
from ...base.progress import Progress
from ...base.spelling import find_name
from ...base.translation import _
from ...dataset.dataset import Omission
from ...dataset.model import Model
from .. import bad_rows
from ..ambiguities import Ambiguity, question
from ..block import Candidate
from ..classes import Classes
from ..conventions import PART_COLUMN
from ..file_columns import FileColumns
from ..layouts.families import matching
from ..options import SEVERAL_COLUMNS, SINGLE_COLUMNS, ReadOptions
from ..parsed import ParsedTable
from ..profile import Profile
from ..schema import ModelColumns, Schema
from ..table import Table


class Draft:
    """A schema in the making. Each step of resolving adds to it, or raises a `Question`."""

    def __init__(
        self,
        parsed: ParsedTable,
        options: ReadOptions,
        progress: Progress,
        main_schema: Schema | None,
    ) -> None:
        self.parsed, self.table = parsed, parsed.table
        self.options, self.progress, self.main_schema = options, progress, main_schema
        if main_schema or options.negatives_file:
            is_many = main_schema and main_schema.is_multilabel and options.labels_per_row != "one"
            self.options = replace(options, labels_per_row="several" if is_many else "one")
        self.schema = Schema()
        self.truth: Candidate | None = None
        """The block that the true labels are read from, where a row can have several."""
        self.passed, self.asked = set[str](), set[str]()
        """The rules so far, by name, that raised no question and that raised one."""
        self.ask_to_skip(self.table.malformed)

    @property
    def classes(self) -> Classes:
        return Classes(self.schema.classes)

    @property
    def known_classes(self) -> tuple[str, ...]:
        """The classes or labels of the main table, if this one is to join it."""
        return self.main_schema.classes if self.main_schema else ()

    @cached_property
    def file_columns(self) -> FileColumns:
        return FileColumns(self.parsed, self.options)

    def anew(self, options: ReadOptions) -> "Draft":
        """Return an empty draft of the same table, on which to try another reading."""
        return Draft(self.parsed, options, self.progress, self.main_schema)

    def true_classes(self, label: str) -> Ints:
        """Return each row's index among the classes, or `NO_CLASS`."""
        return self.parsed.classes(label).recoded(self.classes, self.schema.unlabelled)

    def predicted(self, model: ModelColumns, rows: Ints | None = None) -> Ints | None:
        """Return the index of the class that a model predicts; `None` if that takes a threshold."""
        parsed, classes = self.parsed, self.classes
        if model.by_class and all(classes.find(name) is not None for name in model.by_class):
            by_class = parsed.class_scores(model.by_class, classes)
            return Model("", "", by_class={k: pick(s, rows) for k, s in by_class.items()}).winners()
        if model.prediction and (model.is_confidence or not model.score):
            column = parsed.classes(model.prediction).renamed(model.meanings)
            return pick(column.recoded(classes), rows)
        return None

    def update(self, **fields: Any) -> None:
        self.schema = replace(self.schema, **fields)

    def add_note(self, note: str) -> None:
        self.update(notes=tuple(dict.fromkeys((*self.schema.notes, note))))

    def add_ambiguities(self, *ambiguities: Ambiguity) -> None:
        self.update(ambiguities=(*self.schema.ambiguities, *ambiguities))

    def ask_to_skip(self, omissions: Iterable[Omission]) -> None:
        if not self.options.skip_bad_rows:
            for omission in omissions:
                self.add_ambiguities(bad_rows.ask_to_skip(omission, self.table))

    def free_columns(self) -> list[Profile]:
        """The columns that have no role yet."""
        schema = self.schema
        taken = self.options.columns | {schema.label, schema.weight, *self.table.unreadable}
        groupings = schema.folds, schema.split and schema.split.groups
        taken |= {grouping.column for grouping in groupings if grouping}
        taken |= {*schema.output_columns, *(schema.truth.columns if schema.truth else ())}
        if (one_hot := self.parsed.one_hot) and schema.label:
            is_label = schema.label == one_hot.classes.name
            taken |= set(one_hot.columns if is_label else [one_hot.classes.name])
        return [column for name, column in self.parsed.profiles.items() if name not in taken]

    def among_known(self, names: set[str]) -> Classes:
        """Return the main table's classes as it spells them, with any others among `names`."""
        known = Classes(self.known_classes)
        return Classes.of({*known.names, *(name for name in names if known.find(name) is None)})


def match_names(draft: Draft) -> None:
    """Respell the columns that the options name as the table spells them."""
    table, options = draft.table, draft.options
    names: dict[str, Any] = {
        field: table.find(name, field)
        for field in (*SINGLE_COLUMNS, "id")
        if field != "label" and (name := getattr(options, field))
    }
    for field in SEVERAL_COLUMNS:
        columns = (_find_all(table, name, field) for name in getattr(options, field))
        names[field] = tuple(dict.fromkeys(chain.from_iterable(columns)))
    if label := options.label:  # which may be a list or a pattern, and then no column has its name
        label = label if "*" in label else find_name(label, table.columns) or label
        # Of two columns with that name, the labels' file has the label.
        joined = (name for name, original in table.renamed.items() if original == label)
        names["label"] = next(joined, label)
    draft.options = replace(options, **names)
    for field, named in names.items():
        if field != "features":
            table.check_readable([named] if isinstance(named, str) else named, field)
    if options.label and names["label"] in replace(draft.options, label=None).columns:
        text = _("“{column}” cannot be the label and have another role.", column=options.label)
        raise question(text, "label")
    if options.weight and options.count:
        raise question(_("Rows can have weights or counts, but not both."), "weight", "count")


def _find_all(table: Table, name: str, field: str) -> list[str]:
    """Return the column, or those of the list, the mapping or the pattern, that a name is for."""
    if name in table.names or (field == "model_columns" and name == PART_COLUMN):
        return [name]
    name = name.removesuffix("[*]")
    if field in ("scores", "predictions") and ("*" in name or not find_name(name, table.columns)):
        own = [column for column in table.columns if column not in table.joined]
        for pattern in (name,) if "*" in name else (f"{name}[*]", f"{name}.*"):
            if members := matching(pattern, own):
                return list(members.values())
    return table.find_all(name, field)
