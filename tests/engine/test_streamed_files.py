"""Very long Parquet is streamed, with just the results of reading it whole."""

import gc
import math
import weakref

import numpy as np
import polars as pl
import pytest

from engine import analyse, load
from engine.base import arrays
from engine.base.errors import Problem
from engine.dataset import grouping
from engine.dataset.cells import unread
from engine.documents.opening import Request
from engine.reading import limits
from engine.reading.formats import first_columns
from engine.reading.formats.files import read_table
from engine.reading.formats.first_columns import FirstColumns
from engine.reading.parsed import ParsedTable
from tests.engine.test_large_files import DESIGNS, ROWS, assert_same_as_whole, wide

SCORE, LABEL, ROW = pl.col("score"), pl.col("label"), pl.int_range(pl.len())


@pytest.fixture(autouse=True)
def every_file_is_streamed(monkeypatch):
    monkeypatch.setattr(first_columns, "LARGE_BYTES", 0)
    monkeypatch.setattr(first_columns, "STREAMED_ROWS", 0)


def in_parts(frame, folder, subfolders=("", "", "")):
    """Write uneven parts of several row groups, so that a column comes in many batches."""
    folder = folder / "rows"
    ends = np.linspace(0, 1, len(subfolders) + 1) ** 2 * frame.height
    for number, subfolder in enumerate(subfolders):
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
        part = frame[round(ends[number]) : round(ends[number + 1])]
        part.write_parquet(folder / subfolder / f"part-{number}.parquet", row_group_size=900)
    return folder


def every(step, value, otherwise):
    return pl.when(ROW % step == 5).then(value).otherwise(otherwise)


@pytest.mark.parametrize("design", DESIGNS)
def test_streamed_designs_are_found_as_in_the_whole(design, tmp_path):
    assert_same_as_whole(in_parts(DESIGNS[design](), tmp_path))


def test_an_id_that_repeats_only_after_its_head_is_a_cluster(tmp_path):
    ids = np.where(ROWS < 3000, ROWS, np.random.default_rng(0).integers(0, 3000, len(ROWS)))
    assert load(in_parts(wide(patient_id=ids), tmp_path)).sampling.cluster_count == 3000


def test_an_id_that_repeats_only_across_two_parts_is_a_cluster(tmp_path):
    first_of_part = len(ROWS) // 4
    ids = ROWS - (first_of_part <= ROWS)
    assert load(in_parts(wide(patient_id=ids), tmp_path, ("", ""))).sampling.cluster_count == 5999


CASES = {
    "plain": ({}, ()),
    "gaps in the scores": ({"score": every(7, None, every(11, math.nan, SCORE))}, ()),
    "gaps in the labels": ({"label": every(13, None, LABEL)}, ("--unlabelled", "ignore")),
    "few labels": ({"label": every(7, LABEL, None)}, ("--unlabelled", "estimate")),
    "codes for no score": ({"score": every(7, -1.0, SCORE)}, ()),
    "infinite scores": ({"score": every(700, math.inf, 9 * SCORE)}, ()),
    "32 bits": ({"score": SCORE.cast(pl.Float32)}, ()),
    "short decimals in 32 bits": ({"score": SCORE.round(1).cast(pl.Float32)}, ("--threshold", 0.7)),
    "whole scores": ({"score": (100 * SCORE).cast(pl.Int32)}, ()),
    "words for classes": ({"label": LABEL.replace_strict({0: "no", 1: "yes"})}, ()),
    "the other class": ({}, ("--positive", 0, "--lower-is-positive")),
    "two models": ({"other_score": (SCORE + pl.col("x0").abs() % 1) / 2}, ()),
    "slices": ({}, ("--by", "region")),
    "a filter": ({}, ("--where", "x0 > -1")),
    "weights": ({"w": pl.col("x1").abs()}, ("--weight", "w")),
    "a tuned threshold": ({}, ("--choose", "f1")),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_a_streamed_report_is_that_of_the_whole(case, report, tmp_path, monkeypatch):
    changes, words = CASES[case]
    folder = in_parts(wide(id=ROWS).with_columns(**changes), tmp_path)
    streamed = report(folder, *words)
    monkeypatch.setattr(first_columns, "LARGE_BYTES", math.inf)
    assert streamed == report(folder, *words)


@pytest.mark.parametrize("rows", [0, math.inf], ids=["streamed", "by column"])
def test_partitions_are_columns_that_stay_unread(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(first_columns, "STREAMED_ROWS", rows)
    keys = "site=07/year=2024", "site=07/year=__HIVE_DEFAULT_PARTITION__", "site=9/year=2025"
    folder = in_parts(wide(), tmp_path, keys)
    assert {"site", "year", "x0"} <= set(assert_same_as_whole(folder))
    partitions = load(folder).columns.frame.select("site", "year").unique(maintain_order=True)
    assert partitions.rows() == [("07", 2024), ("07", None), ("9", 2025)]


def test_nothing_keeps_the_scores_in_the_order_of_the_file(tmp_path, monkeypatch):
    frame, held, numbers = wide(id=ROWS), [], ParsedTable.numbers

    def watched(parsed, column):
        held.append(weakref.ref(scores := numbers(parsed, column)))
        return scores

    monkeypatch.setattr(ParsedTable, "numbers", watched)
    gc.disable()  # a cycle would keep them until the next collection, which is after the sort
    try:
        analysis = Request(in_parts(frame, tmp_path)).open().analysis
        assert held and all(array() is None for array in held)
    finally:
        gc.enable()
    positives = analysis.ranking.positives.scores
    assert positives.tolist() == sorted(frame.filter(LABEL == 1)["score"])
    assert unread(analysis.dataset.columns.held) == frame.columns
    assert analysis.sample.scores.tolist() == frame["score"].to_list()


def test_scores_are_not_taken_from_a_file_that_has_changed(tmp_path):
    folder = in_parts(wide(), tmp_path)
    sample, dataset = Request(folder).open().analysis.sample, load(folder)
    in_parts(wide().reverse(), tmp_path)
    for ask in lambda: sample.scores, lambda: sample.on(None).ranking:
        with pytest.raises(Problem, match="has changed on disk"):
            ask()
    assert analyse(dataset).ranking.roc_auc == sample.ranking.roc_auc  # a script's are all read


def test_what_needs_the_rows_is_refused_if_only_sorted_scores_fit(tmp_path, monkeypatch):
    folder = in_parts(wide(id=ROWS), tmp_path)
    monkeypatch.setattr(limits, "_SMALL", 0)
    monkeypatch.setattr(limits, "available_memory", lambda: 40 * len(ROWS))
    columns = Request(folder).open().analysis.dataset.columns
    with pytest.raises(limits.TooLarge):
        columns.cells("region")
    with pytest.raises(limits.TooLarge):
        read_table(folder, first=FirstColumns(["x0"]))


@pytest.mark.parametrize("case", ["slices", "a filter", "a search", "gaps in the labels"])
def test_a_report_that_needs_more_than_sorted_scores_is_counted(
    case, report, tmp_path, monkeypatch
):
    more = {"a filter": ({}, ("--where", "region != north")), "a search": ({}, ("--find-slices",))}
    changes, words = (CASES | more)[case]
    folder = in_parts(wide(id=ROWS).with_columns(**changes), tmp_path)
    exact = report(folder, *words)
    monkeypatch.setattr(limits, "_SMALL", 0)
    monkeypatch.setattr(limits, "available_memory", lambda: 40 * len(ROWS))
    counted = report(folder, *words)
    assert "counted" in counted["notes"][0] and counted["rows"] == exact["rows"]
    assert counted["models"][0]["tp"] == exact["models"][0]["tp"]


def test_room_is_asked_for_slicing_each_model(tmp_path, monkeypatch):
    folder = in_parts(wide().select("label", "score", rival=SCORE**2, site="region"), tmp_path)
    one, two = (read_table(folder, first=FirstColumns(named)).cells for named in ([], ["rival"]))
    monkeypatch.setattr(limits, "_SMALL", 0)
    monkeypatch.setattr(limits, "available_memory", lambda: 120 * len(ROWS))
    assert one.whole().height == len(ROWS)
    with pytest.raises(limits.TooLarge, match="grid"):
        two.whole()


def test_a_long_column_is_grouped_alike_in_every_batch(monkeypatch):
    monkeypatch.setattr(grouping, "_BATCH_ROWS", 1)
    sites = ["b"] * 20 + ["a", None] * 9
    groups = grouping.Grouping.of(pl.Series("site", sites), 5)
    assert [groups.names[code] for code in groups.codes] == [s or grouping.MISSING for s in sites]


def test_codes_are_counted_across_batches(monkeypatch):
    monkeypatch.setattr(arrays, "_BATCH", 2)
    codes = np.array([0, 2, 2, 0, 2])
    assert arrays.count_codes(codes, 4).tolist() == [2, 0, 3, 0]
    assert arrays.count_codes(codes, 3, np.arange(5)).tolist() == [3, 0, 7]


def test_a_streamed_analysis_is_saved_and_opens_again(report, tmp_path):
    wide().write_ipc(path := tmp_path / "rows.feather", record_batch_size=900)
    first = report(path, "--choose", "f1", "--save", tmp_path / "rows.limen")
    assert report(tmp_path / "rows.limen")["models"] == first["models"]
