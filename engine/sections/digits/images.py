"""The 28x28 images behind the rows, where a dataset has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...analysis.analysis import Analysis
from ...base.arrays import Ints, listed
from ...base.errors import Problem
from ...base.translation import _
from ...dataset.dataset import Dataset
from ...reading.conventions import MNIST_COLUMN, PIXELS_COLUMN
from ...training.datasets import SIDE, Pixels
from ..rows.pictures import Pictures, find_pictures

PIXELS = SIDE * SIDE


def has_digits(analysis: Analysis) -> bool:
    names = analysis.dataset.columns.names
    return MNIST_COLUMN in names or PIXELS_COLUMN in names


@dataclass(frozen=True, eq=False)
class Digits:
    """The images that one model is being judged on."""

    dataset: Dataset
    pictures: Pictures
    rows: Ints
    """The indices of the judged rows in the dataset, in ascending order."""
    first_positive: int
    """The first positive row, or the first row if there is none."""

    @staticmethod
    def of(analysis: Analysis) -> "Digits":
        """Find the images of the judged rows. It is slow the first time, when MNIST is read."""
        sample = analysis.sample
        dataset = sample.dataset
        pictures = find_pictures(dataset.columns, Path()) if has_digits(analysis) else None
        if pictures is None:
            raise Problem(_("These rows come with no 28x28 images."))
        if not len(sample):
            raise Problem(analysis.sample.why_empty)
        rows = listed(sample.rows, len(dataset))
        return Digits(dataset, pictures, rows, int(rows[sample.is_positive.argmax()]))

    def index_of(self, row: int) -> int:
        return int(self.rows.searchsorted(row))

    def shown(self, picked: int | None) -> int:
        """Return the picked row if it is among these, and otherwise the first positive."""
        if picked is None or picked > self.rows[-1] or self.rows[self.index_of(picked)] != picked:
            return self.first_positive
        return picked

    def images(self, rows: Sequence[int]) -> list[bytes]:
        """Return each row's grey levels, line by line; blank if its image cannot be found."""
        images = map(self.pictures.of, self.dataset.columns.texts(self.pictures.column, list(rows)))
        return [image if isinstance(image, bytes) else bytes(PIXELS) for image in images]

    def pixels(self, rows: Sequence[int]) -> Pixels:
        """Return the grey levels, shaped (rows, 784)."""
        return np.frombuffer(b"".join(self.images(rows)), np.uint8).reshape(-1, PIXELS)

    def name(self, row: int) -> str:
        """Return the name of what a row pictures."""
        if self.pictures.caption:
            return self.dataset.columns.texts(self.pictures.caption, [row])[0]
        return self.dataset.classes[int(self.dataset.truth[row])]
