"""Columns of yes and no, such as `is_test`, that mark the rows of one split."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from ...base.arrays import Mask
from ...base.spelling import compact, fold
from ...dataset.grouping import Role
from .. import conventions
from ..classes import class_name

_MOST_SPELLINGS = 8
_ROLE_OF_WORD = {
    word: cast(Role, role) for role, words in conventions.SPLIT_WORDS.items() for word in words
}
_NAME = re.compile(
    f"(?P<before>(?:{'|'.join(conventions.FLAG_OPENINGS)})*)(?P<word>{'|'.join(_ROLE_OF_WORD)})"
    f"(?P<after>{'|'.join(conventions.FLAG_ENDINGS)})?(?:flag|ind|indicator)?"
)
_ANSWERS = dict.fromkeys(conventions.YES_WORDS, "yes") | dict.fromkeys(
    conventions.NO_WORDS | {"-1"}, "no"
)


@dataclass(frozen=True, eq=False)
class Flag:
    column: str
    role: Role
    is_yes: Mask
    is_no: Mask
    is_sure: bool
    """Its name can mean nothing else, where a bare `test` may be a result and `train` a vehicle."""

    @property
    def varies(self) -> bool:
        return bool(self.is_yes.any() and self.is_no.any())


def find_flags(columns: Iterable[pl.Series]) -> list[Flag]:
    """The test's first. Every row is read, since a sample could miss a few test rows."""
    order = "test", "validation", "training"
    flags = filter(None, map(_as_flag, columns))
    return sorted(flags, key=lambda flag: (order.index(flag.role), flag.column))


def is_flag_name(name: str) -> bool:
    return _role_in_name(name) is not None


def are_one_split(flags: Sequence[Flag]) -> bool:
    """Whether several flags each have a role and rows of their own, as in one-hot coding."""
    if len(flags) < 2 or len({flag.role for flag in flags}) < len(flags):
        return False
    marks = np.sum([flag.is_yes for flag in flags], axis=0)
    return bool(marks.max() == 1 and (marks.min() == 1 or all(flag.is_sure for flag in flags)))


def roles_of_rows(flags: Sequence[Flag]) -> pl.Series:
    """The rows that every flag denies are for training, or for testing if training has a flag."""
    roles = [flag.role for flag in flags]
    rest = next((role for role in ("training", "test", "validation") if role not in roles), None)
    is_rest = np.logical_and.reduce([flag.is_no for flag in flags])
    masks = [*(flag.is_yes for flag in flags), is_rest]
    places = np.select(masks, list(range(len(masks))), len(masks))
    return pl.Series([*roles, rest, None]).gather(places)


def _as_flag(cells: pl.Series) -> Flag | None:
    named = _role_in_name(cells.name)
    is_plain = cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Boolean)
    if named is None or not is_plain or cells.n_unique() > _MOST_SPELLINGS:
        return None
    values = cells.unique()
    names = [fold(class_name(value)) for value in values]
    if any(name and name not in _ANSWERS for name in names):
        return None
    answers = cells.replace_strict(values, [_ANSWERS.get(name, "") for name in names])
    is_yes, is_no = ((answers == answer).to_numpy() for answer in ("yes", "no"))
    if not is_no.any():  # only the rows that it holds for were filled in
        is_no = ~is_yes
    return Flag(cells.name, named[0], is_yes, is_no, named[1])


def _role_in_name(name: str) -> tuple[Role, bool] | None:
    """With whether the name is sure to be a split's."""
    found = _NAME.fullmatch(compact(name))
    if found is None:
        return None
    word, is_marked = found["word"], bool(found["before"] or found["after"])
    if word in conventions.EVERYDAY_SPLIT_WORDS and not is_marked:
        return None
    is_sure = is_marked and (word not in conventions.EVERYDAY_SPLIT_WORDS or bool(found["after"]))
    return _ROLE_OF_WORD[word], is_sure
