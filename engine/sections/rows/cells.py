"""The cells of a listing as a table shows them: short, and with each column's digits alike."""

import math
import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...analysis.policy import FittedPolicy
from ...base import display
from ...base.translation import _
from ...dataset.columns import cell_text
from .listing import Listing
from .outcomes import Row
from .rounding import confidence_text, rounded

_ROWS_MEASURED = 120
_MOST_LETTERS = 300
"""More than the widest screen has room for."""
_LETTERS_BEFORE_A_MATCH = 15
_SHORT_FRACTION = 3
"""Text with no more decimals stays as it is written: it may be a version, or thousands."""
_LONG_FRACTION = 6
"""A column that is no score keeps up to this many decimals, as coordinates need."""
_NUMBER = re.compile(
    r"\s*[-+]?(?![1-9][0-9]{0,2},[0-9]{3}$)(?:[0-9]+|[0-9]*[.,]([0-9]+)|inf)([eE][-+][0-9]+)?\s*"
)
"""A number, except one like 1,234, which may be about one or about a thousand."""


@dataclass(frozen=True)
class ColumnStyle:
    is_number: bool
    longest: str
    """The longest of the sampled cells, as it is shown."""
    rounding: tuple[str, int] | None = None
    """A format, `f` or `g`, and the fewest digits; `None` leaves the cells as they are."""


def style_of(listing: Listing, column: str) -> ColumnStyle:
    """Return a column's style. Rows all over the dataset decide it, so it holds still in a drag."""
    analysis, columns = listing.analysis, listing.analysis.dataset.columns
    key = listing.added.get(column)
    if key == "confidence":
        return ColumnStyle(True, confidence_text(0.9999))
    if key in ("called", "suggested_label"):
        return ColumnStyle(False, max(listing.label_names, key=len))
    if key == "likely_label_error":
        return ColumnStyle(False, _("Yes"))
    rows = np.linspace(0, len(analysis.dataset) - 1, _ROWS_MEASURED).astype(np.int64)
    if key == "score":
        texts = [cell_text(score) for score in listing.cells(column, rows).to_list()]
    else:
        texts = columns.texts(column, rows.tolist())
    texts = [text for text in texts if text not in ("", "nan")]
    numbers = [match for match in map(_NUMBER.fullmatch, texts) if match]
    is_number = 2 * len(numbers) > len(texts)
    is_score = key == "score" or column in columns.outputs
    is_name = column in columns.bookkeeping  # every digit of an id or a class counts
    is_text = key is None and columns.frame[column].dtype == pl.String
    rounding = _rounding(numbers, is_score, is_text) if is_number and not is_name else None
    shown = _rounded(texts, rounding, None) if rounding else texts
    return ColumnStyle(is_number, max(shown, key=len, default="")[:_MOST_LETTERS], rounding)


def shown_cells(listing: Listing, column: str, style: ColumnStyle, rows: list[Row]) -> list[str]:
    key = listing.added.get(column)
    if key == "confidence":
        return [row.outcome for row in rows]
    if key == "suggested_label":
        return [row.suggested for row in rows]
    if key == "likely_label_error":
        return [_("Yes") if row.is_label_error else "" for row in rows]
    if key:
        cells = listing.cells(column, np.array([row.index for row in rows], np.int64))
        texts = list(map(cell_text, cells.to_list()))
    else:
        texts = listing.texts(column, rows)
    if style.rounding:
        return _rounded(texts, style.rounding, _policy_of(listing, column))
    return [text[:_MOST_LETTERS] for text in texts]


def around_match(listing: Listing, column: str, row: Row) -> str | None:
    """Return a cell's text from just before the match; `None` if that is near its start."""
    if column in listing.added:
        return None
    [cell] = listing.cells(column, np.array([row.index])).to_list()
    match = re.search(re.escape(listing.search), str(cell), re.IGNORECASE)
    if match is None or match.start() <= _LETTERS_BEFORE_A_MATCH:
        return None
    start = match.start() - _LETTERS_BEFORE_A_MATCH
    return "…" + display.shorten(str(cell)[start:], _MOST_LETTERS)


def _policy_of(listing: Listing, column: str) -> FittedPolicy | None:
    """Return the policy of the model whose scores the column holds, if it holds any."""
    analysis = listing.analysis
    if listing.added.get(column) == "score":
        return analysis.policy
    names = analysis.evaluation.model_names
    return analysis.policies[names.index(column)] if column in names else None


def _rounding(
    numbers: list[re.Match[str]], is_score: bool, is_text: bool
) -> tuple[str, int] | None:
    """Return about four digits for a large value, and never more decimals than the data has."""
    decimals = max(17 if number[2] else len(number[1] or "") for number in numbers)
    if not decimals or (is_text and decimals <= _SHORT_FRACTION):
        return None
    if not is_score and decimals <= _LONG_FRACTION:
        return "f", decimals
    sizes = [
        abs(value) for value in (_value(number[0]) for number in numbers) if math.isfinite(value)
    ]
    large = max(sizes, default=0)
    if not 0.01 <= large < 1e12:
        return "g", 4
    return "f", min(decimals, max(0, 3 - math.floor(math.log10(max(large, 1)))))


def _rounded(texts: list[str], rounding: tuple[str, int], policy: FittedPolicy | None) -> list[str]:
    """Round the cells. One that is no number, such as `<0.01`, stays as it is."""
    indices = [index for index, text in enumerate(texts) if _NUMBER.fullmatch(text)]
    shown = list(texts)
    numbers = rounded([_value(texts[index]) for index in indices], *rounding, policy)
    for index, number in zip(indices, numbers, strict=True):
        shown[index] = number
    return shown


def _value(number: str) -> float:
    return float(number.replace(",", "."))
