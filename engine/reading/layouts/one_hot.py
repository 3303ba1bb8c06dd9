"""Classes spread over columns of 0 and 1, with one 1 to a row: `true_cat, true_dog`."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...base.numerals import guess_numbers
from ...base.spelling import compact
from ..conventions import (
    LABEL_NAMES,
    is_output_name,
    is_score_name,
    is_truth_name,
    names_true_class,
)
from ..profile import Profile
from ..table import Table
from .families import BARE, cuts, families_among

_FEWEST_ROWS = 8
"""The fewest rows on which two models would not disagree throughout by chance."""


@dataclass(frozen=True, eq=False)
class OneHot:
    classes: pl.Series
    """The class of each row, under a name such as `true_*`."""
    columns: tuple[str, ...]


def find_one_hot_truth(table: Table, profiles: Mapping[str, Profile]) -> OneHot | None:
    """Return the one-hot true classes. Beside a column named as the label, they are features."""
    names = list(table.joined or table.columns)
    if any(map(names_true_class, names)):
        return None
    families = sorted(families_among(names).items(), key=lambda family: len(family[0]))
    # `y_*` has the same columns as `y_true_*`, which leaves the classes alone under its star.
    longest = {
        tuple(members.values()): (pattern, members)
        for pattern, members in families
        if compact(pattern) in LABEL_NAMES or is_truth_name(pattern)
    }
    groups = dict(longest.values())
    outputs = (name for name in table.columns if is_output_name(name))
    scored = {middle for name in outputs for _, middle, _ in cuts(name) if middle != name}
    if not groups and scored:  # `rust` and `scab`, beside `rust_pred` and `scab_pred`
        groups[BARE] = {name: name for name in names if name in scored and not is_output_name(name)}
    candidates = [
        OneHot(classes.alias(pattern), tuple(members.values()))
        for pattern, members in groups.items()
        if pattern not in table.columns and not _may_be_a_feature(pattern, members, table)
        if _are_one_hot([profiles[name] for name in members.values()])
        if (classes := _classes(table, members)) is not None
    ]
    return candidates[0] if len(candidates) == 1 else None


def one_hot_among(columns: Sequence[Profile]) -> set[str]:
    """Return the columns that are named alike and one-hot, like a single tree's probabilities."""
    groups: dict[str, list[Profile]] = {}
    for column in columns:
        groups.setdefault(re.sub(r"-?[^\W_]+\W?$", "", column.name), []).append(column)
    return {
        column.name
        for group in groups.values()
        if (len(group) > 2 or len(group[0].cells) >= _FEWEST_ROWS) and _are_one_hot(group)
        for column in group
    }


def _may_be_a_feature(pattern: str, classes: Collection[str], table: Table) -> bool:
    """Whether it is such as a cabin's `class`, with no scores for the same classes."""
    if compact(pattern) not in ("class", "clase", "reference"):
        return False
    scores = [compact(name) for name in table.columns if is_score_name(name)]
    return not all(any(compact(name) in score for score in scores) for name in classes)


def _are_one_hot(columns: Sequence[Profile]) -> bool:
    ones = np.zeros(len(columns[0].cells) if columns else 0, int)
    for column in columns:
        ones += column.numbers == 1
        if (ones > 1).any() or ((column.present != 0) & (column.present != 1)).any():
            return False
    return len(columns) > 1 and ones.sum() > 0.9 * len(ones)


def _classes(table: Table, members: dict[str, str]) -> pl.Series | None:
    """Return each row's class, null if it has none; or `None` if some row has two."""
    indices = np.full(table.cells.height, len(members))
    for index, column in enumerate(members.values()):
        is_on = guess_numbers(table.cells[column])[0] == 1
        if (indices[is_on] < index).any():
            return None
        indices[is_on] = index
    return pl.Series([*members, None], dtype=pl.String).gather(indices)
