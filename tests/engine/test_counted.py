"""Rows that an engine counts on a grid, against the same rows read one by one."""

import json

import duckdb
import narwhals as nw
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import average_precision_score, brier_score_loss, log_loss, roc_auc_score

from engine.analysis.analysis import Analysis
from engine.analysis.policy import PolicySpec
from engine.analysis.results import Results
from engine.base import cores
from engine.base.errors import Problem
from engine.base.progress import silent
from engine.cli.commands import report
from engine.library import frames
from engine.library.shipping import apply
from engine.library.studies import analyse, load, summarise
from engine.metrics.conditions import Conditions
from engine.metrics.thresholds import shortest_threshold, step
from engine.reading import limits, scan, tally
from engine.sections.exports import all_thresholds
from engine.sections.rows.section import RowsSection

ROWS = 30_000
RNG = np.random.default_rng(0)
LABEL = (RNG.random(ROWS) < 0.2).astype(np.int8)
MARGIN = RNG.normal(size=ROWS) + 1.5 * LABEL - 1
SITE = RNG.choice(["north", "south", "east"], ROWS)


def expit(margins):
    return 1 / (1 + np.exp(-margins))


SCORES = {
    "smooth": expit(MARGIN),
    "tiny": expit(3 * MARGIN - 14),
    "saturated": expit(12 * MARGIN),
    "narrow": 0.5 + MARGIN * 1e-7,
    "tied": np.where(RNG.random(ROWS) < 0.3, 0.57, expit(MARGIN)),
    "heavy tail": np.exp(5 * MARGIN),
    "signed": MARGIN * 40,
    "32 bits": expit(MARGIN).astype(np.float32),
    "rounded 32 bits": expit(MARGIN).round(5).astype(np.float32),
}


def table(kind="smooth", **columns):
    return pl.DataFrame({"label": LABEL, "score": SCORES[kind], "site": SITE} | columns)


def in_duckdb(frame):
    return duckdb.connect().from_arrow(frame.to_arrow())


def as_json(capsys, *words):
    assert report([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def cells(summary):
    return [summary[cell] for cell in ("tp", "fp", "fn", "tn")]


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(scan, "SAMPLE_ROWS", 6_000)
    monkeypatch.setattr(scan, "_RUN", 500)
    monkeypatch.setattr(scan, "_BATCH_ROWS", 11_000)


def check_against_rows(lazy, frame):
    counted, exact = load(lazy, grid=True), load(frame)
    scores = exact.models[0].score
    assert counted.models[0].grid and counted.models[0].scale == exact.models[0].scale
    for threshold in float(np.sort(scores)[ROWS // 3]), 0.57, None:
        for is_lower in False, True:
            ours = analyse(counted, threshold=threshold, lower_is_positive=is_lower)
            theirs = analyse(exact, threshold=ours.threshold, lower_is_positive=is_lower)
            assert ours.counts == theirs.counts
            assert threshold in (None, ours.threshold)
            sign = ours.ranking.sign
            roc_error, pr_error = ours.ranking.grid_errors(ours.conditions)
            roc_gap = abs(ours.ranking.roc_auc - roc_auc_score(LABEL, sign * scores))
            pr_gap = abs(ours.average_precision - average_precision_score(LABEL, sign * scores))
            assert roc_gap <= roc_error + 1e-12 and pr_gap <= pr_error + 1e-12
    return counted, exact


@pytest.mark.parametrize("engine", [pl.DataFrame.lazy, in_duckdb], ids=["Polars", "DuckDB"])
@pytest.mark.parametrize("kind", SCORES)
def test_counts_are_exact_and_areas_within_their_bounds(kind, engine):
    counted, exact = check_against_rows(engine(table(kind)), table(kind))
    [ours], [theirs] = summarise(counted)["models"], summarise(exact)["models"]
    assert ours["grid"]["roc_auc"] < 0.003
    if kind not in ("heavy tail", "signed"):
        scores = exact.models[0].score
        ours, theirs = ours["calibration"], theirs["calibration"]
        if kind != "narrow":  # whose slope cannot be fitted
            assert ours["slope"] == pytest.approx(theirs["slope"], rel=5e-3)
        assert ours["log_loss"] == pytest.approx(log_loss(LABEL, scores), rel=2e-3)
        assert ours["brier"] == pytest.approx(brier_score_loss(LABEL, scores), abs=1e-5)
        assert ours["ece"] == pytest.approx(theirs["ece"], abs=1e-6)


@pytest.mark.parametrize("engine", [pl.DataFrame.lazy, in_duckdb], ids=["Polars", "DuckDB"])
def test_each_engine_counts_what_the_rows_give(engine):
    ours = analyse(engine(table("32 bits")), grid=True, threshold=0.432101)
    is_flagged = SCORES["32 bits"].astype(float) >= 0.432101
    assert (ours.counts.tp, ours.counts.flagged) == (LABEL[is_flagged].sum(), is_flagged.sum())
    roc_error, _pr_error = ours.ranking.grid_errors(ours.conditions)
    assert abs(ours.ranking.roc_auc - roc_auc_score(LABEL, SCORES["32 bits"])) < roc_error < 1e-3


@pytest.mark.parametrize("prevalence", [None, 0.001])
@pytest.mark.parametrize("side", [1, -1])
def test_the_bounds_hold_where_the_truth_hides_within_the_cells(side, prevalence):
    """Every positive is in the top or the bottom half of its cell: the worst that can be."""
    halves = np.where(LABEL, side, -side) * RNG.uniform(0.01, 0.49, ROWS)
    frame = table(score=(np.floor(SCORES["smooth"] * tally._CELLS) + 0.5 + halves) / tally._CELLS)
    conditions = Conditions(prevalence=prevalence)
    ours, theirs = (analyse(frame, conditions=conditions, grid=grid) for grid in (True, False))
    roc_error, pr_error = ours.ranking.grid_errors(conditions)
    assert 0.9 * roc_error < side * (theirs.ranking.roc_auc - ours.ranking.roc_auc)
    assert abs(theirs.ranking.roc_auc - ours.ranking.roc_auc) <= roc_error + 1e-12
    assert abs(theirs.average_precision - ours.average_precision) <= pr_error


@pytest.mark.parametrize("kind", ["smooth", "tied", "32 bits", "rounded 32 bits"])
@pytest.mark.parametrize("is_lower", [False, True])
def test_apply_flags_what_a_rule_and_a_band_reported(kind, is_lower):
    frame = table(kind, label=1 - LABEL if is_lower else LABEL)
    counted = load(frame.lazy(), "score", grid=True)
    asked = {"rule_out": "recall>=0.99", "rule_in": "f1", "lower_is_positive": is_lower}
    ours = analyse(counted, **asked)
    assert ours.dataset is counted, "a rule picks among the exact thresholds"
    asked |= {"rule_out": ours.band.rule_out, "rule_in": ours.threshold}
    assert analyse(frame, "score", **asked).band == ours.band
    single = analyse(counted, choose="f1", lower_is_positive=is_lower)
    assert (apply(single, frame)["decision"].cast(str) == "1").sum() == single.counts.flagged


def test_a_drag_a_step_and_the_list_of_thresholds_are_exact():
    ours, theirs = analyse(table(), grid=True), analyse(table())
    dragged = [shortest_threshold(ours.ranking, to) for to in RNG.random(200)]
    stepped = [step(ours.ranking, 0.5, by) for by in (-2, -1, 1, 2)]
    assert stepped == sorted(set(stepped))
    for threshold in *dragged, *stepped:
        moved = ours.settings.requesting(PolicySpec(threshold))
        assert ours.can_adopt(moved)
        assert ours.adopt(moved).counts == theirs.ranking.at(threshold)
    listed = all_thresholds(ours)
    assert listed["tp"].to_list() == theirs.ranking.at(listed["threshold"].to_numpy()).tp.tolist()


def test_a_threshold_within_a_cell_counts_again_and_can_be_cancelled():
    ours = analyse(table("narrow"), grid=True)
    grid = ours.sample.model.grid
    within = ours.settings.requesting(PolicySpec(float(grid.mixed[len(grid.mixed) // 2])))
    assert not ours.can_adopt(within)

    def cancel(doing, share):
        if doing == "Counting the rows" and share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Analysis.of(ours.dataset, within, ours.evaluation, cancel)


def test_few_distinct_scores_lose_nothing():
    frame = table(score=SCORES["smooth"].round(2).astype(np.float32))
    [ours], [theirs] = (summarise(load(frame, grid=grid))["models"] for grid in (True, False))
    assert "grid" not in ours
    ours, theirs = ours | ours["calibration"], theirs | theirs["calibration"]
    for key in "roc_auc", "average_precision", "log_loss", "ece", "tp":
        assert ours[key] == pytest.approx(theirs[key], rel=1e-12)


def write_folder(frame, path):
    frame.write_parquet(path, partition_by="site")


@pytest.mark.parametrize("write", [write_folder, pl.DataFrame.write_csv], ids=["folder", "CSV"])
def test_a_sorted_file_past_the_limit_is_counted_unasked(write, tmp_path, monkeypatch, capsys):
    split = np.where(np.arange(ROWS) % 4, "train", "test")
    gaps = np.where(np.arange(ROWS) % 1000 == 4, np.nan, SCORES["smooth"])
    frame = table(split=split, score=gaps, age=np.arange(ROWS) % 70).sort("split", "label")
    write(frame, path := tmp_path / "rows")
    words = path, "--by", "site", "--where", "age>=30", "--threshold", "0.432101"
    theirs = as_json(capsys, *words)
    monkeypatch.setattr(limits, "MOST_ROWS", 1000)
    ours = as_json(capsys, *words)
    assert "counted" in ours["notes"][0] and ours["split"] == "test"
    for key in "rows", "skipped_rows":
        assert ours[key] == theirs[key]
    [model], [exact] = ours["models"], theirs["models"]
    assert cells(model) == cells(exact)
    for group, same in zip(model["slices"], exact["slices"], strict=True):
        assert (group["value"], group["rows"], group["recall"]) == (
            same["value"], same["rows"], same["recall"],
        )  # fmt: skip


def test_a_lazy_frame_is_collected_unless_it_is_too_large(monkeypatch):
    monkeypatch.setattr(frames, "_FEW_ROWS", 100)
    assert load(in_duckdb(table())).counting is None
    monkeypatch.setattr(limits, "MOST_ROWS", 1000)
    assert load(in_duckdb(table())).counting.rows == ROWS


def test_what_only_the_counts_show_is_not_missed():
    label = np.where(LABEL, "yes", "no").astype(object)
    label[1700] = "unsure"  # between two runs of the sample
    with pytest.raises(Problem, match="unsure"):
        load(table(label=pl.Series(label, dtype=pl.String)).lazy(), grid=True)
    label[1700] = None
    blank = table(label=pl.Series(label.tolist())).lazy()
    with pytest.raises(Problem, match="no label"):
        load(blank, grid=True)
    assert load(blank, grid=True, unlabelled="ignore").skipped_rows == 1
    rare = table(label=np.where(np.arange(ROWS) == 1700, "fraud", "fine")).lazy()
    assert analyse(rare, grid=True, positive="fraud").counts.positives == 1
    text = SCORES["smooth"].astype(str)
    text[1700] = "failed"
    for engine in pl.DataFrame.lazy, in_duckdb:
        with pytest.raises(Problem, match="failed"):
            load(engine(table(score=text)), grid=True)
        assert load(engine(table(score=text)), grid=True, skip_bad_rows=True).skipped_rows == 1


def test_a_sample_that_misleads_is_mended_by_the_counts():
    is_sampled = np.arange(ROWS) // 500 % 5 == 0
    frame = table(score=np.where(is_sampled, SCORES["smooth"], 0.3 + SCORES["smooth"] * 1e-6))
    ours = analyse(frame, grid=True)
    assert ours.ranking.grid_errors(ours.conditions)[0] < 0.003


def test_codes_for_no_score_and_infinities_are_read_as_in_the_rows():
    for odd in -1, np.inf:
        frame = table(score=np.where(np.arange(ROWS) % 997 == 700, odd, SCORES["smooth"]))
        ours, theirs = analyse(frame, grid=True, threshold=0.5), analyse(frame, threshold=0.5)
        assert ours.counts == theirs.counts


def test_each_model_is_counted_apart_and_none_is_tested_against_another():
    hard = (MARGIN > 0.5).astype(np.int8)
    frame = table(other_score=SCORES["saturated"], rule_pred=hard)
    roles = {"scores": ["score", "other_score"], "predictions": "rule_pred"}
    ours, theirs = summarise(load(frame, grid=True, **roles)), summarise(load(frame, **roles))
    assert ours["rows"] == ROWS and ours["skipped_rows"] == 0
    assert list(map(cells, ours["models"]))[:2] == list(map(cells, theirs["models"]))[:2]
    assert any("none is tested" in note for note in ours["notes"])
    assert not any(pair.get("shared_rows") for pair in ours["comparisons"])


def test_a_score_for_each_class_is_counted_for_one_class():
    pair = table(prob_0=1 - SCORES["smooth"], prob_1=SCORES["smooth"]).drop("score")
    assert analyse(pair, grid=True).counts == analyse(pair).counts
    three = pair.with_columns(label=np.where(SITE == "east", 2, LABEL), prob_2=0.0)
    with pytest.raises(Problem, match="one class against the rest"):
        load(three, grid=True)
    assert analyse(three, grid=True, positive=1).counts == analyse(three, positive=1).counts


def test_what_needs_the_rows_says_so():
    frame = table(patient_id=np.arange(ROWS) // 3, amount=RNG.random(ROWS) * 500)
    with pytest.raises(Problem, match=r"Clusters.*pool=True"):
        load(frame, grid=True)
    for choices in {"weight": "amount"}, {"test": frame}, {"combine": ["score", "amount"]}:
        with pytest.raises(Problem, match="count"):
            load(frame, grid=True, pool=True, **choices)
    counted = load(frame.with_columns(loss=np.where(SITE == "east", 9, 5)), grid=True, pool=True)
    with pytest.raises(Problem, match="not counted by “amount”"):
        analyse(counted, where="amount>5")
    with pytest.raises(Problem, match="only counted"):
        analyse(counted, conditions=Conditions(cost_fp=1, cost_fn="loss"), rank_by="saving")
    with pytest.raises(Problem, match="only counted"):
        RowsSection(analyse(counted), Results()).listing(None, None, "")


@pytest.mark.parametrize("cutter", [
    tally.Cutter(10.0), tally.Cutter(100.0, zooms=((0.2, 0.3),), points=(0.57,)),
])  # fmt: skip
def test_batches_counted_in_arrays_and_by_the_engine_add_up(cutter, monkeypatch):
    monkeypatch.setattr(tally, "_BLOCK", 4_000)
    monkeypatch.setattr(cores, "MIN_ROWS_FOR_THREAD", 0)
    rows, keys = np.arange(ROWS), ["label", "fold", "is_north"]
    frame = table(
        score=np.where(rows % 50, SCORES["tied"] - 0.1 * (rows % 2), np.nan),
        label=pl.Series(2 * LABEL - 1).scatter(15_000, None),  # which leaves its batch to Polars
        fold=(250 + rows % 3).astype(np.uint8),
        is_north=SITE == "north",
    )
    ours, theirs = (
        tally.count_by(scan.Scan(nw.from_native(lazy), ROWS), keys, "score", cutter, silent)
        for lazy in (frame.lazy(), in_duckdb(frame))
    )
    assert_frame_equal(ours, theirs, check_row_order=False, rel_tol=1e-12, abs_tol=0)


def test_too_many_groups_are_refused(monkeypatch):
    monkeypatch.setattr(tally, "MOST_COUNTS", 20_000)
    with pytest.raises(Problem, match="fewer values"):
        load(table(amount=RNG.integers(0, 900, ROWS)), "score", grid=True, features="amount")


@pytest.mark.slow
def test_a_real_spark_counts_as_the_rows_do(tmp_path, monkeypatch):
    SparkSession = pytest.importorskip("pyspark.sql", reason="needs the spark extra").SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path),
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
        for kind in "smooth", "rounded 32 bits":
            table(kind).write_parquet(path := tmp_path / f"{len(kind)}.parquet")
            counted, exact = check_against_rows(spark.read.parquet(str(path)), table(kind))
            north = [analyse(rows, where="site=north").counts for rows in (counted, exact)]
            assert north[0] == north[1]
        odd = table(score=np.resize([np.nan, np.inf, *SCORES["smooth"]], ROWS))
        odd.write_parquet(path := tmp_path / "odd.parquet")
        ours = analyse(spark.read.parquet(str(path)), grid=True, threshold=0.5)
        assert ours.counts == analyse(odd, threshold=0.5).counts
        assert load(spark.read.parquet(str(path))).counting is None
