"""Read the cells of each form as a `LabelBlock`. Nothing here guesses what a column is for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ...base import display
from ...base.arrays import Floats, Ints, Mask
from ...base.errors import Problem
from ...base.numerals import guess_numbers
from ...base.progress import Progress, silent
from ...base.spelling import GAP_OR_CLASS, fold
from ...base.translation import _
from ...dataset.dataset import Omission
from ...dataset.model import NO_CLASS
from .. import limits
from ..classes import class_name
from ..conventions import NO_WORDS, YES_WORDS
from ..parsed import ParsedTable
from ..resolve import bad_rows
from ..table import Table
from .block import LabelBlock
from .flatten import FlatLists, flatten, item_name

_MINUS_ONE, _BAD = 2, 3
"""What a flag may be until its whole block is known, besides 1, 0 and `NO_CLASS`."""
_MEANINGS = {
    **dict.fromkeys((*YES_WORDS, "positive", "pos", "present", "+", "x", "✓"), 1),
    **dict.fromkeys((*NO_WORDS, "negative", "neg", "absent"), 0),
    **dict.fromkeys((*GAP_OR_CLASS, "", "-100"), NO_CLASS),
    "-1": _MINUS_ONE,
}
_MOST_SPELLINGS = 200
_SIMILAR_OMISSIONS = 3
"""The most omissions to list, since one bad line spoils each of a thousand labels' columns."""

Spell = Callable[[str], str]


def _codes(cells: pl.Series) -> Ints:
    if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
        if cells.dtype == pl.Boolean or cells.dtype.is_integer():
            whole = cells.to_numpy() if not cells.has_nulls() else None
            if whole is not None and whole.min(initial=0) >= 0 and whole.max(initial=0) <= 1:
                return whole.astype(np.int8)  # the usual case
        values = cells.cast(pl.Float64).to_numpy()
        kinds = [values == 1, values == 0, values == -1, np.isnan(values) | (values == -100)]
        return np.select(kinds, [1, 0, _MINUS_ONE, NO_CLASS], _BAD).astype(np.int8)
    if cells.dtype != pl.String:
        return np.full(len(cells), _BAD, np.int8)
    text = cells.fill_null("")
    spellings = text.unique(maintain_order=True).head(_MOST_SPELLINGS)
    meanings = [_MEANINGS.get(fold(class_name(spelling)), _BAD) for spelling in spellings]
    return text.replace_strict(spellings, meanings, default=_BAD, return_dtype=pl.Int8).to_numpy()


def are_flags(cells: pl.Series) -> bool:
    """Whether nearly all say yes, no or nothing, so that any other is a slip."""
    codes = _codes(cells)
    filled, bad = np.count_nonzero(codes != NO_CLASS), np.count_nonzero(codes == _BAD)
    return bool(bad <= filled / 50 or (bad == 1 and filled > 3))


def _resolve_minus_one(codes: Sequence[Ints], name: str) -> tuple[list[Ints], tuple[str, ...]]:
    """Return flags and a note: -1 means "no" where there is no 0, and otherwise "not known"."""
    if all(column.max(initial=0) <= 1 for column in codes):
        return list(codes), ()
    has_zeros = any((column == 0).any() for column in codes)
    meanings = np.array([0, 1, NO_CLASS if has_zeros else 0, NO_CLASS, NO_CLASS], np.int8)
    notes: tuple[str, ...] = ()
    if has_zeros and any((column == _MINUS_ONE).any() for column in codes):
        notes = (_("In “{column}”, -1 is taken to mean that it is not known.", column=name),)
    return [meanings[column] for column in codes], notes


def _not_flags(table: Table, rows: Mask, column: str) -> list[Omission]:
    reason = _("“{column}” has something other than yes or no.", column=column)
    return bad_rows.omission(table, rows, column, reason)


def flag_columns(
    table: Table, name: str, columns: Mapping[str, str], blank_is_no: bool | None = None
) -> LabelBlock:
    """Read a column of yes and no for each label. By default a blank is "no" if no cell says so."""
    limits.check_labels(len(columns), name)
    codes = [_codes(table.cells[column]) for column in columns.values()]
    bad: list[Omission] = []
    for column, column_codes in zip(columns.values(), codes, strict=True):
        if len(bad) < _SIMILAR_OMISSIONS and column_codes.max() == _BAD:
            bad += _not_flags(table, column_codes == _BAD, column)
    is_inferred = blank_is_no is None
    if blank_is_no is None:
        blank_is_no = not any(((column == 0) | (column == _MINUS_ONE)).any() for column in codes)
        blank_is_no &= any((column == NO_CLASS).any() for column in codes)
    if blank_is_no:
        codes = [np.maximum(column, 0) for column in codes]
    flags, notes = _resolve_minus_one(codes, name)
    if blank_is_no and is_inferred:
        notes = (_("“{column}” only ever says yes, so a blank is taken for no.", column=name),)
    blank = np.ones(table.cells.height, bool)
    for label_flags in flags:
        blank &= label_flags == NO_CLASS
    values = dict(zip(columns, flags, strict=True))
    return LabelBlock(
        name,
        "columns",
        tuple(columns.values()),
        values,
        True,
        blank,
        tuple(bad),
        notes,
        blank_is_no=blank_is_no,
    )


def score_columns(
    parsed: ParsedTable, name: str, columns: Mapping[str, str], progress: Progress = silent
) -> LabelBlock:
    limits.check_labels(len(columns), name)
    values, bad = {}, list[Omission]()
    blank, message = np.ones(parsed.table.cells.height, bool), _("Reading the scores")
    for done, (label, column) in enumerate(columns.items()):
        progress(message, done / len(columns))
        values[label] = parsed.numbers(column)
        blank &= np.isnan(values[label])
        if len(bad) < _SIMILAR_OMISSIONS and parsed.text_among_numbers(column) is not None:
            bad += bad_rows.text_among_scores(parsed, column)
    return LabelBlock(name, "columns", tuple(columns.values()), values, False, blank, tuple(bad))


def as_sparse(block: LabelBlock) -> LabelBlock:
    """Return columns that were the keys of a mapping as sparse: a row may lack some, or all."""
    return block if block.bad else replace(block, is_sparse=True, blank=np.zeros_like(block.blank))


@dataclass(frozen=True, eq=False)
class ListColumn:
    """A column whose cells are lists or mappings, to be read as a block in one of their forms."""

    table: Table
    name: str
    columns: tuple[str, ...]
    """The table's column, or the several that the lists were spread over."""
    separator: str | None = None
    read_numbers: Callable[[pl.Series], tuple[Floats, Mask | None]] = guess_numbers

    @cached_property
    def lists(self) -> FlatLists:
        return flatten([self.table.cells[column] for column in self.columns], self.separator)

    def as_vectors(self, labels: Sequence[str], is_hard: bool) -> LabelBlock:
        """Read lists that have one position for each of `labels`."""
        table, name, first, lists = self.table, self.name, self.columns[0], self.lists
        limits.check_labels(len(labels), name)
        fits, notes = lists.lengths == len(labels), tuple[str, ...]()
        reason = _(
            "The list in “{column}” does not have one value for each of the {count} labels.",
            column=name,
            count=display.count(len(labels)),
        )
        bad = self._broken(lists) + bad_rows.omission(table, ~fits & ~lists.is_blank, first, reason)
        flat: Ints | Floats
        if is_hard:
            codes = _codes(lists.items)
            bad += _not_flags(table, lists.rows_with(codes == _BAD) & fits, first)
            [flat], notes = _resolve_minus_one([codes], name)
        else:
            flat, is_text = self.read_numbers(lists.items)
            bad += bad_rows.text_on_rows(table, lists.rows_with(is_text) & fits, first)
        matrix = np.full((len(labels), len(fits)), NO_CLASS if is_hard else np.nan, flat.dtype)
        if fits.all():
            matrix[:] = flat.reshape(-1, len(labels)).T
        else:
            matrix[:, fits] = flat[fits[lists.rows]].reshape(-1, len(labels)).T
        blank = np.asarray((matrix == NO_CLASS if is_hard else np.isnan(matrix)).all(0))
        values = dict(zip(labels, matrix, strict=True))
        block = LabelBlock(name, "vector", self.columns, values, is_hard, blank, tuple(bad), notes)
        return replace(block, is_by_position=True)

    def as_names(self, spell: Spell, blank_is_no: bool | None = None) -> LabelBlock:
        """Read lists of the labels that apply, or mappings from labels to yes or no.

        By default a missing list is unknown, and empty `a|b` text has no labels.
        """
        name, lists = self.name, self.lists
        labels, indices = _label_indices(lists, name, spell, cell_bytes=1)
        matrix = np.zeros((len(labels) + 1, len(lists.lengths)), np.int8)
        bad, notes = self._broken(lists), tuple[str, ...]()
        if lists.values is None:
            matrix[indices, lists.rows] = 1
        else:
            codes = _codes(lists.values)
            bad += _not_flags(self.table, lists.rows_with(codes == _BAD), self.columns[0])
            [matrix[indices, lists.rows]], notes = _resolve_minus_one([codes], name)
        blank = lists.is_blank & (not blank_is_no)
        if lists.separator and blank_is_no is False:
            blank = lists.lengths == 0
        matrix[:, blank] = NO_CLASS
        if lists.separator and blank_is_no is None and ((lists.lengths == 0) & ~blank).any():
            notes = (_("An empty cell in “{column}” is a row that has no labels.", column=name),)
        values = dict(zip(labels, matrix, strict=False))
        block = LabelBlock(name, "names", self.columns, values, True, blank, tuple(bad), notes)
        return replace(block, separator=lists.separator)

    def as_mapping(self, spell: Spell) -> LabelBlock:
        """Read mappings from labels to scores. A label that a row leaves out scores NaN."""
        return self._mapping(self.lists, spell)

    def as_paired(self, names: "ListColumn", spell: Spell) -> LabelBlock:
        """Read lists of scores for the labels that `names` lists on the same row."""
        scores, labels = self.lists, names.lists
        differs = (scores.lengths != labels.lengths) & ~scores.is_blank
        reason = unequal_lists(self.name, names.name)
        if differs.all() and len(differs) > 1:
            raise Problem(reason)
        usable = ~differs & ~scores.is_blank
        pairs = FlatLists(
            np.where(usable, labels.lengths, 0),
            labels.items.filter(pl.Series(usable[labels.rows])),
            ~usable,
            scores.is_broken,
            scores.items.filter(pl.Series(usable[scores.rows])),
        )
        block = replace(self._mapping(pairs, spell), form="paired", names_from=names.name)
        bad = (*block.bad, *bad_rows.omission(self.table, differs, self.columns[0], reason))
        return replace(block, bad=bad, separator=labels.separator)

    def _mapping(self, lists: FlatLists, spell: Spell) -> LabelBlock:
        labels, indices = _label_indices(lists, self.name, spell, cell_bytes=8)
        matrix = np.full((len(labels) + 1, len(lists.lengths)), np.nan)
        has_text = np.zeros(len(lists.lengths), bool)
        if lists.values is not None:
            matrix[indices, lists.rows], is_text = self.read_numbers(lists.values)
            has_text = lists.rows_with(is_text)
        matrix[:, has_text] = np.nan
        bad = (*self._broken(lists), *bad_rows.text_on_rows(self.table, has_text, self.columns[0]))
        values, blank = dict(zip(labels, matrix, strict=False)), lists.is_blank | has_text
        return LabelBlock(
            self.name, "mapping", self.columns, values, False, blank, bad, is_sparse=True
        )

    def _broken(self, lists: FlatLists) -> list[Omission]:
        reason = _("“{column}” has something other than a whole list.", column=self.columns[0])
        return bad_rows.omission(self.table, lists.is_broken, self.columns[0], reason)


def _label_indices(
    lists: FlatLists, column: str, spell: Spell, cell_bytes: int
) -> tuple[list[str], Ints]:
    """Return the labels that are named, and each item's index among them (past the end if none)."""
    text = lists.items.cast(pl.String).fill_null("")
    spellings = text.unique().sort()
    if len(spellings) > 4 * limits.MOST_LABELS:
        limits.check_labels(len(spellings), column)
    names = [name and spell(name) for name in map(item_name, spellings)]
    indices = {name: index for index, name in enumerate(dict.fromkeys(filter(None, names)))}
    limits.check_labels(len(indices), column)
    limits.check_memory(2 * cell_bytes * len(indices) * len(lists.lengths), column)
    codes = [indices.get(name, len(indices)) for name in names]
    if not codes:
        return [], np.zeros(0, np.int16)
    return list(indices), text.replace_strict(spellings, codes, return_dtype=pl.Int16).to_numpy()


def unequal_lists(name: str, other: str) -> str:
    return _("The lists in “{one}” and “{other}” differ in length.", one=name, other=other)
