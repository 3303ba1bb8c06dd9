"""Columns that hold one score for each class: `p0, p1`, `.pred_cat`, `P (y=cat)`, `prob[2]`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...base import display
from ...base.spelling import compact
from ...base.translation import _
from .. import conventions
from ..ambiguities import Answer, Question, question
from ..classes import Classes, class_name, is_numeral
from ..options import ReadOptions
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
    def is_bare(self) -> bool:
        """Whether its columns are named by the classes alone."""
        return not compact(self.stem)

    @property
    def is_list(self) -> bool:
        return self.suffix == "]"

    @property
    def is_named_as_scores(self) -> bool:
        return self.is_bare or conventions.is_output_name(self.stem)

    @property
    def may_be_features(self) -> bool:
        """Whether its name is for something else, as `topic_0` and `share_food` are."""
        stem = compact(self.stem)
        is_neutral = len(stem) < 2 or stem in conventions.NEUTRAL_STEMS
        return not (self.is_named_as_scores or is_neutral)

    def middle(self, column: Profile) -> str | None:
        """Return the text that stands where the class would, in a column named like these."""
        pattern = f"{re.escape(self.prefix)}(.+){re.escape(self.suffix)}"
        match = re.fullmatch(pattern, column.name, re.IGNORECASE)
        return class_name(match[1]) if match else None


def find_families(
    columns: Sequence[Profile], classes: Classes, options: ReadOptions, is_strict: bool = False
) -> list[Family]:
    """Return each set of numeric `columns` that is one model's scores for the classes.

    With `is_strict`, those that are not named as scores must name exactly the classes.
    """
    families = []
    taken: set[str] = set()
    for family in _candidates(columns, classes):
        free = [column for column in columns if column.name not in taken]
        if not taken.isdisjoint(member.name for member in family.members.values()):
            continue
        if is_strict and not family.is_named_as_scores and not _is_exact(family, classes):
            continue
        if whole := _confirm(family, free, classes, options):
            families.append(whole)
            taken |= {member.name for member in whole.members.values()}
    return families


def check_not_top_two(families: Sequence[Family], classes: Classes) -> None:
    """Ask about sorted lists of scores, in a table where other lists may name their classes."""
    for family in families:
        if family.is_list and _are_sorted(list(family.members.values())):
            raise _ask_about_top_k(family, classes)


def class_in_name(name: str, classes: Classes) -> str | None:
    """The class that a lone column such as `prob_yes` is about."""
    return next((reading[1] for reading in _cuts_at_class(name, classes)), None)


def _cuts_at_class(name: str, classes: Classes) -> Iterator[tuple[str, str, str]]:
    """Yield each way to cut a name into prefix, class and suffix, with the longest class first."""
    edges = sorted({edge.start() for edge in _EDGE.finditer(name[:200])})
    closed = len(name) - name.endswith((")", "]"))
    spans = [(0, len(name)), *((cut, closed) for cut in edges), *((0, cut) for cut in edges[::-1])]
    for start, end in spans:
        middle = name[start:end]
        if (
            not middle
            or (start and middle[0] in " _.(=:[")
            or (end < closed and middle[-1] in " _.")
        ):
            continue
        index = classes.find(class_name(middle), by_meaning=False)
        if index is not None:
            yield name[:start], classes.names[index], name[end:]


def _candidates(columns: Sequence[Profile], classes: Classes) -> list[Family]:
    families: dict[tuple[str, str], Family] = {}

    def family(prefix: str, suffix: str) -> Family:
        return families.setdefault((prefix.casefold(), suffix.casefold()), Family(prefix, suffix))

    for column in columns:
        for prefix, name, suffix in _cuts_at_class(column.name, classes):
            family(prefix, suffix).members.setdefault(name, column)
        # Columns may be numbered where the labels are named, or the other way round.
        if parts := re.fullmatch(r"(.*?)[0-9]+(\]?)|([^\W_]+_).+", column.name):
            family(parts[1] or parts[3] or "", parts[2] or "")
    return sorted(families.values(), key=lambda family: -len(family.members))


def _confirm(
    family: Family, columns: Sequence[Profile], classes: Classes, options: ReadOptions
) -> Family | None:
    """The family with all its columns matched to classes, if it is one model's scores."""
    others = _named_alike(family, columns)
    members = list(family.members.values())
    all_columns = [*members, *others.values()]
    is_whole = _sum_to_one(all_columns) or (family.is_list and len(all_columns) > 1)
    is_many = len(classes.names) > 2 and family.is_named_as_scores

    counts_from_one = is_many and "1" in others | family.members and all_columns[0].is_share
    may_be_top_k = (family.is_list or counts_from_one) and len(all_columns) > 2
    if may_be_top_k and not options.class_order and _are_sorted(all_columns):
        raise _ask_about_top_k(family, classes)
    needs_order = others or len(options.class_order) == len(all_columns)
    is_enough = len(all_columns) >= len(classes.names) and (is_whole or is_many)
    is_ordered = needs_order and is_enough
    if is_ordered and (matched := _by_position(family, all_columns, classes, options)):
        return replace(family, members=matched, is_by_position=True)
    if others and members and is_whole and not _sum_to_one(members):  # classes that are never true
        return replace(family, members=family.members | others)
    return _by_names_alone(family, others, classes)


def _is_exact(family: Family, classes: Classes) -> bool:
    return len(family.members) == len(classes.names) and _sum_to_one(list(family.members.values()))


def _named_alike(family: Family, columns: Sequence[Profile]) -> dict[str, Profile]:
    """The columns named like the family's, by what stands where a known class would."""
    named = {member.name for member in family.members.values()}
    others = {
        middle: column
        for column in columns
        if column.name not in named and (middle := family.middle(column))
    }
    if family.is_bare:  # any column would pass for a class
        return {name: column for name, column in others.items() if column.is_share}
    if len(family.members) > 1:  # nor is the logit_max beside logit_0 and logit_1 a class
        return {name: c for name, c in others.items() if name not in conventions.SUMMARY_ROWS}
    return others


def _by_names_alone(family: Family, others: dict[str, Profile], classes: Classes) -> Family | None:
    members = list(family.members.values())
    if _sum_to_one(members):
        return family
    if not family.is_named_as_scores:
        return None
    if len(classes.names) > 2 and len(members) > len(classes.names) / 2:
        return family if family.is_bare else replace(family, members=family.members | others)
    # Two logits move against each other; two models called score_0 and score_1 move together.
    is_pair = len(members) == len(classes.names) == 2
    return family if is_pair and (family.is_list or _are_opposed(*members)) else None


def _by_position(
    family: Family, columns: Sequence[Profile], classes: Classes, options: ReadOptions
) -> dict[str, Profile] | None:
    """Match columns to classes by order, where one side has numbers and the other does not."""
    middles = {family.middle(column) or "": column for column in columns}
    are_numbered = all(map(str.isdigit, middles))
    if are_numbered:
        columns = [middles[middle] for middle in sorted(middles, key=int)]
    elif all(map(is_numeral, middles)) and not options.trust_names:
        columns = [middles[middle] for middle in sorted(middles, key=float)]
        middles = {family.middle(column) or "": column for column in columns}
    names: Sequence[str] = classes.names
    may_be_by_position = len(columns) == len(names) if are_numbered else not family.members
    if len(options.class_order) == len(columns):
        names = [class_name(name) for name in options.class_order]
    elif not may_be_by_position or len(family.members) == len(names):
        return None
    elif len(columns) == 2 and (positive := classes.conventional_positive) is not None:
        # The second of two numbered columns is the positive one; named ones say which is.
        positive_column = 1 if are_numbered else Classes(tuple(middles)).conventional_positive
        if positive_column is None:  # people who code churn as 1 do not go by the alphabet
            is_mljar = family.prefix.casefold() == "prediction_"
            names = _labels_as_positions(list(middles), names, may_be_sorted=is_mljar)
        elif positive_column != positive:
            names = names[::-1]
    elif not are_numbered:
        names = _labels_as_positions(list(middles), names)
    elif not all(map(is_numeral, names)):
        text = _(
            "The scores {columns} are numbered, but the classes have names ({classes}), so their "
            "order is not known.",
            columns=display.listing(column.name for column in columns),
            classes=display.listing(names),
        )
        raise question(text, Answer("class_order", tuple(names)))
    return dict(zip(names, columns, strict=True)) if names else None


def _labels_as_positions(
    middles: list[str], labels: Sequence[str], may_be_sorted: bool = True
) -> list[str]:
    """Return labels that index the columns, as MLJAR's do once sorted by name; or else none."""
    positions = [str(position) for position in range(len(middles))]
    if not set(labels) <= set(positions):
        return []
    if middles != sorted(middles) or not may_be_sorted:
        text = _(
            "The labels are numbers, but the scores are for {names}.",
            names=display.listing(middles),
        )
        raise question(text, Answer("class_order", tuple(positions)))
    return positions


def _ask_about_top_k(family: Family, classes: Classes) -> Question:
    text = _(
        "The scores in “{name}” fall along every row, as a top-k does, so their places may not "
        "stand for classes. Use the column of the top class, or list the classes only if each "
        "place is always the same one.",
        name=family.name,
    )
    return question(text, "predictions", Answer("class_order", classes.names))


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
