"""A table, a person's choices, and what came of reading the one by the other."""

from dataclasses import dataclass, replace
from typing import Any

from ..base import display
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import _
from ..dataset.cells import fetch
from ..dataset.dataset import Dataset
from .ambiguities import Ambiguity, Question, question
from .build import build
from .formats.files import read_table
from .groups import GROUP_COLUMN, side_by_side, with_negatives
from .join import id_column, join_labels
from .options import ReadOptions
from .parsed import ParsedTable
from .resolve.resolver import resolve
from .schema import Schema
from .table import Dialect, Table


@dataclass(frozen=True, eq=False)
class Reading:
    as_read: Table
    table: Table
    """With the labels of a second file joined on, if there is one."""
    choices: ReadOptions
    """As they were given."""
    schema: Schema
    built: Dataset | None = None
    """`None` while there are doubts."""

    @property
    def dataset(self) -> Dataset:
        """Raises a `Question` with every doubt that is open."""
        if self.built is None:
            raise Question(*self.schema.ambiguities)
        return self.built

    @property
    def settled(self) -> ReadOptions:
        """The choices with all that was found filled in, to read such a table the same way."""
        schema, models, table = self.schema, self.schema.models, self.table
        weights = self.built.sampling.weights if self.built else None
        second_file = "negatives_file" if self.choices.negatives_file else "labels_file"
        found: dict[str, Any] = {
            "label": schema.label,
            "scores": tuple(column for model in models for column in model.scores),
            "predictions": tuple(dict.fromkeys(m.prediction for m in models if m.prediction)),
            "class_order": next((tuple(m.by_class) for m in models if m.is_by_position), ()),
            "positive": schema.positive,
            "model_columns": schema.stack and schema.stack.columns,
            "split_column": schema.split and schema.split.groups.column,
            "fold": schema.folds and schema.folds.column,
            "cluster": schema.cluster,
            second_file: table.labels_from and table.labels_from.path,
            "id": table.joined_by,
            "sheet": table.sheet if len(table.sheets) > 1 else None,
        }
        if schema.is_multilabel:
            found |= _settled_labels(schema)
        # One answer cannot serve several scores.
        elif self.built and len(models) == 1 and models[0].score and models[0].prediction:
            found["score_of"] = "predicted" if models[0].is_confidence else "positive"
        settled = replace(self.choices, **{key: value for key, value in found.items() if value})
        if weights is not None and weights.dtype.kind == "i":
            return replace(settled, weight=None, count=schema.weight)
        return settled


def _settled_labels(schema: Schema) -> dict[str, Any]:
    """A list or a mapping goes by its name, since another table may spread it otherwise."""

    def named(is_hard: bool) -> tuple[str, ...]:
        blocks = (one for one in schema.outputs if one.is_hard == is_hard)
        return tuple(name for one in blocks for name in one.names_to_say)

    return {
        "labels_per_row": "several",
        "scores": named(is_hard=False),
        "predictions": named(is_hard=True),
        "class_order": schema.label_order,
    }


def interpret(
    table: Table, choices: ReadOptions, progress: Progress = silent, beside: Schema | None = None
) -> Reading:
    """Detect, resolve and build. `beside` is the schema of a table that this one is to join."""
    if table.path and table.sheet and choices.sheet not in (None, table.sheet):
        table = read_table(table.path, choices.sheet, progress)
    joined, ambiguities, implied, dialect = table, list[Ambiguity](), choices, dialect_of(choices)
    try:
        if table.path and table.dialect not in (None, dialect):
            joined = table = read_table(table.path, None, progress, dialect)
        _check_sheet(table, choices.sheet)
        if choices.labels_file and choices.negatives_file:
            text = _("A file of negatives gives the labels, so there can be no file of labels.")
            raise question(text, "labels_file", "negatives_file")
        if choices.second_file:
            sheet = None if table.sheet else choices.sheet
            second = read_table(choices.second_file, sheet, progress, dialect)
            joined = replace(table, labels_from=second)
            _check_sheet(second, sheet)
            if choices.negatives_file:
                joined = with_negatives(table, second)
            else:
                key = id_column(table, second, choices)
                joined, ambiguities = join_labels(table, second, key, choices)
        elif _may_be_groups(table, choices, beside) and (groups := side_by_side(table)):
            joined, implied = groups[0], replace(choices, positive=choices.positive or groups[1])
        elif beside is None:
            _check_width(table)
    except Question as asked:  # until it is known which table is meant, nothing else can be
        return Reading(table, joined, choices, Schema(ambiguities=asked.ambiguities))
    progress(_("Reading the columns"), None)
    chosen = (find_name(name, joined.columns) for name in choices.columns)
    fetch(joined.cells, filter(None, chosen), progress)
    parsed = ParsedTable(joined, choices.decimal)
    if ambiguities and joined.cells.is_empty():
        return Reading(table, joined, choices, Schema(ambiguities=tuple(ambiguities)))
    schema = resolve(parsed, replace(implied, id=joined.joined_by or choices.id), progress, beside)
    schema = replace(schema, ambiguities=(*ambiguities, *schema.ambiguities))
    built = None if schema.ambiguities else build(parsed, schema, implied)
    return Reading(table, joined, choices, schema, built)


def dialect_of(choices: ReadOptions) -> Dialect:
    return Dialect(choices.separator or None, choices.encoding or None)


def _may_be_groups(table: Table, choices: ReadOptions, beside: Schema | None) -> bool:
    """Not once one of its columns has been given a role."""
    is_alike = beside is None or beside.label == GROUP_COLUMN
    return is_alike and not any(find_name(name, table.columns) for name in choices.columns)


def _check_width(table: Table) -> None:
    if table.cells.width == 1:
        text = _(
            "{name} has no table with two columns or more. It needs true labels and scores, "
            "or a second file with the labels or with the negatives' scores.",
            name=table.name,
        )
        answers = ["labels_file", "negatives_file"]
        raise question(text, *answers, *(["separator"] if table.dialect else []))


def _check_sheet(table: Table, sheet: str | None) -> None:
    if sheet is None and len(table.likely_sheets) > 1:
        text = _(
            "Several sheets of {name} could be meant: {sheets}.",
            name=table.name,
            sheets=display.listing(table.likely_sheets),
        )
        raise question(text, "sheet")
