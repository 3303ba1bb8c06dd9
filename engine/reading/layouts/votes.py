"""Columns of classes under models' names, such as `svm` and `M2`: hard predictions, not scores."""

import re
from collections.abc import Iterator, Sequence

from ..classes import Classes, is_numeral, polarity
from ..conventions import BOOKKEEPING, MODEL_INITIALS, MODEL_WORDS, SCORE_WORDS, tokens
from ..profile import Profile
from .proposal import Evidence, Proposal


def propose_votes(columns: Sequence[Profile], classes: Classes) -> Iterator[Proposal[str]]:
    """Nothing, unless one of them at least is named for a model."""
    holding = [column for column in columns if _holds_classes(column, classes)]
    named = [column for column in holding if _is_named_for_a_model(column)]
    if not named:
        return
    series = {_series(column.name) for column in named} - {None}
    # A feature is often 0 or 1, or yes or no, but seldom cat or dog.
    are_telling = not any(is_numeral(one) or polarity(one) is not None for one in classes.names)
    for column in holding:
        if column in named:
            yield Proposal(column.name, Evidence.NAME)
        elif are_telling or _series(column.name) in series:
            yield Proposal(column.name, Evidence.HINT)
        elif len(column.classes) == len(classes.names) > 2:
            yield Proposal(column.name, Evidence.VALUES)


def _holds_classes(column: Profile, classes: Classes) -> bool:
    if column.is_index or column.key in BOOKKEEPING or tokens(column.name) & SCORE_WORDS:
        return False
    if not column.is_numeric:
        return column.is_classlike and column.is_drawn_from(classes)
    unknown = [name for name in column.classes if classes.place(name) is None]
    # Among many classes one may never be true; beside two, a third number makes a count of votes.
    return bool(column.classes) and len(unknown) <= len(classes.names) // 3


def _is_named_for_a_model(column: Profile) -> bool:
    is_numbered = re.match(r"(?i)(model|modelo|clf|classifier)[\W_]?([0-9]+|[a-z])$", column.name)
    return bool(tokens(column.name) & MODEL_WORDS or column.key in MODEL_INITIALS or is_numbered)


def _series(name: str) -> str | None:
    """The `m` of `M1_SVM` and of `M2`."""
    found = re.match(r"([^\W\d_]+)[\W_]?[0-9]", name)
    return found[1].casefold() if found else None
