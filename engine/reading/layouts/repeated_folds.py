"""Repeated cross-validation, in which a repeat holds no new case."""

import math
import re
from dataclasses import replace

import numpy as np
import polars as pl

from ...base.arrays import Ints
from ...base.translation import _
from ...dataset.dataset import Dataset
from ...dataset.grouping import Grouping
from .pairing import count, numbered

_REPEAT = re.compile(r"^[^,]+(?=, )|rep[a-z]*[ _.-]?[0-9]+|$", re.IGNORECASE)
"""The part of a fold's name that is its repeat, as in `3, 1` or `Fold1.Rep3`; or else nothing."""
_BLOCK = 400


def repeat_of_each(folds: Grouping) -> Ints:
    """Return the number of the repeat that each fold's name gives, which is 0 if none does."""
    return numbered(pl.Series([_REPEAT.findall(name)[0] for name in folds.names]))


def with_repeats(dataset: Dataset) -> Dataset:
    """Return the dataset with the folds of one repeat counted, and each case as a cluster."""
    folds, sampling = dataset.folds, dataset.sampling
    if folds is None:
        return dataset
    repeat_of_fold = repeat_of_each(folds)
    repeats, clusters = float(count(repeat_of_fold)), sampling.clusters
    if repeats == 1 and clusters is not None and sampling.cluster_count:
        # Unnamed repeats show in the ids, provided that no fold holds one of them twice.
        are_cases = count(numbered(clusters, folds.codes)) == len(dataset)
        repeats = len(dataset) / sampling.cluster_count if are_cases else 1
    if repeats == 1 or len(folds.names) < 1.5 * repeats:
        return dataset
    dataset = replace(dataset, folds_per_repeat=max(len(folds.names) / repeats, 2))
    if clusters is not None:
        return dataset
    note = _(
        "The cross-validation was repeated, and no column names the cases. So that no case counts "
        "twice in an interval, the most alike rows of each repeat are taken for one case."
    )
    sampling = replace(sampling, clusters=_matched_cases(dataset, repeat_of_fold[folds.codes]))
    return replace(dataset, sampling=sampling, notes=(*dataset.notes, note))


def _matched_cases(dataset: Dataset, repeats: Ints) -> Ints:
    """Return a case for each row, matching the repeats' rows so that their outputs are nearest.

    The true cases' rows are no more alike than that, so intervals err on the wide side.
    """
    from scipy.optimize import linear_sum_assignment
    from scipy.spatial.distance import cdist

    outputs = [scores for model in dataset.models for scores in model.score_arrays]
    outputs += [model.winners().astype(float) for model in dataset.models if model.is_hard]
    ranks = pl.DataFrame(np.column_stack(outputs)).select(pl.all().rank() / pl.len()).to_numpy()
    kinds = numbered(*dataset.truth.reshape(len(dataset), -1).T, *_traits(dataset, repeats))
    points = np.column_stack([ranks, kinds * 10.0 * ranks.shape[1]])  # no match crosses kinds
    order, cases = np.lexsort((ranks.sum(axis=1), kinds)), np.arange(len(dataset))
    *others, longest = sorted((order[repeats[order] == r] for r in np.unique(repeats)), key=len)
    blocks = math.ceil(len(longest) / _BLOCK)  # matching takes the cube of the rows
    for other in others:
        for ours, theirs in zip(
            *(np.array_split(r, blocks) for r in (longest, other)), strict=True
        ):
            distances = cdist(points[ours], points[theirs], "sqeuclidean")
            first, second = linear_sum_assignment(distances)
            cases[theirs[second]] = ours[first]
    return numbered(cases)


def _traits(dataset: Dataset, repeats: Ints) -> list[Ints]:
    """Return the columns of text that describe the cases: those with one tally in every repeat."""
    names = (
        name for name in dataset.columns.spare if dataset.folds and name != dataset.folds.column
    )
    columns = (cells for cells in map(dataset.columns.cells, names) if cells.dtype == pl.String)
    return [
        codes
        for codes in map(numbered, columns)
        if len(np.unique(np.bincount(repeats, codes**2))) == 1
    ]
