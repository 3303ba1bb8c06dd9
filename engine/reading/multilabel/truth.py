"""Where a table's true labels are, if a row can have several."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...base import display
from ...base.spelling import compact, find_name
from ...base.translation import _
from .. import conventions, limits
from ..conventions import LABEL_NAMES, OUTCOME_NAMES, TAG_WORDS, TRUTH_WORDS
from ..doubts import Answer, question
from . import families
from .families import BARE, Family
from .listed import SEPARATORS, separator_in
from .survey import Survey


@dataclass(frozen=True)
class Truth:
    name: str
    form: Literal["columns", "vector", "names"]
    members: Family = field(default_factory=dict)
    separator: str | None = None


def find_truths(survey: Survey, is_last_resort: bool) -> list[Truth]:
    """The likeliest first. Names that say nothing count only as a last resort."""
    said = survey.choices
    is_said = said.labels_per_row == "several"
    own = {
        name: survey.own_name(name)
        for name in survey.wholes
        if survey.is_joined(name) or not survey.table.joined
    }
    if said.label:
        return _as_said(survey, said.label, own, is_said)
    named = [name for name, text in own.items() if _may_be_truth(text)]
    lists = [one for name in named if (one := _listed(survey, name, is_said))]
    in_lists = {one.name for one in lists}
    if not is_said and any(_is_lone_label(own[one]) for one in own if one not in in_lists):
        if not is_last_resort:
            return []
    if lists:
        return [_plainest(lists)]
    if survey.parsed.one_hot and not is_said:
        return []
    flat = {name: text for name, text in own.items() if len(survey.wholes[name]) == 1}
    found = families.truth_families(flat)
    patterns = sorted(found, key=lambda one: (-len(one), one))
    truths = [Truth(one, "columns", found[one]) for one in patterns]
    for truth in truths:
        if len(truth.members) > limits.MOST_LABELS:
            if all(map(survey.is_flag, list(truth.members.values())[:20])):
                limits.check_labels(len(truth.members), truth.name)
    if is_said or is_last_resort or survey.table.joined:
        if survey.table.joined and len(own) == 1:
            return list(filter(None, [_listed(survey, next(iter(own)), is_said)]))
        truths.append(Truth(BARE, "columns", {text: name for name, text in flat.items()}))
    if is_said or is_last_resort:
        truths += _by_subject(survey, own, is_said)
    return truths


def _as_said(survey: Survey, label: str, own: dict[str, str], is_said: bool) -> list[Truth]:
    label = label.removesuffix("[*]")
    if "*" in label and label not in survey.wholes:
        if survey.parsed.one_hot and not is_said:
            return []
        return [Truth(label, "columns", families.matching(label, own))]
    theirs = {text: name for name, text in own.items()}
    name = theirs.get(find_name(label, theirs) or "") or find_name(label, survey.wholes)
    return list(filter(None, [name and _listed(survey, name, is_said)]))


def _is_lone_label(name: str) -> bool:
    return compact(name) in LABEL_NAMES | OUTCOME_NAMES or conventions.is_truth_name(name)


def _may_be_truth(name: str) -> bool:
    """`labels`, `tags` or `true_diagnoses`."""
    words = conventions.words(name)
    if words & (conventions.SCORE_WORDS | conventions.PREDICTION_WORDS):
        return False
    return families.names_truth(name) or (len(words) == 2 and bool(words & TRUTH_WORDS))


def _listed(survey: Survey, name: str, is_said: bool) -> Truth | None:
    if survey.is_list(name):
        content, sample = survey.content(name), survey.sample(name)
        if content == "flags":
            is_one_hot = survey.parsed.one_hot and survey.wholes[name][0] in (
                survey.parsed.one_hot.columns
            )
            return None if is_one_hot and not is_said else Truth(name, "vector")
        is_lone = (sample.lengths[~sample.is_blank] == 1).all()
        if content in ("names", "mapping") and (is_said or not is_lone):
            return Truth(name, "names")
        return None
    cells = survey.cells(name)
    if is_said:
        if survey.parsed.profiles[name].is_fractional and not separator_in(cells):
            return None
        spaced = " " if separator_in(cells, " ") and survey.sample(name, " ").recombines else None
        return Truth(name, "names", separator=separator_in(survey.table.frame[name]) or spaced)
    is_plural = bool(conventions.words(survey.own_name(name)) & (TAG_WORDS | {"labels"}))
    separator = separator_in(cells, SEPARATORS if is_plural else SEPARATORS[:2])
    if separator is None or not survey.sample(name, separator).recombines:
        return None
    if survey.sample(name, separator).repeats or survey.parsed.profiles[name].is_fractional:
        return None
    # With a score of its own, `cat|dog` is a class.
    is_scored = any(separator in column for column in survey.table.columns)
    return None if is_scored else Truth(name, "names", separator=separator)


def _plainest(lists: list[Truth]) -> Truth:
    """Beside `true_labels`, plain `labels` are a model's; beside those, `tags` are a feature."""

    def plainness(truth: Truth) -> tuple[bool, bool, bool]:
        words = conventions.words(truth.name)
        is_true = bool(words & (TRUTH_WORDS | {"truth", "ytrue"}))
        return is_true, compact(truth.name) in LABEL_NAMES, truth.form == "vector"

    best = [one.name for one in lists if plainness(one) == max(map(plainness, lists))]
    if len(best) > 1:
        text = _("The true labels could be in any of {columns}.", columns=display.listing(best))
        raise question(text, *(Answer("label", name) for name in best[:3]), "label")
    return next(one for one in lists if one.name == best[0])


def _by_subject(survey: Survey, own: dict[str, str], is_said: bool) -> Iterator[Truth]:
    """`diagnoses`, beside `predicted_diagnoses`."""
    outputs = (name for name in survey.wholes if conventions.is_prediction_name(name))
    subjects = {frozenset(conventions.words(one) - conventions.OUTPUT_WORDS) for one in outputs}
    for name, text in own.items():
        is_subject = frozenset(conventions.words(text)) in subjects
        if is_subject and (truth := _listed(survey, name, is_said and not survey.is_flag(name))):
            yield truth


def has_one_to_a_row(survey: Survey, members: Family) -> bool:
    ones = sum(survey.parsed.profiles[column].numbers == 1 for column in members.values())
    return bool(np.max(ones) == 1 and np.mean(ones) > 0.9)
