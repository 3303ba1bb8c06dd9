"""The last rule: give every column a role and a reason, and name those that were passed over.

A reason states what the table shows, and not whether the role was detected or given, so a saved
analysis reopens with the same ones.
"""

from collections.abc import Iterator, Sequence

from ...base import display
from ...base.translation import _
from ...dataset.roles import ColumnRole, Role
from .. import conventions
from ..layouts import values
from ..layouts.labels import propose_class_columns
from ..layouts.predictions import Predictions
from ..layouts.proposal import Evidence
from ..layouts.scores import ClassOutputs
from ..profile import Profile
from ..schema import ModelColumns
from .draft import Draft

_MOST_INSPECTED = 300
"""In a wider table, a column with an ordinary name is taken for a feature unseen."""
_MOST_SHARES = 3
"""Any more unnamed columns from 0 to 1 are scaled features."""

Roles = Iterator[tuple[Sequence[str | None], Role, str]]
"""Columns, with their role and its reason."""


def account_for_columns(draft: Draft) -> None:
    roles: dict[str | None, tuple[Role, str]] = {}
    for source in _truth_and_models, _design, _passed_over:
        for names, role, reason in source(draft):
            roles = dict.fromkeys(names, (role, reason)) | roles
    as_id = Role.ID, _("It is named as an id.")
    as_feature = Role.FEATURE, _("It describes the cases.")
    draft.update(
        roles=tuple(
            ColumnRole(
                name, *roles.get(name, as_id if conventions.is_id_name(name) else as_feature)
            )
            for name in draft.table.columns
        )
    )


def _truth_and_models(draft: Draft) -> Roles:
    schema, one_hot = draft.schema, draft.parsed.one_hot
    if schema.truth:
        yield schema.truth.columns, Role.TRUTH, _("It holds labels that the outputs are for.")
    elif one_hot and one_hot.classes.name == schema.label:
        yield (schema.label, *one_hot.columns), Role.TRUTH, _("It is part of a one-hot truth.")
    elif schema.label and conventions.words(schema.label) & (
        conventions.LABEL_NAMES | conventions.TRUTH_WORDS
    ):
        yield [schema.label], Role.TRUTH, _("It holds classes, and is named as the truth.")
    else:
        yield [schema.label], Role.TRUTH, _("It holds the classes that the outputs are for.")
    saved = _("It was saved with the scores, which are judged in its place.")
    for model in schema.models:
        if model.scores:
            yield model.scores, Role.SCORE, _why_a_score(draft, model)
        if model.is_confidence or not model.scores or model.block:
            yield model.columns, Role.PREDICTION, _("It holds the truth's classes or labels.")
        yield [model.prediction], Role.SAVED_PREDICTION, saved
    yield (*schema.other_predictions, *schema.unjudged), Role.SAVED_PREDICTION, saved


def _why_a_score(draft: Draft, model: ModelColumns) -> str:
    if model.score is None:
        return _("It is part of {model}, which scores each class or label.", model=model.name)
    if model.is_confidence:
        return _("It is the confidence in “{column}”.", column=model.prediction)
    profiles, classes = draft.parsed.profiles, draft.classes
    for name in filter(None, (model.prediction, *draft.schema.other_predictions)):
        fit = values.cut_misfit(
            profiles[model.score].numbers, values.indices(profiles[name], classes)
        )
        if fit and not fit[0] and len(classes.names) == 2:
            return _("“{column}” is a cut of it.", column=name)
    if conventions.is_output_name(model.score):
        return _("It holds numbers, and is named as a model's output.")
    return _("It holds numbers that rank the rows.")


def _design(draft: Draft) -> Roles:
    schema, table = draft.schema, draft.table
    split = schema.split.groups.column if schema.split else None
    folds = schema.folds.column if schema.folds else None
    yield [schema.weight], Role.WEIGHT, _("It says how much each row counts.")
    yield schema.stack.columns if schema.stack else (), Role.MODEL, _("Each value is a model.")
    yield [split], Role.SPLIT, _("It parts the training, validation and test rows.")
    yield [folds], Role.FOLD, _("Each value is a fold of cross-validation.")
    yield [schema.cluster], Role.CLUSTER, _("Rows with the same value belong together.")
    yield [table.joined_by, draft.options.id], Role.ID, _("Rows are matched by it.")
    yield [*table.uncalculated], Role.UNUSED, _("It has formulas that were never calculated.")


def _passed_over(draft: Draft) -> Roles:
    """Yield the columns that could have been the truth or a model, with a note on close calls.

    A column with a model's sure name is left out only on request or as a copy, so it gets no note.
    """
    schema, table = draft.schema, draft.table
    if schema.ambiguities or schema.is_multilabel or not schema.label:
        return
    truth, classes = draft.parsed.profiles[schema.label], draft.classes
    taken = {
        schema.cluster,
        *schema.other_predictions,
        *(schema.stack.columns if schema.stack else ()),
    }
    free = [
        column
        for index, column in enumerate(draft.free_columns())
        if column.name not in taken
        if index < _MOST_INSPECTED or conventions.is_conventional(column.name)
    ]
    judged = [draft.parsed.profiles[m.prediction] for m in schema.models if m.prediction]
    predictions = Predictions([*judged, *free], classes, truth, table)
    outputs = ClassOutputs(predictions, draft.options)
    few_valued = (column for column in free if column.has_few_values(2 * len(classes.names) + 3))
    copies = [column for column in few_valued if values.is_copy(truth, column)]
    yield _names(copies), Role.UNUSED, _("It is a copy of the truth.")

    candidates = propose_class_columns([column for column in free if column not in copies], table)
    truths = [candidate.name for candidate in candidates if candidate.evidence >= Evidence.NAME]
    yield truths, Role.UNUSED, _("It could be the truth.")
    if truths:
        note = _(
            "The truth could also be in {columns}. To use it, name it as the true class.",
            columns=display.listing(truths, 6),
        )
        draft.add_note(note)

    hard = predictions.possible if classes.are_distinctive else predictions.likely
    hard = [column for column in hard if column.name not in truths and column not in judged]
    yield _names(hard), Role.UNUSED, _("It could be a model's prediction.")
    if close := [column.name for column in hard if column not in predictions.named]:
        note = _(
            "These could be predictions, and are not judged: {columns}. To judge one, name it as a "
            "prediction.",
            columns=display.listing(close, 6),
        )
        draft.add_note(note)

    numbers = (c for c in outputs.numeric if outputs.is_binary and c.is_fractional)
    evidence = {c: outputs.evidence(c) for c in numbers if c.name not in table.joined}
    named = [column for column in evidence if (evidence[column] or 0) > Evidence.VALUES]
    shares = [c for c in evidence if evidence[c] == Evidence.VALUES and c.is_share]
    scores = named + (shares if len(shares) <= _MOST_SHARES else [])
    yield _names(scores), Role.UNUSED, _("It could be a model's score.")
    if close := [column.name for column in scores if evidence[column] != Evidence.NAME]:
        note = _(
            "These could be scores, and are not judged: {columns}. To judge one, name it as a "
            "score.",
            columns=display.listing(close, 6),
        )
        draft.add_note(note)


def _names(columns: Sequence[Profile]) -> list[str]:
    return [column.name for column in columns]
