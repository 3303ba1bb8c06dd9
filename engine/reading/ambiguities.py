"""Questions about a table that only its owner can answer."""

from dataclasses import dataclass, replace
from typing import Any

from ..base.errors import Problem
from .options import ReadOptions

ROLE_FIELDS = "label", "scores", "predictions", "exclude"
_SPOKEN = *ROLE_FIELDS, "positive", "class_order", "lower_is_positive"


@dataclass(frozen=True)
class Answer:
    """A way to settle an ambiguity: a control in the window, an option on the command line."""

    field: str
    """The field of `ReadOptions` that it sets."""
    value: str | int | tuple[str, ...] | None = None
    """The value to set, or `None` if the user must supply one."""
    also: tuple["Answer", ...] = ()
    """The other fields that it sets, where it takes several to reach a whole reading."""
    reading: str = ""
    """The whole reading that it gives, in plain words."""

    @property
    def parts(self) -> tuple["Answer", ...]:
        return (Answer(self.field, self.value), *self.also)

    @property
    def options(self) -> dict[str, Any]:
        """The value of each field of `ReadOptions` that it sets."""
        return {part.field: part.value for part in self.parts if part != LOWER_IS_POSITIVE}

    @property
    def unspoken(self) -> list["Answer"]:
        """The parts that `reading` does not put into words."""
        return [part for part in self.parts if not self.reading or part.field not in _SPOKEN]

    def applied_to(self, options: ReadOptions) -> ReadOptions:
        return replace(options, **self.options)


@dataclass(frozen=True)
class Ambiguity:
    """A question about how to read a table, with the answers on offer."""

    text: str
    answers: tuple[Answer, ...]

    @property
    def field(self) -> str:
        return self.answers[0].field

    @property
    def ready(self) -> list[Answer]:
        """The answers that need no value from the user."""
        return [answer for answer in self.answers if answer.value is not None]


class Question(Problem):
    """The table can be read in more than one way. `ambiguities` holds all that are open."""

    def __init__(self, *ambiguities: Ambiguity) -> None:
        super().__init__(" ".join(ambiguity.text for ambiguity in ambiguities))
        self.ambiguities = ambiguities


def question(text: str, *answers: Answer | str) -> Question:
    """Return a `Question` of one ambiguity. A field's name is an answer for the user to fill in."""
    offered = (Answer(answer) if isinstance(answer, str) else answer for answer in answers)
    return Question(Ambiguity(text, tuple(offered)))


def as_feature(column: str, others: tuple[str, ...]) -> Answer:
    """Return the answer that a column is only a feature.

    Unlike `POOL`, it keeps the search for models, splits, folds and clusters on.
    """
    return Answer("features", (*others, column))


SKIP_BAD_ROWS = Answer("skip_bad_rows", True)
TRUST_NAMES = Answer("trust_names", True)
POOL = Answer("pool", True)
LOWER_IS_POSITIVE = Answer("lower_is_positive", True)
"""Part of an answer, though the direction belongs to the analysis and not to the reading."""
