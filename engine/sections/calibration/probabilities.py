"""Whether a model's probabilities can be believed, before and after any recalibration."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.recalibration import recalibrated, recalibrated_classes
from ...base.arrays import Floats, pick
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...inference.calibration import Reliability, assess, critical_value, loss_interval
from ...metrics.calibration import logarithmic_loss
from ...metrics.cases import Cases
from ...metrics.conditions import AS_IN_FILE, Conditions
from ...metrics.ranking import Ranking
from ...metrics.scales import ScoreScale
from ...metrics.survey import Survey


@dataclass(frozen=True, eq=False)
class Calibrations:
    now: Reliability
    """Of the probabilities in force. With all classes, it is of the top one's confidence, but for
    the log loss and the Brier score."""
    before: Reliability | None = None
    """Of the model's own, if it has any and they were recalibrated."""


def has_probabilities(analysis: Analysis) -> bool:
    """Whether the model on show gives any, by itself or through a calibrator."""
    return analysis.calibrator is not None or _has_its_own(analysis)


def _has_its_own(analysis: Analysis) -> bool:
    model = analysis.sample.model
    if analysis.is_multiclass:
        return bool(model.by_class) and model.scale in (ScoreScale.PROBABILITY, ScoreScale.PERCENT)
    return analysis.ranking.as_probabilities is not None


def probabilities_of(analysis: Analysis, progress: Progress = silent) -> Ranking | None:
    """The judged rows, by the probability of the positive class that is in force."""
    return recalibrated(analysis, progress) or analysis.ranking.as_probabilities


def why_not_assessed(ranking: Ranking, conditions: Conditions) -> str | None:
    if not ranking.total:
        return _("There are no rows.")
    if conditions.prevalence is not None and not all(side.total for side in ranking.sides):
        return _("There is only one class.")
    return None


def require_probabilities(analysis: Analysis) -> None:
    if not has_probabilities(analysis):
        text = _(
            "This needs probabilities of the positive class, where higher means positive. "
            "If “{model}” is that, set its scale in File > Columns.",
            model=analysis.name,
        )
        raise Problem(text)
    if reason := _why_not(analysis):
        raise Problem(reason)


def _why_not(analysis: Analysis) -> str | None:
    conditions = AS_IN_FILE if analysis.is_multiclass else analysis.conditions
    return why_not_assessed(analysis.ranking, conditions)


def calibrations_of(analysis: Analysis, progress: Progress = silent) -> Calibrations | None:
    """`None` where `require_probabilities` would give a reason."""
    if not has_probabilities(analysis) or _why_not(analysis):
        return None
    found = list((_of_all_classes if analysis.is_multiclass else _of_one_class)(analysis, progress))
    return Calibrations(*found)


def _of_one_class(analysis: Analysis, progress: Progress) -> Iterator[Reliability]:
    for ranking in (recalibrated(analysis, progress), analysis.ranking.as_probabilities):
        if ranking:
            yield assess(ranking, analysis.conditions, progress)


def _of_all_classes(analysis: Analysis, progress: Progress) -> Iterator[Reliability]:
    sample, model = analysis.sample, analysis.sample.model
    if (after := recalibrated_classes(analysis, progress)) is not None:
        yield _of_top_class(analysis, enumerate(after.T), progress)
    if _has_its_own(analysis):
        columns = (
            (place, model.scale.to_probability(model.scores_for(place, sample.rows)))
            for place in sorted(model.by_class)  # the order of a sum shows in its last digit
        )
        yield _of_top_class(analysis, columns, progress)


def _of_top_class(
    analysis: Analysis, columns: Iterable[tuple[int, Floats]], progress: Progress
) -> Reliability:
    """From each class's place and probabilities, one class at a time to spare memory."""
    sample = analysis.sample
    truth = pick(analysis.dataset.truth, sample.rows)
    top, of_truth, squares = np.zeros((3, len(sample)))
    for place, probabilities in columns:
        progress(_("Checking the probabilities"), None)
        np.maximum(top, probabilities, out=top)
        np.copyto(of_truth, probabilities, where=truth == place)
        squares += np.square(probabilities)
    is_right, top = analysis.confusion.predicted == truth, np.minimum(top, 1)
    weights, clusters = sample.sampling.weights, sample.sampling.shared_clusters
    ranking = Ranking.of(is_right, top, weights, scale=ScoreScale.PROBABILITY, clusters=clusters)
    found = assess(ranking, AS_IN_FILE, progress)
    rows = Cases.of_rows(ranking.survey or Survey(is_right, top, weights, None), AS_IN_FILE)
    figures, intervals = dict(found.figures), dict(found.intervals)
    for key, losses in (
        ("log_loss", logarithmic_loss(of_truth)),
        ("brier", np.maximum(squares - 2 * of_truth + 1, 0)),
    ):
        figures[key] = rows.mean(losses)
        if not found.withheld:
            critical = critical_value(min(ranking.class_sizes))
            intervals[key] = loss_interval(figures[key], losses, rows, critical)
    return replace(found, figures=figures, intervals=intervals)
