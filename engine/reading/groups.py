"""Stack values that are kept apart by class, in two files or two columns, under one label."""

from dataclasses import replace

import numpy as np
import polars as pl

from ..base import display
from ..base.numerals import guess_numbers
from ..base.spelling import fold, unused_name
from ..base.translation import _
from .ambiguities import Answer, question
from .conventions import (
    NEGATIONS,
    NEGATIVE_CLASSES,
    POSITIVE_CLASSES,
    is_conventional,
    is_index_name,
)
from .table import Table

GROUP_COLUMN = "group"


def with_negatives(table: Table, negatives: Table) -> Table:
    """Return the positives in `table` followed by the negatives, with a label column added."""
    for part in (table, negatives):
        _check_not_split_at_decimal_commas(part)
    theirs = negatives.frame
    if table.cells.width == theirs.width == 1:
        theirs = theirs.to_series().to_frame(table.columns[0])
    if set(theirs.columns) != set(table.columns):
        text = _(
            "{one} has the columns {ours} and {other} has {theirs}. They must be the same.",
            one=table.name,
            ours=display.listing(table.columns),
            other=negatives.name,
            theirs=display.listing(theirs.columns),
        )
        raise question(text, "negatives_file")
    stacked = _stacked({"positive": table, "negative": replace(negatives, cells=theirs)})
    return replace(
        stacked,
        name=f"{table.name} + {negatives.name}",
        malformed=table.malformed + negatives.malformed,
        omitted=table.omitted + negatives.omitted,
        labels_from=replace(negatives, cells=negatives.frame.clear()),
        unreadable={**negatives.unreadable, **table.unreadable},
    )


def _stacked(groups: dict[str, Table]) -> Table:
    first = next(iter(groups.values()))
    label = unused_name(GROUP_COLUMN, first.columns)
    frames = (part.frame.with_columns(pl.lit(name).alias(label)) for name, part in groups.items())
    cells = pl.concat(frames, how="diagonal_relaxed")
    lines = np.concatenate([part.lines for part in groups.values()])
    return replace(first, cells=cells, row_numbers=lines, joined={label: label})


def _check_not_split_at_decimal_commas(table: Table) -> None:
    if table.dialect and not table.dialect.separator and table.columns == ["column 1", "column 2"]:
        digits = (cells.cast(pl.String).str.contains(r"^-?[0-9]+$") for cells in table.frame)
        if all(cells.all() for cells in digits):
            text = _(
                "{name} may have two columns, or one with decimal commas. For one, give a "
                "separator that it does not use.",
                name=table.name,
            )
            raise question(text, Answer("separator", "tab"), "separator")


def side_by_side(table: Table) -> tuple[Table, str | None] | None:
    """Stack two columns that each hold one group's values; `None` for any other table.

    Their names must be opposite classes, or one column must end before the other. The positive
    class is returned too, if the names show it.
    """
    if table.cells.width != 2 or any(map(is_conventional, table.columns)):
        return None
    if any(is_index_name(name) or name.startswith("column ") for name in table.columns):
        return None
    columns = table.frame.get_columns()
    numbers = [guess_numbers(cells)[0] for cells in columns]
    for cells, values in zip(columns, numbers, strict=True):
        present = values[~np.isnan(values)]
        if 2 * len(present) <= cells.count() or len(np.unique(present)) < 3:  # then it is a label
            return None
    if all(((values >= 0) & (values <= 1)).all() for values in numbers) and np.allclose(
        numbers[0] + numbers[1], 1, atol=0.011
    ):
        return None  # a probability for each class
    positive = _positive_of(*table.columns)
    ends_early = any(c.has_nulls() and not c.head(c.count()).has_nulls() for c in columns)
    are_measured = all((values[np.isfinite(values)] % 1).any() for values in numbers)
    if not positive and not (ends_early and are_measured):
        return None
    groups = {
        c.name: replace(table, cells=c.to_frame("value")).without(c.is_null()) for c in columns
    }
    return _stacked(groups), positive


def _positive_of(first: str, second: str) -> str | None:
    def forms(name: str) -> set[str]:
        word = fold(name.partition("(")[0])
        return {word, word.removesuffix("s"), word.removesuffix("es")} if len(word) > 1 else set()

    for name, other in ((first, second), (second, first)):
        is_negated = any(
            fold(other) == f"{no}{gap}{fold(name)}" for no in NEGATIONS for gap in " -_"
        )
        if is_negated or (forms(name) & POSITIVE_CLASSES and forms(other) & NEGATIVE_CLASSES):
            return name
    return None
