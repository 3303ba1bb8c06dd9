"""A linear model's score taken apart: pixels times weights, plus a bias."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.evaluation import OneVsRest
from ...base.arrays import Floats, Ints, Mask
from ...base.errors import Problem
from ...base.translation import _
from ...metrics.counts import cell_of
from ...training import hyperplanes
from ...training.datasets import Pixels
from ...training.hyperplanes import Hyperplanes
from .images import Digits

_MOST_POINTS = 2000
_PROBES = 50


class SignedImage(NamedTuple):
    """Opacities from 0 to 255, of what raises the score and of what lowers it."""

    raising: bytes
    lowering: bytes

    @staticmethod
    def of(values: Floats) -> "SignedImage":
        sizes = np.abs(values[values != 0])
        full = np.quantile(sizes, 0.95) if len(sizes) else 1  # a few huge ones would pale the rest
        levels = np.rint(255 * np.clip(values / full, -1, 1))
        raising, lowering = (np.maximum(side, 0).astype(np.uint8) for side in (levels, -levels))
        return SignedImage(raising.tobytes(), lowering.tobytes())


@dataclass(frozen=True, eq=False)
class Breakdown:
    """How one image came by its score."""

    image: bytes
    weights: Floats
    products: Floats
    bias: float
    fold: int

    @property
    def total(self) -> float:
        return float(self.products.sum())

    @property
    def score(self) -> float:
        return self.total + self.bias

    def rounded(self) -> tuple[float, float, float]:
        """The total, the bias and the score, such that the first two still add up to the third."""
        bias, score = round(self.bias, 3), round(self.score, 3)
        return round(score - bias, 3), bias, score


class Points(NamedTuple):
    rows: Ints
    scores: Floats
    heights: Floats
    is_positive: Mask


@dataclass(frozen=True, eq=False)
class Fold:
    """One fit's hyperplane seen edge on, with some of the images that it scored."""

    length: float
    """Of its weights. A score over this is a signed distance."""
    centre: Floats
    upward: Floats
    """A unit vector along the hyperplane: the one in which the images differ most."""
    rows: Ints


@dataclass(frozen=True, eq=False)
class Hyperplane:
    """A model's, or with cross-validation one for each fold."""

    digits: Digits
    sample: OneVsRest
    planes: Hyperplanes
    folds: tuple[Fold, ...]

    @staticmethod
    def of(analysis: Analysis, digits: Digits, tables: Iterable[Path] = ()) -> "Hyperplane":
        """Weights may have been saved beside the files that the `tables` were read from."""
        sample = analysis.sample
        planes = _planes_behind(sample, digits, hyperplanes.known(tables))
        if planes is None:
            text = _(
                "Limen has no weights that give the scores of {model}. A forest has no "
                "hyperplane, and a file of predictions holds no weights. Choose or train an "
                "SGD model to see one.",
                model=analysis.name,
            )
            raise Problem(text)
        rows = _spread(digits.rows, _MOST_POINTS * len(planes))
        pixels = digits.pixels(rows.tolist())
        is_own = _gives_scores(planes, pixels, sample.model.scores_for(sample.positive, rows))
        folds = (
            _fold(plane[:-1], rows[own], pixels[own])
            for plane, own in zip(planes, is_own.T, strict=True)
        )
        return Hyperplane(digits, sample, planes, tuple(folds))

    def points(self, fold: Fold, rows: Ints) -> Points:
        sample = self.sample
        return Points(
            rows,
            sample.model.scores_for(sample.positive, rows),
            (self.digits.pixels(rows.tolist()) - fold.centre) @ fold.upward,
            sample.dataset.truth[rows] == sample.positive,
        )

    def breakdown(self, row: int) -> Breakdown:
        pixels = self.digits.pixels([row])
        score = self.sample.model.scores_for(self.sample.positive, np.array([row]))
        [gives_score] = _gives_scores(self.planes, pixels, score)
        if not gives_score.any():
            raise Problem(_("The model’s weights do not give this image’s score."))
        fold = int(gives_score.argmax())
        weights, bias = self.planes[fold, :-1], float(self.planes[fold, -1])
        return Breakdown(pixels.tobytes(), weights, pixels[0] * weights, bias, fold)


def cell_of_row(analysis: Analysis, row: int) -> str:
    sample = analysis.sample
    [is_flagged] = sample.is_flagged(analysis.threshold, np.array([row]))
    return cell_of(bool(analysis.dataset.truth[row] == sample.positive), bool(is_flagged))


def _spread(rows: Ints, most: int) -> Ints:
    """The same random few each time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _planes_behind(
    sample: OneVsRest, digits: Digits, candidates: Sequence[Hyperplanes]
) -> Hyperplanes | None:
    rows = _spread(digits.rows, _PROBES)
    pixels, scores = digits.pixels(rows.tolist()), sample.model.scores_for(sample.positive, rows)
    for planes in candidates:
        if _gives_scores(planes, pixels, scores).any(axis=1).all():
            return planes
    return None


def _fold(weights: Floats, rows: Ints, pixels: Pixels) -> Fold:
    length = float(np.linalg.norm(weights)) or 1.0
    centre = pixels.sum(axis=0) / max(len(rows), 1)
    return Fold(length, centre, _widest_direction(pixels - centre, weights / length), rows)


def _gives_scores(planes: Hyperplanes, pixels: Pixels, scores: Floats) -> Mask:
    """For each image and fold."""
    found = pixels @ planes[:, :-1].T + planes[:, -1]
    return np.asarray(np.isclose(found, scores[:, None], rtol=1e-6, atol=1e-6))


def _widest_direction(centred: Floats, normal: Floats) -> Floats:
    """The first principal component at right angles to a unit `normal`, by power iteration."""
    direction: Floats = np.ones(len(normal))
    for _step in range(20):
        direction = centred.T @ (centred @ direction)
        direction -= (direction @ normal) * normal
        direction /= np.linalg.norm(direction) or 1
    return direction
