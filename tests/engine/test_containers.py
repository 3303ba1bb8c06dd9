"""Workbooks, arrays, archives, folders and JSON."""

import gzip
import json
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from engine import Problem
from engine.base.files import file_stamp
from engine.reading.formats.files import read_table
from engine.training.datasets import from_idx

LABELS, SCORES = [1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1]
FRAME = pl.DataFrame({"label": LABELS, "score": SCORES})
ROWS = [FRAME.columns, *FRAME.rows()]
DATA = Path(__file__).parents[1] / "data"


def auc(found):
    return found["models"][0]["roc_auc"]


@pytest.fixture
def workbook(tmp_path):
    """Its table starts at B2, so that no test passes by taking A1 for granted."""

    def write(rows, finish=lambda sheet: None):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            sheet = book.add_worksheet()
            for at, row in enumerate(rows, 1):
                sheet.write_row(at, 1, row)
            finish(sheet)
        return tmp_path / "book.xlsx"

    return write


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in files.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content.replace(old, new))


@pytest.mark.parametrize("error", [b"#DIV/0!", b"#SPILL!"])
def test_an_error_cell_is_a_bad_row(error, workbook, refusal, report):
    path = workbook([*ROWS, [1]], lambda sheet: sheet.write_formula("C7", "=1/0", None, "#NUM!"))
    rewrite(path, b"#NUM!", error)
    assert f"row 7: There is text among the scores in “score”. It has “{error.decode()}" in refusal(
        path
    )
    assert auc(report(path, "--skip-bad-rows")) == 0.75


def test_not_available_is_missing(workbook, report):
    path = workbook([*ROWS, [1]], lambda sheet: sheet.write_formula("C7", "=NA()", None, "#N/A"))
    assert (report(path)["rows"], auc(report(path))) == (4, 0.75)


def test_formulas_need_their_results(workbook, refusal, report):
    path = workbook([ROWS[0], *([label, f"={score}"] for label, score in ROWS[1:])])
    assert "formulas that were never calculated, the first in cell C3" in refusal(path)
    rewrite(path, b"</f><v>0</v>", b"</f><v />")
    assert "never calculated" in refusal(path)

    def calculate(sheet):
        for at, score in enumerate([0.9, 0.6, 0.4, 0]):
            sheet.write_formula(at + 2, 2, f"={score}", None, score)

    assert auc(report(workbook(ROWS, calculate))) == 0.75
    assert auc(report(workbook([*ROWS, ["Total", "=SUM(C3:C6)"]]))) == 0.75


def with_formulas(name, formula="=1+1", rows=ROWS):
    return [[*rows[0], name], *([*row, formula] for row in rows[1:])]


@pytest.mark.parametrize("is_blank", [False, True])
@pytest.mark.parametrize("name", ["error", "correct", "predicted", "bmi", "risk_band", "row", None])
def test_formulas_that_no_figure_needs_are_left_out(name, is_blank, workbook, report, tmp_path):
    path = workbook([*with_formulas(name), [None, None, "=1+1"]])
    if is_blank:
        rewrite(path, b"</f><v>0</v>", b"</f><v />")
    found = report(path, "--save", tmp_path / "a.limen")
    assert (found["rows"], found["skipped_rows"], auc(found)) == (4, 0, 0.75)
    assert ["never calculated, the first in cell D3" in note for note in found["notes"]] == [True]
    assert report(tmp_path / "a.limen") == found


def test_a_writers_zeros_are_never_used(workbook, refusal):
    path = workbook(with_formulas("bmi"))
    for option in "--weight", "--score", "--label", "--cluster", "--model-column":
        assert "never calculated, the first in cell D3" in refusal(path, option, "bmi")
    for words in ("--by", "bmi"), ("--where", "bmi<30"):
        assert "no column “bmi”" in refusal(path, *words)


@pytest.mark.parametrize("name", ["svm_score", "truth", "split", "is_test", "patient_id", "count"])
def test_formulas_that_may_have_a_role_raise_a_question(name, workbook, refusal, report):
    path = workbook(with_formulas(name))
    message = refusal(path)
    assert "never calculated" in message and f"--feature {name}" in message
    assert auc(report(path, "--feature", name)) == 0.75


@pytest.mark.parametrize(
    ("header", "name"),
    [
        (["label", "age"], "marker"),
        (["label", "credit_score"], "pred"),
        (["smoker", "score"], "ill"),
    ],
)
def test_no_other_column_stands_in_for_one_of_formulas(header, name, workbook, refusal):
    rows = [header, *zip(LABELS, [61, 47, 35, 52], strict=True)]
    assert "never calculated" in refusal(workbook(with_formulas(name, rows=rows)))


def test_formulas_in_a_file_of_labels(workbook, saved_as, refusal, report):
    scores = saved_as({"id": range(4), "score": SCORES})
    rows = [["id", "label"], *enumerate(LABELS)]
    assert auc(report(scores, "--labels", workbook(with_formulas("bmi", rows=rows)))) == 0.75
    rows[0] = ["id", "smoker"]
    message = refusal(scores, "--labels", workbook(with_formulas("ill", rows=rows)))
    assert "book.xlsx has formulas that were never calculated" in message


def test_merged_labels_under_a_header_of_two_rows(workbook, report):
    def merge(sheet):
        for cells, value in {
            "B2:B3": "Outcome",
            "C2:D2": "Markers",
            "B4:B5": 1,
            "B6:B7": 0,
        }.items():
            sheet.merge_range(cells, value)

    rows = [[], [None, "CRP", "PCT"], *([None, crp, 1.5] for crp in (9.5, 4.5, 6.5, 1.5))]
    path = workbook(rows, merge)
    assert read_table(path).columns == ["Outcome", "CRP", "PCT"]
    assert auc(report(path, "--score", "CRP")) == 0.75


def test_a_column_of_a_workbook_for_each_group(workbook, report):
    rows = [["No sepsis", "Sepsis"], [6, 9], [1, 4], [2, 8], [3]]
    assert auc(report(workbook(rows))) == 11 / 12


def test_labels_in_a_workbook_of_one_column(workbook, report, saved_as):
    labels = workbook([row[:1] for row in ROWS])
    assert auc(report(saved_as({"score": SCORES}), "--labels", labels)) == 0.75


def test_a_stray_far_cell_is_named(workbook, refusal):
    path = workbook(ROWS, lambda sheet: sheet.write(99_999, 1000, "x"))
    assert "row 100,000 and column 1,001" in refusal(path)


@pytest.mark.parametrize("shape", ["{}", "[{}]"])
def test_thousands_of_sparse_keys(shape, saved_as, refusal):
    rows = (json.dumps({"label": at % 2, "score": 0.5, f"k{at}": 1}) for at in range(10_000))
    text = shape.format(("\n" if shape == "{}" else ",").join(rows))
    assert "different keys" in refusal(saved_as(text))


@pytest.mark.parametrize("index", [None, list("abcd")])
@pytest.mark.parametrize("orient", ["split", "records", "index", "columns", "values", "table"])
def test_pandas_json(orient, index, saved_as, report):
    text = pd.DataFrame(FRAME.to_dict(as_series=False), index).to_json(orient=orient)
    assert auc(report(saved_as(text))) == 0.75


@pytest.mark.parametrize("as_lines", [False, True])
def test_nan_in_json_is_missing(as_lines, saved_as, report):
    rows = [{"label": y, "out": {"score": s}} for y, s in [*FRAME.rows(), (1, float("nan"))]]
    found = report(saved_as("\n".join(map(json.dumps, rows)) if as_lines else json.dumps(rows)))
    assert (found["rows"], auc(found)) == (4, 0.75)


def test_numpy_arrays(tmp_path, report):
    both = np.column_stack([1 - np.array(SCORES), SCORES])
    np.savez_compressed(tmp_path / "named.npz", y_true=LABELS, probs=both, classes=["a", "b"])
    np.savez(tmp_path / "unnamed.npz", LABELS, np.array(SCORES, ">f2"))
    np.save(tmp_path / "stacked.npy", np.column_stack([LABELS, SCORES]))
    np.save(tmp_path / "fields.npy", FRAME.to_numpy(structured=True))
    for path in tmp_path.iterdir():
        assert auc(report(path)) == 0.75, path.name
    np.save(tmp_path / "scores.npy", both)
    for truth in (LABELS, np.array(LABELS, float), np.eye(2)[LABELS]):
        np.save(tmp_path / "truth.npy", truth)
        assert auc(report(tmp_path / "scores.npy", "--labels", tmp_path / "truth.npy")) == 0.75


def test_arrays_that_are_refused(tmp_path, refusal):
    np.savez(path := tmp_path / "a.npz", label=np.array(LABELS, object), score=SCORES)
    assert "pickled" in refusal(path)
    np.savez(path, y_test=LABELS, p_test=SCORES, y_train=LABELS * 2, p_train=SCORES * 2)
    assert "differ in length" in refusal(path)


def test_zip_and_feather(tmp_path, report, refusal):
    FRAME.write_ipc(tmp_path / "a.feather", compression="lz4")
    assert auc(report(tmp_path / "a.feather")) == 0.75
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        for name in ("out/a.csv", "__MACOSX/out/._a.csv", "README.md"):
            archive.writestr(name, FRAME.write_csv())
    assert auc(report(path)) == 0.75
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", FRAME.write_csv())
    assert "several files" in refusal(path)


def test_arff(saved_as):
    text = """% a run
@RELATION run
@attribute 'the score' numeric
@attribute actual {no,sí}
@attribute note string
@attribute day date "yyyy-MM-dd"
@data
0.9,sí,'a, b',2026-01-02
?,no,c,?
{1 sí, 2 d, 3 2026-01-03}
"""
    assert read_table(saved_as(text)).frame.rows() == [
        (0.9, "sí", "a, b", "2026-01-02"),
        (None, "no", "c", None),
        (0, "sí", "d", "2026-01-03"),
    ]


def test_a_half_hour_time_zone():
    frame = read_table(DATA / "offset.parquet").frame
    assert frame["when"].to_list() == [datetime(2026, 1, 1, 0, 15), None]


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_only_folders_within_the_one_opened_are_columns(kind, tmp_path):
    folder = tmp_path / "label=7" / "out"
    for place, rows in {
        "site=a%20b/part-0": [0],
        "site=a%20b/part-1": [1],
        "site=c/part-0": [2, 3],
    }.items():
        (path := folder / f"{place}.{kind}").parent.mkdir(parents=True, exist_ok=True)
        getattr(FRAME[rows], f"write_{kind}")(path)
    sites = pl.Series("site", ["a b", "a b", "c", "c"])
    assert read_table(folder).frame.equals(FRAME.with_columns(sites))


@pytest.mark.parametrize("has_header", [True, False])
def test_sparks_csv_parts(has_header, tmp_path, report):
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "part-00009.csv").touch()
    for at in range(2):
        text = FRAME.write_csv(include_header=has_header).encode()
        (tmp_path / f"part-0000{at}-c000.csv.gz").write_bytes(gzip.compress(text))
    assert (report(tmp_path)["rows"], auc(report(tmp_path))) == (8, 0.75)


def test_a_delta_table_is_read_by_its_log(tmp_path, report, refusal):
    def commit(number, *actions):
        (tmp_path / f"_delta_log/{number:020}.json").write_text("\n".join(map(json.dumps, actions)))

    (tmp_path / "_delta_log").mkdir()
    FRAME.with_columns(score=1 - pl.col("score")).write_parquet(tmp_path / "old.parquet")
    FRAME.write_parquet(tmp_path / "new one.parquet")
    commit(0, {"add": {"path": "old.parquet"}})
    before = file_stamp(tmp_path)
    commit(1, {"add": {"path": "new%20one.parquet"}}, {"remove": {"path": "old.parquet"}})
    assert (report(tmp_path)["rows"], auc(report(tmp_path))) == (4, 0.75)
    assert file_stamp(tmp_path) != before
    for action in (
        {"add": {"path": "old.parquet", "deletionVector": {"cardinality": 1}}},
        {"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}},
    ):
        commit(2, action)
        assert "Delta table" in refusal(tmp_path)
    commit(2)
    (tmp_path / f"_delta_log/{0:020}.json").unlink()
    assert "Delta table" in refusal(tmp_path)


def test_idx_files_that_are_corrupt_or_of_several_sets(tmp_path):
    packed = gzip.compress(bytes(100))
    (tmp_path / "digits-train-images-idx3-ubyte.gz").write_bytes(packed[:10] + b"\xff" * 30)
    with pytest.raises(Problem, match="not a whole IDX file"):
        from_idx(tmp_path)
    (tmp_path / "letters-train-images-idx3-ubyte.gz").touch()
    with pytest.raises(Problem, match="several sets"):
        from_idx(tmp_path)
