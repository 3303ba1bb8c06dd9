"""A table once its meaning is known: true classes, models and weights, row by row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Floats, Ints, Weights, pick
from ..reading.choices import Choices
from ..reading.conventions import is_index_name
from ..reading.table import Omission, Table, cell_text


@dataclass(frozen=True, eq=False)
class Model:
    """Has exactly one of `score`, `by_class` and `predicted`. Classes are given by their place."""

    name: str
    score: Floats | None = None
    by_class: Mapping[int, Floats] = field(default_factory=dict)
    predicted: Ints | None = None
    columns: Mapping[int, str] = field(default_factory=dict)
    """With two classes the model goes by the name of the positive one's column."""

    def name_for(self, positive: int) -> str:
        return self.columns.get(positive, self.name)

    def scores_for(self, positive: int) -> Floats:
        if self.score is not None:
            return self.score
        if self.predicted is not None:
            return np.equal(self.predicted, positive).astype(np.float64)
        if positive in self.by_class:
            return self.by_class[positive]
        return np.full_like(next(iter(self.by_class.values())), -np.inf)  # a class it never learnt

    def winners(self) -> Ints:
        """The class predicted for each row. A tie goes to the first class."""
        if self.predicted is not None:
            return self.predicted
        first, *others = sorted(self.by_class)
        best = self.by_class[first].copy()
        winners = np.full(len(best), first, np.int16)
        for place in others:
            winners[self.by_class[place] > best] = place
            np.maximum(best, self.by_class[place], out=best)
        return winners

    def on_rows(self, rows: Ints | None) -> "Model":
        return replace(
            self,
            score=None if self.score is None else pick(self.score, rows),
            by_class={place: pick(scores, rows) for place, scores in self.by_class.items()},
            predicted=None if self.predicted is None else pick(self.predicted, rows),
        )


@dataclass(frozen=True, eq=False)
class Predictions:
    table: Table
    as_read: Table
    """`table` before labels from a second file were joined on."""
    choices: Choices
    """With every role filled in, so that they read the same file the same way again."""
    rows: Ints | None
    """Which rows of the table are used; `None` for all. The arrays below cover only those."""
    classes: tuple[str, ...]
    truth: Ints
    models: tuple[Model, ...]
    weights: Weights | None
    omissions: tuple[Omission, ...]
    notes: tuple[str, ...]
    made_from: tuple[Path, ...] = ()
    """The files whose models were put together in memory to make this."""

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def is_multiclass(self) -> bool:
        return len(self.classes) > 2 and all(model.score is None for model in self.models)

    @property
    def is_small(self) -> bool:
        """Whether a pass over every row fits within a frame."""
        return len(self.truth) <= 100_000

    @property
    def inputs(self) -> list[Path]:
        """The files that this came from, which are never written to."""
        return [
            path for path in (self.table.path, self.choices.labels_file, *self.made_from) if path
        ]

    @cached_property
    def spare_columns(self) -> list[str]:
        """Those that are neither the label, a model, the weight nor an id."""
        choices = self.choices
        roles = {choices.label, choices.weight, *choices.scores, *choices.predictions}
        return [
            name for name in self.table.columns if name not in roles and not is_index_name(name)
        ]

    @cached_property
    def skipped_rows(self) -> int:
        return sum(len(omission.lines) for omission in self.omissions)

    def place_of(self, positive: str | None) -> int:
        """Where all classes are judged at once, the two-class views show the first."""
        return self.classes.index(positive or self.classes[0])

    def model_names(self, positive: str | None) -> list[str]:
        place = self.place_of(positive)
        return [model.name_for(place) for model in self.models]

    def has_rows_of(self, other: "Predictions") -> bool:
        """Whether both are read from one unchanged table, whatever its scores are taken to be."""
        is_one_table = self.as_read is other.as_read or (
            self.table.path is not None
            and (self.table.path, self.table.stamp) == (other.table.path, other.table.stamp)
        )
        return (
            is_one_table
            and (self.table.sheet, self.choices.weight) == (other.table.sheet, other.choices.weight)
            and np.array_equal(self.truth, other.truth)
        )

    def column(self, name: str, rows: Ints | None = None) -> pl.Series:
        """A column of the table, on the rows used or on some of those."""
        cells = self.table.frame[name]
        in_table = self.table_rows(rows)
        return cells if in_table is None else cells.gather(in_table)

    def table_rows(self, rows: Ints | None) -> Ints | None:
        return rows if self.rows is None else pick(self.rows, rows)

    def left_out(self, most_each: int) -> Iterator[tuple[int, str, str]]:
        """Line, reason and what was found there."""
        for omission in self.omissions:
            for line, value in zip(omission.lines[:most_each], omission.values, strict=False):
                yield int(line), omission.reason, cell_text(value)

    def describe(self, positive: str | None, lower_is_positive: Sequence[bool]) -> str:
        """How the file is being read, in one sentence. There is a direction for each model."""
        parts = [display.plural(len(self.truth), "row")]
        if self.skipped_rows:
            parts[0] += f" ({self.skipped_rows:,} left out)"
        if self.choices.weight:
            parts[0] += f", weighted by {self.choices.weight}"
        place = self.place_of(positive)
        if positive is None:
            parts.append(f"{len(self.classes):,} classes in {self.choices.label}")
        else:
            weights = self.weights
            members = self.truth == place
            share = members.mean() if weights is None else weights[members].sum() / weights.sum()
            parts.append(f"positive: {self.choices.label} = {positive} ({display.percent(share)})")
        kinds: dict[str, list[str]] = {}
        for model, lower in zip(self.models, lower_is_positive, strict=True):
            direction = f"score: {{}}, {'lower' if lower else 'higher'} means positive"
            kind = "a score for each class: {}" if positive is None else direction
            kind = kind if model.predicted is None else "hard predictions: {}"
            kinds.setdefault(kind, []).append(model.name_for(place))
        return "; ".join(
            parts + [kind.format(display.listing(names)) for kind, names in kinds.items()]
        )
