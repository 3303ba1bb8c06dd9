"""Find a table's true labels, where a row can have several."""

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
    """Return the candidates, likeliest first. Uninformative names count only as a last resort."""
    options = profile.options
    is_requested = options.labels_per_row == "several"
    is_lenient = is_requested or is_last_resort
    originals = {
        name: profile.original_name(name)
        for name in profile.file_columns
        if profile.is_joined(name) or not profile.table.joined
    }
    if options.label:
        return _named_truth(profile, options.label, originals, is_requested)
    named = [
        name
        for name, text in originals.items()
        if _may_be_truth(text) and (families.names_truth(text) or profile.may_list(name))
    ]
    lists = [truth for name in named if (truth := _list_truth(profile, name, is_requested))]
    # Only where it was said can a column that never lists two labels be such a list.
    lone = [truth for truth in lists if not (truth.separator or profile.is_list(truth.name))]
    lists = [truth for truth in lists if truth.separator or profile.is_list(truth.name)]
    in_lists = {truth.name for truth in lists}
    others = (text for name, text in originals.items() if name not in in_lists)
    has_lone_label = any(map(conventions.names_true_class, others))
    if has_lone_label and not is_lenient:
        return []
    if lists:
        return [_best_named(lists)]
    if profile.parsed.one_hot and not is_requested:
        return []
    flat = {name: text for name, text in originals.items() if len(profile.file_columns[name]) == 1}
    by_pattern = families.truth_families(flat)
    patterns = sorted(by_pattern, key=lambda pattern: (-len(pattern), pattern))
    truths = [Candidate(pattern, "columns", members=by_pattern[pattern]) for pattern in patterns]
    if not (is_lenient or profile.table.joined):
        truths = [truth for truth in truths if not may_be_a_feature(truth)]
    else:
        if profile.table.joined and len(originals) == 1:
            return list(filter(None, [_list_truth(profile, next(iter(originals)), is_requested)]))
        truths.append(
            Candidate(BARE, "columns", members={text: name for name, text in flat.items()})
        )
    by_subject = _by_subject(profile, originals, is_requested)
    truths += (truth for truth in by_subject if is_lenient or profile.is_list(truth.name))
    truths += (truth for truth in lone if families.names_truth(originals[truth.name]))
    return truths


def may_be_a_feature(truth: Candidate) -> bool:
    """Whether its name is no more than `tags` or `is_*`."""
    return conventions.words(truth.name) <= TAG_WORDS | {"is", "has", "class", "category"}


def spread_truths(table: Table) -> list[str]:
    """Return the patterns and lists that stand for several columns, to offer as the truth."""
    by_name = file_columns(table)
    flat = {name: name for name, columns in by_name.items() if len(columns) == 1}
    lists = [name for name in by_name if name not in flat and _may_be_truth(name)]
    return [*families.truth_families(flat), *lists]


def _named_truth(
    profile: TableProfile, label: str, originals: dict[str, str], is_requested: bool
) -> list[Candidate]:
    label = label.removesuffix("[*]")
    if "*" in label and label not in profile.file_columns:
        if profile.parsed.one_hot and not is_requested:
            return []
        return [Candidate(label, "columns", members=families.matching(label, originals))]
    by_original = {text: name for name, text in originals.items()}
    name = by_original.get(find_name(label, by_original) or "")
    name = name or find_name(label, profile.file_columns)
    truth = _list_truth(profile, name, is_requested) if name else None
    return [truth] if truth else []


def _may_be_truth(name: str) -> bool:
    """Whether it is such as `labels`, `tags` or `true_diagnoses`."""
    words = conventions.words(name)
    if words & (conventions.SCORE_WORDS | conventions.PREDICTION_WORDS):
        return False
    return families.names_truth(name) or (len(words) == 2 and bool(words & TRUTH_WORDS))


def _list_truth(profile: TableProfile, name: str, is_requested: bool) -> Candidate | None:
    if profile.is_list(name):
        content, sample = profile.content(name), profile.sample(name)
        if content == "flags":
            is_one_hot = profile.parsed.one_hot and profile.file_columns[name][0] in (
                profile.parsed.one_hot.columns
            )
            return None if is_one_hot and not is_requested else Candidate(name, "vector")
        is_lone = (sample.lengths[~sample.is_blank] == 1).all()
        if content in ("names", "mapping") and (is_requested or not is_lone):
            return Candidate(name, "names")
        return None
    cells = profile.cells(name)
    if is_requested:
        if profile.parsed.profiles[name].is_fractional and not separator_in(cells):
            return None
        spaced = " " if separator_in(cells, " ") and profile.sample(name, " ").recombines else None
        return Candidate(name, "names", separator=separator_in(profile.table.cells[name]) or spaced)
    is_plural = bool(conventions.words(profile.original_name(name)) & (TAG_WORDS | {"labels"}))
    separator = separator_in(cells, SEPARATORS if is_plural else SEPARATORS[:2])
    if separator is None or not profile.sample(name, separator).recombines:
        return None
    if profile.sample(name, separator).repeats or profile.parsed.profiles[name].is_fractional:
        return None
    # With a score of its own, `cat|dog` is a class.
    is_scored = any(separator in column for column in profile.table.columns)
    return None if is_scored else Candidate(name, "names", separator=separator)


def _best_named(lists: list[Candidate]) -> Candidate:
    """Pick the truth: `true_labels` before `labels` (a model's), before `tags` (a feature)."""

    def priority(truth: Candidate) -> tuple[bool, bool, bool]:
        words = conventions.words(truth.name)
        is_true = bool(words & (TRUTH_WORDS | {"truth", "ytrue"}))
        return is_true, compact(truth.name) in LABEL_NAMES, truth.form == "vector"

    best = [truth.name for truth in lists if priority(truth) == max(map(priority, lists))]
    if len(best) > 1:
        text = _("The true labels could be in any of {columns}.", columns=display.listing(best))
        raise question(text, *(Answer("label", name) for name in best[:3]), "label")
    return next(truth for truth in lists if truth.name == best[0])


def _by_subject(
    profile: TableProfile, originals: dict[str, str], is_requested: bool
) -> Iterator[Candidate]:
    """Yield a column such as `diagnoses` that stands beside `predicted_diagnoses`."""
    outputs = (name for name in profile.file_columns if conventions.is_prediction_name(name))
    subjects = {conventions.words(name) - conventions.OUTPUT_WORDS for name in outputs}
    for name, text in originals.items() if subjects else ():
        is_subject = conventions.words(text) in subjects
        may_be_lone = is_subject and is_requested and not profile.is_flag(name)
        if is_subject and (truth := _list_truth(profile, name, may_be_lone)):
            yield truth


def has_one_to_a_row(profile: TableProfile, members: ColumnsByLabel) -> bool:
    ones = sum(profile.parsed.profiles[column].numbers == 1 for column in members.values())
    return bool(np.max(ones) == 1 and np.mean(ones) > 0.9)
