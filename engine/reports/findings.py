"""An analysis together with the slower results that a report may include."""

from dataclasses import dataclass

from ..analysis.analysis import Analysis
from ..analysis.comparison import Agreement, AucDifference, agreement, auc_differences
from ..analysis.slices import Slice, rank_slices, slices_of
from ..base.progress import Progress, silent
from ..decisions.optimism import Optimism, optimism
from ..inference.bootstrap import Resampled, resample
from ..metrics.ranking import Ranking

Slices = list[tuple[Slice, Ranking]]


@dataclass(frozen=True)
class ModelFindings:
    analysis: Analysis
    resampled: Resampled | None
    optimism: Optimism | None
    slices: Slices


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

    @property
    def notes(self) -> list[str]:
        reversals = [
            f"{one.name} has a ROC AUC well under 0.5: its direction may be the other way round "
            "(--lower-is-positive)."
            for one in self.analysis.reversed_models()
            if not self.analysis.is_multiclass
        ]
        return [*self.analysis.predictions.notes, *reversals]


def find(
    analysis: Analysis, by: str | None = None, bootstrap: bool = False, progress: Progress = silent
) -> Findings:
    models = [
        ModelFindings(
            one,
            resample(one.ranking, one.conditions, progress) if bootstrap else None,
            optimism_of(one, progress),
            [] if by is None else slices_by(one, by, progress),
        )
        for one in analysis.each_model()
    ]
    names = analysis.evaluation.model_names
    differences = {} if analysis.is_multiclass else auc_differences(analysis.evaluation, progress)
    pairs = [
        PairFindings(names[a], names[b], difference, agreement(analysis, a, b))
        for (a, b), difference in differences.items()
        if a < b
    ]
    return Findings(analysis, models, pairs)


def optimism_of(analysis: Analysis, progress: Progress = silent) -> Optimism | None:
    cut = analysis.settings.cut
    if cut.rule is None or not analysis.is_tuned_here:
        return None
    return optimism(analysis.ranking, cut.rule, analysis.conditions, progress)


def slices_by(analysis: Analysis, column: str, progress: Progress = silent) -> Slices:
    """Of all the rows, whichever slice is in force."""
    return rank_slices(
        analysis.predictions,
        slices_of(analysis.predictions, column, progress),
        analysis.model,
        analysis.evaluation.focus.positive,
        analysis.settings.cut.lower_is_positive,
    )
