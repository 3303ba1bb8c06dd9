"""Resolve a table whose rows may have several labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base import display
from ...base.spelling import find_name, unused_name
from ...base.translation import _
from .. import limits
from ..ambiguities import Answer, Question, question
from ..classes import Classes, is_numeral
from ..resolve.draft import Draft
from ..schema import ModelColumns
from . import cells, families
from .block import Candidate, LabelBlock
from .families import BARE
from .outputs import OutputFinder, check_all_used, is_named_as_model
from .profile import LabelSpeller, TableProfile
from .truth import find_truths, has_one_to_a_row, may_be_a_feature


def find_labels(draft: Draft, is_last_resort: bool = False) -> bool:
    """Add the true labels and the models to the draft, and return whether rows have several.

    `is_last_resort` says that no column of true classes was found, so weaker evidence will do.
    """
    options, main_schema = draft.options, draft.main_schema
    if options.labels_per_row == "one" or options.negatives_file:
        return False
    if main_schema:
        if not main_schema.is_multilabel:
            return False
        draft.options = replace(options, labels_per_row="several")
    try:
        _LabelResolver(draft, is_last_resort).resolve()
        if not draft.schema.classes:
            return False
        draft.passed |= {"truth", "scores"}
    except Question as raised:
        draft.add_ambiguities(*raised.ambiguities)
    draft.update(is_multilabel=True)
    draft.options = replace(options, label=None, scores=(), predictions=())
    return True


class _LabelResolver:
    """Finds the true labels and the models, and adds them to the draft if there are any."""

    def __init__(self, draft: Draft, is_last_resort: bool) -> None:
        self.is_last_resort = is_last_resort
        self.draft, self.options = draft, draft.options
        self.is_requested = draft.options.labels_per_row == "several"
        self.table, self.profile = draft.table, TableProfile(draft.parsed, draft.options)
        self.known = draft.main_schema.classes if draft.main_schema else ()
        self.spell = LabelSpeller(self.known, draft.options.letter_case == "keep")
        self.order = draft.options.class_order
        if not self.order and draft.main_schema:
            self.order = draft.main_schema.label_order
        self.notes: list[str] = []

    def resolve(self) -> None:
        truths = find_truths(self.profile, self.is_last_resort)
        if best := self._with_most_labels(truths):
            self._accept(*best)
        elif self.known and self.is_requested and not self.options.label:
            if not (outputs := OutputFinder(self.profile, self.known, {}, set()).find(False)):
                raise self._ask_for_scores()
            self._accept(None, outputs)
        elif self.is_requested or (self.options.label and truths):
            nonempty = (truth for truth in truths if truth.members or truth.form != "columns")
            if any(truth.name != BARE for truth in nonempty):
                raise self._ask_for_scores()
            text = _(
                "None of {columns} looks like the true labels. They can be a list in one column, "
                "or a column of yes and no for each label, named like *_true.",
                columns=display.listing(self.table.columns),
            )
            raise question(text, "label", "labels_file", Answer("labels_per_row", "one"))

    def _with_most_labels(
        self, truths: Sequence[Candidate]
    ) -> tuple[LabelBlock, list[Candidate]] | None:
        best, most = None, 0
        for truth in truths:
            # A label with a bare name needs two columns: its own, and its scores'.
            columns_each = 2 if truth.name == BARE and not self.table.joined else 1
            most_possible = len(truth.members) // columns_each
            pair = self._with_outputs(truth) if best is None or most_possible > most else None
            if pair and (best is None or len(pair[0].values) > most):
                best, most = pair, len(pair[0].values)
        return best

    def _ask_for_scores(self) -> Question:
        text = _(
            "None of {columns} looks like a model's scores or predictions for these labels.",
            columns=display.listing(self.table.columns),
        )
        return question(text, "scores", "predictions")

    def _with_outputs(self, truth: Candidate) -> tuple[LabelBlock, list[Candidate]] | None:
        if truth.form == "columns":
            return self._in_columns(truth)
        column = self.profile.list_column(truth.name, truth.separator)
        if truth.form == "vector":
            labels = self._position_labels(column.lists.width, truth.name)
            block = column.as_vectors(labels, is_hard=True)
        else:
            block = self._by_order(column.as_names(self.spell))
        finder = OutputFinder(
            self.profile, [*self.known, *block.values], {"": truth.name}, {truth.name}
        )
        outputs = finder.find(block.is_open)
        if not outputs and truth.form == "vector":
            raise self._ask_for_scores()
        is_named = self.is_requested or self.options.label
        is_sure = is_named or self.is_last_resort or self.table.joined
        if may_be_a_feature(truth) and not (is_sure or any(map(is_named_as_model, outputs))):
            return None
        return (block, outputs) if outputs else None

    def _in_columns(self, truth: Candidate) -> tuple[LabelBlock, list[Candidate]] | None:
        profile, members = self.profile, truth.members
        if self.known:
            members = {self.spell(label): column for label, column in members.items()}
        is_distinct = truth.name != BARE or self.table.joined
        taken = {column for column in members.values() if is_distinct and profile.is_flag(column)}
        if is_distinct and len(taken) < 2:
            return None
        outputs = OutputFinder(profile, members, members, taken).find(False)
        if not is_distinct:
            outputs = [output for output in outputs if output.members]
        named = {label for output in outputs for label in output.members}
        covers_all = not all(output.members for output in outputs)
        kept = {
            label: column
            for label, column in members.items()
            if (covers_all or label in named) and profile.is_flag(column)
        }
        if self.known and not covers_all:  # an added model may lack some
            kept |= {k: v for k, v in members.items() if k in self.known and v in taken}
        if len(kept) < 2 or not outputs:
            return None
        if not any(self.table.cells[column].count() for column in kept.values()):
            return None
        if not self.is_requested and has_one_to_a_row(profile, kept) and self._sum_to_one(outputs):
            return None
        block = cells.flag_columns(self.table, truth.name, kept)
        left_out = [v for k, v in members.items() if k not in kept and (k in named or v in taken)]
        if left_out:
            note = _(
                "These columns are not among the labels, for they have no scores, or more than "
                "yes and no: {columns}.",
                columns=display.listing(left_out),
            )
            block = replace(block, notes=(*block.notes, note))
        outputs = [
            replace(output, members={k: v for k, v in output.members.items() if k in kept})
            for output in outputs
        ]
        return block, [output for output in outputs if output.members or output.form != "columns"]

    def _sum_to_one(self, outputs: Sequence[Candidate]) -> bool:
        """Whether the first model's scores sum to 1 across the labels, as those of classes do."""
        profiles = [self.draft.parsed.profiles[column] for column in outputs[0].members.values()]
        sums = np.sum([column.numbers for column in profiles], axis=0)
        return bool(np.mean(abs(sums - 1) < 0.02) > 0.9)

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
        labels = tuple(truth.values) if truth else self.known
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
            self.notes.append(note)
            return labels
        text = _(
            "The lists in “{column}” have {count} places, and do not say which label each is for.",
            column=column,
            count=display.count(width),
        )
        likely = [Answer("class_order", tuple(sorted(labels)))] if len(labels) == width else []
        raise question(text, *likely, "class_order")

    def _read(self, output: Candidate, truth: LabelBlock | None) -> LabelBlock:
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

    def _accept(self, truth: LabelBlock | None, outputs: list[Candidate]) -> None:
        draft = self.draft
        draft.update(label=truth and truth.name, truth=truth)
        self.spell.learn(truth.values if truth else ())
        check_all_used(self.profile, outputs)
        limits.check_models(len(outputs))
        blocks = tuple(self._read(output, truth) for output in outputs)
        labels = {*self.known, *(truth.values if truth else ())}
        if truth is None or truth.is_open:
            labels.update(label for block in blocks for label in block.values)
        limits.check_labels(len(labels), self.table.name)
        models: dict[str, ModelColumns] = {}
        for block in blocks:
            name = unused_name(families.model_name(block.name), models)
            models[name] = ModelColumns(
                name, None if block.is_hard else block.columns[0], block=block
            )
        unjudged = self._unjudged_columns(truth, labels, outputs)
        draft.update(
            unjudged=unjudged,
            classes=Classes.of(labels).names,
            models=tuple(models.values()),
            notes=tuple(dict.fromkeys(self.notes)),
            label_order=self.order or self._implied_order(blocks),
        )
        draft.ask_to_skip([bad for block in (truth, *blocks) if block for bad in block.bad][:3])
        if len(labels) < 2:
            text = _("{name} has fewer than two labels.", name=self.table.name)
            raise question(text, "label", Answer("labels_per_row", "one"))
        self._resolve_positive()

    def _unjudged_columns(
        self, truth: LabelBlock | None, labels: set[str], outputs: list[Candidate]
    ) -> tuple[str, ...]:
        taken = {truth.name, *truth.columns} if truth else set()
        unjudged = OutputFinder(self.profile, labels, {}, taken).unjudged(outputs)
        if unjudged:
            note = _(
                "The hard predictions in {columns} are not judged. To judge them too, name them "
                "as predictions.",
                columns=display.listing(output.name for output in unjudged),
            )
            self.notes.append(note)
        names = (name for output in unjudged for name in output.members.values() or [output.name])
        return tuple(column for name in names for column in self.profile.file_columns[name])

    def _implied_order(self, blocks: Sequence[LabelBlock]) -> tuple[str, ...]:
        order = next((tuple(block.values) for block in blocks if block.is_by_position), ())
        return () if all(map(is_numeral, order)) else order

    def _resolve_positive(self) -> None:
        requested, labels = self.options.positive, self.draft.schema.classes
        if requested is None:
            return
        if (positive := find_name(requested, labels)) is None:
            text = _(
                "There is no label “{name}”. The labels are {labels}.",
                name=requested,
                labels=display.listing(labels, 30),
            )
            raise question(text, "positive")
        self.draft.update(positive=positive)
