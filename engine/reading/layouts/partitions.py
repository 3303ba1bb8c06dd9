"""Read the columns that divide the rows into splits: by their values, or as flags: `is_test`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from ...base.arrays import Mask
from ...base.spelling import compact, fold
from ...dataset.grouping import Grouping, Role, Split
from .. import conventions
from ..classes import class_name
from ..conventions import EVERYDAY_SPLIT_WORDS, NO_WORDS, SPLIT_WORDS, YES_WORDS, tokens
from ..profile import Profile
from ..table import Table

_MOST_SPLITS = 12
_MOST_SPELLINGS = 8
_ROLES = tuple(SPLIT_WORDS)
_ROLE_OF_WORD = {word: cast(Role, role) for role, words in SPLIT_WORDS.items() for word in words}
_FLAG_NAME = re.compile(
    f"(?P<before>(?:is|in|for|split|set|es|en)*)(?P<word>{'|'.join(_ROLE_OF_WORD)})"
    "(?P<after>set|split|mask|row|rows|data)?(?:flag|ind|indicator)?"
)
_ANSWERS = dict.fromkeys(YES_WORDS, 1) | dict.fromkeys(NO_WORDS | {"-1"}, 0) | {"": -1}


@dataclass(frozen=True, eq=False)
class Flag:
    """A column of yes and no that marks the rows of one split."""

    column: str
    role: Role
    is_yes: Mask
    is_no: Mask
    is_sure: bool
    """Whether its name can mean nothing else: a bare `test` may be a result, `train` a vehicle."""


def propose_splits(columns: Sequence[Profile], table: Table) -> list[str]:
    """Return the columns that are surely a split, or of those the ones that are named so."""
    by_values = [column for column in columns if _holds_splits(column, table)]
    flags = varying_flags(columns, table)
    sure = flags[:1] if _are_one_split(flags) else [flag for flag in flags if flag.is_sure]
    named = [column.name for column in by_values if column.key in conventions.SPLIT_NAMES]
    return named or [column.name for column in by_values] + [flag.column for flag in sure]


def read_split(name: str, others: Sequence[Profile], table: Table) -> Split:
    """Read a column as a split; a flag such as `is_test`, with the flags among `others`."""
    cells = table.cells[name]
    if flag := _as_flag(cells):
        rest = varying_flags((column for column in others if column.name != name), table)
        together = [flag, *rest], [flag, *(other for other in rest if other.is_sure)]
        flags = next(filter(_are_one_split, together), [flag])
        # Unflagged rows are for training, or for testing if training has a flag.
        roles = [flag.role for flag in flags]
        spare = next((r for r in ("training", "test", "validation") if r not in roles), None)
        masks = [*(flag.is_yes for flag in flags), np.all([flag.is_no for flag in flags], axis=0)]
        indices = np.select(masks, list(range(len(masks))), len(masks))
        cells = pl.Series(name, [*roles, spare, None]).gather(indices)
    groups = Grouping.of(cells, _MOST_SPLITS)
    return Split(groups, _roles_of(groups.names))


def varying_flags(columns: Iterable[Profile], table: Table) -> list[Flag]:
    """Return the flags, the test's first. All rows are read: a sample could miss a few."""
    flags = (_as_flag(table.cells[c.name]) for c in columns if is_flag_name(c.name))
    varying = (flag for flag in flags if flag and flag.is_yes.any() and flag.is_no.any())
    return sorted(varying, key=lambda flag: (-_ROLES.index(flag.role), flag.column))


def is_flag_name(name: str) -> bool:
    match = _FLAG_NAME.fullmatch(compact(name))
    is_marked = match and (match["before"] or match["after"])
    return bool(match and (is_marked or match["word"] not in EVERYDAY_SPLIT_WORDS))


def _holds_splits(column: Profile, table: Table) -> bool:
    if not column.has_few_values(2 * _MOST_SPLITS) or not _roles_of(list(column.classes)):
        return False
    split = read_split(column.name, (), table)
    roles, words = set(split.roles.values()), set().union(*map(tokens, split.roles))
    # "dev" and "test" beside "prod" are servers, and "train" beside "bus" is a vehicle.
    is_plain = len(split.roles) == len(split.groups.names) or {"training", "validation"} <= roles
    if trained := words & SPLIT_WORDS["training"]:
        is_plain = trained != {"fit"}  # which someone may be, too
    is_named = column.key in conventions.SPLIT_NAMES
    return len(roles) > 1 and split.groups.is_complete and (is_named or is_plain)


def _roles_of(names: Sequence[str]) -> dict[str, Role]:
    """Return the role of each value that has one, which may depend on the values beside it."""
    # A "train_val" set was trained on, so the first role that fits is taken.
    roles = {n: r for r, words in reversed(SPLIT_WORDS.items()) for n in names if tokens(n) & words}
    if "training" not in roles.values():
        # A clinical model is fitted on its development cohort, but a "dev" set is for tuning.
        validated = [name for name, role in roles.items() if role == "validation"]
        developed = (name for name in names if tokens(name) & conventions.DEVELOPMENT_WORDS)
        roles |= {name: "training" for name in developed if validated != [name]}
    if "training" in roles.values():
        roles = {n: "test" for n in names if tokens(n) & conventions.EXTERNAL_WORDS} | roles
    # Of "test" and "test_external", the plain one leads.
    in_order = sorted(roles, key=lambda name: (_ROLES.index(roles[name]), len(name), name))
    return {name: cast(Role, roles[name]) for name in in_order}


def _are_one_split(flags: Sequence[Flag]) -> bool:
    """Whether several flags each have a role and rows of their own, as in one-hot coding."""
    if len(flags) < 2 or len({flag.role for flag in flags}) < len(flags):
        return False
    marks = np.sum([flag.is_yes for flag in flags], axis=0)
    return bool(marks.max() == 1 and (marks.min() == 1 or all(flag.is_sure for flag in flags)))


def _as_flag(cells: pl.Series) -> Flag | None:
    match = _FLAG_NAME.fullmatch(compact(cells.name))
    if not match or cells.dtype.is_nested() or len(values := cells.unique()) > _MOST_SPELLINGS:
        return None
    meanings = [_ANSWERS.get(fold(class_name(value))) for value in values]
    if None in meanings:
        return None
    answers, word = cells.replace_strict(values, meanings).to_numpy(), match["word"]
    is_no = answers == 0 if 0 in meanings else answers != 1  # only the yeses may be filled in
    is_sure = match["after"] or (match["before"] and word not in EVERYDAY_SPLIT_WORDS)
    return Flag(cells.name, _ROLE_OF_WORD[word], answers == 1, is_no, bool(is_sure))
