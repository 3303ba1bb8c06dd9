"""What some columns hold for every label: the truth, or one model's output."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats, Ints, Mask
from ...dataset.dataset import Omission
from ...dataset.model import NO_CLASS
from ..layouts.proposal import Evidence

Form = Literal["columns", "vector", "names", "mapping", "paired"]
"""How a table holds its labels.

columns: a column for each label. vector: a list with a position for each. names: a list of those
that apply. mapping: names with their values, in one cell. paired: a list of names, and beside it
a list of their scores.
"""


def label_key(name: str) -> str:
    """Return a key by which `Identity hate` is `identity_hate`, but `C++` is not `C#`."""
    return re.sub(r"(?<=\w)[\s_.-]+(?=\w)", " ", name.casefold())


@dataclass(frozen=True)
class Candidate:
    """Columns that may hold the truth or a model's output, before they are read as a block."""

    name: str
    form: Form | None
    """`None` for one column that gives each row one class."""
    is_hard: bool = True
    members: dict[str, str] = field(default_factory=dict)
    """Each label's column, in the form "columns"."""
    separator: str | None = None
    names_from: str | None = None
    evidence: Evidence = Evidence.VALUES
    """What its name says for it as the truth."""
    left_out: tuple[str, ...] = ()
    """Columns of a true family that are no labels, for want of outputs or of flags."""


@dataclass(frozen=True, eq=False)
class LabelBlock:
    """The truth or one model's output, with a value for each row and label."""

    name: str
    """A column or a list, or a pattern with a star for the label, such as `*_true`."""
    form: Form
    columns: tuple[str, ...]
    """The table's columns that it was read from. In the form "columns", one for each label."""
    values: Mapping[str, NDArray[Any]]
    """Each label's values on the rows: scores, or else 1, 0 or `NO_CLASS`."""
    is_hard: bool
    blank: Mask
    """The rows about which it says nothing at all."""
    bad: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()
    is_by_position: bool = False
    separator: str | None = None
    """The character between names, in text such as `a|b`."""
    names_from: str | None = None
    """The column that lists the names, in the form "paired"."""
    blank_is_no: bool = False
    is_sparse: bool = False
    """Whether a row may leave out the scores of its unlikely labels."""

    @property
    def is_open(self) -> bool:
        """Whether a label that it never mentions is one that no row has."""
        return self.form in ("names", "mapping", "paired")

    @property
    def option_names(self) -> tuple[str, ...]:
        """The names that a user would give as its scores or predictions."""
        if self.form == "columns" and not (self.is_sparse or self.is_by_position):
            return self.columns
        return (self.name.removesuffix(".*"),)

    @property
    def has_many_gaps(self) -> bool:
        """Whether rows that have only some of the scores are too common to be slips."""
        partial = np.zeros(len(self.blank), bool)
        for scores in self.values.values():
            partial |= np.isnan(scores)
        return bool(np.mean(partial & ~self.blank) > 0.05)

    def named_by_position(self, order: tuple[str, ...]) -> "LabelBlock":
        """Return the block with labels such as "0" and "1" renamed to those of `order`."""
        names = {str(index): label for index, label in enumerate(order)}
        return replace(self, values={names.get(k, k): v for k, v in self.values.items()})

    def flags(self, labels: tuple[str, ...], absent: int = 0) -> Ints:
        """Return a matrix of shape (rows, labels), with each label's rows together in memory."""
        matrix = np.empty((len(self.blank), len(labels)), np.int8, order="F")
        unmentioned = np.where(self.blank, NO_CLASS, absent)
        for index, label in enumerate(labels):
            matrix[:, index] = self.values.get(label, unmentioned)
        return matrix

    def combinations(self) -> Ints:
        """Return a number for each row, shared by the rows that have exactly the same labels."""
        # A hash: two sets that collided would only look alike to the pairing.
        mixed = np.zeros(len(self.blank), np.uint64)
        for flags in self.values.values():
            mixed *= np.uint64(0x9E3779B97F4A7C15)
            mixed += flags.view(np.uint8)
        return np.where(self.blank, NO_CLASS, np.unique(mixed, return_inverse=True)[1])

    def scores(self, labels: tuple[str, ...]) -> dict[int, Floats]:
        """Return the scores by index in `labels`, for the labels that it has."""
        return {
            index: self.values[label] for index, label in enumerate(labels) if label in self.values
        }
