"""The top of a dendrogram."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import dendrogram

from clusterreport.disclosure.control import Disclosure

MIXED = -1
_PURE = 0.9


@dataclass(frozen=True)
class Branch:
    """Rises from (x, low) to `high`, then runs across to `parent_x`."""

    x: float
    low: float
    high: float
    parent_x: float
    cluster: int


@dataclass(frozen=True)
class TruncatedTree:
    """Leaves stand at x = 0, 1, ... `rows` has a leaf's position in the sample, if it is a single row."""

    branches: list[Branch]
    sizes: list[int]
    rows: list[int | None]
    cut: float | None  # the height of a line that leaves as many parts as there are clusters


def truncated_tree(
    linkage: np.ndarray, codes: np.ndarray, most_leaves: int, disclosure: Disclosure
) -> TruncatedTree:
    """A branch belongs to the cluster in `codes` that holds nine tenths of its rows, or is MIXED."""
    n = len(linkage) + 1
    children = linkage[:, :2].astype(int)
    counts = np.zeros((2 * n - 1, codes.max() + 2), dtype=np.int32)
    counts[np.arange(n), codes + 1] = 1
    for node, (left, right) in enumerate(children, start=n):
        counts[node] = counts[left] + counts[right]
    distinct_rows = max(2, int(np.count_nonzero(linkage[:, 2])) + 1)
    drawn = n if n <= most_leaves else min(most_leaves, distinct_rows)
    leaves = dendrogram(linkage, drawn, "lastp", no_plot=True, no_labels=True)["leaves"]

    linkage, k = disclosure.tree(linkage), codes.max() + 1
    places = {leaf: (float(x), 0.0) for x, leaf in enumerate(leaves)}
    branches = []
    for node in range(2 * n - drawn, 2 * n - 1):
        pair, height = children[node - n], linkage[node - n, 2]
        middle = (places[pair[0]][0] + places[pair[1]][0]) / 2
        places[node] = middle, height
        for child in pair:
            is_pure = counts[child].max() >= _PURE * counts[child].sum()
            cluster = int(counts[child].argmax()) - 1 if is_pure else MIXED
            branches.append(Branch(*places[child], height, middle, cluster))
    sizes, rows = [int(counts[leaf].sum()) for leaf in leaves], [x if x < n else None for x in leaves]
    return TruncatedTree(branches, sizes, rows, _cut_height(linkage, k) if 1 < k < len(leaves) else None)


def _cut_height(linkage: np.ndarray, k: int) -> float | None:
    """None if ties or inversions allow no such line."""
    below, above = linkage[: len(linkage) - k + 1, 2].max(initial=0), linkage[len(linkage) - k + 1 :, 2].min()
    return float(below + above) / 2 if below < above else None
