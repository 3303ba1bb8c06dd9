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
from .cells import Cells, FileCells, fetch, sample_of, unread, whole


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return display.exact(cell)
    if isinstance(cell, pl.Series):
        cell = cell.to_list()
    return "" if cell is None else display.shorten(str(cell), 2000)


@dataclass(frozen=True, eq=False)
class Columns:
    held: Cells
    rows: Ints | None = None
    """Where the dataset's rows are in the frame, so that it need not be copied; `None` for all."""
    outputs: frozenset[str] = frozenset()
    """Those that hold what a model said."""
    bookkeeping: frozenset[str] = frozenset()
    """The label, the weight and the ids."""
    match_case: bool = False
    """Whether `Cat` and `cat` are two values."""
    unkept: frozenset[str] = frozenset()
    """Those of a stacked file that are gone, because they differ among the models of a case."""
    date_order: str | None = None
    """`day` or `month`: which comes first, where the dates themselves do not tell."""

    @property
    def frame(self) -> pl.DataFrame:
        """Every column. Those of a large file may have to be read, so ask for `cells` if few do."""
        return whole(self.held)

    @property
    def names(self) -> list[str]:
        return list(self.held.columns)

    @property
    def is_fetched(self) -> bool:
        return not unread(self.held)

    def fetch(self, progress: Progress = silent) -> None:
        """Read whatever is still only in the file."""
        fetch(self.held, self.names, progress)

    def check_fetched(self) -> None:
        """For a thread that must not wait for the file."""
        if isinstance(self.held, FileCells) and not self.is_fetched:
            raise Problem(self.held.failure or _("Reading the other columns…"))

    @cached_property
    def spare(self) -> list[str]:
        """Those that describe a case, and so are worth slicing by."""
        taken = self.outputs | self.bookkeeping
        return [name for name in self.names if name not in taken]

    @property
    def sample(self) -> pl.DataFrame:
        """It never waits for the file, and is final for each column that has been read."""
        return self.held.sample if isinstance(self.held, FileCells) else self._sample

    @cached_property
    def _sample(self) -> pl.DataFrame:
        return sample_of(self.held)

    def find(self, name: str) -> str:
        found = find_name(name, self.names)
        if found is None and (gone := find_name(name, self.unkept)):
            text = _(
                "“{column}” has different values for the models of one case, so it is not kept. "
                "To slice or filter by it, give each case one value.",
                column=gone,
            )
            raise Problem(text)
        if found is None:
            raise Problem(
                _(
                    "There is no column “{column}”. The columns are {columns}.",
                    column=name,
                    columns=display.listing(self.names, 30),
                )
            )
        return found

    def cells(self, name: str, rows: Ints | None = None) -> pl.Series:
        places = self._places(rows)
        return self.held[name] if places is None else self.held[name].gather(places)

    def texts(self, name: str, rows: list[int]) -> list[str]:
        """A few cells as they are shown. Indexing is quicker for those than gathering."""
        cells = self.held[name]
        places = rows if self.rows is None else self.rows[rows].tolist()
        return [cell_text(cells[place]) for place in places]

    def take(self, rows: Ints | None = None) -> pl.DataFrame:
        places = self._places(rows)
        return self.frame if places is None else self.frame[places]

    def with_outputs(self, outputs: list[pl.Series]) -> "Columns":
        """With more of what models said, each under its own name if that is free."""
        taken, added = set(self.names), {}
        for cells in outputs:
            taken.add(name := unused_name(cells.name, taken))
            added[name] = cells.alias(name)
        frame = self.take().hstack(list(added.values()))
        return replace(self, held=frame, rows=None, outputs=self.outputs.union(added))

    def _places(self, rows: Ints | None) -> Ints | None:
        return rows if self.rows is None else pick(self.rows, rows)
