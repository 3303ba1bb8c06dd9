"""How often each interval of many classes holds the truth, and how often equals get a winner.

    python -m tests.benchmarks.class_coverage [samples [design ...]]

Rows are drawn from a known K x K table. A cluster is easy or hard as a whole, and mostly of one
class; a weighted sample keeps a wrong row four times as often as a right one. Three more designs
sample by the score: they keep one in ten of the sure rows, of the unsure ones, or of those that
are predicted to be of the first class.
"""

import sys
from collections import defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np

from engine.inference.class_cells import ClassCells
from engine.inference.class_intervals import accuracy_difference, class_intervals
from engine.inference.paired import PairedOutcomes, paired_outcome_codes
from engine.metrics.multiclass import Confusion
from engine.metrics.survey import Survey

SHARES = {
    "even": np.full(3, 1 / 3),
    "rare": np.array([0.8, 0.12, 0.05, 0.03]),
    "long tail": 1 / np.arange(1, 13) / (1 / np.arange(1, 13)).sum(),
    "many": np.full(60, 1 / 60),
}
SIZES = {"even": (30, 300), "rare": (60, 200, 1000), "long tail": (100, 600), "many": (400,)}
RECALLS = {"poor": (0.7, 0.15), "good": (0.9, 0.7), "near perfect": (0.99, 0.95)}
"""Of the first class and of the last."""
DESIGNS = ("independent", "clusters", "weights")
BY_SCORE = ("sure", "unsure", "first")
CLUSTER_SIZE, OVERSAMPLING, THINNING = 5, 4, 10
SURE_IF_RIGHT, SURE_IF_WRONG = 0.9, 0.3


class Setting(NamedTuple):
    shares: str
    rows: int
    recalls: str
    design: str


SETTINGS = [
    Setting(shares, *rest)
    for designs in (DESIGNS, BY_SCORE)
    for shares in SHARES
    for rest in product(SIZES[shares], RECALLS, designs)
]


def population(setting):
    """Mistakes go to the other classes in proportion to their sizes."""
    shares = SHARES[setting.shares]
    recalls = np.linspace(*RECALLS[setting.recalls], len(shares))
    wrong = shares * (1 - np.eye(len(shares)))
    wrong *= ((1 - recalls) / wrong.sum(axis=1))[:, None]
    return shares[:, None] * (np.diag(recalls) + wrong)


def true_figures(table):
    """Overall, and of each class."""
    true, predicted, hits = table.sum(axis=1), table.sum(axis=0), table.diagonal()
    each = {"precision": hits / predicted, "recall": hits / true}
    each["f1"] = 2 * hits / (true + predicted)
    excess = hits.sum() - true @ predicted
    overall = {
        "accuracy": hits.sum(),
        "kappa": excess / (1 - true @ predicted),
        "mcc": excess / np.sqrt((1 - true @ true) * (1 - predicted @ predicted)),
    }
    return overall | {f"weighted_{key}": each[key] @ true for key in ("precision", "f1")}, each


def thinned_shares(design, size):
    """For each cell, the share of its rows that are kept only once in `THINNING` times."""
    sure = np.where(np.eye(size), SURE_IF_RIGHT, SURE_IF_WRONG)
    first = np.tile(np.eye(size)[0], (size, 1))
    return {"sure": sure, "unsure": 1 - sure, "first": first}.get(design, np.zeros((size, size)))


def draw(setting, table, dice):
    """True classes, two equal models' predictions, and the survey that the rows come from."""
    size, rows = len(table), setting.rows
    is_clustered, is_weighted = setting.design == "clusters", setting.design == "weights"
    clusters = np.arange(rows) // CLUSTER_SIZE

    def luck():
        own = dice.random(rows)
        is_shared = is_clustered & (dice.random(rows) < 0.7)
        return np.where(is_shared, dice.random(rows)[clusters], own)

    def predictions(table):
        ends = (table / table.sum(axis=1, keepdims=True)).cumsum(axis=1)
        return (luck()[:, None] > ends[true, :-1]).sum(axis=1)

    thinned = thinned_shares(setting.design, size)
    left = 1 - thinned + thinned / THINNING
    kept = table * left * np.where(np.eye(size), 1, OVERSAMPLING if is_weighted else 1)
    true = (kept.sum(axis=1).cumsum() / kept.sum())[:-1].searchsorted(luck())
    a, b = predictions(kept), predictions(table)
    weights = np.where(a == true, float(OVERSAMPLING), 1.0) if is_weighted else None
    if setting.design in BY_SCORE:
        is_heavy = dice.random(rows) < (thinned / THINNING / left)[true, a]
        weights = np.where(is_heavy, float(THINNING), 1.0)
    return (
        true,
        a,
        b,
        Survey(a == true, np.zeros(rows), weights, clusters if is_clustered else None),
    )


def simulate(setting, samples, seed=0):
    """By figure, whether each interval that was shown held the truth, and its width."""
    dice, table = np.random.default_rng(seed), population(setting)
    (overall, each), found = true_figures(table), defaultdict(list)
    names, is_survey = tuple(map(str, range(len(table)))), setting.design != "independent"

    def note(key, bounds, truth):
        if bounds:
            found[key].append((bounds[0] <= truth <= bounds[1], bounds[1] - bounds[0]))

    for _ in range(samples):
        true, a, b, survey = draw(setting, table, dice)
        confusion = Confusion.of(names, true, a, {}, survey.weights)
        if is_survey:
            cells = ClassCells.of_survey(len(table), true, a, survey)
        else:
            cells = ClassCells.of_counts(confusion.matrix)
        intervals = class_intervals(confusion, cells, file_weights=survey.weights)
        # A macro average is over the classes that were drawn.
        macro = {f"macro_{key}": values[np.unique(true)].mean() for key, values in each.items()}
        for key, truth in (overall | macro).items():
            note(key, intervals.overall[key], truth)
        for key, truths in each.items():
            for bounds, truth in zip(intervals.of_each_class[key], truths, strict=True):
                note(f"class_{key}", bounds, truth)
        codes = paired_outcome_codes(a == true, b == true)
        counts = PairedOutcomes(*np.bincount(codes, survey.weights, 4).tolist())
        difference = accuracy_difference(counts, codes, survey if is_survey else None)
        note("accuracy_difference", difference.interval, 0)
    return {key: np.array(shown) for key, shown in found.items()}


def main(samples=600, *designs):
    samples, results = int(samples), defaultdict(list)
    chosen = [one for one in SETTINGS if one.design in (designs or DESIGNS + BY_SCORE)]
    for setting in chosen:
        seed = SETTINGS.index(setting)
        for key, shown in simulate(setting, samples, seed).items():
            if len(shown) >= samples / 4:  # with fewer, a share says little
                results[key].append((shown[:, 0].mean(), np.median(shown[:, 1]), setting))
    print(f"{len(chosen)} settings of {samples} samples")
    for key, found in results.items():
        coverages, widths, _settings = zip(*found, strict=True)
        print(
            f"{key:20} shown in {len(found)}, worst {min(coverages):.1%},",
            f"median {np.median(coverages):.1%}, median width {np.median(widths):.3f}",
        )
        for coverage, _width, setting in sorted(found):
            if coverage < 0.93:
                print(f"    {coverage:.1%}", *setting)


if __name__ == "__main__":
    main(*sys.argv[1:])
