"""The steps that settle the classes, and what each score and prediction says of them."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ...base.arrays import Mask
from ...base.errors import Problem
from ...base.translation import _
from ..classes import Classes
from ..layouts import confidence
from ..schema import ModelColumns
from . import classes, matching
from .draft import Draft


def find_classes(draft: Draft) -> None:
    parsed, models = draft.parsed, draft.schema.models
    scored = {name for model in models for name in model.by_class}
    predicted = [parsed.classes(model.prediction) for model in models if model.prediction]
    names: set[str] = set()
    draft.settle(gaps=frozenset({""}))
    if draft.schema.label:
        label = parsed.classes(draft.schema.label)
        draft.settle(gaps=classes.settle_gaps(label, predicted, scored, draft.choices))
    usable = _usable_rows(draft)
    if draft.schema.label:
        names = classes.true_classes(label, usable, scored, draft.choices)
    true = draft.among_known(names)
    names = set(true.names)
    settled = []
    for model in models:
        if not model.scores:
            model, others = _with_meanings(draft, _with_signs(draft, model, true), usable, true)
            names |= others
        settled.append(model)
    draft.settle(models=tuple(settled))
    names |= {name for name in scored if true.place(name, bool(draft.beside)) is None}
    draft.settle(classes=classes.at_least_two(names, draft.choices.positive).names)


def _with_signs(draft: Draft, model: ModelColumns, true: Classes) -> ModelColumns:
    assert model.prediction
    column = draft.parsed.classes(model.prediction)
    return replace(model, meanings=matching.settle_signs(column, true, draft.choices))


def _with_meanings(
    draft: Draft, model: ModelColumns, rows: Mask | None, true: Classes
) -> tuple[ModelColumns, set[str]]:
    """Also gives the predictions that are never true and stay as classes of their own."""
    assert model.prediction
    others = _only_predicted(draft, model, rows, true)
    # Among three classes, nothing else would tell that "positive" stands for "yes".
    places = {name: true.place(name) for name in draft.parsed.classes(model.prediction).names}
    meanings = {name: true.names[at] for name, at in places.items() if at is not None}
    is_skipped = draft.choices.abstentions == "skip" and draft.schema.label is not None
    meanings |= {**model.meanings, **{name: "" if is_skipped else name for name in others}}
    if others and len(true.names) == 2 and draft.choices.abstentions is None:
        note = classes.third_outcome_note(model.name, others)
        notes = tuple(dict.fromkeys((*draft.schema.notes, note)))
        draft.settle(notes=notes, has_third_outcome=True)
    return replace(model, meanings=meanings), set() if is_skipped else others


def _only_predicted(
    draft: Draft, model: ModelColumns, rows: Mask | None, true: Classes
) -> set[str]:
    assert model.prediction
    column = draft.parsed.classes(model.prediction).renamed(model.meanings)
    return classes.only_predicted(column, set(column.present(rows)) - draft.schema.gaps, true)


def _usable_rows(draft: Draft) -> Mask | None:
    """Those with a label, a weight and some model's answer; `None` for all."""
    parsed, schema = draft.parsed, draft.schema

    def unanswered(model: ModelColumns) -> Mask:
        if model.prediction and not model.scores:
            return parsed.classes(model.prediction).rows_of(schema.gaps)
        return reduce(np.logical_or, (np.isnan(parsed.numbers(c)) for c in model.scores))

    combine = np.logical_or if draft.choices.shared_rows else np.logical_and
    unusable = reduce(combine, map(unanswered, schema.models))
    if schema.label:
        unusable = unusable | parsed.classes(schema.label).rows_of(schema.gaps)
    if schema.weight:
        unusable = unusable | parsed.unusable_weights(schema.weight)
    if unusable.all():
        raise Problem(
            _(
                "{name} has no rows left to use: none has both a label and a usable score.",
                name=draft.table.name,
            )
        )
    return ~unusable if unusable.any() else None


def find_confidences(draft: Draft) -> None:
    draft.settle(models=tuple(_with_confidence(draft, one) for one in draft.schema.models))
    known = Classes(draft.schema.classes)
    models = tuple(_without_idle_confidence(draft, one, known) for one in draft.schema.models)
    have_changed = [one.score for one in models] != [one.score for one in draft.schema.models]
    draft.settle(models=models)
    if have_changed:
        find_classes(draft)


def _without_idle_confidence(draft: Draft, model: ModelColumns, known: Classes) -> ModelColumns:
    """Among more than two answers it ranks nothing, and must not decide which rows count."""
    if not (model.is_confidence and model.prediction):
        return model
    if len(known.names) == 2:
        model = _with_signs(draft, model, known)
    if draft.choices.abstentions == "skip":
        return model
    if len(known.names) == 2 and not _only_predicted(draft, model, None, known):
        return model
    assert model.score and model.prediction
    draft.settle(notes=(*draft.schema.notes, confidence.unused_note(model.score)))
    return ModelColumns(model.prediction, prediction=model.prediction)


def _with_confidence(draft: Draft, model: ModelColumns) -> ModelColumns:
    parsed, known, label = draft.parsed, Classes(draft.schema.classes), draft.schema.label
    if model.score is None:
        return model
    if model.prediction is None:
        if label:
            columns = parsed.profiles[model.score], parsed.profiles[label]
            confidence.check_lone_score(*columns, draft.free(), known, draft.choices)
        return model
    scores, saved = parsed.numbers(model.score), parsed.classes(model.prediction).recoded(known)
    found = confidence.is_confidence(model.score, scores, saved, known, draft.choices)
    return replace(model, is_confidence=found)


def check_numbering(draft: Draft) -> None:
    for model in draft.schema.models if draft.schema.label else ():
        matching.check_numbering(model, Classes(draft.schema.classes), draft.choices)


def check_above_chance(draft: Draft) -> None:
    schema, known = draft.schema, Classes(draft.schema.classes)
    if schema.label and any(model.by_class for model in schema.models):
        places = draft.parsed.classes(schema.label).recoded(known, schema.gaps)
        for model in schema.models:
            matching.check_above_chance(model, draft.parsed, places, known, draft.choices)


def find_positive(draft: Draft) -> None:
    schema, known = draft.schema, Classes(draft.schema.classes)
    has_lone_score = any(model.score and not model.is_confidence for model in schema.models)
    positive = classes.settle_positive(known, schema.label, has_lone_score, draft.choices)
    draft.settle(positive=positive)
    if positive and len(schema.models) == 1:
        classes.check_score_is_for(positive, known, schema.models[0])
