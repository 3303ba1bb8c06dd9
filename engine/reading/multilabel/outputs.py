"""Find the columns that hold models' scores or predictions for the labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from .. import conventions
from ..ambiguities import question
from ..conventions import is_prediction_name, is_score_name
from ..layouts.values import sum_to_one
from ..limits import MOST_LABELS
from . import families
from .block import Candidate, label_key
from .families import BARE, ColumnsByLabel
from .flatten import item_name
from .profile import TableProfile

OutputField = Literal["scores", "predictions"]
_NO_MODEL_WORDS = conventions.STATISTIC_WORDS | conventions.VERDICT_WORDS | {"weight", "prior"}


def named_roles(profile: TableProfile) -> dict[str, OutputField]:
    """Return the role of each column or list that the options name."""
    whole_of = {
        column: name for name, columns in profile.file_columns.items() for column in columns
    }
    roles: dict[str, OutputField] = {}
    role: OutputField
    for role in ("scores", "predictions"):
        names = getattr(profile.options, role)
        roles |= {whole_of[name]: role for name in names if name in whole_of}
    return roles


def with_outputs(
    profile: TableProfile, truth: Candidate, known: Sequence[str]
) -> tuple[Candidate, list[Candidate]]:
    """Return the truth with only the labels that can be judged, and the models' outputs for it.

    `known` are labels that it has besides those in its sample, or that the main table has.
    """
    if truth.form == "columns":
        return _with_outputs_by_column(profile, truth, known)
    sample = profile.sample(truth.name, truth.separator)
    if truth.form == "vector":
        labels = [*known] or [*profile.options.class_order] or [*map(str, range(sample.width))]
    else:
        labels = [*known, *map(item_name, sample.items.unique().head(4 * MOST_LABELS))]
    finder = OutputFinder(profile, filter(None, labels), {"": truth.name}, {truth.name})
    outputs = finder.find(is_open=truth.form != "vector")
    return truth, [output for output in outputs if not _copies(profile, output, truth)]


def _copies(profile: TableProfile, output: Candidate, truth: Candidate) -> bool:
    """Whether a list that nothing names as a model's is the truth once more."""
    if output.form != "names" or is_named_as_model(output) or profile.options.predictions:
        return False
    ours, theirs = (profile.sample(name, truth.separator) for name in (truth.name, output.name))
    is_namesake = profile.original_name(truth.name) == output.name
    are_equal = np.array_equal(ours.lengths, theirs.lengths) and ours.items.equals(theirs.items)
    return are_equal and not is_namesake


def _with_outputs_by_column(
    profile: TableProfile, truth: Candidate, known: Sequence[str]
) -> tuple[Candidate, list[Candidate]]:
    members, known_keys = truth.members, set(map(label_key, known))
    is_distinct = truth.name != BARE or bool(profile.table.joined)
    taken = {column for column in members.values() if is_distinct and profile.is_flag(column)}
    if is_distinct and len(taken) < 2:
        return truth, []
    outputs = OutputFinder(profile, members, members, taken).find(is_open=False)
    outputs = [output for output in outputs if is_distinct or output.members]
    named = {label for output in outputs for label in output.members}
    covers_all = not all(output.members for output in outputs)
    kept = {
        label: column
        for label, column in members.items()
        # An added model may lack some of the main table's labels.
        if covers_all or label in named or (label_key(label) in known_keys and column in taken)
        if profile.is_flag(column)
    }
    if len(kept) < 2 or not outputs or _is_one_class(profile, kept, outputs[0]):
        return truth, []
    left_out = (v for k, v in members.items() if k not in kept and (k in named or v in taken))
    outputs = [
        replace(output, members={k: v for k, v in output.members.items() if k in kept})
        for output in outputs
    ]
    narrowed = replace(truth, members=kept, left_out=(*truth.left_out, *left_out))
    return narrowed, [output for output in outputs if output.members or output.form != "columns"]


def _is_one_class(profile: TableProfile, truth: ColumnsByLabel, output: Candidate) -> bool:
    """Whether the flags are empty, copies of one column, or one-hot classes."""
    profiles = profile.parsed.profiles
    if not any(profile.table.cells[column].count() for column in truth.values()):
        return True
    if profile.options.labels_per_row == "several":
        return False
    ones = np.sum([profiles[column].numbers == 1 for column in truth.values()], axis=0)
    are_copies = all(map(conventions.names_truth, truth.values())) and set(ones) <= {0, len(truth)}
    if ones.max() != 1 or ones.mean() <= 0.9:
        return are_copies
    has_class_column = any(map(conventions.names_true_class, profile.table.columns))
    return has_class_column or sum_to_one([profiles[column] for column in output.members.values()])


def is_named_as_model(output: Candidate) -> bool:
    return _is_named(output.name) or _is_rival(output.name)


def _is_named(pattern: str) -> bool:
    return conventions.is_output_name(pattern.replace("*", " "))


def _is_rival(pattern: str) -> bool:
    return bool(conventions.words(pattern) & conventions.RIVAL_WORDS)


class OutputFinder:
    """Finds the models' outputs for `labels`, outside the columns `taken` by the truth."""

    def __init__(
        self,
        profile: TableProfile,
        labels: Iterable[str],
        truth_columns: ColumnsByLabel,
        taken: set[str],
    ) -> None:
        self.profile, self.truth_columns, self.roles = profile, truth_columns, named_roles(profile)
        self.taken = taken
        self.labels = families.spellings(labels)
        self.label_count = len(set(self.labels.values()))
        self.free = [
            name
            for name in self.roles or profile.file_columns
            if name not in taken and not profile.is_joined(name)
        ]

    def find(self, is_open: bool) -> list[Candidate]:
        """Return the models. `is_open` says that they may know labels that the truth lacks."""
        outputs = self._outputs_among(self.free, is_open)
        if self.roles:
            return outputs
        likeliest = _likeliest([o for o in outputs if not self._is_unfit(o)] or outputs)
        scored = [output for output in likeliest if not output.is_hard]
        return likeliest if self.profile.options.are_separate_models else scored or likeliest

    def _is_unfit(self, output: Candidate) -> bool:
        """Whether it is such as a language model's raw response, or ids beside named labels."""
        if output.members:
            return False
        is_foreign = output.form == "names" and not self._names_labels(output.name)
        return is_foreign or self.profile.sample(output.name).is_broken.mean() > 0.05

    def named_scores(self) -> list[Candidate]:
        """Return the lists that give each score with its class, as a ranked output does."""
        options = self.profile.options
        if options.predictions and not options.scores:
            return []
        lists = [name for name in self.free if self.profile.is_list(name)]
        outputs = [
            output for output in self._lists(lists, []) if output.form in ("mapping", "paired")
        ]
        return [
            output for output in _likeliest(outputs) if self.profile.sample(output.name).width > 1
        ]

    def unjudged(self, outputs: Sequence[Candidate]) -> list[Candidate]:
        """Return the hard predictions that were saved with the scores, and are not judged."""
        used = self.taken | _names_in(outputs)
        named = filter(is_prediction_name, self.profile.file_columns)
        rest = [name for name in named if name not in used and not self.profile.is_joined(name)]
        return [output for output in self._outputs_among(rest, is_open=False) if output.is_hard]

    def _outputs_among(self, names: list[str], is_open: bool) -> list[Candidate]:
        lists = [name for name in names if self.profile.is_list(name)]
        in_lists = set(lists)
        flat = [name for name in names if name not in in_lists]
        outputs = list(self._families(flat, is_open))
        in_families = {column for output in outputs for column in output.members.values()}
        outputs += self._lists(lists, [name for name in flat if name not in in_families])
        return outputs

    def _families(self, columns: list[str], is_open: bool) -> Iterator[Candidate]:
        profile, frame = self.profile, self.profile.table.cells
        # One empty column of scores would leave no row with them all.
        columns = [name for name in columns if frame[name].count() or not is_score_name(name)]
        by_pattern = families.output_families(
            columns, self.labels, lambda label, column: self.truth_columns.get(label) != column
        )
        used = {column for family in by_pattern.values() for column in family.values()}
        for pattern, family in by_pattern.items():
            if not self.roles and conventions.words(pattern) & _NO_MODEL_WORDS:
                continue
            if is_open and pattern != BARE and _is_named(pattern):
                rest = {column: column for column in columns if column not in used}
                family = families.matching(pattern, rest) | family
            elif not (self.roles or _is_named(pattern) or self._may_be_scores(pattern, family)):
                continue
            role = self.roles.get(next(iter(family.values())))
            flags = sum(map(profile.is_flag, list(family.values())[:50]))
            is_hard = flags > 0.9 * min(len(family), 50)
            if role:
                is_hard = role == "predictions"
            elif is_hard and is_score_name(pattern) and not is_prediction_name(pattern):
                is_hard = not profile.parsed.profiles[next(iter(family.values()))].is_numeric
            yield Candidate(pattern, "columns", is_hard, family)

    def _may_be_scores(self, pattern: str, family: ColumnsByLabel) -> bool:
        """Whether columns under a model's name (`bert_toxic`), or the labels' alone, are scores."""
        columns = [self.profile.parsed.profiles[column] for column in list(family.values())[:50]]
        if pattern == BARE:
            has_truth_elsewhere = bool(self.profile.table.joined) or not self.truth_columns
            return has_truth_elsewhere or any(column.is_fractional for column in columns)
        shares = sum(column.is_share and column.value_count > 1 for column in columns)
        return _is_rival(pattern) or 2 * shares > len(columns)

    def _lists(self, lists: list[str], flat: list[str]) -> Iterator[Candidate]:
        profile = self.profile
        content = {name: profile.content(name) for name in lists}
        namesakes = set(profile.table.renamed.values())
        for name in flat:
            is_offered = name in self.roles or is_prediction_name(name) or name in namesakes
            if profile.parsed.profiles[name].is_fractional:
                continue
            if (is_offered or profile.may_list(name)) and self._names_labels(name, is_offered):
                content[name] = "names"
        for name, kind in content.items():
            role = self.roles.get(name)
            if kind == "flags":
                is_hard = role == "predictions" if role else True
                if role or _is_named(name):
                    yield Candidate(name, "vector", is_hard)
            elif kind == "mapping" and (role or self._names_labels(name)):
                yield Candidate(name, "mapping", False)
            elif kind == "scores" or (role == "scores" and kind is None):
                names_from = self._names_for(name)
                if names_from or role or _is_named(name) or self._are_shares(name):
                    yield Candidate(
                        name, "paired" if names_from else "vector", False, names_from=names_from
                    )
            elif kind == "names":
                is_empty = profile.sample(name).items.is_empty()
                if role or (self._names_labels(name) and not is_empty) or _is_named(name):
                    yield Candidate(name, "names", True)

    def _names_labels(self, name: str, may_have_others: bool = True) -> bool:
        items = self.profile.sample(name).items.unique(maintain_order=True).head(100)
        if items.is_empty():
            return self.profile.is_list(name) or name in self.roles
        known = sum(label_key(item_name(item)) in self.labels for item in items)
        most = min(len(items), self.label_count) if may_have_others else len(items)
        return known >= most / 2 and known > 0

    def _are_shares(self, name: str) -> bool:
        sample = self.profile.sample(name)
        if sample.numbers is None or sample.width != self.label_count:
            return False
        return not ((sample.numbers < 0) | (sample.numbers > 1)).any()

    @cached_property
    def _lengths_of_names(self) -> dict[str, Ints]:
        """The lengths, row by row, of each list that may name the labels of a list of scores."""
        profile, lengths = self.profile, {}
        for name in profile.file_columns:
            if name in self.taken or profile.is_joined(name):
                continue
            if profile.is_list(name):
                may_name = profile.content(name) == "names"
            else:
                may_name = is_prediction_name(name) and not profile.parsed.profiles[name].is_numeric
            if may_name and self._names_labels(name):
                lengths[name] = profile.list_column(name).lists.lengths
        return lengths

    def _names_for(self, scores: str) -> str | None:
        """The list that names what these scores are for, row by row."""
        if not self._lengths_of_names:
            return None
        score_lengths, words = (
            self.profile.list_column(scores).lists.lengths,
            conventions.words(scores),
        )
        names = [
            name
            for name, lengths in self._lengths_of_names.items()
            if np.mean(lengths == score_lengths) > 0.9
        ]
        return max(names, key=lambda name: len(conventions.words(name) & words), default=None)


def _likeliest(outputs: Sequence[Candidate]) -> list[Candidate]:
    """Return the outputs, less the unnamed lists where another is named as a model's.

    A second family of scores is a second model, whatever its name.
    """
    naming = {output.names_from for output in outputs}
    outputs = [output for output in outputs if output.name not in naming]
    named = [output for output in outputs if is_named_as_model(output)]
    return _without_raw(
        [
            o
            for o in outputs
            if o in named
            or not named
            or (not o.is_hard and (o.members or all(n.is_hard for n in named)))
        ]
    )


def _without_raw(outputs: list[Candidate]) -> list[Candidate]:
    """Drop logits that stand beside the probabilities that they became."""

    def owner(output: Candidate) -> frozenset[str]:
        return conventions.words(output.name) - conventions.SCORE_WORDS - conventions.RAW_WORDS

    raw = [output for output in outputs if conventions.words(output.name) & conventions.RAW_WORDS]
    owners = [owner(output) for output in outputs if output not in raw]
    return [output for output in outputs if output not in raw or owner(output) not in owners]


def _names_in(outputs: Sequence[Candidate]) -> set[str | None]:
    names = ((output.name, output.names_from, *output.members.values()) for output in outputs)
    return set().union(*names)


def check_all_used(profile: TableProfile, outputs: Sequence[Candidate]) -> None:
    used, roles = _names_in(outputs), named_roles(profile)
    if unused := [name for name in roles if name not in used]:
        text = _(
            "It is not clear which labels {columns} are for. Name a model's columns alike, with "
            "the label in each name, and give at least two.",
            columns=display.listing(unused),
        )
        raise question(text, roles[unused[0]])
