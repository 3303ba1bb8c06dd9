"""Every column of a dataset's rows, for listing, slicing and filtering them."""

from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from ..base import display
from ..base.arrays import Ints, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.spelling import find_name, unused_name
from ..base.translation import _
from .cells import Cells, FileCells, sample_of, unread, whole


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return display.exact(cell)
    if isinstance(cell, pl.Series):
        cell = cell.to_list()
    return "" if cell is None else display.shorten(str(cell), 2000)


@dataclass(frozen=True, eq=False)
class Columns:
    """The table behind a dataset, and which of its columns have a role."""

    held: Cells
    """The whole table, which may have more rows than the dataset."""
    rows: Ints | None = None
    """The dataset's row indices in `held`, which spares a copy; `None` for all rows."""
    outputs: frozenset[str] = frozenset()
    """The columns of scores and predictions."""
    bookkeeping: frozenset[str] = frozenset()
    """The label, the weight and the ids."""
    match_case: bool = False
    """Whether `Cat` and `cat` are two values."""
    dropped_columns: frozenset[str] = frozenset()
    """Columns dropped from a stacked file because they differ among the models of one case."""
    date_order: str | None = None
    """`day` or `month`: which comes first, where the dates themselves do not tell."""
    uncounted: frozenset[str] = frozenset()
    """The source's other columns, if its rows were only counted."""

    @property
    def frame(self) -> pl.DataFrame:
        """Every column. A large file may have to be read, so use `cells` when a few will do."""
        return whole(self.held)

    @property
    def names(self) -> list[str]:
        return list(self.held.columns)

    @property
    def is_fetched(self) -> bool:
        return not unread(self.held)

    def fetch(self, progress: Progress = silent) -> None:
        """Read whatever is still only in the file."""
        if isinstance(self.held, FileCells):
            self.held.fetch(self.names, progress)

    def check_fetched(self) -> None:
        """Raise `Problem` if a column is still unread, for a thread that must not wait."""
        if isinstance(self.held, FileCells) and not self.is_fetched:
            raise Problem(self.held.failure or _("Reading the other columns…"))

    @cached_property
    def spare(self) -> list[str]:
        """The columns that describe a case, and so are worth slicing by."""
        taken = self.outputs | self.bookkeeping
        return [name for name in self.names if name not in taken]

    @property
    def sample(self) -> pl.DataFrame:
        """A sample of the rows. It never waits, and is final for each column already read."""
        return self.held.sample if isinstance(self.held, FileCells) else self._sample

    @cached_property
    def _sample(self) -> pl.DataFrame:
        return sample_of(self.held)

    def find(self, name: str) -> str:
        """Return the column that a loosely spelt name stands for, or raise `Problem`."""
        column = find_name(name, self.names)
        if column is None and (dropped := find_name(name, self.dropped_columns)):
            text = _(
                "“{column}” has different values for the models of one case, so it is not kept. "
                "To slice or filter by it, give each case one value.",
                column=dropped,
            )
            raise Problem(text)
        if column is None and (uncounted := find_name(name, self.uncounted)):
            text = _(
                "The rows were not counted by “{column}”. If it has few values, name it as a "
                "feature.",
                column=uncounted,
            )
            raise Problem(text)
        if column is None:
            raise Problem(
                _(
                    "There is no column “{column}”. The columns are {columns}.",
                    column=name,
                    columns=display.listing(self.names, 30),
                )
            )
        return column

    def cells(self, name: str, rows: Ints | None = None) -> pl.Series:
        indices = self._indices(rows)
        return self.held[name] if indices is None else self.held[name].gather(indices)

    def texts(self, name: str, rows: list[int]) -> list[str]:
        """Return a few cells as they are shown. For so few, indexing beats gathering."""
        cells = self.held[name]
        indices = rows if self.rows is None else self.rows[rows].tolist()
        return [cell_text(cells[index]) for index in indices]

    def take(self, rows: Ints | None = None) -> pl.DataFrame:
        indices = self._indices(rows)
        return self.frame if indices is None else self.frame[indices]

    def with_outputs(self, outputs: list[pl.Series]) -> "Columns":
        """Return these columns plus more model outputs, renamed where a name is taken."""
        taken, added = set(self.names), {}
        for cells in outputs:
            taken.add(name := unused_name(cells.name, taken))
            added[name] = cells.alias(name)
        frame = self.take().hstack(list(added.values()))
        return replace(self, held=frame, rows=None, outputs=self.outputs.union(added))

    def _indices(self, rows: Ints | None) -> Ints | None:
        return rows if self.rows is None else pick(self.rows, rows)
