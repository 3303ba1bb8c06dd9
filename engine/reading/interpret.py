"""Read a table under a user's options, giving a dataset or the questions that stand in the way."""

from dataclasses import dataclass, replace
from typing import Any

from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import _
from ..dataset.cells import fetch
from ..dataset.dataset import Dataset
from .ambiguities import Ambiguity, Question, question
from .build import build
from .classes import merged_classes
from .formats.files import read_table
from .groups import GROUP_COLUMN, side_by_side, with_negatives
from .join import id_column, join_labels
from .layouts.copies import without_copies
from .new_classes import new_columns, patterns_of
from .options import ReadOptions
from .parsed import ParsedTable
from .resolve.rules import resolve
from .schema import Schema
from .table import Dialect, Table


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, the options that it was read with, and the result."""

    as_read: Table
    table: Table
    """The table with the labels of a second file joined on, if there is one."""
    choices: ReadOptions
    """The options as the user gave them."""
    schema: Schema
    built: Dataset | None = None
    """The dataset, or `None` while there are ambiguities."""
    beside: Schema | None = None
    """What supplied the classes, if the table need not."""

    @property
    def dataset(self) -> Dataset:
        """The dataset. Raises a `Question` with every open ambiguity if there is none."""
        if self.built is None:
            raise Question(*self.schema.ambiguities)
        return self.built

    @property
    def settled(self) -> ReadOptions:
        """The options with all that was detected filled in, to read such a table the same way."""
        schema, models, table = self.schema, self.schema.models, self.table
        weights = self.built.sampling.weights if self.built else None
        second_file = "negatives_file" if self.choices.negatives_file else "labels_file"
        detected: dict[str, Any] = {
            **schema.as_options(),
            second_file: table.labels_from and table.labels_from.path,
            "id": table.joined_by,
            "sheet": table.sheet if len(table.sheets) > 1 else None,
        }
        # One answer serves several scores only if all are confidences.
        lone = [model for model in models if model.score and self.built]
        if lone and all(model.is_confidence for model in lone):
            detected["score_of"] = "predicted"
        elif len(models) == 1 and lone and lone[0].prediction:
            detected["score_of"] = "positive"
        detected["patterns"] = patterns_of((m.scores or m.columns for m in models), schema.classes)
        settled = replace(self.choices, **{key: value for key, value in detected.items() if value})
        unused = new_columns(table, settled, (*settled.scores, *settled.predictions))
        settled = replace(settled, passed_over=(*settled.passed_over, *unused))
        if weights is not None and weights.dtype.kind == "i":
            return replace(settled, weight=None, count=schema.weight)
        return settled


def interpret(
    table: Table,
    options: ReadOptions,
    progress: Progress = silent,
    main_schema: Schema | None = None,
) -> Reading:
    """Read a table: detect its columns' roles, resolve them into a schema, and build the dataset.

    `main_schema` is that of the study's main table, if this one is to be added to it.
    """
    if table.path and table.sheet and options.sheet not in (None, table.sheet):
        table = read_table(table.path, options.sheet, progress)
    joined, ambiguities, implied, dialect = table, list[Ambiguity](), options, dialect_of(options)
    try:
        if table.path and table.dialect not in (None, dialect):
            joined = table = read_table(table.path, None, progress, dialect)
        _check_sheet(table, options.sheet)
        if options.copies == "once":
            joined = without_copies(table)
        if options.labels_file and options.negatives_file:
            text = _("A file of negatives gives the labels, so there can be no file of labels.")
            raise question(text, "labels_file", "negatives_file")
        if options.second_file:
            sheet = None if table.sheet else options.sheet
            second = read_table(options.second_file, sheet, progress, dialect)
            rows, joined = joined, replace(table, labels_from=second)
            _check_sheet(second, sheet)
            if options.negatives_file:
                joined = with_negatives(rows, second)
            else:
                key = id_column(table, second, options)
                joined, ambiguities = join_labels(rows, second, key, options)
        elif _may_be_groups(table, options, main_schema) and (groups := side_by_side(table)):
            joined, implied = groups[0], replace(options, positive=options.positive or groups[1])
        elif main_schema is None and not options.may_lack_labels:
            _check_width(table)
    except Question as raised:  # until it is known which table is meant, nothing else can be
        return Reading(
            table, joined, options, Schema(ambiguities=raised.ambiguities), None, main_schema
        )
    progress(_("Reading the columns"), None)
    scores = *options.scores, *new_columns(joined, options, options.scores)
    predictions = *options.predictions, *new_columns(joined, options, options.predictions)
    implied = replace(implied, scores=scores, predictions=predictions)
    chosen = (find_name(name, joined.columns) for name in implied.columns)
    fetch(joined.cells, filter(None, chosen), progress)
    parsed = ParsedTable(
        joined, options.decimal, options.limits != "text", merged_classes(options.merge)
    )
    if ambiguities and joined.cells.is_empty():
        return Reading(table, joined, options, Schema(ambiguities=tuple(ambiguities)))
    schema = resolve(
        parsed, replace(implied, id=joined.joined_by or options.id), progress, main_schema
    )
    schema = replace(schema, ambiguities=(*ambiguities, *schema.ambiguities))
    built = None if schema.ambiguities else build(parsed, schema, implied)
    return Reading(table, joined, options, schema, built, main_schema)


def dialect_of(options: ReadOptions) -> Dialect:
    return Dialect(options.separator or None, options.encoding or None)


def _may_be_groups(table: Table, options: ReadOptions, main_schema: Schema | None) -> bool:
    """Whether the table may be two groups side by side: not once a column has been given a role."""
    is_alike = main_schema is None or main_schema.label == GROUP_COLUMN
    return is_alike and not any(find_name(name, table.columns) for name in options.columns)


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
        raise table.ask_for_sheet("sheet")
