"""An image, a linear model's weights and their product, as three pictures."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.base.translation import _
from engine.sections.digits.hyperplane import Breakdown, SignedImage

from .. import theme
from .basics import CENTRE, write
from .painting import tinted

RAISING, LOWERING = "accent", "warning"
_SIGN, _CAPTION = 34, 18


class ProductView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._tiles: list[tuple[str, list[tuple[bytes, str]]]] = []
        """The caption of each picture, and its layers with their inks."""
        self.setAccessibleName(_("The image, the weights and their product"))
        self.setMinimumSize(180, 56)

    def show_breakdown(self, breakdown: Breakdown, folds: int) -> None:
        weights, products = (
            list(zip(SignedImage.of(values), (RAISING, LOWERING), strict=True))
            for values in (breakdown.weights, breakdown.products)
        )
        fold_caption = _("Weights of fold {fold}", fold=breakdown.fold + 1)
        self._tiles = [
            (_("Pixels"), [(breakdown.image, "text")]),
            (fold_caption if folds > 1 else _("Weights"), weights),
            (_("Products"), products),
        ]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        side = min(self.height() - theme.scaled(_CAPTION) - 1, (self.width() - 3 * _SIGN) // 3)
        pitch = min(self.width() // 3, max(side + _SIGN, theme.scaled(150)))
        left = (self.width() - 2 * pitch - side) // 2
        top = (self.height() - theme.scaled(_CAPTION) - side) // 2
        with QPainter(self) as painter:
            for index, (caption, layers) in enumerate(self._tiles):
                tile = QRectF(left + index * pitch, top, side, side)
                for levels, ink in layers:
                    painter.drawImage(tile, tinted(levels, ink))
                painter.setPen(theme.color("border"))
                painter.drawRect(tile)
                under = QRectF(
                    tile.center().x() - pitch / 2, tile.bottom(), pitch, theme.scaled(_CAPTION)
                )
                write(painter, under, caption, "muted", CENTRE, 12)
                if index < 2:
                    between = QRectF(tile.right(), top, pitch - side, side)
                    write(painter, between, "×="[index], "text", CENTRE, 20)
