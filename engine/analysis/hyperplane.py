"""A linear model's score taken apart: pixels times weights, plus a bias."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Mask
from ..base.errors import Problem
from ..base.translation import _
from ..metrics.counts import cell_of
from ..training import hyperplanes
from ..training.datasets import Pixels
from ..training.hyperplanes import Hyperplanes
from .analysis import Analysis
from .digits import Digits
from .evaluation import Sample

_MOST_POINTS = 2000
_PROBES = 50


class SignedImage(NamedTuple):
    """Opacities from 0 to 255, of what raises the score and of what lowers it."""

    raising: bytes
    lowering: bytes

    @staticmethod
    def of(values: Floats) -> "SignedImage":
        levels = np.rint(255 * values / (np.abs(values).max() or 1))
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
        decimals = 1 if max(abs(self.total), abs(self.bias)) >= 100 else 3
        bias, score = round(self.bias, decimals), round(self.score, decimals)
        return round(score - bias, decimals), bias, score


class Points(NamedTuple):
    rows: Ints
    scores: Floats
    heights: Floats
    is_positive: Mask


@dataclass(frozen=True, eq=False)
class Hyperplane:
    digits: Digits
    sample: Sample
    planes: Hyperplanes
    upward: Floats
    """A unit vector along the hyperplane: the one in which the images differ most."""
    centre: Floats

    @staticmethod
    def of(analysis: Analysis, digits: Digits) -> "Hyperplane":
        sample, rows = analysis.sample, _spread(digits.rows, _MOST_POINTS)
        pixels = digits.pixels(rows.tolist())
        planes = _planes_behind(pixels, sample.model.scores_for(sample.positive, rows))
        if planes is None:
            text = _(
                "Limen has no weights that give the scores of {model}. A forest has no "
                "hyperplane, and a file of predictions holds no weights. Choose or train an "
                "SGD model to see one.",
                model=analysis.name,
            )
            raise Problem(text)
        centre = pixels.mean(axis=0)
        upward = _widest_direction(pixels - centre, planes[:, :-1].mean(axis=0))
        return Hyperplane(digits, sample, planes, upward, centre)

    @property
    def folds(self) -> int:
        return len(self.planes)

    @property
    def length(self) -> float:
        """Of the weights: a score over this is a distance.

        Folds share the mean of theirs, or one threshold would be a line for each of them.
        """
        return float(np.linalg.norm(self.planes[:, :-1], axis=1).mean()) or 1.0

    def points(self, rows: Ints | None = None) -> Points:
        """Those rows, or by default as many as a scatter has room for."""
        rows = _spread(self.digits.rows, _MOST_POINTS) if rows is None else rows
        sample = self.sample
        return Points(
            rows,
            sample.model.scores_for(sample.positive, rows),
            (self.digits.pixels(rows.tolist()) - self.centre) @ self.upward,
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


def planes_of(analysis: Analysis, digits: Digits, positive: int) -> Hyperplanes | None:
    """Those behind the model's scores for any one class."""
    rows = _spread(digits.rows, _PROBES)
    scores = analysis.sample.model.scores_for(positive, rows)
    return _planes_behind(digits.pixels(rows.tolist()), scores)


def _spread(rows: Ints, most: int) -> Ints:
    """The same random few each time."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _planes_behind(pixels: Pixels, scores: Floats) -> Hyperplanes | None:
    probes = _spread(np.arange(len(scores)), _PROBES)
    for planes in hyperplanes.known():
        if _gives_scores(planes, pixels[probes], scores[probes]).any(axis=1).all():
            return planes
    return None


def _gives_scores(planes: Hyperplanes, pixels: Pixels, scores: Floats) -> Mask:
    """For each image and fold."""
    found = pixels @ planes[:, :-1].T + planes[:, -1]
    return np.asarray(np.isclose(found, scores[:, None], rtol=1e-6, atol=1e-6))


def _widest_direction(centred: Floats, normal: Floats) -> Floats:
    """The first principal component at right angles to `normal`, by power iteration."""
    normal = normal / (np.linalg.norm(normal) or 1)
    direction: Floats = np.ones(len(normal))
    for _step in range(20):
        direction = centred.T @ (centred @ direction)
        direction -= (direction @ normal) * normal
        direction /= np.linalg.norm(direction) or 1
    return direction
