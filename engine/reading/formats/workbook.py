"""Excel and OpenDocument workbooks."""

import re
import zipfile
from dataclasses import replace
from io import BytesIO

import fastexcel
import numpy as np
import polars as pl

from ...base import display
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from .. import limits
from ..table import Table, tidied, unique_names
from .header import SAMPLE_ROWS, Header, find_header


def read_workbook(data: bytes, name: str, sheet: str | None, progress: Progress) -> Table:
    """The sheet named, or else the first that holds a table; `Table.sheets` has its rivals."""
    try:
        if zipfile.is_zipfile(BytesIO(data)):
            _check_size(data, name)
        book = fastexcel.read_excel(data)
        found: dict[str, tuple[Header, pl.DataFrame]] = {}
        for title in book.sheet_names:
            progress(_("Reading sheet {sheet}", sheet=title), None)
            if book.load_sheet(title, n_rows=0).visible != "visible" and title != sheet:
                continue
            cells = _load(book, title, "string")
            head = cells.head(SAMPLE_ROWS).rows()
            if header := find_header([[(cell or "").strip() for cell in row] for row in head]):
                found[title] = header, cells
        likely = [title for title, (header, _cells) in found.items() if header.conventional > 1]
        likely = likely or [title for title in found if found[title][0].conventional]
        # A short summary may have better names than the data that it is about.
        longest = max((found[title][1].height for title in likely), default=0)
        rivals = likely + [title for title in found if found[title][1].height > longest]
        if not rivals:
            raise Problem(
                _(
                    "{name} is empty, or has no sheet with a table of two columns or more.",
                    name=name,
                )
            )
        matching = (title for title in found if title.casefold() == (sheet or "").casefold())
        title = rivals[0] if sheet is None else next(matching, "")
        if not title:
            raise Problem(
                _(
                    "{name} has no table on a sheet “{sheet}”. Choose one of {sheets}.",
                    name=name,
                    sheet=sheet,
                    sheets=display.listing(found),
                )
            )
        header, cells = found[title]
        numbers = _load(book, title, "float")
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise Problem(
            _(
                "{name} is not a workbook that can be read: it is damaged, has a password, or is "
                "another kind of archive. Save the table as .xlsx or .csv.",
                name=name,
            )
        ) from error
    names = [*header.cells, *[""] * cells.width][: cells.width]
    columns = [
        _exact(text[header.first_row :], number[header.first_row :]).alias(column)
        for text, number, column in zip(cells, numbers, unique_names(names), strict=True)
    ]
    table = Table(name, pl.DataFrame(columns), np.arange(header.first_row, cells.height) + 1)
    return replace(
        tidied(table, names), sheet=title, sheets=tuple(found), likely_sheets=tuple(rivals)
    )


def _load(book: fastexcel.ExcelReader, title: str, kind: fastexcel.DType) -> pl.DataFrame:
    return book.load_sheet(title, header_row=None, skip_rows=0, dtypes=kind).to_polars()


def _exact(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """Read as text, numbers come back rounded, so take those from the numeric reading."""
    is_number = text.cast(pl.Float64, strict=False).is_not_null() & numbers.is_not_null()
    if (is_number | text.is_null()).all():
        return numbers
    return numbers.cast(pl.String).str.strip_suffix(".0").zip_with(is_number, text)


def _check_size(data: bytes, name: str) -> None:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        parts = archive.infolist()
        limits.check_unpacked(len(data), sum(part.file_size for part in parts), name)
        # A sheet is read as a full grid, however few of its cells are used.
        for part in (part for part in parts if "worksheets/" in part.filename):
            with archive.open(part) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                limits.check_memory(64 * _column_number(corner[1]) * int(corner[2]), name)


def _column_number(letters: bytes) -> int:
    """1 for A, 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
