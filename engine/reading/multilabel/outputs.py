"""Which columns hold what models said of the labels."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.spelling import find_name
from ...base.translation import _
from .. import conventions
from ..ambiguities import question
from ..conventions import is_prediction_name, is_score_name
from . import families
from .block import Candidate, label_key
from .families import BARE, ColumnsByLabel
from .flatten import item_name
from .profile import TableProfile

OutputField = Literal["scores", "predictions"]


def said_roles(profile: TableProfile) -> dict[str, OutputField]:
    """The columns and lists that a person named, one by one or with a star."""
    whole_of = {
        column: name for name, columns in profile.file_columns.items() for column in columns
    }
    roles: dict[str, OutputField] = {}
    role: OutputField
    for role in ("scores", "predictions"):
        for name in getattr(profile.options, role):
            roles |= dict.fromkeys(_meant(profile, name, role, whole_of), role)
    return roles


def _meant(
    profile: TableProfile, name: str, role: OutputField, whole_of: dict[str, str]
) -> Iterable[str]:
    if name in profile.file_columns or name in whole_of:
        return [whole_of.get(name, name)]
    if found := find_name(name.removesuffix("[*]"), profile.file_columns):
        return [found]
    names = {one: one for one in profile.file_columns if not profile.is_joined(one)}
    if family := families.matching(name if "*" in name else f"{name}.*", names):
        return family.values()
    column = profile.table.find(name, role)
    return [whole_of[column]] if column in whole_of else []


def is_named_as_model(output: Candidate) -> bool:
    return _is_named(output.name) or _is_rival(output.name)


def _is_named(pattern: str) -> bool:
    return conventions.is_output_name(pattern.replace("*", " "))


def _is_rival(pattern: str) -> bool:
    return bool(conventions.words(pattern) & conventions.RIVAL_WORDS)


class OutputFinder:
    """`labels` are those of the truth; `taken` are its columns."""

    def __init__(
        self, profile: TableProfile, labels: Iterable[str], own: ColumnsByLabel, taken: set[str]
    ) -> None:
        self.profile, self.own, self.roles = profile, own, said_roles(profile)
        self.taken = taken
        self.labels = families.spellings(labels)
        self.label_count = len(set(self.labels.values()))
        self.free = [
            name
            for name in self.roles or profile.file_columns
            if name not in taken and not profile.is_joined(name)
        ]

    def find(self, is_open: bool) -> list[Candidate]:
        """With `is_open` the truth lists names, so a model may know of other labels."""
        found = self._among(self.free, is_open)
        if self.roles:
            return found
        likeliest = _likeliest(found)
        scored = [one for one in likeliest if not one.is_hard]
        return likeliest if self.profile.options.are_separate_models else scored or likeliest

    def aside(self, found: Sequence[Candidate]) -> list[Candidate]:
        """Hard predictions that were saved with the scores, and are not judged."""
        used = self.taken | _names_in(found)
        rest = [name for name in self.profile.file_columns if name not in used]
        rest = [one for one in rest if is_prediction_name(one) and not self.profile.is_joined(one)]
        return [one for one in self._among(rest, is_open=False) if one.is_hard]

    def _among(self, names: list[str], is_open: bool) -> list[Candidate]:
        lists = [name for name in names if self.profile.is_list(name)]
        in_lists = set(lists)
        flat = [name for name in names if name not in in_lists]
        found = list(self._families(flat, is_open))
        in_families = {column for one in found for column in one.members.values()}
        found += self._lists(lists, [name for name in flat if name not in in_families])
        return found

    def _families(self, columns: list[str], is_open: bool) -> Iterator[Candidate]:
        profile, frame = self.profile, self.profile.table.cells
        # One empty column of scores would leave no row with them all.
        columns = [one for one in columns if frame[one].count() or not is_score_name(one)]
        found = families.output_families(
            columns, self.labels, lambda label, column: self.own.get(label) != column
        )
        used = {column for family in found.values() for column in family.values()}
        for pattern, family in found.items():
            if is_open and pattern != BARE and _is_named(pattern):
                rest = {one: one for one in columns if one not in used}
                family = families.matching(pattern, rest) | family
            elif not (self.roles or _is_named(pattern) or self._may_be_scores(pattern, family)):
                continue
            said = self.roles.get(next(iter(family.values())))
            flags = sum(map(profile.is_flag, list(family.values())[:50]))
            is_hard = flags > 0.9 * min(len(family), 50)
            if said:
                is_hard = said == "predictions"
            elif is_hard and is_score_name(pattern) and not is_prediction_name(pattern):
                is_hard = not profile.parsed.profiles[next(iter(family.values()))].is_numeric
            yield Candidate(pattern, "columns", is_hard, family)

    def _may_be_scores(self, pattern: str, family: ColumnsByLabel) -> bool:
        """Under a model's own name, such as `bert_toxic`, or under the labels' alone."""
        some = [self.profile.parsed.profiles[column] for column in list(family.values())[:50]]
        if pattern == BARE:
            has_truth_elsewhere = bool(self.profile.table.joined) or not self.own
            return has_truth_elsewhere or any(one.is_fractional for one in some)
        return _is_rival(pattern) or 2 * sum(one.is_share for one in some) > len(some)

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
            is_said = self.roles.get(name)
            if kind == "flags":
                is_hard = is_said == "predictions" if is_said else True
                if is_said or _is_named(name):
                    yield Candidate(name, "vector", is_hard)
            elif kind == "mapping" and (is_said or self._names_labels(name)):
                yield Candidate(name, "mapping", False)
            elif kind == "scores" or (is_said == "scores" and kind is None):
                names_from = self._naming(name)
                if names_from or is_said or _is_named(name) or self._are_shares(name):
                    yield Candidate(
                        name, "paired" if names_from else "vector", False, names_from=names_from
                    )
            elif kind == "names":
                is_empty = profile.sample(name).items.is_empty()
                if is_said or (self._names_labels(name) and not is_empty) or _is_named(name):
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
        """For each list that may name what a list of scores is for."""
        profile, found = self.profile, {}
        for name in profile.file_columns:
            if name in self.taken or profile.is_joined(name):
                continue
            if profile.is_list(name):
                may_name = profile.content(name) == "names"
            else:
                may_name = is_prediction_name(name) and not profile.parsed.profiles[name].is_numeric
            if may_name and self._names_labels(name):
                found[name] = profile.list_column(name).lists.lengths
        return found

    def _naming(self, scores: str) -> str | None:
        """The list that names what these scores are for, row by row."""
        if not self._lengths_of_names:
            return None
        own, words = self.profile.list_column(scores).lists.lengths, conventions.words(scores)
        found = [name for name, one in self._lengths_of_names.items() if np.mean(one == own) > 0.9]
        return max(found, key=lambda name: len(conventions.words(name) & words), default=None)


def _likeliest(found: Sequence[Candidate]) -> list[Candidate]:
    """Those that are named as a model's output, if any are."""
    naming = {one.names_from for one in found}
    found = [one for one in found if one.name not in naming]
    named = [one for one in found if is_named_as_model(one)]
    if all(one.is_hard for one in named):  # `bert_toxic` may still be what they were cut from
        return list(found)
    return _without_raw(named)


def _without_raw(found: list[Candidate]) -> list[Candidate]:
    """Logits beside the probabilities that they became."""

    def owner(one: Candidate) -> frozenset[str]:
        return conventions.words(one.name) - conventions.SCORE_WORDS - conventions.RAW_WORDS

    raw = [one for one in found if conventions.words(one.name) & conventions.RAW_WORDS]
    owners = [owner(one) for one in found if one not in raw]
    return [one for one in found if one not in raw or owner(one) not in owners]


def _names_in(found: Sequence[Candidate]) -> set[str | None]:
    return {name for one in found for name in (one.name, one.names_from, *one.members.values())}


def check_all_used(profile: TableProfile, found: Sequence[Candidate]) -> None:
    used, roles = _names_in(found), said_roles(profile)
    if unused := [name for name in roles if name not in used]:
        text = _(
            "It is not clear which labels {columns} are for. Name a model's columns alike, with "
            "the label in each name, and give at least two.",
            columns=display.listing(unused),
        )
        raise question(text, roles[unused[0]])
