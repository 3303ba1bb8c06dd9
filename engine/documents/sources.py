"""The tables that a study is to be made from, and the reading of any one of them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..base.progress import Progress
from ..base.spelling import find_name
from ..dataset.cells import FileCells
from ..dataset.counting import Needs
from ..reading.ambiguities import Question
from ..reading.conventions import PART_COLUMN, is_output_name, names_true_class
from ..reading.counted import read_rows_or_counts
from ..reading.formats.files import read_table
from ..reading.formats.first_columns import FirstColumns
from ..reading.formats.scans import scan_table
from ..reading.groups import GROUP_COLUMN
from ..reading.interpret import Reading, dialect_of, interpret
from ..reading.layouts.families import BARE, matching
from ..reading.limits import TooLarge
from ..reading.options import DESIGN_COLUMNS, SEVERAL_COLUMNS, SINGLE_COLUMNS, ReadOptions
from ..reading.schema import Schema
from ..reading.table import Table
from .saved import Saved
from .study import Study

Directions = Mapping[str, bool]
"""Whether lower scores mean positive, by model id."""


@dataclass(frozen=True, eq=False)
class Unread:
    table: Table | Path
    choices: ReadOptions | None = None
    """How to read it; `None` to read it as the main table is."""
    may_lack_design: bool = False
    """Whether it is new data under old choices, and so may lack the splits, folds or clusters."""
    classes: tuple[str, ...] = ()
    """The saved classes, by which such data is read if it lacks the column of labels."""
    needs_every_column: bool = False
    """Whether all will be used, as by the slice search, so that one pass is better than two."""


Source = Unread | Reading


@dataclass(frozen=True, eq=False)
class Sources:
    main: Source
    test: Source | None = None
    added: tuple[Source, ...] = ()
    saved: Saved | None = None
    """The analysis whose own tables and options these are."""
    corrections: tuple[Table | Path, ...] = ()
    """Tables of labels, each of which lies over those before it."""
    needs: Needs = field(default_factory=Needs)
    """What the counts must tell apart, if the main table's rows are only counted."""

    @staticmethod
    def of(study: Study) -> "Sources":
        return Sources(study.main, study.test, study.added)

    @staticmethod
    def around(main: Source, study: Study, from_disk: bool = False) -> "Sources":
        """The study's other tables, to be read again beside a new reading of its main one."""

        def again(reading: Reading) -> Unread:
            path = reading.table.path
            return Unread(path if from_disk and path else reading.as_read, reading.settled)

        test, added = study.test and again(study.test), tuple(map(again, study.added))
        counting = study.dataset.counting
        return Sources(main, test, added, needs=counting.needs if counting else Needs())


class AmbiguousTable(Question):
    """A table that can be read in several ways. The window asks, and goes on from there."""

    def __init__(
        self,
        reading: Reading,
        beside: Schema | None,
        with_answer: Callable[[Reading], Sources],
        model_id: Callable[[str], str] = str,
    ) -> None:
        super().__init__(*reading.schema.ambiguities)
        self.reading, self.beside, self.with_answer = reading, beside, with_answer
        self.model_id = model_id
        """From a model's id in this table to its id in the study."""

    @property
    def may_be_batch(self) -> bool:
        """Whether the table has a model's outputs but no evident truth, as new rows do."""
        reading, field = self.reading, self.ambiguities[0].field
        is_guess = field == "positive" and not names_true_class(reading.schema.label or "label")
        lacks_truth = (is_guess or field in ("label", "labels_file")) and not reading.choices.label
        return lacks_truth and not self.beside and any(map(is_output_name, reading.table.columns))

    def sources(self, options: ReadOptions, progress: Progress) -> Sources:
        """Return the tables to go on with, this one under new options."""
        table = self.reading.as_read
        return self.with_answer(read_rows_or_counts(table, options, progress, self.beside))


def loaded(source: Source, main: ReadOptions, progress: Progress) -> Source:
    """Return it with its file read. One with no choices of its own is written as the main one."""
    if isinstance(source, Reading) or isinstance(source.table, Table):
        return source
    choices = source.choices or replace(main, sheet=None)
    first = FirstColumns(choices.columns, source.needs_every_column)
    table = read_table(source.table, choices.sheet, progress, dialect_of(choices), first)
    return replace(source, table=table)


def read_or_counted(sources: Sources, added: list[Source], progress: Progress) -> Reading:
    """Read the main table; or count its rows in the file, if they do not fit or that is asked."""
    source, needs = sources.main, sources.needs
    if isinstance(source, Reading):
        return source
    table, choices = source.table, source.choices or ReadOptions()
    read = partial(_read_main, added=added, progress=progress)
    if sources.corrections:
        source = replace(source, choices=replace(choices, may_lack_labels=True))
    if isinstance(table, Table) and table.scan:
        table = replace(table, scan=replace(table.scan, needs=needs))
    elif path := table.path if isinstance(table, Table) else table:
        if not choices.grid:
            with suppress(TooLarge):
                reading = read(loaded(source, choices, progress))
                columns = reading.table.columns if source.needs_every_column else needs.columns
                return _fetched(reading, columns, progress)
        table = scan_table(path, dialect_of(choices), needs, progress)
    return read(replace(source, table=table))


def _fetched(reading: Reading, columns: Sequence[str], progress: Progress) -> Reading:
    """Read now what slices and blank labels need row by row, while it can still be counted."""
    cells, dataset = reading.table.cells, reading.built
    if isinstance(cells, FileCells) and dataset and (columns or dataset.labelled is not None):
        named = filter(None, (find_name(name, cells.columns) for name in columns))
        cells.fetch([*named, *dataset.columns.outputs & reading.table.names], progress)
    return reading


def _read_main(source: Source, added: list[Source], progress: Progress) -> Reading:
    assert isinstance(source, Unread) and isinstance(source.table, Table)
    choices = source.choices or ReadOptions()
    if source.may_lack_design:
        choices = _present_in(source.table, choices, (*DESIGN_COLUMNS, "features"))
        if not (choices.second_file or has_column(source.table, choices.label or "")):
            choices = _present_in(source.table, choices, ("follow_up",))  # no outcomes yet
    # A model's column that was named once for all the tables need be in only one of them.
    elsewhere = [
        other.table for other in added if isinstance(other, Unread) and other.choices is None
    ]
    theirs = {
        name
        for name in (*choices.scores, *choices.predictions)
        if not has_column(source.table, name)
        if any(isinstance(table, Table) and has_column(table, name) for table in elsewhere)
    }
    choices = choices.releasing(theirs)
    if source.classes and _lacks_labels(source.table, choices):
        choices = _present_in(
            source.table, choices.releasing([choices.label, choices.follow_up]), ("weight", "count")
        )
        choices = replace(choices, may_lack_labels=True, unlabelled="ignore")
        beside = Schema(classes=source.classes, is_multilabel=choices.labels_per_row == "several")
        return read_rows_or_counts(source.table, choices, progress, beside)
    return read_rows_or_counts(source.table, choices, progress)


def _lacks_labels(table: Table, choices: ReadOptions) -> bool:
    """Whether the column that held the labels is gone, or still blank."""
    if choices.second_file or choices.label in (None, GROUP_COLUMN):
        return False
    if name := find_name(str(choices.label), table.columns):
        return table.cells[name].null_count() == table.cells.height
    return not has_column(table, str(choices.label))


def read_beside(
    source: Source, main: Reading, inherited: ReadOptions, progress: Progress
) -> Reading:
    """Read a table of test rows or of more models, with the classes of the main one."""
    if isinstance(source, Reading):
        return source
    assert isinstance(source.table, Table)
    choices = source.choices
    if choices is None:
        choices = replace(
            inherited, labels_file=None, negatives_file=None, sheet=None, shared_rows=False
        )
        choices = _present_in(source.table, choices, (*SINGLE_COLUMNS, *SEVERAL_COLUMNS, "id"))
        if choices.label == BARE:  # such names may as well be those of this table's scores
            choices = replace(choices, label=None)
    choices = replace(choices, positive=main.schema.positive)
    return interpret(source.table, choices, progress, main.schema)


def _present_in(table: Table, choices: ReadOptions, fields: tuple[str, ...]) -> ReadOptions:
    """Return the choices without the columns, in those fields, that the table lacks."""
    kept: dict[str, Any] = {}
    for key in fields:
        value = getattr(choices, key)
        if isinstance(value, tuple):
            kept[key] = tuple(name for name in value if has_column(table, name))
        elif value and not has_column(table, value):
            kept[key] = None
    return replace(choices, **kept)


def has_column(table: Table, name: str) -> bool:
    """Whether the table has that column, or a list, a mapping or a pattern of that name."""
    if name in table.names or name == PART_COLUMN:
        return True
    if matching(name if "*" in name else f"{name}.*", table.names):
        return True
    return any(find_name(column, table.names) for column in (name, f"{name}[0]"))
