"""Columns that hold one score for each class: `p0, p1`, `.pred_cat`, `P (y=cat)`, `prob[2]`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from .. import words
from ..problems import Question
from . import conventions
from .choices import Choices
from .classes import Classes, class_name, is_numeral, polarity
from .profile import Profile

_EDGE = re.compile(r"(?<=[\W_])|(?=[\W_])|(?<=[^\W\d])(?=\d)|^|$")


@dataclass(frozen=True)
class Family:
    """Columns named alike but for a class."""

    prefix: str
    suffix: str
    members: dict[str, Profile] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        return f"{self.prefix} {self.suffix}"

    @property
    def name(self) -> str:
        name = re.sub(r"(?i)[_ ]score[_ ]$|\s*\(.*", "", self.prefix + self.suffix)
        return name.strip(" ._-:[]()") or "scores"

    @property
    def is_named_as_scores(self) -> bool:
        bare = not conventions.compact(self.stem)
        return (
            bare
            or conventions.is_score_name(self.stem)
            or conventions.is_prediction_name(self.stem)
        )

    def middle(self, column: Profile) -> str | None:
        """What stands where the class would, in a column named like these."""
        pattern = f"{re.escape(self.prefix)}(.+){re.escape(self.suffix)}"
        found = re.fullmatch(pattern, column.name, re.IGNORECASE)
        return class_name(found[1]) if found else None


def find_families(columns: Sequence[Profile], classes: Classes, choices: Choices) -> list[Family]:
    """Each set of numeric `columns` that is one model's scores for the classes."""
    found = []
    taken: set[str] = set()
    for family in _candidates(columns, classes):
        free = [column for column in columns if column.name not in taken]
        if not taken.isdisjoint(member.name for member in family.members.values()):
            continue
        if whole := _confirm(family, free, classes, choices):
            found.append(whole)
            taken |= {member.name for member in whole.members.values()}
    return found


def class_in_name(name: str, classes: Classes) -> str | None:
    """The class that a lone column such as `prob_yes` is about."""
    return next((found for _, found, _ in _readings(name, classes)), None)


def _readings(name: str, classes: Classes) -> Iterator[tuple[str, str, str]]:
    """Each way to cut a name into prefix, class and suffix, with the longest class first."""
    edges = sorted({edge.start() for edge in _EDGE.finditer(name[:200])})
    closed = len(name) - name.endswith((")", "]"))
    spans = [(0, len(name)), *((at, closed) for at in edges), *((0, at) for at in edges[::-1])]
    for start, end in spans:
        middle = name[start:end]
        if (
            not middle
            or (start and middle[0] in " _.(=:[")
            or (end < closed and middle[-1] in " _.")
        ):
            continue
        place = classes.place(class_name(middle), by_meaning=False)
        if place is not None:
            yield name[:start], classes.names[place], name[end:]


def _candidates(columns: Sequence[Profile], classes: Classes) -> list[Family]:
    families: dict[tuple[str, str], Family] = {}

    def family(prefix: str, suffix: str) -> Family:
        return families.setdefault((prefix.casefold(), suffix.casefold()), Family(prefix, suffix))

    for column in columns:
        for prefix, name, suffix in _readings(column.name, classes):
            family(prefix, suffix).members.setdefault(name, column)
        # Columns may be numbered where the labels are named, or the other way round.
        if parts := re.fullmatch(r"(.*?)[0-9]+(\]?)|([^\W_]+_).+", column.name):
            family(parts[1] or parts[3] or "", parts[2] or "")
    return sorted(families.values(), key=lambda one: -len(one.members))


def _confirm(
    family: Family, columns: Sequence[Profile], classes: Classes, choices: Choices
) -> Family | None:
    named = {member.name for member in family.members.values()}
    others = {
        middle: column
        for column in columns
        if column.name not in named and (middle := family.middle(column))
    }
    if not conventions.compact(family.stem):  # with no prefix, any column would pass for a class
        others = {name: column for name, column in others.items() if column.is_share}
    members, everyone = list(family.members.values()), [*family.members.values(), *others.values()]
    is_list = family.suffix == "]"
    is_whole = _sum_to_one(everyone) or (is_list and len(everyone) > 1)
    is_many = len(classes.names) > 2 and family.is_named_as_scores

    if others and len(everyone) >= len(classes.names) and (is_whole or is_many):
        by_place = _by_position(family, everyone, classes, choices)
        if by_place:
            return Family(family.prefix, family.suffix, by_place)
    if others and members and (is_whole and not _sum_to_one(members)):  # classes never true
        return Family(family.prefix, family.suffix, family.members | others)
    if _sum_to_one(members):
        return family
    if is_many and len(members) > len(classes.names) / 2:
        unseen = others if conventions.compact(family.stem) else {}
        return Family(family.prefix, family.suffix, family.members | unseen)
    # Two logits move against each other; two models called score_0 and score_1 move together.
    is_pair = len(members) == len(classes.names) == 2 and family.is_named_as_scores
    return family if is_pair and (is_list or _are_opposed(*members)) else None


def _by_position(
    family: Family, columns: Sequence[Profile], classes: Classes, choices: Choices
) -> dict[str, Profile] | None:
    """Match columns to classes by order, where one side has numbers and the other does not."""
    middles = {family.middle(column) or "": column for column in columns}
    are_numbered = all(map(str.isdigit, middles))
    if are_numbered:
        columns = [middles[middle] for middle in sorted(middles, key=int)]
    names: Sequence[str] = classes.names
    if are_numbered and len(choices.class_order) == len(columns):
        names = [class_name(name) for name in choices.class_order]
    elif len(family.members) == len(classes.names) or (family.members and not are_numbered):
        return None
    elif not are_numbered:  # MLJAR: the labels are places among the named columns
        names = [str(place) for place in range(len(columns))]
        if not set(classes.names) <= set(names):
            return None
    elif len(columns) != len(names):
        return None
    elif {polarity(name) for name in names} == {False, True} and len(names) == 2:
        names = sorted(names, key=lambda name: bool(polarity(name)))
    elif not all(map(is_numeral, names)):
        raise Question(
            "class_order",
            f"The scores {words.listing(column.name for column in columns)} are numbered, but the "
            f"classes have names ({words.listing(names)}), so their order is not known.",
            "List the classes in the order of the scores, as in "
            f"--class-order '{','.join(names[:12])}' (scikit-learn's order).",
        )
    return dict(zip(names, columns, strict=True))


def _sum_to_one(columns: Sequence[Profile]) -> bool:
    if len(columns) < 2:
        return False
    sums = np.sum([np.clip(column.numbers, -1e6, 1e6) for column in columns], axis=0)
    sums = sums[~np.isnan(sums)]
    rounding = min(0.1, 0.006 * len(columns))
    return len(sums) > 0 and any(
        np.mean(abs(sums / whole - 1) <= rounding) > 0.95 for whole in (1, 100)
    )


def _are_opposed(a: Profile, b: Profile) -> bool:
    known = np.isfinite(a.numbers) & np.isfinite(b.numbers)
    if known.sum() < 2:
        return True
    above = [column.numbers[known] > np.median(column.numbers[known]) for column in (a, b)]
    return bool(np.mean(above[0] == above[1]) <= 0.5)
