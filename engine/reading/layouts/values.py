"""How columns are related by their values, on a table's sample.

Outputs are compared with each other, and with the truth only to find copies of it. Nothing here
measures how well a column predicts the truth.
"""

import math
from collections.abc import Collection, Sequence

import numpy as np

from ...base.arrays import Floats, Ints, Mask
from ...dataset.model import NO_CLASS
from ..classes import ClassColumn, Classes
from ..profile import Profile

FEWEST_ROWS = 10
"""The fewest rows on which two columns would not agree throughout by chance."""
_LEAST_ODDS = 1000
"""How many ways there must be to pick the flagged rows, for a cut to be no accident."""


def indices(column: Profile, classes: Classes) -> Ints:
    """Return each sampled row's index among the classes, or `NO_CLASS`."""
    return ClassColumn.of(column.cells, "predictions").recoded(classes)


def are_same_classes(classes: Classes, names: Collection[str]) -> bool:
    """Whether most of the classes and of the names are in both."""
    sizes = len(classes.names), len(names)
    shared = min(sizes) > 0.6 * max(sizes) and len({classes.find(name) for name in names} - {None})
    return shared > 0.6 * (sum(sizes) - shared)


def is_copy(column: Profile, other: Profile) -> bool:
    """Whether two columns say the same on every row, perhaps in codes and in names.

    The same names in another arrangement are no copy: nothing tells which arrangement is meant.
    """
    is_as_many = column.classes and len(column.classes) == len(other.classes)
    if not is_as_many or column.first_seen != other.first_seen:
        return False
    classes = Classes.of(column.classes)
    if all(classes.find(name) is not None for name in other.classes):
        return np.array_equal(indices(column, classes), indices(other, classes))
    return len(column.cells) >= FEWEST_ROWS and column.is_classlike


def cut_misfit(scores: Floats, predicted: Ints) -> tuple[float, int] | None:
    """Return how far predictions of two classes are from a cut of `scores`, and the class above it.

    The misfit is the rows that the best cut gets wrong, over those of the rarer prediction. It is
    `None` where there are too few rows to tell.
    """
    known = ~np.isnan(scores) & (predicted != NO_CLASS)
    distinct, ranks = np.unique(scores[known], return_inverse=True)
    is_second: Mask = predicted[known] == 1
    rows, seconds = len(is_second), int(is_second.sum())
    rarer = min(seconds, rows - seconds)
    if len(distinct) < 3 or math.comb(rows, min(rarer, 10)) < _LEAST_ODDS:
        return None
    # The errors of flagging the second class above each distinct score.
    errors = rows - seconds + np.bincount(ranks, 2 * is_second - 1).cumsum()
    return min((errors.min() / rarer, 1), ((rows - errors.max()) / rarer, 0))


def top_classes(scores: Sequence[Profile], predicted: Ints) -> list[int] | None:
    """Return the class predicted where each column is the highest, if that is always the same.

    A column that is never the highest gets `NO_CLASS`.
    """
    matrix = np.array([column.numbers for column in scores])
    known = ~np.isnan(matrix).any(0) & (predicted != NO_CLASS)
    if known.sum() < FEWEST_ROWS:
        return None
    top, predicted = matrix[:, known].argmax(0), predicted[known]
    order = np.full(len(scores), NO_CLASS)
    for index in np.unique(top):
        order[index] = np.bincount(predicted[top == index]).argmax()
    seen = order[order != NO_CLASS]
    is_consistent = np.mean(order[top] == predicted) > 0.95 and 1 < len(seen) == len(set(seen))
    return order.tolist() if is_consistent else None


def restates(column: Profile, probability: Profile) -> bool:
    """Whether a column is a probability again: as it is, on another scale, or as a confidence."""
    known = ~(np.isnan(column.numbers) | np.isnan(probability.numbers))
    values, shares = column.numbers[known], probability.numbers[known]
    if column.is_share or column.is_upper_half:
        values = values / (1 if column.is_share else 100)
        same = shares, np.maximum(shares, 1 - shares)
        return len(values) >= FEWEST_ROWS and any(np.allclose(values, s, atol=0.006) for s in same)
    # On another scale, it ranks the rows alike but for rounding, or in reverse.
    in_order = (ranked[np.lexsort((ranked, shares))] for ranked in (values, -values))
    is_monotone = any((ranked[1:] >= ranked[:-1]).all() for ranked in in_order)
    return is_monotone and min(len(np.unique(values)), len(np.unique(shares))) >= FEWEST_ROWS


def move_together(first: Profile, second: Profile) -> bool:
    """Whether two columns are mostly on the same side of their medians."""
    if min(len(first.present), len(second.present)) < FEWEST_ROWS:
        return False
    above = [column.numbers > np.median(column.present) for column in (first, second)]
    return bool(np.mean(above[0] == above[1]) > 0.75)


def sum_to_one(columns: Sequence[Profile]) -> bool:
    """Whether nearly every row adds up to 1 or to 100, but for rounding."""
    if len(columns) < 2:
        return False
    sums = np.sum([np.clip(column.numbers, -1e6, 1e6) for column in columns], axis=0)
    sums = sums[~np.isnan(sums)]
    rounding = min(0.1, 0.006 * len(columns))
    return len(sums) > 0 and any(
        np.mean(abs(sums / whole - 1) <= rounding) > 0.95 for whole in (1, 100)
    )
