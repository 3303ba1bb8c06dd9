"""How columns are related by their values, on a table's sample.

Outputs are compared with each other, and with the truth only to find copies of it. Nothing here
measures how well a column predicts the truth.
"""

import math
from collections.abc import Collection, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Floats, Ints, Mask
from ...dataset.model import NO_CLASS
from ..classes import ClassColumn, Classes
from ..profile import Profile

FEWEST_ROWS = 10
"""The fewest rows on which two columns would not agree throughout by chance."""
_LEAST_ODDS = 1000
"""How many ways there must be to pick the flagged rows, for a cut to be no accident."""
_LIKE_FIRST_ROW = WeakKeyDictionary[Profile, bytes]()


def indices(column: Profile, classes: Classes) -> Ints:
    """Return each sampled row's index among the classes, or `NO_CLASS`."""
    return ClassColumn.of(column.cells, "predictions").recoded(classes)


def are_same_classes(classes: Classes, names: Collection[str]) -> bool:
    """Whether most of the classes and of the names are in both."""
    sizes = len(classes.names), len(names)
    if min(sizes) <= 0.6 * max(sizes):
        return False
    shared = len({classes.find(name) for name in names} - {None})
    return shared > 0.6 * (sum(sizes) - shared)


def is_copy(column: Profile, other: Profile) -> bool:
    """Whether two columns say the same on every row, perhaps in codes and in names.

    The same names in another arrangement are no copy: nothing tells which arrangement is meant.
    """
    if not column.classes or len(column.classes) != len(other.classes):
        return False
    if _like_first_row(column) != _like_first_row(other) or column.first_seen != other.first_seen:
        return False
    classes = Classes.of(column.classes)
    if all(classes.find(name) is not None for name in other.classes):
        return np.array_equal(indices(column, classes), indices(other, classes))
    return len(column.cells) >= FEWEST_ROWS and column.is_classlike


def _like_first_row(column: Profile) -> bytes:
    """Return which rows equal the first: a quick sign that two columns differ."""
    if column not in _LIKE_FIRST_ROW:
        is_same = column.cells.eq_missing(column.cells.head(1))
        _LIKE_FIRST_ROW[column] = np.packbits(is_same.to_numpy()).tobytes()
    return _LIKE_FIRST_ROW[column]


def is_verdict(column: Profile, prediction: Profile, truth: Profile) -> bool:
    """Whether a column's two values mark the rows on which a prediction equals a truth."""
    classes = Classes.of(truth.classes)
    if len(column.classes) != 2 or not are_same_classes(classes, prediction.classes):
        return False
    is_right = indices(prediction, classes) == indices(truth, classes)
    is_second = indices(column, Classes.of(column.classes)) == 1
    return bool(abs(np.mean(is_right == is_second) - 0.5) > 0.49)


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


def shared_ranking(first: Floats, second: Floats) -> int:
    """Return 1 if two scores rank the rows alike but for rounding, -1 if in reverse, or else 0."""
    known = ~(np.isnan(first) | np.isnan(second))
    first, second = first[known], second[known]
    if min(len(np.unique(first)), len(np.unique(second))) < FEWEST_ROWS:
        return 0
    for sign in 1, -1:
        in_order = (sign * second)[np.lexsort((sign * second, first))]
        if (in_order[1:] >= in_order[:-1]).all():
            return sign
    return 0


def restates(column: Profile, probability: Profile) -> bool:
    """Whether a column is a probability again: as it is, on another scale, or as a confidence."""
    values, shares = column.numbers, probability.numbers
    if not column.is_share and not column.is_upper_half:
        return shared_ranking(shares, values) != 0
    known = ~(np.isnan(values) | np.isnan(shares))
    values, shares = values[known] / (1 if column.is_share else 100), shares[known]
    return len(values) >= FEWEST_ROWS and any(
        np.allclose(values, same, atol=0.006) for same in (shares, np.maximum(shares, 1 - shares))
    )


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
