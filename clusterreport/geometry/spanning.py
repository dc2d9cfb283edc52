"""Minimum spanning trees of clusters."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry import kernels
from clusterreport.geometry.space import Space

_NO_CORES = np.empty(0)


class SpanningTree(NamedTuple):
    """Arrays follow the cluster's members. The root is its own parent, with an edge of 0."""

    parents: np.ndarray
    edges: np.ndarray
    diameter: float
    neighbour_distance: np.ndarray  # to the requested neighbour in the cluster; infinite if there is none


def spanning_tree(
    space: Space, members: np.ndarray, *, neighbour: int = 1, cores: np.ndarray = _NO_CORES
) -> SpanningTree:
    """With `cores`, the tree of mutual reachability; then neighbours are not sought."""
    stored = space.is_stored or space.uses_mds
    size = len(members)
    nearest = np.full((size, neighbour), np.inf)
    parents, edges = np.empty(size, dtype=np.intp), np.full(size, np.inf)
    source = space.matrix if stored else space.features
    diameter = kernels.span(source, stored, members, cores, nearest, parents, edges, np.arange(size))
    return SpanningTree(parents, edges, diameter, nearest[:, -1])
