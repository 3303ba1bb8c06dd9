"""The one structure behind every pane: each class's scores, sorted.

Values are sorted, not row indices, which is several times faster. After that a confusion
matrix is two binary searches. A *threshold* is in the file's own units; a *cut* is a threshold
times `Ranking.sign`, so that higher always means more positive.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np

from ..base.arrays import Amount, Floats, Ints, Mask, Weights, are_sampling_weights
from ..base.cores import both
from ..base.translation import _
from .conditions import AS_IN_FILE, Conditions
from .counts import Counts
from .grid import ScoreGrid
from .scales import ScoreScale
from .sorted_scores import RecallSteps, SortedScores
from .survey import Survey, SurveyCounts

_Function = TypeVar("_Function", bound=Callable[..., Any])


def remembered(function: _Function) -> _Function:
    """Keep a function's results with the ranking that is its first argument."""

    @wraps(function)
    def cached(ranking: "Ranking", *arguments: object) -> object:
        if (key := (function.__name__, arguments)) not in ranking._results:
            ranking._results[key] = function(ranking, *arguments)
        return ranking._results[key]

    return cast(_Function, cached)


@dataclass(frozen=True, eq=False)
class Ranking:
    """How one model orders the positives and the negatives, as `evaluate` returns it.

    The scores are sorted once, so a threshold costs two binary searches at any size. A row is
    predicted positive when its score is at least the threshold, or at most if lower scores mean
    positive.

    Attributes
    ----------
    positives, negatives : SortedScores
        Each class's scores. Their `total` is the class's number of rows, or sum of weights.
    sign : {1, -1}
        -1 when lower scores mean positive.
    is_hard : bool
        Whether the scores are only the 0 and 1 of hard predictions, which have no curves.
    scale : ScoreScale or None
        What the scores are; `None` to go by their range.
    survey : Survey or None
        The rows themselves, if they are clustered or have sampling weights.
    folds, folds_per_repeat
        The ranking in each fold of cross-validation, and how many of them judge each case once.
    grid
        The cells whose means are its cuts, if the rows were only counted.

    Examples
    --------
    >>> from limen.engine import evaluate
    >>> ranking = evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
    >>> ranking.positives.total, ranking.roc_auc, ranking.at(0.5).precision
    (2, 0.75, 0.5)
    """

    positives: SortedScores
    negatives: SortedScores
    sign: int = 1
    is_hard: bool = False
    scale: ScoreScale | None = None
    survey: Survey | None = None
    rank_folds: Callable[[], Iterable["Ranking"]] = field(default=tuple, repr=False)
    folds_per_repeat: float = math.inf
    grid: ScoreGrid | None = None
    _results: dict[object, object] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def of(
        is_positive: Mask,
        scores: Floats,
        weights: Weights | None = None,
        lower_is_positive: bool = False,
        is_hard: bool = False,
        scale: ScoreScale | None = None,
        clusters: Ints | None = None,
    ) -> "Ranking":
        """Sort each class's scores. Arrays have an element for each row, and no score is NaN."""
        sign, survey = -1 if lower_is_positive else 1, None
        if clusters is not None or are_sampling_weights(weights):
            survey = Survey(is_positive, sign * scores, weights, clusters)

        positives, negatives = both(
            lambda: SortedScores.of(is_positive, scores, weights, sign),
            lambda: SortedScores.of(~is_positive, scores, weights, sign),
            len(scores),
        )
        return Ranking(positives, negatives, sign, is_hard, scale, survey)

    @cached_property
    def folds(self) -> tuple["Ranking", ...]:
        return tuple(self.rank_folds())  # sorted only once an interval needs them

    @property
    def sides(self) -> tuple[SortedScores, SortedScores]:
        return self.positives, self.negatives

    @property
    def total(self) -> Amount:
        return self.positives.total + self.negatives.total

    @property
    def operator(self) -> str:
        return "≥" if self.sign > 0 else "≤"

    @cached_property
    def class_sizes(self) -> tuple[float, float]:
        """The numbers of positives and negatives; in a survey, Kish's effective sample sizes."""
        if self.survey is None:
            return self.positives.total, self.negatives.total
        positives, negatives = map(self.survey.class_moments.kish_size, np.eye(2))
        return positives, negatives

    @property
    def why_no_curve(self) -> str | None:
        """A sentence on why there is no ROC or PR curve, or `None` if there is."""
        if self.is_hard:
            return _("Hard predictions have no scores to rank.")
        if not self.total:
            return _("There are no rows.")
        if not self.positives.total:
            return _("There are no positive rows.")
        if not self.negatives.total:
            return _("There are no negative rows.")
        return None

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The lowest and the highest cut; (0, 0) when there are no rows."""
        ends = [float(s.scores[end]) for s in self.sides if len(s.scores) for end in (0, -1)]
        return min(ends, default=0.0), max(ends, default=0.0)

    @property
    def is_probability(self) -> bool:
        """Whether the scores are, as they stand, probabilities of the positive class."""
        low, high = self.extent
        is_scaled_so = self.scale in (ScoreScale.PROBABILITY, None) and not self.is_hard
        return is_scaled_so and self.sign > 0 and low >= 0 and high <= 1

    @property
    def as_probabilities(self) -> "Ranking | None":
        """This ranking with percentages or logits as probabilities; `None` for raw scores."""
        return self if self.is_probability else self._converted

    @cached_property
    def _converted(self) -> "Ranking | None":
        scale = self.scale
        if scale not in (ScoreScale.PERCENT, ScoreScale.LOGIT) or self.sign < 0:
            return None
        sides = [replace(side, scores=scale.to_probability(side.scores)) for side in self.sides]
        survey = self.survey and replace(self.survey, cuts=scale.to_probability(self.survey.cuts))
        rank_folds = self.rank_folds
        converted = Ranking(
            sides[0], sides[1], scale=ScoreScale.PROBABILITY, survey=survey,
            rank_folds=lambda: filter(None, (fold.as_probabilities for fold in rank_folds())),
            folds_per_repeat=self.folds_per_repeat,
        )  # fmt: skip
        return converted if converted.is_probability else None

    def counts(self, fn: Amount, tn: Amount) -> Counts:
        """Return the confusion matrix, given the weight of each class that is not flagged."""
        return Counts(self.positives.total - fn, self.negatives.total - tn, fn, tn)

    def at(self, threshold: Amount) -> Counts:
        """The confusion matrix at a threshold, or at each of an array of them.

        Parameters
        ----------
        threshold : float or array-like of shape (n_thresholds,)
            In the scores' own units. A row whose score equals it is predicted positive.

        Returns
        -------
        Counts
            Its cells and metrics are numbers, or arrays of shape (n_thresholds,).

        Examples
        --------
        >>> from limen.engine import evaluate
        >>> ranking = evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
        >>> ranking.at(0.5)
        Counts(tp=1, fp=1, fn=1, tn=1)
        >>> ranking.at([0.4, 0.9]).recall.tolist()
        [1.0, 0.5]
        """
        fn, tn = (side.below(self.sign * np.asarray(threshold)) for side in self.sides)
        if np.ndim(threshold):
            return self.counts(fn, tn)
        counts = self.counts(fn.item(), tn.item())
        if self.survey is None:
            return counts
        return SurveyCounts(**vars(counts), survey=self.survey, cut=self.sign * threshold)

    def thresholds(self) -> Floats:
        """Every distinct score, from the strictest threshold to the most lenient.

        Returns
        -------
        ndarray of shape (n_distinct_scores,)
            Descending, or ascending if lower scores mean positive. Pass it to `at` for a curve.
            The threshold that flags nothing is not among them.

        Examples
        --------
        >>> from limen.engine import evaluate
        >>> evaluate([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.9]).thresholds().tolist()
        [0.9, 0.4, 0.1]
        """
        cuts = np.union1d(self.positives.scores, self.negatives.scores)
        return self.thresholds_of(cuts[::-1])

    def thresholds_of(self, cuts: Floats) -> Floats:
        """Return the score of the last row that each of some of its own cuts flags."""
        return self.sign * (self.grid.least_of(cuts) if self.grid else cuts) + 0.0

    @cached_property
    def steps(self) -> RecallSteps:
        cuts = self.positives.scores
        is_first = np.ones(len(cuts) + 1, bool)
        np.not_equal(cuts[1:], cuts[:-1], out=is_first[1:-1])
        starts = np.flatnonzero(is_first)
        if len(starts) <= len(cuts):
            cuts = cuts[starts[:-1]]
        below, up_to = map(self.negatives.weight_before, self.negatives.bracket(cuts))
        return RecallSteps(cuts, self.positives.weight_before(starts), below, up_to)

    @cached_property
    def roc_auc(self) -> float:
        """The area under the ROC curve: the chance that a positive outranks a negative.

        Returns
        -------
        float
            Ties count half. NaN for hard predictions, or if either class has no rows.

        Examples
        --------
        >>> from limen.engine import evaluate
        >>> evaluate([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.9]).roc_auc
        0.875
        """
        if self.why_no_curve:
            return np.nan
        # A power of two rounds nothing, and keeps a product of tiny weights from vanishing.
        unit = 2.0 ** -math.frexp(self.negatives.total)[1]
        twice_outranked = sum(
            (np.diff(positives) * ((below + up_to) * unit)).sum()
            for _cuts, positives, below, up_to in self.steps.batches()
        )
        return min(
            1.0, float(twice_outranked) / 2 / self.positives.total / (self.negatives.total * unit)
        )

    @property
    def average_precision(self) -> float:
        """PR-AUC: precision averaged over the positives, with no interpolation.

        Returns
        -------
        float
            At the data's own prevalence; `average_precision_in` takes another. NaN for hard
            predictions, or if either class has no rows.

        Examples
        --------
        >>> from limen.engine import evaluate
        >>> round(evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).average_precision, 3)
        0.833
        """
        return self.average_precision_in(AS_IN_FILE)

    def average_precision_in(self, conditions: Conditions) -> float:
        """Return `average_precision` at the prevalence that the conditions assume."""
        return np.nan if self.why_no_curve else self._average_precision(conditions.prevalence)

    @remembered
    def _average_precision(self, prevalence: float | None) -> float:
        conditions = Conditions(prevalence=prevalence)
        area = sum(
            (np.diff(fn) * conditions.figure("precision", self.counts(fn[:-1], tn))).sum()
            for _cuts, fn, tn, _up_to in self.steps.batches()
        )
        return min(1.0, float(area) / self.positives.total)

    @remembered
    def grid_errors(self, conditions: Conditions) -> tuple[float, float]:
        """Return how far the rows' own ROC AUC and PR-AUC can be, whatever each cell's order."""
        if self.grid is None or self.why_no_curve:
            return 0, 0
        fn, tn = (side.below(self.grid.mixed) * 1.0 for side in self.sides)
        fn_above, tn_above = (side.below(self.grid.mixed, "right") * 1.0 for side in self.sides)
        shares = (fn_above - fn) / self.positives.total
        # A positive's precision is best with only its cell's positives flagged, and worst with
        # only its negatives.
        best, tied, worst = (
            np.nan_to_num(conditions.figure("precision", self.counts(*unflagged)))
            for unflagged in ((fn, tn_above), (fn, tn), (fn_above, tn))
        )
        roc_error = shares @ (tn_above - tn) / self.negatives.total / 2
        return float(roc_error), float(max(shares @ (best - tied), shares @ (tied - worst)))

    @remembered
    def partial_roc_auc(self, max_fpr: float) -> float:
        """Return the partial AUC: the area under the ROC curve from an FPR of 0 to `max_fpr`."""
        if self.why_no_curve:
            return np.nan
        # A positive adds its weight from the FPR at which it is flagged; evenly, across a tie.
        total, area = self.negatives.total, 0.0
        for steps in self.steps.batches():
            start, end = 1 - steps.negatives_up_to / total, 1 - steps.negatives_below / total
            inside = np.clip(max_fpr, start, end) - start
            across_tie = inside**2 / 2 / np.where(end > start, end - start, 1)
            area += np.diff(steps.positives_below) @ (across_tie + np.maximum(max_fpr - end, 0))
        return float(area / self.positives.total)

    def placements(self, is_positive: Mask, cuts: Floats) -> Floats:
        """Return DeLong's placement values: the share of the other class that each row beats."""
        placements, order = np.empty(len(cuts)), cuts.argsort()
        in_order = is_positive[order]
        for rows, other in ((order[in_order], self.negatives), (order[~in_order], self.positives)):
            below, up_to = map(other.weight_before, other.bracket(cuts[rows]))
            share = (below + up_to) / (2 * other.total)
            placements[rows] = share if other is self.negatives else 1 - share
        return placements

    @property
    def roc_auc_variance(self) -> float:
        """DeLong's variance, or in a survey Obuchowski's; NaN unless each class has two rows."""
        return sum(self.roc_auc_variances)

    @cached_property
    def roc_auc_variances(self) -> tuple[float, float]:
        """The positives' part of that variance, and the negatives'."""
        if self.is_hard or min(self.class_sizes) <= 1:
            return np.nan, np.nan
        if self.survey:
            residuals = self.placements(self.survey.is_positive, self.survey.cuts) - self.roc_auc
            return self.survey.variances_of_means(residuals)
        p, n, auc = self.positives.total, self.negatives.total, self.roc_auc
        positive_squares = negative_squares = 0.0
        passed = 0
        for steps in self.steps.batches():
            positives, below, up_to = steps[1:]
            step_weight, recall = np.diff(positives), 1 - positives[:-1] / p
            positive_squares += (step_weight * ((below + up_to) / (2 * n) - auc) ** 2).sum()
            between = below - np.append(passed, up_to[:-1])
            negative_squares += (between * (recall - auc) ** 2).sum()
            tied_placement = recall - step_weight / (2 * p)
            negative_squares += ((up_to - below) * (tied_placement - auc) ** 2).sum()
            passed = up_to[-1]
        negative_squares += (n - passed) * auc**2
        return float(positive_squares / (p - 1) / p), float(negative_squares / (n - 1) / n)


def accuracy_ranking(is_hit: Mask, weights: Weights | None, clusters: Ints | None) -> Ranking:
    """Rank every row as a positive that scores 1 if correct, so that recall at 0.5 is accuracy."""
    everyone = np.ones(len(is_hit), bool)
    return Ranking.of(everyone, is_hit.astype(float), weights, is_hard=True, clusters=clusters)


def survey_of_rows(size: int, weights: Weights | None, clusters: Ints | None) -> Survey:
    """Return a survey of only weights and clusters, whose classes and scores mean nothing."""
    return Survey(np.ones(size, bool), np.zeros(size), weights, clusters)
