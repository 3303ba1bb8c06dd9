"""The tables of slices: their metrics, their ratios to a reference, and their calibration."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ...base import display
from ...base.translation import N_, _
from ...evaluators.estimates import Estimates
from ...evaluators.groups import GroupResult
from ...inference.paired import SIGNIFICANCE
from ..calibration.section import CALIBRATION_NAMES, why_withheld
from ..names import name_of
from ..table import (
    Cell,
    ResultTable,
    count_cell,
    estimate_cell,
    footnote,
    number_cell,
)
from .results import RATIO_KEYS, SliceCalibrations, SliceResults, ratios
from .verdicts import Verdict

VERDICTS = {
    "misses": N_("▲ More misses"),
    "false_alarms": N_("▲ More false alarms"),
    "all": N_("▲ More errors"),
    "doubtful": N_("Could be chance"),
    "none": N_("As expected"),
}
_OF_CALIBRATION = "observed_to_expected", "slope", "brier"


class _RowsOnDemand(Sequence[list[Cell]]):
    """A frame of a drag shows a few of what may be a thousand rows, so only those are made."""

    def __init__(
        self, groups: Sequence[GroupResult], make: Callable[[GroupResult], list[Cell]]
    ) -> None:
        self._groups, self._make = groups, make
        self._made: dict[GroupResult, list[Cell]] = {}

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        group = self._groups[index]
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


def calibration_table(slices: SliceResults, calibrations: SliceCalibrations) -> SliceTable:
    def cells(group: GroupResult) -> Iterable[Cell]:
        yield count_cell(group.estimates.size)
        if (fit := calibrations.get(group.filters)) is None:
            yield from [Cell(display.DASH, math.nan)] * (2 + len(_OF_CALIBRATION))
            return
        yield from (number_cell(share, display.percent) for share in (fit.predicted, fit.observed))
        for key in _OF_CALIBRATION:
            yield number_cell(fit.figures[key], display.decimal, fit.intervals.get(key))

    conditions = slices.analysis.conditions
    plain = [_("Size"), _("Mean probability"), _("Prevalence")]
    note = " ".join(why_withheld(calibrations.values()))
    if conditions.prevalence is not None:
        note = _("At an assumed prevalence a slice's own is uncertain, so it has no intervals.")
    title, names = (
        _("Calibration of each slice"),
        [_(CALIBRATION_NAMES[key]) for key in _OF_CALIBRATION],
    )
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
