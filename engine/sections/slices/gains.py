"""Where a challenger gained on a baseline and where it lost, on the rows that both scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.confidence import top_scores
from ...analysis.evaluation import within
from ...base.arrays import Floats, Ints, Mask
from ...base.progress import Progress, silent
from ...base.translation import _
from ...dataset.dataset import Dataset
from ...dataset.subset import Filter
from ...evaluators.comparison import Cuts, compare_rankings, how_cut
from ...evaluators.groups import lie_within
from ...evaluators.multiclass import compare_hits
from ...evaluators.right_rows import is_right, judged_rows
from ...inference.distributions import holm
from ...inference.paired import Difference, WhoIsRight, who_is_right_codes
from .slicing import Slicing

_FEW_ROWS, _FEW_SLICES = 20_000, 10
TRUE_CLASS = {"recall": True, "specificity": False}
"""Whether the rows behind a figure are the positives. Any other figure is of all rows."""


@dataclass(frozen=True)
class Change:
    """Of one figure in one slice."""

    fixed: float
    broken: float
    """The rows, or their weight, that only the challenger gets right; and only the baseline."""
    gain: Difference
    """The challenger's figure less the baseline's, so a winner "a" is the challenger."""


@dataclass(frozen=True)
class SliceGain:
    name: str
    filters: tuple[Filter, ...]
    rows: int
    fixed: float
    broken: float
    """Of every class."""
    changes: Mapping[str, Change]
    """By the key of the figure."""


@dataclass(frozen=True, eq=False)
class Gains:
    baseline: Analysis
    challenger: Analysis
    slicing: Slicing
    keys: Sequence[str]
    overall: SliceGain | None
    """`None` for slices by the split, which are not parts of the rows being judged."""
    slices: Sequence[SliceGain]
    """In the column's order, with Holm's correction over them for each figure."""
    is_tuned: bool
    """Whether a threshold was fitted on some of these rows, which leaves only ROC AUC a test."""


def compared_figures(analysis: Analysis, baseline: int, challenger: int) -> tuple[str, ...]:
    """With the usual one first. At an assumed prevalence the rows' own accuracy says nothing."""
    if analysis.is_multilabel:
        return ("subset_accuracy",)
    if analysis.is_multiclass:
        return ("accuracy",)
    rates = tuple(TRUE_CLASS)
    if analysis.conditions.prevalence is None:
        rates = "accuracy", *rates
    if any(analysis.dataset.models[model].is_hard for model in (baseline, challenger)):
        return rates
    is_tuned = how_cut(analysis, baseline, challenger) is not Cuts.FIXED
    return ("roc_auc", *rates) if is_tuned else (*rates, "roc_auc")


def are_quick(analysis: Analysis, slicing: Slicing, key: str) -> bool:
    """Whether `gains_by_slice` for one figure fits within a frame."""
    dataset = analysis.dataset
    is_plain = not (analysis.is_multilabel or dataset.folds or key == "roc_auc")
    return is_plain and len(dataset) <= _FEW_ROWS and len(slicing.groups) <= _FEW_SLICES


def gains_by_slice(
    analysis: Analysis,
    slicing: Slicing,
    baseline: int,
    challenger: int,
    keys: Sequence[str] | None = None,
    progress: Progress = silent,
) -> Gains:
    """Each model is at its own threshold. This touches every row."""
    old, new = analysis.of_model(baseline), analysis.of_model(challenger)
    keys = keys or compared_figures(analysis, baseline, challenger)
    is_within = lie_within(analysis, slicing.groups)
    is_tuned = _is_tuned(analysis, (baseline, challenger), is_within)

    def gain_in(name: str, filters: tuple[Filter, ...], rows: Ints | None) -> SliceGain:
        shared = _shared(old, new, rows)
        codes = who_is_right_codes(is_right(new, shared), is_right(old, shared))
        changes = {key: _change(old, new, key, shared, codes, is_tuned) for key in keys}
        counts = _tally(analysis.dataset, shared, codes)
        return SliceGain(name, filters, len(shared), counts.only_a, counts.only_b, changes)

    found = []
    for done, group in enumerate(slicing.groups):
        progress(_("Comparing models"), done / len(slicing.groups))
        found.append(gain_in(group.name, group.filters, group.rows))
    overall = None
    if is_within:
        [overall] = _corrected([gain_in(_("Overall"), (), analysis.evaluation.rows)], keys)
    slices = _corrected([one for one in found if one.rows], keys)
    return Gains(old, new, slicing, keys, overall, slices, is_tuned)


def _is_tuned(analysis: Analysis, models: tuple[int, int], is_within: bool) -> bool:
    if analysis.is_multiclass:
        return False
    settings = analysis.settings
    names = analysis.dataset.classes if analysis.is_multilabel else [analysis.target]
    fitted = (
        analysis.of_model(model).policy_of(name).fitted_on for name in names for model in models
    )
    judged = settings.subset.split if is_within else None
    return any(on and (judged is None or on.split in (None, judged)) for on in fitted)


def _shared(old: Analysis, new: Analysis, rows: Ints | None) -> Ints:
    rows = within(judged_rows(old, rows), new.sample.model.covered)
    return np.arange(len(old.dataset)) if rows is None else rows


def _behind(one: Analysis, key: str, rows: Ints) -> Mask:
    """Which of the rows count in a figure."""
    if key not in TRUE_CLASS:
        return np.ones(len(rows), bool)
    return np.asarray(one.dataset.is_of(one.sample.positive, rows) == TRUE_CLASS[key])


def _change(
    old: Analysis, new: Analysis, key: str, rows: Ints, codes: Ints, is_tuned: bool
) -> Change:
    counted = _behind(old, key, rows)
    rows, codes = rows[counted], codes[counted]
    counts = _tally(old.dataset, rows, codes)
    if not sum(counts):
        gain = Difference(np.nan)
    elif key == "roc_auc":
        samples = new.sample.on(rows), old.sample.on(rows)
        pair = replace(old.evaluation, rows=rows, samples=samples)
        gain = compare_rankings(pair)[0, 1].roc_auc
    elif is_tuned:
        gain = Difference(counts.net_share)
    else:
        gain = compare_hits(old.dataset, rows, codes).accuracy
    return Change(counts.only_a, counts.only_b, gain)


def _tally(dataset: Dataset, rows: Ints, codes: Ints) -> WhoIsRight:
    weights = dataset.sampling.weights
    return WhoIsRight.of(codes, None if weights is None else weights[rows])


def _corrected(slices: list[SliceGain], keys: Sequence[str]) -> list[SliceGain]:
    changes = [dict(one.changes) for one in slices]
    for key in keys:
        adjusted = holm(np.array([own[key].gain.p for own in changes], float)).tolist()
        for own, p in zip(changes, adjusted, strict=True):
            own[key] = replace(own[key], gain=replace(own[key].gain, adjusted_p=p))
    return [replace(one, changes=own) for one, own in zip(slices, changes, strict=True)]


@dataclass(frozen=True)
class Changed:
    """A selection: the rows of a slice that the challenger fixed, or those that it broke."""

    baseline: int
    challenger: int
    is_fixed: bool
    filters: tuple[Filter, ...]
    key: str
    """Of the figure, which may be about one true class."""
    of_all_classes: bool = False

    def rows(self, analysis: Analysis) -> Ints:
        old, new = analysis.of_model(self.baseline), analysis.of_model(self.challenger)
        subset = analysis.subset.narrowed(analysis.dataset, *self.filters)
        rows = _shared(old, new, subset.rows(analysis.dataset))
        is_changed = (is_right(new, rows) == self.is_fixed) & (is_right(old, rows) != self.is_fixed)
        return rows.compress(is_changed & _behind(old, self.key, rows))

    def sureness(self, shown: Analysis, rows: Ints) -> Floats:
        """What to list the rows by. With no one score, they keep the order of the file."""
        if shown.is_multilabel or shown.sample.model.is_hard:
            return -rows.astype(float)
        if shown.is_multiclass:
            return top_scores(shown.sample.model, rows)
        scores = shown.sample.model.scores_for(shown.sample.positive, rows)
        return np.abs(np.nan_to_num(scores) / 2 - shown.threshold / 2)

    def title(self, analysis: Analysis) -> str:
        names = analysis.evaluation.model_names
        blanks = {"challenger": names[self.challenger], "baseline": names[self.baseline]}
        if self.is_fixed:
            said = [_("Fixed by {challenger}, against {baseline}", **blanks)]
        else:
            said = [_("Broken by {challenger}, against {baseline}", **blanks)]
        if self.key in TRUE_CLASS:
            name = analysis.evaluation.class_names[0 if TRUE_CLASS[self.key] else 1]
            said.append(_("Actual {name}", name=name))
        return " · ".join([*(one.describe() for one in self.filters), *said])
