"""The formulas of derived models, as they are saved and shipped."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..base import display
from ..base.arrays import Ints
from ..metrics.calibrators import Calibrator, is_sound


@dataclass(frozen=True)
class Saving:
    """The expected saving of a flag: p × the row's miss cost − (1 − p) × its false alarm cost."""

    model: str
    """The id of the model that gives p."""
    positive: str
    cost_fp: float | str
    cost_fn: float | str
    calibrator: Calibrator | None = None
    """The map from that model's scores to p, unless they are p as they stand."""

    @property
    def columns(self) -> tuple[str, ...]:
        costs = self.cost_fn, self.cost_fp
        return tuple(dict.fromkeys(cost for cost in costs if isinstance(cost, str)))

    @property
    def is_sound(self) -> bool:
        """Whether an analysis could have saved it."""
        costs, calibrator = (self.cost_fp, self.cost_fn), self.calibrator
        return all(isinstance(cost, str) or 0 <= cost < math.inf for cost in costs) and (
            not calibrator or is_sound(calibrator, "isotonic" if calibrator.knots else "platt")
        )

    def __str__(self) -> str:
        miss, alarm = (
            cost if isinstance(cost, str) else display.in_full(cost)
            for cost in (self.cost_fn, self.cost_fp)
        )
        return f"p × {miss} − (1 − p) × {alarm}"


@dataclass(frozen=True)
class Predictor:
    """A column in a logistic regression."""

    column: str
    is_log: bool = False
    levels: tuple[tuple[str, ...], ...] = ()
    """The spellings of each category, with the reference first; none if it holds numbers."""
    coefficients: tuple[float, ...] = ()
    """That of its number, or of each category after the first."""
    no_score_codes: tuple[float, ...] = ()

    @property
    def term(self) -> str:
        return f"log({self.column})" if self.is_log else self.column

    @property
    def feature_names(self) -> list[str]:
        return [f"[{self.column} = {level[0]}]" for level in self.levels[1:]] or [self.term]


@dataclass(frozen=True)
class Combination:
    """A logistic regression, which gives the probability of `positive`."""

    positive: str
    intercept: float
    predictors: tuple[Predictor, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(predictor.column for predictor in self.predictors)

    @property
    def coefficients(self) -> list[tuple[str, float]]:
        return [
            pair
            for predictor in self.predictors
            for pair in zip(predictor.feature_names, predictor.coefficients, strict=True)
        ]

    @property
    def is_sound(self) -> bool:
        """Whether an analysis could have saved it. It may raise `ValueError` instead."""
        numbers = self.intercept, *(value for _name, value in self.coefficients)
        return len(numbers) > 1 and all(map(math.isfinite, numbers))

    def __str__(self) -> str:
        terms = (
            f" {'−' if value < 0 else '+'} {display.in_full(abs(value))} × {name}"
            for name, value in self.coefficients
        )
        return display.in_full(self.intercept) + "".join(terms)


class Fit(NamedTuple):
    """How a combination was fitted on the open data."""

    rows: Ints
    is_out_of_fold: bool
    """Whether the judged rows are among those, and so have their scores from the other folds."""
    cautions: tuple[str, ...]
    errors: list[float]
    """The standard errors of the intercept, and then of each coefficient."""
    degrees_of_freedom: float
