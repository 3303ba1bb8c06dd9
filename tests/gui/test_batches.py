"""Checking new batches on the Ship page."""

import re
from functools import partial

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QPushButton, QTabBar

from engine.cli.commands import report
from engine.documents.opening import Request
from engine.documents.revising import with_role
from engine.documents.saving import save
from engine.sections.dataset.accounts import account_for_rows
from gui.pages.tabs import PAGES
from gui.panes.question import Card
from gui.state.state import Batch
from tests.gui.driver import LEFT, PLAIN, cells_of
from tests.gui.truths import assert_shows


def payments(seed, size, drift=0.0):
    """Made-up payments. With `drift`, the model overrates the honest ones from Brazil."""
    random = np.random.default_rng(seed)
    country = random.choice(["US", "GB", "DE", "BR"], size, p=[0.4, 0.25, 0.2, 0.15])
    fraud = random.random(size) < 0.03
    logit = random.normal(-4, 1.1, size) + 3.2 * fraud + drift * ((country == "BR") & ~fraud)
    return pl.DataFrame(
        {
            "country": country,
            "channel": random.choice(["web", "app", "store"], size),
            "amount": random.lognormal(4, 1, size).round(2),
            "score": (1 / (1 + np.exp(-logit))).round(4),
            "is_fraud": fraud.astype(int),
        }
    )


QUARTER, JUNE = payments(0, 9000), payments(2, 3000, drift=2.2)
UNLABELLED = JUNE.drop("is_fraud")


@pytest.fixture
def check(app, monkeypatch, tmp_path):
    """Write tables as files, and check them with a click on the Ship page's button."""

    def run(**tables):
        paths = [tmp_path / f"{name}.csv" for name in tables]
        for path, table in zip(paths, tables.values(), strict=True):
            path.write_text(table if isinstance(table, str) else table.write_csv())
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (map(str, paths), ""))
        app.command("Ship")
        click(app, "Check a batch…")
        return paths

    return run


@pytest.fixture
def quarter(app, tmp_path):
    """A quarter's payments, with the threshold tuned by clicks to flag at most 2%."""
    QUARTER.write_csv(tmp_path / "q1.csv")
    app.open(tmp_path / "q1.csv")
    app.command("Decide")
    form = app.pane("Rule").form
    app.pick(form.objective, "Share flagged at most")
    app.type(form.bound, "2")
    return tmp_path / "q1.csv"


def click(app, text):
    buttons = (button for button in app.window.findChildren(QPushButton) if button.isVisible())
    app.click(next(button for button in buttons if button.text().replace("&", "") == text))


def titles(app):
    return {pane.title.text() for pane in app.panes()}


def flagged(rows, threshold):
    return (rows["score"] >= threshold).mean()


def test_a_decision_is_tuned_shipped_and_checked_without_and_with_labels(
    app, quarter, check, answer, tmp_path
):
    saved = answer(tmp_path / "fraud.limen")
    app.use("Ship", "The decision", "Save the analysis")
    before, cut = app.analysis, app.analysis.threshold
    check(june=UNLABELLED)
    assert saved.exists() and app.analysis is before and not app.store.state.question
    assert app.answer.startswith("june.csv has shifted") and "at most 2% flagged" in app.answer
    assert titles(app) == {"Batch", "Segments that moved", "Scores"}
    [share] = cells_of(app.pane("Batch").tables["Decisions"])
    assert_shows(share["Saved"], flagged(QUARTER, cut))
    assert_shows(share["Batch"], flagged(JUNE, cut))
    [bound] = cells_of(app.pane("Batch").tables["Saved bounds"])
    assert (bound["Batch"], bound["Met"]) == (share["Batch"], "no")
    assert bound["Saved bound"] == "at most 2% flagged"
    assert [row["Score"] for row in cells_of(app.pane("Batch").tables["Scores"])] == ["score"]
    [segment] = cells_of(app.pane("Segments that moved").table)
    assert segment[""] == "Share flagged where country is BR"
    assert_shows(segment["Batch"], flagged(JUNE.filter(country="BR"), cut))

    check(june=JUNE)  # the same file, once its labels have come
    assert len(app.store.state.batches) == 1 and len(titles(app)) == 4
    rows = {row["Metric"]: row for row in cells_of(app.pane("Before and after").table)}
    assert_shows(rows["Precision"]["Batch"], JUNE.filter(pl.col("score") >= cut)["is_fraud"].mean())
    assert rows["Precision"]["Change"].startswith("−") and app.analysis is before


def test_dropped_batches_make_a_line_and_follow_the_threshold(app, quarter, tmp_path):
    months = {"may": payments(1, 3000), "june": UNLABELLED}
    data = QMimeData()
    for name, rows in months.items():
        rows.write_csv(tmp_path / f"{name}.csv")
    data.setUrls([QUrl.fromLocalFile(tmp_path / f"{name}.csv") for name in months])
    app.command("Ship")
    app.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
    app.settle()
    [tabs] = app.pane("Scores").findChildren(QTabBar)
    assert tabs.rect().contains(tabs.tabRect(1)) and not tabs.tabRect(1).isEmpty()
    line = app.pane("Over time").plot
    assert line.chart.bound.value == 0.02
    app.type(app.window.toolbar.threshold, "0.2")
    shares = [flagged(rows, 0.2) for rows in (QUARTER, *months.values())]
    assert line.chart.estimates[:, 0] == pytest.approx(shares) and line.chart.bound is None
    pane = app.pane("Batch")
    app.pick(pane.picker, "may.csv")
    assert app.answer.startswith("may.csv shows no shift")
    assert "Segments that moved" not in titles(app)
    app.click(pane.remove)
    assert app.answer.startswith("june.csv has shifted") and "Over time" not in titles(app)
    app.click(pane.remove)
    assert app.answer == "Predict 1 when score ≥ 0.2."


def test_a_question_about_a_batch_is_answered_by_keyboard(app, quarter, check):
    before = app.analysis
    check(june=UNLABELLED.write_csv() + "US,web,1,oops\n", july=UNLABELLED)
    app.pane("Question").cards[0].setFocus()
    app.press(Qt.Key.Key_Return)
    assert [batch.drifts[0].after.rows for batch in app.store.state.batches] == [3000, 3000]
    assert app.analysis is before and app.store.state.page == "ship"
    assert not app.store.state.question


def test_a_renamed_score_is_picked_in_the_table(app, quarter, check):
    check(june=UNLABELLED.rename({"score": "p"}))
    assert "has no column “score”" in app.pane("Question").text.text()
    app.documents.reread(partial(with_role, "p", "scores"))
    app.settle()
    assert app.answer.startswith("june.csv has shifted")


def test_a_batch_needs_only_the_model_that_shipped(app, check, tmp_path):
    QUARTER.with_columns(old_score=pl.col("score").shuffle(0)).write_csv(tmp_path / "both.csv")
    app.open(tmp_path / "both.csv")
    check(june=UNLABELLED)
    assert app.answer.startswith("june.csv has shifted")
    app.pick(app.window.toolbar.model, "old_score")
    assert app.answer == "old_score scored none of these rows." and titles(app) == {"Batch"}


def test_a_file_that_cannot_be_read_or_a_cancelled_check_changes_nothing(app, quarter, check):
    [path] = check(empty="")
    assert "empty.csv" in app.notices and not app.store.state.batches
    UNLABELLED.write_csv(path)
    app.documents.batches.check(Batch(path))
    QTest.keyClick(app.window, Qt.Key.Key_Escape)
    app.settle()
    assert not app.store.state.batches and app.answer.startswith("Predict")


def test_opening_the_same_columns_without_labels_checks_them(app, quarter, tmp_path):
    UNLABELLED.write_csv(tmp_path / "june.csv")
    app.open(tmp_path / "june.csv")
    assert app.answer.startswith("june.csv has shifted") and not app.store.state.question


@pytest.mark.parametrize("rows", [UNLABELLED, JUNE], ids=["unlabelled", "labelled"])
def test_an_analysis_whose_data_is_gone_checks_batches(app, quarter, check, answer, rows):
    saved, cut = answer(quarter.with_suffix(".limen")), app.analysis.threshold
    app.command("Save analysis")
    app.open()
    quarter.unlink()
    app.open(saved)
    rows.write_csv(answer(quarter.with_name("june.csv")))
    click(app, "Check a batch…")
    assert app.answer.startswith("june.csv has shifted")
    check(july=payments(3, 3000))
    assert app.answer.startswith("july.csv shows no shift")
    assert_shows(cells_of(app.pane("Batch").tables["Decisions"])[0]["Saved"], flagged(QUARTER, cut))
    for page in PAGES:
        app.command(page.title)


def test_the_html_report_draws_both_charts(tmp_path):
    files = {name: str(tmp_path / f"{name}.csv") for name in ("q1", "may", "june")}
    for path, rows in zip(files.values(), (QUARTER, payments(1, 3000), UNLABELLED), strict=True):
        rows.write_csv(path)
    saved, page = str(tmp_path / "a.limen"), tmp_path / "a.html"
    assert report([files["q1"], "--choose", "flagged<=2%", "--save", saved]) == 0
    assert (
        report([saved, "--data", files["may"], "--data", files["june"], "--html", str(page)]) == 0
    )
    scores, line = re.findall("<svg.*?</svg>", page.read_text(), re.DOTALL)[:2]
    assert "3,000 rows of june.csv" in scores
    assert "may.csv" in line and "at most 2% flagged" in line


def test_batches_name_a_saving_as_elsewhere_and_have_no_empty_columns(app, check, saved_as):
    app.open(saved_as(QUARTER[:900].write_csv()))
    app.command("Decide")
    app.pick(app.pane("Rule").conditions.cost_fn, "amount")
    app.click(app.pane("Rule").saving)
    check(may=UNLABELLED[:300], june=UNLABELLED[300:600])
    assert [row["Score"] for row in cells_of(app.pane("Batch").tables["Scores"])] == ["saving"]
    assert "Recall" not in cells_of(app.pane("Batch by batch").table)[0]
    check(july=JUNE[600:900])
    assert "Recall" in cells_of(app.pane("Batch by batch").table)[0]


def other_tasks():
    random = np.random.default_rng(0)
    noise, truth = random.normal(size=(600, 3)), random.integers(0, 3, 600)
    logits = noise + 2 * np.eye(3)[truth]
    shares = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    scores = {f"prob_{name}": shares[:, index] for index, name in enumerate("abc")}
    yield "classes", {"label": np.array(list("abc"))[truth]}, scores
    labels = {f"true_{name}": (truth == index) * 1 for index, name in enumerate("abc")}
    yield "labels", labels | {"true_c": (noise[:, 2] > 0) * 1}, scores
    label = {"label": (truth == 0) * 1}
    yield "hard", label, {"prediction": (logits[:, 0] > 1) * 1}
    yield "raw", label, {"score": np.exp(3 * logits[:, 0])}
    yield "tied", label, {"score": np.full(600, 0.3)}


@pytest.mark.parametrize(
    ("name", "truth", "outputs"), list(other_tasks()), ids=lambda part: str(part)[:7]
)
def test_like_batches_of_any_task_fill_every_pane(app, check, tmp_path, name, truth, outputs):
    rows = pl.DataFrame(truth | outputs)
    rows[:300].write_csv(tmp_path / "old.csv")
    app.open(tmp_path / "old.csv")
    check(first=rows[300:450].drop(*truth), second=rows[450:])
    assert app.answer.startswith("second.csv shows no shift"), app.notices
    for title in ("Over time", "Batch by batch", *["Scores"] * (name != "hard")):
        assert app.pane(title).body.isVisible() and not app.window.grab().isNull()


def test_a_batch_opened_by_itself_leads_to_its_saved_analysis(app, saved_as, monkeypatch, tmp_path):
    saved, june = tmp_path / "fraud.limen", tmp_path / "june.csv"
    save(Request(saved_as(QUARTER.write_csv())).open(), saved)
    UNLABELLED.write_csv(june)
    app.open(june)
    cards = sorted(app.pane("Question").findChildren(Card), key=Card.y)
    assert "no labels" in cards[0].accessibleName()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(saved), ""))
    app.click(cards[0])
    assert app.answer.startswith("june.csv has shifted")


def test_an_open_batch_without_labels_says_so_and_reports_its_drift(app, tmp_path):
    QUARTER.write_csv(old := tmp_path / "quarter.csv")
    UNLABELLED.write_csv(new := tmp_path / "june.csv")
    save(Request(old).open(), saved := tmp_path / "fraud.limen")
    app.documents.open(Request(saved, other_data=new))
    app.settle()
    app.command("Slices")
    assert "have no labels" in app.answer
    app.command("Overview")
    click(app, "See the columns")
    accounts = account_for_rows(app.analysis, app.store.study.of_rows)
    assert app.store.state.page == "data" and [rows for _why, rows in accounts] == [3000, 3000]
    app.command("Report")
    text = app.pane("Report").preview.toPlainText()
    assert "june.csv has shifted" in text and "Confusion matrix" not in text
