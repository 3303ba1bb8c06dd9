"""Reading a model's output from rows that have no labels, by a `ScoreSource`. Nothing is
guessed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, Mask
from ..base.errors import Problem
from ..base.numerals import guess_numbers
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import _
from ..dataset.dataset import Omission
from ..dataset.grouping import MISSING, as_keys, as_texts
from ..dataset.model import NO_CLASS, Model
from .ambiguities import Answer, Question
from .classes import Classes, class_names
from .formats.files import read_frame, read_table
from .layouts.confidence import predicting_model
from .multilabel.new_rows import locate, read_labels
from .options import ReadOptions
from .parsed import ParsedTable
from .resolve import bad_rows
from .scales import scaled
from .score_source import Column, ScoreSource, StackKey
from .table import UNNAMED, Dialect, Table


@dataclass(frozen=True, eq=False)
class NewRows:
    as_written: Table
    """To be written out again."""
    table: Table
    """The same rows, with lists and structs spread over columns."""

    @staticmethod
    def of(as_written: Table) -> "NewRows":
        if as_written.frame.is_empty() and as_written.malformed:
            raise Question(bad_rows.ask_to_skip(as_written.malformed[0], as_written, "separator"))
        spread = read_frame(as_written.frame, as_written.name).frame
        return NewRows(as_written, replace(as_written, cells=spread))


@dataclass(frozen=True, eq=False)
class Output:
    model: Model
    of_others: int
    """How many rows are those of other models in a stack. The model covers none of them."""
    logits_are_shares: bool
    """Whether what should be logits adds up to 1 on every row."""


def read_new_rows(
    path: Path,
    source: ScoreSource,
    said: ReadOptions,
    usual: ReadOptions,
    progress: Progress = silent,
) -> NewRows:
    """Text is tried as the `usual` data was written, and then as it seems to be."""
    expected = (*said.scores, *said.predictions) or tuple(one.name for one in source.columns)
    is_nested = source.label_form != "columns" or len(source.columns[0].path) > 1
    holds_lists = source.label_form is not None and is_nested
    dialects = dict.fromkeys(
        Dialect(said.separator or separator, said.encoding or encoding, True, expected, holds_lists)
        for separator, encoding in ((usual.separator, usual.encoding), (None, None))
    )
    failures: list[Problem] = []
    for dialect in dialects:
        try:
            table = read_table(path, said.sheet, progress, dialect)
            if said.sheet is None and len(table.likely_sheets) > 1:
                table = read_table(path, _sheet(table, usual.sheet), progress, dialect)
            rows = NewRows.of(table)
            (locate if source.label_form else _found)(source, rows.table, said)
        except Question as asked:
            failures.append(asked)
        else:
            return rows
    raise failures[0]


def _sheet(table: Table, usual: str | None) -> str:
    if usual is not None and usual in table.sheets:
        return usual
    raise table.ask_for_sheet(*(Answer("sheet", one) for one in table.likely_sheets))


def read_output(
    table: Table, source: ScoreSource, classes: tuple[str, ...], said: ReadOptions
) -> Output:
    """A cell that is neither a score nor missing is refused, unless bad rows are to be skipped."""
    mark = said.decimal or table.decimal_mark or source.decimal
    parsed = ParsedTable(table, mark, source.ranks_limits)
    is_own = _own_rows(table, source.stack)
    if source.label_form:
        model, bad = read_labels(parsed, source, classes, said, is_own)
        if bad and not said.skip_bad_rows:
            raise Question(bad_rows.ask_to_skip(bad[0], table))
        return Output(model, int(np.count_nonzero(~is_own)), False)
    names, prediction = _found(source, table, said)
    scores, bad = [], list[Omission]()
    for name, column in zip(names, source.scores, strict=True):
        scores.append(_numbers(parsed, name, column))
        if (is_text := parsed.text_among_numbers(name)) is not None:
            bad += bad_rows.text_on_rows(table, is_text & is_own, name)
    if not is_own.all():
        scores = [np.where(is_own, one, np.nan) for one in scores]
    if prediction:
        predicted, is_unknown = _predicted(parsed, prediction, source, Classes(classes))
        reason = _("“{column}” has a class that the analysis does not know.", column=prediction)
        bad += bad_rows.omission(table, is_unknown & is_own, prediction, reason)
        predicted = np.where(is_own, predicted, NO_CLASS)
        model = predicting_model("", predicted, scores[0] if scores else None, len(classes))
    else:
        model = _of_scores(scores, source, classes)
    if bad and not said.skip_bad_rows:
        raise Question(bad_rows.ask_to_skip(bad[0], table))
    are_shares = source.conversion is not None and _are_shares(scores)
    return Output(model, int(np.count_nonzero(~is_own)), are_shares)


def _found(source: ScoreSource, table: Table, said: ReadOptions) -> tuple[list[str], str | None]:
    """The table's columns of scores, in the source's order, and its column of predictions."""
    if table.columns == [UNNAMED] and len(source.columns) == 1:
        return ([], UNNAMED) if source.prediction else ([UNNAMED], None)
    names = [one for name in said.scores for one in table.find_all(name, "scores")]
    if names and len(names) != len(source.scores):
        raise source.ask_for_columns("scores")
    names = names or [table.find(one.name, "scores") for one in source.scores]
    _check_lists(source.scores, names, table)
    if source.prediction is None:
        return names, None
    return names, table.find(next(iter(said.predictions), source.prediction.name), "predictions")


def _check_lists(columns: Sequence[Column], names: Sequence[str], table: Table) -> None:
    """A longer list is another model's, and its places may stand for other classes."""
    if len(columns) < 2 or any(one.place is None for one in columns):
        return
    stem = names[0].rpartition("[")[0]
    was_whole = max(one.place or 0 for one in columns) == len(columns) - 1
    if stem and was_whole and f"{stem}[{len(columns)}]" in table.columns:
        text = _(
            "The lists in “{column}” are longer than those of the analysis, which had {count} "
            "scores each.",
            column=stem,
            count=display.count(len(columns)),
        )
        raise Problem(text)


def _numbers(parsed: ParsedTable, name: str, column: Column) -> Floats:
    widened = column.widened(parsed.table.cells[name])
    return parsed.numbers(name) if widened is None else widened


def _own_rows(table: Table, stack: Sequence[StackKey]) -> Mask:
    """A table that does not say whose its rows are holds only this model's."""
    is_own = np.ones(table.cells.height, bool)
    for key in stack:
        if name := find_name(key.column.name, table.columns):
            is_own &= _is_among(table.cells[name], key)
    return is_own


def _is_among(cells: pl.Series, key: StackKey) -> Mask:
    distinct = cells.unique()
    texts = [MISSING if cell is None else str(cell) for cell in key.cells]
    wanted = as_keys(as_texts(pl.Series(texts)), False)
    is_wanted = as_keys(as_texts(distinct), False).is_in(wanted.implode())
    if numbers := [cell for cell in key.cells if isinstance(cell, int | float)]:  # 0.10 is 0.1
        read = guess_numbers(distinct)[0]
        is_wanted |= pl.Series(np.isin(read, numbers))
    return cells.is_in(distinct.filter(is_wanted).implode(), nulls_equal=True).to_numpy()


def _predicted(
    parsed: ParsedTable, name: str, source: ScoreSource, classes: Classes
) -> tuple[Ints, Mask]:
    """Each row's place among the classes, and which rows name something else."""
    seen = class_names(one.cell for one in source.spellings)
    meanings = {own: one.meaning or "" for own, one in zip(seen, source.spellings, strict=True)}
    column = parsed.classes(name).renamed(meanings)
    places = column.recoded(classes, {""})
    return places, (places == NO_CLASS) & ~column.rows_of({"", "NA"})


def _of_scores(scores: list[Floats], source: ScoreSource, classes: tuple[str, ...]) -> Model:
    if not source.scored:
        return Model("", "", score=scores[0])
    model = Model(
        "", "", by_class=dict(zip(map(classes.index, source.scored), scores, strict=True))
    )
    if source.conversion is None:
        return model
    return scaled(model, (one.name for one in source.scores), "logit")[0]


def _are_shares(scores: list[Floats]) -> bool:
    if any((one < 0).any() or (one > 1).any() for one in scores):
        return False
    sums = np.sum(scores, axis=0)
    sums = sums[~np.isnan(sums)]
    return bool(len(sums) and (abs(sums - 1) < 0.011).all())
