"""How wide a text is on paper, with no font at hand: a figure is set in Helvetica or Arial."""

import unicodedata
from collections.abc import Callable

TEXT_SIZE = 12
FONTS = "Arial", "Helvetica", "Liberation Sans", "Nimbus Sans"
SAMPLE, SAMPLE_SIZE = "Sensitivity on 113 rows: AUC 0.824 (95% CI)", 100
"""A text by which to tell whether the font that is installed is wider than those."""
_ASCII = (
    "278 278 355 556 556 889 667 191 333 333 389 584 278 333 278 278 556 556 556 556 556 556 556 "
    "556 556 556 278 278 584 584 584 556 1015 667 667 722 722 667 611 778 722 278 500 667 556 833 "
    "722 778 667 778 722 667 611 722 667 944 667 667 611 278 278 278 469 556 333 556 556 500 556 "
    "556 278 556 556 222 222 500 222 833 556 556 556 556 333 500 278 556 500 722 500 500 500 334 "
    "260 334 584"
)
"""Helvetica's letter widths in thousandths of the size, from the space on."""
_WIDTHS = {chr(32 + index): int(width) / 1000 for index, width in enumerate(_ASCII.split())}
_WIDTHS |= {"–": 0.556, "−": 0.584, "\N{NO-BREAK SPACE}": 0.278, "…": 1}
_SLACK = 1.03


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    return sum(map(_letter_width, text)) * size * _SLACK


def _letter_width(letter: str) -> float:
    if letter in _WIDTHS:
        return _WIDTHS[letter]
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.85 if letter.isupper() else 0.7


def wrap(text: str, room: float, measure: Callable[[str], float] = text_width) -> list[str]:
    """Break a text into lines that fit `room` pixels. A word is split only if it exceeds a line."""
    lines: list[str] = []
    for word in filter(None, text.replace("\n", " ").split(" ")):
        if lines and measure(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines += _broken(word, room, measure)
    return lines


def _broken(word: str, room: float, measure: Callable[[str], float]) -> list[str]:
    pieces = [""]
    for letter in word:
        piece = pieces[-1]
        if piece and measure(piece + letter) > room:
            joint = max(map(piece.rfind, "_-/")) + 1
            cut = joint if joint > len(piece) / 2 else len(piece)
            pieces[-1:] = piece[:cut], piece[cut:]
        pieces[-1] += letter
    return pieces


def abridge(name: str, max_length: int = 90) -> str:
    """Shorten a name in its middle, since the names of related models often differ at the end."""
    half = max_length // 2
    return name if len(name) <= max_length else f"{name[:half]}…{name[-half:]}"
