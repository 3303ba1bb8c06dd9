"""Fitting a policy's calibrator, and the probabilities by which it can be fairly judged.

A row that the calibrator was fitted on gets its probability from a fit that left its fold out.
Any other row gets it from the calibrator itself, as a new row would.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights, pick
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.subset import Subset
from ..metrics.calibrator_fits import isotonic, platt, shift
from ..metrics.calibrators import Calibrator, Method, gaps_to_top, margins
from ..metrics.ranking import Ranking
from ..metrics.scales import ScoreScale
from ..metrics.temperature import inverse_temperature
from .cross_fitting import FoldAssignment, deal, joined
from .evaluation import OneVsRest
from .policy import Policy, Recalibration
from .settings import Settings
from .tuning import on_subset

if TYPE_CHECKING:
    from .analysis import Analysis

_UNSEEN = -1
"""The fold of a row that the calibrator was not fitted on."""


@dataclass(frozen=True, eq=False)
class _Rows:
    """A sample as a calibrator sees it: one score a row, or one for each class that has any."""

    sample: OneVsRest
    of_all_classes: bool

    @cached_property
    def scores(self) -> Floats:
        model, rows = self.sample.model, self.sample.rows
        if not self.of_all_classes:
            return self.sample.scores
        return np.column_stack([model.scores_for(place, rows) for place in sorted(model.by_class)])

    @cached_property
    def classes(self) -> Ints | Mask:
        """The column of each row's true class, or -1; with one score, whether it is positive."""
        if not self.of_all_classes:
            return self.sample.is_positive
        dataset, known = self.sample.dataset, sorted(self.sample.model.by_class)
        columns = np.full(len(dataset.classes), -1, np.int16)
        columns[known] = np.arange(len(known))
        return np.asarray(columns[pick(dataset.truth, self.sample.rows)])

    def dealt(self) -> FoldAssignment:
        scores = self.scores
        if self.of_all_classes:  # any number will do that tells unlike rows apart
            gaps = gaps_to_top(scores, self.sample.model.scale)
            scores = np.einsum("ij,j->i", gaps, np.sqrt(2 + np.arange(gaps.shape[1])))
        return deal(self.sample, self.classes, scores)

    def fit(
        self,
        method: Method,
        prevalence: float | None,
        part: FoldAssignment | None,
        progress: Progress,
    ) -> Calibrator:
        """On that part of the rows, or on all."""
        sample, places = self.sample, None if part is None else part.places
        weights = sample.sampling.weights if part is None else part.weights
        scores, classes = pick(self.scores, places), pick(self.classes, places)
        if method == "temperature":
            return self._temperature(scores, classes, weights, progress)
        ranking = Ranking.of(
            classes, scores, weights, sample.lower_is_positive, scale=sample.model.scale
        )
        if method == "shift":
            assert prevalence is not None
            return shift(ranking, prevalence)
        if method == "platt":
            return platt(ranking, prevalence, progress)
        return isotonic(ranking, prevalence)

    def _temperature(
        self, scores: Floats, classes: Ints | Mask, weights: Weights | None, progress: Progress
    ) -> Calibrator:
        scale = self.sample.model.scale
        if self.of_all_classes:
            gaps = gaps_to_top(scores, scale)
        else:
            pairs = np.column_stack((np.zeros(len(scores)), margins(scores, scale)))
            gaps = gaps_to_top(pairs, ScoreScale.LOGIT)
        slope = inverse_temperature(gaps, classes.astype(np.int16), weights, progress)
        return Calibrator(scale, slope)


def why_not(method: Method, sample: OneVsRest, settings: Settings) -> str | None:
    """A sentence on why these scores cannot be recalibrated so, or `None`. It touches no row."""
    if sample.model.is_hard:
        return _("Hard predictions have no scores to recalibrate.")
    if not _suits_task(method, sample, settings):
        if method == "temperature":
            return _("With many classes, temperature is for all at once, with no positive class.")
        return _(
            "All classes at once are recalibrated by temperature. For another method, choose a "
            "positive class."
        )
    if method == "temperature" and sample.lower_is_positive:
        return _("Temperature needs scores for which higher means positive.")
    if method != "shift":
        return None
    if sample.model.scale is ScoreScale.RAW or sample.lower_is_positive:
        return _(
            "Only probabilities of the positive class can be shifted. Platt scaling and isotonic "
            "regression take any score, and follow the prevalence too."
        )
    if settings.conditions.prevalence is None:
        return _("A shift needs the prevalence in the field.")
    return None


def _suits_task(method: Method, sample: OneVsRest, settings: Settings) -> bool:
    if settings.task is Task.MULTICLASS:
        return method == "temperature"
    return method != "temperature" or not sample.dataset.has_many_classes


def with_calibrator(
    policy: Policy, sample: OneVsRest, settings: Settings, progress: Progress = silent
) -> Policy:
    """With its calibrator fitted, if one is wanted and is not there yet."""
    wanted = policy.recalibration
    if wanted is None:
        return policy
    if wanted.calibrator is not None:
        # The same rows may have been read anew, for another task or on another scale.
        is_rescaled = wanted.fitted_on is not None and wanted.calibrator.scale != sample.model.scale
        if not is_rescaled and _suits_task(wanted.method, sample, settings):
            return policy
        if why_not(wanted.method, sample, settings):
            return replace(policy, recalibration=None)
    if reason := why_not(wanted.method, sample, settings):
        raise Problem(reason)
    progress(_("Recalibrating"), None)
    subset = wanted.fitted_on or _subset_to_fit_on(settings.subset, sample.dataset)
    rows = _Rows(on_subset(sample, subset, settings), settings.task is Task.MULTICLASS)
    _require_enough(rows, subset)
    calibrator = rows.fit(wanted.method, settings.conditions.prevalence, None, progress)
    return replace(policy, recalibration=Recalibration(wanted.method, calibrator, subset))


def _subset_to_fit_on(judged: Subset, dataset: Dataset) -> Subset:
    if dataset.split and dataset.split.for_tuning is None:
        raise Problem(_("A calibrator is never fitted on training rows, and there are no others."))
    return judged.for_tuning(dataset)


def _require_enough(rows: _Rows, subset: Subset) -> None:
    """Two draws of each of two classes, so that any fold can be left out."""
    sampling = rows.sample.sampling
    weights, clusters = sampling.weights, sampling.shared_clusters

    def has_two_draws(members: Mask) -> bool:
        if weights is not None:
            members = members & (weights > 0)
        if clusters is not None:
            return bool(members.any() and np.ptp(clusters[members]))
        cases = weights[members] if weights is not None and sampling.is_counted else members
        return bool(cases.sum() >= 2)

    where = subset.describe() or _("all rows")
    if rows.of_all_classes:
        if not has_two_draws(rows.classes >= 0):
            text = _(
                "There are too few independent cases to recalibrate on ({subset}).", subset=where
            )
            raise Problem(text)
    elif not (has_two_draws(rows.sample.is_positive) and has_two_draws(~rows.sample.is_positive)):
        text = _(
            "A calibrator needs at least two independent positives and two independent negatives "
            "in the rows that it is fitted on ({subset}).",
            subset=where,
        )
        raise Problem(text)


def in_force(analysis: "Analysis") -> Recalibration | None:
    """That of the model on show. One class's calibrator says nothing of all classes at once."""
    found = analysis.settings.policy.recalibration
    return (
        found if found and _suits_task(found.method, analysis.sample, analysis.settings) else None
    )


def probability_at(analysis: "Analysis", threshold: float | None) -> float | None:
    """What the calibrator makes of that score. With all classes, one score does not settle it."""
    if analysis.calibrator is None or analysis.is_multiclass:
        return None
    if threshold is None or not math.isfinite(threshold):
        return None
    return float(analysis.calibrator.probabilities(threshold))


def recalibrated(analysis: "Analysis", progress: Progress = silent) -> Ranking | None:
    """The judged rows, by their recalibrated probability of the positive class."""
    if in_force(analysis) is None:
        return None
    sample = analysis.sample
    clusters, scale = sample.sampling.shared_clusters, ScoreScale.PROBABILITY
    if (by_class := recalibrated_classes(analysis, progress)) is not None:
        shares, weights = by_class[:, sample.positive], sample.sampling.weights
        return Ranking.of(sample.is_positive, shares, weights, scale=scale, clusters=clusters)
    rows = _Rows(sample, False)
    fits = list(_fair_fits(analysis, rows, progress))
    shares = np.concatenate([fit.probabilities(rows.scores[part.places]) for part, fit in fits])
    places, _folds, weights = joined([part for part, _fit in fits])
    clusters = None if clusters is None else clusters[places]
    return Ranking.of(sample.is_positive[places], shares, weights, scale=scale, clusters=clusters)


def recalibrated_classes(analysis: "Analysis", progress: Progress = silent) -> Floats | None:
    """Shape (the sample's rows, the dataset's classes); `None` unless all are judged at once.

    A counted row whose cases are in several folds gets their mean.
    """
    if in_force(analysis) is None or not analysis.is_multiclass:
        return None
    sample = analysis.sample
    rows, weights = _Rows(sample, True), sample.sampling.weights
    found = np.zeros((len(sample), len(analysis.dataset.classes)))
    known = np.array(sorted(sample.model.by_class))
    for part, fit in _fair_fits(analysis, rows, progress):
        shares = fit.class_probabilities(rows.scores[part.places])
        if weights is not None and part.weights is not None:
            whole = weights[part.places]
            shares *= np.divide(part.weights, whole, np.ones(len(whole)), where=whole > 0)[:, None]
        np.add.at(found, np.ix_(part.places, known), shares)
    return found


def _fair_fits(
    analysis: "Analysis", judged: _Rows, progress: Progress
) -> Iterator[tuple[FoldAssignment, Calibrator]]:
    """The judged rows in parts, each with a calibrator that was not fitted on it."""
    recalibration, sample = analysis.settings.policy.recalibration, judged.sample
    assert recalibration and recalibration.calibrator, "Analysis.of fits every calibrator"
    calibrator, weights = recalibration.calibrator, sample.sampling.weights
    is_unseen = np.ones(len(sample), bool)
    if recalibration.fitted_on is not None and may_flatter(analysis):
        seen = judged
        if recalibration.fitted_on != analysis.settings.subset:
            own = sample.on(recalibration.fitted_on.rows(sample.dataset))
            seen = _Rows(own, judged.of_all_classes)
        _require_enough(seen, recalibration.fitted_on)
        dealt, among_judged = seen.dealt(), _places_among(seen.sample, sample)
        is_judged = among_judged[dealt.places] >= 0
        folds = np.flatnonzero(np.bincount(dealt.folds[is_judged]))
        for done, fold in enumerate(folds):
            progress(_("Recalibrating"), done / len(folds))
            rest = dealt.where(dealt.folds != fold)
            part = dealt.where((dealt.folds == fold) & is_judged)
            part = part._replace(places=among_judged[part.places])
            is_unseen[part.places] = False
            yield part, seen.fit(recalibration.method, calibrator.prevalence, rest, progress)
    everyone = FoldAssignment(
        np.arange(len(sample)), np.full(len(sample), _UNSEEN, np.int8), weights
    )
    yield everyone.where(is_unseen), calibrator


def may_flatter(analysis: "Analysis") -> bool:
    """Whether the calibrator may have seen some judged rows, which then go out of fold.

    A shift learns only their prevalence, which the figures replace with the assumed one.
    """
    found = in_force(analysis)
    if found is None or found.fitted_on is None or found.method == "shift":
        return False
    fitted, judged = found.fitted_on.split, analysis.settings.subset.split
    return fitted is None or judged is None or fitted == judged


def _places_among(sample: OneVsRest, other: OneVsRest) -> Ints:
    """For each row of the sample, its place among the other's rows, or -1."""
    places = np.full(len(sample.dataset), -1)
    places[slice(None) if other.rows is None else other.rows] = np.arange(len(other))
    return pick(places, sample.rows)
