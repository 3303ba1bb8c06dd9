"""Read a model's output from new rows by its `ScoreSource`, with no labels and no guessing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

import numpy as np
import polars as pl

from ..base.arrays import Floats, Mask
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import _
from ..dataset.columns import Columns
from ..dataset.combination import combined_scores
from ..dataset.expected_saving import expected_savings
from ..dataset.grouping import MISSING, as_texts
from ..dataset.model import NO_CLASS, Model
from ..dataset.subset import is_among
from ..metrics.scales import ScoreScale
from . import bad_rows
from .ambiguities import Answer, Question, question
from .block import Block, BlockReader, Candidate
from .classes import Classes, class_names
from .file_columns import spread_over
from .formats.files import read_frame, read_table
from .layouts.confidence import predicting_model
from .layouts.families import matching
from .options import ReadOptions
from .parsed import ParsedTable
from .scales import scaled
from .score_source import ScoreSource, StackKey
from .table import UNNAMED, Dialect, Table


@dataclass(frozen=True, eq=False)
class NewRows:
    """A table to be decided, in two forms."""

    as_written: Table
    """The cells as the file has them, to be written out again."""
    table: Table
    """The same rows, with lists and structs spread over columns."""

    @staticmethod
    def of(as_written: Table) -> "NewRows":
        if as_written.unreadable and not as_written.sheet:  # a bare formula has no value to lose
            raise Problem(next(iter(as_written.unreadable.values())))
        if as_written.frame.is_empty() and as_written.malformed:
            raise Question(bad_rows.ask_to_skip(as_written.malformed[0], as_written, "separator"))
        spread = read_frame(as_written.frame, as_written.name).frame
        return NewRows(as_written, replace(as_written, cells=spread))


@dataclass(frozen=True, eq=False)
class Output:
    """A model's output on new rows."""

    model: Model
    other_models_rows: int
    """How many rows belong to other models of a stack. The model covers none of them."""
    logits_sum_to_one: bool
    """Whether what should be logits adds up to 1 on every row."""


def read_new_rows(
    path: Path,
    source: ScoreSource,
    options: ReadOptions,
    saved: ReadOptions,
    progress: Progress = silent,
) -> NewRows:
    """Read a file to decide. Text is tried in the `saved` dialect first, and then as detected."""
    expected = (*options.scores, *options.predictions) or tuple(
        column.name for column in source.columns
    )
    is_nested = source.label_form != "columns" or len(source.columns[0].path) > 1
    holds_lists = source.label_form is not None and is_nested
    base = Dialect(is_verbatim=True, expected=expected, holds_lists=holds_lists)
    dialects = dict.fromkeys(
        replace(
            base, separator=options.separator or separator, encoding=options.encoding or encoding
        )
        for separator, encoding in ((saved.separator, saved.encoding), (None, None))
    )
    failures: list[Problem] = []
    for dialect in dialects:
        try:
            table = read_table(path, options.sheet, progress, dialect)
            if options.sheet is None and len(table.likely_sheets) > 1:
                table = read_table(path, _pick_sheet(table, saved.sheet), progress, dialect)
            rows = NewRows.of(table)
            if source.inputs:
                _inputs(source, rows.table)
            if not source.combination:
                _locate(source, rows.table, options)
        except Question as failure:
            failures.append(failure)
        else:
            return rows
    raise failures[0]


def _pick_sheet(table: Table, saved: str | None) -> str:
    if saved is not None and saved in table.sheets:
        return saved
    raise table.ask_for_sheet(*(Answer("sheet", sheet) for sheet in table.likely_sheets))


def read_output(
    table: Table, source: ScoreSource, classes: tuple[str, ...], options: ReadOptions
) -> Output:
    """Read the model's scores or predictions.

    A cell that is neither a score nor missing is refused, unless bad rows are to be skipped.
    """
    mark = options.decimal or table.decimal_mark or source.decimal
    if source.combination:
        risks = combined_scores(source.combination, _inputs(source, table), mark)
        model = Model("", "", risks, scale=ScoreScale.PROBABILITY)
        return Output(_with_saving(model, table, source, classes), 0, False)
    output, is_of_model = _locate(source, table, options), _model_rows(table, source.stack)
    needed = *output.members.values(), *(column.name for column in source.inputs)
    table.check_readable((output.name, output.names_from or "", *needed), "scores")
    cells = _cells_to_read(table, output, source, is_of_model)
    parsed = ParsedTable(replace(table, cells=cells), mark, source.ranks_limits)
    block = BlockReader(parsed, classes, widen=source.columns[0].widened).read(output)
    scores = list(block.values.values())
    if source.label_form:
        model, is_unknown = _block_model(block, source, classes)
        column = block.columns[0]
        reason = _("“{column}” has a label that the analysis does not know.", column=block.name)
    else:
        column = output.names_from or ""
        model, is_unknown = _class_model(parsed, scores, column, source, classes)
        reason = _("“{column}” has a class that the analysis does not know.", column=column)
    bad = *block.bad, *bad_rows.omission(table, is_unknown, column, reason)
    if bad and not options.skip_bad_rows:
        raise Question(bad_rows.ask_to_skip(bad[0], table))
    if not (is_decided := is_of_model & ~is_unknown).all():
        model = model.on_rows(np.where(is_decided, np.arange(len(is_decided)), NO_CLASS))
    model = _with_saving(model.without_codes(source.no_score_codes), table, source, classes)
    are_shares = source.conversion is not None and _sum_to_one(scores)
    return Output(model, int(np.count_nonzero(~is_of_model)), are_shares)


def _locate(source: ScoreSource, table: Table, options: ReadOptions) -> Candidate:
    """Return where the table has the model's output, or ask for its columns."""
    form, field = source.label_form or "columns", "predictions" if source.are_flags else "scores"
    output = Candidate("", form, source.are_flags, order=source.scored, separator=source.separator)
    given = (*options.scores, *(options.predictions if source.label_form else ()))
    if form == "columns":
        names = _find_scores(source, table, given, field)
        members = dict(zip(source.scored or [""], names, strict=False))
        if source.prediction:
            name = next(iter(options.predictions), source.prediction.name)
            is_lone = table.columns == [UNNAMED] and not names
            output = replace(
                output, names_from=UNNAMED if is_lone else table.find(name, "predictions")
            )
        name = next(iter(names), "")
        return replace(output, name=name, members=members, blank_is_no=source.blank_is_no)
    names = [column.name for column in source.columns]
    if form == "vector":
        names = [names[0].rpartition("[")[0]]
    names[: len(given)] = given[: len(names)]
    lists = spread_over(table)
    keys = matching(f"{names[0]}.*", lists)
    if keys and form in ("mapping", "names") and not find_name(names[0], lists):
        return replace(output, name=f"{names[0]}.*", members=keys, blank_is_no=False)
    name, *others = (find_name(name, lists) or table.find(name, field) for name in names)
    return replace(output, name=name, names_from=next(iter(others), None))


def _find_scores(source: ScoreSource, table: Table, given: Sequence[str], field: str) -> list[str]:
    """Return the table's column for each of the source's scores."""
    if table.columns == [UNNAMED] and len(source.columns) == 1:
        return [UNNAMED] * len(source.scores)
    if len(given) == 1 and "*" in given[0] and given[0] not in table.names:
        given = [given[0].replace("*", label, 1) for label in source.scored] or given
    names = [column for name in given for column in table.find_all(name, field)]
    if names and len(names) != len(source.scores):
        raise source.ask_for_columns(field)
    return names or [table.find(column.name, field) for column in source.scores]


def _cells_to_read(
    table: Table, output: Candidate, source: ScoreSource, is_of_model: Mask
) -> pl.DataFrame:
    """Return the cells with 32-bit scores widened, and with other models' rows blank."""
    names = [*output.members.values()] or spread_over(table).get(output.name, [])
    pairs = zip(names, cycle(source.columns))
    cells = table.frame.with_columns(column.widened(table.cells[name]) for name, column in pairs)
    return cells.select(pl.when(pl.Series(is_of_model)).then(pl.all())) if source.stack else cells


def _model_rows(table: Table, stack: Sequence[StackKey]) -> Mask:
    """Return this model's rows: all of them, if the table does not name each row's model."""
    is_of_model = np.ones(table.cells.height, bool)
    for key in stack:
        if name := find_name(key.column.name, table.columns):
            values = [MISSING if cell is None else str(cell) for cell in key.cells]
            is_of_model &= is_among(table.cells[name], as_texts(pl.Series(values)).to_list())
    return is_of_model


def _block_model(block: Block, source: ScoreSource, labels: tuple[str, ...]) -> tuple[Model, Mask]:
    """Return the model, and the rows that name an unknown label."""
    block = block.numbered_as(source.scored) if block.is_open else block
    is_unknown = np.zeros(len(block.blank), bool)
    for label in block.values.keys() - labels:
        is_unknown |= block.values[label] == 1 if block.is_hard else ~np.isnan(block.values[label])
    if block.is_hard:
        return Model("", "", predicted=block.flags(labels)), is_unknown
    return Model("", "", by_class=block.scores(labels, source.is_signed)), is_unknown


def _class_model(
    parsed: ParsedTable,
    scores: list[Floats],
    prediction: str,
    source: ScoreSource,
    classes: tuple[str, ...],
) -> tuple[Model, Mask]:
    """Return the model, and the rows that predict an unknown class."""
    if prediction:
        seen = class_names(spelling.cell for spelling in source.spellings)
        meanings = (spelling.meaning or "" for spelling in source.spellings)
        column = parsed.classes(prediction).renamed(dict(zip(seen, meanings, strict=True)))
        predicted = column.recoded(Classes(classes), {""})
        model = predicting_model("", predicted, next(iter(scores), None), len(classes))
        return model, (predicted == NO_CLASS) & ~column.rows_of({"", "NA"})
    by_class = dict(zip(map(classes.index, source.scored), scores, strict=False))
    model = Model("", "", by_class=by_class) if by_class else Model("", "", score=scores[0])
    if source.conversion:
        model = scaled(model, (column.name for column in source.scores), "logit")[0]
    return model, np.zeros(len(scores[0]), bool)


def _inputs(source: ScoreSource, table: Table) -> Columns:
    """Return the table's columns, once it is known to have those that a formula reads."""
    cells = []
    for column in source.inputs:
        if not (name := find_name(column.name, table.columns)):
            text = _(
                "This model also reads “{column}”, which {name} lacks.",
                column=column.name,
                name=table.name,
            )
            raise question(text, "separator")
        cells.append(column.widened(table.cells[name]))
    return Columns(table.frame.with_columns(**{column.name: column for column in cells}))


def _with_saving(base: Model, table: Table, source: ScoreSource, classes: tuple[str, ...]) -> Model:
    if not (saving := source.saving):
        return base
    scores = base.scores_for(classes.index(saving.positive))
    return Model("", "", expected_savings(saving, scores, _inputs(source, table)), saving=saving)


def _sum_to_one(scores: list[Floats]) -> bool:
    if any((values < 0).any() or (values > 1).any() for values in scores):
        return False
    sums = np.sum(scores, axis=0)
    sums = sums[~np.isnan(sums)]
    return bool(len(sums) and (abs(sums - 1) < 0.011).all())
