"""Whether a model's columns and predictions stand for the classes that they seem to."""

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.model import NO_CLASS, Model
from ..ambiguities import Answer, question
from ..classes import ClassColumn, Classes, is_numeral, polarity
from ..conventions import UNLABELLED
from ..options import ReadOptions
from ..parsed import ParsedTable
from ..schema import ModelColumns

_TRUST_NAMES = Answer("trust_names", True)
_MOST_ROWS = 20_000
_STANDARD_ERRORS = 3


def check_numbering(model: ModelColumns, labels: Classes, choices: ReadOptions) -> None:
    """Numbers that only partly agree may be two ways to count the same classes."""
    if not model.by_class or model.is_by_position or choices.trust_names:
        return
    scored = set(model.by_class)
    true = set(labels.names) - (UNLABELLED - scored)
    if true == scored or not all(map(is_numeral, scored | true)):
        return
    # A batch that lacks a class is no surprise to whoever has named every column.
    if true <= scored and choices.label and choices.scores:
        return
    in_order = sorted(scored, key=float)
    orders = [[str(first + at) for at in range(len(scored))] for first in (0, 1)]
    orders = [order for order in orders if true <= set(order) and order != in_order]
    if len(true) == len(scored):
        orders = [sorted(true, key=float)]
    if orders:
        text = _(
            "The scores {columns} are numbered unlike the labels ({labels}), so they may stand "
            "for the classes by their order and not by their names.",
            columns=display.listing(model.by_class[name] for name in in_order),
            labels=display.listing(sorted(true, key=float)),
        )
        answers = (Answer("class_order", tuple(order)) for order in orders)
        raise question(text, *answers, _TRUST_NAMES)


def check_above_chance(
    model: ModelColumns, parsed: ParsedTable, truth: Ints, classes: Classes, choices: ReadOptions
) -> None:
    """A result far below chance is a reason to ask, though never to match them anew."""
    is_certain = not model.is_by_position and not all(map(is_numeral, model.by_class))
    if not model.by_class or is_certain or choices.trust_names or choices.class_order:
        return
    some = slice(None, None, len(truth) // _MOST_ROWS + 1)
    by_class = {
        classes.index(name): parsed.numbers(column)[some] for name, column in model.by_class.items()
    }
    scored, truth = Model("", "", by_class=by_class), truth[some]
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
        raise question(text, "class_order", _TRUST_NAMES)


def _is_far_below_chance(truth: Ints, predicted: Ints) -> bool:
    rows, classes = len(truth), int(max(truth.max(), predicted.max())) + 1
    true_shares = np.bincount(truth, minlength=classes) / rows
    chance = float(true_shares @ np.bincount(predicted, minlength=classes)) / rows
    accuracy, error = np.mean(truth == predicted), np.sqrt(max(chance * (1 - chance), 0) / rows)
    return bool(accuracy < 0.6 * chance and accuracy < chance - _STANDARD_ERRORS * error)


def settle_signs(column: ClassColumn, true: Classes, choices: ReadOptions) -> dict[str, str]:
    """The classes that predictions of -1 and 1 stand for, where the labels have no -1."""
    given = {name for name in column.names if is_numeral(name) or true.place(name) is not None}
    sides = {polarity(name): name for name in true.names}
    if "-1" not in given or not given <= {"-1", "1"} or "-1" in true.names:
        return {}
    if len(true.names) != 2 or set(sides) != {True, False}:
        return {}
    if choices.minus_one is None:
        text = _(
            "“{column}” predicts -1 and 1, but the labels are {negative} and {positive}. An SVM's "
            "-1 stands for {negative}, and an anomaly detector's for {positive}.",
            column=column.column,
            negative=sides[False],
            positive=sides[True],
        )
        raise question(text, Answer("minus_one", "negative"), Answer("minus_one", "positive"))
    is_positive = choices.minus_one == "positive"
    return {"-1": sides[is_positive], "1": sides[not is_positive]}
