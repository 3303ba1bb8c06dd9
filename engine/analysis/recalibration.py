"""The recalibrated probabilities by which a calibrator can be fairly judged.

A row that the calibrator was fitted on gets its probability from a fit that left its fold out.
Any other row gets it from the calibrator itself, as a new row would.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ..base.arrays import Floats, Ints, pick
from ..base.progress import Progress, silent
from ..base.translation import _
from ..metrics.calibrators import Calibrator, Method
from ..metrics.ranking import Ranking
from .analysis import Analysis
from .calibrating import CalibrationRows
from .cross_fitting import FoldAssignment, joined
from .one_vs_rest import OneVsRest
from .settings import Settings

_UNSEEN = -1
"""The fold of a row that the calibrator was not fitted on."""


def why_not(method: Method, sample: OneVsRest, settings: Settings) -> str | None:
    """Return why the scores in view cannot be recalibrated so, or `None`. It touches no row."""
    target, prevalence = settings.targets[0], settings.conditions.prevalence
    unsuited = None if sample.model.is_hard else settings.decision.why_unsuited(method, target)
    return unsuited or CalibrationRows(sample, target).why_not(method, prevalence)


def probability_at(analysis: Analysis, threshold: float | None) -> float | None:
    """Return the calibrated probability of a score, if there is a calibrator."""
    if analysis.calibrator is None or threshold is None or not math.isfinite(threshold):
        return None
    return float(analysis.calibrator.probabilities(threshold))


def recalibrated(analysis: Analysis, progress: Progress = silent) -> Ranking | None:
    """The judged rows, by their recalibrated probability of the positive class."""
    if analysis.recalibration is None:
        return None
    return next(recalibrated_groups(analysis, [None], progress))


def recalibrated_groups(
    analysis: Analysis, groups: Iterable[Ints | None], progress: Progress = silent
) -> Iterator[Ranking]:
    """Yield the same for the judged rows in each group of the dataset's rows, or `None` for all."""
    sample = analysis.sample
    rows = CalibrationRows(sample, analysis.target)
    fits = list(_fair_fits(analysis, rows, progress))
    shares = np.concatenate([fit.probabilities(sample.scores[part.indices]) for part, fit in fits])
    indices, _folds, weights = joined([part for part, _fit in fits])
    in_dataset = indices if sample.rows is None else sample.rows[indices]
    for group in groups:
        part, kept, positions = sample, None, indices
        if group is not None:
            kept = np.flatnonzero(np.isin(in_dataset, group, kind="table"))
            rows_kept, positions = np.unique(in_dataset[kept], return_inverse=True)
            part = sample.on(rows_kept, is_slice=True)
        cases = part.is_positive[positions], pick(shares, kept)
        yield part.ranking_by(*cases, None if weights is None else pick(weights, kept), positions)


def recalibrated_classes(
    analysis: Analysis, progress: Progress = silent
) -> tuple[FoldAssignment, Iterator[Floats]]:
    """Return the judged cases, and in blocks their probabilities of each class that is scored.

    A counted row whose cases are in several folds comes once for each.
    """
    rows = CalibrationRows(analysis.sample, None)
    fits = list(_fair_fits(analysis, rows, progress))
    shares = (
        fit.class_probabilities(block) for part, fit in fits for block in rows.blocks(part.indices)
    )
    return joined([part for part, _fit in fits]), shares


def _fair_fits(
    analysis: Analysis, judged: CalibrationRows, progress: Progress
) -> Iterator[tuple[FoldAssignment, Calibrator]]:
    """The judged rows in parts, each with a calibrator that was not fitted on it."""
    recalibration, sample = analysis.recalibration, judged.sample
    assert recalibration, "only for an analysis with a calibrator"
    calibrator, weights = recalibration.calibrator, sample.sampling.weights
    is_unseen = np.ones(len(sample), bool)
    if recalibration.fitted_on is not None and may_flatter(analysis):
        seen = judged
        if recalibration.fitted_on != analysis.subset:
            fitted_sample = sample.on(recalibration.fitted_on.rows(sample.dataset))
            seen = CalibrationRows(fitted_sample, judged.target)
        seen.require_enough(recalibration.fitted_on)
        assignment, among_judged = seen.folds(), _indices_among(seen.sample, sample)
        is_judged = among_judged[assignment.indices] >= 0
        folds = np.flatnonzero(np.bincount(assignment.folds[is_judged]))
        for done, fold in enumerate(folds):
            progress(_("Recalibrating"), done / len(folds))
            rest = assignment.where(assignment.folds != fold)
            part = assignment.where((assignment.folds == fold) & is_judged)
            part = part._replace(indices=among_judged[part.indices])
            is_unseen[part.indices] = False
            method, prevalence = recalibration.method, calibrator.prevalence
            yield part, seen.fit(method, prevalence, rest, progress, calibrator.slope)
    everyone = FoldAssignment(
        np.arange(len(sample)), np.full(len(sample), _UNSEEN, np.int8), weights
    )
    yield everyone.where(is_unseen), calibrator


def may_flatter(analysis: Analysis) -> bool:
    """Whether the calibrator may have seen some judged rows, which then go out of fold.

    A shift learns only their prevalence, which the metrics replace with the assumed one.
    """
    recalibration = analysis.recalibration
    if recalibration is None or recalibration.fitted_on is None or recalibration.method == "shift":
        return False
    fitted, judged = recalibration.fitted_on.split, analysis.subset.split
    return fitted is None or judged is None or fitted == judged


def _indices_among(sample: OneVsRest, other: OneVsRest) -> Ints:
    """Return the index of each of the sample's rows among the other's rows, or -1."""
    indices = np.full(len(sample.dataset), -1)
    indices[slice(None) if other.rows is None else other.rows] = np.arange(len(other))
    return pick(indices, sample.rows)
