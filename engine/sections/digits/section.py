"""The images behind the rows and the hyperplane among them, which only the window shows."""

from collections.abc import Iterable
from pathlib import Path

from ...base.translation import _
from ..section import Section
from .hyperplane import Hyperplane
from .images import Digits


class DigitsSection(Section):
    def digits(self) -> Digits:
        analysis = self.analysis
        return self.evaluator.cached(
            "digits",
            analysis.sample,
            lambda _progress: Digits.of(analysis),
            waiting=_("Reading the images…"),
        )

    def hyperplane(self, tables: Iterable[Path]) -> Hyperplane:
        """Return the model's hyperplane, whose weights may be saved beside one of `tables`."""
        digits = self.digits()
        return self.evaluator.cached(
            "hyperplane",
            digits,
            lambda _progress: Hyperplane.of(self.analysis, digits, tables),
            waiting=_("Reading the images…"),
        )
