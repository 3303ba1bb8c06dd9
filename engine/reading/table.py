"""A file's cells, before anything is known about what they mean."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import and_
from pathlib import Path

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints
from ..base.errors import Problem
from ..base.numerals import Mark, evident_mark
from ..base.spelling import compact, find_name
from ..base.translation import _
from ..dataset.cells import Cells, FileCells, sample_of, unread, whole
from ..dataset.columns import cell_text
from ..dataset.dataset import Omission
from .ambiguities import Answer, Question, question
from .conventions import SUMMARY_ROWS
from .scan import Scan


@dataclass(frozen=True)
class Dialect:
    """What is known about how a text file is written. The rest is detected."""

    separator: str | None = None
    encoding: str | None = None
    is_verbatim: bool = False
    """Whether cells stay as the file has them, for rows that are to be written out again."""
    expected: tuple[str, ...] = ()
    """Names that the header is known to hold."""
    holds_lists: bool = False
    """Whether cells are known to be lists, so one line of JSON Lines is a row, not columns."""


GUESSED = Dialect()
UNNAMED = "column 1"


@dataclass(frozen=True, eq=False)
class Table:
    """A file's cells, with where they came from and which rows could not be read."""

    name: str
    cells: Cells
    row_numbers: Ints | range
    """Each row's number in the file, from 1. Most tables never need them listed."""
    unit: str = "row"
    """What `row_numbers` counts."""
    malformed: tuple[Omission, ...] = ()
    """Rows that could not be read, and are left out only on request."""
    omitted: tuple[Omission, ...] = ()
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    """The sheets that hold a table, if it is from a workbook."""
    likely_sheets: tuple[str, ...] = ()
    """The sheets that look most like predictions."""
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """Why each column whose cells cannot be read is blank in `frame`, and has no role."""
    dialect: Dialect | None = None
    """The dialect that it was read with, if it is text."""
    separator: str | None = None
    """The separator that it turned out to have."""
    path: Path | None = None
    stamp: tuple[tuple[int, int], ...] = ()
    """The size and time of the file when it was read."""
    labels_from: "Table | None" = None
    """The second file, of labels or of negatives, once it has been joined on."""
    joined_by: str | None = None
    joined: Mapping[str, str] = field(default_factory=dict)
    """The columns from the second file, each with the name that it had there."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """The file's own columns, each with its name as the file spells it."""
    kinds: Mapping[str, pl.DataType] = field(default_factory=dict)
    """The types of the file's own columns, before lists and structs were spread."""
    scan: Scan | None = None
    """All its rows, if they are left in an engine and `cells` are only a sample."""

    @staticmethod
    def of(frame: Cells, name: str) -> "Table":
        return Table(name, frame, range(1, frame.height + 1))

    @cached_property
    def lines(self) -> Ints:
        numbers = self.row_numbers
        if isinstance(numbers, range):
            return np.arange(numbers.start, numbers.stop, dtype=np.uint32)
        return numbers

    @property
    def frame(self) -> pl.DataFrame:
        """Every column, which may have to be read. `cells[name]` reads only one."""
        return whole(self.cells)

    @property
    def columns(self) -> list[str]:
        return self.cells.columns

    @cached_property
    def names(self) -> frozenset[str]:
        """The columns as a set, for quick look-up."""
        return frozenset(self.columns)

    @property
    def all_sheets(self) -> tuple[str, ...]:
        """The sheets that `ReadOptions.sheet` picks from: its own, or else its labels' file's."""
        return self.sheets or (self.labels_from.sheets if self.labels_from else ())

    @property
    def sample(self) -> pl.DataFrame:
        return sample_of(self.cells)

    @cached_property
    def decimal_mark(self) -> Mark | None:
        return evident_mark(self.sample)

    @cached_property
    def renamed(self) -> dict[str, str]:
        """The joined columns that were renamed because their names were taken."""
        return {name: original for name, original in self.joined.items() if name != original}

    def find(self, name: str, field: str) -> str:
        """Return the column that a loosely spelt name stands for, or ask for `field` again."""
        column = find_name(name, self.columns)
        if column is None:
            text = _(
                "{name} has no column “{column}”. It has {columns}.",
                name=self.name,
                column=name,
                columns=display.listing(self.columns, 30),
            )
            raise question(text, field)
        return column

    def find_all(self, name: str, field: str) -> list[str]:
        """Return the column as `find` does, or all those that such a list was spread over."""
        if name in self.cells:
            return [name]
        prefix = f"{name.casefold()}["
        spread = [column for column in self.columns if column.casefold().startswith(prefix)]
        return spread or [self.find(name, field)]

    def ask_for_sheet(self, *answers: Answer | str) -> Question:
        text = _(
            "Several sheets of {name} could be meant: {sheets}.",
            name=self.name,
            sheets=display.listing(self.likely_sheets),
        )
        return question(text, *answers)

    def check_readable(self, columns: Iterable[str], field: str) -> None:
        """Ask for `field` again if one of the columns cannot be read."""
        for column in columns:
            if column in self.unreadable:
                raise question(self.unreadable[column], field)

    def preview(self, columns: Sequence[str], rows: int = 20) -> list[list[str]]:
        head = self.cells.head(rows)
        cells = zip(*(head[name].to_list() for name in columns), strict=True)
        return [[cell_text(cell) for cell in row] for row in cells]

    def without(self, unwanted: pl.Series) -> "Table":
        if not unwanted.any():
            return self
        wanted = ~unwanted
        cells, row_numbers = self.frame.filter(wanted), self.lines[wanted.to_numpy()]
        return replace(self, cells=cells, row_numbers=row_numbers)


def unique_names(header: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for number, cell in enumerate(header, 1):
        name = given = " ".join(cell.split()) or ("index" if number == 1 else f"column {number}")
        if name.startswith("^") and name.endswith("$"):  # which Polars would take for a pattern
            name += " "
        while name in names:
            seen[given] += 1
            name = f"{given} ({seen[given] + 1})"
        names[name] = None
    return list(names)


def pick_sheet(
    shapes: Mapping[str, tuple[int, int]], name: str, sheet: str | None
) -> tuple[str, list[str]]:
    """Return which of a file's tables to read, and all those that could hold the predictions.

    `shapes` has each table's number of conventional names and of rows, by its title.
    """
    likely = [title for title, (names, _rows) in shapes.items() if names > 1]
    likely = likely or [title for title, (names, _rows) in shapes.items() if names]
    # A short summary may have better names than the data that it is about.
    longest = max((shapes[title][1] for title in likely), default=0)
    rivals = likely + [title for title, (_names, rows) in shapes.items() if rows > longest]
    if not rivals:
        raise Problem(
            _("{name} is empty, or has no sheet with a table of two columns or more.", name=name)
        )
    matching = (title for title in shapes if title.casefold() == (sheet or "").casefold())
    title = rivals[0] if sheet is None else next(matching, None)
    if title is None:
        raise Problem(
            _(
                "{name} has no table on a sheet “{sheet}”. Choose one of {sheets}.",
                name=name,
                sheet=sheet,
                sheets=display.listing(shapes),
            )
        )
    return title, sorted(rivals, key=lambda rival: -shapes[rival][1])  # data before its codebook


def name_for_values(cells: pl.Series) -> str:
    """Return a name for a lone unnamed column. Whole numbers and words could be anything."""
    numbers = cells.cast(pl.Float64, strict=False)
    is_score = numbers.count() == cells.count() and (numbers.drop_nans() % 1 > 0).any()
    return "score" if is_score else UNNAMED


def tidied(
    table: Table, header: Sequence[str], is_verbatim: bool = False, last: pl.DataFrame | None = None
) -> Table:
    """Drop repeats of the header and, unless verbatim, empty rows and columns and totals.

    A table with columns still unread comes with its `last` row, and is read whole only if it may
    have something to tidy.
    """
    table, cells = (
        replace(table, headings=dict(zip(table.columns, header, strict=True))),
        table.cells,
    )
    if isinstance(cells, FileCells) and last is not None:  # whose unnamed columns have been read
        has_empty = any(not column.count() for column in cells.first)
        if not (has_empty or _title_of_total(last.row(0, named=True)) or _ends_in_sums(cells)):
            return table
    frame = table.frame
    unnamed = [name for name, cell in zip(frame.columns, header, strict=True) if not cell.strip()]
    empty = {name for name in unnamed if frame[name].null_count() == frame.height}
    frame = pl.DataFrame([column for column in frame if is_verbatim or column.name not in empty])
    table = replace(table, cells=frame)
    if frame.is_empty():
        return table
    if not is_verbatim and all(column.has_nulls() for column in frame):
        table = table.without(frame.select(pl.all_horizontal(pl.all().is_null())).to_series())
    named = [column for column in table.frame if column.name not in unnamed]
    if {column.dtype for column in named} == {pl.String()}:
        heading = "(?i)^[\ufeff ]*{}[\ufeff ]*$".format
        repeats = (column.str.contains(heading(pl.escape_regex(column.name))) for column in named)
        if (is_repeat := next(repeats)).any():  # one column nearly always tells
            table = table.without(reduce(and_, repeats, is_repeat).fill_null(False))
    return table if is_verbatim else _without_totals(table)


def _title_of_total(row: Mapping[str, object]) -> tuple[str, str] | None:
    """The column and text of a row's first cell, if that is such as "Total"."""
    name, cell = next(((name, cell) for name, cell in row.items() if cell is not None), ("", 0))
    return (name, cell) if isinstance(cell, str) and compact(cell) in SUMMARY_ROWS else None


def _without_totals(table: Table) -> Table:
    titles: list[str] = []
    for row in table.frame[1:].tail(len(SUMMARY_ROWS)).reverse().iter_rows(named=True):
        if (title := _title_of_total(row)) is None:
            break
        name, cell = title
        if (table.frame[name] == cell).sum() > 1:  # a class may be "average"
            break
        titles.insert(0, cell)
    if not titles and _ends_in_sums(table.frame):
        titles = [", ".join(map(cell_text, table.frame.row(-1)))]
    if not titles:
        return table
    end = -len(titles)
    totals = Omission(_("The row sums up those above."), table.lines[end:], pl.Series(titles))
    cells, row_numbers = table.frame[:end], table.row_numbers[:end]
    return replace(table, cells=cells, row_numbers=row_numbers, omitted=(totals,))


def _ends_in_sums(cells: Cells) -> bool:
    """Whether the last row holds totals, though it has no title or one in another language."""
    if cells.height < 10:
        return False
    sums, later = 0, set(unread(cells))
    numeric = [column.name for column in cells.head(1) if column.dtype.is_numeric()]
    for name in sorted(numeric, key=later.__contains__):  # the first column nearly always tells
        column = cells[name]
        if column.dtype.is_numeric() and (last := column[-1]) is not None:
            above = column[:-1]
            total = above.sum()
            if math.isclose(last, total, rel_tol=1e-4) and (above < last / 2).all():
                sums += 1
            elif not math.isclose(last * above.count(), total, rel_tol=1e-2):  # a mean
                return False
    return sums > 0
