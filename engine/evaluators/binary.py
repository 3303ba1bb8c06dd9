"""One class against the rest, by a threshold."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.results import Pace, if_ready
from ..base.arrays import Floats, Ints, Mask
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..dataset.expected_saving import savings_in
from ..dataset.subset import Subset
from ..decisions.optimism import Optimism
from ..inference.bootstrap import Resampled, resample
from ..inference.curves import FEW_ROWS
from ..inference.paired import Difference
from ..metrics.conditions import Conditions
from ..metrics.registry import AREAS, MATRIX_METRICS, PICKABLE, USUAL
from .binary_comparison import (
    Retuned,
    compare_costs,
    compare_decisions,
    compare_rankings,
    shared_resamples,
)
from .comparison import Comparison, Pair
from .estimates import BinaryEstimates, Estimates
from .evaluator import Columns, Evaluator
from .groups import GroupResult
from .uncertainty import Intervals, are_instant, optimism_in, optimism_of


def estimates_of(analysis: Analysis, intervals: Intervals | None) -> BinaryEstimates:
    """Return the estimates on the judged rows, with those intervals."""
    sample = analysis.sample
    costs = sample.row_costs(analysis.conditions)
    estimates = BinaryEstimates(
        sample.row_count, analysis.ranking.total, analysis, sample, costs, intervals=intervals
    )
    estimates.curves.prepare()  # a label may never have been in view
    return estimates


class BinaryEvaluator(Evaluator):
    columns = Columns(
        models=("recall", "specificity", "precision", "f1"),
        folds=("roc_auc", "average_precision", "recall", "precision", "f1"),
        slices=("recall", "fpr", "precision", "roc_auc"),
        choices=("roc_auc", "average_precision", *(metric.key for metric in PICKABLE)),
    )
    compared = *AREAS, "recall", "specificity"
    ranked_without_scores = "balanced_accuracy"
    tests_classes_apart = True

    @property
    def conditions(self) -> Conditions:
        return self.analysis.conditions

    def shown(self, usual: Sequence[str], picked: Sequence[str] = USUAL) -> tuple[str, ...]:
        if tuple(picked) == USUAL:
            return tuple(usual)
        return *(key for key in usual if key not in MATRIX_METRICS), *picked

    def is_right(self, rows: Ints | None) -> Mask:
        return self.analysis.is_right(rows)

    def true_classes(self, rows: Ints | None) -> Ints:
        return self.analysis.dataset.is_of(self.analysis.sample.positive, rows).astype(np.int8)

    def confidence(self, rows: Ints) -> Floats | None:
        sample = self.analysis.sample
        if self.analysis.is_hard:
            return None
        scores = sample.model.scores_for(sample.positive, rows)
        return np.abs(np.nan_to_num(scores) / 2 - self.analysis.threshold / 2)  # cannot overflow

    @property
    def inputs(self) -> object:
        analysis, conditions = self.analysis, self.analysis.conditions
        return analysis.sample, conditions.prevalence, conditions.cost_columns, analysis.fprs

    @property
    def decision_inputs(self) -> object:
        return self.analysis.sample, self.analysis.policy

    @property
    def pace(self) -> Pace:
        return Pace.INSTANT if self.analysis.dataset.is_small else Pace.BACKGROUND

    def optimism(self, name: str = "optimism") -> Optimism | None:
        """Return how far the threshold flatters these rows, if it was tuned on them."""
        analysis = self.analysis
        if not analysis.is_tuned_here:
            return None
        inputs = analysis.ranking, analysis.policy.rule, analysis.conditions
        return self.cached(name, inputs, partial(optimism_of, analysis), Pace.BACKGROUND)

    def intervals(self) -> Intervals:
        """Return the intervals of exactly this threshold, so that none is ever stale."""
        analysis, optimism = self.analysis, self.optimism()
        return self.cached(
            "intervals",
            (analysis.sample, analysis.policy, analysis.conditions, optimism),
            lambda _progress: Intervals.of(analysis, optimism),
            Pace.INSTANT if are_instant(analysis) else Pace.DEBOUNCED,
        )

    def resampled(self) -> Resampled | None:
        """Return the bootstrap's bands on the curves; `None` for too few rows."""
        ranking, conditions = self.analysis.ranking, self.analysis.conditions
        compute = partial(resample, ranking, conditions)
        return self.cached("bootstrap", (ranking, conditions.prevalence), compute, Pace.BACKGROUND)

    def estimates(self) -> BinaryEstimates:
        analysis, intervals, awaits_cost = self.analysis, if_ready(self.intervals), False
        if intervals and intervals.is_cost_by_row:
            pace = Pace.INSTANT if len(analysis.sample) <= FEW_ROWS else Pace.DEBOUNCED
            ask = partial(self.cached, "cost", intervals, lambda _: intervals.around("cost"), pace)
            awaits_cost = if_ready(ask) is None
        return self.cached(
            "estimates",
            (self.inputs, analysis.policy, analysis.conditions, intervals, awaits_cost),
            lambda _progress: replace(estimates_of(analysis, intervals), awaits_cost=awaits_cost),
            Pace.INSTANT,
        )

    def measure(self, rows: Ints | None, is_slice: bool, progress: Progress = silent) -> Estimates:
        sample = self.analysis.sample.on(rows, is_slice)
        try:
            costs = sample.row_costs(self.analysis.conditions)
        except Problem:
            costs = None
        size = sample.ranking.total
        estimates = BinaryEstimates(sample.row_count, size, self.analysis, sample, costs, is_slice)
        # The ranking remembers these, so that no drawing waits.
        estimates["roc_auc"], estimates.value("average_precision")
        estimates.curves.prepare()
        return estimates

    def current(self, group: GroupResult, with_intervals: bool) -> GroupResult:
        assert isinstance(group.estimates, BinaryEstimates), "it is from `measure`"
        estimates = replace(group.estimates, analysis=self.analysis, intervals=None)
        if with_intervals:
            counts = estimates.ranking.at(self.analysis.threshold)
            optimism = None if group.filters else optimism_in(self.analysis, group.name, group.rows)
            intervals = Intervals(
                counts,
                estimates.conditions,
                optimism,
                estimates.is_slice,
                estimates.sample,
                self.analysis.policy,
            )
            estimates = replace(estimates, intervals=intervals)
        return GroupResult(group.name, group.rows, group.filters, estimates)

    @property
    def has_decision_curve(self) -> bool:
        return not self.analysis.ranking.why_no_curve

    def _every_pair(self) -> dict[Pair, Comparison]:
        samples, conditions = self.analysis.evaluation.samples, self.analysis.conditions
        compute = partial(compare_rankings, samples, conditions)
        return self.results.get("rankings", (samples, conditions.prevalence), compute)

    @property
    def ranked_by(self) -> str:
        """The metric that says which model is best. No area knows what a saving is for."""
        is_by_cost = self.conditions.has_costs and savings_in(self.analysis.dataset)
        return "total_cost" if is_by_cost else super().ranked_by

    def leads(self) -> dict[Pair, Difference | None]:
        if (key := self.ranked_by) in AREAS:
            return super().leads()
        pairs = combinations(range(self.analysis.model_count), 2)
        if key == "total_cost":
            return {pair: self._compare_costs(*pair) for pair in pairs}
        return {pair: self._compare_decisions(*pair).differences[key] for pair in pairs}

    def _compare(self, a: int, b: int) -> Comparison:
        """The areas' tests stay on show while a drag has those of the decisions made again."""
        areas, decisions = super()._compare(a, b), if_ready(lambda: self._compare_decisions(a, b))
        differences = dict.fromkeys(self.compared) | dict(areas.differences)
        if self.conditions.has_costs:
            differences = {"total_cost": if_ready(lambda: self._compare_costs(a, b))} | differences
        return replace(
            decisions or areas,
            differences=differences | dict(decisions.differences if decisions else {}),
            delong=areas.delong,
            delong_p_holm=areas.delong_p_holm,
        )

    def _compare_decisions(self, a: int, b: int) -> Comparison:
        analysis, first, second = self.analysis, self.of_model(a), self.of_model(b)
        retuned = [first._retuned(), second._retuned()] if self._is_tuned(a, b) else []
        is_balanced = self.ranked_by == self.ranked_without_scores
        return self.results.get(
            f"decisions {a} {b}",
            (first.decision_inputs, second.decision_inputs, analysis.conditions, retuned),
            lambda _step: compare_decisions(first.analysis, second.analysis, retuned, is_balanced),
            Pace.INSTANT if analysis.dataset.is_small and not retuned else Pace.DEBOUNCED,
        )

    def _compare_costs(self, a: int, b: int) -> Difference:
        models = self.of_model(a), self.of_model(b)
        intervals = [model.intervals() for model in models]

        def compare(_progress: Progress) -> Difference:
            first, second = (model.analysis for model in models)
            estimates = map(estimates_of, (first, second), intervals)
            return compare_costs(first, second, [model["total_cost"] for model in estimates])

        pace = Pace.INSTANT if len(self.analysis.sample) <= FEW_ROWS else Pace.DEBOUNCED
        return self.results.get(f"costs {a} {b}", intervals, compare, pace)

    def _retuned(self) -> Retuned:
        analysis, evaluation = self.analysis, self.analysis.evaluation
        tuned_on = (policy.fitted_on for policy in analysis.policies)
        is_within = all(rows in (None, analysis.subset) for rows in tuned_on)
        draw = partial(shared_resamples, evaluation.samples, evaluation.rows if is_within else None)
        resamples = self.results.get("shared resamples", (evaluation.samples, is_within), draw)
        return self.cached(
            "retuned",
            (self.decision_inputs, analysis.conditions, is_within),
            lambda _progress: Retuned.of(analysis, resamples, self._is_tuned(analysis.model)),
            Pace.DEBOUNCED,
        )

    def _is_tuned(self, *models: int) -> bool:
        split = self.analysis.subset.split
        return any(self.of_model(model).is_tuned_within(split) for model in models)

    def compared_by_slice(self, a: int, b: int) -> tuple[str, ...]:
        rates: tuple[str, ...] = "recall", "specificity"
        if self.analysis.conditions.prevalence is None:  # else the rows' own accuracy says nothing
            rates = "accuracy", *rates
        if any(self.analysis.dataset.models[model].is_hard for model in (a, b)):
            return rates
        return ("roc_auc", *rates) if self._is_tuned(a, b) else (*rates, "roc_auc")

    @property
    def tuning_rows(self) -> Iterable[Subset | None]:
        return [self.analysis.policy.fitted_on]
