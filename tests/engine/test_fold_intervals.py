"""One model's intervals over folds, each of which had its own luck in training."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import special, stats
from sklearn import metrics

from engine import Conditions, analyse, load, summarise

DICE = np.random.default_rng(0)
FOLD = np.arange(2000) % 5
SKILL = np.array([1.0, 1.3, 1.6, 1.9, 2.2])[FOLD, None]
CLASS = DICE.integers(0, 3, 2000)
IS_OF = np.eye(3, dtype=int)[CLASS]
SCORES = special.softmax(SKILL * IS_OF + DICE.normal(size=IS_OF.shape), axis=1)


def by_nadeau_and_bengio(metric, *columns, highest=1):
    by_fold = [metric(*(column[fold == FOLD] for column in columns)) for fold in range(5)]
    error = np.std(by_fold, ddof=1) * (1 / 5 + 1 / 4) ** 0.5
    return np.array(stats.t.interval(0.95, 4, metric(*columns), error)).clip(max=highest)


def model_of(columns, **options):
    dataset = load(pl.DataFrame(columns | {"fold": FOLD}))
    return summarise(analyse(dataset, **options))["models"][0]


def test_the_metrics_of_two_classes():
    truth, scores = IS_OF[:, 0], SCORES[:, 0]
    model = model_of({"label": truth, "score": scores}, conditions=Conditions(cost_fn=3))
    oracles = {
        "accuracy": metrics.accuracy_score,
        "recall": metrics.recall_score,
        "mcc": metrics.matthews_corrcoef,
        "cost": lambda y, flagged: np.mean(np.where(y, 3 * ~flagged, flagged)),
    }
    for key, oracle in oracles.items():
        assert model["intervals"][key] == approx(by_nadeau_and_bengio(oracle, truth, scores >= 0.5))

    def log_ratio(y, flagged):
        return np.log(flagged[y == 1].mean() / flagged[y == 0].mean())

    def ks(y, scores):
        return stats.ks_2samp(scores[y == 1], scores[y == 0]).statistic

    log_ends = by_nadeau_and_bengio(log_ratio, truth, scores >= 0.5, highest=None)
    assert model["intervals"]["lr_positive"] == approx(np.exp(log_ends))
    assert model["intervals"]["ks"] == approx(by_nadeau_and_bengio(ks, truth, scores))


@pytest.mark.parametrize("average", ["macro", "micro"])
def test_the_averages_of_many_classes_and_each_class(average):
    model = model_of({"label": CLASS} | {f"prob_{k}": SCORES[:, k] for k in range(3)})
    f1, area = (partial(f, average=average) for f in (metrics.f1_score, metrics.roc_auc_score))
    intervals, top = model["intervals"], SCORES.argmax(axis=1)
    assert intervals[f"{average}_f1"] == approx(by_nadeau_and_bengio(f1, CLASS, top))
    ends = by_nadeau_and_bengio(area, IS_OF, SCORES)
    assert intervals[f"{average}_roc_auc"] == approx(ends)
    recall = by_nadeau_and_bengio(metrics.recall_score, CLASS == 1, top == 1)
    assert model["per_class"][1]["intervals"]["recall"] == approx(recall)


def test_the_averages_of_several_labels():
    truth = IS_OF | (DICE.random(IS_OF.shape) < 0.05)
    columns = {f"true_{name}": truth[:, k] for k, name in enumerate("abc")}
    model = model_of(columns | {f"score_{name}": SCORES[:, k] for k, name in enumerate("abc")})
    expected = by_nadeau_and_bengio(
        partial(metrics.f1_score, average="macro"), truth, SCORES >= 0.5
    )
    assert model["intervals"]["macro_f1"] == approx(expected)
