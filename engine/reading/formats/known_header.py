"""Finding a header by names that it must hold, which works where one or two rows tell nothing."""

from collections.abc import Mapping, Sequence

from ...base.spelling import find_name
from .header import Header, Row, is_comment

_MOST_ROWS = 30


def find_known_header(
    readings: Mapping[str, Sequence[tuple[int, Row]]], names: Sequence[str]
) -> tuple[str, Header] | None:
    """With its separator. `readings` are a text's first records under each that it may have."""
    found = [
        (separator, Header(list(row), at + 1))
        for separator, records in readings.items()
        for at, (_line, row) in enumerate(records[:_MOST_ROWS] if names else ())
        if not is_comment(row) and all(_has(row, name) for name in names)
    ]
    # Under a wrong separator a header is one cell, and under a space any title may hold a name.
    return min(
        found,
        key=lambda one: (len(one[1].cells) == 1, one[0] == " ", one[1].first_row),
        default=None,
    )


def _has(row: Row, name: str) -> bool:
    """The name of a place in a list, `p[0]`, stands for that of the list too."""
    return any(one and find_name(one, row) for one in (name, name.rpartition("[")[0]))
