"""Assessed probabilities: of the positive class, or with many classes of the top one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.calibrating import CalibrationRows
from ..analysis.cross_fitting import FoldAssignment
from ..base.arrays import Floats, listed, pick
from ..base.progress import Progress
from ..base.translation import _
from ..inference.calibration import Reliability, assess_calibration, critical_value, loss_interval
from ..inference.folds import widened
from ..metrics.calibration import logarithmic_loss
from ..metrics.cases import Cases
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.isotonic import ReliabilityCurve, reliability_curve
from ..metrics.ranking import Ranking, survey_of_rows
from .comparison import fold_indices


@dataclass(frozen=True, eq=False)
class Calibrations:
    is_top_class: bool
    """Whether all but the log loss and the Brier score are of the top class's confidence."""
    current: Reliability
    """The reliability of the probabilities in force."""
    before: Reliability | None = None
    """The reliability of the model's own probabilities, if it has any and was recalibrated."""

    @property
    def in_order(self) -> list[Reliability]:
        return [self.before, self.current] if self.before else [self.current]


@dataclass(frozen=True, eq=False)
class ObservedShares:
    """How often each score was positive, or how often each top score was right."""

    is_top_class: bool
    ranking: Ranking
    conditions: Conditions
    curve: ReliabilityCurve
    """The isotonic fit over the ranking's cuts, which are the scores times its sign."""

    @staticmethod
    def of(is_top_class: bool, ranking: Ranking, conditions: Conditions) -> "ObservedShares":
        curve = reliability_curve(ranking, conditions)
        return ObservedShares(is_top_class, ranking, conditions, curve)


def assess_confidences(
    analysis: Analysis, top: Floats, progress: Progress, cases: FoldAssignment | None = None
) -> Reliability:
    """Assess the top class's probabilities, which give no log loss and no Brier score.

    They are of `cases`, or else of the sample's rows.
    """
    sample, indices = analysis.sample, cases.indices if cases else None
    is_right = pick(
        analysis.confusion.predicted == pick(analysis.dataset.truth, sample.rows), indices
    )
    weights = (cases or sample.sampling).weights
    ranking = sample.ranking_by(is_right, top.clip(0, 1), weights, indices)
    reliability = assess_calibration(ranking, AS_IN_FILE, progress)
    losses = "log_loss", "brier"
    intervals = {key: ends for key, ends in reliability.intervals.items() if key not in losses}
    metrics = {**reliability.figures, **dict.fromkeys(losses, np.nan)}
    return replace(reliability, figures=metrics, intervals=intervals)


def assess_top_class(
    analysis: Analysis,
    blocks: Iterable[Floats],
    progress: Progress,
    cases: FoldAssignment | None = None,
) -> Reliability:
    """Assess the probabilities of every class, which come a block of cases at a time."""
    sample, end = analysis.sample, 0
    truth = pick(CalibrationRows(sample, None).classes, cases.indices if cases else None)
    top, true_class_probability, squares = np.zeros((3, len(truth)))
    for block in blocks:
        progress(_("Checking the probabilities"), None)
        part = slice(end, end := end + len(block))
        top[part], squares[part] = block.max(1), np.square(block).sum(1)
        true_class_probability[part] = block[np.arange(len(block)), truth[part]]
    true_class_probability[truth < 0] = 0
    reliability = assess_confidences(analysis, top, progress, cases)
    ranking, weights = reliability.ranking, (cases or sample.sampling).weights
    rows = Cases.of_rows(ranking.survey or survey_of_rows(len(top), weights, None), AS_IN_FILE)
    judged = pick(listed(sample.rows, len(sample)), cases.indices if cases else None)
    folds = [fold for fold in fold_indices(analysis.dataset, judged) if rows.shares[fold].any()]
    metrics, intervals = dict(reliability.figures), dict(reliability.intervals)
    for key, losses in (
        ("log_loss", logarithmic_loss(true_class_probability)),
        ("brier", np.maximum(squares - 2 * true_class_probability + 1, 0)),
    ):
        metrics[key] = rows.mean(losses)
        if not reliability.withheld:
            critical = critical_value(min(ranking.class_sizes))
            bounds = loss_interval(metrics[key], losses, rows, critical)
            by_fold = (np.average(losses[fold], weights=rows.shares[fold]) for fold in folds)
            widest = widened(bounds, metrics[key], by_fold, ranking.folds_per_repeat, (0, np.inf))
            intervals[key] = widest or bounds
    return replace(reliability, figures=metrics, intervals=intervals)
