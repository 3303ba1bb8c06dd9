"""No page cuts its text short on a small screen, in either language, at either size of text."""

import pytest

from gui import theme
from gui.app import language
from gui.pages.tabs import PAGES
from gui.widgets.basics import Caption
from gui.widgets.tabbed import Tabbed
from tests.decisions import STUDIES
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


def test_clipped_text_is_found(app):
    app.open()
    app.window.findChild(Caption).set_text(long := "A caption that is far too long. " * 20)
    app.window.toolbar.open.setFixedWidth(20)
    app.settle()
    assert set(clipped_texts(app.window)) == {long, "Open…"}
