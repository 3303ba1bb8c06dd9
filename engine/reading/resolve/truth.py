"""Pick the truth among its candidates, for every task.

Each candidate is weighed twice: by its name, and by how its values fit the outputs beside it. One
that leads on both is taken. Where the two disagree, or several tie, the user is asked.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache, cached_property

from ...base import display
from ...base.spelling import GAP_OR_CLASS
from ...base.translation import _
from .. import conventions
from ..ambiguities import Answer, Question, question
from ..block import Candidate
from ..classes import Classes, class_name
from ..conventions import is_output_name
from ..layouts import values
from ..layouts.block_outputs import is_named_as_model, with_outputs
from ..layouts.families import BARE, cuts
from ..layouts.labels import is_bookkeeping, may_be_verdict, propose_blocks, propose_class_columns
from ..layouts.proposal import Evidence
from ..profile import Profile
from . import blocks
from .checks import follows_from
from .classes import likely_classes
from .draft import Draft
from .models import find_models

_MOST_OFFERED = 5
_EITHER = ("label", "response")
"""Names that some tools give the truth, and others the prediction."""
_FORMS = (None, "columns", "names", "vector")
"""The forms of a block of true labels, from the least preferred."""


class Fit(IntEnum):
    """How a candidate's values fit the outputs beside it."""

    NONE = 0
    SCORE = 1
    """A score could be for it, as it could for any column with as many classes."""
    SHARED = 2
    """The outputs have its classes, but those are such as 0 and 1, which features have too."""
    DISTINCTIVE = 3
    """The outputs have its classes, and could not by chance."""


def find_truth(draft: Draft) -> None:
    """Take the truth that was named or that leads the others. An added table may have none."""
    options, main = draft.options, draft.main_schema
    truth = _named_truth(draft) if options.label else _Contest(draft).winner()
    if truth is None and main is None:
        raise _ask_for_any_truth(draft)
    draft.update(is_multilabel=bool(truth.form) if truth else options.labels_per_row == "several")
    if draft.schema.is_multilabel:
        blocks.take_truth(draft, truth)
        return
    if truth:
        _take_class_column(draft, truth.name)
    if main:
        draft.update(classes=draft.among_known(set(draft.schema.classes)).names)


def _take_class_column(draft: Draft, name: str) -> None:
    column = draft.parsed.classes(name, "label")
    draft.update(label=name, classes=likely_classes(column, draft.options).names)


def _named_truth(draft: Draft) -> Candidate:
    options = draft.options
    assert options.label
    if options.labels_per_row != "one":
        for block in propose_blocks(draft.file_columns):
            if block.members or block.form != "columns":
                return block
    if options.labels_per_row == "several":
        raise _ask_for_any_truth(draft)
    return Candidate(draft.table.find(options.label, "label"), None)


def _ask_for_any_truth(draft: Draft) -> Question:
    columns = display.listing(draft.table.columns)
    if draft.options.labels_per_row != "several":
        text = _("None of {columns} looks like the true class.", columns=columns)
        return question(text, "label", "labels_file")
    text = _(
        "None of {columns} looks like the true labels. They can be a list in one column, "
        "or a column of yes and no for each label, named like *_true.",
        columns=columns,
    )
    return question(text, "label", "labels_file", Answer("labels_per_row", "one"))


class _Contest:
    """Weighs the candidates for the truth against each other, on the table's sample."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.table, self.profiles = draft, draft.table, draft.parsed.profiles
        self._block_fits: dict[str, tuple[Candidate, Fit]] = {}
        self._class_fit = cache(self._fit_of_classes)

    def winner(self) -> Candidate | None:
        """Return the candidate that clearly leads, or `None` if there is none. Asks on a tie."""
        draft, main, task = self.draft, self.draft.main_schema, self.draft.options.labels_per_row
        columns = [] if task == "several" else self._columns()
        all_blocks = [] if task == "one" else propose_blocks(draft.file_columns)
        if main and (same := [column for column in columns if column.name == main.label]):
            return same[0]
        if main:  # such a table need have no labels, so a column must do more than look like them
            columns = [column for column in columns if column.evidence > Evidence.VALUES]
        named = [column for column in columns if column.evidence >= Evidence.NAME]
        # Looking for bare labels' outputs is slow, and pointless beside a sure truth with outputs.
        if any(map(self.fit, named)):
            all_blocks = [b for b in all_blocks if b.evidence >= Evidence.NAME or not b.members]
        fitting = self._largest([self._narrowed(block) for block in all_blocks if self.fit(block)])
        candidates = [*fitting, *(c for c in columns if not self._is_part_of(c, fitting))]
        if not (main or any(map(self.fit, candidates))):
            # If a block is surely the truth, the question is about its outputs.
            sure = [b for b in all_blocks if b.form == "vector" or (task and b.name != BARE)]
            if sure and all(self._is_part_of(column, sure) for column in named):
                return sure[0]
        if not candidates:
            return None
        leader, *others = leaders = self._leaders(candidates)
        if others:
            raise self._ask(leaders)
        return leader

    def _columns(self) -> list[Candidate]:
        joined, one_hot = self.table.joined, self.draft.parsed.one_hot
        taken = {self.draft.options.id, *(one_hot.columns if one_hot else ())}
        free = [c for c in self.draft.free_columns() if c.name in joined or not joined]
        free = [column for column in free if column.name not in taken]
        candidates = propose_class_columns(free, self.table)
        columns = [self.profiles[candidate.name] for candidate in candidates]
        verdicts = {
            verdict.name
            for verdict in filter(may_be_verdict, columns)
            for prediction in self._predictions
            if any(
                values.is_verdict(verdict, prediction, c) for c in columns if not may_be_verdict(c)
            )
        }
        return [candidate for candidate in candidates if candidate.name not in verdicts]

    def _leaders(self, candidates: list[Candidate]) -> list[Candidate]:
        """Return those with the best name and then the best fit, and any that fit better still."""

        def rank(truth: Candidate) -> tuple[Evidence, Fit]:
            is_idle_hint = truth.evidence == Evidence.HINT and not self.fit(truth)
            return Evidence.VALUES if is_idle_hint else truth.evidence, self.fit(truth)

        evidence, fit = best = max(map(rank, candidates))
        leaders = [c for c in candidates if rank(c) == best]
        if len(leaders) <= _MOST_OFFERED:
            leaders = [self._best_spelling(leader, candidates) for leader in leaders]
        form = max((leader.form for leader in leaders), key=_FORMS.index)
        leaders = list({c.name: c for c in leaders if c.form in (None, form)}.values())
        fit = max(map(self.fit, leaders))
        if evidence == Evidence.VALUES and fit == Fit.SCORE and not self._is_flag(leaders[0]):
            # `sex` has two classes too.
            return leaders + [
                c for c in candidates if c not in leaders and not self._are_copies(c, leaders[0])
            ]

        # Sharing 0 and 1 with the outputs is no match for a named flag that has a score.
        is_sure = fit and evidence >= Evidence.NAME and all(map(self._is_flag, leaders))
        needed = Fit.DISTINCTIVE if is_sure else Fit.SHARED

        def is_rival(truth: Candidate) -> bool:
            is_hinted = truth.evidence >= Evidence.HINT and self.fit(truth) > fit == Fit.NONE
            return is_hinted or self.fit(truth) >= needed

        if rivals := [
            c for c in candidates if fit < Fit.SHARED and c not in leaders and is_rival(c)
        ]:
            # Codes may stand for the outputs' names, but other names do not.
            are_words = all(self._classes(leader).are_distinctive for leader in leaders)
            is_overruled = are_words and all(self.fit(c) == Fit.DISTINCTIVE for c in rivals)
            return rivals if is_overruled else [*leaders, *rivals]
        if evidence >= Evidence.NAME and 1 < len(leaders) <= _MOST_OFFERED:
            return [leader for leader in leaders if not self._is_derived(leader)] or leaders
        return leaders

    def _best_spelling(self, truth: Candidate, candidates: list[Candidate]) -> Candidate:
        """Return the column or a copy of it: whichever spells the classes as the outputs do."""

        def merit(copy: Candidate) -> tuple[object, ...]:
            is_shared = self.fit(copy) >= Fit.SHARED
            return is_shared, self._is_flag(copy), copy.evidence, len(copy.name), copy.name

        return max((c for c in candidates if self._are_copies(truth, c)), key=merit)

    def _are_copies(self, truth: Candidate, other: Candidate) -> bool:
        if truth.form or other.form or truth.name == other.name:
            return truth.name == other.name
        return values.is_copy(self.profiles[truth.name], self.profiles[other.name])

    def _classes(self, truth: Candidate) -> Classes:
        return Classes.of(() if truth.form else _classes_in(self.profiles[truth.name]))

    def _is_flag(self, truth: Candidate) -> bool:
        return self._classes(truth).conventional_positive is not None

    def _is_derived(self, truth: Candidate) -> bool:
        """Whether, in the reading that takes it for the truth, it follows from the scores."""
        if truth.form or self.table.cells.height < values.FEWEST_ROWS:
            return False
        trial = self.draft.anew(self.draft.options)
        try:
            _take_class_column(trial, truth.name)
            find_models(trial)
            return any(follows_from(trial, model) for model in trial.schema.models if model.scores)
        except Question:
            return False

    def _ask(self, leaders: list[Candidate]) -> Question:
        """Ask which is the truth. Among equals, those nearest to the outputs are offered first."""
        position = {name: index for index, name in enumerate(self.table.columns)}
        outputs = [name for name in position if is_output_name(name)]
        outputs = outputs or [name for name in position if self.profiles[name].is_share]

        def likelihood(truth: Candidate) -> tuple[object, ...]:
            index = position.get(truth.name, 0)
            distance = min((abs(index - position[name]) for name in outputs), default=-index)
            is_derived = len(leaders) <= _MOST_OFFERED and self._is_derived(truth)
            return not is_derived, self.fit(truth), truth.evidence, -distance

        likely = sorted(leaders, key=likelihood, reverse=True)[:_MOST_OFFERED]
        names = display.listing(sorted((c.name for c in leaders), key=lambda n: position.get(n, 0)))
        text = _("The true class could be in any of {columns}.", columns=names)
        if all(truth.form for truth in leaders):
            text = _("The true labels could be in any of {columns}.", columns=names)
        return question(text, *(Answer("label", truth.name) for truth in likely), "label")

    def fit(self, truth: Candidate) -> Fit:
        if truth.form is None:
            is_explicit = bool(conventions.words(truth.name) & conventions.EXPLICIT_TRUTH_WORDS)
            return self._class_fit(_classes_in(self.profiles[truth.name]), is_explicit)
        if truth.name not in self._block_fits:
            narrowed, outputs = with_outputs(
                self.draft.file_columns, truth, self.draft.known_classes
            )
            # Two lists of tags may both be features.
            is_named = truth.evidence >= Evidence.NAME or any(map(is_named_as_model, outputs))
            fit = Fit.DISTINCTIVE if is_named or truth.members else Fit.SHARED
            self._block_fits[truth.name] = narrowed, fit if outputs else Fit.NONE
        return self._block_fits[truth.name][1]

    def _narrowed(self, block: Candidate) -> Candidate:
        return self._block_fits[block.name][0]

    def _fit_of_classes(self, names: frozenset[str], is_explicit: bool) -> Fit:
        """Beside an explicit truth, `label` and `response` count as predictions."""
        classes = Classes.of(names)
        predicted = (
            _classes_in(c) for c in self._predictions if is_explicit or c.key not in _EITHER
        )
        if any(values.are_same_classes(classes, other) for other in (*predicted, *self._scored)):
            return Fit.DISTINCTIVE if classes.are_distinctive else Fit.SHARED
        is_ranked = len(names) <= 2 and self._has_numbers
        return Fit.SCORE if is_ranked or len(names) in map(len, self._scored) else Fit.NONE

    @cached_property
    def _predictions(self) -> list[Profile]:
        """The columns of classes that are named as a prediction might be."""
        given = {*self.draft.options.predictions, *self.table.renamed.values()}
        return [
            column
            for name, column in self.profiles.items()
            if name in given
            or column.key in _EITHER
            or conventions.is_prediction_name(name)
            or conventions.names_a_model(name)
            if column.classes and not is_bookkeeping(column)
            if not conventions.words(name) & conventions.EXPLICIT_TRUTH_WORDS
        ]

    @cached_property
    def _scored(self) -> list[frozenset[str]]:
        """The sets of names that families of scores are for: cat and dog, for `p_cat, p_dog`."""
        by_pattern: dict[tuple[str, str], set[str]] = {}
        for column in self.profiles.values():
            if is_output_name(column.name) and column.is_fractional:
                for prefix, middle, suffix in cuts(column.name):
                    by_pattern.setdefault((prefix, suffix), set()).add(class_name(middle))
            elif column.is_share:
                by_pattern.setdefault((BARE, ""), set()).add(class_name(column.name))
        by_pattern.pop(("", ""), None)
        return list({frozenset(names) for names in by_pattern.values() if len(names) > 1})

    @cached_property
    def _has_numbers(self) -> bool:
        columns = self.profiles.values()
        ranking = (c for c in columns if c.value_count > 2 or conventions.is_score_name(c.name))
        return any(column.is_numeric and not column.is_index for column in ranking)

    def _columns_of(self, truth: Candidate) -> set[str]:
        column = self.draft.file_columns.get(truth.name)
        return {*truth.members.values(), *(part.name for part in (column.parts if column else ()))}

    def _is_part_of(self, column: Candidate, blocks: Sequence[Candidate]) -> bool:
        """Whether it is one label of a block, as `y_true` is beside `x_true` and `z_true`."""
        return any(
            column.name in self._columns_of(block)
            for block in blocks
            if not block.members or column.evidence <= max(block.evidence, Evidence.HINT)
        )

    def _largest(self, blocks: list[Candidate]) -> list[Candidate]:
        """Return the blocks less those that overlap a larger one, as `y_*` does `y_true_*`."""
        kept, taken = [], set[str]()
        for block in sorted(blocks, key=lambda b: (len(b.members), len(b.name)), reverse=True):
            if taken.isdisjoint(columns := self._columns_of(block)):
                kept.append(block)
                taken |= columns
        return kept


def _classes_in(column: Profile) -> frozenset[str]:
    """Return the classes in a column's sample, with one spelling each and no marks of a gap."""
    by_key = {name.lower(): name for name in column.classes if name != "-100"}
    return frozenset(name for key, name in by_key.items() if key not in GAP_OR_CLASS)
