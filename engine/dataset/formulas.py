"""The formulas of derived models, as they are saved and shipped."""

import math
from dataclasses import dataclass

from ..base import display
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
