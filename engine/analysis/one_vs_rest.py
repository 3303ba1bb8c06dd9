"""One model's scores for one class against the rest, on the rows that are being judged."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.costs import costs_in, why_no_costs
from ..dataset.dataset import Dataset, Sampling
from ..dataset.model import Model, StreamedScores
from ..metrics.conditions import Conditions
from ..metrics.costs import CostedRows, RowCosts, RunningCost
from ..metrics.multiclass import Confusion
from ..metrics.ranking import Ranking, accuracy_ranking
from ..metrics.scales import ScoreScale
from ..metrics.sorted_scores import sorted_sides
from ..metrics.strata import StratifiedRanking
from ..metrics.survey import Survey
from ..metrics.thresholds import default_threshold


class Order(NamedTuple):
    """Rows of the dataset from the lowest cut to the highest, in step with a `Ranking`."""

    everyone: Ints
    positives: Ints
    negatives: Ints


def within(rows: Ints | None, covered: Mask | None) -> Ints | None:
    """Return the rows that are covered. `None` stands for all rows, in either argument."""
    if covered is None:
        return rows
    if rows is None:
        return np.flatnonzero(covered)
    is_kept = covered[rows]
    return rows if is_kept.all() else rows[is_kept]


def fold_rows(dataset: Dataset, rows: Ints | None, is_slice: bool = False) -> list[Ints]:
    """Return the rows in each fold that has any, if those folds are enough to show a spread.

    A slice that only straddles two of many, as a month may, is as good as within one.
    """
    if dataset.folds is None:
        return []
    folds = list(dataset.folds.filled(rows).values())
    return [] if is_slice and len(folds) == 2 < len(dataset.folds.names) else folds


@dataclass(frozen=True, eq=False)
class OneVsRest:
    """A model's scores for one class against the rest, on some rows that it covers."""

    dataset: Dataset
    model: Model
    positive: int
    lower_is_positive: bool
    rows: Ints | None
    """The rows of the dataset; `None` for all. The arrays below have an element for each."""
    is_slice: bool = False
    _sampling: Sampling | None = field(default=None, repr=False)
    _unlabelled: list[Floats] = field(default_factory=list, repr=False)
    _order: list[Order] = field(default_factory=list, repr=False)
    _costed: dict[object, CostedRows] = field(default_factory=dict, repr=False)
    _running_costs: dict[tuple[str, bool], RunningCost] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.dataset if self.rows is None else self.rows)

    @cached_property
    def row_count(self) -> int:
        return self.dataset.size(self.rows)

    @property
    def why_empty(self) -> str:
        """The sentence that stands for its results, if it has no rows."""
        if not self.dataset.has_labels:
            return _("These rows have no labels, so there is nothing to judge yet.")
        return _("{model} scored none of these rows.", model=self.model.name_for(self.positive))

    def on(self, rows: Ints | None, is_slice: bool = False) -> "OneVsRest":
        """The same model and class on those of some other rows that it covers."""
        covered = within(within(rows, self.model.covered), self.dataset.known(self.positive))
        subject = self.dataset, self.model, self.positive, self.lower_is_positive
        return OneVsRest(*subject, covered, is_slice, _unlabelled=self._unlabelled)

    @property
    def scores(self) -> Floats:
        return self.model.scores_for(self.positive, self.rows)

    @cached_property
    def is_positive(self) -> Mask:
        return self.dataset.is_of(self.positive, self.rows)

    @cached_property
    def sampling(self) -> Sampling:
        return self._sampling or self.dataset.sampling.on_rows(self.rows)

    @cached_property
    def folds(self) -> list["OneVsRest"]:
        """The sample in each fold. Every ranking of it has theirs, which widen its intervals."""
        return [self.on(rows) for rows in fold_rows(self.dataset, self.rows, self.is_slice)]

    @cached_property
    def ranking(self) -> Ranking:
        model, sampling = self.model, self.sampling
        scale = ScoreScale.RAW if model.is_hard else model.scale  # which is then its confidence's
        ranking = self._streamed_ranking() or Ranking.of(
            self.is_positive, self.scores, sampling.weights, self.lower_is_positive,
            model.is_hard, scale, sampling.shared_clusters,
        )  # fmt: skip
        if model.grid:
            ranking = replace(ranking, grid=model.grid.cuts(ranking.sign))
        folds = self.folds
        return self._with_folds(self._stratified(ranking), lambda: (f.ranking for f in folds))

    def ranking_by(
        self,
        is_positive: Mask,
        scores: Floats,
        weights: Weights | None,
        indices: Ints | None = None,
        scale: ScoreScale | None = ScoreScale.PROBABILITY,
    ) -> Ranking:
        """Rank other scores of its rows, or of those at `indices`, with its clusters and folds."""
        clusters = self.sampling.shared_clusters
        clusters = None if clusters is None else pick(clusters, indices)

        def rank(part: Ints | None) -> Ranking:
            shares, units = (None if a is None else pick(a, part) for a in (weights, clusters))
            members = pick(is_positive, part), pick(scores, part), shares
            return Ranking.of(*members, scale=scale, clusters=units)

        if not (self.folds and self.dataset.folds):
            return rank(None)
        folds = self.dataset.folds.on_rows(self.rows).on_rows(indices)
        return self._with_folds(rank(None), lambda: map(rank, folds.filled(None).values()))

    def _with_folds(self, ranking: Ranking, rank_folds: Callable[[], Iterable[Ranking]]) -> Ranking:
        if not self.folds:
            return ranking
        per_repeat = self.dataset.folds_per_repeat
        return replace(ranking, rank_folds=rank_folds, folds_per_repeat=per_repeat)

    def _streamed_ranking(self) -> Ranking | None:
        """Sort scores straight from their file, unless they are wanted row by row anyway."""
        scores, design = self.model.score, self.dataset.sampling
        is_plain = design.weights is None and design.clusters is None
        is_most = 2 * len(self) > len(self.dataset)  # or each slice would take a pass of its own
        if not (isinstance(scores, StreamedScores) and is_plain and is_most):
            return None
        is_member = np.zeros(len(self.dataset), bool)
        is_member[slice(None) if self.rows is None else self.rows] = True
        is_positive = self.dataset.is_of(self.positive)
        is_positive &= is_member
        is_member ^= is_positive
        sign = -1 if self.lower_is_positive else 1
        positives, negatives = sorted_sides(scores.batches, (is_positive, is_member), sign)
        return Ranking(positives, negatives, sign, scale=self.model.scale)

    def _stratified(self, ranking: Ranking) -> Ranking:
        """Return the ranking with the scores of any unlabelled rows that it stands for."""
        dataset, strata, covered = self.dataset, self.dataset.strata, self.model.covered
        if strata is None or dataset.labelled is None:
            return ranking
        if not self._unlabelled:  # which all samples of this model and class share
            members = ~dataset.labelled if covered is None else ~dataset.labelled & covered
            cuts = ranking.sign * self.model.scores_for(self.positive)
            self._unlabelled[:] = strata.sort(members, cuts)
        codes = pick(strata.codes, self.rows)
        are_near = np.isin(strata.splits, strata.splits[codes])
        return StratifiedRanking(
            **{part.name: getattr(ranking, part.name) for part in fields(ranking) if part.init},
            strata=strata,
            codes=codes,
            unlabelled=[
                cuts if is_near else cuts[:0]
                for cuts, is_near in zip(self._unlabelled, are_near, strict=True)
            ],
            is_clustered=dataset.sampling.shared_clusters is not None,
        )

    @cached_property
    def default_threshold(self) -> float:
        """The threshold that nobody has set. No filter or split moves it."""
        if self.model.is_hard:
            return 0.5
        if self.model.saving:
            return 0.0
        if self.model.scale is not ScoreScale.RAW:  # which needs no sorting
            return float(self.model.scale.from_probability(0.5))
        if not self.dataset.has_labels:
            scores = self.model.scores_for(self.positive, within(None, self.model.covered))
            return default_threshold(Ranking.of(np.zeros(len(scores), bool), scores))
        return default_threshold((self if self.rows is None else self.on(None)).ranking)

    def as_survey(self) -> Survey:
        """Return the rows one by one, with their weights and clusters."""
        cuts, sampling = -self.scores if self.lower_is_positive else self.scores, self.sampling
        return Survey(self.is_positive, cuts, sampling.weights, sampling.shared_clusters)

    def row_costs(self, conditions: Conditions) -> RowCosts:
        """Return the running totals of the cost columns, which are slow the first time.

        Raises `Problem` if a row that needs a cost lacks it.
        """
        false_alarms, misses = conditions.cost_columns
        return RowCosts(self._running_cost(false_alarms, False), self._running_cost(misses, True))

    def costed_rows(self, conditions: Conditions) -> CostedRows | None:
        """Return each row's cost, or `None` if the costs are numbers and not columns."""
        if not any(conditions.cost_columns):
            return None
        if costed := self._costed.get(key := (conditions.cost_fp, conditions.cost_fn)):
            return costed
        costs = np.zeros(len(self))
        for is_positive, cost in ((False, conditions.cost_fp), (True, conditions.cost_fn)):
            indices = self._indices_of(is_positive)
            costs[indices] = (
                self._costs(cost, indices, is_positive) if isinstance(cost, str) else cost
            )
        self._costed.clear()  # only the latest is kept
        return self._costed.setdefault(key, CostedRows(self.as_survey(), costs))

    def _running_cost(self, column: str | None, is_positive: bool) -> RunningCost | None:
        if column is not None and (column, is_positive) not in self._running_costs:
            indices = self._indices_of(is_positive)
            weights, ranking = self.sampling.weights, self.ranking
            costs = self._costs(column, indices, is_positive)
            self._running_costs[column, is_positive] = RunningCost.of(
                ranking.sign * self.scores[indices],
                costs if weights is None else costs * weights[indices],
                (ranking.positives if is_positive else ranking.negatives).running,
                is_positive,
            )
        return None if column is None else self._running_costs[column, is_positive]

    def _indices_of(self, is_positive: bool) -> Ints:
        """Return the indices of the positives, or the negatives, that have weight."""
        members, weights = self.is_positive == is_positive, self.sampling.weights
        return np.flatnonzero(members if weights is None else members & (weights > 0))

    def _costs(self, column: str, indices: Ints, is_positive: bool) -> Floats:
        dataset, rows = self.dataset, indices if self.rows is None else self.rows[indices]
        costs = costs_in(dataset.columns, column)[rows]
        if len(lacking := rows[np.isnan(costs)]):
            name = dataset.class_names(self.positive)[0 if is_positive else 1]
            raise Problem(why_no_costs(dataset.columns, column, lacking, name))
        return costs

    def hits(self) -> Ranking:
        """Return a ranking whose recall is accuracy: a row scores 1 if its top class is true."""
        is_right = self.model.on_rows(self.rows).winners() == pick(self.dataset.truth, self.rows)
        return accuracy_ranking(is_right, self.sampling.weights, self.sampling.shared_clusters)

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
        """Return whether each of those rows of the dataset reaches the threshold."""
        scores = self.model.scores_for(self.positive, rows)
        return scores <= threshold if self.lower_is_positive else scores >= threshold

    @property
    def has_order(self) -> bool:
        return bool(self._order)

    @property
    def order(self) -> Order:
        """The rows in order of score. Slow the first time; only a list of rows needs it."""
        if not self._order:
            indices = self.scores.argsort().astype(np.int32)[:: self.ranking.sign]
            if (weights := self.sampling.weights) is not None:
                indices = indices[weights[indices] > 0]
            is_positive = self.is_positive[indices]
            everyone = indices if self.rows is None else self.rows[indices]
            self._order.append(Order(everyone, everyone[is_positive], everyone[~is_positive]))
        return self._order[0]
