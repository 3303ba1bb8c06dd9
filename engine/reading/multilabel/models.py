"""Build a multi-label `Model` from its `LabelBlock`, with notes on what is missing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base import display
from ...base.arrays import Floats
from ...base.translation import _
from ...dataset.dataset import Omission
from ...dataset.model import NO_CLASS, Model
from ...metrics.scales import ScoreScale
from ..resolve import bad_rows
from ..scales import scaled
from ..table import Table
from .block import LabelBlock


def label_model(
    block: LabelBlock, name: str, labels: tuple[str, ...], scale: str | None
) -> tuple[Model, list[str]]:
    """Return the model and its notes. Labels do not compete, so their scores stay as they are."""
    notes = list(block.notes)
    unscored = [label for label in labels if label not in block.values]
    if unscored and not block.is_open:
        text = _(
            "{model} says nothing of these labels, so it never predicts them: {labels}.",
            model=name,
            labels=display.listing(unscored),
        )
        notes.append(text)
    if block.is_hard:
        return Model(name, name, predicted=block.flags(labels)), notes
    scores = block.scores(labels)
    with_scale, changes = scaled(Model(name, name, by_class=scores), [name], scale, False)
    mended = {labels[index]: values for index, values in with_scale.by_class.items()}
    block, notes = replace(block, values=mended), notes + changes
    gaps = (np.isnan(values) & ~block.blank for values in scores.values())
    if block.is_sparse and any(rows.any() for rows in gaps):
        text = _(
            "A label that a row of “{column}” leaves out has the lowest score.",
            column=block.name.removesuffix(".*"),
        )
        notes.append(text)
    by_class = complete_scores(block, labels, -np.inf if is_signed(with_scale) else 0.0)
    return replace(with_scale, by_class=by_class), notes


def is_signed(model: Model) -> bool:
    """Whether its scale goes on below zero."""
    return model.scale not in (ScoreScale.PROBABILITY, ScoreScale.PERCENT)


def complete_scores(block: LabelBlock, labels: tuple[str, ...], lowest: float) -> dict[int, Floats]:
    """Return scores for every label, with `lowest` for those that are left out."""
    scores, unscored = block.scores(labels), np.where(block.blank, np.nan, lowest)
    if block.is_sparse:
        for index, values in scores.items():
            scores[index] = np.where(np.isnan(values), unscored, values)
    return {index: scores.get(index, unscored) for index in range(len(labels))}


def omissions(
    table: Table, truth: LabelBlock | None, outputs: list[LabelBlock]
) -> Iterator[Omission]:
    if truth:
        yield from truth.bad
        reason = _("There are no true labels in “{column}”.", column=truth.name)
        yield from bad_rows.omission(table, truth.blank, truth.columns[0], reason)
    for block in outputs:
        yield from block.bad
        missing, first = block.blank.copy(), block.columns[0]
        for values in () if block.is_sparse else block.values.values():
            missing |= values == NO_CLASS if block.is_hard else np.isnan(values)
        reason = _("“{column}” lacks an answer for some or all labels.", column=block.name)
        yield from bad_rows.omission(table, missing, first, reason)


def unknown_truth_note(truth: LabelBlock) -> Iterator[str]:
    """Yield a note on labels whose truth is unknown on some rows, which count for the others."""
    partly = [
        label for label, flags in truth.values.items() if ((flags == NO_CLASS) & ~truth.blank).any()
    ]
    if partly:
        yield _(
            "The truth of these labels is not known on every row, and each is judged where it "
            "is: {labels}.",
            labels=display.listing(partly),
        )
