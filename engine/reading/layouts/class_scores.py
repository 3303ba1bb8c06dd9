"""Columns that hold one score for each class: `p0, p1`, `.pred_cat`, `P (y=cat)`, `prob[2]`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...base import display
from ...base.arrays import Ints
from ...base.spelling import compact
from ...base.translation import _
from ...dataset.model import NO_CLASS
from .. import conventions
from ..ambiguities import Answer, Question, question
from ..classes import Classes, class_name, is_numeral
from ..options import ReadOptions
from ..profile import Profile
from ..schema import ModelColumns
from .families import cuts, families_among
from .values import FEWEST_ROWS, sum_to_one, top_classes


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
        name = re.sub(r"(?i)[_ ]score[_ ]$|\s*\(.*|\W(class)?=$", "", self.prefix + self.suffix)
        return re.sub(r"([_ .])\1", r"\1", name).strip(" ._-:[]()") or "scores"

    @property
    def columns(self) -> list[Profile]:
        return list(self.members.values())

    @property
    def model(self) -> ModelColumns:
        by_class = {name: column.name for name, column in self.members.items()}
        return ModelColumns(self.name, by_class=by_class, is_by_position=self.is_by_position)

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
        is_neutral = (
            len(compact(self.stem)) < 2 or conventions.words(self.stem) & conventions.NEUTRAL_STEMS
        )
        return not (self.is_named_as_scores or is_neutral or self.is_list)

    @property
    def may_name_models(self) -> bool:
        """Whether what varies may be whose the scores are, as in `run1_prob` and `bert_prob`."""
        says_class = conventions.words(self.stem) & conventions.CLASS_WORDS
        return bool(compact(self.suffix)) and not says_class and all(map(is_numeral, self.members))

    def middle(self, column: Profile) -> str | None:
        """Return the text that stands where the class would, in a column named like these."""
        edge = "(?-i:(?![a-z]))" if self.prefix[-1:].isalpha() else ""  # `pixel0` is not like `p0`
        pattern = f"{re.escape(self.prefix)}{edge}(.+){re.escape(self.suffix)}"
        match = re.fullmatch(pattern, column.name, re.IGNORECASE)
        return class_name(match[1]) if match else None


def class_in_name(name: str, classes: Classes) -> str | None:
    """The class that a lone column such as `prob_yes` is about."""
    return max((cut[1] for cut in _cuts_at_class(name, classes)), key=len, default=None)


def _cuts_at_class(name: str, classes: Classes) -> Iterator[tuple[str, str, str]]:
    for prefix, middle, suffix in cuts(name):
        if (index := classes.find(class_name(middle), by_meaning=False)) is not None:
            yield prefix, classes.names[index], suffix


@dataclass(frozen=True)
class FamilyFinder:
    """Finds the sets of numeric columns that are each one model's scores for `classes`."""

    classes: Classes
    options: ReadOptions
    predictions: Sequence[Ints] = ()
    """The hard predictions on the sample, which show the class that a column stands for."""
    has_class_lists: bool = False
    """Whether some list may name the classes of a list of scores, row by row."""

    def find(self, columns: Sequence[Profile], is_strict: bool = False) -> list[Family]:
        """With `is_strict`, a family that is not named as scores must name exactly the classes."""
        families, free = [], {column.name: column for column in columns}
        for family in self._candidates(columns):
            if any(member.name not in free for member in family.columns):
                continue
            is_exact = len(family.members) == len(self.classes.names) and sum_to_one(family.columns)
            if is_strict and not (family.is_named_as_scores or is_exact):
                continue
            if whole := self._confirm(family, list(free.values())):
                families.append(whole)
                for member in whole.columns:
                    del free[member.name]
        return families

    def is_predicted_from(self, family: Family) -> bool:
        """Whether a saved prediction is the class with the highest of the family's scores."""
        named = [self.classes.find(name) for name in family.members]
        return any(
            all(index in (NO_CLASS, name) for index, name in zip(order, named, strict=True))
            for predicted in self.predictions
            if (order := top_classes(family.columns, predicted))
        )

    def _candidates(self, columns: Sequence[Profile]) -> list[Family]:
        families: dict[tuple[str, str], Family] = {}

        def family(prefix: str, suffix: str) -> Family:
            key = prefix.casefold(), suffix.casefold()
            return families.setdefault(key, Family(prefix, suffix))

        for column in columns:
            for prefix, name, suffix in _cuts_at_class(column.name, self.classes):
                family(prefix, suffix).members.setdefault(name, column)
            # Columns may be numbered where the labels are named, or the other way round.
            if parts := re.fullmatch(r"(.*?)[0-9]+(\]?)|([^\W_]+_).+", column.name):
                family(parts[1] or parts[3] or "", parts[2] or "")
        outputs = (column.name for column in columns if conventions.is_output_name(column.name))
        for pattern in families_among(outputs):
            if conventions.words(pattern) & conventions.FORECAST_WORDS:
                family(*pattern.split("*", 1))
        shares = [column for column in columns if column.is_share]
        if sum_to_one(shares) and all(top_classes(shares, p) for p in self.predictions):
            family("", "")

        def priority(family: Family) -> tuple[int, int]:
            """The most classes first; then the pattern that leaves whole classes in the middle."""
            return -len(family.members), len(family.stem) * (1 if family.members else -1)

        return sorted(families.values(), key=priority)

    def _confirm(self, family: Family, columns: Sequence[Profile]) -> Family | None:
        """The family with all its columns matched to classes, if it is one model's scores."""
        class_count, order = len(self.classes.names), self.options.class_order
        others = _named_alike(family, columns)
        all_columns = [*family.columns, *others.values()]
        is_whole = sum_to_one(all_columns) or (family.is_list and len(all_columns) > 1)
        is_many = class_count > 2 and family.is_named_as_scores and not family.may_name_models
        if not order and self._may_be_top_k(family, all_columns):
            varies = any(len(np.unique(predicted)) > 2 for predicted in self.predictions)
            if varies and len(all_columns[0].cells) >= FEWEST_ROWS:
                return None
            raise self._ask_about_top_k(family)
        needs_order = others or len(order) == len(all_columns)
        is_enough = len(all_columns) >= class_count and (is_whole or is_many)
        if needs_order and is_enough and (matched := self._by_position(family, all_columns)):
            return replace(family, members=matched, is_by_position=True)
        if others and family.members and is_whole and not sum_to_one(family.columns):
            return replace(family, members=family.members | others)  # classes that are never true
        return self._by_names_alone(family, others, is_many)

    def _may_be_top_k(self, family: Family, columns: Sequence[Profile]) -> bool:
        is_many = len(self.classes.names) > 2 and family.is_named_as_scores
        counts_from_one = is_many and "1" in map(family.middle, columns) and columns[0].is_share
        fewest = 2 if family.is_list and self.has_class_lists else 3
        if not (family.is_list or counts_from_one) or len(columns) < fewest:
            return False
        in_order = sorted(columns, key=lambda column: display.natural_order(column.name))
        scores = np.array([column.numbers for column in in_order])
        return not (scores[1:] > scores[:-1]).any()

    def _ask_about_top_k(self, family: Family) -> Question:
        text = _(
            "The scores in “{name}” fall along every row, as a top-k does, so their places may not "
            "stand for classes. Use the column of the top class, or list the classes only if each "
            "place is always the same one.",
            name=family.name,
        )
        return question(text, "predictions", Answer("class_order", self.classes.names))

    def _by_names_alone(
        self, family: Family, others: dict[str, Profile], is_many: bool
    ) -> Family | None:
        members, class_count = family.columns, len(self.classes.names)
        if sum_to_one(members):
            return family
        if is_many and len(members) > class_count / 2:
            return family if family.is_bare else replace(family, members=family.members | others)
        if len(members) != class_count or class_count < 2:
            return None
        if class_count == 2 and family.is_named_as_scores and not family.may_name_models:
            # Two logits move against each other; two models called score_0 and score_1 together.
            return family if family.is_list or _are_opposed(*members) else None
        is_telling = self.classes.are_distinctive or not (
            family.may_be_features or family.may_name_models
        )
        is_sure = (class_count > 2 and is_telling) or self.is_predicted_from(family)
        return family if is_sure and not others else None

    def _by_position(self, family: Family, columns: Sequence[Profile]) -> dict[str, Profile] | None:
        """Match columns to classes by order, where their names are not those of the classes."""
        by_middle = {family.middle(column) or "": column for column in columns}
        are_numbered = all(map(str.isdigit, by_middle))
        if are_numbered or (all(map(is_numeral, by_middle)) and not self.options.trust_names):
            by_middle = {middle: by_middle[middle] for middle in sorted(by_middle, key=float)}
        middles, columns = list(by_middle), list(by_middle.values())
        class_count = len(self.classes.names)
        names: Sequence[str] = ()
        if len(self.options.class_order) == len(columns):
            names = [class_name(name) for name in self.options.class_order]
        elif len(family.members) < class_count:
            names = self._evident_order(middles, columns) if len(columns) == class_count else ()
            if not names and (len(columns) == class_count if are_numbered else not family.members):
                names = self._usual_order(family, middles, columns)
        return dict(zip(names, columns, strict=True)) if names else None

    def _evident_order(self, middles: list[str], columns: Sequence[Profile]) -> list[str]:
        """Return each column's class, if a saved prediction or an abbreviation shows it."""
        names = self.classes.names
        for predicted in self.predictions:
            order = top_classes(columns, predicted)
            if order and len(unseen := set(range(len(names))) - set(order)) < 2:
                return [names[min(unseen) if index == NO_CLASS else index] for index in order]
        if not self.classes.are_distinctive:
            return []
        spelt = [[n for n in names if compact(n).startswith(compact(m))] for m in middles]
        order_by_name = [matches[0] for matches in spelt if len(matches) == 1]
        return order_by_name if sorted(order_by_name) == sorted(names) else []

    def _usual_order(
        self, family: Family, middles: list[str], columns: Sequence[Profile]
    ) -> Sequence[str]:
        """Return each column's class as tools usually have it, or none. Asks where tools differ."""
        names, are_numbered = self.classes.names, all(map(str.isdigit, middles))
        if len(columns) == 2 and (positive := self.classes.conventional_positive) is not None:
            # The second of two numbered columns is the positive one; named ones say which is.
            positive_column = 1 if are_numbered else Classes(tuple(middles)).conventional_positive
            if positive_column is not None:
                return names if positive_column == positive else names[::-1]
            # People who code churn as 1 do not go by the alphabet, but MLJAR does.
            return _labels_as_positions(middles, names, family.prefix.casefold() == "prediction_")
        if not are_numbered:
            return _labels_as_positions(middles, names, may_be_sorted=True)
        if all(map(is_numeral, names)):
            return names
        text = _(
            "The scores {columns} are numbered, but the classes have names ({classes}), so their "
            "order is not known.",
            columns=display.listing(column.name for column in columns),
            classes=display.listing(names),
        )
        raise question(text, *_orders(names))


def _named_alike(family: Family, columns: Sequence[Profile]) -> dict[str, Profile]:
    """The columns named like the family's, by what stands where a known class would."""
    named = {member.name for member in family.columns}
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


def _labels_as_positions(
    middles: list[str], labels: Sequence[str], may_be_sorted: bool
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
        raise question(text, *_orders(positions))
    return positions


def _orders(names: Sequence[str]) -> list[Answer]:
    orders = (names, names[::-1]) if len(names) == 2 else (names,)
    return [Answer("class_order", tuple(order)) for order in orders]


def _are_opposed(a: Profile, b: Profile) -> bool:
    known = np.isfinite(a.numbers) & np.isfinite(b.numbers)
    if known.sum() < 2:
        return True
    above = [column.numbers[known] > np.median(column.numbers[known]) for column in (a, b)]
    return bool(np.mean(above[0] == above[1]) <= 0.5)
