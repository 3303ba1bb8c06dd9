"""How the rows are arranged: in splits, folds, stacked models and clusters."""

from collections.abc import Sequence

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.grouping import Grouping, Split
from ..ambiguities import POOL, Answer, Question, as_feature, question
from ..conventions import MODEL_COLUMN_NAMES, PART_COLUMN, TASK_NAMES
from ..layouts import partitions
from ..layouts.pairing import agree, numbered
from ..layouts.proposal import strongest
from ..layouts.repeats import Repeats, models_in, names_models
from ..layouts.twins import find_twins
from ..limits import MOST_MODELS
from ..options import ReadOptions
from ..profile import Profile
from ..schema import Stack
from ..table import Table
from . import parts


def settle_split(table: Table, columns: Sequence[Profile], choices: ReadOptions) -> Split | None:
    if choices.split_column:
        split = partitions.read_split(choices.split_column, columns, table)
        if not split.roles or not split.groups.is_complete:
            text = _(
                "The values of “{column}” ({values}) do not read as train, validation and test. "
                "Rename them, or pool the rows and filter on that column.",
                column=choices.split_column,
                values=display.listing(split.groups.names, 6),
            )
            raise question(text, "split_column")
        return split
    if choices.pool:
        return None
    found = strongest(partitions.propose_splits(columns, table))
    if len(found) > 1:
        text = _("The split could be in any of {columns}.", columns=display.listing(found))
        raise question(text, "split_column", POOL)
    if found:
        return partitions.read_split(found[0], columns, table)
    if unread := partitions.find_unread_split(columns):
        text = _(
            "The values of “{column}” do not say which rows are for training and which for "
            "testing. If they are not folds, pool the rows and filter on that column.",
            column=unread,
        )
        raise question(text, Answer("fold", unread), POOL)
    return None


def check_flags(table: Table, columns: Sequence[Profile], choices: ReadOptions) -> None:
    """For a table with no split. A flag that could be nothing else would have been taken."""
    for flag in partitions.varying_flags(columns, table):
        text = _(
            "“{column}” may part the training rows from the test rows, or only describe the "
            "cases, as the result of a test does.",
            column=flag.column,
        )
        as_split = Answer("split_column", flag.column)
        raise question(text, as_split, as_feature(flag.column, choices.features), POOL)


def settle_folds(table: Table, columns: Sequence[Profile], choices: ReadOptions) -> Grouping | None:
    found = [choices.fold] if choices.fold else []
    if not found and not choices.pool:
        found = strongest(partitions.propose_folds(columns))
    if len(found) > 1:
        text = _("The folds could be in any of {columns}.", columns=display.listing(found))
        raise question(text, "fold", POOL)
    if not found:
        return None
    folds = Grouping.of(table.cells[found[0]], partitions.MOST_FOLDS)
    if not folds.is_complete and choices.fold:
        text = _(
            "“{column}” has more than {limit} values, the limit for folds.",
            column=choices.fold,
            limit=partitions.MOST_FOLDS,
        )
        raise question(text, "fold")
    if not choices.pool and (rounds := partitions.find_rounds(columns)):
        crossed = [table.cells[rounds], table.cells[found[0]]]
        each_round = Grouping.crossing(crossed, partitions.MOST_FOLDS)
        folds = each_round if each_round.is_complete and rounds != found[0] else folds
    # Left out one at a time, a row is no sample to judge by.
    is_one_by_one = 2 * len(folds.names) > len(folds.codes) and not choices.fold
    return folds if folds.is_complete and not is_one_by_one else None


def settle_stack(repeats: Repeats, choices: ReadOptions) -> Stack | None:
    if choices.model_columns:
        models = _models(repeats, choices.model_columns)
        _check_count(models, choices.model_columns)
        return Stack(choices.model_columns, models, repeats.match(models.codes).cases)
    if choices.pool:
        return None
    candidates = repeats.model_columns()
    together = [candidates] if len(candidates) > 1 else []
    for columns in [*together, *([one] for one in candidates)]:
        names = tuple(one.name for one in columns)
        models = _models(repeats, names)
        match = repeats.match(models.codes)
        is_named_twice = all(c.key in MODEL_COLUMN_NAMES and names_models(c) for c in columns)
        if is_named_twice or match.is_convincing:
            if len(columns) == 1 and repeats.may_match_by_luck(columns[0], models.codes):
                raise _ask_if_models(repeats, names[0], choices)
            _check_count(models, names)
            return Stack(names, models, match.cases)
    for column in candidates:
        models = _models(repeats, (column.name,))
        if not models.is_complete or len(models.names) < 2:
            continue
        is_in_blocks = repeats.look_stacked(models.codes, _codes(repeats, None))
        if is_in_blocks or repeats.look_mixed(column, models.codes):
            raise _ask_if_models(repeats, column.name, choices)
    return None


def _ask_if_models(repeats: Repeats, column: str, choices: ReadOptions) -> Question:
    text = _(
        "Each value of “{column}” may be a model, with rows of its own, or only a property of the "
        "cases.",
        column=column,
    )
    as_models = _as_models(repeats, None, (column,))
    return question(text, *as_models, as_feature(column, choices.features), POOL)


def check_tasks(repeats: Repeats, stack: Stack | None, choices: ReadOptions) -> None:
    for column in () if choices.pool else repeats.columns:
        if column.key not in TASK_NAMES or not column.has_few_values(100):
            continue
        tasks, models = numbered(repeats.table.cells[column.name]), _codes(repeats, stack)
        is_within_models = not agree(tasks, models)
        if is_within_models and repeats.look_stacked(tasks, models):
            text = _(
                "“{column}” may stack several tasks, whose rows should be judged apart. Is each a "
                "model of its own, or is this all one sample?",
                column=column.name,
            )
            raise question(text, *_as_models(repeats, stack, (column.name,)), POOL)


def settle_cluster(repeats: Repeats, stack: Stack | None, choices: ReadOptions) -> str | None:
    if choices.cluster or choices.pool:
        return choices.cluster
    unexplained = repeats.unexplained(_codes(repeats, stack))
    if unexplained is None:
        return repeats.cluster(_codes(repeats, stack))
    repeated, columns = unexplained
    as_models = _as_models(repeats, stack, columns)
    if repeated is None:
        text = _(
            "The same labels repeat for each value of {columns}. Are those models, or is this "
            "all one sample?",
            columns=display.listing(columns),
        )
        raise question(text, *as_models, POOL)
    text = _(
        "Each “{id}” has a row for each value of {columns}. Are those models, repeated "
        "measurements of one case, or is this all one sample?",
        id=repeated,
        columns=display.listing(columns),
    )
    raise question(text, *as_models, Answer("cluster", repeated), POOL)


def check_parts(
    repeats: Repeats, stack: Stack | None, outputs: Sequence[str], choices: ReadOptions
) -> None:
    if not (choices.cluster or choices.pool or PART_COLUMN in choices.model_columns):
        parts.check_parts(repeats, stack, _codes(repeats, stack), outputs, choices)


def check_twins(repeats: Repeats, stack: Stack | None, choices: ReadOptions) -> None:
    """The last resort, for models whose rows neither an id nor their order can pair."""
    if choices.cluster or choices.pool:
        return
    if column := find_twins(repeats, _codes(repeats, stack)):
        text = _(
            "Each value of “{column}” has exactly as many rows of each class, as if several models "
            "had scored the same cases. Are those models, folds, or only a property of the cases?",
            column=column,
        )
        as_folds = [] if repeats.fold.any() else [Answer("fold", column)]
        as_models = _as_models(repeats, stack, (column,))
        raise question(text, *as_models, *as_folds, as_feature(column, choices.features), POOL)


def _models(repeats: Repeats, columns: tuple[str, ...]) -> Grouping:
    table = repeats.table
    cells = [table.cells[name] for name in columns if name in table.names]
    if len(cells) < len(columns):
        known = models_in(cells).codes if cells else _codes(repeats, None)
        cells.append(parts.part_names(repeats, known))
    return models_in(cells)


def _codes(repeats: Repeats, stack: Stack | None) -> Ints:
    return stack.models.codes if stack else np.broadcast_to(np.int16(0), len(repeats.truth))


def _as_models(repeats: Repeats, stack: Stack | None, columns: tuple[str, ...]) -> list[Answer]:
    """The answer that makes models of these columns too, unless there would be too many."""
    columns = (*(stack.columns if stack else ()), *columns)
    fits = len(_models(repeats, columns).names) <= MOST_MODELS
    return [Answer("model_columns", columns)] if fits else []


def _check_count(models: Grouping, columns: tuple[str, ...]) -> None:
    if len(models.names) > MOST_MODELS:
        text = _(
            "{columns} would make more than {limit} models, which is the limit. To judge one of "
            "them, pool the rows and filter on it.",
            columns=display.listing(columns),
            limit=MOST_MODELS,
        )
        raise question(text, "model_columns", POOL)
