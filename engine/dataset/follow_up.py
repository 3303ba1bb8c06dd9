"""An event's status at a horizon, where follow-up ended early for some rows."""

from dataclasses import replace

import numpy as np

from ..base import display
from ..base.arrays import Floats, Mask
from ..base.errors import Problem
from ..base.translation import _
from .combine import on_rows
from .dataset import Dataset, FollowUp
from .model import NO_CLASS


def at_horizon(dataset: Dataset, column: str, times: Floats, horizon: float) -> Dataset:
    """Return the rows whose status at the horizon is known, weighted to stand for the others.

    The positive class is the event. Each split is weighted by its own follow-up.
    """
    assert dataset.positive, "the reader has checked that there are two classes"
    event = dataset.classes.index(dataset.positive)
    is_event, is_labelled = dataset.is_of(event) & (times <= horizon), dataset.truth != NO_CLASS
    is_timed = is_labelled & (times >= 0)
    is_kept = ~is_labelled | (is_timed & (is_event | (times >= horizon)))
    sampling, timed = dataset.sampling, np.flatnonzero(is_timed)
    weights = np.ones(len(dataset)) if sampling.weights is None else sampling.weights.astype(float)
    for rows in filter(len, dataset.split.groups.divide(timed) if dataset.split else [timed]):
        if times[rows].max() < horizon:
            text = _(
                "No row was followed to the horizon of {horizon}: “{column}” ends at {end}.",
                horizon=display.in_full(horizon),
                column=column,
                end=display.in_full(float(times[rows].max())),
            )
            raise Problem(text)
        ends = np.minimum(times[rows], horizon)
        weights[rows] /= _still_followed(ends, ~is_kept[rows], weights[rows])
    unknown = int(np.count_nonzero(~is_kept))
    follow_up = FollowUp(column, horizon, dataset.positive, unknown)
    truth = np.where(is_labelled & ~is_event, 1 - event, dataset.truth).astype(dataset.truth.dtype)
    dataset = replace(
        dataset,
        truth=truth,
        sampling=replace(sampling, weights=weights) if unknown else sampling,
        dropped_rows=dataset.dropped_rows + unknown,
        notes=(describe_follow_up(follow_up), *dataset.notes),
        follow_up=follow_up,
    )
    return on_rows(dataset, np.flatnonzero(is_kept)) if unknown else dataset


def _still_followed(times: Floats, is_lost: Mask, weights: Floats) -> Floats:
    """Return the Kaplan-Meier chance of being still followed just before each row's time.

    An event comes before a loss at the same time, so the weighted risk is Kaplan-Meier's own.
    """
    steps = np.unique(times, return_inverse=True)[1]
    ending, lost = np.bincount(steps, weights), np.bincount(steps, weights * is_lost)
    later = ending[::-1].cumsum()[::-1][1:]
    staying = np.divide(later, later + lost[:-1], out=np.ones_like(later), where=later > 0)
    return np.append(1.0, staying.cumprod())[steps]


def describe_follow_up(follow_up: FollowUp) -> str:
    return _(
        "The event ({event}) counts only up to a horizon of {horizon} in “{column}”. Rows whose "
        "follow-up ended earlier without it ({count}) are left out, and the others are weighted by "
        "the inverse Kaplan-Meier chance of being still followed. This assumes that when follow-up "
        "ends is unrelated to the risk.",
        event=follow_up.event,
        horizon=display.in_full(follow_up.horizon),
        column=follow_up.column,
        count=display.count(follow_up.unknown),
    )
