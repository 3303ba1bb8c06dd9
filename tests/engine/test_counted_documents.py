"""Rows that were counted on a grid: saved, reopened, written up and read anew."""

import docx
import pytest

from engine.analysis.analysis import Analysis
from engine.analysis.policy import PolicySpec
from engine.base import files
from engine.base.errors import Problem
from engine.documents.opening import Request
from engine.documents.read_study import read_study
from engine.documents.revising import revised_sources
from engine.library import frames
from engine.library.studies import analyse, summarise
from engine.library.studies import open as reopen
from engine.reading.counted import read_rows_or_counts
from engine.reading.options import ReadOptions
from tests.engine import test_counted
from tests.engine.test_counted import SCORES, SITE, as_json, cells, in_duckdb, table

small_samples = test_counted.small_samples


def test_a_saved_analysis_reopens_and_checks_a_new_batch(tmp_path, capsys):
    path, batch, saved = (tmp_path / name for name in ("a.parquet", "b.parquet", "a.limen"))
    table().write_parquet(path)
    table(score=SCORES["smooth"] ** 1.1).write_parquet(batch)
    words = "--grid", "--where", "site=north", "--choose", "f1", "--calibrate", "platt"
    [model] = as_json(capsys, path, *words, "--save", saved)["models"]
    assert cells(as_json(capsys, saved)["models"][0]) == cells(model)
    checked = as_json(capsys, saved, "--data", batch)
    exact = as_json(capsys, batch, "--where", "site=north", "--threshold", model["threshold"])
    assert cells(checked["models"][0]) == cells(exact["models"][0])
    assert not any("fitted again" in note for note in checked["notes"])
    table().drop("label").write_parquet(batch)
    assert as_json(capsys, saved, "--data", batch)["rows"] == (SITE == "north").sum()


@pytest.mark.parametrize("kind", ["smooth", "32 bits"])
def test_a_lazy_frame_is_saved_as_its_counts(kind, tmp_path):
    ours = analyse(in_duckdb(table(kind)), grid=True, threshold=0.432101)
    ours.save(tmp_path / "a.limen")
    again = reopen(tmp_path / "a.limen")
    assert summarise(again)["models"] == summarise(ours)["models"]
    assert again.document.study.source_of(0) == ours.document.study.source_of(0)
    with pytest.raises(Problem, match="cannot tell which rows"):
        analyse(again.dataset, threshold=float(again.sample.model.grid.mixed[300]))


def test_a_paper_counts_rows_and_states_the_grid(tmp_path):
    analyse(table(), grid=True).report(path := tmp_path / "paper.docx")
    text = " ".join(paragraph.text for paragraph in docx.Document(path).paragraphs)
    assert "Of 30,000 rows of data" in text and "on 30,000 rows" in text
    assert "is on a grid" in text and "Weighted" not in text


def test_another_reading_of_the_same_columns_does_not_count_again():
    scanned = frames.as_main_source(table(), "rows", grid=True)
    steps = []
    for positive in "1", "0":
        options = ReadOptions(positive=positive, scores=("score",))
        reading = read_rows_or_counts(scanned, options, lambda doing, _share: steps.append(doing))
        assert reading.dataset.positive == positive
        assert ("Counting the rows" in steps) == (positive == "1")
        steps.clear()


def test_the_grid_can_be_turned_on_and_off(tmp_path):
    table().write_parquet(path := tmp_path / "a.parquet")
    study = Request(path).open().study
    for grid in True, False:
        old = study.main.choices
        study = read_study(revised_sources(study, old, ReadOptions(grid=grid)))
        assert bool(study.dataset.counting) == grid


def test_a_file_that_changes_is_not_counted_again(tmp_path):
    table().write_parquet(path := tmp_path / "a.parquet")
    analysis = Request(path, ReadOptions(grid=True)).open().analysis
    table("tied").head(20_000).write_parquet(path)
    within = PolicySpec(float(analysis.sample.model.grid.mixed[300]))
    with pytest.raises(Problem, match="changed on disk"):
        Analysis.of(analysis.dataset, analysis.settings.requesting(within))


def test_a_huge_file_is_known_by_its_size_and_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_MOST_HASHED", 10)
    monkeypatch.setattr(files, "_END", 4)
    digests = []
    for content in b"head--a--tail", b"head--b--tail", b"head--a--tale", b"head---a--tail":
        (tmp_path / "a").write_bytes(content)
        digests.append(files.sha256_of(tmp_path / "a"))
    assert digests[0] == digests[1] and len(set(digests)) == 3
