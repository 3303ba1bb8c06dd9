"""The scale check, for each way in which a threshold comes to meet other scores."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..analysis.decision import Decision, Target
from ..base.errors import Problem
from ..base.files import sha256_of
from ..base.progress import Progress
from ..dataset.dataset import Dataset
from .restoring import saved_for_each
from .saved import Saved
from .score_ranges import Baseline, ScoreRange, range_of, scale_mismatch
from .sources import Sources, Unread, read_study
from .study import Study


def against_saved(
    saved: Saved, dataset: Dataset, is_new_data: bool, progress: Progress
) -> Iterator[str]:
    """Yield a message for each model whose scores do not suit its saved policies."""
    decision, recovered = Decision.initial(dataset), {}
    if decision.is_by_top_score and not is_new_data:
        return
    if is_new_data and decision.positive and not any(model.scores for model in saved.models):
        recovered = _from_first_data(saved, progress)
    for model, old in zip(dataset.models, saved_for_each(saved.models, dataset), strict=True):
        is_other_column = old is not None and old.id not in (None, model.id)
        if old and (is_new_data or is_other_column):
            old = replace(old, scores=old.scores or recovered.get(old.name))
            if text := scale_mismatch(saved.baselines(old, decision), model, dataset):
                yield text


def against_dataset(earlier: Dataset, dataset: Dataset, decision: Decision) -> Iterator[str]:
    """Yield a message for each model whose scores are on another scale than in `earlier`."""
    shared = set[Target](earlier.classes).intersection(dataset.classes)
    targets = [target for target in decision.shipped_targets if target in shared]
    known = {model.id: model for model in earlier.models}
    for model in dataset.models:
        if (old := known.get(model.id, model)) is not model:
            baselines = {target: Baseline(range_of(old, earlier, target)) for target in targets}
            if text := scale_mismatch(baselines, model, dataset):
                yield text


def against_test_rows(study: Study, decision: Decision) -> Iterable[str]:
    return against_dataset(study.main.dataset, study.test.dataset, decision) if study.test else ()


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
        if saved_model and dataset.positive
    }
