"""Text with one value on each line: labels or scores that go with another file."""

import numpy as np
import polars as pl

from ...base.spelling import MISSING_NUMBERS
from .. import limits
from ..table import UNNAMED, Table, name_for_values, unique_names
from .column_types import typed
from .header import SAMPLE_ROWS, is_number, mostly_numbers


def read_one_column(text: bytes, name: str, is_verbatim: bool = False) -> Table:
    """Read a value from each line. Blank lines are kept, since rows may be matched by order."""
    limits.check_shape(text.count(b"\n"), 1, name, 4 * len(text))
    cells = pl.Series([text.rstrip().decode()]).str.split("\n").explode().str.strip_chars()
    if cells.str.len_chars().gt(limits.MOST_CELL_CHARACTERS).any():
        raise limits.cell_too_long(name)
    is_kept = ~cells.str.contains(r"^#(\s|$)") & (cells != "").cum_max()
    lines = np.flatnonzero(is_kept.to_numpy()) + 1
    cells = cells.filter(is_kept).str.replace(r'^"(.*)"$', "$1")
    cells = cells.str.replace_all('""', '"', literal=True)
    title = None
    if len(cells) and _is_title(cells[0], cells[1:]):
        title, cells, lines = cells[0], cells[1:], lines[1:]
    cells = cells.replace("", None)
    column = unique_names([title or (UNNAMED if is_verbatim else name_for_values(cells))])[0]
    cells = cells.alias(column)
    if not is_verbatim:
        cells = typed(cells, may_group_thousands=True)
    return Table(name, cells.to_frame(), lines, unit="line")


def _is_title(first: str, rest: pl.Series) -> bool:
    if is_number(first) or first.lower() in MISSING_NUMBERS or first.startswith(("[", "<", ">")):
        return False
    return mostly_numbers(rest.head(SAMPLE_ROWS).to_list()) or not (rest == first).any()
