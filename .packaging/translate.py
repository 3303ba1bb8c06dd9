"""Brings the Spanish catalogue up to date with the source: `python .packaging/translate.py`.

It adds the new messages, drops those that are gone, and prints the untranslated ones as JSON. Fill
them in limen.po, or in a copy of that JSON, whose name you then give to this command.
"""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, pofile

ROOT = Path(__file__).resolve().parent.parent
SPANISH = ROOT / "engine/locale/es/LC_MESSAGES/limen.po"
_TEXTS_IN = {"_": 1, "N_": 1, "ngettext": 2}


def messages() -> Iterator[tuple[str | tuple[str, ...], str]]:
    """Each with its file. Babel's own extractor misses the calls inside f-strings."""
    for path in sorted([*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")]):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            given = call.args[: _TEXTS_IN.get(getattr(call.func, "id", ""), 0)]
            if given and all(isinstance(one, ast.Constant) and one.value for one in given):
                texts = tuple(one.value for one in given)
                yield texts if len(texts) > 1 else texts[0], path.relative_to(ROOT).as_posix()


def read() -> Catalog:
    with SPANISH.open("rb") as file:
        return pofile.read_po(file)


def update(given: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
    """Returns what is still to translate. A singular and its plural are one key, parted by |."""
    catalogue, missing = read(), {}
    old = {message.id: message for message in catalogue if message.id}
    for english in old:
        del catalogue[english]
    catalogue.obsolete.clear()
    for english, place in messages():
        is_plural = isinstance(english, tuple)
        key, blank = ("|".join(english), ["", ""]) if is_plural else (english, "")
        kept = old[english].string if english in old and not old[english].fuzzy else blank
        text = given.get(key) or kept
        added = catalogue.add(english, tuple(text) if is_plural else text, [(place, None)])
        if "%(" not in key and "%s" not in key:  # Babel takes "95% interval" for a format
            added.flags.discard("python-format")
        if not (all(text) if is_plural else text):
            missing[key] = blank
    with SPANISH.open("wb") as file:
        pofile.write_po(file, catalogue, width=100)
    return missing


if __name__ == "__main__":
    filled = json.loads(Path(sys.argv[1]).read_bytes()) if sys.argv[1:] else {}
    print(json.dumps(update(filled), ensure_ascii=False, indent=0))
