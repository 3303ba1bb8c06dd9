"""The metrics of a band's three zones, and their intervals."""

from dataclasses import dataclass, replace
from functools import partial

from ...analysis.analysis import Analysis
from ...decisions.bands import ZONES, Band
from ...decisions.optimism import Optimism
from ...evaluators.uncertainty import Intervals
from ...inference.rates import Interval
from ...metrics.counts import Counts
from ...metrics.ranking import Ranking
from ...metrics.survey import SurveyCounts

ZONE_METRICS = {
    "share": "flagged_share",
    "prevalence": "precision",
    "share_of_positives": "recall",
    "share_of_negatives": "fpr",
}
"""The metric behind each key, in the matrix in which only the zone counts as flagged."""


def zone_metric(analysis: Analysis, zone: str, key: str) -> float:
    assert analysis.band
    counts = analysis.band.against_rest(zone)
    return float(analysis.conditions.figure(ZONE_METRICS[key], counts))


@dataclass(frozen=True, eq=False)
class ZoneIntervals:
    """The intervals of every zone. Making them may touch every row; reading them never does."""

    by_zone: dict[str, Intervals]

    @staticmethod
    def of(
        analysis: Analysis, rule_out_optimism: Optimism | None, rule_in_optimism: Optimism | None
    ) -> "ZoneIntervals":
        """Compute them, widened by the optimism of each threshold that was tuned on these rows."""
        band, conditions = analysis.band, analysis.conditions
        assert band
        rule_out = analysis.policy.rule_out
        if rule_out and rule_out.has_given_way:  # the other rule put it where it is
            rule_out_optimism = rule_in_optimism
        lenient = (
            rule_out_optimism.out_of_bag if rule_out_optimism else analysis.at_rule_out().counts
        )
        strict = rule_in_optimism.out_of_bag if rule_in_optimism else analysis.counts
        optimisms = {"cleared": None, "review": None, "flagged": rule_in_optimism}
        if rule_out_optimism:
            cleared = Counts(lenient.fn, lenient.tn, lenient.tp, lenient.fp)
            optimisms["cleared"] = replace(rule_out_optimism, out_of_bag=cleared)
        if tuned := rule_out_optimism or rule_in_optimism:
            between = _between(lenient, strict, analysis.counts)
            optimisms["review"] = replace(tuned, out_of_bag=between)
        return ZoneIntervals(
            {
                zone: Intervals(
                    _observed(analysis, band, zone),
                    conditions,
                    optimisms[zone],
                    sample=analysis.sample,
                    counts_in=partial(_counts_in, band, zone),
                )
                for zone in ZONES
                if not (zone == "review" and band.is_closed)  # empty on any data, so not in doubt
            }
        )

    def around(self, zone: str, key: str) -> Interval | None:
        return self.by_zone[zone].around(ZONE_METRICS[key]) if zone in self.by_zone else None


def _counts_in(band: Band, zone: str, fold: Ranking) -> Counts:
    return Band.of(fold, band.rule_out, band.rule_in).against_rest(zone)


def _observed(analysis: Analysis, band: Band, zone: str) -> Counts:
    """Return the counts of a zone against the rest. In a survey, a row in the zone scores 1."""
    if zone == "flagged":
        return analysis.counts
    counts, survey, sign = band.against_rest(zone), analysis.ranking.survey, analysis.ranking.sign
    if survey is None:
        return counts
    is_inside = survey.cuts < sign * band.rule_out
    if zone == "review":
        is_inside = ~is_inside & (survey.cuts < sign * band.rule_in)
    return SurveyCounts(**vars(counts), survey=replace(survey, cuts=is_inside.astype(float)), cut=1)


def _between(lenient: Counts, strict: Counts, whole: Counts) -> Counts:
    """Return the counts between two thresholds against the rest, scaled to `whole`.

    They go by way of rates, since an out-of-bag matrix holds fewer cases than an observed one.
    """
    positives = max(lenient.recall - strict.recall, 0) * whole.positives
    negatives = max(lenient.fpr - strict.fpr, 0) * whole.negatives
    return Counts(positives, negatives, whole.positives - positives, whole.negatives - negatives)
