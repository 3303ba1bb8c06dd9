"""The conditions where a model will be used, which may differ from those of its test set."""

import math
from dataclasses import dataclass, replace

from ..base import display
from ..base.arrays import Amount, ratio
from ..base.errors import Problem
from ..base.translation import _
from .costs import NO_LOSSES, Losses
from .counts import Counts
from .registry import METRICS, f_beta


@dataclass(frozen=True)
class Conditions:
    """What errors cost where a model will be used, and how common positives are there.

    Parameters
    ----------
    cost_fp, cost_fn : float or str, default 1.0
        The cost of one false positive and of one false negative, in any one unit. A text names
        the column that holds each row's own cost, such as the amount of a missed fraud. Only
        `analyse` takes that, since it needs a dataset.
    prevalence : float, optional
        The share of positives in the field; `None` takes the data's own. The two rows of the
        matrix are rescaled to it, which changes precision, NPV, accuracy, F1, MCC and cost, but
        no rate within one class.
    beta : float, optional
        How many times as much recall matters as precision. It adds the metric `"f_beta"`.
    cost_review : float, optional
        The cost of reviewing one case between two thresholds. The review is then taken to find
        the truth. With `None` it is free, and the total cost counts its positives as missed.

    Raises
    ------
    Problem
        If a cost is negative or not finite, if both are zero, if the prevalence is not
        strictly between 0 and 1, or if beta is not from 0.001 to 1,000.

    Examples
    --------
    >>> from limen.engine import Conditions, choose, evaluate
    >>> ranking = evaluate([0, 0, 1, 0, 1, 1], [0.1, 0.3, 0.35, 0.6, 0.8, 0.9])
    >>> choose(ranking, "cost", Conditions(cost_fn=10))
    0.35
    >>> round(Conditions(prevalence=0.01).figure("precision", ranking.at(0.5)), 3)
    0.02
    """

    cost_fp: float | str = 1.0
    cost_fn: float | str = 1.0
    prevalence: float | None = None
    beta: float | None = None
    cost_review: float | None = None

    def __post_init__(self) -> None:
        costs = (self.cost_fp, self.cost_fn)
        is_sound = all(cost if isinstance(cost, str) else 0 <= cost < math.inf for cost in costs)
        if not is_sound or not any(costs):
            raise Problem(_("Costs must be zero or more, and at least one must be above zero."))
        if isinstance(self.cost_review, str) or not 0 <= (self.cost_review or 0) < math.inf:
            raise Problem(_("The cost of a review must be a number, and zero or more."))
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise Problem(_("The prevalence must lie strictly between 0 and 1 (0% and 100%)."))
        if self.beta is not None and not 0.001 <= self.beta <= 1000:
            raise Problem(_("Beta must lie between 0.001 and 1,000."))

    @property
    def has_costs(self) -> bool:
        """Whether any were given, so that a total says more than the number of errors."""
        return (self.cost_fp, self.cost_fn, self.cost_review) != (1, 1, None)

    @property
    def cost_columns(self) -> tuple[str | None, str | None]:
        """The columns of a false alarm's cost and a miss's; `None` if a number."""
        fp, fn = (cost if isinstance(cost, str) else None for cost in (self.cost_fp, self.cost_fn))
        return fp, fn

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
        """Whether the assumed prevalence changes a metric. A rate within one class is safe."""
        return self.prevalence is not None and not METRICS[key].is_within_classes

    def within(self, part: Counts, whole: Counts) -> "Conditions":
        """Return the conditions of some rows whose classes are reweighted as the whole's are."""
        if self.prevalence is None:
            return self
        positives = self.prevalence * ratio(part.positives, whole.positives)
        negatives = (1 - self.prevalence) * ratio(part.negatives, whole.negatives)
        share = ratio(positives, positives + negatives)
        return replace(self, prevalence=share if 0 < share < 1 else None)  # one class: as it is

    def qualify(self, key: str) -> str:
        """A metric's name, with the prevalence if the metric assumes one."""
        name = METRICS[key].title
        if key == "f_beta" and self.beta:
            name = f"F{display.in_full(self.beta)}"
        return self.at_prevalence(name) if self.rescales(key) else name

    def at_prevalence(self, name: str) -> str:
        """A metric's name, already translated, with the assumed prevalence if there is one."""
        if self.prevalence is None:
            return name
        prevalence = f"{display.as_percentage(self.prevalence)}%"
        return _("{metric} at {prevalence}", metric=name, prevalence=prevalence)

    def figure(self, key: str, counts: Counts, losses: Losses = NO_LOSSES) -> Amount:
        """A metric, or `"cost"` (the mean for one case), of the observed `counts` in the field."""
        if key == "cost":
            return ratio(self.total_cost(counts, losses), counts.total)
        counts = self.apply(counts) if self.rescales(key) else counts
        if key != "f_beta":
            return getattr(counts, key)
        if self.beta is None:
            raise Problem(_("F-beta needs a beta, which says how much more recall counts."))
        return f_beta(counts, self.beta)

    def total_cost(
        self, counts: Counts, losses: Losses = NO_LOSSES, whole: Counts | None = None
    ) -> Amount:
        """What the errors cost, over as many cases from the field as `counts` holds.

        `losses` are needed where a cost is a column. If `counts` is a slice of `whole`, its
        classes are reweighted as the whole's are, so that the slices' totals add up.
        """
        fp, fn = (
            _loss(self.cost_fp, counts.fp, losses.fp),
            _loss(self.cost_fn, counts.fn, losses.fn),
        )
        if self.prevalence is None:
            return fp + fn
        whole = whole or counts
        per_negative, per_positive = ratio(fp, whole.negatives), ratio(fn, whole.positives)
        return whole.total * ((1 - self.prevalence) * per_negative + self.prevalence * per_positive)

    def among(self, cases: int, counts: Counts) -> Counts:
        """The matrix to expect of this many cases from the field."""
        field = self.apply(counts)
        scale = ratio(cases, field.total)
        return Counts(field.tp * scale, field.fp * scale, field.fn * scale, field.tn * scale)

    def describe(self) -> str:
        """What is in force, or nothing when the file is taken as it is."""
        parts = []
        if self.prevalence is not None:
            prevalence = display.stated_percent(self.prevalence)
            parts.append(_("prevalence {prevalence}", prevalence=prevalence))
        costs = {"cost_fp": describe_cost(self.cost_fp), "cost_fn": describe_cost(self.cost_fn)}
        if self.cost_review is not None:
            costs["review"] = describe_cost(self.cost_review)
            parts.append(
                _("a false alarm costs {cost_fp}, a miss {cost_fn}, a review {review}", **costs)
            )
        elif self.has_costs:
            parts.append(_("a false alarm costs {cost_fp}, a miss {cost_fn}", **costs))
        return "; ".join(parts)


AS_IN_FILE = Conditions()


def describe_cost(cost: float | str) -> str:
    """Return the words that follow "a miss costs"."""
    if isinstance(cost, str):
        return _("its “{column}”", column=display.shorten(cost))
    return display.in_full(cost)


def _loss(cost: float | str, errors: Amount, summed: Amount) -> Amount:
    if not isinstance(cost, str):
        return float(cost) * errors
    if summed is None:
        text = _(
            "The costs in “{column}” need the dataset that holds them: use load and analyse.",
            column=cost,
        )
        raise Problem(text)
    return summed
