"""From the cells of each form to a `LabelBlock`. Nothing here guesses what a column is for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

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
from .flatten import FlatLists, item_name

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
"""One bad line has something wrong in each of a thousand labels' columns."""

Numbers = Callable[[pl.Series], tuple[Floats, Mask | None]]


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
    meanings = [_MEANINGS.get(fold(class_name(one)), _BAD) for one in spellings]
    return text.replace_strict(spellings, meanings, default=_BAD, return_dtype=pl.Int8).to_numpy()


def are_flags(cells: pl.Series) -> bool:
    """Whether nearly all say yes, no or nothing, so that any other is a slip."""
    codes = _codes(cells)
    filled, bad = np.count_nonzero(codes != NO_CLASS), np.count_nonzero(codes == _BAD)
    return bool(bad <= filled / 50 or (bad == 1 and filled > 3))


def _settled(codes: Sequence[Ints], name: str) -> tuple[list[Ints], tuple[str, ...]]:
    """-1 is "no" in place of 0, and "not known" beside it."""
    if all(one.max(initial=0) <= 1 for one in codes):
        return list(codes), ()
    has_zeros = any((one == 0).any() for one in codes)
    meanings = np.array([0, 1, NO_CLASS if has_zeros else 0, NO_CLASS, NO_CLASS], np.int8)
    notes: tuple[str, ...] = ()
    if has_zeros and any((one == _MINUS_ONE).any() for one in codes):
        notes = (_("In “{column}”, -1 is taken to mean that it is not known.", column=name),)
    return [meanings[one] for one in codes], notes


def _not_flags(table: Table, rows: Mask, column: str) -> list[Omission]:
    reason = _("“{column}” has something other than yes or no.", column=column)
    return list(bad_rows.omission(table, rows, column, reason))


def flag_columns(
    table: Table, name: str, columns: Mapping[str, str], blank_is_no: bool | None = None
) -> LabelBlock:
    """Unless it is said, a blank is "no" where no cell says so in any other way."""
    limits.check_labels(len(columns), name)
    codes = [_codes(table.cells[column]) for column in columns.values()]
    bad: list[Omission] = []
    for column, one in zip(columns.values(), codes, strict=True):
        if len(bad) < _SIMILAR_OMISSIONS and one.max() == _BAD:
            bad += _not_flags(table, one == _BAD, column)
    if blank_is_no is None:
        blank_is_no = not any(((one == 0) | (one == _MINUS_ONE)).any() for one in codes)
        blank_is_no &= any((one == NO_CLASS).any() for one in codes)
    if blank_is_no:
        codes = [np.maximum(one, 0) for one in codes]
    flags, notes = _settled(codes, name)
    if blank_is_no:
        notes = (_("“{column}” only ever says yes, so a blank is taken for no.", column=name),)
    blank = np.ones(table.cells.height, bool)
    for one in flags:
        blank &= one == NO_CLASS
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
    blank, doing = np.ones(parsed.table.cells.height, bool), _("Reading the scores")
    for done, (label, column) in enumerate(columns.items()):
        progress(doing, done / len(columns))
        values[label] = parsed.numbers(column)
        blank &= np.isnan(values[label])
        if len(bad) < _SIMILAR_OMISSIONS and parsed.text_among_numbers(column) is not None:
            bad += bad_rows.text_among_scores(parsed, column)
    return LabelBlock(name, "columns", tuple(columns.values()), values, False, blank, tuple(bad))


def as_keys(block: LabelBlock) -> LabelBlock:
    """For columns that were the keys of a mapping, which need not have them all, or any."""
    return block if block.bad else replace(block, is_sparse=True, blank=np.zeros_like(block.blank))


def _broken(table: Table, cells: FlatLists, column: str) -> list[Omission]:
    reason = _("“{column}” has something other than a whole list.", column=column)
    return list(bad_rows.omission(table, cells.is_broken, column, reason))


def _rows_with(cells: FlatLists, items: Mask | None) -> Mask:
    rows = np.zeros(len(cells.lengths), bool)
    if items is not None and items.any():
        rows[cells.rows[items]] = True
    return rows


def _text_among(table: Table, rows: Mask, column: str) -> list[Omission]:
    reason = _("There is text among the scores in “{column}”.", column=column)
    return list(bad_rows.omission(table, rows, column, reason))


def vectors(
    table: Table,
    name: str,
    columns: tuple[str, ...],
    cells: FlatLists,
    labels: Sequence[str],
    is_hard: bool,
    numbers: Numbers = guess_numbers,
) -> LabelBlock:
    """Lists with a place for each of `labels`."""
    limits.check_labels(len(labels), name)
    fits, notes = cells.lengths == len(labels), tuple[str, ...]()
    reason = _(
        "The list in “{column}” does not have one value for each of the {count} labels.",
        column=name,
        count=display.count(len(labels)),
    )
    bad = _broken(table, cells, columns[0])
    bad += bad_rows.omission(table, ~fits & ~cells.is_blank, columns[0], reason)
    flat: Ints | Floats
    if is_hard:
        codes = _codes(cells.items)
        bad += _not_flags(table, _rows_with(cells, codes == _BAD) & fits, columns[0])
        [flat], notes = _settled([codes], name)
    else:
        flat, junk = numbers(cells.items)
        bad += _text_among(table, _rows_with(cells, junk) & fits, columns[0])
    matrix = np.full((len(labels), len(fits)), NO_CLASS if is_hard else np.nan, flat.dtype)
    if fits.all():
        matrix[:] = flat.reshape(-1, len(labels)).T
    else:
        matrix[:, fits] = flat[fits[cells.rows]].reshape(-1, len(labels)).T
    blank = np.asarray((matrix == NO_CLASS if is_hard else np.isnan(matrix)).all(0))
    values = dict(zip(labels, matrix, strict=True))
    return LabelBlock(
        name, "vector", columns, values, is_hard, blank, tuple(bad), notes, is_by_position=True
    )


def _placed(
    cells: FlatLists, column: str, spell: Callable[[str], str], cell_bytes: int
) -> tuple[list[str], Ints]:
    """The labels that are named, and each item's place among them; past the end for none."""
    text = cells.items.cast(pl.String).fill_null("")
    spellings = text.unique().sort()
    if len(spellings) > 4 * limits.MOST_LABELS:
        limits.check_labels(len(spellings), column)
    names = [name and spell(name) for name in map(item_name, spellings)]
    places = {name: at for at, name in enumerate(dict.fromkeys(filter(None, names)))}
    limits.check_labels(len(places), column)
    limits.check_memory(2 * cell_bytes * len(places) * len(cells.lengths), column)
    codes = [places.get(name, len(places)) for name in names]
    if not codes:
        return [], np.zeros(0, np.int16)
    return list(places), text.replace_strict(spellings, codes, return_dtype=pl.Int16).to_numpy()


def names(
    table: Table, name: str, columns: tuple[str, ...], cells: FlatLists, spell: Callable[[str], str]
) -> LabelBlock:
    """Lists of the labels that apply, or mappings from labels to yes or no."""
    labels, places = _placed(cells, name, spell, 1)
    matrix = np.zeros((len(labels) + 1, len(cells.lengths)), np.int8)
    bad, notes = _broken(table, cells, columns[0]), tuple[str, ...]()
    if cells.values is None:
        matrix[places, cells.rows] = 1
    else:
        codes = _codes(cells.values)
        bad += _not_flags(table, _rows_with(cells, codes == _BAD), columns[0])
        [matrix[places, cells.rows]], notes = _settled([codes], name)
    matrix[:, cells.is_blank] = NO_CLASS
    if cells.separator and ((cells.lengths == 0) & ~cells.is_blank).any():
        notes = (_("An empty cell in “{column}” is a row that has no labels.", column=name),)
    values = dict(zip(labels, matrix, strict=False))
    return LabelBlock(
        name, "names", columns, values, True, cells.is_blank, tuple(bad), notes,
        separator=cells.separator,
    )  # fmt: skip


def mapping(
    table: Table,
    name: str,
    columns: tuple[str, ...],
    cells: FlatLists,
    spell: Callable[[str], str],
    numbers: Numbers = guess_numbers,
) -> LabelBlock:
    """Names, each with its score. Those that a row leaves out are NaN."""
    labels, places = _placed(cells, name, spell, 8)
    matrix = np.full((len(labels) + 1, len(cells.lengths)), np.nan)
    is_junk = np.zeros(len(cells.lengths), bool)
    if cells.values is not None:
        scores, junk = numbers(cells.values)
        matrix[places, cells.rows] = scores
        is_junk = _rows_with(cells, junk)
    matrix[:, is_junk] = np.nan
    bad = (*_broken(table, cells, columns[0]), *_text_among(table, is_junk, columns[0]))
    values = dict(zip(labels, matrix, strict=False))
    return LabelBlock(
        name, "mapping", columns, values, False, cells.is_blank | is_junk, bad, is_sparse=True
    )


def paired(
    table: Table,
    name: str,
    columns: tuple[str, ...],
    scores: FlatLists,
    names_from: str,
    named: FlatLists,
    spell: Callable[[str], str],
    numbers: Numbers = guess_numbers,
) -> LabelBlock:
    """A list of scores, for the labels that another list names."""
    differs = (scores.lengths != named.lengths) & ~scores.is_blank
    if differs.all() and len(differs) > 1:
        raise Problem(_unequal(name, names_from))
    usable = ~differs & ~scores.is_blank
    cells = FlatLists(
        np.where(usable, named.lengths, 0),
        named.items.filter(pl.Series(usable[named.rows])),
        ~usable,
        scores.is_broken,
        scores.items.filter(pl.Series(usable[scores.rows])),
    )
    block = mapping(table, name, columns, cells, spell, numbers)
    bad = (*block.bad, *bad_rows.omission(table, differs, columns[0], _unequal(name, names_from)))
    return replace(block, form="paired", bad=bad, names_from=names_from, separator=named.separator)


def _unequal(one: str, other: str) -> str:
    return _("The lists in “{one}” and “{other}” differ in length.", one=one, other=other)
