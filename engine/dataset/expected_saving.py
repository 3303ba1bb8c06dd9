"""A model that is derived from another: what flagging each row is expected to save."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..base.arrays import Amount, Floats
from ..base.errors import Problem
from ..base.spelling import unused_name
from ..base.translation import _
from .columns import Columns
from .costs import costs_in, why_no_costs
from .dataset import Dataset
from .formulas import Saving
from .model import Model

SAVING = "saving"
"""The model's name. Programs ask for it, so it is not translated."""


def expected_savings(saving: Saving, scores: Floats, columns: Columns) -> Floats:
    """Return each row's expected saving; NaN where it lacks a score or a cost."""
    with np.errstate(invalid="ignore"):
        risk = saving.calibrator.probabilities(scores) if saving.calibrator else scores
        miss, alarm = _cost(saving.cost_fn, columns), _cost(saving.cost_fp, columns)
        return np.asarray(risk * miss - (1 - risk) * alarm)


def _cost(cost: float | str, columns: Columns) -> Amount:
    return costs_in(columns, cost) if isinstance(cost, str) else cost


def savings_in(dataset: Dataset) -> list[Saving]:
    return [model.saving for model in dataset.models if model.saving]


def with_savings(dataset: Dataset, savings: Iterable[Saving]) -> Dataset:
    """Return the dataset led by a model for each saving, in place of any that it had.

    A saving is passed over if its model or its class is gone.
    """
    models = [model for model in dataset.models if not model.saving]
    by_id, derived = {model.id: model for model in models}, list[Model]()
    for saving in savings:
        base = by_id.get(saving.model, models[0] if len(models) == 1 else None)
        if base is None or base.is_hard or saving.positive not in dataset.classes:
            continue
        dataset.check_has_rows()
        positive = dataset.classes.index(saving.positive)
        for column in saving.columns:
            _check_known_beforehand(dataset, base, column, positive)
        name = SAVING if len(models) == 1 else f"{SAVING} {base.name_for(positive)}"
        derived.append(
            Model(
                f"{SAVING}:{saving.model}",
                unused_name(name, dataset.model_names(dataset.positive)[-len(models) :]),
                expected_savings(saving, base.scores_for(positive), dataset.columns),
                saving=replace(saving, model=base.id),
            )
        )
    if not derived and len(models) == len(dataset.models):
        return dataset
    return dataset.with_derived((*derived, *models))


def _check_known_beforehand(dataset: Dataset, base: Model, column: str, positive: int) -> None:
    """Refuse a cost that only one class has, since ranking by it would read the truth."""
    costs, names = costs_in(dataset.columns, column), dataset.class_names(positive)
    classes = dataset.is_of(positive), dataset.is_not_of(positive)
    advice = _("To rank by saving, each row needs its cost before its truth is known.")
    free_shares = []
    for members, name in zip(classes, names, strict=True):
        members = members if base.covered is None else members & base.covered
        if len(lacking := np.flatnonzero(members & np.isnan(costs))):
            raise Problem(f"{advice} {why_no_costs(dataset.columns, column, lacking, name)}")
        free_shares += [np.mean(costs[members] == 0)] if members.any() else []
    if free_shares and max(free_shares) > 0.95 and min(free_shares) < 0.5:
        name = names[int(np.argmax(free_shares))]
        text = _("“{column}” is zero for nearly all of “{name}” alone.", column=column, name=name)
        raise Problem(f"{advice} {text}")
