import json
import shutil
from dataclasses import replace
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from engine import Problem, apply, as_python, as_sql
from engine.analysis.policy import Abstaining, Recalibration, RuleOut
from engine.documents.opening import Request
from engine.documents.saving import save
from engine.metrics.calibrators import Calibrator
from engine.metrics.scales import ScoreScale
from engine.reading.options import ReadOptions
from engine.sections.exports import all_predictions, write_table
from tests.oracle import DATA
from tests.shipping import as_text, in_python, in_sqlite, rows_in

PLAIN = "label,score\n1,.9\n0,.1\n1,.6\n0,.4\n"
THREE = "label,p_a,p_b,p_c\na,.6,.3,.1\nb,.2,.7,.1\nc,.1,.2,.7\n"
HALVED = Recalibration("platt", Calibrator(ScoreScale.PROBABILITY, 0.5))


@pytest.fixture
def keep(saved_as, tmp_path):
    """Saves an analysis with those parts of a policy, and deletes its data."""

    def run(table, choices=None, abstaining=None, **policy):
        data = saved_as(table, "old.csv")
        document = Request(data, choices or ReadOptions()).open()
        analysis = document.analysis
        if abstaining:
            analysis = analysis.adopt(analysis.settings.with_abstention(abstaining.least))
        elif policy:
            analysis = analysis.with_policy(replace(analysis.policy, **policy))
        save(replace(document, analysis=analysis), tmp_path / "a.limen")
        data.unlink()
        return tmp_path / "a.limen"

    return run


@pytest.fixture
def run(limen, saved_as, tmp_path):
    def applied(kept, new, *words):
        out = tmp_path / "out.csv"
        out.unlink(missing_ok=True)
        new = saved_as(new, "new.csv") if isinstance(new, str) else new
        done = limen("apply", kept, new, "--out", out, *words)
        assert out.exists() == (done.status == 0) and done.status in (0, 2)
        done.text = out.read_text(encoding="utf-8") if out.exists() else None
        return done

    return applied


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


@pytest.mark.parametrize(
    "words",
    [
        *(f"{name}.csv" for name in ("weka", "column-order", "int-float", "list-cells", "nan")),
        *(f"{name}.csv" for name in ("confidence", "excel-spanish", "h2o", "percent", "infinite")),
        *(f"{name}.csv" for name in ("tensor-cells", "hard-as-score", "one-class")),
        "event-level.csv --positive 0",
        "lower-is-sick.csv --lower-is-positive --threshold 30",
        "submission.csv --labels solution.csv",
    ],
)
def test_the_decisions_add_up_to_the_reports_matrix(words, report, tmp_path, monkeypatch):
    monkeypatch.chdir(DATA)
    found = report(*words.split(), "--save", tmp_path / "a.limen")
    for model in found["models"]:
        decided = apply(tmp_path / "a.limen", words.split()[0], model=model["name"])
        decisions = decided["decision"].cast(pl.String)
        assert decisions.count() == model["n"]
        if "tp" in model:
            assert (decisions == found["positive"]).sum() == model["tp"] + model["fp"]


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


def test_a_longer_list_is_refused(keep):
    kept = keep('label,probs\n1,"[.1, .9]"\n0,"[.8, .2]"\n')
    with pytest.raises(Problem, match=r"no class for probs\[2\]"):
        apply(kept, {"probs": [[0.1, 0.2, 0.7]]})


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


@pytest.mark.parametrize(
    ("table", "policy", "new"),
    [
        (PLAIN, {}, "score\n90\n"),
        (PLAIN, {}, "score\n-2\n.3\n"),
        (THREE, {"abstaining": Abstaining(0.65)}, "p_a,p_b,p_c\n60,30,10\n"),
        ("label,logit_0,logit_1\n1,-2,3\n0,1,-1\n", {}, "logit_0,logit_1\n.2,.8\n"),
    ],
)
def test_another_scale_is_refused_unless_it_is_trusted(table, policy, new, keep, run):
    kept = keep(table, **policy)
    assert "--trust-scale" in run(kept, new).err
    assert run(kept, new, "--trust-scale").status == 0


def test_the_gate_minds_the_scale_of_a_least_confidence(keep, saved_as, refusal, report):
    percent = saved_as("label,p_a,p_b,p_c\na,60,30,10\nb,20,70,10\nc,10,20,70\n")
    assert "another scale" in refusal(keep(THREE, abstaining=Abstaining(0.65)), "--data", percent)
    assert report(keep(THREE), "--data", percent)["rows"] == 3


def test_a_new_threshold_does_not_carry_a_calibrator_to_another_scale(keep, saved_as, report):
    kept, again = keep(PLAIN, recalibration=HALVED), saved_as("", "b.limen")
    percent = saved_as("label,score\n1,90\n0,10\n")
    found = report(kept, "--data", percent, "--threshold", "50", "--save", again)
    assert "not used" in found["notes"][0]
    assert "probability" not in apply(again, percent)


@pytest.mark.parametrize(
    ("table", "new", "option", "wanted"),
    [
        (PLAIN, "id,p\n1,.9\n", "--score p", "id,p,decision\n1,.9,1\n"),
        (
            PLAIN,
            "id,score\n1,.9\n2,oops\n",
            "--skip-bad-rows",
            "id,score,decision\n1,.9,1\n2,oops,\n",
        ),
        (
            PLAIN,
            "id,score\n1,.9\n2,.1,3\n3,.1\n",
            "--skip-bad-rows",
            "id,score,decision\n1,.9,1\n3,.1,0\n",
        ),
        (
            "label,pred\ncat,dog\ndog,dog\nowl,cat\n",
            "id,pred\n1,Owl\n2,emu\n",
            "--skip-bad-rows",
            "id,pred,decision\n1,Owl,owl\n2,emu,\n",
        ),
        (
            "label,a_score,b_score\n1,.9,.8\n0,.1,.2\n",
            "b_score\n.9\n",
            "--model b_score",
            "b_score,decision\n.9,1\n",
        ),
    ],
)
def test_a_refusal_names_the_option_that_answers_it(table, new, option, wanted, keep, run):
    kept = keep(table)
    assert option.split()[0] in run(kept, new).err
    assert run(kept, new, *option.split()).text == wanted


def test_a_model_from_an_added_file_reads_its_own_column(saved_as, report, run, tmp_path):
    other = saved_as("score\n.2\n.3\n.7\n.1\n", "svm.csv")
    report(saved_as(PLAIN), "--add", other, "--threshold", "0.25", "--save", tmp_path / "a.limen")
    assert run(tmp_path / "a.limen", "score\n.3\n", "--model", "svm").text.endswith(".3,1\n")


def test_no_input_is_written_to(saved_as, report, limen, tmp_path):
    old, new = saved_as(PLAIN), saved_as("score\n.9\n", "new.csv")
    report(old, "--save", tmp_path / "a.limen")
    for path in (old, new, tmp_path / "a.limen"):
        before = path.read_bytes()
        assert "never written to" in limen("apply", tmp_path / "a.limen", new, "--out", path).err
        assert path.read_bytes() == before


@pytest.mark.parametrize(
    "words",
    ["", "new.csv", "--out o.csv", "--sql --python", "new.csv --sql", "--python --backticks"],
)
def test_half_a_command_is_refused(words, keep, limen):
    done = limen("apply", keep(PLAIN), *words.split())
    assert (done.status, done.out) == (2, "") and "--help" in done.err


def test_a_format_1_file_leans_on_its_data(run, tmp_path):
    study = shutil.copytree(DATA, tmp_path / "study")
    kept = study / "format-1.limen"
    document = json.loads(kept.read_text())
    [column] = document["columns"]["scores"]
    assert run(kept, f"{column}\n.7\n.69\n").text == f"{column},decision\n.7,1\n.69,0\n"
    (study / document["data"]["path"]).unlink()
    assert "save it again" in run(kept, f"{column}\n.7\n").err


@pytest.mark.parametrize(
    "change", [{"scores": []}, {"scored": ["7"]}, {"conversion": "softmax"}, {"stack": [{}]}]
)
def test_columns_edited_by_hand_are_checked(change, keep, run):
    kept = keep(PLAIN)
    document = json.loads(kept.read_text())
    document["models"][0]["source"] |= change
    kept.write_text(json.dumps(document))
    assert "damaged" in run(kept, "score\n.9\n").err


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


def test_the_summary_counts_the_review_among_many_classes(keep, run):
    header = ",".join(f"p_c{index}" for index in range(20))
    rows = [",".join(".81" if at == top else ".01" for at in range(20)) for top in range(20)]
    table = f"label,{header}\n" + "".join(f"c{top},{row}\n" for top, row in enumerate(rows))
    kept, unsure = keep(table, abstaining=Abstaining(0.5)), ",".join([".05"] * 20)
    assert "3 rows go to review" in run(kept, "\n".join([header, *rows, *[unsure] * 3])).out
    assert "0 rows go to review" in run(kept, "\n".join([header, *rows])).out


def test_exported_predictions_carry_the_decision_and_open_again(keep, saved_as, report, tmp_path):
    kept = keep(PLAIN, rule_out=RuleOut(0.3), recalibration=HALVED)
    data, out = saved_as(PLAIN + ",.8\n"), tmp_path / "out.csv"
    document = Request(kept, other_data=data).open()
    write_table(all_predictions(document.analysis, document.study.source_of(0)), out)
    assert as_text(out)["decision"].to_list() == ["1", "0", "1", "review", "1"]
    assert report(out)["models"][0] == report(data)["models"][0]


def test_an_exported_decision_is_not_taken_for_a_score(report, tmp_path):
    document = Request(DATA / "int-float.csv").open()
    write_table(
        all_predictions(document.analysis, document.study.source_of(0)), tmp_path / "out.csv"
    )
    assert report(tmp_path / "out.csv")["models"] == report(DATA / "int-float.csv")["models"]


def test_a_star_stands_for_each_class_among_renamed_scores(keep, run):
    done = run(keep(THREE), "q_c,q_a,q_b\n.7,.1,.2\n.1,.6,.3\n", "--score", "q_*")
    assert pl.read_csv(done.text.encode())["decision"].to_list() == ["c", "a"]
