"""A column as groups of rows: its splits, folds, models or slices."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints, pick
from ..base.errors import Problem
from ..base.translation import _, language
from .periods import Every, read_every

MISSING = "(missing)"
"""The name of the group whose cells are empty. It is a value in saved files, so never
translated."""

_NARROWED = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
"""Full-width ASCII. NFKC would narrow it too, but would also make 102 of 10²."""

_BATCH_ROWS = 1 << 20

Role = Literal["training", "validation", "test"]


@dataclass(frozen=True)
class SliceSpec:
    """How the rows are sliced: by one column, by two crossed, or with no column not at all."""

    columns: tuple[str, ...] = ()
    every: Every | None = None
    """The period of slices by date; `None` for whichever suits their span."""
    reference: str | None = None
    """The slice that the others' ratios are taken against; `None` for the largest."""
    bands: Mapping[str, tuple[float, ...]] = field(default_factory=dict, hash=False)
    """The edges at which a column of numbers is cut, by its name. With none, it is in fifths."""

    def __post_init__(self) -> None:
        if len(self.columns) > min(2, len(set(self.columns))):
            raise Problem(_("Slices are by one column, or by two different ones crossed."))

    @staticmethod
    def asked(
        by: Sequence[str], every: str | None, reference: str | None, bands: Sequence[str]
    ) -> "SliceSpec | None":
        """Return what options ask for. Bands are `age=18,65`, or `18,65` for the first column."""
        if not by and (every or bands or reference is not None):
            raise Problem(_("A period, a reference or a band needs slices: name a column."))
        typed = (text.rpartition("=") for text in bands)
        edges = {name or by[0]: read_edges(numbers, True) for name, _sign, numbers in typed}
        return (
            SliceSpec(tuple(by), read_every(every) if every else None, reference, edges)
            if by
            else None
        )

    def after(self, earlier: "SliceSpec") -> "SliceSpec":
        """Return it with the earlier bands too, since a column keeps its own while not in view."""
        return replace(self, bands={**earlier.bands, **self.bands})

    def among(self, names: Collection[str]) -> "SliceSpec":
        """Return it for data with those columns, where it lapses if one of its own is gone."""
        return self if all(column in names for column in self.columns) else SliceSpec()


def read_edges(text: str, is_option: bool = False) -> tuple[float, ...]:
    """Parse `18, 40, 65` or `18,40,65`; or with decimal commas `0,5; 2`."""
    parts = re.split(r"\s*;\s*|,?\s+", text.strip(" ,;"))
    is_one_decimal = text.count(",") == 1 and language() == "es" and not is_option
    if len(parts) == 1 and not (is_one_decimal or ";" in text):
        parts = parts[0].split(",")
    edges = {display.read_number(part, "number", is_option=is_option) for part in parts if part}
    return tuple(sorted(edges - {-np.inf, np.inf}))


def as_texts(cells: pl.Series) -> pl.Series:
    """Return each cell as the name of its group."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise Problem(
            _(
                "“{column}” holds {kind} values, which make no groups.",
                column=cells.name,
                kind=cells.dtype,
            )
        )
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars().replace("", None).fill_null(MISSING)


def as_keys(texts: pl.Series, match_case: bool) -> pl.Series:
    """Return keys that are equal for the texts that name one group."""
    if match_case:
        return texts
    return texts.str.replace_many(_NARROWED).str.normalize("NFC").str.to_lowercase()


@dataclass(frozen=True, eq=False)
class Grouping:
    """A partition of the rows into named groups."""

    column: str | None
    """The column that holds the groups; `None` where they come from separate tables."""
    names: tuple[str, ...]
    """The groups' names, in natural order."""
    codes: Ints
    """Each row's index in `names`; one past the last for a row in none of them."""

    @staticmethod
    def of(cells: pl.Series, most: int, match_case: bool = False) -> "Grouping":
        """Group by the commonest `most` values, each under its commonest spelling."""
        tally = cells.alias("cell").value_counts()
        texts = as_texts(tally["cell"].alias(cells.name))
        tally = tally.with_columns(name=texts, key=as_keys(texts, match_case))
        commonest_first = "count", "name"
        groups = (
            tally.sort(commonest_first, descending=[True, False])
            .group_by("key")
            .agg(pl.col("name").first(), pl.col("count").sum())
            .top_k(most, by=commonest_first, reverse=[False, True])
        )
        key_of = dict(groups.select("name", "key").iter_rows())
        names = sorted(key_of, key=display.natural_order)
        indices = {key_of[name]: index for index, name in enumerate(names)}
        code_of_value = tally["key"].replace_strict(indices, default=len(names))
        # In batches, since this takes all of Polars' threads, and the window would wait for one.
        step = max(_BATCH_ROWS, 4 * len(tally))
        batches = (cells.slice(start, step) for start in range(0, len(cells) or 1, step))
        codes = [
            b.replace_strict(tally["cell"], code_of_value, return_dtype=pl.Int16) for b in batches
        ]
        return Grouping(cells.name, tuple(names), pl.concat(codes).to_numpy())

    @staticmethod
    def crossing(columns: Sequence[pl.Series], most: int) -> "Grouping":
        """Group by each combination of the columns' values, under the last column's name."""
        groupings = [Grouping.of(cells, most) for cells in columns]
        if len(groupings) == 1:
            return groupings[0]
        names = (pl.Series([*grouping.names, "…"]).gather(grouping.codes) for grouping in groupings)
        crossed = pl.select(pl.concat_str(*names, separator=", ")).to_series()
        return Grouping.of(crossed.alias(columns[-1].name), most)

    @cached_property
    def is_complete(self) -> bool:
        """Whether every row is in a named group."""
        return bool(self.codes.max(initial=0) < len(self.names))

    def on_rows(self, rows: Ints | None) -> "Grouping":
        return replace(self, codes=pick(self.codes, rows))

    def filled(self, rows: Ints | None) -> dict[str, Ints]:
        """Return those of `rows` in each group that has any, or nothing unless several have."""
        groups = zip(self.names, self.divide(rows), strict=False)
        filled = {name: members for name, members in groups if len(members)}
        return filled if len(filled) > 1 else {}

    def divide(self, rows: Ints | None) -> list[Ints]:
        """Return those of `rows` in each named group, and last those in none."""
        codes = pick(self.codes, rows)
        order = codes.argsort(kind="stable")
        ends = np.bincount(codes, minlength=len(self.names) + 1).cumsum()
        return np.split(order if rows is None else rows[order], ends[:-1])


@dataclass(frozen=True, eq=False)
class Split:
    """Which rows a model was fitted on, and which were kept to tune and to judge it."""

    groups: Grouping
    roles: dict[str, Role]
    """The role of each group that has one, in the order training, validation, test."""

    @property
    def names(self) -> list[str]:
        return [*self.roles, *(name for name in self.groups.names if name not in self.roles)]

    @property
    def headline(self) -> str:
        """The split that is judged by default: the test rows, or else those of validation."""
        return self._first("test") or self._first("validation") or self.names[0]

    @property
    def for_tuning(self) -> str | None:
        """The split that a rule is fitted on. Training rows would flatter it, so never those."""
        return self._first("validation") or self._first("test")

    def _first(self, role: Role) -> str | None:
        return next((name for name, group_role in self.roles.items() if group_role == role), None)
