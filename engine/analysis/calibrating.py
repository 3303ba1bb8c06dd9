"""Fitting a calibrator on some rows, and why it cannot be done."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, Ints, Mask, pick
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.subset import Subset
from ..metrics.calibrator_fits import isotonic, platt, shift
from ..metrics.calibrators import Calibrator, Method, gaps_to_top, margins
from ..metrics.ranking import Ranking
from ..metrics.scales import ScoreScale
from ..metrics.temperature import inverse_temperature
from .cross_fitting import FoldAssignment, assign_folds
from .decision import Target
from .one_vs_rest import OneVsRest
from .policy import Recalibration

_BLOCK_CELLS, _FEWEST_BLOCK_ROWS = 65_536, 512


@dataclass(frozen=True, eq=False)
class CalibrationRows:
    """A sample as a calibrator sees it: one score a row, or one for each class that has any."""

    sample: OneVsRest
    target: Target

    def blocks(self, indices: Ints | None = None) -> Iterator[Floats]:
        """Yield the scores of those of the sample's rows, or of all, in shape (rows, classes).

        They come a few rows at a time, since a copy of many classes' scores may not fit in memory.
        With one score, the classes' logits are 0 and its margin.
        """
        sample = self.sample
        if self.target is None:
            columns = [scores for _index, scores in sorted(sample.model.by_class.items())]
            rows = indices if sample.rows is None else pick(sample.rows, indices)
        else:
            logits = margins(pick(sample.scores, indices), sample.model.scale)
            columns, rows = [np.zeros(len(logits)), logits], None
        size = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // len(columns))
        for start in range(0, len(columns[0] if rows is None else rows), size):
            block = slice(start, start + size) if rows is None else rows[start : start + size]
            yield np.array([scores[block] for scores in columns]).T

    @cached_property
    def classes(self) -> Ints | Mask:
        """The column of each row's true class, or -1; with one score, whether it is positive."""
        if self.target is not None:
            return self.sample.is_positive
        dataset, known = self.sample.dataset, sorted(self.sample.model.by_class)
        columns = np.full(len(dataset.classes), -1, np.int16)
        columns[known] = np.arange(len(known))
        return np.asarray(columns[pick(dataset.truth, self.sample.rows)])

    def folds(self) -> FoldAssignment:
        sample, classes = self.sample, self.classes
        if self.target is not None:
            return assign_folds(sample, classes, sample.is_positive, sample.scores)
        # Any number will do that tells unlike rows apart, and ignores the order of the classes.
        keys, is_right, end = np.empty(len(classes)), np.empty(len(classes), bool), 0
        for scores in map(np.ascontiguousarray, self.blocks()):
            rows = slice(end, end := end + len(scores))
            gaps, truth = np.arcsinh(gaps_to_top(scores, sample.model.scale)), classes[rows]
            keys[rows] = np.where(truth < 0, 1, gaps[np.arange(len(gaps)), truth])
            gaps.sort()
            keys[rows] += np.einsum("ij,j->i", gaps, np.sqrt(2 + np.arange(gaps.shape[1])))
            is_right[rows] = scores.argmax(1) == truth
        assignment = assign_folds(sample, classes, is_right, keys)
        return assignment.where(assignment.indices.argsort(kind="stable"))  # quicker to gather

    def fit(
        self,
        method: Method,
        prevalence: float | None,
        part: FoldAssignment | None,
        progress: Progress,
        slope_guess: float = 1.0,
    ) -> Calibrator:
        """Fit a calibrator on that part of the rows, or on all."""
        sample, indices = self.sample, None if part is None else part.indices
        weights = sample.sampling.weights if part is None else part.weights
        classes, scale = pick(self.classes, indices), sample.model.scale
        slope = 1.0
        if method == "temperature":
            block_scale = scale if self.target is None else ScoreScale.LOGIT

            def gaps() -> Iterator[Floats]:
                return (gaps_to_top(block, block_scale) for block in self.blocks(indices))

            truth = classes.astype(np.int16)
            slope = inverse_temperature(gaps, truth, weights, progress, slope_guess)
            if prevalence is None or self.target is None:
                return Calibrator(scale, slope)
        scores = pick(sample.scores, indices)
        ranking = Ranking.of(classes, scores, weights, sample.lower_is_positive, scale=scale)
        if method in ("shift", "temperature"):
            assert prevalence is not None
            return replace(shift(ranking, prevalence), slope=slope)
        if method == "platt":
            return platt(ranking, prevalence, progress)
        return isotonic(ranking, prevalence)

    def why_not(self, method: Method, prevalence: float | None) -> str | None:
        """Return why these scores cannot be recalibrated so, or `None`. It touches no row."""
        sample = self.sample
        if sample.model.is_hard:
            return _("Hard predictions have no scores to recalibrate.")
        if method == "temperature" and sample.lower_is_positive:
            return _("Temperature needs scores for which higher means positive.")
        if method != "shift":
            return None
        if sample.model.scale is ScoreScale.RAW or sample.lower_is_positive:
            return _(
                "Only probabilities of the positive class can be shifted. Platt scaling and "
                "isotonic regression take any score, and follow the prevalence too."
            )
        if prevalence is None:
            return _("A shift needs the prevalence in the field.")
        return None

    def recalibration(
        self, method: Method, subset: Subset, prevalence: float | None, progress: Progress
    ) -> Recalibration:
        """Fit a calibrator on all these rows, which are those of `subset`."""
        self.require_enough(subset)
        return Recalibration(method, self.fit(method, prevalence, None, progress), subset)

    def require_enough(self, subset: Subset) -> None:
        """Raise `Problem` unless each class has two draws, so that any fold can be left out."""
        sampling = self.sample.sampling
        weights, clusters = sampling.weights, sampling.shared_clusters

        def has_two_draws(members: Mask) -> bool:
            if weights is not None:
                members = members & (weights > 0)
            if clusters is not None:
                return bool(members.any() and np.ptp(clusters[members]))
            cases = weights[members] if weights is not None and sampling.is_counted else members
            return bool(cases.sum() >= 2)

        where = subset.describe() or _("all rows")
        if self.target is None:
            if not has_two_draws(self.classes >= 0):
                text = _(
                    "There are too few independent cases to recalibrate on ({subset}).",
                    subset=where,
                )
                raise Problem(text)
        elif not (
            has_two_draws(self.sample.is_positive) and has_two_draws(~self.sample.is_positive)
        ):
            text = _(
                "A calibrator needs at least two independent positives and two independent "
                "negatives in the rows that it is fitted on ({subset}).",
                subset=where,
            )
            raise Problem(text)
