"""Detect the columns that divide the rows into splits or folds, by value or as flags: `is_test`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import polars as pl

from ...base.arrays import Mask
from ...base.spelling import compact, fold
from ...dataset.grouping import Grouping, Role, Split
from .. import conventions
from ..classes import class_name, polarity
from ..profile import Profile
from ..table import Table
from .proposal import Evidence, Proposal

MOST_SPLITS = 12
MOST_FOLDS = 100
_ROLES: tuple[Role, ...] = ("training", "validation", "test")
_TRAINED = conventions.SPLIT_WORDS["training"] - {"fit"}
_DEVELOPMENT = frozenset(["development", "dev", "discovery", "desarrollo", "derivacion"])
_EXTERNAL = frozenset(["external", "replication", "externa"])
_REPEAT_VALUE = r"(?i)^repeat[ _-]?[0-9]+$"
_FOLD_VALUE = r"(?i)^(fold|resample|bootstrap)[ _-]?[0-9]+"
_MOST_SPELLINGS = 8
_ROLE_OF_WORD = {
    word: cast(Role, role) for role, words in conventions.SPLIT_WORDS.items() for word in words
}
_FLAG_NAME = re.compile(
    f"(?P<before>(?:{'|'.join(conventions.FLAG_OPENINGS)})*)(?P<word>{'|'.join(_ROLE_OF_WORD)})"
    f"(?P<after>{'|'.join(conventions.FLAG_ENDINGS)})?(?:flag|ind|indicator)?"
)
_ANSWERS = dict.fromkeys(conventions.YES_WORDS, "yes") | dict.fromkeys(
    conventions.NO_WORDS | {"-1"}, "no"
)


@dataclass(frozen=True, eq=False)
class Flag:
    """A column of yes and no that marks the rows of one split."""

    column: str
    role: Role
    is_yes: Mask
    is_no: Mask
    is_sure: bool
    """Whether its name can mean nothing else: a bare `test` may be a result, `train` a vehicle."""

    @property
    def varies(self) -> bool:
        return bool(self.is_yes.any() and self.is_no.any())


def propose_splits(columns: Sequence[Profile], table: Table) -> Iterator[Proposal[str]]:
    for column in columns:
        if not column.has_few_values(2 * MOST_SPLITS) or not _roles_of(list(column.classes)):
            continue
        split = _split_by_values(table.cells[column.name])
        roles, is_named = set(split.roles.values()), column.key in conventions.SPLIT_NAMES
        # "dev" and "test" beside "prod" are servers, and "train" beside "bus" is a vehicle.
        is_plain = len(split.roles) == len(split.groups.names)
        words = set().union(*map(conventions.tokens, split.roles))
        if words & conventions.SPLIT_WORDS["training"]:  # someone may be "fit", too
            is_plain = bool(words & _TRAINED)
        elif "training" in roles:  # but servers have no validation cohort
            is_plain |= "validation" in roles
        if len(roles) > 1 and split.groups.is_complete and (is_named or is_plain):
            yield Proposal(column.name, Evidence.NAME if is_named else Evidence.VALUES)
    flags = varying_flags(columns, table)
    sure = flags[:1] if _are_one_split(flags) else [flag for flag in flags if flag.is_sure]
    for flag in sure:
        yield Proposal(flag.column, Evidence.VALUES)


def varying_flags(columns: Sequence[Profile], table: Table) -> list[Flag]:
    named = (column.name for column in columns if is_flag_name(column.name))
    flags = _find_flags(table.cells[name] for name in named)
    return [flag for flag in flags if flag.varies]


def read_split(name: str, others: Sequence[Profile], table: Table) -> Split:
    """Read a column as a split; a flag such as `is_test`, with the flags among `others`."""
    flags = _find_flags([table.cells[name]])
    if not flags:
        return _split_by_values(table.cells[name])
    rest = varying_flags([column for column in others if column.name != name], table)
    together = flags + rest, flags + [flag for flag in rest if flag.is_sure]
    flags = next(filter(_are_one_split, together), flags)
    return _split_by_values(_roles_of_rows(flags).alias(name))


def _split_by_values(cells: pl.Series) -> Split:
    groups = Grouping.of(cells, MOST_SPLITS)
    known = _roles_of(groups.names)
    # Of "test" and "test_external", the plain one leads.
    in_order = sorted(known, key=lambda name: (_ROLES.index(known[name]), len(name)))
    return Split(groups, {name: known[name] for name in in_order})


def _roles_of(names: Sequence[str]) -> dict[str, Role]:
    """Return the role of each value that has one, which may depend on the values beside it."""
    roles = {name: role for name in names if (role := _role_in(name))}
    words = {name: conventions.tokens(name) for name in names}
    if "training" not in roles.values():
        # A clinical model is fitted on its development cohort, but a "dev" set is for tuning.
        validated = [name for name, role in roles.items() if role == "validation"]
        for name in names:
            if words[name] & _DEVELOPMENT and validated != [name]:
                roles[name] = "training"
    for name in names if "training" in roles.values() else ():
        if words[name] & _EXTERNAL:
            roles.setdefault(name, "test")
    return roles


def _role_in(text: str) -> Role | None:
    words = conventions.tokens(text)
    roles = [role for role, known in conventions.SPLIT_WORDS.items() if words & known]
    # A "train_val" set was trained on.
    return cast(Role, roles[0]) if roles else None


def find_unreadable_split(columns: Sequence[Profile]) -> str | None:
    """A column called split whose values, such as 0, 1 and 2, do not say which is which."""
    for column in columns:
        is_named = column.key in ("split", "datasplit", "partition")
        if is_named and column.has_few_values(MOST_FOLDS) and len(column.classes) > 1:
            return column.name
    return None


def _find_flags(columns: Iterable[pl.Series]) -> list[Flag]:
    """Return the flags, the test's first. All rows are read: a sample could miss a few."""
    order = "test", "validation", "training"
    flags = filter(None, map(_as_flag, columns))
    return sorted(flags, key=lambda flag: (order.index(flag.role), flag.column))


def is_flag_name(name: str) -> bool:
    return _role_in_name(name) is not None


def _are_one_split(flags: Sequence[Flag]) -> bool:
    """Whether several flags each have a role and rows of their own, as in one-hot coding."""
    if len(flags) < 2 or len({flag.role for flag in flags}) < len(flags):
        return False
    marks = np.sum([flag.is_yes for flag in flags], axis=0)
    return bool(marks.max() == 1 and (marks.min() == 1 or all(flag.is_sure for flag in flags)))


def _roles_of_rows(flags: Sequence[Flag]) -> pl.Series:
    """Return each row's role. Unflagged rows are training, or test if training has a flag."""
    roles = [flag.role for flag in flags]
    rest = next((role for role in ("training", "test", "validation") if role not in roles), None)
    is_rest = np.logical_and.reduce([flag.is_no for flag in flags])
    masks = [*(flag.is_yes for flag in flags), is_rest]
    indices = np.select(masks, list(range(len(masks))), len(masks))
    return pl.Series([*roles, rest, None]).gather(indices)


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
    """Return the role that a flag's name gives, and whether the name is sure to be a split's."""
    match = _FLAG_NAME.fullmatch(compact(name))
    if match is None:
        return None
    word, is_marked = match["word"], bool(match["before"] or match["after"])
    if word in conventions.EVERYDAY_SPLIT_WORDS and not is_marked:
        return None
    is_sure = is_marked and (word not in conventions.EVERYDAY_SPLIT_WORDS or bool(match["after"]))
    return _ROLE_OF_WORD[word], is_sure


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
