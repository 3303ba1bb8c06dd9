"""Rows with a score and no label: the question, the estimate and the draw."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.stats import binomtest

from engine import Problem, Rule, analyse, interval, load, summarise, to_label
from engine.dataset.labelling import with_estimate
from engine.reports.paper.methods import closing_sentences
from tests.benchmarks.coverage.tally import simulate
from tests.benchmarks.unlabelled import DESIGNS, trial

SIZE = 6000
_random = np.random.default_rng(0)
TRUTH = (_random.random(SIZE) < 0.1).astype(int)
SCORES, OTHER = (
    (1 / (1 + np.exp(2.2 - 2 * (_random.normal(size=SIZE) + 2 * TRUTH - 1)))).round(4) for _ in "ab"
)
LUCK = _random.random(SIZE)
REVIEWED = (SCORES >= 0.5) | (LUCK < 0.05)
TRUE_RECALL = np.mean(SCORES[TRUTH == 1] >= 0.5)


def table(is_labelled, **more):
    labels = pl.Series(TRUTH).scatter(np.flatnonzero(~is_labelled), None)
    return pl.DataFrame({"label": labels, "score": SCORES, **more})


@pytest.fixture
def written(tmp_path):
    def write(frame, name="table.csv"):
        frame.write_csv(path := tmp_path / name)
        return path

    return write


def test_selective_labels_are_asked_about_and_each_answer_gives_its_own_recall(
    written, report, refusal
):
    path = written(table(REVIEWED))
    assert "--unlabelled estimate | --unlabelled ignore" in refusal(path)
    naive, estimated = (report(path, "--unlabelled", word) for word in ("ignore", "estimate"))
    assert naive["models"][0]["recall"] == np.mean(SCORES[REVIEWED & (TRUTH == 1)] >= 0.5) > 0.9
    assert (naive["rows"], naive["skipped_rows"]) == (REVIEWED.sum(), SIZE - REVIEWED.sum())
    [model] = estimated["models"]
    assert (estimated["rows"], estimated["skipped_rows"]) == (SIZE, 0)
    low, high = model["intervals"]["recall"]
    assert low < TRUE_RECALL < high < 0.8
    assert "assuming that only the scores" in model["unlabelled"]["assumption"]


def test_rows_that_an_estimate_stands_for_are_not_listed_as_gaps(written, limen):
    path = written(table(REVIEWED))
    for answer, are_listed in ("ignore", True), ("estimate", False):
        text = limen("report", path, "--unlabelled", answer).out
        assert ("There is no class in" in text) == are_listed


def test_what_needs_no_estimate_is_exact():
    dataset = load(table(REVIEWED), unlabelled="estimate")
    for threshold in 0.03, 0.2, 0.5, 0.8:
        counts = analyse(dataset, threshold=threshold).counts
        assert counts.flagged_share == np.mean(threshold <= SCORES)
    wilson = binomtest(int(TRUTH[SCORES >= 0.8].sum()), counts.flagged).proportion_ci(
        0.95, "wilson"
    )
    assert interval("precision", counts) == approx(wilson)
    assert np.mean(analyse(dataset, choose="flagged<=20%").threshold <= SCORES) <= 0.2


def test_a_table_of_counts_gets_begg_and_greenes_correction():
    counts = {
        "prediction": [1, 1, 1, 0, 0, 0],
        "label": [1, 0, None, 1, 0, None],
        "count": [231, 32, 166, 27, 54, 140],
    }
    with pytest.raises(Problem, match="unlabelled='estimate'"):
        load(counts, count="count")
    hits, misses = 429 * 231 / 263, 221 * 27 / 81
    estimated = analyse(load(counts, count="count", unlabelled="estimate")).counts
    assert (estimated.tp, estimated.fn, estimated.total) == approx((hits, misses, 650))


def test_labelling_by_one_model_is_allowed_for_in_the_other():
    frame = table((OTHER >= 0.3) | (LUCK < 0.1), other_score=OTHER)
    dataset = load(frame, scores=["score", "other_score"], unlabelled="estimate")
    weights = dataset.sampling.weights[dataset.labelled]
    is_sure = OTHER[dataset.labelled] >= 0.3
    assert weights[is_sure].mean() == approx(1, abs=0.05) and weights.sum() == approx(SIZE)


def test_each_split_stands_for_itself():
    is_test = np.arange(SIZE) % 3 == 0
    frame = table(~is_test | REVIEWED, split=np.where(is_test, "test", "valid"))
    [model] = summarise(load(frame, unlabelled="estimate"))["models"]
    assert {split["value"]: split["n"] for split in model["splits"]} == approx(
        {"valid": 4000, "test": 2000}
    )


def test_a_random_few_need_an_answer_only_for_a_gate_or_a_guarantee(
    written, report, refusal, limen
):
    path = written(table(LUCK < 0.2))
    assert not report(path)["models"][0]["unlabelled"]["is_estimated"]
    for words in ["--require", "recall>=0.1"], ["--choose", "recall>=0.5", "--guarantee", "0.9"]:
        assert "--unlabelled" in refusal(path, *words)
        assert report(path, *words, "--unlabelled", "estimate")
    assert report(written(table(LUCK < 0.995), "nearly.csv"), "--require", "recall>=0.1")
    with pytest.raises(Problem, match="unlabelled='ignore'"):
        analyse(load(path), choose=Rule("recall", 0.5, 0.9))


def test_scores_with_no_labels_get_bounds_and_no_estimate(written, report, refusal):
    path = written(table(SCORES >= 0.5))
    hits, cleared = TRUTH[SCORES >= 0.5].sum(), np.sum(SCORES < 0.5)
    message = refusal(path, "--unlabelled", "estimate")
    assert f"None of {cleared:,} rows with score from" in message
    assert f"recall is {hits / (hits + cleared):.1%}–100" in message
    bounds = report(path, "--unlabelled", "ignore")["models"][0]["unlabelled"]["bounds"]
    assert bounds["recall"] == approx([hits / (hits + cleared), 1])
    assert bounds["precision"] == approx([TRUTH[SCORES >= 0.5].mean()] * 2)


def test_a_verdict_that_was_never_checked_is_not_estimated_from_the_other():
    verdicts = (np.arange(SIZE) % 5 > 0).astype(int)
    checked = table((verdicts == 1) & (np.arange(SIZE) < 40), prediction=verdicts).drop("score")
    with pytest.raises(Problem, match="None of the 1,200 rows that prediction calls 0 has a label"):
        load(checked, unlabelled="estimate")


def test_what_no_simulation_supports_is_refused_with_the_reason():
    with pytest.raises(Problem, match="sampling weights of their own"):
        load(table(REVIEWED, w=LUCK + 0.5), weight="w", unlabelled="estimate")
    graded = table(REVIEWED).with_columns(label=pl.col("label") + pl.Series(2 * (LUCK < 0.01)))
    with pytest.raises(Problem, match="excluded class"):
        load(graded, exclude=[2, 3], unlabelled="estimate")
    first, second = table(REVIEWED), table(LUCK < 0.5)
    pairs = {"a_true": first["label"], "b_true": second["label"], "a_prob": SCORES, "b_prob": OTHER}
    with pytest.raises(Problem, match="known on different rows"):
        load(pairs, blank_label="unknown", unlabelled="estimate")


def test_the_answer_is_saved_and_an_analysis_without_one_keeps_its_numbers(
    written, report, tmp_path
):
    path, saved = written(table(REVIEWED)), tmp_path / "saved.limen"
    assert report(path, "--unlabelled", "estimate", "--save", saved) == report(saved)
    document = json.loads(saved.read_text())
    del document["main"]["choices"]["unlabelled"]
    saved.write_text(json.dumps(document))
    assert report(saved) == report(path, "--unlabelled", "ignore")


def test_the_order_of_the_rows_changes_no_estimate():
    frames = table(REVIEWED), table(REVIEWED).reverse()
    first, second = (analyse(load(frame, unlabelled="estimate")).counts for frame in frames)
    assert (first.fn, *interval("recall", first)) == approx(
        (second.fn, *interval("recall", second))
    )


def test_a_paper_states_the_assumption():
    methods = " ".join(
        closing_sentences(analyse(load(table(REVIEWED), unlabelled="estimate")), None)
    )
    assert "only the scores or chance" in methods and "None" not in methods


@pytest.mark.parametrize("stop", [60, 300])
def test_a_draw_from_no_labels_comes_back_as_an_estimate(written, limen, report, tmp_path, stop):
    path, out = written(pl.DataFrame({"id": range(SIZE), "score": SCORES})), tmp_path / "draw.csv"
    limen("report", path, "--to-label", out, "--budget", 300, "--threshold", 0.7)
    drawn = pl.read_csv(out)
    assert drawn.columns == ["row", "id", "label", "limen_stratum", "limen_check"]
    assert drawn["id"].n_unique() == 300 and (drawn["row"] == drawn["id"] + 1).all()
    assert np.mean(SCORES[drawn["id"]] >= 0.7) > 3 * np.mean(SCORES >= 0.7)
    labels = pl.Series("label", TRUTH[drawn["id"]]).scatter(np.arange(stop, 300), None)
    filled = written(drawn.with_columns(labels), "labels.csv")
    [model] = report(path, "--labels", filled, "--threshold", 0.7)["models"]
    # Each recorded stratum is weighted up to its own size, so the margins are exact.
    assert model["tp"] + model["fp"] == approx(np.sum(SCORES >= 0.7))
    low, high = model["intervals"]["prevalence"]
    assert low < TRUTH.mean() < high and model["n"] == approx(SIZE)


def test_a_draw_with_skipped_rows_gives_no_estimate_unasked(written, report, refusal):
    path = written(table(LUCK < 0.01))
    drawn = to_label(analyse(load(path)), 100)
    labels = pl.Series("label", TRUTH[drawn["row"] - 1]).scatter([3, 7, 98, 99], None)
    words = path, "--corrections", written(drawn.with_columns(labels), "labels.csv")
    assert "Drawn rows that were skipped: 2." in refusal(*words)
    [model] = report(*words, "--unlabelled", "estimate")["models"]
    assert model["n"] == approx(SIZE)


def test_a_draw_with_skipped_rows_overrules_no_saved_answer(written, report, tmp_path):
    path, saved = written(table(LUCK < 0.01)), tmp_path / "work.limen"
    [before] = report(path, "--unlabelled", "ignore", "--save", saved)["models"]
    drawn = to_label(analyse(load(path)), 100)
    labels = pl.Series("label", TRUTH[drawn["row"] - 1]).scatter([3, 7], None)
    filled = written(drawn.with_columns(labels), "labels.csv")
    [after] = report(saved, "--corrections", filled)["models"]
    assert after["n"] == before["n"] + 98


def test_a_draw_goes_where_labels_are_lacking_and_the_estimate_can_be_made_again():
    dataset = load(table(SCORES >= 0.5), unlabelled="ignore")
    rows = to_label(analyse(dataset), 200)["row"].to_numpy() - 1
    assert len(set(rows)) == 200 and SCORES[rows].max() < 0.5
    estimated = load(table(REVIEWED), unlabelled="estimate")
    assert np.array_equal(with_estimate(estimated).sampling.weights, estimated.sampling.weights)
    with pytest.raises(Problem, match="has a label already"):
        to_label(analyse(load(table(LUCK < 2))), 10)


@pytest.mark.parametrize("blank", [{}, {"label": [None] * SIZE}])
@pytest.mark.parametrize(
    "outputs",
    [
        {"score": SCORES},
        {"prediction": np.where(SCORES > 0.3, "yes", "no")},
        {"p_cat": SCORES / 2, "p_dog": OTHER / 2, "p_owl": 1 - SCORES / 2 - OTHER / 2},
    ],
)
def test_no_feature_is_taken_for_the_truth_of_rows_yet_to_be_labelled(outputs, blank):
    sites = np.array(["north", "south", "east"])[np.arange(SIZE) % 3]
    named = [name for name in outputs if name == "prediction"]
    dataset = load({"site": sites, **outputs, **blank}, predictions=named, may_lack_labels=True)
    drawn = to_label(analyse(dataset), 50)
    assert (drawn.height, drawn.columns) == (
        50,
        ["row", "site", "label", "limen_stratum", "limen_check"],
    )


def test_a_draw_is_written_alone_and_never_over_its_input(written, refusal, tmp_path):
    path, out = written(table(REVIEWED)), tmp_path / "draw.csv"
    assert "go together" in refusal(path, "--to-label", out)
    assert "go together" in refusal(path, "--to-label", out, "--budget", 9, "--require", "f1>0.9")
    before = path.read_bytes()
    assert refusal(path, "--to-label", path, "--budget", 9) and path.read_bytes() == before


def test_labels_for_a_few_ids_in_a_second_file_can_stand_for_all(written, report, refusal):
    frame = table(REVIEWED, id=range(SIZE))
    labels = written(frame.drop("score").drop_nulls(), "labels.csv")
    words = written(frame.drop("label")), "--labels", labels
    assert "--unlabelled estimate" in refusal(*words)
    [model] = report(*words, "--unlabelled", "estimate")["models"]
    assert model["recall"] == analyse(load(frame, unlabelled="estimate")).counts.recall


@pytest.mark.parametrize("design", ["step elsewhere", "judge", "drawn, stopped", "clusters"])
def test_intervals_cover_and_false_claims_are_rare(design):
    records = simulate(trial, DESIGNS[design], 60)
    assert records
    assert not {key: record.error_rate for key, record in records.items() if record.falls_short}
