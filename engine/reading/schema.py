"""What a table's columns mean, as far as that is settled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..base.arrays import Ints
from ..dataset.grouping import Grouping, Split
from ..dataset.roles import ColumnRole
from .ambiguities import Ambiguity
from .block import Block


@dataclass(frozen=True)
class ModelColumns:
    """The columns of one model's output: one score, a score for each class, or a prediction."""

    name: str
    score: str | None = None
    by_class: Mapping[str, str] = field(default_factory=dict)
    prediction: str | None = None
    """The hard prediction; beside scores, the one that was saved with them."""
    about: str | None = None
    """The class that a lone score's name says it is for."""
    is_by_position: bool = False
    """The scores were matched to classes by their order, not by their names."""
    is_confidence: bool = False
    """The lone score is the confidence in `prediction`, whichever class that is."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """The class that a name in `prediction` stands for, where its spelling does not tell."""
    block: Block | None = None
    """The whole output, where rows have several labels or a list names each score's class."""

    @property
    def columns(self) -> tuple[str, ...]:
        if self.block:
            return (*self.block.columns, *filter(None, [self.block.names_from]))
        return (*self.scores, self.prediction) if self.prediction else self.scores

    @property
    def scores(self) -> tuple[str, ...]:
        if self.block:
            return () if self.block.is_hard else self.block.columns
        return (self.score,) if self.score else tuple(self.by_class.values())


@dataclass(frozen=True, eq=False)
class Stack:
    """Several models in long form: each has rows of its own, and `columns` say whose they are."""

    columns: tuple[str, ...]
    models: Grouping
    cases: Ints | None
    """Each row's case, as a number; `None` if the models' rows cannot be paired."""


@dataclass(frozen=True, eq=False)
class Schema:
    """The roles of a table's columns: all that `build` needs, or with `ambiguities` a draft."""

    label: str | None = None
    classes: tuple[str, ...] = ()
    gaps: frozenset[str] = frozenset()
    """The names that mean "no class given"."""
    excluded: frozenset[str] = frozenset()
    """The true classes whose rows are left out. They can still be predicted."""
    positive: str | None = None
    models: tuple[ModelColumns, ...] = ()
    other_predictions: tuple[str, ...] = ()
    """Predictions that were saved beside several models' scores, and belong to none of them."""
    has_third_outcome: bool = False
    """Whether a test of two true classes also answers something like "indeterminate"."""
    weight: str | None = None
    stack: Stack | None = None
    split: Split | None = None
    folds: Grouping | None = None
    cluster: str | None = None
    follow_up: str | None = None
    notes: tuple[str, ...] = ()
    ambiguities: tuple[Ambiguity, ...] = ()
    roles: tuple[ColumnRole, ...] = ()
    fired: tuple[str, ...] = ()
    """The names of the `ReadRule`s that found something or asked something, in order."""

    is_multilabel: bool = False
    """Whether a row can have several labels. Then `classes` are the labels."""
    truth: Block | None = None
    unjudged: tuple[str, ...] = ()
    """Columns of predicted labels that were saved beside the scores, and are no model."""
    label_order: tuple[str, ...] = ()
    """The label that each position in a list stands for, unless they go by their numbers."""

    @property
    def unlabelled(self) -> frozenset[str]:
        """The names in the truth that leave a row out."""
        return self.gaps | self.excluded

    @property
    def outputs(self) -> list[Block]:
        return [model.block for model in self.models if model.block]

    @property
    def output_columns(self) -> set[str]:
        return {*self.unjudged, *(name for model in self.models for name in model.columns)}

    def as_options(self) -> dict[str, Any]:
        """Return the values of `ReadOptions` that would read another such table the same way."""
        models = self.models
        values: dict[str, Any] = {
            "label": self.label,
            "scores": tuple(column for model in models for column in model.scores),
            "predictions": tuple(dict.fromkeys(m.prediction for m in models if m.prediction)),
            "class_order": next((tuple(m.by_class) for m in models if m.is_by_position), ()),
            "positive": self.positive,
            "model_columns": self.stack and self.stack.columns,
            "split_column": self.split and self.split.groups.column,
            "fold": self.folds and self.folds.column,
            "cluster": self.cluster,
            "follow_up": self.follow_up,
        }
        if self.is_multilabel:
            values |= {"labels_per_row": "several", "class_order": self.label_order}
        elif any("|" in name or ";" in name for name in self.classes):
            values["labels_per_row"] = "one"
        for key, is_hard in (("scores", False), ("predictions", True)) if self.outputs else ():
            blocks = (block for block in self.outputs if block.is_hard == is_hard)
            values[key] = tuple(name for block in blocks for name in block.option_names)
        # Or else the one prediction would be taken for that of the one score.
        values["are_separate_models"] = (
            len(models) == 2
            and len(values["predictions"]) == 1
            and not all(m.scores for m in models)
            and not self.outputs
        )
        return values
