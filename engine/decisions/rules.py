"""Rules that choose a threshold."""

import re
from dataclasses import dataclass

import numpy as np

from ..base import display
from ..base.arrays import Floats
from ..base.errors import Problem
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import METRICS, Counts
from ..metrics.ranking import Ranking
from ..metrics.thresholds import tidy
from .guarantees import guaranteed_cut


@dataclass(frozen=True)
class Objective:
    key: str
    title: str
    operator: str = ""
    """Empty for an optimum; otherwise how the bound is written."""
    can_guarantee: bool = False

    @property
    def caption(self) -> str:
        return self.title[0].upper() + self.title[1:]


OBJECTIVES = {
    objective.key: objective
    for objective in (
        Objective("f1", "best F1"),
        Objective("youden", "best Youden's J"),
        Objective("mcc", "best MCC"),
        Objective("accuracy", "best accuracy"),
        Objective("cost", "lowest cost"),
        Objective("precision", "precision at least", ">=", can_guarantee=True),
        Objective("recall", "recall at least", ">=", can_guarantee=True),
        Objective("fpr", "FPR at most", "<=", can_guarantee=True),
        Objective("flagged", "rows flagged at most", "<="),
    )
}
RULE_FORMS = ", ".join(
    objective.key + (objective.operator and f"{objective.operator}X")
    for objective in OBJECTIVES.values()
)
_ROUNDING = 1e-13  # figures this close are equal but for the order of their arithmetic


@dataclass(frozen=True)
class Rule:
    key: str
    bound: float | None = None
    confidence: float | None = None
    """If set, the bound must hold on new data with this confidence."""

    def __post_init__(self) -> None:
        objective = OBJECTIVES.get(self.key)
        if objective is None or bool(objective.operator) != (self.bound is not None):
            raise _no_such_rule(self.key)
        if self.bound is not None and self.key != "flagged" and not 0 <= self.bound <= 1:
            raise Problem(f"The bound on {self.key} must lie between 0 and 1 (0% and 100%).")
        if self.confidence is not None and not objective.can_guarantee:
            raise Problem("A guarantee needs a recall, fpr or precision rule.")
        if self.confidence is not None and not 0 < self.confidence < 1:
            raise Problem("The confidence of a guarantee must lie between 0 and 1, as 0.95 does.")

    @staticmethod
    def parse(text: str, confidence: float | None = None) -> "Rule":
        """From `f1`, `recall>=0.9` and the like."""
        if text.strip().lower() in OBJECTIVES:
            return Rule(text.strip().lower(), None, confidence)
        bound = parse_bound(text)
        if not bound or bound[0] not in OBJECTIVES or OBJECTIVES[bound[0]].operator != bound[1]:
            raise _no_such_rule(text)
        if bound[0] == "flagged" and ("%" in text or 0 < bound[2] < 1):
            raise Problem("The bound on flagged is a number of rows, as in 'flagged<=100'.")
        return Rule(bound[0], bound[2], confidence)

    def __str__(self) -> str:
        bound = "" if self.bound is None else display.exact(self.bound)
        return f"{self.key}{OBJECTIVES[self.key].operator}{bound}"

    def describe(self) -> str:
        text = OBJECTIVES[self.key].title
        if self.bound is not None:
            is_share = self.key != "flagged"
            text += f" {100 * self.bound:.6g}%" if is_share else f" {display.count(self.bound)}"
        if self.confidence is not None:
            text += f", with {100 * self.confidence:.6g}% confidence"
        return text

    def is_swayed(self, old: Conditions, new: Conditions) -> bool:
        """Whether its answer may change between these conditions."""
        if self.key == "cost":
            return old != new
        return old.prevalence != new.prevalence and self.key not in ("youden", "recall", "fpr")

    @property
    def figures(self) -> tuple[str, ...]:
        """What the rule tunes: its own figure, and the one that it trades against."""
        traded = {"precision": ("recall",), "recall": ("fpr",), "fpr": ("recall",)}
        return ("recall",) if self.key == "flagged" else (self.key, *traded.get(self.key, ()))


def parse_bound(text: str) -> tuple[str, str, float] | None:
    """`"recall >= 90%"` as `("recall", ">=", 0.9)`."""
    plain = text.lower().replace("≥", ">=").replace("≤", "<=").replace(" ", "")
    found = re.fullmatch(r"(\w+)([<>]=?)(-?[0-9]*\.?[0-9]+)(%|e[-+]?[0-9]+)?", plain)
    if not found:
        return None
    return found[1], found[2], float(found[3] + (found[4] or "").replace("%", "e-2"))


def _no_such_rule(text: str) -> Problem:
    return Problem(f"“{text}” is not a rule. The rules are {RULE_FORMS}.")


def choose(ranking: Ranking, rule: Rule | str, conditions: Conditions = AS_IN_FILE) -> float:
    """The threshold that a rule picks. A bound that no threshold meets is a `Problem`."""
    rule = Rule.parse(rule) if isinstance(rule, str) else rule
    if ranking.why_no_curve:
        raise Problem(f"No threshold can be chosen: {ranking.why_no_curve}.")
    if rule.bound is not None and rule.confidence is not None:
        cut = guaranteed_cut(ranking, rule.key, rule.bound, rule.confidence, conditions)
        return tidy(ranking, ranking.sign * cut)
    cuts, counts = _candidates(ranking)
    best = best_index(counts, rule, conditions)
    if best is None:
        raise Problem(_why_unmet(ranking, cuts, counts, rule, conditions))
    return tidy(ranking, ranking.sign * cuts[best])


def _candidates(ranking: Ranking) -> tuple[Floats, Counts]:
    """The cuts that can win, strictest first.

    Lowering a cut past negatives alone improves nothing, so these are the cuts at a positive,
    plus the top score and "nothing flagged" (which a score of +inf rules out).
    """
    top, steps = ranking.extent[1], ranking.steps
    strictest = np.array([np.nextafter(top, np.inf), top])
    fn, tn = (side.below(strictest) for side in ranking.sides)
    return np.append(strictest, steps.cuts[::-1]), ranking.counts(
        np.append(fn, steps.positives_below[-2::-1]), np.append(tn, steps.negatives_below[::-1])
    )


def best_index(counts: Counts, rule: Rule, conditions: Conditions) -> int | None:
    """Which of some matrices, strictest first, the rule picks; `None` if none will do."""
    if rule.bound is None:
        merit = conditions.figure(rule.key, counts) * (-1 if rule.key == "cost" else 1)
    else:
        margin = _bounded(counts, rule, conditions) - rule.bound
        meets = (margin if OBJECTIVES[rule.key].operator == ">=" else -margin) >= -_ROUNDING
        merit = np.where(meets, -counts.fp if rule.key == "recall" else counts.tp, np.nan)
    if np.isnan(merit).all():
        return None
    peak = np.nanmax(merit)
    equals = np.flatnonzero(merit >= peak - _ROUNDING * max(abs(peak), rule.key != "cost"))
    return int(equals[np.argmin(counts.fp[equals] + counts.fn[equals])])


def _bounded(counts: Counts, rule: Rule, conditions: Conditions) -> Floats:
    values = counts.flagged if rule.key == "flagged" else conditions.figure(rule.key, counts)
    return np.asarray(values, float)


def _why_unmet(
    ranking: Ranking, cuts: Floats, counts: Counts, rule: Rule, conditions: Conditions
) -> str:
    if rule.bound is None:
        return f"There is no {rule.describe()}: at every threshold, {METRICS[rule.key].undefined}."
    values = _bounded(counts, rule, conditions)
    reachable = np.nanmax(values) if OBJECTIVES[rule.key].operator == ">=" else np.nanmin(values)
    best = np.flatnonzero(values == reachable)[-1]
    shown = display.count(reachable) if rule.key == "flagged" else display.percent(reachable)
    threshold = display.exact(tidy(ranking, ranking.sign * cuts[best]))
    return (
        f"No threshold gives {rule.describe()}. "
        f"The best that can be reached is {shown}, at score {ranking.operator} {threshold}."
    )
