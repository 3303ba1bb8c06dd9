"""A workbook's columns of formulas with no results, which matter only if they could have a role."""

from ...base.spelling import compact
from .. import conventions
from ..ambiguities import Ambiguity, as_feature
from ..layouts import scores
from ..layouts.labels import is_label_name, propose_class_columns
from ..layouts.partitions import is_flag_name
from ..layouts.proposal import Evidence
from .draft import Draft


def check(draft: Draft) -> None:
    """Ask about each column that could have had a role, before the questions that it causes."""
    checks = (
        (_could_be_design,)
        if draft.schema.is_multilabel
        else (_could_be_label, _could_be_output, _could_be_design)
    )
    first = [
        Ambiguity(cell.refusal(), (as_feature(column, draft.options.features),))
        for column, cell in draft.table.uncalculated.items()
        if column not in draft.options.features and any(could(draft, column) for could in checks)
    ]
    if first:
        draft.update(ambiguities=(*first, *draft.schema.ambiguities))


def _could_be_label(draft: Draft, column: str) -> bool:
    label, table = draft.schema.label, draft.table
    if draft.options.label or (table.joined and column not in table.joined):
        return False
    if is_label_name(column, table) or conventions.is_truth_name(column):
        return True
    if label is None:
        return draft.main_schema is None
    candidates = propose_class_columns([draft.parsed.profiles[label]], table)
    return all(candidate.evidence == Evidence.VALUES for candidate in candidates)


def _could_be_output(draft: Draft, column: str) -> bool:
    options, schema, profiles = draft.options, draft.schema, draft.parsed.profiles
    if column in draft.table.joined or (options.predictions and not options.scores):
        return False
    used = [profiles[name] for model in schema.models for name in model.scores]
    # Beside scores a prediction only gets a note, unless they are the confidence in it.
    needs_prediction = not options.predictions and (not used or any(c.is_upper_half for c in used))
    if needs_prediction and conventions.is_prediction_name(column):
        return True
    if options.scores:
        return False
    # The scores may have been picked for want of better, as an age might be.
    is_guessed = all(
        m.score and not (profiles[m.score].is_plain or profiles[m.score].is_share)
        for m in schema.models
    )
    if is_guessed:
        return True
    if draft.classes.find(column, by_meaning=False) is not None:
        return True
    is_feature = scores.is_everyday(profiles[column])
    return conventions.is_score_name(column) and not is_feature


def _could_be_design(draft: Draft, column: str) -> bool:
    key, options = compact(column), draft.options
    if key in conventions.COUNT_NAMES and not (options.weight or options.count or options.scores):
        return True
    is_id = conventions.is_index_name(column) and key not in conventions.ROW_NUMBER_NAMES
    if is_id or conventions.is_person_name(column):  # it may match the rows of another file, too
        return True
    return not options.pool and (key in conventions.DESIGN_NAMES or is_flag_name(column))
