"""The rows that hold some text: as typed, in any letter case, in any column."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...analysis.one_vs_rest import OneVsRest
from ...base.arrays import Mask, pick, those_of
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.columns import Columns
from ...reading.conventions import PIXELS_COLUMN

_BATCH = 200_000
_FEW_BYTES = 500_000
_IN_A_NUMBER = re.compile(r"[-+0-9.,e]+|[infa]{1,3}", re.IGNORECASE)
_FRACTION = r"^\s*[-+]?[0-9]*[.,][0-9]+([eE][-+]?[0-9]+)?\s*$"


@dataclass(frozen=True, eq=False)
class Matches:
    text: str
    members: Mask
    """Whether each row of the dataset holds the text."""
    sample: OneVsRest
    """The model on just those rows and in order, so that a drag among them touches none."""


def is_quick(columns: Columns) -> bool:
    """Whether a search fits between two key presses."""
    return columns.frame.width <= 50 and columns.frame.estimated_size() <= _FEW_BYTES


def search(sample: OneVsRest, text: str, progress: Progress = silent) -> Matches:
    members = _holding(sample.dataset.columns, text, progress)
    rows = those_of(sample.rows, pick(members, sample.rows))
    narrowed = sample.on(rows)
    narrowed.order  # noqa: B018  remembered, so that no drawing waits
    return Matches(text, members, narrowed)


def _holding(columns: Columns, text: str, progress: Progress) -> Mask:
    frame = columns.frame
    members = np.zeros(frame.height, bool)
    for index, cells in enumerate(frame):
        is_hopeless = cells.dtype.is_numeric() and not _IN_A_NUMBER.fullmatch(text)
        if is_hopeless or cells.name == PIXELS_COLUMN:
            continue
        is_rounded = cells.name in columns.outputs or cells.dtype.is_float()
        for start in range(0, frame.height, _BATCH):
            progress(_("Searching the rows"), (index + start / frame.height) / frame.width)
            texts = spelt_out(cells.slice(start, _BATCH))
            members[start : start + _BATCH] |= _in_texts(texts, text, is_rounded)
    return pick(members, columns.rows)


def _in_texts(texts: pl.Series, text: str, is_rounded: bool) -> Mask:
    """Match each text. A score matches from its start, as its hidden decimals hold any digits."""
    is_match = texts.str.contains(f"(?i){pl.escape_regex(text)}")
    if is_rounded and _IN_A_NUMBER.fullmatch(text):
        either_mark = re.sub(r"\\\.|,", "[.,]", pl.escape_regex(text))
        begins = texts.str.contains(rf"(?i)^\s*[-+]?{either_mark}")
        is_match = begins | (is_match & ~texts.str.contains(_FRACTION))
    return is_match.fill_null(False).to_numpy()


def spelt_out(cells: pl.Series) -> pl.Series:
    """Return any column as text, with no name: Polars takes one such as ^a.*$ for a pattern."""
    cells, kind = cells.alias(""), cells.dtype
    if isinstance(kind, pl.Datetime) and kind.time_zone is None:
        return cells.cast(pl.String)
    if kind.is_numeric() or kind in (pl.String, pl.Boolean, pl.Date, pl.Categorical, pl.Enum):
        return cells.cast(pl.String)
    whole = [None if cell is None else str(cell) for cell in cells.to_list()]
    return pl.Series("", whole, pl.String)
