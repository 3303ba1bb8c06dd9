import numpy as np
import polars as pl
import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from engine.analysis.policy import PolicySpec
from engine.codegen.dialects import DIALECTS
from gui.dialogs.files import file_to_write
from gui.files.exporting import TABLES
from gui.panes.shipping import SqlPane
from tests.shipping import as_text, in_python, in_sqlite, rows_in


@pytest.fixture
def apply_to(app, monkeypatch, tmp_path):
    def run(new):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(new), ""))
        monkeypatch.setattr(
            QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "o.csv"), "")
        )
        app.use("Ship", "The decision", "Apply to new rows…")
        return tmp_path / "o.csv"

    return run


def click(app, parent, text):
    app.click(next(one for one in parent.findChildren(QPushButton) if one.text() == text))


def test_the_window_and_all_that_it_hands_over_decide_alike(app, apply_to, answer, saved_as):
    random, flagged, name = np.random.default_rng(0), 'it\'s "bad"', 'my "score"\\'
    frame = pl.DataFrame(
        {"label": random.choice([flagged, "fine"], 200), name: random.random(200).round(1)}
    )
    app.open(saved_as(frame.to_dict()), positive=flagged, scores=(name,))
    app.store.edit(lambda settings: settings.requesting(PolicySpec(0.7, rule_out=0.3)))
    wanted = [flagged if one >= 0.7 else "review" if one >= 0.3 else "fine" for one in frame[name]]
    assert app.analysis.counts.tp + app.analysis.counts.fp == wanted.count(flagged)

    out = apply_to(saved_as(frame.drop("label").with_row_index().to_dict(), "new.csv"))
    assert app.answer == (
        f"Predict {flagged} when {name} ≥ 0.7, and otherwise review the case when {name} ≥ 0.3."
    )
    assert as_text(out)["decision"].to_list() == wanted
    assert f"{wanted.count('review')} rows go to review" in app.notices
    app.use("Ship", "SQL", "Copy")
    assert "Dialect: PostgreSQL" in QApplication.clipboard().text()
    app.pick_at(app.pane("SQL").dialect, list(DIALECTS).index("sqlite"))
    app.use("Ship", "SQL", "Copy")
    assert [row["decision"] for row in in_sqlite(QApplication.clipboard().text(), frame)] == wanted
    assert SqlPane(app.store).dialect.currentText() == "SQLite"
    app.use("Ship", "Python", "Copy")
    assert in_python(QApplication.clipboard().text(), frame) == wanted
    exported = answer(out.with_name("exported.csv"))
    app.use("Report", "The numbers", "Predictions…")
    assert as_text(exported)["decision"].to_list() == wanted


def test_a_doubt_about_new_rows_is_answered_in_place(app, apply_to, saved_as):
    app.open(saved_as("label,score\n1,.9\n0,.1\n"))
    out = apply_to(saved_as("id,score\n1,90\n2,oops\n", "new.csv"))
    click(app, app.dialog, "Skip such rows")
    assert "another scale" in app.notices and not out.exists()
    click(app, app.window, "Apply anyway")
    assert as_text(out)["decision"].to_list() == ["1", None]
    assert "another scale" not in app.notices and "1 row has no score" in app.notices


@pytest.mark.parametrize(
    "given", ["rows", "rows.gz", "rows.csv", "rows.csv.gz", "rows.gz.csv.gz", "rows.csv.csv.gz"]
)
def test_gzipped_csv_gets_its_ending_once(given, app, monkeypatch, tmp_path):
    chosen = str(tmp_path / given), "Gzipped CSV (*.csv.gz)"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: chosen)
    assert file_to_write(app.window, "", "rows", TABLES) == tmp_path / "rows.csv.gz"


@pytest.mark.parametrize(("kind", "ending"), [("Excel", ".xlsx"), ("JSON Lines", ".jsonl")])
def test_the_type_that_is_picked_is_written(kind, ending, app, saved_as, monkeypatch, tmp_path):
    def pick(_parent, _title, _name, filters):
        return str(tmp_path / "rows"), next(name for name in filters.split(";;") if kind in name)

    app.open(saved_as("label,score\n1,0.9\n0,0.1\n"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", pick)
    app.use("Report", "The numbers", "Predictions…")
    assert rows_in(tmp_path / f"rows{ending}") == [(1, 0.9, 1), (0, 0.1, 0)]
