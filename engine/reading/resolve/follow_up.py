"""The rule that finds a time of follow-up beside an event, and asks for the horizon."""

import numpy as np

from ...base.arrays import Mask
from ...base.translation import _
from ...metrics.ranking import Ranking
from .. import bad_rows, conventions
from ..ambiguities import as_feature, question
from ..conventions import EVENT_WORDS, FOLLOW_UP_WORDS, TIME_WORDS
from ..layouts import values
from ..profile import Profile
from .draft import Draft

_ENOUGH_SIGNS, _FEWEST_TIMES = 2, 5


def find_follow_up(draft: Draft) -> None:
    options, schema = draft.options, draft.schema
    label, positive = schema.label, schema.positive
    if not (label and positive and len(schema.classes) == 2):
        if label and (options.follow_up or options.horizon):
            text = _("Follow-up needs a truth of two classes: the event, and its absence.")
            raise question(text, "label")
        return
    column = options.follow_up or (None if draft.main_schema else _propose(draft, label, positive))
    if column is None:
        if options.horizon:
            raise question(_("A horizon needs a column with the time of follow-up."), "follow_up")
        return
    draft.update(follow_up=column)
    if options.horizon is None and not draft.main_schema:
        text = _(
            "“{column}” looks like the time to “{label}” or to the end of follow-up. A row that "
            "left early is then no negative. By what time should the event have happened?",
            column=column,
            label=label,
        )
        raise question(text, "horizon", as_feature(column, options.features))
    reason = _("There is no time of zero or more in “{column}”.", column=column)
    is_bad = ~(draft.parsed.numbers(column) >= 0) & (draft.true_classes(label) >= 0)
    draft.ask_to_skip(bad_rows.omission(draft.table, is_bad, column, reason))


def _propose(draft: Draft, label: str, positive: str) -> str | None:
    """Return the column that is most like a time of follow-up, if any is enough like one."""
    vocabulary = TIME_WORDS | EVENT_WORDS | FOLLOW_UP_WORDS | conventions.LINKING_WORDS
    columns = [
        column
        for column in draft.free_columns()
        if (words := conventions.words(column.name)) <= vocabulary
        if words & (TIME_WORDS | FOLLOW_UP_WORDS) and column.is_numeric and not column.is_index
    ]
    if not columns:
        return None
    truth = values.indices(draft.parsed.profiles[label], draft.classes)
    is_event = truth == draft.classes.index(positive)
    signs = {column.name: _signs(column, label, is_event) for column in columns}
    best = max(signs, key=signs.__getitem__)
    return best if signs[best] >= _ENOUGH_SIGNS else None


def _signs(column: Profile, label: str, is_event: Mask) -> int:
    """Return how many signs of follow-up a column shows, in its values and in the names."""
    times, is_timed = column.present, ~np.isnan(column.numbers)
    events, others = times[is_event[is_timed]], times[~is_event[is_timed]]
    starts_at_zero = 0 <= times.min() < times.max() / 4  # as a date, a year or an age does not
    is_cut_short = len(events) and len(others) and others.min() < events.max()
    if not (starts_at_zero and is_cut_short and len(np.unique(times)) >= _FEWEST_TIMES):
        return 0
    words, end = conventions.words(column.name), times.max()
    ranking = Ranking.of(is_event[is_timed], times)
    return sum(
        (
            bool(ranking.roc_auc + 3 * ranking.roc_auc_variance**0.5 < 0.5),  # an event ends it
            bool(np.mean(others == end) > 0.05 + 10 * np.mean(events == end)),  # so does the study
            -bool((np.diff(times) >= 0).all()),  # a clock
            bool(conventions.words(label) & EVENT_WORDS) * (1 + (label.lower() == "event")),
            2 * bool(words & (EVENT_WORDS | FOLLOW_UP_WORDS) - {"event", "status"}),
        )
    )
