"""The step that explains why a case has several rows: stacked models, tasks or clusters."""

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.grouping import Grouping
from ..ambiguities import POOL, Answer, Question, as_feature, question
from ..conventions import FOLD_NAMES, MODEL_COLUMN_NAMES, PART_COLUMN, SPLIT_NAMES, TASK_NAMES
from ..layouts.balance import find_balanced_column
from ..layouts.pairing import agree, numbered
from ..layouts.repeats import Repeats, models_in, names_models
from ..limits import MOST_MODELS
from ..options import ReadOptions
from ..schema import Stack
from . import parts
from .draft import Draft


def find_repeats(draft: Draft, has_partitions: bool) -> None:
    """Find stacked models and clusters. `has_partitions` says that splits and folds are settled."""
    options = draft.options
    if options.pool and not options.model_columns:
        draft.update(cluster=options.cluster)
        return
    repeats = _repeats(draft, has_partitions)
    stack = _find_stack(repeats, options)
    draft.update(stack=stack)
    if not options.pool:
        _check_tasks(repeats, stack)
    if options.pool or options.cluster:
        draft.update(cluster=options.cluster)
        return
    cluster = _find_cluster(repeats, stack)
    outputs = [name for model in draft.schema.models for name in model.columns]
    if draft.schema.label and outputs and has_partitions:
        if PART_COLUMN not in options.model_columns:
            parts.check_parts(repeats, stack, _codes(repeats, stack), outputs, options)
        _check_balanced_columns(repeats, stack, options)
    draft.update(cluster=cluster)


def _repeats(draft: Draft, has_partitions: bool) -> Repeats:
    schema, one_group = draft.schema, np.zeros(draft.table.cells.height, np.int8)
    taken: set[object] = {model.prediction for model in schema.models}
    if not has_partitions:  # a column that has a question already is not asked about twice
        taken |= {answer.value for ambiguity in schema.ambiguities for answer in ambiguity.answers}
        taken |= {c.name for c in draft.free_columns() if c.key in SPLIT_NAMES | FOLD_NAMES}
    truth: Ints = one_group
    if schema.truth:
        truth = schema.truth.combinations()
    elif schema.label:
        truth = draft.true_classes(schema.label)
    return Repeats(
        draft.table,
        [column for column in draft.free_columns() if column.name not in taken],
        truth,
        schema.split.groups.codes if schema.split else one_group,
        schema.folds.codes if schema.folds else one_group,
        schema.weight,
        tuple(filter(None, (draft.options.id, draft.options.cluster))),
    )


def _find_stack(repeats: Repeats, options: ReadOptions) -> Stack | None:
    if options.model_columns:
        models = _models(repeats, options.model_columns)
        _check_count(models, options.model_columns)
        return Stack(options.model_columns, models, repeats.match(models.codes).cases)
    candidates = repeats.model_columns()
    together = [candidates] if len(candidates) > 1 else []
    for columns in [*together, *([column] for column in candidates)]:
        names = tuple(column.name for column in columns)
        models = _models(repeats, names)
        match = repeats.match(models.codes)
        is_named_twice = all(c.key in MODEL_COLUMN_NAMES and names_models(c) for c in columns)
        if is_named_twice or match.is_convincing:
            if len(columns) == 1 and repeats.may_match_by_luck(columns[0], models.codes):
                raise _ask_if_models(repeats, names[0], options)
            _check_count(models, names)
            return Stack(names, models, match.cases)
    for column in candidates:
        models = _models(repeats, (column.name,))
        if not models.is_complete or len(models.names) < 2:
            continue
        is_in_blocks = repeats.look_stacked(models.codes, _codes(repeats, None))
        if is_in_blocks or repeats.look_mixed(column, models.codes):
            raise _ask_if_models(repeats, column.name, options)
    return None


def _ask_if_models(repeats: Repeats, column: str, options: ReadOptions) -> Question:
    text = _(
        "Each value of “{column}” may be a model, with rows of its own, or only a property of the "
        "cases.",
        column=column,
    )
    as_models = _as_models(repeats, None, (column,))
    return question(text, *as_models, as_feature(column, options.features), POOL)


def _check_tasks(repeats: Repeats, stack: Stack | None) -> None:
    for column in repeats.columns:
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


def _find_cluster(repeats: Repeats, stack: Stack | None) -> str | None:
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


def _check_balanced_columns(repeats: Repeats, stack: Stack | None, options: ReadOptions) -> None:
    """Ask about an exactly balanced column: the last sign of models whose rows cannot be paired."""
    if column := find_balanced_column(repeats, _codes(repeats, stack)):
        text = _(
            "Each value of “{column}” has exactly as many rows of each class, as if several models "
            "had scored the same cases. Are those models, folds, or only a property of the cases?",
            column=column,
        )
        as_folds = [] if repeats.fold.any() else [Answer("fold", column)]
        as_models = _as_models(repeats, stack, (column,))
        raise question(text, *as_models, *as_folds, as_feature(column, options.features), POOL)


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
