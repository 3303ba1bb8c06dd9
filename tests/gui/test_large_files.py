"""A large file opens with the columns of its figures, and the others follow."""

import threading

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from engine.dataset.cells import FileCells
from engine.dataset.subset import Filter
from engine.documents.opening import Request
from engine.reading.formats import first_columns
from tests.engine.test_large_files import wide, written
from tests.gui.driver import LEFT


@pytest.fixture
def release(monkeypatch):
    """An event. Until it is set no further column is read; on the GUI thread none ever is."""
    monkeypatch.setattr(first_columns, "LARGE_BYTES", 0)
    monkeypatch.setattr("engine.dataset.dataset._SMALL", 0)
    event, fetch = threading.Event(), FileCells.fetch

    def held_back(cells, names, *progress):
        if set(names) & set(cells.unread):
            assert threading.current_thread() is not threading.main_thread()
            assert event.wait(120)
        fetch(cells, names, *progress)

    monkeypatch.setattr(FileCells, "fetch", held_back)
    yield event
    event.set()


def open_without_waiting(app, path):
    app.documents.open(Request(path))
    app.until(lambda: app.store.state.study and app.store.study.main.table.path == path)
    app.until(lambda: "other columns" in app.pane("Rows").reason.text())


def test_figures_come_first_and_rows_follow(app, release, tmp_path):
    open_without_waiting(app, written(wide(), tmp_path / "rows.csv"))
    for page in ("compare", "decide", "ship", "report", "data", "slices", "overview"):
        app.store.update(page=page)
        for _ in range(3):
            app.until(lambda: True)
    app.store.narrow(Filter.of("region", "=", "1"))
    assert len(app.analysis.sample) == 6000
    release.set()
    app.settle()
    assert len(app.analysis.sample) == 3000
    assert (
        app.pane("Rows").listing.frame()["x0"].sort().equals(wide().filter(region=1)["x0"].sort())
    )


def test_rows_of_a_changed_file_wait_for_reload(app, release, tmp_path):
    open_without_waiting(app, path := written(wide(), tmp_path / "rows.csv"))
    written(wide(5000), path)
    release.set()
    app.settle()
    rows = app.pane("Rows")
    assert rows.listing is None and "has changed on disk" in rows.reason.text()
    buttons = app.window.findChildren(QAbstractButton)
    [reload] = (one for one in buttons if one.text() == "Reload" and one.isVisible())
    QTest.mouseClick(reload, LEFT)
    app.settle()
    assert len(rows.listing) == 5000 and "changed" not in app.notices
