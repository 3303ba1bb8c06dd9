"""Questions about a table that only its owner can answer."""

from dataclasses import dataclass

from ..base.errors import Problem


@dataclass(frozen=True)
class Answer:
    """A way to settle an ambiguity: a control in the window, an option on the command line."""

    field: str
    """The field of `ReadOptions` that it sets."""
    value: str | bool | tuple[str, ...] | None = None
    """The value to set, or `None` if the user must supply one."""


@dataclass(frozen=True)
class Ambiguity:
    """A question about how to read a table, with the answers on offer."""

    text: str
    answers: tuple[Answer, ...]

    @property
    def field(self) -> str:
        return self.answers[0].field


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
POOL = Answer("pool", True)
