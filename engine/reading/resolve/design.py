"""The steps that find a study's splits, folds and weights."""

from collections.abc import Collection, Sequence

import polars as pl

from ...base import display
from ...base.translation import _
from ...dataset.grouping import Grouping, Split
from .. import conventions
from ..ambiguities import POOL, Answer, Question, as_feature, question
from ..layouts import partitions
from ..layouts.labels import is_label_name
from ..layouts.proposal import strongest
from ..options import ReadOptions
from ..profile import Profile
from ..table import Table
from . import bad_rows
from .draft import Draft


def find_split(draft: Draft) -> None:
    columns = [c for c in draft.free_columns() if not is_label_name(c.name, draft.table)]
    draft.update(split=_split(draft.table, columns, draft.options))


def _split(table: Table, columns: Sequence[Profile], options: ReadOptions) -> Split | None:
    if options.split_column:
        split = partitions.read_split(options.split_column, columns, table)
        if not split.roles or not split.groups.is_complete:
            text = _(
                "The values of “{column}” ({values}) do not read as train, validation and test. "
                "Rename them, or pool the rows and filter on that column.",
                column=options.split_column,
                values=display.listing(split.groups.names, 6),
            )
            raise question(text, "split_column")
        return split
    if options.pool:
        return None
    names = strongest(partitions.propose_splits(columns, table))
    if len(names) > 1:
        text = _("The split could be in any of {columns}.", columns=display.listing(names))
        raise question(text, "split_column", POOL)
    if names:
        return partitions.read_split(names[0], columns, table)
    if unread := partitions.find_unreadable_split(columns):
        text = _(
            "The values of “{column}” do not say which rows are for training and which for "
            "testing. If they are not folds, pool the rows and filter on that column.",
            column=unread,
        )
        raise question(text, Answer("fold", unread), POOL)
    return None


def check_flags(draft: Draft) -> None:
    """Ask about a flag such as `test` that may or may not mark a split.

    This runs once the models are known, since such a column may be the label or the prediction.
    """
    schema, options = draft.schema, draft.options
    is_asked = any(ambiguity.field in ("split_column", "fold") for ambiguity in schema.ambiguities)
    if schema.split or is_asked or options.pool:
        return
    predictions = {model.prediction for model in schema.models}
    columns = [column for column in draft.free_columns() if column.name not in predictions]
    for flag in partitions.varying_flags(columns, draft.table):
        text = _(
            "“{column}” may part the training rows from the test rows, or only describe the "
            "cases, as the result of a test does.",
            column=flag.column,
        )
        as_split = Answer("split_column", flag.column)
        raise question(text, as_split, as_feature(flag.column, options.features), POOL)


def find_folds(draft: Draft) -> None:
    table, options, columns = draft.table, draft.options, draft.free_columns()
    names = [options.fold] if options.fold else []
    if not names and not options.pool:
        names = strongest(partitions.propose_folds(columns))
    if len(names) > 1:
        text = _("The folds could be in any of {columns}.", columns=display.listing(names))
        raise question(text, "fold", POOL)
    if not names:
        return
    folds = Grouping.of(table.cells[names[0]], partitions.MOST_FOLDS)
    if not folds.is_complete and options.fold:
        text = _(
            "“{column}” has more than {limit} values, the limit for folds.",
            column=options.fold,
            limit=partitions.MOST_FOLDS,
        )
        raise question(text, "fold")
    if not options.pool and (rounds := partitions.find_rounds(columns)):
        crossed = [table.cells[rounds], table.cells[names[0]]]
        each_round = Grouping.crossing(crossed, partitions.MOST_FOLDS)
        folds = each_round if each_round.is_complete and rounds != names[0] else folds
    # Left out one at a time, a row is no sample to judge by.
    is_one_by_one = 2 * len(folds.names) > len(folds.codes) and not options.fold
    if folds.is_complete and not is_one_by_one:
        draft.update(folds=folds)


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
    is_named = column.key in conventions.COUNT_NAMES | conventions.GROUP_SIZE_NAMES
    if not (is_named and column.is_numeric) or column.is_fractional:
        return False
    if column.key in conventions.COUNT_NAMES:
        return True
    keys = [other.cells for other in columns if other is not column and not other.is_index]
    # After a GROUP BY, values repeat within each of the other columns, but whole rows never.
    return (
        len(keys) > 1
        and all(key.is_duplicated().any() for key in keys)
        and pl.DataFrame(keys).is_unique().all()
    )
