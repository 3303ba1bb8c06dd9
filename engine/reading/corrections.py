"""Labels that lie over a file's own: reading their table, applying them, and writing it."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints, Mask
from ..base.errors import Problem
from ..base.spelling import compact, find_name, unused_name
from ..base.translation import N_, _
from ..dataset.columns import Columns, cell_text
from ..dataset.dataset import Correction, Corrections, Dataset
from ..dataset.labelling import STRATUM_COLUMN
from ..dataset.model import NO_CLASS
from .classes import Classes, class_name, polarity
from .conventions import ROW_NUMBER_NAMES, is_id_name
from .join import comparable, is_distinct
from .table import Table

CHECK_COLUMN, CHANGE_COLUMN = "limen_check", "limen_change"


def read_corrections(table: Table, dataset: Dataset) -> Corrections:
    """Return a table's labels by row of an uncorrected dataset, or refuse the whole table."""

    def refuse(text: str, values: Iterable[object]) -> None:
        if listed := display.listing(dict.fromkeys(map(cell_text, values)), 5):
            raise Problem(_(text, name=table.name, data=dataset.name, values=listed))

    def texts(name: str | None) -> list[str]:
        cells = table.cells[name] if name in table.names else [""] * table.cells.height
        return list(map(cell_text, cells))

    lines = (line for omission in table.malformed for line in omission.lines.tolist())
    refuse(N_("These lines of {name} cannot be read: {values}."), lines)
    columns, number = dataset.columns, _number_column(dataset)
    key = next((name for name in _id_columns(columns) if find_name(name, table.columns)), None)
    if not (their_key := find_name(key or number, table.columns)):
        text = N_("{name} needs a column that names each row of {data}: {values}.")
        refuse(text, [*_id_columns(columns), number])
    ours = columns.cells(key) if key else pl.Series(_row_numbers(columns))
    # An id that looks like a formula was made safe for a spreadsheet.
    ours, ids = comparable(ours, pl.Series(texts(their_key)).str.replace("^'([=+@-])", "$1"))
    refuse(N_("{name} has these rows more than once: {values}."), ids.filter(ids.is_duplicated()))
    matches = ours.is_in(ids.implode()).arg_true()
    row_of = dict(zip(ours.gather(matches), matches, strict=True))
    unknown = (name or display.DASH for name in ids if name not in row_of)
    refuse(N_("{name} names rows that {data} does not have: {values}."), unknown)
    rows = [row_of[name] for name in ids]
    if not key:
        checks = zip(ids, texts(CHECK_COLUMN), columns.take(np.array(rows)).rows(), strict=True)
        refuse(
            N_(
                "{name} goes by row number, and these rows of {data} have changed since: {values}. "
                "Bring back the earlier data, or take those rows out of {name}."
            ),
            (name for name, check, cells in checks if check and check not in _checksums(cells)),
        )
    headings = [find_name(name, table.columns) for name in _truth_columns(dataset)]
    if not (any(headings) or dataset.is_multilabel or "label" in columns.names):
        headings = [find_name("label", table.columns)]
    if not any(headings):
        refuse(
            N_("{name} has no column for the truth of {data}: {values}."), _truth_columns(dataset)
        )
    truths = list(zip(*map(texts, headings), strict=True))
    codes = {text: _code(text, dataset) for text in set().union(*truths)}
    unknown = (text for text in sorted(codes) if codes[text] is None)
    refuse(N_("{name} has classes that {data} does not have: {values}."), unknown)
    return {
        row: Correction(tuple(codes[text] or 0 for text in truth), stratum)
        for row, truth, stratum in zip(rows, truths, texts(STRATUM_COLUMN), strict=True)
    }


def corrections_table(dataset: Dataset, corrections: Corrections) -> pl.DataFrame:
    """Return the table that `read_corrections` reads."""
    dataset = dataset.uncorrected or dataset
    columns, rows = dataset.columns, np.array(list(corrections), int)
    cells, entries = columns.take(rows), corrections.values()
    names = pl.Series([*_class_names(dataset), None])
    truths = zip(
        _truth_columns(dataset), zip(*(e.truth for e in entries), strict=True), strict=True
    )
    return pl.DataFrame(
        {_number_column(dataset): _row_numbers(columns)[rows]}
        | {name: cells[name] for name in _id_columns(columns)}
        | {name: names.gather(list(codes)) for name, codes in truths}
        | {STRATUM_COLUMN: [entry.stratum or None for entry in entries]}
        | {CHECK_COLUMN: [_checksums(row)[-1] for row in cells.rows()]}
    )


def with_corrections(dataset: Dataset, corrections: Corrections) -> Dataset:
    """Return the dataset with these corrections in place of any others, and with no estimate."""
    dataset = dataset.without_estimate()
    original = dataset.uncorrected or dataset
    rows, truth = (
        [row for row in corrections if corrections[row].is_given],
        original.truth.copy("F"),
    )
    given = np.array([corrections[row].truth for row in rows]).reshape(truth[rows].shape)
    truth[rows] = np.where(given == NO_CLASS, truth[rows], given)
    omissions = list(original.omissions)
    left = _is_blank(truth[_is_blank(original.truth)])
    for index, gap in enumerate(omissions):
        if gap.is_of_labels and len(gap.lines) == len(left):
            omissions[index] = replace(gap, lines=gap.lines[left], values=gap.values.filter(left))
    return replace(
        dataset,
        label=dataset.label or "label",
        truth=truth,
        columns=_corrected_columns(original, truth, rows) if rows else original.columns,
        omissions=tuple(gap for gap in omissions if len(gap.lines)),
        corrections=corrections,
        uncorrected=original,
    )


def label_of(dataset: Dataset, corrections: Corrections, row: int) -> tuple[tuple[int, ...], str]:
    """Return a row's truth under corrections that may not be applied yet, and what they change."""
    truth, entry = np.atleast_1d((dataset.uncorrected or dataset).truth[row]), corrections.get(row)
    if entry is None or not entry.is_given:
        return tuple(truth.tolist()), ""
    truth = np.where(np.equal(entry.truth, NO_CLASS), truth, entry.truth)
    return tuple(truth.tolist()), _describe_change(dataset, row, truth)


def _describe_change(dataset: Dataset, row: int, truth: Ints) -> str:
    """Return how a row's truth differs from the file's, such as `cat → dog`, or a tick."""
    names, before = [*_class_names(dataset), ""], (dataset.uncorrected or dataset).truth[row]
    labels = [f"{name}: " for name in dataset.label_names] or [""]
    changes = zip(labels, np.atleast_1d(before), truth, strict=True)
    texts = (f"{label}{names[a]} → {names[b]}" for label, a, b in changes if a != b)
    return ", ".join(texts).strip() or "✓"


def _corrected_columns(original: Dataset, truth: Ints, rows: list[int]) -> Columns:
    """Return the columns with the new labels, and one more that says what became of each row."""
    columns = original.columns
    frame, indices = columns.frame, _row_numbers(columns)[rows] - 1
    texts = [_describe_change(original, row, np.atleast_1d(truth[row])) for row in rows]
    codes = pl.repeat(None, frame.height, dtype=pl.UInt32, eager=True)
    codes.scatter(indices, range(len(rows)))
    cells = [pl.Series(CHANGE_COLUMN, texts, pl.Categorical).gather(codes)]
    if original.label in frame.columns and not original.is_multilabel:
        old, new = frame[original.label], pl.Series(original.classes).gather(truth[rows])
        is_number = old.dtype.is_numeric() and not new.cast(old.dtype, strict=False).has_nulls()
        kind = old.dtype if is_number else pl.String()
        cells.append(new.cast(kind).gather(codes).fill_null(old.cast(kind)).alias(old.name))
    held, bookkeeping = frame.with_columns(cells), columns.bookkeeping | {CHANGE_COLUMN}
    return replace(columns, held=held, bookkeeping=bookkeeping)


def _is_blank(truth: Ints) -> Mask:
    return np.asarray((truth == NO_CLASS).reshape(len(truth), truth[:1].size or 1).all(axis=1))


def _code(text: str, dataset: Dataset) -> int | None:
    """Return a cell's class, or among several labels its 1 or 0; `None` if it is neither."""
    if text in (names := _class_names(dataset)):
        return names.index(text)
    if not (name := class_name(text)):
        return NO_CLASS
    return polarity(name) if dataset.is_multilabel else Classes(names).find(name)


def _class_names(dataset: Dataset) -> tuple[str, ...]:
    return ("0", "1") if dataset.is_multilabel else dataset.classes


def _truth_columns(dataset: Dataset) -> tuple[str, ...]:
    return dataset.label_names or (dataset.label or "label",)


def _id_columns(columns: Columns) -> list[str]:
    """Return the columns that name each row, and not by its place."""
    names = (n for n in columns.names if is_id_name(n) and compact(n) not in ROW_NUMBER_NAMES)
    return [
        ids.name for ids in map(columns.cells, names) if is_distinct(ids) and not ids.has_nulls()
    ]


def _number_column(dataset: Dataset) -> str:
    return unused_name("row", dataset.columns.names)


def _row_numbers(columns: Columns) -> Ints:
    return (np.arange(columns.held.height) if columns.rows is None else columns.rows) + 1


def _checksums(cells: Iterable[object]) -> list[str]:
    """Return a checksum of each first part of a row, since columns may be added at its end."""
    sums = [0]
    for cell in cells:
        sums.append(zlib.crc32(f"{cell_text(cell)}\0".encode(errors="replace"), sums[-1]))
    return [f"x{value:08x}" for value in sums]
