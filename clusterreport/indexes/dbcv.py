"""Density-based clustering validation (Moulavi et al. 2014)."""

from typing import NamedTuple

import numpy as np

from clusterreport.errors import Undefined
from clusterreport.geometry import kernels
from clusterreport.geometry.space import Space
from clusterreport.geometry.spanning import spanning_tree
from clusterreport.geometry.threads import checkpoint, chunks
from clusterreport.indexes.clusterings import Clusterings, Partial
from clusterreport.values.labeling import NOISE

_ROWS_PER_STEP = 32


class _Skeleton(NamedTuple):
    """The inner rows of a cluster's mutual-reachability tree."""

    rows: np.ndarray
    cores: np.ndarray
    sparseness: float
    size: int
    mass: float


def dbcv(c: Clusterings) -> Partial:
    """The size-weighted mean of (separation - sparseness) / the larger. Noise and singletons count 0."""
    if not c.space.centred.any():
        raise Undefined("all rows are equal")
    members = [rows[c.given[owner, rows] != NOISE] for owner, rows in zip(c.owners, c.members, strict=True)]
    skeletons = c.map_clusters(lambda rows: _skeleton(c.space, rows), members, passes=2)
    values = np.full(len(c.k), np.nan)
    for i, (first, k) in enumerate(zip(c.first_ids, c.k, strict=True)):
        clusters = [skeleton for skeleton in skeletons[first : first + k] if skeleton.size > 1]
        if len(clusters) > 1:
            values[i] = _weighted_validity(c.space, clusters, c.sweep.nearest_other[i]) / c.n
    return Partial(values, c.one_cluster | {"fewer than two clusters have two rows": np.isnan(values)})


def _skeleton(space: Space, rows: np.ndarray) -> _Skeleton:
    cores = _core_distances(space, rows)
    tree = spanning_tree(space, rows, cores=cores)
    has_edge = tree.parents != np.arange(len(rows))
    inner = np.bincount(tree.parents[has_edge], minlength=len(rows)) + has_edge > 1
    inner_edges = has_edge & inner & inner[tree.parents]
    sparseness = tree.edges[inner_edges].max() if inner_edges.any() else tree.edges.max()
    kept = inner if inner.any() else ~inner
    return _Skeleton(rows[kept], cores[kept], sparseness, len(rows), space.weights[rows].sum())


def _core_distances(space: Space, rows: np.ndarray) -> np.ndarray:
    """The power mean (exponent -p) of each row's dissimilarities in its cluster; duplicates add nothing."""
    p, size = space.coordinates.shape[1], len(rows)
    cores, work, everyone = np.empty(size), np.empty((2, size)), np.arange(size)
    for part in space.row_chunks(size, size):
        if space.is_stored:
            kernels.core_distances(space.matrix, rows[part], rows, p, work, cores[part])
        else:
            distances = kernels.plain(space.between(rows[part], rows))
            kernels.core_distances(distances, everyone[: len(distances)], everyone, p, work, cores[part])
        checkpoint(len(cores[part]) * size)
    return cores * (size - 1) ** (1 / p)


def _weighted_validity(space: Space, clusters: list[_Skeleton], nearest_other: np.ndarray) -> float:
    cores = np.full(space.n, np.inf)
    for cluster in clusters:
        cores[cluster.rows] = cluster.cores
    total = 0.0
    for cluster in clusters:
        other_cores = cores.copy()
        other_cores[cluster.rows] = np.inf
        # A lower bound on each row's reachability lets the search stop after the first few rows.
        bounds = np.maximum(np.maximum(cluster.cores, nearest_other[cluster.rows]), other_cores.min())
        order, separation = np.argsort(bounds), np.inf
        for part in chunks(len(order), _ROWS_PER_STEP):
            rows = cluster.rows[order[part]]
            if bounds[order[part.start]] >= separation:
                break
            reach = np.maximum(np.maximum(space.between(rows), other_cores).min(axis=1), cores[rows])
            separation = min(separation, reach.min())
        if larger := max(separation, cluster.sparseness):
            total += cluster.mass * (separation - cluster.sparseness) / larger
    return total
