"""The intervals of docs/methods.md, from rows and SciPy, sharing no code with the engine."""

import numpy as np
from scipy import stats

Z = stats.norm.ppf(0.975)


def score_ends(share, size, critical=Z):
    """Wilson's: the two x at which (share - x)² = critical² x (1 - x) / size."""
    k = critical**2 / size
    return np.sort(np.roots([1 + k, -2 * share - k, share**2]).real)


def careful_ends(share, size, critical=Z):
    """With Poisson's one-sided bound where up to three hits, or three misses, were seen."""
    bounds = [0, *stats.gamma.ppf(0.05, [1, 2, 3])]
    low, high = score_ends(share, size, critical)
    if share * size <= 3.5:
        low = min(low, np.interp(share * size, range(4), bounds) / size)
    if (1 - share) * size <= 3.5:
        high = max(high, 1 - np.interp((1 - share) * size, range(4), bounds) / size)
    return np.array([low, high])


def kish_size(clusters, weights=None):
    sizes = np.bincount(clusters, weights)
    return sizes.sum() ** 2 / (sizes @ sizes)


def cluster_variance(pulls, clusters):
    """Of a figure that each row pulls by so much, with each cluster as one draw."""
    totals = np.bincount(clusters, pulls)
    return len(totals) * totals.var(ddof=1)


def pulls_on_mean(values, among):
    return among * (values - values[among].mean()) / among.sum()


def worth(unit_variance, variance, draws):
    """The effective size, with its half a case above and below."""
    return (unit_variance + 0.5 / draws) / (variance + 0.5 / draws**2)


def clustered_rate(hits, among, clusters):
    """The share, its effective size, and the critical value."""
    share, draws = hits[among].mean(), kish_size(clusters[among])
    variance = cluster_variance(pulls_on_mean(hits, among), clusters)
    size = min(worth(share * (1 - share), variance, draws), among.sum())
    return share, size, stats.t.ppf(0.975, draws - 1)


def mover(value, reaches, correlation=0):
    """`reaches` has a row for each of two terms: how far it could take the sum down, and up."""
    matrix = np.array([[1, correlation], [correlation, 1]])
    below, above = (np.sqrt(side @ matrix @ side) for side in np.abs(reaches).T)
    return value - below, value + above


def derivatives(figure, weights, step=1e-5):
    nudges = step * np.eye(len(weights))
    return np.array([figure(weights + one) - figure(weights - one) for one in nudges]) / step / 2
