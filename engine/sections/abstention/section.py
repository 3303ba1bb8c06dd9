"""Abstaining under a confidence: the results, and their text, plots and JSON."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...analysis.analysis import Analysis
from ...analysis.confidence import confidences_of
from ...analysis.results import Pace, if_ready
from ...base import display
from ...base.translation import _
from ...charts.chart import Chart
from ...evaluators.groups import GroupResult
from ...inference.rates import FEWEST_CLUSTERS
from ...metrics.abstention import Confidences
from ...metrics.multiclass import Normalisation
from ...metrics.thresholds import step
from ..section import Block, Json, Plots, Section
from ..table import Cell, ResultTable, count_cell, footnote, number_cell
from ..targets import matrix_tables
from .charts import CoverageChart, KeptMatrixChart, describe_least
from .estimates import (
    Abstention,
    ByConfidence,
    are_intervals_instant,
    is_matrix_instant,
    least_of,
    tuned_abstention,
)

_MOST_CLASSES_SORTED_AT_ONCE = 30


class AbstentionSection(Section):
    """One model's abstention. Its results also serve a model that still keeps every case."""

    def confidences(self) -> Confidences:
        """Return the sorted confidences, which no least confidence changes."""
        analysis, dataset = self.analysis, self.analysis.dataset
        is_quick = dataset.is_small and len(dataset.classes) <= _MOST_CLASSES_SORTED_AT_ONCE
        return self.evaluator.cached(
            "confidences",
            analysis.confusion,
            lambda _progress: confidences_of(analysis.sample, analysis.confusion.predicted),
            Pace.INSTANT if is_quick else Pace.BACKGROUND,
            _("Sorting the confidences…"),
        )

    def estimates(self) -> Abstention:
        """Return the coverage and the error, with their intervals."""
        analysis, confidences = self.analysis, self.confidences()
        least, fitted = least_of(analysis), analysis.abstention
        rule = fitted.rule if fitted and fitted.fitted_on == analysis.subset else None
        is_quick = are_intervals_instant(confidences) and not (rule and rule.key == "error")
        return self.evaluator.cached(
            "abstention",
            (confidences, least, rule),
            partial(tuned_abstention, confidences, least, rule),
            Pace.INSTANT if is_quick else Pace.DEBOUNCED,
        )

    def estimates_so_far(self) -> Abstention:
        """Return `estimates`, without their intervals while those are being computed."""
        return if_ready(self.estimates) or Abstention.of(
            self.confidences(), least_of(self.analysis), with_intervals=False
        )

    def group_estimates(self, group: GroupResult) -> Abstention:
        """Return the estimates in a split, fold or slice. Slow for the split that tuned a rule."""
        fitted = self.analysis.abstention
        assert fitted, "only for a model that abstains"
        is_tuning_split = (
            fitted.fitted_on and not group.filters and group.name == fitted.fitted_on.split
        )
        rule = fitted.rule if is_tuning_split else None
        return tuned_abstention(
            confidences_of(self.analysis.sample.on(group.rows)), least_of(self.analysis), rule
        )

    def matrix_chart(self, by: Normalisation = "row", errors_only: bool = False) -> KeptMatrixChart:
        analysis, confidences = self.analysis, self.confidences()
        return self.evaluator.cached(
            "kept matrix",
            (confidences, least_of(analysis), by, errors_only),
            lambda _progress: KeptMatrixChart(analysis, confidences, by, errors_only),
            Pace.INSTANT if is_matrix_instant(confidences) else Pace.DEBOUNCED,
        )

    def stepped_confidence(self, by: int) -> float | None:
        """Return the least confidence `by` distinct values away; `None` past either end."""
        ranking = self.confidences().ranking
        lowest, highest = ranking.extent
        least = max(least_of(self.analysis), lowest)
        is_at_end = least == lowest if by < 0 else not ranking.at(step(ranking, least, 1)).flagged
        return None if is_at_end else min(step(ranking, least, by), highest)

    def coverage_chart(self) -> Chart:
        return CoverageChart(self.analysis, self.confidences()).as_figure(self.analysis)

    def applies(self) -> bool:
        return self.evaluator.can_abstain and self.analysis.least_confidence is not None

    def blocks(self) -> Iterator[Block]:
        analysis, abstention = self.analysis, self.estimates()
        lead = describe_abstention(analysis, abstention)
        yield " ".join([lead, *abstention_caveats(analysis, abstention)])
        yield abstention_table(analysis, abstention)
        title, matrix = (
            _("Matrix of what is kept"),
            self.confidences().matrix_at(least_of(analysis)),
        )
        yield from matrix_tables(title, analysis.dataset.classes, matrix, _footnote(analysis))
        yield Plots(analysis, [self.coverage_chart, self.matrix_chart])

    def group_blocks(self, heading: str, groups: Sequence[GroupResult]) -> Iterator[Block]:
        if not self.applies():
            return
        rows = []
        for group in groups:
            abstention = self.group_estimates(group)
            shares = _share_cells(abstention, "coverage", "error")
            rows.append([Cell(group.name), count_cell(abstention.kept), *shares])
        yield ResultTable(_("Abstention"), [heading, _("Kept"), _("Coverage"), _("Error")], rows)

    def summary(self) -> Json:
        if not self.applies():
            return {}
        least, rule = least_of(self.analysis), self.analysis.confidence_rule
        matrix = self.confidences().matrix_at(least)
        return {
            "abstention": {
                "least_confidence": least,
                "rule": rule and str(rule),
                **_estimates_summary(self.estimates()),
                "matrix": matrix[:, :-1],
                "abstained_by_class": matrix[:, -1],
            }
        }

    def group_summary(self, group: GroupResult) -> Json:
        """Return the keys that abstaining adds to the JSON of a split, fold or slice, if any."""
        if not self.applies():
            return {}
        return {"abstention": _estimates_summary(self.group_estimates(group))}

    def methods(self) -> Iterator[str]:
        yield _(
            "A case is kept if the score of its top class is at least the least confidence. "
            "Coverage and the error among those kept have Wilson's interval, for a confidence that "
            "was fixed beforehand. All other metrics are of every row."
        )


def describe_abstention(analysis: Analysis, abstention: Abstention) -> str:
    """Return the leading sentence, with the coverage and the error."""
    least = analysis.least_confidence
    if not abstention.counts.total:
        return analysis.sample.why_empty
    bounds = abstention.intervals.get("error")
    error = display.beside_interval(abstention.share("error"), bounds, display.percent)
    if bounds:
        error = _("{area} (95% CI {span})", area=error, span=display.span(bounds, display.percent))
    if least is None:
        return _("With every case kept, the error is {error}.", error=error)
    if not abstention.kept:
        return _("Abstaining under {least} keeps no case.", least=display.in_full(least))
    return _(
        "Abstaining under {least} keeps {coverage} of the cases, with an error of {error}.",
        least=display.in_full(least),
        coverage=display.percent(abstention.share("coverage")),
        error=error,
    )


def abstention_caveats(analysis: Analysis, abstention: Abstention) -> Iterator[str]:
    """Yield sentences on where the least confidence came from, and why an interval is missing."""
    if (fitted := analysis.abstention) and fitted.rule:
        rule, fitted_on = fitted.rule.describe(), fitted.fitted_on
        if fitted_on is None:
            yield _("It was found for {rule}, on other data.", rule=rule)
        elif fitted_on != analysis.subset:
            subset = fitted_on.describe() or _("all rows")
            yield _("It was found for {rule}, on {subset}.", rule=rule, subset=subset)
        else:
            yield _(
                "It was found for {rule}, on these same rows, so new cases may fare worse.",
                rule=rule,
            )
    if abstention.kept and abstention.intervals and not abstention.intervals["error"]:
        yield _("An interval needs {fewest} clusters of like weight.", fewest=FEWEST_CLUSTERS)


def abstention_table(analysis: Analysis, abstention: Abstention) -> ResultTable:
    kept = count_cell(abstention.kept), *_share_cells(abstention, "coverage", "error")
    abstained = (
        count_cell(abstention.abstained),
        *_share_cells(abstention, "abstained_share", "abstained_error"),
    )
    total = abstention.counts.total
    whole = number_cell(1.0 if total else float("nan"), display.percent)
    everything = count_cell(total), whole, *_share_cells(abstention, "overall_error")
    keys = [ByConfidence(True), ByConfidence(False), ByConfidence(None)]
    rows = [
        [Cell(key.title(analysis)), *row]
        for key, row in zip(keys, (kept, abstained, everything), strict=True)
    ]
    headers = [_("Cases"), _("Size"), _("Share"), _("Error")]
    return ResultTable(_("Abstention"), headers, rows, keys, _footnote(analysis))


def _estimates_summary(abstention: Abstention) -> Json:
    keys = "coverage", "error"
    return {
        **{key: abstention.share(key) for key in keys},
        "kept": abstention.kept,
        "abstained": abstention.abstained,
        "intervals": {key: abstention.intervals[key] for key in keys},
    }


def _share_cells(abstention: Abstention, *keys: str) -> list[Cell]:
    return [
        number_cell(abstention.share(key), display.percent, abstention.intervals.get(key))
        for key in keys
    ]


def _footnote(analysis: Analysis) -> str:
    return " · ".join(filter(None, (footnote(analysis), *describe_least(analysis))))
