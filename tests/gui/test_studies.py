"""Splits, folds, filters and added files, used with real clicks."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QRect
from PySide6.QtWidgets import QApplication, QStyle, QStyleOptionHeader

from gui.widgets.table_view import ResultTableView
from tests.engine.test_gate_unjudged import classes
from tests.gui.data_page import answer_with, give_role
from tests.gui.driver import cells_of
from tests.gui.figures import svg_of
from tests.gui.recount import assert_screen
from tests.oracle import figures, recount


def cases(rows, seed=0):
    dice = np.random.default_rng(seed)
    label = dice.integers(0, 2, rows)
    score = 1 / (1 + np.exp(1 - 2 * label - dice.normal(size=rows)))
    about = {"site": dice.choice(["north", "south"], rows), "age": dice.integers(18, 90, rows)}
    return pl.DataFrame(
        {"id": np.arange(rows) + 1000 * seed, "label": label, "score": score} | about
    )


STUDY = cases(600).with_columns(split=pl.Series(["train", "val", "test"] * 200))
VALIDATION, TEST = cases(200, 1), cases(150, 2)
CHALLENGER = VALIDATION.select("id", score=1 - (1 - pl.col("score")) ** 2).reverse().head(160)


@pytest.fixture
def file_of(saved_as):
    return lambda table, name="study.csv": saved_as(table.write_csv(), name)


@pytest.fixture
def study(app, file_of):
    app.open(file_of(STUDY))
    return app


def tune_for_f1(app):
    button = app.window.toolbar.choose
    app.choose(button, [next(one for one in button.menu().actions() if "F1" in one.text())])


def f1_at(table, threshold):
    labels, scores = table["label"].to_numpy() == 1, table["score"].to_numpy()
    return figures(**recount(labels, scores, threshold))["f1"]


def is_best_for_f1(table, threshold):
    return f1_at(table, threshold) == max(f1_at(table, score) for score in table["score"])


def test_the_test_rows_lead_and_the_chip_or_the_table_shows_others(study):
    chip, table = study.window.chips.split, study.pane("Splits").table
    assert chip.text().startswith("Split: test")
    assert [row["Split"] for row in cells_of(table)] == ["train", "val", "test"]
    assert_screen(study, STUDY)
    study.click_row(table, 0)
    assert chip.text().startswith("Split: train")
    assert_screen(study, STUDY)
    study.choose_split("All, pooled")
    assert chip.text().startswith("Splits pooled") and study.analysis.counts.total == 600
    assert_screen(study, STUDY)


def test_a_rule_is_tuned_on_validation_while_test_is_shown(study):
    tune_for_f1(study)
    assert is_best_for_f1(STUDY.filter(split="val"), study.analysis.threshold)
    assert not is_best_for_f1(STUDY.filter(split="test"), study.analysis.threshold)
    assert study.window.chips.split.text().startswith("Split: test")
    assert study.window.chips.rule.text().endswith("on split = val")
    assert_screen(study, STUDY)


def test_added_test_rows_keep_a_tuned_threshold_and_say_where_it_was_tuned(app, answer, file_of):
    app.open(file_of(VALIDATION))
    tune_for_f1(app)
    tuned = app.analysis.threshold
    answer(file_of(TEST, "test.csv"))
    app.command("Add test rows")
    assert (app.analysis.threshold, app.analysis.counts.total) == (tuned, 150)
    assert app.window.chips.rule.text().endswith("on split = validation")
    parts = (
        VALIDATION.with_columns(split=pl.lit("validation")),
        TEST.with_columns(split=pl.lit("test")),
    )
    assert_screen(app, pl.concat(parts))


def test_a_file_with_no_labels_and_fewer_rows_adds_its_model(app, answer, file_of):
    app.open(file_of(VALIDATION, "champion.csv"))
    answer(file_of(CHALLENGER, "challenger.csv"))
    app.command("Add models")
    sizes = {row["Model"]: row["Size"] for row in cells_of(app.pane("Models").table)}
    assert sizes == {"champion": "200", "challenger": "160"}
    assert "the 160 rows that both scored" in app.pane("Who is right").verdict.text()
    both = VALIDATION.rename({"score": "champion"}).join(
        CHALLENGER.rename({"score": "challenger"}), "id", "left", maintain_order="left"
    )
    assert_screen(app, both)


def test_the_tab_counts_the_questions_as_they_are_answered(app, file_of):
    table = cases(60).select("id", "label", pl.col("score").cast(pl.String), split=pl.col("id") % 3)
    table = pl.concat([table.with_columns(cp=cp) for cp in (0.01, 0.05)])
    table[7, "score"] = "oops"
    app.open(file_of(table))
    for left, text in ((3, "Leave out bad rows"), (2, "They are folds"), (1, "They are models")):
        assert app.window.badge.text() == str(left)
        answer_with(app, text)
    assert [len(sample) for sample in app.analysis.evaluation.samples] == [59, 60]
    assert [row["Fold"] for row in cells_of(app.pane("Folds").table)][2:] == ["0", "1", "2"]


def test_a_detected_split_that_is_made_a_feature_pools_its_rows(study):
    give_role(study, "split", "Other")
    assert study.analysis.counts.total == 600 and not study.window.chips.split.isVisible()


def test_filters_hold_in_every_export(study, answer, tmp_path):
    study.add_filter("site", "=", "north")
    study.add_filter("age", "≥", "40")
    kept = STUDY.filter(pl.col("age") >= 40, split="test", site="north")
    named = "split = test, site = north, age ≥ 40"

    def exported(control, name):
        path = answer(tmp_path / name)
        study.use(*control)
        return path

    for control in (("Overview", "Rows", "Export…"), ("Report", "The numbers", "Predictions…")):
        assert pl.read_csv(exported(control, "out.csv"))["id"].sort().equals(kept["id"])
    thresholds = pl.read_csv(exported(("Report", "The numbers", "All thresholds…"), "out.csv"))
    assert set(thresholds["rows"]) == {named}
    assert set(thresholds.select("tp", "fp", "fn", "tn").sum_horizontal()) == {len(kept)}
    report = exported(("Report", "Report", "Save the report…"), "out.html").read_text("utf-8")
    assert f"{named} only: {len(kept)} rows" in study.pane("Report").preview.toPlainText()
    study.command("Overview")
    assert f"{named} only: {len(kept)} rows" in report
    for title in ("Scores", "Precision-recall", "ROC", "By threshold"):
        assert named in svg_of(study.pane(title))
    study.command("Copy the metrics")
    copied = QApplication.clipboard().text()
    assert named in copied and f"N\t{len(kept)}" in copied


@pytest.mark.parametrize("columns", [("good", "poor"), ("poor", "good")])
def test_both_verdicts_name_the_better_model(columns, app, file_of):
    table = cases(400).select("label", good="score", poor=cases(400, 1)["score"])
    app.open(file_of(table.select("label", *columns)), scores=columns)
    app.command("Compare")
    verdict = app.pane("Who is right").verdict.text()
    assert app.answer.startswith("good is the best") and "good finds more positives" in verdict


def test_a_study_of_three_files_is_saved_reopened_and_reloaded(app, answer, file_of, tmp_path):
    app.open(file_of(VALIDATION, "champion.csv"))
    tune_for_f1(app)
    answer(file_of(TEST, "test.csv"))
    app.command("Add test rows")
    other = pl.concat([CHALLENGER, TEST.select("id", "score").head(100)])
    answer(file_of(other, "challenger.csv"))
    app.command("Add models")
    app.add_filter("age", "<", "70")

    def shown():
        app.command("Compare")
        chips = app.window.chips
        texts = [one.text() for one in (chips.split, *chips.filters.values())]
        return chips.rule.text(), texts, cells_of(app.pane("Models").table)

    before = shown()
    assert len(before[2]) == 2
    saved = answer(tmp_path / "study.limen")
    app.command("Save analysis")
    app.open(file_of(STUDY))
    app.open(saved)
    assert shown() == before

    file_of(TEST.head(120), "test.csv")
    file_of(other.head(160 + 50), "challenger.csv")
    app.command("Reload")
    _rule, chips, models = shown()
    assert chips == before[1]
    assert [row["Threshold"] for row in models] == [row["Threshold"] for row in before[2]]
    sizes = [(TEST.head(rows)["age"] < 70).sum() for rows in (120, 50)]
    assert sorted(int(row["Size"]) for row in models) == sorted(sizes)


def test_many_chips_move_nothing_and_can_all_be_reached(study):
    chips, page = study.window.chips, study.window.stack.geometry()
    for age in range(20, 32):
        study.add_filter("age", "≠", str(age))
    study.type(study.window.toolbar.threshold, "a word, to bring out a notice")
    assert study.notices and study.window.stack.geometry() == page
    shown = [chip for chip in (chips.split, *chips.filters.values()) if chip.isVisible()]
    assert len(shown) + len(chips.more.menu().actions()) == 13
    assert all(chip.width() >= chip.sizeHint().width() for chip in shown)
    study.choose(chips.more, chips.more.menu().actions()[-1:])
    assert [chip.text().split()[2] for chip in chips.filters.values()][-1] == "30"
    while chips.filters:
        study.click(next(iter(chips.filters.values())))
    assert chips.split.isVisible() and not chips.more.isVisible()


def test_no_heading_of_a_table_is_cut_short(study):
    [table] = study.panes(ResultTableView)
    header = table.horizontalHeader()
    option = QStyleOptionHeader()
    header.initStyleOption(option)
    for at, heading in enumerate(table.rows.table.headers):
        option.rect = QRect(0, 0, header.sectionSize(at), header.height())
        room = header.style().subElementRect(QStyle.SubElement.SE_HeaderLabel, option, header)
        assert header.fontMetrics().horizontalAdvance(heading) <= room.width(), heading


def test_a_model_with_no_rows_in_the_filter_says_so(app, file_of):
    gappy = pl.when(pl.col("site") == "south").then("score")
    app.open(file_of(VALIDATION.select("label", "site", a_score="score", b_score=gappy)))
    app.add_filter("site", "=", "north")
    app.pick(app.window.toolbar.model, "b_score")
    assert "0 of " in app.window.toolbar.summary.text
    assert app.pane("ROC").reason.text() == "b_score scored none of these rows."
    app.command("Compare")
    assert "share none of these rows" in app.pane("Who is right").verdict.text()
    assert app.pane("ROC").body.isVisible()


def test_patients_who_span_the_splits_are_counted_beside_the_headline(app, saved_as):
    random = np.random.default_rng(0)
    labels = random.integers(2, size=200)
    columns = {
        "patient_id": [f"p{number}" for number in (*range(100), *range(70, 170))],
        "split": ["train"] * 100 + ["test"] * 100,
        "label": labels,
        "score": (0.3 * labels + 0.7 * random.random(200)).round(4),
    }
    app.open(saved_as(pl.DataFrame(columns).write_csv()))
    chip = app.window.chips.spanning
    assert chip.isVisible() and chip.text() == "patient_id: 30 of 100 also in another split"


def test_reloading_a_saved_analysis_judges_a_class_that_the_model_gained(app, file_of, report):
    path = file_of(classes(), "scores.csv")
    report(path, "--save", saved := path.with_suffix(".limen"))
    app.open(saved)
    file_of(classes(is_retrained=True), "scores.csv")
    app.command("Reload")
    assert app.analysis.confusion.metrics()["accuracy"] == pytest.approx(2 / 3)
