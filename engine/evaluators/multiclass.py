"""All classes at once, where each row is predicted to be its top-scoring class."""

from functools import partial

import numpy as np

from ..analysis.calibrating import CalibrationRows
from ..analysis.confidence import top_scores
from ..analysis.one_vs_rest import OneVsRest
from ..analysis.recalibration import recalibrated_classes
from ..analysis.results import Pace, if_ready
from ..base.arrays import Floats, Ints, Mask, pick
from ..base.progress import Progress, silent
from ..base.translation import N_, _
from ..dataset.model import NO_CLASS
from ..inference.class_cells import ClassCells
from ..inference.class_intervals import ClassIntervals, class_intervals, may_lack_heavy_rows
from ..inference.class_ranks import area_intervals, micro_area_interval, top_k_intervals
from ..inference.folds import all_over_folds, widened_for_folds
from ..inference.intervals import interval
from ..inference.paired import paired_outcome_codes
from ..metrics.multiclass import Confusion
from ..metrics.ranking import Ranking, survey_of_rows
from ..metrics.registry import AVERAGED_RATES
from ..metrics.scales import ScoreScale
from .calibration import Calibrations, ObservedShares, assess_confidences, assess_top_class
from .comparison import Comparison, Pair, compare_hits, compare_pairs
from .estimates import StoredEstimates
from .evaluator import Columns, Evaluator

_QUICK_CLASSES, _QUICK_SCORES = 30, 100_000
_MACRO = "macro_precision", "macro_recall", "macro_f1", "macro_roc_auc"
_WHY_UNDEFINED = {
    "precision": N_("never predicted"),
    "recall": N_("never true"),
    "roc_auc": N_("no ranking"),
}


class MulticlassEvaluator(Evaluator):
    columns = Columns(
        models=("accuracy", *_MACRO),
        folds=("accuracy", *_MACRO),
        slices=("accuracy", *_MACRO),
        choices=("accuracy", *(f"macro_{key}" for key in AVERAGED_RATES), "macro_roc_auc", "mcc"),
    )
    compared = ("accuracy",)
    ranked_without_scores = "accuracy"
    calibration_method = "temperature"

    def is_right(self, rows: Ints | None) -> Mask:
        analysis = self.analysis
        predicted = analysis.evaluation.winners(analysis.model, rows)
        if (predicted == NO_CLASS).any():  # they reach beyond the rows being judged
            predicted = analysis.sample.model.on_rows(rows).winners()
        return np.asarray(predicted == self.true_classes(rows))

    def true_classes(self, rows: Ints | None) -> Ints:
        return pick(self.analysis.dataset.truth, rows)

    def confidence(self, rows: Ints) -> Floats | None:
        return top_scores(self.analysis.sample.model, rows) if self.can_abstain else None

    @property
    def inputs(self) -> object:
        return self.analysis.confusion

    def intervals(self) -> ClassIntervals:
        sample, confusion = self.analysis.sample, self.analysis.confusion
        is_quick = len(confusion.classes) <= _QUICK_CLASSES and not sample.sampling.is_survey
        is_quick &= len(sample) * len(sample.model.by_class) <= _QUICK_SCORES
        compute = partial(_intervals_of, sample, confusion)
        pace = Pace.INSTANT if is_quick else Pace.BACKGROUND
        return self.cached("class intervals", confusion, compute, pace)

    def estimates(self) -> StoredEstimates:
        confusion, intervals = self.analysis.confusion, if_ready(self.intervals)
        size, bounds = confusion.matrix.sum().item(), intervals.overall if intervals else {}
        return self.cached(
            "estimates",
            (confusion, intervals),
            lambda _progress: StoredEstimates(
                len(self.analysis.sample), size, confusion.metrics(), bounds
            ),
            Pace.INSTANT,
        )

    def per_class(self) -> list[StoredEstimates]:
        """Return each class's metrics against the rest. Its `size` is its support."""
        confusion, intervals = self.analysis.confusion, if_ready(self.intervals)
        values = {key: confusion.of_each(key).tolist() for key in confusion.keys}
        bounds = intervals.of_each_class if intervals else {}
        why = dict.fromkeys(values, N_("never true or predicted")) | _WHY_UNDEFINED
        reasons = {key: _(why[key]) for key in values}
        return [
            StoredEstimates(
                len(self.analysis.sample),
                support,
                {key: column[index] for key, column in values.items()},
                {key: column[index] for key, column in bounds.items()},
                reasons,
            )
            for index, support in enumerate(confusion.counts.positives.tolist())
        ]

    def measure(
        self, rows: Ints | None, is_slice: bool, progress: Progress = silent
    ) -> StoredEstimates:
        sample = self.analysis.sample.on(rows, is_slice)
        if not len(sample):
            return StoredEstimates(0, 0, {})
        confusion, hits = sample.confusion(), sample.hits()
        if is_slice:
            intervals = _intervals_of(sample, confusion).overall
        elif may_lack_heavy_rows(sample.dataset.sampling.weights):
            intervals = {"accuracy": None}
        else:
            intervals = {"accuracy": interval("recall", hits.at(0.5))}
        return StoredEstimates(sample.row_count, hits.total, confusion.metrics(), intervals)

    @property
    def gives_probabilities(self) -> bool:
        model = self.analysis.sample.model
        return model.has_confidence and model.scale in (ScoreScale.PROBABILITY, ScoreScale.PERCENT)

    @property
    def can_abstain(self) -> bool:
        return self.analysis.sample.model.has_confidence

    def calibrations(self, progress: Progress) -> Calibrations:
        analysis, model, assessed = self.analysis, self.analysis.sample.model, []
        if analysis.recalibration:
            cases, after = recalibrated_classes(analysis, progress)
            assessed.append(assess_top_class(analysis, after, progress, cases))
        if model.is_hard:
            confidences = model.scale.to_probability(top_scores(model, self.rows))
            assessed.append(assess_confidences(analysis, confidences, progress))
        elif self.gives_probabilities:
            blocks = CalibrationRows(analysis.sample, None).blocks()
            before = map(model.scale.to_probability, blocks)
            assessed.append(assess_top_class(analysis, before, progress))
        return Calibrations(True, *assessed)

    def observed_shares(self) -> ObservedShares:
        sample = self.analysis.sample
        is_right, top = self.is_right(sample.rows), top_scores(sample.model, sample.rows)
        ranking = Ranking.of(is_right, top, sample.sampling.weights, scale=sample.model.scale)
        return ObservedShares.of(True, ranking, self.conditions)

    def _every_pair(self) -> dict[Pair, Comparison]:
        dataset, models = self.analysis.dataset, self.each_model()
        compute = partial(
            compare_pairs,
            [model.rows for model in models],
            lambda model, rows: models[model].is_right(rows),
            lambda a, b, rows: compare_hits(dataset, rows, paired_outcome_codes(a, b)),
            [self.compared],
        )
        return self.results.get("accuracies", self.analysis.evaluation.confusions, compute)

    def compared_by_slice(self, a: int, b: int) -> tuple[str, ...]:
        return ("accuracy",)


def _intervals_of(
    sample: OneVsRest, confusion: Confusion, progress: Progress = silent
) -> ClassIntervals:
    dataset, sampling = sample.dataset, sample.sampling
    truth, by_class = pick(dataset.truth, sample.rows), sample.model.on_rows(sample.rows).by_class
    rows = survey_of_rows(len(sample), sampling.weights, sampling.shared_clusters)
    if sampling.is_survey:
        cells = ClassCells.of_survey(len(confusion.classes), truth, confusion.predicted, rows)
    else:
        cells = ClassCells.of_counts(confusion.matrix)
    intervals = class_intervals(confusion, cells, progress, dataset.sampling.weights)
    if intervals.may_lack_heavy_rows:
        return intervals
    overall, of_each = dict(intervals.overall), dict(intervals.of_each_class)
    if by_class:
        averages, of_each["roc_auc"] = area_intervals(confusion, truth, by_class, rows, progress)
        micro = micro_area_interval(confusion.pooled_areas["roc_auc"], truth, by_class, rows)
        overall |= top_k_intervals(confusion, rows) | averages | {"micro_roc_auc": micro}
    if sample.folds:
        matrices = [confusion, *(fold.confusion(progress) for fold in sample.folds)]
        count = dataset.folds_per_repeat
        overall = all_over_folds(overall, [matrix.metrics() for matrix in matrices], count)
        for key, column in of_each.items():
            classes = zip(column, *(m.of_each(key).tolist() for m in matrices), strict=True)
            of_each[key] = [widened_for_folds(ends, key, each, count) for ends, *each in classes]
    return ClassIntervals(overall, of_each)
