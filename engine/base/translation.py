"""Every text that a person reads passes through here, as a whole sentence with named blanks.

Call `_` when the text is needed, never at import, so that the language can change while Limen
runs. A table of constants marks its texts with `N_`, and whoever shows one passes it to `_`.
"""

import gettext

_catalogue = gettext.NullTranslations()


def use(catalogue: gettext.NullTranslations) -> None:
    """Translate with this catalogue from now on."""
    global _catalogue
    _catalogue = catalogue


def current() -> gettext.NullTranslations:
    """The catalogue in use."""
    return _catalogue


def _(message: str, /, **blanks: object) -> str:
    """The message in the user's language, with its `{blanks}` filled in."""
    return _catalogue.gettext(message).format(**blanks) if message else ""


def ngettext(singular: str, plural: str, amount: float, /, **blanks: object) -> str:
    """Like `_`, in the form that suits the amount. A fraction takes the plural."""
    whole = int(amount) if float(amount).is_integer() else 2
    return _catalogue.ngettext(singular, plural, whole).format(**blanks)


def N_(message: str) -> str:
    """Marks a message for the catalogue, and leaves it as it is."""
    return message
