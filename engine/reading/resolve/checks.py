"""Check a reading's result: a truth that is really a prediction, or a model far below chance.

These rules compare outputs with the truth, but only ever to ask. None of them picks a column.
"""

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.cells import sample_rows
from ...dataset.model import NO_CLASS, Model
from ...metrics.ranking import Ranking
from .. import conventions
from ..ambiguities import LOWER_IS_POSITIVE, TRUST_NAMES, Answer, question
from ..classes import is_numeral
from ..conventions import is_output_name
from ..layouts import values
from ..layouts.confidence import is_separated
from ..layouts.labels import is_bookkeeping, is_label_name, may_be_verdict
from ..layouts.partitions import is_flag_name
from ..profile import Profile
from ..schema import ModelColumns
from .draft import Draft

_QUICK_CHECK_ROWS = 2000
_MOST_ROWS = 20_000
_STANDARD_ERRORS = 3
_FAR_BELOW_CHANCE = 0.3


def check_truth(draft: Draft) -> None:
    """Ask if the column that was detected as the truth may be a model's own prediction.

    KNIME gives its prediction the target's name, and PyCaret 2 and MLJAR call it `label`.
    """
    name, models = draft.schema.label, draft.schema.models
    if not name or draft.options.label or draft.table.joined:
        return
    rivals = _rivals(draft, draft.parsed.profiles[name])
    answers = *(Answer("label", rival) for rival in (*rivals[-3:][::-1], name)), Answer("label")
    columns = display.listing([*rivals, name])
    is_long = draft.table.cells.height >= values.FEWEST_ROWS
    if rivals and is_long and any(follows_from(draft, model) for model in models):
        text = _(
            "“{column}” follows from the model's output on every row, so it may be the prediction. "
            "The true class could be in any of {columns}.",
            column=name,
            columns=columns,
        )
        raise question(text, *answers)
    if rivals and any(_may_be_confidence_in(draft, name, model) for model in models):
        raise question(_("The true class could be in any of {columns}.", columns=columns), *answers)
    if is_label_name(name, draft.table) or conventions.names_truth(name):
        return
    for model in models:
        predicted = _predicted(draft, model)
        if predicted is not None and np.array_equal(predicted, draft.true_classes(name)):
            text = _(
                "“{column}” equals the model's prediction on every row, so it may not be the "
                "true class.",
                column=name,
            )
            raise question(text, Answer("label", name), "label", "labels_file")


def _rivals(draft: Draft, truth: Profile) -> list[str]:
    """Return the other columns that hold the truth's classes, and so could be the truth."""
    classes, used = draft.classes, {model.prediction for model in draft.schema.models}
    return [
        column.name
        for column in (
            *draft.free_columns(),
            *(draft.parsed.profiles[name] for name in used if name),
        )
        if not (is_output_name(column.name) or is_flag_name(column.name))
        if not conventions.names_a_model(column.name)
        if column.has_few_values(2 * len(classes.names) + 2) and len(column.classes) > 1
        if all(classes.find(name) is not None for name in column.classes)
        if not (is_bookkeeping(column) or may_be_verdict(column) or values.is_copy(truth, column))
    ]


def _may_be_confidence_in(draft: Draft, name: str, model: ModelColumns) -> bool:
    """Whether `label` and a score may be a predicted class and the confidence in it."""
    if model.score is None or draft.options.are_separate_models or draft.options.score_of:
        return False
    prediction = model.prediction
    if prediction and (
        is_output_name(prediction)
        or conventions.names_a_model(prediction)
        or conventions.share_a_pattern(prediction, model.score)
    ):
        return False  # the score has a prediction of its own
    score = draft.parsed.profiles[model.score]
    is_pycaret = (name, score.name) == ("Label", "Score")
    could_be = score.is_upper_half or (
        score.is_share and (len(draft.classes.names) > 2 or is_pycaret)
    )
    return name.lower() == "label" and could_be


def follows_from(draft: Draft, model: ModelColumns) -> bool:
    """Whether the truth follows from a model's output; with two classes, at any threshold."""
    assert draft.schema.label
    truth = draft.true_classes(draft.schema.label)
    if len(draft.classes.names) == 2 and model.scores and not (model.is_confidence or model.block):
        scores = draft.parsed.numbers(model.scores[-1])
        for rows in slice(_QUICK_CHECK_ROWS), slice(None):
            known = (truth[rows] != NO_CLASS) & ~np.isnan(scores[rows])
            ranked, is_second = scores[rows][known], truth[rows][known] == 1
            if not (is_separated(ranked, is_second) or is_separated(ranked, ~is_second)):
                return False
        return bool(len(ranked) and ranked.min() < ranked.max())
    predicted = _predicted(draft, model)
    return predicted is not None and bool(((predicted == truth) | (truth == NO_CLASS)).all())


def _predicted(draft: Draft, model: ModelColumns) -> Ints | None:
    parsed, classes = draft.parsed, draft.classes
    if model.by_class and all(classes.find(name) is not None for name in model.by_class):
        return Model("", "", by_class=parsed.class_scores(model.by_class, classes)).winners()
    if model.prediction and (model.is_confidence or not model.score):
        return parsed.classes(model.prediction).renamed(model.meanings).recoded(classes)
    return None


def check_above_chance(draft: Draft) -> None:
    """Ask where scores that were matched to classes by number or order are far below chance."""
    schema, options = draft.schema, draft.options
    uncertain = [
        model
        for model in schema.models
        if model.by_class and (model.is_by_position or all(map(is_numeral, model.by_class)))
    ]
    if not (schema.label and uncertain) or options.trust_names or options.class_order:
        return
    sample = slice(None, None, draft.table.cells.height // _MOST_ROWS + 1)
    truth = draft.true_classes(schema.label)[sample]
    for model in uncertain:
        by_class = draft.parsed.class_scores(model.by_class, draft.classes)
        scored = Model("", "", by_class={index: s[sample] for index, s in by_class.items()})
        known = truth != NO_CLASS
        if scored.covered is not None:
            known &= scored.covered
        if known.any() and _is_far_below_chance(truth[known], scored.winners()[known]):
            text = _(
                "With the scores {columns} taken for the classes {classes}, the model is right far "
                "less often than chance, so they may stand for other classes.",
                columns=display.listing(model.by_class.values()),
                classes=display.listing(model.by_class),
            )
            raise question(text, "class_order", TRUST_NAMES)


def _is_far_below_chance(truth: Ints, predicted: Ints) -> bool:
    rows, classes = len(truth), int(max(truth.max(), predicted.max())) + 1
    true_shares = np.bincount(truth, minlength=classes) / rows
    chance = float(true_shares @ np.bincount(predicted, minlength=classes)) / rows
    accuracy, error = np.mean(truth == predicted), np.sqrt(max(chance * (1 - chance), 0) / rows)
    return bool(accuracy < 0.6 * chance and accuracy < chance - _STANDARD_ERRORS * error)


def check_convention(draft: Draft) -> None:
    """Ask if a model is far below chance with the positive class that convention gave.

    An encoder numbers classes by the alphabet, so its 1 is `normal` and not `abnormal`.
    """
    schema, options, classes = draft.schema, draft.options, draft.classes
    is_given = options.positive or options.class_order or options.scores
    if is_given or not (schema.label and schema.positive and classes.are_distinctive):
        return
    rows = sample_rows(draft.table.cells.height)
    truth, positive = draft.true_classes(schema.label)[rows], classes.index(schema.positive)
    for model in schema.models:
        column = draft.parsed.profiles.get(model.score or model.prediction or "")
        is_coded = model.score is None and any(map(is_numeral, model.meanings))
        if not column or not (is_coded or (column.is_share and not model.is_confidence)):
            continue
        scores = draft.parsed.numbers(column.name)[rows]
        known = (truth != NO_CLASS) & ~np.isnan(scores)
        is_positive = truth[known] == positive
        rarer = min(is_positive.sum(), (~is_positive).sum())
        if (
            rarer >= values.FEWEST_ROWS
            and not model.about
            and Ranking.of(is_positive, scores[known]).roc_auc < _FAR_BELOW_CHANCE
        ):
            names = classes.names[positive], classes.names[1 - positive]
            text = _(
                "With higher values of “{column}” taken for {positive}, the model is right far "
                "less often than chance, so they may stand for {negative}.",
                column=column.name,
                positive=names[0],
                negative=names[1],
            )
            if is_coded:
                raise question(
                    text, *(Answer("class_order", order) for order in (names, names[::-1]))
                )
            lower = Answer("scores", (column.name,), (LOWER_IS_POSITIVE,))
            raise question(text, lower, *(Answer("positive", name) for name in names[::-1]))
