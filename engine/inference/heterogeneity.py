"""Whether groups of rows differ by more than chance, in their results or in their cases.

Groups, pools and kinds are numbered from 0, with no gaps.
"""

import math

import numpy as np

from ..base.arrays import Floats, Ints, Mask, ratio

_ALPHA = 0.001
_FAR = 0.04
"""The mean distance of the groups' AUC or accuracy from the pooled one that makes a difference."""
_PERMUTATIONS = 200


def groups_differ(groups: Ints, pools: Ints, is_hit: Mask, scores: Floats | None) -> bool:
    """Whether the groups' own results are far from those of their pools: a permutation test.

    The result is the ROC AUC, where a hit is a positive; or with no `scores`, the share of hits.
    """
    ranks = None if scores is None else np.unique(scores, return_inverse=True)[1]
    pooled = _metric_by_row(pools, is_hit, ranks)

    def distance(dealt: Ints) -> float:
        return float(np.nansum(abs(_metric_by_row(dealt, is_hit, ranks) - pooled)) / len(dealt))

    observed = distance(groups)
    if observed < _FAR:
        return False
    # Each group keeps its number of positives, on which the noise in its AUC depends.
    blocks = pools if ranks is None else 2 * pools + is_hit
    in_order, shuffled = groups[blocks.argsort()], np.empty_like(groups)
    random = np.random.default_rng(0)
    for _draw in range(_PERMUTATIONS):
        shuffled[(blocks + random.random(len(groups))).argsort()] = in_order
        if distance(shuffled) >= observed:
            return False
    return True


def _metric_by_row(groups: Ints, is_hit: Mask, ranks: Ints | None) -> Floats:
    """Return for each row its group's ROC AUC, or with no `ranks` its accuracy."""
    sizes, hits = np.bincount(groups), np.bincount(groups, is_hit)
    if ranks is None:
        return np.asarray(hits / sizes)[groups]
    keys = groups * len(groups) + ranks
    negatives, positives = np.sort(keys[~is_hit]), keys[is_hit]
    below = (negatives.searchsorted(positives) + negatives.searchsorted(positives, "right")) / 2
    below -= negatives.searchsorted(groups[is_hit] * len(groups))
    wins = np.bincount(groups[is_hit], below, len(sizes))
    return np.asarray(ratio(wins, hits * (sizes - hits)))[groups]


def dispersion(values: Ints, kinds: Ints) -> int:
    """Return -1 if the kinds are dealt among the values more evenly than by chance, 1 if less."""
    kind_sizes, value_sizes = np.bincount(kinds), np.bincount(values)
    degrees = max((len(kind_sizes) - 1) * (len(value_sizes) - 1), 1)
    cells, sizes = np.unique(kinds * len(value_sizes) + values, return_counts=True)
    kind, value = np.divmod(cells, len(value_sizes))
    margins = kind_sizes[kind] * value_sizes[value]
    chi_square = len(values) * ((sizes**2 / margins).sum() - 1)
    excess = max(float(chi_square) / degrees, 1e-12)
    # Chernoff's bound on either tail, which spares importing SciPy.
    is_significant = degrees / 2 * (math.log(excess) + 1 - excess) < math.log(_ALPHA)
    return int(np.sign(excess - 1)) if is_significant else 0
