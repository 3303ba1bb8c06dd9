"""Rows that lack something. A missing value is left out unasked, a bad one only on request."""

import numpy as np

from ..base import display
from ..base.arrays import Mask
from ..base.translation import _, ngettext
from ..dataset.cells import batches, gathered
from ..dataset.columns import cell_text
from ..dataset.dataset import Omission
from .ambiguities import SKIP_BAD_ROWS, Ambiguity, Answer
from .parsed import ParsedTable
from .table import Table


def omission(
    table: Table, rows: Mask | None, column: str, reason: str, is_of_labels: bool = False
) -> list[Omission]:
    """Return one `Omission` for those rows, or none if there are no such rows."""
    if rows is None or not rows.any():
        return []
    cells = gathered(batches(table.cells, column), np.flatnonzero(rows))
    return [Omission(reason, table.lines[rows], cells, column, is_of_labels)]


def text_among_scores(parsed: ParsedTable, column: str) -> list[Omission]:
    return text_on_rows(parsed.table, parsed.text_among_numbers(column), column)


def text_on_rows(table: Table, rows: Mask | None, column: str) -> list[Omission]:
    reason = _("There is text among the scores in “{column}”.", column=column)
    return omission(table, rows, column, reason)


def missing_scores(parsed: ParsedTable, column: str) -> list[Omission]:
    missing, text = np.isnan(parsed.numbers(column)), parsed.text_among_numbers(column)
    reason = _("There is no score in “{column}”.", column=column)
    return omission(parsed.table, missing if text is None else missing & ~text, column, reason)


def bad_weights(parsed: ParsedTable, column: str) -> list[Omission]:
    reason = _("The weight in “{column}” is missing, negative or not a number.", column=column)
    return omission(parsed.table, parsed.unusable_weights(column), column, reason)


def ask_to_skip(bad: Omission, table: Table, *instead: str, count: int = 0) -> Ambiguity:
    """Ask whether to skip bad rows; or, where none would be left, for the fields in `instead`.

    `count` is given if there are more than `bad` lists.
    """
    fields = {
        "name": table.name,
        "line": bad.lines[0],
        "reason": bad.reason,
        "found": display.shorten(cell_text(bad.values[0]), 80),
    }
    if table.unit == "line":
        sentences = [_("{name}, line {line}: {reason} It has “{found}”.", **fields)]
    else:
        sentences = [_("{name}, row {line}: {reason} It has “{found}”.", **fields)]
    if others := (count or len(bad.lines)) - 1:
        sentences.append(
            ngettext(
                "{count} more row is like it.",
                "{count} more rows are like it.",
                others,
                count=display.count(others),
            )
        )
    return Ambiguity(" ".join(sentences), tuple(map(Answer, instead)) or (SKIP_BAD_ROWS,))
