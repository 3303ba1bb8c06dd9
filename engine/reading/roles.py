"""Which column is the label, and which are the models."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .. import words
from ..problems import Question
from . import conventions
from .choices import Choices
from .class_scores import Family, class_in_name, find_families
from .classes import Classes
from .conventions import BOOKKEEPING, LABEL_NAMES, is_prediction_name, is_score_name
from .limits import MOST_MODELS
from .profile import Profile
from .table import Table

NAME_THE_LABEL = "Name the column of true classes with --label, or its file with --labels and --id."


@dataclass(frozen=True)
class Source:
    """Where one model's output is: one score, a score for each class, or a hard prediction."""

    name: str
    score: str | None = None
    by_class: Mapping[str, str] = field(default_factory=dict)
    prediction: str | None = None
    """Beside scores, the prediction that was saved with them."""
    about: str | None = None
    """The class that a lone score's name says it is for."""
    is_by_position: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.score,) if self.score else tuple(self.by_class.values())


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
        # In a table of any length, a "reference" or a "target" with few repeats is no class.
        if len(self.table.lines) > 50 and len(plausible) == 1 and not plausible[0].is_classlike:
            plausible += [column for column in columns if self._could_be_label(column)]
        if not plausible:
            plausible = [column for column in columns if self._could_be_label(column)]
        if len(plausible) == 1:
            return plausible[0].name
        if plausible:
            doubt = f"The true class could be in any of {words.listing(c.name for c in plausible)}."
        else:
            doubt = f"None of {words.listing(self.table.columns)} looks like the true class."
        raise Question("label", doubt, NAME_THE_LABEL)

    def _could_be_label(self, column: Profile) -> bool:
        if column.key in BOOKKEEPING or is_prediction_name(column.name):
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
            scored = self._given(classes)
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
        is_said = self.choices.score_of == "predicted" and (len(scored) == 1 or score.is_upper_half)
        is_named = _is_plain(score) or not _CONFIDENCE_WORDS.isdisjoint(_name_parts(score.name))
        if not is_said and not (is_named and score.is_upper_half):
            return None
        kinship = {name: len(_name_parts(name) & _name_parts(score.name)) for name in hard}
        nearest = [name for name in hard if kinship[name] == max(kinship.values())]
        if len({self.profiles[name].first_seen for name in nearest}) > 1:
            doubt = f"“{score.name}” may be the confidence in any of {words.listing(nearest)}."
            raise Question("predictions", doubt, "Name that one with --prediction.")
        return nearest[0]

    def _is_prediction(self, column: Profile, classes: Classes) -> bool:
        """By name, or as the label that was not chosen: PyCaret and Hugging Face write those."""
        is_named = is_prediction_name(column.name) or _is_label_name(column.name)
        is_named |= f"{column.name} (labels)" == self.label
        is_score = column.is_numeric and conventions.tokens(column.name) & conventions.SCORE_WORDS
        return is_named and not is_score and column.is_drawn_from(classes)

    def _given(self, classes: Classes) -> list[Source]:
        columns = [self.profiles[name] for name in dict.fromkeys(self.scores)]
        families = find_families(columns, classes, self.choices)
        owner = {m.name: family for family in families for m in family.members.values()}
        sources = [
            _of_family(owner[c.name]) if c.name in owner else Source(c.name, c.name)
            for c in columns
        ]
        return list({source.columns: source for source in sources}.values())

    def _found(self, free: Sequence[Profile], classes: Classes, has_hard: bool) -> list[Source]:
        numeric = [c for c in free if c.is_numeric or (not c.classes and is_score_name(c.name))]
        numeric = [c for c in numeric if not conventions.is_index_name(c.name)]
        self._ask_about_counts(numeric)
        families = find_families(numeric, classes, self.choices)
        if any(column.is_fractional and _is_plain(column) for column in numeric):  # not one-hots
            families = [f for f in families if any(m.is_fractional for m in f.members.values())]
        cooked = [f for f in families if not conventions.tokens(f.stem) & conventions.RAW_WORDS]
        if families:
            in_order = sorted(cooked or families, key=lambda f: _first_place(f, self.table.columns))
            return [_of_family(family) for family in in_order]
        named = [c for c in numeric if _is_named_as_score(c, classes)]
        # An age or a credit_score beside the model's own column is a feature, not a rival.
        named = [c for c in named if c.is_fractional] or [
            c for c in named if _is_plain(c) or not has_hard
        ]
        named.sort(key=lambda c: not _is_plain(c))
        rest = [c for c in numeric if not c.is_index and c.key not in BOOKKEEPING]
        if not any(_is_plain(c) or c.is_share for c in named) and any(c.is_share for c in rest):
            named = []
        if not named and has_hard and not any(column.is_share for column in rest):
            return []
        if named or (len(rest) == 1 and not has_hard and not rest[0].is_drawn_from(classes)):
            return [_lone(column.name, classes) for column in named or rest]
        wordy = next((column for column in free if is_score_name(column.name)), None)
        if wordy and not rest:  # let the reading of its cells say what is wrong with them
            return [Source(wordy.name, wordy.name)]
        if rest:
            doubt = f"The score could be in any of {words.listing(c.name for c in rest)}."
        else:
            doubt = f"None of {words.listing(self.table.columns)} looks like a score."
        mend = "Name each model's column with --score, or its hard predictions with --prediction."
        raise Question("scores", doubt, mend)

    def _ask_about_counts(self, numeric: Sequence[Profile]) -> None:
        for column in numeric if self.weight is None else ():
            if column.key in conventions.COUNT_NAMES and not column.is_fractional:
                raise Question(
                    "weight",
                    f"“{column.name}” looks like the number of cases that each row stands for. "
                    "Make it the weight, or pick the score yourself to ignore it.",
                    f"Use --weight '{column.name}', or --score.",
                )

    def unused_weight(self) -> str | None:
        names = conventions.WEIGHT_NAMES | conventions.COUNT_NAMES
        unused = (c for c in self.unclaimed() if c.key in names and c.is_numeric)
        return None if self.weight else next((column.name for column in unused), None)

    def is_label_guessed(self) -> bool:
        return self.choices.label is None and not _is_label_name(self.label) and not self.joined


_PLAIN_WORDS = {
    "y",
    *conventions.SCORE_WORDS,
    *conventions.MODEL_WORDS,
    *conventions.PREDICTION_WORDS,
}
_CONFIDENCE_WORDS = {"conf", "confidence", "confianza", "top", "max"}


def _name_parts(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|[0-9]+", name.lower()))


def _is_plain(column: Profile) -> bool:
    """Whether its name has nothing in it but words for a model's output."""
    named = conventions.tokens(column.name)
    return (named - {column.key} or named) <= _PLAIN_WORDS


def _is_label_name(name: str) -> bool:
    return conventions.compact(name.removesuffix(" (labels)")) in LABEL_NAMES


def _is_named_as_score(column: Profile, classes: Classes) -> bool:
    if is_score_name(column.name):
        return True
    if is_prediction_name(column.name):
        return column.is_fractional or len(column.classes) > len(classes.names)
    return column.is_share and classes.place(column.name, by_meaning=False) is not None


def _of_family(family: Family) -> Source:
    columns = {name: column.name for name, column in family.members.items()}
    return Source(family.name, by_class=columns, is_by_position=family.is_by_position)


def _first_place(family: Family, columns: list[str]) -> int:
    return columns.index(next(iter(family.members.values())).name)


def _lone(name: str, classes: Classes) -> Source:
    return Source(name, name, about=class_in_name(name, classes))
