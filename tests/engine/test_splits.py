"""Splits, folds and filters, against scikit-learn."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from engine import analyse, load
from engine.documents.opening import Request
from engine.sections.exports import all_predictions, all_thresholds
from tests.engine.study_tables import (
    AGES,
    BOTH,
    FOLDS,
    IDS,
    IS_TEST,
    LABELS,
    SITES,
    SPLITS,
    WEAK,
    assert_best_f1,
    auc,
    aucs,
    cells,
    stacked,
    table,
)
from tests.oracle import recount


@pytest.mark.parametrize(
    ("column", "spellings"),
    [
        ("split", ("train", "valid", "test")),
        ("anything", ("Training", "dev", "HOLDOUT")),
        ("conjunto", ("entrenamiento", "validación", "prueba")),
        ("dataset", ("train_set", "val_set", "test_set")),
    ],
)
def test_a_rule_is_tuned_on_validation_and_judged_on_test(column, spellings, study, file):
    spelt = pl.Series(SPLITS).replace(["train", "valid", "test"], spellings)
    found = study(file(table(**{column: spelt})), "--choose", "f1")
    [model] = found["models"]
    assert found["split"] == spellings[2]
    assert_best_f1(model, SPLITS == "valid", SPLITS == "test")
    assert [(one["value"], one["roc_auc"]) for one in model["splits"]] == [
        (name, auc(WEAK, spelt.to_numpy() == name)) for name in spellings
    ]


@pytest.mark.parametrize(
    "split",
    [{"is_test": IS_TEST}, {"is_train": 1 - IS_TEST}, {"set": np.where(IS_TEST, "test", "train")}],
)
def test_without_validation_a_rule_is_tuned_on_the_test_rows(split, study, file):
    [model] = study(file(table(**split)), "--choose", "f1")["models"]
    assert_best_f1(model, IS_TEST, IS_TEST)
    assert "out_of_bag" in model


@pytest.mark.parametrize("words", [("--split", "train"), ("--where", "split=TRAIN")])
def test_training_rows_may_be_judged_but_never_tuned_on(words, study, refusal, file):
    [model] = study(file(table(split=SPLITS)), *words, "--choose", "f1")["models"]
    assert_best_f1(model, SPLITS == "valid", SPLITS == "train")
    only = file(table(split="train"))
    assert "never fitted" in refusal(only, "--split-column", "split", "--choose", "f1")


def test_a_filter_may_join_splits(study, file):
    found = study(file(table(split=SPLITS)), "--where", "split!=train")
    assert aucs(found) == {"score": auc(WEAK, SPLITS != "train")}


def test_test_rows_from_a_second_file(study, report, file, tmp_path):
    first, second = file(table()[:70]), file(table()[70:], "later.csv")
    direct = study(first, "--test", second, "--choose", "f1")
    assert_best_f1(direct["models"][0], IDS[:70], IDS[70:])
    report(first, "--choose", "f1", "--save", tmp_path / "tuned.limen")
    assert study(tmp_path / "tuned.limen", "--test", second) == direct


def test_new_data_keeps_thresholds_and_filters_but_needs_no_design(report, file, tmp_path):
    saved, words = tmp_path / "old.limen", ("--where", "site=north", "--choose", "f1")
    old = report(file(stacked(id=IDS, split=SPLITS, site=SITES)), *words, "--save", saved)
    new = report(saved, "--data", file(stacked(id=IDS, site=SITES).reverse(), "new.csv"))
    rows = SITES == "north"
    for before, model in zip(old["models"], new["models"], strict=True):
        score = BOTH[before["name"]][rows]
        assert cells(model) == recount(LABELS[rows] == 1, score, before["threshold"])


def test_the_mean_and_deviation_leave_out_a_fold_of_one_class(study, file):
    folds = np.where((IDS < 20) & (LABELS == 0), 5, FOLDS)
    [model] = study(file(table(fold=folds)))["models"]
    each = [roc_auc_score(LABELS[folds == k], WEAK[folds == k]) for k in (1, 2, 3, 4)]
    assert [fold["roc_auc"] for fold in model["folds"]] == [*map(approx, each), None]
    assert model["roc_auc"] == auc(WEAK)
    assert model["fold_mean"]["roc_auc"] == approx(np.mean(each))
    assert model["fold_sd"]["roc_auc"] == approx(np.std(each, ddof=1))


DAYS = np.datetime64("2026-01-01") + IDS
DESCRIBED = table(
    site=np.where(IDS % 2, SITES, np.char.upper(SITES)),
    age=[None if id < 9 else int(age) for id, age in zip(IDS, AGES, strict=True)],
    dose=[f"{age / 8:.3f}".rstrip("0").replace(".", ",") + "0" for age in AGES],
    seen=[f"{day}T08:30:00" for day in DAYS],
)


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        (["site=North"], SITES == "north"),
        (["site!=north", "age>=50", "age<80"],
         (SITES == "south") & (AGES >= 50) & (AGES < 80) & (IDS >= 9)),
        (["age="], IDS < 9),
        (["age!="], IDS >= 9),
        (["dose>5,5"], AGES > 44),
        (["dose<=5.5"], AGES <= 44),
        (["seen<=2026-02-10"], IDS <= 40),
        (["seen>2026-02"], IDS >= 59),
        (["seen=2026-02"], (IDS >= 31) & (IDS < 59)),
    ],
)  # fmt: skip
def test_filters(filters, rows, study, file):
    found = study(file(DESCRIBED), *(word for one in filters for word in ("--where", one)))
    assert cells(found["models"][0]) == recount(LABELS[rows] == 1, WEAK[rows], 0.5)


def test_slices_folds_and_exports_stay_within_the_filters(study, file):
    frame = table(id=IDS, split=SPLITS, fold=FOLDS, site=SITES, age=AGES)
    rows = IS_TEST & (AGES >= 40)
    [model] = study(file(frame), "--where", "age>=40", "--by", "site")["models"]
    assert {one["value"]: one["roc_auc"] for one in model["slices"]} == {
        site: auc(WEAK, rows & (site == SITES)) for site in ("north", "south")
    }
    assert sum(fold["rows"] for fold in model["folds"]) == rows.sum()
    analysis, source = (
        analyse(load(frame), where="age>=40"),
        Request(file(frame)).open().study.source_of(0),
    )
    assert all_predictions(analysis, source)["id"].to_list() == IDS[rows].tolist()
    assert all_thresholds(analysis)["tp"].max() == LABELS[rows].sum()
