"""The reliability curve and its figures, against scikit-learn, SciPy and simulation."""

import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from engine import Analysis, Conditions, Problem, analyse, evaluate, load, reliability, summarise
from engine.charts.axes import View
from engine.inference.calibration import Withheld
from engine.metrics.ranking import Ranking
from engine.sections.calibration.probabilities import calibrations_of
from engine.sections.calibration.section import describe_calibration
from tests.benchmarks import calibration_coverage as simulation
from tests.engine.reporting import decision_chart, reliability_chart
from tests.oracle import ROOT


def drawn(rows, intercept=0.0, slope=1.0, mean=-1.0, seed=0):
    """Labels, and the probabilities of a model whose logit is that line of the true one."""
    random = np.random.default_rng(seed)
    logits = random.normal(mean, 1.5, rows)
    return (random.random(rows) < expit(logits)).astype(int), expit(intercept + slope * logits)


def recalibrated(dataset, method):
    return Analysis.of(dataset, analyse(dataset).settings.with_recalibration(method))


def expected_figures(labels, scores, weights):
    logits, observed = logit(scores), np.average(labels, weights=weights)
    line = LogisticRegression(C=1e15, solver="newton-cholesky", tol=1e-12)
    fitted = IsotonicRegression().fit(scores, labels, weights).predict(scores)
    brier, left = (np.average((labels - one) ** 2, weights=weights) for one in (scores, fitted))
    bins = np.linspace(0, 1, 11)[1:-1].searchsorted(scores)
    return fitted, {
        "slope": line.fit(logits[:, None], labels, weights).coef_[0, 0],
        "intercept": brentq(lambda shift: weights @ (labels - expit(logits + shift)), -20, 20),
        "observed_to_expected": observed / np.average(scores, weights=weights),
        "log_loss": metrics.log_loss(labels, scores, sample_weight=weights),
        "brier": brier,
        "miscalibration": brier - left,
        "discrimination": observed * (1 - observed) - left,
        "uncertainty": observed * (1 - observed),
        "ece": abs(np.bincount(bins, weights * (labels - scores))).sum() / weights.sum(),
    }


@pytest.mark.parametrize("prevalence", [None, 0.02])
@pytest.mark.parametrize("kind", ["plain", "ties", "counts", "weights", "many"])
def test_the_curve_and_every_figure_agree_with_scikit_learn(kind, prevalence):
    labels, scores = drawn(250_000 if kind == "many" else 600, 0.4, 1.6)
    random = np.random.default_rng(1)
    if kind in ("ties", "counts"):
        scores = scores.round(2).clip(0.01, 0.99)
    given = {"counts": random.integers(1, 5, 600), "weights": random.random(600) + 0.1}.get(kind)
    weights = np.ones(len(labels)) if given is None else given * 1.0
    if prevalence:
        totals = np.bincount(labels, weights)
        weights *= (np.array([1 - prevalence, prevalence]) / totals * len(labels))[labels]
    found = reliability(Ranking.of(labels == 1, scores, given), Conditions(prevalence=prevalence))
    fitted, expected = expected_figures(labels, scores, weights)
    assert np.allclose(np.interp(scores, *found.curve.corners), fitted, atol=1e-9)
    for key, value in expected.items():
        assert found.figures[key] == approx(value, rel=1e-5 if kind == "many" else 1e-7), key


def test_small_samples_with_ties_and_one_class_have_scikit_learns_curve():
    random = np.random.default_rng(0)
    for rows in random.integers(1, 12, 120):
        labels, scores = random.random(rows) < 0.5, random.integers(0, 5, rows) / 4
        found = reliability(Ranking.of(labels, scores))
        fitted = IsotonicRegression().fit(scores, labels * 1.0).predict(scores)
        assert np.interp(scores, *found.curve.corners) == approx(fitted)


def test_counts_are_repeated_rows_and_copies_in_a_cluster_add_nothing():
    labels, scores = drawn(300)
    once = reliability(Ranking.of(labels == 1, scores))
    both = (labels == 1).repeat(4), scores.repeat(4)
    repeated = reliability(Ranking.of(*both))
    counted = reliability(Ranking.of(labels == 1, scores, np.full(300, 4)))
    clustered = reliability(Ranking.of(*both, clusters=np.arange(300).repeat(4)))
    for same, other in ((counted, repeated), (clustered, once)):
        assert same.figures == approx(other.figures)
        assert all(same.intervals[key] == approx(ends) for key, ends in other.intervals.items())


@pytest.mark.parametrize("design", simulation.DESIGNS)
def test_intervals_hold_the_truth(design):
    population, model = (250, -1, 1.5), simulation.MODELS["wrong"]
    true, random, held = simulation.truth(population, model), np.random.default_rng(1), []
    for _ in range(120):
        found = reliability(*simulation.sample(random, 250, population, model, design))
        held.append([low <= true[key] <= high for key, (low, high) in found.intervals.items()])
    assert np.mean(held) > 0.93 and np.mean(held, axis=0).min() > 0.87


def test_a_perfect_model_shows_the_ece_and_the_band_that_are_promised():
    samples = [reliability(evaluate(*drawn(200, seed=seed))) for seed in range(60)]
    shown, promised = (
        np.mean([one.figures[key] for one in samples]) for key in ("ece", "ece_if_calibrated")
    )
    assert shown == approx(promised, rel=0.1)

    def share_inside(found):
        band = found.band()
        curve = np.interp(band.probabilities, *found.curve.corners)
        return np.mean((band.lows <= curve) & (curve <= band.highs))

    assert np.mean([share_inside(one) for one in samples[:4]]) > 0.88
    assert share_inside(reliability(evaluate(*drawn(2000, intercept=1)))) < 0.3


@pytest.mark.parametrize(
    ("rows", "intercept", "slope", "words"),
    [
        (20_000, 0, 1, "can be believed"),
        (400_000, 0.05, 1, "nearly right"),
        (150, 0, 1, "no clear fault after Bonferroni's correction"),
        (20, 0, 1, "too few"),
        (3000, 1, 1, "too high:"),
        (3000, -1, 1, "too low:"),
        (3000, 0.4, 2, "too extreme:"),
        (3000, -0.3, 0.5, "too cautious"),
        (3000, 0, -1, "backwards"),
    ],
)
def test_the_verdict_names_the_fault(rows, intercept, slope, words):
    labels, scores = drawn(rows, intercept, slope)
    analysis = analyse(load({"label": labels, "score": scores}, scores="score"))
    assert words in describe_calibration(calibrations_of(analysis))


def test_intervals_are_withheld_with_a_reason(limen, saved_as):
    labels, scores = drawn(400)
    few = reliability(Ranking.of(labels == 1, scores, clusters=np.arange(400) % 6))
    assert (few.withheld, few.intervals, few.band()) == (Withheld.FEW_CLUSTERS, {}, None)
    apart = saved_as({"label": labels, "score": 0.1 + 0.8 * labels})
    assert "too few errors" in " ".join(limen("report", apart).out.split())


def test_certain_probabilities_are_left_out_of_the_line_but_not_the_loss():
    labels, scores = drawn(300)
    more = np.append(labels, [1, 0, 1]), np.append(scores, [0, 0, 1])
    plain, found = (reliability(evaluate(*both)).figures for both in ((labels, scores), more))
    assert (found["slope"], found["intercept"]) == approx((plain["slope"], plain["intercept"]))
    assert found["log_loss"] == approx(metrics.log_loss(*more))


def test_the_json_has_before_and_after_and_nothing_for_a_raw_score():
    labels, scores = drawn(1500, 1, 2)
    dataset = load({"label": labels, "score": scores})
    [plain], [mended] = (
        summarise(one)["models"] for one in (dataset, recalibrated(dataset, "platt"))
    )
    assert mended["calibration_before"] == plain["calibration"]
    assert mended["calibration"]["slope"] == approx(1, abs=0.05)
    assert mended["brier"] == mended["calibration"]["brier"] < plain["brier"]
    raw = load({"label": labels, "score": logit(scores)})
    assert summarise(raw)["models"][0]["calibration"] is None
    assert "calibration_before" not in summarise(recalibrated(raw, "platt"))["models"][0]
    with pytest.raises(Problem, match="not probabilities"):
        reliability(analyse(raw))


def test_many_classes_are_judged_by_the_top_one():
    random = np.random.default_rng(0)
    logits = random.normal(size=(900, 3)) * 1.5
    labels, scores = (logits + random.gumbel(size=(900, 3))).argmax(1), softmax(2.5 * logits, 1)
    dataset = load({"label": labels, **{f"p_{at}": scores[:, at] for at in range(3)}})
    found = summarise(dataset)["models"][0]["calibration"]
    assert found["log_loss"] == approx(metrics.log_loss(labels, scores))
    assert found["brier"] == approx(((scores - np.eye(3)[labels]) ** 2).sum(1).mean())
    assert found["predicted"] == approx(scores.max(1).mean())
    assert found["observed"] == approx(np.mean(scores.argmax(1) == labels))
    assert "too sure" in describe_calibration(calibrations_of(analyse(dataset)))
    assert reliability(recalibrated(dataset, "temperature")).figures["ece"] < found["ece"] / 2


@pytest.mark.parametrize("sign", [1, -1])
def test_a_drag_on_recalibrated_probabilities_sets_the_score_that_has_that_probability(sign):
    labels, scores = drawn(500)
    dataset = load({"label": labels, "score": sign * logit(scores)}, scores="score")
    settings = analyse(dataset, lower_is_positive=sign < 0).settings.with_recalibration("isotonic")
    analysis = Analysis.of(dataset, settings)
    probabilities = analysis.calibrator.probabilities(sign * logit(scores))
    for chart in (reliability_chart(analysis), decision_chart(analysis)):
        view = View(chart.x, chart.y, 1000, 300)
        threshold = chart.threshold_at(view, float(view.x(0.31)), 10)[1]
        assert analysis.ranking.at(threshold).flagged == (probabilities >= 0.31).sum()


def test_the_decision_curve_of_a_rare_outcome_shows_the_risks_that_matter():
    labels, scores = drawn(60_000, mean=-7)
    chart = decision_chart(analyse(load({"label": labels, "score": scores})))
    assert 3 * labels.mean() < chart.x.span[1] < 0.3 and chart.x.at(chart.x.reach[1]) == approx(1)


def test_the_html_report_has_the_curves_and_the_verdict(limen, saved_as, tmp_path):
    labels, scores = drawn(400, 1.5)
    path = saved_as({"label": labels, "p_a": scores, "p_b": scores**2})
    limen("report", path, "--score", "p_a", "--score", "p_b", "--html", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert page.count("<title>Reliability") == 2 and page.count("<title>Decision curve") == 3
    assert "too high" in page and "CORP" in page


def test_a_plain_report_does_not_load_scipy():
    script = (
        "import sys, engine; engine.summarise(engine.evaluate([0, 1] * 30, [.2, .3, .6] * 20));"
        "assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)
