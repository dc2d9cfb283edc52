"""The usual one-number internal indexes."""

import numpy as np

from clusterreport.errors import Undefined
from clusterreport.geometry.components import singular_values
from clusterreport.indexes.clusterings import Clusterings, Partial


def sse(c: Clusterings) -> np.ndarray:
    """The sum of squared distances to the centroids."""
    return c.total(c.squared_residuals)


def silhouette_widths(c: Clusterings) -> np.ndarray:
    """By row: (b - a) / max(a, b), and 0 for a singleton."""
    others = c.masses[c.ids] - c.weights
    a, b = c.sweep.own_sum / np.where(others > 0, others, 1), c.sweep.next_mean
    larger = np.maximum(a, b)
    return np.divide(b - a, larger, out=np.zeros_like(a), where=(others > 0) & (larger > 0) & (b < np.inf))


def silhouette(c: Clusterings) -> Partial:
    """The mean of (b - a) / max(a, b): a row's mean dissimilarity to the next cluster, and to its own."""
    all_equal = {"all rows are equal": (c.sweep.own_sum + c.sweep.next_mean).max(axis=1) == 0}
    return Partial(c.mean(silhouette_widths(c)), c.one_cluster | c.only_singletons | all_equal)


def calinski_harabasz(c: Clusterings) -> Partial:
    """(Between squares / (k - 1)) / (within squares / (n - k)); infinite if each cluster is one point."""
    within = sse(c)
    ratio = (c.total_squares - within) / within * (c.n - c.k) / (c.k - 1)
    return Partial(ratio, c.one_cluster | c.only_singletons)


def davies_bouldin(c: Clusterings) -> Partial:
    """The mean over clusters of the largest (spread + spread) / centroid distance; infinite if that is 0."""
    if not c.space.centred.any():
        raise Undefined("all rows are equal")
    spreads = c.by_partition(c.cluster_sums(np.sqrt(c.squared_residuals)) / c.masses)
    values = [
        np.where(distances > 0, (spread + spread[:, None]) / distances, np.inf).max(axis=1).mean()
        for spread, distances in zip(spreads, c.centroid_distances, strict=True)
    ]
    return Partial(np.array(values), c.one_cluster | c.only_singletons)


def dunn(c: Clusterings) -> Partial:
    """The smallest between-cluster dissimilarity / the largest within-cluster one."""
    least = c.sweep.nearest_other.min(axis=1)
    no_ratio = {"its separation and diameter are both 0": (least == 0) & (c.diameters == 0)}
    return Partial(least / c.diameters, c.one_cluster | c.only_singletons | no_ratio)


def ccc(c: Clusterings) -> Partial:
    """ln((1 - E) / (1 - R2)) sqrt(n p / 2) / (0.001 + E)^1.2, where E is the R2 expected in a uniform box."""
    left = sse(c) / c.total_squares
    spreads = singular_values(c.space.deviations, None if c.space.is_weighted else c.space.sparse)
    values = [_ccc(spreads, c.n, k, part) if k > 1 else np.nan for k, part in zip(c.k, left, strict=True)]
    return Partial(np.array(values), c.one_cluster | {"there are under 5 rows per cluster": c.k > c.n / 5})


def _ccc(spreads: np.ndarray, n: int, k: int, unexplained: float) -> float:
    edges = np.exp((np.cumsum(np.log(spreads)) - np.log(k)) / np.arange(1, len(spreads) + 1))
    dimensions = np.flatnonzero((spreads >= edges)[: k - 1])[-1] + 1
    u = spreads / edges[dimensions - 1]
    terms = np.where(np.arange(len(u)) < dimensions, 1, u**2) / (n + u)
    expected = 1 - terms.sum() / np.square(u).sum() * (n - k) ** 2 / n * (1 + 4 / n)
    return np.log((1 - expected) / unexplained) * np.sqrt(n * dimensions / 2) / (0.001 + expected) ** 1.2
