"""Turning one model's scores into a decision for each row, with no labels and no dataset."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..base.arrays import Floats, Ints, Mask
from ..base.spelling import unused_name
from ..dataset.model import NO_CLASS, Model
from ..metrics.calibrators import Calibrator
from .confidence import top_scores

DECISION, PROBABILITY = "decision", "probability"
"""The columns that are added. Programs read them and their values, so none is translated."""
FLAGGED, CLEARED = 0, 1
"""Their indices among the outcomes, with one class against the rest."""
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Decisions:
    outcomes: tuple[str, ...]
    indices: Ints
    """The index of each row's outcome, or `NO_CLASS` if it has no score."""
    probabilities: Floats | None

    @property
    def undecided(self) -> int:
        return int(np.count_nonzero(self.indices == NO_CLASS))

    def named(self, column: str) -> pl.Series:
        return pl.Series(column, [*self.outcomes, None], pl.String).gather(self.indices)

    def beside(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return the rows' frame with the decisions, under column names that it has not used."""
        taken = frame.columns
        added = [self.named(free_name(DECISION, taken))]
        if self.probabilities is not None:
            name = free_name(PROBABILITY, taken)
            added.append(pl.Series(name, self.probabilities, nan_to_null=True))
        return frame.hstack(added)

    def tally(self) -> dict[str, int]:
        counts = np.bincount(self.indices[self.indices != NO_CLASS], minlength=len(self.outcomes))
        return dict(zip(self.outcomes, counts.tolist(), strict=True))


@dataclass(frozen=True)
class Decider:
    classes: tuple[str, ...]
    positive: int | None
    """The index of the positive class; `None` for all classes at once, where the top score wins."""
    threshold: float = 0.5
    lower_is_positive: bool = False
    rule_out: float | None = None
    """A row that reaches this, but not the threshold, goes to review."""
    least_confidence: float | None = None
    """A row whose top score is under this goes to review."""
    calibrator: Calibrator | None = None

    @property
    def outcomes(self) -> tuple[str, ...]:
        """What a row may be called. The word for review, if any row can go there, is last."""
        names = self.classes
        if self.positive is not None:
            flagged = names[self.positive]
            names = flagged, names[1 - self.positive] if len(names) == 2 else f"not {flagged}"
        if self.rule_out is None and self.least_confidence is None:
            return names
        return *names, free_name("review", self.classes)

    def decide(self, model: Model) -> Decisions:
        """Decide every row of a model that has this decider's classes."""
        if self.positive is None:
            return self._where_covered(*self._by_top_score(model), model.covered)
        return self.decide_scores(model.scores_for(self.positive), model.covered)

    def decide_scores(self, scores: Floats, covered: Mask | None) -> Decisions:
        """Decide from the scores of the positive class."""
        return self._where_covered(*self._by_threshold(scores), covered)

    def _where_covered(
        self, indices: Ints, probabilities: Floats | None, covered: Mask | None
    ) -> Decisions:
        if covered is not None:
            indices = np.where(covered, indices, NO_CLASS)
            if probabilities is not None:
                probabilities = np.where(covered, probabilities, np.nan)
        return Decisions(self.outcomes, indices, probabilities)

    def _by_threshold(self, scores: Floats) -> tuple[Ints, Floats | None]:
        def reaching(limit: float) -> Mask:
            return scores <= limit if self.lower_is_positive else scores >= limit

        indices = np.full(len(scores), CLEARED, np.int16)
        if self.rule_out is not None:
            indices[reaching(self.rule_out)] = len(self.outcomes) - 1
        indices[reaching(self.threshold)] = FLAGGED
        with np.errstate(invalid="ignore"):  # a row with no score
            return indices, self.calibrator.probabilities(scores) if self.calibrator else None

    def _by_top_score(self, model: Model) -> tuple[Ints, Floats | None]:
        indices = model.winners().astype(np.int16)
        if self.least_confidence is not None:
            indices[top_scores(model, None) < self.least_confidence] = len(self.outcomes) - 1
        if self.calibrator is None:
            return indices, None
        probabilities, step = np.empty(len(indices)), _BATCH_CELLS // len(model.by_class)
        for start in range(0, len(indices), step):
            rows = slice(start, start + step)
            scores = np.column_stack([column[rows] for column in model.by_class.values()])
            with np.errstate(invalid="ignore"):
                shares = self.calibrator.class_probabilities(scores)
            probabilities[rows] = shares[np.arange(len(scores)), scores.argmax(1)]
        return indices, probabilities


def free_name(name: str, taken: Collection[str]) -> str:
    """Return the name, or if it is taken one that marks it as Limen's. SQL ignores letter case."""
    folded = {column.strip().casefold() for column in taken}
    return name if name not in folded else unused_name(f"limen_{name}", folded)
