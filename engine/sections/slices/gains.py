"""Where a challenger gained on a baseline and where it lost, on the rows that both scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import within
from ...base.arrays import Ints, Mask, listed
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.subset import Filter
from ...evaluators.binary_comparison import compare_rankings
from ...evaluators.comparison import compare_hits, with_holm
from ...evaluators.evaluator import Evaluator
from ...evaluators.tasks import evaluator_of
from ...inference.paired import Difference, PairedOutcomes, paired_outcome_codes
from ..rows.selections import ScannedRows
from .slicing import Slicing

TRUE_CLASS = {"recall": True, "specificity": False}
"""Whether the rows behind a metric are the positives. Any other metric is of all rows."""


@dataclass(frozen=True)
class Change:
    """The change in one metric in one slice."""

    fixed: float
    broken: float
    """The rows, or their weight, that only the challenger gets right; and only the baseline."""
    gain: Difference
    """The challenger's metric less the baseline's, so a winner "a" is the challenger."""


@dataclass(frozen=True, eq=False)
class SliceGain:
    name: str
    filters: tuple[Filter, ...]
    rows: int
    fixed: float
    broken: float
    """The rows of any class that only the challenger gets right, and only the baseline."""
    changes: dict[str, Change]
    """The change in each metric, by key."""


@dataclass(frozen=True, eq=False)
class Gains:
    baseline: Analysis
    challenger: Analysis
    slicing: Slicing
    keys: Sequence[str]
    overall: SliceGain | None
    """`None` for slices by the split, which are not parts of the rows being judged."""
    slices: Sequence[SliceGain]
    """The slices in the column's order, with Holm's correction over them for each metric."""
    is_tuned: bool
    """Whether a threshold was fitted on some of these rows, which leaves only ROC AUC a test."""


def gains_by_slice(
    old: Evaluator,
    new: Evaluator,
    slicing: Slicing,
    keys: Sequence[str],
    progress: Progress = silent,
) -> Gains:
    """Compare a challenger with a baseline, each at its own threshold. This touches every row.

    The overall row is left untested, since the comparison of the two models tests it.
    """
    analysis = old.analysis
    split = analysis.subset.split if slicing.is_within else None
    is_tuned = old.is_tuned_within(split) or new.is_tuned_within(split)

    def gain_in(name: str, rows: Ints | None, filters: tuple[Filter, ...]) -> SliceGain:
        shared = _shared(old, new, rows)
        codes = paired_outcome_codes(new.is_right(shared), old.is_right(shared))
        sampling, changes = analysis.dataset.sampling, {}
        for key in keys:
            counted = _behind(analysis, key, shared)
            counts = PairedOutcomes.of(codes[counted], sampling.on_rows(shared[counted]).weights)
            if not filters or not sum(counts) or (is_tuned and key != "roc_auc"):
                gain: Difference | None = Difference(counts.net_share)
            elif key == "roc_auc":
                samples = [model.analysis.sample.on(shared) for model in (new, old)]
                gain = compare_rankings(samples)[0, 1].differences[key]
            else:
                comparison = compare_hits(analysis.dataset, shared[counted], codes[counted])
                gain = comparison.differences["accuracy"]
            assert gain
            changes[key] = Change(counts.only_a, counts.only_b, gain)
        counts = PairedOutcomes.of(codes, sampling.on_rows(shared).weights)
        return SliceGain(name, filters, len(shared), counts.only_a, counts.only_b, changes)

    slices = []
    for done, group in enumerate(slicing.groups):
        progress(_("Comparing models"), done / len(slicing.groups))
        slices.append(gain_in(*group))
    overall = gain_in(_("Overall"), analysis.evaluation.rows, ()) if slicing.is_within else None
    slices = [gain for gain in slices if gain.rows]
    for key in keys:
        for gain, test in with_holm({gain: gain.changes[key].gain for gain in slices}).items():
            gain.changes[key] = replace(gain.changes[key], gain=test)
    return Gains(analysis, new.analysis, slicing, keys, overall, slices, is_tuned)


def _shared(old: Evaluator, new: Evaluator, rows: Ints | None) -> Ints:
    rows = within(old.judged_rows(rows), new.analysis.sample.model.covered)
    return listed(rows, len(old.analysis.dataset))


def _behind(analysis: Analysis, key: str, rows: Ints) -> Mask:
    """Return which of the rows count in a metric."""
    if key not in TRUE_CLASS:
        return np.ones(len(rows), bool)
    return np.asarray(analysis.dataset.is_of(analysis.sample.positive, rows) == TRUE_CLASS[key])


@dataclass(frozen=True)
class Changed(ScannedRows):
    """A selection: the rows of a slice that the challenger fixed, or those that it broke."""

    baseline: int
    challenger: int
    is_fixed: bool
    filters: tuple[Filter, ...]
    key: str
    """The metric, which may be about one true class."""

    def shown_model(self, analysis: Analysis) -> int:
        return self.challenger

    def rows(self, analysis: Analysis) -> Ints:
        old, new = map(evaluator_of(analysis).of_model, (self.baseline, self.challenger))
        subset = analysis.subset.narrowed(analysis.dataset, *self.filters)
        rows = _shared(old, new, subset.rows(analysis.dataset))
        is_changed = (new.is_right(rows) == self.is_fixed) & (old.is_right(rows) != self.is_fixed)
        return rows.compress(is_changed & _behind(analysis, self.key, rows))

    def title(self, analysis: Analysis) -> str:
        names = analysis.evaluation.model_names
        blanks = {"challenger": names[self.challenger], "baseline": names[self.baseline]}
        if self.is_fixed:
            parts = [_("Fixed by {challenger}, against {baseline}", **blanks)]
        else:
            parts = [_("Broken by {challenger}, against {baseline}", **blanks)]
        if self.key in TRUE_CLASS:
            name = analysis.evaluation.class_names[0 if TRUE_CLASS[self.key] else 1]
            parts.append(_("Actual {name}", name=name))
        return " · ".join([*(condition.describe() for condition in self.filters), *parts])
