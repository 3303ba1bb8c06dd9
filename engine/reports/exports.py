"""Tables that leave Limen, as files or on the clipboard."""

import gzip
from collections.abc import Iterable
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path

import polars as pl

from ..analysis.analysis import Analysis
from ..base.errors import Problem
from ..base.files import replacing
from ..base.progress import Progress, silent
from ..base.translation import _, in_english
from ..dataset.subset import ALL_ROWS
from ..metrics.counts import CELLS, LISTED
from ..reading.table import unique_names

_BATCH_CELLS = 2_000_000
_FORMULA = r"^\s*[=+@-]|^[\t\r]"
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
    """Parquet, TSV or CSV by the name's ending, and gzipped if that is `.gz`."""
    check_table_name(path)
    endings = [suffix.lower() for suffix in path.suffixes] or [""]
    with replacing(path, inputs) as file:
        if endings[-1] == ".parquet":
            frame.write_parquet(buffer := BytesIO())
            file.write(buffer.getbuffer())
            return
        is_packed = endings[-1] == ".gz"
        with gzip.GzipFile("", "wb", 6, file, mtime=0) if is_packed else nullcontext(file) as out:
            rows = max(1, _BATCH_CELLS // frame.width)
            for start in range(0, max(frame.height, 1), rows):
                progress(_("Writing {name}", name=path.name), start / max(frame.height, 1))
                separator = "\t" if ".tsv" in endings else ","
                text = as_text(frame.slice(start, rows), separator, has_header=not start)
                # Without the mark, Excel takes accents for the local code page.
                out.write(text.encode("utf-8" if start or text.isascii() else "utf-8-sig"))


def as_text(frame: pl.DataFrame, separator: str = "\t", has_header: bool = True) -> str:
    """Delimited text in which a spreadsheet finds no formula."""
    names = unique_names(_defused(pl.Series(frame.columns)))
    safe = pl.DataFrame({name: _defused(column) for name, column in zip(names, frame, strict=True)})
    return safe.write_csv(separator=separator, include_header=has_header)


def _defused(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        cells = pl.Series(
            [None if cell is None else str(cell) for cell in cells.to_list()], dtype=pl.String
        )
    if cells.dtype != pl.String:
        return cells
    is_formula = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(is_formula.fill_null(False), cells)


def all_thresholds(analysis: Analysis) -> pl.DataFrame:
    """The matrix and the metrics at every distinct score."""
    if analysis.ranking.is_hard:
        raise Problem(_("Hard predictions have no thresholds."))
    thresholds = analysis.ranking.thresholds()
    counts = analysis.ranking.at(thresholds)
    columns = {"threshold": thresholds} | {cell: getattr(counts, cell) for cell in CELLS}
    columns |= {metric.key: analysis.conditions.figure(metric.key, counts) for metric in LISTED}
    if analysis.conditions.has_costs:
        losses = analysis.sample.row_costs(analysis.conditions).losses(counts)
        columns["total_cost"] = analysis.conditions.total_cost(counts, losses)
    table = pl.DataFrame(columns, nan_to_null=True)
    if analysis.conditions.prevalence is not None:
        table = table.with_columns(assumed_prevalence=pl.lit(analysis.conditions.prevalence))
    if analysis.settings.subset != ALL_ROWS:
        with in_english():
            table = table.with_columns(rows=pl.lit(analysis.settings.subset.describe()))
    return table


def all_predictions(analysis: Analysis) -> pl.DataFrame:
    """The table as read; or only the rows being judged, if a split or a filter is in force."""
    columns, subset = analysis.dataset.columns, analysis.settings.subset
    return columns.frame if subset == ALL_ROWS else columns.take(subset.rows(analysis.dataset))
