"""Tables that leave Limen, as files or on the clipboard."""

import gzip
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl

from ..analysis.analysis import Analysis
from ..analysis.decider import Namer
from ..base.errors import Problem
from ..base.files import replacing
from ..base.progress import Progress, silent
from ..base.translation import _, in_english
from ..dataset.subset import ALL_ROWS
from ..metrics.counts import CELLS
from ..metrics.registry import LISTED
from ..reading.formats.column_types import typed
from ..reading.formats.columnar import without_offset
from ..reading.new_rows import read_output
from ..reading.options import ReadOptions
from ..reading.score_source import ScoreSource
from ..reading.table import Table, unique_names

_BATCH_CELLS = 2_000_000
_FORMULA = r"^\s*[=+@-]|^[\t\r]"
_COMMAND = r"^\s*=|^\s*[+@-].*[(|!]"
"""The formulas that could do something. A class such as + or -ve is none."""
_NUMBER = r"^\s*[-+]?([0-9][0-9.,]*|[.,][0-9]+)([eE][-+]?[0-9]+)?\s*%?\s*$"


def check_table_name(path: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".json", ".jsonl", ".limen"):
        text = _(
            "Tables are written as .csv, .tsv, .csv.gz or .parquet, not {ending}.",
            ending=path.suffix,
        )
        raise Problem(text)


def write_table(
    frame: pl.DataFrame, path: Path, inputs: Iterable[Path] = (), progress: Progress = silent
) -> None:
    """Write Parquet, TSV or CSV by the name's ending, and gzip it if that is `.gz`."""
    _write(frame, path, inputs, progress, _for_a_spreadsheet)


def write_as_read(
    frame: pl.DataFrame,
    file_width: int,
    is_text: bool,
    path: Path,
    inputs: Iterable[Path],
    progress: Progress = silent,
) -> None:
    """Write a table for a program: no cell changes, but for text that a spreadsheet would run.

    The first `file_width` columns came from a file. With `is_text` that had no types, so Parquet
    is given some.
    """

    def encoded(rows: pl.DataFrame, separator: str, is_first: bool) -> bytes:
        names = _defused(pl.Series(rows.columns), _COMMAND)
        columns = [
            _defused(cells, _COMMAND).alias(name) for cells, name in zip(rows, names, strict=True)
        ]
        text = _side_by_side(columns).write_csv(separator=separator, include_header=is_first)
        return text.encode()

    is_typed = is_text and path.suffix.lower() == ".parquet"
    _write(with_numbers(frame, file_width) if is_typed else frame, path, inputs, progress, encoded)


def with_numbers(frame: pl.DataFrame, file_width: int) -> pl.DataFrame:
    """Cast any of the first `file_width` columns that plainly hold numbers, unlike an id of 007."""
    columns = frame.get_columns()
    numbers = (typed(c) if c.dtype == pl.String else c for c in columns[:file_width])
    return _side_by_side([*numbers, *columns[file_width:]])


def _side_by_side(columns: list[pl.Series]) -> pl.DataFrame:
    """Return a frame, built by name so that Polars makes up none for an unnamed column."""
    return pl.DataFrame({cells.name: cells for cells in columns})


def _write(
    frame: pl.DataFrame,
    path: Path,
    inputs: Iterable[Path],
    progress: Progress,
    encoded: Callable[[pl.DataFrame, str, bool], bytes],
) -> None:
    check_table_name(path)
    endings = [suffix.lower() for suffix in path.suffixes] or [""]
    with replacing(path, inputs) as file:
        if endings[-1] == ".parquet":
            progress(_("Writing {name}", name=path.name), None)
            frame.write_parquet(buffer := BytesIO())
            progress(_("Writing {name}", name=path.name), None)  # a last chance to cancel
            file.write(buffer.getbuffer())
            return
        is_packed = endings[-1] == ".gz"
        with gzip.GzipFile("", "wb", 6, file, mtime=0) if is_packed else nullcontext(file) as out:
            rows = max(1, _BATCH_CELLS // frame.width)
            for start in range(0, max(frame.height, 1), rows):
                progress(_("Writing {name}", name=path.name), start / max(frame.height, 1))
                separator = "\t" if ".tsv" in endings else ","
                out.write(encoded(frame.slice(start, rows), separator, not start))


def _for_a_spreadsheet(rows: pl.DataFrame, separator: str, is_first: bool) -> bytes:
    text = as_text(rows, separator, has_header=is_first)
    # Without the mark, Excel takes accents for the local code page.
    return text.encode("utf-8-sig" if is_first and not text.isascii() else "utf-8")


def as_text(frame: pl.DataFrame, separator: str = "\t", has_header: bool = True) -> str:
    """Return delimited text in which a spreadsheet finds no formula."""
    names = unique_names(_defused(pl.Series(frame.columns)))
    safe = pl.DataFrame({name: _defused(column) for name, column in zip(names, frame, strict=True)})
    return safe.write_csv(separator=separator, include_header=has_header)


def _as_cells(cells: pl.Series) -> pl.Series:
    """Return a column in a type that delimited text can hold."""
    if isinstance(cells.dtype, pl.BaseExtension):
        return _as_cells(cells.ext.storage())
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        texts = [None if cell is None else str(cell) for cell in cells.to_list()]
        return pl.Series(cells.name, texts, pl.String)
    if isinstance(cells.dtype, pl.Datetime) and (cells.dtype.time_zone or "")[:1] in ("+", "-"):
        clock = without_offset(cells).dt.to_string("%Y-%m-%dT%H:%M:%S%.f")
        return clock + cells.dtype.time_zone
    return cells


def _defused(cells: pl.Series, formula: str = _FORMULA) -> pl.Series:
    cells = _as_cells(cells)
    if cells.dtype != pl.String:
        return cells
    texts = cells.alias("")  # Polars takes a name such as ^a.*$ for a pattern
    is_formula = texts.str.contains(formula) & ~texts.str.contains(_NUMBER)
    if not is_formula.any():
        return cells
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


def all_predictions(analysis: Analysis, source: ScoreSource | None = None) -> pl.DataFrame:
    """Return the table as read, or only the judged rows if a split or a filter is in force.

    Each row has the decision of the model in view. A row that was left out for want of a label
    has one only if the model's `source` is given.
    """
    dataset, subset, decider = analysis.dataset, analysis.subset, analysis.decider
    columns, model = dataset.columns, analysis.sample.model
    frame = columns.frame
    if subset != ALL_ROWS:
        rows = subset.rows(dataset)
        frame, model = columns.take(rows), model.on_rows(rows)
    elif columns.rows is not None and source:
        options = ReadOptions(decimal=source.decimal, skip_bad_rows=True)
        model = read_output(Table.of(frame, dataset.name), source, dataset.classes, options).model
    elif columns.rows is not None:
        indices = np.full(frame.height, -1)
        indices[columns.rows] = np.arange(len(dataset))
        model = model.on_rows(indices)
    frame = decider.decide(model).beside(frame)
    if len(dataset.models) == 1:
        return frame
    return frame.with_columns(
        pl.lit(analysis.name).alias(Namer(frame.columns).marked("decided_by"))
    )
