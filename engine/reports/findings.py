"""An analysis together with the slower results that a report may include."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..analysis.analysis import Analysis
from ..analysis.results import Results
from ..base.progress import Progress, silent
from ..base.translation import _
from ..decisions.optimism import Optimism
from ..evaluators.comparison import (
    DecisionComparison,
    RankingComparison,
    compare_average_precisions,
    compare_decisions,
    compare_rankings,
)
from ..evaluators.groups import GroupResult, fold_groups, parts_of, split_groups
from ..evaluators.multiclass import AccuracyComparison, compare_accuracies, intervals_of_classes
from ..evaluators.uncertainty import Intervals, JudgedSlice
from ..inference.bootstrap import Resampled, resample
from ..inference.class_intervals import ClassIntervals
from ..inference.paired import Difference
from ..sections.band.section import threshold_optimism
from ..sections.label_errors.section import label_errors_of_models
from ..sections.labels.section import (
    LabelFindings,
    LabelPairFindings,
    find_label_pairs,
    find_labels,
)
from ..sections.rows.listing import Listing
from ..sections.slice_search.search import SliceSearch, find_weak_slices
from ..sections.slices.gains import Gains
from ..sections.slices.results import SliceTable
from ..sections.slices.section import USUAL_SLICES, SliceOptions, gains_on_the_first
from ..sections.slices.slicing import Slicing, slicing_of


@dataclass(frozen=True)
class ModelFindings:
    analysis: Analysis
    results: Results
    intervals: Intervals
    resampled: Resampled | None = None
    splits: Sequence[GroupResult] = ()
    folds: Sequence[GroupResult] = ()
    sliced: SliceTable | None = None
    class_intervals: ClassIntervals | None = None
    """Where all classes are judged at once."""
    labels: LabelFindings | None = None
    """Where all labels are judged at once."""
    label_errors: Listing | None = None
    """Where they were asked for."""
    search: SliceSearch | None = None
    """Where weak slices were searched for."""

    @property
    def slices(self) -> list[JudgedSlice]:
        return list(self.sliced.verdicts.values()) if self.sliced else []

    @property
    def optimism(self) -> Optimism | None:
        return self.intervals.optimism


@dataclass(frozen=True)
class PairFindings:
    a: str
    b: str
    ranking: RankingComparison
    decisions: DecisionComparison
    average_precision: Difference | None

    @property
    def differences(self) -> dict[str, Difference]:
        """By the key of the figure."""
        found = {
            "roc_auc": self.ranking.roc_auc,
            "average_precision": self.average_precision,
            "recall": self.decisions.recall,
            "specificity": self.decisions.specificity,
        }
        return {key: difference for key, difference in found.items() if difference}


@dataclass(frozen=True)
class ClassPairFindings:
    a: str
    b: str
    comparison: AccuracyComparison


@dataclass(frozen=True)
class Findings:
    analysis: Analysis
    models: list[ModelFindings]
    pairs: list[PairFindings]
    by: str | None
    class_pairs: Sequence[ClassPairFindings] = ()
    """In place of `pairs`, where all classes are judged at once."""
    label_pairs: Sequence[LabelPairFindings] = ()
    """Likewise for all labels."""
    slicing: Slicing | None = None
    slice_options: SliceOptions = USUAL_SLICES
    gains: Sequence[Gains] = ()

    @property
    def notes(self) -> list[str]:
        notes = list(self.analysis.dataset.notes)
        if self.slicing and self.slicing.note:
            notes.append(self.slicing.note)
        if self.analysis.is_aggregate:
            return notes
        reversals = [
            _(
                "{model} has a ROC AUC well under 0.5: its direction may be the other way round.",
                model=one.name,
            )
            for one in self.analysis.reversed_models()
        ]
        return [*notes, *reversals]


def find(
    analysis: Analysis,
    by: str | None = None,
    bootstrap: bool = False,
    progress: Progress = silent,
    find_slices: bool = False,
    slices: SliceOptions = USUAL_SLICES,
) -> Findings:
    by = by and analysis.dataset.columns.find(by)
    slicing = slicing_of(analysis, by, slices.every) if by else None
    groupings = split_groups(analysis), fold_groups(analysis)
    models, results = [], Results(progress)
    for one in analysis.each_model():
        splits, folds = (
            parts_of(one, groups, analysis.is_aggregate, progress) for groups in groupings
        )
        whole = _on_all_rows(one, results, bootstrap, progress)
        sliced = _sliced(whole, slicing, progress) if slicing else None
        search = find_weak_slices(one, progress) if find_slices else None
        models.append(replace(whole, splits=splits, folds=folds, sliced=sliced, search=search))
    gains = gains_on_the_first(analysis, slicing, progress)
    found = Findings(analysis, models, [], by, slicing=slicing, slice_options=slices, gains=gains)
    if analysis.is_multilabel:
        return replace(found, label_pairs=find_label_pairs(analysis, progress))
    if analysis.is_multiclass:
        return replace(found, class_pairs=_class_pairs(analysis, progress))
    return replace(found, pairs=_pairs(analysis, bootstrap, progress))


def with_label_errors(findings: Findings, progress: Progress = silent) -> Findings:
    pairs = zip(findings.models, label_errors_of_models(findings.analysis, progress), strict=True)
    return replace(findings, models=[replace(one, label_errors=found) for one, found in pairs])


def _on_all_rows(
    analysis: Analysis, results: Results, bootstrap: bool, progress: Progress
) -> ModelFindings:
    if analysis.is_multilabel:
        labels = find_labels(analysis, progress, bootstrap)
        return ModelFindings(analysis, results, Intervals.of(analysis), labels=labels)
    intervals = Intervals.of(analysis, threshold_optimism(analysis, results))
    is_multiclass = analysis.is_multiclass
    return ModelFindings(
        analysis,
        results,
        intervals,
        resampled=resample(analysis.ranking, analysis.conditions, progress) if bootstrap else None,
        class_intervals=intervals_of_classes(analysis, progress) if is_multiclass else None,
    )


def _sliced(whole: ModelFindings, slicing: Slicing, progress: Progress) -> SliceTable | None:
    table = SliceTable.of(whole.analysis, slicing, progress)
    if table is None:
        return None
    judged = table.judged()
    return judged if whole.analysis.is_multilabel else judged.with_overall(whole.intervals)


def _class_pairs(analysis: Analysis, progress: Progress) -> list[ClassPairFindings]:
    names, found = (
        analysis.evaluation.model_names,
        compare_accuracies(analysis.evaluation, progress),
    )
    return [ClassPairFindings(names[a], names[b], one) for (a, b), one in found.items() if a < b]


def _pairs(analysis: Analysis, bootstrap: bool, progress: Progress) -> list[PairFindings]:
    evaluation, names = analysis.evaluation, analysis.evaluation.model_names
    return [
        PairFindings(
            names[a],
            names[b],
            ranking,
            compare_decisions(analysis, a, b, progress),
            compare_average_precisions(evaluation, a, b, analysis.conditions, progress)
            if bootstrap
            else None,
        )
        for (a, b), ranking in compare_rankings(evaluation, progress).items()
        if a < b
    ]
