"""The pictures of rows. Image files are read small, and off the GUI thread."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter

from engine.base.progress import Progress
from engine.base.translation import _
from engine.sections.rows.pictures import Picture
from engine.training.datasets import SIDE

from .. import theme
from ..state.jobs import Jobs

_PIXELS_KEPT = 15_000_000
_BATCH = 40


class Thumbnails:
    def __init__(self, jobs: Jobs, arrived: Callable[[], None], side: int = 192) -> None:
        self._jobs, self._arrived, self._side = jobs, arrived, side
        self._most_kept = _PIXELS_KEPT // side**2
        self._lane = f"thumbnails {id(self)}"
        self._kept: dict[Path, QImage] = {}
        self._wanted: dict[Path, None] = {}

    def get(self, path: Path) -> QImage | None:
        """`None` until it has been read; a null image if it cannot be."""
        if path not in self._kept:
            self._wanted[path] = None
            if not self._jobs.is_busy(self._lane):
                paths, self._wanted = list(self._wanted)[-min(_BATCH, self._most_kept) :], {}
                self._jobs.start(
                    self._lane,
                    lambda progress: _read(paths, self._side, progress),
                    self._keep,
                    lambda _problem: None,
                    is_announced=False,
                )
        return self._kept.get(path)

    def clear(self) -> None:
        self._jobs.cancel(self._lane)
        self._kept, self._wanted = {}, {}

    def _keep(self, images: dict[Path, QImage]) -> None:
        self._kept = dict(list((self._kept | images).items())[-self._most_kept :])
        self._wanted = {path: None for path in self._wanted if path not in self._kept}
        self._arrived()


def paint_picture(
    painter: QPainter, tile: QRectF, picture: Picture, read: Callable[[Path], QImage | None]
) -> None:
    """In the middle of a tile, as large as fits. `read` is a `Thumbnails.get`."""
    if isinstance(picture, bytes):
        image = QImage(picture, SIDE, SIDE, SIDE, QImage.Format.Format_Indexed8)
        image.setColorTable(theme.shades("text"))
    elif picture and (thumbnail := read(picture)) and not thumbnail.isNull():
        image = thumbnail
    else:
        return
    fitted = QRectF(tile)
    fitted.setSize(image.size().toSizeF().scaled(tile.size(), Qt.AspectRatioMode.KeepAspectRatio))
    fitted.moveCenter(tile.center())
    painter.drawImage(fitted, image)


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
