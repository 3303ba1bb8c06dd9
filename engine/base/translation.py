"""Look up messages in the user's language and vocabulary.

Every text that a person reads passes through `_`, as a whole sentence with named blanks. Call it
when the text is needed, never at import, so that the language can change while Limen runs. A table
of constants marks its texts with `N_`, and whoever shows one passes it to `_`.

The wordings are in the gettext catalogues of `engine/locale`, which `.packaging/translate.py` keeps
in step with the source.
"""

import gettext
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from .vocabulary import GENERAL, Vocabulary

_LOCALES = Path(__file__).resolve().parent.parent / "locale"

_Y_BEFORE_BLANK = re.compile(r"(?<= )y(?= “?\{(\w+)\})")
_SOUND_OF_I = re.compile(r"h?[ií](?![aeoáéó])", re.IGNORECASE)

_language = "en"
_vocabulary = GENERAL
_is_english_forced: ContextVar[bool] = ContextVar("is_english_forced", default=False)
_forced_vocabulary: ContextVar[Vocabulary | None] = ContextVar("forced_vocabulary", default=None)


def use_language(code: str) -> None:
    """Write texts and numbers in one of `languages.LANGUAGES` from now on."""
    global _language
    _language = code


def language() -> str:
    """Return the code of the language in use."""
    return "en" if _is_english_forced.get() else _language


@contextmanager
def in_english() -> Iterator[None]:
    """Use English for a while, on this thread only, for text that a program will read."""
    token = _is_english_forced.set(True)
    try:
        yield
    finally:
        _is_english_forced.reset(token)


def use_vocabulary(words: Vocabulary) -> None:
    """Use these words from now on."""
    global _vocabulary
    _vocabulary = words


def vocabulary() -> Vocabulary:
    """Return the words in use."""
    return _forced_vocabulary.get() or _vocabulary


@contextmanager
def speaking(words: Vocabulary) -> Iterator[None]:
    """Use these words for a while, on this thread only."""
    token = _forced_vocabulary.set(words)
    try:
        yield
    finally:
        _forced_vocabulary.reset(token)


def catalogue() -> gettext.NullTranslations:
    """Return the catalogue of the language and the vocabulary in use."""
    return _load_catalogue(language(), vocabulary())


@cache
def _load_catalogue(code: str, words: Vocabulary) -> gettext.NullTranslations:
    """Chain the vocabulary's catalogues. A message that none of them has stays as in the source."""
    chain = gettext.NullTranslations()
    for domain in words.domains:
        if (code, domain) != ("en", "limen"):  # that one is the source itself
            chain.add_fallback(gettext.translation(domain, _LOCALES, [code]))
    return chain


def _(message: str, /, **blanks: object) -> str:
    """Return the message in the user's language and words, with its `{blanks}` filled in."""
    # gettext keeps a catalogue's header under the empty message.
    return _filled(catalogue().gettext(message), blanks) if message else ""


def ngettext(singular: str, plural: str, amount: float, /, **blanks: object) -> str:
    """Like `_`, in the form that suits the amount. A fraction takes the plural."""
    whole = int(amount) if float(amount).is_integer() else 2
    return _filled(catalogue().ngettext(singular, plural, whole), blanks)


def _filled(wording: str, blanks: dict[str, object]) -> str:
    """Fill in the blanks. Spanish writes its "y" as "e" before the sound of i: "e inclinación"."""
    if " y " in wording and language() == "es":
        wording = _Y_BEFORE_BLANK.sub(
            lambda match: "e" if _SOUND_OF_I.match(str(blanks[match[1]])) else "y", wording
        )
    return wording.format(**blanks)


def N_(message: str) -> str:
    """Mark a message for the catalogues, and return it untranslated."""
    return message
