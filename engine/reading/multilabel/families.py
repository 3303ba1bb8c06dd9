"""Columns that are named alike but for a label: `toxic_prob`, `insult_prob`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache

from ...base.spelling import compact
from .. import conventions
from ..conventions import CLASS_WORDS, LABEL_NAMES, TAG_WORDS, TRUTH_WORDS
from .block import label_key

ColumnsByLabel = dict[str, str]
"""The column of each label."""

BARE = "*"
_GAP = r"[\s_.=:/()\[\]-]"
_BOUNDARY = r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=[0-9])"
_STARTS, _ENDS = re.compile(rf"^|(?<={_GAP})|{_BOUNDARY}"), re.compile(rf"$|(?={_GAP})|{_BOUNDARY}")
_DIGIT = re.compile("[0-9]")
_MOST_CUTS = 6
"""The cuts to try from either end of a name. Those further in are within the label."""
_TRUTH_NAMING = TRUTH_WORDS | CLASS_WORDS | LABEL_NAMES | TAG_WORDS | {"ground"}
_FILLER_WORDS = {"is", "has", "test", "val", "id", "ids", "names", "list", "hot", "multi", "of"}


@lru_cache(maxsize=4096)
def names_truth(text: str) -> bool:
    """Whether it has only such words as in `y_true`, `gold_labels` or `tags`."""
    words = conventions.words(text)
    return bool(words & _TRUTH_NAMING) and words <= _TRUTH_NAMING | _FILLER_WORDS


def _cuts(name: str) -> tuple[list[int], list[int]]:
    starts = [match.start() for match in _STARTS.finditer(name)]
    ends = [match.start() for match in _ENDS.finditer(name)]
    return starts[: 2 * _MOST_CUTS], ends[-_MOST_CUTS:]


def truth_families(names: Mapping[str, str]) -> dict[str, ColumnsByLabel]:
    """Return the families named as truth, by pattern. `names` has each column's original name."""
    by_pattern: dict[str, ColumnsByLabel] = {}
    for column, name in names.items():
        starts, ends = _cuts(name)
        for cut in starts[1:]:
            before = name[:cut]
            is_prefix = name[cut:] and before[-1] not in "[(" and not _DIGIT.search(before)
            if is_prefix and (names_truth(before) or compact(before) in ("is", "has")):
                by_pattern.setdefault(f"{before}*", {})[name[cut:]] = column
        for cut in ends[:-1]:
            if cut and not _DIGIT.search(name, cut) and names_truth(name[cut:]):
                by_pattern.setdefault(f"*{name[cut:]}", {})[name[:cut]] = column
    return {pattern: family for pattern, family in by_pattern.items() if len(family) > 1}


def matching(pattern: str, names: Mapping[str, str]) -> ColumnsByLabel:
    """Return the columns that a name with a star in it stands for."""
    before, _star, after = pattern.partition("*")
    shape = re.compile(f"{re.escape(before)}(.+){re.escape(after)}", re.IGNORECASE)
    return {match[1]: column for column, name in names.items() if (match := shape.fullmatch(name))}


def _patterns_in(name: str, labels: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    starts, ends = _cuts(name)
    for start in starts:
        for end in ends:
            middle = name[start:end]
            if middle and (label := labels.get(middle) or labels.get(label_key(middle))):
                yield f"{name[:start]}*{name[end:]}", label


def output_families(
    columns: Iterable[str], labels: Mapping[str, str], is_fit: Callable[[str, str], bool]
) -> dict[str, ColumnsByLabel]:
    """Return the families of columns that name the labels, by pattern and in the table's order.

    `labels` has each label under its name and its `label_key`, and `is_fit` gets a label and a
    column. `severe_toxic_prob` has `toxic` in it too, so the largest families take their columns
    first.
    """
    by_pattern: dict[str, ColumnsByLabel] = {}
    for column in columns:
        for pattern, label in _patterns_in(column, labels):
            if is_fit(label, column):
                by_pattern.setdefault(pattern, {})[label] = column
    taken, kept = set[str](), {}
    for pattern, members in sorted(by_pattern.items(), key=lambda p: (-len(p[1]), len(p[0]))):
        family = {label: column for label, column in members.items() if column not in taken}
        if len(family) > 1:
            kept[pattern] = family
            taken.update(family.values())
    return {pattern: kept[pattern] for pattern in by_pattern if pattern in kept}


def spellings(labels: Iterable[str]) -> dict[str, str]:
    labels = list(labels)
    return {label_key(label): label for label in labels} | {label: label for label in labels}


def model_name(pattern: str) -> str:
    """Return `bert_prob` for `bert_*_prob`."""
    before, star, after = pattern.partition("*")
    parts = [re.sub(rf"^{_GAP}+|{_GAP}+$", "", part) for part in (before, after)]
    return ("_".join(filter(None, parts)) or "score") if star else pattern
