"""The Data page: roles, the outcome's values, the models, and where the rows went."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.metrics import roc_auc_score

from engine.decisions.rules import Rule
from engine.documents.typed_counts import counts_table
from engine.metrics.counts import Counts
from tests.engine.test_label_reading import LABELS, P, Y, columns
from tests.gui.data_page import (
    FOUR,
    give_role,
    ledger,
    open_menu,
    pane,
    readings,
    roles,
    rows_of,
    sentence,
    set_cell,
    texts_of,
)

MARKERS = "y,crp,albumin,age\n1,90,20,7\n0,10,40,5\n1,60,30,3\n0,20,45,9\n"
GRADES = "grade,score\n" + "mild,.2\nmild,.6\nsevere,.9\nsevere,.5\nmoderate,.7\n,.1\n"
PETS = "label,prob_cat,prob_dog,prob_owl\ncat,.6,.3,.1\ndog,.2,.7,.1\nowl,.1,.2,.7\ncat,.3,.5,.2\n"
TAGS = pl.DataFrame(columns("true_*", Y) | columns("prob_*", P)).write_csv()


def test_typed_counts_are_called_cases(app):
    app.documents.open_counts(Counts(17, 4, 1, 20))
    app.settle()
    assert " · 42 cases · " in app.window.toolbar.summary.text


def test_a_role_changes_at_once_and_is_undone_with_the_edits_around_it(app, saved_as):
    app.open(saved_as(MARKERS), scores=("crp",))
    app.type(app.window.toolbar.threshold, "70")
    give_role(app, "albumin", "Score")
    set_cell(app, "Models", "albumin", "Positive if", "Lower")

    def shown():
        return [(model.name, model.ranking.operator) for model in app.analysis.each_model()]

    steps = [[("crp", "≥")], [("crp", "≥"), ("albumin", "≥")], [("crp", "≥"), ("albumin", "≤")]]
    assert shown() == steps[2] and app.analysis.of_model(1).ranking.roc_auc == 1
    for command, step in (
        ("Undo", 1),
        ("Undo", 0),
        ("Redo", 1),
        ("Redo", 2),
        ("Undo", 1),
        ("Undo", 0),
    ):
        app.command(command)
        assert (shown(), app.analysis.threshold) == (steps[step], 70)
    assert roles(app)["albumin"] != "Score"
    app.command("Undo")
    assert app.analysis.threshold != 70 and not app.store.can_undo


def test_a_new_marker_leaves_the_others_their_directions_and_rules(app, saved_as):
    app.open(saved_as(MARKERS), scores=("crp", "albumin"))
    app.store.edit(lambda settings: settings.with_rule(Rule("youden")))
    set_cell(app, "Models", "albumin", "Positive if", "Lower")
    give_role(app, "age", "Score")
    assert [model.ranking.operator for model in app.analysis.each_model()] == ["≥", "≤", "≥"]
    assert app.analysis.policy.rule == Rule("youden")
    give_role(app, "crp", "Other")
    assert app.analysis.evaluation.model_names == ["albumin", "age"]


def test_a_change_that_raises_a_question_is_undone_too(app, saved_as):
    app.open(saved_as("label,score,site\n1,.9,n\n0,.6,s\n1,.5,s\n0,.1,n\n"))
    before = app.analysis
    give_role(app, "site", "Truth")
    assert list(readings(app)) == ["n is positive", "s is positive"]
    app.command("Undo")
    assert roles(app)["label"] == "Truth" and app.analysis is before


def test_two_quick_changes_both_hold(app, saved_as):
    app.open(saved_as(MARKERS), scores=("crp",))
    pane(app, "Table")
    for column in (2, 3):
        cell = app.pane("Table").table.rows.table.rows[0][column]
        next(option for option in cell.options() if option.text.startswith("Score")).choose()
    app.settle()
    assert app.analysis.evaluation.model_names == ["crp", "albumin", "age"]


def test_a_change_that_cannot_be_read_says_why_and_keeps_the_analysis(app, saved_as):
    app.open(saved_as(MARKERS), scores=("crp",))
    before = app.analysis
    set_cell(app, "Models", "crp", "Scale", "Probability")
    assert "outside that scale" in app.notices and app.analysis is before
    assert rows_of(app, "Models") == [("crp", "Higher", "Raw score")]


def test_a_scale_is_for_its_model_and_moves_only_a_default_threshold(app, saved_as):
    app.open(saved_as("label,a,b\n1,91,7\n0,42,5\n1,35,6\n0,8,1\n"), scores=("a", "b"))
    assert app.analysis.threshold == 38.5
    set_cell(app, "Models", "a", "Scale", "Percentage")
    assert [model.scale for model in app.analysis.dataset.models] == ["percent", "raw"]
    assert app.analysis.threshold == 50
    app.type(app.window.toolbar.threshold, "40")
    set_cell(app, "Models", "a", "Scale", "Automatic")
    assert (app.analysis.ranking.scale, app.analysis.threshold) == ("raw", 40)


def test_a_value_of_the_outcome_is_positive_negative_or_left_out(app, saved_as):
    app.open(saved_as(GRADES), label="grade", positive="severe")
    set_cell(app, "Outcome", "moderate", "Counts as", "Left out")
    assert set(rows_of(app, "Outcome")) == {
        ("mild", "2", "Negative"),
        ("severe", "2", "Positive"),
        ("moderate", "1", "Left out"),
        ("(blank)", "1", "Left out"),
    }
    assert (app.analysis.counts.total, app.analysis.ranking.roc_auc) == (4, 0.75)
    set_cell(app, "Outcome", "severe", "Counts as", "Negative")
    assert app.analysis.decision.positive == "mild"
    set_cell(app, "Outcome", "moderate", "Counts as", "Positive")
    assert (app.analysis.counts.positives, app.analysis.counts.total) == (1, 5)


def test_several_values_are_positive_together_and_are_saved_so(app, answer, saved_as, tmp_path):
    app.open(saved_as(GRADES), label="grade", positive="severe")
    set_cell(app, "Outcome", "moderate", "Counts as", "Positive too")
    assert ("moderate+severe", "3", "Positive") in set(rows_of(app, "Outcome"))
    area = roc_auc_score([0, 0, 1, 1, 1], [0.2, 0.6, 0.9, 0.5, 0.7])
    saved = answer(tmp_path / "grades.limen")
    app.command("Save analysis")
    app.open(saved)
    assert (app.analysis.counts.positives, app.analysis.ranking.roc_auc) == (3, pytest.approx(area))
    set_cell(app, "Outcome", "moderate+severe", "Counts as", "Count “severe” as negative")
    assert (app.analysis.decision.positive, app.analysis.counts.positives) == ("moderate", 1)


def test_classes_merge_from_the_command_line_or_say_why_not(report, refusal, saved_as):
    words = "--label", "grade", "--merge", "severe", "--merge"
    summary = report(saved_as(GRADES), *words, "moderate")
    assert (summary["positive"], summary["models"][0]["tp"]) == ("moderate+severe", 3)
    assert "no class “grave”" in refusal(saved_as(GRADES), *words, "grave")
    called = saved_as("grade,prediction\nmild,mild\nsevere,moderate\nmoderate,severe\n")
    assert "single score" in refusal(called, *words, "moderate")


def test_test_rows_follow_a_value_that_is_left_out_and_a_new_scale(app, answer, saved_as):
    app.open(saved_as(GRADES), label="grade", positive="severe")
    answer(saved_as("grade,score\nmild,.3\nsevere,.8\nmoderate,.4\nmoderate,.45\n", "test.csv"))
    app.command("Add test rows")
    set_cell(app, "Outcome", "moderate", "Counts as", "Left out")
    set_cell(app, "Models", "score", "Scale", "Raw score")
    assert (app.analysis.counts.total, app.analysis.ranking.scale) == (2, "raw")
    assert ledger(app)["The true class is moderate, which is excluded."] == 3


def test_every_row_is_accounted_for_once(app, saved_as):
    rows = [f"{n % 2},{n / 50},{['train', 'val', 'test'][n % 3]},{'ns'[n < 12]}" for n in range(30)]
    gaps = [",.5,test,n", ",,test,n", "1,,test,n"]
    app.open(saved_as("\n".join(["label,score,split,site", *rows, *gaps, ""])))
    app.add_filter("site", "=", "n")
    assert ledger(app) == {
        "Read from table.csv": 33,
        "The truth is not known.": 1,
        "A score or a prediction is missing.": 2,
        "The split “train” is not judged.": 10,
        "The split “val” is kept for tuning.": 10,
        "The filter keeps only site = n.": 4,
        "Judged": 6,
    }
    listed = {row[:2] for row in rows_of(app, "What is missing")}
    assert ("34", "There is no score in “score”.") in listed and len(listed) == 4


def test_the_rows_of_stacked_models_add_up(app, saved_as):
    rows = (
        f"{n},{name},{n % 2},{n * k % 7 / 7}\n"
        for name, k in (("a", 2), ("b", 3))
        for n in range(9)
    )
    app.open(saved_as("id,model,label,score\n" + "".join(rows)))
    assert list(ledger(app).values()) == [18, 9, 9]


def test_the_readers_notes_are_counted_on_the_tab_and_push_no_pane(app, saved_as):
    app.open(saved_as("label,score,weight\n1,.9,2\n0,.6,1\n1,.5,3\n0,.1,1\n"))
    [note] = app.analysis.dataset.notes
    assert (app.window.badge.text(), app.notices) == ("1", "")
    assert note in texts_of(app, "Rows and notes")
    give_role(app, "weight", "Count")
    assert (app.analysis.counts.positives, app.window.badge.text()) == (5, "")
    assert roles(app)["weight"] == "Count"


def test_a_saved_prediction_can_be_judged_and_put_back(app, saved_as):
    app.open(saved_as("label,score,prediction\n1,.9,1\n0,.6,1\n1,.55,1\n0,.1,0\n"))
    give_role(app, "prediction", "Prediction")
    assert app.analysis.evaluation.model_names == ["score", "prediction"]
    give_role(app, "prediction", "Saved prediction")
    assert app.analysis.evaluation.model_names == ["score"]


def test_a_role_is_given_by_keyboard(app, saved_as):
    app.open(saved_as(MARKERS), scores=("crp",))
    threshold, table = app.analysis.threshold, pane(app, "Table").table
    table.setFocus()
    for key in ("Left", "Right", "Right", "Down", "Return"):
        app.press(Qt.Key[f"Key_{key}"])
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(QApplication.activePopupWidget(), key)
    app.settle()
    assert app.analysis.evaluation.model_names == ["crp", "albumin"]
    assert app.analysis.threshold == threshold and table.currentIndex().column() == 2


def test_one_of_two_classes_cannot_be_left_out(app, saved_as):
    app.open(saved_as(FOUR))
    menu = open_menu(app, pane(app, "Outcome").table, 0, 2)
    assert [action.text() for action in menu.actions() if not action.isEnabled()] == ["Left out"]
    menu.close()


def test_one_of_many_classes_is_made_positive_and_all_come_back(app, saved_as):
    app.open(saved_as(PETS))
    assert sentence(app).endswith("with 3 classes in “label”.")
    set_cell(app, "Outcome", "cat", "Counts as", "Positive")
    assert (app.analysis.decision.positive, app.analysis.counts.positives) == ("cat", 2)
    app.click(app.pane("Outcome").judge_all)
    assert app.analysis.decision.is_by_top_score and app.analysis.is_multiclass


def test_an_analysis_saved_for_one_label_goes_back_to_all(app, answer, saved_as, tmp_path):
    app.open(saved_as(TAGS), positive=LABELS[1])
    path = answer(tmp_path / "tags.limen")
    app.command("Save analysis")
    app.open(path)
    assert f"only the label “{LABELS[1]}”" in sentence(app)
    assert [int(row[1]) for row in rows_of(app, "Outcome")] == Y.sum(0).tolist()
    app.click(app.pane("Outcome").judge_all)
    app.command("Save analysis")
    app.open(path)
    assert app.analysis.is_multilabel and app.analysis.decision.positive is None


def test_a_wide_table_leads_with_each_kind_of_column_and_finds_the_rest(app, saved_as):
    random = np.random.default_rng(0)
    table = {f"tag{n}_true": random.integers(2, size=12) for n in range(160)}
    table |= {f"tag{n}_prob": random.random(12) for n in range(160)}
    app.open(saved_as(pl.DataFrame(table).write_csv()))
    assert list(roles(app).values())[:6] == ["Truth"] * 3 + ["Score"] * 3
    QTest.keyClicks(app.pane("Table").search, "159_P")
    assert roles(app) == {"tag159_prob": "Score"}


def test_a_typed_table_counts_cases(app):
    counts = Counts(tp=18, fp=8, fn=2, tn=72)
    app.documents._open_table(lambda _progress: counts_table(counts))
    app.settle()
    assert "on 100 cases" in sentence(app)
    assert rows_of(app, "Outcome") == [
        ("negative", "80", "Negative"),
        ("positive", "20", "Positive"),
    ]
