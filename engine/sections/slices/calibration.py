"""Whether the probabilities can be believed in each slice."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...analysis.analysis import Analysis
from ...analysis.recalibration import recalibrated_groups
from ...base.progress import Progress
from ...dataset.subset import Filter
from ...evaluators.groups import GroupResult
from ...inference.calibration import Reliability, assess_calibration
from ...metrics.ranking import Ranking
from ..calibration.probabilities import why_not_assessed

Calibrations = dict[tuple[Filter, ...], Reliability]
"""By a slice's filters. One with no probabilities to assess is left out."""


def calibrate_slices(
    analysis: Analysis, groups: Sequence[GroupResult], progress: Progress
) -> Calibrations:
    """Assess the probabilities in force. A calibrator is the whole's, and is never refitted."""
    rows = [group.rows for group in groups]
    rankings: Iterable[Ranking | None]
    if analysis.recalibration:
        rankings = recalibrated_groups(analysis, rows, progress)
    else:
        rankings = (analysis.sample.on(members).ranking.as_probabilities for members in rows)
    calibrations = {}
    for group, ranking in zip(groups, rankings, strict=True):
        conditions = group.estimates.conditions
        if ranking and not why_not_assessed(ranking, conditions):
            reliability = assess_calibration(ranking, conditions, progress)
            # The intervals take an assumed prevalence as known, which a slice's own is not.
            if group.filters and analysis.conditions.prevalence is not None:
                reliability = replace(reliability, intervals={})
            calibrations[group.filters] = reliability
    return calibrations
