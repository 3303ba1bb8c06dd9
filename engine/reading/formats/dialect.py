"""Detect and check how text is encoded, separated and quoted."""

import codecs
import re

from ...base.errors import Problem
from ...base.translation import _
from ..ambiguities import question

SEPARATORS = "\t;|, "  # a tie goes to the one less likely to be there by chance
_PRIORS: dict[str | None, float] = {"Windows-1252": 1.5}
"""A prior on encodings: a few words fit "niño" and "nińo" alike, and Western text is commoner."""
# Each code page more is another way to misread a table's few words: with KOI8-R, "SÍ" is Russian.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1252 cp1250 cp1251".split()
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}

# A group that repeats possessively is also atomic, or Python 3.11.2 (Debian 12) matches it wrongly.
_DOUBLED = rb'"(?>[^"]++|"")*+"'
_ESCAPED = rb'"(?>[^"\\]++|\\[\s\S])*+"'


def separator_named(name: str | None) -> str | None:
    if not name:
        return None
    separator = _NAMED_SEPARATORS.get(name.lower(), name)
    if len(separator) > 1 or not separator.isascii() or separator in '"\r\n\0':
        text = _(
            "“{text}” cannot be a separator. Give one ASCII character, or the word “tab”.",
            text=name,
        )
        raise question(text, "separator")
    return separator


def check_encoding(name: str | None) -> None:
    try:
        b"a".decode(name or "utf-8", "ignore")
    except (LookupError, ValueError):
        text = _(
            "“{text}” is not a known encoding. Some are utf-8, cp1252, cp1251 and shift_jis.",
            text=name,
        )
        raise question(text, "encoding") from None


def is_utf8(data: bytes) -> bool:
    """Whether it decodes as UTF-8, which only UTF-16 does by chance, and that has NUL bytes."""
    if b"\0" in data:
        return False
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeError:
        return False


def as_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    if encoding:
        try:
            return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
        except UnicodeError:
            text = _("{name} is not text in the encoding {encoding}.", name=name, encoding=encoding)
            raise question(text, "encoding") from None
    if is_utf8(data):
        return data.removeprefix(codecs.BOM_UTF8)
    import chardet

    guesses = chardet.detect_all(data, True, max_bytes=len(data), include_encodings=_ENCODINGS)
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIORS.get(guess["encoding"], 1))
    try:
        return data.decode(best["encoding"] or "utf-8").encode()
    except UnicodeError:
        raise Problem(
            _(
                "{name} is a binary file, or text in an unknown encoding. Limen opens CSV "
                "(best saved as UTF-8), Excel, Parquet, Feather, NumPy, ARFF and JSON.",
                name=name,
            )
        ) from None


def first_records(text: bytes, separators: str, most: int, most_bytes: int) -> tuple[int, int]:
    """Return where the first records end, and their number. A quoted cell may hold line breaks."""
    record = re.compile(rb'(?>[^"\n]++|%s|")*+\n?' % _quoted_cell(_DOUBLED, separators))
    end = count = 0
    while count < most and end < len(text):
        match = record.match(text, end, end + 2 * most_bytes)
        if match is None or match.end() > most_bytes:
            break
        end, count = match.end(), count + 1
    return end, count


def with_doubled_quotes(text: bytes, separators: str) -> bytes:
    """Return the text with Spark's and R's backslashed quotes doubled, as the standard has them."""
    if b"\\" not in text or b'\\"' not in text:  # one byte is far quicker to look for
        return text
    is_doubled, is_escaped = (
        re.fullmatch(rb'(?>[^"]++|%s)*+' % _quoted_cell(quoting, separators), text)
        for quoting in (_DOUBLED, _ESCAPED)
    )
    if is_doubled or not is_escaped:
        return text

    def standard(cell: re.Match[bytes]) -> bytes:
        return b"\\".join(part.replace(b'\\"', b'""') for part in cell[0].split(b"\\\\"))

    return re.sub(_ESCAPED, standard, text)


def _quoted_cell(quoting: bytes, separators: str) -> bytes:
    edges = re.escape(separators.encode()) + rb"\r\n"
    return rb"(?<![^%s])%s(?![^%s])" % (edges, quoting, edges)
