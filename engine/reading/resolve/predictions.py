"""Which class each value in a column of hard predictions stands for."""

from dataclasses import replace

from ...base import display
from ...base.arrays import Mask
from ...base.translation import _
from ..ambiguities import Answer, question
from ..classes import Classes, class_name, is_numeral, polarity
from ..schema import ModelColumns
from .draft import Draft


def with_codes(draft: Draft, model: ModelColumns, true: Classes) -> ModelColumns:
    """Return the model with its predictions mapped to classes, if they are not spelt as those."""
    assert model.prediction
    column, order = draft.parsed.classes(model.prediction), draft.options.class_order
    given = Classes.of(set(column.names) - draft.schema.gaps).names
    is_foreign = all(true.find(name, by_meaning=False) is None for name in given)
    # One side may count from 0 and the other from 1, as R's factor codes do.
    counts = {tuple(map(str, range(first, first + len(given)))) for first in (0, 1)}
    is_off_by_one = {given, true.names} == counts and len(column.codes) > 5 * len(given) > 5
    if not (is_foreign or is_off_by_one) or model.meanings or not given or len(true.names) < 2:
        return model
    if len(order) == len(given) == len(true.names):
        return replace(model, meanings=dict(zip(given, map(class_name, order), strict=True)))
    if not is_off_by_one and any(true.find(name) is not None for name in given):
        return model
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


def with_signs(draft: Draft, model: ModelColumns, true: Classes) -> ModelColumns:
    """Return the model with predictions of -1 and 1 mapped to classes, if no label is -1."""
    assert model.prediction
    column, options = draft.parsed.classes(model.prediction), draft.options
    given = {name for name in column.names if is_numeral(name) or true.find(name) is not None}
    sides = {polarity(name): name for name in true.names}
    are_signs = "-1" in given and given <= {"-1", "1"} and "-1" not in true.names
    if not are_signs or len(true.names) != 2 or set(sides) != {True, False}:
        return replace(model, meanings={})
    if options.minus_one is None:
        text = _(
            "“{column}” predicts -1 and 1, but the labels are {negative} and {positive}. An SVM's "
            "-1 stands for {negative}, and an anomaly detector's for {positive}.",
            column=column.column,
            negative=sides[False],
            positive=sides[True],
        )
        raise question(text, Answer("minus_one", "negative"), Answer("minus_one", "positive"))
    is_positive = options.minus_one == "positive"
    return replace(model, meanings={"-1": sides[is_positive], "1": sides[not is_positive]})


def with_meanings(
    draft: Draft, model: ModelColumns, rows: Mask | None, true: Classes
) -> tuple[ModelColumns, set[str]]:
    """Return the model with its predictions mapped to classes, and any classes that they add."""
    assert model.prediction
    others = only_predicted(draft, model, rows, true)
    # Among three classes, nothing else would tell that "positive" stands for "yes".
    indices = {name: true.find(name) for name in draft.parsed.classes(model.prediction).names}
    meanings = {name: true.names[index] for name, index in indices.items() if index is not None}
    is_skipped = draft.options.abstentions == "skip" and draft.schema.label is not None
    meanings |= {**model.meanings, **{name: "" if is_skipped else name for name in others}}
    if others and len(true.names) == 2 and draft.options.abstentions is None:
        note = _(
            "“{column}” has a third outcome ({names}). It is kept, and counts as negative where "
            "one class is judged against the rest. It can be left out instead, as an abstention.",
            column=model.name,
            names=display.listing(sorted(others), 4),
        )
        draft.add_note(note)
        draft.update(has_third_outcome=True)
    return replace(model, meanings=meanings), set() if is_skipped else others


def only_predicted(draft: Draft, model: ModelColumns, rows: Mask | None, true: Classes) -> set[str]:
    """Return the classes that the model predicts on these rows and that are never true."""
    assert model.prediction
    column = draft.parsed.classes(model.prediction).renamed(model.meanings)
    given = set(column.present(rows)) - draft.schema.gaps
    spelt_out = {true.find(name, by_meaning=False) for name in given}
    new = {name for name in given if true.find(name) is None}
    # Beside a 0 of its own, -1 is a third answer rather than another word for 0.
    if "-1" in given and "-1" not in true.names and {0, 1} <= spelt_out:
        new.add("-1")
    return new
