"""The nearest-neighbour graph."""

from typing import Any

import numpy as np
from scipy import sparse

from clusterreport.errors import InputError, Undefined
from clusterreport.geometry.space import TIE, Space

_MOST_EDGES = 40_000_000


def neighbour_graph(space: Space, count: int) -> sparse.csr_array:
    """1 where either of two rows is among the other's `count` nearest, ties included."""
    reach = space.neighbours(count)[1][:, -1] * (1 + TIE)

    def edges(rows: slice, distances: np.ndarray) -> sparse.csr_array:
        near = distances <= reach[rows, None]
        near[np.arange(len(near)), np.arange(rows.start, rows.stop)] = False
        if np.count_nonzero(near) * space.n > _MOST_EDGES * len(near):
            raise Undefined("too many rows are tied for a neighbour graph")
        starts, ends = np.divmod(np.flatnonzero(near), space.n)
        return sparse.csr_array((np.ones(len(ends), dtype=bool), (starts, ends)), near.shape)

    directed = sparse.vstack(space.map_rows(edges), format="csr")
    return (directed + directed.T).astype(float)


def are_mutual(neighbours: np.ndarray) -> np.ndarray:
    """For each row's nearest rows, whether it is among theirs too. Across a jump in density, few are."""
    return (neighbours[neighbours] == np.arange(len(neighbours))[:, None, None]).any(axis=2)


def checked_graph(weights: Any, n: int) -> sparse.csr_array:
    """A user's own graph."""
    graph = sparse.csr_array(weights, dtype=float, copy=True)
    graph.eliminate_zeros()
    if graph.shape != (n, n) or not (graph.data > 0).all() or abs(graph - graph.T).max() > TIE * graph.max():
        raise InputError(f"graph must be a symmetric {n:,} x {n:,} matrix of weights that are 0 or more.")
    return graph
