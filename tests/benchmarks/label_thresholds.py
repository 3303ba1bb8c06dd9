"""A best-F1 threshold for each of 100 labels on 100,000 rows, beside a scikit-learn loop.

python -m tests.benchmarks labels
"""

import time

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

from engine.analysis.analysis import Analysis
from engine.analysis.settings import Settings
from engine.decisions.rules import Rule
from tests.engine.label_data import dataset_of

ROWS, LABELS = 100_000, 100
DESIGNS = {"1% to 10% positive": (0.01, 0.1), "10% to 50% positive": (0.1, 0.5)}


def draw(rarest, commonest):
    """With each label's rows together in memory, for both sides, as a table's columns are."""
    dice = np.random.default_rng(0)
    truth = dice.random((LABELS, ROWS)) < np.linspace(rarest, commonest, LABELS)[:, None]
    scores = 1 / (1 + np.exp(2 - 2 * truth - dice.normal(size=truth.shape)))
    return truth.astype(np.int8).T, scores.T


def by_limen(truth, scores, with_areas=False):
    dataset = dataset_of(truth, scores)
    analysis = Analysis.of(dataset, Settings.initial(dataset).with_rule(Rule("f1")))
    for place in range(LABELS if with_areas else 0):
        ranking = analysis.evaluation.sample_of(0, place).ranking
        _areas = ranking.roc_auc, ranking.average_precision
    return [analysis.of_label(name).counts.f1 for name in dataset.classes]


def by_curves(truth, scores):
    best = []
    for own, scored in zip(truth.T, scores.T, strict=True):
        precision, recall, _thresholds = precision_recall_curve(own, scored)
        best.append((2 * precision * recall / np.maximum(precision + recall, 1e-300)).max())
    return best


def by_curves_and_areas(truth, scores):
    for own, scored in zip(truth.T, scores.T, strict=True):
        roc_auc_score(own, scored), average_precision_score(own, scored)
    return by_curves(truth, scores)


def timed(work, *data, turns):
    """The least processor time, in seconds, and the result."""
    times = []
    for _ in range(turns):
        start = time.process_time()
        result = work(*data)
        times.append(time.process_time() - start)
    return min(times), result


def best_f1(_folder):
    for design, shares in DESIGNS.items():
        data = draw(*shares)
        for name, work in ("thresholds", by_curves), ("thresholds and areas", by_curves_and_areas):
            ours, found = timed(by_limen, *data, work is by_curves_and_areas, turns=3)
            theirs, wanted = timed(work, *data, turns=1)
            np.testing.assert_allclose(found, wanted)
            print(
                f"{design}, {name}: Limen {ours:.2f} s, scikit-learn {theirs:.2f} s, "
                f"{theirs / ours:.1f} times as long"
            )
