"""What a script does with an analysis: read it, draw it, save it and ship it."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from html.parser import HTMLParser
from xml.etree import ElementTree

import docx
import duckdb
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from nbclient import NotebookClient
from PIL import Image
from pytest import approx
from scipy.stats import binomtest
from sklearn.metrics import f1_score, recall_score, roc_auc_score

import engine as limen
from engine import Conditions, Problem, analyse, apply, as_python, as_sql, check_batch
from tests.oracle import ROOT

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(0, 2, 200)
A, B = ((RANDOM.random(200) + lead * LABELS) / (1 + lead) for lead in (0.3, 0.6))
AMOUNTS = RANDOM.integers(1, 90, 200)
FRAME = pl.DataFrame({"label": LABELS, "a": A, "b": B, "amount": AMOUNTS})
CLASSES, SHARES = RANDOM.choice(["cat", "dog", "owl"], 200), RANDOM.dirichlet([1, 1, 1], 200)
TOP = np.array(["cat", "dog", "owl"])[SHARES.argmax(1)]
FLAGS, CHANCES = RANDOM.integers(0, 2, (200, 3)), RANDOM.random((200, 3))
TASKS = {"two": (LABELS, A), "many": (CLASSES, SHARES), "several": (FLAGS, CHANCES)}
KINDS = {
    "pandas": (lambda frame: frame.to_pandas(), pd.DataFrame),
    "Polars": (lambda frame: frame, pl.DataFrame),
    "lazy": (lambda frame: frame.lazy(), pl.DataFrame),
    "Arrow": (lambda frame: pa.table(frame.to_dict(as_series=False)), pa.Table),
    "DuckDB": (lambda frame: duckdb.from_arrow(frame.to_arrow()), pl.DataFrame),
}


def row_of(metrics, metric, **keys):
    overall = [] if "label" in keys else [pl.col("label").is_null()]
    return metrics.filter(*overall, metric=metric, **keys).row(
        by_predicate=pl.lit(True), named=True
    )


def test_metrics_have_every_model_until_one_is_chosen():
    analysis = analyse(FRAME, ["a", "b"], threshold=0.4)
    for name, scores in {"a": A, "b": B}.items():
        area, recall = (
            row_of(analysis.metrics(), key, model=name) for key in ("roc_auc", "recall")
        )
        wilson = binomtest(int((scores[LABELS == 1] >= 0.4).sum()), int(LABELS.sum()))
        assert area["value"] == approx(roc_auc_score(LABELS, scores))
        assert recall["value"] == approx(wilson.statistic)
        assert (recall["low"], recall["high"]) == approx(wilson.proportion_ci(method="wilson"))
    assert set(analysis.of_model("b").metrics()["model"]) == {"b"}


def test_metrics_have_each_class_and_label():
    metrics = analyse(CLASSES, SHARES).metrics()
    assert row_of(metrics, "macro_f1")["value"] == approx(f1_score(CLASSES, TOP, average="macro"))
    assert row_of(metrics, "recall", label="owl")["value"] == approx(
        np.mean(TOP[CLASSES == "owl"] == "owl")
    )
    metrics = analyse(FLAGS, CHANCES, class_order=["x", "y", "z"]).metrics()
    recalls = recall_score(FLAGS, CHANCES >= 0.5, average=None)
    assert row_of(metrics, "macro_recall")["value"] == approx(recalls.mean())
    assert row_of(metrics, "recall", label="y")["value"] == approx(recalls[1])


def test_a_frame_of_scores_is_read_by_its_columns_names():
    assert [model.name for model in analyse(LABELS, FRAME["a", "b"]).each_model()] == ["a", "b"]
    shuffled = pd.DataFrame(SHARES, columns=["cat", "dog", "owl"])[["owl", "cat", "dog"]]
    for scores in shuffled, pd.DataFrame(SHARES), pl.DataFrame(SHARES):
        assert analyse(CLASSES, scores).confusion.accuracy == approx(np.mean(TOP == CLASSES))


@pytest.mark.parametrize("task", TASKS)
def test_every_plot_that_is_offered_is_drawn(task, tmp_path):
    analysis = analyse(*TASKS[task])
    with pytest.raises(Problem, match="no plot “rock”") as raised:
        analysis.plot("rock")
    names = str(raised.value).partition("only ")[2].partition(".")[0].split(", ")
    drawings = {analysis.plot(name)._repr_svg_() for name in names}
    assert len(drawings) == len(names) > 1
    analysis.plot().save(tmp_path / "plot.svg")
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")
    with pytest.raises(Problem, match=r"\.svg"):
        analysis.plot().save(tmp_path / "plot.csv")


def test_a_plot_shows_the_models_own_numbers():
    analysis = analyse(FRAME, ["a", "b"])
    areas = [f"{roc_auc_score(LABELS, scores):.3f}" for scores in (A, B)]
    assert [area in analysis.plot("roc").svg for area in areas] == [True, True]
    assert [area in analysis.of_model(1).plot("roc").svg for area in areas] == [False, True]
    cells = [
        f">{np.sum((truth == LABELS) & ((A >= 0.5) == flag))}<"
        for truth in (0, 1)
        for flag in (0, 1)
    ]
    assert all(cell in analysis.plot("confusion").svg for cell in cells)


@pytest.mark.parametrize("make", [analyse, limen.evaluate])
@pytest.mark.parametrize("task", ["many", "several"])
def test_arrays_are_saved_and_opened(task, make, tmp_path):
    extra = {"weights": AMOUNTS / 7} if make is limen.evaluate else {}
    analysis = make(*TASKS[task], **extra)
    analysis.of_label(analysis.dataset.classes[1]).save(tmp_path / "a.limen")
    opened = limen.open(tmp_path / "a.limen")
    assert opened.metrics().equals(analysis.metrics())
    new = TASKS[task][1]
    assert apply(analysis, new).equals(apply(tmp_path / "a.limen", new))


def test_saving_a_frame_says_where_its_rows_go_and_copies_them_once(tmp_path, caplog):
    path, copy = tmp_path / "a.limen", tmp_path / "a.predictions.parquet"
    for threshold in (0.3, 0.4):
        analyse(FRAME, "a", threshold=threshold).save(path)
    assert str(copy) in caplog.text and {*tmp_path.iterdir()} == {path, copy}
    assert limen.open(path).threshold == 0.4
    analyse(FRAME.head(90), "a").save(path)
    assert pl.read_parquet(copy).equals(FRAME) and len(limen.open(path).dataset) == 90


PEOPLE = FRAME.with_columns(
    id=pl.format("case-{}", pl.int_range(200)),
    site=pl.format("site {}", pl.int_range(200) % 3),
    day=(pl.date(2026, 1, 1) + pl.duration(days=pl.int_range(200))).cast(pl.String),
    email=pl.format("secret{}@example.org", pl.int_range(200)),
    agent=pl.format("secret{}@example.org", pl.int_range(200) % 4),
    customer_name=pl.format("Secret{}", pl.int_range(200)),
    iban=pl.format("ES-secret-{}", pl.int_range(200)),
    note=pl.format("a secret about number {}", pl.int_range(200)),
)


@pytest.mark.parametrize(
    ("asked", "kept"),
    [
        ({}, []),
        ({"by": "note"}, ["note"]),
        ({"where": "iban!=ES-secret-3", "choose": "f1"}, ["iban"]),
        ({"features": ("email",)}, ["email"]),
    ],
)
def test_a_frames_unused_text_and_people_are_not_saved(asked, kept, tmp_path, caplog):
    analysis = analyse(PEOPLE, "a", **asked)
    analysis.save(path := tmp_path / "a.limen")
    copy = pl.read_parquet(tmp_path / "a.predictions.parquet")
    assert copy.equals(PEOPLE.select(*FRAME.columns, "id", "site", "day", *kept))
    assert "example.org" not in path.read_text() and "customer_name" in caplog.text
    assert limen.open(path).metrics().equals(analysis.metrics())


def test_models_that_only_text_pairs_stay_paired_without_it(tmp_path):
    a, b = (PEOPLE.select("label", "note", score=name, model=pl.lit(name)) for name in "ab")
    analysis = analyse(pl.concat([a, b.reverse()]))
    analysis.save(path := tmp_path / "a.limen")
    assert "secret" not in pl.read_parquet(tmp_path / "a.predictions.parquet").write_csv()
    assert len(analysis.dataset) == 200
    assert (
        limen.summarise(limen.open(path))["comparisons"] == limen.summarise(analysis)["comparisons"]
    )


def test_a_file_is_referred_to_and_never_written(tmp_path, caplog):
    FRAME.write_json(data := tmp_path / "rows.json")
    analysis = analyse(data, "a")
    analysis.save(path := tmp_path / "a.limen")
    assert not caplog.text and {*tmp_path.iterdir()} == {data, path}
    for write, words in (analysis.save, "must end in"), (analysis.report, "never written"):
        with pytest.raises(Problem, match=words):
            write(data)
    with pytest.raises(Problem, match=r"limen\.open"):
        limen.load(path)
    with pytest.raises(Problem, match=r"limen\.load"):
        limen.open(data)
    analyse(limen.open(path).dataset, threshold=0.2).save(path)
    data.unlink()
    analysis.save(tmp_path / "b.limen")
    assert limen.open(tmp_path / "b.limen").counts == analysis.counts


def test_a_report_goes_by_its_ending(tmp_path):
    analysis = analyse(LABELS, A)
    for ending in ("html", "json", "txt"):
        analysis.report(tmp_path / f"a.{ending}")
        assert f"{roc_auc_score(LABELS, A):.3f}"[:4] in (tmp_path / f"a.{ending}").read_text(
            "utf-8"
        )
    assert json.loads((tmp_path / "a.json").read_bytes()) == limen.summarise(analysis)
    assert "<svg" in (tmp_path / "a.html").read_text("utf-8")
    with pytest.raises(Problem, match=r"\.html, "):
        analysis.report(tmp_path / "a.csv")


def test_a_script_writes_a_paper_and_a_picture(tmp_path):
    analysis = analyse(LABELS, A)
    analysis.report(tmp_path / "a.docx")
    cells = docx.Document(tmp_path / "a.docx").element.xml
    assert f"{roc_auc_score(LABELS, A):.3f}" in cells
    analysis.plot("roc").save(tmp_path / "roc.png")
    with Image.open(tmp_path / "roc.png") as image:
        assert (
            image.format == "PNG" and image.width > 1200 and image.convert("L").getextrema()[0] < 80
        )


def test_a_notebook_gets_one_sandboxed_frame_and_a_terminal_a_few_lines():
    analysis, tags = analyse(LABELS, {'"><b>x': A}, threshold=0.4), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(analysis._repr_html_())
    [(tag, attributes)] = tags
    assert (tag, attributes["sandbox"]) == ("iframe", "allow-scripts")
    assert "<svg" in attributes["srcdoc"] and "<b>x" not in attributes["srcdoc"]
    assert repr(analysis) == 'Analysis of data: 200 rows\n  Predict 1 when "><b>x ≥ 0.4.'
    assert repr(analysis.dataset) == '<Dataset data: 200 rows; classes 0, 1; models "><b>x>'


def test_one_of_several_models_ships_only_once_it_is_chosen():
    analysis = analyse(FRAME, ["a", "b"], threshold=0.4)
    for ship in (as_sql, as_python, lambda analysis: apply(analysis, FRAME)):
        with pytest.raises(Problem, match=r"several models.*model="):
            ship(analysis)
    for decided in (
        apply(analysis, FRAME, model="b"),
        apply(analysis.of_model("b").of_label("1"), FRAME),
        apply(analysis.each_model()[1], FRAME),
        apply(analysis.of_model("a"), FRAME, model="b"),
    ):
        assert decided["decision"].to_list() == (B >= 0.4).tolist()


def test_a_saving_ships_since_it_was_asked_for(tmp_path):
    analysis = analyse(
        FRAME, "a", conditions=Conditions(cost_fp=20, cost_fn="amount"), rank_by="saving"
    )
    analysis.save(path := tmp_path / "a.limen")
    wanted = (A * AMOUNTS - (1 - A) * 20 >= 0).tolist()
    for shipped, model in (analysis, None), (limen.open(path), None), (path, "saving"):
        assert apply(shipped, FRAME, model=model)["decision"].to_list() == wanted
    assert check_batch(analysis, FRAME)["models"][0]["flagged_share"] == approx(np.mean(wanted))


def test_a_combination_ships_by_its_name(tmp_path):
    analysis = analyse(FRAME, ["a", "b"], combine=["a", "b"], choose="youden")
    analysis.save(path := tmp_path / "a.limen")
    with pytest.raises(Problem, match="several models"):
        as_sql(analysis)
    query = as_sql(analysis.of_model("combined"), dialect="sqlite")
    assert query == as_sql(path, model="combined", dialect="sqlite")
    with closing(sqlite3.connect(":memory:")) as database:
        FRAME.to_pandas().to_sql("predictions", database, index=False)
        decisions = [row[-1] for row in database.execute(query)]
    assert decisions == apply(limen.open(path), FRAME, model="combined")["decision"].to_list()
    assert np.mean(decisions == LABELS) > 0.7


def test_a_batch_is_checked_as_by_the_saved_file(tmp_path):
    analysis, batch = analyse(FRAME, "a", threshold=0.4), {"a": A**3}
    analysis.save(path := tmp_path / "a.limen")
    [model] = check_batch(analysis, batch)["models"]
    assert [model] == check_batch(path, batch)["models"]
    assert model["drift"]["shifted"] and model["flagged_share"] == approx(np.mean(A**3 >= 0.4))
    for use in (check_batch, apply):
        with pytest.raises(Problem, match="scale"):
            use(analysis, {"a": A * 100})


@pytest.mark.parametrize("kind", KINDS)
def test_any_frame_is_taken(kind):
    convert, returned = KINDS[kind]
    frame = FRAME.with_columns(site=pl.Series(CLASSES))
    analysis = analyse(convert(frame), "a", threshold=0.4)
    assert analysis.ranking.roc_auc == approx(roc_auc_score(LABELS, A))
    decided = apply(analysis, new := convert(frame))
    assert type(decided) is returned and np.array_equal(decided["decision"], A >= 0.4)
    assert kind != "Arrow" or decided.drop_columns("decision").equals(new)
    assert check_batch(analysis, new)["models"][0]["tp"] == analysis.counts.tp


def test_the_package_needs_neither_qt_nor_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = sys.modules["PySide6"] = None
import limen, pandas
frame = pandas.DataFrame({"label": ["no", "yes"], "score": [0.2, 0.8], "note": [1, "a"]})
analysis = limen.analyse(frame.astype({"label": "category"}))
assert analysis._repr_html_() and len(analysis.metrics()) and "open" in dir(limen)
from limen import *
assert open is not limen.open and evaluate is limen.engine.evaluate
print(*apply(analysis, frame)["decision"])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("no yes\n", "")


def test_the_example_notebook_runs_in_a_kernel(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    notebook = nbformat.read(ROOT / "docs/example.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    assert any("image/svg+xml" in data for data in shown)
    assert any(data.get("text/html", "").startswith("<iframe") for data in shown)
    saved = limen.open(tmp_path / "fraud.limen")
    assert shown[-1]["text/plain"] == "{'boosting': True, 'logistic': True}"
    assert saved.subset.split == "test" and "<svg" in (tmp_path / "fraud.html").read_text("utf-8")
