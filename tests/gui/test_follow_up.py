"""The horizon, as it is asked for and changed on Data."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.widgets.fields import HorizonField
from tests.engine.test_follow_up import COHORT, IS_KNOWN
from tests.gui.data_page import answer_with, give_role, ledger, pane, roles


def type_horizon(app, title, text):
    field = pane(app, title).findChild(HorizonField)
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    app.settle()


def test_a_horizon_is_typed_changed_and_taken_back(app, saved_as):
    app.open(saved_as(COHORT.write_csv()))
    type_horizon(app, "Question", "24")
    assert app.store.analysis.dataset.follow_up.horizon == 24
    assert ledger(app)["Follow-up ended before the horizon."] == (~IS_KNOWN).sum()
    type_horizon(app, "Table", "12")
    assert app.store.analysis.dataset.follow_up.horizon == 12
    assert roles(app)["months"] == "Follow-up"
    give_role(app, "months", "Other")
    assert (app.store.analysis.dataset.follow_up, app.store.state.question) == (None, None)


def test_the_time_may_be_only_a_feature(app, saved_as):
    app.open(saved_as(COHORT.write_csv()))
    answer_with(app, "Only a feature")
    assert len(app.store.analysis.dataset) == COHORT.height
