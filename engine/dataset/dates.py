"""A column as days of the calendar. A time counts on the day that its own clock showed.

A Unix time has no clock of its own, and counts in UTC.
"""

import re
from dataclasses import dataclass
from datetime import date
from weakref import WeakKeyDictionary

import polars as pl

from ..base.arrays import Ints, Mask
from ..base.errors import Problem
from ..base.translation import _
from .columns import Columns
from .periods import EPOCH

_NO_DAY = -(2**31)
_CALENDAR = (date.min - EPOCH).days, (date.max - EPOCH).days
_LEAST_SHARE = 0.9
"""The share of filled cells that must be dates. The rest, such as "unknown", are missing."""
_UNIX_DAYS = (date(1990, 1, 1) - EPOCH).days, (date(2050, 1, 1) - EPOCH).days
_TIME_NAME = re.compile(
    r"(?i)time|unix|epoch|fecha|(?<![a-z])(date|day|ts|dt|t|utc|at|when|created|updated)(?![a-z])"
)
_MONTH_NAMES = (
    "jan ene", "feb", "mar", "apr abr", "may", "jun", "jul", "aug ago", "sep", "oct", "nov",
    "dec dic",
)  # fmt: skip
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WORD = f"(?:{'|'.join(_MONTHS)})[a-z]*[.]?"
_YEAR_FIRST = "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}"
_YEAR_LAST = "[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"
_IN_WORDS = f"(?:[0-9]{{1,2}}[- ]{_WORD}|{_WORD} [0-9]{{1,2}}),?[- ][0-9]{{4}}"
_MONTH_ONLY = "[0-9]{4}-(?:0[1-9]|1[0-2])"
_DATE = rf"(?i)^\s*({_YEAR_FIRST}|{_YEAR_LAST}|{_IN_WORDS}|{_MONTH_ONLY})(?:\s*$|,?[T ]\s*[0-9])"


class AmbiguousDates(Problem):
    """Raised where it is not clear whether the day or the month comes first."""


class DayOrMonth(AmbiguousDates):
    """Raised where every date reads either way, which `Columns.date_order` would settle."""


@dataclass(frozen=True, eq=False)
class Dates:
    days: Ints
    """Each row's day, counted from `EPOCH`; meaningless where it has no date."""
    is_known: Mask
    has_days: bool = True
    """False if only months are written, which stand here as their first days."""


_READ: WeakKeyDictionary[Columns, dict[str, Dates]] = WeakKeyDictionary()
"""A cache: text is slow to parse, and every filter and model asks for the same column."""


def holds_dates(columns: Columns, name: str) -> bool:
    """Whether a sample of the column reads as dates."""
    cells = columns.sample[name]
    if cells.dtype in (pl.Date, pl.Datetime):
        return True
    if cells.dtype.is_numeric():
        return _ticks_a_day(cells) is not None
    if cells.dtype != pl.String:
        return False
    texts = cells.str.strip_chars().replace("", None).drop_nulls()
    return len(texts) > 0 and texts.str.contains(_DATE).sum() >= _LEAST_SHARE * len(texts)


def needs_date_order(columns: Columns, name: str) -> bool:
    """Whether a sample of the column reads both day first and month first."""
    cells = columns.sample[name]
    if columns.date_order or cells.dtype != pl.String or not holds_dates(columns, name):
        return False
    try:
        _from_text(cells, None)
    except AmbiguousDates as ambiguity:
        return isinstance(ambiguity, DayOrMonth)
    return False


def dates_in(columns: Columns, name: str) -> Dates:
    """Parse a column that `holds_dates`. Raises `AmbiguousDates` rather than guess."""
    cache = _READ.setdefault(columns, {})
    if name not in cache:
        cells, has_days = columns.cells(name), True
        if cells.dtype.is_temporal():
            numbers = cells.dt.date().cast(pl.Int64)
        elif cells.dtype.is_numeric():
            ticks = _ticks_a_day(columns.sample[name])
            times = cells.cast(pl.Float64)
            numbers = (times.set(times <= 0, None) / ticks).floor().cast(pl.Int64, strict=False)
        else:
            numbers, has_days = _from_text(cells, columns.date_order)
        days = numbers.fill_null(_NO_DAY).to_numpy()
        cache[name] = Dates(days, (days >= _CALENDAR[0]) & (days <= _CALENDAR[1]), has_days)
    return cache[name]


def _ticks_a_day(cells: pl.Series) -> int | None:
    """Return the unit of a column of Unix times, or `None` if it is not one.

    Amounts and ids can be as large, so its name must speak of time too.
    """
    times = cells.cast(pl.Float64).drop_nans().drop_nulls()
    if times.is_empty() or not _TIME_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", cells.name)):
        return None
    for ticks in 86_400, 86_400 * 10**3, 86_400 * 10**6, 86_400 * 10**9:  # seconds to nanoseconds
        if (times / ticks).is_between(*_UNIX_DAYS).sum() >= _LEAST_SHARE * len(times):
            return ticks
    return None


def _from_text(cells: pl.Series, order: str | None) -> tuple[pl.Series, bool]:
    written = cells.str.extract(_DATE)
    distinct: list[str] = written.drop_nulls().unique().sort().to_list()
    is_day_first = _is_day_first(cells.name, distinct, order)
    days = pl.Series([_day_of(text, is_day_first) for text in distinct], dtype=pl.Int64)
    numbers = written.replace_strict(pl.Series(distinct, dtype=pl.String), days, default=None)
    return numbers.cast(pl.Int64), not all(re.fullmatch(_MONTH_ONLY, text) for text in distinct)


def _numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]+", text)]


def _is_day_first(column: str, texts: list[str], order: str | None) -> bool:
    """Whether the day comes first, by the dates that read only one way, or else by `order`."""
    year_last = [text for text in texts if re.fullmatch(_YEAR_LAST, text)]
    readings = {text: (_day_of(text, True), _day_of(text, False)) for text in year_last}
    differing = {text: both for text, both in readings.items() if both[0] != both[1]}
    day_first = [text for text, both in differing.items() if both[1] is None]
    month_first = [text for text, both in differing.items() if both[0] is None]
    if day_first and month_first:
        raise AmbiguousDates(
            _(
                "“{column}” has the day first in {one} and the month first in {other}. To go by "
                "time, write its dates year first, as in 2026-01-31.",
                column=column,
                one=day_first[0],
                other=month_first[0],
            )
        )
    if differing and not day_first and not month_first:
        if order:
            return order == "day"
        raise DayOrMonth(
            _(
                "In “{column}”, nothing tells whether {date} has the day or the month first.",
                column=column,
                date=next(iter(differing)),
            )
        )
    return bool(day_first)


def _day_of(text: str, is_day_first: bool) -> int | None:
    """Return the day's number from `EPOCH`, or `None` if the calendar has no such day."""
    numbers = _numbers_in(text)
    if word := re.search("[a-z]{3}", text.casefold()):
        month, (day, year) = _MONTHS.get(word[0], 0), numbers
    elif len(numbers) == 2:
        (year, month), day = numbers, 1
    elif re.fullmatch(_YEAR_FIRST, text):
        year, month, day = numbers
    elif is_day_first:
        day, month, year = numbers
    else:
        month, day, year = numbers
    try:
        return (date(year, month, day) - EPOCH).days
    except ValueError:
        return None
