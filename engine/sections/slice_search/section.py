"""What the slice search found and how far it looked, in words, as a table and for JSON."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

from ...analysis.analysis import Analysis
from ...analysis.results import Pace
from ...base import display
from ...base.translation import _, ngettext
from ...dataset.grouping import MISSING
from ...dataset.subset import Filter
from ..section import Block, Json, Section
from ..table import Cell, ResultTable, count_cell, footnote, number_cell
from ..tasks import group_summary
from .columns import Filters
from .search import ClassErrors, SliceSearch, WeakSlice, find_weak_slices


def describe_slice(found: WeakSlice) -> str:
    first, *others = map(_describe_term, found.terms)
    return _("{one} and {other}", one=first, other=others[0]) if others else first


def _describe_term(filters: Filters) -> str:
    low, *rest = filters
    if low.operator == "no number" or low.values == (MISSING,):
        return _("{column} is missing", column=low.column)
    if not rest:
        return low.describe()
    if rest[0].operator == "<=":  # one number, however it is spelt
        return replace(low, operator="=").describe()
    start, end = (display.localised(one.values[0]) for one in filters)
    return _("{column} from {start} to under {end}", column=low.column, start=start, end=end)


def describe_errors(search: SliceSearch) -> Iterator[str]:
    """With two classes, which way the model goes wrong in each slice."""
    for one in search.found:
        if one.misses and one.false_alarms:
            yield _errors_sentence(one, one.misses, one.false_alarms)


def _errors_sentence(found: WeakSlice, misses: ClassErrors, false_alarms: ClassErrors) -> str:
    where = describe_slice(found)
    if found.kind == "misses":
        return _(
            "Where {slice}, the model misses {rate} of positives, against {elsewhere} elsewhere.",
            slice=where,
            rate=display.percent(misses.rate),
            elsewhere=display.percent(misses.elsewhere),
        )
    if found.kind == "false_alarms":
        return _(
            "Where {slice}, the model flags {rate} of negatives, against {elsewhere} elsewhere.",
            slice=where,
            rate=display.percent(false_alarms.rate),
            elsewhere=display.percent(false_alarms.elsewhere),
        )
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
    """The answer, with how much was searched."""
    if not search.has_errors:
        return _("Nothing found: the model makes no errors on these rows.")
    if not search.tried:
        return _("Nothing to search: no other column divides these rows into large enough groups.")
    if not search.found:
        answer = _("Nothing found: no slice has more errors than chance allows.")
    else:
        answer = ngettext(
            "{count} slice has more errors than chance allows.",
            "{count} distinct slices have more errors than chance allows.",
            len(search.found),
            count=display.count(len(search.found)),
        )
    return f"{answer} {_describe_reach(search)}"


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
    return _(
        "Searched {slices} slices by {columns} columns and their pairs.",
        slices=slices,
        columns=columns,
    )


def describe_left_out(analysis: Analysis, search: SliceSearch) -> Iterator[str]:
    if subset := analysis.subset.describe():
        yield _("Slices are compared only with the other rows where {subset}.", subset=subset)
    if names := display.listing(search.restating, 6):
        yield _("Left out for restating the label, score or outcome: {columns}.", columns=names)
    if names := display.listing(search.ungrouped, 6):
        yield _("Left out as ids, free text or lists: {columns}.", columns=names)
    if names := display.listing(search.beyond_limit, 3):
        yield _("Left out as beyond the limit on columns: {columns}.", columns=names)


def weak_slices_table(analysis: Analysis, search: SliceSearch) -> ResultTable:
    is_binary = not analysis.is_aggregate
    has_area = is_binary and not analysis.is_hard
    rate = _("Any label wrong") if analysis.is_multilabel else _("Error rate")
    headers = [
        _("Slice"),
        _("Size"),
        *([_("Errors")] if is_binary else []),
        analysis.conditions.at_prevalence(rate) if is_binary else rate,
        _("95% interval"),
        _("Expected"),
        *([_("ROC AUC")] if has_area else []),
        _("Corrected p"),
    ]
    kinds = {"misses": _("Misses"), "false_alarms": _("False alarms"), "all": _("Both kinds")}
    rows = []
    for one in search.found:
        errors = number_cell(one.error_rate, display.percent, one.interval)
        area = one.part.estimates.value("roc_auc") if has_area else None
        rows.append(
            [
                Cell(describe_slice(one)),
                count_cell(one.size),
                *([Cell(kinds[one.kind])] if is_binary else []),
                Cell(errors.text, one.error_rate),
                Cell(errors.aside or display.DASH, one.interval[0] if one.interval else 0),
                number_cell(one.expected_rate, display.percent),
                *([] if area is None else [number_cell(area, display.decimal)]),
                number_cell(one.adjusted_p, display.p_value),
            ]
        )
    keys = [one.filters for one in search.found]
    return ResultTable(_("Where it fails"), headers, rows, keys, footnote(analysis))


def explain_rates(search: SliceSearch) -> Iterator[str]:
    kinds = {one.kind for one in search.found}
    if "misses" in kinds:
        yield _("For misses, the rates are among positives.")
    if "false_alarms" in kinds:
        yield _("For false alarms, the rates are among negatives.")
    if kinds:
        yield _("“Expected” is the error rate if each class were as hard in the slice as overall.")


class SliceSearchSection(Section):
    def search(self) -> SliceSearch:
        evaluator = self.evaluator
        inputs = evaluator.decision_inputs, self.analysis.conditions
        return evaluator.cached(
            "slice search", inputs, partial(find_weak_slices, evaluator), Pace.LONG
        )

    def applies(self) -> bool:
        return self.options.find_slices

    def blocks(self) -> Iterator[Block]:
        search = self.search()
        if search.found:
            yield weak_slices_table(self.analysis, search)
        yield from describe_errors(search)
        left_out = describe_left_out(self.analysis, search)
        yield " ".join([describe_search(search), *explain_rates(search), *left_out])

    def summary(self) -> Json:
        return _summary(self, self.search()) if self.applies() else {}

    def methods(self) -> Iterator[str]:
        yield _(
            "The slice search tries each value or range of each column, and each pair of those. "
            "Given a slice's true classes, its errors are tested exactly, and with two classes so "
            "are its misses and its false alarms apart. Holm's correction covers all that was "
            "tried; with weights or clusters a slice must also pass tests that allow for them. A "
            "later finding must hold without the rows of earlier ones. The slices were picked for "
            "looking bad, so their figures and intervals tend to overstate how bad they are."
        )


def _summary(section: Section, search: SliceSearch) -> Json:
    slices = []
    for one in search.found:
        figures = group_summary(section, one.part)
        own = {
            "where": [_as_option(each) for each in one.filters],
            "rows": len(one.rows),
            "n": one.size,
            "kind": one.kind,
            "p": one.p,
            "p_holm": one.adjusted_p,
            "error_rate": one.error_rate,
            "expected_error_rate": one.expected_rate,
        }
        if one.misses and one.false_alarms:
            own |= {"misses": asdict(one.misses), "false_alarms": asdict(one.false_alarms)}
        intervals = {**figures["intervals"], "error_rate": one.interval}
        slices.append(own | figures | {"value": describe_slice(one), "intervals": intervals})
    return {
        "weak_slices": slices,
        "slice_search": {
            "slices": search.tried,
            "columns": list(search.columns),
            "paired_columns": search.paired_columns,
            "left_out": {
                "no_groups": list(search.ungrouped),
                "restating": list(search.restating),
                "beyond_limit": list(search.beyond_limit),
            },
        },
    }


def _as_option(one: Filter) -> str:
    """As `--where` takes it."""
    if one.operator == "no number":
        return f"{one.column}={MISSING}"
    return f"{one.column}{one.operator}{one.values[0]}"
