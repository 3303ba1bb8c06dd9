"""One pane alone, the size of text, and a small screen."""

import gettext

import pytest
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit

from engine.base import translation
from engine.base.examples import EXAMPLES
from gui import theme
from gui.pages.tabs import PAGES
from gui.panes.histogram import HistogramPane
from gui.state.thresholds import set_threshold
from tests.gui.driver import LEFT

CTRL_SHIFT = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
TEN_DIGITS = next(example.path for example in EXAMPLES if "ten" in example.path.name)


class AThirdLonger(gettext.NullTranslations):
    def gettext(self, message):
        return message + "n" * (len(message) // 3)


@pytest.fixture
def example(app):
    app.open()
    return app


def places(app):
    return {pane: (pane.mapTo(app.window, QPoint()), pane.size()) for pane in app.panes()}


def test_every_pane_fills_the_window_and_comes_back(example):
    for page in ("overview", "compare", "decide"):
        example.store.update(page=page)
        example.settle()
        before = places(example)
        for pane in before:
            example.click(pane.enlarge)
            assert example.panes() == [pane]
            assert pane.width() == example.window.stack.width()
            assert pane.height() > 0.9 * example.window.stack.height()
            example.press(Qt.Key.Key_Escape)
            assert places(example) == before


def test_a_double_click_or_the_keyboard_fills_it_and_another_page_ends_that(example):
    before, [pane] = places(example), example.panes(HistogramPane)
    QTest.mouseDClick(pane.title, LEFT)
    assert example.panes() == [pane]
    example.press(Qt.Key.Key_F, CTRL_SHIFT)
    assert places(example) == before
    pane.plot.setFocus()
    example.press(Qt.Key.Key_F, CTRL_SHIFT)
    assert example.panes() == [pane]
    threshold = example.analysis.threshold
    example.press(Qt.Key.Key_Right)
    assert example.analysis.threshold > threshold
    example.command("Compare")
    example.command("Overview")
    assert places(example) == before


def test_text_grows_and_is_remembered_and_a_click_still_lands(example):
    def threshold_at_a_third():
        plot = example.panes(HistogramPane)[0].plot
        example.drag(plot, (plot.area.width() / 3, 20))
        return example.analysis.threshold

    usual, height = threshold_at_a_third(), example.window.toolbar.choose.fontMetrics().height()
    for _ in range(3):
        example.command("Larger text")
    assert int(QSettings().value("text_size")) == 150
    assert example.window.toolbar.choose.fontMetrics().height() > 1.35 * height
    set_threshold(example.store, 0)
    assert threshold_at_a_third() == pytest.approx(usual, rel=0.05)


def test_a_pane_still_fills_the_window_after_the_text_has_grown(example):
    example.click(example.panes(HistogramPane)[0].enlarge)
    example.command("Larger text")
    assert [type(pane) for pane in example.panes()] == [HistogramPane]


def test_full_screen_and_back(example):
    example.press(Qt.Key.Key_F11)
    assert example.window.isFullScreen()
    example.command("Full screen")
    assert not example.window.isFullScreen()


@pytest.mark.parametrize("percent", [100, 150])
def test_every_page_fits_a_small_screen_with_long_labels(example, monkeypatch, percent):
    window = example.window
    monkeypatch.setattr(translation, "catalogue", AThirdLonger)
    theme.choose_text_size(percent)
    window._reword()
    window.resize(910, 460)
    for path in (None, TEN_DIGITS):
        example.open(path)
        for page in PAGES:
            example.store.update(page=page.key)
            example.settle()
            assert window.size().toTuple() == (910, 460)
            for kind in (QAbstractButton, QComboBox, QLineEdit):
                for control in filter(kind.isVisible, window.toolbar.findChildren(kind)):
                    assert control.visibleRegion().boundingRect() == control.rect()


def test_all_classes_have_no_threshold_or_positive_class(app):
    app.open(TEN_DIGITS)
    toolbar = app.window.toolbar
    for move, is_shown in ((app.open_class, True), (app.go_back, False)):
        move()
        assert toolbar.threshold.isEnabled() == bool(toolbar.positive.currentText()) == is_shown
        assert ("positive" in toolbar.summary.text) == is_shown
        assert "10 classes" in toolbar.summary.text
