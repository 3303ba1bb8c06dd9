"""The steps that find how the rows are arranged."""

import numpy as np

from ...base.arrays import Ints
from ..classes import Classes
from ..conventions import FOLD_NAMES, SPLIT_NAMES
from ..layouts.labels import is_label_name
from ..layouts.repeats import Repeats
from . import design
from .draft import Draft


def find_split(draft: Draft) -> None:
    columns = [one for one in draft.free() if not is_label_name(one.name, draft.table)]
    draft.settle(split=design.settle_split(draft.table, columns, draft.choices))


def check_flags(draft: Draft) -> None:
    """It waits for the models, since a `test` may be the label or the prediction."""
    schema = draft.schema
    is_in_doubt = any(
        ambiguity.field in ("split_column", "fold") for ambiguity in schema.ambiguities
    )
    if not (schema.split or is_in_doubt or draft.choices.pool):
        predictions = {model.prediction for model in schema.models}
        columns = [column for column in draft.free() if column.name not in predictions]
        design.check_flags(draft.table, columns, draft.choices)


def find_folds(draft: Draft) -> None:
    draft.settle(folds=design.settle_folds(draft.table, draft.free(), draft.choices))


def find_repeats(draft: Draft, has_partitions: bool) -> None:
    if draft.choices.pool and not draft.choices.model_columns:
        draft.settle(cluster=draft.choices.cluster)
        return
    schema, none = draft.schema, np.zeros(draft.table.cells.height, np.int8)
    taken: set[object] = {model.prediction for model in schema.models}
    if not has_partitions:  # a column that is in doubt already is not asked about twice
        taken |= {answer.value for ambiguity in schema.ambiguities for answer in ambiguity.answers}
        taken |= {one.name for one in draft.free() if one.key in SPLIT_NAMES | FOLD_NAMES}
    places: Ints = none
    if schema.truth:
        places = schema.truth.combinations()
    elif schema.label:
        places = draft.parsed.classes(schema.label).recoded(Classes(schema.classes), schema.gaps)
    repeats = Repeats(
        draft.table,
        [column for column in draft.free() if column.name not in taken],
        places,
        schema.split.groups.codes if schema.split else none,
        schema.folds.codes if schema.folds else none,
        schema.weight,
        tuple(filter(None, (draft.choices.id, draft.choices.cluster))),
    )
    stack = design.settle_stack(repeats, draft.choices)
    draft.settle(stack=stack)
    design.check_tasks(repeats, stack, draft.choices)
    cluster = design.settle_cluster(repeats, stack, draft.choices)
    outputs = [name for one in schema.models for name in (*one.scores, one.prediction) if name]
    if schema.label and outputs and has_partitions:
        design.check_parts(repeats, stack, outputs, draft.choices)
        design.check_twins(repeats, stack, draft.choices)
    draft.settle(cluster=cluster)
