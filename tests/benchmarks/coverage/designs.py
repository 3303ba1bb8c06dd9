"""The hard settings, and how a sample of each is drawn."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri

from engine.dataset.columns import Columns
from engine.dataset.dataset import Dataset, Sampling
from engine.dataset.model import Model
from tests.benchmarks.coverage.populations import Population

_WITHIN_CLUSTER = 0.6
"""The correlation of two scores from one cluster."""
_BETWEEN_MODELS = 0.7
_NO_COLUMNS = Columns(pl.DataFrame())


class Rows(NamedTuple):
    labels: np.ndarray
    noise: np.ndarray
    """One row for each model."""
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None

    def dataset(self, *scores, folds=None):
        models = tuple(
            Model(name, name, own) for name, own in zip("abcdefgh", scores, strict=False)
        )
        sampling = Sampling(self.weights, None, self.clusters)
        truth = self.labels.astype(np.int16)
        return Dataset(
            "simulated", "label", ("0", "1"), truth, "1", models, _NO_COLUMNS, sampling, folds=folds
        )


@dataclass(frozen=True)
class Design:
    name: str
    model: Population
    positives: int
    """Expected, before any rows are dropped by sampling. The number varies by chance."""
    prevalence: float
    sampling: str = "plain"

    @cached_property
    def weaker(self):
        return replace(self.model, auc=float(ndtr(0.75 * ndtri(self.model.auc))))

    def draw(self, random, models=2):
        size = round(self.positives / self.prevalence)
        if self.sampling in ("patients", "sites"):
            return self._clustered(random, size, models)
        labels, noise = random.random(size) < self.prevalence, _noise(random, size, models)
        if self.sampling == "plain":
            return Rows(labels, noise)
        if self.sampling == "fractional":
            return Rows(labels, noise, random.lognormal(0, 0.8, size))
        if self.sampling == "cents":
            # Low scores carry the large amounts. Weighted by them, the noise is standard again.
            amounts = 5000 * np.exp(random.normal(size=size) - 0.5 * noise[0])
            shifts = 0.5 * np.array([[1], *[[_BETWEEN_MODELS]] * (models - 1)])
            return Rows(labels, noise + shifts, amounts.round())
        if self.sampling == "by class":
            weights = np.where(labels, 1, 10) * random.choice([1.0, 4.0], size)
        else:  # every high score is checked, and one low score in five
            weights = np.where(self.model.scores(labels, noise[0]) > 1, 1.0, 5.0)
        kept = random.random(size) < 1 / weights
        return Rows(labels[kept], noise[:, kept], weights[kept])

    def _clustered(self, random, size, models):
        """A patient has ten rows of one class. Sites differ in size, and hold both classes."""
        if self.sampling == "patients":
            count = size // 10
            clusters = np.arange(count).repeat(10)
            labels = (random.random(count) < self.prevalence)[clusters]
        else:
            count = size // 30
            clusters = np.arange(count).repeat(random.geometric(1 / 30, count))
            shares = random.beta(5 * self.prevalence, 5 * (1 - self.prevalence), count)
            labels = random.random(len(clusters)) < shares[clusters]
        shared = _noise(random, count, models)[:, clusters]
        own = _noise(random, len(clusters), models)
        noise = _WITHIN_CLUSTER**0.5 * shared + (1 - _WITHIN_CLUSTER) ** 0.5 * own
        return Rows(labels, noise, None, clusters)


def _noise(random, size, models):
    first, *others = random.normal(size=(models, size))
    apart = (1 - _BETWEEN_MODELS**2) ** 0.5
    return np.array([first, *(_BETWEEN_MODELS * first + apart * own for own in others)])


DESIGNS = {
    design.name: design
    for design in (
        Design("10 positives", Population(0.85), 10, 0.1),
        Design("12 near 1", Population(0.985, 2), 12, 0.2),
        Design("weak", Population(0.6, 0.5), 30, 0.3),
        Design("wide near 1", Population(0.97, 2), 30, 0.2),
        Design("rare", Population(0.9, 0.5), 30, 0.02),
        Design("ratings", Population(0.85, 1.5, "ratings"), 40, 0.3),
        Design("votes", Population(0.99, 1, "votes"), 60, 0.1),
        Design("1,000 positives", Population(0.9, 2), 1000, 0.4),
        Design("patients", Population(0.85), 300, 0.5, "patients"),
        Design("sites", Population(0.9, 1.5), 540, 0.3, "sites"),
        Design("fractional", Population(0.95, 1.5), 60, 0.3, "fractional"),
        Design("by class", Population(0.85), 100, 0.02, "by class"),
        Design("by score", Population(0.85), 100, 0.1, "by score"),
        Design("few by score", Population(0.85), 35, 0.1, "by score"),
        Design("cents", Population(0.85), 200, 0.3, "cents"),
    )
}
