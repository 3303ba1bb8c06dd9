"""What the rows that are judged share with those that a model was fitted or tuned on."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..base.arrays import Ints
from .dataset import Dataset, SpanningClusters

_MOST_ROWS = 200_000
_FEWEST_ROWS = 10
_LEAST_SHARE = 0.05
_DEVIATIONS = 4


def reuses_tuning_rows(dataset: Dataset) -> bool:
    """Whether test rows match validation rows, in truth and output, more than ties explain."""
    split = dataset.split
    if split is None or split.for_tuning in (None, split.headline):
        return False
    model, codes, names = dataset.models[0], split.groups.codes, split.groups.names
    outputs: Sequence[NDArray[Any]] = (
        model.score_arrays[:3] if model.predicted is None else [model.predicted]
    )
    columns = [
        column for array in (dataset.truth, *outputs) for column in np.atleast_2d(array.T)[:8]
    ]
    keys = pl.DataFrame(columns, orient="col").hash_rows().to_numpy()
    # A sample by key keeps both rows of a match.
    is_sampled = keys % (len(keys) // _MOST_ROWS + 1) == 0
    for mask in model.covered, dataset.labelled:
        is_sampled &= True if mask is None else mask
    tuning, test = (
        keys[is_sampled & (codes == names.index(str(name)))]
        for name in (split.for_tuning, split.headline)
    )
    if min(len(tuning), len(test)) < _FEWEST_ROWS:
        return False
    is_varied = np.count_nonzero(np.diff(test)) >= 2 * _FEWEST_ROWS
    return (is_varied and np.array_equal(tuning, test)) or _match_beyond_chance(tuning, test)


def _match_beyond_chance(tuning: Ints, test: Ints) -> bool:
    """Compare the matches of keys that tuning has once with their Good-Turing estimate."""
    keys, counts = np.unique(tuning, return_counts=True)
    matches = np.count_nonzero(np.isin(keys[counts == 1], test))
    pairs = np.count_nonzero(counts == 2) + 1
    expected = min(len(test) * 2 * pairs / len(tuning), np.count_nonzero(counts == 1))
    noise = _DEVIATIONS * math.sqrt(expected + expected**2 / pairs)
    is_whole = len(keys) >= _FEWEST_ROWS and np.array_equal(np.sort(tuning), np.sort(test))
    return bool(is_whole or matches - expected > max(noise, _LEAST_SHARE * len(test)))


def spanning_clusters(dataset: Dataset, column: str) -> SpanningClusters | None:
    """Return how many of the judged split's ids are in another split too; `None` for none."""
    split = dataset.split
    if split is None or len(split.names) < 2:
        return None
    is_judged = split.groups.codes == split.groups.names.index(split.headline)
    ids = dataset.columns.cells(column)
    cases = ids
    if dataset.folds:  # in cross-validation, every case is for training in the other folds
        cases = pl.DataFrame({"id": ids, "fold": dataset.folds.codes}).hash_rows()
    is_shared = cases.filter(is_judged).is_in(cases.filter(~is_judged).implode())
    judged = ids.filter(is_judged)
    shared, total = (cells.drop_nulls().n_unique() for cells in (judged.filter(is_shared), judged))
    return SpanningClusters(column, shared, total) if shared else None
