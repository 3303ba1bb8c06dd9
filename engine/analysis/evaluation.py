"""The costly part of an analysis: whatever touches every row, and no threshold changes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Mask, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.costs import costs_in, why_no_costs
from ..dataset.dataset import Dataset, Sampling
from ..dataset.model import NO_CLASS, Model
from ..dataset.subset import Subset
from ..metrics.conditions import Conditions
from ..metrics.costs import CostedRows, RowCosts, RunningCost
from ..metrics.multiclass import Confusion
from ..metrics.ranking import Ranking
from ..metrics.survey import Survey
from .settings import Settings


class Scope(NamedTuple):
    """The part of `Settings` whose change calls for a new evaluation."""

    positive: int
    lower_is_positive: tuple[bool, ...]
    subset: Subset

    @staticmethod
    def of(settings: Settings, dataset: Dataset) -> "Scope":
        directions = tuple(policy.lower_is_positive for policy in settings.policies)
        return Scope(dataset.classes.index(settings.positive), directions, settings.subset)


class Order(NamedTuple):
    """Rows of the dataset from the lowest cut to the highest, in step with a `Ranking`."""

    everyone: Ints
    positives: Ints
    negatives: Ints


def within(rows: Ints | None, covered: Mask | None) -> Ints | None:
    """Those of the rows that are covered. `None` stands for all, in either."""
    if covered is None:
        return rows
    return np.flatnonzero(covered) if rows is None else rows[covered[rows]]


@dataclass(frozen=True, eq=False)
class Sample:
    """One model on some rows that it covers, with one class against the rest."""

    dataset: Dataset
    model: Model
    positive: int
    lower_is_positive: bool
    rows: Ints | None
    """Of the dataset; `None` for all. The arrays below have an element for each of these."""
    _order: list[Order] = field(default_factory=list, repr=False)
    _running_costs: dict[tuple[str, bool], RunningCost] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.dataset if self.rows is None else self.rows)

    def on(self, rows: Ints | None) -> "Sample":
        """The same model and class on those of some other rows that it covers."""
        covered = within(within(rows, self.model.covered), self.dataset.known(self.positive))
        return Sample(self.dataset, self.model, self.positive, self.lower_is_positive, covered)

    @property
    def scores(self) -> Floats:
        return self.model.scores_for(self.positive, self.rows)

    @cached_property
    def is_positive(self) -> Mask:
        return self.dataset.is_of(self.positive, self.rows)

    @cached_property
    def sampling(self) -> Sampling:
        return self.dataset.sampling.on_rows(self.rows)

    @cached_property
    def ranking(self) -> Ranking:
        model, sampling = self.model, self.sampling
        return Ranking.of(
            self.is_positive, self.scores, sampling.weights, self.lower_is_positive,
            model.is_hard, model.scale, sampling.shared_clusters,
        )  # fmt: skip

    def as_survey(self) -> Survey:
        """Its rows, however they were drawn, for whatever must tell them apart."""
        cuts, sampling = -self.scores if self.lower_is_positive else self.scores, self.sampling
        return Survey(self.is_positive, cuts, sampling.weights, sampling.shared_clusters)

    def row_costs(self, conditions: Conditions) -> RowCosts:
        """Slow the first time for a column. Raises `Problem` if a row that needs a cost lacks
        it."""
        false_alarms, misses = conditions.cost_columns
        return RowCosts(self._running_cost(false_alarms, False), self._running_cost(misses, True))

    def costed_rows(self, conditions: Conditions) -> CostedRows | None:
        """`None` where the costs are numbers, and so the rows of a class are all alike."""
        if not any(conditions.cost_columns):
            return None
        costs = np.zeros(len(self))
        for is_positive, cost in ((False, conditions.cost_fp), (True, conditions.cost_fn)):
            places = self._places_of(is_positive)
            costs[places] = (
                self._costs(cost, places, is_positive) if isinstance(cost, str) else cost
            )
        return CostedRows(self.as_survey(), costs)

    def _running_cost(self, column: str | None, is_positive: bool) -> RunningCost | None:
        if column is not None and (column, is_positive) not in self._running_costs:
            places, weights, ranking = (
                self._places_of(is_positive),
                self.sampling.weights,
                self.ranking,
            )
            costs = self._costs(column, places, is_positive)
            self._running_costs[column, is_positive] = RunningCost.of(
                ranking.sign * self.scores[places],
                costs if weights is None else costs * weights[places],
                (ranking.positives if is_positive else ranking.negatives).running,
                is_positive,
            )
        return None if column is None else self._running_costs[column, is_positive]

    def _places_of(self, is_positive: bool) -> Ints:
        """Those of its own rows that the ranking holds for one class."""
        members, weights = self.is_positive == is_positive, self.sampling.weights
        return np.flatnonzero(members if weights is None else members & (weights > 0))

    def _costs(self, column: str, places: Ints, is_positive: bool) -> Floats:
        dataset, rows = self.dataset, places if self.rows is None else self.rows[places]
        costs = costs_in(dataset.columns, column)[rows]
        if len(lacking := rows[np.isnan(costs)]):
            name = class_names(dataset, self.positive)[0 if is_positive else 1]
            raise Problem(why_no_costs(dataset.columns, column, lacking, name))
        return costs

    def hits(self) -> Ranking:
        """Every row as a positive that scores 1 if its top class is true: recall is accuracy."""
        is_right = self.model.on_rows(self.rows).winners() == pick(self.dataset.truth, self.rows)
        weights, clusters = self.sampling.weights, self.sampling.shared_clusters
        return Ranking.of(
            np.ones(len(self), bool), is_right.astype(float), weights, False, True, None, clusters
        )

    def confusion(self, progress: Progress = silent) -> Confusion:
        model, truth = self.model.on_rows(self.rows), pick(self.dataset.truth, self.rows)
        return Confusion.of(
            self.dataset.classes,
            truth,
            model.winners(),
            model.by_class,
            self.sampling.weights,
            progress,
        )

    def is_flagged(self, threshold: float, rows: Ints | None) -> Mask:
        """For those rows of the dataset."""
        scores = self.model.scores_for(self.positive, rows)
        return scores <= threshold if self.lower_is_positive else scores >= threshold

    @property
    def has_order(self) -> bool:
        return bool(self._order)

    @property
    def order(self) -> Order:
        """Slow the first time: only a list of rows needs to tell them apart."""
        if not self._order:
            places = self.scores.argsort().astype(np.int32)[:: self.ranking.sign]
            if (weights := self.sampling.weights) is not None:
                places = places[weights[places] > 0]
            is_positive = self.is_positive[places]
            everyone = places if self.rows is None else self.rows[places]
            self._order.append(Order(everyone, everyone[is_positive], everyone[~is_positive]))
        return self._order[0]


@dataclass(frozen=True, eq=False)
class Evaluation:
    dataset: Dataset
    scope: Scope
    rows: Ints | None
    """Those of the subset that some model covers; `None` for all."""
    samples: tuple[Sample, ...]
    """One for each model, on its own rows among those."""
    confusions: tuple[Confusion, ...]
    """One for each model, if there are many classes."""

    @staticmethod
    def of(
        dataset: Dataset,
        scope: Scope,
        previous: "Evaluation | None" = None,
        progress: Progress = silent,
    ) -> "Evaluation":
        if previous and (previous.dataset, previous.scope) == (dataset, scope):
            return previous
        rows = within(scope.subset.rows(dataset), dataset.covered)
        if rows is not None and not len(rows):
            raise Problem(
                _(
                    "No row of {name} with a score meets {subset}.",
                    name=dataset.name,
                    subset=scope.subset.describe(),
                )
            )
        samples = tuple(
            Sample(dataset, model, scope.positive, is_lower, None).on(rows)
            for model, is_lower in zip(dataset.models, scope.lower_is_positive, strict=True)
        )
        if previous and (previous.dataset, previous.scope.subset) == (dataset, scope.subset):
            confusions = previous.confusions
        elif dataset.has_many_classes:
            confusions = tuple(sample.confusion(progress) for sample in samples)
        else:
            confusions = ()
        return Evaluation(dataset, scope, rows, samples, confusions)

    def winners(self, model: int, rows: Ints | None) -> Ints:
        """With many classes, the one that a model predicts for each of some of its own rows."""
        own, predicted = self.samples[model].rows, self.confusions[model].predicted
        if own is None:
            return pick(predicted, rows)
        everywhere = np.full(len(self.dataset), NO_CLASS, predicted.dtype)
        everywhere[own] = predicted
        return pick(everywhere, rows)

    @property
    def row_count(self) -> int:
        return len(self.dataset if self.rows is None else self.rows)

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
        return class_names(self.dataset, self.scope.positive)


def class_names(dataset: Dataset, positive: int) -> tuple[str, str]:
    """The positive class and the negative one."""
    classes = dataset.classes
    if len(classes) == 2 and classes[1 - positive] != f"not {classes[positive]}":
        return classes[positive], classes[1 - positive]
    return classes[positive], _("not {name}", name=classes[positive])
