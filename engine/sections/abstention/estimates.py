"""The coverage and error of abstaining under a confidence, their intervals, and their rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.confidence import top_scores
from ...base.arrays import Amount, Ints, pick, ratio, those_of
from ...base.progress import Progress, silent
from ...base.translation import _
from ...decisions.confidence_rules import ConfidenceRule
from ...decisions.optimism import optimism
from ...decisions.rules import Rule
from ...evaluators.uncertainty import Intervals
from ...inference.folds import widened
from ...inference.rates import Interval, Rate
from ...inference.resampling import DRAWS
from ...metrics.abstention import KEEP_ALL, Confidences
from ...metrics.conditions import AS_IN_FILE
from ...metrics.counts import Counts
from ..rows.listing import Sort
from ..rows.selections import ScannedRows

_SHARES = {
    "coverage": ("tp fp", "tp fp fn tn"),
    "error": ("fp", "tp fp"),
    "abstained_share": ("fn tn", "tp fp fn tn"),
    "abstained_error": ("tn", "fn tn"),
    "overall_error": ("fp tn", "tp fp fn tn"),
}
"""The cells in each share's numerator and denominator. Positive is right, and flagged is kept."""
_AS_METRICS = {
    "coverage": ("flagged_share", False),
    "abstained_share": ("flagged_share", True),
    "error": ("precision", True),
    "abstained_error": ("npv", False),
}
"""The metric of `Confidences.ranking` behind each share, and whether to take its complement."""
_FEW_ROWS, _FEW_CLASSES = 20_000, 6


def least_of(analysis: Analysis) -> float:
    """Return the least confidence that is kept, which is minus infinity without abstention."""
    least = analysis.least_confidence
    return KEEP_ALL if least is None else least


def are_intervals_instant(confidences: Confidences) -> bool:
    """Whether an `Abstention` can have its intervals within a frame."""
    return confidences.ranking.survey is None or len(confidences.scores) <= _FEW_ROWS


def is_matrix_instant(confidences: Confidences) -> bool:
    """Whether the matrix of what is kept can be counted and drawn within a frame."""
    return len(confidences.scores) <= _FEW_ROWS and confidences.class_count <= _FEW_CLASSES


@dataclass(frozen=True, eq=False)
class Abstention:
    """The estimates at one least confidence. Only a survey's intervals touch the rows."""

    counts: Counts
    intervals: Mapping[str, Interval | None]
    """The interval of each `share`, by its key; empty while they are being computed."""

    @staticmethod
    def of(confidences: Confidences, least: float, with_intervals: bool = True) -> "Abstention":
        ranking, intervals = confidences.ranking, {}
        counts = ranking.at(least)
        if with_intervals:
            parts = [Abstention(part.at(least), {}) for part in (ranking, *ranking.folds)]
            for key, cells in _SHARES.items():
                value, *by_fold = (part.share(key) for part in parts)
                bounds = _interval(counts, *cells)
                intervals[key] = widened(bounds, value, by_fold, ranking.folds_per_repeat)
        return Abstention(counts, intervals)

    @property
    def kept(self) -> Amount:
        return self.counts.sum("tp fp")

    @property
    def abstained(self) -> Amount:
        return self.counts.sum("fn tn")

    def share(self, key: str) -> float:
        return float(ratio(*map(self.counts.sum, _SHARES[key])))


def _interval(counts: Counts, numerator: str, denominator: str) -> Interval | None:
    if not counts.sum(denominator):
        return None
    rate = Rate.of(counts, numerator, denominator)
    return rate.interval() if rate.is_known else None


def tuned_abstention(
    confidences: Confidences,
    least: float,
    rule: ConfidenceRule | None,
    progress: Progress = silent,
    draws: int = DRAWS,
) -> Abstention:
    """Return the estimates, with intervals widened if `rule` chose `least` on these same rows.

    A rule on the error stops just above a wrong row, so it flatters what is kept and maligns what
    is not. Allowing for that takes a bootstrap. A rule on the coverage never looks at a label.
    """
    abstention = Abstention.of(confidences, least)
    if rule is None or rule.key != "error":
        return abstention
    # The most right rows that can be kept at that precision: the same rule, in two classes' terms.
    binary_rule = Rule("precision", 1 - rule.bound)
    expected = optimism(confidences.ranking, binary_rule, AS_IN_FILE, progress, draws)
    if expected is None:
        return abstention
    tuned = Intervals(abstention.counts, AS_IN_FILE, expected)
    intervals = dict(abstention.intervals)
    for key, (metric, is_complement) in _AS_METRICS.items():
        if (fixed := intervals[key]) and (bounds := tuned.around(metric)):
            low, high = (1 - bounds[1], 1 - bounds[0]) if is_complement else bounds
            intervals[key] = min(low, fixed[0]), max(high, fixed[1])
    return replace(abstention, intervals=intervals)


@dataclass(frozen=True)
class ByConfidence(ScannedRows):
    """A selection of kept or abstained rows, which follows the least confidence.

    A field that is `None` matches any row.
    """

    is_kept: bool | None
    true: int | None = None
    predicted: int | None = None

    def title(self, analysis: Analysis) -> str:
        classes = analysis.dataset.classes
        if self.true is None:
            return {True: _("Kept"), False: _("Abstained"), None: _("All rows")}[self.is_kept]
        true = classes[self.true]
        if self.predicted is None:
            return _("Actual {true}, abstained", true=true)
        predicted = classes[self.predicted]
        return _("Actual {true}, predicted {predicted} and kept", true=true, predicted=predicted)

    def is_instant(self, analysis: Analysis, sort: Sort | None) -> bool:
        """Whether `rows`, which reads every class's scores, is quick enough for a drag."""
        return len(analysis.sample) * len(analysis.dataset.classes) <= _FEW_ROWS * _FEW_CLASSES

    def rows(self, analysis: Analysis) -> Ints:
        """Return the indices of the dataset's rows, in order. With no confidence, all are kept."""
        sample = analysis.sample
        members = np.full(len(sample), self.is_kept is not False)
        if self.is_kept is not None and sample.model.has_confidence:
            members = (top_scores(sample.model, sample.rows) >= least_of(analysis)) == self.is_kept
        if self.true is not None:
            members &= pick(analysis.dataset.truth, sample.rows) == self.true
        if self.predicted is not None:
            members &= analysis.confusion.predicted == self.predicted
        return those_of(sample.rows, members)
