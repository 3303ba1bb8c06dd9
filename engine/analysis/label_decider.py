"""Turning one model's scores into a decision on each label of each row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from ..dataset.model import NO_CLASS, Model
from .decider import DECISION, FLAGGED, PROBABILITY, Decider, Decisions


class AddedColumns(NamedTuple):
    """The names of the columns that are added."""

    listing: str
    decisions: list[str]
    probabilities: list[str]
    """A name for each label, used only by those that have a calibrator."""

    @staticmethod
    def of(labels: Sequence[str], taken: Collection[str]) -> "AddedColumns":
        folded = {name.strip().casefold() for name in taken}

        def free(name: str) -> str:
            candidate, number = name, 0
            while candidate.casefold() in folded:  # SQL ignores letter case
                number += 1
                candidate = f"limen_{name}" if number == 1 else f"limen_{name}_{number}"
            folded.add(candidate.casefold())
            return candidate

        return AddedColumns(
            free(DECISION),
            [free(f"{DECISION}_{label}") for label in labels],
            [free(f"{PROBABILITY}_{label}") for label in labels],
        )


@dataclass(frozen=True, eq=False)
class LabelDecisions:
    labels: tuple[str, ...]
    per_label: tuple[Decisions, ...]

    @property
    def undecided(self) -> int:
        """The number of rows with no decision. A row has one on every label, or on none."""
        return self.per_label[0].undecided

    def beside(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame of those rows, with the labels that each is given and a column for each."""
        names = AddedColumns.of(self.labels, frame.columns)
        decisions = map(Decisions.named, self.per_label, names.decisions)
        probabilities = (
            pl.Series(name, label.probabilities, nan_to_null=True)
            for name, label in zip(names.probabilities, self.per_label, strict=True)
            if label.probabilities is not None
        )
        return frame.hstack([self._listing().alias(names.listing), *decisions, *probabilities])

    def tally(self) -> dict[str, int]:
        """How many rows are given each label."""
        flagged = (int(np.count_nonzero(label.indices == FLAGGED)) for label in self.per_label)
        return dict(zip(self.labels, flagged, strict=True))

    def _listing(self) -> pl.Series:
        outcomes = self.per_label[0].indices
        rows = [np.flatnonzero(label.indices == FLAGGED) for label in self.per_label]
        labels = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        given = pl.DataFrame(
            {"row": np.concatenate(rows), "label": pl.Series(self.labels).gather(labels)}
        )
        joined = given.group_by("row").agg(pl.col("label").str.join(separator_of(self.labels)))
        listing = pl.Series(["", None], dtype=pl.String).gather((outcomes == NO_CLASS).astype(int))
        joined = joined.sort("row")
        return listing.scatter(joined["row"], joined["label"]) if len(joined) else listing


@dataclass(frozen=True)
class LabelDecider:
    classes: tuple[str, ...]
    """The labels."""
    per_label: tuple[Decider, ...]
    """The decider of each label, between the label and not it."""

    def decide(self, model: Model) -> LabelDecisions:
        """Decide every row of a model that has this decider's labels."""
        decisions = (
            decider.decide_scores(model.scores_for(index), model.covered)
            for index, decider in enumerate(self.per_label)
        )
        return LabelDecisions(self.classes, tuple(decisions))


def separator_of(labels: Sequence[str]) -> str:
    """Return the separator of a row's labels: one that no label holds, if there is any."""
    return next((mark for mark in "|;," if not any(mark in label for label in labels)), "|")
