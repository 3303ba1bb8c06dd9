"""The weights of linear models: those of the examples, and those fitted since Limen started.

A table of predictions has no place for them, so a saved one has them beside it. Weights belong
to the model whose scores they reproduce, whatever it has been named, filtered or joined to.
"""

import io
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from ..base.arrays import Floats
from ..base.examples import DATA
from ..base.files import write_atomic
from .datasets import SIDE

SHIPPED = DATA / "hyperplanes.npz"
_SUFFIX = ".weights.npy"

Hyperplanes = Floats
"""The weights of one detector, shaped (folds, 785): one for each raw pixel, then the bias."""

_fitted: dict[str, list[Hyperplanes]] = {}
"""The weights fitted so far, by the name of the table that the training made."""


def remember(table: str, detectors: Iterable[Hyperplanes]) -> None:
    remembered = _fitted.setdefault(table, [])
    for planes in detectors:
        if not any(np.array_equal(planes, other) for other in remembered):
            remembered.append(planes)


def known(tables: Iterable[Path] = ()) -> list[Hyperplanes]:
    """Return the weights fitted so far, those of the examples, and any saved beside `tables`."""
    fitted = [planes for detectors in list(_fitted.values()) for planes in detectors]
    return [*fitted, *_shipped(), *(planes for table in tables for planes in saved_beside(table))]


def save_beside(path: Path, table: str) -> None:
    """Save the weights behind the table of that name, if it was trained here and has any."""
    if detectors := _fitted.get(table):
        np.save(content := io.BytesIO(), np.stack(detectors))
        write_atomic(path.with_suffix(_SUFFIX), content.getvalue())


def saved_beside(path: Path) -> list[Hyperplanes]:
    """Return the saved weights, or none: a bad file costs only the view of the hyperplane."""
    with suppress(OSError, ValueError):
        saved = np.lib.format.open_memmap(path.with_suffix(_SUFFIX), mode="r")
        if saved.dtype == np.float64 and saved.ndim == 3 and saved.shape[2] == SIDE * SIDE + 1:
            return list(np.array(saved))
    return []


@cache
def _shipped() -> list[Hyperplanes]:
    with np.load(SHIPPED) as archive:
        return list(archive.values())
