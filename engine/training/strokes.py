"""Properties of a digit's strokes, to slice by. They are words, so as not to pass for scores."""

import numpy as np
from numpy.typing import NDArray

from .datasets import SIDE, Pixels

# Chosen so that no group of MNIST is small.
_LIGHT, _HEAVY = 0.11, 0.15
_UPRIGHT, _STEEP = 0.1, 0.3


def ink(images: Pixels) -> NDArray[np.str_]:
    """Return "light", "medium" or "heavy", by the share of each image that is inked."""
    share = images.mean(axis=(1, 2)) / 255
    return np.select([share < _LIGHT, share < _HEAVY], ["light", "medium"], "heavy")


def slant(images: Pixels) -> NDArray[np.str_]:
    """Name each image's slant, by how far its ink moves right for each pixel that it rises."""
    positions = np.arange(SIDE)
    by_line = images.sum(axis=2, dtype=np.int64)
    moments = np.einsum("nyx,x->ny", images, positions)
    middle = by_line @ positions / np.maximum(by_line.sum(axis=1), 1)
    rise = middle[:, None] - positions
    lean = (moments * rise).sum(axis=1) / np.maximum((by_line * rise**2).sum(axis=1), 1)
    conditions = [lean < -_UPRIGHT, lean < _UPRIGHT, lean < _STEEP]
    return np.select(conditions, ["left", "upright", "right"], "far right")
