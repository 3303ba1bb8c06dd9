"""What every evaluator returns: a metric's value with its interval, for some rows."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..analysis.analysis import Analysis
from ..analysis.costs import policy_cost
from ..analysis.one_vs_rest import OneVsRest
from ..base import display
from ..base.arrays import ratio
from ..base.translation import _
from ..inference.curves import CurveEstimates
from ..inference.intervals import interval, widened_for_slice
from ..inference.published import delong_interval, logit_interval
from ..inference.rates import Interval
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.costs import RowCosts
from ..metrics.counts import CELLS, Counts
from ..metrics.ranking import Ranking
from ..metrics.registry import AREAS, MATRIX_METRICS, PICKABLE
from .uncertainty import Intervals


class Estimate(NamedTuple):
    metric: str
    """Its key in the registry."""
    value: float
    interval: Interval | None = None
    """The 95% interval; `None` if it is withheld, or not ready yet."""
    reason: str = ""
    """Why the value is undefined, if it is and that is known."""


@dataclass(frozen=True, eq=False)
class Estimates(ABC):
    """One model's metrics on some rows. Every table is a pivot of these."""

    row_count: int
    size: float
    """The number of rows, or their weight."""

    @property
    def conditions(self) -> Conditions:
        """The prevalence and the costs that the values assume."""
        return AS_IN_FILE

    @abstractmethod
    def __iter__(self) -> Iterator[str]:
        """Yield the keys of the metrics that a report gives."""

    @abstractmethod
    def __getitem__(self, key: str) -> Estimate: ...

    @abstractmethod
    def as_json(self) -> dict[str, Any]:
        """Return the values by key, and their intervals under `"intervals"`."""

    def value(self, key: str) -> float:
        return self[key].value

    def name(self, key: str) -> str:
        """Return a metric's name, with whatever it assumes."""
        return self.conditions.qualify(key)


@dataclass(frozen=True, eq=False)
class StoredEstimates(Estimates):
    """Estimates that took a pass over the rows, as those of all classes or labels do."""

    values: Mapping[str, float]
    intervals: Mapping[str, Interval | None] = field(default_factory=dict)
    """The intervals that were computed, which may be none yet."""
    reasons: Mapping[str, str] = field(default_factory=dict)

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def __getitem__(self, key: str) -> Estimate:
        value = self.values[key]
        reason = self.reasons.get(key, "") if math.isnan(value) else ""
        return Estimate(key, value, self.intervals.get(key), reason)

    def as_json(self) -> dict[str, Any]:
        return {**self.values, "intervals": dict(self.intervals)}

    @property
    def withheld(self) -> set[str]:
        """The metrics that are defined, but for which the data supports no interval."""
        return {
            key
            for key, interval in self.intervals.items()
            if interval is None and not math.isnan(self.values[key])
        }


@dataclass(frozen=True, eq=False)
class BinaryEstimates(Estimates):
    """Estimates at one threshold. Each is computed from the sorted scores when it is asked for."""

    analysis: Analysis
    """Where the threshold and the conditions come from."""
    sample: OneVsRest
    row_costs: RowCosts | None
    """`None` if one of the rows lacks its cost, as training rows may."""
    is_slice: bool = False
    """A slice keeps its own prevalence, whereas a split or a fold stands for the whole field."""
    intervals: Intervals | None = None
    """The intervals that depend on the threshold; `None` until they are ready."""
    assumed: Conditions | None = None
    """Conditions in place of the analysis's."""
    awaits_cost: bool = False
    """Whether the interval of a cost by row is not ready, since a drag cannot wait for it."""

    def assuming(self, conditions: Conditions) -> "BinaryEstimates":
        intervals = self.intervals and replace(self.intervals, conditions=conditions)
        return replace(self, intervals=intervals, assumed=conditions)

    @property
    def ranking(self) -> Ranking:
        return self.sample.ranking

    @cached_property
    def curves(self) -> CurveEstimates:
        return CurveEstimates(self.ranking, self.conditions, *self.analysis.fprs)

    @property
    def requested(self) -> tuple[str, ...]:
        """The metrics that were asked for, by giving their beta or their FPR."""
        return ("f_beta",) * bool(self.conditions.beta) + self.curves.requested

    @cached_property
    def counts(self) -> Counts:
        if self.intervals:
            return self.intervals.counts
        # For one cut in each of a year's days, this is several times quicker than `Ranking.at`.
        cut = np.float64(self.ranking.sign * self.analysis.threshold)
        fn, tn = (side.weight_before(bisect_left(side.scores, cut)) for side in self.ranking.sides)
        return self.ranking.counts(np.asarray(fn).item(), np.asarray(tn).item())

    @property
    def conditions(self) -> Conditions:
        if self.is_slice and self.analysis.conditions.prevalence is not None:
            return self.analysis.conditions.within(self.counts, self.analysis.counts)
        return self.assumed or self.analysis.conditions

    def __iter__(self) -> Iterator[str]:
        return iter((*AREAS, *(metric.key for metric in PICKABLE), *self.requested))

    def name(self, key: str) -> str:
        if key == "recall_at_fpr":
            return _("Recall at FPR {fpr}", fpr=display.stated_percent(self.curves.at_fpr or 0))
        if key == "partial_auc":
            fpr = display.stated_percent(self.curves.partial_fpr or 1)
            return _("Partial AUC to FPR {fpr}", fpr=fpr)
        return super().name(key)

    def value(self, key: str) -> float:
        match key:
            case "roc_auc":
                return self.ranking.roc_auc
            case "average_precision":
                return self.ranking.average_precision_in(self.conditions)
            case "total_cost" if self.row_costs is None:
                return math.nan
            case "total_cost":
                whole = self.analysis.counts if self.is_slice else None
                conditions = self.assumed or self.analysis.conditions
                return policy_cost(self.sample, self.analysis.policy, conditions, whole)
            case "cost":
                return float(ratio(self.value("total_cost"), self.size))
        if key in MATRIX_METRICS:
            return float(self.conditions.figure(key, self.counts))
        return self.curves[key][0]

    def __getitem__(self, key: str) -> Estimate:
        if key not in self._computed:
            value = self.value(key)
            reason = self._why_undefined(key) if math.isnan(value) else ""
            self._computed[key] = Estimate(
                key, value, None if math.isnan(value) else self._interval(key), reason
            )
        return self._computed[key]

    @cached_property
    def _computed(self) -> dict[str, Estimate]:
        return {}

    def _interval(self, key: str) -> Interval | None:
        is_of_curve = key in self.curves.keys
        if is_of_curve and not (self.is_slice and self.conditions.rescales(key)):
            return self.curves[key][1]
        if self.intervals is None:
            return None
        if is_of_curve:  # PR-AUC, the only one that a prevalence changes
            bounds, area_in = self.curves[key][1], self.ranking.average_precision_in
            return widened_for_slice(bounds, key, area_in, self.counts, self.conditions)
        if key in MATRIX_METRICS:
            return self.intervals.around(key)
        bounds = None if self.awaits_cost else self.intervals.around("cost")
        cases = self._cases_in_field() / (self.size if key == "cost" else 1)
        return bounds and (cases * bounds[0], cases * bounds[1])

    def _cases_in_field(self) -> float:
        """Return the number of cases that the total cost is of, as the cost of one error each."""
        all_wrong = Counts(0, self.counts.negatives, self.counts.positives, 0)
        whole = self.analysis.counts if self.is_slice else None
        prevalence = (self.assumed or self.analysis.conditions).prevalence
        return float(Conditions(prevalence=prevalence).total_cost(all_wrong, whole=whole))

    def as_json(self) -> dict[str, Any]:
        return {
            "n": self.counts.total,
            "prevalence": self.counts.prevalence,
            **{cell: getattr(self.counts, cell) for cell in CELLS},
            **{key: self[key].value for key in self},
            "intervals": {
                "prevalence": self.intervals and interval("prevalence", self.counts),
                **{key: self[key].interval for key in (*self, "cost", "total_cost")},
                "roc_auc_delong": delong_interval(self.ranking),
                "roc_auc_logit": logit_interval(self.ranking),
            },
        }

    def _why_undefined(self, key: str) -> str:
        if key not in MATRIX_METRICS:
            return (key in self.curves.keys and self.ranking.why_no_curve) or ""
        if not self.counts.total:
            return _("There are no rows.")
        has_both_classes = self.counts.positives and self.counts.negatives
        if self.conditions.prevalence is not None and not has_both_classes:
            return _("There is only one class.")
        return _(MATRIX_METRICS[key].undefined)
