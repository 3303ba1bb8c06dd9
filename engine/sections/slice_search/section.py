"""What the slice search found and how far it looked, in words, as a table and for JSON."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

from ...analysis.analysis import Analysis
from ...analysis.results import Pace
from ...base import display
from ...base.translation import N_, _, ngettext
from ...dataset.grouping import MISSING
from ...dataset.subset import Filter
from ..section import Block, Json, Section
from ..table import Cell, ResultTable, count_cell, footnote, number_cell
from ..tasks import group_summary
from .columns import Filters
from .search import SliceSearch, WeakSlice, find_weak_slices

_FAILURES = {
    "misses": N_(
        "Where {slice}, the model misses {rate} of positives, against {elsewhere} elsewhere."
    ),
    "false_alarms": N_(
        "Where {slice}, the model flags {rate} of negatives, against {elsewhere} elsewhere."
    ),
    "all": N_("Where {slice}, the model gets {rate} wrong, against {expected} expected."),
}
_REGRESSIONS = {
    "misses": N_("Where {slice}, {model} misses {rate} of positives, and {baseline} {old}."),
    "false_alarms": N_("Where {slice}, {model} flags {rate} of negatives, and {baseline} {old}."),
    "all": N_("Where {slice}, {model} gets {rate} wrong, and {baseline} {old}."),
}


def describe_slice(finding: WeakSlice) -> str:
    first, *others = map(_describe_term, finding.terms)
    return _("{one} and {other}", one=first, other=others[0]) if others else first


def _describe_term(filters: Filters) -> str:
    low, *rest = filters
    if low.operator == "no number" or low.values == (MISSING,):
        return _("{column} is missing", column=low.subject)
    if not rest:
        return low.describe()
    if rest[0].operator == "<=":  # one number, however it is spelt
        return replace(low, operator="=").describe()
    start, end = (display.localised(edge.values[0]) for edge in filters)
    return _("{column} from {start} to under {end}", column=low.subject, start=start, end=end)


def describe_errors(search: SliceSearch, finding: WeakSlice) -> str:
    """Return which way the model goes wrong in a slice."""
    where, misses, false_alarms = describe_slice(finding), finding.misses, finding.false_alarms
    rate, expected = map(display.percent, (finding.error_rate, finding.expected_rate))
    if search.models:
        blanks = {"model": search.models[0], "baseline": search.models[1], "old": expected}
        return _(_REGRESSIONS[finding.kind], slice=where, rate=rate, **blanks)
    if not (misses and false_alarms):
        return _(_FAILURES["all"], slice=where, rate=rate, expected=expected)
    if finding.kind != "all":
        elsewhere = display.percent(
            (misses if finding.kind == "misses" else false_alarms).elsewhere
        )
        return _(_FAILURES[finding.kind], slice=where, rate=rate, elsewhere=elsewhere)
    return _(
        "Where {slice}, the model misses {misses} of positives and flags {alarms} of negatives, "
        "against {other_misses} and {other_alarms} elsewhere.",
        slice=where,
        misses=display.percent(misses.rate),
        alarms=display.percent(false_alarms.rate),
        other_misses=display.percent(misses.elsewhere),
        other_alarms=display.percent(false_alarms.elsewhere),
    )


def describe_search(search: SliceSearch) -> str:
    """Return the answer in a sentence: the worst slice, or why there is none."""
    if search.findings:
        return describe_errors(search, search.findings[0])
    if search.models and (search.tried or not search.has_errors):
        text = N_("Nothing found: no slice stands out as worse with {model} than with {baseline}.")
        return _(text, model=search.models[0], baseline=search.models[1])
    if not search.has_errors:
        return _("Nothing found: the model makes no errors on these rows.")
    if not search.tried:
        return _("Nothing to search: no other column divides these rows into large enough groups.")
    return _("Nothing found: no slice has more errors than chance allows.")


def _describe_reach(search: SliceSearch) -> str:
    slices, columns = display.count(search.tried), display.count(len(search.columns))
    if len(search.columns) == 1:
        return ngettext(
            "Searched {slices} slice by {column}.",
            "Searched {slices} slices by {column}.",
            search.tried,
            slices=slices,
            column=search.columns[0],
        )
    if search.paired_columns < len(search.columns):
        return _(
            "Searched {slices} slices by {columns} columns, and by pairs of the {paired} that "
            "look worst alone.",
            slices=slices,
            columns=columns,
            paired=display.count(search.paired_columns),
        )
    return ngettext(
        "Searched {slices} slice by {columns} columns and their pairs.",
        "Searched {slices} slices by {columns} columns and their pairs.",
        search.tried,
        slices=slices,
        columns=columns,
    )


def search_notes(analysis: Analysis, search: SliceSearch) -> Iterator[str]:
    """Yield how far the search looked, how to read its table, and what it left out."""
    if search.tried:
        yield _describe_reach(search)
    yield from _explain_table(search)
    if subset := analysis.subset.describe():
        yield _("Slices are compared only with the other rows where {subset}.", subset=subset)
    if names := display.listing(search.restating, 6):
        yield _("Left out for restating the label, score or outcome: {columns}.", columns=names)
    if names := display.listing(search.ungrouped, 6):
        yield _("Left out as ids or lists: {columns}.", columns=names)
    if names := display.listing(search.beyond_limit, 3):
        yield _("Left out as beyond the limit on columns: {columns}.", columns=names)


def weak_slices_table(analysis: Analysis, search: SliceSearch) -> ResultTable:
    is_binary = not analysis.is_aggregate
    rate = _("Any label wrong") if analysis.is_multilabel else _("Error rate")
    kinds = {"misses": _("Misses"), "false_alarms": _("False alarms"), "all": _("Both kinds")}
    title = _("Where it regressed") if search.models else _("Where it fails")
    if search.models:
        rates = list(search.models)
    else:
        rate = analysis.conditions.at_prevalence(rate) if is_binary else rate
        rates = [rate, _("95% interval"), _("Expected")]

    def row(finding: WeakSlice) -> list[Cell]:
        errors = number_cell(finding.error_rate, display.percent, finding.interval)
        interval = Cell(
            errors.aside or display.DASH, finding.interval[0] if finding.interval else 0
        )
        return [
            Cell(describe_slice(finding)),
            count_cell(finding.group.estimates.size),
            *([Cell(kinds[finding.kind])] if is_binary else []),
            Cell(errors.text, finding.error_rate),
            *([] if search.models else [interval]),
            number_cell(finding.expected_rate, display.percent),
            number_cell(finding.adjusted_p, display.p_value),
        ]

    headers = [_("Slice"), _("Size"), *([_("Errors")] if is_binary else []), *rates, _("Holm's p")]
    keys = [finding.filters for finding in search.findings]
    return ResultTable(title, headers, list(map(row, search.findings)), keys, footnote(analysis))


def _explain_table(search: SliceSearch) -> Iterator[str]:
    kinds = {finding.kind for finding in search.findings}
    if "misses" in kinds:
        yield _("For misses, the rates are among positives.")
    if "false_alarms" in kinds:
        yield _("For false alarms, the rates are among negatives.")
    if kinds and not search.models:
        yield _("“Expected” is the error rate if each class were as hard in the slice as overall.")
    if any(each.interval and each.interval[0] <= each.expected_rate for each in search.findings):
        yield _(
            "An interval reaches “Expected” because it takes the slice alone; the test sets the "
            "slice directly against the other rows."
        )


class SliceSearchSection(Section):
    def search(self, baseline: int | None = None) -> SliceSearch:
        """Return where the model fails or, given a baseline, where it regressed."""
        evaluator, name = self.evaluator, "slice search" if baseline is None else "regressions"
        old = None if baseline is None else evaluator.of_model(baseline).decision_inputs
        inputs = evaluator.decision_inputs, old, self.analysis.conditions
        compute = partial(find_weak_slices, evaluator, baseline=baseline)
        return evaluator.cached(name, inputs, compute, Pace.LONG)

    def applies(self) -> bool:
        return self.options.find_slices

    def blocks(self) -> Iterator[Block]:
        for search in map(self.search, (None, 0) if self.analysis.model else (None,)):
            if search.findings:
                yield weak_slices_table(self.analysis, search)
            yield describe_search(search)
            yield from (describe_errors(search, finding) for finding in search.findings[1:])
            if notes := " ".join(search_notes(self.analysis, search)):
                yield notes

    def summary(self) -> Json:
        if not self.applies():
            return {}
        search = self.search()
        left_out = {
            "no_groups": list(search.ungrouped),
            "restating": list(search.restating),
            "beyond_limit": list(search.beyond_limit),
        }
        summary: Json = {
            "weak_slices": _findings_summary(self, search),
            "slice_search": {
                "slices": search.tried,
                "columns": list(search.columns),
                "paired_columns": search.paired_columns,
                "left_out": left_out,
            },
        }
        if self.analysis.model:
            summary["regressed_slices"] = _findings_summary(self, self.search(0))
        return summary

    def methods(self) -> Iterator[str]:
        yield _(
            "The slice search tries each value or range of each column, and each pair of those. "
            "Given a slice's true classes, its errors are tested exactly, and with two classes so "
            "are its misses and its false alarms apart. Holm's correction covers all that was "
            "tried; with weights or clusters a slice must also pass tests that allow for them. A "
            "later finding must hold without the rows of earlier ones. The slices were picked for "
            "looking bad, so their metrics and intervals tend to overstate how bad they are."
        )
        if self.analysis.model:
            yield _(
                "A regression is a slice that holds more than its share of the errors which the "
                "first model does not make, and that McNemar's test finds worse at the same level."
            )


def _findings_summary(section: Section, search: SliceSearch) -> list[Json]:
    slices, comparator = [], "baseline_error_rate" if search.models else "expected_error_rate"
    for finding in search.findings:
        metrics = group_summary(section, finding.group)
        facts: Json = {
            "where": [_as_option(each) for each in finding.filters],
            "kind": finding.kind,
            "p": finding.p,
            "p_holm": finding.adjusted_p,
            "error_rate": finding.error_rate,
            comparator: finding.expected_rate,
        }
        if finding.misses and finding.false_alarms:
            facts["misses"], facts["false_alarms"] = map(
                asdict, (finding.misses, finding.false_alarms)
            )
        intervals = {**metrics["intervals"], "error_rate": finding.interval}
        slices.append(facts | metrics | {"value": describe_slice(finding), "intervals": intervals})
    return slices


def _as_option(condition: Filter) -> str:
    """Return a filter as `--where` takes it."""
    column = f"length({condition.column})" if condition.is_on_length else condition.column
    if condition.operator == "no number":
        return f"{column}={MISSING}"
    return f"{column}{condition.operator}{condition.values[0]}"
