"""Every text that a person reads passes through here, as a whole sentence with named blanks.

Call `_` when the text is needed, never at import, so that the language can change while Limen
runs. A table of constants marks its texts with `N_`, and whoever shows one passes it to `_`.

A vocabulary rewords the English message before it is looked up. A catalogue that lacks the reworded
message gives its translation of the original, which Spanish then rewords by its own rules.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .catalogue import catalogue_of
from .spanish import in_clinical_words
from .vocabulary import GENERAL, Vocabulary

_catalogue = gettext.NullTranslations()
_language = "en"
_is_english: ContextVar[bool] = ContextVar("is_english", default=False)
_vocabulary = GENERAL
_for_now: ContextVar[Vocabulary | None] = ContextVar("vocabulary", default=None)


def use(catalogue: gettext.NullTranslations) -> None:
    """Translate with this catalogue from now on."""
    global _catalogue
    _catalogue = catalogue


def current() -> gettext.NullTranslations:
    """The catalogue in use."""
    return catalogue_of("en") if _is_english.get() else _catalogue


def use_language(code: str) -> None:
    """Write texts and numbers in one of `languages.LANGUAGES` from now on."""
    global _language
    use(catalogue_of(code))
    _language = code


def language() -> str:
    """The code of the language in use."""
    return "en" if _is_english.get() else _language


@contextmanager
def in_english() -> Iterator[None]:
    """For what a program will read, which no language may change. On this thread only."""
    token = _is_english.set(True)
    try:
        yield
    finally:
        _is_english.reset(token)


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
    text, reworded = current().gettext(message), vocabulary().reword(message)
    if reworded != message:
        text = _reworded(text, current().gettext(reworded), message, reworded)
    return text.format(**blanks)


def ngettext(singular: str, plural: str, amount: float, /, **blanks: object) -> str:
    """Like `_`, in the form that suits the amount. A fraction takes the plural."""
    whole = int(amount) if float(amount).is_integer() else 2
    text = current().ngettext(singular, plural, whole)
    forms, reworded = (
        (singular, plural),
        (vocabulary().reword(singular), vocabulary().reword(plural)),
    )
    if reworded != forms:
        found = current().ngettext(*reworded, whole)
        text = _reworded(text, found, forms[whole != 1], reworded[whole != 1])
    return text.format(**blanks)


def _reworded(text: str, found: str, message: str, reworded: str) -> str:
    """`text` is what the catalogue has for `message`, and `found` what it has for `reworded`."""
    if found != reworded:
        return found
    if language() == "es":
        return in_clinical_words(text, message, reworded)
    return reworded if text == message else text


def N_(message: str) -> str:
    """Marks a message for the catalogue, and leaves it as it is."""
    return message
