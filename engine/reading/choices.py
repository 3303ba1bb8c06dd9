"""What a person says about a file. Whatever is left unsaid is found by convention, or asked."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Choices:
    label: str | None = None
    scores: tuple[str, ...] = ()
    predictions: tuple[str, ...] = ()
    positive: str | None = None
    weight: str | None = None
    labels_file: Path | None = None
    id: str | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False
    keep_na: bool = False
    decimal: Literal["point", "comma"] | None = None
    letter_case: Literal["merge", "keep"] | None = None
    score_of: Literal["positive", "predicted"] | None = None
    """Whose probability a lone score is: the positive class's, or the predicted class's."""
    class_order: tuple[str, ...] = ()
    """The label that each score column, or each place in a list, stands for."""
    are_separate_models: bool = False
    """A lone prediction is a model of its own, not the one that was saved with the scores."""

    def releasing(self, columns: Collection[str | None]) -> "Choices":
        """With these columns freed of their roles, to be given another."""
        return replace(
            self,
            label=None if self.label in columns else self.label,
            weight=None if self.weight in columns else self.weight,
            scores=tuple(name for name in self.scores if name not in columns),
            predictions=tuple(name for name in self.predictions if name not in columns),
        )
