"""Communities on the graph of shared neighbours (Blondel and others 2008)."""

import numpy as np
from numpy.random import Generator
from scipy import sparse

from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.kernels import move_nodes

RESOLUTIONS = (3.0, 1.8, 1.1, 0.7, 0.45, 0.27, 0.14, 0.05)
_NEIGHBOURS = 15
_MOST_SWEEPS = 10


def louvain(task: Task) -> list[Fit]:
    resolutions = task.to_try("resolution", RESOLUTIONS)
    return [Fit(task.once(communities, each), settings={"resolution": each}) for each in resolutions]


def communities(task: Task, resolution: float) -> np.ndarray:
    graph, rng = task.once(_graph), generator(task.seed)
    # One fine partition is the start at every resolution.
    labels = task.once(_finest)
    penalty = resolution / graph.sum()
    for _ in range(2):
        labels = _merged(graph, labels, penalty, rng)
        labels = _moved(graph, labels, penalty, rng)
    return labels


def _graph(task: Task) -> sparse.csr_array:
    return shared_neighbours(task.space)


def _finest(task: Task) -> np.ndarray:
    graph = task.once(_graph)
    return _moved(graph, np.arange(task.space.n), RESOLUTIONS[0] / graph.sum(), generator(task.seed))


def shared_neighbours(space: Space) -> sparse.csr_array:
    """Each row is linked to its nearest, by the Jaccard overlap of their neighbourhoods."""
    count = min(_NEIGHBOURS, max(2, round(space.n**0.5)))
    near = np.column_stack([np.arange(space.n), space.neighbours(count)[0]])
    is_near = np.zeros((space.n, space.n), dtype=bool)
    np.put_along_axis(is_near, near, True, axis=1)
    shared = np.take_along_axis(is_near, near[near[:, 1:]].reshape(space.n, -1), axis=1)
    both = shared.reshape(space.n, -1, near.shape[1]).sum(axis=2)
    overlaps = both / (2 * near.shape[1] - both)
    ends = near[:, :1].repeat(both.shape[1]), near[:, 1:].ravel()
    directed = sparse.csr_array((overlaps.ravel(), ends), (space.n, space.n))
    return directed.maximum(directed.T)


def _moved(graph: sparse.csr_array, labels: np.ndarray, penalty: float, rng: Generator) -> np.ndarray:
    n, labels = len(labels), labels.copy()
    degrees = graph @ np.ones(n)
    edges = graph.indptr.astype(np.intp), graph.indices.astype(np.intp), graph.data
    state = labels, np.bincount(labels, degrees, n), np.zeros(n)
    order = rng.permutation(n)
    for _ in range(_MOST_SWEEPS):
        if not move_nodes(*edges, degrees, order, penalty, *state):
            break
    return np.unique(labels, return_inverse=True)[1]


def _merged(graph: sparse.csr_array, labels: np.ndarray, penalty: float, rng: Generator) -> np.ndarray:
    """Move whole communities, then communities of those, until none gains."""
    edges = graph.tocoo()
    while True:
        k = labels.max() + 1
        links = np.bincount(labels[edges.row] * k + labels[edges.col], edges.data, k * k).reshape(k, k)
        homes = _moved(sparse.csr_array(links), np.arange(k), penalty, rng)
        if homes.max() + 1 == k:
            return labels
        labels = homes[labels]
