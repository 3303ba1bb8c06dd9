"""Tables that a GROUP BY made, in which a row stands for many cases."""

from collections.abc import Collection, Sequence

import polars as pl

from .. import conventions
from ..profile import Profile


def find_counts(candidates: Sequence[Profile], everyone: Collection[Profile]) -> str | None:
    return next((one.name for one in candidates if _looks_like_counts(one, everyone)), None)


def _looks_like_counts(column: Profile, everyone: Collection[Profile]) -> bool:
    is_named = column.key in conventions.COUNT_NAMES | conventions.GROUP_SIZE_NAMES
    if not (is_named and column.is_numeric) or column.is_fractional:
        return False
    if column.key in conventions.COUNT_NAMES:
        return True
    keys = [other.cells for other in everyone if other is not column and not other.is_index]
    # After a GROUP BY, values repeat within each of the other columns, but whole rows never.
    return (
        len(keys) > 1
        and all(key.is_duplicated().any() for key in keys)
        and pl.DataFrame(keys).is_unique().all()
    )
