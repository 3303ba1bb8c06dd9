"""Looking at a model, a class, a label or a page changes nothing that ships."""

import random
from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

from engine import Conditions, Rule, apply, summarise
from engine.analysis.overrides import Overrides
from engine.decisions.confidence_rules import read_abstention
from engine.documents.opening import Request
from gui.pages.tabs import PAGES
from tests.decisions import ROWS, STUDIES, many_classes, saved_decision


def save_as(app, answer, path):
    answer(path)
    app.command("Save analysis as")
    return path


def test_a_look_at_one_of_twenty_classes_leaves_all_twenty_to_ship(app, answer, saved_as, tmp_path):
    app.open(data := saved_as(many_classes(20)))
    app.store.abstain_under(read_abstention("error<=0.05"))
    app.settle()
    before = apply(save_as(app, answer, tmp_path / "before.limen"), data)["decision"]
    assert before.n_unique() == 21 and "review" in before
    app.click_row(app.pane("Each class").table, 3)
    assert app.analysis.target == "c3"
    assert "not saved" not in app.window.windowTitle()
    app.command("Ship")
    assert app.answer.startswith("Predict the class that") and "review the case" in app.answer
    app.command("Overview")
    looking = save_as(app, answer, tmp_path / "looking.limen")
    app.click(app.window.toolbar.back)
    assert app.pane("Each class")
    for path in looking, save_as(app, answer, tmp_path / "back.limen"):
        assert apply(path, data)["decision"].equals(before)


def test_one_class_ships_only_when_that_is_chosen(app, answer, saved_as, tmp_path):
    app.open(data := saved_as(many_classes(3)))
    app.click_row(app.pane("Each class").table, 1)
    app.store.edit(lambda settings: settings.with_rule(Rule("f1")))
    app.command("Ship")
    app.pick(ships := app.pane("The decision").ships, "“c1” against the rest")
    app.go_back()
    assert app.analysis.is_multiclass and app.answer.startswith("Predict c1 when")
    decided = apply(save_as(app, answer, tmp_path / "a.limen"), data)["decision"]
    assert set(decided) == {"c1", "not c1"}
    app.pick(ships, "all classes")
    assert app.analysis.decision.positive is None
    assert "not saved" in app.window.windowTitle()


def test_a_threshold_for_all_of_many_classes_is_refused(app, saved_as):
    app.documents.open(Request(saved_as(many_classes(3)), overrides=Overrides(threshold=0.3)))
    app.settle()
    assert "about one class" in app.notices


@pytest.mark.parametrize("study", STUDIES)
def test_no_sequence_of_views_changes_the_decision_or_a_number(study, app, saved_as, tmp_path):
    columns, overrides = STUDIES[study]
    app.documents.open(Request(saved_as(columns), overrides=overrides))
    app.settle()
    store, first, dice = app.store, app.analysis, random.Random(0)
    kept = saved_decision(store.document, tmp_path)
    actions = [
        lambda: store.show_model(dice.randrange(first.model_count)),
        lambda: store.update(page=dice.choice([page.key for page in PAGES])),
        store.undo,
    ]
    if first.is_aggregate:
        actions += [store.view_all, lambda: store.view_target(dice.choice(first.dataset.classes))]
    for _step in range(10):
        for action in dice.choices(actions, k=2):  # the second may overtake the first
            action()
        app.settle()
        assert saved_decision(store.document, tmp_path) == kept
        assert summarise(app.analysis) == summarise(
            first.viewing(app.analysis.settings.view.target)
        )
        assert not app.documents.save_controller.is_unsaved and not app.notices


def test_conditions_are_shown_only_with_the_class_that_they_hold_for(app, saved_as):
    app.open(saved_as(many_classes(3)))
    chip = app.window.chips.conditions
    app.open_class()
    app.store.edit(lambda settings: settings.with_conditions(Conditions(prevalence=0.05)))
    app.go_back()
    assert not chip.isVisible()
    app.command("Reload")
    app.open_class()
    assert chip.isVisible() and "5%" in chip.text()


def test_what_ships_is_not_named_after_the_class_in_view(app, saved_as, monkeypatch):
    suggested = []

    def cancel(_parent, _title, path, _kinds):
        suggested.append(Path(path).stem)
        return "", ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", cancel)
    app.open(data := saved_as(many_classes(3)))
    app.click_row(app.pane("Each class").table, 1)
    app.command("Save analysis as")
    app.use("Report", "The numbers", "Predictions…")
    app.use("Report", "Report", "Save the report…")
    assert suggested == [data.stem, f"{data.stem}-predictions", f"{data.stem}-c1-report"]


def test_a_rule_for_abstaining_is_work_to_save(app, saved_as):
    app.open(saved_as(many_classes(3)))
    app.store.abstain_under(read_abstention("error<=0.05"))
    app.settle()
    assert "not saved" in app.window.windowTitle()


def test_the_papers_table_asks_for_a_class_in_the_windows_own_words(app, saved_as):
    app.open(saved_as(many_classes(3)))
    app.command("Report")
    pane = app.pane("For a paper")
    assert pane.reason.text().endswith("Open a class first.")
    app.open_class()
    assert "label = c0" in pane.preview.toPlainText()


@pytest.mark.parametrize("study", ["many classes", "labels"])
def test_the_hint_offers_a_drag_only_where_there_is_a_threshold(study, app, saved_as):
    app.open(saved_as(STUDIES[study][0] | {"site": ["north", "south"] * (ROWS // 2)}))
    app.command("Slices")
    assert not app.window.status.hint.text
    app.store.view_target(app.analysis.dataset.classes[0])
    app.settle()
    assert app.window.status.hint.text.startswith("Drag in a plot")


def test_nobody_is_invited_to_open_a_file_while_one_is_on_its_way(app, saved_as):
    texts = set()
    app.store.jobs.changed.connect(lambda: texts.add(app.window.placeholder.text()))
    app.open(saved_as(many_classes(3)))
    assert texts == {""}
