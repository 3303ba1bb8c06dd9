"""What scores turned out to mean, whether or not they are probabilities."""

from dataclasses import dataclass

from ...analysis.analysis import Analysis
from ...analysis.confidence import top_scores
from ...base.arrays import pick
from ...base.errors import Problem
from ...base.progress import Progress, silent
from ...base.translation import _
from ...metrics.conditions import AS_IN_FILE, Conditions
from ...metrics.isotonic import ReliabilityCurve, reliability_curve
from ...metrics.ranking import Ranking
from .probabilities import why_not_assessed


@dataclass(frozen=True, eq=False)
class ObservedShares:
    """How often each score was positive; with all classes, how often each top score was right."""

    ranking: Ranking
    conditions: Conditions
    curve: ReliabilityCurve
    """Over the ranking's cuts, which are the scores times its sign."""


def observed_shares(analysis: Analysis, progress: Progress = silent) -> ObservedShares:
    """It needs no probabilities."""
    ranking, sample = analysis.ranking, analysis.sample
    conditions = AS_IN_FILE if analysis.is_multiclass else analysis.conditions
    if reason := why_not_assessed(ranking, conditions):
        raise Problem(reason)
    progress(_("Fitting the curve…"), None)
    if analysis.is_multiclass:
        is_right = analysis.confusion.predicted == pick(analysis.dataset.truth, sample.rows)
        top = top_scores(sample.model, sample.rows)
        ranking = Ranking.of(is_right, top, sample.sampling.weights, scale=sample.model.scale)
    return ObservedShares(ranking, conditions, reliability_curve(ranking, conditions))
