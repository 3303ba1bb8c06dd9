"""Check a reading's result: a truth that is really a prediction, or a model far below chance.

These rules compare outputs with the truth, but only ever to ask. None of them picks a column.
"""

import math
from dataclasses import replace

import numpy as np

from ...base import display
from ...base.arrays import Floats, Ints, Mask
from ...base.translation import _
from ...dataset.model import NO_CLASS
from ...metrics.ranking import Ranking
from .. import conventions
from ..ambiguities import LOWER_IS_POSITIVE, TRUST_NAMES, Answer, question
from ..classes import is_numeral
from ..layouts import values
from ..layouts.confidence import is_separated
from ..layouts.labels import is_bookkeeping, is_label_name, may_be_verdict
from ..layouts.partitions import is_flag_name
from ..schema import ModelColumns
from .draft import Draft

_MOST_ROWS = 50_000
_STANDARD_ERRORS = 3
_LOW_AUC = 0.4


def check_truth(draft: Draft) -> None:
    """Ask if the column that was detected as the truth may be a model's own prediction.

    KNIME gives its prediction the target's name, and PyCaret 2 and MLJAR call it `label`.
    """
    name, models = draft.schema.label, draft.schema.models
    if not name or draft.options.label or draft.table.joined:
        return
    rivals = _rivals(draft, name)
    is_doubtful = name.lower() == "label" and any(_may_be_confidence(draft, m) for m in models)
    if not (rivals and draft.table.cells.height >= values.FEWEST_ROWS):
        is_named = is_label_name(name, draft.table) or conventions.names_truth(name)
        models = tuple(model for model in models if not (is_named or model.score))
    if (rivals and is_doubtful) or any(_follows_from(draft, model) for model in models):
        text = _("“{column}” may be the model's prediction, and not the true class.", column=name)
        answers = (Answer("label", rival) for rival in (*rivals[-3:][::-1], name))
        raise question(text, *answers, "label", "labels_file")


def _rivals(draft: Draft, truth: str) -> list[str]:
    """Return the other columns that hold the truth's classes, and so could be the truth."""
    profiles, classes = draft.parsed.profiles, draft.classes
    saved = [profiles[model.prediction] for model in draft.schema.models if model.prediction]
    return [
        c.name
        for c in draft.free_columns() + saved
        if not (conventions.may_be_output(c.name) or is_flag_name(c.name))
        if c.has_few_values(2 * len(classes.names) + 2) and len(c.classes) > 1
        if all(classes.find(name) is not None for name in c.classes)
        if not (is_bookkeeping(c) or may_be_verdict(c) or values.is_copy(profiles[truth], c))
    ]


def _may_be_confidence(draft: Draft, model: ModelColumns) -> bool:
    """Whether its score may be the confidence in a prediction that it was not paired with."""
    options, saved = draft.options, model.prediction or ""
    if not model.score or options.are_separate_models or options.score_of:
        return False
    if conventions.may_be_output(saved) or conventions.share_a_pattern(saved, model.score):
        return False
    score = draft.parsed.profiles[model.score]
    is_pycaret = (draft.schema.label, model.score) == ("Label", "Score")
    return score.is_upper_half or (score.is_share and (len(draft.classes.names) > 2 or is_pycaret))


def _follows_from(draft: Draft, model: ModelColumns) -> bool:
    """Whether the truth follows from a model's output; with two classes, at any threshold."""
    rows, truth = _sampled_truth(draft)
    if len(draft.classes.names) == 2 and model.scores and not model.block:
        scores = draft.parsed.numbers(model.scores[-1])[rows]
        scores, is_second = scores[~np.isnan(scores)], truth[~np.isnan(scores)] == 1
        is_cut = is_separated(scores, is_second) or is_separated(scores, ~is_second)
        if is_cut and len(np.unique(scores)) > 1:
            return True
    predicted = draft.predicted(replace(model, score=None), rows)
    return predicted is not None and np.array_equal(predicted, truth)


def check_numbering(draft: Draft) -> None:
    """Ask where numbered score columns only partly match numbered labels."""
    options = draft.options
    for model in draft.schema.models if draft.schema.label and not options.trust_names else ():
        scored = set() if model.is_by_position else set(model.by_class)
        true = set(draft.classes.names) - (conventions.UNLABELLED - scored)
        # A batch that lacks a class is no surprise to whoever has named every column.
        is_expected = true == scored or (true < scored and options.label and options.scores)
        if is_expected or not scored or not all(map(is_numeral, scored | true)):
            continue
        names, labels = sorted(scored, key=float), sorted(true, key=float)
        orders = [[str(first + index) for index in range(len(scored))] for first in (0, 1)]
        orders = [order for order in orders if true <= set(order) and order != names]
        if orders := [labels] if len(true) == len(scored) else orders:
            text = _(
                "The scores {columns} are numbered unlike the labels ({labels}), so they may stand "
                "for the classes by their order and not by their names.",
                columns=display.listing(model.by_class[name] for name in names),
                labels=display.listing(labels),
            )
            answers = (Answer("class_order", tuple(order)) for order in orders)
            raise question(text, *answers, TRUST_NAMES)


def check_order(draft: Draft) -> None:
    """Ask where outputs that were matched to classes by number or order are far below chance.

    An encoder numbers classes by the alphabet, so its 1 is `normal` and not `abnormal`.
    """
    schema, options, classes = draft.schema, draft.options, draft.classes
    for model in schema.models if schema.label else ():
        by_number = model.by_class and all(map(is_numeral, model.by_class))
        is_coded = classes.are_distinctive and any(map(is_numeral, model.meanings))
        is_guessed = model.is_by_position or by_number or (is_coded and not options.positive)
        if not is_guessed or options.trust_names or options.class_order:
            continue
        rows, truth = _sampled_truth(draft)
        predicted = draft.predicted(model, rows)
        if predicted is not None and _is_seldom_right(truth, predicted):
            text = _(
                "With {columns} taken for the classes {classes}, the model is right far less often "
                "than chance, so they may stand for other classes.",
                columns=display.listing(model.by_class.values() or model.columns),
                classes=display.listing(model.by_class or classes.names),
            )
            orders = (classes.names, classes.names[::-1]) if len(classes.names) == 2 else (None,)
            raise question(text, *(Answer("class_order", order) for order in orders), TRUST_NAMES)


def check_direction(draft: Draft) -> None:
    """Ask which way a detected score points, if it may fall for the positives as a distance does.

    Its name or a saved prediction may say so, or else a ROC AUC that is far below chance.
    """
    schema, options, classes = draft.schema, draft.options, draft.classes
    lone = [model for model in schema.models if model.score and not model.is_confidence]
    if not (lone and schema.positive) or options.scores or options.score_of == "positive":
        return
    about = lone[0].about if len(schema.models) == 1 else None
    falling = [model.name for model in lone if about not in (None, schema.positive)]
    if schema.label and not (falling or draft.main_schema):
        rows, truth = _sampled_truth(draft)
        is_positive = truth == classes.index(schema.positive)
        falling = [m.name for m in lone if _falls(is_positive, draft.parsed.numbers(m.name)[rows])]
    if not falling:
        return
    text = _(
        "Higher values of {columns} seem to point away from the positive class, {positive}.",
        columns=display.listing(falling),
        positive=schema.positive,
    )
    every = tuple(name for model in schema.models for name in model.scores)
    answers = [Answer("scores", tuple(falling), (LOWER_IS_POSITIVE,)), Answer("scores", every)]
    if rising := tuple(name for name in every if name not in falling):
        answers.insert(0, Answer("scores", rising))
    elif not options.positive and len(classes.names) == 2:
        answers.insert(1, Answer("positive", classes.names[1 - classes.index(schema.positive)]))
    raise question(text, *answers)


def _sampled_truth(draft: Draft) -> tuple[Ints, Ints]:
    """Return labelled rows from all over the table, and their true classes."""
    assert draft.schema.label
    truth = draft.true_classes(draft.schema.label)
    rows = np.arange(0, len(truth), len(truth) // _MOST_ROWS | 1)
    rows = rows[truth[rows] != NO_CLASS]
    return rows, truth[rows]


def _is_seldom_right(truth: Ints, predicted: Ints) -> bool:
    """Whether the accuracy is far below that of a guess with the same shares of the classes."""
    truth, predicted = truth[predicted != NO_CLASS], predicted[predicted != NO_CLASS]
    rows, size = max(len(truth), 1), int(max(truth.max(initial=0), predicted.max(initial=0))) + 1
    chance = np.bincount(truth, minlength=size) @ np.bincount(predicted, minlength=size) / rows**2
    error = math.sqrt(chance * (1 - chance) / rows)
    accuracy = (truth == predicted).sum() / rows
    return bool(accuracy < min(0.6 * chance, chance - _STANDARD_ERRORS * error))


def _falls(is_positive: Mask, scores: Floats) -> bool:
    """Whether the ROC AUC is far below chance, by the standard error of Mann and Whitney."""
    is_positive, scores = is_positive[~np.isnan(scores)], scores[~np.isnan(scores)]
    if not (pairs := int(is_positive.sum()) * int((~is_positive).sum())):
        return False
    error = math.sqrt((len(scores) + 1) / 12 / pairs)
    return Ranking.of(is_positive, scores).roc_auc < min(_LOW_AUC, 0.5 - _STANDARD_ERRORS * error)
