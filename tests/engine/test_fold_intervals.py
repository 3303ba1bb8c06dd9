"""One model's intervals over folds, each of which had its own luck in training."""

from functools import partial

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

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


TRUTH, SCORE, HALF = IS_OF[:, 0], SCORES[:, 0], np.arange(2000) // 1000
BINARY = {"label": TRUTH, "score": SCORE}
MANY = {"label": CLASS} | {f"prob_{k}": SCORES[:, k] for k in range(3)}


def in_first_half(metric):
    return lambda half, *columns: metric(*(column[half == 0] for column in columns))


def first_slice(columns, fold=FOLD, **options):
    dataset = load(pl.DataFrame(columns | {"fold": fold, "half": np.array(["a", "b"])[HALF]}))
    return summarise(analyse(dataset, **options), by="half")["models"][0]["slices"][0]


def test_a_slice_of_each_task():
    part = first_slice(BINARY)
    for intervals, key, metric, output in (
        (part["intervals"], "recall", metrics.recall_score, SCORE >= 0.5),
        (part["intervals"], "roc_auc", metrics.roc_auc_score, SCORE),
        (part["calibration"]["intervals"], "brier", metrics.brier_score_loss, SCORE),
    ):
        expected = by_nadeau_and_bengio(in_first_half(metric), HALF, TRUTH, output)
        assert intervals[key] == approx(expected)
    accuracy = in_first_half(metrics.accuracy_score)
    expected = by_nadeau_and_bengio(accuracy, HALF, CLASS, SCORES.argmax(axis=1))
    assert first_slice(MANY)["intervals"]["accuracy"] == approx(expected)
    truth = IS_OF | (np.arange(2000) % 19 == 0)[:, None]
    labels = {f"true_{name}": truth[:, k] for k, name in enumerate("abc")}
    labels |= {f"score_{name}": SCORES[:, k] for k, name in enumerate("abc")}
    expected = by_nadeau_and_bengio(accuracy, HALF, truth, SCORES >= 0.5)
    assert first_slice(labels)["intervals"]["subset_accuracy"] == approx(expected)


def test_a_slice_that_only_straddles_two_of_many_folds_is_not_widened():
    straddling = first_slice(BINARY, np.where(HALF, FOLD, FOLD % 2))
    assert straddling["intervals"] == first_slice(BINARY, np.where(HALF, FOLD, 0))["intervals"]


@pytest.mark.parametrize("scale", [1, 100])
def test_calibration_and_net_benefit(scale):
    dataset = load(pl.DataFrame(BINARY | {"score": scale * SCORE, "fold": FOLD}), scales=(
        "percent" if scale == 100 else "probability",))  # fmt: skip
    model = summarise(dataset)["models"][0]
    intervals = model["calibration"]["intervals"]
    for key, oracle in ("brier", metrics.brier_score_loss), ("log_loss", metrics.log_loss):
        assert intervals[key] == approx(by_nadeau_and_bengio(oracle, TRUTH, SCORE))

    def slope(y, p):
        return LogisticRegression(C=1e9).fit(special.logit(p)[:, None], y).coef_.item()

    # The folds' influences stand in for their own fits, to the first order.
    refitted = by_nadeau_and_bengio(slope, TRUTH, SCORE, highest=None)
    assert intervals["slope"] == approx(refitted, abs=0.1 * np.ptp(refitted))
    [point] = (point for point in model["decision_curve"] if point["risk"] == 0.5)
    expected = by_nadeau_and_bengio(lambda y, p: np.mean((p >= 0.5) * (2 * y - 1)), TRUTH, SCORE)
    assert point["interval"] == approx(expected)


def test_recalibrated_probabilities():
    def brier_width(fold):
        dataset = load(pl.DataFrame(BINARY | {"fold": fold, "half": np.array(["a", "b"])[HALF]}))
        model = summarise(analyse(dataset, calibrate="platt"), by="half")["models"][0]
        parts = model, model["slices"][0]
        return np.array([np.ptp(part["calibration"]["intervals"]["brier"]) for part in parts])

    assert (brier_width(FOLD) > 1.5 * brier_width(np.arange(2000) // 5 % 5)).all()


def test_a_cost_by_row_and_a_bands_zones():
    amounts = 1.0 + np.arange(2000) % 7
    dataset = load(pl.DataFrame(BINARY | {"amount": amounts, "fold": FOLD}), scores=("score",))
    analysis = analyse(dataset, conditions=Conditions(cost_fn="amount"), rule_out=0.2, rule_in=0.5)
    model = summarise(analysis)["models"][0]
    losses = np.where(TRUTH, amounts * (SCORE < 0.5), SCORE >= 0.5)
    assert model["intervals"]["cost"] == approx(by_nadeau_and_bengio(np.mean, losses, highest=None))
    cleared = by_nadeau_and_bengio(np.mean, SCORE < 0.2)
    assert model["band"]["cleared"]["intervals"]["share"] == approx(cleared)


def test_the_losses_and_abstention_of_many_classes():
    model = model_of(MANY, abstain_under=0.6)
    expected = by_nadeau_and_bengio(metrics.log_loss, CLASS, SCORES, highest=None)
    assert model["calibration"]["intervals"]["log_loss"] == approx(expected)
    kept = by_nadeau_and_bengio(np.mean, SCORES.max(axis=1) >= 0.6)
    assert model["abstention"]["intervals"]["coverage"] == approx(kept)
