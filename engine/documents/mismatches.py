"""The scale check, for each way in which a threshold comes to meet other scores."""

from collections.abc import Iterator

from ..base.errors import Problem
from ..base.files import sha256_of
from ..base.progress import Progress
from ..dataset.dataset import Dataset
from .restoring import saved_for_each
from .saved import Saved
from .saved_models import SavedModel
from .score_ranges import ScoreRange, labels_mismatch, range_of, scale_mismatch, top_mismatch
from .sources import Sources, Unread, read_study


def against_saved(
    saved: Saved, dataset: Dataset, is_new_data: bool, progress: Progress
) -> Iterator[str]:
    """A sentence for each model whose scores do not suit its saved threshold."""
    if saved.is_multilabel:
        yield from _against_labels(saved, dataset, is_new_data)
        return
    if dataset.positive is None:
        yield from _against_top_scores(saved, dataset) if is_new_data else ()
        return
    recovered: dict[str, ScoreRange | None] = {}
    if is_new_data and not any(model.scores for model in saved.models):
        recovered = _from_first_data(saved, progress)
    for model, saved_model in zip(
        dataset.models, saved_for_each(saved.models, dataset), strict=True
    ):
        if saved_model is None or not (is_new_data or _is_other_column(saved_model, model.id)):
            continue
        if saved.target and dataset.has_many_classes:
            saved_model = saved_model.by_target(saved.target).get(dataset.positive)
            if saved_model is None:  # nothing was saved for this class
                continue
        earlier = saved_model.scores or recovered.get(saved_model.name)
        if text := scale_mismatch(
            earlier, float(saved_model.threshold), model, dataset, dataset.positive
        ):
            yield text


def _against_labels(saved: Saved, dataset: Dataset, is_new_data: bool) -> Iterator[str]:
    for model, saved_model in zip(
        dataset.models, saved_for_each(saved.models, dataset), strict=True
    ):
        if saved_model is None or not (is_new_data or _is_other_column(saved_model, model.id)):
            continue
        if text := labels_mismatch(saved_model.ranges(saved.classes), model, dataset):
            yield text


def _against_top_scores(saved: Saved, dataset: Dataset) -> Iterator[str]:
    """Check the top scores. The top class is the same on any scale, but its confidence is not."""
    for model, saved_model in zip(
        dataset.models, saved_for_each(saved.models, dataset), strict=True
    ):
        minds_scale = saved_model and (
            saved_model.least_confidence is not None or saved_model.recalibration
        )
        if (
            saved_model
            and minds_scale
            and (text := top_mismatch(saved_model.top_scores, model, dataset))
        ):
            yield text


def against_dataset(earlier: Dataset, dataset: Dataset, positive: str | None) -> Iterator[str]:
    """Yield a sentence for each model whose scores are on another scale than in `earlier`."""
    are_labels = earlier.is_multilabel and dataset.is_multilabel
    if not are_labels and (positive not in earlier.classes or positive not in dataset.classes):
        return
    known = {model.id: model for model in earlier.models}
    for model in dataset.models:
        old = known.get(model.id)
        if old is None or old is model:
            continue
        if are_labels:
            ranges = {name: range_of(old, earlier, name) for name in earlier.classes}
            text = labels_mismatch(ranges, model, dataset)
        else:
            text = scale_mismatch(range_of(old, earlier, positive), None, model, dataset, positive)
        if text:
            yield text


def _is_other_column(saved: SavedModel, model_id: str) -> bool:
    return saved.id is not None and saved.id != model_id


def _from_first_data(saved: Saved, progress: Progress) -> dict[str, ScoreRange | None]:
    """Return each model's range by name, from the saved file's data if that is unchanged."""
    try:
        if sha256_of(saved.main.path) != saved.main.sha256:
            return {}
        added = tuple(Unread(table.path, table.choices) for table in saved.added)
        sources = Sources(Unread(saved.main.path, saved.main.choices), None, added)
        dataset = read_study(sources, progress).dataset
    except (OSError, Problem):
        return {}
    pairs = zip(saved_for_each(saved.models, dataset), dataset.models, strict=True)
    return {
        saved_model.name: range_of(model, dataset, dataset.positive)
        for saved_model, model in pairs
        if saved_model
    }
