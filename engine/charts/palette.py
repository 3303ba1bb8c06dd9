"""Named inks for light and dark. Cells and lines stay apart for colour-blind eyes."""

from collections.abc import Iterable

Palette = dict[str, str]
Dashes = dict[str, tuple[int, ...]]
"""The pixels drawn and skipped in turn, for each ink."""

DASHES = (), (8, 4), (2, 3), (9, 3, 2, 3), (4, 3), (17, 4), (8, 3, 2, 3, 2, 3), (2, 7)

_INKS = {
    "page": ("#f1f3f6", "#14171c"),
    "paper": ("#ffffff", "#1e232b"),
    "text": ("#1c2430", "#e6eaf0"),
    "muted": ("#5d6878", "#9ba6b5"),
    "faint": ("#aab3c0", "#596474"),
    "border": ("#d9dee6", "#333b47"),
    "grid": ("#edf0f4", "#282e38"),
    "accent": ("#1668b8", "#62aef5"),
    "warning": ("#9a5b00", "#f0b34e"),
    "tp": ("#1669c4", "#4a9cf5"),
    "fn": ("#c97a00", "#f2b23e"),
    "fp": ("#9c1848", "#e0527a"),
    "tn": ("#848ea0", "#c0c8d0"),
    "review": ("#0d8a70", "#3fcfb2"),
    "line0": ("#4038b8", "#8f89ff"),
    "line1": ("#129f80", "#3fcfb2"),
    "line2": ("#b3420a", "#f08040"),
    "line3": ("#be6cdf", "#b860a6"),
    "line4": ("#0c5c70", "#70c8ff"),
    "line5": ("#af8f00", "#f0e050"),
    "line6": ("#6a3020", "#a07f60"),
    "line7": ("#20262e", "#f0f3f5"),
}
LIGHT: Palette = {ink: light for ink, (light, _) in _INKS.items()}
DARK: Palette = {ink: dark for ink, (_, dark) in _INKS.items()}


def dashes_of(legend: Iterable[tuple[str, str]]) -> Dashes:
    """Return a pattern for each line of a legend, so that colour is not the only cue."""
    inks = dict.fromkeys(ink for _text, ink in legend if ink.startswith("line"))
    return dict(zip(inks, DASHES, strict=False))


def line_ink(number: int) -> str:
    """Return the colour of a model, or of one of several lines."""
    return f"line{number % 8}"
