"""Leaving rows out, with a record of which and why."""

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Mask
from ..base.errors import Problem, Question
from .cells import read_numbers
from .choices import Choices
from .table import Omission, Table, cell_text


class Sieve:
    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self.choices = table, choices
        self.kept: Mask | None = None
        """`None` until a row is left out."""
        self.omissions = [*table.malformed, *table.omitted]
        for omission in table.malformed:
            self._need_consent(omission)

    def drop(self, rows: Mask | None, reason: str, column: str, is_bad: bool = False) -> None:
        """A row that is merely missing a value goes unasked; a bad one only on request."""
        if rows is None or not rows.any():
            return
        if self.kept is None:
            self.kept = np.ones(len(rows), bool)
        rows = rows & self.kept
        if not rows.any():
            return
        cells = self.table.frame[column].filter(pl.Series(rows))
        self.omissions.append(Omission(reason, self.table.lines[rows], cells))
        if is_bad:
            self._need_consent(self.omissions[-1])
        self.kept &= ~rows
        if not self.kept.any():
            raise Problem(f"{self.table.name} has no rows left to use: the last had {reason}.")

    def scores(self, column: str) -> Floats:
        values = self._numbers(column, "scores")
        self.drop(np.isnan(values), f"no score in “{column}”", column)
        return values

    def weights(self, column: str) -> Floats:
        values = self._numbers(column, "weights")
        unusable = ~((values >= 0) & (values < 1e100))
        self.drop(unusable, f"a missing, negative or infinite weight in “{column}”", column, True)
        return values

    def _numbers(self, column: str, kind: str) -> Floats:
        cells = self.table.frame[column]
        values, junk = read_numbers(cells, self.choices.decimal or self.table.decimal_mark)
        self.drop(junk, f"text among the {kind} in “{column}”", column, is_bad=True)
        return values

    def _need_consent(self, omission: Omission) -> None:
        if self.choices.skip_bad_rows:
            return
        others = len(omission.lines) - 1
        raise Question(
            "skip_bad_rows",
            f"{self.table.name}, {self.table.unit} {omission.lines[0]}, has {omission.reason}: "
            f"“{display.shorten(cell_text(omission.values[0]), 80)}”."
            + (f" So {'does' if others == 1 else 'do'} {others:,} more." if others else ""),
            "Mend the file, or leave such rows out with --skip-bad-rows.",
        )
