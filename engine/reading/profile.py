"""What a sample of a column looks like. Roles follow from this and the name, never from AUC."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..base.arrays import Floats
from ..base.numerals import guess_numbers, without_limits
from ..base.spelling import compact, fold
from . import conventions
from .classes import Classes, class_names, polarity


@dataclass(frozen=True, eq=False)
class Profile:
    """A sample of one column, with the facts that detectors go by."""

    cells: pl.Series

    @cached_property
    def name(self) -> str:
        return self.cells.name

    @cached_property
    def key(self) -> str:
        """The name in lower case, without spaces or punctuation."""
        return compact(self.name)

    @cached_property
    def _read(self) -> tuple[Floats, int]:
        if self.cells.dtype == pl.String and not self.cells.str.contains("(?i)[0-9]|inf").any():
            return np.full(len(self.cells), np.nan), 0  # which spares trying each way to write one
        values, junk = guess_numbers(self.cells)
        # With no plain number among them, "<5" and ">5" are classes.
        is_mixed = junk is not None and not np.isnan(values).all()
        if is_mixed and (bare := without_limits(self.cells)):
            values, junk = guess_numbers(bare[0])
        return values, 0 if junk is None else int(junk.sum())

    @property
    def numbers(self) -> Floats:
        return self._read[0]

    @cached_property
    def present(self) -> Floats:
        """The numbers that are not missing."""
        return self.numbers[~np.isnan(self.numbers)]

    @cached_property
    def is_numeric(self) -> bool:
        return len(self.present) >= max(1, self._read[1]) and self.cells.dtype != pl.Boolean

    @cached_property
    def is_fractional(self) -> bool:
        return self.is_numeric and bool((self.present != np.floor(self.present)).any())

    @cached_property
    def is_share(self) -> bool:
        """Whether it holds fractions from 0 to 1, as a probability does."""
        return self.is_fractional and bool(((self.present >= 0) & (self.present <= 1)).all())

    @property
    def is_index(self) -> bool:
        positions = np.arange(len(self.present))
        counts_up = any(np.array_equal(self.present, positions + first) for first in (0, 1))
        return conventions.is_index_name(self.name) or (counts_up and len(positions) > 2)

    @property
    def is_upper_half(self) -> bool:
        """Whether it is never under half (of 1 or 100), like a confidence among two classes."""
        if not self.is_numeric:
            return False
        low, high = self.present.min(), self.present.max()
        return bool(low >= 0.5 < high if self.is_share else low >= 50 < high <= 100)

    @property
    def is_plain(self) -> bool:
        """Whether its name has nothing in it but words for a model's output."""
        return conventions.words(self.name) <= conventions.OUTPUT_WORDS

    @property
    def is_flag(self) -> bool:
        """Whether it holds yes and no, or another conventional pair."""
        return self.has_few_values(3) and set(map(polarity, self.classes)) == {True, False}

    @property
    def lists_models(self) -> bool:
        """Whether its values are such as `logreg` and `xgb`."""
        if self.cells.dtype.is_numeric():  # which spares a look at each of its values
            return False
        words = conventions.MODEL_WORDS | conventions.MODEL_INITIALS
        known = [name for name in self.classes if conventions.tokens(name) & words]
        return len(known) > 1 and 2 * len(known) >= len(self.classes)

    @property
    def may_be_feature(self) -> bool:
        """Whether it is named as models, but may as well be a car's or a payment's."""
        names = (name for name in self.classes if conventions.names_a_model(name))
        return self.key in conventions.EVERYDAY_MODEL_NAMES and not any(names)

    @property
    def lists_classes(self) -> bool:
        """Whether it could be a list of classes, or one position of such a list."""
        if self.is_numeric:
            return self.name.endswith("]") and not self.is_fractional
        is_text = self.cells.dtype == pl.String
        return self.cells.str.starts_with("[").all() if is_text else self.cells.dtype == pl.List

    @cached_property
    def classes(self) -> set[str]:
        """The distinct class names in the sample; none for fractions or lists."""
        if self.is_fractional or self.cells.dtype.is_nested():
            return set()
        if self.cells.dtype.is_integer():  # which have only one spelling
            return set(map(str, set(self.cells.to_list()) - {None}))
        return set(class_names(self.cells.unique())) - {""}

    @cached_property
    def is_classlike(self) -> bool:
        """Whether it has few enough distinct values, for its length, to be classes and not ids."""
        classes = self.classes if self.cells.dtype.is_integer() else set(map(fold, self.classes))
        return 0 < len(classes) <= max(2, 0.6 * len(self.cells))

    @cached_property
    def value_count(self) -> int:
        return self.cells.n_unique()

    def has_few_values(self, most: int) -> bool:
        """Whether it could divide the rows into at most that many groups."""
        kind = self.cells.dtype
        is_plain = kind.is_numeric() or kind in (pl.String, pl.Boolean, pl.Date)
        return is_plain and self.value_count <= most

    @cached_property
    def first_seen(self) -> bytes:
        """The first row with each row's value: equal for columns that differ only in spelling."""
        codes = self.cells.rank("dense").fill_null(0).to_numpy()
        _values, first_rows, inverse = np.unique(codes, return_index=True, return_inverse=True)
        return first_rows[inverse].tobytes()

    def is_drawn_from(self, classes: Classes) -> bool:
        """Whether this could be a prediction of those classes."""
        known = sum(classes.find(name) is not None for name in self.classes)
        return known > 0 and (not self.is_numeric or 2 * known >= len(self.classes))
