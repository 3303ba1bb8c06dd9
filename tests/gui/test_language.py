"""The window in Spanish."""

import re

import pytest
from PySide6.QtWidgets import QDialogButtonBox, QMenu

from engine.base import languages
from engine.sections.exports import all_predictions, all_thresholds, as_text
from gui.app import language
from tests.gui.driver import Driver


@pytest.fixture
def spanish(qtbot, tmp_path):
    language.choose("es")
    driver = Driver(tmp_path / "settings")
    yield driver
    driver.close()
    language.choose("en")


def test_the_choice_is_remembered_and_reaches_qts_own_buttons(spanish):
    assert languages.preferred() == "es"
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert box.buttons()[0].text() == "Cancelar"


@pytest.mark.parametrize("code", language.LANGUAGES)
def test_no_menu_repeats_a_mnemonic(spanish, code):
    language.choose(code)
    spanish.store.update()
    spanish.settle()
    bar = spanish.window.menuBar()
    for menu in (bar, *bar.findChildren(QMenu)):
        texts = [action.text() for action in menu.actions()]
        letters = re.findall(r"&(\w)", " ".join(texts).lower())
        assert len(letters) == len(set(letters)), texts


def test_a_comma_is_typed_and_exported_data_stays_the_same(spanish, saved_as):
    spanish.open(saved_as("label,score,split\n1,0.9,test\n0,0.2,test\n1,0.7,train\n0,0.1,train\n"))
    spanish.type(spanish.window.toolbar.threshold, "0,625")
    assert spanish.analysis.threshold == 0.625

    def exported():
        predictions = all_predictions(spanish.analysis, spanish.store.study.source_of(0))
        return as_text(all_thresholds(spanish.analysis)), as_text(predictions)

    in_spanish = exported()
    language.choose("en")
    assert in_spanish == exported()


def test_the_menu_changes_the_language(app):
    app.open()
    for name, page, negative in (("Español", "Resumen", "no 5"), ("English", "Overview", "not 5")):
        next(one for one in app.window.menus.actions.values() if one.text() == name).trigger()
        app.settle()
        assert app.window.tabs.tabText(1) == page
        assert app.analysis.evaluation.class_names[1] == negative
