"""Named inks for light and dark. The four cells' colours stay apart for colour-blind eyes."""

Palette = dict[str, str]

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
    "tp": ("#1673c1", "#54a6f0"),
    "fn": ("#c97a00", "#f2b23e"),
    "fp": ("#c2336b", "#f0709f"),
    "tn": ("#718091", "#8593a3"),
    "line0": ("#4b45c4", "#a29cff"),
    "line1": ("#0a8f6c", "#3fd0a4"),
    "line2": ("#c4571a", "#ff9760"),
    "line3": ("#9c3fb0", "#df8ff0"),
    "line4": ("#0f87a3", "#55cbe6"),
    "line5": ("#857400", "#d6c54a"),
    "line6": ("#7a5238", "#c79c7e"),
    "line7": ("#3c4654", "#c5ceda"),
}
LIGHT: Palette = {ink: light for ink, (light, _) in _INKS.items()}
DARK: Palette = {ink: dark for ink, (_, dark) in _INKS.items()}


def line_ink(number: int) -> str:
    """The colour of a model, or of one of several lines."""
    return f"line{number % 8}"
