"""Keeping merged records in step with the positive class and the models' directions."""

from dataclasses import replace

from ..base.errors import Problem
from ..base.translation import _
from ..dataset.combine import on_rows
from ..dataset.dataset import Dataset
from ..dataset.expected_saving import savings_in, with_savings
from ..dataset.merging import merged
from .combining import with_combination, with_formula
from .settings import Settings


def remerged(dataset: Dataset, settings: Settings) -> Dataset:
    """Return merged records as the settings' positive class and directions call for."""
    if not (old := dataset.merging) or old.how == "first" or dataset.has_many_classes:
        return dataset
    positive, last = settings.decision.positive, dataset.models[-1]
    lower = {dataset.models[i].id for i, target in settings.reversed_targets if target == positive}
    lower &= {model.id for model in dataset.read_models if old.how == "highest"}
    if positive == old.positive and lower == old.lower:
        return dataset
    if dataset.strata:
        raise Problem(_("Merged records with an estimate keep their class and their directions."))
    new = merged(replace(old, positive=positive, lower=frozenset(lower)))
    if (rows := dataset.columns.rows) is not None:  # follow-up has left some out
        new = on_rows(new, rows)
    truth = dataset.truth if dataset.follow_up else new.truth
    new = replace(dataset, truth=truth, models=new.models, columns=new.columns, merging=new.merging)
    if last.combination and last.fit:
        new = with_combination(new, [term.term for term in last.combination.predictors], old.mark)
    elif last.combination:
        new = with_formula(new, last.combination, old.mark)
    return with_savings(new, savings_in(dataset))
