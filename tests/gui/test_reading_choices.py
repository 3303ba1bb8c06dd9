"""How a file is read, as chosen on Data: the answers to a question, and the options."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from sklearn.metrics import roc_auc_score

from tests.engine.role_tables import ASKS
from tests.engine.test_label_reading import LABELS, P, Y, columns, names, written
from tests.gui.data_page import (
    FOUR,
    answer_with,
    pane,
    readings,
    roles,
    sentence,
    set_option,
    texts_of,
)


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
