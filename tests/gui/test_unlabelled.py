"""Rows with no label in the window: the question, the answer on Data, and the example."""

import polars as pl
from pytest import approx

from engine.base.examples import JUDGED
from gui.pages.answer import Answer
from tests.engine.test_unlabelled import REVIEWED, SIZE, table
from tests.gui.data_page import answer_with, readings, set_cell


def test_the_question_is_answered_by_a_click_and_the_answer_can_be_changed(app, saved_as):
    app.open(saved_as(table(REVIEWED).write_csv()))
    assert [preview.split()[0] for preview in readings(app).values()] == [
        f"{SIZE:,}",
        f"{REVIEWED.sum():,}",
    ]
    answer_with(app, "Chosen by score")
    assert app.analysis.counts.total == approx(SIZE) and app.analysis.counts.recall < 0.7
    assert f"from {REVIEWED.sum():,} labels" in app.window.chips.estimated.text()
    assert len(app.pane("Scores").plot.chart.unlabelled) == SIZE - REVIEWED.sum()
    set_cell(app, "Outcome", "(blank)", "Counts as", "Judge only the labelled rows")
    assert app.analysis.counts.total == REVIEWED.sum() and not app.window.chips.estimated.text()


def test_the_judged_example_leads_with_the_true_rate(app):
    app.command(JUDGED.title)
    rows = pl.read_csv(JUDGED.path)
    by_verdict = rows.group_by("judge").agg(pl.len() * (pl.col("label") == "pass").mean())
    rate = by_verdict["len"].sum() / rows.height
    assert app.panes(Answer)[0].text.startswith(f"The true share of “pass” is {rate:.1%} (")
