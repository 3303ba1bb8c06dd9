"""Read the truth and the outputs that are blocks: lists, mappings, or a column for each label."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ...base import display
from ...base.spelling import find_name, unused_name
from ...base.translation import _
from ...dataset.model import NO_CLASS
from .. import limits
from ..ambiguities import Answer, question
from ..classes import Classes, is_numeral
from ..multilabel import cells, families
from ..multilabel.block import Candidate, LabelBlock
from ..multilabel.outputs import OutputFinder, check_all_used, with_outputs
from ..multilabel.profile import LabelSpeller
from ..schema import ModelColumns
from .draft import Draft


def take_truth(draft: Draft, truth: Candidate | None) -> None:
    """Read the true labels into the draft. A table that adds a model may have none."""
    if draft.options.exclude:
        text = _("Rows cannot be excluded by class where each can have several labels.")
        raise question(text, Answer("labels_per_row", "one"), "label")
    if truth:
        draft.truth = truth
        block = _BlockReader(draft, draft.known_classes).truth(truth)
        draft.update(label=block.name, truth=block)


def check_blanks(draft: Draft) -> None:
    """Ask what a blank means, where a row's labels are blank more often than they say no."""
    truth, options = draft.schema.truth, draft.options
    # Arrays and saved analyses spell out every role, and their blanks are unknown by default.
    is_spelt_out = (
        options.label and options.labels_per_row and (options.scores or options.predictions)
    )
    if (
        not truth
        or truth.form != "columns"
        or truth.blank_is_no
        or options.blank_label
        or is_spelt_out
    ):
        return
    rows = ~truth.blank
    noes = sum(int(np.count_nonzero(flags == 0)) for flags in truth.values.values())
    blanks = sum(
        int(
            np.count_nonzero(
                draft.table.cells[column].is_null().to_numpy() & rows & (flags == NO_CLASS)
            )
        )
        for column, flags in zip(truth.columns, truth.values.values(), strict=True)
        if draft.table.cells[column].has_nulls()
    )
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
    schema, profile, truth = draft.schema, draft.profile, draft.schema.truth
    labels = [*draft.known_classes, *(truth.values if truth else schema.classes)]
    if not schema.is_multilabel:
        outputs = OutputFinder(profile, labels, {}, {schema.label or ""}).named_scores()
        if not outputs:
            return False
    elif draft.truth:
        outputs = with_outputs(profile, draft.truth, labels)[1]
    else:
        outputs = OutputFinder(profile, labels, {}, set()).find(is_open=False)
    if not outputs:
        text = _(
            "None of {columns} looks like a model's scores or predictions for these labels.",
            columns=display.listing(draft.table.columns),
        )
        raise question(text, "scores", "predictions")
    check_all_used(profile, outputs)
    limits.check_models(len(outputs))
    reader = _BlockReader(draft, labels)
    blocks = [reader.output(output, truth) for output in outputs]
    if truth is None or truth.is_open:
        labels += (label for block in blocks for label in block.values)
    limits.check_labels(len(set(labels)), draft.table.name)
    models: dict[str, ModelColumns] = {}
    for block in blocks:
        name = unused_name(families.model_name(block.name), models)
        models[name] = ModelColumns(name, block=block)
    draft.update(models=tuple(models.values()), classes=Classes.of(labels).names)
    if schema.is_multilabel:
        draft.update(label_order=reader.order or _implied_order(blocks))
        _note_unjudged(draft, outputs)
    draft.ask_to_skip([bad for block in (truth, *blocks) if block for bad in block.bad][:3])
    if len(draft.schema.classes) < 2:
        text = _("{name} has fewer than two labels.", name=draft.table.name)
        raise question(text, "label", Answer("labels_per_row", "one"))
    return True


def _implied_order(blocks: Sequence[LabelBlock]) -> tuple[str, ...]:
    order = next((tuple(block.values) for block in blocks if block.is_by_position), ())
    return () if all(map(is_numeral, order)) else order


def _note_unjudged(draft: Draft, outputs: list[Candidate]) -> None:
    truth, profile = draft.schema.truth, draft.profile
    taken = {truth.name, *truth.columns} if truth else set()
    unjudged = OutputFinder(profile, draft.schema.classes, {}, taken).unjudged(outputs)
    if unjudged:
        draft.add_note(
            _(
                "The hard predictions in {columns} are not judged. To judge them too, name them "
                "as predictions.",
                columns=display.listing(output.name for output in unjudged),
            )
        )
    names = (name for output in unjudged for name in output.members.values() or [output.name])
    draft.update(unjudged=tuple(column for name in names for column in profile.file_columns[name]))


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


class _BlockReader:
    """Reads candidates as blocks, spelling each label as the `known` ones do."""

    def __init__(self, draft: Draft, known: Iterable[str]) -> None:
        self.draft, self.profile, self.table = draft, draft.profile, draft.table
        self.spell = LabelSpeller(known, draft.options.letter_case == "keep")
        main = draft.main_schema
        self.order = draft.options.class_order or (main.label_order if main else ())

    def truth(self, truth: Candidate) -> LabelBlock:
        meaning = self.draft.options.blank_label
        blank_is_no = None if meaning is None else meaning == "no"
        if truth.form == "columns":
            return self._flag_columns(truth, blank_is_no)
        column = self.profile.list_column(truth.name, truth.separator)
        if truth.form == "vector":
            return column.as_vectors(self._position_labels(column.lists.width, truth.name), True)
        return self._by_order(column.as_names(self.spell, blank_is_no))

    def _flag_columns(self, truth: Candidate, blank_is_no: bool | None) -> LabelBlock:
        """Read the family's labels that have outputs, with a note on any others."""
        known = self.draft.known_classes
        kept = with_outputs(self.profile, truth, known)[0]
        members = {self.spell(label) if known else label: c for label, c in kept.members.items()}
        block = cells.flag_columns(self.table, truth.name, members, blank_is_no)
        if not kept.left_out:
            return block
        note = _(
            "These columns are not among the labels, for they have no scores, or more than "
            "yes and no: {columns}.",
            columns=display.listing(kept.left_out),
        )
        return replace(block, notes=(*block.notes, note))

    def _position_labels(self, width: int, column: str) -> tuple[str, ...]:
        limits.check_labels(width, column)
        if not self.order:
            return tuple(map(str, range(width)))
        if len(set(self.order)) != width or len(self.order) != width:
            text = _(
                "The lists in “{column}” have {count} places, which need as many different names.",
                column=column,
                count=display.count(width),
            )
            raise question(text, "class_order")
        return self.order

    def _by_order(self, block: LabelBlock) -> LabelBlock:
        """Rename labels that are numbers by the label order, if they index it."""
        positions, names = set(map(str, range(len(self.order)))), block.values.keys()
        if names <= positions and not names <= set(self.order):
            return replace(block.named_by_position(self.order), is_by_position=True)
        return block

    def _order_for(self, truth: LabelBlock | None, width: int, column: str) -> tuple[str, ...]:
        """Return the label that each position of a model's lists is for."""
        labels = tuple(truth.values) if truth else self.draft.known_classes
        if truth and truth.form == "vector":
            return labels
        is_as_columns = truth is not None and truth.form == "columns" and len(labels) == width
        is_requested = self.order and not (is_as_columns and self.order == labels)
        if is_requested and (len(self.order) != width or set(labels) & set(self.order)):
            return self._position_labels(width, column)
        if all(map(is_numeral, labels)) and set(labels) <= set(map(str, range(width))):
            return tuple(map(str, range(width)))
        if is_as_columns:
            note = _(
                "The lists in “{column}” are taken to be in the order of the columns: {labels}.",
                column=column,
                labels=display.listing(labels),
            )
            self.draft.add_note(note)
            return labels
        text = _(
            "The lists in “{column}” have {count} places, and do not say which label each is for.",
            column=column,
            count=display.count(width),
        )
        likely = [Answer("class_order", tuple(sorted(labels)))] if len(labels) == width else []
        raise question(text, *likely, "class_order")

    def output(self, output: Candidate, truth: LabelBlock | None) -> LabelBlock:
        profile, table, name = self.profile, self.table, output.name
        if output.form == "columns":
            members = {self.spell(label): column for label, column in output.members.items()}
            if output.is_hard:
                return cells.flag_columns(table, name, members)
            block = cells.score_columns(self.draft.parsed, name, members, self.draft.progress)
            return cells.as_sparse(block) if name.endswith(".*") and block.has_many_gaps else block
        columns, separator = profile.file_columns[name], truth.separator if truth else None
        if output.form == "vector" and not output.is_hard and len(columns) > 1:
            order = self._order_for(truth, len(columns), name)
            if len(order) == len(columns):
                members = dict(zip(order, columns, strict=True))
                block = cells.score_columns(self.draft.parsed, name, members, self.draft.progress)
                return replace(block, is_by_position=True)
        column = profile.list_column(name, separator if output.form == "names" else None)
        if output.form == "vector":
            order = self._order_for(truth, column.lists.width, name)
            if len(order) != column.lists.width:
                assert truth
                text = cells.unequal_lists(truth.name, name)
                raise question(text, "predictions" if output.is_hard else "scores")
            return column.as_vectors(order, output.is_hard)
        if output.form == "names":
            return self._by_order(column.as_names(self.spell))
        if output.names_from is None:
            return self._by_order(column.as_mapping(self.spell))
        names = profile.list_column(output.names_from, separator)
        return self._by_order(column.as_paired(names, self.spell))
