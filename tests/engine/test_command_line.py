import json
import subprocess
import sys

import pytest
from pytest import approx

from engine import analyse, load, summarise
from engine.base.examples import EXAMPLES
from tests.oracle import DATA, ROOT

TWENTY = DATA / "twenty.csv", "--score", "a"


def test_the_text_report_has_the_rule_the_matrix_and_the_metrics(limen):
    lines = [" ".join(line.split()) for line in limen("report", *TWENTY).out.splitlines()]
    assert "Predict 1 when a ≥ 0.5." in lines
    assert "Actual 1 TP 6 FN 2 8" in lines
    assert "ROC AUC 0.818 0.529–0.947" in lines


def test_the_library_gives_what_the_command_line_prints(limen):
    printed = json.loads(limen("report", *TWENTY, "--json").out)
    assert summarise(analyse(load(DATA / "twenty.csv", scores=("a",)))) == printed


def test_a_plain_report_imports_neither_qt_nor_scikit_learn_nor_scipy():
    command = [sys.executable, "-X", "importtime", ROOT / "main.py", "report", *TWENTY]
    imported = subprocess.run(command, capture_output=True, check=True).stderr
    assert b"numpy" in imported
    unused = "PySide6 sklearn scipy docx xlsxwriter fastexcel arff psutil multiprocessing"
    unused += " engine.codegen engine.training.recipes engine.library"
    assert [name for name in unused.split() if f" {name}".encode() in imported] == []


def test_a_negative_threshold_is_not_taken_for_an_option(report):
    assert report(*TWENTY, "--threshold", "-1e-3")["models"][0]["threshold"] == -0.001


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--threshold high", "must be a number"),
        ("--threshold 1 --choose f1", "not both"),
        ("--guarantee 0.95", "needs a rule"),
        ("--choose f1 --guarantee 0.95", "needs a bound"),
        ("--prevalence 5", "between 0 and 1"),
        ("--cost-fp -1", "zero or more"),
        ("--require speed>=1", "not a requirement"),
        ("--data other.csv", ".limen"),
        ("--by nope", "y, a, b"),
        ("--colour", "--help"),
    ],
)
def test_a_request_that_cannot_be_used_gets_one_plain_line(options, cause, refusal):
    [line] = refusal(*TWENTY, *options.split()).splitlines()
    assert cause in line


def test_requirements_decide_the_exit_status(limen):
    assert limen("report", *TWENTY, "--require", "recall>=0.75").status == 0
    failed = limen("report", *TWENTY, "--require", "recall>=0.75", "--require", "fpr<10%")
    assert (failed.status, failed.err) == (1, "a does not meet fpr<10%: fpr is 0.25.\n")
    assert limen("report", DATA / "one-class.csv", "--require", "recall>0").status == 1


def test_the_five_detector_has_the_published_figures(report):
    sgd, forest = report(EXAMPLES[0].path)["models"]
    keys = "tp", "fp", "fn", "tn", "roc_auc", "average_precision"
    assert [sgd[key] for key in keys] == approx(
        [3530, 687, 1891, 53892, 0.9604938554, 0.8100417628], abs=1e-10
    )
    assert [forest[key] for key in keys] == approx(
        [4730, 49, 691, 54530, 0.9983436731, 0.9875763383], abs=1e-10
    )
    at_90 = report(EXAMPLES[0].path, "--score", "sgd", "--choose", "precision>=0.9")
    assert at_90["models"][0]["tp"] == 2602


@pytest.mark.parametrize(
    ("threshold", "precision", "recall"), [(-3000, 6 / 8, 1), (0, 4 / 5, 4 / 6), (2000, 1, 3 / 6)]
)
def test_twelve_digits_in_a_row(threshold, precision, recall, report):
    [model] = report(EXAMPLES[2].path, "--threshold", threshold)["models"]
    assert (model["precision"], model["recall"]) == (precision, recall)


def test_ten_digits(report):
    found = report(EXAMPLES[1].path)
    assert (found["rows"], len(found["classes"])) == (10_000, 10)
    assert found["models"][0]["accuracy"] > 0.9
