"""What `apply` decides, and what it refuses."""

import json
import shutil

import polars as pl
import pytest

from engine import Problem, apply
from engine.analysis.policy import Abstaining, RuleOut
from engine.documents.opening import Request
from engine.sections.exports import all_predictions, write_table
from tests.engine import applying
from tests.engine.applying import HALVED, PLAIN, THREE
from tests.oracle import DATA
from tests.shipping import as_text

keep, run = applying.keep, applying.run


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


def test_a_longer_list_is_refused(keep):
    kept = keep('label,probs\n1,"[.1, .9]"\n0,"[.8, .2]"\n')
    with pytest.raises(Problem, match=r"no class for probs\[2\]"):
        apply(kept, {"probs": [[0.1, 0.2, 0.7]]})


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
