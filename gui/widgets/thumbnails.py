"""Image files, read small and off the GUI thread."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QImageReader

from engine.base.progress import Progress
from engine.base.translation import _

from ..jobs import Jobs

_SIDE = 192
_MOST_KEPT = 400
_BATCH = 40


class Thumbnails:
    def __init__(self, jobs: Jobs, arrived: Callable[[], None]) -> None:
        self._jobs, self._arrived = jobs, arrived
        self._lane = f"thumbnails {id(self)}"
        self._kept: dict[Path, QImage] = {}
        self._wanted: dict[Path, None] = {}

    def get(self, path: Path) -> QImage | None:
        """`None` until it has been read; a null image if it cannot be."""
        if path not in self._kept:
            self._wanted[path] = None
            if not self._jobs.is_busy(self._lane):
                paths, self._wanted = list(self._wanted)[-_BATCH:], {}
                self._jobs.start(
                    self._lane,
                    lambda progress: _read(paths, progress),
                    self._keep,
                    lambda _problem: None,
                    is_announced=False,
                )
        return self._kept.get(path)

    def clear(self) -> None:
        self._jobs.cancel(self._lane)
        self._kept, self._wanted = {}, {}

    def _keep(self, images: dict[Path, QImage]) -> None:
        self._kept = dict(list((self._kept | images).items())[-_MOST_KEPT:])
        self._wanted = {path: None for path in self._wanted if path not in self._kept}
        self._arrived()


def _read(paths: list[Path], progress: Progress) -> dict[Path, QImage]:
    images = {}
    for path in paths:
        progress(_("Reading pictures"), None)
        reader = QImageReader(str(path))
        reader.setAutoTransform(True)
        if reader.size().isValid():
            reader.setScaledSize(
                reader.size().scaled(_SIDE, _SIDE, Qt.AspectRatioMode.KeepAspectRatio)
            )
        images[path] = reader.read()
    return images
