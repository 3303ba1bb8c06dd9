"""The Data page: questions, roles, the outcome's values, the models, and where the rows went."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.metrics import roc_auc_score

from engine.decisions.rules import Rule
from engine.documents.typed_counts import counts_table
from engine.metrics.counts import Counts
from gui.pages.answer import Answer
from tests.engine.role_tables import ASKS
from tests.engine.test_label_reading import LABELS, P, Y, columns, names, written
from tests.gui.data_page import (
    answer_with,
    give_role,
    open_menu,
    pane,
    readings,
    roles,
    rows_of,
    set_cell,
    set_option,
    texts_of,
)

FOUR = "label,score\n1,.91\n0,.62\n1,.55\n0,.08\n"
MARKERS = "y,crp,albumin,age\n1,90,20,7\n0,10,40,5\n1,60,30,3\n0,20,45,9\n"
GRADES = "grade,score\n" + "mild,.2\nmild,.6\nsevere,.9\nsevere,.5\nmoderate,.7\n,.1\n"
PETS = "label,prob_cat,prob_dog,prob_owl\ncat,.6,.3,.1\ndog,.2,.7,.1\nowl,.1,.2,.7\ncat,.3,.5,.2\n"
TAGS = pl.DataFrame(columns("true_*", Y) | columns("prob_*", P)).write_csv()


def sentence(app):
    pane(app, "Table")
    return app.panes(Answer)[0].text


def ledger(app):
    texts = texts_of(app, "Rows and notes")
    counts = (text.removeprefix("− ") for text in texts)
    return {texts[at + 1]: int(count) for at, count in enumerate(counts) if count.isdigit()}


@pytest.fixture
def workbook(tmp_path):
    """A sheet of markers, and a codebook with better names than it has."""
    random, path = np.random.default_rng(0), tmp_path / "sepsis.xlsx"
    has = random.random(80) < 0.4
    marker = np.exp(random.normal(has * 1.5)).round(2)
    with xlsxwriter.Workbook(path) as book:
        codes = {"Variable": ["PCT", "Sepsis"], "Label": ["Marker", "Truth"], "Score": ["a", "b"]}
        pl.DataFrame(codes).write_excel(book, "Codebook")
        diagnoses = np.where(has, "yes", "no")
        pl.DataFrame({"PCT": marker, "Sepsis": diagnoses}).write_excel(book, "Data")
    return path, roc_auc_score(has, marker)


def test_a_question_offers_readings_with_their_results_and_one_click_opens_one(app, saved_as):
    app.open(saved_as("lesion,score\ncat,.9\ndog,.2\ncat,.7\n"))
    assert (app.store.state.page, app.dialog, app.window.badge.text()) == ("data", None, "1")
    assert readings(app) == {
        "cat is positive": "3 rows · 66.7% positive · 1 model · ROC AUC 1.000",
        "dog is positive": "3 rows · 33.3% positive · 1 model · ROC AUC 0.000",
    }
    answer_with(app, "cat")
    assert (app.store.state.page, app.window.badge.text()) == ("overview", "")
    assert sentence(app) == (
        "You are judging score on 3 rows of table.csv, where lesion = cat is positive (66.7%)."
    )


def test_the_mirror_of_a_reading_comes_after_it(app, saved_as):
    app.open(saved_as("lesion,score\ncat,.1\ndog,.8\ncat,.3\n"))
    assert list(readings(app)) == ["dog is positive", "cat is positive"]


def test_typed_counts_are_called_cases(app):
    app.documents.open_counts(Counts(17, 4, 1, 20))
    app.settle()
    assert " · 42 cases · " in app.window.toolbar.summary.text


def test_a_question_can_be_dropped_and_the_last_analysis_stays(app, saved_as):
    app.open(saved_as(FOUR))
    before = app.analysis
    app.open(saved_as("lesion,score\ncat,.9\ndog,.2\ncat,.7\n", "other.csv"))
    assert "other.csv" in sentence(app) and app.analysis is before
    app.click(app.pane("Question").cancel)
    assert roles(app) == {"label": "Truth", "score": "Score"} and app.analysis is before


def test_a_workbook_with_a_codebook_opens_and_its_sheet_can_be_picked_again(app, workbook):
    app.open(workbook[0])
    assert list(readings(app)) == ["Read the sheet “Data”", "Read the sheet “Codebook”"]
    answer_with(app, "“Data”")
    if app.store.state.question:
        answer_with(app, "Judge PCT against “Sepsis”")
    assert app.analysis.ranking.roc_auc == pytest.approx(workbook[1])
    set_option(app, "Leave out bad rows")
    app.pick(pane(app, "Table").sheet, "Sheet: Data")
    assert app.store.study.main.choices.skip_bad_rows and not app.store.state.question
    assert roles(app) == {"PCT": "Score", "Sepsis": "Truth"}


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


@pytest.mark.parametrize("text", ["Leave out bad rows", "NA and None are classes"])
def test_a_tick_among_the_options_goes_on_and_off(text, app, saved_as):
    app.open(saved_as(FOUR))
    for count in (1, 0):
        set_option(app, text)
        options = app.store.study.main.choices
        assert options.skip_bad_rows + options.keep_na == count


def test_the_separator_splits_the_rows(app, saved_as):
    """With commas, the first two columns are a table; with bars, the last two."""
    rows = ["1,.9,a|0|.9", "0,.2,b|1|.2", "1,.7,c|0|.7", "0,.4,d|1|.4"]
    app.open(saved_as("\n".join(["label,score,x|label|score", *rows, ""])))
    for separator, roc_auc in [("Bar", 0), ("Comma", 1)]:
        set_option(app, "Separator", separator)
        assert app.analysis.ranking.roc_auc == roc_auc


def test_the_encoding_decodes_the_text(app, tmp_path):
    path = tmp_path / "few words.csv"
    path.write_bytes(FOUR.replace("score", "score niño").encode("cp1252"))
    app.open(path)
    assert app.analysis.dataset.models[0].name == "score niño"
    set_option(app, "Encoding", "Central European (cp1250)")
    assert app.analysis.dataset.models[0].name == "score nińo"


def test_the_labels_come_from_a_second_file(app, answer, saved_as):
    app.open(saved_as("score\n.91\n.62\n.55\n.08\n"))
    assert "The file with the true labels" in " ".join(texts_of(app, "Question"))
    answer(saved_as("label\n1\n0\n1\n0\n", "labels.csv"))
    set_option(app, "The file with the true labels…")
    assert app.analysis.ranking.roc_auc == 0.75 and app.store.state.page == "data"


@pytest.mark.parametrize("is_typed", [False, True])
def test_the_order_of_a_vector_is_picked_or_typed(is_typed, app, tmp_path):
    app.open(written({"tags": names(Y), "scores": P.tolist()}, tmp_path / "tags.jsonl"))
    assert "do not say which label" in app.pane("Question").text.text()
    if is_typed:
        app.type(app.pane("Table").class_order, ", ".join(LABELS))
    else:
        answer_with(app, "")
    assert app.analysis.dataset.classes == LABELS
    assert np.array_equal(app.analysis.dataset.truth, Y)
    assert list(roles(app).items())[:2] == [("tags", "Truth"), ("scores[0]", "Score")]


def test_one_hot_truth_can_be_said_to_be_labels(app, saved_as):
    one_hot = np.eye(3, dtype=int)[Y.sum(1) % 3]
    table = pl.DataFrame(columns("true_*", one_hot) | columns("prob_*", P))
    app.open(saved_as(table.write_csv(), "tags.csv"))
    assert not app.analysis.dataset.is_multilabel
    set_option(app, "Labels to a row", "Any number of labels")
    assert np.array_equal(app.analysis.dataset.truth, one_hot)


def test_a_reading_brings_its_direction_to_the_preview_and_the_analysis(app, tmp_path):
    pl.DataFrame(ASKS["a distance"][0]).write_csv(tmp_path / "far.csv")
    app.open(tmp_path / "far.csv")
    [preview] = [result for text, result in readings(app).items() if "lower" in text]
    answer_with(app, "lower")
    roc_auc = app.analysis.ranking.roc_auc
    assert roc_auc > 0.8 and preview.endswith(f"ROC AUC {roc_auc:.3f}")
    assert "is a cut of it" in pane(app, "Table").table.rows.table.rows[1][1].text


def test_a_yes_or_no_outcome_is_offered_first_however_untidy(app, saved_as):
    random = np.random.default_rng(0)
    outcome = random.choice(["No", "Yes", "yes", "indeterminate"], 200, p=[0.6, 0.2, 0.15, 0.05])
    markers = {name: random.normal(np.char.lower(outcome) == "yes") for name in ("PCT", "CRP")}
    traits = {"Sex": random.choice(["F", "M"], 200), "Site": random.choice(["York", "Hull"], 200)}
    app.open(saved_as(pl.DataFrame(traits | markers | {"Sepsis": outcome}).write_csv()))
    first = next(iter(readings(app)))
    assert "against “Sepsis”; yes is positive" in first and "Ignore capitals" in first
