"""Which columns of a large file are read at once. A wrong guess costs only another pass."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...base.spelling import compact, find_name
from .. import conventions

LARGE_BYTES = 16 << 20
"""A smaller file is simply read whole."""
STREAMED_ROWS = 20_000_000
"""From this many rows, no column of Parquet or Feather is kept until it is wanted row by row."""

_ROLE_NAMES = (
    conventions.DESIGN_NAMES
    | conventions.COUNT_NAMES
    | conventions.OUTCOME_NAMES
    | {conventions.PIXELS_COLUMN}
)


@dataclass(frozen=True)
class FirstColumns:
    chosen: Collection[str] = ()
    """The columns that the options name, as the user typed them."""
    will_need_rest: bool = False

    def among(self, names: Sequence[str], headings: Sequence[str]) -> list[str]:
        """Return the columns to read now: all, if few would be left out or none stands out."""
        first = [] if self.will_need_rest else self.likely(names, headings)
        return first if 0 < 2 * len(first) <= len(names) and len(names) > 2 else list(names)

    def likely(self, names: Sequence[str], headings: Sequence[str]) -> list[str]:
        """Return the columns that may have a role."""
        chosen = {find_name(name, names) for name in self.chosen}
        return [
            name
            for name, heading in zip(names, headings, strict=True)
            if name in chosen or not heading.strip() or _may_have_role(name)
        ]


def _may_have_role(name: str) -> bool:
    tests = conventions.is_conventional, conventions.is_truth_name, conventions.is_id_name
    is_split = any(conventions.tokens(name) & words for words in conventions.SPLIT_WORDS.values())
    return is_split or compact(name) in _ROLE_NAMES or any(test(name) for test in tests)
