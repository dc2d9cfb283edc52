"""Methods that split one cluster at a time by a plane."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from clusterreport.errors import Undefined
from clusterreport.geometry.components import leading_axes, sparse_axes
from clusterreport.geometry.space import TIE
from clusterreport.geometry.sparse import Points, squared_lengths
from clusterreport.methods.assignment_rules import Splits
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.lloyd import Lloyd, cluster_means, run_by_products

# A normal and an offset; the rows with row @ normal > offset form the new cluster.
Plane = tuple[np.ndarray, float]
_BISECTING_STARTS, _BISECTING_AXES = 3, 10
_SMALLEST_LEAF = 0.03


def divide(points: Points, most: int, plane_of: Callable[[Points], Plane]) -> Splits:
    """Split the most scattered cluster until there are `most`, or none can be split."""
    members, scatters = [np.arange(points.shape[0])], [scatter(points)]
    splits = []
    while len(members) < most and scatters[parent := int(np.argmax(scatters))] > 0:
        rows = members[parent]
        part = points[rows]
        normal, offset = plane_of(part)
        beyond = part @ normal > offset
        if beyond.all() or not beyond.any():
            scatters[parent] = 0
            continue
        members[parent], scatters[parent] = rows[~beyond], scatter(part[~beyond])
        members.append(rows[beyond])
        scatters.append(scatter(part[beyond]))
        splits.append((parent, normal, offset))
    return _as_rule(splits)


def scatter(points: Points) -> float:
    """The sum of squared distances to the mean."""
    if isinstance(points, csr_array):
        squares, total = squared_lengths(points).sum(), points.sum(axis=0)
        left = float(squares - total @ total / points.shape[0])
        return left if left > TIE * squares else 0.0
    shifted = points - points[0]
    total = np.ones(len(points)) @ shifted
    return float(np.vdot(shifted, shifted) - total @ total / len(points))


def principal_plane(points: Points) -> Plane:
    mean = points.mean(axis=0)
    normal = (sparse_axes(points, 1) if isinstance(points, csr_array) else leading_axes(points - mean, 1))[
        :, 0
    ]
    return normal, float(mean @ normal)


def plane_between(first: np.ndarray, second: np.ndarray) -> Plane:
    return second - first, float((second - first) @ (first + second) / 2)


def pddp(task: Task) -> list[Fit]:
    return _fits(task, divide(task.space.points, task.ks[-1], principal_plane))


def bisecting(task: Task) -> list[Fit]:
    def two_means(points: Points) -> Plane:
        if isinstance(points, csr_array):  # where two rows share too little to make a good start
            scores = points @ sparse_axes(points, _BISECTING_AXES)
            labels = Lloyd(scores).best([2], task.seed, _BISECTING_STARTS)[0].labels
            start = cluster_means(points, labels)[[0, -1]]
            return plane_between(*run_by_products(points, None, start)[0])
        return plane_between(*Lloyd(points).best([2], task.seed, _BISECTING_STARTS)[0].centres)

    return _fits(task, divide(task.space.points, task.ks[-1], two_means))


def tree(task: Task) -> list[Fit]:
    """The leaves of a tree grown best split first, so that each size extends the one before."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    assert task.target is not None
    known = task.target.notna().to_numpy()
    points, outcome = task.space.coordinates[known], task.target[known]
    is_number = pd.api.types.is_numeric_dtype(outcome)
    if not known.any():
        raise Undefined("the target is missing in every row")
    grower = (DecisionTreeRegressor if is_number else DecisionTreeClassifier)(
        max_leaf_nodes=task.ks[-1],
        min_samples_leaf=max(2, round(_SMALLEST_LEAF * len(points))),
        random_state=task.seed,
    )
    centre = points.mean(axis=0)  # the grower works in single precision
    nodes = grower.fit(points - centre, outcome if is_number else pd.factorize(outcome)[0]).tree_
    inner = np.flatnonzero(nodes.children_left >= 0)
    cluster_of, splits = {0: 0}, []
    for node in inner[np.argsort(nodes.children_left[inner])]:  # children are numbered as they are made
        column = nodes.feature[node]
        normal = (np.arange(len(centre)) == column).astype(float)
        splits.append((cluster_of[node], normal, nodes.threshold[node] + centre[column]))
        cluster_of |= {nodes.children_left[node]: cluster_of[node], nodes.children_right[node]: len(splits)}
    return _fits(task, _as_rule(splits))


def _as_rule(splits: list[tuple[int, np.ndarray, float]]) -> Splits:
    if not splits:
        raise Undefined("it found no split")
    return Splits(*map(np.array, zip(*splits, strict=True)))


def _fits(task: Task, splits: Splits) -> list[Fit]:
    counts = sorted({min(k - 1, len(splits.parents)) for k in task.ks})
    return [Fit(rule.leaves(task.space.points), rule) for rule in map(splits.first, counts)]
