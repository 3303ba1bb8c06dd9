"""Reading the open study anew, and keeping the policies and the view that still apply to it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.combining import with_formula
from ..analysis.decision import Decision, ModelPolicies, Target
from ..analysis.policy import FittedPolicy, PolicySpec, Rename
from ..analysis.settings import Settings, View
from ..base import display
from ..base.arrays import Ints, listed
from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import N_, _
from ..dataset.dataset import Dataset
from ..dataset.expected_saving import savings_in, with_savings
from ..dataset.subset import Subset
from .fingerprints import FitFingerprint
from .mismatches import against_dataset, against_test_rows
from .opening import Document, with_directions
from .revisiting import fingerprint_of, revisited
from .sources import Directions
from .study import Study

_THRESHOLD, _CALIBRATOR = N_("the threshold of {model}"), N_("the calibrator of {model}")


def carry_over(
    old: Document,
    study: Study,
    directions: Directions,
    progress: Progress = silent,
    keeps_class: bool = False,
) -> Document:
    """Analyse a new reading of the same study, keeping the decisions that still apply to it.

    With `keeps_class`, the positive class is the old analysis's and not the new reading's.
    """
    before, old_dataset = old.analysis.settings, old.study.dataset
    study = _with_derived_models(study, old_dataset)
    dataset = study.dataset
    fresh = Settings.initial(dataset)
    # The class may have been changed since the table was read.
    if study.main is old.study.main or (keeps_class and dataset.classes == old_dataset.classes):
        positive = before.decision.positive
        if positive in fresh.decision.targets:
            fresh = fresh.with_positive(positive).viewing(positive)
    rename = _renamer(old.study, study)
    settings = _with_old_policies(fresh, old, study, rename)
    settings = replace(
        with_directions(settings, dataset, directions),
        view=_carried_view(old.analysis, settings.decision, dataset),
        conditions=before.conditions,
        partial_fpr=before.partial_fpr,
        at_fpr=before.at_fpr,
    ).slicing(before.view.slices.among(dataset.columns.names))
    subset, names = before.subset, dataset.split.names if dataset.split else []
    is_same_split = old_dataset.split and names == old_dataset.split.names
    if not (is_same_split or (_is_split_chosen(old.analysis) and subset.split in names)):
        subset = fresh.subset.narrowed(dataset, *subset.filters)
    if not all(rename(rows) for model in before.decision.models for rows in model.fitted_subsets):
        fingerprints = _fingerprints(old, dataset)
        judged = settings.with_subset(subset)
        dataset, judged = revisited(dataset, judged, fingerprints, True, progress)
        study, settings = replace(study, dataset=dataset), judged.with_subset(settings.subset)
    analysis = _analysed_within(subset, dataset, settings, progress)
    mismatches = tuple(against_dataset(old_dataset, dataset, settings.decision))
    if study.test is not old.study.test:
        mismatches = mismatches or tuple(against_test_rows(study, settings.decision))
    if lost := list(_losses(old.analysis, analysis)):
        text = _("Dropped, as the data no longer allows it: {lost}.", lost=display.listing(lost))
        mismatches = (text, *mismatches)
    study = replace(study, dataset=analysis.dataset, copied_from=old.study.copied_from)
    return Document(study, analysis, mismatches)


def _with_derived_models(study: Study, old_dataset: Dataset) -> Study:
    """Return the study with the old dataset's fixed formula and its savings, if they still work."""
    if study.dataset.label == old_dataset.label:
        with suppress(Problem):  # `_losses` reports it
            last = old_dataset.models[-1]
            if last.combination and not (last.fit or study.main.choices.combine):
                scored = with_formula(study.dataset, last.combination, study.decimal_mark)
                study = replace(study, dataset=scored)
            study = replace(study, dataset=with_savings(study.dataset, savings_in(old_dataset)))
    return study


def _fingerprints(old: Document, dataset: Dataset) -> list[FitFingerprint | None]:
    """Return for each of the dataset's models the fingerprint of the rows that it was fitted on."""
    known, old_dataset = {}, old.study.dataset
    for index, model in enumerate(old_dataset.models):
        with suppress(Problem):  # a filter's column was never read, and the file has changed
            known[model.id] = fingerprint_of(old_dataset, old.analysis.decision, index)
    return [known.get(model.id) for model in dataset.models]


def _analysed_within(
    subset: Subset, dataset: Dataset, settings: Settings, progress: Progress
) -> Analysis:
    """Analyse the subset, less each filter that leaves no rows any more or has lost its column."""

    def on(rows: Subset) -> Analysis:
        return Analysis.of(dataset, settings.with_subset(rows), None, progress)

    with suppress(Problem):
        return on(subset)
    analysis = on(settings.subset)
    with suppress(Problem):
        analysis = on(Subset(subset.split))
    for condition in subset.filters:
        with suppress(Problem):
            analysis = on(analysis.subset.narrowed(dataset, condition))
    return analysis


def _is_split_chosen(analysis: Analysis) -> bool:
    return analysis.subset.split not in (None, Subset.headline(analysis.dataset).split)


def _losses(old: Analysis, new: Analysis) -> Iterator[str]:
    """Yield the name of each choice in the old analysis that the new one lacks."""
    if _is_split_chosen(old) and old.subset.split != new.subset.split:
        yield Subset(old.subset.split).describe()
    for condition in old.subset.without(*new.subset.filters).filters:
        yield _("the filter {filter}", filter=condition.describe())
    ids, names = [model.id for model in new.dataset.models], old.evaluation.model_names
    for index, model in enumerate(old.dataset.models):
        kept = set(_parts(new, ids.index(model.id))) if model.id in ids else set()
        for part, target in _parts(old, index):
            if (part, target) in kept or (part == _THRESHOLD and _is_default(old, index, target)):
                continue
            yield _(part, model=f"{names[index]} ({target})" if target else names[index])


def _parts(analysis: Analysis, model: int) -> Iterator[tuple[str, Target]]:
    """Yield the message for each part of a model's policies, and its class or label if many."""
    policies = analysis.decision.models[model]
    for name, policy in policies.by_target.items():
        parts = {
            _THRESHOLD: True,
            N_("the rule of {model}"): policy.rule,
            N_("the rule-out threshold of {model}"): policy.rule_out,
            _CALIBRATOR: policy.recalibration,
        }
        target = name if analysis.decision.has_many_targets else None
        yield from ((part, target) for part in parts if parts[part])
    if policies.temperature:
        yield _CALIBRATOR, None
    if policies.abstaining:
        yield N_("the abstention of {model}"), None


def _carried_view(old: Analysis, decision: Decision, dataset: Dataset) -> View:
    """Return the old view as far as it still exists. A new positive class comes into view."""
    ids, shown = [model.id for model in dataset.models], old.sample.model.id
    if (last := dataset.models[-1]).fit and last.id != old.dataset.models[-1].id:
        shown = last.id  # a combination that was just asked for
    target = old.settings.view.target
    is_same = (decision.task, decision.positive) == (old.decision.task, old.decision.positive)
    is_kept = is_same and target in decision.targets
    return View(ids.index(shown) if shown in ids else 0, target if is_kept else decision.positive)


def _with_old_policies(fresh: Settings, old: Document, new: Study, rename: Rename) -> Settings:
    """Return `fresh`, the new study's settings, with the old document's policies."""
    analysis, old_dataset = old.analysis, old.study.dataset
    before, after, dataset = analysis.decision, fresh.decision, new.dataset
    is_same_truth = dataset.label == old_dataset.label
    has_new_scales = new.main.choices.scales != old.study.main.choices.scales
    old_indices = {model.id: index for index, model in enumerate(old_dataset.models)}
    models, requests = [], dict[tuple[int, Target], PolicySpec]()
    for index, model in enumerate(dataset.models):
        if (old_index := old_indices.get(model.id)) is None:
            models.append(ModelPolicies())
            continue
        policies = after.inherited(before.models[old_index], before, is_same_truth)
        defaults = ModelPolicies()
        if has_new_scales and model.scale != old_dataset.models[old_index].scale:
            old_policies = before.models[old_index]
            unmoved = filter(partial(_is_default, analysis, old_index), old_policies.by_target)
            defaults = after.inherited(
                ModelPolicies(old_policies.among(unmoved).by_target), before, is_same_truth
            )
        # A threshold that nobody moved becomes the new scale's default, in its old direction.
        for name, policy in defaults.by_target.items():
            requests[index, name] = PolicySpec(lower_is_positive=policy.lower_is_positive)
        policies = policies.among(
            name for name in dataset.classes if name not in defaults.by_target
        )
        models.append(policies.with_rows_renamed(lambda rows: rename(rows) or rows))
    return replace(fresh.with_policies(models), requests=requests)


def _is_default(analysis: Analysis, model: int, target: Target) -> bool:
    """Whether a model's policy for that target, or the main one, is its direction's default."""
    name = target or analysis.decision.main_target
    policy = analysis.decision.models[model].by_target[name]
    sample = analysis.evaluation.sample_of(model, analysis.dataset.classes.index(name))
    return policy == FittedPolicy(sample.default_threshold, policy.lower_is_positive)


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
    rows = listed(rows, len(dataset))
    return rows, dataset.truth[rows]
