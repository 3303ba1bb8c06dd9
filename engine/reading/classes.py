"""From the many spellings of a class to its one name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints, Mask, pick
from ..base.errors import Question
from . import conventions
from .cells import WRAPPER
from .choices import Choices
from .conventions import NEGATIVE_CLASSES, NO_WORDS, POSITIVE_CLASSES, YES_WORDS, compact, fold
from .limits import MOST_CLASSES

_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*|,0+)?([eE][-+]?[0-9]{1,2})?")


# A list of one, a formula that was made safe for a spreadsheet, and Hugging Face's default names.
_DRESSING = r"^\[([^,\s]+)\]$|^'([=+@-].*)|^LABEL_([0-9]+)$"


def class_name(cell: object) -> str:
    """`1.0`, `tensor(1)` and `1.000e+00` are `1`; a missing class is the empty text."""
    name = unicodedata.normalize("NFC", "" if cell is None else str(cell).strip())
    name = re.sub(WRAPPER, r"\1", name)
    name = re.sub(_DRESSING, lambda found: found[found.lastindex or 0], name)
    if _NUMBER.fullmatch(name):
        return f"{Decimal(name.replace(',', '.')).normalize() + 0:f}" if len(name) < 28 else name
    return "" if name.lower() in conventions.MISSING_CLASSES else name


def class_names(cells: Iterable[object]) -> list[str]:
    names = [class_name(cell) for cell in cells]
    if all(re.fullmatch(r"[0-9]+:(?![0-9]{2}$).+|", name) for name in names):  # Weka's 2:yes
        return [class_name(name.partition(":")[2]) for name in names]
    return names


def is_numeral(name: str) -> bool:
    return _NUMBER.fullmatch(name) is not None


def polarity(name: str) -> bool | None:
    """Whether convention makes this class the positive one or the negative one."""
    folded = fold(name)
    return True if folded in POSITIVE_CLASSES else False if folded in NEGATIVE_CLASSES else None


@dataclass(frozen=True, eq=False)
class ClassColumn:
    """A column of classes: its distinct values, and which of them each row has."""

    column: str
    names: list[str]
    codes: Ints

    @staticmethod
    def of(cells: pl.Series, choice: str) -> "ClassColumn":
        if cells.dtype.is_nested():
            raise Question(choice, f"“{cells.name}” holds lists, not classes.", _ANOTHER)
        values = cells.head(20 * MOST_CLASSES).unique()  # an id gives itself away at once
        if len(values) <= 2 * MOST_CLASSES:
            values = cells.unique().sort(nulls_last=True)
        names = class_names(values.head(2 * MOST_CLASSES + 1))
        if len(values) > len(names) or len(set(names) - {""}) > MOST_CLASSES:
            raise Question(
                choice,
                f"“{cells.name}” has more than {MOST_CLASSES:,} different values, the limit for "
                "classes. It is probably an id or a score.",
                _ANOTHER,
            )
        if len(values) == 2:  # the usual case, and far quicker than a look-up
            codes = cells.eq_missing(values[1:]).cast(pl.Int8)
        else:
            codes = cells.replace_strict(values, range(len(values)), return_dtype=pl.Int16)
        return ClassColumn(cells.name, names, codes.to_numpy())

    def rows_of(self, names: Collection[str]) -> Mask | None:
        wanted = np.array([name in names for name in self.names])
        return wanted[self.codes] if wanted.any() else None

    def present(self, rows: Mask | None) -> list[str]:
        if rows is None:
            return self.names
        return [self.names[code] for code in np.flatnonzero(np.bincount(pick(self.codes, rows)))]

    def tally(self) -> Counter[str]:
        tally: Counter[str] = Counter()
        for name, rows in zip(self.names, np.bincount(self.codes).tolist(), strict=True):
            tally[name] += rows
        return tally

    def recoded(self, classes: "Classes") -> Ints:
        """Each row's place in `classes`; -1 if it has none."""
        places = [classes.place(name) for name in self.names]
        if places == list(range(len(places))):
            return self.codes
        return np.array([-1 if at is None else at for at in places], np.int16)[self.codes]


_ANOTHER = "Name the column of true classes with --label, and of predicted ones with --prediction."


@dataclass(frozen=True)
class Classes:
    """A file's classes in natural order."""

    names: tuple[str, ...]

    @staticmethod
    def of(names: Iterable[str]) -> "Classes":
        return Classes(tuple(sorted(set(names) - {""}, key=display.natural_order)))

    @cached_property
    def _spellings(self) -> dict[object, int]:
        """Looser spellings of each class, kept only where they fit no other."""
        spellings: dict[object, int] = {}
        for keys in zip(*map(self._keys, self.names), strict=True):
            uses = Counter(keys)
            spellings |= {key: at for at, key in enumerate(keys) if uses[key] == 1 and key[1]}
        return spellings

    def _keys(self, name: str) -> list[tuple[str, str]]:
        side = polarity(name) if len(self.names) <= 2 else None
        return [
            ("exact", name),
            ("folded", fold(name)),
            ("unspaced", "" if is_numeral(name) else re.sub(r"[\s_.]|\b-\b", "", fold(name))),
            ("side", "" if side is None else str(side)),
        ]

    def place(self, name: str, by_meaning: bool = True) -> int | None:
        """Which class a spelling stands for. `by_meaning` lets `1` stand for `True`."""
        keys = self._keys(name)[: None if by_meaning else -1]
        return next((self._spellings[key] for key in keys if key in self._spellings), None)

    @property
    def conventional_positive(self) -> int | None:
        if len(self.names) != 2:
            return None
        for at, (name, other) in enumerate((self.names, self.names[::-1])):
            negations = {negation + compact(name) for negation in conventions.NEGATIONS}
            if compact(name) and compact(other) in negations:
                return at
            # Beside 2 or "m", a 1 or a "t" is just a code.
            if polarity(name) and (
                polarity(other) is False or (len(name) > 1 and not polarity(other))
            ):
                return at
        return None


def merge_spellings(names: Collection[str], label: ClassColumn, choices: Choices) -> set[str]:
    """Without the names that are only another's in a different letter case, or another yes."""
    is_yes_or_no = {fold(name) for name in names} <= YES_WORDS | NO_WORDS
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault(str(polarity(name)) if is_yes_or_no else fold(name), []).append(name)
    clash = next((same for same in spellings.values() if len(same) > 1), None)
    if clash is None or choices.letter_case == "keep":
        return set(names)
    is_binary = len(spellings) == 2 or all(polarity(name) is not None for name in names)
    if not is_binary and choices.letter_case is None:
        raise Question(
            "letter_case",
            f"“{clash[0]}” and “{clash[1]}” in “{label.column}” may be one class or two.",
            "Say which with --letter-case merge or --letter-case keep.",
        )
    tally = label.tally()
    return {max(same, key=tally.__getitem__) for same in spellings.values()}


def gap_names(label: ClassColumn, predicted: Sequence[ClassColumn], choices: Choices) -> set[str]:
    """The names that mean "no class given"."""
    columns = (label, *predicted)
    doubtful = {n for c in columns for n in c.names if n.lower() in conventions.GAP_OR_CLASS}
    if choices.keep_na or not doubtful:
        return {""}
    others = {fold(name) for name in set(label.names) - doubtful - {""}}
    are_codes = all(is_numeral(name) or polarity(name) is not None for name in others)
    is_binary = len(others) == 2 and not any(doubtful & set(c.names) for c in predicted)
    if "none" in map(fold, doubtful):  # the lowest of three grades, unless the others are opposites
        is_binary &= Classes.of(others).conventional_positive is not None
    if not (are_codes or is_binary or choices.skip_bad_rows):
        raise _ask_about_gap(min(doubtful))
    return doubtful | {""}


def unlabelled_names(names: Collection[str], scored: Collection[str], choices: Choices) -> set[str]:
    """A -1 among labels that otherwise have a score column each."""
    marks = set(names) - {*scored, ""}
    if choices.keep_na or not scored or not marks or not marks <= conventions.UNLABELLED:
        return set()
    if not choices.skip_bad_rows:
        raise _ask_about_gap(min(marks))
    return marks


def _ask_about_gap(name: str) -> Question:
    return Question(
        "keep_na",
        f"“{name}” among the classes may be a class of its own or a gap.",
        "Keep it as a class with --keep-na, or leave its rows out with --skip-bad-rows.",
    )


def is_off_by_one(true: Collection[str], predicted: Collection[str]) -> bool:
    """As when R's factor codes, from 1, meet predictions numbered from 0."""
    pairs = {frozenset(true), frozenset(predicted)}
    return pairs == {frozenset(map(str, range(first, first + len(true)))) for first in (0, 1)}


def counterpart(name: str, positive: str | None) -> str:
    """The other class of a file that holds only `name`."""
    if positive is not None and Classes((name,)).place(class_name(positive)) is None:
        return class_name(positive)
    pairs = (pair for pair in conventions.OPPOSITES if fold(name) in pair)
    return next((b if a == fold(name) else a for a, b in pairs), f"not {name}")
