"""Pick the truth among its candidates, for every task.

Each candidate is weighed twice: by its name, and by how its values fit the outputs beside it. One
that leads on both is taken. Where the two disagree, or several tie, the user is asked.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain

from ...base import display
from ...base.spelling import GAP_OR_CLASS
from ...base.translation import _
from .. import conventions
from ..ambiguities import Answer, Question, question
from ..block import Candidate
from ..classes import Classes, class_name, undecided_among
from ..conventions import is_output_name, is_prediction_name, is_score_name, names_a_model
from ..layouts import values
from ..layouts.block_outputs import is_named_as_model, with_outputs
from ..layouts.families import BARE, cuts
from ..layouts.labels import is_bookkeeping, propose_blocks, propose_class_columns
from ..layouts.proposal import Evidence
from ..profile import Profile
from . import blocks
from .classes import likely_classes
from .draft import Draft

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
    truth = _named_truth(draft) if options.label else None
    if not (truth or (main and not main.label and options.may_lack_labels)):  # an unlabelled batch
        truth = _Contest(draft).winner()
    if truth is None and main is None and not options.may_lack_labels:
        raise _ask_for_any_truth(draft)
    draft.update(is_multilabel=bool(truth.form) if truth else options.labels_per_row == "several")
    if draft.schema.is_multilabel:
        blocks.take_truth(draft, truth)
        return
    if truth:
        column = draft.parsed.classes(truth.name, "label")
        draft.update(label=truth.name, classes=likely_classes(column, options).names)
    if main:
        draft.update(classes=draft.among_known(set(draft.schema.classes)).names)


def _named_truth(draft: Draft) -> Candidate:
    options = draft.options
    assert options.label
    for block in _blocks(draft):
        if block.members or block.form != "columns":
            return block
    if options.labels_per_row == "several":
        raise _ask_for_any_truth(draft)
    return Candidate(draft.table.find(options.label, "label"), None)


def _blocks(draft: Draft) -> list[Candidate]:
    """Return what could hold several true labels to a row."""

    def are_classes(cells: set[str], separator: str) -> bool:
        """Whether a few of many names hold the separator, and no part is joined in two ways."""
        joined = [cell.split(separator) for cell in cells if separator in cell]
        return 5 * len(joined) < len(cells) and len(set(chain(*joined))) == sum(map(len, joined))

    task, profiles = draft.options.labels_per_row, draft.parsed.profiles
    return [
        b
        for b in (() if task == "one" else propose_blocks(draft.file_columns))
        if task or not (b.separator and are_classes(profiles[b.name].classes, b.separator))
    ]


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
        self._class_fits: dict[tuple[frozenset[str], bool], Fit] = {}

    def winner(self) -> Candidate | None:
        """Return the candidate that clearly leads, or `None` if there is none. Asks on a tie."""
        draft, main, task = self.draft, self.draft.main_schema, self.draft.options.labels_per_row
        joined, one_hot = self.table.joined, draft.parsed.one_hot
        taken = {draft.options.id, *(one_hot.columns if one_hot else ())}
        free = [c for c in draft.free_columns() if c.name in joined or not joined]
        free = [column for column in free if column.name not in taken]
        columns = [] if task == "several" else propose_class_columns(free, self.table)
        all_blocks = _blocks(draft)
        if main and (same := [column for column in columns if column.name == main.label]):
            return same[0]
        if main:  # such a table need have no labels, so a column must do more than look like them
            columns = [column for column in columns if column.evidence > Evidence.VALUES]
        named = [column for column in columns if column.evidence >= Evidence.NAME]
        if draft.options.may_lack_labels:  # so a column with no name and no blank is a feature
            columns = named or [c for c in columns if self.profiles[c.name].cells.has_nulls()]
        # Looking for bare labels' outputs is slow, and pointless beside a sure truth with outputs.
        if any(map(self.fit, named)):
            all_blocks = [b for b in all_blocks if b.evidence >= Evidence.NAME or not b.members]
        fitting = self._largest([self._block_fits[b.name][0] for b in all_blocks if self.fit(b)])
        candidates = [*fitting, *(c for c in columns if not self._is_part_of(c, fitting))]
        if not (main or any(map(self.fit, candidates))):
            # If a block is surely the truth, the question is about its outputs.
            sure = [b for b in all_blocks if b.form == "vector" or (task and b.name != BARE)]
            if sure and all(self._is_part_of(column, sure) for column in named):
                return sure[0]
        leaders = self._leaders(candidates) if candidates else []
        if len(leaders) > 1:
            raise self._ask(leaders)
        return next(iter(leaders), None)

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
        classes = [self._classes(leader) for leader in leaders]
        are_flags = all(pair.conventional_positive is not None for pair in classes)
        if evidence == Evidence.VALUES and fit == Fit.SCORE and not are_flags:
            return candidates  # `sex` has two classes too
        # Sharing 0 and 1 with the outputs is no match for a named flag that has a score.
        needed = Fit.DISTINCTIVE if fit and evidence >= Evidence.NAME and are_flags else Fit.SHARED
        rivals = [
            c
            for c in candidates
            if fit < Fit.SHARED and c not in leaders
            if self.fit(c) >= (Fit.SCORE if c.evidence >= Evidence.HINT and not fit else needed)
        ]
        # Codes may stand for the outputs' names, but other names do not.
        are_words = all(names.are_distinctive for names in classes)
        is_overruled = are_words and {self.fit(c) for c in rivals} == {Fit.DISTINCTIVE}
        return rivals if is_overruled else leaders + rivals

    def _best_spelling(self, truth: Candidate, candidates: list[Candidate]) -> Candidate:
        """Return the column or a copy of it: whichever spells the classes as the outputs do."""

        def merit(copy: Candidate) -> tuple[object, ...]:
            is_flag = self._classes(copy).conventional_positive is not None
            return self.fit(copy) >= Fit.SHARED, is_flag, copy.evidence, len(copy.name), copy.name

        columns = (c for c in candidates if not (c.form or truth.form))
        profile = self.profiles.get(truth.name)
        copies = (c for c in columns if profile and values.is_copy(profile, self.profiles[c.name]))
        return max([truth, *copies], key=merit)

    def _classes(self, truth: Candidate) -> Classes:
        return Classes.of(() if truth.form else _classes_in(self.profiles[truth.name]))

    def _ask(self, leaders: list[Candidate]) -> Question:
        """Ask which is the truth. Among equals, those nearest to the outputs are offered first."""
        position = {name: index for index, name in enumerate(self.table.columns)}
        outputs = [name for name in position if is_output_name(name)]
        outputs = outputs or [name for name in position if self.profiles[name].is_share]

        def likelihood(truth: Candidate) -> tuple[object, ...]:
            index = position.get(truth.name, 0)
            distance = min((abs(index - position[name]) for name in outputs), default=-index)
            is_mentioned = any(truth.name in name for name in outputs)
            is_verdict = bool(conventions.words(truth.name) & conventions.VERDICT_WORDS)
            names = self._classes(truth).names
            is_flag = Classes.of(
                set(names) - set(undecided_among(set(names)))
            ).conventional_positive
            fit = max(self.fit(truth), Fit.SCORE if is_flag else Fit.NONE)  # yes, no and "unclear"
            return is_mentioned, not is_verdict, fit, truth.evidence, -distance

        likely = sorted(leaders, key=likelihood, reverse=True)[:_MOST_OFFERED]
        names = display.listing(sorted((c.name for c in leaders), key=lambda n: position.get(n, 0)))
        text = _("The true class could be in any of {columns}.", columns=names)
        if all(truth.form for truth in leaders):
            text = _("The true labels could be in any of {columns}.", columns=names)
        return question(text, *(Answer("label", truth.name) for truth in likely), "label")

    def fit(self, truth: Candidate) -> Fit:
        if truth.form is None:
            is_explicit = bool(conventions.words(truth.name) & conventions.EXPLICIT_TRUTH_WORDS)
            key = _classes_in(self.profiles[truth.name]), is_explicit
            if key not in self._class_fits:
                self._class_fits[key] = self._fit_of_classes(*key)
            return self._class_fits[key]
        if truth.name not in self._block_fits:
            columns, known = self.draft.file_columns, self.draft.known_classes
            narrowed, outputs = with_outputs(columns, truth, known)
            # Two lists of tags may both be features.
            is_named = truth.evidence >= Evidence.NAME or any(map(is_named_as_model, outputs))
            fit = Fit.DISTINCTIVE if is_named or truth.members else Fit.SHARED
            self._block_fits[truth.name] = narrowed, fit if outputs else Fit.NONE
        return self._block_fits[truth.name][1]

    def _fit_of_classes(self, names: frozenset[str], is_explicit: bool) -> Fit:
        """Beside an explicit truth, `label` and `response` count as predictions."""
        classes = Classes.of(names)
        predicted = (c for c in self._predictions if is_explicit or c.key not in _EITHER)
        outputs = *map(_classes_in, predicted), *self._scored
        if any(values.are_same_classes(classes, other) for other in outputs):
            return Fit.DISTINCTIVE if classes.are_distinctive else Fit.SHARED
        ranking = (c for c in self.profiles.values() if c.value_count > 2 or is_score_name(c.name))
        is_ranked = len(names) <= 2 and any(c.is_numeric and not c.is_index for c in ranking)
        return Fit.SCORE if is_ranked or len(names) in map(len, self._scored) else Fit.NONE

    @cached_property
    def _predictions(self) -> list[Profile]:
        """The columns of classes that are named as a prediction might be."""
        given = {*self.draft.options.predictions, *self.table.renamed.values()}
        return [
            c
            for name, c in self.profiles.items()
            if name in given or c.key in _EITHER or is_prediction_name(name) or names_a_model(name)
            if not (is_bookkeeping(c) or conventions.words(name) & conventions.EXPLICIT_TRUTH_WORDS)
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
