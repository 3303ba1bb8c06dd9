"""Columns that are named alike but for a label: `toxic_prob`, `insult_prob`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache

from ...base.spelling import compact
from .. import conventions
from ..conventions import CLASS_WORDS, LABEL_NAMES, TAG_WORDS, TRUTH_WORDS
from .block import label_key

ColumnsByLabel = dict[str, str]
"""Each label's column."""

BARE = "*"
_GAP = r"[\s_.=:/()\[\]-]"
_JOINT = r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=[0-9])"
_STARTS, _ENDS = re.compile(rf"^|(?<={_GAP})|{_JOINT}"), re.compile(rf"$|(?={_GAP})|{_JOINT}")
_DIGIT = re.compile("[0-9]")
_MOST_CUTS = 6
"""From either end of a name. Those further in are within the label."""
_OF_TRUTH = TRUTH_WORDS | CLASS_WORDS | LABEL_NAMES | TAG_WORDS | {"ground"}
_BESIDE_TRUTH = {"is", "has", "test", "val", "id", "ids", "names", "list", "hot", "multi", "of"}


@lru_cache(maxsize=4096)
def names_truth(text: str) -> bool:
    """Whether it has only such words as in `y_true`, `gold_labels` or `tags`."""
    words = conventions.words(text)
    return bool(words & _OF_TRUTH) and words <= _OF_TRUTH | _BESIDE_TRUTH


def _cuts(name: str) -> tuple[list[int], list[int]]:
    starts = [found.start() for found in _STARTS.finditer(name)]
    ends = [found.start() for found in _ENDS.finditer(name)]
    return starts[: 2 * _MOST_CUTS], ends[-_MOST_CUTS:]


def truth_families(names: Mapping[str, str]) -> dict[str, ColumnsByLabel]:
    """By pattern. `names` has each column with the name that its own file gives it."""
    found: dict[str, ColumnsByLabel] = {}
    for column, name in names.items():
        starts, ends = _cuts(name)
        for at in starts[1:]:
            before = name[:at]
            is_prefix = name[at:] and before[-1] not in "[(" and not _DIGIT.search(before)
            if is_prefix and (names_truth(before) or compact(before) in ("is", "has")):
                found.setdefault(f"{before}*", {})[name[at:]] = column
        for at in ends[:-1]:
            if at and not _DIGIT.search(name, at) and names_truth(name[at:]):
                found.setdefault(f"*{name[at:]}", {})[name[:at]] = column
    return {pattern: family for pattern, family in found.items() if len(family) > 1}


def matching(pattern: str, names: Mapping[str, str]) -> ColumnsByLabel:
    """The columns that a person means by a name with a star in it."""
    before, _star, after = pattern.partition("*")
    shape = re.compile(f"{re.escape(before)}(.+){re.escape(after)}", re.IGNORECASE)
    return {found[1]: column for column, name in names.items() if (found := shape.fullmatch(name))}


def _readings(name: str, labels: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    starts, ends = _cuts(name)
    for start in starts:
        for end in ends:
            middle = name[start:end]
            if middle and (label := labels.get(middle) or labels.get(label_key(middle))):
                yield f"{name[:start]}*{name[end:]}", label


def output_families(
    columns: Iterable[str], labels: Mapping[str, str], is_fit: Callable[[str, str], bool]
) -> dict[str, ColumnsByLabel]:
    """By pattern, in the table's order. `labels` has each under its name and its `label_key`.

    `severe_toxic_prob` has `toxic` in it too, so the largest families take their columns first.
    `is_fit` gets a label and a column.
    """
    found: dict[str, ColumnsByLabel] = {}
    for column in columns:
        for pattern, label in _readings(column, labels):
            if is_fit(label, column):
                found.setdefault(pattern, {})[label] = column
    taken, kept = set[str](), {}
    for pattern in sorted(found, key=lambda one: (-len(found[one]), len(one))):
        family = {label: one for label, one in found[pattern].items() if one not in taken}
        if len(family) > 1:
            kept[pattern] = family
            taken.update(family.values())
    return {pattern: kept[pattern] for pattern in found if pattern in kept}


def spellings(labels: Iterable[str]) -> dict[str, str]:
    labels = list(labels)
    return {label_key(one): one for one in labels} | {one: one for one in labels}


def model_name(pattern: str) -> str:
    """`bert_*_prob` is `bert_prob`."""
    before, star, after = pattern.partition("*")
    parts = [re.sub(rf"^{_GAP}+|{_GAP}+$", "", part) for part in (before, after)]
    return ("_".join(filter(None, parts)) or "score") if star else pattern
