"""Columns that are named alike but for a class or a label: `toxic_prob`, `insult_prob`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ...base.spelling import compact
from ..conventions import names_truth

ColumnsByLabel = dict[str, str]

BARE = "*"
_GAP = r"[\W_]"
_BOUNDARY = r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=[0-9])"
_STARTS, _ENDS = re.compile(rf"^|(?<={_GAP})|{_BOUNDARY}"), re.compile(rf"$|(?={_GAP})|{_BOUNDARY}")
_MOST_CUTS = 6
"""The cuts to try from either end of a name. Those further in are within the label."""


@lru_cache(4096)
def cuts(name: str) -> tuple[tuple[str, str, str], ...]:
    """Return each way to cut a name into a prefix, a possible class or label, and a suffix."""
    starts = [match.start() for match in _STARTS.finditer(name)][: 2 * _MOST_CUTS]
    ends = [match.start() for match in _ENDS.finditer(name)][-_MOST_CUTS:]
    return tuple(
        (name[:start], name[start:end], name[end:])
        for start in starts
        for end in reversed(ends)
        if start < end and not (start and name[start] in " _.(=:[")
        if not (name[end:] and name[end - 1] in " _.")
    )


def families_among(names: Iterable[str]) -> dict[str, ColumnsByLabel]:
    """Return the names that share each pattern, by the text that its star stands for."""
    families: dict[str, ColumnsByLabel] = {}
    for name in names:
        for prefix, middle, suffix in cuts(name):
            families.setdefault(f"{prefix}*{suffix}", {})[middle] = name
    return {pattern: family for pattern, family in families.items() if len(family) > 1}


def is_truth_pattern(pattern: str) -> bool:
    """Whether it is such as `*_true`, `label_*` or `is_*`."""
    if not re.fullmatch(r"\*[^0-9]+|[^0-9]+(?<![\[(])\*", pattern):
        return False
    return names_truth(pattern) or (compact(pattern) in ("is", "has") and pattern[-1] == "*")


def matching(pattern: str, names: Iterable[str]) -> ColumnsByLabel:
    """Return the columns that a name with a star in it stands for."""
    before, _star, after = pattern.partition("*")
    shape = re.compile(f"{re.escape(before)}(.+){re.escape(after)}", re.IGNORECASE)
    return {match[1]: name for name in names if (match := shape.fullmatch(name))}


def model_name(pattern: str) -> str:
    """Return `bert_prob` for `bert_*_prob`."""
    before, star, after = pattern.partition("*")
    parts = [re.sub(rf"^{_GAP}+|{_GAP}+$", "", part) for part in (before, after)]
    return ("_".join(filter(None, parts)) or "score") if star else pattern
