"""What two thresholds clear, send to review and flag: the results, their text and JSON."""

import math
from collections.abc import Iterator

from ...analysis.analysis import Analysis
from ...analysis.costs import cost_in_review
from ...analysis.results import Pace
from ...base import display
from ...base.translation import N_, _
from ...decisions.bands import ZONES, Band, either, zone_name
from ...evaluators.binary import BinaryEvaluator
from ...evaluators.uncertainty import are_instant
from ...metrics.ranking import Ranking
from ..section import Block, Json, Section
from ..table import Cell, ResultTable, count_cell, number_cell
from ..threshold.costs import describe_review_cost
from .zones import ZONE_METRICS, ZoneIntervals, zone_metric

_METRIC_NAMES = {
    "share": N_("Share of all"),
    "prevalence": N_("Positive rate"),
    "share_of_positives": N_("Share of positives"),
    "share_of_negatives": N_("Share of negatives"),
}
_SIZES = (
    N_("Of {size} cases: {cleared} cleared, {review} to review and {flagged} flagged."),
    N_("Of {size} cases: {cleared} ruled out, {review} to review and {flagged} ruled in."),
)
_MISSES = (
    N_("Missed among the cleared: {missed}, or {share} of the positives."),
    N_("Missed among those ruled out: {missed}, or {share} of the positives."),
)
_REVIEW_IN_BOUND = (
    N_("Review does not count towards “{bound}”: flagged and review together are {share}."),
    N_("Review counts towards “{bound}”: flagged and review together are {share}."),
)


class BandSection(Section):
    def intervals(self) -> ZoneIntervals:
        """Return the zones' intervals, which allow for the tuning of either threshold."""
        analysis = self.analysis
        lenient = BinaryEvaluator(analysis.at_rule_out(), self.results)
        rule_out = lenient.optimism("rule-out optimism")
        rule_in = BinaryEvaluator(analysis, self.results).optimism()
        return self.evaluator.cached(
            "zone intervals",
            (analysis.sample, analysis.policy, analysis.conditions, rule_out, rule_in),
            lambda _progress: ZoneIntervals.of(analysis, rule_out, rule_in),
            Pace.INSTANT if are_instant(analysis) else Pace.DEBOUNCED,
        )

    def applies(self) -> bool:
        policy = self.analysis.settings.policy
        return policy is not None and policy.rule_out is not None

    def blocks(self) -> Iterator[Block]:
        yield " ".join(describe_zones(self.analysis))
        yield zones_table(self.analysis, self.intervals())

    def summary(self) -> Json:
        if not self.applies():
            return {}
        analysis, intervals = self.analysis, self.intervals()
        band, rule = analysis.band, analysis.at_rule_out().policy.rule
        assert band
        zones = _zone_counts(band)
        for zone, summary in zones.items():
            summary |= {key: zone_metric(analysis, zone, key) for key in ZONE_METRICS}
            summary["intervals"] = {key: intervals.around(zone, key) for key in ZONE_METRICS}
        return {
            "band": {
                "low": band.low,
                "high": band.high,
                "rule_out": band.rule_out,
                "rule_in": band.rule_in,
                "rule": rule and str(rule),
                "guarantee": rule and rule.confidence,
                "cost_in_review": cost_in_review(
                    analysis.sample, analysis.policy, analysis.conditions
                ),
                **zones,
            }
        }

    def ranking_summary(self, ranking: Ranking) -> Json:
        """Return the keys that a band adds to the JSON of a split, fold or slice, if any."""
        band = self.analysis.band if self.applies() else None
        if band is None:
            return {}
        return {"band": _zone_counts(Band.of(ranking, band.rule_out, band.rule_in))}

    def methods(self) -> Iterator[str]:
        yield _(
            "With two thresholds, a score equal to the rule-out threshold goes to review. Each "
            "zone's shares have the intervals of that zone against the other two. Where rules "
            "would make the thresholds cross, the rule-out threshold gives way. Each guarantee "
            "holds on its own."
        )


def band_title() -> str:
    return either(N_("Clear, review, flag"), N_("Rule out, rule in"))


def clearing_operator(ranking: Ranking) -> str:
    """Return the comparison with the rule-out threshold that clears a score."""
    return "<" if ranking.sign > 0 else ">"


def describe_zones(analysis: Analysis) -> list[str]:
    """Return sentences on the size of each zone, and on the positives that are cleared.

    At an assumed prevalence or with weights, they speak of a round number of cases.
    """
    band, conditions = analysis.band, analysis.conditions
    assert band
    if not len(analysis.sample):
        return [analysis.sample.why_empty]
    if math.isnan(zone_metric(analysis, "cleared", "share")):
        return [_("Metrics for the field need both classes in the file.")]
    size = analysis.counts.total
    if conditions.prevalence is not None or isinstance(size, float):
        size = 100_000 if analysis.figure("prevalence") < 0.005 else 1000
    cleared, flagged = (conditions.among(size, band.against_rest(zone)) for zone in ZONES[::2])
    # Rounding the two borders, not the three zones, makes them add up.
    low = round(cleared.flagged)
    high = low if not band.review.total else max(round(size - flagged.flagged), low)
    sizes = {"size": size, "cleared": low, "review": high - low, "flagged": size - high}
    sentences = [either(*_SIZES, **{key: display.count(n) for key, n in sizes.items()})]
    if analysis.counts.positives:
        share = display.percent(zone_metric(analysis, "cleared", "share_of_positives"))
        missed = display.count(round(cleared.tp))
        if cleared.tp and not round(cleared.tp):
            missed = "< 1"
        sentences.append(either(*_MISSES, missed=missed, share=share))
    if band.is_closed:
        sentences.append(_("The two thresholds meet, so nothing lies between them."))
    return [*sentences, *describe_review_cost(analysis), *explain_rules(analysis)]


def explain_other_metrics(analysis: Analysis) -> str:
    if analysis.conditions.cost_review is None:
        return _("The metrics and the cost count a case in review as predicted negative.")
    return _(
        "The cost takes each review to find the truth. The other metrics count a case in review "
        "as predicted negative."
    )


def explain_rules(analysis: Analysis) -> Iterator[str]:
    """Yield what the two rules make of a review, since each sees only its own threshold."""
    strict, lenient = analysis.policy.rule, analysis.at_rule_out().policy.rule
    seeks_cost = any(rule and rule.aim == "cost" for rule in (strict, lenient))
    if seeks_cost and analysis.conditions.cost_review is not None:
        yield _(
            "“Lowest cost” is that of one threshold with no review, so another band may cost less."
        )
    for rule, text in zip((strict, lenient), _REVIEW_IN_BOUND, strict=True):
        for bound in rule.bounds if rule else ():
            if bound.key in ("flagged", "flagged_share"):
                share = display.percent(analysis.at_rule_out().figure("flagged_share"))
                yield _(text, bound=bound.describe(), share=share)


def zones_table(
    analysis: Analysis, intervals: ZoneIntervals | None, footnote: str = ""
) -> ResultTable:
    """Return each zone's shares. `intervals` is `None` while they are being computed."""
    conditions, rows = analysis.conditions, []
    for key, name in _METRIC_NAMES.items():
        is_assumed = conditions.rescales(ZONE_METRICS[key])
        cells = (
            number_cell(
                zone_metric(analysis, zone, key),
                display.percent,
                intervals.around(zone, key) if intervals else None,
            )
            for zone in ZONES
        )
        rows.append([Cell(conditions.at_prevalence(_(name)) if is_assumed else _(name)), *cells])
    return ResultTable(band_title(), ["", *map(zone_name, ZONES)], rows, footnote=footnote)


def band_matrix_table(analysis: Analysis, band: Band) -> ResultTable:
    """Return the 2 x 3 confusion matrix, with the flagged first as in the 2 x 2 one."""
    zones, (positive, negative) = ZONES[::-1], analysis.evaluation.class_names
    names = {
        "positives": _("Actual {name}", name=positive),
        "negatives": _("Actual {name}", name=negative),
        "total": _("Total"),
    }
    rows = [
        [
            Cell(name),
            *(count_cell(getattr(band.zone(zone), key)) for zone in zones),
            count_cell(getattr(analysis.counts, key)),
        ]
        for key, name in names.items()
    ]
    return ResultTable(_("Confusion matrix"), ["", *map(zone_name, zones), _("Total")], rows)


def _zone_counts(band: Band) -> Json:
    return {zone: band.zone(zone)._asdict() for zone in ZONES}
