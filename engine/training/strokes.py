"""How an image was written, to slice by. In words, so that neither is taken for a score."""

import numpy as np
from numpy.typing import NDArray

from .datasets import SIDE, Pixels

# Chosen so that no group of MNIST is small.
_LIGHT, _HEAVY = 0.11, 0.15
_UPRIGHT, _STEEP = 0.1, 0.3


def ink(images: Pixels) -> NDArray[np.str_]:
    """By the share of the square that is inked."""
    share = images.mean(axis=(1, 2)) / 255
    return np.select([share < _LIGHT, share < _HEAVY], ["light", "medium"], "heavy")


def slant(images: Pixels) -> NDArray[np.str_]:
    """By how far the ink moves to the right for each pixel that it rises."""
    places = np.arange(SIDE)
    by_line = images.sum(axis=2, dtype=np.int64)
    moments = np.einsum("nyx,x->ny", images, places)
    middle = by_line @ places / np.maximum(by_line.sum(axis=1), 1)
    rise = middle[:, None] - places
    lean = (moments * rise).sum(axis=1) / np.maximum((by_line * rise**2).sum(axis=1), 1)
    conditions = [lean < -_UPRIGHT, lean < _UPRIGHT, lean < _STEEP]
    return np.select(conditions, ["left", "upright", "right"], "far right")
