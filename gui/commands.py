"""Every command as a record. Menus, shortcuts and the list of shortcuts are built from these."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu

from engine.base.examples import EXAMPLES
from engine.documents.opening import Request
from engine.reports.sheets import Entry, Sheet

from . import exporting, theme
from .dialogs.about import AboutDialog
from .dialogs.small import SheetDialog
from .documents import recent_files
from .launcher import install_launcher
from .pages import PAGES
from .store import Notice
from .widgets.basics import without_mnemonic

if TYPE_CHECKING:
    from .window import Window

Test = Callable[["Window"], bool]
_RECENT = "&File/Open &recent"
_GESTURES = (
    ("Step through the scores", "← → (with Shift, 100 at a time)"),
    ("Move the threshold", "Drag or click in any plot"),
    ("Select a range of scores", "Shift-drag in the histogram"),
    ("Zoom", "Wheel, or + and − in a plot; Home resets"),
    ("Pan", "Ctrl-drag, or drag with the middle button"),
    ("Copy a table or the selected rows", "Ctrl+C"),
    ("Cancel work, or clear the selection", "Esc"),
)


def _always(_window: "Window") -> bool:
    return True


def _has_data(window: "Window") -> bool:
    return window.store.state.analysis is not None


@dataclass(frozen=True)
class Command:
    menu: str
    """Submenus follow a slash."""
    text: str
    run: Callable[["Window"], object]
    keys: str | QKeySequence.StandardKey = ""
    is_enabled: Test = _has_data
    is_checked: Test | None = None
    starts_group: bool = False


def _toggle(text: str, field: str, keys: str = "", starts_group: bool = False) -> Command:
    def is_on(window: "Window") -> bool:
        return bool(getattr(window.store.state, field))

    def flip(window: "Window") -> None:
        window.store.update(**{field: not is_on(window)})

    return Command("&View", text, flip, keys, _has_data, is_on, starts_group)


def _example(number: int) -> Command:
    example = EXAMPLES[number]
    return Command(
        "E&xamples", example.title, lambda w: w.documents.open(Request(example.path)), "", _always
    )


def _page(number: int) -> Command:
    page = PAGES[number]
    return Command(
        "&View",
        page.name,
        lambda w: w.store.update(page=page.name),
        f"Ctrl+{number + 1}",
        lambda w: _has_data(w) and page.can_show(w.store.analysis),
    )


def _theme(name: str) -> Command:
    def choose(window: "Window") -> None:
        theme.choose(name)
        window.store.update()

    return Command(
        "&View/&Theme", name.capitalize(), choose, "", _always, lambda _: theme.chosen() == name
    )


def _show_shortcuts(window: "Window") -> None:
    keyed = (
        (
            command.text.replace("&", "").rstrip("…"),
            action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
        )
        for command, action in window.menus.actions.items()
    )
    rows = [[Entry(what), Entry(keys)] for what, keys in (*_GESTURES, *keyed) if keys]
    sheet = Sheet("Shortcuts", ["To", "Use"], rows)
    SheetDialog(window, sheet, "Tab reaches every control.", 300).open()


def _add_launcher(window: "Window") -> None:
    with window.store.complaining():
        window.store.notify(Notice("note", install_launcher()))


_Key = QKeySequence.StandardKey
_EXPORT = "&File/&Export"

# fmt: off
COMMANDS = (
    Command("&File", "&Open…", lambda w: w.documents.browse(), _Key.Open, _always),
    Command("&File", "Open a Parquet &folder…", lambda w: w.documents.browse_folder(), "", _always),
    Command("&File", "&Train…", lambda w: w.documents.ask_to_train(), "Ctrl+T", _always),
    Command("&File", "Add &models from a file…", lambda w: w.documents.add_from_file(),
            starts_group=True),
    Command("&File", "&Columns…", lambda w: w.documents.ask_for_columns(), "Ctrl+K"),
    Command("&File", "Re&load", lambda w: w.documents.reload(), "Ctrl+R",
            lambda w: _has_data(w) and not w.documents.is_only_in_memory),
    Command("&File", "&Save analysis", lambda w: w.documents.save(), _Key.Save, starts_group=True),
    Command("&File", "Save analysis &as…", lambda w: w.documents.save(is_save_as=True),
            "Ctrl+Shift+S"),
    Command(_EXPORT, "HTML &report…", lambda w: exporting.export_report(w, w.store), "Ctrl+E"),
    Command(_EXPORT, "All &thresholds…", lambda w: exporting.export_thresholds(w, w.store)),
    Command(_EXPORT, "&Selected rows…", lambda w: exporting.export_rows(w, w.store)),
    Command(_EXPORT, "&Predictions…", lambda w: exporting.export_predictions(w, w.store)),
    Command("&File", "&Quit", lambda w: w.close(), "Ctrl+Q", _always, starts_group=True),
    Command("&Edit", "&Undo", lambda w: w.store.travel(-1), _Key.Undo,
            lambda w: w.store.can_travel(-1)),
    Command("&Edit", "&Redo", lambda w: w.store.travel(1), _Key.Redo,
            lambda w: w.store.can_travel(1)),
    Command("&Edit", "&Copy the metrics", lambda w: exporting.copy_metrics(w.store), "Ctrl+Shift+C",
            starts_group=True),
    Command("&Edit", "&Paste a table", lambda w: w.documents.paste(), _Key.Paste, _always),
    Command("&Edit", "Type a &threshold", lambda w: w.focus_threshold(), "Ctrl+L",
            starts_group=True),
    *map(_page, range(len(PAGES))),
    _toggle("&Intervals and bands", "shows_intervals", "Ctrl+I", starts_group=True),
    _toggle("scikit-learn's &matrix layout", "is_sklearn_layout"),
    _toggle("&Log counts", "is_log"),
    _toggle("Lo&git axis", "is_logit"),
    Command("&View", "Reset &zoom", lambda w: w.reset_zoom(), "Ctrl+0", starts_group=True),
    *map(_theme, theme.THEMES),
    *map(_example, range(len(EXAMPLES))),
    Command("&Help", "&Shortcuts", _show_shortcuts, "F1", _always),
    Command("&Help", "Add to the application &menu", _add_launcher, "", _always),
    Command("&Help", "&About Limen", lambda w: AboutDialog(w).open(), "", _always),
)
# fmt: on


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._menus: dict[str, QMenu] = {}
        self.actions: dict[Command, QAction] = {}
        for command in COMMANDS:
            menu = self._menu(command.menu)
            if command.starts_group:
                menu.addSeparator()
            action = self.actions[command] = menu.addAction(command.text)
            if isinstance(command.keys, str):
                action.setShortcut(command.keys)
            else:
                action.setShortcuts(command.keys)
            action.setCheckable(command.is_checked is not None)
            action.triggered.connect(partial(self._run, command))
            if len(self.actions) == 1:
                self.recent = self._menu(_RECENT)
        self.recent.aboutToShow.connect(self._list_recent)

    def refresh(self) -> None:
        for command, action in self.actions.items():
            action.setEnabled(command.is_enabled(self._window))
            if command.is_checked:
                action.setChecked(command.is_checked(self._window))

    def _run(self, command: Command, _is_checked: bool = False) -> None:
        typing = self._window.focusWidget()
        if isinstance(typing, QLineEdit) and typing.isModified():  # a shortcut moves no focus
            typing.editingFinished.emit()
        command.run(self._window)

    def _menu(self, path: str) -> QMenu:
        if path not in self._menus:
            above, _, name = path.rpartition("/")
            self._menus[path] = (self._menu(above) if above else self._window.menuBar()).addMenu(
                name
            )
        return self._menus[path]

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            open_it = partial(self._window.documents.open, Request(path))
            self.recent.addAction(without_mnemonic(f"{path.name}  ({path.parent})"), open_it)
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)
