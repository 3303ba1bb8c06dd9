"""What a column holds, as far as that decides how it is cut into slices."""

import polars as pl

from ...reading import conventions
from ...reading.profile import Profile

MOST_UNBINNED = 20
_CODE_WORDS = frozenset(
    """id ids code key zip postcode site hospital clinic centre center ward store shop branch region
    country codigo sede centro tienda pais""".split()
)
_QUANTITY_WORDS = frozenset(
    """age year years month months week weeks day days hour hours minutes count n num number size
    length duration amount price income distance grade stage level rating stars score rank decile
    edad ano anos mes meses semana dia dias hora horas numero tamano importe grado nivel""".split()
)
_SENTENCE = r"\S\s+\S+\s+\S|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{6}"
"""Three words, or as much of a script that has no spaces."""


def holds_quantities(profile: Profile) -> bool:
    """Return whether ranges of a column's values mean something.

    Whole numbers may be codes, such as a digit or a ward. Where the name does not tell, a few are
    taken for codes, since nothing false is said of a quantity by judging each value alone.
    """
    if profile.is_fractional or not profile.is_numeric:
        return profile.is_numeric
    words, is_many = conventions.words(profile.name), profile.value_count > MOST_UNBINNED
    if words & _QUANTITY_WORDS:
        return not words & {"id", "code", "codigo"}
    return is_many and not words & _CODE_WORDS


def holds_free_text(profile: Profile) -> bool:
    """Return whether the cells are sentences that seldom repeat, which only their length groups."""
    texts = profile.cells.drop_nulls()
    if texts.dtype != pl.String or texts.n_unique() <= max(MOST_UNBINNED, 0.6 * len(texts)):
        return False
    return 2 * texts.str.contains(_SENTENCE).sum() > len(texts)
