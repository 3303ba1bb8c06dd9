"""Read the truth or a model's output for every class or label. Nothing here guesses."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..base import display
from ..base.arrays import Floats, Ints, Mask
from ..base.errors import Problem
from ..base.numerals import guess_numbers
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Omission
from ..dataset.model import NO_CLASS
from . import bad_rows, limits
from .file_columns import MINUS_ONE, NO_FLAG, flag_codes, spread_over
from .layouts.proposal import Evidence
from .lists import FlatLists, flatten, item_name
from .parsed import ParsedTable

Form = Literal["columns", "vector", "names", "mapping", "paired"]
"""How a table holds its labels.

columns: a column for each label. vector: a list with a position for each. names: a list of those
that apply. mapping: names with their scores. paired: a list of names, and one of their scores.
"""
Values = dict[str, NDArray[Any]]
"""Each label's values on the rows: scores, or else 1, 0 or `NO_CLASS`."""

_MOST_OMISSIONS = 3
"""The most omissions to list, since one bad line spoils each of a thousand labels' columns."""


def label_key(name: str) -> str:
    """Return a key by which `Identity hate` is `identity_hate`, but `C++` is not `C#`."""
    return re.sub(r"(?<=\w)[\s_.-]+(?=\w)", " ", name.casefold())


@dataclass(frozen=True)
class Candidate:
    """Columns that may hold the truth or a model's output, and how to read them."""

    name: str
    """A column or a list, or a pattern with a star for the label, such as `*_true`."""
    form: Form | None
    """`None` for one column that gives each row one class."""
    is_hard: bool = True
    members: Mapping[str, str] = field(default_factory=dict)
    """Each label's column, where it has one."""
    order: tuple[str, ...] = ()
    """The label that each position of a vector stands for, or each number among the names."""
    separator: str | None = None
    """The character between names, in text such as `a|b`."""
    names_from: str | None = None
    """The column that names the class or the labels that each row's scores are for."""
    blank_is_no: bool | None = None
    evidence: Evidence = Evidence.VALUES
    """What its name says for it as the truth."""
    left_out: tuple[str, ...] = ()
    """Columns of a true family that are no labels, for want of outputs or of flags."""

    @property
    def is_open(self) -> bool:
        """Whether a row may leave a label out, which it then lacks or scores lowest."""
        return self.form in ("names", "mapping", "paired")


@dataclass(frozen=True, eq=False, kw_only=True)
class Block(Candidate):
    """A candidate that has been read."""

    columns: tuple[str, ...]
    values: Values
    blank: Mask
    """The rows about which it says nothing at all."""
    bad: tuple[Omission, ...]
    notes: tuple[str, ...]

    @property
    def option_names(self) -> tuple[str, ...]:
        """The names that a user would give as its scores or predictions."""
        return self.columns if self.form == "columns" else (self.name.removesuffix(".*"),)

    def numbered_as(self, order: tuple[str, ...]) -> "Block":
        """Return the block with labels such as "0" and "1" renamed to those of `order`."""
        names = {str(index): label for index, label in enumerate(order)}
        values = {names.get(label, label): column for label, column in self.values.items()}
        return replace(self, order=order, values=values)

    def gaps(self) -> dict[str, Mask]:
        """Return the labels that have no value on some rows that are not blank, with those rows."""
        gaps = {
            label: (values == NO_CLASS if self.is_hard else np.isnan(values)) & ~self.blank
            for label, values in self.values.items()
        }
        return {label: rows for label, rows in gaps.items() if rows.any()}

    def flags(self, labels: tuple[str, ...], absent: int = 0) -> Ints:
        """Return a matrix of shape (rows, labels), with each label's rows together in memory."""
        unmentioned = np.where(self.blank, NO_CLASS, absent)
        return np.array([self.values.get(label, unmentioned) for label in labels], np.int8).T

    def scores(self, labels: tuple[str, ...], is_signed: bool) -> dict[int, Floats]:
        """Return the scores by index in `labels`, with the lowest for any that are left out."""
        lowest = np.where(self.blank, np.nan, -np.inf if is_signed else 0.0)
        scores = (self.values.get(label, lowest) for label in labels)
        if self.is_open:
            scores = (np.where(np.isnan(values), lowest, values) for values in scores)
        return dict(enumerate(scores))

    def combinations(self) -> Ints:
        """Return a number for each row, shared by the rows that have exactly the same labels."""
        # A hash: two sets that collided would only look alike to the pairing.
        mixed = np.zeros(len(self.blank), np.uint64)
        for flags in self.values.values():
            mixed *= np.uint64(0x9E3779B97F4A7C15)
            mixed += flags.view(np.uint8)
        return np.where(self.blank, NO_CLASS, np.unique(mixed, return_inverse=True)[1])


class BlockReader:
    """Reads candidates of any form, giving each label the spelling in which it was first met."""

    def __init__(
        self,
        parsed: ParsedTable,
        known: Sequence[str],
        keeps_case: bool = False,
        progress: Progress = silent,
        widen: Callable[[pl.Series], pl.Series] = lambda scores: scores,
    ) -> None:
        """`widen` is applied to the scores within lists, before they are read as numbers."""
        self.parsed, self.table, self.spread = parsed, parsed.table, spread_over(parsed.table)
        self._known, self._keeps_case, self._widen = set(known), keeps_case, widen
        self._spellings = {label_key(label): label for label in reversed(known)}
        self._progress, self._bad, self._notes = progress, list[Omission](), list[str]()

    def read(self, candidate: Candidate) -> Block:
        self._bad, self._notes = [], []
        members = {self._spell(label): column for label, column in candidate.members.items()}
        columns = tuple(members.values() or self.spread.get(candidate.name, ()))
        is_spread = candidate.form == "vector" and len(columns) == len(candidate.order) > 1
        if is_spread and not candidate.is_hard:
            members = dict(zip(candidate.order, columns, strict=True))
        limits.check_labels(len(members or candidate.order), candidate.name)
        if not members and candidate.form != "columns":
            candidate, values, blank = self._read_lists(candidate)
        elif candidate.is_hard:
            candidate, values, blank = self._read_flags(candidate, members)
        else:
            values, blank = self._read_scores(candidate, members)
        bad, notes = tuple(self._bad), tuple(self._notes)
        return Block(
            **vars(candidate), columns=columns, values=values, blank=blank, bad=bad, notes=notes
        )

    def _spell(self, label: str) -> str:
        if self._keeps_case or label in self._known:
            return label
        return self._spellings.setdefault(label_key(label), label)

    def _refuse(self, rows: Mask | None, column: str, reason: str) -> None:
        if len(self._bad) < _MOST_OMISSIONS:
            self._bad += bad_rows.omission(self.table, rows, column, reason)

    def _read_scores(self, candidate: Candidate, members: Mapping[str, str]) -> tuple[Values, Mask]:
        values, message = {}, _("Reading the scores")
        has_text = np.zeros(self.table.cells.height, bool)
        for done, (label, column) in enumerate(members.items()):
            self._progress(message, done / len(members))
            values[label] = self.parsed.numbers(column)
            if (is_text := self.parsed.text_among_numbers(column)) is not None:
                has_text |= is_text
                if len(self._bad) < _MOST_OMISSIONS:
                    self._bad += bad_rows.text_on_rows(self.table, is_text, column)
        if candidate.is_open:  # the keys of a mapping, all of which a row may lack
            return {k: np.where(has_text, np.nan, v) for k, v in values.items()}, has_text
        return values, _on_all(map(np.isnan, values.values()))

    def _read_flags(
        self, candidate: Candidate, members: Mapping[str, str]
    ) -> tuple[Candidate, Values, Mask]:
        """Read a column of yes and no for each label. A blank is "no" if no cell says so."""
        codes = [flag_codes(self.table.cells[column]) for column in members.values()]
        for column, column_codes in zip(members.values(), codes, strict=True):
            self._refuse_other_cells(column_codes == NO_FLAG, column)
        if candidate.blank_is_no is None:
            says_no = any(((column == 0) | (column == MINUS_ONE)).any() for column in codes)
            if blank_is_no := not says_no and any((column == NO_CLASS).any() for column in codes):
                note = _(
                    "“{column}” only ever says yes, so a blank is taken for no.",
                    column=candidate.name,
                )
                self._notes.append(note)
            candidate = replace(candidate, blank_is_no=blank_is_no)
        if candidate.blank_is_no:
            codes = [np.maximum(column, 0) for column in codes]
        flags = self._as_flags(codes, candidate.name)
        blank = _on_all(column == NO_CLASS for column in flags)
        return candidate, dict(zip(members, flags, strict=True)), blank

    def _refuse_other_cells(self, rows: Mask, column: str) -> None:
        reason = _("“{column}” has something other than yes or no.", column=column)
        self._refuse(rows, column, reason)

    def _as_flags(self, codes: list[Ints], name: str) -> list[Ints]:
        """Resolve -1, which means "no" where there is no 0, and otherwise "not known"."""
        if all(column.max(initial=0) <= 1 for column in codes):
            return codes
        has_zeros = any((column == 0).any() for column in codes)
        if has_zeros and any((column == MINUS_ONE).any() for column in codes):
            note = _("In “{column}”, -1 is taken to mean that it is not known.", column=name)
            self._notes.append(note)
        meanings = np.array([0, 1, NO_CLASS if has_zeros else 0, NO_CLASS, NO_CLASS], np.int8)
        return [meanings[column] for column in codes]

    def _read_lists(self, candidate: Candidate) -> tuple[Candidate, Values, Mask]:
        name, first = candidate.name, self.spread[candidate.name][0]
        lists = self._labelled_lists(candidate, first)
        if candidate.is_open:
            (labels, indices), cells = self._label_indices(lists, name), lists.values
        else:
            labels, indices, cells = candidate.order, lists.positions, lists.items
        shape, blank = (len(labels) + 1, len(lists.lengths)), lists.is_blank
        limits.check_memory((2 if candidate.is_hard else 16) * shape[0] * shape[1], name)
        matrix = np.zeros(shape, np.int8) if candidate.is_hard else np.full(shape, np.nan)
        if candidate.is_hard:
            codes = np.ones(len(indices), np.int8) if cells is None else flag_codes(cells)
            self._refuse_other_cells(lists.rows_with(codes == NO_FLAG), first)
            [matrix[indices, lists.rows]] = self._as_flags([codes], name)
            blank = self._unknown_rows(candidate, lists) if candidate.is_open else blank
        elif cells is not None:
            matrix[indices, lists.rows], is_text = guess_numbers(self._widen(cells))
            self._bad += bad_rows.text_on_rows(self.table, lists.rows_with(is_text), first)
            blank = blank | lists.rows_with(is_text)
        matrix[:, blank] = NO_CLASS if candidate.is_hard else np.nan
        if not candidate.is_open:
            blank = _on_all(matrix[:-1] == NO_CLASS if candidate.is_hard else np.isnan(matrix))
        values = dict(zip(labels, matrix, strict=False))
        return replace(candidate, separator=lists.separator), values, blank

    def _labelled_lists(self, candidate: Candidate, first: str) -> FlatLists:
        """Return the lists, with the rows blank whose items cannot be given their labels."""

        def lists_in(name: str) -> FlatLists:
            return flatten([self.table.cells[c] for c in self.spread[name]], candidate.separator)

        lists = lists_in(candidate.name)
        reason = _("“{column}” has something other than a whole list.", column=first)
        self._refuse(lists.is_broken, first, reason)
        if candidate.form == "vector":
            is_unfit = (lists.lengths != len(candidate.order)) & ~lists.is_blank
            reason = _(
                "The list in “{column}” does not have one value for each of the {count} labels.",
                column=candidate.name,
                count=display.count(len(candidate.order)),
            )
            self._refuse(is_unfit, first, reason)
            return lists.blanked(is_unfit)
        if candidate.names_from is None:
            return lists
        names = lists_in(candidate.names_from)
        is_unfit = (lists.lengths != names.lengths) & ~lists.is_blank
        reason = unequal_lists(candidate.name, candidate.names_from)
        if is_unfit.all() and len(is_unfit) > 1:
            raise Problem(reason)
        self._refuse(is_unfit, first, reason)
        lists = lists.blanked(is_unfit)
        items = names.blanked(lists.is_blank).items
        return replace(lists, items=items, values=lists.items, separator=names.separator)

    def _unknown_rows(self, candidate: Candidate, names: FlatLists) -> Mask:
        """Return where the labels are unknown: by default at a missing list, but no empty `a|b`."""
        is_empty: Mask = names.lengths == 0
        if names.separator and candidate.blank_is_no is False:
            return is_empty
        if names.separator and not candidate.blank_is_no and (is_empty & ~names.is_blank).any():
            note = _(
                "An empty cell in “{column}” is a row that has no labels.", column=candidate.name
            )
            self._notes.append(note)
        return np.zeros_like(is_empty) if candidate.blank_is_no else names.is_blank

    def _label_indices(self, lists: FlatLists, column: str) -> tuple[tuple[str, ...], Ints]:
        """Return the labels that are named, and each item's index among them or past their end."""
        text = lists.items.cast(pl.String).fill_null("")
        spellings = text.unique().sort()
        limits.check_labels(len(spellings) // 4, column)
        names = [name and self._spell(name) for name in map(item_name, spellings)]
        indices = {name: index for index, name in enumerate(dict.fromkeys(filter(None, names)))}
        limits.check_labels(len(indices), column)
        codes = pl.Series([indices.get(name, len(indices)) for name in names], dtype=pl.Int16)
        return tuple(indices), text.replace_strict(spellings, codes).cast(pl.Int16).to_numpy()


def _on_all(masks: Iterable[Mask]) -> Mask:
    return np.asarray(np.all(list(masks), axis=0))


def unequal_lists(name: str, other: str) -> str:
    return _("The lists in “{one}” and “{other}” differ in length.", one=name, other=other)
