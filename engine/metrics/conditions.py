"""The conditions where a model will be used, which may differ from those of its test set."""

import math
from dataclasses import dataclass

from ..base import display
from ..base.arrays import Amount, ratio
from ..base.errors import Problem
from .counts import METRICS, Counts


@dataclass(frozen=True)
class Conditions:
    cost_fp: float = 1.0
    cost_fn: float = 1.0
    prevalence: float | None = None
    """The share of positives in the field; `None` takes the file's own."""

    def __post_init__(self) -> None:
        costs = (self.cost_fp, self.cost_fn)
        if not all(0 <= cost < math.inf for cost in costs) or not any(costs):
            raise Problem("Costs must be zero or more, and at least one must be above zero.")
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise Problem("The prevalence must lie strictly between 0 and 1 (0% and 100%).")

    def apply(self, counts: Counts) -> Counts:
        """The matrix that as many cases from the field would give."""
        if self.prevalence is None:
            return counts
        positives, negatives = self.prevalence * counts.total, (1 - self.prevalence) * counts.total
        return Counts(
            tp=positives * ratio(counts.tp, counts.positives),
            fp=negatives * ratio(counts.fp, counts.negatives),
            fn=positives * ratio(counts.fn, counts.positives),
            tn=negatives * ratio(counts.tn, counts.negatives),
        )

    def rescales(self, key: str) -> bool:
        """Whether the assumed prevalence changes a figure. A rate within one class is safe."""
        is_within_class = key in METRICS and METRICS[key].bottom in ("tp fn", "fp tn")
        return self.prevalence is not None and not is_within_class

    def qualify(self, key: str) -> str:
        """A metric's name, with the prevalence if the figure assumes one."""
        name = METRICS[key].name
        return self.at_prevalence(name) if self.rescales(key) else name

    def at_prevalence(self, name: str) -> str:
        return f"{name} at {display.as_percentage(self.prevalence)}%" if self.prevalence else name

    def figure(self, key: str, counts: Counts) -> Amount:
        """A metric, or `"cost"` (the mean for one case), of the observed `counts` in the field."""
        field = self.apply(counts) if self.rescales(key) else counts
        if key == "cost":
            return ratio(self.cost_fp * field.fp + self.cost_fn * field.fn, field.total)
        return getattr(field, key)

    def among(self, cases: int, counts: Counts) -> Counts:
        field = self.apply(counts)
        scale = ratio(cases, field.total)
        return Counts(field.tp * scale, field.fp * scale, field.fn * scale, field.tn * scale)

    def describe(self) -> str:
        """What is in force, or nothing when the file is taken as it is."""
        parts = []
        if self.prevalence is not None:
            parts.append(f"prevalence {100 * self.prevalence:.6g}%")
        if (self.cost_fp, self.cost_fn) != (1, 1):
            false_alarm, miss = display.exact(self.cost_fp), display.exact(self.cost_fn)
            parts.append(f"a false alarm costs {false_alarm}, a miss {miss}")
        return "; ".join(parts)


AS_IN_FILE = Conditions()
