"""An identifier or a code is text, in any format and at any size."""

import random

import polars as pl
import pytest
import xlsxwriter

from engine import load
from engine.reading.formats import blocks, first_columns
from engine.reading.formats.files import read_table
from engine.reading.formats.first_columns import FirstColumns
from engine.reading.interpret import interpret
from engine.reading.options import ReadOptions

CODES = {
    "dotted": ["1.1", "1.2", "1.10"],
    "padded": ["38", "7", "038"],
    "lettered": ["428", "250.1", "V45"],
    "written as floats": ["428.0", "250.0", "V45"],
    "signed": ["34", "1", "+34"],
    "hexadecimal": ["12000", "15", "12E3"],
    "long": ["1.5", "900000000000000001", "900000000000000002"],
}
NUMBERS = {"whole": ["1", "-20", "NA"], "mixed": ["1", "2", "2.5"], "sparse": ["", "", "3"]}


def late(values, rows):
    """A column whose last value is only on its last row."""
    return [values[row % 2] for row in range(rows - 1)] + [values[2]]


def with_scores(codes):
    return {
        "label": [row % 2 for row in range(len(codes))],
        "score": [(row % 7 + 1) / 8 for row in range(len(codes))],
        "ward": codes,
    }


@pytest.mark.parametrize("rows", [3, 1000])
@pytest.mark.parametrize("kind", CODES)
def test_codes_keep_their_spelling(kind, rows, saved_as, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 1000)
    codes = late(CODES[kind], rows)
    assert read_table(saved_as(with_scores(codes))).frame["ward"].to_list() == codes


@pytest.mark.parametrize("seed", range(12))
def test_repeating_the_rows_past_the_large_file_limit_changes_nothing(seed, saved_as, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 2000)
    monkeypatch.setattr(first_columns, "LARGE_BYTES", 10_000)
    dice, rows, times = random.Random(seed), 24, 40
    kinds = dice.sample([*CODES.values(), *NUMBERS.values()], 5)
    decimals = dice.choice([2, 3, 6])
    columns = {f"x{index}": late(values, rows) for index, values in enumerate(kinds)}
    columns["label"] = dice.sample(["0", "1"] * (rows // 2), rows)
    columns[dice.choice(["score", "y_prob"])] = [
        f"{dice.random():.{decimals}f}" for _ in range(rows)
    ]
    names = dice.sample(list(columns), len(columns))
    lines = [",".join(row) + "\n" for row in zip(*map(columns.get, names), strict=True)]

    def read(times):
        text = ",".join(names) + "\n" + "".join(line * times for line in lines)
        path = saved_as(text, f"{times}.csv")
        assert (path.stat().st_size > first_columns.LARGE_BYTES) == (times > 1)
        return interpret(read_table(path, first=FirstColumns()), ReadOptions(pool=True))

    small, large = read(1), read(times)
    assert large.settled == small.settled
    assert large.table.frame.schema == small.table.frame.schema
    assert large.table.frame.gather_every(times).equals(small.table.frame)


def test_a_filter_finds_every_row_of_a_code(saved_as, report, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 1000)
    path = saved_as(with_scores([*["428", "428", "250.1"] * 300, "V45"]))
    assert report(path, "--where", "ward=428")["rows"] == 600


@pytest.mark.parametrize(
    ("cells", "wanted", "rows"),
    [
        (["1.1", "1.1", "1.10", "1.10"], "1.1", 2),
        (["0.50", "0.50", "0.25", "0.25"], "0.5", 2),
        (["900000000000000001"] * 2 + ["900000000000000002"] * 2, "900000000000000001", 2),
    ],
)
def test_equality_tells_codes_apart_but_overlooks_padding(cells, wanted, rows, saved_as, report):
    assert report(saved_as(with_scores(cells)), "--where", f"ward={wanted}")["rows"] == rows


def test_dotted_ids_join_apart(saved_as):
    scores = saved_as("id,score\n1.1,0.9\n1.10,0.2\n1.2,0.6\n", "scores.csv")
    labels = saved_as("id,label\n1.10,0\n1.2,0\n1.1,1\n", "labels.csv")
    reading = interpret(read_table(scores), ReadOptions(labels_file=labels))
    assert reading.dataset.truth.tolist() == [1, 0, 0]


@pytest.mark.parametrize("kind", CODES)
def test_text_in_a_workbook_stays_as_written(kind, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for index, (name, cells) in enumerate(with_scores(CODES[kind]).items()):
            sheet.write_column(0, index, [name, *cells])
    assert read_table(tmp_path / "book.xlsx").frame["ward"].to_list() == CODES[kind]


def test_partitions_and_their_csv_parts_keep_their_spelling(tmp_path):
    for version, codes in ("1.1", ["428", "250.1"]), ("1.10", ["428", "V45"]):
        (folder := tmp_path / f"version={version}").mkdir()
        pl.DataFrame(with_scores(codes)).write_csv(folder / "data_0.csv")
    frame = load(tmp_path, pool=True).columns.frame
    assert frame["version"].to_list() == ["1.1", "1.1", "1.10", "1.10"]
    assert frame["ward"].to_list() == ["428", "250.1", "428", "V45"]
    assert frame["score"].dtype == pl.Float64
