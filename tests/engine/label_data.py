"""Made-up predictions with several labels to a row."""

import numpy as np
import polars as pl

from engine.dataset.columns import Columns
from engine.dataset.dataset import Dataset
from engine.dataset.model import Model
from engine.metrics.scales import ScoreScale


def draw(rows=400, labels=4, seed=0):
    """The truth and the probabilities, each of shape (rows, labels)."""
    random = np.random.default_rng(seed)
    truth = random.random((rows, labels)) < np.linspace(0.4, 0.1, labels)
    margins = random.normal(size=(rows, labels)) + 1.5 * truth - 1
    return truth.astype(np.int8), (1 / (1 + np.exp(-margins))).round(3)


def dataset_of(truth, *scores, **design):
    names = tuple(f"tag{place}" for place in range(truth.shape[1]))
    models = tuple(
        Model(f"m{at}", f"m{at}", by_class=dict(enumerate(own.T)), scale=ScoreScale.PROBABILITY)
        for at, own in enumerate(scores)
    )
    columns = Columns(pl.DataFrame({"half": np.arange(len(truth)) % 2}))
    return Dataset("tags", "tags", names, truth, None, models, columns, **design)


def columns_of(truth, scores):
    """A pair for each label."""
    names = [f"tag{place}" for place in range(truth.shape[1])]
    return {f"{name}_true": own for name, own in zip(names, truth.T, strict=True)} | {
        f"{name}_prob": own for name, own in zip(names, scores.T, strict=True)
    }
