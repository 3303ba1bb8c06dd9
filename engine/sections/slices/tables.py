"""The table of slices, and that of where a challenger gained and lost."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ...base import display
from ...base.translation import N_, _
from ...evaluators.estimates import Estimates
from ...evaluators.groups import GroupResult
from ...inference.paired import SIGNIFICANCE, Difference
from ..names import name_of
from ..table import (
    Cell,
    ResultTable,
    count_cell,
    estimate_cell,
    footnote,
    signed,
    signed_span,
)
from .gains import Change, Gains, SliceGain
from .results import SliceResults
from .verdicts import Verdict

VERDICTS = {
    "misses": N_("▲ More misses"),
    "false_alarms": N_("▲ More false alarms"),
    "all": N_("▲ More errors"),
    "doubtful": N_("Could be chance"),
    "none": N_("As expected"),
}
_MOST_NAMED = 4
FIXED_COLUMN, BROKEN_COLUMN = 1, 2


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


def slices_table(
    slices: SliceResults, keys: Sequence[str], lead: Callable[[Estimates], dict[str, Cell]]
) -> ResultTable:
    """Return all the rows first, and then each slice. A row's key is its filters.

    `lead` gives the cells that go before the metrics.
    """
    slicing, overall = slices.slicing, slices.overall.estimates

    def row(group: GroupResult) -> list[Cell]:
        estimates = group.estimates
        return [
            Cell(group.name),
            _verdict_cell(slices.verdicts.get(group.filters)),
            count_cell(estimates.size),
            *lead(estimates).values(),
            *(estimate_cell(estimates[key]) for key in keys),
        ]

    names = (name_of(key, overall.conditions) for key in keys)
    groups = [slices.overall, *slices.groups]
    return ResultTable(
        _("Slices of {periods}", periods=slicing.title)
        if slicing.every
        else _("Slices by {column}", column=slicing.column),
        [slicing.column, _("Verdict"), _("Size"), *lead(overall), *names],
        _RowsOnDemand(groups, row),
        [group.filters for group in groups],
        footnote(slices.analysis),
    )


def _verdict_cell(verdict: Verdict | None) -> Cell:
    """Return the verdict alone. A finding shows the p, corrected for all that was searched."""
    if verdict is None:
        return Cell("", math.nan)
    # One that looks worse when taken alone may well have an interval that says so.
    key = verdict.kind or ("doubtful" if verdict.p < SIGNIFICANCE else "none")
    return Cell(_(VERDICTS[key]), verdict.is_worse + 1 - verdict.p)


def explain_verdicts(slices: SliceResults) -> str:
    return _(
        "Each 95% interval is of its slice alone. A verdict allows for testing all {count} "
        "(Holm's correction).",
        count=display.count(len(slices.groups)),
    )


def gains_table(gains: Gains) -> ResultTable:
    """Return one metric with its verdict, or several with a mark. A row's key is its filters."""
    keys = gains.keys
    slices = [*filter(None, [gains.overall]), *gains.slices]

    def row(gain: SliceGain) -> list[Cell]:
        change = gain.changes[keys[0]]
        counted = change if len(keys) == 1 else gain
        cells = [Cell(gain.name), count_cell(counted.fixed), count_cell(counted.broken)]
        if len(keys) == 1:
            return [*cells, _gain(change, keys[0]), _outcome(change.gain)]
        return cells + [_gain(gain.changes[key], key, is_marked=True) for key in keys]

    headers = [gains.slicing.column, _("Fixed"), _("Broken")]
    headers += [f"Δ {name_of(key)}" for key in keys] + ([_("Verdict")] if len(keys) == 1 else [])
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
    span = signed_span(gain.interval, show)
    return Cell(mark + show(gain.value), gain.value, span, bounds=gain.interval)


def _outcome(gain: Difference) -> Cell:
    if gain.interval is None:
        return Cell(_("Not tested"), math.nan)
    p = gain.reported_p
    if gain.winner is None:
        return Cell(_("Could be chance"), 0)
    if gain.winner == "a":
        return Cell(_("▲ Gained"), 1 - p, display.p_value(p))
    return Cell(_("▼ Lost"), p - 1, display.p_value(p))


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
    else:
        text = N_("{metric}: no slice shows a gain or a loss beyond chance for {model}.")
    where = {
        "gained": display.listing(gained, _MOST_NAMED),
        "lost": display.listing(lost, _MOST_NAMED),
    }
    return _(text, metric=metric, model=model, **where)
