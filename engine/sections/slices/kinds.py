"""What a column holds, as far as that decides how it is cut into slices."""

import numpy as np
import polars as pl

from ...reading import conventions
from ...reading.profile import Profile

MOST_UNBINNED, MOST_SLICES = 20, 100
_CODE_WORDS = frozenset(
    """id ids code key zip postcode site hospital clinic centre center ward store shop branch region
    country codigo sede centro tienda pais""".split()
)
_QUANTITY_WORDS = frozenset(
    """age year years month months week weeks day days hour hours minutes count size
    length duration amount price income distance grade stage level rating stars score rank decile
    edad ano anos mes meses semana dia dias hora horas tamano importe grado nivel""".split()
)
_NUMBER_WORDS = frozenset("n num number numero".split())
_SENTENCE = r"\S\s+\S+\s+\S|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{6}"
"""Three words, or as much of a script that has no spaces."""
_EMAIL = r"\S@\S+\.\w"


def holds_quantities(profile: Profile) -> bool:
    """Return whether ranges of a column's values mean something.

    Whole numbers may be codes, such as a digit or a ward. Where the name does not tell, they are
    taken for codes unless their counts show a quantity: nothing false is said of a quantity by
    judging each value alone, whereas a range of codes can hide a bad one.
    """
    words = conventions.words(profile.name)
    if not profile.is_numeric or words & {"id", "code", "codigo"}:
        return False
    if profile.is_fractional or words & _QUANTITY_WORDS:
        return True
    if words & _CODE_WORDS:
        return False
    counts = np.unique(profile.present, return_counts=True)[1]
    if len(counts) <= MOST_UNBINNED:
        return bool(words & _NUMBER_WORDS)
    # A quantity's counts rise and fall smoothly. Codes' are in no order, or fall from the first.
    sizes = np.sqrt(counts) - np.sqrt(counts).mean()
    is_humped = sizes[1:] @ sizes[:-1] > sizes @ sizes / 2 and counts.argmax() > len(counts) / 10
    return bool(is_humped or len(counts) > min(MOST_SLICES, counts.sum() / 3))


def holds_free_text(profile: Profile) -> bool:
    """Return whether the cells are sentences that seldom repeat, which only their length groups."""
    texts = profile.cells.drop_nulls()
    if texts.dtype != pl.String or texts.n_unique() <= max(MOST_UNBINNED, 0.6 * len(texts)):
        return False
    return 2 * texts.str.contains(_SENTENCE).sum() > len(texts)


def is_personal(profile: Profile) -> bool:
    """Return whether the column holds people, their email addresses, or free text."""
    is_text = profile.cells.dtype in (pl.String, pl.Categorical, pl.Enum)
    has_emails = is_text and profile.cells.cast(pl.String).str.contains(_EMAIL).any()
    return has_emails or conventions.is_person_name(profile.name) or holds_free_text(profile)
