"""The same table, however it was saved."""

import csv
import gzip
import io
import random

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from engine import load
from engine.reading.formats import blocks
from engine.reading.formats.files import read_pasted, read_table
from engine.reading.interpret import interpret
from engine.reading.options import ReadOptions

SPELLINGS = [("1", "0"), ("1.0", "0.0"), ("True", "False"), ("Yes", "No"), ("sí", "no")]
NOTES = ["", "plain", "a, b; c", 'said "so"', "two\nlines", "año", "#7", "tab\there"]
COLUMNS = {"label": [1, 0, 1, 0], "score": [0.1 + 0.2, 1 / 3, 0.9, 1e-17]}


def in_a_random_dialect(seed):
    """A file's bytes, and the labels and scores in it."""
    dice = random.Random(seed)
    separator = dice.choice(",;\t| ")
    mark = dice.choice(".,") if separator in ";\t" else "."
    rows = dice.choice([3, 8, 40, 700])
    labels = [True, False, *(dice.random() < 0.4 for _ in range(rows - 2))]
    scale = 10.0 ** dice.choice([0, 0, -12, 6])
    scores = [dice.uniform(-1, 1) * scale for _ in labels]
    yes, no = dice.choice(SPELLINGS)
    case = dice.choice([str, str.upper, str.title])
    columns = {
        case(dice.choice(["label", "y_true", "actual"])): [
            dice.choice([str, str.upper, str.lower])(yes if one else no) for one in labels
        ],
        case(dice.choice(["score", "y_prob"])): [repr(s).replace(".", mark) for s in scores],
    }
    has_header = dice.random() < 0.85
    if has_header and separator != " " and dice.random() < 0.5:
        columns["remark"] = [dice.choice(NOTES) for _ in labels]
    names = dice.sample(list(columns), len(columns))
    padding = " " * (separator != " " and dice.random() < 0.2)
    table = [[cell + padding for cell in row] for row in zip(*map(columns.get, names), strict=True)]
    for _ in range(dice.choice([0, 0, 2])):
        oddities = [[], names * has_header, [""] * len(names) * (separator != " ")]
        table.insert(dice.randrange(1, len(table) + 1), dice.choice(oddities))

    ending, text = dice.choice(["\n", "\r\n", "\r"]), io.StringIO(newline="")
    if has_header:
        above = ["", "", f"sep={separator}\n", "Results of the trial\n\n", "# seed: 7\n# fold 2\n"]
        text.write(dice.choice(above).replace("\n", ending))
    quoting = dice.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    for row in [names] * has_header + table:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        text.write(line.getvalue().removesuffix("\r\n") + ending)
    data = text.getvalue().encode(dice.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(data) if dice.random() < 0.2 else data, labels, scores


def assert_holds(dataset, labels, scores):
    positive = dataset.classes.index(dataset.positive)
    assert (dataset.truth == positive).tolist() == list(map(bool, labels))
    assert dataset.models[0].scores_for(positive).tobytes() == np.array(scores).tobytes()
    assert dataset.skipped_rows == 0


@pytest.mark.parametrize("seed", range(300))
def test_random_dialects_read_back_bit_for_bit(seed, saved_as, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 3000)  # so that oddities fall in later blocks
    data, labels, scores = in_a_random_dialect(seed)
    reading = interpret(read_table(saved_as(data)), ReadOptions())
    assert_holds(reading.dataset, labels, scores)
    assert_holds(interpret(reading.as_read, reading.settled).dataset, labels, scores)


def test_a_column_that_changes_its_kind_far_down_loses_nothing(saved_as):
    scores = [*map(float, range(1000)), 0.25]
    text = "label,score\n" + "".join(f"{at % 2},{score:g}\n" for at, score in enumerate(scores))
    assert_holds(load(saved_as(text)), np.arange(1001) % 2, scores)


@pytest.mark.parametrize("name", ["a[1]*.csv", "résumé 数据.CSV", "table.xlsx", "no ending"])
def test_the_name_of_a_file_does_not_matter(name, saved_as):
    assert_holds(load(saved_as(COLUMNS, name.replace("*", "#"))), *COLUMNS.values())


def test_parquet_as_a_file_and_as_sparks_folder(tmp_path):
    frame, folder = pl.DataFrame(COLUMNS), tmp_path / "out[1]"
    frame.write_parquet(tmp_path / "one[a].parquet")
    assert_holds(load(tmp_path / "one[a].parquet"), *COLUMNS.values())
    folder.mkdir()
    (folder / "_SUCCESS").touch()
    frame[:3].write_parquet(folder / "part-0.parquet")
    frame[3:].write_parquet(folder / "part-1.parquet")
    assert_holds(load(folder), *COLUMNS.values())


def test_a_pasted_table():
    table = read_pasted(pl.DataFrame(COLUMNS).write_csv(separator="\t"))
    assert_holds(interpret(table, ReadOptions()).dataset, *COLUMNS.values())


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return path


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    rows = [["Trial 4"], [], ["Label", "Score"], [True, 1 / 3], [], [False, 0.123456789012345]]
    path = workbook(tmp_path / "book.xlsx", Notes=[["Made in May"]], Results=rows)
    assert_holds(load(path), [1, 0], [1 / 3, 0.123456789012345])


def test_several_sheets_of_predictions_are_a_question(tmp_path, refusal, report):
    good, bad = ([["label", "score"], [1, top], [0, 0.5]] for top in (0.9, 0.1))
    path = workbook(tmp_path / "book.xlsx", Train=good, Test=bad)
    assert "Train, Test" in refusal(path)
    assert report(path, "--sheet", "test")["models"][0]["roc_auc"] == 0


def test_a_short_decimal_in_32_bits_meets_the_same_threshold(report, tmp_path):
    scores = pl.Series([0.7, 0.7, 0.69], dtype=pl.Float32)
    pl.DataFrame({"label": [1, 1, 0], "score": scores}).write_parquet(tmp_path / "a.parquet")
    assert report(tmp_path / "a.parquet", "--threshold", "0.7")["models"][0]["tp"] == 2


def test_a_column_of_another_librarys_own_type_can_be_sliced(report, tmp_path):
    months = pl.Series([600, 600, 601]).ext.to(pl.Extension("pandas.period", pl.Int64))
    columns = {"label": [1, 0, 1], "score": [0.9, 0.2, 0.4], "month": months}
    pl.DataFrame(columns).write_parquet(tmp_path / "a.parquet")
    [model] = report(tmp_path / "a.parquet", "--by", "month")["models"]
    assert [part["rows"] for part in model["slices"]] == [2, 1]


@pytest.mark.parametrize("rows", [6, 200])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "niño adulto"),
        ("cp1252", "año Paysandú Peña Ñandú"),
        ("cp1252", "malade guéri élève"),
        ("cp1250", "chory Łódź Kraków Gdańsk"),
        ("cp1250", "nemocný Plzeň Přerov"),
    ],
)
def test_a_few_words_are_enough_to_tell_the_code_page(encoding, words, rows, saved_as):
    cells = (words.split() * rows)[:rows]
    text = "label,score,site\n" + "".join(f"{at % 2},.{at},{one}\n" for at, one in enumerate(cells))
    assert load(saved_as(text.encode(encoding))).columns.cells("site").to_list() == cells
