"""HDBSCAN at a few resolutions, from the neighbours that all methods share."""

import numpy as np

from clusterreport.geometry.spanning import SpanningTree, root_of, spanning_tree
from clusterreport.methods.fit import Fit, Task
from clusterreport.values.labeling import NOISE

# The smallest cluster as a share of the rows, and the neighbour that defines density.
_RESOLUTIONS = ((0.005, 5), (0.02, 5), (0.02, 15), (0.05, 5), (0.1, 15))
_SMALLEST = 5


def hdbscan(task: Task) -> list[Fit]:
    n, fits = task.space.n, []
    for share, neighbour in task.to_try("resolution", _RESOLUTIONS):
        smallest = max(2, min(_SMALLEST, n // 3), round(share * n))
        tree = task.once(_reachability_tree, min(neighbour, smallest))
        fits.append(Fit(excess_of_mass(tree, smallest), settings={"resolution": (share, neighbour)}))
    return fits


def _reachability_tree(task: Task, neighbour: int) -> SpanningTree:
    """A row is its own first neighbour."""
    cores = task.space.neighbours(neighbour - 1)[1][:, -1].copy()
    return spanning_tree(task.space, np.arange(task.space.n), cores=cores)


def excess_of_mass(tree: SpanningTree, smallest: int) -> np.ndarray:
    """The clusters of greatest excess of mass, never all rows as one.

    Regions merge from the densest level down. Each is known by one of its rows, and keeps its rows as a chain
    from that one, so that the region as it once was is a first row and a length.
    """
    n = len(tree.edges)
    parents, nexts, lasts, sizes = list(range(n)), [0] * n, list(range(n)), [1] * n
    masses = [0.0] * n  # the sum of the densities at which its rows joined
    inside: dict[int, tuple[float, list[tuple[int, int]]]] = {}  # its best clusters, with their excess

    def best(region: int, density: float) -> tuple[float, list[tuple[int, int]]]:
        excess, inner = masses[region] - density * sizes[region], inside.get(region)
        return inner if inner and inner[0] > excess else (excess, [(region, sizes[region])])

    order = np.argsort(tree.edges, kind="stable")
    densities = 1 / np.maximum(tree.edges[order] / (tree.edges.max() or 1), 1e-12)
    for a, b, density in zip(order.tolist(), tree.parents[order].tolist(), densities.tolist(), strict=True):
        a, b = root_of(parents, a), root_of(parents, b)
        if a == b:
            continue
        large, small = (a, b) if sizes[a] >= sizes[b] else (b, a)
        if sizes[small] >= smallest:
            (first, these), (second, those) = best(large, density), best(small, density)
            inside[large] = first + second, these + those
        if sizes[small] >= smallest or sizes[large] < smallest:
            masses[large] = density * sizes[large]
        masses[large] += density * sizes[small]
        parents[small], nexts[lasts[large]], lasts[large] = large, small, lasts[small]
        sizes[large] += sizes[small]
    labels = [NOISE] * n
    for code, (row, length) in enumerate(inside.get(sizes.index(n), (0, []))[1]):
        for _ in range(length):
            labels[row], row = code, nexts[row]
    return np.array(labels)
