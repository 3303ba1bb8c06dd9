"""Excel and OpenDocument workbooks."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

import numpy as np
import polars as pl

from ...base import display
from ...base.arrays import Ints
from ...base.errors import Problem
from ...base.progress import Progress
from ...base.translation import _
from .. import limits
from ..conventions import is_conventional
from ..table import UNNAMED, Dialect, Table, pick_sheet, tidied, unique_names
from .column_types import typed
from .header import SAMPLE_ROWS, Header, find_header, is_number, mostly_numbers
from .sheet_xml import SheetXml, sheets_of, with_errors_as_text

if TYPE_CHECKING:
    from fastexcel import DType, ExcelReader

_KINDS: "tuple[DType, ...]" = "float", "duration", "boolean"
_TIMES = {pl.Date: "%F", pl.Time: "%T%.f", pl.Datetime: "%F %T%.f"}
_DAY = 86_400_000

SheetTables = dict[str, tuple[Header, pl.DataFrame]]
"""The header and the cells, as text, of each sheet that holds a table."""


def read_workbook(
    data: bytes,
    files: dict[str, bytes],
    name: str,
    sheet: str | None,
    dialect: Dialect,
    progress: Progress,
) -> Table:
    """The sheet named, or else the first that holds a table; `Table.sheets` has its rivals.

    `files` are those within `data`, if it is a zip archive.
    """
    import fastexcel  # slow to load

    try:
        sources = sheets_of(files)
        book = fastexcel.read_excel(with_errors_as_text(data, files))
        tables = _tables_by_sheet(book, sources, name, sheet, progress)
        shapes = {title: (top.conventional, cells.height) for title, (top, cells) in tables.items()}
        title, likely = pick_sheet(shapes, name, sheet)
        header, cells = tables[title]
        source = sources.get(title, SheetXml())
        loads = [cells, *(_load(book, title, kind, source) for kind in _KINDS)]
    except (fastexcel.FastExcelError, ParseError, LookupError, ValueError) as error:
        raise Problem(
            _(
                "{name} is not a workbook that can be read: it is damaged, has a password, or is "
                "another kind of archive. Save the table as .xlsx or .csv.",
                name=name,
            )
        ) from error
    names = [*header.cells, *[""] * cells.width][: cells.width]
    texts, numbers, spans, flags = (load[header.first_row :] for load in loads)
    texts.columns = unique_names(names)
    texts = pl.DataFrame(map(_as_written, texts, numbers, spans))
    columns = map(_in_own_type, texts, spans, flags) if dialect.is_verbatim else map(typed, texts)
    frame = pl.DataFrame(columns)
    table = Table(name, frame, np.arange(header.first_row, cells.height) + 1, kinds=frame.schema)
    if cells.width > 1:  # a lone column keeps its blanks, to be matched by order
        table = tidied(table, names, dialect.is_verbatim)
    named = dict(zip(map(int, cells.columns), frame.columns, strict=True))
    table = _with_uncalculated_blank(table, source, named, header.first_row)
    return replace(table, sheet=title, sheets=tuple(tables), likely_sheets=tuple(likely))


def _tables_by_sheet(
    book: "ExcelReader",
    sources: dict[str, SheetXml],
    name: str,
    sheet: str | None,
    progress: Progress,
) -> SheetTables:
    tables: SheetTables = {}
    for title in book.sheet_names:
        progress(_("Reading sheet {sheet}", sheet=title), None)
        source = sources.get(title, SheetXml())
        if problem := _too_spread_out(source, title, name):
            if sheet is None or sheet.casefold() == title.casefold():
                raise problem
            continue
        if book.load_sheet(title, n_rows=0).visible != "visible" and title != sheet:
            continue
        cells = _load(book, title, "string", source)
        head = cells.head(SAMPLE_ROWS).rows()
        rows = [[(cell or "").strip() for cell in row] for row in head]
        if header := find_header(rows) or _lone_header(rows):
            tables[title] = header, cells
    if any(cells.width > 1 for _header, cells in tables.values()):  # then the rest are notes
        tables = {title: table for title, table in tables.items() if table[1].width > 1}
    return tables


def _lone_header(rows: list[list[str]]) -> Header | None:
    """Return the header of a sheet with one column, conventionally named or of numbers alone."""
    cells = [row[0] for row in rows if len(row) == 1]
    top = next((index for index, cell in enumerate(cells) if cell), None)
    if top is None:
        return None
    if is_number(cells[top]):
        return Header([UNNAMED], top)
    is_named = is_conventional(cells[top]) and cells.count(cells[top]) == 1
    return Header([cells[top]], top + 1) if is_named or mostly_numbers(cells[top + 1 :]) else None


def _load(book: "ExcelReader", title: str, kind: "DType", source: SheetXml) -> pl.DataFrame:
    """Load a sheet as one type, with each column named by its index in the sheet.

    A cell that is merged down several rows gives its value to each.
    """
    sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes=kind)
    frame = sheet.to_polars().rename(
        {c.name: str(c.absolute_index) for c in sheet.selected_columns}
    )
    origins = defaultdict[str, Ints](lambda: np.arange(frame.height))
    for column, top, bottom in source.merged_down:
        origins[str(column)][top : bottom + 1] = top
    return frame.with_columns(frame[c].gather(rows) for c, rows in origins.items() if c in frame)


def _as_written(text: pl.Series, numbers: pl.Series, spans: pl.Series) -> pl.Series:
    """Return a column as text, so that 007 stays so, but in full where a number was rounded."""
    is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    text, ticks = text.zip_with(~is_rounded, numbers.cast(pl.String)), spans.to_physical()
    # Dates, times and durations are all spans since 1900, and only their sizes tell them apart.
    if ((ticks % _DAY == 0) & (ticks > 0)).all():
        return text.zip_with(spans.is_null(), text.str.head(10))
    hours = spans.dt.total_hours().cast(pl.String).str.zfill(2)
    clock = hours + ticks.cast(pl.Datetime("ms")).dt.to_string(":%M:%S%.f")
    return text.zip_with(spans.is_null(), clock) if ticks.is_between(0, 999 * _DAY).all() else text


def _in_own_type(text: pl.Series, spans: pl.Series, flags: pl.Series) -> pl.Series:
    """Return a column in the type that all its cells have. A cell of text gives no flag or span."""
    readings = []
    if flags.count() == text.count():
        truths = text.replace_strict({"true": True, "false": False}, default=None)
        readings = [truths, *(text.cast(kind, strict=False) for kind in (pl.Int64, pl.Float64))]
    elif spans.count() == text.count():
        readings = [text.str.strptime(kind, form, strict=False) for kind, form in _TIMES.items()]
    return next((cells for cells in readings if cells.count() == text.count() > 0), text)


def _too_spread_out(source: SheetXml, title: str, name: str) -> Problem | None:
    """Return the refusal of a huge, nearly empty sheet, which would be read as a full grid."""
    rows, columns, filled = source.extent()
    if not limits.is_too_sparse(rows, columns, filled):
        limits.check_memory(64 * rows * columns, name)
        return None
    return Problem(
        _(
            "Sheet “{sheet}” of {name} is almost empty, yet has cells as far as row {row} and "
            "column {column}. Delete the stray cells beyond its table.",
            sheet=title,
            name=name,
            row=display.count(rows),
            column=display.count(columns),
        )
    )


def _with_uncalculated_blank(
    table: Table, source: SheetXml, names: dict[int, str], first_row: int
) -> Table:
    """Blank the formulas that have no results, and mark their columns. Titles and totals are fine.

    `names` are those of the table's columns, by their indices in the sheet.
    """
    totals = {int(line) for omission in table.omitted for line in omission.lines}
    uncalculated, rows = dict[str, str](), defaultdict[str, list[int]](list)
    for column, row, cell in source.uncalculated():
        if row > first_row and row not in totals:
            name = names.get(column, f"column {column - min(names) + 1}")
            rows[name].append(row)
            uncalculated[name] = uncalculated.get(name) or _(
                "{name} has formulas that were never calculated, the first in cell {cell}. "
                "Open it in a spreadsheet program, recalculate it and save it.",
                name=table.name,
                cell=cell,
            )
    if not uncalculated:
        return table
    if uncalculated.keys() >= set(table.columns):
        raise Problem(next(iter(uncalculated.values())))
    frame = table.frame.with_columns(pl.lit(None, pl.String).alias(name) for name in uncalculated)
    for name in table.names & rows.keys():
        is_formula = pl.Series(np.isin(table.lines, rows[name]))
        frame = frame.with_columns(table.frame[name].set(is_formula, None))
    table = replace(table, cells=frame, unreadable=uncalculated)
    if frame.width - len(uncalculated) == 1:
        return table
    # Formulas are often filled down past the last row.
    return table.without(frame.select(pl.all_horizontal(pl.all().is_null())).to_series())
