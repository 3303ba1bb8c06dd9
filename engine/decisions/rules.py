"""Rules that choose a threshold: one aim, under any number of bounds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np

from ..base import display
from ..base.arrays import Amount, Ints
from ..base.errors import Problem
from ..base.translation import _
from ..metrics.conditions import AS_IN_FILE, Conditions
from ..metrics.costs import NO_LOSSES, NO_ROW_COSTS, Losses, RowCosts
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.thresholds import shortest_threshold
from .conflicts import why_unmet
from .guarantees import guaranteed_candidates
from .objectives import (
    OBJECTIVES,
    RULE_FORMS,
    Bound,
    Objective,
    describe_bounds,
    no_such_rule,
)
from .search import best_allowed, plain_candidates

__all__ = ["OBJECTIVES", "RULE_FORMS", "Objective", "Rule", "best_indices", "choose"]

_SAME_AT_ANY_PREVALENCE = {"youden", "recall", "specificity", "fpr"}


@dataclass(frozen=True, repr=False)
class Rule:
    """A way to choose a threshold: the best by one aim, among those that meet every bound.

    Bounds with no aim take the highest recall that meets them; or the fewest false positives, if
    they are only on recall and NPV. `Rule.parse` is the easy way to make a rule of several parts.

    Parameters
    ----------
    key : str
        An aim: `"f1"`, `"youden"`, `"mcc"`, `"accuracy"`, `"jaccard"`, `"kappa"` or `"f_beta"` for
        the highest value, or `"cost"` for the lowest. Or what is bounded: `"precision"`,
        `"recall"`, `"specificity"` or `"npv"` (at least), or
        `"fpr"`, `"flagged_share"` or `"flagged"` (at most).
    bound : float, optional
        A share from 0 to 1, or for `"flagged"` a number of rows. An aim takes none.
    confidence : float, optional
        If given, all the bounds must hold together on new data with this one-sided confidence,
        strictly between 0 and 1. Not for a bound on `"flagged"`.
    also : tuple of Bound, optional
        Further bounds, each on a metric of its own.

    Raises
    ------
    Problem
        If the key is unknown, if a metric is bounded twice, or if a bound or the confidence is
        out of range or does not suit the rule.

    Examples
    --------
    >>> from limen.engine import Rule
    >>> Rule.parse("recall >= 90%")
    Rule(key='recall', bound=0.9, confidence=None)
    >>> Rule("fpr", 0.05, confidence=0.95).describe()
    'FPR at most 5%, with 95% confidence'
    >>> Rule.parse("flagged<=2%, cost").describe()
    'lowest cost with at most 2% flagged'
    """

    key: str
    bound: float | None = None
    confidence: float | None = None
    also: tuple[Bound, ...] = ()

    def __post_init__(self) -> None:
        objective = OBJECTIVES.get(self.key)
        if objective is None or bool(objective.operator) != (self.bound is not None):
            raise no_such_rule(self.key)
        bounds = self.bounds
        for bound, other in pairwise(bounds):
            if bound.key == other.key:
                text = _(
                    "A rule bounds each metric once, but this has {bounds}.",
                    bounds=describe_bounds((bound, other)),
                )
                raise Problem(text)
        if self.confidence is None:
            return
        if not bounds:
            raise Problem(_("A guarantee needs a bound, such as recall at least 90%."))
        if not all(OBJECTIVES[bound.key].can_guarantee for bound in bounds):
            raise Problem(_("A number of rows cannot be guaranteed. Bound the share flagged."))
        if not 0 < self.confidence < 1:
            raise Problem(
                _("The confidence of a guarantee must lie between 0 and 1, as 0.95 does.")
            )

    @staticmethod
    def of(parts: Iterable[str | Bound], confidence: float | None = None) -> "Rule":
        """Make a rule from bounds and at most one aim's key. Their order makes no difference."""
        parts = list(dict.fromkeys(parts))
        aims = [part for part in parts if isinstance(part, str)]
        bounds = _in_order(part for part in parts if isinstance(part, Bound))
        if len(aims) > 1:
            text = _(
                "A rule has one aim, but this has {aims}. Keep one, with any bounds.",
                aims=display.listing(aims),
            )
            raise Problem(text)
        if aims:
            return Rule(aims[0], None, confidence, bounds)
        if not bounds:
            raise no_such_rule("")
        return Rule(bounds[0].key, bounds[0].value, confidence, bounds[1:])

    @staticmethod
    def parse(text: str | Iterable[str], confidence: float | None = None) -> "Rule":
        """Read `f1`, `recall>=0.9`, `fpr<=5%` and the like, or raise `Problem`.

        Several parts come as a list, or with commas between them: `cost, flagged<=2%`.
        """
        parts: list[str | Bound] = []
        for written in [text] if isinstance(text, str) else text:
            for piece in written.lower().split(","):
                part = piece.strip() if piece.strip() in OBJECTIVES else Bound.parse(piece)
                if part is None or (isinstance(part, str) and OBJECTIVES[part].operator):
                    raise no_such_rule(written)
                parts.append(part)
        return Rule.of(parts, confidence)

    def __repr__(self) -> str:
        also = f", also={self.also!r}" if self.also else ""
        return f"Rule(key={self.key!r}, bound={self.bound!r}, confidence={self.confidence!r}{also})"

    def __str__(self) -> str:
        return ", ".join(str(part) for part in (self.aim, *self.bounds) if part)

    @property
    def aim(self) -> str | None:
        return self.key if self.bound is None else None

    @property
    def bounds(self) -> tuple[Bound, ...]:
        first = () if self.bound is None else (Bound(self.key, self.bound),)
        return _in_order((*first, *self.also))

    @property
    def only_fpr(self) -> float | None:
        """The highest FPR that it allows, if that is the whole of it."""
        if self.bound is None or self.also or self.confidence:
            return None
        return {"fpr": self.bound, "specificity": 1 - self.bound}.get(self.key)

    @property
    def goal(self) -> str:
        """The metric that it makes the best of: its aim, or the one that its bounds hold back."""
        asks_for_flags = all(OBJECTIVES[bound.key].asks_for_flags for bound in self.bounds)
        return self.aim or ("fpr" if asks_for_flags else "recall")

    @property
    def metrics(self) -> tuple[str, ...]:
        """What the rule tunes: its aim, what it bounds, and what those trade against."""
        keys = self.aim, *(bound.key for bound in self.bounds), self.goal
        return tuple(dict.fromkeys(key for key in keys if key and key != "flagged"))

    def describe(self, aim: str = "") -> str:
        """The rule in the user's language, such as "recall at least 90%".

        `aim` takes the place of the usual words for its aim.
        """
        if self.aim is None:
            text = describe_bounds(self.bounds)
        else:
            text = aim or _(OBJECTIVES[self.aim].description)
            if self.also:
                text = _("{aim} with {bounds}", aim=text, bounds=describe_bounds(self.bounds))
        if self.confidence is None:
            return text
        confidence = display.stated_percent(self.confidence)
        return _("{rule}, with {confidence} confidence", rule=text, confidence=confidence)

    def depends_on(self, old: Conditions, new: Conditions) -> bool:
        """Whether its answer may change between these conditions."""
        if self.aim == "cost":
            return replace(old, beta=new.beta, cost_review=new.cost_review) != new
        if self.aim == "f_beta" and old.beta != new.beta:
            return True
        keys = {self.key, *(bound.key for bound in self.also)}
        return old.prevalence != new.prevalence and not keys <= _SAME_AT_ANY_PREVALENCE


def _in_order(bounds: Iterable[Bound]) -> tuple[Bound, ...]:
    return tuple(sorted(bounds, key=lambda bound: list(OBJECTIVES).index(bound.key)))


def choose(
    ranking: Ranking,
    rule: Rule | str,
    conditions: Conditions = AS_IN_FILE,
    row_costs: RowCosts = NO_ROW_COSTS,
) -> float:
    """The threshold that a rule picks.

    Every distinct threshold is considered, "flag nothing" included. Ties go to the fewest
    errors, then to the strictest threshold.

    Parameters
    ----------
    ranking : Ranking
        The rows to tune on, from `evaluate`. A guarantee needs rows that the model never
        trained on.
    rule : Rule or str
        A text is read by `Rule.parse`, as in `"f1"`, `"precision>=0.9"` or `"cost, flagged<=2%"`.
    conditions : Conditions, optional
        The costs and prevalence under which the rule is judged.
    row_costs : RowCosts, optional
        The sums that `analyse` passes where a cost is a column.

    Returns
    -------
    float
        The shortest decimal that gives the chosen matrix, in the scores' own units.

    Raises
    ------
    Problem
        If the text is no rule, if the predictions are hard or a class has no rows, if no
        threshold meets the bounds, or if the rows cannot support the guarantee. The message gives
        the best that can be reached, or the number of rows needed.

    Examples
    --------
    >>> from limen.engine import choose, evaluate
    >>> ranking = evaluate([0, 0, 1, 0, 1, 1], [0.1, 0.3, 0.35, 0.6, 0.8, 0.9])
    >>> choose(ranking, "f1"), choose(ranking, "precision>=0.9")
    (0.35, 0.8)
    >>> choose(ranking, "f1, flagged<=50%")
    0.8
    """
    rule = Rule.parse(rule) if isinstance(rule, str) else rule
    if ranking.why_no_curve:
        raise Problem(_("No threshold can be chosen. {reason}", reason=ranking.why_no_curve))
    if rule.confidence is None:
        options = plain_candidates(ranking, rule.bounds, conditions)
    else:
        is_aimed = rule.aim is not None
        options = guaranteed_candidates(ranking, rule.bounds, rule.confidence, conditions, is_aimed)
    allowed = options.meeting(rule.bounds)
    losses = row_costs.losses(options.counts) if rule.aim == "cost" else NO_LOSSES
    best, is_met = best_allowed(options.counts, rule.goal, allowed, conditions, losses)
    if not is_met:
        raise Problem(why_unmet(ranking, options, rule.goal, conditions, rule.confidence))
    return shortest_threshold(ranking, ranking.sign * float(options.cuts[best]))


def best_indices(
    counts: Counts, rule: Rule, conditions: Conditions, losses: Losses = NO_LOSSES
) -> tuple[Ints, Amount]:
    """Which matrix along the last axis a plain rule picks, for many draws, and whether any does."""
    are_met = (bound.is_met(counts, conditions) for bound in rule.bounds)
    allowed = reduce(np.logical_and, are_met, np.array(True))
    return best_allowed(counts, rule.goal, allowed, conditions, losses)
