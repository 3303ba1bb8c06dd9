"""The picture that each row stands for, where a file has any."""

import base64
import binascii
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ...dataset.columns import Columns
from ...reading.conventions import MNIST_COLUMN, PIXELS_COLUMN
from ...training.datasets import SIDE, mnist

_IMAGE_PATH = r"(?i)\.(png|jpe?g|bmp|gif|webp|tiff?|ppm|pgm)\s*$"

Picture = bytes | Path | None
"""28 x 28 grey levels, or an image file."""


@dataclass(frozen=True)
class Pictures:
    column: str
    of: Callable[[str], Picture]
    """Returns the picture for the text of a cell in that column."""
    caption: str | None = None
    """A column that says what is pictured, where the label says only what it is not."""


def find_pictures(columns: Columns, folder: Path) -> Pictures | None:
    """Return the rows' pictures, if they have any. Paths in a column are relative to `folder`."""
    caption = next(
        (name for name in ("digit", "dígito", "category") if name in columns.names), None
    )
    if MNIST_COLUMN in columns.names:
        images = mnist().images

        def digit(cell: str) -> Picture:
            is_known = cell.isdecimal() and int(cell) < len(images)
            return images[int(cell)].tobytes() if is_known else None

        return Pictures(MNIST_COLUMN, digit, caption)
    if PIXELS_COLUMN in columns.names:
        return Pictures(PIXELS_COLUMN, _decode, caption)

    def local(cell: str) -> Path | None:
        path = cell.strip().replace("\\", "/")
        return None if path.startswith("//") or "://" in path else folder / path  # never a host

    for cells in (column.drop_nulls() for column in columns.sample if column.dtype == pl.String):
        paths = map(local, cells.filter(cells.str.contains(_IMAGE_PATH)).head(20))
        with suppress(OSError):
            if any(path and path.is_file() for path in paths):
                return Pictures(cells.name, local)
    return None


def _decode(cell: str) -> Picture:
    with suppress(binascii.Error, ValueError):
        pixels = base64.b64decode(cell)
        return pixels if len(pixels) == SIDE * SIDE else None
    return None
