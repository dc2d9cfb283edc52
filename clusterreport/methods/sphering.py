"""Principal components, each weighed by how far it spreads beyond the rows' neighbourhoods."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from clusterreport.geometry.components import leading_axes
from clusterreport.geometry.space import Space
from clusterreport.methods.fit import Task

_NEIGHBOURS = 10
_ROWS_PER_AXIS = 6
_LEAST_WEIGHT = 0.05

AnyTask = TypeVar("AnyTask", bound=Task)


def local_axes(task: Task) -> np.ndarray:
    """Axes on which the differences between neighbours, most of which share a group, are spherical.

    So a direction in which all groups are long, such as overall size, no longer hides what divides them.
    """
    if task.factors is not None:
        return _weighted_axes(task, task.factors)
    space = task.space
    axes = space.axes[:, : max(2, space.n // _ROWS_PER_AXIS)]
    points = space.components[:, : axes.shape[1]]
    differences = (points[:, None] - points[space.neighbours(_NEIGHBOURS)[0]]).reshape(-1, axes.shape[1])
    within = differences.T @ differences / (2 * len(differences)) + axes.T * space.steps.floors @ axes
    variances, directions = np.linalg.eigh(within)
    sphering = directions / np.sqrt(variances + 1e-3 * variances.mean())
    sphering = sphering @ leading_axes(points @ sphering, axes.shape[1])
    spreads = (points @ sphering).var(axis=0)
    # Of five axes or more, the middle one is taken to hold only noise.
    noise = 0.9 * np.median(spreads) * np.clip((len(spreads) - 2) / 3, 0, 1)
    return axes @ sphering * np.sqrt(np.maximum(1 - noise / spreads, _LEAST_WEIGHT))


def _weighted_axes(task: Task, factors: np.ndarray) -> np.ndarray:
    """Sphering would undo column weights. So sphere first, turn back to the columns, and weight those."""
    axes = local_axes(replace(task, space=Space(task.space.coordinates / factors), factors=None))
    left, _, right = np.linalg.svd(axes, full_matrices=False)
    stretch = np.linalg.qr(factors[:, None] * left @ right).R.T  # in as many dimensions as the axes
    return axes @ stretch / factors[:, None]


def on_local_axes(task: AnyTask) -> AnyTask:
    local = task.once(_local_task)
    return replace(task, space=local.space, categories=(), factors=None, shared=local.shared)


def _local_task(task: Task) -> Task:
    return replace(task, space=Space(task.space.coordinates @ task.once(local_axes)), factors=None, shared={})
