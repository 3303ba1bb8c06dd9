"""A model's probabilities, assessed before and after any recalibration.

With all classes at once, what is assessed is the confidence in the top class. This is the only
module of calibration that tells the tasks apart: its results say so in `is_top_class`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.confidence import top_scores
from ...analysis.recalibration import probability_at, recalibrated, recalibrated_classes
from ...base.arrays import Floats, pick
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...inference.calibration import Reliability, assess_calibration, critical_value, loss_interval
from ...metrics.calibration import logarithmic_loss
from ...metrics.calibrators import Method
from ...metrics.cases import Cases
from ...metrics.conditions import AS_IN_FILE, Conditions
from ...metrics.isotonic import ReliabilityCurve, reliability_curve
from ...metrics.ranking import Ranking
from ...metrics.scales import ScoreScale
from ...metrics.survey import Survey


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


def has_one_calibration(analysis: Analysis) -> bool:
    """Whether a model is assessed as a whole. Each of several labels is assessed alone."""
    return not analysis.is_multilabel


def has_decision_curve(analysis: Analysis) -> bool:
    """Whether the model's scores would give a decision curve, if they were probabilities."""
    return not (analysis.is_aggregate or analysis.ranking.why_no_curve)


def has_probabilities(analysis: Analysis) -> bool:
    """Whether the model gives probabilities, by itself or through a calibrator."""
    return analysis.calibrator is not None or _scores_are_probabilities(analysis)


def _scores_are_probabilities(analysis: Analysis) -> bool:
    model = analysis.sample.model
    if analysis.is_multiclass:
        return bool(model.by_class) and model.scale in (ScoreScale.PROBABILITY, ScoreScale.PERCENT)
    return analysis.sample.ranking.as_probabilities is not None


def default_method(analysis: Analysis) -> Method:
    return "temperature" if analysis.is_multiclass else "platt"


def threshold_probabilities(analysis: Analysis) -> tuple[float | None, float | None]:
    """Return the calibrated probabilities of the rule-out threshold and of the threshold."""
    if analysis.is_aggregate:
        return None, None
    rule_out = analysis.band.rule_out if analysis.band else None
    return probability_at(analysis, rule_out), probability_at(analysis, analysis.threshold)


def why_not_assessed(ranking: Ranking, conditions: Conditions) -> str | None:
    if not ranking.total:
        return _("There are no rows.")
    if conditions.prevalence is not None and not all(side.total for side in ranking.sides):
        return _("There is only one class.")
    return None


def why_no_calibration(analysis: Analysis) -> str | None:
    if not has_probabilities(analysis):
        return _(
            "This needs probabilities of the positive class, where higher means positive. "
            "If “{model}” is that, set its scale in File > Columns.",
            model=analysis.name,
        )
    return why_not_assessed(analysis.sample.ranking, _conditions(analysis))


def require_probabilities(analysis: Analysis) -> None:
    if reason := why_no_calibration(analysis):
        raise Problem(reason)


def _conditions(analysis: Analysis) -> Conditions:
    return AS_IN_FILE if analysis.is_multiclass else analysis.conditions


def observed_shares(analysis: Analysis, progress: Progress = silent) -> ObservedShares:
    """Fit the outcome on the scores, which need not be probabilities."""
    sample, conditions = analysis.sample, _conditions(analysis)
    ranking = sample.ranking
    if reason := why_not_assessed(ranking, conditions):
        raise Problem(reason)
    progress(_("Fitting the curve…"), None)
    if analysis.is_multiclass:
        is_right = analysis.confusion.predicted == pick(analysis.dataset.truth, sample.rows)
        top = top_scores(sample.model, sample.rows)
        ranking = Ranking.of(is_right, top, sample.sampling.weights, scale=sample.model.scale)
    curve = reliability_curve(ranking, conditions)
    return ObservedShares(analysis.is_multiclass, ranking, conditions, curve)


def calibrations_of(analysis: Analysis, progress: Progress = silent) -> Calibrations:
    """Assess the model's probabilities, or raise `Problem` if it has none to assess."""
    require_probabilities(analysis)
    assess_each = _assess_all_classes if analysis.is_multiclass else _assess_target
    return Calibrations(analysis.is_multiclass, *assess_each(analysis, progress))


def _assess_target(analysis: Analysis, progress: Progress) -> Iterator[Reliability]:
    for ranking in (recalibrated(analysis, progress), analysis.ranking.as_probabilities):
        if ranking:
            yield assess_calibration(ranking, analysis.conditions, progress)


def _assess_all_classes(analysis: Analysis, progress: Progress) -> Iterator[Reliability]:
    sample, model = analysis.sample, analysis.sample.model
    if (after := recalibrated_classes(analysis, progress)) is not None:
        yield _assess_top_class(analysis, enumerate(after.T), progress)
    if _scores_are_probabilities(analysis):
        columns = (
            (index, model.scale.to_probability(model.scores_for(index, sample.rows)))
            for index in sorted(model.by_class)  # the order of a sum shows in its last digit
        )
        yield _assess_top_class(analysis, columns, progress)


def _assess_top_class(
    analysis: Analysis, columns: Iterable[tuple[int, Floats]], progress: Progress
) -> Reliability:
    """Assess pairs of a class's index and its probabilities, one at a time to spare memory."""
    sample = analysis.sample
    truth = pick(analysis.dataset.truth, sample.rows)
    top, true_class_probability, squares = np.zeros((3, len(sample)))
    for index, probabilities in columns:
        progress(_("Checking the probabilities"), None)
        np.maximum(top, probabilities, out=top)
        np.copyto(true_class_probability, probabilities, where=truth == index)
        squares += np.square(probabilities)
    is_right, top = analysis.confusion.predicted == truth, np.minimum(top, 1)
    weights, clusters = sample.sampling.weights, sample.sampling.shared_clusters
    ranking = Ranking.of(is_right, top, weights, scale=ScoreScale.PROBABILITY, clusters=clusters)
    reliability = assess_calibration(ranking, AS_IN_FILE, progress)
    rows = Cases.of_rows(ranking.survey or Survey(is_right, top, weights, None), AS_IN_FILE)
    metrics, intervals = dict(reliability.figures), dict(reliability.intervals)
    for key, losses in (
        ("log_loss", logarithmic_loss(true_class_probability)),
        ("brier", np.maximum(squares - 2 * true_class_probability + 1, 0)),
    ):
        metrics[key] = rows.mean(losses)
        if not reliability.withheld:
            critical = critical_value(min(ranking.class_sizes))
            intervals[key] = loss_interval(metrics[key], losses, rows, critical)
    return replace(reliability, figures=metrics, intervals=intervals)
