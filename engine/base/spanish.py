"""The clinic's words in Spanish, where a noun of another gender changes the words beside it."""

import re
from functools import lru_cache

_MESSAGES = {
    "TPR": "TPR",
    "PPV and sensitivity": "VPP y sensibilidad",
    "Outcome": "Desenlace",
    "Marker": "Marcador",
}
_TERMS = {
    "model": {"modelo": "marcador", "modelos": "marcadores"},
    "threshold": {"umbral": "punto de corte", "umbrales": "puntos de corte"},
    "slice": {"segmento": "subgrupo", "segmentos": "subgrupos"},
    "precision": {"precisión": "VPP"},
    "false alarm": {"falsa alarma": "falso positivo", "falsas alarmas": "falsos positivos"},
    "row": {"fila": "paciente", "filas": "pacientes"},
    "case": {"caso": "paciente", "casos": "pacientes"},
}
"""By the English term. A word changes only in a message where that term does."""
_OBSERVATIONS = {"caso": "observación", "casos": "observaciones"}
_FEMININE_NOUNS = {*_TERMS["precision"], *_TERMS["false alarm"], *_TERMS["row"]}
_FEMININE_NOUNS |= set(_OBSERVATIONS.values())
_STEMS = """tod mism cuánt poc otr positiv negativ marcad empatad predich evaluad excluid
    seleccionad clasificad compartid""".split()
_FEMININE = {
    "el": "la",
    "los": "las",
    "un": "una",
    "del": "de la",
    "al": "a la",
    "este": "esta",
    "estos": "estas",
    "esos": "esas",
    "ningún": "ninguna",
    "algunos": "algunas",
    **{f"{stem}o{s}": f"{stem}a{s}" for stem in _STEMS for s in ("", "s")},
}
_MASCULINE = {feminine: masculine for masculine, feminine in _FEMININE.items()}
_AGREEING = rf"\b(?:{'|'.join((*_FEMININE, *_MASCULINE))})\b"
_KEPT = r"\{[^}]*\}|“[^”]*”|--[\w-]+|probabilidad umbral|entrene un modelo"


@lru_cache(maxsize=4096)
def in_clinical_words(spanish: str, english: str, reworded: str) -> str:
    """`spanish` translates `english`, which the clinic says as `reworded`."""
    if reworded in _MESSAGES:
        return _MESSAGES[reworded]
    nouns: dict[str, str] = {}
    for term, words in _TERMS.items():
        if reworded.lower().count(term) < english.lower().count(term):
            nouns |= _OBSERVATIONS if term == "case" and "observation" in reworded else words
    if not nouns:
        return spanish

    def replacement(found: re.Match[str]) -> str:
        if found["noun"] is None:
            return found[0]
        old = found["noun"].lower()
        before, new, after = found["before"], nouns[old], found["after"]
        if (old in _FEMININE_NOUNS) != (new in _FEMININE_NOUNS):
            forms = _FEMININE if new in _FEMININE_NOUNS else _MASCULINE
            before, after = _agreed(before, forms), _agreed(after, forms)
        return before + _cased(new, found["noun"]) + after

    phrase = (
        rf"(?P<before>(?:{_AGREEING} )*(?:\{{\w+\}} )?)"
        rf"\b(?P<noun>{'|'.join(nouns)})\b"
        rf"(?P<after>(?: (?:es |son |como )?(?!el |l[ao]s? |del? |al? |una? ){_AGREEING})*)"
    )
    return re.sub(f"{phrase}|{_KEPT}", replacement, spanish, flags=re.IGNORECASE)


def _agreed(words: str, forms: dict[str, str]) -> str:
    def agreed(found: re.Match[str]) -> str:
        return _cased(forms.get(found[0].lower(), found[0]), found[0])

    return re.sub(_AGREEING, agreed, words, flags=re.IGNORECASE)


def _cased(new: str, old: str) -> str:
    return new[0].upper() + new[1:] if old[0].isupper() else new
