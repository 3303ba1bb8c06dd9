"""A row in full: its label, every model's prediction, and every column."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...reading.conventions import PIXELS_COLUMN
from ..table import Cell, ResultTable
from ..unlabelled.draw import blind_columns
from .listing import Listing
from .outcomes import outcomes_of

_MOST_IN_A_CELL = 26
_MOST_LETTERS = 200_000
"""Laying out more would hold up the window."""


@dataclass(frozen=True)
class RowDetail:
    calls: ResultTable
    cells: ResultTable
    """The columns that fit on a line, with every digit."""
    texts: dict[str, str]
    """The longer cells, by their column's name."""


def describe_row(listing: Listing, index: int) -> RowDetail:
    """Describe the row at that index in the listing."""
    row, headers = listing.indices(index, index + 1), listing.outcomes.call_headers
    suggested = [] if listing.suspects is None else listing.suspects.suggestions(row)
    rows = []
    for outcomes in map(outcomes_of, listing.analysis.each_model()):
        covered = outcomes.model.covered
        if covered is None or covered[row[0]]:
            calls = outcomes.calls(row, suggested)
        else:
            calls = [[*[display.DASH] * (len(headers) - 1), _("Not scored")]]
        rows += [[Cell(outcomes.model_name), *map(Cell, texts)] for texts in calls]
    table = ResultTable(_("Models"), (_("Model"), *map(_, headers)), rows)
    return RowDetail(table, *_columns(listing, row, listing.columns))


def blind_detail(listing: Listing, index: int) -> RowDetail:
    """Describe a row for labelling, with no model's answer, and with its prose in one place."""
    dataset, row = listing.analysis.dataset, listing.indices(index, index + 1)
    has_words = dataset.columns.sample.select(pl.col(pl.String).str.contains(" .* ").any())
    prose = [column.name for column in has_words if column[0]]
    return RowDetail(
        ResultTable("", (), []), *_columns(listing, row, blind_columns(dataset), prose)
    )


def describe_label(listing: Listing, index: int) -> str:
    """Return a row's label, and for a confident mistake what the model says."""
    [row] = listing.rows(index, index + 1)
    truth = listing.outcomes.describe_truth(row)
    if not row.suggested:
        return truth
    call = _(
        "the model says {name}, with confidence {share}", name=row.suggested, share=row.outcome
    )
    blame = [_("Likely label error")] if row.is_label_error else []
    return " · ".join([truth, call, *blame])


def _columns(
    listing: Listing, row: Ints, names: Sequence[str], prose: Sequence[str] = ()
) -> tuple[ResultTable, dict[str, str]]:
    cells = listing.analysis.dataset.columns.take(row).row(0, named=True)
    short, texts = [], {}
    for name in names:
        if name not in cells or name == PIXELS_COLUMN:
            continue
        cell = cells[name]
        text = display.exact(cell) if isinstance(cell, float) else "" if cell is None else str(cell)
        if len(text) > _MOST_LETTERS:
            rest = _("The text goes on. Copy or export the row to have all of it.")
            texts[name] = f"{text[:_MOST_LETTERS]}…\n\n{rest}"
        elif len(text) > _MOST_IN_A_CELL or "\n" in text or name in prose:
            texts[name] = text
        else:
            short.append([Cell(name), Cell(text)])
    return ResultTable(_("Columns"), (_("Column"), _("Value")), short), texts
