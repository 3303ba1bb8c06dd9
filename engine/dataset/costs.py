"""Reading a column that holds each row's own cost."""

from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, Mask
from ..base.errors import Problem
from ..base.numerals import evident_mark, read_numbers
from ..base.spelling import MISSING_NUMBERS
from ..base.translation import _, ngettext
from .columns import Columns

_CURRENCY = r"[A-Z]{0,3}\p{Sc}|[A-Z]{3}"
"""A sign such as € or R$, or a code such as USD."""
_BEFORE = rf"^(?<sign>[-−]?)(?<currency>{_CURRENCY})\s*(?<number>[-−]?[.,]?[0-9].*)$"
_AFTER = rf"^(?<sign>[-−]?)(?<number>[.,]?[0-9].*?)\s*(?<currency>{_CURRENCY})$"
_MOST_CANDIDATES = 100
_LARGEST = 1e100  # leaves room to weight and add them

_read: WeakKeyDictionary[Columns, dict[str, Floats]] = WeakKeyDictionary()
"""A cache: text is slow to parse, and every model, split and slice asks for the same column."""


def find_cost_column(columns: Columns, name: str) -> str:
    try:
        return columns.find(name)
    except Problem as problem:
        text = _("A cost must be a number, or a column of the data.")
        raise Problem(f"{text} {problem}") from None


def costs_in(columns: Columns, name: str) -> Floats:
    """Return each row's cost; NaN where the cell is blank, negative or not an amount."""
    column = find_cost_column(columns, name)
    cache = _read.setdefault(columns, {})
    if column not in cache:
        amounts = _amounts(columns.cells(column), columns)
        cache[column] = np.where((amounts >= 0) & (amounts < _LARGEST), amounts, np.nan)
    return cache[column]


def cost_candidates(columns: Columns) -> list[str]:
    """The spare columns that mostly hold amounts, going by a sample of their cells."""

    def holds_amounts(cells: pl.Series) -> bool:
        if not (cells.dtype.is_numeric() or cells.dtype == pl.String):
            return False
        try:
            amounts = _amounts(cells, None)
        except Problem:  # to pick it is to be told what is wrong
            return True
        return bool((amounts >= 0).sum() > (~_is_blank(cells)).sum() / 2)

    return [
        name
        for name in columns.spare[:_MOST_CANDIDATES]
        if holds_amounts(columns.sample[name].drop_nulls().head(200))
    ]


def why_no_costs(columns: Columns, name: str, rows: Ints, class_name: str) -> str:
    """Explain why `costs_in` gave NaN on these rows, which are of one class."""
    column = columns.find(name)
    cells = columns.cells(column, rows)
    wrong = np.flatnonzero(~_is_blank(cells))
    if len(wrong):
        return ngettext(
            "A cost must be an amount of zero or more, but in {n} row of the class “{name}” the "
            "column “{column}” has “{cell}”. Mend it, or filter it out.",
            "A cost must be an amount of zero or more, but in {n} rows of the class “{name}” the "
            "column “{column}” has values such as “{cell}”. Mend them, or filter them out.",
            len(wrong),
            n=display.count(len(wrong)),
            name=class_name,
            column=column,
            cell=display.shorten(columns.texts(column, [int(rows[wrong[0]])])[0]),
        )
    return ngettext(
        "The cost in “{column}” is blank in {n} row of the class “{name}”. Fill it in, with 0 if "
        "the error is free, or filter it out.",
        "The cost in “{column}” is blank in {n} rows of the class “{name}”. Fill them in, with 0 "
        "if the error is free, or filter them out.",
        len(rows),
        n=display.count(len(rows)),
        name=class_name,
        column=column,
    )


def _is_blank(cells: pl.Series) -> Mask:
    if cells.dtype == pl.String:
        is_blank = cells.str.strip_chars().str.to_lowercase().is_in(MISSING_NUMBERS)
    else:
        is_blank = cells.is_nan() if cells.dtype.is_float() else cells.is_null()
    return np.asarray(is_blank.fill_null(True).to_numpy())


def _amounts(cells: pl.Series, among: Columns | None) -> Floats:
    """Parse amounts of money. The columns of `among` settle an ambiguous decimal mark."""
    if cells.dtype != pl.String:
        return read_numbers(cells)[0]
    mark = evident_mark(among.sample) if among else None
    return read_numbers(_without_currency(cells), mark)[0]


def _without_currency(cells: pl.Series) -> pl.Series:
    if not cells.str.contains(_CURRENCY).any():
        return cells
    cells, currencies = cells.str.strip_chars(), set[str]()
    for pattern in (_BEFORE, _AFTER):
        parts = cells.str.extract_groups(pattern).struct.unnest()
        currencies |= set(parts["currency"].drop_nulls().unique())
        cells = cells.zip_with(parts["number"].is_null(), parts["sign"] + parts["number"])
    if len(currencies) > 1:
        text = _(
            "The costs in “{column}” are in several currencies ({currencies}). Convert them to "
            "one.",
            column=cells.name,
            currencies=display.listing(sorted(currencies), 4),
        )
        raise Problem(text)
    return cells
