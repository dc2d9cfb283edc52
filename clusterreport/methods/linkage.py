"""Agglomerative methods: one tree serves every k."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from clusterreport.geometry.space import Space
from clusterreport.geometry.spanning import SpanningTree, spanning_tree
from clusterreport.methods.assignment_rules import Centroids, Linkage, NearestRow, Rule
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.lloyd import cluster_means


def agglomerate(task: Task) -> list[Fit]:
    tree = task.once(merge_tree, task.method)
    cuts = [cut(tree, k) for k in task.ks]
    return [Fit(labels, _rule(task, labels), {"tree": tree}) for labels in cuts]


def merge_tree(task: Task, linkage: str) -> np.ndarray:
    return hierarchy.linkage(condensed(task.space, linkage), linkage)


def minimum_tree(task: Task) -> SpanningTree:
    return spanning_tree(task.space, np.arange(task.space.n))


def condensed(space: Space, linkage: str) -> np.ndarray:
    through_mds = space.uses_mds and linkage in ("ward", "centroid")
    return pdist(space.coordinates) if through_mds else squareform(space.matrix, checks=False)


def roots_after(tree: np.ndarray, k: int) -> np.ndarray:
    """The node that holds each row after the first n - k merges."""
    n = len(tree) + 1
    parents = np.arange(2 * n - 1)
    parents[tree[: n - k, :2].astype(int)] = np.arange(n, 2 * n - k)[:, None]
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    return parents[:n]


def cut(tree: np.ndarray, k: int) -> np.ndarray:
    """Exactly k clusters, by merge order; a cut by height gives fewer after ties or inversions."""
    return np.unique(roots_after(tree, k), return_inverse=True)[1]


def _rule(task: Task, labels: np.ndarray) -> Rule:
    if task.method in ("average", "complete"):
        return Linkage(task.method)
    if task.method == "single":
        return NearestRow()
    sizes = np.bincount(labels)
    centres = cluster_means(task.space.points, labels)
    return Centroids(centres, np.sqrt(sizes / (sizes + 1)) if task.method == "ward" else 1.0)
