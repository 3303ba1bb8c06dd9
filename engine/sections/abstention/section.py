"""Abstaining under a confidence, as sentences, tables and plain data."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...analysis.analysis import Analysis
from ...base import display
from ...base.arrays import Weights
from ...base.translation import _
from ...evaluators.groups import GroupResult
from ...inference.rates import FEWEST_CLUSTERS
from ...metrics.abstention import Confidences
from ..table import Cell, ResultTable, count_cell, number_cell
from ..threshold.tables import footnote
from .estimates import Abstention, ByConfidence, least_of
from .tuned import abstention_in, abstention_in_part


def describe_abstention(analysis: Analysis, found: Abstention) -> str:
    """The leading sentence."""
    least = analysis.least_confidence
    if not found.counts.total:
        return _("{model} scored none of these rows.", model=analysis.name)
    bounds = found.intervals.get("error")
    error = display.beside_interval(found.share("error"), bounds, display.percent)
    if bounds:
        error = _("{area} (95% CI {span})", area=error, span=display.span(bounds, display.percent))
    if least is None:
        return _("With every case kept, the error is {error}.", error=error)
    if not found.kept:
        return _("Abstaining under {least} keeps no case.", least=display.in_full(least))
    return _(
        "Abstaining under {least} keeps {coverage} of the cases, with an error of {error}.",
        least=display.in_full(least),
        coverage=display.percent(found.share("coverage")),
        error=error,
    )


def qualify_abstention(analysis: Analysis, found: Abstention) -> Iterator[str]:
    """Where the least confidence came from, and why an interval is missing."""
    policy = analysis.policy
    if policy.abstaining and policy.abstaining.rule:
        rule, fitted_on = policy.abstaining.rule.describe(), policy.abstaining.fitted_on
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
    if found.kept and found.intervals and not found.intervals["error"]:
        yield _("An interval needs {fewest} clusters of like weight.", fewest=FEWEST_CLUSTERS)


def abstention_table(analysis: Analysis, found: Abstention) -> ResultTable:
    kept = count_cell(found.kept), *_entries(found, "coverage", "error")
    left = count_cell(found.abstained), *_entries(found, "abstained_share", "abstained_error")
    total = found.counts.total
    whole = number_cell(1.0 if total else float("nan"), display.percent)
    everything = count_cell(total), whole, *_entries(found, "overall_error")
    keys = [ByConfidence(True), ByConfidence(False), ByConfidence(None)]
    rows = [
        [Cell(key.title(analysis.dataset.classes)), *row]
        for key, row in zip(keys, (kept, left, everything), strict=True)
    ]
    headers = [_("Cases"), _("Size"), _("Share"), _("Error")]
    return ResultTable(_("Abstention"), headers, rows, keys, _footnote(analysis))


def kept_matrix_table(analysis: Analysis, matrix: Weights) -> ResultTable:
    classes = analysis.dataset.classes
    rows = [
        [Cell(name), *map(count_cell, cells)]
        for name, cells in zip(classes, matrix.tolist(), strict=True)
    ]
    headers = [_("True \\ predicted"), *classes, _("Abstained")]
    return ResultTable(_("Matrix of what is kept"), headers, rows, footnote=_footnote(analysis))


def abstention_by_part_table(
    analysis: Analysis, heading: str, parts: Sequence[GroupResult]
) -> ResultTable:
    """`heading` names what the parts are: splits, folds, or the values of a column."""
    rows = []
    for part in parts:
        found = abstention_in_part(analysis, part)
        figures = _entries(found, "coverage", "error")
        rows.append([Cell(part.name), count_cell(found.kept), *figures])
    return ResultTable(_("Abstention"), [heading, _("Kept"), _("Coverage"), _("Error")], rows)


def abstention_summary(analysis: Analysis, confidences: Confidences | None) -> dict[str, Any]:
    """For a model's JSON; nothing unless it abstains."""
    if confidences is None:
        return {}
    least, rule = least_of(analysis), analysis.confidence_rule
    matrix = confidences.matrix_at(least)
    return {
        "abstention": {
            "least_confidence": least,
            "rule": rule and str(rule),
            **_figures(abstention_in(analysis, confidences)),
            "matrix": matrix[:, :-1],
            "abstained_by_class": matrix[:, -1],
        }
    }


def part_abstention_summary(analysis: Analysis, part: GroupResult) -> dict[str, Any]:
    if part.confidences is None:
        return {}
    return {"abstention": _figures(abstention_in_part(analysis, part))}


def _figures(found: Abstention) -> dict[str, Any]:
    keys = "coverage", "error"
    return {
        **{key: found.share(key) for key in keys},
        "kept": found.kept,
        "abstained": found.abstained,
        "intervals": {key: found.intervals[key] for key in keys},
    }


def _entries(found: Abstention, *keys: str) -> list[Cell]:
    return [
        number_cell(found.share(key), display.percent, found.intervals.get(key)) for key in keys
    ]


def _footnote(analysis: Analysis) -> str:
    least, said = analysis.least_confidence, [footnote(analysis)]
    if least is not None:
        said.append(_("Abstaining under a confidence of {least}.", least=display.in_full(least)))
    return " · ".join(filter(None, said))
