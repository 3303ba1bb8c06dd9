"""Using the Data page with real clicks."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from gui.pages.answer import Answer
from gui.panes.question import QuestionPane
from tests.gui.driver import LEFT, PLAIN, menu_paths

FOUR = "label,score\n1,.91\n0,.62\n1,.55\n0,.08\n"


def pane(app, title):
    if app.store.state.page != "data":
        app.command("Data")
    return app.pane(title)


def open_menu(app, table, row, column):
    index = table.rows.index(row, column)
    table.scrollTo(index)
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, table.visualRect(index).center())
    app.until(table.menu.isVisible, seconds=5)
    return table.menu


def choose(app, table, row, column, text, waits=True):
    """Pick the item of a cell's menu that starts with `text`."""
    menu = open_menu(app, table, row, column)
    action = next(action for action in menu.actions() if action.text().startswith(text))
    QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
    assert not QApplication.activePopupWidget(), "the item is greyed out"
    if waits:
        app.settle()


def give_role(app, column, role, waits=True):
    table = pane(app, "Table").table
    choose(app, table, 0, table.rows.table.headers.index(column), role, waits)


def set_cell(app, title, name, heading, text):
    """In Outcome or Models, change the row that has this name."""
    table = pane(app, title).table
    names, headers = [row[0].text for row in table.rows.table.rows], table.rows.table.headers
    choose(app, table, names.index(name), headers.index(heading), text)


def set_option(app, *texts):
    """Pick from the table's Options, by the last texts on the way to the item."""
    options = pane(app, "Table").options
    paths = menu_paths(options.menu())
    path = next(p for p in paths if tuple(action.text() for action in p[-len(texts) :]) == texts)
    app.choose(options, path)


def roles(app):
    table = pane(app, "Table").table.rows.table
    return {name: cell.text for name, cell in zip(table.headers, table.rows[0], strict=True)}


def rows_of(app, title):
    return [tuple(cell.text for cell in row) for row in pane(app, title).table.rows.table.rows]


def texts_of(app, title):
    return [label.text() for label in pane(app, title).body.findChildren(QLabel)]


def readings(app):
    """The readings on offer, each with its preview."""
    [question] = app.panes(QuestionPane)
    return {card.accessibleName(): card.preview.text() for card in question.cards}


def answer_with(app, text):
    [question] = app.panes(QuestionPane)
    app.click(next(card for card in question.cards if text in card.accessibleName()))


def sentence(app):
    pane(app, "Table")
    return app.panes(Answer)[0].text


def ledger(app):
    texts = texts_of(app, "Rows and notes")
    counts = (text.removeprefix("− ") for text in texts)
    return {texts[at + 1]: int(count) for at, count in enumerate(counts) if count.isdigit()}
