"""A gettext catalogue, read from its .po file so that there is no compiled copy to go stale."""

import gettext
import json
from functools import cache
from pathlib import Path

LOCALES = Path(__file__).resolve().parent.parent / "locale"


class Catalogue(gettext.NullTranslations):
    """For a language whose singular is for exactly one, as in English and Spanish."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._forms: dict[tuple[str, ...], list[str]] = {}
        for entry in map(_fields, text.split("\n\n")):
            key = tuple(entry[name] for name in ("msgid", "msgid_plural") if name in entry)
            forms = [form for name, form in entry.items() if name.startswith("msgstr")]
            if forms and all(forms):
                self._forms[key] = forms

    def gettext(self, message: str) -> str:
        return self._forms.get((message,), [message])[0]

    def ngettext(self, singular: str, plural: str, amount: int) -> str:
        return self._forms.get((singular, plural), [singular, plural])[amount != 1]


def _fields(entry: str) -> dict[str, str]:
    """Nothing for a fuzzy entry, which is only a guess."""
    fields: dict[str, str] = {}
    name = ""
    for line in entry.splitlines():
        if line.startswith("#,") and "fuzzy" in line:
            return {}
        if line.startswith("msg"):
            name, line = line.split(" ", 1)
        if line.startswith('"'):
            fields[name] = fields.get(name, "") + json.loads(line)
    return fields


def path_of(language: str) -> Path:
    return LOCALES / language / "LC_MESSAGES" / "limen.po"


@cache
def catalogue_of(language: str) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    return Catalogue(path_of(language).read_text(encoding="utf-8"))
