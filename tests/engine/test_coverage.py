"""A short part of `python -m tests.benchmarks.coverage`, where the usual methods fail worst."""

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from tests.benchmarks.coverage.__main__ import DESIGNS, TRIALS
from tests.benchmarks.coverage.tally import simulate


@pytest.mark.parametrize(
    ("trial", "design", "samples"),
    [
        ("fixed", "12 near 1", 100),
        ("fixed", "patients", 60),
        ("fixed", "cents", 150),
        ("formulas", "ratings", 60),
        ("formulas", "sites", 40),
        ("paper", "wide near 1", 100),
        ("curves", "ratings", 40),
        ("tuned", "10 positives", 60),
        ("differences", "wide near 1", 60),
        ("winners", "weak", 60),
        ("standings", "12 near 1", 60),
        ("folds", "weak", 40),
        ("guarantees", "by score", 150),
        ("slices", "patients", 60),
        ("in_slices", "weak", 100),
        ("slice_ratios", "sites", 60),
        ("slice_calibration", "cents", 60),
        ("slice_verdicts", "repeated", 60),
        ("regressions", "patients", 40),
    ],
)
def test_intervals_cover_and_false_claims_are_rare(trial, design, samples):
    records = simulate(TRIALS[trial], DESIGNS[design], samples)
    assert records
    assert not {key: one.error_rate for key, one in records.items() if one.falls_short}


@pytest.mark.parametrize("name", ["ratings", "votes", "sites", "by class", "by score", "cents"])
def test_the_simulations_truth_is_what_many_samples_give(name):
    design, random = DESIGNS[name], np.random.default_rng(0)
    drawn = [design.draw(random) for _ in range(100)]
    labels = np.concatenate([one.labels for one in drawn])
    scores = design.model.scores(labels, np.concatenate([one.noise[0] for one in drawn]))
    weights = None if drawn[0].weights is None else np.concatenate([one.weights for one in drawn])
    found = metrics.roc_auc_score(labels, scores, sample_weight=weights)
    assert found == approx(design.model.roc_auc, abs=0.01)
    found = metrics.average_precision_score(labels, scores, sample_weight=weights)
    assert found == approx(design.model.average_precision(design.prevalence), abs=0.025)
