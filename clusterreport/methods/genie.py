"""Single linkage that keeps the sizes even (Gagolewski, Bartoszuk and Cena 2016)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.kernels import merge_evenly
from clusterreport.methods.linkage import minimum_tree

_MOST_GINI = 0.3


def genie(task: Task) -> list[Fit]:
    tree, n = task.once(minimum_tree), task.space.n
    rows = np.flatnonzero(tree.parents != np.arange(n))
    rows = rows[np.argsort(tree.edges[rows], kind="stable")]
    ends, merged = np.array([rows, tree.parents[rows]]), np.empty(n - 1, dtype=np.intp)
    merge_evenly(ends.copy(), _MOST_GINI, np.ones(n, dtype=np.intp), merged)
    forests = (sparse.coo_array((np.ones(n - k), ends[:, merged[: n - k]]), (n, n)) for k in task.ks)
    return [Fit(connected_components(forest, directed=False)[1]) for forest in forests]
