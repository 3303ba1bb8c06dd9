"""Frames and arrays from a script, and the words that a script is answered in."""

import ast
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import accuracy_score, average_precision_score, roc_auc_score

from engine import Problem, analyse, evaluate, load, summarise
from tests.oracle import ROOT

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(0, 2, 60)
SCORES = (RANDOM.random(60) + 0.3 * LABELS) / 1.3
WORDS = np.array(["no", "yes"])[LABELS]
MATRIX = np.column_stack([1 - SCORES, SCORES])
TIMES = pd.date_range("2026-01-01", periods=60, tz="Europe/Madrid")

FRAMES = {
    "lists": {"label": LABELS.tolist(), "score": SCORES.tolist()},
    "a matrix": {"label": LABELS, "probs": MATRIX},
    "Polars": pl.DataFrame({"label": WORDS, "score": SCORES}),
    "Polars, lazy": pl.LazyFrame({"label": LABELS == 1, "score": SCORES}),
    "Polars, categorical": pl.DataFrame(
        {"label": pl.Series(WORDS, dtype=pl.Categorical), "score": SCORES}
    ),
    "str": pd.DataFrame({"label": pd.array(WORDS, pd.StringDtype("python")), "score": SCORES}),
    "categorical": pd.DataFrame({"label": pd.Categorical(WORDS), "score": SCORES}),
    "nullable": pd.DataFrame(
        {
            "label": pd.array([*LABELS, None, 1], "Int64"),
            "score": pd.array([*SCORES, 0.5, None], "Float64"),
            "member": pd.array([True, None] * 31, "boolean"),
        }
    ),
    "times": pd.DataFrame(
        {
            "label": LABELS,
            "score": SCORES,
            "zoned": TIMES,
            "naive": TIMES.tz_localize(None).as_unit("s"),
            "waited": (TIMES - TIMES[0]).as_unit("s"),
            "month": TIMES.tz_localize(None).to_period("M"),
            "band": pd.cut(np.arange(60), 3),
        }
    ),
    "arrays in cells": pd.DataFrame({"label": LABELS, "probs": list(MATRIX)}),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_load_takes_frames(kind):
    [model] = summarise(load(FRAMES[kind]))["models"]
    assert (model["n"], model["roc_auc"]) == (60, approx(roc_auc_score(LABELS, SCORES)))


@pytest.mark.parametrize("column", ["zoned", "naive"])
def test_times_are_filtered_by_their_own_clock(column):
    analysis = analyse(load(FRAMES["times"]), where=f"{column}<2026-02-01")
    assert summarise(analysis)["rows"] == 31


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum(["train", "test", "A", "B"])])
def test_categories_may_be_the_design(kind):
    frame = pl.DataFrame({"label": LABELS, "score": SCORES, "split": ["train", "test"] * 30})
    frame = pl.concat(frame.with_columns(model=pl.lit(name)) for name in "AB")
    found = summarise(load(frame.cast({"split": kind, "model": kind})))
    assert (found["split"], found["rows"], len(found["models"])) == ("test", 30, 2)


def test_a_named_index_is_an_id():
    frame = pd.DataFrame({"label": LABELS, "score": SCORES}).rename_axis("id")
    found = summarise(load(frame, add=frame[["score"]].iloc[:9:-1]))
    assert found["models"][1]["roc_auc"] == approx(roc_auc_score(LABELS[10:], SCORES[10:]))


@pytest.mark.parametrize("kind", [dict, pd.DataFrame])
def test_the_callers_data_is_neither_changed_nor_shared(kind):
    data = kind({"label": LABELS.copy(), "score": SCORES.copy()})
    dataset = load(data)
    before = summarise(dataset)
    summarise(evaluate(data["label"], data["score"], lower_is_positive=True))
    assert np.array_equal(data["label"], LABELS) and np.array_equal(data["score"], SCORES)
    if kind is dict:
        data["score"][:] = 0
    else:
        data.loc[:, "score"] = 0.0
    assert summarise(dataset) == before


@pytest.mark.parametrize(
    ("labels", "positive", "place"),
    [(LABELS, None, 1), (WORDS, None, 1), (LABELS == 1, None, 1), (LABELS, 0, 0), (WORDS, "no", 0)],
)
def test_evaluate_takes_predict_proba_of_two_classes(labels, positive, place):
    ranking = evaluate(labels, MATRIX, positive=positive)
    expected = approx(average_precision_score(place == LABELS, MATRIX[:, place]))
    assert ranking.average_precision == expected
    assert summarise(ranking)["models"][0]["average_precision"] == expected


@pytest.mark.parametrize(
    "classes", [[0, 1, 2], [1, 2, 10], ["10", "2", "9"], ["Owl", "cat", "dog"]]
)
def test_evaluate_takes_predict_proba_of_many_classes(classes):
    random = np.random.default_rng(1)
    labels, shares = random.choice(classes, 90), random.dirichlet([1, 1, 1], 90)
    weights, predicted = random.random(90), np.array(classes)[shares.argmax(axis=1)]
    [model] = summarise(evaluate(labels, shares, weights=weights))["models"]
    assert model["accuracy"] == approx(accuracy_score(labels, predicted, sample_weight=weights))
    one = evaluate(labels, shares, positive=classes[2])
    assert one.roc_auc == approx(roc_auc_score(labels == classes[2], shares[:, 2]))


def test_a_summary_keeps_weights_and_direction():
    weights = np.arange(60) % 4
    [model] = summarise(evaluate(LABELS, SCORES, weights=weights, lower_is_positive=True))["models"]
    assert model["roc_auc"] == approx(roc_auc_score(LABELS, -SCORES, sample_weight=weights))
    assert model["tp"] == weights[(LABELS == 1) & (SCORES <= 0.5)].sum()


@pytest.mark.parametrize(
    ("call", "keyword"),
    [
        (lambda: load({"label": ["cat", "dog"], "score": [0.1, 0.9]}), "positive="),
        (lambda: load({"y": LABELS, "score": SCORES, "split": np.arange(60) % 3}), "pool=True"),
        (lambda: evaluate(["cat", "dog"], [0.1, 0.9]), "positive="),
        (lambda: evaluate(["cat", "dog"], [[0.9, 0.1], [0.2, 0.8]]), "positive="),
    ],
)
def test_errors_name_keywords(call, keyword):
    with pytest.raises(Problem, match=keyword) as raised:
        call()
    assert "--" not in str(raised.value)


@pytest.fixture(scope="module")
def nodes():
    paths = [path for folder in ("engine", "gui") for path in (ROOT / folder).rglob("*.py")]
    return [(path, node) for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def messages(nodes):
    for path, node in nodes:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            for message in node.args[: {"_": 1, "N_": 1, "ngettext": 2}.get(node.func.id, 0)]:
                yield path, node.func.id, message


def test_only_the_command_line_names_options(nodes):
    naming = [
        f"{path.name}:{message.lineno}"
        for path, _, message in messages(nodes)
        if path.parent.name != "cli" and re.search(r"--[a-z]", ast.unparse(message))
    ]
    assert not naming


def test_every_message_can_be_found_for_translation(nodes):
    """A literal; or, for `_`, a plain look-up of one in a table that `N_` marked."""
    hidden = [
        f"{path.name}:{message.lineno}"
        for path, function, message in messages(nodes)
        if not isinstance(message, ast.Constant)
        if function != "_" or not isinstance(message, ast.Name | ast.Attribute | ast.Subscript)
    ]
    assert not hidden
