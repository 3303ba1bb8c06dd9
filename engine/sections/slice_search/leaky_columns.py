"""Columns that only say again what the label, a score or the outcome says.

"The model fails where `correct` is false" is no finding. Such a column is known by its values:
with the rows in order of class and score, it hardly ever changes. Only a confidence is known by
its name too, since beside hard predictions there is no score for it to follow.
"""

import numpy as np

from ...analysis.analysis import Analysis
from ...base.arrays import Floats, Ints
from ...base.spelling import compact
from ...inference.slice_errors import Errors
from ...reading import conventions
from ..rows.outcomes import outcomes_of
from .columns import SearchColumn

_ROWS_OF_EACH_OUTCOME = 1000
_MOST_TURNS = 5
"""How often a function of the score may cross an edge: down and up in each class, and a stray."""


class LeakyColumns:
    def __init__(self, analysis: Analysis, rows: Ints | None, errors: Errors) -> None:
        """`errors` are those of `rows`."""
        rng = np.random.default_rng(0)
        outcomes = np.flatnonzero(errors.is_wrong), np.flatnonzero(~errors.is_wrong)
        drawn = [
            rng.choice(indices, min(len(indices), _ROWS_OF_EACH_OUTCOME), False)
            for indices in outcomes
        ]
        self._drawn = shuffled = rng.permutation(np.concatenate(drawn))  # so ties have no order
        self._is_wrong = errors.is_wrong[shuffled]
        sampled = shuffled if rows is None else rows[shuffled]
        self._cells = [2 * errors.classes[shuffled].astype(np.int64) + self._is_wrong]
        self._orders: list[Ints] = []
        for model in (model.on_rows(sampled) for model in analysis.dataset.models):
            for groups, scores in outcomes_of(analysis).leakable(model, sampled):
                if scores is None:
                    self._cells.append(groups)
                else:
                    self._orders.append(_distinct_in_order(groups, scores))
        self._neighbours = [_neighbours_in(cells) for cells in self._cells]

    def include(self, column: SearchColumn) -> bool:
        codes = column.binned.codes[self._drawn]
        return (
            (column.is_ordered and compact(column.name) in conventions.CONFIDENCE_NAMES)
            or any(_is_fixed_by_cell(codes, *pair) for pair in self._neighbours)
            or any(_follows(codes[order]) for order in self._orders)
            or self._counts_errors(codes)
        )

    def _counts_errors(self, codes: Ints) -> bool:
        """Whether it acts as an error count: right rows share a value that no wrong row has."""
        wrong, right = codes[self._is_wrong], codes[~self._is_wrong]
        return len(np.unique(right)) == 1 and len(wrong) > 0 and right[0] not in wrong


def _distinct_in_order(groups: Ints, scores: Floats) -> Ints:
    """Return the index of one row for each score in each group, in order.

    A model of a few categories has a few scores, each of which gives its category away. Counting
    each score once keeps such columns from passing for functions of the score.
    """
    order = np.lexsort((scores, groups))
    order = order[~np.isnan(scores[order])]
    groups, scores = groups[order], scores[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (groups[1:] != groups[:-1]) | (scores[1:] != scores[:-1])
    return order[is_new]


def _neighbours_in(cells: Ints) -> tuple[Ints, Ints]:
    """Return the indices of pairs of rows that are in the same cell."""
    order = cells.argsort(kind="stable")
    is_shared = cells[order[1:]] == cells[order[:-1]]
    return order[1:][is_shared], order[:-1][is_shared]


def _chance_to_differ(codes: Ints) -> float:
    return 1 - float(np.square(np.bincount(codes) / max(len(codes), 1)).sum())


def _is_fixed_by_cell(codes: Ints, left: Ints, right: Ints) -> bool:
    by_chance = len(left) * _chance_to_differ(codes)
    return by_chance >= 5 and np.array_equal(codes[left], codes[right])


def _follows(codes: Ints) -> bool:
    """Whether these, in order of a score, change as seldom as a simple function of it would."""
    changes, edges = np.count_nonzero(codes[1:] != codes[:-1]), len(np.unique(codes)) - 1
    by_chance = len(codes) * _chance_to_differ(codes)
    return bool(changes <= _MOST_TURNS * edges and changes < 0.3 * by_chance and by_chance >= 10)
