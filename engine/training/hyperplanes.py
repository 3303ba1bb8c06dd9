"""The weights of linear models: those of the examples, and those fitted since Limen started.

A table of predictions has no place for them, and needs none. Weights belong to the model whose
scores they reproduce, whatever it has been named, filtered or joined to since.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from ..base.arrays import Floats
from ..base.examples import DATA

SHIPPED = DATA / "hyperplanes.npz"

Hyperplanes = Floats
"""One detector's, shaped (folds, 785): a weight for each grey level from 0 to 255, then the bias."""

_fitted: list[Hyperplanes] = []


def remember(detectors: Iterable[Hyperplanes]) -> None:
    for planes in detectors:
        if not any(np.array_equal(planes, other) for other in _fitted):
            _fitted.append(planes)


def fitted() -> list[Hyperplanes]:
    return list(_fitted)


def known() -> list[Hyperplanes]:
    return [*_shipped(), *_fitted]


@cache
def _shipped() -> list[Hyperplanes]:
    with np.load(SHIPPED) as archive:
        return list(archive.values())
