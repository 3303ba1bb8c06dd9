"""A large file is read some columns at a time, with just the results of reading it whole."""

import csv
import io
import math
import random

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from engine.base.errors import Problem
from engine.base.progress import Cancelled
from engine.dataset.cells import unread
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.reading.formats import blocks, first_columns, text_layout
from engine.reading.formats.files import read_table
from engine.reading.formats.first_columns import FirstColumns
from engine.reading.formats.plain_lines import plain_rows
from engine.reading.interpret import interpret
from engine.reading.options import ReadOptions
from tests.oracle import ROOT

FIXTURES = sorted(
    path
    for path in (ROOT / "tests" / "data").rglob("*")
    if path.suffix in (".csv", ".tsv", ".txt", ".parquet")
)


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(first_columns, "LARGE_BYTES", 0)


def omitted(omissions):
    return [(one.reason, one.lines.tolist(), repr(one.values.to_list())) for one in omissions]


def outcome(path, first, choices):
    """All that a reading concluded, and its table."""
    try:
        reading = interpret(read_table(path, first=first), choices)
    except Problem as problem:
        return str(problem), None
    table, dataset = reading.table, reading.built
    found = [reading.schema.ambiguities, reading.settled, table.columns, table.headings]
    found += [table.lines.tolist(), omitted((*table.malformed, *table.omitted))]
    if dataset:
        found += [dataset.truth.tolist(), dataset.notes, omitted(dataset.omissions)]
        found += [dataset.columns.spare, dataset.dropped_rows]
        for model in dataset.models:
            arrays = model.score, model.predicted, *model.by_class.values()
            found += [model.name, *(np.asarray(one).tobytes() for one in arrays if one is not None)]
    return found, table


def assert_same_as_whole(path, **said):
    """Returns the columns that were left unread."""
    choices = ReadOptions(**said)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(first_columns, "LARGE_BYTES", math.inf)
        expected, whole = outcome(path, None, choices)
    found, table = outcome(path, FirstColumns(choices.columns), choices)
    assert found == expected
    if table is None:
        return []
    left = unread(table.cells)
    for name in left[-2:]:  # alone, since a column must not depend on those read with it
        assert table.cells[name].equals(whole.frame[name], check_dtypes=True)
    assert_frame_equal(table.frame, whole.frame, check_exact=True)
    assert_frame_equal(table.sample, whole.sample, check_exact=True)
    return left


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
def test_fixtures(path, monkeypatch):
    monkeypatch.setattr(FirstColumns, "among", lambda _self, names, _headings: list(names[-1:]))
    assert_same_as_whole(path)


ODD_CELLS = [
    *("", "NA", "1.5", "word", " padded ", " 7", '"a,b"', '"two\nlines"', '"a ""b"""', '""'),
    *('5" nail', '"open', '"a"b', ' "a"', "niño", "#3", "1e3", "+4", '"12"', "[0.2 0.8]", "nan"),
]
ODD_LINES = ["", "  ", "# remark", "#1,2", "```", "1,2", ",,,,,,,", "NA,NA,NA,NA,,,NA,NA"]
ENDINGS = ["Total,,,,,,,", ",,,,average,,,", "", 'a,"b\\"c"', "a\rb", "\0"]


def nasty_text(seed):
    chance = random.Random(seed)
    header = ["x", "age", "amount", "label", "city", "note", "score", "z"]
    if seed % 5 == 0:
        header[0] = ""
    quote = '"' * (seed % 3 == 0)
    lines = []
    for row in range(300):
        label, city = chance.choice("01"), chance.choice(["Rio", "San José", "Oslo"])
        cells = [row, chance.randrange(90), chance.randrange(900) / 8, label, quote + city + quote]
        lines.append([*map(str, cells), "ok", str(chance.randrange(1000) / 1000), str(row % 7)])
    for _ in range(chance.randrange(8)):
        chance.choice(lines)[chance.randrange(8)] = chance.choice(ODD_CELLS)
    if seed % 4 == 0:  # a field too many and one too few, which leave the count of commas right
        at = chance.randrange(299)
        lines[at].append(lines[at + 1].pop())
    texts = [",".join(cells) for cells in lines]
    for _ in range(chance.randrange(3)):
        odd = chance.choice([*ODD_LINES, ",".join(header), ",".join(header).upper()])
        texts.insert(chance.randrange(300), odd)
    if seed % 7 == 0:
        texts.append(ENDINGS[seed // 7 % len(ENDINGS)])
    ending = chance.choice(["\n", "\r\n"])
    text = ending.join([",".join(header), *texts]) + chance.choice(["", ending])
    return chance.choice(["", "\ufeff"]) + text


def test_nasty_text(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 1500)
    monkeypatch.setattr(text_layout, "SAMPLE_ROWS", 30)  # so that types are belied further down
    narrow, seeds = 0, range(36)
    for seed in seeds:
        path = tmp_path / f"{seed}.csv"
        path.write_bytes(nasty_text(seed).encode())
        narrow += bool(assert_same_as_whole(path, skip_bad_rows=seed % 6 > 0))
    assert narrow > len(seeds) / 2


def test_plain_rows_are_those_that_the_csv_module_reads():
    chance, plain = random.Random(0), 0
    cells = ["", "1", "abcdefghij" * 4, '"a,b"', '"a""b"', '""', '"x\nno commas\ny"'] * 12 + [
        'a"b',
        "1,2",
    ]
    for _ in range(500):
        rows = [",".join(chance.choices(cells, k=3)) + "\n" for _ in range(6)]
        text = "".join(rows)
        result = plain_rows(text.encode(), ",", 3)
        is_plain = {len(row) for row in csv.reader(io.StringIO(text))} == {3}
        assert (result is not None) == (is_plain and ',a"b' not in "," + text.replace("\n", ","))
        if result is not None:
            assert np.diff(result[0]).tolist() == [len(row) for row in rows]
            assert np.diff(result[1]).tolist() == [row.count("\n") for row in rows]
            plain += 1
    assert 100 < plain < 490


def test_rows_that_two_stray_quotes_would_join_are_not_plain():
    assert plain_rows(b'1,0.9,"big\n0,0.2,5"\n', ",", 3) is None
    assert plain_rows(b'1,0.9,"big\n', ",", 3) is None


def wide(rows=6000, **more):
    chance = np.random.default_rng(0)
    labels = chance.integers(0, 2, rows)
    features = {f"x{at}": chance.normal(size=rows).round(4) for at in range(6)}
    features["region"] = np.arange(rows)[chance.permutation(rows)] % 2
    scores = (2 * chance.random(rows) + labels) / 3
    return pl.DataFrame({**features, "label": labels, "score": scores, **more})


def written(frame, path):
    frame.write_csv(path) if path.suffix == ".csv" else frame.write_parquet(path)
    return path


def twice(**columns):
    halves = ({name: pl.lit(two[at]) for name, two in columns.items()} for at in (0, 1))
    return pl.concat(
        wide(3000).with_columns(pl.col("score") ** power, **own)
        for power, own in enumerate(halves, 1)
    )


ROWS = np.arange(6000)
DESIGNS = {
    "split by its values": lambda: wide(phase=np.where(ROWS < 5000, "train", "test")),
    "one test row": lambda: wide(is_test=ROWS == 4321),
    "folds by their values": lambda: wide(part=[f"Fold{row % 5}" for row in ROWS]),
    "one id twice": lambda: wide(customer_id=np.where(ROWS == 4321, 17, ROWS)),
    "clusters": lambda: wide(patient=ROWS // 3),
    "visits": lambda: wide(patient=ROWS // 3, visit=ROWS % 3),
    "models by their values": lambda: twice(engine=("xgb", "logreg")),
    "unnamed models": lambda: twice(depth=(3, 5)),
    "end to end": twice,
    "sums": lambda: pl.concat([frame := wide().select(pl.all().abs()), frame.sum()]),
    "lists": lambda: wide().with_columns(out=pl.format("[{} {}]", "score", 1 - pl.col("score"))),
    "no names": lambda: wide(id=ROWS).rename({"label": "churn"}).drop("region"),
}


@pytest.mark.parametrize("ending", [".csv", ".parquet"])
@pytest.mark.parametrize("design", DESIGNS)
def test_designs_are_found_as_in_the_whole(design, ending, tmp_path):
    assert_same_as_whole(written(DESIGNS[design](), tmp_path / f"rows{ending}"))


@pytest.mark.parametrize("ending", [".csv", ".parquet"])
def test_only_what_is_asked_for_is_read(ending, tmp_path):
    frame = wide()
    columns = Request(written(frame, tmp_path / f"rows{ending}")).open().study.dataset.columns
    assert unread(columns.held) == frame.columns[:7]
    assert columns.cells("region").equals(frame["region"])
    assert unread(columns.held) == frame.columns[:6]


@pytest.mark.parametrize("ending", [".csv", ".parquet"])
def test_a_changed_file_gives_no_more_columns(ending, tmp_path):
    path = written(wide(), tmp_path / f"rows{ending}")
    document = Request(path).open()
    columns = document.study.dataset.columns
    written(wide(5000), path)
    assert columns.cells("score").equals(wide()["score"])
    for ask in columns.fetch, columns.check_fetched, lambda: save(document, tmp_path / "a.limen"):
        with pytest.raises(Problem, match="has changed on disk"):
            ask()
    assert list(tmp_path.iterdir()) == [path]


def test_a_last_line_with_no_ending_can_be_sampled_twice(tmp_path):
    for rows in range(2001, 2005):
        (tmp_path / "rows.csv").write_text(wide(rows).write_csv().rstrip())
        assert assert_same_as_whole(tmp_path / "rows.csv")


def test_a_file_that_changes_in_mid_reading_is_refused(tmp_path):
    path = written(wide(), tmp_path / "rows.csv")
    columns = Request(path).open().study.dataset.columns
    with pytest.raises(Problem, match="has changed on disk"):
        columns.fetch(lambda _doing, _share: written(wide(50), path))


def test_a_cancelled_reading_can_be_asked_for_again(tmp_path):
    columns = Request(written(wide(), tmp_path / "rows.csv")).open().study.dataset.columns

    def cancel(_doing, _share):
        raise Cancelled

    with pytest.raises(Cancelled):
        columns.fetch(cancel)
    assert_frame_equal(columns.frame, wide())
