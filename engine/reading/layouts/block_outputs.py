"""Find the models' outputs that are blocks: lists, mappings, or a column for each label."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from .. import conventions
from ..block import Candidate, label_key
from ..conventions import is_output_name, is_prediction_name, is_score_name, words
from ..file_columns import FileColumn, FileColumns
from ..limits import MOST_LABELS
from ..lists import item_name
from .families import BARE, ColumnsByLabel, families_among, matching
from .values import sum_to_one

_NO_MODEL_WORDS = conventions.STATISTIC_WORDS | conventions.VERDICT_WORDS | {"weight", "prior"}
_MOST_INSPECTED = 50
"""The columns of a family that tell what kind all of them are."""


def with_outputs(
    columns: FileColumns, truth: Candidate, known: Sequence[str]
) -> tuple[Candidate, list[Candidate]]:
    """Return the truth with only the labels that can be judged, and the models' outputs for it.

    `known` are labels that it has besides those in its sample, or that the main table has.
    """
    if truth.form == "columns":
        return _with_outputs_by_column(columns, truth, known)
    lists = columns[truth.name].lists(truth.separator)
    if truth.form == "vector":
        labels = [*known] or [*columns.options.class_order] or [*map(str, range(lists.width))]
    else:
        labels = [*known, *map(item_name, lists.items.unique().head(4 * MOST_LABELS))]

    def is_copy(output: Candidate) -> bool:
        """Whether a list that nothing names as a model's is the truth once more."""
        if output.form != "names" or is_named_as_model(output) or columns.options.predictions:
            return False
        other = columns[output.name].lists(truth.separator)
        are_equal = np.array_equal(lists.lengths, other.lengths) and lists.items.equals(other.items)
        return are_equal and columns[truth.name].original_name != output.name

    outputs = OutputFinder(columns, filter(None, labels), {truth.name}, truth).find()
    return truth, [output for output in outputs if not is_copy(output)]


def _with_outputs_by_column(
    columns: FileColumns, truth: Candidate, known: Sequence[str]
) -> tuple[Candidate, list[Candidate]]:
    members, known_keys = truth.members, set(map(label_key, known))
    is_distinct = truth.name != BARE or bool(columns.table.joined)
    taken = {name for name in members.values() if is_distinct and columns[name].is_flag}
    if is_distinct and len(taken) < 2:
        return truth, []
    outputs = [o for o in OutputFinder(columns, members, taken, truth).find() if taken or o.members]
    named = {label for output in outputs for label in output.members}
    covers_all = not all(output.members for output in outputs)
    kept = {
        label: name
        for label, name in members.items()
        # An added model may lack some of the main table's labels.
        if covers_all or label in named or (name in taken and label_key(label) in known_keys)
        if columns[name].is_flag
    }
    if len(kept) < 2 or not outputs or _is_one_class(columns, kept.values(), outputs[0]):
        return truth, []
    left_out = (v for k, v in members.items() if k not in kept and (k in named or v in taken))
    outputs = [
        replace(output, members={k: v for k, v in output.members.items() if k in kept})
        for output in outputs
    ]
    narrowed = replace(truth, members=kept, left_out=(*truth.left_out, *left_out))
    return narrowed, [output for output in outputs if output.members or output.form != "columns"]


def _is_one_class(columns: FileColumns, truth: Collection[str], output: Candidate) -> bool:
    """Whether the flags are empty, copies of one column, or one-hot classes."""
    if not any(columns.table.cells[name].count() for name in truth):
        return True
    if columns.options.labels_per_row == "several":
        return False
    ones = np.sum([columns[name].first.numbers == 1 for name in truth], axis=0)
    if ones.max() != 1 or ones.mean() <= 0.9:
        return all(map(conventions.names_truth, truth)) and set(ones) <= {0, len(truth)}
    has_class_column = any(map(conventions.names_true_class, columns.table.columns))
    return has_class_column or sum_to_one([columns[c].first for c in output.members.values()])


def is_named_as_model(output: Candidate) -> bool:
    return is_output_name(output.name) or bool(words(output.name) & conventions.RIVAL_WORDS)


def names_in(outputs: Iterable[Candidate]) -> set[str | None]:
    return {name for o in outputs for name in (o.name, o.names_from, *o.members.values())}


def given_roles(columns: FileColumns) -> dict[str, str]:
    """Return the option, "scores" or "predictions", for each column or list that one names."""
    whole_of = {part.name: name for name, column in columns.items() for part in column.parts}
    return {
        whole_of[name]: role
        for role in ("scores", "predictions")
        for name in getattr(columns.options, role)
        if name in whole_of
    }


class OutputFinder:
    """Finds the models' outputs for `labels`, outside the columns `taken` by the truth."""

    def __init__(
        self,
        columns: FileColumns,
        labels: Iterable[str],
        taken: Collection[str | None] = (),
        truth: Candidate | None = None,
    ) -> None:
        self.table, self.options, self.truth = columns.table, columns.options, truth
        self.columns = {n: c for n, c in columns.items() if n not in taken and not c.is_joined}
        self.roles, self.labels = given_roles(columns), dict.fromkeys(labels)
        self.by_key = {label_key(label): label for label in self.labels}
        self.free = [self.columns[n] for n in self.roles or self.columns if n in self.columns]

    def find(self) -> list[Candidate]:
        outputs = self.among(self.free)
        if self.roles:
            return outputs
        likeliest = _likeliest([o for o in outputs if not self._is_unfit(o)] or outputs)
        scored = [output for output in likeliest if not output.is_hard]
        return likeliest if self.options.are_separate_models else scored or likeliest

    def _is_unfit(self, output: Candidate) -> bool:
        """Whether it is such as a language model's raw response, or ids beside named labels."""
        if output.members:
            return False
        column = self.columns[output.name]
        is_foreign = output.form == "names" and not self._names_labels(column)
        return is_foreign or column.lists().is_broken.mean() > 0.05

    def named_scores(self) -> list[Candidate]:
        """Return the lists that give each score with its class, as a ranked output does."""
        if self.options.predictions and not self.options.scores:
            return []
        outputs = (self._from_lists(column) for column in self.free if column.is_list)
        named = [o for o in outputs if o and o.form in ("mapping", "paired")]
        return [o for o in _likeliest(named) if self.columns[o.name].lists().width > 1]

    def among(self, columns: Sequence[FileColumn]) -> list[Candidate]:
        """Return every output in those columns, likely or not."""
        outputs = list(self._families([column.name for column in columns if not column.is_list]))
        in_families = names_in(outputs)
        rest = sorted(columns, key=lambda column: not column.is_list)
        lists = (self._from_lists(c) for c in rest if c.name not in in_families)
        return [*outputs, *filter(None, lists)]

    def _families(self, names: list[str]) -> Iterator[Candidate]:
        # One empty column of scores would leave no row with them all.
        names = [n for n in names if not is_score_name(n) or self.table.cells[n].count()]
        by_pattern = self._naming_labels(names)
        used = {name for family in by_pattern.values() for name in family.values()}
        for pattern, family in by_pattern.items():
            if not self.roles and words(pattern) & _NO_MODEL_WORDS:
                continue
            if self.truth and self.truth.is_open and is_output_name(pattern):
                family = matching(pattern, (name for name in names if name not in used)) | family
            members = [self.columns[name] for name in family.values()][:_MOST_INSPECTED]
            if not (self.roles or is_output_name(pattern) or self._may_be_scores(pattern, members)):
                continue
            is_hard = sum(column.is_flag for column in members) > 0.9 * len(members)
            if role := self.roles.get(members[0].name):
                is_hard = role == "predictions"
            elif is_hard and is_score_name(pattern) and not is_prediction_name(pattern):
                is_hard = not members[0].first.is_numeric
            yield Candidate(pattern, "columns", is_hard, family)

    def _naming_labels(self, names: list[str]) -> dict[str, ColumnsByLabel]:
        """Return the families that name the labels, by pattern and in the table's order.

        `severe_toxic_prob` has `toxic` in it too, so the largest families take their columns first.
        """
        truth = self.truth.members if self.truth else {}
        families = {
            pattern: {
                label: name
                for middle, name in family.items()
                if (label := self._label(middle)) and truth.get(label) != name
            }
            for pattern, family in families_among(names).items()
        }
        taken = set[str]()
        for pattern, family in sorted(families.items(), key=lambda p: (-len(p[1]), len(p[0]))):
            families[pattern] = {k: name for k, name in family.items() if name not in taken}
            taken.update(families[pattern].values() if len(families[pattern]) > 1 else ())
        return {pattern: family for pattern, family in families.items() if len(family) > 1}

    def _label(self, text: str) -> str | None:
        return text if text in self.labels else self.by_key.get(label_key(text))

    def _may_be_scores(self, pattern: str, members: list[FileColumn]) -> bool:
        """Whether columns under a model's name (`bert_toxic`), or the labels' alone, are scores."""
        if pattern == BARE:
            is_truth_elsewhere = bool(self.table.joined) or not self.truth
            return is_truth_elsewhere or any(column.first.is_fractional for column in members)
        shares = sum(column.first.is_share and column.first.value_count > 1 for column in members)
        return bool(words(pattern) & conventions.RIVAL_WORDS) or 2 * shares > len(members)

    def _from_lists(self, column: FileColumn) -> Candidate | None:
        name, role = column.name, self.roles.get(column.name)
        is_named = bool(role) or is_output_name(name)
        if not column.is_list:  # but it may be such as `a|b`, or never have two labels
            is_offered = role or is_prediction_name(name) or name in self.table.renamed.values()
            may_name = (is_offered or column.may_list) and not column.first.is_fractional
            is_output = may_name and self._names_labels(column, bool(is_offered))
            return Candidate(name, "names") if is_output else None
        lists = column.lists()
        if column.content == "flags":
            return Candidate(name, "vector", role != "scores") if is_named else None
        if column.content == "mapping":
            return Candidate(name, "mapping", False) if role or self._names_labels(column) else None
        if column.content == "names":
            is_output = is_named or (len(lists.items) > 0 and self._names_labels(column))
            return Candidate(name, "names") if is_output else None
        if column.content is None and role != "scores":
            return None
        if names_from := self._names_for(column):
            return Candidate(name, "paired", False, names_from=names_from)
        are_shares = lists.width == len(self.labels) and lists.as_column.is_share
        return Candidate(name, "vector", False) if is_named or are_shares else None

    def _names_labels(self, column: FileColumn, may_have_others: bool = True) -> bool:
        items = column.lists().items.unique(maintain_order=True).head(100)
        if items.is_empty():
            return column.is_list or column.name in self.roles
        known = sum(bool(self._label(item_name(item))) for item in items)
        most = min(len(items), len(self.labels)) if may_have_others else len(items)
        return known >= most / 2 and known > 0

    @cached_property
    def _lists_of_names(self) -> list[FileColumn]:
        def may_name(column: FileColumn) -> bool:
            if column.is_list:
                return column.content == "names"
            return is_prediction_name(column.name) and not column.first.is_numeric

        return [c for c in self.columns.values() if may_name(c) and self._names_labels(c)]

    def _names_for(self, scores: FileColumn) -> str | None:
        """Return the list that names what these scores are for, row by row."""
        names = (c.name for c in self._lists_of_names if np.mean(c.lengths == scores.lengths) > 0.9)
        return max(names, key=lambda name: len(words(name) & words(scores.name)), default=None)


def _likeliest(outputs: Sequence[Candidate]) -> list[Candidate]:
    """Drop unnamed lists beside a named output, and logits beside the probabilities they became.

    A second family of scores is a second model, whatever its name.
    """

    def owner(output: Candidate) -> frozenset[str]:
        return words(output.name) - conventions.SCORE_WORDS - conventions.RAW_WORDS

    naming = {output.names_from for output in outputs}
    outputs = [output for output in outputs if output.name not in naming]
    if named := list(filter(is_named_as_model, outputs)):
        are_hard = all(output.is_hard for output in named)
        outputs = [o for o in outputs if o in named or (not o.is_hard and (o.members or are_hard))]
    raw = [output for output in outputs if words(output.name) & conventions.RAW_WORDS]
    owners = [owner(output) for output in outputs if output not in raw]
    return [output for output in outputs if output not in raw or owner(output) not in owners]
