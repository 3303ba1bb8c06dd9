"""Columns of classes or labels that a model has gained since its columns were settled."""

from collections.abc import Collection, Iterable

from ..dataset.cells import sample_of
from .layouts.families import BARE, families_among
from .layouts.values import sum_to_one
from .options import ReadOptions
from .profile import Profile
from .table import Table


def patterns_of(outputs: Iterable[Collection[str]], classes: Collection[str]) -> tuple[str, ...]:
    """Return a pattern such as `prob_*` for each model that has a column for each class."""
    patterns = []
    for names in (names for names in outputs if len(names) > 1):
        whole = {p: set(by) for p, by in families_among(names).items() if len(by) == len(names)}
        patterns += sorted(whole, key=lambda p: (whole[p] <= set(classes), len(p)))[-1:]
    return tuple(patterns)


def new_columns(table: Table, options: ReadOptions, named: Collection[str]) -> list[str]:
    """Return the table's columns that are named and filled like those, but have no role yet."""
    if not options.patterns:
        return []
    families = families_among(table.columns)
    taken, sample = {*named, *options.columns, *options.passed_over}, sample_of(table.cells)
    new: list[str] = []
    for pattern in options.patterns:
        columns = [Profile(sample[name]) for name in families.get(pattern, {}).values()]
        old = [column for column in columns if column.name in named]
        others = (c for c in columns if c.name not in taken and (c.is_numeric or c.is_flag))
        if len(old) > 1 and not (pattern == BARE and sum_to_one(old)):  # which any name fits
            new += (c.name for c in others if pattern != BARE or c.is_fractional)
    return new
