"""Columns that are named alike but for a class or a label: `toxic_prob`, `insult_prob`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from ...base.spelling import compact
from ..conventions import names_truth
from .block import label_key

ColumnsByLabel = dict[str, str]
"""The column of each label."""

BARE = "*"
_GAP = r"[\W_]"
_BOUNDARY = r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=[0-9])"
_STARTS, _ENDS = re.compile(rf"^|(?<={_GAP})|{_BOUNDARY}"), re.compile(rf"$|(?={_GAP})|{_BOUNDARY}")
_DIGIT = re.compile("[0-9]")
_MOST_CUTS = 6
"""The cuts to try from either end of a name. Those further in are within the label."""


def _edges(name: str) -> tuple[list[int], list[int]]:
    starts = [match.start() for match in _STARTS.finditer(name)]
    ends = [match.start() for match in _ENDS.finditer(name)]
    return starts[: 2 * _MOST_CUTS], ends[-_MOST_CUTS:]


def cuts(name: str) -> Iterator[tuple[str, str, str]]:
    """Yield each way to cut a name into a prefix, what may be a class or a label, and a suffix."""
    starts, ends = _edges(name)
    for start in starts:
        for end in reversed(ends):
            middle = name[start:end]
            if (
                middle
                and not (start and middle[0] in " _.(=:[")
                and not (name[end:] and middle[-1] in " _.")
            ):
                yield name[:start], middle, name[end:]


def truth_families(names: Mapping[str, str]) -> dict[str, ColumnsByLabel]:
    """Return the families named as truth, by pattern. `names` has each column's original name."""
    by_pattern: dict[str, ColumnsByLabel] = {}
    for column, name in names.items():
        starts, ends = _edges(name)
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
        for prefix, middle, suffix in cuts(column):
            label = labels.get(middle) or labels.get(label_key(middle))
            if label and is_fit(label, column):
                by_pattern.setdefault(f"{prefix}*{suffix}", {})[label] = column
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
