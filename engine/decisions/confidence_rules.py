"""Finding the confidence to abstain under, from the error or the coverage that is wanted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..base import display
from ..base.errors import Problem
from ..base.translation import _
from ..metrics.abstention import coverage_of, error_of
from ..metrics.ranking import Ranking
from ..metrics.thresholds import shortest_threshold
from .objectives import parse_bound

_ROUNDING = 1e-12
"""The relative tolerance within which sums of weights still meet a bound."""


@dataclass(frozen=True)
class ConfidenceRule:
    """The most coverage with at most that error, or the least that reaches that coverage."""

    key: Literal["error", "coverage"]
    bound: float

    def __post_init__(self) -> None:
        if self.key == "error" and not 0 <= self.bound < 1:
            raise Problem(_("The wanted error must be at least 0% and under 100%."))
        if self.key == "coverage" and not 0 < self.bound <= 1:
            raise Problem(_("The wanted coverage must be above 0% and at most 100%."))

    def __str__(self) -> str:
        return f"{self.key}{'<=' if self.key == 'error' else '>='}{display.exact(self.bound)}"

    def describe(self) -> str:
        bound = display.stated_percent(self.bound)
        if self.key == "error":
            return _("error at most {bound}", bound=bound)
        return _("coverage at least {bound}", bound=bound)

    def choose(self, ranking: Ranking) -> float:
        """Return the minimum confidence that meets the rule on a `Confidences.ranking`."""
        if not ranking.total:
            raise Problem(_("There are no rows."))
        candidates = ranking.thresholds()
        counts = ranking.at(candidates)
        if self.key == "coverage":
            is_enough = coverage_of(counts) >= self.bound * (1 - _ROUNDING)
            return shortest_threshold(ranking, candidates[is_enough][0])
        errors = error_of(counts)
        meeting = candidates[errors <= self.bound * (1 + _ROUNDING)]
        if not len(meeting):
            text = _(
                "No confidence brings the error down to {bound}. The lowest is {lowest}.",
                bound=display.stated_percent(self.bound),
                lowest=display.percent(float(np.nanmin(errors))),
            )
            raise Problem(text)
        return shortest_threshold(ranking, meeting[-1])


def read_abstention(text: str) -> float | ConfidenceRule:
    """Parse a number, `error<=2%` or `coverage>=90%`, as an option or a keyword gives it."""
    match parse_bound(text):
        case "error", "<=", bound:
            return ConfidenceRule("error", bound)
        case "coverage", ">=", bound:
            return ConfidenceRule("coverage", bound)
    try:
        return display.read_number(text, "confidence", is_option=True)
    except Problem:
        refusal = _(
            "“{text}” is no confidence to abstain under. Give a number such as 0.9, or a rule "
            "such as 'error<=2%' or 'coverage>=90%'.",
            text=display.shorten(text),
        )
        raise Problem(refusal) from None
