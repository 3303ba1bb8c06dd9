"""Rows that are exact copies of others, as a distributed sampler adds to fill its last batch."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from ...base.arrays import Mask
from ...base.spelling import compact
from ...base.translation import _
from ...dataset.cells import SAMPLE_ROWS, batches
from ...dataset.dataset import Omission
from ..conventions import ROW_NUMBER_NAMES, is_id_name, is_person_name
from ..table import Table
from .pairing import agree, count, numbered
from .repeats import Repeats

_FEWEST_WITHOUT_ID = 3


def padding_rows(repeats: Repeats, outputs: Sequence[str], model_columns: Sequence[str]) -> int:
    """Return the number of copies, or 0 where they may as well be ties or repeated measurements.

    An id must repeat in nothing but copies. With no id, the copies must be the last rows.
    """
    table, rows = repeats.table, len(repeats.truth)
    if table.cells.head(1)[outputs[0]].dtype.is_nested() and not repeats.ids:
        return 0
    if name := next(iter(repeats.ids), None):
        first_output = repeats.cells(outputs[0])
        models = (repeats.cells(column) for column in model_columns if column in table.names)
        cases = numbered(repeats.ids[name], repeats.split, repeats.fold, *models)
        copies = rows - count(cases)
        if not 0 < copies < rows / 2 or not agree(repeats.truth, cases):
            return 0
        # A person's visits may well all get the same one of a few answers.
        if is_person_name(name) and first_output.n_unique() < count(cases) / 2:
            return 0
        is_alike = first_output.dtype.is_nested() or agree(numbered(first_output), cases)
    else:
        # Padding starts again from the first rows, so the ends are enough to rule it out.
        ends = slice(SAMPLE_ROWS), slice(max(rows - SAMPLE_ROWS, SAMPLE_ROWS), None)
        cells = (
            pl.concat(batch for end in ends for batch in batches(table.cells, name, end))
            for name in outputs[:3]
        )
        keys = numbered(np.concatenate([repeats.truth[end] for end in ends]), *cells)
        copies = _trailing(~pl.Series(keys).is_first_distinct().to_numpy())
        is_few = _FEWEST_WITHOUT_ID <= copies < len(keys) / 2
        is_alike = is_few and len(np.unique(keys[-copies:])) == copies
        # Ties would be as common before the last rows as among them.
        is_alike = is_alike and 10 * (len(keys) - count(keys) - copies) < len(keys)
    return copies if is_alike and np.count_nonzero(_find_copies(table)) == copies else 0


def without_copies(table: Table) -> Table:
    """Return the table less its copies, which are counted among the rows left out."""
    is_copy = pl.Series(_find_copies(table))
    reason, first_cells = _("The row is a copy of an earlier one."), table.cells[table.columns[0]]
    omission = Omission(reason, table.lines[is_copy.to_numpy()], first_cells.filter(is_copy))
    omitted = (*table.omitted, omission) if is_copy.any() else table.omitted
    return replace(table, omitted=omitted).without(is_copy)


def _find_copies(table: Table) -> Mask:
    """Return the rows that equal an earlier one. With no id, only those at the end count."""
    frame = pl.DataFrame(
        cells
        for cells in table.frame
        if compact(cells.name) not in ROW_NUMBER_NAMES or cells.n_unique() < len(cells)
    )
    is_copy: Mask = ~frame.hash_rows().is_first_distinct().to_numpy()
    if not any(map(is_id_name, frame.columns)):
        is_copy[: len(is_copy) - _trailing(is_copy)] = False
    return is_copy


def _trailing(flags: Mask) -> int:
    """Return the length of the run of true values at the end. The first must be false."""
    return int(flags[::-1].argmin())
