"""Normalise the many spellings of a class to one name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import permutations, starmap

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints, Mask, pick
from ..base.numerals import WRAPPER
from ..base.spelling import MISSING_CLASSES, compact, fold
from ..base.translation import _
from ..dataset.model import NO_CLASS
from . import conventions
from .ambiguities import question
from .conventions import NEGATIONS, NEGATIVE_CLASSES, POSITIVE_CLASSES
from .limits import MOST_CLASSES

_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*|,0+)?([eE][-+]?[0-9]{1,2})?")


# A list of one, a formula that was made safe for a spreadsheet, and Hugging Face's default names.
_DECORATION = r"^\[([^,\s]+)\]$|^'([=+@-].*)|^LABEL_([0-9]+)$"


def class_name(cell: object) -> str:
    """Return a cell's class: `1` for `1.0`, `tensor(1)` or `1.000e+00`, and "" if it is missing.

    A code such as `1.10` stays as it is written, since `1.1` may be another.
    """
    name = unicodedata.normalize("NFC", "" if cell is None else str(cell).strip())
    name = re.sub(WRAPPER, r"\1", name)
    name = re.sub(_DECORATION, lambda match: match[match.lastindex or 0], name)
    if name.lower() in MISSING_CLASSES:
        return ""
    return name if re.fullmatch(r"[0-9]+\.[0-9]*[1-9]0+", name) else shortest(name)


def shortest(name: str) -> str:
    """Return a number in its shortest spelling, and any other name as it is."""
    is_number = is_numeral(name) and len(name) < 28
    return f"{Decimal(name.replace(',', '.')).normalize() + 0:f}" if is_number else name


def class_names(cells: Iterable[object]) -> list[str]:
    names = [class_name(cell) for cell in cells]
    if all(re.fullmatch(r"[0-9]+:(?![0-9]{2}$).+|", name) for name in names):  # Weka's 2:yes
        return [class_name(name.partition(":")[2]) for name in names]
    return names


def is_numeral(name: str) -> bool:
    return _NUMBER.fullmatch(name) is not None


def polarity(name: str) -> bool | None:
    """Return whether a class is conventionally positive or negative; `None` for neither."""
    folded = fold(name)
    return True if folded in POSITIVE_CLASSES else False if folded in NEGATIVE_CLASSES else None


@dataclass(frozen=True, eq=False)
class ClassColumn:
    """A column of classes: its distinct values, and which of them each row has."""

    column: str
    names: list[str]
    codes: Ints

    @staticmethod
    def of(cells: pl.Series, field: str) -> "ClassColumn":
        if cells.dtype.is_nested():
            raise question(_("“{column}” holds lists, not classes.", column=cells.name), field)
        values = cells.head(20 * MOST_CLASSES).unique()  # an id gives itself away at once
        if len(values) <= 2 * MOST_CLASSES:
            values = values if _has_no_others(cells, values) else cells.unique()
            values = values.sort(nulls_last=True)
        names = class_names(values.head(2 * MOST_CLASSES + 1))
        if len(values) > len(names) or len(set(names) - {""}) > MOST_CLASSES:
            text = _(
                "“{column}” has more than {limit} different values, the limit for classes. It is "
                "probably an id or a score.",
                column=cells.name,
                limit=display.count(MOST_CLASSES),
            )
            raise question(text, field)
        if len(values) == 2:  # the usual case, and far quicker than a look-up
            codes = cells.eq_missing(values[1:]).cast(pl.Int8)
        else:
            codes = cells.replace_strict(values, range(len(values)), return_dtype=pl.Int16)
        return ClassColumn(cells.name, names, codes.to_numpy())

    def renamed(self, meanings: Mapping[str, str]) -> "ClassColumn":
        return replace(self, names=[meanings.get(name, name) for name in self.names])

    def rows_of(self, names: Collection[str]) -> Mask:
        wanted = np.array([name in names for name in self.names])
        return wanted[self.codes] if wanted.any() else np.zeros(len(self.codes), bool)

    def present(self, rows: Mask | None) -> list[str]:
        """Return the names that occur on those rows, or on all."""
        if rows is None:
            return self.names
        return [self.names[code] for code in np.flatnonzero(np.bincount(pick(self.codes, rows)))]

    def tally(self) -> Counter[str]:
        tally: Counter[str] = Counter()
        for name, rows in zip(self.names, np.bincount(self.codes).tolist(), strict=True):
            tally[name] += rows
        return tally

    def recoded(self, classes: "Classes", gaps: Collection[str] = ()) -> Ints:
        """Return each row's index in `classes`, or `NO_CLASS`."""
        indices = [None if name in gaps else classes.find(name) for name in self.names]
        if indices == list(range(len(indices))):
            return self.codes
        recode = np.array([NO_CLASS if index is None else index for index in indices], np.int16)
        return recode[self.codes]


def _has_no_others(cells: pl.Series, values: pl.Series) -> bool:
    """Whether `values` fill the range of an integer column, which beats listing its values."""
    if not cells.dtype.is_integer() or cells.has_nulls() or cells.is_empty():
        return False
    return bool(cells.max() - cells.min() + 1 == len(values))  # type: ignore[operator]


@dataclass(frozen=True)
class Classes:
    """A file's classes in natural order."""

    names: tuple[str, ...]

    @staticmethod
    def of(names: Iterable[str]) -> "Classes":
        return Classes(tuple(sorted(set(names) - {""}, key=display.natural_order)))

    @cached_property
    def _spellings(self) -> dict[object, int]:
        """The index for each looser spelling of a class, where it fits no other."""
        spellings: dict[object, int] = {}
        for keys in zip(*map(self._keys, self.names), strict=True):
            uses = Counter(keys)
            spellings |= {key: index for index, key in enumerate(keys) if uses[key] == 1 and key[1]}
        return spellings

    def _keys(self, name: str) -> list[tuple[str, str]]:
        side = polarity(name) if len(self.names) <= 2 else None
        loose = shortest(name) if is_numeral(name) else re.sub(r"[\s_.]|\b-\b", "", fold(name))
        meaning = "" if side is None else str(side)
        return [("exact", name), ("folded", fold(name)), ("loose", loose), ("side", meaning)]

    def find(self, name: str, by_meaning: bool = True) -> int | None:
        """Return the index of the class that a spelling stands for, or `None`.

        `by_meaning` lets `1` stand for `True`.
        """
        keys = self._keys(name)[: None if by_meaning else -1]
        return next((self._spellings[key] for key in keys if key in self._spellings), None)

    def index(self, name: str) -> int:
        """Return the index of a name that is known to be among the classes."""
        index = self.find(class_name(name))
        assert index is not None, name
        return index

    @property
    def are_distinctive(self) -> bool:
        """Whether a column would not hold them by chance, as features hold 0 and 1."""
        flags = conventions.YES_WORDS | conventions.NO_WORDS
        return not any(is_numeral(name) or fold(name) in flags for name in self.names)

    @property
    def conventional_positive(self) -> int | None:
        """The index of the class that convention makes the positive one of two, if any."""
        if len(self.names) != 2:
            return None
        for index, (name, other) in enumerate((self.names, self.names[::-1])):
            if _are_opposites(name, other):
                return index
            if fold(other) in conventions.UNREMARKABLE_CLASSES and polarity(name) is not False:
                return None if fold(name) in conventions.UNREMARKABLE_CLASSES else index
            # Beside 2 or "m", a 1 or a "t" is just a code.
            if polarity(name) and len(name) > 1 and not polarity(other):
                return index
        return None


def merged_classes(values: Iterable[str]) -> dict[str, str]:
    """Return the one class that each of these values becomes, such as `3+4`."""
    names = Classes.of(map(class_name, values)).names
    return dict.fromkeys(names, "+".join(names))


def _are_opposites(positive: str, negative: str) -> bool:
    """Whether they are such as `sepsis` and `no sepsis`, or `tested_pos` and `tested_neg`."""
    if compact(positive) and compact(negative) in {no + compact(positive) for no in NEGATIONS}:
        return True
    ours, theirs = (set(re.split(r"[\s_]+", name)) for name in (positive, negative))
    return polarity(" ".join(ours - theirs)) is True and polarity(" ".join(theirs - ours)) is False


def undecided_among(names: Collection[str]) -> list[str]:
    """Return the classes that are neither yes nor no: "equivocal", or a third beside opposites."""

    def is_undecided(name: str) -> bool:
        if len(names) > 3 or is_numeral(name) or polarity(name) is not None:
            return fold(name) in conventions.UNDECIDED_CLASSES
        are_opposites = any(starmap(_are_opposites, permutations(set(names) - {name})))
        return are_opposites or fold(name) in conventions.UNDECIDED_CLASSES

    return sorted(filter(is_undecided, names)) if len(names) > 2 else []
