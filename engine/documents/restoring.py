"""Putting saved decisions back on their data, or on new data. No threshold is tuned again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..analysis.decision import ModelPolicies
from ..analysis.settings import Settings
from ..base import display
from ..base.errors import Problem
from ..base.files import sha256_of
from ..base.progress import Progress
from ..base.translation import N_, _
from ..dataset.dataset import Dataset
from ..dataset.expected_saving import with_savings
from ..dataset.subset import Subset
from ..metrics.conditions import AS_IN_FILE
from .revisiting import revisited, with_saved_formula
from .saved import Saved
from .saved_models import SavedModel
from .study import Study


def changed_files(saved: Saved, study: Study) -> list[Path]:
    files = saved.files.items()
    return [path for path, digest in files if path in study.inputs and sha256_of(path) != digest]


def restored_settings(
    saved: Saved, study: Study, is_other_data: bool, changed: Sequence[Path], progress: Progress
) -> tuple[Study, Settings]:
    """Return the saved settings on this study, and the study with a note for each changed file."""
    text = N_("{name} has changed since this analysis was saved. The thresholds are as saved.")
    notes = [_(text, name=path.name) for path in changed]
    last, asks_for_fit = saved.models[-1], bool(study.main.choices.combine)
    if last.source and last.source.combination and not asks_for_fit:
        study = with_saved_formula(study, last.source.combination, last.formula_trace, progress)
    is_refitted = bool(study.main.choices.combine) and not asks_for_fit
    savings = (model.source.saving for model in saved.models if model.source)
    dataset = with_savings(study.dataset, filter(None, savings))
    dataset = _with_saved_names(dataset, saved, is_other_data)
    notes += saved.check_labels(dataset)
    matched = _matched(saved.models, dataset)
    is_renamed = not any(_namesakes(saved.models, dataset))
    if not (is_other_data or changed) and study.main.choices == saved.main.choices:
        _check_splits(saved, dataset)
    settings = Settings.initial(dataset)

    def restored(model: SavedModel | None) -> ModelPolicies:
        policies = saved.policies(model, settings.decision) if model else ModelPolicies()
        if is_renamed:  # a rule says nothing of another column
            return policies.for_other_scores()
        return _on_same_rows(policies, saved, study, is_other_data or bool(changed))

    shown_model = saved.shown_model if len(matched) == len(saved.models) else 0
    subset = saved.subset
    if is_other_data or not _has_split(dataset, subset) or (study.test and not saved.test):
        subset = Subset.headline(dataset).narrowed(dataset, *subset.filters)
    settings = replace(
        settings.with_policies(map(restored, matched)).viewing_model(shown_model),
        # Costs need labels, so a batch without them may lack the costs' columns too.
        conditions=saved.conditions if dataset.has_labels or not is_other_data else AS_IN_FILE,
        subset=subset,
        partial_fpr=saved.partial_fpr,
        at_fpr=saved.at_fpr,
    )
    if saved.slices:
        settings = settings.slicing(saved.slices.among(dataset.columns.names))
    if is_other_data or changed:
        fingerprints = [model.trace if model else None for model in matched]
        is_fitted = any(model.subsets for model in saved.models)
        is_same_file = (
            not is_other_data or is_refitted or (is_fitted and _has_only_moved(saved, study))
        )
        dataset, settings = revisited(dataset, settings, fingerprints, is_same_file, progress)
    return replace(study, dataset=replace(dataset, notes=(*notes, *dataset.notes))), settings


def _has_only_moved(saved: Saved, study: Study) -> bool:
    path = study.main.table.path
    return path is not None and sha256_of(path) == saved.main.sha256


def _with_saved_names(dataset: Dataset, saved: Saved, is_other_data: bool) -> Dataset:
    """Give the models their saved names, which a copy of their file would otherwise change."""
    if is_other_data or not saved.added:
        return dataset
    names = {model.id: model.name for model in saved.models}
    models = (
        model if model.names_by_class else replace(model, name=names.get(model.id, model.name))
        for model in dataset.models
    )
    return replace(dataset, models=tuple(models))


def saved_for_each(saved: tuple[SavedModel, ...], dataset: Dataset) -> list[SavedModel | None]:
    """Return what was saved for each of the dataset's models; in order, if all are renamed."""
    namesakes = _namesakes(saved, dataset)
    return list(saved) if not any(namesakes) and len(namesakes) == len(saved) else namesakes


def _namesakes(saved: tuple[SavedModel, ...], dataset: Dataset) -> list[SavedModel | None]:
    by_id, by_name = {old.id: old for old in saved}, {old.name: old for old in saved}
    pairs = zip(dataset.models, dataset.model_names(dataset.positive), strict=True)
    return [by_id.get(model.id) or by_name.get(name) for model, name in pairs]


def _matched(saved: tuple[SavedModel, ...], dataset: Dataset) -> list[SavedModel | None]:
    """Return what was saved for each model, or raise `Problem` if they cannot be paired."""
    matched = saved_for_each(saved, dataset)
    is_each_kept = sum(old is not None for old in matched) == len(saved)
    pairs = zip(matched, dataset.models, strict=True)
    if is_each_kept or all(old or model.is_hard for old, model in pairs):
        return matched
    text = _(
        "The analysis has thresholds for {saved}, not {found}.",
        saved=display.listing(saved_model.name for saved_model in saved),
        found=display.listing(dataset.model_names(dataset.positive)),
    )
    raise Problem(text)


def _on_same_rows(
    policies: ModelPolicies, saved: Saved, study: Study, is_to_revisit: bool
) -> ModelPolicies:
    """Return the policies with their fitted rows as the study now names them."""

    def renamed(fitted_on: Subset) -> Subset | None:
        if study.test and not saved.test and not study.main.dataset.split:
            return fitted_on.for_tuning(study.dataset)
        return fitted_on if is_to_revisit or _has_split(study.dataset, fitted_on) else None

    return policies.with_rows_renamed(renamed)


def _check_splits(saved: Saved, dataset: Dataset) -> None:
    """Refuse a split that the very data that was saved does not have."""
    for subset in saved.subsets:
        if not _has_split(dataset, subset):
            text = _(
                "The analysis refers to a split “{split}”, which {name} does not have.",
                split=subset.split,
                name=dataset.name,
            )
            raise Problem(text)


def _has_split(dataset: Dataset, subset: Subset) -> bool:
    return subset.split is None or bool(dataset.split and subset.split in dataset.split.names)
