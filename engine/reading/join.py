"""Match the rows of two tables, to bring in true labels or another table's models."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from ..base import display
from ..base.arrays import Ints
from ..base.errors import Problem
from ..base.spelling import compact, find_name, unused_name
from ..base.translation import _, ngettext
from ..dataset.dataset import Dataset, Omission
from ..dataset.grouping import Grouping
from ..dataset.labelling import STRATUM_COLUMN
from .ambiguities import SKIP_BAD_ROWS, Ambiguity, Answer, question
from .conventions import (
    MODEL_COLUMN_NAMES,
    PART_COLUMN,
    ROW_NUMBER_NAMES,
    is_id_name,
    is_index_name,
    is_person_name,
)
from .options import ReadOptions
from .table import UNNAMED, Table
from .unlabelled import ESTIMATE, IGNORE


def id_column(table: Table, labels: Table, options: ReadOptions) -> str | None:
    """Return the column to join on; `None` where neither table has ids, to match by order."""
    if options.id is not None:
        return table.find(options.id, "id")
    theirs = {compact(name) for name in labels.columns}
    shared = [name for name in table.columns if compact(name) in theirs]
    # Row numbers say nothing about which rows belong together.
    ids = [name for name in shared if is_index_name(name) and name != "index"]
    if len(ids) == 1:
        return ids[0]
    if not _may_have_ids(table, labels, shared):
        return None
    fields = {"one": table.name, "other": labels.name, "columns": display.listing(shared)}
    if shared:
        text = _(
            "Which column matches the rows of {one} and {other}? Both have {columns}.", **fields
        )
    else:
        text = _("{one} and {other} share no column by which to match their rows.", **fields)
    raise question(text, "id")


def _may_have_ids(table: Table, labels: Table, shared: list[str]) -> bool:
    """Whether a column is named as an id, or has distinct values that could reorder the rows."""
    for name in (*table.columns, *labels.columns):
        if is_id_name(name) and compact(name) not in ROW_NUMBER_NAMES:
            return True
    by_key = {compact(cells.name): cells for cells in reversed(labels.frame.get_columns())}
    for name in shared:
        ours, theirs = table.cells[name], by_key[compact(name)]
        if name != UNNAMED and is_distinct(theirs):
            ours, theirs = comparable(ours, theirs)
            if not ours.equals(theirs):
                return True
    return all(
        any(
            cells.dtype == pl.String and cells.name not in shared and is_distinct(cells)
            for cells in side.frame
        )
        for side in (table, labels)
    )


def is_distinct(cells: pl.Series) -> bool:
    """Whether no two cells are the same."""
    if cells.dtype.is_nested():
        return False
    return all(part.n_unique() == len(part) for part in (cells.head(100), cells))


def _join_by_order(table: Table, labels: Table) -> Table:
    if table.cells.height != labels.frame.height:
        text = _unequal_lengths(table.name, table.cells.height, labels.name, labels.frame.height)
        raise question(text, "labels_file")
    steps = np.diff(table.lines), np.diff(labels.lines)
    have_other_gaps = all((step > 1).any() for step in steps) and not np.array_equal(*steps)
    if table.malformed or labels.malformed or have_other_gaps:
        text = _(
            "{own} and {other} have no id, and empty or bad rows put their order in doubt.",
            own=table.name,
            other=labels.name,
        )
        raise question(text, "labels_file")
    columns = labels.frame.get_columns()
    if labels.columns == [UNNAMED]:
        columns = [columns[0].alias("label")]
    return _with_columns(table, labels, columns)


def _unequal_lengths(name: str, rows: int, other_name: str, other_rows: int) -> str:
    return ngettext(
        "{other} has {theirs} row and {own} has {ours}, with no id in both to match them by.",
        "{other} has {theirs} rows and {own} has {ours}, with no id in both to match them by.",
        other_rows,
        other=other_name,
        theirs=display.count(other_rows),
        own=name,
        ours=display.count(rows),
    )


def _with_columns(table: Table, labels: Table, columns: list[pl.Series]) -> Table:
    taken, original_names = set(table.names), {}
    for cells in columns:
        name = f"{cells.name} (labels)" if cells.name in table.names else cells.name
        taken.add(name := unused_name(name, taken))
        original_names[name] = cells.name
    frame = table.frame.hstack(list(map(pl.Series.alias, columns, original_names)))
    unreadable = {
        name: labels.unreadable[original]
        for name, original in original_names.items()
        if original in labels.unreadable
    }
    return replace(
        table,
        cells=frame,
        malformed=table.malformed + labels.malformed,
        labels_from=replace(labels, cells=labels.frame.clear()),
        joined=original_names,
        unreadable={**table.unreadable, **unreadable},
    )


def join_labels(
    table: Table, labels: Table, key: str | None, options: ReadOptions
) -> tuple[Table, list[Ambiguity]]:
    """Return `table` with the columns of `labels` beside it, and any questions about ids.

    A row with no single match is a bad row.
    """
    if key is None:
        return _join_by_order(table, labels), []
    their_key = labels.find(key, "id")
    table.check_readable([key], "id")
    labels.check_readable([their_key], "id")
    ours, theirs = comparable(table.cells[key], labels.frame[their_key])
    repeated = _duplicated_ids(table, ours, options), theirs.is_duplicated() & theirs.is_not_null()
    omissions, unusable, unlabelled = [], [], repeated[0] & False
    for side, ids, is_repeated, other, other_ids in (
        (table, ours, repeated[0], labels, theirs),
        (labels, theirs, repeated[1], table, ours),
    ):
        unmatched = ~ids.is_in(other_ids.implode()).fill_null(False) & ~is_repeated
        if side is table and (options.unlabelled or STRATUM_COLUMN in labels.names):
            unlabelled, unmatched = unmatched, unmatched & False
        for rows, reason in (
            (is_repeated, _("The id is a duplicate in {name}.", name=side.name)),
            (
                unmatched,
                _("The id is in {one} but not in {other}.", one=side.name, other=other.name),
            ),
        ):
            if rows.any():
                omissions.append(Omission(reason, side.lines[rows.to_numpy()], ids.filter(rows)))
        unusable.append(is_repeated | unmatched)
    ambiguities = [] if options.skip_bad_rows else list(map(_ask_about_ids, omissions))
    if ambiguities and repeated[0].any():
        reasons = Answer("model_columns"), Answer("cluster", key)
        skip = () if repeated[0].all() else ambiguities[0].answers
        ambiguities[0] = replace(ambiguities[0], answers=(*skip, *reasons))
    elif len(ambiguities) == 1 and not unusable[1].any():  # only some rows were labelled
        ambiguities[0] = replace(ambiguities[0], answers=(SKIP_BAD_ROWS, ESTIMATE, IGNORE))

    label_rows = pl.DataFrame({"id": theirs}).with_row_index("row").filter(~unusable[1])
    matches = ours.to_frame("id").join(label_rows, "id", "left", maintain_order="left")["row"]
    orphans = matches.is_null() & ~unusable[0] & ~unlabelled  # their label's id is duplicated
    if orphans.any():
        reason = _("The id has more than one label in {name}.", name=labels.name)
        omissions.append(Omission(reason, table.lines[orphans.to_numpy()], ours.filter(orphans)))
    columns = [cells.gather(matches) for cells in labels.frame if cells.name != their_key]
    joined = replace(
        _with_columns(table, labels, columns), omitted=(*table.omitted, *omissions), joined_by=key
    )
    return joined.without(unusable[0] | orphans), ambiguities


def _duplicated_ids(table: Table, ids: pl.Series, options: ReadOptions) -> pl.Series:
    """The rows whose id comes again for no known reason, such as another model or another visit."""
    if options.cluster or (is_person_name(ids.name) and not options.pool):
        return pl.repeat(False, len(ids), eager=True)
    named = [name for name in options.model_columns if name != PART_COLUMN or name in table.cells]
    reasons = [table.find(name, "model_columns") for name in named]
    if not reasons and not options.pool:
        reasons = [name for name in table.columns if compact(name) in MODEL_COLUMN_NAMES]
    keys = pl.DataFrame([ids, *(table.cells[name] for name in reasons if name != ids.name)])
    return keys.is_duplicated() & ids.is_not_null()


def _ask_about_ids(omission: Omission) -> Ambiguity:
    text = _(
        "{reason} Rows: {count}, with the ids {ids}.",
        reason=omission.reason,
        count=display.count(len(omission.lines)),
        ids=display.listing(omission.values.unique(maintain_order=True).head(1000), 5),
    )
    return Ambiguity(text, (SKIP_BAD_ROWS,))


def comparable(ours: pl.Series, theirs: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Return two columns of ids in one type and spelling."""
    if ours.dtype.is_integer() and ours.dtype == theirs.dtype:
        return ours, theirs

    def as_text(ids: pl.Series) -> pl.Series:
        return ids.cast(pl.String).str.strip_chars().str.replace(r"^(\d+)\.0$", "$1")

    return as_text(ours), as_text(theirs)


def matching_rows(dataset: Dataset, other: Dataset, key: str | None) -> Ints:
    """Return each row's index in `other`, or -1: by id if both have one, or else by order."""
    names = [key] if key else [name for name in dataset.columns.names if is_id_name(name)]
    pairs = [
        comparable(dataset.columns.cells(our_name), other.columns.cells(their_name))
        for name in names
        if (our_name := find_name(name, dataset.columns.names))
        if (their_name := find_name(name, other.columns.names))
    ]
    if not pairs:
        return _by_order(dataset, other)
    # A row's number, split and fold count only where nothing else names it.
    named = [pair for pair in pairs if compact(pair[0].name) not in ROW_NUMBER_NAMES] or pairs
    parts = list(_shared_parts(dataset, other))
    if all(ours.equals(theirs) for ours, theirs in named + parts):
        return np.arange(len(dataset))
    for keys in named, named + parts, pairs + parts:
        ours, theirs = (
            pl.DataFrame({str(index): pair[side] for index, pair in enumerate(keys)})
            for side in (0, 1)
        )
        if not any(frame.drop_nulls().is_duplicated().any() for frame in (ours, theirs)):
            numbered = theirs.with_row_index("row")
            indices = ours.join(numbered, ours.columns, "left", maintain_order="left")["row"]
            return indices.cast(pl.Int64).fill_null(-1).to_numpy()
    raise Problem(
        _(
            "The rows of {name} cannot be matched: {ids} repeats, and in another order.",
            name=other.name,
            ids=display.listing(pair[0].name for pair in named),
        )
    )


def _shared_parts(dataset: Dataset, other: Dataset) -> Iterator[tuple[pl.Series, pl.Series]]:
    """Yield each row's split and fold by name, where both datasets have them."""

    def names(groups: Grouping) -> pl.Series:
        return pl.Series([*groups.names, None]).gather(groups.codes)

    if dataset.split and other.split:
        yield names(dataset.split.groups), names(other.split.groups)
    if dataset.folds and other.folds:
        yield names(dataset.folds), names(other.folds)


def _by_order(dataset: Dataset, other: Dataset) -> Ints:
    """Match rows by their position in the tables as read, counting rows that were left out."""
    lengths = dataset.columns.held.height, other.columns.held.height
    if lengths[0] != lengths[1]:
        ours, theirs = (
            np.flatnonzero(part.labelled if part.labelled is not None else np.ones(len(part)))
            for part in (dataset, other)
        )
        if len(ours) == len(theirs) and other.label:  # whose agreement will vouch for the order
            indices = np.full(len(dataset), -1)
            indices[ours] = theirs
            return indices
        raise Problem(_unequal_lengths(dataset.name, lengths[0], other.name, lengths[1]))
    indices = np.full(lengths[1], -1)
    indices[slice(None) if other.columns.rows is None else other.columns.rows] = np.arange(
        len(other)
    )
    return indices if dataset.columns.rows is None else indices[dataset.columns.rows]
