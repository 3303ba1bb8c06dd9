"""Turning one model's scores into decisions for each row, with no truth and no dataset."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

import numpy as np
import polars as pl

from ..base.arrays import Floats, Ints, Mask
from ..dataset.model import NO_CLASS, Model
from .confidence import top_scores
from .decision import Decision, ModelPolicies, Target

DECISION, PROBABILITY = "decision", "probability"
"""The columns that are added. Programs read them and their values, so none is translated."""

FLAGGED, CLEARED = 0, 1
"""Their indices among the outcomes, with one class or label against the rest."""

_BATCH_CELLS = 2_000_000


class Namer:
    """A source of names that clash with no earlier one, even in SQL, which ignores letter case."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {name.strip().casefold() for name in taken}

    def numbered(self, name: str) -> str:
        """Return the first that is free of `name`, `name_2`, `name_3` and so on."""
        candidates = chain([name], (f"{name}_{number}" for number in count(2)))
        free = next(other for other in candidates if other.casefold() not in self._taken)
        self._taken.add(free.casefold())
        return free

    def marked(self, name: str) -> str:
        """Return the name, or if it is taken one that marks it as Limen's."""
        return self.numbered(f"limen_{name}" if name.casefold() in self._taken else name)


class AddedColumns(NamedTuple):
    """The names of the columns that are added, with an item for each target that ships."""

    listing: str
    """The column that lists a row's labels; empty if it can have only one class."""
    decisions: list[str]
    probabilities: list[str]
    """Only the targets that have a calibrator use theirs."""


@dataclass(frozen=True)
class Decider:
    """One model's policies, applied to each target that a decision ships."""

    decision: Decision
    policies: ModelPolicies

    @property
    def separator(self) -> str:
        """What parts a row's labels: a mark that no label holds, if there is any."""
        labels = self.decision.labels
        return next((mark for mark in "|;," if not any(mark in label for label in labels)), "|")

    def outcomes(self, target: Target) -> tuple[str, ...]:
        """Return what a row may be called. The word for review, if a row can go there, is last."""
        classes = self.decision.classes
        if target is None:
            names, has_review = classes, self.policies.abstaining is not None
        else:
            if self.decision.labels:  # each is a pair of classes by itself
                classes = target, f"not {target}"
            rest = classes[1 - classes.index(target)] if len(classes) == 2 else f"not {target}"
            names, has_review = (target, rest), self.policies.by_target[target].rule_out is not None
        return (*names, Namer(classes).marked("review")) if has_review else names

    def values(self, target: Target) -> tuple[str | int | bool, ...]:
        """Return the outcomes as programs get them: as integers or booleans, if all of them are."""
        names = self.outcomes(target)
        if {name.lower() for name in names} == {"true", "false"}:
            return tuple(name.lower() == "true" for name in names)
        are_integers = all(re.fullmatch("0|-?[1-9][0-9]{0,17}", name) for name in names)
        return tuple(map(int, names)) if are_integers else names

    def added_columns(self, taken: Iterable[str]) -> AddedColumns:
        """Return names that are not `taken`. Each label's end in its own name."""
        namer, labels = Namer(taken), self.decision.labels
        endings = [f"_{label}" for label in labels] or [""]
        return AddedColumns(
            namer.marked(DECISION) if labels else "",
            [namer.marked(DECISION + ending) for ending in endings],
            [namer.marked(PROBABILITY + ending) for ending in endings],
        )

    def decide(self, model: Model) -> "Decisions":
        """Decide every row of a model that has the decision's classes or labels."""
        columns = []
        for target in self.decision.shipped_targets:
            if target is None:
                column = self._by_top_score(model)
            else:
                scores = model.scores_for(self.decision.classes.index(target))
                column = self.by_threshold(target, scores)
            columns.append(column if model.covered is None else column.only_on(model.covered))
        return Decisions(self, columns)

    def by_threshold(self, target: str, scores: Floats) -> "TargetDecisions":
        """Decide one class or label from its scores."""
        policy, outcomes = self.policies.by_target[target], self.outcomes(target)
        indices = np.full(len(scores), CLEARED, np.int16)
        if policy.rule_out:
            indices[policy.reaches(scores, policy.rule_out.threshold)] = len(outcomes) - 1
        indices[policy.reaches(scores, policy.threshold)] = FLAGGED
        calibrator = self.policies.calibrator(target)
        with np.errstate(invalid="ignore"):  # a row with no score
            probabilities = calibrator.probabilities(scores) if calibrator else None
        return TargetDecisions(outcomes, indices, probabilities)

    def _by_top_score(self, model: Model) -> "TargetDecisions":
        indices, outcomes = model.winners().astype(np.int16), self.outcomes(None)
        if abstaining := self.policies.abstaining:
            indices[top_scores(model, None) < abstaining.least] = len(outcomes) - 1
        if (calibrator := self.policies.calibrator(None)) is None:
            return TargetDecisions(outcomes, indices, None)
        probabilities, step = np.empty(len(indices)), _BATCH_CELLS // len(model.by_class)
        for start in range(0, len(indices), step):
            rows = slice(start, start + step)
            scores = np.column_stack([column[rows] for column in model.by_class.values()])
            with np.errstate(invalid="ignore"):
                shares = calibrator.class_probabilities(scores)
            probabilities[rows] = shares[np.arange(len(scores)), scores.argmax(1)]
        return TargetDecisions(outcomes, indices, probabilities)


class TargetDecisions(NamedTuple):
    """Every row's decision on one class, one label or all classes."""

    outcomes: tuple[str, ...]
    indices: Ints
    """The index of each row's outcome, or `NO_CLASS` if it has no score."""
    probabilities: Floats | None

    def only_on(self, covered: Mask) -> "TargetDecisions":
        shares = self.probabilities
        shares = None if shares is None else np.where(covered, shares, np.nan)
        return TargetDecisions(self.outcomes, np.where(covered, self.indices, NO_CLASS), shares)


@dataclass(frozen=True, eq=False)
class Decisions:
    """Every row's decisions. A row has one on every target that ships, or on none."""

    decider: Decider
    by_target: list[TargetDecisions]

    @property
    def undecided(self) -> int:
        return int(np.count_nonzero(self.by_target[0].indices == NO_CLASS))

    @property
    def in_review(self) -> Mask | None:
        """Whether each row goes to review, on any target; `None` if none could."""
        decision = self.decider.decision
        review = len(decision.classes) if None in decision.shipped_targets else 2
        sent = [column.indices == review for column in self.by_target if column.outcomes[review:]]
        return np.logical_or.reduce(sent) if sent else None

    @property
    def reviewed(self) -> int | None:
        return None if (rows := self.in_review) is None else int(np.count_nonzero(rows))

    def beside(self, frame: pl.DataFrame, is_typed: bool = True) -> pl.DataFrame:
        """Return the rows' frame with the decisions, under column names that it has not used."""
        decider, names = self.decider, self.decider.added_columns(frame.columns)
        added = [self._listing().alias(names.listing)] if names.listing else []
        values = map(
            decider.values if is_typed else decider.outcomes, decider.decision.shipped_targets
        )
        for name, cells, target in zip(names.decisions, values, self.by_target, strict=True):
            added.append(pl.Series(name, [*cells, None]).gather(target.indices))
        for name, target in zip(names.probabilities, self.by_target, strict=True):
            if target.probabilities is not None:
                added.append(pl.Series(name, target.probabilities, nan_to_null=True))
        return frame.hstack(added)

    def tally(self) -> dict[str, int]:
        """Return how many rows are given each label, or else each outcome but review."""
        if labels := self.decider.decision.labels:
            flagged = (int((target.indices == FLAGGED).sum()) for target in self.by_target)
            return dict(zip(labels, flagged, strict=True))
        [(outcomes, indices, _probabilities)] = self.by_target
        counts = np.bincount(indices[indices != NO_CLASS], minlength=len(outcomes))
        names = outcomes if self.reviewed is None else outcomes[:-1]
        return dict(zip(names, counts.tolist(), strict=False))

    def _listing(self) -> pl.Series:
        """Return each row's labels as one text."""
        labels = zip(self.decider.decision.labels, self.by_target, strict=True)
        given = (pl.when(pl.Series(t.indices == FLAGGED)).then(pl.lit(name)) for name, t in labels)
        listing = pl.concat_str(given, separator=self.decider.separator, ignore_nulls=True)
        is_scored = pl.Series(self.by_target[0].indices != NO_CLASS)
        return pl.select(pl.when(is_scored).then(listing)).to_series()
