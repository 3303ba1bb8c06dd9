"""The columns that a copy of a script's frame does without: text and people that nothing uses."""

from collections.abc import Iterator

import polars as pl

from ..base.spelling import find_name
from ..dataset.columns import Columns
from ..dataset.dates import holds_dates
from ..dataset.roles import Role
from ..reading.conventions import PIXELS_COLUMN, is_index_name
from ..reading.interpret import Reading
from ..reading.profile import Profile
from ..sections.slices.kinds import MOST_UNBINNED, is_personal
from .opening import Document

_FEWEST_ROWS = 5
"""Text with fewer rows to a value names cases, and makes no slices."""


def private_columns(document: Document, reading: Reading) -> list[str]:
    """Return the columns of one table that may tell who a row is, and that nothing names."""
    study, columns = document.study, Columns(reading.table.cells)
    named = {find_name(name, columns.names) for name in _named_columns(document)}
    # People's ids match tables and corrections to rows, and tell who is in two splits.
    needs_people = len(study.tables) > 1 or study.dataset.split or study.dataset.corrections
    spare = Role.FEATURE, Role.UNUSED, *(() if needs_people else (Role.ID,))
    names = (column.name for column in reading.schema.roles if column.role in spare)
    return [
        name
        for name in names
        if name in columns.names and name not in named and not is_index_name(name)
        if _is_private(Profile(columns.sample[name])) and not holds_dates(columns, name)
    ]


def without(frame: pl.DataFrame, names: list[str], reading: Reading) -> pl.DataFrame:
    """Return the frame less those columns; or with codes in them, if they may pair models' rows."""
    if reading.schema.stack is None:
        return frame.drop(names)
    codes = {name: "v" + frame[name].rank("dense").cast(pl.String) for name in names}
    return frame.with_columns(**codes)


def _is_private(profile: Profile) -> bool:
    is_text = profile.cells.dtype in (pl.String, pl.Categorical, pl.Enum) and not profile.is_numeric
    is_scattered = profile.value_count > max(MOST_UNBINNED, len(profile.cells) / _FEWEST_ROWS)
    return is_personal(profile) or (is_text and (is_scattered or not profile.is_classlike))


def _named_columns(document: Document) -> Iterator[str]:
    settings = document.analysis.settings
    costs = settings.conditions.cost_columns
    yield from (PIXELS_COLUMN, *settings.view.slices.columns, *filter(None, costs))
    fitted = (subset for model in settings.decision.models for subset in model.fitted_subsets)
    yield from (rule.column for subset in (settings.subset, *fitted) for rule in subset.filters)
    for model in document.study.dataset.models:
        yield from model.combination.columns if model.combination else ()
        yield from model.saving.columns if model.saving else ()
    for options in (reading.settled for reading in document.study.readings):
        yield from filter(None, (*options.columns, options.id, options.order_by))
