"""Tables that invite a believable wrong number: each gives the right one, or asks."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from engine import load, summarise
from engine.reading.formats.files import read_table
from engine.reading.interpret import interpret
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from tests.engine.test_conventions import QUESTIONS

ROWS = 120
random = np.random.default_rng(1)
Y, FLAG = random.integers(0, 2, (2, ROWS))
P = (1 / (1 + np.exp(1 - 2 * Y - random.normal(size=ROWS)))).round(4)
CUT, SURE = (P >= 0.5).astype(int), np.maximum(P, 1 - P)
K = random.integers(0, 3, ROWS)
POWERS = np.exp(2 * np.eye(3)[K] + random.normal(size=(ROWS, 3)))
SHARES = (POWERS / POWERS.sum(axis=1, keepdims=True)).T
TOP, PETS = SHARES.argmax(axis=0), np.array(["cat", "dog", "fox"])
NOISE, TOPICS = random.random(ROWS).round(3), random.dirichlet([1] * 4, ROWS).T
SOME = np.arange(ROWS) % 5 == 0

AUC = {"roc_auc": roc_auc_score(Y, P), "models": 1}
RIGHT = {"accuracy": np.mean(TOP == K), "rows": ROWS}
CUT_RIGHT = {"accuracy": np.mean(CUT == Y), "rows": ROWS}


def spread(pattern, names, columns):
    return {pattern.format(name): column for name, column in zip(names, columns, strict=True)}


def as_reported(value):
    return "<0.2" if value < 0.2 else "≥ 0.8" if value > 0.8 else str(value)


# fmt: off
PLAIN = {
    "the scores name the target": (
        {"Class": FLAG, "late": Y, "P (late=0)": 1 - P, "P (late=1)": P, "Prediction (late)": CUT},
        AUC),
    "a perfect classifier": ({"label": CUT, "p0": 1 - P, "p1": P}, {"roc_auc": 1}),
    "equal labels": ({"label": Y, "y_true": Y, "pred": CUT, "score": P}, AUC),
    "a shared word": ({"smoker": FLAG, "target_relapse": Y, "relapse_proba": P}, AUC),
    "a bare shared word": ({"smoker": FLAG, "relapse": Y, "prob_relapse": P}, AUC),
    "expected": ({"smoker": FLAG, "expected": Y, "score": P}, AUC),
    "real_label": ({"smoker": FLAG, "real_label": Y, "score": P}, AUC),
    "everyday words": ({"y": Y, "prob": P, "country_risk": NOISE, "net_margin": 9 * NOISE}, AUC),
    "topics": ({"y": Y, "score": P, **spread("topic_{}", range(4), TOPICS)}, AUC),
    "percentages of a whole": (
        {"y": Y, "score": P, "pct_urban": 100 * NOISE, "pct_rural": 100 - 100 * NOISE}, AUC),
    "numbers under models' names": (
        {"y": K, "run1_knn": TOP, "run2": TOP, "smoker": FLAG}, RIGHT | {"models": 2}),
    "names under models' names": (
        {"expected": PETS[K], "svm": PETS[TOP], "ours": PETS[TOP]}, RIGHT | {"models": 2}),
    "a tree's scores": (
        {"target": K, **spread("prediction_{}", PETS, np.eye(3)[TOP].T)}, RIGHT | {"models": 1}),
    "one-hot truth": (
        spread("y_true_{}", PETS, np.eye(3, dtype=int)[K].T) | spread("prob_{}", PETS, SHARES),
        RIGHT),
    "one-hot truth, numbered": (
        spread("y{}", range(3), np.eye(3)[K].T) | spread("p{}", range(3), SHARES), RIGHT),
    "abstentions among three": (
        {"y": PETS[K], "pred": np.where(SOME, "abstain", PETS[TOP]),
         "confidence": np.where(SOME, np.nan, SHARES.max(axis=0))},
        {"accuracy": np.mean((TOP == K) & ~SOME), "rows": ROWS}),
    "abstentions among two": (
        {"y": Y, "pred": np.where(SOME, "unsure", CUT.astype(str)), "confidence": SURE},
        {"accuracy": np.mean((CUT == Y) & ~SOME), "rows": ROWS}),
    "beyond the limits": (
        {"y": Y, "score": list(map(as_reported, P))},
        {"roc_auc": roc_auc_score(Y, P.clip(0.19999, 0.80001)), "rows": ROWS}),
}
ASKED = {
    "label is the prediction": (
        {"late": Y, "Label": CUT, "Score_0": 1 - P, "Score_1": P}, {"label": "late"}, AUC),
    "label is a tuned cut": (
        {"late": Y, "label": (P > 0.3).astype(int), "prob": P}, {"label": "late"}, AUC),
    "a feature called Class": (
        {"Class": FLAG, "late": Y, "late_proba": P}, {"label": "late"}, AUC),
    "two topics": (
        {"y": Y, "score": P, "topic_0": NOISE, "topic_1": 1 - NOISE}, {"scores": ("score",)}, AUC),
    "places beside classes": (
        {"y": K, **spread("prob_{}", (-1, 0, 1), SHARES)}, {"class_order": ("0", "1", "2")}, RIGHT),
    "from 1, with a class absent": (
        {"y": K[K < 2] + 1, **spread("p{}", range(3), SHARES[:, K < 2])},
        {"class_order": ("1", "2", "3")}, {"accuracy": np.mean((TOP == K)[K < 2])}),
    "far below chance": (
        {"y": (K + 1) % 3, **spread("p{}", range(3), SHARES)},
        {"class_order": ("1", "2", "0")}, RIGHT),
    "an anomaly detector": (
        {"y": Y, "pred": 1 - 2 * CUT}, {"minus_one": "positive", "predictions": ("pred",)},
        CUT_RIGHT),
    "an SVM's signs": (
        {"y": Y, "pred": 2 * CUT - 1}, {"minus_one": "negative", "predictions": ("pred",)},
        CUT_RIGHT),
    "ignored rows": (
        {"y": np.where(SOME, -100, Y), "score": P}, {"minus_100": "gap"},
        {"roc_auc": roc_auc_score(Y[~SOME], P[~SOME]), "rows": 96}),
}
# fmt: on


def figures(frame, wanted, **answers):
    found = summarise(load(frame, **answers))
    found = found | found["models"][0] | {"models": len(found["models"])}
    return {key: found[key] for key in wanted}


def ambiguities(table, choices=None):
    return interpret(table, choices or ReadOptions()).schema.ambiguities


@pytest.mark.parametrize("name", PLAIN)
def test_it_is_read_without_a_question(name):
    columns, wanted = PLAIN[name]
    assert figures(pl.DataFrame(columns), wanted) == approx(wanted)


@pytest.mark.parametrize("name", ASKED)
def test_it_asks_and_the_answer_gives_the_right_figure(name):
    columns, answer, wanted = ASKED[name]
    frame = pl.DataFrame(columns)
    assert ambiguities(Table.of(frame, name))[0].field in answer
    assert figures(frame, wanted, **answer) == approx(wanted)


@pytest.mark.parametrize("name", PLAIN | ASKED)
def test_a_saved_analysis_reopens_with_the_same_figures(name, report, saved_as, tmp_path):
    columns, *rest = (PLAIN | ASKED)[name]
    table = read_table(saved_as(columns))
    first = interpret(table, ReadOptions(**rest[0]) if name in ASKED else ReadOptions())
    again = interpret(table, first.settled).dataset
    assert [one.id for one in again.models] == [one.id for one in first.dataset.models]
    assert np.array_equal(again.truth, first.dataset.truth)
    if name in PLAIN:
        saved = report(table.path, "--save", tmp_path / "a.limen")
        assert report(tmp_path / "a.limen")["models"] == saved["models"]


@pytest.mark.parametrize("source", [*ASKED, *(text for text, *_ in QUESTIONS)])
def test_every_ready_answer_settles_its_doubt(source, saved_as):
    table = read_table(saved_as(ASKED[source][0] if source in ASKED else source))

    def follow(choices, answered):
        for ambiguity in ambiguities(table, choices):
            assert ambiguity.text not in answered
            for answer in ambiguity.answers:
                if answer.value is not None:
                    follow(
                        replace(choices, **{answer.field: answer.value}),
                        {*answered, ambiguity.text},
                    )

    follow(ReadOptions(), set())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("label,score\n1,high\n0,low\n", ["--score", "score"]),
        ("label,score,w\n1,.9,x\n0,.2,y\n", ["--weight", "w"]),
        ("label,score\nNA,.9\nNone,.2\n", []),
    ],
)
def test_skipping_is_not_advised_where_it_leaves_no_rows(text, words, refusal, saved_as):
    assert "--skip-bad-rows" not in refusal(saved_as(text), *words)


def test_limits_rank_beyond_a_value_at_the_limit(report, saved_as):
    found = report(saved_as("label;score\n0;≤ 0,5\n1;0,5\n0;1000\n1;>1000\n"))
    assert found["models"][0]["roc_auc"] == 0.75
    assert "2 values in “score”" in found["notes"][0]


def test_each_saved_prediction_is_compared_with_its_own_model(report, saved_as):
    columns = {"y": Y, "rf_prob": P, "svm_prob": NOISE, "rf_pred": CUT}
    [note] = report(saved_as(columns | {"svm_pred": (NOISE >= 0.8).astype(int)}))["notes"]
    assert "“svm_pred” differs from svm_prob ≥ 0.5" in note and "they agree" in note


def test_a_repeated_id_is_asked_about_along_with_the_split():
    ids = np.arange(ROWS) // 2
    columns = {"id": ids, "visit": np.arange(ROWS) % 2, "split": ids % 3, "y": Y[ids], "score": P}
    assert len(ambiguities(Table.of(pl.DataFrame(columns), "visits"))) == 2
