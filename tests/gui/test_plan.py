"""How many more labels, on Decide and on Learn."""

from PySide6.QtTest import QTest

from engine import plan
from gui.panes.plan import GuessedPlan, PlanPane
from gui.widgets.tabbed import Tabbed
from tests.engine.test_plan import PILOT


def retype(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def test_the_open_data_is_the_pilot(app, saved_as):
    app.open(saved_as(PILOT.write_csv()))
    app.store.update(page="decide")
    app.settle()
    pane = app.window.findChild(PlanPane)
    group = next(group for group in app.window.findChildren(Tabbed) if pane in group.panes)
    group.tabs.setCurrentIndex(group.panes.index(pane))
    retype(pane.form.margin, "3%")
    more = plan(app.store.analysis, recall=0.03)["recall"]["more_rows"]
    assert pane.form.answer.text().startswith(f"About {more:,} more labels")
    retype(pane.form.margin, "wide")
    assert not pane.form.answer.text() and "“wide”" in pane.form.explanation.text()


def test_guesses_need_no_data(app):
    app.store.update(page="learn", topic="plan")
    app.settle()
    guessed = app.window.findChild(GuessedPlan)
    retype(guessed.share, "50")
    assert guessed.form.answer.text() == "About 392 labels (282 to 490)."
