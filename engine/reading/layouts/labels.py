"""The candidates for a table's truth, each with what its name says for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...base.spelling import compact, find_name
from .. import conventions
from ..block import Candidate
from ..conventions import LABEL_NAMES, TAG_WORDS, is_output_name, names_truth, subject_of, words
from ..file_columns import FileColumn, FileColumns, spread_over
from ..lists import SEPARATORS, separator_in
from ..profile import Profile
from ..table import Table
from .families import BARE, families_among, is_truth_pattern, matching
from .partitions import is_flag_name
from .proposal import Evidence

_FEWEST_TO_EXPECT_REPEATS = 50
_TARGET_IN_BRACKETS = re.compile(
    r"(?i)(?:p|prob|probability) ?\((.+?) ?=.+\).*|(?:prediction|predicted) ?\((.+)\)"
)
_CLASS_ID_WORDS = conventions.CLASS_WORDS | conventions.TRUTH_WORDS | conventions.PREDICTION_WORDS
_SPLIT_WORDS = frozenset[str]().union(*conventions.SPLIT_WORDS.values())


def is_label_name(name: str, table: Table) -> bool:
    return compact(table.renamed.get(name, name)) in LABEL_NAMES


def is_bookkeeping(column: Profile) -> bool:
    """Whether it numbers, counts or divides the rows."""
    if column.key in conventions.BOOKKEEPING:  # some tools call a probability the weight
        return not (column.key == "weight" and column.is_share and column.value_count > 100)
    if column.is_index:  # `label_id` and `pred_id` number the classes, not the rows
        return not (words(column.name) & _CLASS_ID_WORDS and column.is_classlike)
    if column.is_numeric or not column.has_few_values(len(_SPLIT_WORDS)):
        return False
    return len(column.classes) > 1 and set(map(compact, column.classes)) <= _SPLIT_WORDS


def may_be_verdict(column: Profile) -> bool:
    """Whether it is named as a mark of the rows that a model got right: `is_correct`, `error`."""
    name = column.name
    return bool(words(name) & conventions.VERDICT_WORDS) and not conventions.is_truth_name(name)


def propose_class_columns(columns: Sequence[Profile], table: Table) -> list[Candidate]:
    """Return the columns that could hold the true class."""
    matches = (_TARGET_IN_BRACKETS.fullmatch(name) for name in table.columns)
    targets = {compact(match[1] or match[2]) for match in matches if match}
    forecast = _forecast_column(columns, table)
    candidates = []
    for column in columns:
        evidence = _evidence_for(column, table)
        if column.key in targets and column.is_classlike:  # KNIME's `P (default=1)`
            evidence = Evidence.REFERENCE
        elif column is forecast:
            evidence = max(evidence or Evidence.NAME, Evidence.NAME)
        if evidence:
            candidates.append(Candidate(column.name, None, evidence=evidence))
    return candidates


def _evidence_for(column: Profile, table: Table) -> Evidence | None:
    """Return what a column's own name says for it as the true class; `None` if it cannot be."""
    name = table.renamed.get(column.name, column.name)
    is_explicit = bool(words(name) & conventions.EXPLICIT_TRUTH_WORDS)
    is_explicit |= conventions.is_truth_name(name)
    if is_label_name(name, table) or conventions.is_truth_name(name):
        if column.is_fractional:
            return None
        # In a table of any length, a "reference" or a "target" with few repeats is no class.
        if table.cells.height > _FEWEST_TO_EXPECT_REPEATS and not column.is_classlike:
            return Evidence.VALUES
        return Evidence.EXPLICIT if is_explicit else Evidence.NAME
    if _is_an_output(column, is_explicit) or not column.is_classlike or is_bookkeeping(column):
        return None
    # A rare class may be missing from the sample.
    if len(column.classes) < 2 < table.cells.width and table.cells[column.name].n_unique() < 2:
        return None
    if is_explicit:
        return Evidence.EXPLICIT if names_truth(name) else Evidence.NAME
    if words(name) & conventions.LABEL_WORDS or column.key in conventions.OUTCOME_NAMES:
        return Evidence.HINT
    return Evidence.VALUES if not is_flag_name(name) or column.key == "test" else None


def _is_an_output(column: Profile, is_explicit: bool) -> bool:
    """Whether it is named as a model's. `response`, `true_risk` and `y_test_score` need not be."""
    name = column.name
    if conventions.is_prediction_name(name) and "response" not in words(name):
        return True
    if is_explicit or not conventions.is_score_name(name):
        return conventions.names_a_model(name) and not is_explicit
    is_flag = len(column.classes) == 2 and not column.is_plain
    return conventions.names_a_model(name) or (column.is_numeric and not is_flag)


def _forecast_column(columns: Sequence[Profile], table: Table) -> Profile | None:
    """Return `target_churn` or `churn` beside `churn_proba`, unless there are several such.

    Several are one-hot classes, labels, or many tasks.
    """
    outputs = [name for name in table.columns if is_output_name(name)]
    forecasts = {
        subject_of(name) - conventions.MODEL_WORDS
        for name in outputs
        if words(name) & conventions.FORECAST_WORDS
    }
    scored = set(map(subject_of, outputs))

    def is_forecast(name: str) -> bool:
        if not (subject := subject_of(name)) or is_output_name(name):
            return False
        # A `smoker_score` may be a feature, just as `smoker` is.
        is_marked = words(name) & (conventions.TRUTH_WORDS | conventions.CLASS_WORDS)
        return any(subject <= other for other in scored) if is_marked else subject in forecasts

    about = (c for c in columns if is_forecast(c.name) and _evidence_for(c, table))
    first = next(about, None)
    return None if next(about, None) else first


def propose_blocks(columns: FileColumns) -> list[Candidate]:
    """Return the lists and the families of flags that could hold several true labels to a row."""
    label, is_requested = columns.options.label, columns.options.labels_per_row == "several"
    by_name = {c.original_name: c for c in columns.values() if c.is_joined or not c.table.joined}
    if label and ("*" not in label.removesuffix("[*]") or label in columns):
        column = by_name.get(find_name(label, by_name) or "")
        column = column or columns.get(find_name(label, columns) or "")
        truth = column and _as_list(column, columns, is_requested)
        return [truth] if truth else []
    flat = {name: name for name, column in by_name.items() if len(column.parts) == 1}
    if columns.parsed.one_hot and not is_requested:
        families = {}
    elif label:
        families = {label: matching(label, by_name)}
    else:
        families = {p: f for p, f in families_among(flat).items() if is_truth_pattern(p)}
        families[BARE] = flat
    blocks = [] if label else list(_lists(by_name, columns, is_requested))
    for pattern, family in families.items():
        members = {middle: by_name[name].name for middle, name in family.items()}
        blocks.append(Candidate(pattern, "columns", members=members, evidence=_by_name(pattern)))
    return blocks


def _lists(
    by_name: dict[str, FileColumn], columns: FileColumns, is_requested: bool
) -> Iterator[Candidate]:
    """Yield lists that are named as the truth, or like `diagnoses` beside `predicted_diagnoses`."""
    outputs = filter(conventions.is_prediction_name, columns)
    subjects = {words(name) - conventions.OUTPUT_WORDS for name in outputs}
    for name, column in by_name.items():
        is_named = _may_name_labels(name) and (names_truth(name) or column.may_list)
        if not (is_named or (column.is_joined and len(by_name) == 1) or words(name) in subjects):
            continue
        # Only on request can a column that never lists two labels be such a list.
        may_be_lone = is_requested and (column.is_list or not column.is_flag)
        if truth := _as_list(column, columns, may_be_lone):
            evidence = _by_name(name) if is_named else Evidence.HINT
            yield replace(truth, evidence=evidence) if truth.separator or column.is_list else truth


def _by_name(name: str) -> Evidence:
    """Return what a block's name says for it. Features are called `tags` and `is_*` too."""
    if name == BARE:
        return Evidence.VALUES
    if words(name) & (conventions.EXPLICIT_TRUTH_WORDS | conventions.TRUTH_WORDS - {"target"}):
        return Evidence.EXPLICIT
    is_everyday = words(name) <= TAG_WORDS | {"is", "has", "class", "category"}
    return Evidence.HINT if is_everyday else Evidence.NAME


def spread_truths(table: Table) -> list[str]:
    """Return the patterns and lists that stand for several columns, to offer as the truth."""
    by_name = spread_over(table)
    families = families_among(name for name in by_name if len(by_name[name]) == 1)
    lists = (name for name in by_name if len(by_name[name]) > 1)
    return [*filter(is_truth_pattern, families), *filter(_may_name_labels, lists)]


def _may_name_labels(name: str) -> bool:
    """Whether it is such as `labels`, `tags` or `true_diagnoses`."""
    is_true = len(words(name)) == 2 and bool(words(name) & conventions.TRUTH_WORDS)
    is_output = words(name) & (conventions.SCORE_WORDS | conventions.PREDICTION_WORDS)
    return (names_truth(name) or is_true) and not is_output


def _as_list(column: FileColumn, columns: FileColumns, is_requested: bool) -> Candidate | None:
    """Return a column as a list of the true labels, if its cells could be such."""
    name, cells, one_hot = column.name, column.first.cells, columns.parsed.one_hot
    if column.is_list:
        if column.content == "flags":
            is_one_hot = one_hot and column.first.name in one_hot.columns
            return None if is_one_hot and not is_requested else Candidate(name, "vector")
        is_lone = (column.lists().lengths[~column.lists().is_blank] == 1).all()
        is_named = column.content in ("names", "mapping")
        return Candidate(name, "names") if is_named and (is_requested or not is_lone) else None
    if is_requested:
        if column.first.is_fractional and not separator_in(cells):
            return None
        spaced = " " if separator_in(cells, " ") and column.lists(" ").recombines else None
        return Candidate(name, "names", separator=separator_in(column.table.cells[name]) or spaced)
    is_plural = bool(words(column.original_name) & (TAG_WORDS | {"labels"}))
    separator = separator_in(cells, SEPARATORS if is_plural else SEPARATORS[:2])
    doubtful = separator_in(cells, ", ")
    if separator is None and doubtful and column.lists(doubtful).joins_whole_cells:
        separator = doubtful
    if separator is None or column.first.is_fractional:
        return None
    # With a score of its own, `cat|dog` is a class.
    is_scored = separator != " " and any(separator in other for other in column.table.columns)
    is_list = column.lists(separator).recombines and not column.lists(separator).repeats
    return Candidate(name, "names", separator=separator) if is_list and not is_scored else None
