"""All labels at once, each at its own threshold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.one_vs_rest import fold_rows, within
from ..analysis.results import Pace, if_ready
from ..base.arrays import Ints, Mask
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.model import NO_CLASS
from ..dataset.subset import Subset
from ..inference.folds import all_over_folds
from ..inference.label_influence import SamplingUnits
from ..inference.label_intervals import (
    LinearisedEstimate,
    label_difference,
    subset_accuracy_interval,
)
from ..inference.paired import Difference
from ..inference.rates import Interval
from ..metrics.multilabel import LabelMetrics
from ..metrics.registry import AVERAGED_RATES
from .binary import estimates_of
from .comparison import Comparison, Pair, compare_pairs, over_folds
from .estimates import BinaryEstimates, StoredEstimates
from .evaluator import Columns, Evaluator
from .groups import Group, GroupResult
from .label_rows import LabelledRows, has_every_label_right, label_samples, out_of_bag
from .uncertainty import Intervals, optimism_in, optimism_of

DECISION_METRICS = "micro_f1", "macro_f1", "subset_accuracy"
_LEADING = "micro_f1", "macro_f1", "subset_accuracy", "hamming_loss", "macro_roc_auc"


def each_label(analysis: Analysis, progress: Progress = silent) -> Iterator[Analysis]:
    """Yield each label as a two-class analysis."""
    for done, name in enumerate(analysis.dataset.classes):
        progress(_("Judging each label"), done / len(analysis.dataset.classes))
        yield analysis.of_label(name)


@dataclass(frozen=True, eq=False)
class LabelUncertainty:
    overall: dict[str, Interval | None]
    """The intervals of `LabelMetrics.metrics`, by key."""
    per_label: Sequence[BinaryEstimates]
    out_of_bag: dict[str, float] | None
    """The metrics to expect on new data, if thresholds were tuned on these rows."""


class MultilabelEvaluator(Evaluator):
    columns = Columns(
        models=("macro_roc_auc", "macro_average_precision", *DECISION_METRICS),
        folds=_LEADING,
        slices=_LEADING,
        choices=tuple(dict.fromkeys([*_LEADING, *(f"macro_{key}" for key in AVERAGED_RATES)])),
    )
    compared = "macro_roc_auc", *DECISION_METRICS
    ranked_without_scores = "macro_f1"

    @property
    def rows(self) -> Ints | None:
        return self.judged_rows(self.analysis.evaluation.rows)

    def judged_rows(self, rows: Ints | None) -> Ints | None:
        dataset = self.analysis.dataset
        rows = within(rows, self.analysis.sample.model.covered)
        if dataset.known(0) is None:
            return rows
        return within(rows, np.asarray((dataset.truth != NO_CLASS).any(axis=1)))

    def is_right(self, rows: Ints | None) -> Mask:
        return has_every_label_right(self.analysis, rows)

    def true_classes(self, rows: Ints | None) -> Ints:
        return np.zeros(len(self.analysis.dataset if rows is None else rows), np.int8)

    @property
    def inputs(self) -> object:
        analysis = self.analysis
        policies, conditions = analysis.target_policies, analysis.conditions
        return analysis.evaluation, analysis.model, policies, conditions, analysis.fprs

    @property
    def pace(self) -> Pace:
        return Pace.LONG

    def metrics(self) -> LabelMetrics:
        return self.cached(
            "label metrics", self.inputs, lambda _progress: self._judged().metrics(), Pace.LONG
        )

    def uncertainty(self) -> LabelUncertainty:
        metrics = self.metrics()
        return self.cached(
            "label intervals", metrics, lambda step: self._uncertainty(metrics, step), Pace.LONG
        )

    def estimates(self) -> StoredEstimates:
        metrics, uncertainty = self.metrics(), if_ready(self.uncertainty)
        intervals = uncertainty.overall if uncertainty else {}
        return self.cached(
            "estimates",
            (metrics, uncertainty),
            lambda _step: StoredEstimates(
                metrics.rows, metrics.total, metrics.metrics(), intervals
            ),
            Pace.INSTANT,
        )

    def per_label(self) -> Sequence[BinaryEstimates]:
        """Return each label's metrics without the slow intervals, which `uncertainty` adds."""
        return self.cached(
            "plain labels",
            self.metrics(),
            lambda step: [estimates_of(label, None) for label in each_label(self.analysis, step)],
            Pace.LONG,
        )

    def _judged(self) -> LabelledRows:
        return LabelledRows(self.analysis, self.rows, list(label_samples(self.analysis)))

    def _intervals(
        self, labelled: LabelledRows, metrics: LabelMetrics, is_slice: bool, progress: Progress
    ) -> dict[str, Interval | None]:
        intervals, _influence = labelled.intervals(metrics, progress)
        values = [metrics.metrics(), *self._by_fold(labelled.rows, progress, is_slice)]
        return all_over_folds(intervals, values, self.analysis.dataset.folds_per_repeat)

    def _uncertainty(self, metrics: LabelMetrics, progress: Progress) -> LabelUncertainty:
        intervals = self._intervals(self._judged(), metrics, False, progress)
        optimisms, per_label = [], []
        for label in each_label(self.analysis, progress):
            optimisms.append(optimism_of(label))
            per_label.append(estimates_of(label, Intervals.of(label, optimisms[-1])))
        if not any(optimisms):
            return LabelUncertainty(intervals, per_label, None)
        expected = out_of_bag(metrics, optimisms)
        return LabelUncertainty(_widened(intervals, metrics, expected), per_label, expected)

    def measure_groups(
        self, groups: Sequence[Group], progress: Progress = silent
    ) -> list[GroupResult]:
        """Return the metrics on each group. A split that was tuned on has wider intervals."""
        measured = super().measure_groups(groups, progress)
        tuned = {rows.split for rows in self.tuning_rows if rows}
        return [
            self._as_tuned(group, progress) if group.name in tuned and not group.filters else group
            for group in measured
        ]

    def _as_tuned(self, split: GroupResult, progress: Progress) -> GroupResult:
        assert isinstance(split.estimates, StoredEstimates), "it is from `measure`"
        labels = each_label(self.analysis, progress)
        optimisms = [optimism_in(label, split.name, split.rows) for label in labels]
        metrics = LabelledRows.of(self.analysis, self.judged_rows(split.rows), progress).metrics()
        intervals = _widened(split.estimates.intervals, metrics, out_of_bag(metrics, optimisms))
        return replace(split, estimates=replace(split.estimates, intervals=intervals))

    def measure(
        self, rows: Ints | None, is_slice: bool, progress: Progress = silent
    ) -> StoredEstimates:
        labelled = LabelledRows.of(self.analysis, self.judged_rows(rows), progress)
        metrics = labelled.metrics()
        if not metrics.rows:
            return StoredEstimates(0, 0, metrics.metrics())
        if is_slice:
            intervals = self._intervals(labelled, metrics, is_slice, progress)
        else:
            bounds = subset_accuracy_interval(labelled.is_right, labelled.units)
            intervals = {"subset_accuracy": bounds}
        return StoredEstimates(metrics.rows, metrics.total, metrics.metrics(), intervals)

    def _every_pair(self) -> dict[Pair, Comparison]:
        inputs = [model.inputs for model in self.each_model()]
        return self.results.get("labels", inputs, self._compare_all, Pace.LONG)

    def _compare_all(self, progress: Progress) -> dict[Pair, Comparison]:
        per_repeat = self.analysis.dataset.folds_per_repeat

        def compare(a: _Contender, b: _Contender, _rows: Ints | None) -> Comparison:
            differences, is_tuned = {}, a.is_tuned or b.is_tuned
            for key in self.compared:
                difference = label_difference(a.pooled[key], b.pooled[key], a.units)
                if is_tuned and key in DECISION_METRICS:
                    difference = Difference(difference.value)
                gaps = [x[key] - y[key] for x, y in zip(a.folds, b.folds, strict=True)]
                differences[key] = over_folds(difference, gaps, per_repeat)
            return Comparison(differences, a.units.rows, is_tuned=is_tuned)

        def side(model: int, rows: Ints | None) -> _Contender:
            return self.of_model(model)._contender(rows, progress)

        rows = [model.rows for model in self.each_model()]
        return compare_pairs(rows, side, compare, [self.compared], progress)

    def _contender(self, rows: Ints | None, progress: Progress) -> "_Contender":
        labelled = LabelledRows.of(self.analysis, rows, progress)
        metrics = labelled.metrics()
        values, (intervals, influence) = metrics.metrics(), labelled.intervals(metrics, progress)
        pooled = {
            key: LinearisedEstimate(values[key], intervals[key], influence.get(key))
            for key in self.compared
        }
        is_tuned = self.is_tuned_within(self.analysis.subset.split)
        return _Contender(pooled, labelled.units, self._by_fold(rows, progress), is_tuned)

    def _by_fold(
        self, rows: Ints | None, progress: Progress, is_slice: bool = False
    ) -> list[dict[str, float]]:
        folds = fold_rows(self.analysis.dataset, rows, is_slice)
        return [dict(self.measure(fold, False, progress).values) for fold in folds]

    def compared_by_slice(self, a: int, b: int) -> tuple[str, ...]:
        return ("subset_accuracy",)

    @property
    def tuning_rows(self) -> Iterable[Subset | None]:
        return (policy.fitted_on for policy in self.analysis.target_policies)


def _widened(
    intervals: Mapping[str, Interval | None], metrics: LabelMetrics, expected: Mapping[str, float]
) -> dict[str, Interval | None]:
    """Return the intervals, each stretched by the whole gap to its out-of-bag value."""
    widened, values = dict(intervals), metrics.metrics()
    for key, bounds in intervals.items():
        if bounds:
            shift = float(np.nan_to_num(expected[key] - values[key]))
            widened[key] = max(bounds[0] + min(shift, 0), 0), min(bounds[1] + max(shift, 0), 1)
    return widened


@dataclass(frozen=True, eq=False)
class _Contender:
    """One model's side of a comparison, which serves every pair that shares the same rows."""

    pooled: dict[str, LinearisedEstimate]
    units: SamplingUnits
    folds: list[dict[str, float]]
    is_tuned: bool
