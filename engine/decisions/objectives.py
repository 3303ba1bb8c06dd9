"""What a rule can aim at, and what it can bound."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

import numpy as np

from ..base import display
from ..base.arrays import Floats, Mask
from ..base.errors import Problem
from ..base.translation import N_, _
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.registry import METRICS

ROUNDING = 1e-13
"""The gap within which two values are equal but for the order of their arithmetic."""


@dataclass(frozen=True)
class Objective:
    """An aim or a kind of bound. Its texts are untranslated: pass them through `_` to show them."""

    key: str
    title: str
    """The words of a menu."""
    description: str
    """The words of a sentence, with a `{bound}` if it has one."""
    operator: str = ""
    """How the bound is written; empty for an aim."""
    asks_for_flags: bool = False
    """Whether the bound is met by flagging more rows, and not by flagging fewer."""

    @property
    def can_guarantee(self) -> bool:
        """A number of rows says nothing of new data, which may have any number."""
        return bool(self.operator) and self.key != "flagged"


_AIMS = {key: metric.aim for key, metric in METRICS.items() if metric.aim}
OBJECTIVES = {
    objective.key: objective
    for objective in (
        # A menu offers first those that still mean something when one class is rare.
        *(Objective(key, *_AIMS[key]) for key in ("f1", "youden", "mcc", *_AIMS)),
        Objective("precision", N_("Precision at least"), N_("precision at least {bound}"), ">="),
        Objective("recall", N_("Recall at least"), N_("recall at least {bound}"), ">=", True),
        Objective(
            "specificity", N_("Specificity at least"), N_("specificity at least {bound}"), ">="
        ),
        Objective("npv", N_("NPV at least"), N_("NPV at least {bound}"), ">=", True),
        Objective("fpr", N_("FPR at most"), N_("FPR at most {bound}"), "<="),
        Objective(
            "flagged_share", N_("Share flagged at most"), N_("at most {bound} flagged"), "<="
        ),
        Objective("flagged", N_("Rows flagged at most"), N_("rows flagged at most {bound}"), "<="),
    )
}
RULE_FORMS = ", ".join(
    f"{objective.key}{objective.operator}X" if objective.operator else objective.key
    for objective in OBJECTIVES.values()
).replace("flagged_share<=X", "flagged<=X%")


@dataclass(frozen=True)
class Bound:
    """A limit on one metric: a share from 0 to 1, or for `"flagged"` a number of rows."""

    key: str
    value: float

    def __post_init__(self) -> None:
        if self.key not in OBJECTIVES or not OBJECTIVES[self.key].operator:
            raise no_such_rule(self.key)
        if self.key != "flagged" and not 0 <= self.value <= 1:
            raise Problem(
                _("The bound on {key} must lie between 0 and 1 (0% and 100%).", key=self.key)
            )

    @staticmethod
    def parse(text: str) -> "Bound | None":
        """Read `recall>=0.9`, `flagged<=2%` and the like; return `None` for anything else."""
        key, operator, value = parse_bound(text) or ("", "", 0)
        if key not in OBJECTIVES or OBJECTIVES[key].operator != operator:
            return None
        if key == "flagged" and "%" in text:
            return Bound("flagged_share", value)
        if key == "flagged" and 0 < value < 1:
            raise Problem(
                _(
                    "The bound on flagged is a number of rows, as in 'flagged<=100', or a "
                    "percentage, as in 'flagged<=2%'."
                )
            )
        return Bound(key, value)

    def __str__(self) -> str:
        if self.key == "flagged_share":  # in decimal, since 100 * 0.07 is not 7
            return f"flagged<={Decimal(display.exact(self.value)).scaleb(2):f}%"
        return f"{self.key}{OBJECTIVES[self.key].operator}{display.exact(self.value)}"

    @property
    def is_lower(self) -> bool:
        return OBJECTIVES[self.key].operator == ">="

    def describe(self) -> str:
        show = display.count if self.key == "flagged" else display.stated_percent
        return _(OBJECTIVES[self.key].description, bound=show(self.value))

    def value_of(self, counts: Counts, conditions: Conditions) -> Floats:
        values = counts.flagged if self.key == "flagged" else conditions.figure(self.key, counts)
        return np.asarray(values, float)

    def is_met(self, counts: Counts, conditions: Conditions) -> Mask:
        """Return whether each matrix meets it. An undefined metric meets no bound."""
        margin = self.value_of(counts, conditions) - self.value
        return margin >= -ROUNDING if self.is_lower else margin <= ROUNDING


def describe_bounds(bounds: Iterable[Bound]) -> str:
    texts = (bound.describe() for bound in bounds)
    return reduce(
        lambda earlier, last: _("{bounds} and {bound}", bounds=earlier, bound=last), texts
    )


def parse_bound(text: str) -> tuple[str, str, float] | None:
    """Return `"recall >= 90%"` as `("recall", ">=", 0.9)`."""
    plain = text.lower().replace("≥", ">=").replace("≤", "<=").replace(" ", "")
    match = re.fullmatch(r"(\w+)([<>]=?)(-?[0-9]*\.?[0-9]+)(%|e[-+]?[0-9]+)?", plain)
    if not match:
        return None
    return match[1], match[2], float(match[3] + (match[4] or "").replace("%", "e-2"))


def no_such_rule(text: str) -> Problem:
    return Problem(_("“{text}” is not a rule. The rules are {rules}.", text=text, rules=RULE_FORMS))
