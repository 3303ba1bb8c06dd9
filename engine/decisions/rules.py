"""Rules that choose a threshold."""

import re
from dataclasses import dataclass

import numpy as np

from ..base import display
from ..base.arrays import Amount, Floats, Ints
from ..base.errors import Problem
from ..base.translation import N_, _
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.counts import METRICS, Counts
from ..metrics.ranking import Ranking
from ..metrics.thresholds import tidy
from .guarantees import guaranteed_cut


@dataclass(frozen=True)
class Objective:
    """A kind of rule. Its texts are untranslated: pass them through `_` to show them."""

    key: str
    title: str
    """As a menu shows it."""
    description: str
    """As a sentence names a rule of this kind, with its `{bound}` if it has one."""
    operator: str = ""
    """Empty for an optimum; otherwise how the bound is written."""
    guaranteed_description: str = ""
    """The same with a `{confidence}`; empty if the bound cannot be guaranteed."""

    @property
    def can_guarantee(self) -> bool:
        return bool(self.guaranteed_description)

    @property
    def caption(self) -> str:
        return _(self.title)


OBJECTIVES = {
    objective.key: objective
    for objective in (
        Objective("f1", N_("Best F1"), N_("best F1")),
        Objective("youden", N_("Best Youden's J"), N_("best Youden's J")),
        Objective("mcc", N_("Best MCC"), N_("best MCC")),
        Objective("accuracy", N_("Best accuracy"), N_("best accuracy")),
        Objective("cost", N_("Lowest cost"), N_("lowest cost")),
        Objective(
            "precision",
            N_("Precision at least"),
            N_("precision at least {bound}"),
            ">=",
            N_("precision at least {bound}, with {confidence} confidence"),
        ),
        Objective(
            "recall",
            N_("Recall at least"),
            N_("recall at least {bound}"),
            ">=",
            N_("recall at least {bound}, with {confidence} confidence"),
        ),
        Objective(
            "fpr",
            N_("FPR at most"),
            N_("FPR at most {bound}"),
            "<=",
            N_("FPR at most {bound}, with {confidence} confidence"),
        ),
        Objective("flagged", N_("Rows flagged at most"), N_("rows flagged at most {bound}"), "<="),
    )
}
RULE_FORMS = ", ".join(
    f"{objective.key}{objective.operator}X" if objective.operator else objective.key
    for objective in OBJECTIVES.values()
)
_ROUNDING = 1e-13  # figures this close are equal but for the order of their arithmetic


@dataclass(frozen=True)
class Rule:
    """A way to choose a threshold: an optimum, or the best that meets a bound.

    Parameters
    ----------
    key : str
        `"f1"`, `"youden"`, `"mcc"` or `"accuracy"` for the highest value, or `"cost"` for the
        lowest. With a bound, `"precision"` (at least), `"fpr"` or `"flagged"` (at most) for the
        highest recall that meets it, or `"recall"` (at least) for the fewest false positives.
    bound : float, optional
        A share from 0 to 1, or for `"flagged"` a number of rows. An optimum takes none.
    confidence : float, optional
        If given, the bound must hold on new data with this one-sided confidence, strictly
        between 0 and 1. Only for `"precision"`, `"recall"` and `"fpr"`.

    Raises
    ------
    Problem
        If the key is unknown, or the bound or the confidence is out of range or does not suit it.

    Examples
    --------
    >>> from limen.engine import Rule
    >>> Rule.parse("recall >= 90%")
    Rule(key='recall', bound=0.9, confidence=None)
    >>> Rule("fpr", 0.05, confidence=0.95).describe()
    'FPR at most 5%, with 95% confidence'
    """

    key: str
    bound: float | None = None
    confidence: float | None = None

    def __post_init__(self) -> None:
        objective = OBJECTIVES.get(self.key)
        if objective is None or bool(objective.operator) != (self.bound is not None):
            raise _no_such_rule(self.key)
        if self.bound is not None and self.key != "flagged" and not 0 <= self.bound <= 1:
            raise Problem(
                _("The bound on {key} must lie between 0 and 1 (0% and 100%).", key=self.key)
            )
        if self.confidence is not None and not objective.can_guarantee:
            raise Problem(_("A guarantee needs a recall, fpr or precision rule."))
        if self.confidence is not None and not 0 < self.confidence < 1:
            raise Problem(
                _("The confidence of a guarantee must lie between 0 and 1, as 0.95 does.")
            )

    @staticmethod
    def parse(text: str, confidence: float | None = None) -> "Rule":
        """From `f1`, `recall>=0.9`, `fpr<=5%` and the like. Anything else is a `Problem`."""
        if text.strip().lower() in OBJECTIVES:
            return Rule(text.strip().lower(), None, confidence)
        parsed = parse_bound(text)
        if parsed is None:
            raise _no_such_rule(text)
        key, operator, bound = parsed
        if key not in OBJECTIVES or OBJECTIVES[key].operator != operator:
            raise _no_such_rule(text)
        if key == "flagged" and ("%" in text or 0 < bound < 1):
            raise Problem(_("The bound on flagged is a number of rows, as in 'flagged<=100'."))
        return Rule(key, bound, confidence)

    def __str__(self) -> str:
        bound = "" if self.bound is None else display.exact(self.bound)
        return f"{self.key}{OBJECTIVES[self.key].operator}{bound}"

    def describe(self) -> str:
        """The rule in the user's language, such as "recall at least 90%"."""
        objective = OBJECTIVES[self.key]
        if self.bound is None:
            return _(objective.description)
        show = display.count if self.key == "flagged" else display.stated_percent
        if self.confidence is None:
            return _(objective.description, bound=show(self.bound))
        confidence = display.stated_percent(self.confidence)
        return _(objective.guaranteed_description, bound=show(self.bound), confidence=confidence)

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
    return Problem(_("“{text}” is not a rule. The rules are {rules}.", text=text, rules=RULE_FORMS))


def choose(ranking: Ranking, rule: Rule | str, conditions: Conditions = AS_IN_FILE) -> float:
    """The threshold that a rule picks.

    Every distinct threshold is considered, "flag nothing" included. Ties go to the fewest
    errors, then to the strictest threshold.

    Parameters
    ----------
    ranking : Ranking
        The rows to tune on, from `evaluate`. A guarantee needs rows that the model never
        trained on.
    rule : Rule or str
        A text is read by `Rule.parse`, as in `"f1"` or `"precision>=0.9"`.
    conditions : Conditions, optional
        The costs and prevalence under which the rule is judged.

    Returns
    -------
    float
        The shortest decimal that gives the chosen matrix, in the scores' own units.

    Raises
    ------
    Problem
        If the text is no rule, if the predictions are hard or a class has no rows, if no
        threshold meets the bound, or if the rows cannot support the guarantee. The message gives
        the best that can be reached, or the number of rows needed.

    Examples
    --------
    >>> from limen.engine import choose, evaluate
    >>> ranking = evaluate([0, 0, 1, 0, 1, 1], [0.1, 0.3, 0.35, 0.6, 0.8, 0.9])
    >>> choose(ranking, "f1"), choose(ranking, "precision>=0.9")
    (0.35, 0.8)
    """
    rule = Rule.parse(rule) if isinstance(rule, str) else rule
    if ranking.why_no_curve:
        raise Problem(_("No threshold can be chosen. {reason}", reason=ranking.why_no_curve))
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
    best, is_met = best_indices(counts, rule, conditions)
    return int(best) if is_met else None


def best_indices(counts: Counts, rule: Rule, conditions: Conditions) -> tuple[Ints, Amount]:
    """The same along the last axis, for many draws at once, and whether any matrix would do."""
    merit = _merit(counts, rule, conditions)
    peak = np.fmax.reduce(merit, axis=-1, keepdims=True)
    # Costs may be in any unit, however small, so their tolerance is purely relative.
    scale = abs(peak) if rule.key == "cost" else np.maximum(abs(peak), 1)
    is_tied = merit >= peak - _ROUNDING * scale
    return np.where(is_tied, counts.fp + counts.fn, np.inf).argmin(-1), is_tied.any(-1)


def _merit(counts: Counts, rule: Rule, conditions: Conditions) -> Floats:
    """What the rule maximises, for each matrix; NaN for one that it rules out."""
    if rule.bound is None:
        figure = np.asarray(conditions.figure(rule.key, counts))
        return -figure if rule.key == "cost" else figure
    margin = _bounded(counts, rule, conditions) - rule.bound
    is_lower_bound = OBJECTIVES[rule.key].operator == ">="
    meets_bound = margin >= -_ROUNDING if is_lower_bound else margin <= _ROUNDING
    return np.where(meets_bound, -counts.fp if rule.key == "recall" else counts.tp, np.nan)


def _bounded(counts: Counts, rule: Rule, conditions: Conditions) -> Floats:
    values = counts.flagged if rule.key == "flagged" else conditions.figure(rule.key, counts)
    return np.asarray(values, float)


def _why_unmet(
    ranking: Ranking, cuts: Floats, counts: Counts, rule: Rule, conditions: Conditions
) -> str:
    if rule.bound is None:
        metric = METRICS[rule.key]
        return _(
            "{metric} is undefined at every threshold. {reason}",
            metric=_(metric.name),
            reason=_(metric.undefined),
        )
    values = _bounded(counts, rule, conditions)
    reachable = np.nanmax(values) if OBJECTIVES[rule.key].operator == ">=" else np.nanmin(values)
    best = np.flatnonzero(values == reachable)[-1]
    shown = display.count(reachable) if rule.key == "flagged" else display.percent(reachable)
    threshold = display.in_full(tidy(ranking, ranking.sign * cuts[best]))
    return _(
        "No threshold gives {rule}. "
        "The best that can be reached is {best}, at score {operator} {threshold}.",
        rule=rule.describe(),
        best=shown,
        operator=ranking.operator,
        threshold=threshold,
    )
