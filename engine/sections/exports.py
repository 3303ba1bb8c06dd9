"""Tables that leave Limen, as files or on the clipboard."""

import gzip
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from io import BytesIO
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from ..analysis.analysis import Analysis
from ..analysis.decider import Namer
from ..base.cores import in_parallel
from ..base.errors import Problem
from ..base.files import replacing
from ..base.progress import Progress, silent
from ..base.translation import _, in_english
from ..dataset.subset import ALL_ROWS
from ..metrics.counts import CELLS
from ..metrics.registry import LISTED
from ..reading.formats.columnar import without_offset
from ..reading.formats.in_blocks import Report, slices_of
from ..reading.new_rows import read_output
from ..reading.options import ReadOptions
from ..reading.score_source import ScoreSource
from ..reading.table import Table, unique_names

ENDINGS = ".csv, .tsv, .csv.gz, .parquet, .jsonl, .xlsx"
TYPED_ENDINGS = ".parquet", ".xlsx", ".jsonl", ".jsonl.gz"
_EXCEL_FORMATS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
_AS_TEXT = {"strings_to_formulas": False, "strings_to_urls": False}
_FORMULA = r"^\s*[=+@-]|^[\t\r]"
_COMMAND = r"^\s*(?:=|[+@-].*[(|!])"
"""The formulas that could do something. A class such as + or -ve is none."""
_NUMBER = r"^\s*[-+]?([0-9][0-9.,]*|[.,][0-9]+)([eE][-+]?[0-9]+)?\s*%?\s*$"


def check_table_name(path: Path) -> None:
    if path.suffix.lower() in (".xls", ".xlsm", ".ods", ".json", ".ndjson", ".limen"):
        raise Problem(_("A table is written as one of {endings}.", endings=ENDINGS))


def write_table(
    frame: pl.DataFrame, path: Path, inputs: Iterable[Path] = (), progress: Progress = silent
) -> None:
    """Write a table in the format that its name ends in, and gzip text if that is `.gz`."""
    report = partial(progress, _("Writing {name}", name=path.name))
    write_blocks((block for _start, block in slices_of(frame, report)), path, inputs, report)


def write_blocks(
    blocks: Iterator[pl.DataFrame],
    path: Path,
    inputs: Iterable[Path],
    report: Report,
    source: Table | None = None,
) -> None:
    """Write a table as its blocks come. If they end in an error, no file is written or changed.

    Delimited text is for a spreadsheet, unless it is to be written as its `source` was.
    """
    check_table_name(path)
    name = path.name.lower()
    with replacing(path, inputs) as file:
        if name.endswith(".parquet"):
            _write_parquet(blocks, file)
        elif name.endswith(".xlsx"):
            file.write(_as_workbook(blocks, report))
        else:
            is_packed = name.endswith(".gz")
            with gzip.GzipFile("", "wb", 6, file, 0) if is_packed else nullcontext(file) as out:
                out.writelines(in_parallel(partial(_encoded, name, source), enumerate(blocks)))
        report(1)  # a last chance to cancel


def _write_parquet(blocks: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    first = next(blocks)
    try:
        register_io_source(lambda *_: chain([first], blocks), schema=first.schema).sink_parquet(
            file
        )
    except pl.exceptions.ComputeError as error:  # as which Polars reports a full disk
        if code := re.search(r"os error ([0-9]+)", str(error)):
            raise OSError(int(code[1]), os.strerror(int(code[1]))) from error
        raise


def _encoded(name: str, source: Table | None, block: tuple[int, pl.DataFrame]) -> bytes:
    """Return a numbered block of rows as JSON Lines or delimited text, by the file's name."""
    is_first, rows = block[0] == 0, block[1]
    if name.endswith(TYPED_ENDINGS):
        columns = {cells.name: _as_cells(cells, nests=True) for cells in rows}
        return pl.DataFrame(columns).write_ndjson().encode()
    separator = source.separator if source and source.separator in (";", "|") else ","
    text = as_text(rows, "\t" if ".tsv" in Path(name).suffixes else separator, is_first, source)
    # Without the mark, Excel takes accents for the local code page.
    is_marked = is_first and (source is None or separator == ";") and not text.isascii()
    return text.encode("utf-8-sig" if is_marked else "utf-8")


def as_text(
    frame: pl.DataFrame, separator: str = "\t", has_header: bool = True, source: Table | None = None
) -> str:
    """Return delimited text with no formula; or, from a `source`, with none that could do harm."""
    formula = _COMMAND if source else _FORMULA
    names = _defused(pl.Series(frame.columns), formula)
    columns = zip(names if source else unique_names(names), frame, strict=True)
    return pl.DataFrame({name: _defused(cells, formula) for name, cells in columns}).write_csv(
        separator=separator,
        include_header=has_header,
        decimal_comma=bool(source and separator != "," and source.decimal_mark == "comma"),
        datetime_format="%F %T%.f" if source and source.sheet else None,
        time_format="%T%.f",
    )


class _Exact(float):
    """A number that is written in full. At XlsxWriter's 16 digits it may cross a threshold."""

    def __format__(self, _spec: str) -> str:
        return repr(self)


def _as_workbook(blocks: Iterator[pl.DataFrame], report: Report) -> bytes:
    """Return an .xlsx file, made row by row because Polars' `write_excel` cannot be cancelled."""
    import xlsxwriter  # slow to load

    frame = next(blocks)
    while frame.height < 2**20 and (block := next(blocks, None)) is not None:
        frame = frame.vstack(block)
    if frame.height >= 2**20 or frame.width > 2**14:
        raise Problem(_("Excel holds only 1,048,576 rows of 16,384 columns. Use .csv or .parquet."))
    columns, file = [_as_excel_cells(_as_cells(cells)) for cells in frame], BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, **_AS_TEXT})
        book.use_zip64()
        sheet = book.add_worksheet()
        for index, kind in enumerate(cells.dtype for cells in columns):
            shown = "0" if kind.is_integer() else _EXCEL_FORMATS.get(type(kind), "General")
            sheet.set_column(index, index, 20, book.add_format({"num_format": shown}))
        sheet.write_row(0, 0, frame.columns)
        for number, row in enumerate(zip(*columns, strict=True), 1):
            if number % 500 == 0:
                report(number / frame.height)
            sheet.write_row(number, 0, map(_as_excel_value, row))
        book.close()
    return file.getvalue()


def _as_excel_value(cell: object) -> object:
    if not isinstance(cell, float):
        return cell
    return _Exact(cell) if math.isfinite(cell) else str(cell)


def _as_excel_cells(cells: pl.Series) -> pl.Series:
    """Return a column as text if Excel would lose its digits, its time zone or its far dates."""
    kind = cells.dtype
    long = cells.filter(cells.str.len_bytes() >= 2**15) if kind == pl.String else ()
    if any(len(text.encode("utf-16-le")) >= 2**16 for text in long):
        text = _("“{column}” has a cell longer than Excel's 32,767 characters.", column=cells.name)
        raise Problem(text)
    if kind in (pl.Date, pl.Datetime):
        is_lost = getattr(kind, "time_zone", "") or (~cells.dt.year().is_between(1901, 9999)).any()
    else:
        is_exact = kind.is_integer() or kind.is_decimal()
        is_lost = is_exact and (cells.to_physical().cast(pl.Float64).abs() >= 1e15).any()
    return cells.cast(pl.String) if is_lost else cells


def _as_cells(cells: pl.Series, nests: bool = False) -> pl.Series:
    """Return a column in a type that delimited text can hold, or with `nests` that JSON can."""
    if isinstance(cells.dtype, pl.BaseExtension):
        return _as_cells(cells.ext.storage(), nests)
    has_bytes = "Binary" in str(cells.dtype)
    if has_bytes or cells.dtype == pl.Duration or (cells.dtype.is_nested() and not nests):
        texts = [None if cell is None else str(cell) for cell in cells.to_list()]
        return pl.Series(cells.name, texts, pl.String)
    if isinstance(cells.dtype, pl.Datetime) and (cells.dtype.time_zone or "")[:1] in ("+", "-"):
        clock = without_offset(cells).dt.to_string("%Y-%m-%dT%H:%M:%S%.f")
        return clock + cells.dtype.time_zone
    return cells.cast(pl.String) if cells.dtype in (pl.Categorical, pl.Enum) else cells


def _defused(cells: pl.Series, formula: str) -> pl.Series:
    cells = _as_cells(cells)
    if cells.dtype != pl.String:
        return cells
    texts = cells.alias("")  # Polars takes a name such as ^a.*$ for a pattern
    if not (is_formula := texts.str.contains(formula)).any():
        return cells
    is_formula &= ~texts.str.contains(_NUMBER)
    return ("'" + texts).zip_with(is_formula.fill_null(False), texts).alias(cells.name)


def all_thresholds(analysis: Analysis) -> pl.DataFrame:
    """Return the matrix and the metrics at every distinct score."""
    if analysis.is_hard:
        raise Problem(_("Hard predictions have no thresholds."))
    thresholds = analysis.ranking.thresholds()
    counts = analysis.ranking.at(thresholds)
    columns = {"threshold": thresholds} | {cell: getattr(counts, cell) for cell in CELLS}
    keys = [metric.key for metric in LISTED] + ["f_beta"] * bool(analysis.conditions.beta)
    columns |= {key: analysis.conditions.figure(key, counts) for key in keys}
    if analysis.conditions.has_costs:
        losses = analysis.sample.row_costs(analysis.conditions).losses(counts)
        columns["total_cost"] = analysis.conditions.total_cost(counts, losses)
    table = pl.DataFrame(columns, nan_to_null=True)
    if analysis.conditions.prevalence is not None:
        table = table.with_columns(assumed_prevalence=pl.lit(analysis.conditions.prevalence))
    if analysis.label is not None:
        table = table.with_columns(label=pl.lit(analysis.label))
    if analysis.subset != ALL_ROWS:
        with in_english():
            table = table.with_columns(rows=pl.lit(analysis.subset.describe()))
    return table


def all_predictions(analysis: Analysis, source: ScoreSource) -> pl.DataFrame:
    """Return the table as read, or only the judged rows if a split or a filter is in force.

    Each row has the decision of the model in view, even if it was left out for want of a label.
    """
    dataset, subset, decider = analysis.dataset, analysis.subset, analysis.decider
    dataset.check_has_rows()
    columns, model, frame = dataset.columns, analysis.sample.model, dataset.columns.frame
    if subset != ALL_ROWS:
        rows = subset.rows(dataset)
        frame, model = columns.take(rows), model.on_rows(rows)
    elif columns.rows is not None:
        options = ReadOptions(decimal=source.decimal)
        model = read_output(Table.of(frame, dataset.name), source, dataset.classes, options).model
    frame = decider.decide(model).beside(frame)
    if len(dataset.models) == 1:
        return frame
    column = Namer(frame.columns).marked("decided_by")
    return frame.with_columns(pl.lit(analysis.name).alias(column))
