"""The system's file dialogs, which start in the folder that was last used."""

import re
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from engine.base.translation import _

_DATA_FILES = (
    "*.csv *.tsv *.txt *.dat *.gz *.xlsx *.xlsm *.xls *.ods *.parquet *.jsonl *.ndjson *.json "
    "*.zip *.feather *.arrow *.npy *.npz *.arff *.limen"
)


def file_to_read(parent: QWidget, title: str, patterns: str = "") -> Path | None:
    filters = f"Limen ({patterns})" if patterns else _filters()
    return _remember(QFileDialog.getOpenFileName(parent, title, _folder(), filters)[0])


def files_to_read(parent: QWidget, title: str) -> list[Path]:
    chosen = QFileDialog.getOpenFileNames(parent, title, _folder(), _filters())[0]
    return list(filter(None, map(_remember, chosen)))


def _filters() -> str:
    return f"{_('Predictions')} ({_DATA_FILES});;{_('All files')} (*)"


def folder_to_read(parent: QWidget, title: str) -> Path | None:
    return _remember(QFileDialog.getExistingDirectory(parent, title, _folder()))


def file_to_write(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """Ask for a path with one of the endings of `kinds`, which maps each to a name marked `N_`.

    An ending that is typed picks the format. Without one, the chosen type's is added.
    """
    filters: dict[str, str] = {}
    for ending, kind in kinds.items():
        patterns = " ".join(f"*{alias}" for alias in kinds if kinds[alias] == kind)
        filters.setdefault(f"{_(kind)} ({patterns})", ending)
    suggested = str(Path(_folder()) / (name + next(iter(kinds))))
    while True:
        chosen, picked = QFileDialog.getSaveFileName(parent, title, suggested, ";;".join(filters))
        if not chosen:
            return None
        ending = filters.get(picked, next(iter(kinds)))
        suggested = _with_ending(chosen, ending, tuple(kinds))
        if not suggested.lower().endswith(tuple(kinds)):
            refusal = _(
                "This cannot be saved as {ending}. End the name with one of {endings}.",
                ending=Path(suggested).suffix,
                endings=", ".join(kinds),
            )
            QMessageBox.warning(parent, "Limen", refusal)
            suggested = str(Path(suggested).with_suffix(ending))
        # The dialog has asked only about replacing the name that it gave.
        elif suggested == chosen or not Path(suggested).exists():
            return _remember(suggested)


def _with_ending(name: str, ending: str, known: tuple[str, ...]) -> str:
    """Return `name` with the ending that was typed, or else with `ending`.

    A system dialog may add `ending` to one of the `known` endings. Given a double ending such as
    .csv.gz, it may add only the last part, or add the whole twice. All of these are mended.
    """
    first, last = Path(f"name{ending}").suffixes[0], Path(f"name{ending}").suffix
    if name.lower().endswith(tuple(typed + ending for typed in known)) and not Path(name).exists():
        name = name[: -len(ending)]
    if first != last and name.lower().endswith((first, last)):
        stem = re.sub(f"(?i)({re.escape(first)}|{re.escape(last)})+$", "", name)
        return name if name.lower() == (stem + ending).lower() else stem + ending
    has_ending = Path(name).suffix[1:].isalpha()  # model.v2 and cut-0.5 have none
    return name if has_ending else name + ending


def start_beside(path: Path) -> None:
    """Have the next dialog start in this file's folder."""
    QSettings().setValue("folder", str(path.absolute().parent))


def _folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remember(chosen: str) -> Path | None:
    """Return the chosen path, or `None` if cancelled, and keep its folder for next time."""
    if not chosen:
        return None
    start_beside(Path(chosen))
    return Path(chosen)
