"""Assigning rows to folds, so that each can be judged by a fit that never saw it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, Mask, Weights, pick
from .evaluation import OneVsRest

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

    def where(self, members: Mask) -> "FoldAssignment":
        weights = None if self.weights is None else self.weights[members]
        return FoldAssignment(self.indices[members], self.folds[members], weights)


def assign_folds(sample: OneVsRest, classes: Ints | Mask, scores: Floats) -> FoldAssignment:
    """Assign rows to the file's own folds if they will do, or else to stratified random ones.

    The draw is seeded and made on the rows in order of their `scores`, so the order of the file
    has no say. Dealing in turn along that order would not do: every fold would then be a copy of
    the others, and a fit would be judged on what it had seen.
    """
    sampling, random = sample.sampling, np.random.default_rng(0)
    weights, clusters = sampling.weights, sampling.shared_clusters
    indices = np.arange(len(sample)) if weights is None else np.flatnonzero(weights)
    folds = folds_of_file(sample, classes)
    if folds is not None:
        folds = folds[indices]
    elif clusters is not None:
        folds = _by_cluster(clusters[indices], classes[indices], scores[indices], random)
    else:
        return _by_case(indices, classes, scores, weights, random)
    return FoldAssignment(indices, folds, None if weights is None else weights[indices])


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
    clusters: Ints, classes: Ints | Mask, scores: Floats, random: "np.random.Generator"
) -> Ints:
    clusters = np.unique(clusters, return_inverse=True)[1]
    sizes = np.bincount(clusters)
    lowest, highest = np.full(len(sizes), np.inf), np.full(len(sizes), -np.inf)
    np.minimum.at(lowest, clusters, scores)
    np.maximum.at(highest, clusters, scores)
    mix = np.bincount(clusters, classes) / sizes
    # A cluster's number may follow the order of the file, so it goes by what it holds.
    shuffled = random.permutation(np.lexsort((mix, sizes, highest, lowest)))
    kinds = np.floor(mix) + np.ceil(mix)  # of two classes: only one, both, only the other
    folds = np.empty(len(sizes), np.int8)
    folds[shuffled[kinds[shuffled].argsort(kind="stable")]] = np.arange(len(sizes)) % FOLDS
    return folds[clusters]


def _by_case(
    indices: Ints,
    classes: Ints | Mask,
    scores: Floats,
    weights: Weights | None,
    random: "np.random.Generator",
) -> FoldAssignment:
    order = scores.argsort() if weights is None else np.lexsort((weights[indices], scores[indices]))
    indices = indices[order]
    indices = indices[classes[indices].argsort(kind="stable")]
    parts, assigned = [], 0
    for members in np.split(indices, np.flatnonzero(np.diff(classes[indices])) + 1):
        member_weights = None if weights is None else weights[members]
        parts.append(_within_class(members, member_weights, assigned, random))
        assigned += len(parts[-1].indices)
    return joined(parts)


def _within_class(
    indices: Ints, weights: Weights | None, first: int, random: "np.random.Generator"
) -> FoldAssignment:
    if weights is not None and weights.dtype.kind == "i":
        if weights.sum() > _MOST_SINGLE_CASES:
            counts = random.multinomial(weights, [1 / FOLDS] * FOLDS)
            rows, folds = np.nonzero(counts)
            return FoldAssignment(indices[rows], folds, counts[rows, folds])
        indices = indices.repeat(weights)
        weights = np.ones(len(indices), np.int64)
    return FoldAssignment(
        indices, random.permutation((first + np.arange(len(indices))) % FOLDS), weights
    )


def joined(parts: Sequence[FoldAssignment]) -> FoldAssignment:
    weights = [part.weights for part in parts if part.weights is not None]
    return FoldAssignment(
        np.concatenate([part.indices for part in parts]),
        np.concatenate([part.folds for part in parts], dtype=np.int8, casting="unsafe"),
        np.concatenate(weights) if weights else None,
    )
