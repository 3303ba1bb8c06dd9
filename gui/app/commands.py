"""Every command as a record. Menus, shortcuts and the list of shortcuts are built from these."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QKeySequence

from engine.base.translation import N_, _
from engine.sections.table import Cell, ResultTable

from .. import theme
from ..dialogs.about import AboutDialog
from ..dialogs.base import Dialog
from ..dialogs.filter import FilterDialog
from ..dialogs.manual import ManualDialog
from ..files import exporting
from ..pages.context import Context
from ..pages.reveal_rows import search_rows
from ..pages.tabs import PAGES, Page
from ..state import preferences
from ..state.state import Notice
from ..widgets.chart_pane import ChartPane
from ..widgets.fields import ThresholdField
from ..widgets.table_view import ResultTableView
from ..widgets.text import label
from . import projector
from .language import LANGUAGES, choose, chosen
from .launcher import install_launcher

MENUS = {
    "file": N_("&File"),
    "file/recent": N_("Open &recent"),
    "edit": N_("&Edit"),
    "view": N_("&View"),
    "view/theme": N_("&Theme"),
    "view/language": N_("L&anguage"),
    "help": N_("&Help"),
}
"""Titles by key. A submenu's key is its parent's, a slash, and a name of its own."""
_GESTURES = (
    (N_("Step through the scores"), N_("← → (with Shift, 100 at a time)")),
    (N_("Step the rule-out threshold"), N_("Alt+← Alt+→")),
    (N_("Move the threshold"), N_("Drag in any plot; or click, unless a rule set it")),
    (N_("Select a range of scores"), N_("Shift-drag in the histogram")),
    (N_("Zoom"), N_("Wheel, or + and − in a plot; Home resets")),
    (N_("Pan"), N_("Ctrl-drag, or drag with the middle button")),
    (N_("See all of a row"), N_("Double-click it, or Enter; then ← →")),
    (N_("Copy a table or the selected rows"), N_("Ctrl+C")),
    (N_("Cancel work, or clear the selection"), N_("Esc")),
)


def _always(_context: Context) -> bool:
    return True


def _has_data(context: Context) -> bool:
    """Whether there is work in sight. During the lesson a command must not change it."""
    return _is_at_work(context) and context.store.state.analysis is not None


def _is_at_work(context: Context) -> bool:
    return not context.course.is_open


def _shows_data(context: Context) -> bool:
    return context.shown.state.analysis is not None


@dataclass(frozen=True)
class Command:
    menu: str
    """A key of `MENUS`; empty for the shortcut of a control that is on a page."""
    text: str
    """Marked with `N_`."""
    run: Callable[[Context], object]
    keys: str | QKeySequence.StandardKey = ""
    is_enabled: Callable[[Context], bool] = _has_data
    is_checked: Callable[[Context], bool] | None = None
    starts_group: bool = False


def _toggle(text: str, field: str, keys: str = "") -> Command:
    def is_on(context: Context) -> bool:
        return bool(getattr(context.shown.state, field))

    def flip(context: Context) -> None:
        context.shown.update(**{field: not is_on(context)})

    return Command("view", text, flip, keys, _shows_data, is_on)


def _page(page: Page, number: int) -> Command:
    return Command(
        "", page.title, lambda c: c.store.update(page=page.key), f"Ctrl+{number}", _always
    )


def _focus_threshold(context: Context) -> None:
    """Focus the first threshold in sight: the toolbar's, or else the least confidence."""
    for field in context.window.findChildren(ThresholdField):
        if field.isVisible() and field.isEnabled():
            field.setFocus()
            field.selectAll()
            return


def _reset_zoom(context: Context) -> None:
    for pane in context.window.findChildren(ChartPane):
        if pane.store is context.shown:
            pane.reset_zoom()


def _language(code: str) -> Command:
    def run(context: Context) -> None:
        choose(code)
        context.documents.reword_example()
        context.store.update()

    return Command("view/language", LANGUAGES[code], run, "", _always, lambda _c: chosen() == code)


def _theme(key: str, title: str) -> Command:
    def choose(context: Context) -> None:
        theme.choose(key)
        context.store.update()
        context.course.store.update()

    return Command("view/theme", title, choose, "", _always, lambda _context: theme.chosen() == key)


def _switch_words(context: Context) -> None:
    is_clinical = not context.store.state.is_clinical
    preferences.keep_is_clinical(is_clinical)
    context.store.update(is_clinical=is_clinical, hint="", status="")  # those are in the old words


def _show_shortcuts(context: Context) -> None:
    rows = [[Cell(_(what)), Cell(_(how))] for what, how in _GESTURES]
    for command in COMMANDS:
        if keys := QKeySequence(command.keys).toString(QKeySequence.SequenceFormat.NativeText):
            rows.append([Cell(_(command.text).replace("&", "").rstrip("…")), Cell(keys)])
    table = ResultTable(_("Shortcuts"), [_("To"), _("Use")], rows)
    dialog, view = Dialog(context.window, table.title), ResultTableView(table.title, widths=(300,))
    view.show_table(table)
    dialog.fill(label(_("Tab reaches every control."), wraps=True), (view, 1))
    dialog.resize(760, 520)
    dialog.open()


def _add_launcher(context: Context) -> None:
    with context.shown.complaining():
        context.shown.notify(Notice("note", install_launcher()))


_Key = QKeySequence.StandardKey
OPEN = Command("file", N_("&Open…"), lambda c: c.documents.browse(), _Key.Open, _always)

# fmt: off
COMMANDS = (
    Command("", N_("Your counts"), lambda c: c.store.update(page="learn", topic="counts"),
            "Ctrl+N", _always),
    OPEN,
    Command("file", N_("Open a Parquet &folder…"), lambda c: c.documents.browse_folder(), "",
            _always),
    Command("file", N_("&Train…"), lambda c: c.documents.ask_to_train(), "Ctrl+T", _is_at_work),
    Command("file", N_("Add &models from a file…"), lambda c: c.documents.add_from_file(),
            starts_group=True),
    Command("file", N_("Add test ro&ws from a file…"), lambda c: c.documents.add_test_rows()),
    Command("file", N_("Re&load"), lambda c: c.documents.reload(), "Ctrl+R",
            lambda c: _has_data(c) and c.documents.can_reload),
    Command("file", N_("&Save analysis"), lambda c: c.documents.save(), _Key.Save,
            starts_group=True),
    Command("file", N_("Save analysis &as…"), lambda c: c.documents.save(is_save_as=True),
            "Ctrl+Shift+S"),
    Command("file", N_("&Quit"), lambda c: c.window.close(), "Ctrl+Q", _always, starts_group=True),
    Command("edit", N_("&Undo"), lambda c: c.shown.undo(), _Key.Undo,
            lambda c: c.shown.can_undo),
    Command("edit", N_("&Redo"), lambda c: c.shown.redo(), _Key.Redo,
            lambda c: c.shown.can_redo),
    Command("edit", N_("&Paste a table"), lambda c: c.documents.paste(), _Key.Paste, _is_at_work,
            starts_group=True),
    Command("", N_("Type a threshold"), _focus_threshold, "Ctrl+L"),
    Command("", N_("Filter the rows…"), lambda c: FilterDialog(c.window, c.store).open(),
            "Ctrl+Shift+L"),
    Command("", N_("Search the rows"), lambda c: search_rows(c.window, c.store), "Ctrl+F"),
    Command("", N_("Copy the metrics"), lambda c: exporting.copy_metrics(c.store), "Ctrl+Shift+C"),
    Command("", N_("Save the report…"), lambda c: exporting.export_report(c.window, c.store),
            "Ctrl+E"),
    Command("", N_("Reset zoom"), _reset_zoom, "Ctrl+0", _shows_data),
    Command("", N_("Fill the window with a pane"), lambda c: projector.toggle_pane(c.window),
            "Ctrl+Shift+F", _shows_data),
    *(_page(page, number) for number, page in enumerate(PAGES, start=1)),
    _toggle(N_("&Intervals and bands"), "shows_intervals", "Ctrl+I"),
    _toggle(N_("scikit-learn's &matrix layout"), "is_sklearn_layout"),
    Command("view", N_("Clinical &words"), _switch_words, "", _is_at_work,
            lambda c: c.store.state.is_clinical),
    Command("view", N_("&Full screen"), lambda c: projector.toggle_full_screen(c.window), "F11",
            _always, lambda c: c.window.isFullScreen(), starts_group=True),
    Command("view", N_("La&rger text"),
            lambda c: projector.step_text(c.window, c.store, 1), _Key.ZoomIn,
            lambda _c: projector.can_step_text(1)),
    Command("view", N_("&Smaller text"),
            lambda c: projector.step_text(c.window, c.store, -1), _Key.ZoomOut,
            lambda _c: projector.can_step_text(-1)),
    Command("view", N_("&Usual text size"),
            lambda c: projector.set_text_size(c.window, c.store), "", _always),
    *(_theme(key, title) for key, title in theme.THEMES.items()),
    *map(_language, LANGUAGES),
    Command("", N_("Lesson"), lambda c: c.course.toggle(), "F2", _always),
    Command("", N_("Next step"), lambda c: c.course.move(1), "PgDown",
            lambda c: c.course.can_move(1)),
    Command("", N_("Previous step"), lambda c: c.course.move(-1), "PgUp",
            lambda c: c.course.can_move(-1)),
    Command("help", N_("Ma&nual"), lambda c: ManualDialog(c.window).open(), "", _always),
    Command("help", N_("&Shortcuts"), _show_shortcuts, "F1", _always),
    Command("help", N_("Add to the application &menu"), _add_launcher, "", _always),
    Command("help", N_("&About Limen"), lambda c: AboutDialog(c.window).open(), "", _always),
)
# fmt: on
