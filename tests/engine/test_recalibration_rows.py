"""The rows that a calibrator is fitted on, and those that it is judged on."""

import numpy as np
import pytest

from engine import Analysis, analyse, load
from engine.analysis.cross_fitting import assign_folds
from engine.analysis.recalibration import recalibrated
from engine.metrics.calibration import brier
from tests.engine.recalibration_data import BOTH, cases, each_side, in_sides, sigmoid_of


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
    dealt = assign_folds(sample, sample.is_positive, sample.is_positive, sample.scores)
    assert len(set(zip(who[dealt.indices], dealt.folds, strict=True))) == 50
    assert len(set(dealt.folds)) == 5
