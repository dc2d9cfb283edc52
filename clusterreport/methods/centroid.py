"""Methods that represent each cluster by one point."""

import numpy as np

from clusterreport.geometry.chance import random_rows
from clusterreport.geometry.sample import DEFAULT_SAMPLE
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.rules import Centroids, Medoids

_STARTS = 10
_CELLS_FOR_ALL_STARTS = 300_000
_STEPS_ON_ALL_ROWS = 20


def kmeans_centres(points: np.ndarray, k: int, seed: int, starts: int = _STARTS) -> np.ndarray:
    """The best of several k-means++ starts. On many rows they run on a sample, and the best is refined."""
    from sklearn.cluster import KMeans

    sample = points[random_rows(len(points), DEFAULT_SAMPLE, seed)]
    starts = min(starts, max(2, _STARTS * _CELLS_FOR_ALL_STARTS // sample.size))
    centres = KMeans(k, n_init=starts, random_state=seed).fit(sample).cluster_centers_
    if len(sample) < len(points):
        centres = KMeans(k, init=centres, n_init=1, max_iter=_STEPS_ON_ALL_ROWS).fit(points).cluster_centers_
    return centres


def kmeans(task: Task) -> list[Fit]:
    points = task.space.coordinates
    rules = [Centroids(kmeans_centres(points, k, task.seed)) for k in task.ks]
    return [Fit(rule.assign(points), rule) for rule in rules]


def pam(task: Task) -> list[Fit]:
    import kmedoids

    matrix = task.space.matrix
    # BUILD is greedy, so its first k medoids are its choice for k.
    start = kmedoids.pam_build(matrix, task.ks[-1]).medoids
    results = [kmedoids.fasterpam(matrix, start[:k].copy(), n_cpu=1) for k in task.ks]
    return [Fit(result.labels.astype(int), Medoids(result.medoids.astype(int))) for result in results]
