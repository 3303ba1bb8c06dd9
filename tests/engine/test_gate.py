"""The gate never exits with 0 for a bad model, nor with 1 for an error."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.cli import commands
from tests.oracle import DATA, ROOT

TWENTY = DATA / "twenty.csv", "--score", "a"
RECALL = "--require", "recall>=0.5"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(**changed):
    """A perfect model on 100 rows of each class. A change is to the first three positives."""
    columns = {
        "id": list(range(200)),
        "label": [1] * 100 + [0] * 100,
        "score": [0.9] * 100 + [0.1] * 100,
        "site": ["north"] * 50 + ["south"] * 100 + ["north"] * 50,
    }
    for name, value in changed.items():
        columns[name] = [value] * 3 + columns.get(name, [1] * 200)[3:]
    return columns


def only(columns, *names, start=0):
    return {name: columns[name][start:] for name in names}


@pytest.fixture(params=["unscored", "weight", "malformed", "ids"])
def three_left_out(request, saved_as):
    if request.param == "unscored":
        return [saved_as(rows(score=None))]
    if request.param == "weight":
        return [saved_as(rows(w=-1)), "--weight", "w", "--skip-bad-rows"]
    if request.param == "malformed":
        return [saved_as(saved_as(rows()).read_text() + "1,1,.1,a,b,c\n" * 3), "--skip-bad-rows"]
    labels = saved_as(only(rows(), "id", "label", "site"), "labels.csv")
    return [saved_as(only(rows(), "id", "score", start=3)), "--labels", labels, "--skip-bad-rows"]


def test_a_class_that_was_left_out_fails_unless_allowed(three_left_out, limen):
    words = "report", *three_left_out, *RECALL
    failed = limen(*words)
    assert failed.status == 1 and "'skipped_rows<=3'" in failed.err
    assert limen(*words, "--require", "skipped_rows<=3").status == 0
    assert limen(*words, "--require", "skipped_rows<=2").status == 1
    assert limen(*words, "--require", "skipped_rows>=1").status == 1
    assert limen("report", *three_left_out).status == 0


def test_only_the_rows_in_force_count(three_left_out, limen, request):
    is_anywhere = "malformed" in request.node.name
    assert limen("report", *three_left_out, *RECALL, "--where", "site=south").status == is_anywhere


def test_one_per_cent_is_let_through_but_not_if_it_weighs_more(saved_as, limen):
    columns = rows(n=500)
    columns["score"][0] = None
    assert limen("report", saved_as(columns), *RECALL, "--score", "score").status == 0
    assert limen("report", saved_as(columns), *RECALL, "--count", "n").status == 1


def test_training_rows_need_no_scores(saved_as, limen):
    columns = rows(score=None) | {"split": ["train"] * 9 + ["test"] * 191}
    assert limen("report", saved_as(columns), *RECALL).status == 0


def test_each_model_answers_for_its_own_rows(saved_as, limen):
    path = saved_as(rows(score=None) | {"whole": rows()["score"]})
    words = "report", path, "--score", "whole", "--score", "score", *RECALL
    for more in (), ("--require", "skipped_rows<=0"):
        failed = limen(*words, *more)
        assert failed.status == 1 and "whole" not in failed.err


def margins(seed, size=400, gap=1.5, share=0.5):
    random = np.random.default_rng(seed)
    labels = (random.random(size) < share).astype(int)
    return labels, random.normal((2 * labels - 1) * gap, 1)


def as_probability(scores):
    return 1 / (1 + np.exp(-scores))


SCALES = {
    "logit": lambda scores: scores,
    "probability": as_probability,
    "percent": lambda scores: 100 * as_probability(scores),
    "shifted": lambda scores: scores + 4,
    "large": lambda scores: scores * 100,
    "small": lambda scores: scores / 100,
}


@pytest.fixture
def batch(saved_as):
    def write(name, scale, drawn):
        return saved_as({"label": drawn[0], "score": SCALES[scale](drawn[1])}, name)

    return write


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("probability", "percent"),
        ("percent", "probability"),
        ("probability", "logit"),
        *(("logit", new) for new in ("probability", "shifted", "large", "small")),
    ],
)
@pytest.mark.parametrize("stores_ranges", [True, False])
def test_another_scale_is_refused(old, new, stores_ranges, batch, report, refusal):
    report(batch("old.csv", old, margins(0)), "--choose", "recall>=0.95", "--save", "g.limen")
    if not stores_ranges:
        forget_ranges()
    words = "g.limen", "--data", batch("new.csv", new, margins(1))
    assert "another scale" in refusal(*words)
    assert report(*words, "--threshold", "3")["models"][0]["threshold"] == 3
    assert report(*words, "--choose", "f1")["models"][0]["rule"] == "f1"


def forget_ranges():
    document = json.loads(Path("g.limen").read_text())
    del document["models"][0]["summary"]
    Path("g.limen").write_text(json.dumps(document))


@pytest.mark.parametrize("scale", ["logit", "probability", "percent"])
def test_an_honest_batch_goes_on_to_the_requirements(scale, batch, report):
    report(batch("old.csv", scale, margins(0)), "--choose", "recall>=0.95", "--save", "g.limen")
    labels, scores = margins(1)
    one_class = margins(2, share=0), margins(2, share=1)
    tiny = (margins(seed, size) for seed in range(3) for size in (1, 3))
    worse = margins(3, gap=0), margins(3, gap=-1.5), (labels, scores / 5)
    for drawn in (*one_class, *tiny, *worse, (labels, scores + 1.5)):
        report("g.limen", "--data", batch("new.csv", scale, drawn))


@pytest.mark.parametrize("stores_ranges", [True, False])
def test_a_file_rewritten_on_another_scale_is_refused(stores_ranges, batch, report, refusal):
    report(batch("old.csv", "probability", margins(0)), "--save", "g.limen")
    if not stores_ranges:
        forget_ranges()
    batch("old.csv", "percent", margins(0))
    assert "another scale" in refusal("g.limen")


def test_format_1_and_test_rows_get_the_scale_check(batch, saved_as, refusal):
    new = saved_as("y,score,fold\n1,90,2\n0,20,2\n")
    assert "another scale" in refusal(DATA / "format-1.limen", "--data", new)
    old, test = batch("old.csv", "probability", margins(0)), batch("t.csv", "percent", margins(1))
    assert "another scale" in refusal(old, "--test", test, "--choose", "f1")


def test_new_labels_are_asked_about_and_both_answers_work(saved_as, report, refusal, limen):
    labels = saved_as(only(rows(), "id", "label"), "last-time.csv")
    report(saved_as(only(rows(), "id", "score")), "--labels", labels, "--save", "g.limen")
    new = saved_as(rows() | {"label": rows()["label"][::-1]}, "new.csv")
    words = "g.limen", "--data", new
    assert "--label label" in refusal(*words) and "--labels " in refusal(*words)
    old = report(*words, "--labels", labels, "--html", "r.html")
    assert old["models"][0]["recall"] == 1 and "last-time.csv" in old["notes"][0]
    assert "last-time.csv" in Path("r.html").read_text("utf-8")
    assert "last-time.csv" in limen("report", "g.limen", "--data", "table.csv").out
    saved_as(new.read_text())
    assert "--label label" in refusal("g.limen")
    labels.unlink()
    own = report(*words, "--label", "label")
    assert own["models"][0]["recall"] == 0 and "last-time.csv" not in str(own["notes"])


@pytest.mark.parametrize(
    "bound", ["brier<=5", "ece<=1", "recall>=0", "roc_auc<=1", "fpr<=5", "mcc>=-1", "fn>=0"]
)
def test_a_bound_that_cannot_fail_is_refused(bound, refusal):
    assert "cannot fail" in refusal(*TWENTY, "--require", bound)


@pytest.mark.parametrize("bound", ["recall>=90", "fpr<0", "roc_auc>1"])
def test_a_bound_that_cannot_be_met_is_refused(bound, refusal):
    assert "cannot be met" in refusal(*TWENTY, "--require", bound)


def test_every_slice_that_defines_a_figure_must_meet_its_bound(saved_as, limen, refusal):
    columns = rows(score=0.1)
    columns["site"][-5:] = ["no positives"] * 5
    each = "report", saved_as(columns), "--by", "site", "--require-each"
    failed = limen(*each, "recall>=0.95")
    assert failed.status == 1 and "“north”" in failed.err and len(failed.err.splitlines()) == 1
    assert limen(*each, "recall>=0.9").status == 0
    failed = limen(*each, "recall>=0.9", "--where", "label=0")
    assert failed.status == 1 and "every slice" in failed.err
    assert "cannot fail" in refusal(*each[1:], "recall>=0")
    assert "--by" in refusal(each[1], "--require-each", "recall>=0.9")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs a device that is always full")
@pytest.mark.parametrize(
    "redirection", [">/dev/full", ">&-", ">/dev/full 2>/dev/full", "1</dev/null"]
)
def test_a_report_that_cannot_be_printed_exits_with_2(redirection):
    command = sys.executable, ROOT / "main.py", "report", *TWENTY, "--require", "recall>=1"
    shell = ["sh", "-c", f'"$@" {redirection}', "sh", *map(os.fspath, command)]
    done = subprocess.run(shell, capture_output=True, check=False)
    assert done.returncode == 2 and len(done.stderr.splitlines()) <= 1


@pytest.mark.parametrize("kind", [KeyError, BaseException])
def test_an_unexpected_error_exits_with_2(kind, monkeypatch, refusal):
    def fail(*_arguments):
        raise kind("lost")

    monkeypatch.setattr(commands, "Report", fail)
    assert "unexpected error" in refusal(*TWENTY)
