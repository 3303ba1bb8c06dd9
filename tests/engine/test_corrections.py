"""Labels that lie over a file's own, against the same file with those labels edited into it."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import accuracy_score, recall_score

from engine import Problem, analyse, load, summarise, to_label
from engine.documents.corrections import corrections_path
from engine.reports.paper.methods import closing_sentences

DICE = np.random.default_rng(3)
TRUTH = DICE.integers(0, 2, 300)
ROWS = pl.DataFrame({"label": TRUTH, "score": (0.3 * TRUTH + 0.7 * DICE.random(300)).round(4)})
NAMED = ROWS.with_columns(id=pl.format("={}", pl.int_range(300)))
MISSES = np.flatnonzero((TRUTH == 1) & (ROWS["score"].to_numpy() < 0.5))[:5]
FIXES = pl.DataFrame({"row": [*(MISSES + 1)], "label": [0, 0, 0, 0, 1]})
FIXED = np.where(np.isin(np.arange(300), MISSES[:4]), 0, TRUTH)


def recall(truth):
    return recall_score(truth, ROWS["score"] >= 0.5)


@pytest.fixture
def files(tmp_path):
    ROWS.write_csv(tmp_path / "rows.csv")
    FIXES.write_csv(tmp_path / "fixes.csv")
    return tmp_path / "rows.csv", tmp_path / "fixes.csv"


def test_the_report_gives_the_counts_and_the_results_before_and_after(files, limen):
    rows, fixes = files
    [model] = json.loads(limen("report", rows, "--corrections", fixes, "--json").out)["models"]
    assert (model["labels_changed"], model["labels_checked"], model["labels_added"]) == (4, 1, 0)
    assert model["recall"] == approx(recall(FIXED))
    assert model["uncorrected"]["recall"] == approx(recall(TRUTH))
    text = " ".join(limen("report", rows, "--corrections", fixes).out.split())
    assert "changed: 4; checked and kept: 1" in text
    assert f"{recall(TRUTH):.1%} → {recall(FIXED):.1%}" in text
    gate = limen("report", rows, "--corrections", fixes, "--require", "recall>=0.1")
    assert gate.status == 0 and "changed: 4" in gate.err
    assert (
        limen("report", rows, "--corrections", fixes, "--require", "labels_changed<=3").status == 1
    )


def test_ids_match_in_any_order_and_the_label_column_follows():
    fixes = pl.DataFrame({"id": [f"={row}" for row in MISSES[:4]], "label": [0] * 4})
    dataset = load(NAMED.reverse(), corrections=fixes)
    assert dataset.truth.tolist() == dataset.columns.cells("label").to_list() == [*FIXED[::-1]]


def test_many_classes_and_each_label():
    rows = {"label": list("abcabc"), "prediction": list("abcbca")}
    [model] = summarise(load(rows, corrections={"row": [4], "label": ["b"]}))["models"]
    assert model["accuracy"] == approx(accuracy_score(list("abcbbc"), rows["prediction"]))
    assert model["uncorrected"]["accuracy"] == 0.5
    rows = {"cat": [1, 0, 1, 0], "dog": [0, 1, 1, 0]}
    rows |= {"p_cat": [0.9, 0.3, 0.6, 0.7], "p_dog": [0.2, 0.8, 0.7, 0.4]}
    dataset = load(rows, corrections={"row": [4, 1], "cat": [1, None], "dog": [None, 0]})
    assert dataset.truth.tolist() == [[1, 0], [0, 1], [1, 1], [1, 0]]
    [model] = summarise(dataset)["models"]
    assert (model["labels_changed"], model["labels_checked"]) == (1, 1)
    assert model["uncorrected"]["macro_f1"] == approx(0.9) and model["macro_f1"] == 1


@pytest.mark.parametrize(
    ("fixes", "cause"),
    [
        ({"id": ["=1", "=999"], "label": [0, 0]}, "does not have: =999"),
        ({"row": [0], "label": [0]}, "does not have: 0"),
        ({"id": ["=1", "=1"], "label": [0, 1]}, "more than once: =1"),
        ({"id": ["=1"], "label": ["maybe"]}, "classes that .* does not have: maybe"),
        ({"case": [1], "label": [0]}, "names each row .*: id, row"),
        ({"row": [1], "verdict": [0]}, "no column for the truth"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(fixes, cause):
    with pytest.raises(Problem, match=cause):
        load(NAMED, corrections=fixes)


def test_they_are_saved_beside_the_analysis_and_know_a_changed_file(files, limen, refusal):
    (rows, fixes), saved = files, files[0].with_name("work.limen")
    before = rows.read_bytes(), fixes.read_bytes()
    limen("report", rows, "--corrections", fixes, "--save", saved)
    assert (rows.read_bytes(), fixes.read_bytes()) == before

    def reported(*words):
        return json.loads(limen("report", saved, "--json", *words).out)["models"][0]["recall"]

    assert reported() == approx(recall(FIXED))
    assert reported("--data", rows) == approx(recall(TRUTH))
    kept = corrections_path(saved).read_bytes()
    ROWS.reverse().write_csv(rows)
    assert "have changed since" in refusal(saved) and corrections_path(saved).read_bytes() == kept
    ROWS.write_csv(rows)
    corrections_path(saved).unlink()
    assert corrections_path(saved).name in refusal(saved)


@pytest.mark.parametrize("known", [0, 20])
def test_a_draw_that_is_half_filled_in_gives_an_estimate(known):
    rows = ROWS.with_columns(pl.when(pl.int_range(300) < known).then("label"))
    options = {"may_lack_labels": not known}
    rows = rows if known else rows.drop("label")
    draw = to_label(analyse(load(rows, **options)), 120)
    labels = [*TRUTH[draw["row"].to_numpy() - 1][:60].tolist(), *[None] * 60]
    dataset = load(rows, corrections=draw.with_columns(label=pl.Series(labels)))
    assert dataset.unlabelled_count == 300 - known - 60
    assert analyse(dataset).counts.total == approx(300)
    assert [len(gap.lines) for gap in dataset.omissions] == [220] * bool(known)


def test_a_paper_says_how_many_were_changed():
    sentences = closing_sentences(analyse(load(ROWS, corrections=FIXES)), None)
    assert "changed: 4; checked and kept: 1; added: 0" in " ".join(sentences)


def test_counts_of_cases_take_no_corrections():
    with pytest.raises(Problem, match="counts of cases"):
        load(ROWS.with_columns(count=2), count="count", corrections=FIXES)
