"""Columns that part the rows into splits or folds."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

import polars as pl

from ...base.spelling import compact
from ...dataset.grouping import Grouping, Role, Split
from .. import conventions
from ..classes import polarity
from ..profile import Profile
from ..table import Table
from .proposal import Evidence, Proposal

MOST_SPLITS = 12
MOST_FOLDS = 100
_ROLES: tuple[Role, ...] = ("training", "validation", "test")
_TRAINED = conventions.SPLIT_WORDS["training"] - {"fit"}
_BARE_FLAGS = ("train", "holdout")
_REPEAT_VALUE = r"(?i)^repeat[ _-]?[0-9]+$"
_FOLD_VALUE = r"(?i)^(fold|resample|bootstrap)[ _-]?[0-9]+"


def propose_splits(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    for column in columns:
        if not column.has_few_values(2 * MOST_SPLITS):
            continue
        if column.key in _BARE_FLAGS and _is_flag(column):
            continue
        if not any(_role_of(value, column.name) for value in column.classes):
            continue
        split = read_split(table.frame[column.name])
        roles, is_named = set(split.roles.values()), column.key in conventions.SPLIT_NAMES
        # "dev" and "test" beside "prod" are servers, and "train" beside "bus" is a vehicle.
        is_plain = len(split.roles) == len(split.groups.names)
        if "training" in roles:  # someone may be "fit", too
            is_plain = any(conventions.tokens(name) & _TRAINED for name in split.roles)
            is_plain |= _is_flag(column)
        if len(roles) > 1 and split.groups.is_complete and (is_named or is_plain):
            yield Proposal(column.name, Evidence.NAME if is_named else Evidence.VALUES)


def read_split(cells: pl.Series) -> Split:
    groups = Grouping.of(cells, MOST_SPLITS)
    known = {name: role for name in groups.names if (role := _role_of(name, cells.name))}
    if known and all(polarity(name) is not None for name in groups.names):  # is_test's 0 and 1
        roles = pl.Series(cells.name, [known.get(name) for name in groups.names])
        return read_split(roles.gather(groups.codes))
    # Of "test" and "test_external", the plain one leads.
    in_order = sorted(known, key=lambda name: (_ROLES.index(known[name]), len(name)))
    return Split(groups, {name: known[name] for name in in_order})


def find_unread_split(columns: Sequence[Profile]) -> str | None:
    """A column called split whose values, such as 0, 1 and 2, do not say which is which."""
    for column in columns:
        is_named = column.key in ("split", "datasplit", "partition")
        if is_named and column.has_few_values(MOST_FOLDS) and len(column.classes) > 1:
            return column.name
    return None


def find_bare_flag(columns: Sequence[Profile]) -> str | None:
    """A yes or no called `train`, which may be the split or a way to travel."""
    return next((c.name for c in columns if c.key in _BARE_FLAGS and _is_flag(c)), None)


def propose_folds(columns: Sequence[Profile]) -> Iterator[Proposal[str]]:
    is_mlr3 = any(column.key == "rowids" for column in columns)
    for column in columns:
        if not column.has_few_values(MOST_FOLDS) or len(column.classes) < 2:
            continue
        if column.key == "cv" or (column.key == "iteration" and is_mlr3):
            if not _is_flag(column):
                yield Proposal(column.name, Evidence.HINT)
        elif column.key in conventions.FOLD_NAMES:
            yield Proposal(column.name, Evidence.NAME)
        elif _all_match(column, _FOLD_VALUE):
            yield Proposal(column.name, Evidence.VALUES)


def find_rounds(columns: Sequence[Profile]) -> str | None:
    """The column that numbers the rounds of a repeated cross-validation."""
    for column in columns:
        if column.has_few_values(MOST_FOLDS) and len(column.classes) > 1:
            is_named = column.key in conventions.REPEAT_NAMES and column.is_numeric
            if is_named or _all_match(column, _REPEAT_VALUE):
                return column.name
    return None


def _all_match(column: Profile, pattern: str) -> bool:
    return all(re.match(pattern, value) for value in column.classes)


def _is_flag(column: Profile) -> bool:
    return column.has_few_values(3) and set(map(polarity, column.classes)) == {True, False}


def _role_of(value: str, column: str) -> Role | None:
    name = compact(column)
    flagged = name if name in _BARE_FLAGS else name[2:] if name.startswith(("is", "in")) else ""
    if polarity(value) is not None and (role := _role_in(flagged)):  # is_test
        return role if polarity(value) else "test" if role == "training" else "training"
    return _role_in(value)


def _role_in(text: str) -> Role | None:
    words = conventions.tokens(text)
    found = [role for role, known in conventions.SPLIT_WORDS.items() if words & known]
    # A "train_val" set was trained on.
    return cast(Role, found[0]) if found else None
