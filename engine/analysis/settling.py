"""Finding whatever the policies leave open, for every model and every class or label."""

from contextlib import suppress
from dataclasses import replace

from ..base.errors import Problem
from ..base.progress import Progress, silent
from ..base.translation import _
from ..dataset.dataset import Task
from ..dataset.subset import Subset
from .confidence import with_confidence
from .evaluation import Evaluation, OneVsRest
from .policy import Policy, Unmet
from .recalibration import with_calibrator
from .settings import Settings
from .tuning import with_threshold

HARD = Policy(0.5)
"""Hard predictions are scores of 0 and 1, which have only one reading."""


def settled(evaluation: Evaluation, settings: Settings, progress: Progress) -> Settings:
    """All labels are settled; of many classes, the one on show and those that have policies."""
    dataset = evaluation.dataset
    targets = {
        name: place
        for place, name in enumerate(dataset.classes)
        if dataset.is_multilabel or name == settings.positive or name in settings.others
    }
    of_one = replace(settings, task=Task.BINARY)
    found: dict[str, list[Policy]] = {name: [] for name in targets}
    steps, doing = len(targets) * len(dataset.models), _("Sorting the scores")
    for model in range(len(dataset.models)):
        failures = []
        for done, (name, place) in enumerate(targets.items(), model * len(targets)):
            progress(doing, done / steps)
            sample, policy = evaluation.sample_of(model, place), settings.policies_of(name)[model]
            is_on_show = name == settings.positive
            if is_on_show:
                _prepare_areas(sample, settings)
            if is_on_show or settings.task is Task.MULTILABEL:
                sample.ranking  # noqa: B018  remembered, as the costs are
                sample.row_costs(settings.conditions)
            try:
                own = settings if is_on_show else of_one
                found[name].append(settle(policy, sample, own, progress))
            except Problem as problem:
                is_clear = is_on_show and settings.task is not Task.MULTILABEL
                raise _naming(problem, evaluation, model, None if is_clear else name) from None
            if policy.fallback and (unmet := found[name][-1].unmet) and unmet is not policy.unmet:
                failures.append((name, unmet))
        if len(failures) == max(len(settings.targets), 1):  # there is no rest to carry on for
            name, unmet = failures[0]
            raise _naming(Problem(unmet.reason), evaluation, model, name)
    return settings.with_policies_of({name: tuple(own) for name, own in found.items()})


def settle(
    policy: Policy, sample: OneVsRest, settings: Settings, progress: Progress = silent
) -> Policy:
    """Raises `Problem` if something cannot be found and the policy has nothing to fall back on."""
    if sample.model.is_hard:
        return HARD
    earlier = policy.fallback
    if earlier is None:
        policy = with_threshold(with_confidence(policy, sample, settings), sample, settings)
        return with_calibrator(policy, sample, settings, progress)
    policy = with_confidence(replace(policy, fallback=None), sample, settings)
    try:
        policy = with_threshold(policy, sample, settings)
    except Problem as problem:
        policy = _with_earlier_thresholds(policy, earlier, sample, settings, str(problem))
    try:
        return with_calibrator(policy, sample, settings, progress)
    except Problem as problem:
        return replace(policy, recalibration=None, unmet=policy.unmet or Unmet(str(problem)))


def _with_earlier_thresholds(
    policy: Policy, earlier: Policy, sample: OneVsRest, settings: Settings, reason: str
) -> Policy:
    """The rule-out threshold alone gives way, if that is enough."""
    earlier = earlier.facing(policy.lower_is_positive)
    out = earlier.rule_out if earlier.rule_out and earlier.rule_out.threshold is not None else None
    rule = policy.rule if policy.threshold is None else None
    kept = replace(policy, threshold=earlier.threshold, rule=None, fitted_on=None)
    if earlier.threshold is not None:
        kept = replace(kept, rule=earlier.rule, fitted_on=earlier.fitted_on)
    unmet_rule = Unmet(reason, rule, policy.fitted_on or _tuning_rows(sample, settings))
    attempts = replace(policy, rule_out=out, unmet=Unmet(reason)), replace(kept, unmet=unmet_rule)
    for attempt in attempts if policy.rule_out else ():
        with suppress(Problem):
            return with_threshold(attempt, sample, settings)
    return with_threshold(replace(kept, rule_out=out, unmet=unmet_rule), sample, settings)


def _tuning_rows(sample: OneVsRest, settings: Settings) -> Subset | None:
    with suppress(Problem):
        return settings.subset.for_tuning(sample.dataset)
    return None


def _prepare_areas(sample: OneVsRest, settings: Settings) -> None:
    """These are remembered, so that no drawing waits for them."""
    sample.ranking.roc_auc_variance  # noqa: B018
    sample.ranking.average_precision_in(settings.conditions)
    if settings.partial_fpr is not None:
        sample.ranking.partial_roc_auc(settings.partial_fpr)


def _naming(problem: Problem, evaluation: Evaluation, model: int, target: str | None) -> Problem:
    names = [evaluation.model_names[model]] if len(evaluation.samples) > 1 else []
    names += [] if target is None else [target]
    return Problem(": ".join((*names, str(problem)))) if names else problem
