"""The candidates for a table's true labels: lists, and families of flags such as `*_true`."""

from collections.abc import Iterator
from dataclasses import replace

from ...base.spelling import find_name
from .. import conventions
from ..conventions import TAG_WORDS, names_truth, words
from ..layouts.proposal import Evidence
from ..table import Table
from . import families
from .block import Candidate
from .families import BARE
from .flatten import SEPARATORS, separator_in
from .profile import TableProfile, file_columns


def propose_blocks(profile: TableProfile) -> list[Candidate]:
    """Return the lists and the families of flags that could hold several true labels to a row."""
    options = profile.options
    is_requested = options.labels_per_row == "several"
    originals = {
        name: profile.original_name(name)
        for name in profile.file_columns
        if profile.is_joined(name) or not profile.table.joined
    }
    may_be_flags = is_requested or not profile.parsed.one_hot
    if label := options.label:
        if "*" in label.removesuffix("[*]") and label not in profile.file_columns:
            members = families.matching(label, originals)
            return [Candidate(label, "columns", members=members)] if may_be_flags else []
        by_original = {text: name for name, text in originals.items()}
        name = by_original.get(find_name(label, by_original) or "")
        name = name or find_name(label, profile.file_columns)
        truth = _list_truth(profile, name, is_requested) if name else None
        return [truth] if truth else []
    blocks = list(_lists(profile, originals, is_requested))
    if may_be_flags:
        flat = {name: text for name, text in originals.items() if not profile.is_spread(name)}
        for pattern, members in families.truth_families(flat).items():
            blocks.append(
                Candidate(pattern, "columns", members=members, evidence=_by_name(pattern))
            )
        blocks.append(
            Candidate(BARE, "columns", members={text: name for name, text in flat.items()})
        )
    return blocks


def _lists(
    profile: TableProfile, originals: dict[str, str], is_requested: bool
) -> Iterator[Candidate]:
    """Yield lists that are named as the truth, or like `diagnoses` beside `predicted_diagnoses`."""
    outputs = filter(conventions.is_prediction_name, profile.file_columns)
    subjects = {words(name) - conventions.OUTPUT_WORDS for name in outputs}
    for name, text in originals.items():
        is_named = _may_be_truth(text) and (names_truth(text) or profile.may_list(name))
        is_only = bool(profile.table.joined) and len(originals) == 1
        if not (is_named or is_only or words(text) in subjects):
            continue
        # Only on request can a column that never lists two labels be such a list.
        may_be_lone = is_requested and (profile.is_list(name) or not profile.is_flag(name))
        if truth := _list_truth(profile, name, may_be_lone):
            is_lone = not (truth.separator or profile.is_list(name))
            evidence = _by_name(text) if is_named else Evidence.HINT
            yield replace(truth, evidence=Evidence.VALUES if is_lone else evidence)


def _by_name(name: str) -> Evidence:
    """Return what a block's name says for it. Features are called `tags` and `is_*` too."""
    if words(name) & (conventions.EXPLICIT_TRUTH_WORDS | conventions.TRUTH_WORDS - {"target"}):
        return Evidence.EXPLICIT
    is_everyday = words(name) <= TAG_WORDS | {"is", "has", "class", "category"}
    return Evidence.HINT if is_everyday else Evidence.NAME


def spread_truths(table: Table) -> list[str]:
    """Return the patterns and lists that stand for several columns, to offer as the truth."""
    by_name = file_columns(table)
    flat = {name: name for name, columns in by_name.items() if len(columns) == 1}
    lists = [name for name in by_name if name not in flat and _may_be_truth(name)]
    return [*families.truth_families(flat), *lists]


def _may_be_truth(name: str) -> bool:
    """Whether it is such as `labels`, `tags` or `true_diagnoses`."""
    if words(name) & (conventions.SCORE_WORDS | conventions.PREDICTION_WORDS):
        return False
    return names_truth(name) or (
        len(words(name)) == 2 and bool(words(name) & conventions.TRUTH_WORDS)
    )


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
    is_plural = bool(words(profile.original_name(name)) & (TAG_WORDS | {"labels"}))
    separator = separator_in(cells, SEPARATORS if is_plural else SEPARATORS[:2])
    doubtful = separator_in(cells, ", ")
    if separator is None and doubtful and profile.sample(name, doubtful).joins_whole_cells:
        separator = doubtful
    if separator is None or not profile.sample(name, separator).recombines:
        return None
    if profile.sample(name, separator).repeats or profile.parsed.profiles[name].is_fractional:
        return None
    # With a score of its own, `cat|dog` is a class.
    is_scored = separator != " " and any(separator in column for column in profile.table.columns)
    return None if is_scored else Candidate(name, "names", separator=separator)
