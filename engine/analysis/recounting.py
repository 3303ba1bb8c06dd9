"""Keeping every threshold exact, where the rows were counted on a grid."""

from dataclasses import replace

from ..base import display
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.dataset import Dataset
from .settings import Settings


def inexact_thresholds(dataset: Dataset, settings: Settings) -> list[float]:
    """Return the thresholds, fitted or requested, that fall within a cell of their model's grid."""
    if dataset.counting is None:
        return []
    inexact = []
    for index, model in enumerate(dataset.models):
        for target, policy in settings.decision.models[index].by_target.items():
            numbers: list[object] = [
                policy.threshold,
                policy.rule_out and policy.rule_out.threshold,
            ]
            if spec := settings.requests.get((index, target)):
                numbers += [spec.threshold, spec.rule_out]
            sign = -1 if policy.lower_is_positive else 1
            inexact += [
                float(number)
                for number in numbers
                if isinstance(number, int | float)
                if model.grid and model.grid.cuts(sign).splits_a_cell(sign * number)
            ]
    return inexact


def recounted(dataset: Dataset, thresholds: list[float], progress: Progress) -> Dataset:
    """Return the dataset on a grid that has these thresholds among its edges too."""
    counting = dataset.counting
    assert counting
    if counting.again is None or set(thresholds) <= set(counting.needs.thresholds):
        text = _(
            "These counts cannot tell which rows reach {threshold}. Use a rounder threshold, or "
            "open the rows again.",
            threshold=display.in_full(thresholds[0]),
        )
        raise Problem(text)
    needs = replace(counting.needs, thresholds=(*counting.needs.thresholds, *thresholds))
    new = counting.again(needs, progress)
    by_row = "truth", "models", "columns", "sampling", "split", "folds", "counting", "dropped_rows"
    return replace(dataset, **{name: getattr(new, name) for name in by_row})
