import math

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.calibration import calibration_curve

from engine import Conditions, Problem, evaluate
from engine.metrics.calibration import brier, calibration, net_benefit
from engine.metrics.counts import CELLS
from engine.metrics.registry import LISTED
from tests.oracle import DATA, figures, recount, tied_scores


def weights_for(seed, rows):
    random = np.random.default_rng(seed)
    return [None, random.integers(1, 5, rows), random.random(rows)][seed % 3]


@pytest.mark.parametrize("seed", range(45))
def test_areas_and_curves_agree_with_scikit_learn(seed):
    labels, scores = tied_scores(seed)
    weights = weights_for(seed, len(labels))
    ranking = evaluate(labels, scores, weights=weights)
    data = {"y_true": labels, "y_score": scores, "sample_weight": weights}
    assert ranking.roc_auc == approx(metrics.roc_auc_score(**data))
    assert ranking.average_precision == approx(metrics.average_precision_score(**data))

    fpr, recall, thresholds = metrics.roc_curve(**data, drop_intermediate=False)
    assert ranking.thresholds().tolist() == thresholds[1:].tolist()
    assert ranking.at(thresholds).fpr == approx(fpr)
    assert ranking.at(thresholds).recall == approx(recall)
    precision, _, thresholds = metrics.precision_recall_curve(labels, scores, sample_weight=weights)
    assert ranking.at(thresholds).precision == approx(precision[:-1])


def test_areas_agree_past_one_batch_and_on_two_threads():
    random = np.random.default_rng(0)
    labels = random.random(600_000) < 0.3
    scores = (random.normal(size=len(labels)) + labels).round(5)
    ranking = evaluate(labels, scores)
    assert ranking.roc_auc == approx(metrics.roc_auc_score(labels, scores), rel=1e-12)
    assert ranking.average_precision == approx(
        metrics.average_precision_score(labels, scores), rel=1e-12
    )


@pytest.mark.parametrize("seed", range(20))
def test_every_metric_equals_a_recount_in_either_direction(seed):
    labels, scores = tied_scores(seed)
    is_lower = bool(seed % 2)
    ranking = evaluate(labels, scores, lower_is_positive=is_lower)
    for threshold in [-math.inf, *np.unique(scores), math.inf]:
        cells = recount(labels, scores, threshold, lower_is_positive=is_lower)
        counts = ranking.at(threshold)
        assert vars(counts) == cells
        found = {metric.key: metric.of(counts) for metric in LISTED}
        chance = (labels.mean() * counts.flagged + (1 - labels.mean()) * counts.sum("fn tn")) / len(
            labels
        )
        assert (
            found.pop("kappa") * (1 - chance) == approx(found["accuracy"] - chance) or chance == 1
        )
        assert found == approx({k: float(v) for k, v in figures(**cells).items()}, nan_ok=True)


def test_mcc_and_balanced_accuracy_are_scikit_learns():
    labels, scores = tied_scores(3, 200)
    counts = evaluate(labels, scores).at(0)
    assert counts.mcc == approx(metrics.matthews_corrcoef(labels, scores >= 0))
    assert counts.balanced_accuracy == approx(metrics.balanced_accuracy_score(labels, scores >= 0))


def test_no_result_depends_on_the_order_of_the_rows():
    labels, scores = tied_scores(1, 500)
    weights = np.random.default_rng(0).random(500)
    order = np.random.default_rng(1).permutation(500)
    one = evaluate(labels, scores, weights=weights)
    other = evaluate(labels[order], scores[order], weights=weights[order])
    assert (one.roc_auc, one.average_precision) == (other.roc_auc, other.average_precision)
    assert all(getattr(one.at(0), cell) == getattr(other.at(0), cell) for cell in CELLS)


def test_a_constant_scorer_has_the_prevalence_for_its_average_precision():
    ranking = evaluate([1] + [0] * 99, [0.3] * 100)
    assert (ranking.roc_auc, ranking.average_precision) == (0.5, 0.01)


def test_one_class_has_undefined_areas_and_says_why():
    ranking = evaluate([0, 0], [0.2, 0.7])
    assert math.isnan(ranking.roc_auc) and math.isnan(ranking.at(0.5).recall)
    assert ranking.why_no_curve == "There are no positive rows."


def test_an_assumed_prevalence_is_the_same_as_reweighting_the_classes():
    labels, scores = tied_scores(5, 300)
    weights = np.where(labels, 0.01 / labels.sum(), 0.99 / (~labels).sum())
    ranking, field = evaluate(labels, scores), Conditions(prevalence=0.01)
    assert ranking.average_precision_in(field) == approx(
        metrics.average_precision_score(labels, scores, sample_weight=weights)
    )
    assert field.figure("precision", ranking.at(0)) == approx(
        metrics.precision_score(labels, scores >= 0, sample_weight=weights)
    )


@pytest.mark.parametrize("seed", range(5))
def test_calibration_and_brier_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    scores = random.random(300).round(2)  # so that some sit on the edges of bins
    labels = random.random(300) < scores
    ranking = evaluate(labels, scores)
    observed, predicted = calibration_curve(labels, scores, n_bins=10)
    assert calibration(ranking).observed == approx(observed)
    assert calibration(ranking).predicted == approx(predicted)
    assert brier(ranking) == approx(metrics.brier_score_loss(labels, scores))


def test_reference_values_for_probabilities():
    labels, scores, _ = np.loadtxt(DATA / "twenty.csv", delimiter=",", skiprows=1).T
    ranking = evaluate(labels, scores)
    assert calibration(ranking, 5).error == approx(0.1125)
    assert net_benefit(ranking.at(0.3), 0.3, Conditions()) == approx(0.2)
    assert net_benefit(ranking.at(-math.inf), 0.3, Conditions()) == approx(0.142857143)


def test_the_positive_class_is_found_by_convention_or_named():
    assert evaluate(["no", "yes"], [1, 2]).roc_auc == 1
    assert evaluate([-1, 1], [1, 2]).roc_auc == 1
    assert evaluate(["cat", "dog"], [1, 2], positive="cat").roc_auc == 0


@pytest.mark.parametrize(
    ("arrays", "options", "cause"),
    [
        ((["cat", "dog"], [1, 2]), {}, "positive="),
        (([0, 1], [1, 2]), {"positive": "1"}, "No label equals"),
        (([0, 1], [1, math.nan]), {}, "NaN"),
        (([0, 1], [1]), {}, "equally long"),
        (([], []), {}, "filled"),
        (([0, 1], ["a", "b"]), {}, "numbers"),
        (([0, 1], [1, 2]), {"weights": [1, -1]}, "Weights"),
    ],
)
def test_unusable_arrays_are_refused(arrays, options, cause):
    with pytest.raises(Problem, match=cause):
        evaluate(*arrays, **options)
