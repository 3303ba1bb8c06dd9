"""One model on every slice of a column and on all of them together, as tables and plots need it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...analysis.analysis import Analysis
from ...analysis.recalibration import recalibrated_groups
from ...base.progress import Progress
from ...dataset.subset import Filter
from ...evaluators.estimates import Estimate
from ...evaluators.groups import GroupResult
from ...inference.calibration import Reliability, assess_calibration
from ...inference.intervals import ratio_interval
from ...metrics.ranking import Ranking
from ..calibration.probabilities import why_not_assessed
from .slicing import Slicing
from .verdicts import Verdict

RATIO_KEYS = "flagged_share", "recall", "fpr", "precision"

SliceCalibrations = dict[tuple[Filter, ...], Reliability]
"""By a slice's filters. One with no probabilities to assess is left out."""


@dataclass(frozen=True, eq=False)
class SliceResults:
    analysis: Analysis
    slicing: Slicing
    overall: GroupResult
    groups: Sequence[GroupResult]
    """In the order in which they are shown."""
    verdicts: Mapping[tuple[Filter, ...], Verdict]
    """By a slice's filters; empty while the window is computing them."""
    reference: GroupResult | None
    """The slice that ratios are taken against; `None` unless a threshold's metrics are in view."""

    def is_worse(self, group: GroupResult) -> bool:
        return group.filters in self.verdicts and self.verdicts[group.filters].is_worse


def ratios(group: GroupResult, reference: GroupResult) -> Iterator[Estimate]:
    """Yield each of a slice's rates over the reference's."""
    for top, bottom in ((group.estimates[key], reference.estimates[key]) for key in RATIO_KEYS):
        value, bounds = top.value / bottom.value if bottom.value else top.value * math.inf, None
        if top.interval and bottom.interval and not math.isnan(value):
            bounds = ratio_interval(top.value, top.interval, bottom.value, bottom.interval)
        yield Estimate(top.metric, value, bounds and (1, 1) if group is reference else bounds)


def calibrate_slices(
    analysis: Analysis, groups: Sequence[GroupResult], progress: Progress
) -> SliceCalibrations:
    """Assess the probabilities in force. A calibrator is the whole's, and is never refitted."""
    rows = [group.rows for group in groups]
    rankings: Iterable[Ranking | None]
    if analysis.recalibration:
        rankings = recalibrated_groups(analysis, rows, progress)
    else:
        rankings = (analysis.sample.on(members, True).ranking.as_probabilities for members in rows)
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
