"""Which column is the label, and which prediction goes with which score."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ...base import display
from ...base.errors import Question
from .. import conventions
from ..choices import Choices
from ..classes import Classes
from ..conventions import BOOKKEEPING, LABEL_NAMES, OUTCOME_NAMES, is_prediction_name, is_score_name
from ..limits import MOST_MODELS
from ..profile import Profile
from ..table import Table
from .scores import Source, ask_for_scores, found_sources, given_sources

NAME_THE_LABEL = "Name the column of true classes with --label, or its file with --labels and --id."


class Roles:
    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self.choices = table, choices
        self.profiles = {column.name: Profile(column) for column in table.sample}
        self.weight = choices.weight and table.column(choices.weight, "weight", "--weight")
        self.scores = [found for name in choices.scores for found in self._score_columns(name)]
        self.predictions = [
            table.column(name, "predictions", "--prediction") for name in choices.predictions
        ]
        self.joined = table.labels_from.columns if table.labels_from else []
        self.label = self._find_label()
        if self.label in (*self.scores, *self.predictions, self.weight):
            raise Question(
                "label",
                f"“{self.label}” cannot be the label and have another role.",
                NAME_THE_LABEL,
            )

    def _score_columns(self, name: str) -> list[str]:
        spread = [c for c in self.table.columns if c.casefold().startswith(f"{name.casefold()}[")]
        if spread and name not in self.profiles:
            return spread
        return [self.table.column(name, "scores", "--score")]

    def unclaimed(self) -> list[Profile]:
        claimed = {*self.scores, *self.predictions, self.weight, self.choices.id}
        return [column for name, column in self.profiles.items() if name not in claimed]

    def _find_label(self) -> str:
        if self.choices.label is not None:
            renamed = f"{self.choices.label} (labels)"
            name = renamed if renamed in self.joined else self.choices.label
            return self.table.column(name, "label", "--label")
        columns = [c for c in self.unclaimed() if c.name in self.joined or not self.joined]
        plausible = [c for c in columns if _is_label_name(c.name) and not c.is_fractional]
        plausible = plausible or [c for c in columns if c.key in OUTCOME_NAMES and c.is_classlike]
        # In a table of any length, a "reference" or a "target" with few repeats is no class.
        if len(self.table.lines) > 50 and len(plausible) == 1 and not plausible[0].is_classlike:
            plausible += [column for column in columns if self._could_be_label(column)]
        if not plausible:
            plausible = [column for column in columns if self._could_be_label(column)]
        if len(plausible) == 1:
            return plausible[0].name
        if plausible:
            doubt = (
                f"The true class could be in any of {display.listing(c.name for c in plausible)}."
            )
        else:
            doubt = f"None of {display.listing(self.table.columns)} looks like the true class."
        raise Question("label", doubt, NAME_THE_LABEL)

    def _could_be_label(self, column: Profile) -> bool:
        # mlr3 calls its prediction "response", and a trial its outcome.
        is_predicted = is_prediction_name(column.name) and column.key != "response"
        if column.key in BOOKKEEPING or is_predicted:
            return False
        if column.is_index or not column.is_classlike or is_score_name(column.name):
            return False
        # A rare class may be missing from the sample.
        return len(column.classes) > 1 or self.table.frame[column.name].n_unique() > 1 or (
            self.table.frame.width == 2
        )  # fmt: skip

    def sources(self, classes: Classes) -> list[Source]:
        free = [c for c in self.unclaimed() if c.name != self.label and c.name not in self.joined]
        hard = self.predictions
        if not hard and not self.choices.are_separate_models:
            hard = [column.name for column in free if self._is_prediction(column, classes)]
        if self.scores:
            scored = given_sources(
                [self.profiles[name] for name in dict.fromkeys(self.scores)], classes, self.choices
            )
        elif self.predictions:
            scored = []
        else:
            scored = self._found([c for c in free if c.name not in hard], classes, bool(hard))
        if hard and not self.choices.are_separate_models:
            scored = [
                replace(one, prediction=self._saved_with(one, scored, hard)) for one in scored
            ]
        if not scored or self.predictions:
            paired = {source.prediction for source in scored}
            scored += [Source(name, prediction=name) for name in hard if name not in paired]
        if len(scored) > MOST_MODELS:
            doubt = f"There are {len(scored):,} models here, and the limit is {MOST_MODELS}."
            raise Question("scores", doubt, "Name the ones to compare with --score.")
        return scored

    def _saved_with(self, source: Source, scored: list[Source], hard: list[str]) -> str | None:
        """A confidence means nothing without its prediction, so it must find that among several."""
        if len(scored) == len(hard) == 1:
            return hard[0]
        if source.score is None:
            return None
        score = self.profiles[source.score]
        is_said = self.choices.score_of == "predicted" and len(scored) == 1
        if not is_said and not score.is_upper_half:
            return None
        kinship = {name: len(_name_parts(name) & _name_parts(score.name)) for name in hard}
        nearest = [name for name in hard if kinship[name] == max(kinship.values())]
        if len({self.profiles[name].first_seen for name in nearest}) > 1:
            doubt = f"“{score.name}” may be the confidence in any of {display.listing(nearest)}."
            raise Question("predictions", doubt, "Name that one with --prediction.")
        return nearest[0]

    def _is_prediction(self, column: Profile, classes: Classes) -> bool:
        """By name, or as the label that was not chosen: PyCaret and Hugging Face write those."""
        is_named = is_prediction_name(column.name) or _is_label_name(column.name)
        is_named |= f"{column.name} (labels)" == self.label
        is_score = column.is_numeric and conventions.tokens(column.name) & conventions.SCORE_WORDS
        return is_named and not is_score and column.is_drawn_from(classes)

    def _found(self, free: Sequence[Profile], classes: Classes, has_hard: bool) -> list[Source]:
        if self.weight is None and (column := next(filter(self._looks_like_counts, free), None)):
            raise Question(
                "weight",
                f"“{column.name}” looks like the number of cases that each row stands for. "
                "Make it the weight, or pick the score yourself to ignore it.",
                f"Use --weight '{column.name}', or --score.",
            )
        found = found_sources(free, classes, self.choices, has_hard)
        if found is None:
            raise ask_for_scores(
                f"None of {display.listing(self.table.columns)} looks like a score."
            )
        return found

    def _looks_like_counts(self, column: Profile) -> bool:
        is_named = column.key in conventions.COUNT_NAMES | conventions.GROUP_SIZE_NAMES
        if not (is_named and column.is_numeric) or column.is_fractional:
            return False
        if column.key in conventions.COUNT_NAMES:
            return True
        keys = [c.cells for c in self.profiles.values() if c is not column and not c.is_index]
        # After a GROUP BY, values repeat within each of the other columns, but whole rows never.
        return (
            len(keys) > 1
            and all(key.is_duplicated().any() for key in keys)
            and pl.DataFrame(keys).is_unique().all()
        )

    def unused_weight(self) -> str | None:
        names = conventions.WEIGHT_NAMES | conventions.COUNT_NAMES
        unused = (c for c in self.unclaimed() if c.key in names and c.is_numeric)
        return None if self.weight else next((column.name for column in unused), None)

    def is_label_guessed(self) -> bool:
        return self.choices.label is None and not _is_label_name(self.label) and not self.joined


def _name_parts(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|[0-9]+", name.lower()))


def _is_label_name(name: str) -> bool:
    return conventions.compact(name.removesuffix(" (labels)")) in LABEL_NAMES
