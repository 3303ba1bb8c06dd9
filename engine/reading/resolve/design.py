"""The rules that find a study's splits, folds and weights."""

import re
from collections.abc import Collection

import polars as pl

from ...base import display
from ...base.translation import _
from ...dataset.grouping import Grouping
from .. import bad_rows, conventions
from ..ambiguities import POOL, Answer, Question, as_feature, question
from ..layouts import partitions
from ..layouts.labels import is_label_name
from ..profile import Profile
from .draft import Draft

_MOST_FOLDS, _MOST_REPEATED_FOLDS = 100, 1000
_SPLIT_NAMES = "split", "datasplit", "partition"
"""The names that no feature has, whatever the values."""


def find_split(draft: Draft) -> None:
    table, options = draft.table, draft.options
    columns = [column for column in draft.free_columns() if not is_label_name(column.name, table)]
    names = [options.split_column] if options.split_column else []
    if not names and not options.pool:
        names = partitions.propose_splits(columns, table)
    if len(names) > 1:
        text = _("The split could be in any of {columns}.", columns=display.listing(names))
        raise question(text, "split_column", POOL)
    if names:
        split = partitions.read_split(names[0], columns, table)
        if not split.roles or not split.groups.is_complete:
            text = _(
                "The values of “{column}” ({values}) do not read as train, validation and test. "
                "Rename them, or pool the rows and filter on that column.",
                column=names[0],
                values=display.listing(split.groups.names, 6),
            )
            raise question(text, "split_column")
        draft.update(split=split)
    elif not options.pool:
        _ask_about_lookalikes(draft, columns)


def _ask_about_lookalikes(draft: Draft, columns: list[Profile]) -> None:
    """Ask about a `split` of codes such as 0, 1 and 2, or a bare flag such as `test`."""
    for column in filter(_may_be_folds, columns):
        if column.key in _SPLIT_NAMES and not _numbers_folds(column):
            text = _(
                "The values of “{column}” do not say which rows are for training and which for "
                "testing. If they are not folds, pool the rows and filter on that column.",
                column=column.name,
            )
            raise question(text, Answer("fold", column.name), POOL)
    # Until the models are known, such a flag may be the prediction.
    for flag in partitions.varying_flags(columns, draft.table) if "scores" in draft.passed else ():
        text = _(
            "“{column}” may part the training rows from the test rows, or only describe the "
            "cases, as the result of a test does.",
            column=flag.column,
        )
        as_split = Answer("split_column", flag.column)
        raise question(text, as_split, as_feature(flag.column, draft.options.features), POOL)


def find_folds(draft: Draft) -> None:
    table, options = draft.table, draft.options
    columns = [] if options.pool else list(filter(_may_be_folds, draft.free_columns()))
    names = [options.fold] if options.fold else _propose_folds(columns, table.columns)
    if len(names) > 1:
        text = _("The folds could be in any of {columns}.", columns=display.listing(names))
        raise question(text, "fold", POOL)
    if not names:
        return
    folds = Grouping.of(table.cells[names[0]], _MOST_FOLDS)
    if not folds.is_complete and options.fold:
        text = _(
            "“{column}” has more than {limit} values, the limit for folds.",
            column=options.fold,
            limit=_MOST_FOLDS,
        )
        raise question(text, "fold")
    for column in filter(_numbers_rounds, columns):
        crossed = table.cells[column.name], table.cells[names[0]]
        each_round = Grouping.crossing(crossed, _MOST_REPEATED_FOLDS)
        folds = each_round if each_round.is_complete else folds
    # Left out one at a time, a row is no sample to judge by.
    if folds.is_complete and (options.fold or 2 * len(folds.names) <= len(folds.codes)):
        draft.update(folds=folds)


def _propose_folds(columns: list[Profile], all_names: Collection[str]) -> list[str]:
    """Return the columns that are named as folds, or failing those the next likeliest."""
    hints = ("cv", "iteration") if "row_ids" in all_names else ("cv",)  # as mlr3 has it
    named = [c.name for c in columns if c.key in conventions.FOLD_NAMES - {"cv"}]
    hinted = [c.name for c in columns if c.key in hints and not c.is_flag]
    return named or hinted or [column.name for column in columns if _numbers_folds(column)]


def _may_be_folds(column: Profile) -> bool:
    return column.has_few_values(_MOST_FOLDS) and len(column.classes) > 1


def _numbers_folds(column: Profile) -> bool:
    """Whether it holds `Fold01` and so on, or numbers more splits than there are roles."""
    if column.key in _SPLIT_NAMES and len(column.classes) > 4:
        return _all_match(column, r"\D*[0-9]+$")
    return _all_match(column, r"(fold|resample|bootstrap)[ _-]?[0-9]")


def _numbers_rounds(column: Profile) -> bool:
    """Whether it numbers the rounds of a repeated cross-validation."""
    is_named = column.key in conventions.REPEAT_NAMES and column.is_numeric
    return is_named or _all_match(column, r"repeat[ _-]?[0-9]+$")


def _all_match(column: Profile, pattern: str) -> bool:
    return all(re.match(pattern, value, re.IGNORECASE) for value in column.classes)


def check_weight(draft: Draft) -> None:
    """Take the column of weights or counts that was named, and ask about its bad rows."""
    field = "weight" if draft.options.weight else "count"
    if not (weight := getattr(draft.options, field)):
        return
    bad = bad_rows.bad_weights(draft.parsed, weight)
    if bad and len(bad[0].lines) == draft.table.cells.height:
        raise Question(bad_rows.ask_to_skip(bad[0], draft.table, field))
    draft.update(weight=weight)
    draft.ask_to_skip(bad)


def find_counts(draft: Draft) -> None:
    """Ask about a column that looks like the counts of a GROUP BY."""
    options, profiles = draft.options, draft.parsed.profiles.values()
    is_named = options.weight or options.count or options.scores or options.predictions
    if is_named or draft.main_schema:
        return
    for column in draft.free_columns():
        if column.name not in draft.table.joined and _looks_like_counts(column, profiles):
            draft.update(weight=column.name)
            text = _(
                "“{column}” looks like the number of cases that each row stands for. To "
                "ignore it, pick the score yourself.",
                column=column.name,
            )
            raise question(text, Answer("count", column.name), "scores")


def _looks_like_counts(column: Profile, columns: Collection[Profile]) -> bool:
    if not column.is_numeric or column.is_fractional:
        return False
    if column.key not in conventions.GROUP_SIZE_NAMES:
        return column.key in conventions.COUNT_NAMES
    keys = [other.cells for other in columns if other is not column and not other.is_index]
    # After a GROUP BY, values repeat within each of the other columns, but whole rows never.
    do_repeat = len(keys) > 1 and all(key.is_duplicated().any() for key in keys)
    return do_repeat and pl.DataFrame(keys).is_unique().all()
