"""What becomes of fitted policies on data that is not, byte for byte, what they were fitted on.

On the same rows, edited, they are still fitted on those rows: a threshold stays and its metrics
allow for the tuning, and a calibrator is fitted again and judged out of fold. On other rows they
are frozen.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ..analysis.calibrating import CalibrationRows
from ..analysis.combining import with_formula
from ..analysis.decision import Decision, ModelPolicies, Target
from ..analysis.one_vs_rest import OneVsRest, within
from ..analysis.policy import Recalibration
from ..analysis.remerging import remerged
from ..analysis.settings import Settings
from ..base import display
from ..base.arrays import Floats, Mask
from ..base.errors import Problem
from ..base.progress import Progress
from ..base.translation import _
from ..dataset.combination import combined_scores
from ..dataset.dataset import Dataset
from ..dataset.formulas import Combination
from ..dataset.model import Model
from ..dataset.roles import Role
from ..dataset.subset import Subset
from .fingerprints import LIKELY, SURE, FitFingerprint, are_tied
from .study import Study

_SOME, _MOST = 0.05, 0.8
"""Shares of the rows at hand that were fitted on. The data's own file is taken to be edited if it
has some; another file, which was offered as new data, only if they are most of it."""


def fingerprint_of(dataset: Dataset, decision: Decision, model: int) -> FitFingerprint | None:
    """Return the fingerprint of the rows that the model's policies were fitted on, if any."""
    subsets, target = set(decision.models[model].fitted_subsets), decision.main_target
    if dataset.counting or not subsets:  # any batch's cells have much the same means
        return None
    return FitFingerprint.of(target, *_scores(dataset, model, target, subsets))


def formula_fingerprint(study: Study, model: Model) -> FitFingerprint | None:
    """Return the fingerprint of the rows that a combination was fitted on, by its own formula."""
    if not (model.combination and model.fit):
        return None
    scores = combined_scores(model.combination, study.dataset.columns, study.decimal_mark)
    return FitFingerprint.of(model.combination.positive, scores[model.fit.rows])


def with_saved_formula(
    study: Study, formula: Combination, fingerprint: FitFingerprint | None, progress: Progress
) -> Study:
    """Return the study with a saved formula; or with a new fit, if the formula saw these rows."""
    dataset = with_formula(study.dataset, formula, study.decimal_mark)
    share = _share(fingerprint, dataset, -1, {Subset.headline(dataset)}) or 0
    if share >= _MOST:
        terms = tuple(predictor.term for predictor in formula.predictors)
        main = replace(study.main, choices=replace(study.main.choices, combine=terms))
        return replace(study, main=main).combined(progress)
    notes = (_describe_overlap(share, dataset.models[-1].name),) if share >= _SOME else ()
    return replace(study, dataset=replace(dataset, notes=(*notes, *dataset.notes)))


def _describe_overlap(share: float, model: str) -> str:
    return _(
        "About {share} of these rows are among those that {model} was tuned or recalibrated on. "
        "They are judged as new rows, which flatters it.",
        share=display.stated_percent(round(share * 20) / 20),
        model=model,
    )


def _describe_likeness(model: str) -> str:
    return _(
        "The counts of these rows are nearly those that {model} was tuned on. They may be "
        "the same rows, so its intervals allow for the tuning.",
        model=model,
    )


def revisited(
    dataset: Dataset,
    settings: Settings,
    fingerprints: Sequence[FitFingerprint | None],
    is_same_file: bool,
    progress: Progress,
) -> tuple[Dataset, Settings]:
    """Return the settings with each model's policies refitted or frozen, and notes on that.

    The policies name the rows that they were fitted on in the earlier data, of which each model
    has a fingerprint. The notes are added to the dataset.
    """
    dataset = remerged(dataset, settings)
    notes, refitted, models, names = [], [], [], dataset.model_names(dataset.positive)
    for model, before in enumerate(settings.decision.models):
        fingerprint = fingerprints[model]
        subsets = {subset for subset in before.fitted_subsets if _if_named(dataset, subset)}
        share = _share(fingerprint, dataset, model, subsets) if subsets else 0
        # A wrong guess only widens a threshold's intervals, but would replace a calibrator.
        if share is None and not (is_same_file or before.recalibrations):
            share = _share(fingerprint, dataset, model, subsets, LIKELY) or 0
            notes += [_describe_likeness(names[model])] if share >= _MOST else []
        is_edited = is_same_file if share is None else share >= (_SOME if is_same_file else _MOST)
        kept = before.with_rows_renamed(
            partial(_if_named, dataset) if is_edited else lambda _rows: None
        )
        after = _with_calibrators_refitted(kept, dataset, model, progress)
        fits = zip(before.recalibrations, after.recalibrations, strict=True)
        if any(old.calibrator != new.calibrator for old, new in fits):
            refitted.append(names[model])
        is_frozen = len(after.fitted_subsets) < len(before.fitted_subsets)
        share = is_frozen and _share(fingerprint, dataset, model, {settings.subset})
        if share and share >= _SOME:
            notes.append(_describe_overlap(share, names[model]))
        models.append(after)
    if refitted:
        text = _(
            "The calibrator of {model} was fitted again, on the rows as they are now. A saved "
            "analysis keeps the earlier one until it is saved again.",
            model=display.listing(refitted),
        )
        notes.insert(0, text)
    settings = settings.with_policies(models)
    return replace(dataset, notes=(*notes, *dataset.notes)) if notes else dataset, settings


def _with_calibrators_refitted(
    policies: ModelPolicies, dataset: Dataset, model: int, progress: Progress
) -> ModelPolicies:
    """Refit each calibrator on its rows as they are now, or freeze it if too few are left."""
    why_unsuited = Decision.initial(dataset).why_unsuited

    def refit(old: Recalibration | None, target: Target, is_lower: bool) -> Recalibration | None:
        if old is None or old.fitted_on is None:
            return old
        index = dataset.classes.index(target) if target else 0
        prevalence = old.calibrator.prevalence
        whole = OneVsRest(dataset, dataset.models[model], index, is_lower, None)
        with suppress(Problem):
            rows = CalibrationRows(whole.on(old.fitted_on.rows(dataset)), target)
            if not (why_unsuited(old.method, target) or rows.why_not(old.method, prevalence)):
                progress(_("Recalibrating"), None)
                return rows.recalibration(old.method, old.fitted_on, prevalence, progress)
        return replace(old, fitted_on=None)

    by_target = {
        name: replace(old, recalibration=refit(old.recalibration, name, old.lower_is_positive))
        for name, old in policies.by_target.items()
    }
    return ModelPolicies(by_target, refit(policies.temperature, None, False), policies.abstaining)


def _if_named(dataset: Dataset, subset: Subset) -> Subset | None:
    """Return the subset, unless its split or a column is gone or it would take in training rows."""
    names = dataset.split.names if dataset.split else (None,)
    has_columns = all(condition.column in dataset.columns.names for condition in subset.filters)
    return subset if subset.split in names and has_columns else None


def _share(
    fingerprint: FitFingerprint | None,
    dataset: Dataset,
    model: int,
    subsets: set[Subset],
    risk: float = SURE,
) -> float | None:
    if fingerprint is None or dataset.counting:
        return None
    with suppress(Problem):  # a filter no longer suits its column
        if fingerprint.of_class in dataset.classes:
            scores, is_positive = _scores(dataset, model, fingerprint.of_class, subsets)
            return fingerprint.share_of(scores, is_positive, risk)
    return 0


def _scores(dataset: Dataset, model: int, target: str, subsets: set[Subset]) -> tuple[Floats, Mask]:
    """Return the scores and truth of the subsets' labelled rows, in the order of any id."""
    members = np.zeros(len(dataset), bool)
    for subset in subsets:
        rows = within(subset.rows(dataset), dataset.labelled)
        members[slice(None) if rows is None else rows] = True
    rows = np.flatnonzero(members)
    scores = dataset.models[model].scores_for(dataset.classes.index(target), rows)
    ids = [c.name for c in dataset.roles if c.role is Role.ID and c.name in dataset.columns.names]
    if ids and are_tied(scores):  # only then does the order matter, and the ids may be slow to read
        order = dataset.columns.cells(ids[0], rows).arg_sort().to_numpy()
        scores, rows = scores[order], rows[order]
    return scores, dataset.is_of(dataset.classes.index(target), rows)
