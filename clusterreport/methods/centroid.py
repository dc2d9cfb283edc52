"""Methods that represent each cluster by one point."""

import kmedoids
import numpy as np

from clusterreport.geometry.random import random_rows
from clusterreport.geometry.space import Space
from clusterreport.geometry.sparse import Points
from clusterreport.methods.assignment_rules import Centroids, Medoids
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.linkage import cut, merge_tree
from clusterreport.methods.lloyd import Lloyd, cluster_means, run_by_products

_STARTS = 10
FEW_CLUSTERS = 10  # for more, random starts rarely find every group, so Ward's tree gives another
_ROWS_FOR_SWAPS = 1000
_STILL_MOVING = 0.005  # of all rows, in the last step


def kmeans(task: Task) -> list[Fit]:
    starts = task.once_for_ks(rough_kmeans)
    if (points := task.space.sparse) is not None:
        found = (run_by_products(points, task.weights, cluster_means(points, each)) for each in starts)
        return [Fit(labels, Centroids(centres)) for centres, labels in found]
    runs = map(Lloyd(task.space.centred, task.weights).run_from_labels, starts)
    return [Fit(run.labels, Centroids(run.centres + task.space.centre)) for run in runs]


def rough_kmeans(task: Task) -> list[np.ndarray]:
    """For each k, the best of several starts on the leading principal components."""
    means = Lloyd(task.space.components, task.weights)
    few = [k for k in task.ks if k <= FEW_CLUSTERS or not task.space.is_stored]
    many = task.ks[len(few) :]
    from_ward = [means.run_from_labels(cut(task.once(merge_tree, "ward"), k)) for k in many]
    runs = means.best(few, task.seed, _STARTS) + list(map(min, from_ward, means.best(many, task.seed, 2)))
    return [run.labels for run in runs]


def refine_on_all_rows(fit: Fit, features: Points, weights: np.ndarray | None) -> Fit:
    """Let the centres of a sample follow all rows."""
    assert isinstance(fit.rule, Centroids)
    centres, labels = run_by_products(features, weights, fit.rule.centres, _STILL_MOVING)
    return Fit(labels, Centroids(centres), fit.details)


def pam(task: Task) -> list[Fit]:
    rows = random_rows(task.space.n, max(_ROWS_FOR_SWAPS, 10 * task.ks[-1]), task.seed)
    matrix = task.space.between(rows, rows)
    # BUILD is greedy, so its first k medoids are its choice for k.
    start = kmedoids.pam_build(matrix, task.ks[-1]).medoids
    found = [rows[kmedoids.fasterpam(matrix, start[:k].copy(), n_cpu=1).medoids] for k in task.ks]
    return [_around(task.space, medoids, is_final=len(rows) == task.space.n) for medoids in found]


def _around(space: Space, medoids: np.ndarray, *, is_final: bool) -> Fit:
    """Medoids of some rows first move to the most central of all their cluster's rows."""
    labels = space.between(medoids).argmin(axis=0)
    labels[medoids] = np.arange(len(medoids))
    if is_final:
        return Fit(labels, Medoids(medoids))
    is_member = labels == np.arange(len(medoids))[:, None]
    return _around(space, np.where(is_member, is_member @ space.matrix, np.inf).argmin(axis=1), is_final=True)
