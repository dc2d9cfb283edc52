"""Graph-sensitive agreement (Hussain and Meila 2014), reconstructed from Abbey's description."""

import numpy as np
from scipy import sparse

from clusterreport.errors import Undefined
from clusterreport.geometry.random import generator
from clusterreport.indexes.external import Comparison, entropy

NEIGHBOURS = 10


def _known(c: Comparison, graph: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
    if not c.known.all():
        graph = graph[c.known][:, c.known]
    if not graph.nnz:
        raise Undefined("no two rows with a known class are neighbours")
    return c.clusters[c.known], c.classes[c.known], graph


def _joint(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Codes for the pairs (a, b), no larger than their number."""
    keys = a.astype(np.int64) * (int(b.max()) + 1) + b
    return keys if keys.max() < len(keys) else np.unique(keys, return_inverse=True)[1]


def rwi(c: Comparison, graph: sparse.csr_array) -> float:
    """H(c | c', b) + H(c' | c, b') for one step of the walk from labels (b, b') to labels (c, c')."""
    first, second, graph = _known(c, graph)
    both, degrees = _joint(first, second), np.diff(graph.indptr)

    def conditional_entropy(own: np.ndarray, other: np.ndarray) -> float:
        starts = own.repeat(degrees)
        whole, given = (_joint(end.take(graph.indices), starts) for end in (both, other))
        return entropy(np.bincount(whole, graph.data)) - entropy(np.bincount(given, graph.data))

    return conditional_entropy(first, second) + conditional_entropy(second, first)


def vin(c: Comparison, graph: sparse.csr_array) -> float:
    """The VI of the two labelings, each refined by how many neighbours have each label."""
    first, second, graph = _known(c, graph)
    a, b = _signatures(first, graph), _signatures(second, graph)
    return 2 * entropy(np.bincount(_joint(a, b))) - entropy(np.bincount(a)) - entropy(np.bincount(b))


def _signatures(labels: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    """Equal for rows with the same label and neighbour counts, by a sum of random 64-bit marks."""
    marks = generator(0).integers(2**64, size=(2, labels.max() + 1), dtype=np.uint64)
    running = np.r_[np.uint64(0), np.cumsum(marks[0, labels[graph.indices]])]
    return np.unique(np.diff(running[graph.indptr]) + marks[1, labels], return_inverse=True)[1]
