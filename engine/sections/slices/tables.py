"""The table of slices, and that of where a challenger gained and lost."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

from ...base import display
from ...base.translation import N_, _
from ...evaluators.estimates import Estimates
from ...evaluators.groups import GroupResult
from ...inference.paired import SIGNIFICANCE, Difference
from ..calibration.section import why_withheld
from ..names import name_of
from ..table import (
    Cell,
    ResultTable,
    count_cell,
    estimate_cell,
    footnote,
    number_cell,
    signed,
    signed_span,
)
from .calibration import Calibrations
from .gains import Change, Gains, SliceGain
from .results import RATIO_KEYS, SliceResults, ratios
from .verdicts import Verdict

VERDICTS = {
    "misses": N_("▲ More misses"),
    "false_alarms": N_("▲ More false alarms"),
    "all": N_("▲ More errors"),
    "doubtful": N_("Could be chance"),
    "none": N_("As expected"),
}
_CALIBRATION_NAMES = {
    "observed_to_expected": N_("Observed / expected"),
    "slope": N_("Slope (ideal 1)"),
    "brier": N_("Brier score"),
}
_MOST_NAMED = 4
FIXED_COLUMN, BROKEN_COLUMN = 2, 3
"""Those of a table of one metric."""


class _RowsOnDemand(Sequence[list[Cell]]):
    """A frame of a drag shows a few of what may be a thousand rows, so only those are made."""

    def __init__(
        self, groups: Sequence[GroupResult], make: Callable[[GroupResult], list[Cell]]
    ) -> None:
        self._parts, self._make = groups, make
        self._made: dict[GroupResult, list[Cell]] = {}

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        group = self._parts[index]
        if group not in self._made:
            self._made[group] = self._make(group)
        return self._made[group]


@dataclass(frozen=True)
class SliceTable(ResultTable):
    """A table of slices, whose keys are their filters."""

    estimate_count: int = 0
    """How many of the last columns have intervals."""
    note: str = ""
    """How to read those."""


def _table(
    slices: SliceResults,
    top: GroupResult,
    title: str,
    headers: tuple[Sequence[str], Sequence[str]],
    cells: Callable[[GroupResult], Iterable[Cell]],
    note: str,
) -> SliceTable:
    """Return `top` and then each other slice. `headers` are the plain ones, and the estimates'."""
    groups = [top, *(group for group in slices.groups if group is not top)]
    rows = _RowsOnDemand(groups, lambda group: [Cell(group.name), *cells(group)])
    keys, names = [group.filters for group in groups], [slices.slicing.column, *chain(*headers)]
    return SliceTable(title, names, rows, keys, footnote(slices.analysis), len(headers[1]), note)


def slices_table(
    slices: SliceResults, keys: Sequence[str], lead: Callable[[Estimates], dict[str, Cell]]
) -> SliceTable:
    """Return the verdicts and the metrics. `lead` gives the cells that go before the metrics."""
    slicing, overall = slices.slicing, slices.overall.estimates

    def cells(group: GroupResult) -> Iterable[Cell]:
        yield _verdict_cell(slices.verdicts.get(group.filters))
        yield count_cell(group.estimates.size)
        yield from lead(group.estimates).values()
        yield from (estimate_cell(group.estimates[key]) for key in keys)

    title = _("Slices by {column}", column=slicing.title)
    names = [name_of(key, overall.conditions) for key in keys]
    note = _(
        "Each 95% interval is of its slice alone. A verdict allows for testing all {count} "
        "(Holm's correction).",
        count=display.count(len(slices.groups)),
    )
    headers = [_("Verdict"), _("Size"), *lead(overall)], names
    return _table(slices, slices.overall, title, headers, cells, note)


def ratios_table(slices: SliceResults, reference: GroupResult) -> SliceTable:
    def cells(group: GroupResult) -> Iterable[Cell]:
        yield count_cell(group.estimates.size)
        for ratio in ratios(group, reference):
            bounds = None if group is reference else ratio.interval
            yield number_cell(ratio.value, display.times, bounds)

    conditions = slices.analysis.conditions
    names = [_("{metric} ratio", metric=name_of(key, conditions)) for key in RATIO_KEYS]
    title = _("Ratios to {reference}", reference=reference.name)
    note = _("Each 95% interval is of one ratio alone, with no correction for the other slices.")
    return _table(slices, reference, title, ([_("Size")], names), cells, note)


def calibration_table(slices: SliceResults, calibrations: Calibrations) -> SliceTable:
    def cells(group: GroupResult) -> Iterable[Cell]:
        yield count_cell(group.estimates.size)
        if (fit := calibrations.get(group.filters)) is None:
            yield from [Cell(display.DASH, math.nan)] * (2 + len(_CALIBRATION_NAMES))
            return
        yield from (number_cell(share, display.percent) for share in (fit.predicted, fit.observed))
        for key in _CALIBRATION_NAMES:
            yield number_cell(fit.figures[key], display.decimal, fit.intervals.get(key))

    conditions, plain = (
        slices.analysis.conditions,
        [_("Size"), _("Mean probability"), _("Prevalence")],
    )
    note = " ".join(why_withheld(calibrations.values()))
    if conditions.prevalence is not None:
        note = _("At an assumed prevalence a slice's own is uncertain, so it has no intervals.")
    title, names = _("Calibration of each slice"), list(map(_, _CALIBRATION_NAMES.values()))
    return _table(
        slices, slices.overall, conditions.at_prevalence(title), (plain, names), cells, note
    )


def _verdict_cell(verdict: Verdict | None) -> Cell:
    """Return the verdict alone. A finding shows the p, corrected for all that was searched."""
    if verdict is None:
        return Cell("", math.nan)
    # One that looks worse when taken alone may well have an interval that says so.
    key = verdict.kind or ("doubtful" if verdict.p < SIGNIFICANCE else "none")
    return Cell(_(VERDICTS[key]), verdict.is_worse + 1 - verdict.p)


def gains_table(gains: Gains) -> ResultTable:
    """Return one metric with its verdict, or several with a mark. A row's key is its filters."""
    keys = gains.keys
    slices = [*filter(None, [gains.overall]), *gains.slices]

    def row(gain: SliceGain) -> list[Cell]:
        change = gain.changes[keys[0]]
        counted = change if len(keys) == 1 else gain
        return [
            Cell(gain.name),
            *([_outcome(change.gain)] if len(keys) == 1 else []),
            *map(count_cell, (counted.fixed, counted.broken)),
            *(_gain(gain.changes[key], key, is_marked=len(keys) > 1) for key in keys),
        ]

    headers = [gains.slicing.column, *([_("Verdict")] if len(keys) == 1 else [])]
    headers += [_("Fixed"), _("Broken"), *(f"Δ {name_of(key)}" for key in keys)]
    title = _(
        "{challenger} against {baseline}, slice by slice",
        challenger=gains.challenger.name,
        baseline=gains.baseline.name,
    )
    filters = [gain.filters for gain in slices]
    return ResultTable(title, headers, list(map(row, slices)), filters, footnote(gains.baseline))


def being_counted(table: ResultTable) -> ResultTable:
    """Return the table with its rows' names and none of their numbers."""
    rows = [[name, *(Cell("…", math.nan) for _other in others)] for name, *others in table.rows]
    return replace(table, rows=rows)


def _gain(change: Change, key: str, is_marked: bool = False) -> Cell:
    gain, show = change.gain, partial(signed, key)
    mark = {"a": "▲ ", "b": "▼ ", None: ""}[gain.winner if is_marked else None]
    bounds = gain.adjusted_interval
    return Cell(mark + show(gain.value), gain.value, signed_span(bounds, show), bounds=bounds)


def _outcome(gain: Difference) -> Cell:
    if gain.interval is None:
        return Cell(_("Not tested"), math.nan)
    p = gain.adjusted_p
    aside = _("{p} (Holm)", p=display.p_value(p))
    if gain.winner is None:
        return Cell(_("Could be chance"), 0)
    if gain.winner == "a":
        return Cell(_("▲ Gained"), 1 - p, aside)
    return Cell(_("▼ Lost"), p - 1, aside)


def describe_gains(gains: Gains, key: str) -> str:
    if not gains.slices:
        return _("The two models share none of these rows, so they cannot be compared.")
    metric, model = name_of(key), display.shorten(gains.challenger.name, 24)
    if gains.is_tuned and key != "roc_auc":
        text = N_(
            "{metric} is not tested by slice, because a threshold was tuned on some of these rows."
        )
        return _(text, metric=metric)
    gained, lost = (
        [gain.name for gain in gains.slices if gain.changes[key].gain.winner == winner]
        for winner in "ab"
    )
    if gained and lost:
        text = N_("{metric}: {model} gained in {gained}, and lost in {lost}.")
    elif gained:
        text = N_("{metric}: {model} gained in {gained}.")
    elif lost:
        text = N_("{metric}: {model} lost in {lost}.")
    elif any(gain.changes[key].gain.interval for gain in gains.slices):
        text = N_("{metric}: no slice shows a gain or a loss beyond chance for {model}.")
    else:
        text = N_("{metric} is not tested by slice, because no slice has enough cases for it.")
    where = {
        "gained": display.listing(gained, _MOST_NAMED),
        "lost": display.listing(lost, _MOST_NAMED),
    }
    return _(text, metric=metric, model=model, **where)
