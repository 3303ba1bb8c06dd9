"""One seeded sample, the tables that are made of it, and what its figures must be."""

import numpy as np
import polars as pl
from pytest import approx
from sklearn.metrics import f1_score, roc_auc_score

from tests.oracle import delong_variance, placements, recount

ROWS = 120
RANDOM = np.random.default_rng(0)
IDS = np.arange(ROWS)
LABELS = RANDOM.integers(0, 2, ROWS)
FOLDS, OTHER_FOLDS = (RANDOM.permutation(IDS % 4) + 1 for _ in range(2))
SPLITS = RANDOM.choice(["train", "valid", "test"], ROWS)
IS_TEST = SPLITS == "test"
SITES = RANDOM.choice(["north", "south"], ROWS)
AGES = RANDOM.integers(20, 90, ROWS)
KEPT = RANDOM.random(2 * ROWS) > 0.1
"""Of the rows of two models, those that are not missing."""


def scores(seed, skill=1.0):
    noise = np.random.default_rng(seed).normal(size=ROWS)
    return (1 / (1 + np.exp(-noise - skill * (2 * LABELS - 1)))).round(4)


WEAK, STRONG = scores(1, 0.2), scores(2, 1.5)
BOTH = {"A": WEAK, "B": STRONG}


def table(score=WEAK, **columns):
    return pl.DataFrame({"label": LABELS, "score": score, **columns})


def stacked(**columns):
    return pl.concat(table(score, model=name, **columns) for name, score in BOTH.items())


def interleaved(**columns):
    return stacked(at=IDS, **columns).sort("at", "model").drop("at")


def shuffled(frame):
    return frame.sample(fraction=1, shuffle=True, seed=1)


def picked(*values):
    return np.random.default_rng(5).choice(values, ROWS)


def auc(score, rows=IDS):
    return approx(roc_auc_score(LABELS[rows], score[rows]))


def aucs(found):
    return {model["name"]: model["roc_auc"] for model in found["models"]}


def cells(model):
    return {cell: model[cell] for cell in ("tp", "fp", "fn", "tn")}


def assert_paired(found, rows=IDS):
    """DeLong's interval and who is right hold only if each row met its own partner."""
    [pair] = found["comparisons"]
    weak, strong = (placements(LABELS[rows] == 1, one[rows]) for one in (WEAK, STRONG))
    error = delong_variance(weak[0] - strong[0], weak[1] - strong[1]) ** 0.5
    low, high = pair["delong_interval"]
    assert pair["rows"] == len(LABELS[rows])
    if found["cluster"] is None:
        assert (high - low) / 2 == approx(1.959964 * error)
    a, b = (
        (scores[rows] >= model["threshold"]) == LABELS[rows]
        for scores, model in zip((WEAK, STRONG), found["models"], strict=True)
    )
    assert sorted((pair["only_a"], pair["only_b"])) == sorted((sum(a & ~b), sum(b & ~a)))


def assert_best_f1(model, fitted, judged, score=WEAK):
    def f1(cut):
        return f1_score(LABELS[fitted], score[fitted] >= cut)

    assert f1(model["threshold"]) == approx(max(map(f1, score[fitted])))
    assert cells(model) == recount(LABELS[judged] == 1, score[judged], model["threshold"])
