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
    assert app.analysis.target == "c3" and app.window.chips.ships.text().startswith("Ships: all")
    assert "not saved" not in app.window.windowTitle()
    looking = save_as(app, answer, tmp_path / "looking.limen")
    app.click(app.window.toolbar.back)
    assert app.pane("Each class")
    for path in looking, save_as(app, answer, tmp_path / "back.limen"):
        assert apply(path, data)["decision"].equals(before)


def test_one_class_ships_only_when_the_chip_says_so(app, answer, saved_as, tmp_path):
    app.open(data := saved_as(many_classes(3)))
    app.click_row(app.pane("Each class").table, 1)
    app.store.edit(lambda settings: settings.with_rule(Rule("f1")))
    chip = app.window.chips.ships
    app.choose(chip, [chip.menu().actions()[1]])
    app.command("Classes")
    assert app.analysis.is_multiclass and "“c1” against the rest" in chip.text()
    decided = apply(save_as(app, answer, tmp_path / "a.limen"), data)["decision"]
    assert set(decided) == {"c1", "not c1"}
    app.choose(chip, [chip.menu().actions()[0]])
    assert app.analysis.decision.positive is None and not chip.isVisible()
    assert "not saved" in app.window.windowTitle()


def test_the_overview_opens_the_class_that_was_last_looked_at(app, saved_as):
    app.open(saved_as(many_classes(3)))
    app.click_row(app.pane("Each class").table, 2)
    app.command("Classes")
    assert app.analysis.is_multiclass
    app.command("Overview")
    assert (app.analysis.is_multiclass, app.analysis.target) == (False, "c2")
    app.command("Undo")
    assert app.analysis.is_multiclass and app.pane("Each class")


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
    app.command("Overview")
    app.store.edit(lambda settings: settings.with_conditions(Conditions(prevalence=0.05)))
    app.command("Classes")
    assert not chip.isVisible()
    app.command("Reload")
    app.command("Overview")
    assert chip.isVisible() and "5%" in chip.text()


def test_what_ships_is_not_named_after_the_class_in_view(app, saved_as, monkeypatch):
    suggested = []

    def cancel(_parent, _title, path, _kinds):
        suggested.append(Path(path).stem)
        return "", ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", cancel)
    app.open(data := saved_as(many_classes(3)))
    app.click_row(app.pane("Each class").table, 1)
    for command in "Save analysis as", "Predictions", "HTML report":
        app.command(command)
    assert suggested == [data.stem, f"{data.stem}-predictions", f"{data.stem}-c1-report"]


def test_a_rule_for_abstaining_is_work_to_save(app, saved_as):
    app.open(saved_as(many_classes(3)))
    app.store.abstain_under(read_abstention("error<=0.05"))
    app.settle()
    assert "not saved" in app.window.windowTitle()


def test_the_papers_table_asks_for_a_class_in_the_windows_own_words(app, saved_as):
    app.open(saved_as(many_classes(3)))
    app.command("Table for a paper")
    assert app.dialog.status.text().endswith("Open a class first.")
    app.dialog.reject()
    app.command("Overview")
    app.command("Table for a paper")
    assert "label = c0" in app.dialog.preview.toPlainText()


@pytest.mark.parametrize(("study", "target"), [("many classes", "class"), ("labels", "label")])
def test_the_hint_offers_a_drag_only_where_there_is_a_threshold(study, target, app, saved_as):
    app.open(saved_as(STUDIES[study][0] | {"site": ["north", "south"] * (ROWS // 2)}))
    app.command("Slices")
    assert app.window.status.hint.text.startswith(f"Open a {target}")
    app.store.view_target(app.analysis.dataset.classes[0])
    app.settle()
    assert app.window.status.hint.text.startswith("Drag in a plot")


def test_nobody_is_invited_to_open_a_file_while_one_is_on_its_way(app, saved_as):
    texts = set()
    app.store.jobs.changed.connect(lambda: texts.add(app.window.placeholder.text()))
    app.open(saved_as(many_classes(3)))
    assert texts == {""}
