"""Which columns hold hard predictions: the truth's classes, without being a copy of it."""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import combinations, islice

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...dataset.model import NO_CLASS
from .. import conventions, limits
from ..classes import Classes
from ..conventions import names_a_model, pieces, share_a_pattern, tokens, words
from ..profile import Profile
from ..table import Table
from . import values
from .labels import is_bookkeeping, is_label_name
from .one_hot import one_hot_among

_MOST_PAIRED = 8


class Predictions:
    """The hard predictions among a table's free `columns`, from the possible to the sure."""

    def __init__(
        self, columns: Sequence[Profile], classes: Classes, truth: Profile | None, table: Table
    ) -> None:
        self.columns = _about_this_truth(columns, truth) if truth else columns
        self.classes, self.truth, self.table = classes, truth, table
        self._indices = cache(values.indices)

    def indices(self, column: Profile) -> Ints:
        return self._indices(column, self.classes)

    def owner(self, name: str) -> set[str]:
        """Return the words that say whose output a column is: `svm` for `svm_churn_prob`."""
        about = pieces(self.truth.name) if self.truth else ()
        return set(pieces(name)).difference(conventions.ROLE_WORDS, about)

    @cached_property
    def possible(self) -> list[Profile]:
        """The columns that hold the classes, less copies and the runners-up of a top-k."""
        # Failing any that hold them well, let the reading of its cells say what is wrong.
        named = (c for c in self.columns if self._is_named(c) and c.is_drawn_from(self.classes))
        holders = list(filter(self._holds_classes, self.columns)) or list(named)
        spread = one_hot_among(list(filter(self._is_named, holders)))
        holders = [c for c in holders if c.name not in spread and not self.copies_truth(c)]
        holders.sort(key=lambda column: display.natural_order(column.name))
        holders.sort(key=lambda column: (not self._is_named(column), len(self.owner(column.name))))
        compared = holders[: 3 * limits.MOST_MODELS]
        repeats = {
            column
            for index, column in enumerate(compared)
            if any(self._repeats(column, c) or self._trails(column, c) for c in compared[:index])
            or self._compares(column, compared[:_MOST_PAIRED])
        }
        return sorted(set(holders) - repeats, key=self.columns.index)

    @cached_property
    def named(self) -> list[Profile]:
        """Those that say so in their names."""
        return list(filter(self._is_named, self.possible))

    @cached_property
    def likely(self) -> list[Profile]:
        """Those, the ones named for a model, and any with no other reason to hold the classes."""
        modelled = [c for c in self.possible if names_a_model(c.name) and c not in self.named]

        is_many = len(self.classes.names) > 2

        def is_likely(column: Profile) -> bool:
            if column in self.named or any(share_a_pattern(column.name, c.name) for c in modelled):
                return True
            if self.named or words(column.name) & conventions.EXPLICIT_TRUTH_WORDS:
                return False
            is_spare_label = is_label_name(column.name, self.table)
            is_telling = self.classes.are_distinctive and len(column.classes) > 1
            is_cut = (self.indices(column) == 1).tobytes() in self._cuts
            return (
                is_spare_label or is_telling or is_cut or (is_many and self._has_runner_up(column))
            )

        return list(filter(is_likely, self.possible))

    @cached_property
    def coded(self) -> list[Profile]:
        """Models' columns with a value for each class, but not as the truth spells them."""
        return [
            column
            for column in self.columns
            if self._is_named(column) or (names_a_model(column.name) and column.is_numeric)
            if len(column.classes) == len(self.classes.names)
            if not (column.is_drawn_from(self.classes) or self._is_other(column))
            if all(column.first_seen != other.first_seen for other in self.possible)
            if self.classes.are_distinctive or not self.possible
        ]

    @cached_property
    def _cuts(self) -> set[bytes]:
        """The rows that each share flags at a half, where no name tells of any output."""
        names = (column.name for column in self.columns)
        if len(self.classes.names) > 2 or any(map(conventions.may_be_output, names)):
            return set()
        cuts = (column.numbers >= 0.5 for column in self.columns if column.is_share)
        return {cut.tobytes() for cut in cuts if min(cut.sum(), (~cut).sum()) >= values.FEWEST_ROWS}

    def copies_truth(self, column: Profile) -> bool:
        """Whether it is the truth once more. A column that is named as a model's may be perfect."""
        if self.truth is None or self._is_named(column) or names_a_model(column.name):
            return False
        return values.is_copy(self.truth, column)

    def _holds_classes(self, column: Profile) -> bool:
        is_named, count = self._is_named(column), len(self.classes.names)
        is_few = is_named or column.has_few_values(2 * count + 3)
        if not (is_few and column.is_drawn_from(self.classes)) or self._is_other(column):
            return False
        if not column.is_numeric:
            return 2 * int(np.sum(self.indices(column) != NO_CLASS)) >= column.cells.count()
        # Among many classes one may never be true; beside two, a third number makes a count.
        unknown = sum(self.classes.find(name) is None for name in column.classes)
        return is_named or unknown <= count // 3

    def _is_named(self, column: Profile) -> bool:
        is_namesake = self.truth and self.table.renamed.get(self.truth.name) == column.name
        has_word = tokens(column.name) & conventions.PREDICTION_WORDS  # even as `pred_id`
        is_named = is_namesake or has_word or conventions.is_prediction_name(column.name)
        return bool(is_named) and not self._is_score(column)

    def is_verdict(self, column: Profile) -> bool:
        """Whether it is such as `pred_correct`, unless the truth is such as `is_match` too."""
        marks = words(column.name) & conventions.VERDICT_WORDS
        return bool(marks - words(self.truth.name) if self.truth else marks)

    def _is_other(self, column: Profile) -> bool:
        return is_bookkeeping(column) or self.is_verdict(column) or self._is_score(column)

    def _is_score(self, column: Profile) -> bool:
        """Whether it is such as a `y_prob` that happens to hold only 0 and 1."""
        score_words = tokens(column.name) & conventions.SCORE_WORDS - conventions.EVERYDAY_WORDS
        return bool(score_words) and column.is_numeric

    def _repeats(self, column: Profile, other: Profile) -> bool:
        """Whether it is another prediction once more. Two models may agree on a few rows."""
        if not np.array_equal(self.indices(column), self.indices(other)):
            return False
        are_rivals = share_a_pattern(column.name, other.name) or names_a_model(column.name)
        is_in_list = column.name.endswith("]")
        return is_in_list or self.owner(column.name) == self.owner(other.name) or not are_rivals

    def _compares(self, column: Profile, others: Sequence[Profile]) -> bool:
        """Whether it only marks the rows on which two predictions, spelt otherwise, differ."""
        rivals = [self.indices(c) for c in others if c.classes != column.classes]
        if len(column.cells) < values.FEWEST_ROWS or len(column.classes) > 2:
            return False
        marks = self.indices(column) == 1
        agreements = (marks == (first == second) for first, second in combinations(rivals, 2))
        return any(agreement.all() or not agreement.any() for agreement in agreements)

    def _trails(self, column: Profile, other: Profile) -> bool:
        """Whether it never agrees with another prediction, among three classes or more."""
        can_tell = len(self.classes.names) > 2 and len(column.cells) >= values.FEWEST_ROWS
        return can_tell and not (self.indices(column) == self.indices(other)).any()

    def _has_runner_up(self, column: Profile) -> bool:
        alike = (c for c in self.columns if words(c.name) == words(column.name))
        ranks = islice(alike, limits.MOST_MODELS)  # any more are numbered features
        return any(self._holds_classes(other) and self._trails(other, column) for other in ranks)


def _about_this_truth(columns: Sequence[Profile], truth: Profile) -> Sequence[Profile]:
    """Return the columns less other tasks' outputs: `pred_colour`, if the truth is `true_shape`."""

    def subject(column: Profile) -> frozenset[str]:
        return frozenset(pieces(column.name)) - conventions.ROLE_WORDS

    ours = subject(truth)
    outputs = {column for column in columns if conventions.is_output_name(column.name)}
    if not ours or not any(ours <= subject(column) for column in outputs):
        return columns
    pattern = set(pieces(truth.name)) - ours
    tasks = {
        subject(column)
        for column in columns
        if set(pieces(column.name)) - subject(column) == pattern and subject(column)
        if column not in outputs and column.is_classlike
    }
    theirs = {c for c in outputs if not ours <= subject(c) and any(t <= subject(c) for t in tasks)}
    return [column for column in columns if column not in theirs]
