"""Each calibrator against scikit-learn or SciPy, and on awkward scores."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit, softmax
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from engine import Conditions, analyse, load, reliability
from engine.analysis.analysis import Analysis
from engine.analysis.recalibration import recalibrated, recalibrated_classes
from tests.engine.recalibration_data import (
    BOTH,
    RARE,
    cases,
    classes,
    each_side,
    in_sides,
    of_classes,
    sigmoid_of,
)


@pytest.mark.parametrize("is_lower", [False, True])
@pytest.mark.parametrize("scale", ["raw", "logit", "probability", "percent"])
def test_platt_is_scikit_learns_on_the_margin(scale, is_lower):
    columns = cases(count=np.arange(300) % 4)
    margin = columns["score"] * (-1 if is_lower else 1)
    scores = {"probability": expit(margin), "percent": 100 * expit(margin)}.get(scale, margin)
    dataset = load(columns | {"score": scores}, scores="score", scales=scale, count="count")
    fitted = analyse(dataset, calibrate="platt", lower_is_positive=is_lower).calibrator
    expected = sigmoid_of(margin, columns["label"], columns["count"].astype(float))(margin)
    assert fitted.probabilities(scores) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_isotonic_is_scikit_learns_but_never_certain(seed):
    is_lower, prevalence = seed % 2 == 1, 0.1 if seed % 3 == 0 else None
    columns = cases(200, seed, weight=np.random.default_rng(seed).uniform(0.5, 2, 200))
    label, scores = columns["label"], columns["score"] * (-1 if is_lower else 1)
    weights = columns["weight"]
    if prevalence:
        shares = np.array([1 - prevalence, prevalence]) / np.bincount(label, weights)
        weights = weights * shares[label]
    fitted = analyse(
        load(columns | {"score": scores}, scores="score", weight="weight"),
        calibrate="isotonic",
        lower_is_positive=is_lower,
        conditions=Conditions(prevalence=prevalence),
    ).calibrator
    oracle = IsotonicRegression(increasing=not is_lower, out_of_bounds="clip")
    oracle.fit(scores, label, weights)
    assert fitted.knots == pytest.approx(oracle.X_thresholds_)
    is_unsure = (oracle.y_thresholds_ > 1e-12) & (oracle.y_thresholds_ < 1 - 1e-12)
    assert np.array(fitted.heights)[is_unsure] == pytest.approx(oracle.y_thresholds_[is_unsure])
    assert 0 < min(fitted.heights) < max(fitted.heights) < 1
    assert list(fitted.heights) == sorted(fitted.heights, reverse=is_lower)


def test_a_pure_step_gets_half_a_case_of_each():
    dataset = load({"label": [0, 0, 0, 1, 1, 1, 1], "score": [-3, -2, -1, 1, 2, 3, 4.5]})
    fitted = analyse(dataset, calibrate="isotonic").calibrator
    assert fitted.probabilities([-9, -1, 1, 9]) == pytest.approx([1 / 8, 1 / 8, 0.9, 0.9])


@pytest.mark.parametrize(("counts", "share"), [([1, 1, 19], 0.05), ([1, 19, 1], 0.95)])
def test_a_small_pure_step_never_passes_the_next_one(counts, share):
    label, scores = ([0, 1, 0], [1, 2, 2]) if share < 0.5 else ([1, 1, 0], [2, 1, 1])
    columns = {"label": label, "score": np.add(scores, 0.5), "n": 2 * np.array(counts)}
    fitted = analyse(load(columns, count="n"), calibrate="isotonic").calibrator
    assert fitted.heights == pytest.approx([share, share])


def test_platt_follows_a_prevalence_as_a_reweighted_regression_does():
    columns = cases(4000)
    label, scores = columns["label"], columns["score"]
    weights = (np.array([0.98, 0.02]) / np.bincount(label))[label]
    oracle = LogisticRegression(C=1e12, tol=1e-10).fit(scores[:, None], label, 4000 * weights)
    fitted = analyse(load(columns), calibrate="platt", conditions=RARE).calibrator
    assert fitted.slope == pytest.approx(oracle.coef_.item(), rel=0.02)
    assert weights @ fitted.probabilities(scores) == pytest.approx(0.02, rel=0.01)


def test_a_shift_moves_every_logit_alike():
    columns = cases()
    shares = expit(columns["score"])
    analysis = analyse(load(columns | {"score": shares}), calibrate="shift", conditions=RARE)
    expected = expit(columns["score"] + logit(0.02) - logit(columns["label"].mean()))
    assert each_side(recalibrated(analysis)) == pytest.approx(in_sides(expected, columns["label"]))
    assert (
        Analysis.of(analysis.dataset, analysis.settings.with_conditions(Conditions())).calibrator
        is None
    )


@pytest.mark.parametrize("as_shares", [False, True])
def test_a_temperature_has_the_least_log_loss_and_is_judged_out_of_fold(as_shares):
    truth, logits = classes()
    logits /= 2
    fold, scores = np.arange(300) % 3, softmax(logits, 1) if as_shares else logits

    def best(rows):
        def loss(slope):
            return log_loss(truth[rows], softmax(slope * logits[rows], 1))

        return minimize_scalar(loss, bounds=(0.01, 5), options={"xatol": 1e-8}).x

    analysis = analyse(load(of_classes(truth, scores, fold=fold)), calibrate="temperature")
    assert analysis.calibrator.slope == pytest.approx(best(fold >= 0), rel=1e-5)
    slopes = np.array([best(fold != one) for one in range(3)])[fold]
    expected = softmax(slopes[:, None] * logits, 1)
    cases, probabilities = recalibrated_classes(analysis)
    assert np.vstack(list(probabilities)) == pytest.approx(expected[cases.indices], abs=1e-5)


def test_a_temperature_is_the_same_however_few_rows_come_at_once(monkeypatch):
    dataset = load(of_classes(*classes(), count=np.arange(300) % 4), count="count")
    whole = reliability(analyse(dataset, calibrate="temperature")).figures
    monkeypatch.setattr("engine.analysis.calibrating._BLOCK_CELLS", 0)
    monkeypatch.setattr("engine.analysis.calibrating._FEWEST_BLOCK_ROWS", 7)
    in_blocks = reliability(analyse(dataset, calibrate="temperature")).figures
    assert in_blocks == pytest.approx(whole, rel=1e-8)


def test_a_temperature_stays_finite_where_every_row_is_right():
    _truth, logits = classes(18)
    analysis = analyse(
        load(of_classes(logits.argmax(1), logits), scales="raw"), calibrate="temperature"
    )
    assert analysis.calibrator.class_probabilities(logits).max(1).mean() == pytest.approx(19 / 20)


def test_counted_rows_of_many_classes_still_sum_to_one():
    dataset = load(of_classes(*classes(), count=np.arange(300) % 4), count="count")
    cases, found = recalibrated_classes(analyse(dataset, calibrate="temperature"))
    assert np.bincount(cases.indices, cases.weights).tolist() == [0, 1, 2, 3] * 75
    assert np.vstack(list(found)).sum(1) == pytest.approx(1)


def test_two_classes_can_take_a_temperature():
    columns = cases()
    oracle = LogisticRegression(C=1e12, tol=1e-10, fit_intercept=False)
    oracle.fit(columns["score"][:, None], columns["label"])
    fitted = analyse(load(columns), calibrate="temperature").calibrator
    assert (fitted.slope, fitted.intercept) == pytest.approx((oracle.coef_.item(), 0), rel=1e-5)


@pytest.mark.parametrize("method", BOTH)
@pytest.mark.parametrize(
    "scores",
    [
        [-2, -1, 1, 2],
        [3, 3, 3, 3],
        [2, 1, -1, -2],
        [-1.7e308, -1, 1, 1.7e308],
        [0, 1e-320, 2e-320, 0.5],
        [0, 0.5, 1, 1],
    ],
)
def test_four_awkward_rows_get_probabilities_short_of_certainty(scores, method):
    dataset = load({"label": [0, 0, 1, 1], "score": np.array(scores, float)}, scores="score")
    analysis = analyse(dataset, calibrate=method)
    own = analysis.calibrator.probabilities(scores)
    assert ((own > 0) & (own < 1)).all()
    assert np.isfinite(each_side(recalibrated(analysis))).all()


@pytest.mark.parametrize("method", [*BOTH, "temperature"])
def test_infinite_scores_do_not_spoil_the_fit(method):
    columns = cases()
    plain = analyse(load(columns), calibrate=method).calibrator
    more = {"label": [1, 0], "score": [np.inf, -np.inf]}
    dataset = load({name: np.append(columns[name], more[name]) for name in more})
    analysis = analyse(dataset, calibrate=method)
    found = analysis.calibrator.probabilities(columns["score"])
    assert found == pytest.approx(plain.probabilities(columns["score"]), abs=0.03)
    assert np.isfinite(each_side(recalibrated(analysis))).all()
    assert np.isnan(analysis.calibrator.probabilities([np.nan])).all()


def test_platt_is_the_same_in_any_unit_and_beside_one_wild_score():
    columns = cases()
    label, scores = columns["label"], columns["score"]
    expected = sigmoid_of(scores, label)(scores)
    for moved in (scores * 1e-30, scores * 1e30, scores + 1e6):
        fitted = analyse(load(columns | {"score": moved}, scales="raw"), calibrate="platt")
        assert fitted.calibrator.probabilities(moved) == pytest.approx(expected, abs=1e-5)
    for kind, score in ((1, 1e9), (0, -9999), (1, 1.7e308)):
        wild = load({"label": np.append(label, kind), "score": np.append(scores, score)})
        found = analyse(wild, calibrate="platt").calibrator.probabilities(scores)
        assert found == pytest.approx(expected, abs=0.001)
