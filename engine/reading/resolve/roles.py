"""The last rule: give every column a role and a reason, and name those that were passed over.

A reason states what the table shows, and not whether the role was detected or given, so a saved
analysis reopens with the same ones.
"""

from collections.abc import Iterable, Iterator

from ...base import display
from ...base.translation import N_, _
from ...dataset.roles import ColumnRole, Role
from .. import conventions
from ..layouts import values
from ..layouts.labels import propose_class_columns
from ..layouts.predictions import Predictions
from ..layouts.proposal import Evidence
from ..layouts.scores import ClassOutputs
from ..schema import ModelColumns
from .draft import Draft

_MOST_INSPECTED = 300
"""In a wider table, a column with an ordinary name is taken for a feature unseen."""
_MOST_SHARES = 3
"""Any more unnamed columns from 0 to 1 are scaled features."""

Roles = Iterator[tuple[Iterable[str | None], Role, str]]
"""Columns, with their role and its reason. The first that a column gets is the one it keeps."""


def account_for_columns(draft: Draft) -> None:
    roles = {m.score: _as_score(draft, m, m.score) for m in draft.schema.models if m.score}
    ids = filter(conventions.is_id_name, draft.table.columns)
    for names, role, reason in (
        *_in_use(draft),
        *_passed_over(draft),
        (ids, Role.ID, N_("It is named as an id.")),
        (draft.table.columns, Role.FEATURE, N_("It describes the cases.")),
    ):
        roles = {name: ColumnRole(name, role, reason) for name in names if name} | roles
    draft.update(roles=tuple(roles[name] for name in draft.table.columns))


def _as_score(draft: Draft, model: ModelColumns, name: str) -> ColumnRole:
    profiles, classes = draft.parsed.profiles, draft.classes
    if model.is_confidence:
        reason = N_("It is the confidence in “{column}”.")
        return ColumnRole(name, Role.SCORE, reason, model.prediction)
    for saved in filter(None, (model.prediction, *draft.schema.other_predictions)):
        fit = values.cut_misfit(profiles[name].numbers, values.indices(profiles[saved], classes))
        if fit and not fit[0] and len(classes.names) == 2:
            return ColumnRole(name, Role.SCORE, N_("“{column}” is a cut of it."), saved)
    return ColumnRole(name, Role.SCORE, N_("It holds numbers that rank the rows."))


def _in_use(draft: Draft) -> Roles:
    schema, table, one_hot = draft.schema, draft.table, draft.parsed.one_hot
    if schema.truth:
        yield schema.truth.columns, Role.TRUTH, N_("It holds labels that the outputs are for.")
    elif one_hot and one_hot.classes.name == schema.label:
        yield (schema.label, *one_hot.columns), Role.TRUTH, N_("It is part of a one-hot truth.")
    yield [schema.label], Role.TRUTH, N_("It holds the classes that the outputs are for.")
    for model in schema.models:
        yield model.scores, Role.SCORE, N_("It is one of the scores for each class or label.")
        if model.is_confidence or not model.scores or model.block:
            yield model.columns, Role.PREDICTION, N_("It holds the truth's classes or labels.")
    saved = *(m.prediction for m in schema.models), *schema.other_predictions, *schema.unjudged
    reason = N_("It was saved with the scores, which are judged in its place.")
    yield saved, Role.SAVED_PREDICTION, reason
    split = schema.split.groups.column if schema.split else None
    folds = schema.folds.column if schema.folds else None
    yield [schema.weight], Role.WEIGHT, N_("It says how much each row counts.")
    yield schema.stack.columns if schema.stack else (), Role.MODEL, N_("Each value is a model.")
    yield [split], Role.SPLIT, N_("It parts the training, validation and test rows.")
    yield [folds], Role.FOLD, N_("Each value is a fold of cross-validation.")
    yield [schema.cluster], Role.CLUSTER, N_("Rows with the same value belong together.")
    yield [schema.follow_up], Role.FOLLOW_UP, N_("It is the time to the event, or without one.")
    yield [table.joined_by, draft.options.id], Role.ID, N_("Rows are matched by it.")
    yield table.unreadable, Role.UNUSED, N_("Its cells cannot be read.")


def _passed_over(draft: Draft) -> Roles:
    """Yield the columns that could have been the truth or a model, with a note on close calls.

    A column with a model's sure name is left out only on request or as a copy, so it gets no note.
    """
    schema, table, classes = draft.schema, draft.table, draft.classes
    if schema.ambiguities or schema.is_multilabel or not schema.label:
        return
    taken = {name for names, _role, _reason in _in_use(draft) for name in names}
    free = [
        column
        for index, column in enumerate(draft.free_columns())
        if column.name not in taken
        if index < _MOST_INSPECTED or conventions.is_conventional(column.name)
    ]
    truth = draft.parsed.profiles[schema.label]
    few_valued = (column for column in free if column.has_few_values(2 * len(classes.names) + 3))
    copies = [column for column in few_valued if values.is_copy(truth, column)]
    yield [column.name for column in copies], Role.UNUSED, N_("It is a copy of the truth.")
    candidates = propose_class_columns([column for column in free if column not in copies], table)
    close = [candidate.name for candidate in candidates if candidate.evidence >= Evidence.NAME]
    yield [*close], Role.UNUSED, N_("It could be the truth.")

    judged = [draft.parsed.profiles[m.prediction] for m in schema.models if m.prediction]
    predictions = Predictions([*judged, *free], classes, truth, table)
    hard = predictions.possible if classes.are_distinctive else predictions.likely
    yield [column.name for column in hard], Role.UNUSED, N_("It could be a model's prediction.")
    close += (column.name for column in hard if column not in (*predictions.named, *judged))

    outputs = ClassOutputs(predictions, draft.options)
    numbers = (c for c in outputs.numeric if outputs.is_binary and c.is_fractional)
    evidence = {c: outputs.evidence(c) or 0 for c in numbers if c.name not in table.joined}
    shares = [c for c in evidence if evidence[c] == Evidence.VALUES and c.is_share]
    scores = [c for c in evidence if evidence[c] > Evidence.VALUES]
    scores += shares if len(shares) <= _MOST_SHARES else []
    yield [column.name for column in scores], Role.UNUSED, N_("It could be a model's score.")
    if close := close + [column.name for column in scores if evidence[column] != Evidence.NAME]:
        note = _(
            "These could be the truth or a model's output, and are not used: {columns}. To use "
            "one, name it as the true class, a score or a prediction.",
            columns=display.listing(dict.fromkeys(close), 6),
        )
        draft.add_note(note)
