"""The pictures of rows. Image files are read small, and off the GUI thread."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter

from engine.base.progress import Progress
from engine.base.translation import _
from engine.sections.rows.pictures import Picture

from ..state.jobs import Jobs
from .painting import tinted

_CACHED_PIXELS = 15_000_000
_BATCH = 40


class Thumbnails:
    """A cache of image files, scaled to fit `side` pixels. It calls `arrived` as they are read."""

    def __init__(self, jobs: Jobs, arrived: Callable[[], None], side: int = 192) -> None:
        self._jobs, self._arrived, self._side = jobs, arrived, side
        self._capacity = _CACHED_PIXELS // side**2
        self._lane = f"thumbnails {id(self)}"
        self._cache: dict[Path, QImage] = {}
        self._requested: dict[Path, None] = {}

    def get(self, path: Path) -> QImage | None:
        """Return an image: `None` until it has been read, and a null image if it cannot be."""
        if path not in self._cache:
            self._requested[path] = None
            if not self._jobs.is_busy(self._lane):
                paths, self._requested = list(self._requested)[-min(_BATCH, self._capacity) :], {}
                self._jobs.start(
                    self._lane,
                    lambda progress: _read(paths, self._side, progress),
                    self._store,
                    lambda _problem: None,
                    is_announced=False,
                )
        return self._cache.get(path)

    def clear(self) -> None:
        self._jobs.cancel(self._lane)
        self._cache, self._requested = {}, {}

    def _store(self, images: dict[Path, QImage]) -> None:
        self._cache = dict(list((self._cache | images).items())[-self._capacity :])
        self._requested = {path: None for path in self._requested if path not in self._cache}
        self._arrived()


def paint_picture(
    painter: QPainter, tile: QRectF, picture: Picture, read: Callable[[Path], QImage | None]
) -> None:
    """Paint a picture in the middle of a tile, as large as fits. `read` is a `Thumbnails.get`."""
    if isinstance(picture, bytes):
        image = tinted(picture)
    elif picture and (thumbnail := read(picture)) and not thumbnail.isNull():
        image = thumbnail
    else:
        return
    rect = QRectF(tile)
    rect.setSize(image.size().toSizeF().scaled(tile.size(), Qt.AspectRatioMode.KeepAspectRatio))
    rect.moveCenter(tile.center())
    painter.drawImage(rect, image)


def _read(paths: list[Path], side: int, progress: Progress) -> dict[Path, QImage]:
    images = {}
    for path in paths:
        progress(_("Reading pictures"), None)
        reader = QImageReader(str(path))
        reader.setAutoTransform(True)
        if reader.size().isValid():
            reader.setScaledSize(
                reader.size().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
            )
        images[path] = reader.read()
    return images
