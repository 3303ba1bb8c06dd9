"""How often the intervals of many classes' ROC AUCs, top-k and quadratic kappa hold the truth.

    python -m tests.benchmarks.rank_coverage [samples]

Scores are a softmax of noise and of a signal that spills on to neighbouring classes, as with
grades. Each interval's width is compared with the Wald interval's at the true standard deviation,
which is what the standard delta method or bootstrap aims at.
"""

import sys
from collections import defaultdict
from itertools import product

import numpy as np
from scipy.special import softmax
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from engine.inference.class_cells import ClassCells
from engine.inference.class_intervals import class_intervals
from engine.inference.class_ranks import area_intervals, micro_area_interval, top_k_intervals
from engine.metrics.multiclass import Confusion
from engine.metrics.ranking import survey_of_rows

SHAPES = {
    "4 even, 40 rows": (np.full(4, 1 / 4), 40),
    "4 with rare, 200 rows": (np.array([0.75, 0.15, 0.06, 0.04]), 200),
    "8 even, 400 rows": (np.full(8, 1 / 8), 400),
}
SIGNALS = 1.0, 4.0
DESIGNS = "independent", "tied", "clusters", "weights"
CLUSTER_SIZE, THINNING, POPULATION = 5, 4, 200_000


def draw(shares, rows, signal, design, dice):
    """True classes and scores. A cluster shares its noise, and most of its classes."""
    size, clusters = len(shares), np.arange(rows) // CLUSTER_SIZE
    truth, noise = dice.choice(size, rows, p=shares), dice.normal(size=(rows, size))
    if design == "clusters":
        truth = np.where(dice.random(rows) < 0.7, truth[clusters * CLUSTER_SIZE], truth)
        noise = 0.6 * noise + 0.8 * dice.normal(size=(rows, size))[clusters]
    scores = softmax(noise + signal * 0.3 ** abs(truth[:, None] - np.arange(size)), 1)
    return truth, (scores * 5).round() if design == "tied" else scores


def true_values(truth, scores, dice):
    size = scores.shape[1]
    areas = np.array([roc_auc_score(truth == k, scores[:, k]) for k in range(size)])
    by_lot = np.lexsort((dice.random(scores.shape), -scores))
    return areas, {
        "macro_roc_auc": areas.mean(),
        "weighted_roc_auc": areas[truth].mean(),
        "micro_roc_auc": roc_auc_score(np.eye(size)[truth].ravel(), scores.ravel()),
        "quadratic_kappa": cohen_kappa_score(truth, scores.argmax(1), weights="quadratic"),
        **{f"top_{k}_accuracy": (by_lot[:, :k] == truth[:, None]).sum(1).mean() for k in (2, 3)},
    }


def sample(shares, rows, signal, design, dice):
    """With weights, the rows that the model is unsure of are drawn more thinly."""
    truth, scores = draw(shares, rows * THINNING, signal, design, dice)
    is_heavy = (design == "weights") & (scores.max(1) < np.quantile(scores.max(1), 0.5))
    kept = np.flatnonzero(~is_heavy | (dice.random(len(truth)) < 1 / THINNING))[:rows]
    weights = np.where(is_heavy[kept], THINNING, 1.0) if design == "weights" else None
    clusters = kept // CLUSTER_SIZE if design == "clusters" else None
    return truth[kept], scores[kept], survey_of_rows(rows, weights, clusters)


def estimates(truth, scores, rows):
    """Each metric's value and interval, and then those of each class's ROC AUC."""
    size, by_class = scores.shape[1], dict(enumerate(scores.T))
    names, predicted = tuple(map(str, range(size))), scores.argmax(1)
    confusion = Confusion.of(names, truth, predicted, by_class, rows.weights)
    if rows.weights is None and rows.clusters is None:
        cells = ClassCells.of_counts(confusion.matrix)
    else:
        cells = ClassCells.of_survey(size, truth, predicted, rows)
    intervals, of_each_class = area_intervals(confusion, truth, by_class, rows)
    intervals |= top_k_intervals(confusion, rows) | class_intervals(confusion, cells).overall
    area = confusion.pooled_areas["roc_auc"]
    intervals["micro_roc_auc"] = micro_area_interval(area, truth, by_class, rows)
    overall = {key: (value, intervals.get(key)) for key, value in confusion.metrics().items()}
    return overall, zip(confusion.areas["roc_auc"], of_each_class, strict=True)


def simulate(shape, signal, design, samples, seed=0):
    """By metric, a row for each interval shown: whether it held, its width, and the error."""
    dice, (shares, rows), shown = np.random.default_rng(seed), SHAPES[shape], defaultdict(list)
    areas, truths = true_values(*draw(shares, POPULATION, signal, design, dice), dice)
    for _ in range(samples):
        overall, of_each_class = estimates(*sample(shares, rows, signal, design, dice))
        trials = [(key, overall[key], truth) for key, truth in truths.items()]
        trials += [("class_roc_auc", *pair) for pair in zip(of_each_class, areas, strict=True)]
        for key, (value, ends), truth in trials:
            if ends:
                shown[key].append((ends[0] <= truth <= ends[1], ends[1] - ends[0], value - truth))
    return {key: np.array(rows) for key, rows in shown.items()}


def main(samples=300):
    results = defaultdict(list)
    for seed, setting in enumerate(product(SHAPES, SIGNALS, DESIGNS)):
        for key, shown in simulate(*setting, int(samples), seed).items():
            if len(shown) >= int(samples) / 4:  # with fewer, a share says little
                held, widths, errors = shown.T
                results[key].append((held.mean(), widths.mean(), 3.92 * errors.std(), setting))
    for key, rows in results.items():
        coverages, widths, wald, _settings = zip(*rows, strict=True)
        print(
            f"{key:18} shown in {len(rows)}, worst {min(coverages):.1%} in {min(rows)[3]},",
            f"median {np.median(coverages):.1%}, width {np.median(widths):.3f}",
            f"against {np.median(wald):.3f}",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
