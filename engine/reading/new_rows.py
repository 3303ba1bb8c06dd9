"""Read a model's output from new rows by its `ScoreSource`, with no labels and no guessing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import polars as pl

from ..base.arrays import Floats, Mask
from ..base.errors import Problem
from ..base.files import readable
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import _
from ..dataset.cells import SAMPLE_ROWS
from ..dataset.columns import Columns
from ..dataset.combination import combined_scores
from ..dataset.dataset import Omission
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
from .formats.column_types import MISSING_NUMBER, typed
from .formats.files import read_frame
from .formats.in_blocks import Blocks, Report, read_blocks
from .layouts.confidence import predicting_model
from .layouts.families import matching
from .options import ReadOptions
from .parsed import ParsedTable
from .scales import scaled
from .score_source import ScoreSource, StackKey
from .table import UNNAMED, Dialect, Table

_LEADING_ROWS = 100
"""As many as tell what a column of lists holds."""


@dataclass(frozen=True, eq=False)
class NewRows:
    """A table to be decided. Its cells are as the file has them, to be written out again."""

    blocks: Blocks
    example: Table
    """The first block in which the model's output was found."""
    marked: Table
    """The first block that shows a decimal mark, which then holds for all."""

    @staticmethod
    def of(blocks: Blocks, source: ScoreSource, options: ReadOptions, report: Report) -> "NewRows":
        """Find the model's output, or ask where it is."""
        for example in blocks(report):
            table = spread(example)
            try:
                _inputs(source, table)
                if not source.combination:
                    _locate(source, table, options)
            except Question as asked:
                failure = asked
                if all(cells.count() for cells in example.frame):  # else a blank may hide a list
                    break
            else:
                marked = (block for block in blocks(report) if block.decimal_mark)
                return NewRows(blocks, example, next(marked, example))
        raise failure

    def number_types(self, report: Report) -> dict[str, pl.DataType]:
        """Return the type of each column that is numbers throughout, if the file has only text."""
        table = self.example
        if not (table.dialect or table.sheet) or table.kinds or pl.Float64 in table.frame.dtypes:
            return {}
        head, fitting = table.frame.head(SAMPLE_ROWS), dict[str, list[pl.DataType]]()
        for block in self.blocks(report):
            for cells in (cells for cells in block.frame if cells.dtype == pl.String):
                so_far = fitting.get(cells.name, [pl.Int64(), pl.Float64()])
                if so_far and (cells != MISSING_NUMBER).any():
                    kinds = self._fitting_types(pl.concat([head[cells.name], cells]))
                    fitting[cells.name] = [kind for kind in so_far if kind in kinds]
        return {name: kinds[0] for name, kinds in fitting.items() if kinds}

    def to_write(self, block: Table, types: Mapping[str, pl.DataType] | None) -> pl.DataFrame:
        """Return a block under the file's own headings, with numbers in the columns of `types`."""
        frame = block.frame.with_columns(
            self._with_points(block.frame[name]).cast(kind, strict=False)
            for name, kind in (types or {}).items()
        )
        names = [block.headings.get(name, name) for name in frame.columns]
        if len(set(names)) == len(names):
            frame.columns = names
        return frame

    def _with_points(self, cells: pl.Series) -> pl.Series:
        return cells.str.replace_many([",", "."], [".", ","]) if self._has_commas else cells

    @property
    def _has_commas(self) -> bool:
        return self.marked.separator != "," and self.marked.decimal_mark == "comma"

    def _fitting_types(self, cells: pl.Series) -> list[pl.DataType]:
        """Return the types that the reader could store text in, with no two spellings made one."""
        may_group = self.marked.separator in (";", "\t") and not self._has_commas
        numbers = typed(self._with_points(cells), may_group_thousands=may_group)
        if numbers.dtype == pl.Int64:
            are_short = numbers.is_between(-(10**15), 10**15).all()
            return [pl.Int64(), pl.Float64()] if are_short else [pl.Int64()]
        is_exact = numbers.dtype.is_float() and numbers.n_unique() >= cells.hash().n_unique()
        return [pl.Float64()] if is_exact else []


def spread(as_written: Table) -> Table:
    """Return the same rows, with lists and structs spread over columns."""
    if as_written.unreadable and not as_written.sheet:  # a bare formula has no value to lose
        raise Problem(next(iter(as_written.unreadable.values())))
    if as_written.frame.is_empty() and as_written.malformed:
        raise Question(bad_rows.ask_to_skip(as_written.malformed[0], as_written, "separator"))
    return replace(as_written, cells=read_frame(as_written.frame, as_written.name).frame)


@dataclass(frozen=True, eq=False)
class Output:
    """A model's output on new rows."""

    model: Model
    other_models_rows: int
    """How many rows belong to other models of a stack. The model covers none of them."""
    logits_sum_to_one: bool
    """Whether what should be logits adds up to 1 on every row."""
    bad: tuple[Omission, ...] = ()
    """The rows whose cell is neither an output nor missing. The model covers none of them."""


class OutputReader:
    """Reads each block after the same few good rows, so that lists are parted alike in all."""

    def __init__(
        self, rows: NewRows, source: ScoreSource, classes: tuple[str, ...], options: ReadOptions
    ) -> None:
        options = replace(options, decimal=options.decimal or spread(rows.marked).decimal_mark)
        self._read = partial(read_output, source=source, classes=classes, options=options)
        frame, covered = rows.example.frame, self._read(spread(rows.example)).model.covered
        self._lead = (frame if covered is None else frame.filter(covered)).head(_LEADING_ROWS)

    def read(self, block: Table) -> Output:
        count, frame = self._lead.height, self._lead.vstack(block.frame)
        lines = np.append(np.zeros(count, np.uint32), block.lines)
        output = self._read(spread(replace(block, cells=frame, row_numbers=lines)))
        return replace(output, model=output.model.on_rows(np.arange(count, frame.height)))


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
    report = partial(progress, _("Reading {name}", name=readable(path.absolute().name)))
    for dialect in dialects:
        try:
            blocks = read_blocks(path, options.sheet, dialect, progress)
            if options.sheet is None and len((table := next(blocks(report))).likely_sheets) > 1:
                blocks = read_blocks(path, _pick_sheet(table, saved.sheet), dialect, progress)
            return NewRows.of(blocks, source, options, report)
        except Question as failure:
            failures.append(failure)
    raise failures[0]


def _pick_sheet(table: Table, saved: str | None) -> str:
    if saved is not None and saved in table.sheets:
        return saved
    raise table.ask_for_sheet(*(Answer("sheet", sheet) for sheet in table.likely_sheets))


def read_output(
    table: Table, source: ScoreSource, classes: tuple[str, ...], options: ReadOptions
) -> Output:
    """Read the model's scores or predictions."""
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
    if not (is_decided := is_of_model & ~is_unknown).all():
        model = model.on_rows(np.where(is_decided, np.arange(len(is_decided)), NO_CLASS))
    model = _with_saving(model.without_codes(source.no_score_codes), table, source, classes)
    are_shares = source.conversion is not None and _sum_to_one(scores)
    return Output(model, int(np.count_nonzero(~is_of_model)), are_shares, bad)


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
