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
        return self.results.get(
            f"digits {analysis.model}",
            analysis.sample,
            lambda _progress: Digits.of(analysis),
            waiting=_("Reading the images…"),
        )

    def hyperplane(self, tables: Iterable[Path]) -> Hyperplane:
        """Return the model's hyperplane, whose weights may be saved beside one of `tables`."""
        digits = self.digits()
        return self.results.get(
            f"hyperplane {self.analysis.model}",
            digits,
            lambda _progress: Hyperplane.of(self.analysis, digits, tables),
            waiting=_("Reading the images…"),
        )
