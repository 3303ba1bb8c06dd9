"""Days, weeks, months, quarters and years. A day is its number, counted from 1 January 1970."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal, get_args

import numpy as np

from ..base.arrays import Ints
from ..base.errors import Problem
from ..base.translation import _

Every = Literal["day", "week", "month", "quarter", "year"]
EVERY: tuple[Every, ...] = get_args(Every)

EPOCH = date(1970, 1, 1)
_SINCE_MONDAY = EPOCH.weekday()
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_LONGEST_SPAN: dict[Every, int] = {"day": 42, "week": 210, "month": 1830, "quarter": 5480}
"""The most days that each period is the default for: at most 60 of it, and 6 of the next."""
_NAME = re.compile(r"([0-9]{4})(?:-(?:W([0-9]{2})|Q([1-4])|([0-9]{2})(?:-([0-9]{2}))?))?", re.I)


def read_every(text: str) -> Every:
    for every in EVERY:
        if every == text:
            return every
    raise Problem(
        _("“{text}” is no period. Use one of {names}.", text=text, names=", ".join(EVERY))
    )


def usual_every(span: int) -> Every:
    """Return the default period for dates that lie up to that many days apart."""
    return next((every for every, most in _LONGEST_SPAN.items() if span <= most), "year")


def period_numbers(days: Ints, every: Every) -> Ints:
    """Return each day's period as a number; consecutive periods have consecutive numbers."""
    if every == "day":
        return days
    if every == "week":
        return (days + _SINCE_MONDAY) // 7
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    return months // _MONTHS[every]


@dataclass(frozen=True)
class Period:
    every: Every
    number: int

    @staticmethod
    def named(name: str) -> "Period | None":
        """Parse `2026-02-03`, `2026-W06`, `2026-02`, `2026-Q1` or `2026`, or return `None`."""
        if not (match := _NAME.fullmatch(name)):
            return None
        year, week, quarter, month, day = (int(part) if part else None for part in match.groups())
        assert year is not None
        every: Every
        try:
            if week is not None:
                every, start = "week", date.fromisocalendar(year, week, 1)
            elif quarter is not None:
                every, start = "quarter", date(year, 3 * quarter - 2, 1)
            elif month is None:
                every, start = "year", date(year, 1, 1)
            elif day is None:
                every, start = "month", date(year, month, 1)
            else:
                every, start = "day", date(year, month, day)
        except ValueError:
            return None
        return Period(every, int(period_numbers(np.array([(start - EPOCH).days]), every)[0]))

    @property
    def first_day(self) -> int:
        if self.every == "day":
            return self.number
        if self.every == "week":
            return 7 * self.number - _SINCE_MONDAY
        month: Any = np.datetime64(self.number * _MONTHS[self.every], "M")
        return int(month.astype("datetime64[D]").astype(np.int64))

    @property
    def name(self) -> str:
        """The ISO 8601 name. A week starts on Monday, and is in the year of its Thursday."""
        start = EPOCH + timedelta(self.first_day)
        match self.every:
            case "day":
                return start.isoformat()
            case "week":
                year, week, _day = start.isocalendar()
                return f"{year:04}-W{week:02}"
            case "month":
                return f"{start.year:04}-{start.month:02}"
            case "quarter":
                return f"{start.year:04}-Q{(start.month + 2) // 3}"
        return f"{start.year:04}"
