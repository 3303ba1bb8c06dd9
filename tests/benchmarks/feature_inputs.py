"""A file of each kind for the table of features, with columns to slice by, cost and combine."""

import numpy as np
import polars as pl
from scipy.special import expit, softmax

KINDS = {
    "small": "2,000 rows",
    "large": "1M rows",
    "models": "20 models",
    "clusters": "5,000 clusters",
    "classes": "100 classes",
    "labels": "100 labels",
}
BINARY = "small", "large", "models", "clusters"


def class_outputs(random, rows, classes):
    """The truth, and the probabilities of a model that is too sure of itself."""
    truth, logits = random.integers(0, classes, rows), random.normal(size=(classes, rows))
    logits[truth, np.arange(rows)] += 4
    shares = softmax(2 * logits, axis=0).astype(np.float32)
    names = pl.Series([f"c{index}" for index in range(classes)])
    return {"label": names.gather(truth)}, dict(zip("prob_" + names, shares, strict=True))


def _label_outputs(random, rows):
    truths = random.random((100, rows)) < np.linspace(0.02, 0.3, 100)[:, None]
    scores = expit(2.5 * truths - 2.5 + random.normal(size=truths.shape)).astype(np.float32)
    return (
        {f"tag{index}_true": truth.astype(np.int8) for index, truth in enumerate(truths)},
        {f"tag{index}_score": column for index, column in enumerate(scores)},
    )


def _binary_outputs(random, rows, models):
    truth = random.random(rows) < 0.2
    logits = 2.5 * truth - 2.5 + random.normal(size=rows) + random.normal(size=(models, rows)) / 2
    scores = {f"m{index}_score": column for index, column in enumerate(expit(logits), 2)}
    return {"label": truth.astype(np.int8)}, scores


def write_input(kind, folder):
    """Write `all.csv`, and `few.csv`, in which only every fifth row has its truth."""
    random, rows = np.random.default_rng(7), {"small": 2_000, "large": 1_000_000}.get(kind, 20_000)
    if kind == "classes":
        truths, scores = class_outputs(random, rows, 100)
    elif kind == "labels":
        truths, scores = _label_outputs(random, rows)
    else:
        truths, scores = _binary_outputs(random, rows, 20 if kind == "models" else 1)
    others = {
        "site": pl.Series(["north", "south", "east", "west"]).gather(random.integers(0, 4, rows)),
        "age": random.integers(18, 90, rows),
        "amount": random.lognormal(3, 1, rows).round(2),
        "day": np.datetime64("2025-01-01") + random.integers(0, 365, rows),
    }
    if kind == "clusters":
        others["patient_id"] = patients = np.arange(rows) // 4
        truths["label"] = truths["label"][patients * 4] | truths["label"]
    table = pl.DataFrame(truths | scores | others)
    table.write_csv(folder / "all.csv")
    is_labelled = pl.int_range(pl.len()) % 5 == 0
    table.with_columns(pl.when(is_labelled).then(pl.col(*truths))).write_csv(folder / "few.csv")
