"""How well one model's intervals hold over folds: `python -m tests.benchmarks.fold_coverage`."""

import sys

import numpy as np
import polars as pl
from scipy.special import softmax

from engine import analyse, load
from engine.evaluators.tasks import evaluator_of

ROWS, FEATURES, FOLDS, SIGNAL = 150, 30, 5, 0.8
TASKS = {
    "two classes": (2, ["accuracy", "f1", "mcc", "lr_positive", "ks", "eer"]),
    "three classes": (3, ["accuracy", "kappa", "macro_f1", "macro_roc_auc", "micro_roc_auc"]),
    "three labels": (3, ["subset_accuracy", "macro_f1", "macro_roc_auc"]),
}


def draw(rows, classes, dice):
    truth = dice.integers(0, classes, rows)
    return dice.normal(size=(rows, FEATURES)) + SIGNAL * np.eye(FEATURES)[truth], truth


def nearest_mean(features, truth, unseen):
    means = np.array([features[truth == k].mean(axis=0) for k in np.unique(truth)])
    return softmax(unseen @ means.T - (means**2).sum(axis=1) / 2, axis=1)


def estimates(task, truth, scores, **design):
    columns, options = {"label": truth, "score": scores[:, 1]}, {}
    if task == "three classes":
        columns = {"label": truth} | {f"prob_{k}": scores[:, k] for k in range(3)}
    elif task == "three labels":
        columns = {f"true_{name}": 1 * (truth == k) for k, name in enumerate("abc")}
        columns |= {f"score_{name}": scores[:, k] for k, name in enumerate("abc")}
        options = {"labels_per_row": "several"}
    found = evaluator_of(analyse(load(pl.DataFrame(columns | design), **options))).estimates()
    return [found[key] for key in TASKS[task][1]]


def true_values(task, dice):
    """What the learner achieves on new rows, on average over its training sets."""
    classes, values = TASKS[task][0], []
    for _ in range(100):
        unseen, truth = draw(2000, classes, dice)
        scores = nearest_mean(*draw(ROWS - ROWS // FOLDS, classes, dice), unseen)
        values.append([estimate.value for estimate in estimates(task, truth, scores)])
    return np.mean(values, axis=0)


def intervals(task, dice):
    """Each metric's interval over the folds, and as if the rows were independent."""
    (features, truth), fold = draw(ROWS, TASKS[task][0], dice), np.arange(ROWS) % FOLDS
    scores = np.empty((ROWS, TASKS[task][0]))
    for held in (fold == k for k in range(FOLDS)):
        scores[held] = nearest_mean(features[~held], truth[~held], features[held])
    both = estimates(task, truth, scores, fold=fold), estimates(task, truth, scores)
    return [[estimate.interval for estimate in found] for found in both]


def main(samples=300):
    dice = np.random.default_rng(0)
    for task, (_classes, keys) in TASKS.items():
        truths = true_values(task, dice)
        low, high = np.moveaxis([intervals(task, dice) for _ in range(int(samples))], -1, 0)
        held, width = ((low <= truths) & (truths <= high)).mean(axis=0), np.median(high - low, 0)
        for index, key in enumerate(keys):
            cells = (f"{held[way, index]:.1%}, {width[way, index]:.2f}" for way in (0, 1))
            print(f"{task:14} {key:16}", " against pooled ".join(cells), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
