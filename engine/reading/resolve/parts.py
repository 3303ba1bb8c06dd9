"""Whether the rows are several tables put end to end, each perhaps of its own model or task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...base import display
from ...base.arrays import Ints
from ...base.translation import _
from ..ambiguities import POOL, Answer, as_feature, question
from ..conventions import PART_COLUMN, is_index_name, is_person_name
from ..layouts import end_to_end
from ..layouts.pairing import agree, count, numbered
from ..layouts.repeats import Repeats
from ..limits import MOST_MODELS
from ..options import ReadOptions
from ..schema import Stack


@dataclass(frozen=True, eq=False)
class _Parts:
    codes: Ints
    """The number of each row's table, among those of its model."""
    column: str | None = None
    """The column whose values restart; `None` for the labels."""
    have_sure_ends: bool = True


def part_names(repeats: Repeats, models: Ints) -> pl.Series:
    """Return each row's part by name, as the column that the table lacks."""
    parts = _find_parts(repeats, models)
    if parts is None:
        text = _(
            "Nothing shows where one table ends and the next begins in {name}. Add a column that "
            "names each row's model.",
            name=repeats.table.name,
        )
        raise question(text, "model_columns", POOL)
    if not parts.have_sure_ends:
        raise question(_unsure_ends(parts), "model_columns", POOL)
    names = [f"part {number + 1}" for number in range(count(parts.codes))]
    return pl.Series(PART_COLUMN, names).gather(parts.codes)


def check_parts(
    repeats: Repeats,
    stack: Stack | None,
    models: Ints,
    outputs: Sequence[str],
    options: ReadOptions,
) -> None:
    """Ask if the rows look like concatenated tables. `outputs` are the scores and predictions."""
    parts = _find_parts(repeats, models)
    if parts is None:
        return
    # Each subject may have been through the same trials, and is a cluster.
    if any(agree(ids, parts.codes) for ids in repeats.ids.values()):
        return
    # Copies of one table are no other model's, and pooling them moves no estimate.
    if all(end_to_end.are_copies(repeats.table.cells[name], parts.codes) for name in outputs):
        return
    answers = []
    if _could_be_models(parts, repeats, models):
        answers.append(Answer("model_columns", (*(stack.columns if stack else ()), PART_COLUMN)))
    if parts.column is None:
        text = _(
            "The same labels come {count} times in the same order, as if several models' "
            "predictions were put end to end. Is each part a model, or is this all one sample?",
            count=display.count(count(parts.codes)),
        )
        raise question(text, *answers, POOL)
    text = _(
        "“{column}” starts again, as if {count} tables were put end to end. Those of different "
        "models or tasks should be judged apart.",
        column=parts.column,
        count=display.count(count(parts.codes)),
    )
    if not parts.have_sure_ends:
        text = _unsure_ends(parts)
    is_id = parts.column in repeats.ids
    other = Answer("cluster", parts.column) if is_id else as_feature(parts.column, options.features)
    raise question(text, *answers, other, POOL)


def _unsure_ends(parts: _Parts) -> str:
    return _(
        "“{column}” starts again, as if several tables were put end to end. If they are of "
        "different models or tasks, add a column that tells them apart.",
        column=parts.column,
    )


def _could_be_models(parts: _Parts, repeats: Repeats, models: Ints) -> bool:
    if not parts.have_sure_ends or PART_COLUMN in repeats.table.cells:
        return False
    crossed = numbered(parts.codes, models)
    return count(crossed) <= MOST_MODELS and not agree(repeats.truth, crossed)


def _find_parts(repeats: Repeats, models: Ints) -> _Parts | None:
    groups = _groups(repeats, models)
    by_labels = _by_labels(repeats, groups)
    for parts in _by_columns(repeats, groups):
        if by_labels is None or np.array_equal(parts.codes, by_labels):
            return parts
    return None if by_labels is None else _Parts(by_labels)


def _groups(repeats: Repeats, models: Ints) -> Ints | None:
    """Return each row's group by model, split and fold; `None`, which is quicker, for just one."""
    known = [codes for codes in (models, repeats.split, repeats.fold) if count(codes) > 1]
    if len(known) > 1:
        return numbered(*known).astype(np.uint16)
    return known[0] if known else None


def _by_labels(repeats: Repeats, groups: Ints | None) -> Ints | None:
    codes = end_to_end.by_labels(repeats.truth, groups)
    if codes is None or end_to_end.is_irregular(repeats.truth[codes == 0]):
        return codes
    # Two sites may each list 50 cases and 50 controls, but would differ in other columns.
    others = [column.name for column in repeats.columns if not is_index_name(column.name)]
    are_alike = all(end_to_end.are_copies(repeats.table.cells[name], codes) for name in others)
    return codes if are_alike else None


def _by_columns(repeats: Repeats, groups: Ints | None) -> Iterator[_Parts]:
    for name, ids in repeats.repeating_ids.items():
        if groups is not None and count(numbered(ids, groups)) == len(ids):
            continue
        # A `site_id` of three values may well go through them in turn.
        if name not in repeats.ids and not repeats.is_row_number(name):
            continue
        if parts := _within_groups(repeats, name, groups):
            yield parts


def _within_groups(repeats: Repeats, name: str, groups: Ints | None) -> _Parts | None:
    """The parts of each model, split and fold, which need not all have as many."""
    all_rows = np.arange(len(repeats.truth))
    divided = [all_rows]
    if groups is not None:
        divided = np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
    codes, have_sure_ends = np.zeros_like(all_rows), True
    for rows in filter(len, divided):
        ids = repeats.repeating_ids[name]
        if groups is not None:
            ids = numbered(ids[rows])
        if count(ids) == len(rows):
            continue
        parts = None
        if not is_person_name(name):  # a few who come back, in order, are no second table
            parts = end_to_end.by_row_numbers(repeats.table.cells[name].gather(rows))
        if parts is None:
            if (parts := end_to_end.by_ids(ids)) is None:
                return None
            have_sure_ends &= end_to_end.have_sure_ends(parts, ids)
        codes[rows] = parts
    # The positives and then the negatives, each numbered from the start, are one sample.
    is_by_class = agree(repeats.truth, codes) and agree(codes, numbered(repeats.truth))
    return None if is_by_class or not codes.any() else _Parts(codes, name, have_sure_ends)
