"""Where images come from: the built-in MNIST, a folder of IDX files, or OpenML."""

import gzip
import math
import struct
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..base import display
from ..base.arrays import Ints
from ..base.errors import Problem
from ..base.examples import DATA
from ..base.translation import _
from ..reading.limits import check_memory

Pixels = NDArray[np.uint8]
SIDE = 28


@dataclass(frozen=True, eq=False)
class ImageSet:
    images: Pixels
    """Shaped (rows, 28, 28), with the training images first."""
    labels: Ints
    training_rows: int


@cache
def mnist() -> ImageSet:
    with np.load(DATA / "mnist.npz") as archive:
        return ImageSet(archive["images"], archive["labels"], 60_000)


def from_idx(folder: Path) -> ImageSet:
    """Read a folder with a training and a test pair of IDX files, gzipped or not."""
    if not folder.is_dir():
        raise Problem(_("There is no folder {folder}.", folder=folder))
    parts = []
    for split in (("train",), ("t10k", "test")):
        images, labels = (_read_idx(_find(folder, split, kind)) for kind in ("images", "labels"))
        if images.shape[1:] != (SIDE, SIDE) or labels.shape != images.shape[:1]:
            raise Problem(
                _(
                    "The {prefix} files must hold 28x28 images, each with one label.",
                    prefix=split[0],
                )
            )
        parts.append((images, labels))
    images, labels = (np.concatenate(both) for both in zip(*parts, strict=True))
    return ImageSet(images, labels, len(parts[0][1]))


def _find(folder: Path, split: tuple[str, ...], kind: str) -> Path:
    by_name: dict[str, Path] = {}  # a file may lie beside the archive that it came from
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if path.is_file() and kind in name and any(word in name for word in split):
            by_name.setdefault(name.removesuffix(".gz").replace(".", "-"), path)
    paths = [path for name, path in by_name.items() if not name.startswith("-")]  # nor hidden ones
    if len(paths) > 1:
        raise Problem(
            _(
                "{folder} has several sets of IDX files: {files}. Give each a folder of its own.",
                folder=folder,
                files=display.listing(path.name for path in paths),
            )
        )
    if paths:
        return paths[0]
    raise Problem(
        _(
            "{folder} has no IDX file with “{prefix}” and “{kind}” in its name.",
            folder=folder,
            prefix=split[0],
            kind=kind,
        )
    )


def _read_idx(path: Path) -> Pixels:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            magic, dimensions = struct.unpack(">3sB", file.read(4))
            if magic != b"\0\0\x08":
                raise Problem(
                    _(
                        "{name} is not a whole IDX file: it does not hold unsigned bytes.",
                        name=path.name,
                    )
                )
            shape = struct.unpack(f">{dimensions}I", file.read(4 * dimensions))
            check_memory(8 * math.prod(shape), path.name)
            # One byte more reaches the end of an archive, where its checksum is tested.
            return np.frombuffer(file.read(math.prod(shape) + 1), np.uint8).reshape(shape)
    except (OSError, EOFError, ValueError, OverflowError, struct.error, zlib.error) as error:
        raise Problem(
            _("{name} is not a whole IDX file: {cause}.", name=path.name, cause=error)
        ) from error


def from_openml(name: str) -> ImageSet:
    """Fetch a set, in Limen's only use of the network. scikit-learn caches it."""
    from sklearn.datasets import fetch_openml

    try:
        fetched = fetch_openml(name, version=1, as_frame=False, parser="liac-arff", n_retries=1)
        pixels, labels = np.asarray(fetched.data), np.asarray(fetched.target).astype(np.int64)
    except OSError as error:
        raise Problem(
            _(
                "OpenML could not be reached for “{name}”; you may be offline. "
                "The built-in MNIST needs no network.",
                name=name,
            )
        ) from error
    except (ValueError, TypeError) as error:
        raise Problem(
            _("OpenML gave no set of numbered images for “{name}”: {cause}", name=name, cause=error)
        ) from error
    if pixels.shape[1:] != (SIDE * SIDE,):
        raise Problem(_("“{name}” is not a set of 28x28 images.", name=name))
    # OpenML stores no split. These sets keep their test images in the last seventh.
    return ImageSet(pixels.astype(np.uint8).reshape(-1, SIDE, SIDE), labels, len(labels) * 6 // 7)
