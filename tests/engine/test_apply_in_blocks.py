"""A file that is decided a block at a time comes out as it does whole."""

import numpy as np
import polars as pl
import pytest

from engine import Problem, analyse, apply
from engine.base.progress import Cancelled
from engine.documents.shipping import Shipment
from engine.reading.formats import first_columns, in_blocks
from engine.reading.options import ReadOptions

ROWS = 600


@pytest.fixture
def in_small_blocks(monkeypatch):
    def shrink():
        monkeypatch.setattr(first_columns, "LARGE_BYTES", 0)
        monkeypatch.setattr(in_blocks, "_MOST_BYTES", 3000)

    return shrink


@pytest.fixture(scope="module")
def analysis():
    scores = np.random.default_rng(0).random(500)
    return analyse(scores > np.random.default_rng(1).random(500), scores, threshold=0.5)


def rows(**late):
    """Text, whose last row has those cells. The scores ascend, so no block is like the whole."""
    scores = [f"{(row + 0.5) / ROWS:.5f}" for row in range(ROWS)]
    columns = {"id": list(map(str, range(ROWS))), "note": [None] * ROWS, "score": scores}
    return pl.DataFrame(
        {name: [*cells[:-1], late.get(name, cells[-1])] for name, cells in columns.items()},
        dict.fromkeys(columns, pl.String),
    )


def outcome(analysis, new, out, **options):
    """The summary and the file, or the refusal, after which the old file must be as it was."""
    out.write_bytes(b"old")
    try:
        summary = (
            Shipment.of(analysis.document).write(new, out, ReadOptions(**options)).summary(out)
        )
    except Problem as problem:
        assert out.read_bytes() == b"old" and not list(out.parent.glob(".*"))
        return str(problem)
    if out.suffix == ".parquet":
        return summary, pl.read_parquet(out).schema, pl.read_parquet(out).rows()
    return summary, out.read_bytes()


@pytest.mark.parametrize(
    ("late", "column", "kind"),
    [
        ({}, "id", pl.Int64),
        ({"id": "1.5"}, "id", pl.Float64),
        ({"id": "1.0"}, "id", pl.String),
        ({"id": "007"}, "id", pl.String),
        ({"note": "3"}, "note", pl.Int64),
        ({"note": 'a "b",\nc'}, "note", pl.String),
        ({"score": "NA"}, "score", pl.Float64),
    ],
)
def test_a_late_cell_settles_a_type(late, column, kind, analysis, in_small_blocks, tmp_path):
    rows(**late).write_csv(new := tmp_path / "new.csv")
    whole = outcome(analysis, new, tmp_path / "out.parquet")
    in_small_blocks()
    assert outcome(analysis, new, tmp_path / "out.parquet") == whole
    assert whole[1][column] == kind
    assert [row[-1] for row in whole[2][:-1]] == [row >= ROWS / 2 for row in range(ROWS - 1)]


@pytest.mark.parametrize(
    ("ending", "wanted"),
    [
        ("1,,oops\n" + "2,,.5\n" * 900 + "3,,no\n", "line 602: There is text"),
        ("1,,.5,9\n" * 900, "899 more rows are like it"),
        ("1,,57\n", "to 57, which looks like another scale"),
    ],
    ids=["text", "ragged", "scale"],
)
def test_a_late_fault_leaves_the_old_file(ending, wanted, analysis, in_small_blocks, tmp_path):
    (new := tmp_path / "new.csv").write_text(rows().write_csv() + ending)
    cases = [(tmp_path / "out.parquet", False), (tmp_path / "out.csv", True)]
    whole = [outcome(analysis, new, out, skip_bad_rows=skips) for out, skips in cases]
    in_small_blocks()
    assert [outcome(analysis, new, out, skip_bad_rows=skips) for out, skips in cases] == whole
    assert wanted in whole[0]


def test_a_late_decimal_comma_holds_for_the_rows_before(in_small_blocks, tmp_path):
    analysis = analyse([0, 1, 0, 1], [1.2, 1.8, 1.1, 1.9], threshold=1.5)
    (new := tmp_path / "new.csv").write_text("id;score\n" + "1;1,250\n2;1,750\n" * 400 + "3;1,2\n")
    in_small_blocks()
    assert apply(analysis, new, trust_scale=True)["decision"].to_list() == [0, 1] * 400 + [0]


def test_a_folder_of_lists_may_start_and_end_blank(in_small_blocks, tmp_path):
    analysis = analyse([0, 1, 2], [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]])
    lists = [*[None] * ROWS, [0.2, 0.1, 0.7], [0.5, 0.3, 0.2], *[None] * ROWS]
    new = pl.DataFrame({"score": lists}).with_row_index().with_columns(day=pl.col("index") // 700)
    new.write_parquet(tmp_path / "new", partition_by="day")
    in_small_blocks()
    assert apply(analysis, tmp_path / "new", out=tmp_path / "out.parquet", stream=True) is None
    decisions = pl.Series([*[None] * ROWS, 2, 0, *[None] * ROWS])
    assert pl.read_parquet(tmp_path / "out.parquet").equals(new.with_columns(decision=decisions))


def test_a_sample_keeps_the_counts_and_the_ends(analysis, in_small_blocks, monkeypatch, tmp_path):
    monkeypatch.setattr("engine.documents.applied._MOST_ROWS", 100)
    in_small_blocks()
    new = rows()[100:].cast({"score": pl.Float64})
    new.write_parquet(tmp_path / "new.parquet")
    after = Shipment.of(analysis.document).apply(tmp_path / "new.parquet")[1].drift.after
    [scores], [flagged] = after.scores.values(), after.outcomes.values()
    assert (after.rows, flagged.value) == (500, 0.6) and 80 < flagged.size < 130
    assert scores.ends == (new["score"].min(), new["score"].max())


@pytest.mark.parametrize("name", ["out.parquet", "out.csv", "out.xlsx"])
def test_cancelling_half_way_leaves_nothing(name, analysis, in_small_blocks, tmp_path):
    rows().write_csv(new := tmp_path / "new.csv")
    in_small_blocks()

    def cancel(doing, share):
        if name in doing and 0.4 < share < 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        Shipment.of(analysis.document).write(new, tmp_path / name, progress=cancel)
    assert list(tmp_path.iterdir()) == [new]


def test_a_file_that_grows_meanwhile_is_refused(analysis, in_small_blocks, tmp_path):
    rows().write_csv(new := tmp_path / "new.csv")
    in_small_blocks()

    def grow(doing, share):
        if "out.csv" in doing and new.stat().st_size < 9000:
            new.write_text(rows().write_csv() + "1,,.5\n" * 500)

    with pytest.raises(Problem, match="has changed on disk"):
        Shipment.of(analysis.document).write(new, tmp_path / "out.csv", progress=grow)
    assert list(tmp_path.iterdir()) == [new]
