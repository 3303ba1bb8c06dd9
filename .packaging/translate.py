"""Bring the message catalogues up to date: `python .packaging/translate.py [SPANISH.json ...]`.

It adds the source's new messages to the .po files, drops those that are gone, and compiles each
file to the .mo that Limen reads. A wording that is already in a .po file is always kept, so correct
it there, and run this again.

Messages with no Spanish are printed as JSON. Fill them in limen.po, or in a copy of that JSON whose
name you then give to this command. A singular and its plural are one key, parted by |.

A new message's clinical wording is drafted word for word from `TERMS`, and printed on the standard
error. Read it: the table knows no grammar.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

Forms = tuple[str, ...]
"""A text, or a singular and its plural."""
Wordings = dict[Forms, Forms]

ROOT = Path(__file__).resolve().parent.parent
_FORMS_TAKEN_BY = {"_": 1, "N_": 1, "ngettext": 2}
TERMS = {
    "clinical": {
        "en": {
            "recall": "sensitivity",
            "precision": "PPV",
            "average precision": "average precision",
            "model": "marker",
            "models": "markers",
            "threshold": "cut-off",
            "thresholds": "cut-offs",
            "slice": "subgroup",
            "slices": "subgroups",
            "false alarm": "false positive",
            "false alarms": "false positives",
            "a case": "an observation",
            "cases": "observations",
        },
        "es": {
            "precisión": "VPP",
            "la precisión": "el VPP",
            "de la precisión": "del VPP",
            "una precisión": "un VPP",
            "modelo": "marcador",
            "modelos": "marcadores",
            "umbral": "punto de corte",
            "umbrales": "puntos de corte",
            "segmento": "subgrupo",
            "segmentos": "subgrupos",
            "falsa alarma": "falso positivo",
            "una falsa alarma": "un falso positivo",
            "falsas alarmas": "falsos positivos",
            "las falsas alarmas": "los falsos positivos",
            "un caso": "una observación",
            "casos": "observaciones",
            "los casos": "las observaciones",
            "todos los casos": "todas las observaciones",
        },
    },
    "cases-as-patients": {
        "en": {"a case": "a patient", "cases": "patients"},
        "es": {
            "un caso": "un paciente",
            "casos": "pacientes",
            "los casos": "los pacientes",
            "todos los casos": "todos los pacientes",
        },
    },
    # Any other row may be one of a file or of a matrix. Add those that are patients by hand.
    "rows-as-patients": {
        "en": {"these rows": "these patients", "all rows": "all patients"},
        "es": {"estas filas": "estos pacientes", "todas las filas": "todos los pacientes"},
    },
}
"""The terms of each clinical catalogue, which also has those of the catalogues before it."""


def messages() -> Iterator[Forms]:
    """Yield the source's messages. Babel's own extractor misses the calls inside f-strings."""
    for path in (*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                texts = node.args[: _FORMS_TAKEN_BY.get(getattr(node.func, "id", ""), 0)]
                if texts and all(isinstance(text, ast.Constant) and text.value for text in texts):
                    yield tuple(text.value for text in texts)


def path_of(language: str, domain: str) -> Path:
    return ROOT / "engine/locale" / language / "LC_MESSAGES" / f"{domain}.po"


def read(path: Path) -> Wordings:
    """Return the wordings in a .po file, less those that are blank or marked fuzzy."""
    entries = (entry for entry in _load(path) if entry.id and not entry.fuzzy)
    wordings = {_forms(entry.id): _forms(entry.string) for entry in entries}
    return {message: wording for message, wording in wordings.items() if all(wording)}


def updated(new_spanish: Wordings) -> dict[Path, Wordings]:
    """Return what each .po file should hold. A wording that is still to be written is blank."""
    english = {message: message for message in messages()}
    known = new_spanish | read(path_of("es", "limen"))
    spanish = {message: known.get(message, ("",) * len(message)) for message in english}
    catalogues = {path_of("es", "limen"): spanish}
    for language, general in (("en", english), ("es", spanish)):
        terms: dict[str, str] = {}
        for domain, new_terms in TERMS.items():
            terms |= new_terms[language]
            path = path_of(language, domain)
            kept, listed = read(path), read(path_of("en", domain))
            catalogues[path] = {
                message: kept.get(message) or _draft(general[message], terms)
                for message in english
                if message in listed or _draft(message, new_terms["en"]) != message
            }
    return catalogues


def write(path: Path, wordings: Wordings) -> None:
    """Replace the entries of a .po file, keeping its header, and compile it."""
    catalogue = _load(path)
    catalogue.obsolete.clear()
    for message in [entry.id for entry in catalogue if entry.id]:
        del catalogue[message]
    for message, wording in sorted(wordings.items()):
        forms = (message, wording) if len(message) > 1 else (*message, *wording)
        catalogue.add(*forms).flags.clear()  # Babel takes "95% interval" for a format
    with path.open("wb") as source, path.with_suffix(".mo").open("wb") as compiled:
        pofile.write_po(source, catalogue, width=100)
        mofile.write_mo(compiled, catalogue)


def _load(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file)


def _forms(text: str | Forms | list[str]) -> Forms:
    return (text,) if isinstance(text, str) else tuple(text)


def _draft(forms: Forms, terms: dict[str, str]) -> Forms:
    """Replace whole words, keeping capitals. Blanks, options and typed rules stay as they are."""

    def replacement(match: re.Match[str]) -> str:
        term = terms[match[0].lower()]
        return term[0].upper() + term[1:] if match[0][0].isupper() else term

    pattern = rf"(?i)(?<![{{“])(?<!--)\b(?:{'|'.join(terms)})\b(?![<>=])"
    return tuple(re.sub(pattern, replacement, text) for text in forms)


def main(json_files: list[str]) -> None:
    new_spanish = {}
    for name in json_files:
        for key, wording in json.loads(Path(name).read_bytes()).items():
            message = key if isinstance(wording, str) else key.split("|")
            new_spanish[_forms(message)] = _forms(wording)
    catalogues = updated(new_spanish)
    for path, wordings in catalogues.items():
        if path.stem in TERMS:
            for message in sorted(wordings.keys() - read(path).keys()):
                print(path.relative_to(ROOT), *wordings[message], sep="  ", file=sys.stderr)
        write(path, wordings)
    missing = {
        "|".join(message): wording if len(wording) > 1 else ""
        for message, wording in catalogues[path_of("es", "limen")].items()
        if not all(wording)
    }
    print(json.dumps(missing, ensure_ascii=False, indent=0, sort_keys=True))


if __name__ == "__main__":
    main(sys.argv[1:])
