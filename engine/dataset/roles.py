"""What each column of a table was taken for, and why."""

from dataclasses import dataclass
from enum import StrEnum

from ..base.translation import _


class Role(StrEnum):
    TRUTH = "truth"
    SCORE = "score"
    PREDICTION = "prediction"
    SAVED_PREDICTION = "saved_prediction"
    """A prediction that was made from a model's scores, and is no model of its own."""
    WEIGHT = "weight"
    MODEL = "model"
    """The column that names each row's model."""
    SPLIT = "split"
    FOLD = "fold"
    CLUSTER = "cluster"
    FOLLOW_UP = "follow_up"
    ID = "id"
    FEATURE = "feature"
    UNUSED = "unused"
    """A column that could have been the truth or a model."""


@dataclass(frozen=True)
class ColumnRole:
    name: str
    role: Role
    message: str
    """The reason, untranslated: the language and the wording may change after a file is read."""
    other: str | None = None
    """The column that the reason speaks of."""

    @property
    def reason(self) -> str:
        return _(self.message, column=self.other)
