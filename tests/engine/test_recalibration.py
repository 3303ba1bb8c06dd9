"""Calibrators against scikit-learn, and the rows that they are fitted and judged on."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit, softmax
from sklearn.calibration import _SigmoidCalibration
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from engine import Analysis, Conditions, Problem, analyse, load, summarise
from engine.analysis.held_out import deal
from engine.analysis.recalibration import recalibrated, recalibrated_classes
from engine.documents.opening import Request, carry_over
from engine.documents.saving import save
from engine.metrics.calibration import brier
from engine.reading.choices import Choices
from engine.reports.findings import find
from engine.reports.outline import text_report
from engine.reports.paper_methods import methods_paragraph

BOTH = "platt", "isotonic"
RARE = Conditions(prevalence=0.02)


def cases(size=300, seed=0, **more):
    """Raw margins, with ties."""
    random = np.random.default_rng(seed)
    label = (random.random(size) < 0.4).astype(int)
    return {"label": label, "score": (3 * random.normal(1.5 * label - 1)).round(1), **more}


def classes(size=300, seed=0):
    """Overconfident logits of three classes."""
    random = np.random.default_rng(seed)
    truth = random.integers(3, size=size)
    return truth, 4 * (random.normal(size=(size, 3)) + 1.5 * np.eye(3)[truth])


def of_classes(truth, scores, **more):
    columns = {f"score_{name}": scores[:, at] for at, name in enumerate("abc")}
    return {"label": np.array([*"abc"])[truth], **columns, **more}


def each_side(ranking):
    """The probabilities of the positive cases and of the negative ones, in order."""
    return np.concatenate(
        [
            side.scores if side.running is None else side.scores.repeat(np.diff(side.running))
            for side in ranking.sides
        ]
    )


def in_sides(probabilities, label):
    return np.concatenate([np.sort(probabilities[label == kind]) for kind in (1, 0)])


def sigmoid_of(scores, label, weights=None):
    return _SigmoidCalibration().fit(scores, label, weights).predict


@pytest.mark.parametrize("is_lower", [False, True])
@pytest.mark.parametrize("scale", ["raw", "logit", "probability", "percent"])
def test_platt_is_scikit_learns_on_the_margin(scale, is_lower):
    columns = cases(count=np.arange(300) % 4)
    margin = columns["score"] * (-1 if is_lower else 1)
    scores = {"probability": expit(margin), "percent": 100 * expit(margin)}.get(scale, margin)
    dataset = load(columns | {"score": scores}, scales=scale, count="count")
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
        load(columns | {"score": scores}, weight="weight"),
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


def test_a_pure_step_gets_half_a_case_of_each_class():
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
    assert analysis.settings.with_conditions(Conditions()).policy.recalibration is None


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
    assert recalibrated_classes(analysis) == pytest.approx(expected, abs=1e-5)


def test_a_temperature_stays_finite_where_every_row_is_right():
    _truth, logits = classes(18)
    analysis = analyse(load(of_classes(logits.argmax(1), logits)), calibrate="temperature")
    assert analysis.calibrator.class_probabilities(logits).max(1).mean() == pytest.approx(19 / 20)


def test_counted_rows_of_many_classes_still_sum_to_one():
    dataset = load(of_classes(*classes(), count=np.arange(300) % 4), count="count")
    found = recalibrated_classes(analyse(dataset, calibrate="temperature"))
    assert found.sum(1) == pytest.approx(1)


def test_two_classes_can_take_a_temperature():
    columns = cases()
    oracle = LogisticRegression(C=1e12, tol=1e-10, fit_intercept=False)
    oracle.fit(columns["score"][:, None], columns["label"])
    fitted = analyse(load(columns), calibrate="temperature").calibrator
    assert (fitted.slope, fitted.intercept) == pytest.approx((oracle.coef_.item(), 0), rel=1e-5)


def test_it_is_fitted_on_the_validation_rows_that_have_a_score():
    split = np.array(["train", "validation", "test"] * 100)
    columns = cases(split=split)
    label, scores = columns["label"], columns["score"]
    other = np.where(np.arange(300) < 30, np.nan, scores)
    dataset = load(columns | {"other": other}, scores=["score", "other"])
    for one in analyse(dataset, calibrate="platt").each_model():
        has_score = ~np.isnan(other if one.name == "other" else scores)
        fit, test = has_score & (split == "validation"), has_score & (split == "test")
        expected = sigmoid_of(scores[fit], label[fit])(scores[test])
        assert each_side(recalibrated(one)) == pytest.approx(
            in_sides(expected, label[test]), abs=1e-5
        )


def test_rows_that_it_saw_go_out_of_fold_under_any_filter():
    fold, site = np.arange(300) % 3, np.array(["north", "south"] * 150)
    columns = cases(fold=fold, site=site)
    label, scores, north = columns["label"], columns["score"], site == "north"
    expected = sigmoid_of(scores[north], label[north])(scores)
    for one in range(3):
        rest, own = north & (fold != one), north & (fold == one)
        expected[own] = sigmoid_of(scores[rest], label[rest])(scores[own])
    dataset = load(columns)
    settings = analyse(dataset, calibrate="platt", where="site=north").settings
    for where, rows in (("site=north", north), ((), fold >= 0), ("fold=1", fold == 1)):
        moved = settings.with_subset(analyse(dataset, where=where).settings.subset)
        found = each_side(recalibrated(Analysis.of(dataset, moved)))
        assert found == pytest.approx(in_sides(expected[rows], label[rows]), abs=1e-5)


def test_noise_looks_no_better_than_guessing_once_recalibrated():
    gains = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        dataset = load({"label": np.arange(100) % 2, "score": random.normal(size=100)})
        gains.append(0.25 - brier(recalibrated(analyse(dataset, calibrate="isotonic"))))
    assert np.mean(gains) < -0.003


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"count": "n"}, {"cluster": "who"}])
def test_the_order_of_the_rows_has_no_say(design):
    random = np.random.default_rng(1)
    extras = {"w": random.uniform(1, 3, 300), "n": random.integers(4, size=300)}
    extras["who"] = random.integers(60, size=300).astype(str)
    columns = cases(**{name: extras[name] for name in design.values()})
    order = random.permutation(300)
    first, second = (
        recalibrated(analyse(load(table, **design), calibrate="isotonic"))
        for table in (columns, {name: values[order] for name, values in columns.items()})
    )
    assert first.total == pytest.approx(second.total)
    assert brier(first) == pytest.approx(brier(second), abs=1e-12)


@pytest.mark.parametrize("method", BOTH)
def test_a_counted_row_is_so_many_cases(method):
    counts, columns = np.arange(300) % 5, cases()
    counted = load(columns | {"n": counts}, count="n")
    repeated = load({name: values.repeat(counts) for name, values in columns.items()})
    found = [each_side(recalibrated(analyse(one, calibrate=method))) for one in (counted, repeated)]
    assert found[0] == pytest.approx(found[1])
    huge = analyse(load(columns | {"n": counts * 10**9}, count="n"), calibrate=method)
    assert recalibrated(huge).total == counts.sum() * 10**9


def test_a_cluster_stays_in_one_fold_even_if_the_files_folds_split_it():
    who = np.arange(300) // 6
    sample = analyse(load(cases(who=who, fold=np.arange(300) % 3), cluster="who")).sample
    dealt = deal(sample, sample.is_positive, sample.scores)
    assert len(set(zip(who[dealt.places], dealt.folds, strict=True))) == 50
    assert len(set(dealt.folds)) == 5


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


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        (cases(), {"calibrate": "magic"}, "no way to recalibrate"),
        (cases(), {"calibrate": "shift", "conditions": RARE}, "Only probabilities"),
        (cases() | {"score": np.linspace(0, 1, 300)}, {"calibrate": "shift"}, "needs the prev"),
        (cases(), {"calibrate": "temperature", "lower_is_positive": True}, "higher means"),
        ({"label": [0, 0, 1], "score": [0.1, 0.2, 0.3]}, {"calibrate": "platt"}, "at least two"),
        ({"label": [0, 1], "prediction": [0, 1]}, {"calibrate": "platt"}, "Hard predictions"),
        (of_classes(*classes()), {"calibrate": "platt"}, "by temperature"),
    ],
)
def test_what_cannot_be_recalibrated_is_refused(columns, options, cause):
    with pytest.raises(Problem, match=cause):
        analyse(load(columns), **options)


def test_the_scores_own_figures_stay_and_the_reports_say_what_was_done():
    dataset = load(cases(split=["validation", "test"] * 150))
    plain, mended = (analyse(dataset, choose="f1", calibrate=one) for one in (None, "platt"))
    before, after = (summarise(one)["models"][0] for one in (plain, mended))
    for key in ("threshold", "tp", "fp", "roc_auc", "average_precision"):
        assert before[key] == after[key]
    found = after["recalibration"]
    share = expit(found["slope"] * after["threshold"] + found["intercept"])
    assert found["threshold_probability"] == pytest.approx(share)
    assert (found["fitted_on"]["split"], found["out_of_fold"]) == ("validation", False)
    for text in (text_report(find(mended)), methods_paragraph(mended, None, False, False)):
        assert "Platt scaling, fitted on split = validation." in text.replace("\n", " ")
        assert f"a probability of {share:.1%}" in text.replace("\n", " ")


@pytest.mark.parametrize("method", BOTH)
def test_a_new_prevalence_refits_it_on_its_own_rows_and_never_on_new_data(
    method, saved_as, tmp_path
):
    opened, path = Request(saved_as(cases())).open(), tmp_path / "a.limen"
    dataset = opened.analysis.dataset
    analysis = analyse(dataset, calibrate=method)
    save(replace(opened, analysis=analysis), path)
    rare = replace(Request().overrides, conditions={"prevalence": 0.02})
    assert Request(path).open().analysis.calibrator == analysis.calibrator
    refitted = Request(path, overrides=rare).open().analysis
    assert refitted.calibrator == analyse(dataset, calibrate=method, conditions=RARE).calibrator
    other = cases(seed=1)
    new = Request(path, overrides=rare, other_data=saved_as(other, "new.csv")).open().analysis
    expected = in_sides(analysis.calibrator.probabilities(other["score"]), other["label"])
    assert each_side(recalibrated(new)) == pytest.approx(expected)
    assert "not fitted for the prevalence" in text_report(find(new)).replace("\n", " ")


def test_it_is_refitted_when_its_scores_are_told_another_scale(saved_as):
    path = saved_as(cases() | {"score": expit(cases()["score"])})
    old = Request(path, overrides=replace(Request().overrides, calibrate="platt")).open()
    raw = Request(path, Choices(scales=("raw",))).open().study
    expected = analyse(raw.dataset, calibrate="platt").calibrator
    assert carry_over(old, raw, {}).analysis.calibrator == expected != old.analysis.calibrator


@pytest.mark.parametrize(
    "change",
    [
        {"prevalence": 2},
        {"knots": [], "heights": []},
        {"knots": [1, 1], "heights": [0.1, 0.2]},
        None,
    ],
)
def test_a_calibrator_that_no_fit_could_give_is_refused(change, saved_as, tmp_path):
    said, path = replace(Request().overrides, calibrate="isotonic"), tmp_path / "a.limen"
    save(Request(saved_as(cases()), overrides=said).open(), path)
    document = json.loads(path.read_text())
    saved = document["models"][0]["recalibration"]
    saved["calibrator"] = change and saved["calibrator"] | change
    path.write_text(json.dumps(document))
    with pytest.raises(Problem, match="damaged"):
        Request(path).open()
