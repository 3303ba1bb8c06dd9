"""True labels from a second file, matched by id."""

from dataclasses import replace

import polars as pl

from ..base import display
from ..base.errors import Question
from .choices import Choices
from .conventions import compact, is_index_name
from .table import Omission, Table


def id_column(table: Table, labels: Table, choices: Choices) -> str:
    if choices.id is not None:
        return table.column(choices.id, "id", "--id")
    theirs = {compact(name) for name in labels.columns}
    shared = [name for name in table.columns if compact(name) in theirs]
    # Row numbers say nothing about which rows belong together.
    ids = [name for name in shared if is_index_name(name) and name != "index"]
    if len(ids) != 1:
        have = f"Both have {display.listing(shared)}." if shared else "They share no column name."
        doubt = f"Which column matches the rows of {table.name} and {labels.name}? {have}"
        raise Question("id", doubt, "Name it with --id.")
    return ids[0]


def join_labels(table: Table, labels: Table, key: str, choices: Choices) -> Table:
    """`table` with the columns of `labels` beside it. A row with no single match is a bad row."""
    their_key = labels.column(key, "id", "--id")
    ours, theirs = table.frame[key], labels.frame[their_key]
    if not (ours.dtype.is_integer() and ours.dtype == theirs.dtype):
        ours, theirs = (
            ids.cast(pl.String).str.strip_chars().str.replace(r"^(\d+)\.0$", "$1")
            for ids in (ours, theirs)
        )
    omissions, unusable = [], []
    for one, ids, other, other_ids in (
        (table, ours, labels, theirs),
        (labels, theirs, table, ours),
    ):
        repeated = ids.is_duplicated() & ids.is_not_null()
        unmatched = ~ids.is_in(other_ids.implode()).fill_null(False) & ~repeated
        for rows, reason in (
            (repeated, f"a duplicate id in {one.name}"),
            (unmatched, f"an id of {one.name} that is not in {other.name}"),
        ):
            if rows.any():
                omissions.append(Omission(reason, one.lines[rows.to_numpy()], ids.filter(rows)))
        unusable.append(repeated | unmatched)
    if omissions and not choices.skip_bad_rows:
        doubts = (
            f"{display.plural(len(o.lines), 'row')} with {o.reason}: "
            f"{display.listing(o.values.unique(maintain_order=True).head(5))}"
            + ("." if o.values.n_unique() <= 5 else " and more.")
            for o in omissions
        )
        raise Question("skip_bad_rows", " ".join(doubts), "Mend the ids, or use --skip-bad-rows.")

    places = pl.DataFrame({"id": theirs}).with_row_index("at").filter(~unusable[1])
    at = pl.DataFrame({"id": ours}).join(places, on="id", how="left", maintain_order="left")["at"]
    orphans = at.is_null() & ~unusable[0]  # their label's id is duplicated
    if orphans.any():
        reason = f"more than one label in {labels.name}"
        omissions.append(Omission(reason, table.lines[orphans.to_numpy()], ours.filter(orphans)))
    extra = pl.DataFrame(
        column.alias(f"{column.name} (labels)" if column.name in table.frame else column.name)
        for column in labels.frame
        if column.name != their_key
    )
    joined = replace(
        table,
        frame=table.frame.hstack([column.gather(at) for column in extra]),
        malformed=table.malformed + labels.malformed,
        omitted=(*table.omitted, *omissions),
        labels_from=replace(labels, frame=extra.clear()),
    )
    return joined.without(unusable[0] | orphans)
