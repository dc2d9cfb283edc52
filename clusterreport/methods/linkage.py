"""Agglomerative methods: one tree serves every k."""

import numpy as np

from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.rules import Centroids, Linkage, NearestRow, Rule


def agglomerate(task: Task) -> list[Fit]:
    import fastcluster
    from scipy.cluster.hierarchy import cophenet
    from scipy.spatial.distance import pdist, squareform

    space, linkage = task.space, task.method
    through_mds = space.uses_mds and linkage in ("ward", "centroid")
    distances = pdist(space.coordinates) if through_mds else squareform(space.matrix, checks=False)
    tree = fastcluster.linkage(distances, linkage)
    fits = [Fit(labels, _rule(task, labels)) for labels in (cut(tree, k) for k in task.ks)]
    if task.like is None:
        cophenetic = _correlation(cophenet(tree), distances)
        for k, fit in zip(task.ks, fits, strict=True):
            t2 = _pseudo_t2(space.centred, tree, k)
            fit.details = {"tree": tree, "cophenetic": cophenetic, "pseudo_t2": t2}
    return fits


def _roots(tree: np.ndarray, k: int) -> np.ndarray:
    """The node that holds each row after the first n - k merges."""
    n = len(tree) + 1
    parents = np.arange(2 * n - 1)
    parents[tree[: n - k, :2].astype(int)] = np.arange(n, 2 * n - k)[:, None]
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents[:n]


def cut(tree: np.ndarray, k: int) -> np.ndarray:
    """Exactly k clusters, by merge order; a cut by height gives fewer after ties or inversions."""
    return np.unique(_roots(tree, k), return_inverse=True)[1]


def _rule(task: Task, labels: np.ndarray) -> Rule:
    if task.method in ("average", "complete"):
        return Linkage(task.method)
    if task.method == "single":
        return NearestRow()
    sizes = np.bincount(labels)
    centres = np.array([task.space.coordinates[labels == code].mean(axis=0) for code in range(len(sizes))])
    return Centroids(centres, np.sqrt(sizes / (sizes + 1)) if task.method == "ward" else 1.0)


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    """Centres both in place, since they are large."""
    a -= a.mean()
    b -= b.mean()
    spread = np.sqrt(a @ a) * np.sqrt(b @ b)
    return float(a @ b / spread) if spread else np.nan


def _pseudo_t2(points: np.ndarray, tree: np.ndarray, k: int) -> float:
    """Of the merge that leaves k clusters. A peak says that k + 1 were better."""
    if k > len(tree):
        return np.nan
    roots = _roots(tree, k + 1)
    first, second = (points[roots == node] for node in tree[len(tree) - k, :2])
    within = sum(np.square(rows - rows.mean(axis=0)).sum() for rows in (first, second))
    size = len(first) + len(second)
    between = len(first) * len(second) / size * np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    return float(between / within * (size - 2)) if within > 1e-20 * between else np.nan
