"""Texts beside the lines of a histogram, kept in view and apart from each other."""

from collections.abc import Sequence
from dataclasses import replace

from ...base.translation import _
from ...charts.axes import Span, View
from ...charts.lettering import text_width
from ...charts.shapes import LETTER_WIDTH, Shape, Text

_GAP = 11


def predicted_sides(view: View, x: float, classes: Sequence[str], sign: int) -> list[Shape]:
    """Return the predicted class on each side of the line, where there is room for it.

    `classes` has the positive one first, which lies to the right if `sign` is 1.
    """
    left, right = (_("predicted {name}", name=name) for name in classes[::-sign])
    sides = (Text(x - _GAP, 9, left, anchor="end"), x), (Text(x + _GAP, 9, right), view.width - x)
    return [text for text, room in sides if 12 + text_width(text.text) <= room]


def counts_beside(
    view: View, x: float, y: float, texts: list[str], inks: tuple[str, str]
) -> tuple[list[Shape], Span]:
    """Return a count for each side of the line, and the pixels that they take.

    Near an edge, both go on the side that has room, and an arrow says which is which.
    """
    left, right = (12 + len(text) * (LETTER_WIDTH + 0.5) for text in texts)
    before = Text(x - _GAP, y, texts[0], inks[0], "end", is_bold=True)
    after = Text(x + _GAP, y, texts[1], inks[1], "start", is_bold=True)
    if x < left:
        before = replace(before, x=x + _GAP, text=f"← {texts[0]}", anchor="start")
        after = replace(after, x=x + left + 26, text=f"{texts[1]} →")
        return [before, after], (x, x + left + right + 30)
    if view.width - x < right:
        after = replace(after, x=x - _GAP, text=f"{texts[1]} →", anchor="end")
        before = replace(before, x=x - right - 26, text=f"← {texts[0]}")
        return [before, after], (x - left - right - 30, x)
    return [before, after], (x - left, x + right)


def zone_labels(
    view: View, lines: Span, texts: list[Text], is_optional: bool = False
) -> tuple[list[Shape], Span]:
    """Return a text for before, between and after two lines, and the pixels that they take.

    One that has no room in its own zone is left out if it `is_optional`. Otherwise all three stay
    in order, and move aside together.
    """
    widths = [
        len(text.text) * (LETTER_WIDTH + 0.5) if text.is_bold else text_width(text.text)
        for text in texts
    ]
    middle = (lines[0] + lines[1] - widths[1]) / 2
    starts = [lines[0] - _GAP - widths[0], middle, lines[1] + _GAP]
    if is_optional:
        fits = [starts[0] >= 0, middle >= lines[0] + _GAP, starts[2] + widths[2] <= view.width]
    else:
        fits = [True] * 3
        starts[0] = max(min(starts[0], middle - _GAP - widths[0]), 2)
        for index in (1, 2):
            starts[index] = max(starts[index], starts[index - 1] + widths[index - 1] + _GAP)
        limit = view.width - 2
        for index in (2, 1, 0):
            starts[index] = min(starts[index], limit - widths[index])
            limit = starts[index] - _GAP
    placed: list[Shape] = []
    for text, start, width, has_room in zip(texts, starts, widths, fits, strict=True):
        is_on_line = any(start - 2 < line < start + width + 2 for line in lines)
        if has_room:
            placed.append(replace(text, x=start + width / 2, anchor="middle", has_halo=is_on_line))
    return placed, (starts[0] - _GAP, starts[2] + widths[2] + _GAP)
