"""Repeated cross-validation in which no column names the repeats or the cases."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    StratifiedKFold,
)

from engine import analyse, load, summarise
from engine.base.errors import Problem
from tests.benchmarks.repeated_folds import out_of_fold, repeats_offered


def noisy(splitter, rows=100, noise=0.1):
    """Return each case's score, a little different in every fold that judges it."""
    dice = np.random.default_rng(0)
    truth = 1 * (dice.permutation(rows) < 0.4 * rows)
    margins, ages = dice.normal(size=rows) + truth, dice.integers(20, 90, rows)
    tests = [test for _train, test in splitter.split(truth, truth)]
    cases, folds = np.concatenate(tests), np.arange(len(tests)).repeat(list(map(len, tests)))
    scores = 1 / (1 + np.exp(-margins[cases] - dice.normal(0, noise, len(cases))))
    columns = {"label": truth[cases], "score": scores, "fold": folds + 1}
    return pl.DataFrame(columns | {"id": cases, "age": ages[cases]})


FIVE_BY_FIVE = noisy(RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0))
UNNAMED = FIVE_BY_FIVE.drop("id", "age")
RESTARTING = FIVE_BY_FIVE.with_columns(pl.col("fold").sub(1) % 5, order=pl.col("fold").sub(1) // 5)
LAYOUTS = {
    "numbered on": UNNAMED,
    "shuffled": UNNAMED.sample(fraction=1, shuffle=True, seed=0),
    "numbered anew": RESTARTING.select(UNNAMED.columns),
    "in the cases' order": RESTARTING.sort("order", "id").select(UNNAMED.columns),
}


def auc_interval(data, **options):
    return summarise(load(data, **options))["models"][0]["intervals"]["roc_auc"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_unnamed_repeats_are_asked_about_and_then_count_as_with_an_id(layout):
    assert repeats_offered(LAYOUTS[layout]) == [5, 1]
    expected = auc_interval(FIVE_BY_FIVE.drop("age"))
    assert auc_interval(LAYOUTS[layout], repeats=5) == approx(expected, abs=0.005)
    assert load(LAYOUTS[layout], repeats=1).sampling.clusters is None


@pytest.mark.parametrize("splitter", [RepeatedKFold, RepeatedStratifiedKFold])
@pytest.mark.parametrize(("folds", "repeats"), [(5, 3), (5, 10), (10, 5)])
def test_scikit_learns_repeats_are_counted(splitter, folds, repeats):
    table = out_of_fold(splitter(n_splits=folds, n_repeats=repeats, random_state=0))
    assert repeats_offered(table.drop("id"))[0] == repeats
    assert repeats_offered(table) == []


def test_another_column_shows_repeats_that_the_scores_do_not():
    table = noisy(RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0), noise=5)
    assert repeats_offered(table.drop("id", "age")) == []
    assert repeats_offered(table.drop("id")) == [3, 1]


@pytest.mark.parametrize(
    "splitter",
    [*(kind(n) for kind in (KFold, StratifiedKFold) for n in (5, 10, 20)), LeaveOneOut()],
    ids=repr,
)
def test_plain_folds_raise_no_question(splitter):
    table = noisy(splitter).drop("id")
    assert repeats_offered(table) == repeats_offered(table, fold="fold") == []


@pytest.mark.parametrize("sites", [6, 25])
def test_sites_of_one_size_and_mix_raise_no_question(sites):
    table = noisy(StratifiedKFold(sites), rows=20 * sites).drop("id")
    assert repeats_offered(table.with_columns(site=pl.format("site {}", "fold"))) == []


def test_hard_predictions_in_25_even_folds_are_asked_about_unless_those_are_sites():
    table = noisy(RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0), noise=5)
    table = table.select("label", "fold", prediction=(pl.col("score") > 0.5).cast(int))
    assert repeats_offered(table) == [5, 1]
    assert repeats_offered(table.with_columns(site=pl.format("site {}", "fold"))) == []
    assert repeats_offered(table.rename({"fold": "site"}), fold="site") == []


def test_a_number_of_repeats_that_the_folds_cannot_be_is_refused():
    with pytest.raises(Problem, match="do not part into 3 repeats"):
        load(UNNAMED, repeats=3)
    with pytest.raises(Problem, match="1 or more"):
        load(UNNAMED, repeats=0)


@pytest.mark.parametrize("repeats", [1, 5])
def test_a_saved_analysis_reopens_as_it_was_judged(tmp_path, limen, repeats):
    UNNAMED.write_csv(data := tmp_path / "repeats.csv")
    analyse(load(data, repeats=repeats)).save(saved := tmp_path / "saved.limen")
    if repeats == 1:  # as it was saved before there was such a question
        document = json.loads(saved.read_text())
        del document["main"]["choices"]["repeats"]
        saved.write_text(json.dumps(document))
    [model] = json.loads(limen("report", saved, "--json").out)["models"]
    assert model["intervals"]["roc_auc"] == approx(auc_interval(data, repeats=repeats))
