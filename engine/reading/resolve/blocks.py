"""The rules that take blocks as the truth and the outputs, and give their positions labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base import display
from ...base.spelling import find_name, unused_name
from ...base.translation import _
from .. import limits
from ..ambiguities import Answer, question
from ..block import Block, BlockReader, Candidate, unequal_lists
from ..classes import Classes, is_numeral
from ..conventions import is_prediction_name
from ..layouts.block_outputs import OutputFinder, given_roles, names_in, with_outputs
from ..layouts.families import model_name
from ..schema import ModelColumns
from .draft import Draft

_MOST_SLIPS = 0.05
"""The share of rows that may lack some of a mapping's scores, before it is taken for a top-k."""


def take_truth(draft: Draft, truth: Candidate | None) -> None:
    """Read the true labels into the draft. A table that adds a model may have none."""
    if draft.options.exclude or draft.options.merge:
        text = _("Classes cannot be excluded or merged where a row can have several labels.")
        raise question(text, Answer("labels_per_row", "one"), "label")
    if truth is None:
        return
    draft.truth, known = truth, draft.known_classes
    if truth.form == "columns":
        truth = with_outputs(draft.file_columns, truth, known)[0]
    elif truth.form == "vector":
        truth = replace(truth, order=_position_labels(draft, truth.name))
    if meaning := draft.options.blank_label:
        truth = replace(truth, blank_is_no=meaning == "no")
    [block] = _read(draft, [truth], known)
    notes = list(block.notes)
    if truth.left_out:
        note = _(
            "These columns are not among the labels, for they have no scores, or more than "
            "yes and no: {columns}.",
            columns=display.listing(truth.left_out),
        )
        notes.append(note)
    if partly_known := block.gaps():
        note = _(
            "The truth of these labels is not known on every row, and each is judged where it "
            "is: {labels}.",
            labels=display.listing(partly_known),
        )
        notes.append(note)
    draft.update(label=block.name, truth=replace(block, notes=tuple(notes)))


def check_blanks(draft: Draft) -> None:
    """Ask what a blank means, where a row's labels are blank more often than they say no."""
    truth, options = draft.schema.truth, draft.options
    if not truth or truth.form != "columns" or truth.blank_is_no or options.blank_label:
        return
    # Arrays and saved analyses spell out every role, and their blanks are unknown by default.
    if options.label and options.labels_per_row and (options.scores or options.predictions):
        return
    noes = sum(np.count_nonzero(flags == 0) for flags in truth.values.values())
    columns = (draft.table.cells[column] for column in truth.columns)
    blanks = sum(cells.filter(~truth.blank).null_count() for cells in columns if cells.has_nulls())
    if blanks > noes:
        text = _(
            "The true labels are blank more often than they say no. A blank may mean that the "
            "label does not apply, or that it is not known."
        )
        raise question(text, Answer("blank_label", "no"), Answer("blank_label", "unknown"))


def take_outputs(draft: Draft) -> bool:
    """Read the models whose outputs are blocks into the draft, and return whether there are any.

    With one class to a row, only lists that name the class of each score are read as blocks.
    """
    schema, columns, truth = draft.schema, draft.file_columns, draft.schema.truth
    labels = [*draft.known_classes, *(truth.values if truth else schema.classes)]
    if draft.truth:
        outputs = with_outputs(columns, draft.truth, labels)[1]
    elif schema.is_multilabel:
        outputs = OutputFinder(columns, labels).find()
    elif not (outputs := OutputFinder(columns, labels, {schema.label}).named_scores()):
        return False
    _check_outputs(draft, outputs)
    blocks = _read(draft, [_beside_truth(draft, output) for output in outputs], labels)
    if truth is None or truth.is_open:
        labels += (label for block in blocks for label in block.values)
    limits.check_labels(len(set(labels)), draft.table.name)
    models: dict[str, ModelColumns] = {}
    for block in blocks:
        name = unused_name(model_name(block.name), models)
        models[name] = ModelColumns(name, block=block)
    draft.update(models=tuple(models.values()), classes=Classes.of(labels).names)
    if schema.is_multilabel:
        orders = (block.order for block in blocks if not all(map(is_numeral, block.order)))
        draft.update(label_order=_given_order(draft) or next(orders, ()))
        _note_unjudged(draft, outputs)
    draft.ask_to_skip([bad for block in (truth, *blocks) if block for bad in block.bad][:3])
    if len(draft.schema.classes) < 2:
        text = _("{name} has fewer than two labels.", name=draft.table.name)
        raise question(text, "label", Answer("labels_per_row", "one"))
    return True


def _check_outputs(draft: Draft, outputs: Sequence[Candidate]) -> None:
    if not outputs:
        text = _(
            "None of {columns} looks like a model's scores or predictions for these labels.",
            columns=display.listing(draft.table.columns),
        )
        raise question(text, "scores", "predictions")
    roles, used = given_roles(draft.file_columns), names_in(outputs)
    if unused := [name for name in roles if name not in used]:
        text = _(
            "It is not clear which labels {columns} are for. Name a model's columns alike, with "
            "the label in each name, and give at least two.",
            columns=display.listing(unused),
        )
        raise question(text, roles[unused[0]])
    limits.check_models(len(outputs))


def _note_unjudged(draft: Draft, outputs: list[Candidate]) -> None:
    """Set aside the hard predictions that were saved with the scores."""
    taken = names_in(filter(None, (draft.schema.truth, *outputs)))
    finder = OutputFinder(draft.file_columns, draft.schema.classes, taken)
    named = [column for name, column in finder.columns.items() if is_prediction_name(name)]
    if unjudged := [output for output in finder.among(named) if output.is_hard]:
        note = _(
            "The hard predictions in {columns} are not judged. To judge them too, name them "
            "as predictions.",
            columns=display.listing(output.name for output in unjudged),
        )
        draft.add_note(note)
        names = names_in(unjudged)
        draft.update(unjudged=tuple(p.name for c in named if c.name in names for p in c.parts))


def find_shown_label(draft: Draft) -> None:
    requested, labels = draft.options.positive, draft.schema.classes
    if requested is None:
        return
    if (positive := find_name(requested, labels)) is None:
        text = _(
            "There is no label “{name}”. The labels are {labels}.",
            name=requested,
            labels=display.listing(labels, 30),
        )
        raise question(text, "positive")
    draft.update(positive=positive)


def _read(draft: Draft, candidates: Sequence[Candidate], known: Sequence[str]) -> list[Block]:
    keeps_case = draft.options.letter_case == "keep"
    reader, order = (
        BlockReader(draft.parsed, known, keeps_case, draft.progress),
        _given_order(draft),
    )
    blocks = []
    for candidate in candidates:
        block = reader.read(candidate)
        if block.name.endswith(".*") and not block.is_hard:
            if np.any(list(block.gaps().values()), axis=0).mean() > _MOST_SLIPS:
                block = reader.read(replace(candidate, form="mapping"))
        elif block.is_open and not set(block.values) <= set(order):
            is_numbered = set(block.values) <= set(map(str, range(len(order))))
            block = block.numbered_as(order) if is_numbered else block
        blocks.append(block)
    return blocks


def _given_order(draft: Draft) -> tuple[str, ...]:
    return draft.options.class_order or (draft.main_schema.label_order if draft.main_schema else ())


def _beside_truth(draft: Draft, output: Candidate) -> Candidate:
    """Return an output with the order or the separator that it takes from the truth."""
    truth = draft.schema.truth
    if truth and output.form in ("names", "paired"):
        return replace(output, separator=truth.separator)
    if output.form != "vector":
        return output
    order = _output_order(draft, output.name)
    if truth and len(order) != draft.file_columns[output.name].lists().width:
        text = unequal_lists(truth.name, output.name)
        raise question(text, "predictions" if output.is_hard else "scores")
    return replace(output, order=order)


def _position_labels(draft: Draft, column: str) -> tuple[str, ...]:
    """Return the labels that were given for a list's positions, or else their numbers."""
    width = draft.file_columns[column].lists().width
    limits.check_labels(width, column)
    order = _given_order(draft) or tuple(map(str, range(width)))
    if not len(set(order)) == len(order) == width:
        text = _(
            "The lists in “{column}” have {count} places, which need as many different names.",
            column=column,
            count=display.count(width),
        )
        raise question(text, "class_order")
    return order


def _output_order(draft: Draft, column: str) -> tuple[str, ...]:
    """Return the label that each position of a model's lists is for."""
    truth, given = draft.schema.truth, _given_order(draft)
    labels = tuple(truth.values) if truth else draft.known_classes
    if truth and truth.form == "vector":
        return labels
    width = draft.file_columns[column].lists().width
    is_as_columns = truth is not None and truth.form == "columns" and len(labels) == width
    is_requested = given and not (is_as_columns and given == labels)
    if is_requested and (len(given) != width or set(labels) & set(given)):
        return _position_labels(draft, column)
    if set(labels) <= set(numbers := tuple(map(str, range(width)))):
        return numbers
    if is_as_columns:
        note = _(
            "The lists in “{column}” are taken to be in the order of the columns: {labels}.",
            column=column,
            labels=display.listing(labels),
        )
        draft.add_note(note)
        return labels
    text = _(
        "The lists in “{column}” have {count} places, and do not say which label each is for.",
        column=column,
        count=display.count(width),
    )
    likely = [Answer("class_order", tuple(sorted(labels)))] if len(labels) == width else []
    raise question(text, *likely, "class_order")
