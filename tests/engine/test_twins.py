"""Shuffled models with no id and no telling name are asked about; balanced samples are not."""

import numpy as np
import polars as pl
import pytest

from tests.benchmarks.needless_questions import share_asked
from tests.engine.study_tables import AGES, IDS, STRONG, WEAK, auc, aucs, shuffled, table


def mixed(name, values=("a", "b"), **columns):
    pairs = zip(values, (WEAK, STRONG, WEAK / 2), strict=False)
    return shuffled(pl.concat(table(score, **{name: value}, **columns) for value, score in pairs))


def with_noise(frame, name):
    return frame.with_columns(pl.Series(name, np.random.default_rng(0).gamma(9, size=len(frame))))


MODELS = {
    "variant": mixed("variant", "abc"),
    "run": mixed("run", (17, 42)),
    "zz": mixed("zz"),
    "with_age": mixed("with_ages", age=AGES).rename({"with_ages": "q"}),
    "with_latency": with_noise(mixed("q"), "latency_ms"),
    "with_row_numbers": mixed("q").with_row_index("index"),
    "with_its_setting": mixed("q").with_columns(depth=pl.col("q").replace({"a": "x", "b": "z"})),
    "with_unknown_output": with_noise(mixed("run", (17, 42)), "energy"),
    "with_patients": mixed("q", patient=IDS // 3),
    "sorted_by_score": mixed("q").sort("score"),
}
FLAT = {
    "sex": mixed("sex", (1, 2)),
    "site": mixed("study_site", "abc"),
    "arm": mixed("arm"),
    "by its values": mixed("q", "MF"),
    "a flag": mixed("smoker", ("yes", "no")),
    "folds": mixed("fold", (1, 2)),
    "other cases": with_noise(mixed("q"), "bmi"),
    "a row short": mixed("q")[1:],
    "small": shuffled(pl.concat(table(variant=name)[:12] for name in "ab")),
}


@pytest.mark.parametrize("name", MODELS)
def test_they_are_asked_about(name, file, refusal):
    said = refusal(file(MODELS[name]))
    assert "several models or tasks" in said and "--model-column" in said


@pytest.mark.parametrize("name", FLAT)
def test_a_balanced_sample_is_not(name, file, report):
    assert len(report(file(FLAT[name]))["models"]) == 1


def test_each_answer_is_taken_and_saved(file, study):
    path = file(MODELS["run"])
    assert aucs(study(path, "--model-column", "run")) == {"17": auc(WEAK), "42": auc(STRONG)}
    assert len(study(path, "--fold", "run")["models"][0]["folds"]) == 2
    for words in ("--feature", "run"), ("--pool",):
        assert len(study(path, *words)["models"]) == 1


def test_seeds_within_known_models_are_asked_about_too(file, refusal):
    frame = pl.concat(MODELS["run"].with_columns(model=pl.lit(name)) for name in ("svm", "xgb"))
    assert "“run”" in refusal(file(shuffled(frame)))


def test_luck_seldom_asks():
    assert share_asked("`x` at random", 120, 150) <= 0.02
