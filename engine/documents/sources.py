"""Reading a study's tables in turn, stopping at the first about which there is a doubt."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..base.files import sha256_of
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import _
from ..dataset.cells import FileCells
from ..dataset.counting import Needs
from ..dataset.overlap import reuses_tuning_rows
from ..metrics.scales import ScoreScale
from ..reading.ambiguities import Ambiguity, Answer, Question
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
from ..reading.unlabelled import IGNORE
from .corrections import with_tables_of_corrections
from .saved import Saved
from .study import Study, added_id
from .unlabelled import with_unlabelled_settled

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


def read_study(sources: Sources, progress: Progress = silent) -> Study:
    """Read every table and combine them. May raise `AmbiguousTable`.

    A saved analysis of unchanged files keeps its reading, whatever newer checks would make of it.
    """
    saved = sources.saved
    try:
        study = _read_tables(sources, progress)
    except AmbiguousTable as asked:
        if not (saved and _is_unchanged(saved)):
            raise
        if asked.ambiguities[0].field == "unlabelled" and not saved.main.choices.unlabelled:
            return read_study(_answered(sources, IGNORE), progress)
        for ambiguity in asked.ambiguities:
            if ambiguity.field == "horizon" and not saved.main.choices.follow_up:
                return read_study(_answered(sources, *ambiguity.ready), progress)
    else:
        if not (saved and _reads_otherwise(saved, study) and _is_unchanged(saved)):
            return study
    return _read_tables(_as_saved(sources, saved), progress)


def _answered(sources: Sources, answer: Answer) -> Sources:
    """Return a saved analysis's sources with the answer that keeps them as they were judged."""
    assert isinstance(sources.main, Unread) and sources.main.choices and sources.saved
    choices = answer.applied_to(sources.main.choices)
    saved = replace(sources.saved, main=replace(sources.saved.main, choices=choices))
    return replace(sources, main=replace(sources.main, choices=choices), saved=saved)


def _is_unchanged(saved: Saved) -> bool:
    return all(sha256_of(path) == digest for path, digest in saved.files.items())


def _reads_otherwise(saved: Saved, study: Study) -> bool:
    scales = {model.id: model.scale for model in saved.models if model.scale}
    has_new_split = study.main.schema.split and not saved.main.choices.split_column
    has_new_scale = any(scales.get(m.id, m.scale) != m.scale for m in study.dataset.models)
    has_new_class = saved.classes and set(study.dataset.classes) - set(saved.classes)
    return bool(has_new_split or has_new_scale or has_new_class)


def _as_saved(sources: Sources, saved: Saved) -> Sources:
    """Return the sources with no search for a design, and with raw scores staying raw."""
    raw = [
        f"{name}=raw"
        for model in saved.models
        if model.source and model.source.scores and not model.source.inputs
        if model.scale is ScoreScale.RAW
        for name in (model.id, *(column.name for column in model.source.scores[:1]))
    ]

    def pinned(source: Source) -> Source:
        assert isinstance(source, Unread) and source.choices
        scales = tuple(dict.fromkeys((*source.choices.scales, *raw)))
        copies = source.choices.copies or "keep"
        choices = replace(source.choices, pool=True, copies=copies, scales=scales, patterns=())
        return replace(source, choices=choices)

    test = sources.test and pinned(sources.test)
    added = tuple(map(pinned, sources.added))
    return replace(sources, main=pinned(sources.main), test=test, added=added, saved=None)


def _read_tables(sources: Sources, progress: Progress) -> Study:
    given = sources.main.choices or ReadOptions()
    added = [_loaded(source, given, progress) for source in sources.added]
    main = _read_or_counted(sources, added, progress)
    done = replace(sources, main=main, added=tuple(added), saved=None)
    if main.built is None:
        raise AmbiguousTable(main, main.beside, lambda answer: replace(done, main=answer))
    if sources.test or added or given.shared_rows or given.per_cluster:
        main.built.check_has_rows()
    test = None
    if sources.test:
        like_main = replace(main.settled, split_column=None)
        test = _read_beside(_loaded(sources.test, given, progress), main, like_main, progress)
        if test.built is None:
            raise AmbiguousTable(test, main.schema, lambda answer: replace(done, test=answer))
    # An added table brings models, not a design or weights.
    inherited = replace(
        main.choices.without_design(), label=main.schema.label, weight=None, count=None
    )
    inherited = replace(inherited, follow_up=None, horizon=None)
    if isinstance(sources.main, Unread) and sources.main.choices:
        named = sources.main.choices
        inherited = replace(inherited, scores=named.scores, predictions=named.predictions)
    else:
        inherited = replace(inherited, scores=(), predictions=(), score_of=None, class_order=())
    readings: list[Reading] = []
    for source in added:
        readings.append(_read_beside(source, main, inherited, progress))
        if readings[-1].built is None:
            raise _ambiguous_addition(replace(done, test=test), main, readings)
    study = Study.of(main, test, readings)
    done = replace(done, test=test, added=tuple(readings))
    _check_test_rows(study, done)
    study = with_tables_of_corrections(study, sources.corrections, progress)
    try:
        study = replace(study, dataset=with_unlabelled_settled(study, progress))
    except Question as raised:
        raise _asked_of(done, study.main, raised.ambiguities) from None
    return study.combined(progress)


def _check_test_rows(study: Study, done: Sources) -> None:
    reading = study.test or study.main
    if reading.choices.copies == "keep" or not reuses_tuning_rows(study.dataset):
        return
    text = _(
        "Many test rows of {name} are the same as the rows for tuning, so they are no fair test "
        "of a threshold or a calibrator. Use other test rows, or keep these.",
        name=reading.table.name,
    )
    raise _asked_of(done, reading, (Ambiguity(text, (Answer("copies", "keep"),)),))


def _asked_of(
    sources: Sources, reading: Reading, ambiguities: tuple[Ambiguity, ...]
) -> AmbiguousTable:
    """Return questions that only the whole study raised, as those of one of its tables."""
    schema = replace(reading.schema, ambiguities=ambiguities)
    asked = replace(reading, schema=schema, built=None)
    if reading is sources.test and isinstance(sources.main, Reading):
        return AmbiguousTable(
            asked, sources.main.schema, lambda answer: replace(sources, test=answer)
        )
    return AmbiguousTable(asked, None, lambda answer: replace(sources, main=answer))


def _ambiguous_addition(sources: Sources, main: Reading, readings: list[Reading]) -> AmbiguousTable:
    *settled, doubtful = readings

    def with_answer(answer: Reading) -> Sources:
        return replace(sources, added=(*settled, answer, *sources.added[len(readings) :]))

    return AmbiguousTable(
        doubtful, main.schema, with_answer, lambda model_id: added_id(len(settled), model_id)
    )


def _loaded(source: Source, main: ReadOptions, progress: Progress) -> Source:
    """A table with no choices of its own is written as the main one is."""
    if isinstance(source, Reading) or isinstance(source.table, Table):
        return source
    choices = source.choices or replace(main, sheet=None)
    first = FirstColumns(choices.columns, source.needs_every_column)
    table = read_table(source.table, choices.sheet, progress, dialect_of(choices), first)
    return replace(source, table=table)


def _read_or_counted(sources: Sources, added: list[Source], progress: Progress) -> Reading:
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
                reading = read(_loaded(source, choices, progress))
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


def _read_beside(
    source: Source, main: Reading, inherited: ReadOptions, progress: Progress
) -> Reading:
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
