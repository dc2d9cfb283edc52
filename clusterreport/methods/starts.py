"""The partitions from which mixtures start."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from clusterreport.catalog.limits import MOST_CLUSTERS_UNASKED
from clusterreport.methods.centroid import FEW_CLUSTERS, rough_kmeans
from clusterreport.methods.communities import RESOLUTIONS, communities
from clusterreport.methods.em import Run
from clusterreport.methods.fit import Task
from clusterreport.methods.light_borders import border_lightness
from clusterreport.methods.linkage import cut, merge_tree
from clusterreport.methods.lloyd import Lloyd
from clusterreport.methods.sphering import on_local_axes

PLAIN = "kmeans"
_SPHERED_AXES = 10
_SPHERED_STARTS = 5
_LIGHTER = 0.05  # as when borders have four fifths of the mean weight


def _sphered(task: Task) -> list[np.ndarray]:
    """k-means on rows with unit covariance, which finds long clusters that lie side by side."""
    points = task.space.components[:, :_SPHERED_AXES]
    ks = [k for k in task.ks if k <= FEW_CLUSTERS]
    return [run.labels for run in Lloyd(points / points.std(axis=0)).best(ks, task.seed, _SPHERED_STARTS)]


def _communities(task: Task, resolution: float) -> list[np.ndarray]:
    labels = on_local_axes(task).once(communities, resolution)
    k = labels.max() + 1
    is_further = task.open_ended and 1 < k <= MOST_CLUSTERS_UNASKED
    return [labels] if k in task.ks or is_further or task.is_refit else []


_STARTS: dict[str, Callable[[Task], list[np.ndarray]]] = {
    PLAIN: lambda task: task.once_for_ks(rough_kmeans),
    "ward": lambda task: [cut(task.once(merge_tree, "ward"), k) for k in task.ks],
    "sphered": _sphered,
    "local": lambda task: on_local_axes(task).once_for_ks(rough_kmeans),
    **{f"communities {each}": partial(_communities, resolution=each) for each in RESOLUTIONS},
}


def following_weights(task: Task, runs: list[Run]) -> list[Run]:
    """Without those that follow lighter columns than the run from k-means, however likely they are."""
    if task.factors is None:
        return runs
    points = task.space.centred
    measured = [(run, border_lightness(run.labels, points, points / task.factors)) for run in runs]
    most = {run.k: lightness + _LIGHTER for run, lightness in measured if run.start == PLAIN}
    return [run for run, lightness in measured if lightness <= most.get(run.k, np.inf)]


def first_runs(task: Task, starts: Iterable[str] = _STARTS) -> list[Run]:
    return [Run.of(labels, name) for name in task.to_try("start", starts) for labels in _STARTS[name](task)]
