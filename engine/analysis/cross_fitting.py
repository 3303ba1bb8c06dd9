"""Assigning rows to folds, so that each can be judged by a fit that never saw it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights, are_sampling_weights, pick
from .one_vs_rest import OneVsRest

FOLDS = 5
_MOST_FOLDS = 10
"""A file with more has them merged, since each takes a fit."""
_MOST_SINGLE_CASES = 1_000_000


class FoldAssignment(NamedTuple):
    """The fold of each row that has weight. A counted row may be split over several folds."""

    indices: Ints
    """The positions among the sample's rows."""
    folds: Ints
    weights: Weights | None

    def where(self, members: Mask | Ints) -> "FoldAssignment":
        weights = None if self.weights is None else self.weights[members]
        return FoldAssignment(self.indices[members], self.folds[members], weights)


def assign_folds(
    sample: OneVsRest, classes: Ints | Mask, strata: Mask, scores: Floats
) -> FoldAssignment:
    """Assign rows to the file's own folds if they will do, or else to stratified random ones.

    The draw is seeded, and goes by what a row or cluster holds, so neither the order of the file
    nor whether like rows are counted has a say. Dealing in turn along the scores would not do: each
    fold would be a copy of the others, and a fit would be judged on what it had seen.
    """
    sampling, random = sample.sampling, np.random.default_rng(0)
    weights, clusters = sampling.weights, sampling.shared_clusters
    indices = np.arange(len(sample)) if weights is None else np.flatnonzero(weights)
    strata, scores = strata[indices], scores[indices]
    weights = None if weights is None else weights[indices]
    if (folds := folds_of_file(sample, classes)) is not None:
        return FoldAssignment(indices, folds[indices], weights)
    if clusters is not None:
        folds = _by_cluster(clusters[indices], strata, scores, weights, random)
        return FoldAssignment(indices, folds, weights)
    order = scores.argsort() if weights is None else np.lexsort((weights, scores))
    parts, assigned = [], 0
    for members in (order[~strata[order]], order[strata[order]]):
        shares = None if weights is None else weights[members]
        parts.append(_by_case(indices[members], shares, assigned, random))
        assigned += (
            int(shares.sum()) if sampling.is_counted and shares is not None else len(members)
        )
    return joined(parts)


def folds_of_file(sample: OneVsRest, classes: Ints | Mask) -> Ints | None:
    """Return the file's folds, if they hold every row, split no cluster and leave two classes."""
    grouping, sampling = sample.dataset.folds, sample.sampling
    if grouping is None:
        return None
    codes = pick(grouping.codes, sample.rows)
    if codes.max(initial=0) == len(grouping.names):
        return None
    folds = (np.cumsum(np.bincount(codes) > 0) - 1)[codes] % _MOST_FOLDS
    if (clusters := sampling.shared_clusters) is not None:
        fold_of_cluster = np.zeros(clusters.max() + 1, folds.dtype)
        fold_of_cluster[clusters] = folds
        if (fold_of_cluster[clusters] != folds).any():
            return None
    has_weight = True if sampling.weights is None else sampling.weights > 0
    rests = (classes[(folds != fold) & has_weight] for fold in range(folds.max() + 1))
    return folds if all(len(rest) and (rest != rest[0]).any() for rest in rests) else None


def _by_cluster(
    clusters: Ints,
    strata: Mask,
    scores: Floats,
    weights: Weights | None,
    random: "np.random.Generator",
) -> Ints:
    def tags(values: Floats | Weights | Mask) -> Ints:
        """Return a random odd number for each row, which rows of equal value share."""
        distinct, inverse = np.unique(values, return_inverse=True)
        return np.asarray(random.integers(2**63, size=len(distinct)) | 1)[inverse]

    # A cluster's lot is the sum of its cases' tags, which wraps around and so is exact.
    of_rows = tags(scores) * tags(strata)
    if weights is not None:
        of_rows *= tags(weights) if are_sampling_weights(weights) else weights
    clusters = np.unique(clusters, return_inverse=True)[1]
    lots = np.zeros(clusters.max() + 1, np.int64)
    np.add.at(lots, clusters, of_rows)
    mix = np.bincount(clusters, strata) / np.bincount(clusters)
    kinds = np.floor(mix) + np.ceil(mix)  # only one stratum, both, only the other
    folds = np.empty(len(lots), np.int8)
    folds[np.lexsort((lots, kinds))] = np.arange(len(lots)) % FOLDS
    return folds[clusters]


def _by_case(
    indices: Ints, weights: Weights | None, first: int, random: "np.random.Generator"
) -> FoldAssignment:
    def deal(cases: int) -> Ints:
        return random.permutation((first + np.arange(cases)) % FOLDS)

    if weights is None or are_sampling_weights(weights):
        return FoldAssignment(indices, deal(len(indices)), weights)
    if weights.sum() > _MOST_SINGLE_CASES:
        counts = random.multinomial(weights, [1 / FOLDS] * FOLDS)
    else:
        cells = np.arange(len(indices)).repeat(weights) * FOLDS + deal(weights.sum())
        counts = np.bincount(cells, minlength=len(indices) * FOLDS).reshape(-1, FOLDS)
    rows, folds = np.nonzero(counts)
    return FoldAssignment(indices[rows], folds, counts[rows, folds])


def joined(parts: Sequence[FoldAssignment]) -> FoldAssignment:
    weights = [part.weights for part in parts if part.weights is not None]
    return FoldAssignment(
        np.concatenate([part.indices for part in parts]),
        np.concatenate([part.folds for part in parts], dtype=np.int8, casting="unsafe"),
        np.concatenate(weights) if weights else None,
    )
