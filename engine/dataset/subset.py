"""Which rows are judged. These are rules, not lists, so they can be saved and used on new data."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal, cast

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints, Mask
from ..base.errors import Problem
from ..base.numerals import guess_numbers
from ..base.spelling import find_name
from ..base.translation import N_, _, ngettext
from .columns import Columns
from .dataset import Dataset
from .dates import dates_in, holds_dates
from .grouping import MISSING, as_keys, as_texts
from .periods import Period, period_numbers
from .ranges import Ranges

Operator = Literal["=", "!=", "<", "<=", ">", ">=", "no number"]

SYMBOLS: dict[Operator, str] = {"=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_DATE = r"^[0-9]{4}-[0-9]{2}(-[0-9]{2}.*)?$"
_PERIOD = r"[0-9]{4}-[0-9]{2}(-[0-9]{2})?"
"""A month or a day, which matches the days or the times within it."""


@dataclass(frozen=True)
class Filter:
    """A condition on one column."""

    column: str
    operator: Operator
    values: tuple[str, ...] = ()
    """The values that `=` accepts or `!=` refuses, or the one number or date to compare with.

    On a column of dates, a value may be a period, and "no number" stands for no date.
    """
    match_case: bool = False
    reads_ranges: bool = False
    """Whether `90+` counts as a number. Comparisons saved by release 2.0 do not say so."""
    is_on_length: bool = False
    """Whether it is about the number of characters in each cell."""

    @staticmethod
    def parse(text: str, columns: Columns) -> "Filter":
        """Parse `site=north`, `age>=65` and the like. A column's name may hold such signs too."""
        plain = text.replace("≥", ">=").replace("≤", "<=").replace("≠", "!=")
        signs = list(re.finditer(r"[<>!=]=|[<>=]", plain))
        if not signs:
            raise Problem(
                _("“{text}” is not a filter. Write one like site=north or age>=65.", text=text)
            )
        # "age>" passes for "age" when punctuation is ignored, so the exact name goes first.
        exact = (sign for sign in signs if plain[: sign.start()].strip() in columns.names)
        sign = next(exact, signs[0])
        name, written = plain[: sign.start()].strip(), cast(Operator, sign[0].replace("==", "="))
        length = None if name in columns.names else re.fullmatch(r"length\((.+)\)", name)
        column = columns.find(length[1] if length else name)
        condition = Filter.of(column, written, plain[sign.end() :], is_option=True)
        return replace(condition, is_on_length=bool(length))

    @staticmethod
    def of(column: str, operator: Operator, typed: str, is_option: bool = False) -> "Filter":
        """Return the filter for a value as a user types it."""
        value = typed.strip()
        if operator in _ORDERS and not (re.match(_DATE, value) or Period.named(value)):
            value = display.exact(display.read_number(value, "number", is_option=is_option))
        return Filter(column, operator, (value or MISSING,), reads_ranges=operator in _ORDERS)

    @property
    def subject(self) -> str:
        return _("length of {column}", column=self.column) if self.is_on_length else self.column

    def describe(self) -> str:
        if self.operator == "no number":
            return f"{self.subject} = {MISSING}"
        values = display.listing(self.values, 4)
        if self.operator in _ORDERS and not re.match(_DATE, values):
            values = display.localised(values)
        return f"{self.subject} {SYMBOLS[self.operator]} {values}"

    def members(self, columns: Columns) -> Mask:
        """Return which rows meet the condition."""
        column = columns.find(self.column)
        if (by_date := self._by_date(columns, column)) is not None:
            return by_date
        cells = lengths_of(columns.cells(column)) if self.is_on_length else columns.cells(column)
        if self.operator in ("=", "!="):
            is_equal = is_among(cells, self.values, self.match_case or columns.match_case)
            return is_equal if self.operator == "=" else ~is_equal
        if self.operator == "no number":
            return np.isnan(Ranges.of(cells, self.reads_ranges).low)
        compare, [limit] = _ORDERS[self.operator], self.values
        is_date = re.match(_DATE, limit)
        if is_date and not cells.dtype.is_numeric():  # they sort as text, and a day holds its hours
            texts = as_texts(cells).str.replace("T", " ").str.replace(r"^.{10}$", "$0 00:00:00")
            start = texts.str.slice(0, len(limit))
            is_met = texts.str.contains(_DATE) & compare(start, limit.replace("T", " "))
            return np.asarray(is_met.to_numpy())
        if is_date or ("-" in limit and Period.named(limit)):
            raise no_periods(column)
        return Ranges.of(cells, self.reads_ranges).meet(compare, float(limit))

    def undecided(self, columns: Columns) -> Mask | None:
        """Return the rows left out because their cells, such as `90+` or `unknown`, do not tell."""
        column = columns.find(self.column)
        is_text = not self.is_on_length and columns.cells(column).dtype == pl.String
        if self.operator not in _ORDERS or not is_text:
            return None
        [limit] = self.values
        if holds_dates(columns, column):
            if not Period.named(limit):
                return None
            is_filled = as_texts(columns.cells(column)) != MISSING
            return np.asarray(is_filled.to_numpy() & ~dates_in(columns, column).is_known)
        if re.match(_DATE, limit):
            return None
        numbers = Ranges.of(columns.cells(column), self.reads_ranges)
        return numbers.undecided(_ORDERS[self.operator], float(limit))

    def _by_date(self, columns: Columns, column: str) -> Mask | None:
        """Return the rows in the periods, or `None` unless these are dates and periods."""
        periods = [period for value in self.values if (period := Period.named(value))]
        if self.is_on_length or len(periods) < len(self.values) or not holds_dates(columns, column):
            return None
        dates = dates_in(columns, column)
        if self.operator == "no number":
            return ~dates.is_known
        compare, is_met = _ORDERS.get(self.operator, operator.eq), np.zeros_like(dates.is_known)
        for period in periods:
            is_met |= compare(period_numbers(dates.days, period.every), period.number)
        is_met &= dates.is_known
        return ~is_met if self.operator == "!=" else is_met


def no_periods(column: str) -> Problem:
    text = N_("“{column}” does not hold dates such as 2026-01-31, so it has no periods.")
    return Problem(_(text, column=column))


def lengths_of(cells: pl.Series) -> pl.Series:
    return as_texts(cells).replace(MISSING, "").str.len_chars()


def on_lengths(filters: Sequence[Filter]) -> tuple[Filter, ...]:
    return tuple(replace(condition, is_on_length=True) for condition in filters)


def is_among(cells: pl.Series, values: Sequence[str], match_case: bool = False) -> Mask:
    """Return which cells are one of these values, or within one that is a month or a day."""
    distinct, wanted = cells.unique(), pl.Series(values, dtype=pl.String)
    keys = as_keys(as_texts(distinct), match_case)
    is_wanted = keys.is_in(as_keys(wanted, match_case).implode())
    if cells.dtype.is_numeric() or _have_fixed_decimals(distinct):  # so that 0.10 finds 0.1
        numbers = guess_numbers(wanted)[0]
        exact = numbers[np.abs(numbers) < 2**53]  # past that, several ids are one float
        is_wanted |= pl.Series(np.isin(guess_numbers(distinct)[0], exact))
    is_wanted |= (keys + " 00:00:00").is_in(wanted.implode())  # a day is also its midnight
    for period in (value for value in values if re.fullmatch(_PERIOD, value)):
        is_wanted |= keys.str.contains(f"(?i)^{period}[-T ][0-9]")
    return cells.is_in(distinct.filter(is_wanted).implode(), nulls_equal=True).to_numpy()


def _have_fixed_decimals(cells: pl.Series) -> bool:
    """Whether text is of numbers that are all padded to one number of decimals."""
    if cells.dtype != pl.String:
        return False
    decimals = cells.str.extract(r"^-?(?:0|[1-9][0-9]*)\.([0-9]+)$").str.len_bytes()
    return 2 * decimals.count() > cells.count() and decimals.drop_nulls().n_unique() == 1


@dataclass(frozen=True)
class Subset:
    """The rows of one split, or of all, that meet every filter."""

    split: str | None = None
    filters: tuple[Filter, ...] = ()

    @staticmethod
    def headline(dataset: Dataset) -> "Subset":
        return Subset(dataset.split.headline if dataset.split else None)

    def narrowed(self, dataset: Dataset, *filters: Filter) -> "Subset":
        """Return the subset with more filters. One on the split's column replaces the split."""
        subset, split = self, dataset.split
        for condition in filters:
            if split and condition.column == split.groups.column:
                is_single = condition.operator == "=" and len(condition.values) == 1
                chosen = find_name(condition.values[0], split.names) if is_single else None
                subset = replace(subset, split=chosen)
                if chosen:
                    continue
            if condition not in subset.filters:
                subset = replace(subset, filters=(*subset.filters, condition))
        return subset

    def without(self, *filters: Filter) -> "Subset":
        kept = (condition for condition in self.filters if condition not in filters)
        return replace(self, filters=tuple(kept))

    def in_split(self, dataset: Dataset, name: str | None) -> "Subset":
        """Return the same filters in another split, or with `None` in all of them."""
        column = dataset.split.groups.column if dataset.split else None
        kept = (condition for condition in self.filters if condition.column != column)
        return Subset(name, tuple(kept))

    def for_tuning(self, dataset: Dataset) -> "Subset":
        """The rows on which a rule is fitted while these are judged."""
        if dataset.split is None:
            return self
        if dataset.split.for_tuning is None:
            raise Problem(_("A rule is never fitted on training rows, and there are no others."))
        return self.in_split(dataset, dataset.split.for_tuning)

    def rows(self, dataset: Dataset) -> Ints | None:
        """Return the row indices in ascending order; `None` for all."""
        masks = [condition.members(dataset.columns) for condition in self.filters]
        if self.split is not None and dataset.split:
            groups = dataset.split.groups
            masks.append(groups.codes == groups.names.index(self.split))
        return np.flatnonzero(reduce(np.logical_and, masks)) if masks else None

    def describe_undecided(self, dataset: Dataset) -> Iterator[str]:
        """Yield a sentence for each filter that leaves out rows which might meet it."""
        for condition in self.filters:
            if (is_undecided := condition.undecided(dataset.columns)) is None:
                continue
            rows = np.flatnonzero(is_undecided)
            if (others := self.without(condition).rows(dataset)) is not None:
                rows = np.intersect1d(rows, others, assume_unique=True)
            if len(rows):
                cells = dataset.columns.cells(dataset.columns.find(condition.column), rows[:1000])
                yield ngettext(
                    "{count} row is left out, as it cannot be told whether {filter}: {values}.",
                    "{count} rows are left out, as it cannot be told whether {filter}: {values}.",
                    dataset.size(rows),
                    count=display.count(dataset.size(rows)),
                    values=display.listing((f"“{cell}”" for cell in cells.unique().sort()), 4),
                    filter=condition.describe(),
                )

    def describe(self) -> str:
        """Return its conditions in words; empty for all rows."""
        split = [] if self.split is None else [_("split = {name}", name=self.split)]
        return ", ".join(split + [condition.describe() for condition in self.filters])


ALL_ROWS = Subset()
