"""An analysis together with the slower results that a report may include."""

from dataclasses import dataclass

from ..analysis.analysis import Analysis
from ..analysis.comparison import agreement, auc_differences
from ..analysis.parts import Part, fold_groups, parts_of, split_groups
from ..analysis.slices import slice_groups
from ..base.progress import Progress, silent
from ..base.translation import _
from ..decisions.optimism import Optimism, optimism
from ..inference.bootstrap import Resampled, resample
from ..inference.paired import Agreement, AucDifference


@dataclass(frozen=True)
class ModelFindings:
    analysis: Analysis
    resampled: Resampled | None
    optimism: Optimism | None
    splits: list[Part]
    folds: list[Part]
    slices: list[Part]


@dataclass(frozen=True)
class PairFindings:
    a: str
    b: str
    difference: AucDifference
    agreement: Agreement


@dataclass(frozen=True)
class Findings:
    analysis: Analysis
    models: list[ModelFindings]
    pairs: list[PairFindings]
    by: str | None

    @property
    def notes(self) -> list[str]:
        reversals = [
            _(
                "{model} has a ROC AUC well under 0.5: its direction may be the other way round.",
                model=one.name,
            )
            for one in self.analysis.reversed_models()
            if not self.analysis.is_multiclass
        ]
        return [*self.analysis.dataset.notes, *reversals]


def find(
    analysis: Analysis, by: str | None = None, bootstrap: bool = False, progress: Progress = silent
) -> Findings:
    by = by and analysis.dataset.columns.find(by)
    slices = slice_groups(analysis, by) if by else []
    groupings = split_groups(analysis), fold_groups(analysis), slices
    models = [
        ModelFindings(
            one,
            resample(one.ranking, one.conditions, progress) if bootstrap else None,
            optimism_of(one, progress),
            *(parts_of(one, groups, analysis.is_multiclass, progress) for groups in groupings),
        )
        for one in analysis.each_model()
    ]
    evaluation, names = analysis.evaluation, analysis.evaluation.model_names
    differences = {} if analysis.is_multiclass else auc_differences(evaluation, progress)
    pairs = [
        PairFindings(
            names[a],
            names[b],
            difference,
            agreement(analysis, a, b),
        )
        for (a, b), difference in differences.items()
        if a < b
    ]
    return Findings(analysis, models, pairs, by)


def optimism_of(analysis: Analysis, progress: Progress = silent) -> Optimism | None:
    rule = analysis.settings.policy.rule
    if rule is None or not analysis.is_tuned_here:
        return None
    return optimism(analysis.ranking, rule, analysis.conditions, progress)
