"""What a threshold costs in all, and what doing without the model would."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats
from ..decisions.rules import Rule, choose
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from ..metrics.survey import Survey
from .one_vs_rest import OneVsRest
from .policy import FittedPolicy


def total_cost(sample: OneVsRest, threshold: float, conditions: Conditions) -> float:
    """Return what the errors on a sample's rows cost. Only a cost column's first use reads rows.

    Under an assumed prevalence it is the cost of as many cases from the field.
    """
    return policy_cost(sample, FittedPolicy(threshold), conditions)


def policy_cost(
    sample: OneVsRest, policy: FittedPolicy, conditions: Conditions, whole: Counts | None = None
) -> float:
    """Return the `total_cost` of a policy. If a review has a cost, it finds its case's truth.

    For a slice, pass the matrix of the `whole` that it is cut from, so that slices add up.
    """
    counts, reviews = sample.ranking.at(policy.threshold), 0.0
    if policy.rule_out and conditions.cost_review is not None:
        lenient = sample.ranking.at(policy.rule_out.threshold)
        reviewed = Counts(0, counts.tn - lenient.tn, counts.fn - lenient.fn, 0)
        in_field = Conditions(prevalence=conditions.prevalence)  # where each case counts 1
        reviews = conditions.cost_review * in_field.total_cost(reviewed, whole=whole or counts)
        counts = Counts(lenient.tp, counts.fp, lenient.fn, counts.tn)
    losses = sample.row_costs(conditions).losses(counts)
    total = reviews + conditions.total_cost(counts, losses, whole)
    return float(f"{total:.13g}")  # so that cents which add up to a bound do not pass it by 1e-12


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


def costs_without_model(sample: OneVsRest, conditions: Conditions) -> list[float]:
    """Return the total cost of flagging nothing, and that of flagging everything."""
    ranking, row_costs = sample.ranking, sample.row_costs(conditions)
    ends = ranking.counts(ranking.positives.total, ranking.negatives.total), ranking.counts(0, 0)
    return [float(f"{conditions.total_cost(end, row_costs.losses(end)):.13g}") for end in ends]


def cheapest_threshold(sample: OneVsRest, conditions: Conditions) -> float:
    """Return the threshold of least cost on these rows. It visits every positive."""
    return choose(sample.ranking, Rule("cost"), conditions, sample.row_costs(conditions))


def cost_in_review(sample: OneVsRest, policy: FittedPolicy, conditions: Conditions) -> float:
    """Return the part of the total that is for the cases in review.

    That is their reviews if those have a cost, and otherwise their positives, as misses.
    """
    if_free = policy_cost(sample, policy, replace(conditions, cost_review=0))
    return float(f"{policy_cost(sample, policy, conditions) - if_free:.11g}")
