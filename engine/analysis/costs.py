"""What a threshold costs in all, and what doing without the model would."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..decisions.rules import Rule, choose
from ..metrics.conditions import Conditions
from ..metrics.costs import RowCosts
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from ..metrics.survey import Survey
from .one_vs_rest import OneVsRest
from .policy import FittedPolicy


class Totals(NamedTuple):
    at_threshold: float
    flagging_nothing: float
    flagging_everything: float


def total_cost(sample: OneVsRest, threshold: float, conditions: Conditions) -> float:
    """Return what the errors on a sample's rows cost. Only a cost column's first use reads rows.

    Under an assumed prevalence it is the cost of as many cases from the field.
    """
    return total_of(sample.ranking.at(threshold), sample.row_costs(conditions), conditions)


def policy_cost(sample: OneVsRest, policy: FittedPolicy, conditions: Conditions) -> float:
    """Return the `total_cost` of a policy, with its reviews if they have a cost."""
    ranking, row_costs = sample.ranking, sample.row_costs(conditions)
    lenient = before_review(ranking, policy, conditions)
    return total_of(ranking.at(policy.threshold), row_costs, conditions, lenient=lenient)


def row_losses(
    sample: OneVsRest, policy: FittedPolicy, conditions: Conditions
) -> tuple[Survey, Floats, Floats]:
    """Return the rows, what an error on each would cost, and what the policy makes each cost."""
    if costed := sample.costed_rows(conditions):
        rows, costs = costed
    else:
        rows = sample.as_survey()
        costs = np.where(rows.is_positive, conditions.cost_fn, conditions.cost_fp)
    is_flagged = rows.cuts >= sample.ranking.sign * policy.threshold
    losses = costs * (is_flagged != rows.is_positive)
    if policy.rule_out and conditions.cost_review is not None:
        in_review = ~is_flagged & (rows.cuts >= sample.ranking.sign * policy.rule_out.threshold)
        losses = np.where(in_review, conditions.cost_review, losses)
    return rows, costs, losses


def is_review_priced(policy: FittedPolicy, conditions: Conditions) -> bool:
    return policy.rule_out is not None and conditions.cost_review is not None


def before_review(ranking: Ranking, policy: FittedPolicy, conditions: Conditions) -> Counts | None:
    """Return the matrix at the rule-out threshold, if there is one and a review has a cost."""
    if policy.rule_out is None or conditions.cost_review is None:
        return None
    return ranking.at(policy.rule_out.threshold)


def total_of(
    counts: Counts,
    row_costs: RowCosts,
    conditions: Conditions,
    whole: Counts | None = None,
    lenient: Counts | None = None,
) -> float:
    """Return the cost of a confusion matrix.

    For a slice, pass the matrix of the `whole` that it is cut from, so that slices add up. The
    cases that only a `lenient` matrix flags each cost a review, which finds their truth.
    """
    total = 0.0
    if lenient and conditions.cost_review is not None:
        reviewed = Counts(0, counts.tn - lenient.tn, counts.fn - lenient.fn, 0)
        cases = Conditions(prevalence=conditions.prevalence).total_cost(
            reviewed, whole=whole or counts
        )
        total = conditions.cost_review * cases
        counts = Counts(lenient.tp, counts.fp, lenient.fn, counts.tn)
    total += conditions.total_cost(counts, row_costs.losses(counts), whole)
    return float(f"{total:.13g}")  # so that cents which add up to a bound do not pass it by 1e-12


def totals(sample: OneVsRest, threshold: float, conditions: Conditions) -> Totals:
    ranking, row_costs = sample.ranking, sample.row_costs(conditions)
    matrices = ranking.at(threshold), _flagging_nothing(ranking), ranking.counts(0, 0)
    return Totals(*(total_of(counts, row_costs, conditions) for counts in matrices))


def _flagging_nothing(ranking: Ranking) -> Counts:
    return ranking.counts(ranking.positives.total, ranking.negatives.total)


def cheapest_threshold(sample: OneVsRest, conditions: Conditions) -> float:
    """Return the threshold of least cost on these rows. It visits every positive."""
    return choose(sample.ranking, Rule("cost"), conditions, sample.row_costs(conditions))


def cost_in_review(sample: OneVsRest, policy: FittedPolicy, conditions: Conditions) -> float:
    """Return the part of the total that is for the cases in review.

    That is their reviews if those have a cost, and otherwise their positives, as misses.
    """
    if_free = policy_cost(sample, policy, replace(conditions, cost_review=0))
    return float(f"{policy_cost(sample, policy, conditions) - if_free:.11g}")
