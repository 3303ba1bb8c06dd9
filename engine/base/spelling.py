"""Telling when two spellings are one word, and which words mean that a value is missing."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

GAP_OR_CLASS = frozenset({"na", "none", "?", "."})
"""Missing, unless it is North America, a grade of severity or a part of speech."""
MISSING_CLASSES = frozenset("nan n/a null #n/a #n/d #nv #n/v <na> \\n".split()) | {""}
MISSING_NUMBERS = MISSING_CLASSES | GAP_OR_CLASS | {"-"}


@lru_cache(4096)  # each column's name is tried against every convention
def fold(text: str) -> str:
    """Return the text without letter case, accents or a closing full stop."""
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=\w)\.$", "", text.strip().casefold()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(4096)
def compact(name: str) -> str:
    """Return only the letters and digits: `Y_True` and a repeated `y.true (2)` are `ytrue`."""
    return re.sub(r" \([0-9]+\)$|[\W_]", "", fold(name))


def find_name(name: str, names: Collection[str]) -> str | None:
    """Return the one of `names` that a person means, whatever their case and punctuation."""
    if name in names:
        return name
    for simplify in (fold, compact):
        alike = [other for other in names if simplify(other) == simplify(name)]
        if len(alike) == 1:
            return alike[0]
    return None


def unused_name(name: str, taken: Collection[str]) -> str:
    """Return the name itself if it is free, and otherwise `name (2)`, `name (3)`..."""
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return name if name not in taken else next(other for other in numbered if other not in taken)
