"""The rules that pick the models' columns, and pair each score with its saved prediction."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base import display
from ...base.spelling import find_name
from ...base.translation import _
from ...dataset.combination import column_in
from ...dataset.dataset import Omission
from .. import bad_rows, limits
from ..ambiguities import Answer, Question, question
from ..conventions import is_score_name
from ..layouts.predictions import Predictions
from ..layouts.scores import ClassOutputs, is_everyday, nearest_names
from ..schema import ModelColumns
from . import blocks
from .draft import Draft


def find_models(draft: Draft) -> None:
    """Take the models that were named, or else find them: in blocks, or in plain columns."""
    if not blocks.take_outputs(draft):
        _find_in_columns(draft)
    limits.check_models(len(draft.schema.models))


def _find_in_columns(draft: Draft) -> None:
    options, profiles, table = draft.options, draft.parsed.profiles, draft.table
    free = [c for c in draft.free_columns() if c.name not in table.joined and c.name != options.id]
    columns = [*(profiles[name] for name in options.predictions), *free]
    truth = profiles.get(draft.schema.label or "")
    outputs = ClassOutputs(Predictions(columns, draft.classes, truth, table), options)
    # What is detected is grouped as if it had been named, as it will be in a saved analysis.
    detected = [] if options.scores or options.predictions else _detected(draft, outputs)
    names = options.scores or [name for model in detected for name in model.scores]
    about = {model.name: model.about for model in detected}
    models = outputs.as_given([profiles[name] for name in names])
    models = [replace(model, about=about.get(model.name)) for model in models]
    likely = () if options.are_separate_models and not options.scores else outputs.likely
    scores = [(model.name, [profiles[name] for name in model.scores]) for model in models]
    saved = [c.name for c in likely if any(outputs.is_saved_with(c, *model) for model in scores)]
    hard = list(options.predictions)
    if not (options.scores or hard):
        hard = [column.name for column in outputs.hard_models(models, saved)]
    if not options.are_separate_models and (pairable := options.predictions or saved):
        has_one = len({*pairable, *hard}) == 1 or options.score_of == "predicted"
        for index, model in enumerate(models):
            if (has_one and len(models) == 1) or _may_be_confidence(draft, model):
                models[index] = _paired(draft, model, pairable)
    if not options.scores and not outputs.is_binary and not any(m.by_class for m in models):
        hard += saved  # a confidence stands for only its own prediction
    paired = {model.prediction for model in models}
    models += [ModelColumns(name, prediction=name) for name in hard if name not in paired]
    # Failing all else, let the reading of its cells say what is wrong with them.
    named = (c.name for c in free if is_score_name(c.name) and not is_everyday(c))
    if not (models := models or [ModelColumns(name, name) for name in named][:1]):
        text = _("None of {columns} looks like a score.", columns=display.listing(table.columns))
        raise question(text, "scores", "predictions")
    others = tuple(name for name in saved if name not in paired and name not in hard)
    draft.update(models=tuple(models), other_predictions=others)


def _detected(draft: Draft, outputs: ClassOutputs) -> list[ModelColumns]:
    """Return the scores that are found; or, in doubt, the measurements that are to be combined."""
    names = draft.table.columns
    combined = {find_name(column_in(term, names)[0], names) for term in draft.options.combine}
    numeric = [column for column in outputs.numeric if column.name in combined]
    markers = [column for column in numeric if column.is_fractional] or numeric
    fallback = [
        ModelColumns(column.name, column.name) for column in markers[: limits.MOST_MODELS - 1]
    ]
    try:
        return outputs.scored_models() or fallback
    except Question:
        if not fallback:
            raise
        return fallback


def _may_be_confidence(draft: Draft, model: ModelColumns) -> bool:
    options = draft.options
    is_for_one_class = options.scores and options.positive and options.score_of != "predicted"
    ranks_no_class = len(draft.classes.names) > 2 and not is_for_one_class
    score = draft.parsed.profiles.get(model.score or "")
    return bool(score and (ranks_no_class or score.is_upper_half))


def _paired(draft: Draft, model: ModelColumns, predictions: Sequence[str]) -> ModelColumns:
    """Return the model with the prediction that is named most like it."""
    nearest = nearest_names(model.name, predictions)
    if nearest[1:] and len({draft.parsed.profiles[name].first_seen for name in nearest}) > 1:
        columns = display.listing(nearest)
        text = _(
            "“{score}” may be the confidence in any of {columns}.",
            score=model.name,
            columns=columns,
        )
        answers = (Answer("predictions", (n,), (Answer("scores", model.scores),)) for n in nearest)
        raise question(text, *answers, "predictions")
    return replace(model, prediction=nearest[0])


def read_scores(draft: Draft) -> None:
    columns = [name for model in draft.schema.models if not model.block for name in model.scores]
    bad: list[Omission] = []
    for done, column in enumerate(columns):
        draft.progress(_("Reading the scores"), done / len(columns))
        bad += bad_rows.text_among_scores(draft.parsed, column)
    if bad and all(np.isnan(draft.parsed.numbers(c)).all() for c in columns):
        raise Question(bad_rows.ask_to_skip(bad[0], draft.table, "scores", "predictions"))
    draft.ask_to_skip(bad[:3])  # one bad line has text in each of a thousand classes' scores
