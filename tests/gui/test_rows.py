import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.base.examples import TEN_DIGITS
from engine.sections.label_errors import search as label_errors
from engine.sections.rows import search as row_search
from engine.sections.rows.selections import InCell, InRange
from gui.widgets.label_errors import LabelErrorsButton
from tests.gui.driver import LEFT, PLAIN, cells_of

CTRL = Qt.KeyboardModifier.ControlModifier
TABLE = pl.DataFrame(
    {
        "id": [f"r{at}" for at in range(40)],
        "text": [
            f"<b>Review</b> {at}: {'so long, ' * 60}the end.{'' if at % 4 else 'Refund'}"
            for at in range(40)
        ],
        "label": [int((at >= 20) != (at in (0, 36, 39))) for at in range(40)],
        "score": [(at + 1) / 41 for at in range(40)],
    }
)


@pytest.fixture
def rows(app, saved_as):
    app.open(saved_as(TABLE.write_csv()))
    return app.pane("Rows")


def ids(pane):
    return pane.listing.frame()["id"].to_list()


def test_text_takes_the_room_and_scores_are_short_until_copied(app, rows):
    table, headings = rows.table, rows.table.headings()
    assert list(headings) == ["id", "label", "score", "text"]
    assert headings["text"].right() == table.viewport().width() and headings["id"].width() < 60
    first = table.visible_rows()[0]
    assert table.shown_texts("score", [first]) == [f"{TABLE['score'][first.index]:.3f}"]
    app.click(table.viewport(), QPoint(100, 30))
    app.press(Qt.Key.Key_C, CTRL)
    assert repr(TABLE["score"][first.index]) in QApplication.clipboard().text()


def test_a_column_is_dragged_wider_without_sorting_and_a_double_click_undoes_it(app, rows):
    view, before = rows.table.viewport(), rows.table.headings()["id"]
    edge, wider = QPoint(int(before.right()), 8), QPoint(int(before.right()) + 70, 8)
    QTest.mousePress(view, LEFT, PLAIN, edge)
    QTest.mouseMove(view, wider)
    QTest.mouseRelease(view, LEFT, PLAIN, wider)
    app.settle()
    assert rows.table.headings()["id"].width() == before.width() + 70 and not rows.listing.sort
    QTest.mouseDClick(view, LEFT, PLAIN, wider)
    assert rows.table.headings()["id"] == before


@pytest.mark.parametrize("is_quick", [True, False])
def test_the_caption_and_the_export_follow_a_search_and_a_sort(
    is_quick, app, rows, answer, tmp_path, monkeypatch
):
    monkeypatch.setattr(row_search, "is_quick", lambda _columns: is_quick)
    app.calibrate()
    app.press(Qt.Key.Key_F, CTRL)
    app.until(rows.search.hasFocus, seconds=5)
    QTest.keyClicks(rows.search, "rEFUND")
    for _ in range(2):
        app.settle()
        app.click(rows.table.viewport(), rows.table.headings()["score"].center().toPoint())
    assert ids(rows) == [f"r{at}" for at in range(36, -1, -4)]
    assert rows.about.text == "“rEFUND” in 10 of 40 rows · by score, descending"
    path = answer(tmp_path / "found.csv")
    app.use("Overview", "Rows", "Export…")
    assert pl.read_csv(path)["id"].to_list() == ids(rows)


def test_escape_clears_a_search_before_anything_else(app, rows):
    app.click(rows.enlarge)
    app.type(rows.search, "refund")
    assert len(rows.listing) == 10 and rows.table.hasFocus()
    app.click(rows.search)
    app.press(Qt.Key.Key_Escape)
    assert len(rows.listing) == 40 and rows.is_maximised


def test_a_row_opens_in_full_and_the_arrows_step(app, rows):
    first, threshold = rows.table.visible_rows()[0].index, app.analysis.threshold
    QTest.mouseDClick(rows.table.viewport(), LEFT, PLAIN, QPoint(100, 30))
    app.until(lambda: app.dialog and app.dialog.isActiveWindow(), seconds=5)
    assert app.dialog.text.toPlainText() == f"text\n{TABLE['text'][first]}"
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Left):
        app.press(key)
    assert cells_of(app.dialog.cells)[0] == {"Column": "id", "Value": f"r{first + 2}"}
    app.press(Qt.Key.Key_Escape)
    assert app.dialog is None and app.analysis.threshold == threshold
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(rows.table, key)
    assert app.dialog.position.text() == f"{first + 4} of 40"


def test_label_errors_are_listed_exported_and_not_sought_again_in_a_drag(
    app, rows, answer, tmp_path, monkeypatch
):
    app.click(rows.label_errors)
    assert set(ids(rows)[:2]) == {"r0", "r39"} and ids(rows)[2:] == ["r36"]
    assert rows.about.text == "Confident mistakes · 3 rows · most confident first"
    monkeypatch.delattr(label_errors, "_in_sample")
    app.type(app.window.toolbar.threshold, "0.95")
    assert rows.table.visible_rows()[2].mark == "TN"
    app.type(rows.search, "refund")
    path = answer(tmp_path / "errors.csv")
    app.click(rows.export)
    assert pl.read_csv(path).select("id", "suggested_label").rows() == [("r0", 0), ("r36", 1)]
    app.click(rows.label_errors)
    assert len(rows.listing) == 10


def test_a_column_marks_the_labels_that_two_models_blame(app, saved_as):
    a, b = ([0.1, 0.9] * 20 for _model in "ab")
    a[0], b[0], a[2] = 0.9999, 0.9999, 0.95
    app.open(saved_as({"label": [0, 1] * 20, "score_a": a, "score_b": b}))
    rows = app.pane("Rows")
    app.click(rows.label_errors)
    assert rows.table.shown_texts("Likely label error", rows.table.visible_rows()) == ["Yes", ""]


def test_the_ten_digits_show_their_label_errors_among_all_classes(app):
    app.open(TEN_DIGITS.path)
    app.click(app.pane("Each class").findChild(LabelErrorsButton))
    gallery = app.pane("Rows").gallery
    first = gallery.visible_rows()[0]
    QTest.mouseDClick(gallery.viewport(), LEFT, PLAIN, QPoint(20, 20))
    assert app.dialog.headline.text().startswith(f"Actual {first.true_class} · the model says")
    assert app.dialog.picture.picture and cells_of(app.dialog.calls)[0]["Class"] == first.suggested


@pytest.mark.parametrize("selection", [InCell("fp"), InRange(0.2, 0.8)])
def test_going_back_to_all_classes_drops_a_selection_of_one(selection, app):
    app.open(TEN_DIGITS.path)
    app.open_class()
    app.store.update(selection=selection)
    app.go_back()
    assert app.analysis.is_multiclass and app.store.state.selection is None
