"""The confidence that a model must have in its top class: setting it, and finding it by a rule."""

from dataclasses import replace

import numpy as np

from ..base import display
from ..base.arrays import Floats, Ints, pick
from ..base.errors import Problem
from ..base.translation import _
from ..dataset.dataset import Task
from ..dataset.model import Model
from ..decisions.confidence_rules import ConfidenceRule
from ..metrics.abstention import Confidences
from ..metrics.scales import ScoreScale
from .evaluation import OneVsRest
from .policy import Abstaining, Policy
from .settings import Settings
from .tuning import chosen_on

_TOPS = {ScoreScale.PROBABILITY: 1, ScoreScale.PERCENT: 100}


def top_scores(model: Model, rows: Ints | None) -> Floats:
    """The confidence of each of those rows."""
    if model.is_hard:
        raise Problem(_("Hard predictions have no confidence to abstain under."))
    first, *others = model.by_class.values()
    best = pick(first, rows).astype(float)
    for scores in others:
        np.maximum(best, pick(scores, rows), out=best)
    return best


def confidences_of(sample: OneVsRest, predicted: Ints | None = None) -> Confidences:
    """`predicted` are the top classes of its rows, if they are known already."""
    dataset, sampling = sample.dataset, sample.sampling
    scores = top_scores(sample.model, sample.rows)
    if predicted is None:
        predicted = sample.model.on_rows(sample.rows).winners()
    true = pick(dataset.truth, sample.rows)
    return Confidences.of(
        len(dataset.classes), true, predicted, scores, sampling.weights, sampling.shared_clusters
    )


def abstaining(policy: Policy, wanted: float | ConfidenceRule | None) -> Policy:
    """Under that confidence, or the one that the rule is yet to find; with `None`, never."""
    if isinstance(wanted, ConfidenceRule):
        return replace(policy, abstaining=Abstaining(None, wanted))
    return replace(policy, abstaining=None if wanted is None else Abstaining(wanted))


def check_on_scale(least: float, model: Model) -> None:
    """Refuse 90 for 0.9, which would abstain on everything."""
    top = _TOPS.get(model.scale)
    if top and not 0 <= least <= top:
        text = _(
            "The confidences of {model} lie between 0 and {top}, and {value} does not.",
            model=model.name,
            top=top,
            value=display.in_full(least),
        )
        raise Problem(text)


def with_abstention(
    settings: Settings, models: tuple[Model, ...], wanted: float | ConfidenceRule
) -> Settings:
    """For every model that has scores."""
    if settings.task is not Task.MULTICLASS:
        raise Problem(_("Abstaining is for three or more classes, judged all at once."))
    if all(model.is_hard for model in models):
        raise Problem(_("Hard predictions have no confidence to abstain under."))
    for place, model in enumerate(models):
        if model.is_hard:
            continue
        if not isinstance(wanted, ConfidenceRule):
            check_on_scale(wanted, model)
        settings = settings.with_policy(abstaining(settings.policies[place], wanted), place)
    return settings


def with_confidence(policy: Policy, sample: OneVsRest, settings: Settings) -> Policy:
    """With the least confidence that its rule finds, if that is still open."""
    rule = policy.confidence_rule
    if rule is None or policy.least_confidence is not None:
        return policy
    subset = settings.subset.for_tuning(sample.dataset)
    least = chosen_on(
        lambda own: rule.choose(confidences_of(own).ranking), sample, subset, settings
    )
    return replace(policy, abstaining=Abstaining(least, rule, subset))
