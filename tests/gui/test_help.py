"""The manual and the glossary."""

import re

from PySide6.QtCore import QPoint, QUrl
from PySide6.QtTest import QTest

from gui.dialogs.manual import DOCS, pages


def test_every_link_and_image_of_the_manual_leads_somewhere(app):
    app.command("Manual")
    dialog, view = app.dialog, app.dialog.view
    for at, page in enumerate(pages()):
        text = page.read_text(encoding="utf-8")
        for image in re.findall(r"!\[.*?\]\((.*?)\)", text):
            assert not view.loadResource(2, QUrl(image)).isNull(), image
        for name, anchor in re.findall(r"\]\(([\w-]+\.md)?#([\w-]+)\)", text):
            dialog.contents.setCurrentRow(at)
            view.anchorClicked.emit(QUrl(f"{name}#{anchor}"))
            assert pages()[dialog.contents.currentRow()] == DOCS / (name or page.name)
            bar = view.verticalScrollBar()
            top = view.cursorForPosition(QPoint(30, 6)).block().text()
            is_there = re.findall(r"[a-z]+", anchor)[0] in top.lower()
            assert is_there or bar.value() == bar.maximum(), (page.name, anchor, top)


def test_a_click_follows_a_link_and_back_returns(app):
    app.command("Manual")
    dialog, view = app.dialog, app.dialog.view
    start = [page.name for page in pages()].index("start.md")
    dialog.contents.setCurrentRow(start)
    app.settle()
    points = (QPoint(x, y) for y in range(0, 400, 6) for x in range(0, view.width(), 12))
    link = next(at for at in points if ".md" in view.anchorAt(at))
    target = view.anchorAt(link).partition("#")[0]
    app.click(view.viewport(), link)
    assert pages()[dialog.contents.currentRow()].name == target
    app.click(dialog.back)
    assert dialog.contents.currentRow() == start


def test_the_glossary_finds_a_term_by_any_of_its_names(app):
    app.command("Clinical words")
    glossary = app.learn("glossary")
    for typed, first in (("SENSITIV", "Recall"), ("type II", "False negative"), ("<b>", "No term")):
        glossary.search.selectAll()
        QTest.keyClicks(glossary.search, typed)
        assert glossary.view.toPlainText().startswith(first)
