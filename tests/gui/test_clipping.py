"""No page cuts its text short on a small screen, in either language, at either size of text."""

import pytest
from PySide6.QtWidgets import QPushButton

from engine.charts.shapes import Text
from engine.sections.table import Cell, ResultTable
from gui import theme
from gui.app import language
from gui.pages.tabs import PAGES
from gui.state.state import Notice
from gui.widgets.row_table import RowTable
from gui.widgets.tabbed import Tabbed
from gui.widgets.table_view import ResultTableView
from gui.widgets.text import Caption
from tests.decisions import STUDIES
from tests.engine.test_merging import ROLES, VISITS
from tests.gui.clipping import clipped_texts
from tests.gui.walk_tables import tables

FILES = {
    "two classes": tables(0)["folds"].to_dict(),
    "many classes": tables(0)["class splits"].to_dict(),
    "labels": STUDIES["labels"][0],
    "no scores": "label,prediction\n" + "1,1\n1,0\n0,0\n0,0\n0,1\n1,1\n" * 7,
}


@pytest.fixture
def speaking(app):
    yield language.choose
    language.choose("en")


def views(app):
    """Bring each page into view, both halves of Decide, and each pane that is behind a tab."""
    for page, shows_calibration in (*((page.key, False) for page in PAGES), ("decide", True)):
        app.store.update(page=page, shows_calibration=shows_calibration)
        app.settle()
        yield page
        for tabs in (slot.tabs for slot in app.panes(Tabbed)):
            for index in filter(tabs.isTabVisible, range(1, tabs.count())):
                tabs.setCurrentIndex(index)
                app.settle()
                yield f"{page}, {tabs.tabText(index)}"


@pytest.mark.parametrize(("code", "percent"), [("en", 100), ("es", 100), ("en", 150), ("es", 150)])
@pytest.mark.parametrize("name", FILES)
def test_no_text_is_clipped(name, code, percent, app, speaking, saved_as):
    speaking(code)
    theme.choose_text_size(percent)
    app.open(saved_as(FILES[name]))
    clipped = {view: texts for view in views(app) if (texts := clipped_texts(app.window))}
    assert not clipped, "\n".join(map(str, clipped.items()))
    assert app.window.size().toTuple() == (1366, 740)


def test_stacked_panes_of_data_keep_their_rows(app, saved_as):
    theme.choose_text_size(150)
    app.open(saved_as(VISITS.write_csv()), **ROLES)
    app.command("Data")
    for table in (app.pane(title).table for title in ("Outcome", "Models")):
        assert table.viewport().height() >= 2 * table.rowHeight(0)


def test_clipped_text_is_found(app):
    app.open()
    app.window.findChild(Caption).set_text(long := "A caption that is far too long. " * 20)
    app.window.toolbar.open.setFixedWidth(20)
    app.settle()
    assert set(clipped_texts(app.window)) == {long, "Open…"}


@pytest.mark.parametrize("percent", [100, 150])
def test_a_notice_covers_neither_the_lessons_buttons_nor_cancel(percent, app):
    theme.choose_text_size(percent)
    panel = app.learn("lesson").panel
    app.store.notify(Notice("note", "A long notice that takes several lines. " * 12))
    app.settle()
    notices = app.window.notices
    assert notices.isVisible() and app.window.rect().contains(notices.geometry())
    for button in (panel.back, panel.next, app.window.status.cancel):
        assert button.mapTo(app.window, button.rect().topRight()).x() < notices.x()


def test_what_a_page_needs_is_in_view_after_a_taller_layout(app, saved_as):
    theme.choose_text_size(150)
    app.open()
    app.command("Compare")
    app.open(saved_as(FILES["no scores"]))
    app.command("Compare")
    clipped_texts(app.window)  # which lets the layout settle
    [add] = (button for button in app.panes(QPushButton) if "Add models" in button.text())
    assert not add.visibleRegion().isEmpty()


def test_rows_have_room_for_the_widest_text_and_not_just_the_longest(app, saved_as):
    app.open(saved_as("label,score,w\n1,.9,iiiiiiii\n0,.2,WWWWWWW\n"))
    [table] = app.panes(RowTable)
    table.grab()
    assert table.headings()["w"].width() > table.widths.metrics.horizontalAdvance("WWWWWWW")


def test_a_column_widens_for_a_number_that_grows(app):
    view = ResultTableView("")
    for text in ("1%", "99.9999999999%"):
        view.show_table(ResultTable("", ["", ""], [[Cell("a" * 99), Cell(text, 1)]]))
    assert view.minimumSizeHint().width() > 320 + view.fontMetrics().horizontalAdvance(text)


def test_the_shares_of_a_matrix_of_classes_have_one_decimal(app, saved_as):
    app.open(saved_as("label,prediction\n" + "a,a\n" * 4000 + "a,b\nb,b\nb,c\nc,c\n"))
    pane = app.pane("Confusion matrix")
    app.pick(pane.normalisation, "% of row")
    shapes = pane.plot.chart.backdrop(pane.plot.view)
    texts = [shape.text for shape in shapes if isinstance(shape, Text)]
    assert texts == [">99.9%", "<0.1%", "50.0%", "50.0%", "100.0%"]
