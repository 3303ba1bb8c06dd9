"""Labels are spoilt on purpose, and the list must find those."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import expit, softmax

from engine import Problem, analyse, label_errors, load
from engine.analysis.analysis import Analysis
from engine.dataset.columns import Columns
from engine.dataset.dataset import Dataset
from engine.dataset.model import Model
from engine.metrics.scales import ScoreScale
from engine.sections.rows.detail import describe_label, describe_row
from engine.sections.rows.selections import InCell, LabelErrors, WhoIsRight, list_rows
from engine.sections.slices.gains import Changed
from tests.benchmarks.label_errors import simulate

ROWS, SPOILT = 2000, 60


def two_classes(seed=0, prevalence=0.3):
    """Labels, the true log odds, and the rows whose label was flipped."""
    random = np.random.default_rng(seed)
    truth = random.random(ROWS) < prevalence
    logits = 5 * random.normal(np.where(truth, 2.5, -2.5)) + np.log(prevalence / (1 - prevalence))
    spoilt = random.choice(ROWS, SPOILT, replace=False)
    truth[spoilt] ^= True
    return truth.astype(int), logits, spoilt


def many_classes():
    random = np.random.default_rng(1)
    truth = random.integers(0, 5, ROWS)
    logits = 4 * (random.normal(size=(ROWS, 5)) + 4 * np.eye(5)[truth])
    spoilt, labels = random.choice(ROWS, SPOILT, replace=False), truth.copy()
    labels[spoilt] = (truth[spoilt] + random.integers(1, 5, SPOILT)) % 5
    return labels, logits, spoilt, truth


def by_class(labels, scores):
    return {"label": labels} | {f"score_{at}": own for at, own in enumerate(scores.T)}


def tagged(scale=ScoreScale.LOGIT, labels=3):
    """A dataset, and the rows that are spoilt for each label. The first 50 lack the first label."""
    truths, logits, spoilt = zip(*map(two_classes, range(labels)), strict=True)
    truth = np.stack(truths, 1).astype(np.int8)
    truth[:50, 0] = -1
    names = ("cat", "dog", "owl")[:labels]
    models = [Model(one, one, by_class=dict(enumerate(logits)), scale=scale) for one in "ab"]
    columns = Columns(pl.DataFrame({"id": range(ROWS)}))
    dataset = Dataset("tags", "tags", names, truth, None, tuple(models), columns)
    return dataset, dict(zip(names, spoilt, strict=True))


def assert_finds(found, spoilt):
    first = set(found["row"][: len(spoilt)] - 1)
    assert len(first & set(spoilt)) >= 0.85 * len(spoilt)
    assert found["confidence"].is_sorted(descending=True)
    assert found["rank"].to_list() == list(range(1, len(found) + 1))


@pytest.mark.parametrize("prevalence", [0.05, 0.5])
@pytest.mark.parametrize(
    ("scale", "as_score", "is_lower"),
    [
        ("probability", expit, False),
        ("percent", lambda logits: 100 * expit(logits), False),
        ("logit", lambda logits: logits, False),
        ("raw", lambda logits: 700 * logits + 1e5, False),
        ("raw", lambda logits: 90 - logits, True),
    ],
)
def test_flipped_labels_come_first_on_any_scale(scale, as_score, is_lower, prevalence):
    labels, logits, spoilt = two_classes(prevalence=prevalence)
    dataset = load({"label": labels, "score": as_score(logits)}, scores="score", scales=[scale])
    found = label_errors(analyse(dataset, lower_is_positive=is_lower))
    assert_finds(found, spoilt)
    assert (found["suggested_label"].cast(int) == 1 - found["label"]).all()


@pytest.mark.parametrize(
    ("scale", "as_scores"),
    [("probability", lambda z: softmax(z, 1)), ("raw", lambda z: 300 * z - 2000)],
)
def test_with_many_classes_the_true_one_is_suggested(scale, as_scores):
    labels, logits, spoilt, truth = many_classes()
    found = label_errors(load(by_class(labels, as_scores(logits)), scales=scale))
    assert_finds(found, spoilt)
    first = found.head(50)
    assert (first["suggested_label"].cast(int).to_numpy() == truth[first["row"] - 1]).mean() > 0.95


def test_the_list_is_the_rule_applied_row_by_row():
    labels, logits, *_ = many_classes()
    shares = softmax(logits / 5, 1)
    expected = {
        row + 1: own.max()
        for row, own in enumerate(shares)
        if own.argmax() != labels[row] and own.max() >= 0.8
    }
    found = label_errors(load(by_class(labels, shares)))
    assert expected and dict(found.select("row", "confidence").rows()) == approx(expected)


def test_one_class_of_many_is_judged_against_the_rest():
    labels, logits, spoilt, truth = many_classes()
    found = label_errors(load(by_class(labels, softmax(logits, 1)), positive="2"))
    assert set(found["suggested_label"]) == {"2", "not 2"}
    touched = [row for row in spoilt if 2 in (labels[row], truth[row])]
    assert len(set(found["row"] - 1) & set(touched)) >= 0.9 * len(touched)


def test_a_class_that_the_model_never_learnt_is_not_doubted():
    labels, logits, *_ = many_classes()
    dataset = load(by_class(labels, softmax(logits, 1)))
    [model] = dataset.models
    model = replace(model, by_class={at: model.by_class[at] for at in range(4)})
    assert set(label_errors(replace(dataset, models=(model,)))["label"]) == {0, 1, 2, 3}


@pytest.mark.parametrize("scale", [ScoreScale.LOGIT, ScoreScale.RAW])
def test_with_several_labels_a_row_comes_once_and_names_them(scale):
    dataset, spoilt = tagged(scale)
    found = label_errors(dataset)
    assert found["id"].is_unique().all() and found["also_suggested"].is_not_null().any()
    said = {
        (row, name)
        for row, first, more in found.select("id", "suggested_label", "also_suggested").rows()
        for name in (first, *(more.split("; ") if more else ()))
    }
    planted = {
        (row, name if dataset.truth[row, at] == 0 else f"not {name}")
        for at, (name, rows) in enumerate(spoilt.items())
        for row in rows
        if dataset.truth[row, at] >= 0
    }
    assert len(said & planted) >= 0.9 * max(len(planted), len(said))
    assert not any(row < 50 and name.endswith("cat") for row, name in said)


def test_one_of_several_labels_lists_its_own_known_rows():
    dataset, _spoilt = tagged(labels=2)
    one = Analysis.of(replace(dataset, positive="cat"))
    flagged, truth = dataset.models[0].by_class[0] >= 0, dataset.truth[:, 0]
    for selection in (InCell("fp"), WhoIsRight(0, 1, False, False, is_positive=False)):
        listing = list_rows(one, selection)
        assert sorted(listing.indices()) == np.flatnonzero(flagged & (truth == 0)).tolist()
        assert {(row.true_class, row.mark) for row in listing.rows(0, 9)} == {("not cat", "FP")}
        assert set(listing.frame()["cell"]) == {"FP"}
    assert set(label_errors(one)["suggested_label"]) == {"cat", "not cat"}


def test_a_row_of_several_labels_shows_the_doubted_one_first():
    dataset, _spoilt = tagged()
    listing = list_rows(Analysis.of(dataset), LabelErrors())
    [row] = listing.rows(0, 1)
    detail = describe_row(listing, 0)
    _model, name, actual, _score, threshold, call = (one.text for one in detail.calls.rows[0])
    assert (name, threshold) == (row.suggested.removeprefix("not "), "0")
    assert (actual, call) in (("Yes", "No · FN"), ("No", "Yes · FP"))
    assert f"the model says {row.suggested}" in describe_label(listing, 0)


def test_rows_that_a_challenger_broke_are_listed_for_all_labels():
    dataset, _spoilt = tagged()
    baseline, challenger = dataset.models
    worse = replace(challenger, by_class={**challenger.by_class, 1: -challenger.by_class[1]})
    analysis = Analysis.of(replace(dataset, models=(baseline, worse)))
    listing = list_rows(analysis, Changed(0, 1, False, (), "subset_accuracy"))
    flagged = np.stack(list(baseline.by_class.values()), 1) >= 0
    was_right = ((flagged == dataset.truth) | (dataset.truth == -1)).all(1)
    assert listing.frame()["id"].to_list() == np.flatnonzero(was_right).tolist()
    assert {row.mark for row in listing.rows(0, 9)} == {"✗"}


def test_counts_are_repeated_rows():
    labels, logits, _spoilt = two_classes()
    table = {"id": np.arange(ROWS), "label": labels, "score": expit(logits / 6)}
    counts = np.random.default_rng(0).integers(0, 4, ROWS) * np.where(logits > 14, 9, 1)
    counted = label_errors(load(table | {"n": counts}, count="n"))
    repeated = {name: np.repeat(cells, counts) for name, cells in table.items()}
    alike = label_errors(load(repeated, pool=True))["id"].unique(maintain_order=True)
    assert len(counted) and counted["id"].to_list() == alike.to_list()


def test_a_filter_only_narrows_the_list_and_no_threshold_changes_it():
    labels, logits, _spoilt = two_classes()
    dataset = load({"label": labels, "score": 700 * logits})
    whole = label_errors(dataset)
    assert label_errors(analyse(dataset, threshold=9000)).equals(whole)
    narrowed = label_errors(analyse(dataset, where="label=1"))
    assert narrowed.drop("rank", "rows").equals(whole.filter(label=1).drop("rank"))


def test_the_command_line_writes_each_models_own_rows_of_the_split(report, saved_as, tmp_path):
    labels, logits, spoilt = two_classes()
    scores, is_test = expit(logits), np.arange(ROWS) >= 500
    gaps = pl.Series(np.where(np.arange(ROWS) % 2, scores, np.nan), nan_to_null=True)
    split = np.where(is_test, "test", "train")
    path = saved_as({"label": labels, "score_a": scores, "score_b": gaps, "split": split})
    out, page = tmp_path / "errors.csv", tmp_path / "report.html"
    summary = report(path, "--label-errors", out, "--html", page)
    written = pl.read_csv(out)
    for model in summary["models"]:
        own = written.filter(doubted_by=model["name"])
        assert model["label_errors"]["rows"] == len(own)
        assert model["label_errors"]["first"][0]["row"] == own["row"][0]
        assert own[model["name"]].to_list() == scores[own["row"] - 1].tolist()
    assert_finds(written.filter(doubted_by="score_a"), spoilt[is_test[spoilt]])
    assert set(written["split"]) == {"test"} and written["rows"].n_unique() == 1
    html = page.read_text("utf-8")  # which counts them, and lists no row
    assert "the model is wrong with a confidence" in html and "Model says" not in html
    assert "label_errors" not in report(path)["models"][0]


def test_one_model_never_blames_a_label(limen, saved_as, tmp_path):
    labels, logits, _spoilt = two_classes()
    table = {"label": labels, "score": expit(logits)}
    listed = label_errors(load(table))
    assert len(listed) >= 50 and not listed["likely_label_error"].any()
    text = limen("report", saved_as(table), "--label-errors", tmp_path / "out.csv").out
    assert "takes a second model" in " ".join(text.split()) and "label error" not in text


def test_a_label_is_blamed_where_every_model_contradicts_it_beyond_chance(
    report, limen, saved_as, tmp_path
):
    labels, a, b = np.arange(1000) % 2, *np.tile(np.tile([0.1, 0.9], 500), (2, 1))
    a[[0, 2, 4, 6]], b[[0, 2, 4, 6]] = [0.9997, 0.99999, 0.99999, 1], [1, 0.9997, 0.99, 0.1]
    path, out = saved_as({"label": labels, "score_a": a, "score_b": b}), tmp_path / "out.csv"
    for model in report(path, "--label-errors", out)["models"]:
        blamed = [row["row"] for row in model["label_errors"]["first"] if row["likely_label_error"]]
        assert sorted(blamed) == [1, 3] and model["label_errors"]["likely_label_errors"] == 2
    text = limen("report", path, "--label-errors", out).out
    assert "2 are likely label errors" in " ".join(text.split())
    assert text.count("(Likely label error)") == 4


@pytest.mark.parametrize("classes", [2, 10])
def test_blamed_labels_are_wrong_ones_and_a_clean_file_has_none(classes):
    listed, blamed, _right, _spoilt = simulate(classes, "alike", 0, 0)
    assert listed > 30 and not blamed
    _listed, blamed, right, spoilt = simulate(classes, "alike", 0.05, 0)
    assert right >= 0.95 * blamed and right >= 0.2 * spoilt


def test_with_nothing_to_doubt_the_table_is_empty():
    found = label_errors(load({"label": [0, 0, 1, 1], "score": [0.1, 0.2, 0.8, 0.9]}))
    assert found.is_empty() and "suggested_label" in found.columns


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"label": [0, 1, 1], "prediction": [0, 1, 0]}, "Hard predictions"),
        ({"label": [0, 0, 1, 1], "score": [90, 70, -30, -50]}, "point the right way"),
    ],
)
def test_a_model_with_no_confidence_to_go_by_is_refused(table, message):
    with pytest.raises(Problem, match=message):
        label_errors(load(table))
