"""A workbook's columns of formulas with no results, which matter only if they could have a role."""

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
    """Yield a question for each column that could have had a role, had its values been there."""
    for column, cell in draft.table.uncalculated.items():
        if column in draft.options.features:
            continue
        checks = _could_be_label, _could_be_output, _could_be_design
        if any(check(draft, column) for check in checks):
            yield Ambiguity(cell.refusal(), (as_feature(column, draft.options.features),))


def _could_be_label(draft: Draft, column: str) -> bool:
    label, table = draft.schema.label, draft.table
    if draft.options.label or (table.joined and column not in table.joined):
        return False
    if is_label_name(column, table) or conventions.is_truth_name(column):
        return True
    if label is None:
        return draft.main_schema is None
    proposals = propose_labels([draft.parsed.profiles[label]], table)
    return all(proposal.evidence == Evidence.VALUES for proposal in proposals)


def _could_be_output(draft: Draft, column: str) -> bool:
    options, schema = draft.options, draft.schema
    if column in draft.table.joined or (options.predictions and not options.scores):
        return False
    used = [draft.parsed.profiles[name] for model in schema.models for name in model.scores]
    # Beside scores a prediction only gets a note, unless they are the confidence in it.
    needs_prediction = not options.predictions and (not used or any(c.is_upper_half for c in used))
    if needs_prediction and conventions.is_prediction_name(column):
        return True
    if options.scores:
        return False
    if not schema.models or not _are_named_as_outputs(draft, used):
        return True
    if draft.classes.find(column, by_meaning=False) is not None:
        return True
    is_feature = scores.is_everyday(draft.parsed.profiles[column])
    return conventions.is_score_name(column) and not is_feature


def _are_named_as_outputs(draft: Draft, used: list[Profile]) -> bool:
    """Whether the scores were picked by name, not for want of better as an age might be."""
    if any(model.by_class for model in draft.schema.models) or not used:
        return True
    proposals = scores.propose_lone_scores(used, draft.classes)
    return any(proposal.evidence == Evidence.NAME for proposal in proposals)


def _could_be_design(draft: Draft, column: str) -> bool:
    key, options = compact(column), draft.options
    if key in conventions.COUNT_NAMES and not (options.weight or options.count or options.scores):
        return True
    is_id = conventions.is_index_name(column) and key not in conventions.ROW_NUMBER_NAMES
    if is_id or conventions.is_person_name(column):  # it may match the rows of another file, too
        return True
    return not options.pool and (key in conventions.DESIGN_NAMES or is_flag_name(column))
