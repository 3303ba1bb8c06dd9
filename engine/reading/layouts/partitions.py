"""Columns that part the rows into splits or folds."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

import polars as pl

from ...dataset.grouping import Grouping, Role, Split
from .. import conventions
from ..classes import polarity
from ..profile import Profile
from ..table import Table
from . import flags
from .proposal import Evidence, Proposal

MOST_SPLITS = 12
MOST_FOLDS = 100
_ROLES: tuple[Role, ...] = ("training", "validation", "test")
_TRAINED = conventions.SPLIT_WORDS["training"] - {"fit"}
_REPEAT_VALUE = r"(?i)^repeat[ _-]?[0-9]+$"
_FOLD_VALUE = r"(?i)^(fold|resample|bootstrap)[ _-]?[0-9]+"


def propose_splits(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    for column in columns:
        if not column.has_few_values(2 * MOST_SPLITS) or not any(map(_role_in, column.classes)):
            continue
        split = _of_names(table.cells[column.name])
        roles, is_named = set(split.roles.values()), column.key in conventions.SPLIT_NAMES
        # "dev" and "test" beside "prod" are servers, and "train" beside "bus" is a vehicle.
        is_plain = len(split.roles) == len(split.groups.names)
        if "training" in roles:  # someone may be "fit", too
            is_plain = any(conventions.tokens(name) & _TRAINED for name in split.roles)
        if len(roles) > 1 and split.groups.is_complete and (is_named or is_plain):
            yield Proposal(column.name, Evidence.NAME if is_named else Evidence.VALUES)
    found = varying_flags(columns, table)
    sure = found[:1] if flags.are_one_split(found) else [one for one in found if one.is_sure]
    for flag in sure:
        yield Proposal(flag.column, Evidence.VALUES)


def varying_flags(columns: Sequence[Profile], table: Table) -> list[flags.Flag]:
    named = (column.name for column in columns if flags.is_flag_name(column.name))
    found = flags.find_flags(table.cells[name] for name in named)
    return [flag for flag in found if flag.varies]


def read_split(name: str, others: Sequence[Profile], table: Table) -> Split:
    """A flag such as `is_test` is read with those of `others` that mark the other splits."""
    own = flags.find_flags([table.cells[name]])
    if not own:
        return _of_names(table.cells[name])
    rest = varying_flags([column for column in others if column.name != name], table)
    together = own + rest, own + [flag for flag in rest if flag.is_sure]
    return _of_names(
        flags.roles_of_rows(next(filter(flags.are_one_split, together), own)).alias(name)
    )


def _of_names(cells: pl.Series) -> Split:
    groups = Grouping.of(cells, MOST_SPLITS)
    known = {name: role for name in groups.names if (role := _role_in(name))}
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


def _role_in(text: str) -> Role | None:
    words = conventions.tokens(text)
    found = [role for role, known in conventions.SPLIT_WORDS.items() if words & known]
    # A "train_val" set was trained on.
    return cast(Role, found[0]) if found else None
