"""Read a model's output from new rows by its `ScoreSource`, with no labels and no guessing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, Mask
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.spelling import find_name
from ..base.translation import _, ngettext
from ..dataset.dataset import Omission
from ..dataset.grouping import MISSING, as_texts
from ..dataset.model import NO_CLASS, Model
from ..dataset.subset import is_among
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
    """A table to be decided, in two forms."""

    as_written: Table
    """The cells as the file has them, to be written out again."""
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
            (locate if source.label_form else _locate_columns)(source, rows.table, options)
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
    parsed = ParsedTable(table, mark, source.ranks_limits)
    is_of_model = _model_rows(table, source.stack)
    if source.label_form:
        model, bad = read_labels(parsed, source, classes, options, is_of_model)
        if bad and not options.skip_bad_rows:
            raise Question(bad_rows.ask_to_skip(bad[0], table))
        return Output(model, int(np.count_nonzero(~is_of_model)), False)
    names, prediction = _locate_columns(source, table, options)
    scores, bad = [], list[Omission]()
    for name, column in zip(names, source.scores, strict=True):
        scores.append(_numbers(parsed, name, column))
        if (is_text := parsed.text_among_numbers(name)) is not None:
            bad += bad_rows.text_on_rows(table, is_text & is_of_model, name)
    if not is_of_model.all():
        scores = [np.where(is_of_model, values, np.nan) for values in scores]
    if prediction:
        predicted, is_unknown = _predicted(parsed, prediction, source, Classes(classes))
        reason = _("“{column}” has a class that the analysis does not know.", column=prediction)
        bad += bad_rows.omission(table, is_unknown & is_of_model, prediction, reason)
        predicted = np.where(is_of_model, predicted, NO_CLASS)
        model = predicting_model("", predicted, scores[0] if scores else None, len(classes))
    else:
        model = _scoring_model(scores, source, classes)
    if bad and not options.skip_bad_rows:
        raise Question(bad_rows.ask_to_skip(bad[0], table))
    are_shares = source.conversion is not None and _sum_to_one(scores)
    return Output(model, int(np.count_nonzero(~is_of_model)), are_shares)


def _locate_columns(
    source: ScoreSource, table: Table, options: ReadOptions
) -> tuple[list[str], str | None]:
    """Return the table's score columns, in the source's order, and its column of predictions."""
    if table.columns == [UNNAMED] and len(source.columns) == 1:
        return ([], UNNAMED) if source.prediction else ([UNNAMED], None)
    names = [column for name in options.scores for column in table.find_all(name, "scores")]
    if names and len(names) != len(source.scores):
        raise source.ask_for_columns("scores")
    names = names or [table.find(column.name, "scores") for column in source.scores]
    _check_lists(source.scores, names, table)
    if source.prediction is None:
        return names, None
    return names, table.find(next(iter(options.predictions), source.prediction.name), "predictions")


def _check_lists(columns: Sequence[Column], names: Sequence[str], table: Table) -> None:
    """Refuse longer lists: they are another model's, and may be for other classes."""
    if len(columns) < 2 or any(column.place is None for column in columns):
        return
    stem = names[0].rpartition("[")[0]
    was_whole = max(column.place or 0 for column in columns) == len(columns) - 1
    if stem and was_whole and f"{stem}[{len(columns)}]" in table.columns:
        text = ngettext(
            "The lists in “{column}” are longer than those of the analysis, which had {count} "
            "score each.",
            "The lists in “{column}” are longer than those of the analysis, which had {count} "
            "scores each.",
            len(columns),
            column=stem,
            count=display.count(len(columns)),
        )
        raise Problem(text)


def _numbers(parsed: ParsedTable, name: str, column: Column) -> Floats:
    widened = column.widened(parsed.table.cells[name])
    return parsed.numbers(name) if widened is None else widened


def _model_rows(table: Table, stack: Sequence[StackKey]) -> Mask:
    """Return this model's rows: all of them, if the table does not name each row's model."""
    is_of_model = np.ones(table.cells.height, bool)
    for key in stack:
        if name := find_name(key.column.name, table.columns):
            values = [MISSING if cell is None else str(cell) for cell in key.cells]
            is_of_model &= is_among(table.cells[name], as_texts(pl.Series(values)).to_list())
    return is_of_model


def _predicted(
    parsed: ParsedTable, name: str, source: ScoreSource, classes: Classes
) -> tuple[Ints, Mask]:
    """Return each row's class index, and which rows name an unknown class."""
    seen = class_names(spelling.cell for spelling in source.spellings)
    meanings = {
        spelt: spelling.meaning or ""
        for spelt, spelling in zip(seen, source.spellings, strict=True)
    }
    column = parsed.classes(name).renamed(meanings)
    indices = column.recoded(classes, {""})
    return indices, (indices == NO_CLASS) & ~column.rows_of({"", "NA"})


def _scoring_model(scores: list[Floats], source: ScoreSource, classes: tuple[str, ...]) -> Model:
    if not source.scored:
        return Model("", "", score=scores[0])
    model = Model(
        "", "", by_class=dict(zip(map(classes.index, source.scored), scores, strict=True))
    )
    if source.conversion is None:
        return model
    return scaled(model, (column.name for column in source.scores), "logit")[0]


def _sum_to_one(scores: list[Floats]) -> bool:
    if any((values < 0).any() or (values > 1).any() for values in scores):
        return False
    sums = np.sum(scores, axis=0)
    sums = sums[~np.isnan(sums)]
    return bool(len(sums) and (abs(sums - 1) < 0.011).all())
