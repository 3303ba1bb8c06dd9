"""A linear model's score taken apart: pixels times weights, plus a bias."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...analysis.analysis import Analysis
from ...analysis.one_vs_rest import OneVsRest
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
    """The terms of one image's score."""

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
        """Return the total, the bias and the score, rounded so that they still add up."""
        bias, score = round(self.bias, 2), round(self.score, 2)
        return round(score - bias, 2), bias, score


class Points(NamedTuple):
    rows: Ints
    scores: Floats
    heights: Floats
    is_positive: Mask


@dataclass(frozen=True, eq=False)
class Projection:
    """The projection in which one fold's hyperplane is a line, with some rows that it scored."""

    length: float
    """The norm of the weights. A score over this is a signed distance."""
    centre: Floats
    upward: Floats
    """A unit vector along the hyperplane: the one in which the images differ most."""
    rows: Ints


@dataclass(frozen=True, eq=False)
class Hyperplane:
    """A linear model's hyperplane, or with cross-validation one for each fold."""

    digits: Digits
    sample: OneVsRest
    planes: Hyperplanes
    folds: tuple[Projection, ...]

    @staticmethod
    def of(analysis: Analysis, digits: Digits, tables: Iterable[Path] = ()) -> "Hyperplane":
        """Find the weights that give the model's scores. They may be saved beside `tables`."""
        sample = analysis.sample
        planes = _matching_planes(sample, digits, hyperplanes.known(tables))
        if planes is None:
            text = _(
                "Limen has no weights that give the scores of {model}. A forest has no "
                "hyperplane, and a file of predictions holds no weights. Choose or train an "
                "SGD model to see one.",
                model=analysis.name,
            )
            raise Problem(text)
        rows = _subsample(digits.rows, _MOST_POINTS * len(planes))
        pixels = digits.pixels(rows.tolist())
        is_in_fold = _gives_scores(planes, pixels, sample.model.scores_for(sample.positive, rows))
        folds = (
            _projection(plane[:-1], rows[members], pixels[members])
            for plane, members in zip(planes, is_in_fold.T, strict=True)
        )
        return Hyperplane(digits, sample, planes, tuple(folds))

    def points(self, fold: Projection, rows: Ints) -> Points:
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


def _subsample(rows: Ints, most: int) -> Ints:
    """Return at most `most` of the rows, drawn at random but the same each time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _matching_planes(
    sample: OneVsRest, digits: Digits, candidates: Sequence[Hyperplanes]
) -> Hyperplanes | None:
    """Return the candidate that reproduces the model's scores on a few images, if any does."""
    rows = _subsample(digits.rows, _PROBES)
    pixels, scores = digits.pixels(rows.tolist()), sample.model.scores_for(sample.positive, rows)
    for planes in candidates:
        if _gives_scores(planes, pixels, scores).any(axis=1).all():
            return planes
    return None


def _projection(weights: Floats, rows: Ints, pixels: Pixels) -> Projection:
    length = float(np.linalg.norm(weights)) or 1.0
    centre = pixels.sum(axis=0) / max(len(rows), 1)
    return Projection(length, centre, _widest_direction(pixels - centre, weights / length), rows)


def _gives_scores(planes: Hyperplanes, pixels: Pixels, scores: Floats) -> Mask:
    """Return whether each fold's weights reproduce each image's score, shaped (images, folds)."""
    products = pixels @ planes[:, :-1].T + planes[:, -1]
    return np.asarray(np.isclose(products, scores[:, None], rtol=1e-6, atol=1e-6))


def _widest_direction(centred: Floats, normal: Floats) -> Floats:
    """Return the first principal component orthogonal to a unit `normal`, by power iteration."""
    direction: Floats = np.ones(len(normal))
    for _step in range(20):
        direction = centred.T @ (centred @ direction)
        direction -= (direction @ normal) * normal
        direction /= np.linalg.norm(direction) or 1
    return direction
