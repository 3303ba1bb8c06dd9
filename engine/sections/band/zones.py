"""How sure the figures of a band's zones are."""

from dataclasses import dataclass, replace

from ...analysis.analysis import Analysis
from ...decisions.bands import ZONES, Band
from ...decisions.optimism import Optimism
from ...evaluators.uncertainty import Intervals
from ...inference.rates import Interval
from ...metrics.counts import Counts
from ...metrics.survey import SurveyCounts

ZONE_FIGURES = {
    "share": "flagged_share",
    "prevalence": "precision",
    "share_of_positives": "recall",
    "share_of_negatives": "fpr",
}
"""Each is that metric of the matrix in which just the zone counts as flagged."""


def zone_figure(analysis: Analysis, zone: str, figure: str) -> float:
    assert analysis.band
    counts = analysis.band.against_rest(zone)
    return float(analysis.conditions.figure(ZONE_FIGURES[figure], counts))


@dataclass(frozen=True, eq=False)
class ZoneIntervals:
    """Making this may touch every row; asking it never does."""

    by_zone: dict[str, Intervals]

    @staticmethod
    def of(
        analysis: Analysis, of_rule_out: Optimism | None, of_rule_in: Optimism | None
    ) -> "ZoneIntervals":
        """With the optimism of each threshold that was tuned on these rows."""
        band, conditions = analysis.band, analysis.conditions
        assert band
        out = analysis.policy.rule_out
        if out and out.has_given_way:  # the other rule put it where it is
            of_rule_out = of_rule_in
        lenient = of_rule_out.out_of_bag if of_rule_out else analysis.at_rule_out().counts
        strict = of_rule_in.out_of_bag if of_rule_in else analysis.counts
        optimisms = {"cleared": None, "review": None, "flagged": of_rule_in}
        if of_rule_out:
            reversed_call = Counts(lenient.fn, lenient.tn, lenient.tp, lenient.fp)
            optimisms["cleared"] = replace(of_rule_out, out_of_bag=reversed_call)
        if tuned := of_rule_out or of_rule_in:
            between = _between(lenient, strict, analysis.counts)
            optimisms["review"] = replace(tuned, out_of_bag=between)
        return ZoneIntervals(
            {
                zone: Intervals(_observed(analysis, band, zone), conditions, optimisms[zone])
                for zone in ZONES
                if not (zone == "review" and band.is_closed)  # empty on any data, so not in doubt
            }
        )

    def around(self, zone: str, figure: str) -> Interval | None:
        return self.by_zone[zone].around(ZONE_FIGURES[figure]) if zone in self.by_zone else None


def _observed(analysis: Analysis, band: Band, zone: str) -> Counts:
    """The zone against the rest. In a survey, a row scores 1 if it lies in the zone."""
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
    """By way of rates, since an out-of-bag matrix holds fewer cases than an observed one."""
    positives = max(lenient.recall - strict.recall, 0) * whole.positives
    negatives = max(lenient.fpr - strict.fpr, 0) * whole.negatives
    return Counts(positives, negatives, whole.positives - positives, whole.negatives - negatives)
