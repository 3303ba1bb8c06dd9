"""What a threshold costs in all, and what doing without the model would."""

from typing import NamedTuple

from ..decisions.bands import Band
from ..decisions.rules import Rule, choose
from ..metrics.conditions import Conditions
from ..metrics.costs import RowCosts
from ..metrics.counts import Counts
from ..metrics.ranking import Ranking
from .one_vs_rest import OneVsRest


class Totals(NamedTuple):
    at_threshold: float
    flagging_nothing: float
    flagging_everything: float


def total_cost(sample: OneVsRest, threshold: float, conditions: Conditions) -> float:
    """Return what the errors on a sample's rows cost. Only a cost column's first use reads rows.

    Under an assumed prevalence it is the cost of as many cases from the field.
    """
    return total_of(sample.ranking.at(threshold), sample.row_costs(conditions), conditions)


def total_of(
    counts: Counts, row_costs: RowCosts, conditions: Conditions, whole: Counts | None = None
) -> float:
    """Return the cost of a confusion matrix.

    For a slice, pass the matrix of the `whole` that it is cut from, so that slices add up.
    """
    total = conditions.total_cost(counts, row_costs.losses(counts), whole)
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


def cost_in_review(sample: OneVsRest, band: Band, conditions: Conditions) -> float:
    """The part of the total that is for the positives in review, and that finding them saves."""

    def cost_of_misses(threshold: float) -> float:
        counts = sample.ranking.at(threshold)
        without_alarms = Counts(counts.tp, 0, counts.fn, counts.negatives)
        return total_of(without_alarms, sample.row_costs(conditions), conditions)

    return cost_of_misses(band.rule_in) - cost_of_misses(band.rule_out)
