"""A classifier's output on the rows of a dataset."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..base.arrays import Floats, Ints, Mask, pick
from ..base.numerals import read_numbers, widened
from ..metrics.grid import ScoreGrid
from ..metrics.scales import ScoreScale
from .cells import FileCells, batches
from .formulas import Combination, Fit, Saving

NO_CLASS = -1
"""The class index of a row that has none."""

Conversion = Literal["margin", "softmax"]
"""How logits became scores: the difference of two, or the softmax of more."""


@dataclass(frozen=True, eq=False)
class StreamedScores:
    """A column of floats that is left in a very long file, since most work needs only their order.

    `np.asarray` gives the scores row by row, and they are kept from then on.
    """

    cells: FileCells
    column: str
    rounds: bool
    """Whether they are 32-bit floats that stand for short decimals."""
    covered: Mask | None

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.array(self._by_row, dtype, copy=copy)

    @cached_property
    def _by_row(self) -> Floats:
        return read_numbers(self.cells[self.column])[0]

    def batches(self, rows: slice) -> Iterator[Floats]:
        parts = batches(self.cells, self.column, rows)
        return (widened(cells.to_numpy(), self.rounds) for cells in parts)


@dataclass(frozen=True, eq=False)
class Model:
    """A classifier's output: exactly one of `score`, `by_class` and `predicted`, for each row.

    Classes are given by their index in `Dataset.classes`. On a row that the model does not cover, a
    score is NaN and a prediction is `NO_CLASS`. With several labels to a row, `predicted` has shape
    (rows, labels), like `Dataset.truth`.
    """

    id: str
    """A key that stays the same whichever class is positive and whatever other models there are."""
    name: str
    score: Floats | StreamedScores | None = None
    by_class: Mapping[int, Floats] = field(default_factory=dict)
    predicted: Ints | None = None
    names_by_class: Mapping[int, str] = field(default_factory=dict)
    """The model's name for each positive class: with two, it may go by that class's column."""
    scale: ScoreScale = ScoreScale.RAW
    conversion: Conversion | None = None
    confidence: Floats | None = None
    """Its confidence in each of `predicted`, on `scale`. That ranks no class, but can abstain."""
    no_score_codes: tuple[float, ...] = ()
    """Numbers, such as -1, that stood for a missing score."""
    has_limits: bool = False
    """Whether some scores were written as beyond a limit, as in `<0.01`."""
    grid: ScoreGrid | None = None
    """The cells whose means are its scores, if the rows were only counted."""
    saving: Saving | None = None
    """The formula of `score`, if it is derived from another model's."""
    combination: Combination | None = None
    """The same, if it is a regression on some columns."""
    fit: Fit | None = None
    """How that was fitted, unless it was on other data."""

    @property
    def is_derived(self) -> bool:
        return bool(self.saving or self.combination)

    @property
    def is_hard(self) -> bool:
        return self.predicted is not None

    @property
    def score_arrays(self) -> list[Floats]:
        """Its one score, that of each class, or its confidence; none for bare predictions."""
        lone = self.confidence if self.is_hard else self.score
        return list(self.by_class.values()) if lone is None else [np.asarray(lone)]

    @property
    def has_scores(self) -> bool:
        return self.score is not None or self.has_confidence

    @property
    def has_confidence(self) -> bool:
        """Whether it says how sure it is of the class that it predicts."""
        return bool(self.by_class) or self.confidence is not None

    @cached_property
    def covered(self) -> Mask | None:
        """The rows on which it has an answer; `None` for all."""
        if isinstance(self.score, StreamedScores):
            return self.score.covered
        gaps: list[Mask] = []
        if self.predicted is not None:
            is_blank = self.predicted == NO_CLASS
            gaps = [is_blank.any(axis=1) if is_blank.ndim == 2 else is_blank]
        missing: Mask = reduce(np.logical_or, chain(gaps, map(np.isnan, self.score_arrays)))
        return ~missing if missing.any() else None

    def name_for(self, positive: int) -> str:
        return self.names_by_class.get(positive, self.name)

    def scores_for(self, positive: int, rows: Ints | None = None) -> Floats:
        """Return the score for that class of each row, or of each of `rows`."""
        if self.score is not None:
            return pick(np.asarray(self.score), rows)
        if self.predicted is not None and self.predicted.ndim == 2:
            return np.asarray(pick(self.predicted[:, positive], rows), np.float64)
        if self.predicted is not None:
            return np.asarray(pick(self.predicted, rows) == positive, np.float64)
        if positive in self.by_class:
            return pick(self.by_class[positive], rows)
        any_scores = pick(next(iter(self.by_class.values())), rows)
        return np.full_like(any_scores, -np.inf)  # a class that it never learnt

    def winners(self) -> Ints:
        """Return the class predicted for each row. A tie goes to the first class."""
        if self.predicted is not None:
            return self.predicted
        first, *others = sorted(self.by_class)
        best = self.by_class[first].copy()
        winners = np.full(len(best), first, np.int16)
        for index in others:
            winners[self.by_class[index] > best] = index
            np.maximum(best, self.by_class[index], out=best)
        return winners

    def mapped(self, change: Callable[[Floats], Floats]) -> "Model":
        """Return the model with each array of scores changed."""
        by_class = {index: change(scores) for index, scores in self.by_class.items()}
        score, confidence = (
            None if lone is None else change(np.asarray(lone))
            for lone in (self.score, self.confidence)
        )
        return replace(self, score=score, by_class=by_class, confidence=confidence)

    def without_codes(self, codes: tuple[float, ...]) -> "Model":
        """Return the model with these numbers as missing scores."""
        if not codes:
            return self
        model = self.mapped(lambda scores: np.where(np.isin(scores, codes), np.nan, scores))
        return replace(model, no_score_codes=codes)

    def on_rows(self, rows: Ints | None) -> "Model":
        """Return the model on these rows. An index of -1 is a new row that it does not cover."""
        if rows is None:
            return self
        is_new = rows < 0

        def take(values: NDArray[Any], missing: float) -> NDArray[Any]:
            taken = np.asfortranarray(values[rows])
            taken[is_new] = missing
            return taken

        predicted = None if self.predicted is None else take(self.predicted, NO_CLASS)
        return replace(self.mapped(lambda scores: take(scores, np.nan)), predicted=predicted)
