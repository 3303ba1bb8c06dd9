"""A workbook's columns of formulas with no results, which matter only if the figures need them."""

from collections.abc import Iterator

from ...base.spelling import compact
from .. import conventions
from ..ambiguities import Ambiguity, as_feature
from ..layouts import scores
from ..layouts.labels import is_label_name, propose_labels
from ..layouts.partitions import is_flag_name
from ..layouts.proposal import Evidence
from ..profile import Profile
from .draft import Draft


def ambiguities(draft: Draft) -> Iterator[Ambiguity]:
    """For each column that could have had a role, had its values been there."""
    for column, cell in draft.table.uncalculated.items():
        if column in draft.options.features:
            continue
        if any(could(draft, column) for could in (_be_label, _be_output, _arrange_rows)):
            yield Ambiguity(cell.refusal(), (as_feature(column, draft.options.features),))


def _be_label(draft: Draft, column: str) -> bool:
    label, table = draft.schema.label, draft.table
    if draft.options.label or (table.joined and column not in table.joined):
        return False
    if is_label_name(column, table) or conventions.is_truth_name(column):
        return True
    if label is None:
        return draft.main_schema is None
    proposals = propose_labels([draft.parsed.profiles[label]], table)
    return all(one.evidence == Evidence.VALUES for one in proposals)


def _be_output(draft: Draft, column: str) -> bool:
    said, schema = draft.options, draft.schema
    if column in draft.table.joined or (said.predictions and not said.scores):
        return False
    used = [draft.parsed.profiles[name] for model in schema.models for name in model.scores]
    # Beside scores a prediction only gets a note, unless they are the confidence in it.
    needs_prediction = not said.predictions and (not used or any(c.is_upper_half for c in used))
    if needs_prediction and conventions.is_prediction_name(column):
        return True
    if said.scores:
        return False
    if not schema.models or not _are_named_as_outputs(draft, used):
        return True
    if draft.classes.place(column, by_meaning=False) is not None:
        return True
    is_feature = scores.is_everyday(draft.parsed.profiles[column])
    return conventions.is_score_name(column) and not is_feature


def _are_named_as_outputs(draft: Draft, used: list[Profile]) -> bool:
    """Rather than taken for want of anything better, as an age or a `credit_score` might be."""
    if any(model.by_class for model in draft.schema.models) or not used:
        return True
    proposals = scores.propose_lone_scores(used, draft.classes)
    return any(one.evidence == Evidence.NAME for one in proposals)


def _arrange_rows(draft: Draft, column: str) -> bool:
    key, said = compact(column), draft.options
    if key in conventions.COUNT_NAMES and not (said.weight or said.count or said.scores):
        return True
    is_id = conventions.is_index_name(column) and key not in conventions.ROW_NUMBER_NAMES
    if is_id or conventions.is_person_name(column):  # it may match the rows of another file, too
        return True
    return not said.pool and (key in conventions.DESIGN_NAMES or is_flag_name(column))
