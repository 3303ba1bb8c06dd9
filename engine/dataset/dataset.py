"""A study's true classes, models and design, from whatever source."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, reduce
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints, Mask, Weights, pick
from ..base.errors import Problem
from ..base.numerals import Mark
from ..base.translation import _, ngettext
from ..metrics.strata import Strata
from .columns import Columns
from .counting import Counting
from .grouping import Grouping, Split
from .model import NO_CLASS, Model
from .roles import ColumnRole

_SMALL = 100_000


class Task(StrEnum):
    BINARY = "binary"
    """The task of judging one class against the rest, by a threshold."""
    MULTICLASS = "multiclass"
    """The task of judging all classes at once, by the top score."""
    MULTILABEL = "multilabel"
    """The task of judging all labels at once, each by its own threshold."""


@dataclass(frozen=True, eq=False)
class Omission:
    """Rows that lack something, all for one reason. A row may be in several."""

    reason: str
    lines: Ints
    """The rows' line numbers in their table, from 1."""
    values: pl.Series
    """The offending cell of each of those lines."""
    column: str | None = None
    is_of_labels: bool = False
    """Whether they lack only their truth, and so stay in the dataset."""


class Correction(NamedTuple):
    """A row's label that lies over the file's own, or the blank of a row drawn for labelling."""

    truth: tuple[int, ...]
    """The class's index, or a 1 or 0 for each of several labels. `NO_CLASS` keeps the file's."""
    stratum: str = ""
    """The stratum that the row was drawn from, if it was drawn."""

    @property
    def is_given(self) -> bool:
        return max(self.truth) != NO_CLASS


Corrections = Mapping[int, Correction]
"""By row of the dataset, in the order in which they were drawn or made."""


@dataclass(frozen=True, eq=False)
class Sampling:
    """How the rows were drawn. With neither weights nor clusters, each is one independent case."""

    weights: Weights | None = None
    weight_column: str | None = None
    clusters: Ints | None = None
    """Each row's cluster, as a number."""
    cluster_column: str | None = None

    @property
    def is_counted(self) -> bool:
        """Whether the weights are counts of identical, independent cases."""
        return self.weights is not None and self.weights.dtype.kind == "i"

    @cached_property
    def shared_clusters(self) -> Ints | None:
        """`clusters`, or `None` if every row is a single case in a cluster of its own."""
        is_alone = self.clusters is not None and self.cluster_count == len(self.clusters)
        return None if is_alone and not self.is_counted else self.clusters

    @property
    def is_survey(self) -> bool:
        """Whether the rows are clustered or have sampling weights, and so are not i.i.d."""
        has_weights = self.weights is not None and not self.is_counted
        return has_weights or self.shared_clusters is not None

    def on_rows(self, rows: Ints | None) -> "Sampling":
        if rows is None:
            return self
        return replace(
            self,
            weights=None if self.weights is None else pick(self.weights, rows),
            clusters=None if self.clusters is None else pick(self.clusters, rows),
        )

    @cached_property
    def cluster_count(self) -> int | None:
        return None if self.clusters is None else int(np.count_nonzero(np.bincount(self.clusters)))


@dataclass(frozen=True)
class SpanningClusters:
    """Patients, or other clusters, who have rows both in the judged split and in another."""

    column: str
    count: int
    total: int
    """How many the judged split has in all."""


@dataclass(frozen=True)
class FollowUp:
    """How a time to an event became the status at a horizon."""

    column: str
    horizon: float
    event: str
    unknown: int
    """How many rows were left out, since their follow-up ended before the horizon."""


@dataclass(frozen=True, eq=False)
class Merging:
    """How each cluster's records become one row, and what that depends on."""

    records: "Dataset"
    how: str
    order_by: str | None
    positive: str | None
    mark: Mark | None
    lower: frozenset[str] = frozenset()
    """The ids of the models whose lowest score is the most positive."""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    """A study: what is true of each case, what each model said of it, and how it was sampled.

    Get one from `load`, and pass it to `analyse` or `summarise`. A file, a data frame, training
    and a saved analysis all make the same thing.

    Attributes
    ----------
    name
        What to call it in a report.
    label
        The name of the true class; `None` for predictions that come without one.
    classes
        Their names, in natural order; or those of the labels, if a row can have several.
    truth
        Each row's index in `classes`, shape (rows,). With several labels to a row, shape
        (rows, labels): 1 where it has one and 0 where not. Either way, -1 is not known.
    positive
        The class that is judged against the rest; `None` to judge all at once.
    models
        Each has an element for every row, but need not cover them all.
    columns
        Every column of the rows, for slices and filters.
    sampling
        Weights and clusters.
    split
        Training, validation and test rows, if they are told apart.
    folds
        Those of cross-validation, if any.
    roles
        Each column of the main table, with its role and the reason for it.
    omissions
        What is missing, by column and reason.
    dropped_rows
        How many rows were unfit to be among these at all.
    notes
        What a reader should know about how the data was understood.
    spanning
        The clusters that span the splits, if any do.
    unlabelled
        What was asked for the rows that have no label: `"estimate"`, `"ignore"` or `None`.
    strata
        With an estimate, the groups within which the labelled rows stand for all.
    corrections, uncorrected
        The labels that lie over the file's own, and the dataset without them if there are any.
    follow_up
        The horizon at which the truth is taken, if it is an event with a time.
    merging
        How each cluster became one row, if it did.
    folds_per_repeat
        How many folds it takes to judge each case once, if cross-validation was repeated.
    counting
        The source's size, if an engine only counted its rows. Each row here is then a count.

    Examples
    --------
    >>> from limen.engine import load
    >>> dataset = load({"label": ["no", "yes", "no"], "score": [0.1, 0.8, 0.4]})
    >>> len(dataset), dataset.classes, dataset.positive, dataset.models[0].name
    (3, ('no', 'yes'), 'yes', 'score')
    """

    name: str
    label: str | None
    classes: tuple[str, ...]
    truth: Ints
    positive: str | None
    models: tuple[Model, ...]
    columns: Columns
    sampling: Sampling = field(default_factory=Sampling)
    split: Split | None = None
    folds: Grouping | None = None
    roles: tuple[ColumnRole, ...] = ()
    omissions: tuple[Omission, ...] = ()
    dropped_rows: int = 0
    notes: tuple[str, ...] = ()
    spanning: SpanningClusters | None = None
    unlabelled: Literal["estimate", "ignore"] | None = None
    strata: Strata | None = None
    follow_up: FollowUp | None = None
    merging: Merging | None = None
    folds_per_repeat: float = math.inf
    corrections: Corrections = field(default_factory=dict)
    uncorrected: "Dataset | None" = None
    counting: Counting | None = None

    def __len__(self) -> int:
        return len(self.truth)

    def size(self, rows: Ints | None = None) -> int:
        """Return how many of the source's rows these are, or were counted from."""
        if self.counting is None or (counts := self.sampling.weights) is None:
            return len(self if rows is None else rows)
        by_model = (counts if m.covered is None else counts * m.covered for m in self.models)
        return int(max(pick(sizes, rows).sum() for sizes in by_model))

    @property
    def rows_read(self) -> int:
        return self.counting.rows if self.counting else len(self) + self.dropped_rows

    def check_has_rows(self) -> None:
        """Raise `Problem` if an engine only counted the rows."""
        if self.counting:
            text = _("This needs the rows of {name}, which were only counted.", name=self.name)
            raise Problem(text)

    @property
    def is_multilabel(self) -> bool:
        return self.truth.ndim == 2

    @property
    def label_names(self) -> tuple[str, ...]:
        """The labels of which a row can have several; none if each row is of one class."""
        return self.classes if self.is_multilabel else ()

    @property
    def task(self) -> Task:
        """The task of judging everything. It is binary if one score serves all classes."""
        if self.is_multilabel:
            return Task.MULTILABEL
        return Task.MULTICLASS if self.has_many_classes else Task.BINARY

    def is_of(self, index: int, rows: Ints | None = None) -> Mask:
        """Whether each row, or each of `rows`, truly has that class or label."""
        if self.is_multilabel:
            return np.asarray(pick(self.truth[:, index], rows) == 1)
        return np.asarray(pick(self.truth, rows) == index)

    def is_not_of(self, index: int) -> Mask:
        """Whether each row is known not to have that class or label."""
        if self.is_multilabel:
            return np.asarray(self.truth[:, index] == 0)
        return np.asarray((self.truth != index) & (self.truth != NO_CLASS))

    @cached_property
    def labelled(self) -> Mask | None:
        """The rows of which any truth is known; `None` for all."""
        is_known = self.truth != NO_CLASS
        is_labelled: Mask = is_known.any(axis=1) if self.is_multilabel else is_known
        return None if is_labelled.all() else is_labelled

    @property
    def has_labels(self) -> bool:
        return self.labelled is None or bool(self.labelled.any())

    @cached_property
    def unlabelled_count(self) -> int:
        """How many rows have some model's answer, and no truth."""
        return 0 if self.labelled is None else int(pick(~self.labelled, self.covered).sum())

    def without_estimate(self) -> "Dataset":
        """Return the dataset with no weights by which its labelled rows stand for the rest."""
        if not self.strata:
            return self
        return replace(self, strata=None, sampling=replace(self.sampling, weights=None))

    def known(self, index: int) -> Mask | None:
        """Return the rows known to have or to lack that class or label; `None` for all."""
        if not self.is_multilabel:
            return self.labelled
        is_known: Mask = self.truth[:, index] != NO_CLASS
        return None if is_known.all() else is_known

    def class_names(self, index: int) -> tuple[str, str]:
        """Return the name of that class or label, and the name of the rest."""
        name = self.classes[index]
        is_pair = len(self.classes) == 2 and not self.is_multilabel
        if is_pair and self.classes[1 - index] != f"not {name}":
            return name, self.classes[1 - index]
        return name, _("not {name}", name=name)

    @property
    def has_many_classes(self) -> bool:
        """Whether there are over two classes, and every model can choose among them."""
        if self.is_multilabel:
            return False
        return len(self.classes) > 2 and all(model.score is None for model in self.models)

    @property
    def is_small(self) -> bool:
        """Whether a pass over every row is quick enough for one frame of the window."""
        return len(self) <= _SMALL

    @cached_property
    def covered(self) -> Mask | None:
        """The rows on which some model has an answer; `None` for all."""
        masks = [model.covered for model in self.models if model.covered is not None]
        if len(masks) < len(self.models):
            return None
        covered: Mask = reduce(np.logical_or, masks)
        return None if covered.all() else covered

    @cached_property
    def skipped_rows(self) -> int:
        """How many rows are in no model's metrics, whatever the filters."""
        if self.counting:
            judged = np.flatnonzero(self.truth != NO_CLASS) if self.has_labels else None
            return self.counting.rows - self.size(judged)
        unscored = 0 if self.covered is None else len(self) - np.count_nonzero(self.covered)
        are_judged = self.strata or not self.has_labels
        return self.dropped_rows + int(unscored) + (0 if are_judged else self.unlabelled_count)

    def describe_skipped(self) -> str:
        """Return how many rows were left out, if any. Records do not add up with merged rows."""
        records = self.merging.records.dropped_rows if self.merging else 0
        rows = self.skipped_rows - records
        after = ngettext(
            "{count} row left out", "{count} rows left out", rows, count=display.count(rows)
        )
        before = ngettext(
            "{count} record left out before merging",
            "{count} records left out before merging",
            records,
            count=display.count(records),
        )
        return "; ".join(text for text, count in ((after, rows), (before, records)) if count)

    @property
    def read_models(self) -> tuple[Model, ...]:
        """The models that came with the data. Only they can have decided which rows got labels."""
        return tuple(model for model in self.models if not model.is_derived)

    def with_derived(self, models: tuple[Model, ...]) -> "Dataset":
        """Return the dataset with other derived models among its own, corrected or not."""
        uncorrected = self.uncorrected and replace(self.uncorrected, models=models)
        return replace(self, models=models, uncorrected=uncorrected)

    def model_names(self, positive: str | None) -> list[str]:
        index = self.classes.index(positive) if positive else 0
        return [model.name_for(index) for model in self.models]
