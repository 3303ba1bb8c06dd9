"""Which policies still apply when a study is read anew."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.policy import Policy
from ..analysis.settings import Settings
from ..base.arrays import Ints
from ..base.errors import Problem
from ..base.progress import Progress
from ..dataset.dataset import Dataset
from ..dataset.subset import Subset
from .fingerprints import FitFingerprint
from .revisiting import fitted_subsets, trace_of
from .study import Study


def with_old_policies(
    fresh: Settings, old: Study, analysis: Analysis, new: Study, progress: Progress
) -> Settings:
    """`fresh` are settings for the new study, and `analysis` is of the old one.

    Unless it `has_same_rows`, the policies are still to be `revisited`.
    """
    before, was, dataset = analysis.settings, old.dataset, new.dataset
    has_targets = bool(before.targets and fresh.targets) and before.whole is fresh.whole
    is_same_truth = dataset.label == was.label or (has_targets and dataset.is_multilabel)
    is_same_target = is_same_truth and (has_targets or fresh.positive == before.positive)
    at_default, rename = _rescaled_at_default(old, analysis, new, progress), _renamer(old, new)

    def renamed(fitted_on: Subset) -> Subset:
        return rename(fitted_on) or fitted_on

    def carried(target: str) -> tuple[Policy, ...]:
        known = {}
        for model, policy in zip(was.models, before.policies_of(target), strict=True):
            own = policy.with_rows_renamed(renamed) if is_same_target else policy.for_other_scores()
            is_unset = (model.id, target) in at_default
            known[model.id] = replace(own, threshold=None) if is_unset else own
        return tuple(known.get(model.id, Policy()) for model in dataset.models)

    if not (has_targets and is_same_truth):
        return replace(fresh, policies=carried(before.positive))
    policies = {target: carried(target) for target in before.by_target}
    return fresh.taking_over(before.task, before.positive, policies)


def has_same_rows(old: Study, before: Settings, new: Study) -> bool:
    """Whether all that was fitted on is in the new study, as it was."""
    subsets = fitted_subsets(policy for own in before.by_target.values() for policy in own)
    return all(map(_renamer(old, new), subsets))


def traces_for(new: Study, was: Dataset, before: Settings) -> list[FitFingerprint | None]:
    """For each of the new study's models, of the old rows that it was fitted on."""
    known = {}
    for place, model in enumerate(was.models):
        with suppress(Problem):  # a filter's column was never read, and the file has changed
            known[model.id] = trace_of(was, before, place)
    return [known.get(model.id) for model in new.dataset.models]


def _rescaled_at_default(
    old: Study, analysis: Analysis, new: Study, progress: Progress
) -> set[tuple[str, str]]:
    """Each model's id and target that was told another scale, and whose threshold nobody moved."""
    if new.main.choices.scales == old.main.choices.scales:
        return set()
    was, before = old.dataset, analysis.settings
    unset = {
        target: tuple(Policy(None, policy.lower_is_positive) for policy in own)
        for target, own in before.by_target.items()
    }
    start = Analysis.of(was, before.with_policies_of(unset), analysis.evaluation, progress).settings
    scales = {model.id: model.scale for model in new.dataset.models}
    return {
        (model.id, target)
        for target, own in before.by_target.items()
        for model, now, first in zip(was.models, own, start.policies_of(target), strict=True)
        if now == first and scales.get(model.id, model.scale) != model.scale
    }


def _renamer(old: Study, new: Study) -> Callable[[Subset], Subset | None]:
    """What the new study calls the rows that something was fitted on, if it still has them."""
    before, after = old.main.as_read, new.main.as_read
    is_same_table = before is after or (
        before.path is not None
        and (before.path, before.stamp, before.sheet) == (after.path, after.stamp, after.sheet)
    )
    stamps = {table.path: table.stamp for table in old.tables if table.path}
    is_rewritten = any(
        stamps.get(table.path, table.stamp) != table.stamp for table in new.tables if table.path
    )
    weights = [one.dataset.sampling.weight_column for one in (old, new)]
    split = new.dataset.split

    @cache
    def renamed(fitted_on: Subset) -> Subset | None:
        if not is_same_table or is_rewritten or weights[0] != weights[1]:
            return None
        fitted = _rows_and_truth(fitted_on, old.dataset)
        for name in (None, *(split.names if split else ())):
            candidate = Subset(name, fitted_on.filters)
            if all(map(np.array_equal, _rows_and_truth(candidate, new.dataset), fitted)):
                return candidate
        return None

    return renamed


def _rows_and_truth(subset: Subset, dataset: Dataset) -> tuple[Ints, Ints]:
    if any(one.column not in dataset.columns.names for one in subset.filters):
        return np.zeros(0, int), np.zeros(0, int)
    rows = subset.rows(dataset)
    rows = np.arange(len(dataset)) if rows is None else rows
    return rows, dataset.truth[rows]
