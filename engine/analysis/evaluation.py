"""The costly part of an analysis: whatever touches every row, and no threshold changes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Dataset, Sampling
from ..dataset.model import NO_CLASS
from ..dataset.subset import Subset
from ..metrics.multiclass import Confusion
from ..metrics.sorted_scores import sorted_cuts
from .one_vs_rest import OneVsRest, within


class Scope(NamedTuple):
    """The part of `Settings` whose change calls for a new evaluation."""

    target: int | None
    """The index of the class or label in view; `None` for all at once."""
    lower_is_positive: frozenset[tuple[int, int]]
    """The indices of each model and target for which lower scores mean positive."""
    subset: Subset

    @property
    def positive(self) -> int:
        """The target of the samples, which is the first while all are in view."""
        return self.target or 0


class _Samples:
    """A cache of one subset's samples, shared by all the evaluations of that subset."""

    def __init__(self, dataset: Dataset, subset: Subset) -> None:
        self.dataset = dataset
        self.scored = within(subset.rows(dataset), dataset.covered)
        self.rows = within(self.scored, dataset.labelled)
        self._model_rows = [within(self.rows, model.covered) for model in dataset.models]
        self._samplings: dict[int, Sampling] = {}
        self._known: dict[int, Ints | None] = {}
        self._cache: dict[tuple[int, int, bool], OneVsRest] = {}

    def known(self, target: int) -> Ints | None:
        """The rows of which it is known whether they have that class or label."""
        if not self.dataset.is_multilabel:
            return self.rows
        if target not in self._known:
            self._known[target] = within(self.rows, self.dataset.known(target))
        return self._known[target]

    def of(self, model: int, target: int, scope: Scope) -> OneVsRest:
        key = model, target, (model, target) in scope.lower_is_positive
        if key not in self._cache:
            self._cache.setdefault(key, self._make(*key))  # another thread may have been first
        return self._cache[key]

    def _make(self, model: int, target: int, is_lower: bool) -> OneVsRest:
        dataset, outputs = self.dataset, self.dataset.models[model]
        if (known := self.known(target)) is not self.rows:
            return OneVsRest(dataset, outputs, target, is_lower, within(known, outputs.covered))
        # Labels that are known everywhere share their rows, weights and clusters.
        rows = self._model_rows[model]
        if model not in self._samplings:
            self._samplings[model] = dataset.sampling.on_rows(rows)
        return OneVsRest(dataset, outputs, target, is_lower, rows, _sampling=self._samplings[model])


@dataclass(frozen=True, eq=False)
class Evaluation:
    dataset: Dataset
    scope: Scope
    rows: Ints | None
    """The labelled rows of the subset that some model covers; `None` for all.

    While one label of several is judged, only those of which it is known.
    """
    samples: tuple[OneVsRest, ...]
    """The sample of each model, on the rows that it covers."""
    confusions: tuple[Confusion, ...]
    """The K x K matrix of each model, if there are many classes."""
    _all: _Samples = field(repr=False)

    @staticmethod
    def of(
        dataset: Dataset,
        scope: Scope,
        previous: "Evaluation | None" = None,
        progress: Progress = silent,
    ) -> "Evaluation":
        if previous and (previous.dataset, previous.scope) == (dataset, scope):
            return previous
        if previous and (previous.dataset, previous.scope.subset) != (dataset, scope.subset):
            previous = None
        cache = previous._all if previous else _Samples(dataset, scope.subset)
        if (rows := cache.rows if dataset.has_labels else cache.scored) is not None and not len(
            rows
        ):
            raise Problem(
                _(
                    "No row of {name} with a score meets {subset}.",
                    name=dataset.name,
                    subset=scope.subset.describe(),
                )
            )
        samples = tuple(
            cache.of(model, scope.positive, scope) for model in range(len(dataset.models))
        )
        if previous:
            confusions = previous.confusions
        elif dataset.has_many_classes:
            confusions = tuple(sample.confusion(progress) for sample in samples)
        else:
            confusions = ()
        rows = cache.rows if scope.target is None else cache.known(scope.target)
        return Evaluation(dataset, scope, rows, samples, confusions, cache)

    def sample_of(self, model: int, target: int) -> OneVsRest:
        """Return any class or label against the rest. It is cached, and so is sorted only once."""
        return self._all.of(model, target, self.scope)

    def of_target(self, target: int) -> "Evaluation":
        """The same rows, with that class or label alone on show."""
        return Evaluation.of(self.dataset, self.scope._replace(target=target), self)

    def winners(self, model: int, rows: Ints | None) -> Ints:
        """Return the class that a model predicts for each of some rows that it covers."""
        model_rows, predicted = self.samples[model].rows, self.confusions[model].predicted
        if model_rows is None:
            return pick(predicted, rows)
        everywhere = np.full(len(self.dataset), NO_CLASS, predicted.dtype)
        everywhere[model_rows] = predicted
        return pick(everywhere, rows)

    @cached_property
    def row_count(self) -> int:
        return self.dataset.size(self.rows)

    @property
    def scored_rows(self) -> Ints | None:
        """The rows of the subset that some model covers, with a label or without."""
        return self._all.scored

    @property
    def unlabelled_count(self) -> int:
        """How many of `scored_rows` are not among `rows`."""
        return self.dataset.size(self.scored_rows) - self.row_count

    @cached_property
    def unlabelled_cuts(self) -> tuple[Floats, ...]:
        """Each model's cuts on those rows, ascending."""
        known = self.dataset.known(self.scope.positive)
        if known is None:
            return (np.zeros(0),) * len(self.samples)
        is_wanted = np.zeros(len(self.dataset), bool)
        is_wanted[slice(None) if self.scored_rows is None else self.scored_rows] = True
        is_wanted &= ~known
        return tuple(
            sorted_cuts(
                is_wanted if sample.model.covered is None else is_wanted & sample.model.covered,
                sample.model.scores_for(sample.positive),
                -1 if sample.lower_is_positive else 1,
            )
            for sample in self.samples
        )

    @cached_property
    def cluster_count(self) -> int | None:
        if self.dataset.sampling.clusters is None:
            return None
        return self.dataset.sampling.on_rows(self.rows).cluster_count

    @property
    def model_names(self) -> list[str]:
        return [model.name_for(self.scope.positive) for model in self.dataset.models]

    @property
    def class_names(self) -> tuple[str, str]:
        return self.dataset.class_names(self.scope.positive)
