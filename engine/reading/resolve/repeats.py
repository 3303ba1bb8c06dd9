"""The step that explains why a case has several rows: stacked models, tasks or clusters."""

from functools import partial

import numpy as np
import polars as pl

from ...base import display
from ...base.arrays import Floats, Ints, Mask
from ...base.translation import _, ngettext
from ...dataset.grouping import Grouping
from ...dataset.model import Model
from ..ambiguities import POOL, Answer, Question, as_feature, question
from ..conventions import FOLD_NAMES, MODEL_COLUMN_NAMES, PART_COLUMN, SPLIT_NAMES
from ..layouts.copies import padding_rows
from ..layouts.end_to_end import Parts, are_copies, find_parts
from ..layouts.mixture import Mixture, Outcomes
from ..layouts.pairing import agree, count, numbered
from ..layouts.repeats import FEWEST_CASES, Repeats, may_be_a_feature, models_in, names_models
from ..limits import MOST_MODELS
from ..options import ReadOptions
from ..schema import Stack
from .draft import Draft


def find_repeats(draft: Draft, has_partitions: bool) -> None:
    """Find stacked models and clusters. `has_partitions` says that splits and folds are settled."""
    options = draft.options
    if options.pool and not options.model_columns:
        draft.update(cluster=options.cluster)
        return
    repeats = _repeats(draft, has_partitions)
    outputs = [name for model in draft.schema.models for name in model.columns]
    if not (options.pool or options.cluster or options.copies) and outputs:
        _check_copies(repeats, outputs, options)
    stack = _find_stack(repeats, options)
    draft.update(stack=stack, cluster=options.cluster)
    if options.pool:
        return
    mixture = Mixture(repeats, _codes(repeats, stack))
    _check_tasks(mixture, stack)
    if options.cluster:
        return
    _check_grid(mixture, stack)
    if draft.schema.label and outputs and has_partitions:
        _check_balance(mixture, stack, options)
        if PART_COLUMN not in options.model_columns and options.copies != "keep":
            _check_parts(repeats, stack, outputs, options)
        if all(ambiguity.field == "positive" for ambiguity in draft.schema.ambiguities):
            _check_results(mixture, stack, options, partial(_outcomes, draft, repeats.truth))
    draft.update(cluster=repeats.cluster(mixture.models))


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
            # A few payments by card and as many in cash may match by luck.
            are_few = len(models.codes) < FEWEST_CASES * len(models.names) and not repeats.ids
            if len(columns) == 1 and are_few and may_be_a_feature(columns[0]):
                raise _ask_if_models(repeats, names[0], options)
            _check_count(models, names)
            return Stack(names, models, match.cases)
    for column in candidates:
        models = _models(repeats, (column.name,))
        if not models.is_complete or len(models.names) < 2:
            continue
        if Mixture(repeats, _codes(repeats, None)).looks_like_models(column, models.codes):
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


def _check_copies(repeats: Repeats, outputs: list[str], options: ReadOptions) -> None:
    named = [column.name for column in repeats.model_columns() if not may_be_a_feature(column)]
    if copies := padding_rows(repeats, outputs, options.model_columns or named):
        text = ngettext(
            "{count} row is an exact copy of an earlier one, as when a batch is padded.",
            "{count} rows are exact copies of earlier ones, as when a batch is padded.",
            copies,
            count=display.count(copies),
        )
        raise question(text, Answer("copies", "once"), Answer("copies", "keep"))


def _check_tasks(mixture: Mixture, stack: Stack | None) -> None:
    if column := mixture.stacked_tasks():
        text = _(
            "“{column}” may stack several tasks, whose rows should be judged apart. Is each a "
            "model of its own, or is this all one sample?",
            column=column,
        )
        raise question(text, *_as_models(mixture.repeats, stack, (column,)), POOL)


def _check_grid(mixture: Mixture, stack: Stack | None) -> None:
    if columns := mixture.grid_columns():
        repeated = next(iter(mixture.repeats.ids))
        text = _(
            "Each “{id}” has a row for each value of {columns}. Are those models, repeated "
            "measurements of one case, or is this all one sample?",
            id=repeated,
            columns=display.listing(columns),
        )
        as_models = _as_models(mixture.repeats, stack, columns)
        raise question(text, *as_models, Answer("cluster", repeated), POOL)


def _check_balance(mixture: Mixture, stack: Stack | None, options: ReadOptions) -> None:
    if column := mixture.balanced_column():
        text = _(
            "Each value of “{column}” has exactly as many rows of each class, as if several models "
            "had scored the same cases. Are those models, folds, or only a property of the cases?",
            column=column,
        )
        as_folds = [] if mixture.repeats.fold.any() else [Answer("fold", column)]
        as_models = _as_models(mixture.repeats, stack, (column,))
        raise question(text, *as_models, *as_folds, as_feature(column, options.features), POOL)


def _check_results(
    mixture: Mixture, stack: Stack | None, options: ReadOptions, outcomes: Outcomes
) -> None:
    if column := mixture.differing_column(outcomes):
        text = _(
            "The values of “{column}” seem to share their cases, and the result for each is far "
            "from the pooled one. Are they models or tasks, to be judged apart, or only a "
            "property of the cases?",
            column=column,
        )
        as_models = _as_models(mixture.repeats, stack, (column,))
        raise question(text, *as_models, as_feature(column, options.features), POOL)


def _outcomes(draft: Draft, truth: Ints, rows: Ints) -> tuple[Mask, Floats | None]:
    """Return the first model's `Outcomes`. Of several labels, the commonest stands for all."""
    schema, parsed, model = draft.schema, draft.parsed, draft.schema.models[0]
    if schema.truth and model.block:
        has_label = {name: flags[rows] == 1 for name, flags in schema.truth.values.items()}
        label = max(has_label, key=lambda name: has_label[name].sum())
        scores = model.block.values.get(label)
        return has_label[label], np.zeros(len(rows)) if scores is None else scores[rows]
    if model.prediction and (model.is_confidence or not model.scores):
        predicted = parsed.classes(model.prediction).renamed(model.meanings)
        return predicted.recoded(draft.classes, schema.gaps)[rows] == truth[rows], None
    if len(model.by_class) > 2:
        by_class = parsed.class_scores(model.by_class, draft.classes)
        return Model("", "", by_class=by_class).on_rows(rows).winners() == truth[rows], None
    positive = draft.classes.index(schema.positive) if schema.positive else 0
    return truth[rows] == positive, parsed.numbers(model.scores[0])[rows]


def _check_parts(
    repeats: Repeats, stack: Stack | None, outputs: list[str], options: ReadOptions
) -> None:
    """Ask if the rows look like concatenated tables. `outputs` are the scores and predictions."""
    models = _codes(repeats, stack)
    parts = find_parts(repeats, models)
    # Each subject may have been through the same trials, and is a cluster.
    if parts is None or any(agree(ids, parts.codes) for ids in repeats.ids.values()):
        return
    # Copies of one table are no other model's, and pooling them moves no estimate.
    if all(are_copies(repeats.cells(name), parts.codes) for name in outputs):
        return
    answers, crossed = [], numbered(parts.codes, models)
    can_be_named = parts.have_sure_ends and PART_COLUMN not in repeats.table.cells
    if can_be_named and not agree(repeats.truth, crossed):
        answers = _as_models(repeats, stack, (PART_COLUMN,))
    if parts.column in repeats.ids:
        answers.append(Answer("cluster", parts.column))
    elif parts.column:
        answers.append(as_feature(parts.column, options.features))
    raise question(_describe_parts(parts), *answers, POOL)


def _describe_parts(parts: Parts) -> str:
    if parts.column is None:
        return _(
            "The same labels come {count} times in the same order, as if several models' "
            "predictions were put end to end. Is each part a model, or is this all one sample?",
            count=display.count(count(parts.codes)),
        )
    if parts.have_sure_ends:
        return _(
            "“{column}” starts again, as if {count} tables were put end to end. Those of different "
            "models or tasks should be judged apart.",
            column=parts.column,
            count=display.count(count(parts.codes)),
        )
    return _(
        "“{column}” starts again, as if several tables were put end to end. If they are of "
        "different models or tasks, add a column that tells them apart.",
        column=parts.column,
    )


def _part_names(repeats: Repeats, models: Ints) -> pl.Series:
    """Return each row's part by name, as the column that the table lacks."""
    parts = find_parts(repeats, models)
    if parts is None:
        text = _(
            "Nothing shows where one table ends and the next begins in {name}. Add a column that "
            "names each row's model.",
            name=repeats.table.name,
        )
        raise question(text, "model_columns", POOL)
    if not parts.have_sure_ends:
        raise question(_describe_parts(parts), "model_columns", POOL)
    names = [f"part {number + 1}" for number in range(count(parts.codes))]
    return pl.Series(PART_COLUMN, names).gather(parts.codes)


def _models(repeats: Repeats, columns: tuple[str, ...]) -> Grouping:
    table = repeats.table
    cells = [table.cells[name] for name in columns if name in table.names]
    if len(cells) < len(columns):
        known = models_in(cells).codes if cells else _codes(repeats, None)
        cells.append(_part_names(repeats, known))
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
