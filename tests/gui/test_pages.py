"""What holds for every pane, and what each page is for."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QWidget

from engine.charts.shapes import Text
from engine.sections.rows.selections import ClassPair
from gui.pages.tabs import PAGES
from gui.widgets.chart_pane import ChartPane
from gui.widgets.text import Caption
from tests.gui.driver import cells_of
from tests.oracle import MARKUP, tied_scores


def everything(name):
    """Three classes, two models and a spare column, so that every page can show."""
    dice, classes = np.random.default_rng(0), [name, "b", "c"]
    columns = {"label": dice.choice(classes, 300), f"{name} site": [name, "north"] * 150}
    for model in ("svm", "knn"):
        shares = dice.dirichlet([1, 1, 1], 300).T
        columns |= {f"{model}_score_{one}": own for one, own in zip(classes, shares, strict=True)}
    return columns


def two_models(sign=1):
    labels, scores = tied_scores(2, 400)
    return {
        "label": labels,
        "a_score": scores,
        "b_score": sign * (scores + np.roll(scores, 1)),
        "site": ["n", "s"] * 200,
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.key)
def test_each_pane_draws_fits_and_names_its_controls(page, app, saved_as):
    app.open(saved_as(everything("a")))
    app.command(page.title)
    assert (app.window.width(), app.window.height()) == (1366, 740)
    for pane in app.panes():
        assert pane.body.isVisible()
        assert pane.width() >= pane.minimumSizeHint().width()
    for control in app.panes(QComboBox) + app.panes(QLineEdit) + app.panes(QAbstractButton):
        assert control.accessibleName() or control.text()
        assert control.focusPolicy() & Qt.FocusPolicy.TabFocus


@pytest.mark.parametrize("name", MARKUP)
def test_a_name_that_looks_like_markup_stays_text(name, app, saved_as):
    app.open(saved_as(everything(name)), positive=name)
    app.command("Slices")
    table = app.pane("Slices by").table
    app.click_row(table, [row[f"{name} site"] for row in cells_of(table)].index(name))
    assert f"= {name}".replace("&", "&&") in next(iter(app.window.chips.filters.values())).text()
    seen = []
    for page in (*PAGES, PAGES[1]):
        app.command(page.title)
        if page.key == "report":  # from here on all classes, whose matrix names them
            app.go_back()
        for label in app.panes(QLabel):
            assert name not in label.text() or label.textFormat() == Qt.TextFormat.PlainText
        seen += [widget.accessibleName() for widget in app.panes(QWidget)]
        for pane in app.panes(ChartPane):
            shapes = pane.plot.frame().shapes(pane.plot.view) if pane.plot.chart else []
            seen += [shape.text for shape in shapes if isinstance(shape, Text)]
    assert {f"Actual {name}", name} <= set(seen)
    caption = Caption(f"Predicted {name}")
    caption.resize(20, 20)
    caption.grab()
    assert QTextDocumentFragment.fromHtml(caption.toolTip()).toPlainText() == f"Predicted {name}"


def test_all_models_can_be_set_to_one_recall(app, saved_as):
    app.open(saved_as(two_models()))
    choose = app.window.toolbar.choose
    app.choose(choose, [next(aim for aim in choose.menu().actions() if "Recall at" in aim.text())])
    app.type(app.window.focusWidget(), "80")
    app.click(app.pane("Rule").for_all)
    app.command("Compare")
    recalls = [float(row["Recall"][:-1]) for row in cells_of(app.pane("Models").table)]
    assert len(recalls) == 2 and all(80 <= recall < 90 for recall in recalls)


def test_a_model_that_is_back_to_front_is_named_and_not_called_worse(app, saved_as):
    app.open(saved_as(two_models(sign=-1)), scores=("a_score", "b_score"))
    app.command("Compare")
    chip = app.window.chips.reverse
    assert "b_score" in chip.text() and "better" not in app.pane("Who is right").verdict.text()
    app.click(chip)
    assert [cut.lower_is_positive for cut in app.analysis.policies] == [False, True]
    assert not chip.isVisible()


def test_a_tuned_cut_remembers_its_rows_through_a_slice(app, saved_as):
    app.open(saved_as(two_models()))
    app.command("Decide")
    app.pick(app.pane("Rule").form.objective, "Best F1")
    outlook = app.pane("What to expect")
    said = app.answer + outlook.caution.text()
    assert "chosen for best F1." in said and "on new data" in said
    app.command("Slices")
    app.click_row(app.pane("Slices by").table, 1)
    assert "on all rows" in app.window.chips.rule.text()
    app.click(*app.window.chips.filters.values())
    app.command("Decide")
    assert app.answer + outlook.caution.text() == said


def test_a_guarantee_that_needs_more_rows_says_how_many(app):
    app.command("Twelve digits")
    app.command("Decide")
    form = app.pane("Rule").form
    app.pick(form.objective, "Recall at least")
    app.type(form.bound, "95")
    app.click(form.guarantee)
    assert "needs 59 positives and you have 6" in app.notices


def test_a_cell_of_the_class_matrix_leads_to_its_digits(app):
    app.command("Ten digits")
    plot = app.pane("Confusion matrix").plot
    app.drag(plot, (plot.view.x(9.5), plot.view.y(4.5)))
    assert app.store.state.selection == ClassPair(4, 9)
    assert {row.true_class for row in app.pane("Rows").gallery.visible_rows()} == {"4"}
    app.click_row(app.pane("Each class").table, 3)
    assert (app.store.state.page, app.window.toolbar.positive.value) == ("overview", "3")


def test_one_of_a_thousand_classes_can_be_found_by_name(app, saved_as):
    names = [f"class {number}" for number in range(1000)] * 3
    app.open(saved_as({"actual": names, "predicted": sorted(names)}))
    pane = app.pane("Confusion matrix")
    app.click(pane.grouped)
    app.type(pane.search, "class 640")
    assert "class 640" in [text for _, text in pane.plot.view.y_ticks()]


def test_hard_predictions_have_no_empty_panes(app, saved_as):
    app.open(saved_as("label,predicted\n1,1\n0,1\n0,0\n"))
    assert {pane.title.text() for pane in app.panes()} == {"Confusion matrix", "Metrics", "Rows"}
    assert app.answer.startswith("Finds 100.0%") and "clears 50.0%" in app.answer
    assert not app.window.toolbar.threshold.isEnabled()


def test_a_column_of_image_paths_gives_thumbnails(app, saved_as, tmp_path):
    app.window.grab().save(str(tmp_path / "a.png"))
    app.open(saved_as("image,label,score\na.png,1,.9\ngone.png,0,.2\n"))
    rows = app.pane("Rows")
    app.until(lambda: rows.thumbnails.get(tmp_path / "a.png"))
    assert rows.gallery.isVisible() and not rows.thumbnails.get(tmp_path / "a.png").isNull()
