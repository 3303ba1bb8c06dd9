"""What becomes of fitted policies on data that is not, byte for byte, what they were fitted on.

On the same rows, edited, they are still fitted on those rows: a threshold stays and its figures
allow for the tuning, and a calibrator is fitted again and judged out of fold. On other rows they
are frozen.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ..analysis.evaluation import OneVsRest
from ..analysis.policy import Policy, Recalibration
from ..analysis.recalibration import with_calibrator
from ..analysis.settings import Settings
from ..base import display
from ..base.arrays import Floats
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.dataset import Dataset, Task
from ..dataset.subset import Subset
from .fingerprints import FitFingerprint

_SOME, _MOST = 0.05, 0.8
"""Shares of the rows at hand that were fitted on. The data's own file is taken to be edited if it
has some; another file, which was offered as new data, only if they are most of it."""


def fitted_subsets(policies: Iterable[Policy]) -> list[Subset]:
    """One for each threshold or calibrator that was fitted on rows of this dataset."""
    parts = (
        part
        for one in policies
        for part in (one, one.rule_out, one.recalibration, one.set_aside, one.abstaining)
    )
    return [part.fitted_on for part in parts if part and part.fitted_on]


def _policies_of(settings: Settings, model: int) -> list[Policy]:
    return [own[model] for own in settings.by_target.values()]


def trace_of(dataset: Dataset, settings: Settings, model: int) -> FitFingerprint | None:
    """`None` if nothing of that model's was fitted on these rows."""
    subsets = set(fitted_subsets(_policies_of(settings, model)))
    if not subsets:
        return None
    return FitFingerprint.of(settings.positive, _scores(dataset, model, settings.positive, subsets))


def revisited(
    dataset: Dataset,
    settings: Settings,
    traces: Sequence[FitFingerprint | None],
    is_own_file: bool,
    progress: Progress,
) -> tuple[Dataset, Settings]:
    """The policies name the rows that they were fitted on in the earlier data, of which each
    model has a trace. The dataset comes back with notes on what that means here."""
    notes, refitted, names = [], [], dataset.model_names(dataset.positive)
    policies = {target: list(own) for target, own in settings.by_target.items()}
    for model, trace in enumerate(traces):
        before = _policies_of(settings, model)
        subsets = {one for one in fitted_subsets(before) if _if_named(dataset, one)}
        share = _share(trace, dataset, model, subsets) if subsets else 0
        is_edited = is_own_file if share is None else share >= (_SOME if is_own_file else _MOST)
        for target, own in policies.items():
            policy = own[model] if is_edited else own[model].for_other_rows()
            policy = policy.with_rows_renamed(partial(_if_named, dataset))
            refit = partial(_refitted, dataset, settings, model, target, policy, progress)
            own[model] = replace(
                policy, recalibration=refit(policy.recalibration), set_aside=refit(policy.set_aside)
            )
        after = [own[model] for own in policies.values()]
        if _calibrators(after) != _calibrators(before):
            refitted.append(names[model])
        if len(fitted_subsets(after)) < len(fitted_subsets(before)):
            notes += _warn_of_old_rows(trace, dataset, model, settings.subset)
    if refitted:
        text = _(
            "The calibrator of {model} was fitted again, on the rows as they are now. A saved "
            "analysis keeps the earlier one until it is saved again.",
            model=display.listing(refitted),
        )
        notes.insert(0, text)
    settings = settings.with_policies_of({name: tuple(own) for name, own in policies.items()})
    return replace(dataset, notes=(*notes, *dataset.notes)) if notes else dataset, settings


def _warn_of_old_rows(
    trace: FitFingerprint | None, dataset: Dataset, model: int, judged: Subset
) -> list[str]:
    share = _share(trace, dataset, model, {judged})
    if share is None or share < _SOME:
        return []
    text = _(
        "About {share} of these rows are among those that {model} was tuned or recalibrated on. "
        "They are judged as new rows, which flatters it.",
        share=display.stated_percent(round(share * 20) / 20),
        model=dataset.model_names(dataset.positive)[model],
    )
    return [text]


def _refitted(
    dataset: Dataset,
    settings: Settings,
    model: int,
    target: str,
    policy: Policy,
    progress: Progress,
    old: Recalibration | None,
) -> Recalibration | None:
    """Frozen, if too little is left of its rows to fit it on."""
    if old is None or old.fitted_on is None or old.calibrator is None:
        return old
    has_all_classes = dataset.has_many_classes or settings.task is Task.MULTICLASS
    own = replace(
        settings,
        task=Task.MULTICLASS if has_all_classes and old.method == "temperature" else Task.BINARY,
        subset=old.fitted_on,
        conditions=replace(settings.conditions, prevalence=old.calibrator.prevalence),
    )
    place = dataset.classes.index(target)
    whole = OneVsRest(dataset, dataset.models[model], place, policy.lower_is_positive, None)
    wanted = Policy(recalibration=replace(old, calibrator=None))
    try:
        sample = whole.on(old.fitted_on.rows(dataset))
        return with_calibrator(wanted, sample, own, progress).recalibration
    except Problem:
        return replace(old, fitted_on=None)


def _calibrators(policies: list[Policy]) -> list[object]:
    return [
        fit and fit.calibrator for one in policies for fit in (one.recalibration, one.set_aside)
    ]


def _if_named(dataset: Dataset, subset: Subset) -> Subset | None:
    """`None` if its split or a column is gone, or if it would now take in training rows."""
    names = dataset.split.names if dataset.split else (None,)
    has_columns = all(one.column in dataset.columns.names for one in subset.filters)
    return subset if subset.split in names and has_columns else None


def _share(
    trace: FitFingerprint | None, dataset: Dataset, model: int, subsets: set[Subset]
) -> float | None:
    if trace is None:
        return None
    with suppress(Problem):  # a filter no longer suits its column
        if trace.of_class in dataset.classes:
            return trace.share_of(_scores(dataset, model, trace.of_class, subsets))
    return 0


def _scores(dataset: Dataset, model: int, of_class: str, subsets: set[Subset]) -> Floats:
    """Of the rows that are in any of the subsets."""
    members = np.zeros(len(dataset), bool)
    for subset in subsets:
        rows = subset.rows(dataset)
        members[slice(None) if rows is None else rows] = True
    return dataset.models[model].scores_for(dataset.classes.index(of_class))[members]
