"""A class with its confidence abstains and is calibrated as the scores that it came from are."""

import numpy as np
import polars as pl
import pytest
from limen.engine import analyse, load
from pytest import approx
from scipy.special import softmax

from engine import apply

RANDOM = np.random.default_rng(0)
CLASSES = np.array(["cat", "dog", "owl"])
TRUTH = RANDOM.integers(0, 3, 300)
SHARES = softmax(1.5 * np.eye(3)[TRUTH] + RANDOM.normal(size=(300, 3)), axis=1)
EVERY_SCORE = pl.DataFrame(
    {"label": CLASSES[TRUTH]} | {f"prob_{name}": SHARES[:, k] for k, name in enumerate(CLASSES)}
)
TOP_ONLY = pl.DataFrame(
    {"label": CLASSES[TRUTH], "prediction": CLASSES[SHARES.argmax(1)], "confidence": SHARES.max(1)}
)


@pytest.mark.parametrize("limit", ["0.6", "error<=0.15", "coverage>=0.5"])
def test_it_gives_the_same_abstention_and_calibration(limit, report, file):
    [top] = report(file(TOP_ONLY), "--abstain-under", limit)["models"]
    [full] = report(file(EVERY_SCORE), "--abstain-under", limit)["models"]
    assert top["abstention"] == full["abstention"]
    for key in "ece", "slope", "intercept":
        assert top["calibration"][key] == approx(full["calibration"][key])
    assert (top["brier"], top["calibration"]["log_loss"], top["macro_roc_auc"]) == (None,) * 3


def test_it_is_saved(study, file):
    [model] = study(file(TOP_ONLY), "--abstain-under", "0.6")["models"]
    assert model["abstention"]["coverage"] == approx(np.mean(SHARES.max(1) >= 0.6))


def test_percentages_and_ratings_keep_their_units(report, refusal, file):
    percent, rating = (
        file(TOP_ONLY.with_columns(pl.col("confidence") * k), f"{k}.csv") for k in (100, 5)
    )
    kept = (SHARES.max(1) >= 0.6).sum()
    [model] = report(percent, "--abstain-under", 60)["models"]
    assert model["abstention"]["kept"] == kept
    assert model["ece"] == approx(report(file(TOP_ONLY))["models"][0]["ece"])
    [model] = report(rating, "--abstain-under", 3)["models"]
    assert (model["abstention"]["kept"], model["ece"]) == (kept, None)
    assert "between 0 and 1" in refusal(file(TOP_ONLY), "--abstain-under", 60)
    one_class = report(percent, "--positive", "cat")["models"][0]
    assert (one_class["tp"] + one_class["fp"], one_class["brier"]) == (
        (SHARES.argmax(1) == 0).sum(),
        None,
    )


def test_new_rows_need_a_confidence_only_to_abstain(report, refusal, limen, file, tmp_path):
    plain, abstaining = tmp_path / "plain.limen", tmp_path / "abstaining.limen"
    report(file(TOP_ONLY), "--save", plain)
    report(file(TOP_ONLY), "--abstain-under", 0.6, "--save", abstaining)
    assert apply(plain, TOP_ONLY.select("prediction"))["decision"].equals(TOP_ONLY["prediction"])
    percent = file(TOP_ONLY.with_columns(pl.col("confidence") * 100), "new.csv")
    assert "another scale" in limen("apply", abstaining, percent, "--out", tmp_path / "out.csv").err
    assert "no scores to recalibrate" in refusal(file(TOP_ONLY), "--calibrate", "temperature")


def test_test_rows_and_stacked_models_keep_their_confidences(report, file, tmp_path):
    words = "--abstain-under", 0.6, "--html", tmp_path / "report.html"
    found = report(file(TOP_ONLY[:200]), "--test", file(TOP_ONLY[200:], "test.csv"), *words)
    assert found["models"][0]["abstention"]["kept"] == (SHARES.max(1)[200:] >= 0.6).sum()
    halved = TOP_ONLY.with_columns(pl.col("confidence") / 2, model=pl.lit("svm"))
    stacked = pl.concat([TOP_ONLY.with_columns(model=pl.lit("knn")), halved])
    kept = [model["abstention"]["kept"] for model in report(file(stacked), *words)["models"]]
    assert kept == [(SHARES.max(1) >= 0.6).sum(), 0]


def test_a_confidence_with_gaps_leaves_no_row_out(report, file):
    gapped = TOP_ONLY.with_columns(TOP_ONLY["confidence"].clone().scatter([1, 2], None))
    found = report(file(gapped))
    assert found["models"][0]["n"] == 300 and "not used" in found["notes"][0]


def test_a_class_that_is_only_predicted_leaves_no_row_out(report, file):
    frame = TOP_ONLY.with_columns(TOP_ONLY["prediction"].clone().scatter(range(30), "yak"))
    [model] = report(file(frame), "--abstain-under", 0.6)["models"]
    assert (model["n"], model["abstention"]["kept"]) == (300, (SHARES.max(1) >= 0.6).sum())


def test_a_wrong_prediction_with_a_margin_of_minus_one_still_counts():
    truth = ["cat", "dog", "owl"] * 6
    margins = [-1, *(0.99 - 0.01 * row for row in range(17))]
    columns = {"Class": truth, "predicted Class": ["dog", *truth[1:]], "prediction margin": margins}
    assert analyse(load(columns)).confusion.accuracy == pytest.approx(17 / 18)
