"""One model on every slice of a column and on all of them together, as tables and plots need it."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...analysis.analysis import Analysis
from ...base.arrays import Ints
from ...base.progress import Progress, silent
from ...base.translation import _
from ...evaluators import multilabel as labels
from ...evaluators.groups import GroupResult, lie_within, parts_of, whole_of
from ...evaluators.label_uncertainty import intervals_on, uncertainty_of_labels
from ...evaluators.uncertainty import Intervals, JudgedSlice, are_slices_instant, judge_slices
from ...inference.rates import Interval
from ...metrics.counts import LISTED, METRICS, Counts, Method
from .slicing import Slicing

_MOST_IN_A_FRAME = 8
_TIMES_SLOWER_BY_DRAWS = 4


class Estimate(NamedTuple):
    value: float
    bounds: Interval | None


@dataclass(frozen=True, eq=False)
class SliceTable:
    """Until it is `judged` it has no verdict, and no interval that depends on the threshold."""

    analysis: Analysis
    slicing: Slicing
    whole: GroupResult
    parts: Sequence[GroupResult]
    """In the order in which they are shown."""
    verdicts: Mapping[GroupResult, JudgedSlice] = field(default_factory=dict)
    overall: Intervals | None = None
    """Those of `whole`."""
    _counts: dict[GroupResult, Counts] = field(default_factory=dict, repr=False)
    _estimates: dict[tuple[GroupResult, str], Estimate] = field(default_factory=dict, repr=False)

    @staticmethod
    def of(
        analysis: Analysis, slicing: Slicing, progress: Progress = silent
    ) -> "SliceTable | None":
        """This touches every row. `None` if the model scored none of them."""
        parts = parts_of(analysis, slicing.groups, analysis.is_multiclass, progress)
        if not parts:
            return None
        whole = whole_of(analysis, parts)
        if analysis.is_multilabel:
            rows_of = {group.filters: group.rows for group in slicing.groups}
            parts = [
                _with_label_intervals(analysis, one, rows_of[one.filters], progress)
                for one in parts
            ]
            if lie_within(analysis, parts):
                found = uncertainty_of_labels(analysis, labels.label_figures(analysis), progress)
                whole = replace(whole, class_intervals=found.overall)
        return SliceTable(analysis, slicing, whole, parts)

    def at(self, analysis: Analysis) -> "SliceTable":
        """Under another threshold or other costs. It touches no row."""
        return SliceTable(analysis, self.slicing, self.whole, self.parts)

    def judged(self, key: str | None = None, progress: Progress = silent) -> "SliceTable":
        """With the strongest evidence of failure first, unless the slices have an order of their
        own. The intervals of the figure `key` are worked out ahead."""
        found = judge_slices(self.analysis, self.parts, self.whole)
        parts = self.parts if self.slicing.is_ordered else [one.part for one in found]
        table = replace(self, parts=parts, verdicts={one.part: one for one in found}, _estimates={})
        if not self.is_of_the_judged_rows and not self.whole.class_figures:
            counts = self.whole.ranking.at(self.analysis.threshold)
            table = replace(table, overall=Intervals(counts, self.analysis.conditions))
        if key:
            for done, part in enumerate(parts):
                progress(_("Working out intervals"), done / len(parts))
                table.estimate(part, key)
        return table

    def with_overall(self, intervals: Intervals | None) -> "SliceTable":
        """The analysis's own, which allow for a tuned threshold, so that every page agrees."""
        return replace(self, overall=intervals) if self.is_of_the_judged_rows else self

    @property
    def is_of_the_judged_rows(self) -> bool:
        return lie_within(self.analysis, self.parts)

    def is_instant(self, keys: Sequence[str]) -> bool:
        """Whether judging it, with intervals for those figures, is quick enough for a drag."""
        needs_draws = any(key in METRICS and METRICS[key].method is Method.DRAWS for key in keys)
        is_slow = needs_draws or self.analysis.conditions.prevalence is not None
        work = len(self.parts) * (_TIMES_SLOWER_BY_DRAWS if is_slow else 1)
        if self.analysis.model_count > 1:
            work *= 2  # their gains and losses are counted in the same frame
        return work <= _MOST_IN_A_FRAME and are_slices_instant(self.analysis, self.parts)

    def intervals(self, part: GroupResult) -> Intervals | None:
        if part is self.whole:
            return self.overall
        return self.verdicts[part].intervals if self.verdicts else None

    def is_worse(self, part: GroupResult) -> bool:
        return part in self.verdicts and self.verdicts[part].is_worse

    def flagged(self, part: GroupResult) -> float:
        return float(self.counts(part).flagged)

    def counts(self, part: GroupResult) -> Counts:
        """Fit for figures, and not for intervals: it knows nothing of how the rows were drawn."""
        if part not in self._counts:
            # For one cut in each of a year's days, this is several times quicker than `Ranking.at`.
            cut = np.float64(part.ranking.sign * self.analysis.threshold)
            fn, tn = (
                side.weight_before(bisect_left(side.scores, cut)) for side in part.ranking.sides
            )
            self._counts[part] = part.ranking.counts(float(fn), float(tn))
        return self._counts[part]

    def estimate(self, part: GroupResult, key: str) -> Estimate:
        if part is self.whole:  # its intervals may arrive later
            return self._estimate(part, key)
        if (part, key) not in self._estimates:
            self._estimates[part, key] = self._estimate(part, key)
        return self._estimates[part, key]

    def _estimate(self, part: GroupResult, key: str) -> Estimate:
        if part.class_figures:
            return Estimate(part.class_figures[key], part.class_intervals.get(key))
        if key == "roc_auc":
            return Estimate(part.ranking.roc_auc, part.roc_auc_interval)
        if intervals := self.intervals(part):
            value = intervals.conditions.figure(key, intervals.counts)
            return Estimate(float(value), intervals.around(key))
        return Estimate(float(part.conditions(self.analysis).figure(key, self.counts(part))), None)


def _with_label_intervals(
    analysis: Analysis, part: GroupResult, rows: Ints, progress: Progress
) -> GroupResult:
    samples, judged = (
        list(labels.samples_on(analysis, rows, progress)),
        labels.judged_rows(analysis, rows),
    )
    figures = labels.figures_of(analysis, [sample.ranking for sample in samples], judged)
    found, _pulls = intervals_on(analysis, figures, samples, judged, progress)
    return replace(part, class_intervals=found.overall)


def plotted_figures(analysis: Analysis) -> tuple[str, ...]:
    """The keys of those that a plot of slices can show, with the usual one first."""
    if analysis.is_multilabel:
        return "micro_f1", "macro_f1", "subset_accuracy", "hamming_loss"
    if analysis.is_multiclass:
        return "accuracy", "macro_precision", "macro_recall", "macro_f1", "mcc"
    keys = tuple(metric.key for metric in LISTED)
    return keys if analysis.is_hard else ("roc_auc", *keys)


def figure_to_plot(analysis: Analysis, wanted: str | None) -> str:
    keys = plotted_figures(analysis)
    return wanted if wanted in keys else keys[0]
