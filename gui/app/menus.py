"""The menu bar, built from the commands."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QMenu, QMenuBar

from engine.base.translation import _
from engine.documents.opening import Request

from ..files.recovery import recoveries
from ..files.saving import describe_recovery, recent_files
from ..pages.context import Context
from ..widgets.text import without_mnemonic
from .commands import COMMANDS, MENUS, OPEN, Command


class Menus:
    def __init__(self, bar: QMenuBar, context: Context) -> None:
        self._bar, self._context = bar, context
        self._menus: dict[str, QMenu] = {}
        self.actions: dict[Command, QAction] = {}
        for command in COMMANDS:
            self.actions[command] = self._add(command)
            if command is OPEN:
                self.recent = self._menu("file/recent")
        self.recent.aboutToShow.connect(self._list_recent)

    def refresh(self) -> None:
        for command, action in self.actions.items():
            action.setEnabled(command.is_enabled(self._context))
            if command.is_checked:
                action.setChecked(command.is_checked(self._context))

    def reword(self) -> None:
        for key, menu in self._menus.items():
            menu.setTitle(_(MENUS[key]))
        for command, action in self.actions.items():
            action.setText(_(command.text))

    def _add(self, command: Command) -> QAction:
        if command.starts_group:
            self._menu(command.menu).addSeparator()
        home = self._menu(command.menu) if command.menu else self._context.window
        action = home.addAction(_(command.text))
        if isinstance(command.keys, str):
            action.setShortcut(command.keys)
        else:
            action.setShortcuts(command.keys)
        action.setCheckable(command.is_checked is not None)
        action.triggered.connect(partial(self._run, command))
        return action

    def _run(self, command: Command, _is_checked: bool = False) -> None:
        typing = self._context.window.focusWidget()
        if isinstance(typing, QLineEdit) and typing.isModified():  # a shortcut moves no focus
            typing.editingFinished.emit()
        command.run(self._context)

    def _menu(self, key: str) -> QMenu:
        if key not in self._menus:
            parent_key = key.rpartition("/")[0]
            parent = self._menu(parent_key) if parent_key else self._bar
            self._menus[key] = parent.addMenu(_(MENUS[key]))
        return self._menus[key]

    def _list_recent(self) -> None:
        self.recent.clear()
        for recovery in recoveries():
            restore = partial(self._context.documents.open, recovery)
            self.recent.addAction(without_mnemonic(describe_recovery(recovery)), restore)
        for path in recent_files():
            open_it = partial(self._context.documents.open, Request(path))
            self.recent.addAction(without_mnemonic(f"{path.name}  ({path.parent})"), open_it)
        if self.recent.isEmpty():
            self.recent.addAction(_("Nothing yet")).setEnabled(False)
