"""Every text that a person reads passes through here, as a whole sentence with named blanks.

Call `_` when the text is needed, never at import, so that the language can change while Limen
runs. A table of constants marks its texts with `N_`, and whoever shows one passes it to `_`.

A vocabulary rewords the English message before it is looked up. A catalogue that lacks the reworded
message gives its translation of the original.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .vocabulary import GENERAL, Vocabulary

_catalogue = gettext.NullTranslations()
_vocabulary = GENERAL
_for_now: ContextVar[Vocabulary | None] = ContextVar("vocabulary", default=None)


def use(catalogue: gettext.NullTranslations) -> None:
    """Translate with this catalogue from now on."""
    global _catalogue
    _catalogue = catalogue


def current() -> gettext.NullTranslations:
    """The catalogue in use."""
    return _catalogue


def use_vocabulary(words: Vocabulary) -> None:
    """Use these words from now on."""
    global _vocabulary
    _vocabulary = words


def vocabulary() -> Vocabulary:
    """The words in use."""
    return _for_now.get() or _vocabulary


@contextmanager
def speaking(words: Vocabulary) -> Iterator[None]:
    """Use these words for a while, on this thread only."""
    token = _for_now.set(words)
    try:
        yield
    finally:
        _for_now.reset(token)


def _(message: str, /, **blanks: object) -> str:
    """The message in the user's language, with its `{blanks}` filled in."""
    if not message:
        return ""
    text, reworded = _catalogue.gettext(message), vocabulary().reword(message)
    if reworded != message:
        found = _catalogue.gettext(reworded)
        if found != reworded or text == message:
            text = found
    return text.format(**blanks)


def ngettext(singular: str, plural: str, amount: float, /, **blanks: object) -> str:
    """Like `_`, in the form that suits the amount. A fraction takes the plural."""
    whole = int(amount) if float(amount).is_integer() else 2
    text = _catalogue.ngettext(singular, plural, whole)
    reworded = vocabulary().reword(singular), vocabulary().reword(plural)
    if reworded != (singular, plural):
        found = _catalogue.ngettext(*reworded, whole)
        if found not in reworded or text in (singular, plural):
            text = found
    return text.format(**blanks)


def N_(message: str) -> str:
    """Marks a message for the catalogue, and leaves it as it is."""
    return message
