"""What is at stake in a band's review zone."""

from ..decisions.bands import Band
from ..metrics.conditions import Conditions
from ..metrics.counts import Counts
from .evaluation import Sample
from .money import total_of


def cost_in_review(sample: Sample, band: Band, conditions: Conditions) -> float:
    """The part of the total that is for the positives in review, and that finding them saves."""

    def of_misses(threshold: float) -> float:
        counts = sample.ranking.at(threshold)
        without_alarms = Counts(counts.tp, 0, counts.fn, counts.negatives)
        return total_of(without_alarms, sample.row_costs(conditions), conditions)

    return of_misses(band.rule_in) - of_misses(band.rule_out)
