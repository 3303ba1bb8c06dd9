"""`apply` gives every cell back as it came, in any format."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from engine import apply, as_python, as_sql
from engine.analysis.policy import RuleOut
from engine.reading.options import ReadOptions
from engine.sections.exports import write_table
from tests.engine import applying
from tests.engine.applying import HALVED, PLAIN
from tests.oracle import DATA
from tests.shipping import in_python, in_sqlite, rows_in

keep, run = applying.keep, applying.run


@pytest.mark.parametrize("ending", ["", "\n"])
def test_every_row_comes_out_in_order_with_its_own_cells(ending, keep, run):
    rows = [f"{n},x,0.50" for n in range(1, 400)]
    rows += ["007,NA,0.10", ",,", "# 8,+34 600,NA", '1e3,"a, b ",1', "Total,@me,0.3"]
    decided = [*["1"] * 399, "0", "", "", "1", "review"]
    done = run(
        keep(PLAIN, rule_out=RuleOut(0.3)), "id,note,score\n" + "\n".join(rows) + "\n" + ending
    )
    assert done.text.splitlines()[1:] == list(map(",".join, zip(rows, decided, strict=True)))
    assert "400 “1”, 1 “0”. 1 row goes to review. 2 rows have no score" in done.out


@pytest.mark.parametrize(
    ("new", "wanted"),
    [
        ("score\n0.50\n", "score,decision\n0.50,1\n"),
        ("0.2\n\n0.7\n", "column 1,decision\n0.2,0\n,\n0.7,1\n"),
        ("id;Score\n01;0,7\n", "id;Score;decision\n01;0,7;1\n"),
        ("score\n0,7\n0,2\n", 'score,decision\n"0,7",1\n"0,2",0\n'),
        (",score\n0,70%\n", '"",score,decision\n0,70%,1\n'),
        ("^i.*$,score\n1,.7\n", "^i.*$,score,decision\n1,.7,1\n"),
        ('{"id": "007", "score": 0.7}\n', "id,score,decision\n007,0.7,1\n"),
    ],
)
def test_a_row_or_two_in_any_convention(new, wanted, keep, run):
    assert run(keep(PLAIN), new).text == wanted


def test_parquet_keeps_its_types_and_text_gets_some(keep, limen, saved_as, tmp_path):
    kept = keep('label,probs\n1,"[.1, .9]"\n0,"[.8, .2]"\n')
    new = pl.DataFrame({"probs": [[0.3, 0.7], None], "who": [{"a": 1}, {"a": 2}]})
    new = new.with_columns(kind=pl.lit("x", pl.Categorical))
    new.write_parquet(tmp_path / "new.parquet")
    out = tmp_path / "out.parquet"
    assert limen("apply", kept, tmp_path / "new.parquet", "--out", out).status == 0
    assert pl.read_parquet(out).equals(new.with_columns(decision=pl.Series([1, None])))
    limen("apply", keep(PLAIN), saved_as("id,n,score\n007,3,.50\n"), "--out", out)
    assert pl.read_parquet(out).row(0) == ("007", 3, 0.5, 1)


def test_a_workbook_keeps_its_text_and_a_time_its_offset(keep, run, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([("id", "n", "score"), ("007", 12, 0.4999999999999999)]):
            sheet.write_row(at, 0, row)
    kept = keep(PLAIN)
    assert run(kept, tmp_path / "new.xlsx").text.endswith("\n007,12,0.4999999999999999,0\n")
    assert "T00:15:00+05:30," in run(kept, DATA / "offset.parquet").text


def test_a_semicolon_file_comes_back_as_one(keep, run, tmp_path):
    kept, new = keep(PLAIN, recalibration=HALVED), tmp_path / "excel.csv"
    new.write_bytes("país;pagado;personas;score\nEspaña;12,5;1.234;0,5\n".encode("cp1252"))
    assert run(kept, new).text == (
        "\ufeffpaís;pagado;personas;score;decision;probability\nEspaña;12,5;1.234;0,5;1;0,5\n"
    )
    assert apply(kept, new).row(0) == ("España", 12.5, "1.234", 0.5, 1, 0.5)


def test_text_keeps_the_spelling_of_true_and_false(keep, run):
    assert run(keep("label,score\nTRUE,.9\nFALSE,.1\n"), "score\n.9\n").text.endswith(",TRUE\n")


@pytest.mark.parametrize("ending", [".parquet", ".jsonl", ".xlsx"])
def test_no_two_spellings_become_one_number(ending, keep, saved_as, tmp_path):
    new = saved_as(
        "icd,version,risk,ward,card,n,score\n"
        "250.00,1,250.00,007,1234567890123456789012,3,0.25\n"
        "250.0,1.0,250.0,7,1234567890123456789013,4,0.75\n"
    )
    assert "decision" in apply(keep(PLAIN), new, out=(out := tmp_path / f"out{ending}")).columns
    assert rows_in(out) == [
        ("250.00", "1", "250.00", "007", "1234567890123456789012", 3, 0.25, 0),
        ("250.0", "1.0", "250.0", "7", "1234567890123456789013", 4, 0.75, 1),
    ]


def test_a_string_in_json_stays_one(keep, saved_as):
    new = saved_as('{"zip": "28001", "n": 3, "score": 0.7}\n', "new.jsonl")
    assert apply(keep(PLAIN), new).row(0) == ("28001", 3, 0.7, 1)


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_workbooks_cells_keep_their_kinds(date_1904, keep, run, tmp_path):
    day, new, kept = date(2026, 1, 31), tmp_path / "new.xlsx", keep(PLAIN)
    columns = {
        "at": ([time(9, 30), time(0, 0)], "hh:mm"),
        "day": ([day, None], "dd/mm/yyyy"),
        "seen": ([datetime(2026, 1, 31), datetime(2026, 1, 31, 8, 5)], "dd/mm/yyyy hh:mm"),
        "wait": ([timedelta(hours=36), timedelta(minutes=5)], "[h]:mm"),
        "left": ([day, "unknown"], "dd/mm/yyyy"),
        "paid": ([True, False], "General"),
        "zip": (["28001", "41001"], "@"),
        "age": ([41, 7], "General"),
        "score": ([0.75, 0.25], "0%"),
    }
    with xlsxwriter.Workbook(new, {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, columns)
        for index, (cells, shown) in enumerate(columns.values()):
            sheet.write_column(1, index, cells, book.add_format({"num_format": shown}))
    assert run(kept, new).text.splitlines()[1:] == [
        "09:30:00,2026-01-31,2026-01-31 00:00:00,36:00:00,2026-01-31,true,28001,41,0.75,1",
        "00:00:00,,2026-01-31 08:05:00,00:05:00,unknown,false,41001,7,0.25,0",
    ]
    midnight, rest = datetime(2026, 1, 31), ("36:00:00", "2026-01-31", True, "28001", 41, 0.75, 1)
    for ending, read_day in (".parquet", day), (".xlsx", midnight):  # openpyxl has no plain dates
        apply(kept, new, out=(out := tmp_path / f"out{ending}"))
        assert repr(rows_in(out)[0]) == repr((time(9, 30), read_day, midnight, *rest))


@pytest.mark.parametrize(("sign", "rows"), [("=", 2), (">=", 4), (">", 2), ("<", 2)])
def test_a_filter_on_midnight_meets_a_workbooks_dates(sign, rows, report, tmp_path):
    days = [date(2026, 1, day) for day in (1, 1, 2, 2, 3, 3)]
    frame = pl.DataFrame({"label": [1, 0] * 3, "score": [0.9, 0.1] * 3, "day": days})
    write_table(frame, path := tmp_path / "days.xlsx")
    assert report(path, "--where", f"day{sign}2026-01-02 00:00:00")["models"][0]["n"] == rows


def test_only_a_formula_that_is_needed_must_have_been_calculated(keep, run, tmp_path):
    def workbook(*rows):
        with xlsxwriter.Workbook(tmp_path / "new.xlsx") as book:
            sheet = book.add_worksheet()
            for index, row in enumerate([("id", "bmi", "score"), *rows]):
                sheet.write_row(index, 0, row)
        return tmp_path / "new.xlsx"

    done = run(keep(PLAIN), workbook((1, "=5*5", 0.9), (2, 31, 0.1)))
    assert done.text == "id,bmi,score,decision\n1,,0.9,1\n2,31,0.1,0\n"
    assert "never calculated are left blank, in bmi" in done.out
    assert "cell C3" in run(keep(PLAIN), workbook((1, 25, 0.9), (2, 31, "=1/10"))).err


def test_names_that_are_taken_are_not_confused(keep, run):
    table = "label,probability\nreview,.9\nfine,.1\n"
    kept = keep(table, ReadOptions(positive="review"), rule_out=RuleOut(0.2), recalibration=HALVED)
    done = run(kept, "Decision,probability\nx,.9\ny,.2\n")
    header, first, second = (line.split(",") for line in done.text.splitlines())
    assert header == ["Decision", "probability", "limen_decision", "limen_probability"]
    assert (first[2], second[2]) == ("review", "limen_review")
    assert [float(first[3]), float(second[3])] == pytest.approx([0.75, 1 / 3])
    assert "limen_probability" in done.out


def test_a_class_stays_itself_unless_it_would_run_in_a_spreadsheet(keep, run):
    kept = keep("label,score\n+,.9\n=A1(),.1\n", ReadOptions(positive="+"))
    assert run(kept, "score\n.9\n.1\n").text == "score,decision\n.9,+\n.1,'=A1()\n"
    written = run(kept, "=B1,score\n=A1(),.9\n-ve,.9\n").text
    assert written == "'=B1,score,decision\n'=A1(),.9,+\n-ve,.9,+\n"


def test_a_pandas_frame_comes_back_as_one(keep):
    frame = pd.DataFrame({"score": [0.9, np.nan, 0.1]}, index=pd.Index([7, 7, 3], name="id"))
    found = apply(keep(PLAIN, recalibration=HALVED), frame)
    assert list(frame) == ["score"] and found.index.equals(frame.index)
    assert found["decision"].tolist() == [1, pd.NA, 0]
    assert found["probability"].tolist() == pytest.approx([0.75, np.nan, 0.25], nan_ok=True)


@pytest.mark.parametrize(
    ("yes", "no", "policy", "wanted"),
    [
        ("1.0", "-1.0", {}, [1, None, -1]),
        ("TRUE", "FALSE", {}, [True, None, False]),
        ("yes", "no", {}, ["yes", None, "no"]),
        ("1", "0", {"rule_out": RuleOut(0.05)}, ["1", None, "review"]),
    ],
)
def test_a_decision_has_the_type_of_the_labels(yes, no, policy, wanted, keep, tmp_path):
    kept = keep(f"label,score\n{yes},.9\n{no},.1\n", **policy)
    new = pl.DataFrame({"score": [0.9, None, 0.1]})
    frame = apply(kept, new, out=tmp_path / "out.parquet")
    for decisions in (
        frame["decision"].to_list(),
        pd.read_parquet(tmp_path / "out.parquet", dtype_backend="pyarrow")["decision"],
        apply(kept, new.to_pandas())["decision"].astype(object),
        in_python(as_python(kept), new),
    ):
        assert repr([None if pd.isna(cell) else cell for cell in decisions]) == repr(wanted)
    assert [row["decision"] for row in in_sqlite(as_sql(kept), new)] == wanted
    assert apply(kept, new[1]).schema == apply(kept, new[0]).schema == frame.schema
