"""How the rows are arranged: in splits, folds, stacked models and clusters."""

from collections.abc import Sequence

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.grouping import Grouping, Split
from ..choices import Choices
from ..conventions import MODEL_COLUMN_NAMES, TASK_NAMES
from ..doubts import POOL, Answer, question
from ..layouts import partitions
from ..layouts.proposal import strongest
from ..layouts.repeats import Repeats, models_in, names_models
from ..limits import MOST_MODELS
from ..profile import Profile
from ..schema import Stack
from ..table import Table


def settle_split(table: Table, columns: Sequence[Profile], choices: Choices) -> Split | None:
    if choices.split_column:
        split = partitions.read_split(table.frame[choices.split_column])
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
        return partitions.read_split(table.frame[found[0]])
    if unread := partitions.find_unread_split(columns):
        text = _(
            "The values of “{column}” do not say which rows are for training and which for "
            "testing. If they are not folds, pool the rows and filter on that column.",
            column=unread,
        )
        raise question(text, Answer("fold", unread), POOL)
    return None


def settle_folds(table: Table, columns: Sequence[Profile], choices: Choices) -> Grouping | None:
    found = [choices.fold] if choices.fold else []
    if not found and not choices.pool:
        found = strongest(partitions.propose_folds(columns))
    if len(found) > 1:
        text = _("The folds could be in any of {columns}.", columns=display.listing(found))
        raise question(text, "fold", POOL)
    if not found:
        return None
    folds = Grouping.of(table.frame[found[0]], partitions.MOST_FOLDS)
    if not folds.is_complete and choices.fold:
        text = _(
            "“{column}” has more than {limit} values, the limit for folds.",
            column=choices.fold,
            limit=partitions.MOST_FOLDS,
        )
        raise question(text, "fold")
    # Left out one at a time, a row is no sample to judge by.
    is_one_by_one = 2 * len(folds.names) > len(folds.codes) and not choices.fold
    return folds if folds.is_complete and not is_one_by_one else None


def settle_stack(repeats: Repeats, choices: Choices) -> Stack | None:
    if choices.model_columns:
        return _stack(repeats, choices.model_columns)
    if choices.pool:
        return None
    candidates = repeats.model_columns()
    tasks = _tasks(repeats)
    together = [candidates] if len(candidates) > 1 else []
    for columns in [*together, *([one] for one in candidates)]:
        names = tuple(one.name for one in columns)
        models = models_in([repeats.table.frame[name] for name in names])
        is_named_twice = all(c.key in MODEL_COLUMN_NAMES and names_models(c) for c in columns)
        if is_named_twice or repeats.pair(models.codes) is not None:
            if tasks:
                raise _ask_about_tasks(tasks, names)
            return _stack(repeats, names)
        if len(columns) == 1 and models.is_complete and repeats.lie_in_blocks(models.codes):
            text = _(
                "Each value of “{column}” may be a model, with rows of its own, or only a "
                "property of the cases.",
                column=names[0],
            )
            raise question(text, Answer("model_columns", names), POOL)
    if tasks:
        raise _ask_about_tasks(tasks, ())
    return None


def settle_cluster(repeats: Repeats, stack: Stack | None, choices: Choices) -> str | None:
    if choices.cluster or choices.pool:
        return choices.cluster
    models: Ints = stack.models.codes if stack else np.zeros(len(repeats.truth), np.int16)
    unexplained = repeats.unexplained(models)
    if unexplained is None:
        return repeats.cluster(models)
    repeated, columns = unexplained
    as_models = Answer("model_columns", (*(stack.columns if stack else ()), *columns))
    if repeated is None:
        text = _(
            "The same labels repeat for each value of {columns}. Are those models, or is this "
            "all one sample?",
            columns=display.listing(columns),
        )
        raise question(text, as_models, POOL)
    text = _(
        "Each “{id}” has a row for each value of {columns}. Are those models, repeated "
        "measurements of one case, or is this all one sample?",
        id=repeated,
        columns=display.listing(columns),
    )
    raise question(text, as_models, Answer("cluster", repeated), POOL)


def _stack(repeats: Repeats, columns: tuple[str, ...]) -> Stack:
    models = models_in([repeats.table.frame[name] for name in columns])
    if len(models.names) > MOST_MODELS:
        text = _(
            "{columns} would make more than {limit} models, which is the limit. To judge one of "
            "them, pool the rows and filter on it.",
            columns=display.listing(columns),
            limit=MOST_MODELS,
        )
        raise question(text, "model_columns", POOL)
    return Stack(columns, models, repeats.pair(models.codes))


def _tasks(repeats: Repeats) -> list[str]:
    return [
        column.name
        for column in repeats.columns
        if column.key in TASK_NAMES and column.has_few_values(100) and len(column.classes) > 1
    ]


def _ask_about_tasks(tasks: Sequence[str], model_columns: tuple[str, ...]) -> Exception:
    text = _(
        "“{column}” may stack several tasks, whose rows should be judged apart. Is each a model "
        "of its own, or is this all one sample?",
        column=tasks[0],
    )
    return question(text, Answer("model_columns", (*model_columns, tasks[0])), POOL)
