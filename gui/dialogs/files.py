"""The system's file dialogs, which start in the folder that was last used."""

from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.base.translation import _

_DATA_FILES = (
    "*.csv *.tsv *.txt *.dat *.gz *.xlsx *.xlsm *.xls *.ods *.parquet *.jsonl *.ndjson *.json "
    "*.zip *.feather *.arrow *.npy *.npz *.arff *.limen"
)


def file_to_read(parent: QWidget, title: str) -> Path | None:
    filters = f"{_('Predictions')} ({_DATA_FILES});;{_('All files')} (*)"
    return _remember(QFileDialog.getOpenFileName(parent, title, _folder(), filters)[0])


def folder_to_read(parent: QWidget, title: str) -> Path | None:
    return _remember(QFileDialog.getExistingDirectory(parent, title, _folder()))


def file_to_write(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` are endings and their `N_` names. The ending picked is added where it lacks."""
    filters = {f"{_(kind)} (*{ending})": ending for ending, kind in kinds.items()}
    suggested = str(Path(_folder()) / (name + next(iter(kinds))))
    chosen, picked = QFileDialog.getSaveFileName(parent, title, suggested, ";;".join(filters))
    if chosen and not chosen.lower().endswith(tuple(kinds)):
        chosen += filters.get(picked, next(iter(kinds)))
        if Path(chosen).exists():  # the dialog asked about the name without its ending
            return file_to_write(parent, title, str(Path(chosen).with_suffix("")), kinds)
    return _remember(chosen)


def _folder() -> str:
    return str(QSettings().value("folder", str(Path.home())))


def _remember(chosen: str) -> Path | None:
    if not chosen:
        return None
    QSettings().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)
