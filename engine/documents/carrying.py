"""Which policies still apply when a study is read anew."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.decision import Decision, ModelPolicies, Target
from ..analysis.policy import FittedPolicy, PolicySpec, Rename
from ..analysis.settings import Settings
from ..base.arrays import Ints
from ..base.errors import Problem
from ..dataset.dataset import Dataset
from ..dataset.subset import Subset
from .fingerprints import FitFingerprint
from .revisiting import fingerprint_of
from .study import Study


def with_old_policies(fresh: Settings, old: Study, analysis: Analysis, new: Study) -> Settings:
    """Return `fresh`, the new study's settings, with the policies of the old one's `analysis`.

    Unless the new study `has_same_rows`, they are still to be `revisited`.
    """
    before, after, dataset = analysis.decision, fresh.decision, new.dataset
    is_same_truth = dataset.label == old.dataset.label
    rename, has_new_scales = _renamer(old, new), new.main.choices.scales != old.main.choices.scales
    old_indices = {model.id: index for index, model in enumerate(old.dataset.models)}
    models, requests = [], dict[tuple[int, Target], PolicySpec]()
    for index, model in enumerate(dataset.models):
        if (old_index := old_indices.get(model.id)) is None:
            models.append(ModelPolicies())
            continue
        policies = after.inherited(before.models[old_index], before, is_same_truth)
        defaults = ModelPolicies()
        if has_new_scales and model.scale != old.dataset.models[old_index].scale:
            defaults = after.inherited(_at_default(analysis, old_index), before, is_same_truth)
        # A threshold that nobody moved becomes the new scale's default, in its old direction.
        for name, policy in defaults.by_target.items():
            requests[index, name] = PolicySpec(lower_is_positive=policy.lower_is_positive)
        policies = policies.among(
            name for name in dataset.classes if name not in defaults.by_target
        )
        models.append(policies.with_rows_renamed(lambda rows: rename(rows) or rows))
    return replace(fresh.with_policies(models), requests=requests)


def has_same_rows(old: Study, before: Decision, new: Study) -> bool:
    """Whether all that was fitted on is in the new study, as it was."""
    subsets = (subset for policies in before.models for subset in policies.fitted_subsets)
    return all(map(_renamer(old, new), subsets))


def fingerprints_for(
    new: Study, old_dataset: Dataset, before: Decision
) -> list[FitFingerprint | None]:
    """Return, for each of the new study's models, the fingerprint of its old fitted rows."""
    known = {}
    for index, model in enumerate(old_dataset.models):
        with suppress(Problem):  # a filter's column was never read, and the file has changed
            known[model.id] = fingerprint_of(old_dataset, before, index)
    return [known.get(model.id) for model in new.dataset.models]


def _at_default(analysis: Analysis, model: int) -> ModelPolicies:
    """Return those of a model's policies that are the default for their direction."""

    def is_default(name: str, policy: FittedPolicy) -> bool:
        sample = analysis.evaluation.sample_of(model, analysis.dataset.classes.index(name))
        return policy == FittedPolicy(sample.default_threshold, policy.lower_is_positive)

    policies = analysis.decision.models[model].by_target.items()
    return ModelPolicies({name: policy for name, policy in policies if is_default(name, policy)})


def _renamer(old: Study, new: Study) -> Rename:
    """Return a function from fitted rows to their subset in the new study, if it still has them."""
    before, after = old.main.as_read, new.main.as_read
    is_same_table = before is after or (
        before.path is not None
        and (before.path, before.stamp, before.sheet) == (after.path, after.stamp, after.sheet)
    )
    stamps = {table.path: table.stamp for table in old.tables if table.path}
    is_rewritten = any(
        stamps.get(table.path, table.stamp) != table.stamp for table in new.tables if table.path
    )
    weights = [study.dataset.sampling.weight_column for study in (old, new)]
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
    if any(condition.column not in dataset.columns.names for condition in subset.filters):
        return np.zeros(0, int), np.zeros(0, int)
    rows = subset.rows(dataset)
    rows = np.arange(len(dataset)) if rows is None else rows
    return rows, dataset.truth[rows]
