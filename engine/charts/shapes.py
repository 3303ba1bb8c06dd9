"""What a chart is drawn with. Positions are pixels from the top left of the plotting area."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats

Rect = tuple[float, float, float, float]
"""Left, top, width and height."""

LETTER_WIDTH = 7
"""A generous guess at a letter's pixels, for keeping texts apart without measuring a font."""


@dataclass(frozen=True)
class Line:
    x: Floats
    y: Floats
    ink: str
    width: float = 2
    is_dashed: bool = False

    @staticmethod
    def between(
        start: tuple[float, float],
        end: tuple[float, float],
        ink: str,
        width: float,
        dashed: bool = False,
    ) -> "Line":
        x, y = np.array([start, end], float).T
        return Line(x, y, ink, width, dashed)


@dataclass(frozen=True)
class Area:
    x: Floats
    y: Floats
    ink: str
    opacity: float

    @staticmethod
    def between(x: Floats, lows: Floats, highs: Floats, ink: str, opacity: float) -> "Area":
        """Return the ribbon between two curves."""
        return Area(np.append(x, x[::-1]), np.append(lows, highs[::-1]), ink, opacity)


@dataclass(frozen=True)
class Boxes:
    rects: Sequence[Rect]
    ink: str
    opacity: float = 1


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    ink: str
    radius: float = 6


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    """The height of the middle of the letters."""
    text: str
    ink: str = "muted"
    anchor: Literal["start", "middle", "end"] = "start"
    is_bold: bool = False
    has_halo: bool = False
    """Whether it has a rim of the paper's colour, so that it can be read over bars."""
    scale: float = 1
    """The relative size. It is for the margins of a page, so only SVG heeds it."""
    is_upright: bool = False
    """Whether it is rotated to read upwards."""

    def start(self, width: float) -> float:
        """Return its left end, if it is that wide."""
        return self.x - {"start": 0, "middle": width / 2, "end": width}[self.anchor]


@dataclass(frozen=True)
class Raster:
    rect: Rect
    levels: NDArray[np.uint8]
    """The opacity of `ink` in each pixel, from 0 to 255."""
    ink: str


Shape = Line | Area | Boxes | Dot | Text | Raster
