"""Learn: what do these words mean?"""

from PySide6.QtWidgets import QWidget

from engine.sections.digits.images import has_digits

from ..panes.digits import DigitGridPane, DigitNumbersPane, HyperplanePane, WeightsPane
from ..widgets.arrangements import above, beside, one_of
from .context import Context


def build(context: Context) -> QWidget:
    return one_of((has_digits, beside(
        (55, above((60, HyperplanePane), (40, WeightsPane))),
        (45, above((30, DigitGridPane), (70, DigitNumbersPane))),
    )))(context.store)  # fmt: skip
