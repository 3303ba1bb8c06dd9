"""The system's file dialogs, which start in the folder that was last used."""

import re
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.base.translation import _

_DATA_FILES = (
    "*.csv *.tsv *.txt *.dat *.gz *.xlsx *.xlsm *.xls *.ods *.parquet *.jsonl *.ndjson *.json "
    "*.zip *.feather *.arrow *.npy *.npz *.arff *.limen"
)


def file_to_read(parent: QWidget, title: str) -> Path | None:
    return _remember(QFileDialog.getOpenFileName(parent, title, _folder(), _filters())[0])


def files_to_read(parent: QWidget, title: str) -> list[Path]:
    chosen = QFileDialog.getOpenFileNames(parent, title, _folder(), _filters())[0]
    return list(filter(None, map(_remember, chosen)))


def _filters() -> str:
    return f"{_('Predictions')} ({_DATA_FILES});;{_('All files')} (*)"


def folder_to_read(parent: QWidget, title: str) -> Path | None:
    return _remember(QFileDialog.getExistingDirectory(parent, title, _folder()))


def file_to_write(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """Ask for a path to save to, and add the chosen type's ending if it is missing.

    `kinds` maps each file ending to its name, marked with `N_`.
    """
    filters = {f"{_(kind)} (*{ending})": ending for ending, kind in kinds.items()}
    suggested = str(Path(_folder()) / (name + next(iter(kinds))))
    while True:
        chosen, picked = QFileDialog.getSaveFileName(parent, title, suggested, ";;".join(filters))
        ending = filters.get(picked, next(iter(kinds)))
        suggested = chosen and _with_ending(chosen, ending, tuple(kinds))
        # The dialog has asked only about replacing the name that it gave.
        if suggested == chosen or not Path(suggested).exists():
            return _remember(suggested)


def _with_ending(name: str, ending: str, known: tuple[str, ...]) -> str:
    """Return `name` with `ending`, unless it already has one of the `known` endings.

    Given a double ending such as .csv.gz, a system dialog may add only its last part, or add the
    whole twice. Both are mended.
    """
    first, last = Path(f"name{ending}").suffixes[0], Path(f"name{ending}").suffix
    if first != last and name.lower().endswith((first, last)):
        stem = re.sub(f"(?i)({re.escape(first)}|{re.escape(last)})+$", "", name)
        return name if name.lower() == (stem + ending).lower() else stem + ending
    return name if name.lower().endswith(known) else name + ending


def _folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remember(chosen: str) -> Path | None:
    """Return the chosen path, or `None` if cancelled, and keep its folder for next time."""
    if not chosen:
        return None
    QSettings().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)
