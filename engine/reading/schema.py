"""What a table's columns mean, as far as that is settled."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..base.arrays import Ints
from ..dataset.grouping import Grouping, Split
from .ambiguities import Ambiguity
from .multilabel.block import Block


@dataclass(frozen=True)
class ModelColumns:
    """Where one model's output is: one score, a score for each class, or a hard prediction."""

    name: str
    score: str | None = None
    by_class: Mapping[str, str] = field(default_factory=dict)
    prediction: str | None = None
    """Beside scores, the prediction that was saved with them."""
    about: str | None = None
    """The class that a lone score's name says it is for."""
    is_by_position: bool = False
    """The scores were matched to classes by their order, not by their names."""
    is_confidence: bool = False
    """The lone score is the confidence in `prediction`, whichever class that is."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """The class that a name in `prediction` stands for, where its spelling does not tell."""

    @property
    def scores(self) -> tuple[str, ...]:
        return (self.score,) if self.score else tuple(self.by_class.values())


@dataclass(frozen=True, eq=False)
class Stack:
    """Models that lie in rows, one under another."""

    columns: tuple[str, ...]
    models: Grouping
    cases: Ints | None
    """For each row, a number shared by the rows about one case; `None` if they cannot be paired."""


@dataclass(frozen=True, eq=False)
class Schema:
    """With no `ambiguities` it is all that `build` needs. Otherwise it is a draft, to be shown."""

    label: str | None = None
    classes: tuple[str, ...] = ()
    gaps: frozenset[str] = frozenset()
    """The names that mean "no class given"."""
    positive: str | None = None
    models: tuple[ModelColumns, ...] = ()
    other_predictions: tuple[str, ...] = ()
    """Saved beside several models' scores, and part of none of them."""
    has_third_outcome: bool = False
    """A test of two true classes also answers something like "indeterminate"."""
    weight: str | None = None
    stack: Stack | None = None
    split: Split | None = None
    folds: Grouping | None = None
    cluster: str | None = None
    notes: tuple[str, ...] = ()
    ambiguities: tuple[Ambiguity, ...] = ()

    is_multilabel: bool = False
    """Then `classes` are the labels, and `models` have only a name and any first score."""
    truth: Block | None = None
    outputs: tuple[Block, ...] = ()
    """One for each of `models`."""
    label_order: tuple[str, ...] = ()
    """The label that each place in a list stands for, unless they go by their numbers."""

    @property
    def block_columns(self) -> set[str]:
        blocks = filter(None, (self.truth, *self.outputs))
        named = {name for one in blocks for name in (*one.columns, one.names_from) if name}
        return named.union(self.other_predictions if self.is_multilabel else ())
