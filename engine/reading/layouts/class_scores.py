"""Columns that hold one score for each class: `p0, p1`, `.pred_cat`, `P (y=cat)`, `prob[2]`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...base import display
from ...base.arrays import Floats
from ...base.errors import Question
from .. import conventions
from ..choices import Choices
from ..classes import Classes, class_name, is_numeral
from ..profile import Profile

_EDGE = re.compile(r"(?<=[\W_])|(?=[\W_])|(?<=[^\W\d])(?=\d)|^|$")


@dataclass(frozen=True)
class Family:
    """Columns named alike but for a class."""

    prefix: str
    suffix: str
    members: dict[str, Profile] = field(default_factory=dict)
    is_by_position: bool = False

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


def check_not_top_two(families: Sequence[Family], classes: Classes) -> None:
    """For a table with lists that may say which classes they are: a rare class is sorted too."""
    for family in families:
        if family.suffix == "]" and _are_sorted(list(family.members.values())):
            raise _ask_about_top_k(family, classes)


def class_in_name(name: str, classes: Classes) -> str | None:
    """The class that a lone column such as `prob_yes` is about."""
    return next((found for _, found, _ in _readings(name, classes)), None)


def from_logits(pair: dict[int, Floats]) -> dict[int, Floats]:
    """One of two logits means nothing alone: softmax ranks rows by their difference."""
    with np.errstate(invalid="ignore", over="ignore"):
        margin = np.where(pair[0] == pair[1], 0.0, pair[1] - pair[0])
    return {0: -margin, 1: margin}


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
    elif len(family.members) > 1:  # nor is the logit_max beside logit_0 and logit_1 a class
        others = {name: c for name, c in others.items() if name not in conventions.SUMMARY_ROWS}
    members, everyone = list(family.members.values()), [*family.members.values(), *others.values()]
    is_list = family.suffix == "]"
    is_whole = _sum_to_one(everyone) or (is_list and len(everyone) > 1)
    is_many = len(classes.names) > 2 and family.is_named_as_scores

    is_ranked = is_list or (is_many and "1" in others | family.members and everyone[0].is_share)
    if is_ranked and len(everyone) > 2 and not choices.class_order and _are_sorted(everyone):
        raise _ask_about_top_k(family, classes)
    is_ordered = len(choices.class_order) == len(everyone)
    if (others or is_ordered) and len(everyone) >= len(classes.names) and (is_whole or is_many):
        by_place = _by_position(family, everyone, classes, choices)
        if by_place:
            return Family(family.prefix, family.suffix, by_place, is_by_position=True)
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
    may_be_by_place = len(columns) == len(names) if are_numbered else not family.members
    if len(choices.class_order) == len(columns):
        names = [class_name(name) for name in choices.class_order]
    elif not may_be_by_place or len(family.members) == len(names):
        return None
    elif len(columns) == 2 and (positive := classes.conventional_positive) is not None:
        # The second of two numbered columns is the positive one; named ones say which is.
        theirs = 1 if are_numbered else Classes(tuple(middles)).conventional_positive
        if theirs is None:  # people who code churn as 1 do not go by the alphabet
            names = _by_places(list(middles), names, family.prefix.casefold() == "prediction_")
        elif theirs != positive:
            names = names[::-1]
    elif not are_numbered:
        names = _by_places(list(middles), names)
    elif not all(map(is_numeral, names)):
        raise _ask_for_order(
            f"The scores {display.listing(column.name for column in columns)} "
            f"are numbered, but the "
            f"classes have names ({display.listing(names)}), so their order is not known.",
            names,
        )
    return dict(zip(names, columns, strict=True)) if names else None


def _by_places(middles: list[str], labels: Sequence[str], may_be_sorted: bool = True) -> list[str]:
    """MLJAR's labels are places among its columns, which it sorts by name. Else empty."""
    places = [str(place) for place in range(len(middles))]
    if not set(labels) <= set(places):
        return []
    if middles != sorted(middles) or not may_be_sorted:
        doubt = f"The labels are numbers, but the scores are for {display.listing(middles)}."
        raise _ask_for_order(doubt, places)
    return places


def _ask_for_order(doubt: str, classes: Sequence[str]) -> Question:
    mend = f"List the label that each score is for, as in --class-order '{','.join(classes[:12])}'."
    return Question("class_order", doubt, mend)


def _ask_about_top_k(family: Family, classes: Classes) -> Question:
    return Question(
        "class_order",
        f"The scores in “{family.name}” fall along every row, as a top-k does, so their places "
        "may not stand for classes.",
        "Name a column that holds the top class with --prediction. Only if each place is always "
        f"the same class, list those, as in --class-order '{','.join(classes.names[:12])}'.",
    )


def _are_sorted(columns: Sequence[Profile]) -> bool:
    in_order = sorted(columns, key=lambda column: display.natural_order(column.name))
    scores = np.array([column.numbers for column in in_order])
    return not (scores[1:] > scores[:-1]).any()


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
