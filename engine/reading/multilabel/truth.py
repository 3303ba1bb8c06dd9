"""Where a table's true labels are, if a row can have several."""

from collections.abc import Iterator

import numpy as np

from ...base import display
from ...base.spelling import compact, find_name
from ...base.translation import _
from .. import conventions
from ..ambiguities import Answer, question
from ..conventions import LABEL_NAMES, TAG_WORDS, TRUTH_WORDS
from ..table import Table
from . import families
from .block import Candidate
from .families import BARE, ColumnsByLabel
from .flatten import SEPARATORS, separator_in
from .profile import TableProfile, file_columns


def find_truths(profile: TableProfile, is_last_resort: bool) -> list[Candidate]:
    """The likeliest first. Names that say nothing count only as a last resort."""
    said = profile.options
    is_said = said.labels_per_row == "several"
    own = {
        name: profile.own_name(name)
        for name in profile.file_columns
        if profile.is_joined(name) or not profile.table.joined
    }
    if said.label:
        return _as_said(profile, said.label, own, is_said)
    named = [name for name, text in own.items() if _may_be_truth(text)]
    named = [one for one in named if families.names_truth(own[one]) or profile.may_list(one)]
    lists = [one for name in named if (one := _listed(profile, name, is_said))]
    # Only where it was said can a column that never lists two labels be such a list.
    lone = [one for one in lists if not (one.separator or profile.is_list(one.name))]
    lists = [one for one in lists if one.separator or profile.is_list(one.name)]
    in_lists = {one.name for one in lists}
    has_lone_label = any(
        conventions.names_true_class(own[one]) for one in own if one not in in_lists
    )
    if has_lone_label and not (is_said or is_last_resort):
        return []
    if lists:
        return [_plainest(lists)]
    if profile.parsed.one_hot and not is_said:
        return []
    flat = {name: text for name, text in own.items() if len(profile.file_columns[name]) == 1}
    found = families.truth_families(flat)
    patterns = sorted(found, key=lambda one: (-len(one), one))
    truths = [Candidate(one, "columns", members=found[one]) for one in patterns]
    if not (is_said or is_last_resort or profile.table.joined):
        truths = [one for one in truths if not may_be_a_feature(one)]
    else:
        if profile.table.joined and len(own) == 1:
            return list(filter(None, [_listed(profile, next(iter(own)), is_said)]))
        truths.append(
            Candidate(BARE, "columns", members={text: name for name, text in flat.items()})
        )
    by_subject = _by_subject(profile, own, is_said)
    truths += (one for one in by_subject if is_said or is_last_resort or profile.is_list(one.name))
    truths += (one for one in lone if families.names_truth(own[one.name]))
    return truths


def may_be_a_feature(truth: Candidate) -> bool:
    """Whether its name is no more than `tags` or `is_*`."""
    return conventions.words(truth.name) <= TAG_WORDS | {"is", "has", "class", "category"}


def spread_truths(table: Table) -> list[str]:
    """Names for several columns at once, to offer as the truth."""
    found = file_columns(table)
    flat = {name: name for name, columns in found.items() if len(columns) == 1}
    lists = [name for name in found if name not in flat and _may_be_truth(name)]
    return [*families.truth_families(flat), *lists]


def _as_said(
    profile: TableProfile, label: str, own: dict[str, str], is_said: bool
) -> list[Candidate]:
    label = label.removesuffix("[*]")
    if "*" in label and label not in profile.file_columns:
        if profile.parsed.one_hot and not is_said:
            return []
        return [Candidate(label, "columns", members=families.matching(label, own))]
    theirs = {text: name for name, text in own.items()}
    name = theirs.get(find_name(label, theirs) or "") or find_name(label, profile.file_columns)
    found = _listed(profile, name, is_said) if name else None
    return [found] if found else []


def _may_be_truth(name: str) -> bool:
    """`labels`, `tags` or `true_diagnoses`."""
    words = conventions.words(name)
    if words & (conventions.SCORE_WORDS | conventions.PREDICTION_WORDS):
        return False
    return families.names_truth(name) or (len(words) == 2 and bool(words & TRUTH_WORDS))


def _listed(profile: TableProfile, name: str, is_said: bool) -> Candidate | None:
    if profile.is_list(name):
        content, sample = profile.content(name), profile.sample(name)
        if content == "flags":
            is_one_hot = profile.parsed.one_hot and profile.file_columns[name][0] in (
                profile.parsed.one_hot.columns
            )
            return None if is_one_hot and not is_said else Candidate(name, "vector")
        is_lone = (sample.lengths[~sample.is_blank] == 1).all()
        if content in ("names", "mapping") and (is_said or not is_lone):
            return Candidate(name, "names")
        return None
    cells = profile.cells(name)
    if is_said:
        if profile.parsed.profiles[name].is_fractional and not separator_in(cells):
            return None
        spaced = " " if separator_in(cells, " ") and profile.sample(name, " ").recombines else None
        return Candidate(name, "names", separator=separator_in(profile.table.cells[name]) or spaced)
    is_plural = bool(conventions.words(profile.own_name(name)) & (TAG_WORDS | {"labels"}))
    separator = separator_in(cells, SEPARATORS if is_plural else SEPARATORS[:2])
    if separator is None or not profile.sample(name, separator).recombines:
        return None
    if profile.sample(name, separator).repeats or profile.parsed.profiles[name].is_fractional:
        return None
    # With a score of its own, `cat|dog` is a class.
    is_scored = any(separator in column for column in profile.table.columns)
    return None if is_scored else Candidate(name, "names", separator=separator)


def _plainest(lists: list[Candidate]) -> Candidate:
    """Beside `true_labels`, plain `labels` are a model's; beside those, `tags` are a feature."""

    def plainness(truth: Candidate) -> tuple[bool, bool, bool]:
        words = conventions.words(truth.name)
        is_true = bool(words & (TRUTH_WORDS | {"truth", "ytrue"}))
        return is_true, compact(truth.name) in LABEL_NAMES, truth.form == "vector"

    best = [one.name for one in lists if plainness(one) == max(map(plainness, lists))]
    if len(best) > 1:
        text = _("The true labels could be in any of {columns}.", columns=display.listing(best))
        raise question(text, *(Answer("label", name) for name in best[:3]), "label")
    return next(one for one in lists if one.name == best[0])


def _by_subject(profile: TableProfile, own: dict[str, str], is_said: bool) -> Iterator[Candidate]:
    """`diagnoses`, beside `predicted_diagnoses`."""
    outputs = (name for name in profile.file_columns if conventions.is_prediction_name(name))
    subjects = {frozenset(conventions.words(one) - conventions.OUTPUT_WORDS) for one in outputs}
    for name, text in own.items() if subjects else ():
        is_subject = frozenset(conventions.words(text)) in subjects
        if is_subject and (truth := _listed(profile, name, is_said and not profile.is_flag(name))):
            yield truth


def has_one_to_a_row(profile: TableProfile, members: ColumnsByLabel) -> bool:
    ones = sum(profile.parsed.profiles[column].numbers == 1 for column in members.values())
    return bool(np.max(ones) == 1 and np.mean(ones) > 0.9)
