"""Which class each value in a column of hard predictions stands for."""

from dataclasses import replace

from ...base import display
from ...base.arrays import Mask
from ...base.translation import _
from ..ambiguities import Answer, question
from ..classes import ClassColumn, Classes, class_name, is_numeral, polarity
from ..schema import ModelColumns
from .draft import Draft


def with_meanings(
    draft: Draft, model: ModelColumns, rows: Mask | None, true: Classes
) -> ModelColumns:
    """Return the model with a meaning for each prediction: a true class, a further one, or none."""
    assert model.prediction
    column = draft.parsed.classes(model.prediction)
    meanings, others = translate(draft, column, rows, true)
    if others and len(true.names) == 2 and draft.options.abstentions is None:
        note = _(
            "“{column}” has a third outcome ({names}). It is kept, and counts as negative where "
            "one class is judged against the rest. It can be left out instead, as an abstention.",
            column=model.name,
            names=display.listing(sorted(others), 4),
        )
        draft.add_note(note)
        draft.update(has_third_outcome=True)
    is_skipped = draft.options.abstentions == "skip" and draft.schema.label is not None
    return replace(model, meanings=meanings | {name: "" if is_skipped else name for name in others})


def translate(
    draft: Draft, column: ClassColumn, rows: Mask | None, true: Classes
) -> tuple[dict[str, str], set[str]]:
    """Return the true class that each prediction stands for, and those on `rows` that are none."""
    indices = {name: true.find(name) for name in column.names}
    meanings = {name: true.names[index] for name, index in indices.items() if index is not None}
    # Beside a 0 of its own, -1 is a third answer rather than another word for 0.
    if "-1" not in true.names and {0, 1} <= {true.find(name, by_meaning=False) for name in indices}:
        meanings.pop("-1", None)
    meanings |= _signs(draft, column, true) or _codes(draft, column, true)
    return meanings, set(column.present(rows)) - draft.schema.gaps - set(meanings)


def _signs(draft: Draft, column: ClassColumn, true: Classes) -> dict[str, str]:
    """Return the classes that predictions of -1 and 1 stand for, if no label is -1."""
    given = {name for name in column.names if is_numeral(name) or true.find(name) is not None}
    sides = {polarity(name): name for name in true.names}
    are_signs = "-1" in given and given <= {"-1", "1"} and "-1" not in true.names
    if not are_signs or len(true.names) != 2 or set(sides) != {True, False}:
        return {}
    if draft.options.minus_one is None:
        text = _(
            "“{column}” predicts -1 and 1, but the labels are {negative} and {positive}. An SVM's "
            "-1 stands for {negative}, and an anomaly detector's for {positive}.",
            column=column.column,
            negative=sides[False],
            positive=sides[True],
        )
        raise question(text, Answer("minus_one", "negative"), Answer("minus_one", "positive"))
    is_positive = draft.options.minus_one == "positive"
    return {"-1": sides[is_positive], "1": sides[not is_positive]}


def _codes(draft: Draft, column: ClassColumn, true: Classes) -> dict[str, str]:
    """Return the classes that the predictions stand for, if they are not spelt as those."""
    given = Classes.of(set(column.names) - draft.schema.gaps).names
    order = draft.options.class_order
    is_foreign = given and all(true.find(name, by_meaning=False) is None for name in given)
    # One side may count from 0 and the other from 1, as R's factor codes do.
    counts = {tuple(map(str, range(first, first + len(given)))) for first in (0, 1)}
    is_off_by_one = {given, true.names} == counts and len(column.codes) > 5 * len(given)
    if (is_foreign or is_off_by_one) and len(order) == len(given) == len(true.names):
        return dict(zip(given, map(class_name, order), strict=True))
    is_known = not given or any(true.find(name) is not None for name in given)
    if len(true.names) < 2 or (is_known and not is_off_by_one):
        return {}
    text = _(
        "The predictions in “{column}” ({predicted}) are named or numbered unlike the labels "
        "({true}).",
        column=column.column,
        predicted=display.listing(given, 4),
        true=display.listing(true.names, 4),
    )
    orders = (true.names, true.names[::-1]) if len(given) == 2 else (true.names, None)
    answers = (Answer("class_order", names) for names in orders if len(given) == len(true.names))
    raise question(text, *answers, "predictions", "label")
