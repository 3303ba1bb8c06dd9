"""Columns whose cells cannot be read, which matter only if they could have a role."""

from .. import conventions
from ..ambiguities import Ambiguity, as_feature
from ..layouts.partitions import is_flag_name
from ..layouts.scores import is_everyday
from .draft import Draft


def check(draft: Draft) -> None:
    """Ask about each column that could have had a role, before the questions that it causes."""
    first = [
        Ambiguity(cause, (as_feature(column, draft.options.features),))
        for column, cause in draft.table.unreadable.items()
        if column not in draft.options.features and _could_have_a_role(draft, column)
    ]
    if first:
        draft.update(ambiguities=(*first, *draft.schema.ambiguities))


def _could_have_a_role(draft: Draft, name: str) -> bool:
    """Whether it is named for a role, or a column with no telling name may stand in for it."""
    schema, options, profiles = draft.schema, draft.options, draft.parsed.profiles
    key, is_joined = profiles[name].key, name in draft.table.joined
    if conventions.is_id_name(name):  # it may match the rows of another file, too
        return key not in conventions.ROW_NUMBER_NAMES
    if key in conventions.DESIGN_NAMES | conventions.COUNT_NAMES or is_flag_name(name):
        return not options.pool
    if not (options.label or draft.main_schema or (draft.table.joined and not is_joined)):
        label = schema.label or ""
        is_guessed = not conventions.names_truth(draft.table.joined.get(label, label))
        if is_guessed or conventions.names_true_class(name):
            return True
    if is_joined or options.scores or options.predictions:
        return False
    used = [profiles[column] for model in schema.models for column in model.scores]
    # The scores may have been picked for want of better, or be the confidence in this column.
    are_sure = any((c.is_plain or c.is_share) and not c.is_upper_half for c in used)
    is_score = conventions.is_score_name(name) and not is_everyday(profiles[name])
    return not are_sure or is_score or draft.classes.find(name, by_meaning=False) is not None
