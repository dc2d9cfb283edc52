"""Spectral clustering: one embedding serves every k."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space
from clusterreport.geometry.spanning import SpanningTree
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.linkage import minimum_tree
from clusterreport.methods.lloyd import Lloyd

_NEIGHBOURS = 10
_WEAKEST_LINK = 1e-4
_STARTS = 3
_DENSE_ROWS = 200


def spectral(task: Task) -> list[Fit]:
    vectors = _embedding(_affinities(task.space, task.once(minimum_tree)), task.ks[-1], task.seed)
    fits = []
    for k in task.ks:
        points = vectors[:, :k] / np.linalg.norm(vectors[:, :k], axis=1, keepdims=True)
        fits.append(Fit(Lloyd(points).best([k], task.seed, _STARTS)[0].labels))
    return fits


def _affinities(space: Space, tree: SpanningTree) -> sparse.csr_array:
    """Gaussian weights scaled by each row's neighbourhood (Zelnik-Manor and Perona 2004).

    They lie on the edges to the nearest neighbours, and on the spanning tree so that the graph is connected.
    """
    neighbours, distances = space.neighbours(_NEIGHBOURS)
    rows = np.arange(space.n)
    ends, lengths = np.c_[neighbours, tree.parents], np.c_[distances, tree.edges]
    scales = np.maximum(distances.mean(axis=1), tree.edges[tree.edges > 0].min())
    weights = np.maximum(np.exp(-(lengths / scales[:, None]) * (lengths / scales[ends])), _WEAKEST_LINK)
    starts = rows.repeat(ends.shape[1])
    directed = sparse.csr_array((weights.ravel(), (starts, ends.ravel())), (space.n, space.n))
    return directed + directed.T


def _embedding(affinities: sparse.csr_array, count: int, seed: int) -> np.ndarray:
    """The first eigenvectors of the normalised Laplacian."""
    n = affinities.shape[0]
    scaling = sparse.diags_array(affinities.sum(axis=1) ** -0.5)
    laplacian = sparse.eye_array(n) * (1 + 1e-9) - scaling @ affinities @ scaling
    if n <= max(_DENSE_ROWS, 4 * count):
        return np.linalg.eigh(laplacian.toarray())[1][:, :count]
    factors = splu(laplacian.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    start = generator(seed).normal(size=n)
    values, vectors = eigsh(LinearOperator((n, n), factors.solve, dtype=float), count, v0=start, tol=1e-6)
    return vectors[:, np.argsort(-values)]
