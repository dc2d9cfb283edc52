"""Agglomerative methods: one tree serves every k."""

import numpy as np

from clusterreport.geometry.kernels import AVERAGE, FARTHEST
from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.space import Space
from clusterreport.geometry.spanning import SpanningTree, root_of, spanning_tree
from clusterreport.methods.assignment_rules import Centroids, Linkage, NearestRow, Rule
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.kernels import WARD, merge_nearest
from clusterreport.methods.lloyd import cluster_means

_UPDATES = {"ward": WARD, "average": AVERAGE, "complete": FARTHEST}


def agglomerate(task: Task) -> list[Fit]:
    tree = task.once(merge_tree, task.method)
    fits = [Fit(labels, _rule(task, labels)) for labels in (cut(tree, k) for k in task.ks)]
    for fit in fits:
        fit.details["tree"] = tree
    return fits


def merge_tree(task: Task, linkage: str) -> np.ndarray:
    """As SciPy's `linkage` gives it, but from the matrix and the spanning tree that all methods share."""
    space, n = task.space, task.space.n
    if linkage == "single":
        tree = task.once(minimum_tree)
        return _numbered(np.column_stack([range(n), tree.parents, tree.edges])[tree.parents != range(n)])
    if linkage == "centroid":  # its heights can fall, which chains of neighbours do not allow for
        from scipy.cluster import hierarchy

        return hierarchy.linkage(condensed(space, linkage), linkage)
    if linkage == "ward":
        matrix = np.square(
            euclidean(space.coordinates, space.coordinates) if space.uses_mds else space.matrix
        )
    else:
        matrix = space.matrix.copy()
    np.fill_diagonal(matrix, np.inf)
    merges = np.empty((n - 1, 3))
    merge_nearest(matrix, _UPDATES[linkage], np.ones(n), np.empty(n, dtype=np.intp), merges)
    if linkage == "ward":
        merges[:, 2] = np.sqrt(np.maximum(merges[:, 2], 0))
    return _numbered(merges)


def _numbered(merges: np.ndarray) -> np.ndarray:
    """From a row of each side and a height, to merges by rising height between numbered nodes, with sizes."""
    n, tree = len(merges) + 1, []
    above, sizes = list(range(2 * n - 1)), [1] * n
    for first, second, height in merges[np.argsort(merges[:, 2], kind="stable")].tolist():
        a, b = sorted((root_of(above, int(first)), root_of(above, int(second))))
        above[a] = above[b] = len(sizes)
        sizes.append(sizes[a] + sizes[b])
        tree.append((a, b, height, sizes[-1]))
    return np.array(tree)


def minimum_tree(task: Task) -> SpanningTree:
    return spanning_tree(task.space, np.arange(task.space.n))


def condensed(space: Space, linkage: str) -> np.ndarray:
    from scipy.spatial.distance import pdist, squareform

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
    centres = cluster_means(task.space.coordinates, labels)
    return Centroids(centres, np.sqrt(sizes / (sizes + 1)) if task.method == "ward" else 1.0)
