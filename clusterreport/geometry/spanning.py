"""Minimum spanning trees of clusters."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry import kernels
from clusterreport.geometry.space import Space
from clusterreport.geometry.threads import checkpoint

_NO_CORES = np.empty(0)
_VALUES_PER_CALL = 20_000_000  # compiled code is deaf to Ctrl-C, so it gets little at a time


class SpanningTree(NamedTuple):
    """Arrays follow the cluster's members. The root is its own parent, with an edge of 0."""

    parents: np.ndarray
    edges: np.ndarray
    diameter: float
    neighbour_distance: np.ndarray  # to the requested neighbour in the cluster; infinite if there is none


def spanning_tree(
    space: Space, members: np.ndarray, *, neighbour: int = 1, cores: np.ndarray = _NO_CORES
) -> SpanningTree:
    """With `cores`, the tree of mutual reachability; then neighbours are not sought.

    Its checkpoints add up to the square of the number of members.
    """
    stored = space.is_stored or space.uses_mds
    size = len(members)
    nearest = np.full((size, neighbour), np.inf)
    # Unsigned positions spare the compiled loop its checks for negative ones.
    members, waiting = members.astype(np.uint32), np.arange(size, dtype=np.uint32)
    parents, edges = np.zeros_like(waiting), np.full(size, np.inf)
    source = space.matrix if stored else space.features
    parents[-1], edges[-1], diameter = size - 1, 0.0, 0.0
    steps = max(1, _VALUES_PER_CALL // (size * (1 if stored else source.shape[1])))
    checkpoint(1)
    for count in range(size - 1, 0, -steps):
        until = max(0, count - steps)
        largest = kernels.span(source, stored, members, cores, nearest, parents, edges, waiting, count, until)
        diameter = max(diameter, largest)
        checkpoint((count + 1) ** 2 - (until + 1) ** 2)
    return SpanningTree(parents.astype(np.intp), edges, diameter, nearest[:, -1])


def root_of(above: list[int], node: int) -> int:
    """The root of a node's set in a forest of disjoint sets. The way there is shortened for next time."""
    while above[node] != node:
        above[node] = above[above[node]]
        node = above[node]
    return node
