"""The scale check, for each way in which a threshold comes to meet other scores."""

from collections.abc import Iterable, Iterator

from ..analysis.decision import Decision
from ..dataset.dataset import Dataset
from ..sections.batch.scales import scale_mismatch
from ..sections.batch.summary import Summary, summarise_scores
from .restoring import saved_for_each
from .saved import Saved
from .study import Study


def against_saved(saved: Saved, dataset: Dataset, is_new_data: bool) -> Iterator[str]:
    """Yield a message for each model whose scores do not suit its saved policies."""
    decision = Decision.initial(dataset)
    if decision.is_by_top_score and not is_new_data:
        return
    for model, old in zip(dataset.models, saved_for_each(saved.models, dataset), strict=True):
        is_other_column = old is not None and old.id not in (None, model.id)
        if old and (is_new_data or is_other_column) and old.minds_scale(decision):
            yield from filter(None, [old.mismatch(decision, model, dataset)])


def against_dataset(earlier: Dataset, dataset: Dataset, decision: Decision) -> Iterator[str]:
    """Yield a message for each model whose scores are on another scale than in `earlier`."""
    targets = [name for name in decision.shipped_targets if name and name in earlier.classes]
    known = {model.id: model for model in earlier.models}
    for model in dataset.models:
        if (old := known.get(model.id, model)) is not model:
            summary = Summary(0, old.scale, summarise_scores(earlier, old, targets))
            if text := scale_mismatch(summary, {}, model, dataset):
                yield text


def against_test_rows(study: Study, decision: Decision) -> Iterable[str]:
    return against_dataset(study.main.dataset, study.test.dataset, decision) if study.test else ()
