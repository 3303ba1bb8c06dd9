"""What only a table's owner can settle."""

from dataclasses import dataclass

from ..base.errors import Problem


@dataclass(frozen=True)
class Answer:
    """One way to settle a doubt. The window offers a control for it, the command line an option."""

    field: str
    """Of `ReadOptions`."""
    value: str | bool | tuple[str, ...] | None = None
    """`None` where it is for the person to say."""


@dataclass(frozen=True)
class Ambiguity:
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
    """With one doubt. A field's name stands for an answer that the person must fill in."""
    offered = (Answer(one) if isinstance(one, str) else one for one in answers)
    return Question(Ambiguity(text, tuple(offered)))


def as_feature(column: str, others: tuple[str, ...]) -> Answer:
    """Unlike `POOL`, it leaves the search for models, splits, folds and clusters on."""
    return Answer("features", (*others, column))


SKIP_BAD_ROWS = Answer("skip_bad_rows", True)
POOL = Answer("pool", True)
